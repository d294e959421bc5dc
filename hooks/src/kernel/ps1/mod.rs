//! The PS1's BIOS, which a game calls by jumping to one of three addresses with a number in t1.

mod numbers;
mod scanning;
mod strings;

use shakedown_machine::{Error, FaultKind, Hooked, Machine, Register, Result};

use crate::library::{self, Function};
use crate::state::State;
use crate::{Runtime, finish, words};

const T1: Register = Register::Gpr(9);
const TABLES: [(char, u32); 3] = [('A', 0xa0), ('B', 0xb0), ('C', 0xc0)];

pub(super) fn serve(machine: &mut Machine) -> Result<()> {
    let (runtime, tokens) = (Runtime::new(machine)?, scanning::tokens(machine)?);
    for (table, address) in TABLES {
        let runtime = runtime.clone();
        machine.hook(address, move |machine| {
            let number = machine.register(T1) as u8;
            // Those for numbers, strings and memory leave all that they do in the guest.
            if !matches!((table, number), ('A', 0x0a..=0x2e)) {
                machine.ledger().note_hooked(Hooked::Bios(table, number));
            }
            if (table, number) == ('A', 0x23) {
                return scanning::strtok(machine, tokens);
            }
            let unserved = Error::Memory(FaultKind::Bios { table, number });
            function(table, number)
                .ok_or(unserved)?
                .run(&runtime, machine)
        })?;
        machine.services().label_hook(address, library::DISPATCHER);
    }
    let is_critical = State::new(machine, 1)?;
    machine.services().on_syscall(move |machine| {
        let ([number], flag) = (words(machine)?, is_critical.contents::<u8>(machine)?);
        match number as i32 {
            // EnterCriticalSection, which says whether interrupts were on, and ExitCriticalSection.
            1 => finish(machine, machine.read(flag)? == 0).and(machine.write(flag, 1)),
            2 => machine.write(flag, 0),
            number => Err(Error::Memory(FaultKind::Syscall { number })),
        }
    });
    Ok(())
}

fn function(table: char, number: u8) -> Option<Function> {
    let plain = |body| Some(Function::Plain(body));
    let shared = |name| library::for_import(name).map(|kind| kind.1);
    match (table, number) {
        ('A', 0x06 | 0x3a) | ('B', 0x38) => shared("exit"),
        ('A', 0x0a) => plain(numbers::todigit),
        ('A', 0x0c) => plain(|m| numbers::strtol(m, false)),
        ('A', 0x0d) => plain(|m| numbers::strtol(m, true)),
        ('A', 0x0e | 0x0f) => plain(|m| finish(m, m.args().int()?.wrapping_abs())),
        ('A', 0x10 | 0x11) => plain(numbers::atoi),
        ('A', 0x15) => plain(|m| strings::append(m, u32::MAX)),
        ('A', 0x16) => plain(|m| strings::append(m, strings::limit(m)?)),
        ('A', 0x17) => plain(|m| strings::order(m, u32::MAX)),
        ('A', 0x18) => plain(|m| strings::order(m, strings::limit(m)?)),
        ('A', 0x19) => plain(strings::strcpy),
        ('A', 0x1a) => plain(strings::strncpy),
        ('A', 0x1b) => plain(strings::strlen),
        ('A', 0x1c | 0x1e) => plain(|m| strings::find(m, false)),
        ('A', 0x1d | 0x1f) => plain(|m| strings::find(m, true)),
        ('A', 0x20) => plain(scanning::strpbrk),
        ('A', 0x21) => plain(|m| scanning::strspn(m, true)),
        ('A', 0x22) => plain(|m| scanning::strspn(m, false)),
        ('A', 0x24) => plain(scanning::strstr),
        ('A', 0x25) => plain(|m| finish(m, (m.args().int()? as u8).to_ascii_uppercase())),
        ('A', 0x26) => plain(|m| finish(m, (m.args().int()? as u8).to_ascii_lowercase())),
        ('A', 0x27) => plain(strings::bcopy),
        ('A', 0x28) => plain(|m| words(m).and_then(|[to, count]| strings::fill(m, [to, 0, count]))),
        ('A', 0x29 | 0x2d) => plain(strings::memcmp),
        ('A', 0x2a) => plain(strings::memcpy),
        ('A', 0x2b) => plain(|m| strings::fill(m, words(m)?)),
        ('A', 0x2c) => plain(strings::memmove),
        ('A', 0x2e) => plain(strings::memchr),
        ('A', 0x2f) => shared("rand"),
        ('A', 0x30) => shared("srand"),
        ('A', 0x33) => shared("malloc"),
        ('A', 0x34) => shared("free"),
        ('A', 0x37) => shared("calloc"),
        ('A', 0x38) => shared("realloc"),
        // InitHeap, since our blocks lie elsewhere, and FlushCache.
        ('A', 0x39 | 0x44) => shared("nop"),
        ('A', 0x3c) | ('B', 0x3d) => shared("putchar"),
        ('A', 0x3e) | ('B', 0x3f) => Some(Function::Stateful(puts)),
        _ => None,
    }
}

/// It adds no line end.
fn puts(runtime: &Runtime, machine: &mut Machine) -> Result<()> {
    match words(machine)? {
        [0] => runtime.output(1, b"<NULL>"),
        [text] => {
            let length = machine.c_string(text)?.len();
            runtime.write(machine, 1, text, length as u32)
        }
    }
}
