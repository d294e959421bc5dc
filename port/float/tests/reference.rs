//! Results recorded on real consoles.

use std::path::Path;

use shakedown_float::{Arithmetic, Console, MAX, SIGN};
use shakedown_float::{compare, from_int, max, min, to_int};

fn evaluate<A: Arithmetic>(op: &str, s: u32, t: u32, acc: u32) -> u32 {
    let multiply_add = |flip| {
        let mut product = A::mul(s, t);
        product.bits ^= flip;
        A::accumulate(acc, false, product).bits
    };
    match op.trim_start_matches('v') {
        "add" | "adda" => A::add(s, t).bits,
        "sub" | "suba" => A::sub(s, t).bits,
        "mul" | "mula" => A::mul(s, t).bits,
        "madd" | "madda" => multiply_add(0),
        "msub" | "msuba" => multiply_add(SIGN),
        "div" => A::div(s, t).bits,
        "sqrt" => A::sqrt(t).bits,
        "rsqrt" => A::rsqrt(s, t).bits,
        "max" => max(s, t),
        "min" | "mini" => min(s, t),
        "mov" => s,
        "abs" => s & MAX,
        "neg" => s ^ SIGN,
        "c.f" => 0,
        "c.eq" => compare(s, t).is_eq().into(),
        "c.lt" => compare(s, t).is_lt().into(),
        "c.le" => compare(s, t).is_le().into(),
        "cvt.w.s" => to_int(s, 0) as u32,
        "cvt.s.w" => from_int(s as i32, 0),
        _ => panic!("unknown operation {op}"),
    }
}

fn missed_rows<A: Arithmetic>() -> Vec<String> {
    let folder = std::env::var("SHAKEDOWN_REFERENCE").unwrap();
    let text = std::fs::read_to_string(Path::new(&folder).join("ee-float-vectors.tsv")).unwrap();
    let rows: Vec<_> = text
        .lines()
        .filter(|row| !row.starts_with('#'))
        .skip(1)
        .collect();
    assert_eq!(rows.len(), 1300);
    rows.into_iter()
        .filter_map(|row| {
            let cells: Vec<_> = row.split('\t').collect();
            let [s, t, acc, recorded] = [1, 2, 3, 4].map(|column| match cells[column] {
                "-" => 0,
                word => u32::from_str_radix(word, 16).unwrap(),
            });
            let result = evaluate::<A>(cells[0], s, t, acc);
            (result != recorded).then(|| format!("{row}: got {result:08x}"))
        })
        .collect()
}

#[test]
#[cfg_attr(not(reference), ignore = "needs SHAKEDOWN_REFERENCE")]
fn console_gives_every_recorded_result() {
    assert_eq!(missed_rows::<Console>(), [""; 0]);
}
