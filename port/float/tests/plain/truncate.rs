//! Exact results, cut toward zero.

use shakedown_float::{MAX, Outcome};

use super::{pack, quotient, root, sum, unpack};

pub fn add(s: u32, t: u32) -> Outcome {
    sum(s, t, 100, 1).0
}

pub fn mul(s: u32, t: u32) -> Outcome {
    let (s, t) = (unpack(s), unpack(t));
    pack(s.negative != t.negative, s.m * t.m, s.e + t.e)
}

pub fn div(s: u32, t: u32) -> Outcome {
    quotient(s, t, |s, t| ((s.m << 60) / t.m, s.e - t.e - 60))
}

pub fn sqrt(t: u32) -> Outcome {
    root(t, |t| ((t.m << (60 + (t.e & 1))).isqrt(), (t.e >> 1) - 30))
}

pub fn rsqrt(s: u32, t: u32) -> Outcome {
    let mut result = quotient(s, t & MAX, |s, t| {
        let square = ((s.m * s.m) << 70) / (t.m << (t.e & 1));
        (square.isqrt(), s.e - (t.e >> 1) - 35)
    });
    result.flags |= sqrt(t).flags;
    result
}
