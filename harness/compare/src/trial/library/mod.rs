//! What is known of functions by their name.
//!
//! A compiler adds and removes calls to its own helpers and to pure library routines as it sees
//! fit, so these really run, even where neither build has their code.

mod bytes;
mod rewrites;
mod routines;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(super) use self::rewrites::Rewrite;

/// A signature has a letter for each argument, then `>` and the result. The letters are `i` for 32
/// bits, `l` for 64, `f` for a float and `d` for a double.
#[derive(Clone, Copy)]
pub(super) enum Routine {
    Number(&'static str, fn(u64, u64) -> u64),
    /// Compares two floats or doubles. Gives these for less, equal, greater and unordered.
    Order(&'static str, [i8; 4]),
    Bytes(Bytes),
    /// The product of two complex numbers.
    Complex(&'static str),
}

impl Routine {
    /// The letter of its result, if that is all that it gives.
    pub fn result(self) -> Option<char> {
        match self {
            Self::Number(signature, _) => signature.split_once('>')?.1.chars().next(),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bytes {
    Copy,
    /// `bcopy`, which takes its source first.
    CopyFrom,
    Fill,
    Clear,
    Compare,
    Length,
    CopyText {
        is_bounded: bool,
    },
    /// `stpcpy`, which gives the end of the copy.
    CopyToEnd,
    Append,
    CompareText {
        is_bounded: bool,
    },
    Find,
}

fn double(bits: u64) -> f64 {
    f64::from_bits(bits)
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// Which NaN comes out depends on the host and on the order of operands, so there is only one.
pub(super) fn of_double(value: f64) -> u64 {
    if value.is_nan() { f64::NAN } else { value }.to_bits()
}

fn of_single(value: f32) -> u64 {
    if value.is_nan() { f32::NAN } else { value }
        .to_bits()
        .into()
}

#[rustfmt::skip]
pub(super) fn routine(name: &str) -> Option<Routine> {
    use Routine::{Number, Order};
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

        // The `/` says that the second argument must not be 0.
        "__muldi3" | "__ll_mul" => Number("ll>l", u64::wrapping_mul),
        "__divdi3" | "__ll_div" => Number("ll>l/", |a, b| (a as i64).wrapping_div(b as i64) as u64),
        "__moddi3" | "__ll_rem" => Number("ll>l/", |a, b| (a as i64).wrapping_rem(b as i64) as u64),
        "__udivdi3" | "__ull_div" => Number("ll>l/", |a, b| a / b),
        "__umoddi3" | "__ull_rem" => Number("ll>l/", |a, b| a % b),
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

        "__muldc3" => Routine::Complex("dddd>d"),
        "__mulsc3" => Routine::Complex("ffff>f"),

        "memcpy" | "memmove" => Routine::Bytes(Bytes::Copy),
        "bcopy" => Routine::Bytes(Bytes::CopyFrom),
        "memset" => Routine::Bytes(Bytes::Fill),
        "bzero" => Routine::Bytes(Bytes::Clear),
        "memcmp" | "bcmp" => Routine::Bytes(Bytes::Compare),
        "strlen" => Routine::Bytes(Bytes::Length),
        "strcpy" => Routine::Bytes(Bytes::CopyText { is_bounded: false }),
        "strncpy" => Routine::Bytes(Bytes::CopyText { is_bounded: true }),
        "stpcpy" => Routine::Bytes(Bytes::CopyToEnd),
        "strcat" => Routine::Bytes(Bytes::Append),
        "strcmp" => Routine::Bytes(Bytes::CompareText { is_bounded: false }),
        "strncmp" => Routine::Bytes(Bytes::CompareText { is_bounded: true }),
        "strchr" => Routine::Bytes(Bytes::Find),
        _ => return None,
    })
}

/// A function of the C library, which is a stub.
#[derive(Clone, Copy)]
pub(super) struct Known {
    /// Letters as for a [`Routine`], and `%` for a format and the arguments that it asks for.
    pub arguments: &'static str,
    pub never_returns: bool,
}

const KNOWN: [(&str, &str); 14] = [
    ("", "rand random __errno __errno_location getchar clock"),
    (
        "i",
        "malloc free puts putchar srand atoi atof toupper tolower fclose fflush feof fgetc ftell close getenv time remove strdup usleep isalpha isdigit isspace",
    ),
    (
        "ii",
        "open calloc realloc memalign fopen fputs fputc strstr strrchr strcasecmp access mkdir fstat stat setbuf gettimeofday signal",
    ),
    (
        "iii",
        "read write lseek fseek fgets strncasecmp strncat strtol strtoul memchr vsprintf",
    ),
    ("iiii", "fread fwrite qsort"),
    ("%", "printf scanf"),
    (
        "i%",
        "sprintf fprintf sscanf fscanf __isoc99_sscanf __isoc99_fscanf",
    ),
    ("ii%", "snprintf"),
    (
        "f",
        "sinf cosf tanf asinf acosf atanf sqrtf expf logf floorf ceilf",
    ),
    ("ff", "atan2f powf fmodf fminf fmaxf"),
    ("d", "sin cos tan asin acos atan sqrt exp log floor ceil"),
    ("dd", "atan2 pow fmod fmin fmax"),
    ("!", "abort __stack_chk_fail __cxa_pure_virtual"),
    ("!i", "exit _exit"),
];

pub(super) fn known(name: &str) -> Option<Known> {
    static BY_NAME: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let each =
            |(letters, names): (_, &'static str)| names.split(' ').map(move |it| (it, letters));
        KNOWN.into_iter().flat_map(each).collect()
    });
    let arguments = match name {
        "longjmp" => "!ii",
        "__assert" => "!iii",
        "__assert_func" | "__assert_fail" => "!iiii",
        _ => BY_NAME.get(name)?,
    };
    Some(Known {
        arguments: arguments.trim_start_matches('!'),
        never_returns: arguments.starts_with('!'),
    })
}

/// The letters for the arguments that a format asks for. Those of `scanf` are all pointers.
pub(super) fn format_arguments(format: &[u8], is_scan: bool) -> String {
    let (mut letters, mut rest) = (String::new(), format.iter());
    while rest.any(|it| *it == b'%') {
        let mut longs = 0;
        for byte in rest.by_ref() {
            match byte {
                b'*' if is_scan => break,
                b'*' => letters.push('i'),
                b'l' => longs += 1,
                b'%' => break,
                b'h' | b'z' | b't' | b'L' => (),
                b'a'..=b'z' | b'A'..=b'Z' | b'[' => {
                    let is_double = b"aefg".contains(&byte.to_ascii_lowercase());
                    letters.push(if is_scan || !is_double && longs < 2 {
                        'i'
                    } else {
                        'l'
                    });
                    break;
                }
                _ => (),
            }
        }
    }
    letters
}
