//! What is known of functions by their name.
//!
//! A compiler adds and removes calls to its own helpers and to pure library routines as it sees
//! fit, so these really run, even where neither build has their code.

mod bytes;
mod rewrites;
mod routines;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use shakedown_diff::hooks::{Arithmetic, arithmetic};

pub(super) use self::rewrites::Rewrite;

/// Signatures are written as for [`Arithmetic`].
#[derive(Clone, Copy)]
pub(super) enum Routine {
    Arithmetic(Arithmetic),
    Bytes(Bytes),
    /// The product of two complex numbers.
    Complex(&'static str),
}

impl Routine {
    /// The letter of its result, if that is all that it gives.
    pub fn result(self) -> Option<char> {
        match self {
            Self::Arithmetic(Arithmetic::Number(signature, _)) => {
                signature.split_once('>')?.1.chars().next()
            }
            Self::Bytes(
                Bytes::Compare | Bytes::CompareText { .. } | Bytes::Length | Bytes::Find,
            ) => Some('i'),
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

#[rustfmt::skip]
pub(super) fn routine(name: &str) -> Option<Routine> {
    Some(match name {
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
        _ => Routine::Arithmetic(arithmetic(name)?),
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
        "calloc realloc memalign fopen fputs fputc strstr strrchr strcasecmp access mkdir fstat stat setbuf gettimeofday signal",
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
