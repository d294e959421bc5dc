//! Runs a few instructions from a state full of junk, and checks all that they change.
//!
//! A case is a line: `code | given | result`. The result lists `place=value` for whatever changes,
//! or is `!` and the fault's message. Each case runs twice: translated, and stepped under a trace.
//!
//! | Place | Is |
//! | --- | --- |
//! | `v0`, `hi1`, `f2`, `vf3`, `mac` | That register |
//! | `m0` to `m3` | The quadwords at gp |
//! | `vm0`, `vm1`, `vm255` | Quadwords of VU0's data memory |
//!
//! A value is hex, negative hex, a float with a point, or four of these in brackets, x first. Up to
//! 16 digits set only the low half of a general register. MIPS32's values are sign-extended, and
//! its FCR31, which nearly every float instruction changes, is checked where a case names it.

use std::sync::LazyLock;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use shakedown_machine::{Abi, Console, Machine, Model, Ptr, Register};

use crate::asm::{CODE, DATA, assemble, program};

const VU0_DATA: u32 = 0x1100_4000;
const LOW_HALF: u128 = u64::MAX as u128;

#[derive(Clone, Copy)]
enum Home {
    Register(Register),
    Memory(u32),
}

static PLACES: LazyLock<Vec<(String, Home)>> = LazyLock::new(|| {
    let named = |register| match register {
        // The names `sa`, `acc`, `q` and the like are unique; these two have none.
        Register::Vi(20) => "r".into(),
        Register::Vi(21) => "i".into(),
        _ => register.to_string(),
    };
    let registers = Register::all().map(|register| (named(register), Home::Register(register)));
    let ram = (0..4).map(|n| (format!("m{n}"), Home::Memory(DATA + 16 * n)));
    let vu0 = [0, 1, 255].map(|n| (format!("vm{n}"), Home::Memory(VU0_DATA + 16 * n)));
    registers.chain(ram).chain(vu0).collect()
});

pub struct Rig {
    machine: Machine,
    places: &'static [(String, Home)],
}

impl Rig {
    pub fn ps2() -> Self {
        Self::new(Abi::Eabi64, Model::Console)
    }

    pub fn new(abi: Abi, model: Model) -> Self {
        let machine = Machine::new(&program(abi, "nop"), model).unwrap();
        let places = &PLACES[..PLACES.len() - if abi.console() == Console::Ps2 { 0 } else { 3 }];
        let mut rig = Self { machine, places };
        let junk = &mut rng(0);
        for (name, home) in places {
            let is_control = matches!(
                home,
                Home::Register(Register::Vi(16..) | Register::Gte(_) | Register::Fcr31)
            );
            match name.as_str() {
                "gp" => rig.set(*home, DATA.into()),
                _ if is_control => (),
                _ => rig.set(*home, junk.random()),
            }
        }
        rig.machine.set_limit(5000);
        rig.machine.driver().translate_after(0);
        rig.machine.checkpoint();
        rig
    }

    /// Checks each line of `table`.
    #[track_caller]
    pub fn check(&mut self, table: &str) {
        let cases = table.lines().map(str::trim).filter(|line| !line.is_empty());
        let failures: Vec<_> = (cases.filter(|line| !line.starts_with('#')))
            .filter_map(|case| Some(format!("{case}\n  {}", self.failure(case)?)))
            .collect();
        assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    }

    /// What `code` leaves in `place`, which is the same translated and stepped.
    pub fn evaluate(&mut self, code: &str, given: &str, place: &str) -> u128 {
        let [fast, slow] = [false, true].map(|traced| {
            self.prepare(given, traced);
            assert_eq!(self.run(code), None, "{code}");
            self.get(self.home(place))
        });
        assert_eq!(fast, slow, "{code} | {given}");
        fast
    }

    fn failure(&mut self, case: &str) -> Option<String> {
        let columns: Vec<_> = case.split('|').map(str::trim).collect();
        let [code, given, result] = columns[..] else {
            panic!("not three columns: {case}");
        };
        let (changes, fault) = match result.split_once('!') {
            Some((changes, fault)) => (changes, Some(fault.trim())),
            None => (result, None),
        };
        [false, true].into_iter().find_map(|traced| {
            self.prepare(given, traced);
            let mut expected = self.state();
            for (name, text) in assignments(changes) {
                expected[self.index(name)] = self.value(self.home(name), text);
            }
            let raised = self.run(code);
            if !self.machine.platform().has_float_models() && !changes.contains("fcr31") {
                expected[self.index("fcr31")] = self.get(self.home("fcr31"));
            }
            let mut wrong: Vec<_> = (self.places.iter().zip(self.state()).zip(expected))
                .filter(|((_, got), wanted)| got != wanted)
                .map(|(((name, _), got), wanted)| format!("{name} is {got:x}, not {wanted:x}"))
                .collect();
            if raised.as_deref() != fault {
                wrong.push(format!("the fault is {raised:?}"));
            }
            (!wrong.is_empty()).then(|| format!("traced: {traced}; {}", wrong.join("; ")))
        })
    }

    fn prepare(&mut self, given: &str, traced: bool) {
        self.machine.reset();
        self.machine.tracing().stop();
        if traced {
            self.machine.tracing().start();
        }
        for (name, text) in assignments(given) {
            let home = self.home(name);
            self.set(home, self.value(home, text));
        }
    }

    /// Gives the message of the fault, if there is one.
    fn run(&mut self, code: &str) -> Option<String> {
        // One end for all, since the engine keeps stopping wherever a run has once ended.
        const END: u32 = CODE + 0x100;
        let source = format!("{code}; j {END}; nop");
        let words = assemble(self.machine.program().abi(), &source);
        for (index, word) in words.into_iter().enumerate() {
            self.machine.write(Ptr::new(CODE).at(index), word).unwrap();
        }
        let error = self.machine.run(CODE, END).err()?;
        Some(error.fault_kind().unwrap().to_string())
    }

    fn index(&self, name: &str) -> usize {
        let index = self.places.iter().position(|place| place.0 == name);
        index.unwrap_or_else(|| panic!("no place {name}"))
    }

    fn home(&self, name: &str) -> Home {
        self.places[self.index(name)].1
    }

    fn state(&self) -> Vec<u128> {
        self.places.iter().map(|place| self.get(place.1)).collect()
    }

    fn get(&self, home: Home) -> u128 {
        match home {
            Home::Register(register) => self.machine.register(register),
            Home::Memory(address) => self.machine.read(Ptr::new(address)).unwrap(),
        }
    }

    fn set(&mut self, home: Home, value: u128) {
        match home {
            Home::Register(register) => self.machine.set_register(register, value),
            Home::Memory(address) => self.machine.write(Ptr::new(address), value).unwrap(),
        }
    }

    fn value(&self, home: Home, text: &str) -> u128 {
        if let Some(lanes) = text.strip_prefix('[') {
            let lanes = lanes.trim_end_matches(']').rsplit(',');
            return lanes.fold(0, |high, lane| high << 32 | scalar(lane) & 0xffff_ffff);
        }
        let value = scalar(text);
        let is_narrow = self.machine.platform().register_bytes() == 4;
        match home {
            Home::Register(Register::Gpr(_) | Register::Hi | Register::Lo) if is_narrow => {
                (value as i32 as u64).into()
            }
            Home::Register(Register::Gpr(_)) if text.replace(['_', '-'], "").len() <= 16 => {
                self.get(home) & !LOW_HALF | value
            }
            Home::Register(Register::Fpr(_)) => value & 0xffff_ffff,
            _ => value,
        }
    }
}

fn assignments(text: &str) -> impl Iterator<Item = (&str, &str)> {
    (text.split_whitespace()).map(|pair| pair.split_once('=').expect(pair))
}

fn scalar(text: &str) -> u128 {
    match text.strip_prefix('-') {
        _ if text.contains('.') => text.parse::<f32>().expect(text).to_bits().into(),
        Some(magnitude) => scalar(magnitude).wrapping_neg() & LOW_HALF,
        None => u128::from_str_radix(&text.replace('_', ""), 16).expect(text),
    }
}

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// 128 bits whose lanes of `width` bits are often zero, or next to a limit.
pub fn edgy(rng: &mut ChaCha8Rng, width: u32) -> u128 {
    let (ones, sign) = (u128::MAX >> (128 - width), 1 << (width - 1));
    (0..128 / width).fold(0, |high, _| {
        let any = rng.random::<u128>() & ones;
        high << width
            | [0, 1, ones, sign, sign - 1, any, any, any]
                .choose(rng)
                .unwrap()
    })
}
