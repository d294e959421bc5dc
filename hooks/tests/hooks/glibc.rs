//! Debian's mipsel libc, libm and libstdc++, against the same calls under qemu-user.
//!
//! `MIPSEL_ROOT` names the folder that has their `lib`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use shakedown_hooks::{Startup, parse_value};
use shakedown_machine::{Machine, Model, Ptr, Value};
use shakedown_program::Files;
use tempfile::TempDir;

const BUFFER: usize = 256;

const PRELUDE: &str = r#"
#include <errno.h>
#include <stdio.h>
#include <string.h>
static unsigned char buffer[256];
static float f(unsigned bits) { float x; memcpy(&x, &bits, 4); return x; }
static double d(unsigned long long bits) { double x; memcpy(&x, &bits, 8); return x; }
static void hex(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) printf("%02x", ((const unsigned char *)bytes)[i]);
}
static void show(int error, const void *result, size_t size) {
    hex(result, size), printf(" %d ", error), hex(buffer, sizeof buffer), puts("");
    memset(buffer, 0, sizeof buffer), errno = 0;
}
int main(void) {
    errno = 0;
"#;

/// The type of a call's result, its function, and its arguments.
fn calls() -> Vec<Vec<&'static str>> {
    let lines = include_str!("../glibc/calls.txt").lines();
    let lines = lines.filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split(" | ").collect()).collect()
}

/// A C program that makes each call, and prints its result, `errno` and the buffer.
fn reference_program() -> String {
    let mut source = String::from(PRELUDE);
    for (index, call) in calls().iter().enumerate() {
        let (mut types, mut values) = (vec![], vec![]);
        for &text in &call[2..] {
            let (kind, value) = match parse_value(text) {
                Ok(Value::Int(int)) => ("int", int.to_string()),
                Ok(Value::Long(long)) => ("long long", format!("{long}LL")),
                Ok(Value::Float(bits)) => ("float", format!("f({bits}U)")),
                Ok(Value::Double(bits)) => ("double", format!("d({bits}ULL)")),
                _ if text == "..." => ("...", String::new()),
                _ => ("const void *", text.into()),
            };
            types.extend((!types.contains(&"...")).then_some(kind));
            values.extend((kind != "...").then_some(value));
        }
        let (result, shown) = match call[0] {
            "text" => ("char *", "r, strlen(r)"),
            "void" => ("int", "&r, 0"),
            "long" => ("long long", "&r, sizeof r"),
            other => (other, "&r, sizeof r"),
        };
        let (name, types, values) = (call[1], types.join(", "), values.join(", "));
        write!(
            source,
            "{{ extern {result} c{index}({types}) __asm__(\"{name}\"); "
        )
        .unwrap();
        writeln!(
            source,
            "{result} r = c{index}({values}); show(errno, {shown}); }}"
        )
        .unwrap();
    }
    source + "}"
}

/// The line that the reference program prints for `call`.
fn make_call(machine: &mut Machine, call: &[&str]) -> shakedown_machine::Result<String> {
    let buffer = machine.alloc_bytes(BUFFER)?;
    let errno = machine.call("__errno_location", &[])?.pointer::<i32>();
    machine.write(errno, 0)?;
    let mut arguments = vec![];
    for &text in &call[2..] {
        arguments.push(match text {
            "buffer" => buffer.into(),
            "..." => Value::Ellipsis,
            _ if text.starts_with('"') => {
                let copy = machine.alloc_bytes(text.len())?;
                machine.write_bytes(copy, text.trim_matches('"').as_bytes())?;
                copy.into()
            }
            _ => parse_value(text)?,
        });
    }
    let returned = machine.call(call[1], &arguments)?;
    let result = match call[0] {
        "double" => returned.double().to_le_bytes().to_vec(),
        "float" => returned.float().to_le_bytes().to_vec(),
        "long" => returned.long().to_le_bytes().to_vec(),
        "int" => returned.int().to_le_bytes().to_vec(),
        "text" => machine.c_string(returned.int() as u32)?.to_vec(),
        _ => vec![],
    };
    let hex = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
    let buffer = machine.read(Ptr::<[u8; BUFFER]>::new(buffer))?;
    Ok(format!(
        "{} {} {}",
        hex(&result),
        machine.read(errno)?,
        hex(&buffer)
    ))
}

fn root() -> PathBuf {
    std::env::var_os("MIPSEL_ROOT").unwrap().into()
}

/// Runs a command in `folder`, and gives what it prints.
fn run(folder: &TempDir, command: &str) -> String {
    let mut words = command.split(' ');
    let mut command = Command::new(words.next().unwrap());
    let command = command
        .args(words)
        .current_dir(folder)
        .env("QEMU_LD_PREFIX", root());
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn start(program: &Path, libraries: &[&str]) -> Machine {
    let libraries = libraries
        .iter()
        .map(|name| root().join("lib").join(name))
        .collect();
    let program = Files {
        libraries,
        ..Files::default()
    }
    .open(program)
    .unwrap();
    let mut machine = Machine::new(&program, Model::Console).unwrap();
    let started = Startup::default().bring_up(&mut machine);
    started.unwrap_or_else(|error| panic!("{error}"));
    machine
}

#[test]
#[cfg_attr(
    not(mipsel_root),
    ignore = "needs MIPSEL_ROOT, the cross compiler and qemu-user"
)]
fn calls_into_libm_and_libc_agree_with_qemu() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("calls.c"), reference_program()).unwrap();
    for (flag, program, libraries) in [
        ("-pie", root().join("lib/libm.so.6"), &["libc.so.6"][..]),
        ("-static", folder.path().join("calls"), &[]),
    ] {
        run(
            &folder,
            &format!("mipsel-linux-gnu-gcc -w {flag} calls.c -lm -o calls"),
        );
        let expected = run(&folder, "qemu-mipsel calls");
        assert_eq!(expected.lines().count(), calls().len());
        let mut machine = start(&program, libraries);
        for (call, expected) in calls().iter().zip(expected.lines()) {
            let found = make_call(&mut machine, call).unwrap_or_else(|error| error.to_string());
            assert_eq!(found, expected, "{flag} {call:?}");
        }
        let errors = expected
            .lines()
            .filter(|line| !line.contains(" 0 "))
            .count();
        println!(
            "{flag}: {} calls agree, of which {errors} set errno",
            calls().len()
        );
        assert!(errors >= 10);
    }
}

#[test]
#[cfg_attr(
    not(mipsel_root),
    ignore = "needs MIPSEL_ROOT, the cross compiler and qemu-user"
)]
fn strings_streams_and_exceptions_of_libstdcxx_agree_with_qemu() {
    let folder = TempDir::new().unwrap();
    let main =
        "int puts(const char *); const char *describe(void); int main() { puts(describe()); }";
    std::fs::write(folder.path().join("main.c"), main).unwrap();
    std::fs::write(
        folder.path().join("plus.cpp"),
        include_str!("../glibc/plus.cpp"),
    )
    .unwrap();
    run(&folder, "mipsel-linux-gnu-g++ -fPIC -c plus.cpp");
    for (flags, libraries) in [
        (
            "-s",
            &["libstdc++.so.6", "libm.so.6", "libgcc_s.so.1", "libc.so.6"][..],
        ),
        ("-static-libstdc++ -static-libgcc", &["libc.so.6"]),
    ] {
        run(
            &folder,
            &format!("mipsel-linux-gnu-g++ -shared {flags} plus.o -o libplus.so"),
        );
        run(&folder, "mipsel-linux-gnu-gcc main.c ./libplus.so -o main");
        let mut machine = start(&folder.path().join("libplus.so"), libraries);
        let text = machine
            .call("describe", &[])
            .unwrap_or_else(|error| panic!("{error}"));
        let text = String::from_utf8_lossy(machine.c_string(text.int() as u32).unwrap());
        assert!(text.contains("_M_range_check"), "{text}");
        assert_eq!(text + "\n", run(&folder, "qemu-mipsel main"), "{flags}");
    }
}

#[test]
#[cfg_attr(not(mipsel_root), ignore = "needs MIPSEL_ROOT")]
fn printf_reaches_the_output_and_abort_says_so() {
    let program = Files::default().open(root().join("lib/libc.so.6")).unwrap();
    let mut machine = Machine::new(&program, Model::Console).unwrap();
    let (sender, written) = std::sync::mpsc::channel();
    let startup = Startup {
        output: Some(std::sync::Arc::new(move |_, bytes| {
            sender.send(bytes.to_vec()).map_err(std::io::Error::other)
        })),
        ..Startup::default()
    };
    startup.bring_up(&mut machine).unwrap();
    make_call(
        &mut machine,
        &["int", "printf", "\"%g left\"", "...", "2.5"],
    )
    .unwrap();
    assert_eq!(
        written.try_iter().flatten().collect::<Vec<_>>(),
        b"2.5 left"
    );
    assert!(
        crate::support::failure(&mut machine, "abort", &[]).starts_with("the program called abort")
    );
}
