//! Hooks and values as users type them.

use shakedown_hooks::{HookError, Request, Runtime, parse_value, returning};
use shakedown_machine::Value::{Double, Float, Int, Long, Quad};

use crate::asm::ps2;

#[test]
fn values() {
    for (text, value) in [
        (" 12 ", Int(12)),
        ("010", Int(10)),
        ("-0x1E", Int(-30)),
        ("0XFFFFFFFF", Int(-1)),
        ("0x1f", Int(31)),
        ("-2147483648", Int(i32::MIN)),
        ("-2147483649", Long(-2_147_483_649)),
        ("0x100000000", Long(1 << 32)),
        ("0xffffffffffffffff", Long(-1)),
        ("1.5", Float(0x3fc0_0000)),
        ("-0.0", Float(0x8000_0000)),
        ("2E0F", Float(0x4000_0000)),
        ("float:2", Float(0x4000_0000)),
        ("Float: 0x7FFFFFFF", Float(0x7fff_ffff)),
        ("double:0.1", Double(0x3fb9_9999_9999_999a)),
        ("double:0x1", Double(1)),
        ("int64:-7", Long(-7)),
        ("int64:0x80000000", Long(1 << 31)),
        ("int128:-1", Quad(u128::MAX)),
        ("int128:0x10000000000000002", Quad(1 << 64 | 2)),
        ("vector:1, 0x7, -0", Quad(0x8000_0000_0000_0007_3f80_0000)),
    ] {
        assert_eq!(parse_value(text), Ok(value), "{text}");
    }
    let bad = "|-|--1|1,5|1f|ff|0x|0x1.8|1e39|inf|NaN|18446744073709551616|-9223372036854775809|float:|float:0x100000000|double:nan|int:1|int64:0x10000000000000000|int64:1.5|vector:|vector:1,2,3,4,5";
    for text in bad.split('|') {
        assert_eq!(parse_value(text), Err(HookError::BadValue(text.into())));
    }
}

#[test]
fn a_request_installs_its_kind() {
    let mut machine = ps2("f: break");
    let runtime = Runtime::new(&mut machine).unwrap();
    let mut result = |request: &str| {
        let Request { place, kind, .. } = request.parse().unwrap();
        runtime.hook(&mut machine, place.as_str(), kind).unwrap();
        machine.call("f", &[]).unwrap()
    };
    assert_eq!(result("f=return:-3").long(), -3);
    assert_eq!(
        result(" 0x100000 = Return: 0x80000000 ").long(),
        i32::MIN.into()
    );
    assert_eq!(result("f=return:1.5").float(), 1.5);
    assert_eq!(result("f=return:double:2.5").double(), 2.5);
    assert_eq!(result("f=RAND").int(), 1_481_765_933);
    assert_eq!(result("f=nop").int(), 0);
    assert_eq!(
        "A::operator==nop".parse::<Request>().unwrap().place,
        "A::operator="
    );

    returning(&mut machine, "f", 0.5_f32).unwrap();
    assert_eq!(machine.call("f", &[]).unwrap().float(), 0.5);
}

#[test]
fn a_bad_request_says_what_is_wanted() {
    for (request, start) in [
        ("rand", "`rand` is not WHERE=KIND"),
        (" =rand", "` =rand` is not WHERE=KIND"),
        (
            "f=rnd",
            "unknown hook kind `rnd`; the kinds are return:N, nop, rand,",
        ),
        (
            "f=return",
            "unknown hook kind `return`; the kinds are return:N,",
        ),
        ("f=return:x", "`x` is not a value"),
    ] {
        let message = request.parse::<Request>().unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}
