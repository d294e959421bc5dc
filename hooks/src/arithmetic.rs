//! The routines that compilers call for arithmetic that the CPU lacks. An object has none of them.

use shakedown_machine::{Machine, Result, Value};

use crate::error::stop;
use crate::{finish, library};

/// A routine of one or two numbers, which it takes and gives as bits.
///
/// A signature has a letter for each argument, then `>` and the result. The letters are `i` for 32
/// bits, `l` for 64, `f` for a float and `d` for a double. A `/` at the end says that the second
/// argument must not be 0.
#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    /// Computes a number.
    Number(&'static str, fn(u64, u64) -> u64),
    /// Compares two floats or doubles. Gives these for less, equal, greater and unordered.
    Order(&'static str, [i8; 4]),
}

impl Arithmetic {
    /// The square root of a double.
    pub const SQRT: Self = Self::Number("d>d", |a, _| of_double(double(a).sqrt()));
    /// The square root of a float.
    pub const SQRTF: Self = Self::Number("f>f", |a, _| of_single(single(a).sqrt()));

    /// Its arguments and its result.
    pub fn signature(self) -> &'static str {
        let (Self::Number(signature, _) | Self::Order(signature, _)) = self;
        signature
    }

    /// Its result, or `None` for a division by zero.
    pub fn compute(self, a: u64, b: u64) -> Option<u64> {
        match self {
            Self::Number(signature, _) if signature.ends_with('/') && b == 0 => None,
            Self::Number(_, compute) => Some(compute(a, b)),
            Self::Order(signature, answers) => {
                let order = match signature.starts_with('d') {
                    true => double(a).partial_cmp(&double(b)),
                    false => single(a).partial_cmp(&single(b)),
                };
                Some(answers[order.map_or(3, |it| (it as i8 + 1) as usize)] as u64)
            }
        }
    }

    /// Serves a hooked call.
    pub(crate) fn run(self, machine: &mut Machine) -> Result<()> {
        let (letters, result) = self.signature().split_once('>').unwrap_or_default();
        let (mut arguments, mut values) = (machine.args(), [0; 2]);
        for (value, letter) in values.iter_mut().zip(letters.chars()) {
            *value = match letter {
                'i' => arguments.int()? as u64,
                'l' => arguments.long()? as u64,
                'f' => arguments.float()?.to_bits().into(),
                _ => arguments.double()?.to_bits(),
            };
        }
        let Some(bits) = self.compute(values[0], values[1]) else {
            return Err(stop(machine, "the program divided by zero"));
        };
        let result = match result.chars().next() {
            Some('i') => Value::Int(bits as i32),
            Some('l') => Value::Long(bits as i64),
            Some('f') => library::float(single(bits)),
            _ => library::double(double(bits)),
        };
        finish(machine, result)
    }
}

fn double(bits: u64) -> f64 {
    f64::from_bits(bits)
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// Which NaN comes out depends on the host and on the order of operands, so there is only one.
fn of_double(value: f64) -> u64 {
    if value.is_nan() { f64::NAN } else { value }.to_bits()
}

fn of_single(value: f32) -> u64 {
    if value.is_nan() { f32::NAN } else { value }
        .to_bits()
        .into()
}

/// It has the sign of the divisor.
fn floored_remainder(a: i64, b: i64) -> i64 {
    match a.wrapping_rem(b) {
        rest if rest != 0 && (rest < 0) != (b < 0) => rest + b,
        rest => rest,
    }
}

/// The routine that GCC, CodeWarrior or IDO calls by this name.
#[rustfmt::skip]
pub fn arithmetic(name: &str) -> Option<Arithmetic> {
    use Arithmetic::{Number, Order};
    const SIGN: u64 = 1 << 63;
    Some(match name {
        "__adddf3" | "dpadd" => Number("dd>d", |a, b| of_double(double(a) + double(b))),
        "__subdf3" | "dpsub" => Number("dd>d", |a, b| of_double(double(a) - double(b))),
        "__muldf3" | "dpmul" => Number("dd>d", |a, b| of_double(double(a) * double(b))),
        "__divdf3" | "dpdiv" => Number("dd>d", |a, b| of_double(double(a) / double(b))),
        "__addsf3" => Number("ff>f", |a, b| of_single(single(a) + single(b))),
        "__subsf3" => Number("ff>f", |a, b| of_single(single(a) - single(b))),
        "__mulsf3" => Number("ff>f", |a, b| of_single(single(a) * single(b))),
        "__divsf3" => Number("ff>f", |a, b| of_single(single(a) / single(b))),
        "__negdf2" => Number("d>d", |a, _| a ^ SIGN),
        "fabs" => Number("d>d", |a, _| a & !SIGN),
        "fabsf" => Number("f>f", |a, _| a & 0x7fff_ffff),
        "copysign" => Number("dd>d", |a, b| a & !SIGN | b & SIGN),
        "copysignf" => Number("ff>f", |a, b| a & 0x7fff_ffff | b & 0x8000_0000),
        "abs" => Number("i>i", |a, _| (a as i32).wrapping_abs() as u64),

        "__extendsfdf2" | "fptodp" => Number("f>d", |a, _| of_double(single(a).into())),
        "__truncdfsf2" | "dptofp" => Number("d>f", |a, _| of_single(double(a) as f32)),
        "__floatsidf" | "litodp" => Number("i>d", |a, _| of_double((a as i32).into())),
        "__floatunsidf" | "ultodp" => Number("i>d", |a, _| of_double((a as u32).into())),
        "__floatdidf" => Number("l>d", |a, _| of_double(a as i64 as f64)),
        "__floatundidf" => Number("l>d", |a, _| of_double(a as f64)),
        "__floatsisf" | "sitofp" => Number("i>f", |a, _| of_single(a as i32 as f32)),
        "__floatunsisf" => Number("i>f", |a, _| of_single(a as u32 as f32)),
        "__floatdisf" => Number("l>f", |a, _| of_single(a as i64 as f32)),
        "__floatundisf" => Number("l>f", |a, _| of_single(a as f32)),
        "__fixdfsi" | "dptoli" => Number("d>i", |a, _| double(a) as i32 as u64),
        "__fixunsdfsi" | "dptoul" => Number("d>i", |a, _| (double(a) as u32).into()),
        "__fixdfdi" => Number("d>l", |a, _| double(a) as i64 as u64),
        "__fixunsdfdi" => Number("d>l", |a, _| double(a) as u64),
        "__fixsfsi" | "fptosi" => Number("f>i", |a, _| single(a) as i32 as u64),
        "__fixunssfsi" | "fptoui" => Number("f>i", |a, _| (single(a) as u32).into()),
        "__fixsfdi" => Number("f>l", |a, _| single(a) as i64 as u64),
        "__fixunssfdi" => Number("f>l", |a, _| single(a) as u64),

        "__eqdf2" | "__nedf2" => Order("dd>i", [1, 0, 1, 1]),
        "__ltdf2" | "__ledf2" | "__cmpdf2" | "dpcmp" => Order("dd>i", [-1, 0, 1, 1]),
        "__gtdf2" | "__gedf2" => Order("dd>i", [-1, 0, 1, -1]),
        "__unorddf2" => Order("dd>i", [0, 0, 0, 1]),
        "_dpfeq" => Order("dd>i", [0, 1, 0, 0]),
        "_dpfne" => Order("dd>i", [1, 0, 1, 1]),
        "_dpflt" => Order("dd>i", [1, 0, 0, 0]),
        "_dpfle" => Order("dd>i", [1, 1, 0, 0]),
        "_dpfgt" => Order("dd>i", [0, 0, 1, 0]),
        "_dpfge" => Order("dd>i", [0, 1, 1, 0]),
        "__eqsf2" | "__nesf2" => Order("ff>i", [1, 0, 1, 1]),
        "__ltsf2" | "__lesf2" => Order("ff>i", [-1, 0, 1, 1]),
        "__gtsf2" | "__gesf2" => Order("ff>i", [-1, 0, 1, -1]),
        "__unordsf2" => Order("ff>i", [0, 0, 0, 1]),

        "__muldi3" | "__ll_mul" => Number("ll>l", u64::wrapping_mul),
        "__divdi3" | "__ll_div" => Number("ll>l/", |a, b| (a as i64).wrapping_div(b as i64) as u64),
        "__moddi3" => Number("ll>l/", |a, b| (a as i64).wrapping_rem(b as i64) as u64),
        "__udivdi3" | "__ull_div" => Number("ll>l/", |a, b| a / b),
        // In spite of its name, libultra's `__ll_rem` is unsigned.
        "__umoddi3" | "__ull_rem" | "__ll_rem" => Number("ll>l/", |a, b| a % b),
        "__ll_mod" => Number("ll>l/", |a, b| floored_remainder(a as i64, b as i64) as u64),
        "__ll_lshift" => Number("ll>l", |a, b| a.wrapping_shl(b as u32)),
        "__ull_rshift" => Number("ll>l", |a, b| a.wrapping_shr(b as u32)),
        "__ll_rshift" => Number("ll>l", |a, b| (a as i64).wrapping_shr(b as u32) as u64),
        "__ashldi3" => Number("li>l", |a, b| a.wrapping_shl(b as u32)),
        "__lshrdi3" => Number("li>l", |a, b| a.wrapping_shr(b as u32)),
        "__ashrdi3" => Number("li>l", |a, b| (a as i64).wrapping_shr(b as u32) as u64),
        "__clzsi2" => Number("i>i", |a, _| (a as u32).leading_zeros().into()),
        "__clzdi2" => Number("l>i", |a, _| a.leading_zeros().into()),
        "__ctzsi2" => Number("i>i", |a, _| (a as u32).trailing_zeros().into()),
        "__ctzdi2" => Number("l>i", |a, _| a.trailing_zeros().into()),
        "__popcountsi2" => Number("i>i", |a, _| (a as u32).count_ones().into()),
        "__popcountdi2" => Number("l>i", |a, _| a.count_ones().into()),
        "__bswapsi2" => Number("i>i", |a, _| (a as u32).swap_bytes().into()),
        "__bswapdi2" => Number("l>l", |a, _| a.swap_bytes()),
        _ => return None,
    })
}
