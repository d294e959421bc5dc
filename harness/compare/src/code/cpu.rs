//! What the machine knows of a CPU and its calling convention, in the form that is needed here.

use std::sync::{Arc, Mutex, PoisonError};

use shakedown_machine::{
    Abi, ByteOrder, Location, Machine, Model, Platform, Program, Register, RegisterSet, Value,
};

use super::{Bus, Class, Flow, Op, Reg, Regs};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Register(Reg),
    Pair {
        low: Reg,
        high: Reg,
    },
    /// From sp on entry.
    Stack(u32),
}

impl Place {
    fn of(location: Location, order: ByteOrder) -> Self {
        let pair = |first: usize| Self::Pair {
            low: Reg(first as u8),
            high: Reg(first as u8 + 1),
        };
        match location {
            Location::Gpr(number) | Location::Quad(number) => Self::Register(Reg(number as u8)),
            Location::Fpr(number) => Self::Register(Reg(32 + number as u8)),
            Location::GprPair(first) if order == ByteOrder::Big => Self::Pair {
                low: Reg(first as u8 + 1),
                high: Reg(first as u8),
            },
            Location::GprPair(first) | Location::LongPair(first) => pair(first),
            Location::FprPair(first) => pair(32 + first),
            Location::Stack { offset, .. } => Self::Stack(offset),
        }
    }

    pub fn registers(self) -> Regs {
        match self {
            Self::Register(reg) => Regs::one(reg),
            Self::Pair { low, high } => Regs::one(low) | Regs::one(high),
            Self::Stack(_) => Regs::NONE,
        }
    }
}

pub(crate) struct Convention {
    rules: &'static shakedown_machine::Convention,
    order: ByteOrder,
    /// The argument registers, in order.
    pub integers: Vec<Reg>,
    pub floats: Vec<Reg>,
    pub arguments: Regs,
    /// Whether a float argument uses up an integer's place.
    pub shares_positions: bool,
    /// Structs and complex numbers take the second of each kind.
    pub results: Regs,
    pub preserved: Regs,
    /// What a callee may change.
    pub scratch: Regs,
    /// What is neither an argument nor a result of any function.
    pub fixed: Regs,
    pub syscall: Reg,
    pub register_size: u8,
    /// Where the arguments on the stack start, and the size of each.
    pub stack_start: u32,
    pub slot_size: u32,
}

fn value(letter: char) -> Value {
    match letter {
        'l' => Value::Long(0),
        'f' => Value::Float(0),
        'd' => Value::Double(0),
        _ => Value::Int(0),
    }
}

impl Convention {
    fn of(machine: &Machine) -> Self {
        let (rules, order) = (machine.convention(), machine.platform().byte_order());
        // The N64's registers have 64 bits, but its convention passes and keeps only 32.
        let register_size = match (rules.result)(Value::Long(0)) {
            Location::GprPair(_) => 4,
            _ => machine.platform().register_bytes() as u8,
        };
        let places = |letters: &str| {
            rules
                .places(&Vec::from_iter(letters.chars().map(value)))
                .unwrap_or_default()
                .into_iter()
                .map(move |it| Place::of(it, order))
        };
        let registers = |letter: &str| {
            places(&letter.repeat(8)).fold(Regs::NONE, |all, it| all | it.registers())
        };
        let (integers, floats) = (
            registers("i"),
            (registers("f") | registers("d")) & Regs::FLOATS,
        );
        let fixed = Regs::from_iter([
            Reg::ZERO,
            Reg(26),
            Reg(27),
            Reg::GP,
            Reg::SP,
            Reg::RA,
            Reg::FLAGS,
        ]);
        let preserved = Regs::of_banks(rules.preserved_general, rules.preserved_floats) - fixed;
        let units = [
            Register::Hi,
            Register::Lo,
            Register::Hi1,
            Register::Lo1,
            Register::Acc,
        ]
        .map(Reg::of);
        Self {
            rules,
            order,
            integers: integers.iter().collect(),
            floats: floats.iter().collect(),
            arguments: integers | floats,
            shares_positions: places("fi").next_back() != places("i").next_back(),
            results: Regs::of_banks(0b1100, 0b1111),
            preserved,
            scratch: (Regs::GENERAL | Regs::FLOATS | Regs::from_iter(units)) - preserved - fixed,
            fixed: fixed | Regs::one(Reg::T9),
            syscall: Reg(machine.platform().syscall_register as u8),
            register_size,
            stack_start: rules.reserved_stack,
            slot_size: register_size.min(8).into(),
        }
    }

    /// The places of arguments, given as `i`, `l`, `f` or `d` for 32 bits, 64 bits, a float or a double.
    pub fn places(&self, letters: &str) -> Vec<Place> {
        let places = self
            .rules
            .places(&Vec::from_iter(letters.chars().map(value)));
        places
            .unwrap_or_default()
            .into_iter()
            .map(|it| Place::of(it, self.order))
            .collect()
    }

    pub fn result(&self, letter: char) -> Place {
        Place::of((self.rules.result)(value(letter)), self.order)
    }

    /// `regs`, and the arguments that come before any of them.
    pub fn up_to(&self, regs: Regs) -> Regs {
        let before = |bank: &[Reg]| {
            Regs::from_iter(
                bank[..bank.iter().rposition(|it| regs.has(*it)).unwrap_or(0)]
                    .iter()
                    .copied(),
            )
        };
        regs | before(&self.integers)
            | if self.shares_positions {
                Regs::NONE
            } else {
                before(&self.floats)
            }
    }
}

pub(crate) struct Cpu {
    pub convention: Convention,
    /// The size of a `long` under the console's own compilers.
    pub long_size: u32,
    /// Whether its float instructions round as a library does.
    pub has_ieee_floats: bool,
    platform: &'static Platform,
    blank: Program,
    model: Model,
    /// Machines that are not in use. They hold no code and no data, so any serves.
    idle: Mutex<Vec<Machine>>,
}

fn regs(set: RegisterSet, uses_coprocessor: bool) -> Regs {
    const UNITS: [Register; 7] = [
        Register::Hi,
        Register::Lo,
        Register::Hi1,
        Register::Lo1,
        Register::Acc,
        Register::Sa,
        Register::Fcr31,
    ];
    match uses_coprocessor {
        true => set.iter().map(Reg::of).collect(),
        false => {
            Regs::of_banks(set.general(), set.floats())
                | UNITS
                    .into_iter()
                    .filter(|it| set.contains(*it))
                    .map(Reg::of)
                    .collect()
        }
    }
}

impl Cpu {
    /// One is kept for each kind, since a machine takes a while to make.
    pub fn of(abi: Abi, model: Model) -> Result<Arc<Self>> {
        static MADE: Mutex<Vec<Arc<Cpu>>> = Mutex::new(vec![]);
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cpu) = made
            .iter()
            .find(|it| (it.blank.abi(), it.model) == (abi, model))
        {
            return Ok(cpu.clone());
        }
        let blank = Program::from_segments("blank", abi, None, vec![])?;
        let machine = Machine::new(&blank, model)?;
        let convention = Convention::of(&machine);
        let long_size = if convention.shares_positions {
            4
        } else {
            convention.slot_size
        };
        let cpu = Self {
            convention,
            long_size,
            has_ieee_floats: !machine.platform().has_float_models(),
            platform: machine.platform(),
            blank,
            model,
            idle: Mutex::default(),
        };
        Ok(made.push_mut(Arc::new(cpu)).clone())
    }

    /// Lends `work` a machine whose memory is a [`Bus`].
    pub fn with_machine<T>(&self, work: impl FnOnce(&mut Machine) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle().pop();
        let mut machine = found.unwrap_or_else(|| {
            let mut machine =
                Machine::new(&self.blank, self.model).expect("one like it has been made");
            machine.tracing().observe(Box::new(Bus::default()));
            machine
        });
        let outcome = work(&mut machine);
        idle().push(machine);
        outcome
    }

    pub fn decode(machine: &Machine, pc: u32, word: u32) -> Op {
        let Some(usage) = machine.code().usage(pc, word) else {
            return Op::new(word, Regs::NONE, Regs::NONE, Flow::Next, None);
        };
        let flow = usage.branch.map_or(Flow::Next, |it| match it.target {
            _ if it.links && !it.conditional => Flow::Call(it.target),
            Some(target) => Flow::Branch {
                target,
                always: !it.conditional,
                likely: it.likely,
            },
            None => Flow::Jump,
        });
        let mut op = Op::new(
            word,
            regs(usage.reads, usage.uses_coprocessor),
            regs(usage.writes, usage.uses_coprocessor),
            flow,
            (usage.transfer.filter(|it| !it.is_in_coprocessor)).map(|it| (it.size, it.is_store)),
        );
        let bank = machine.platform().implied_registers;
        op.uses_bank = bank.first().is_some_and(|it| usage.reads.contains(*it));
        if usage.transfer.is_some_and(|it| it.is_in_coprocessor) {
            op.class = Class::Foreign;
        }
        op
    }

    /// How far into a dump of RAM `address` lies.
    pub fn ram_offset(&self, address: u32) -> usize {
        (self.platform.unmirrored(address)).wrapping_sub(self.platform.ram().start) as usize
    }

    /// What [`Class::Foreign`] stands for on this console.
    pub fn foreign(&self) -> &'static str {
        self.platform.coprocessor_state
    }

    /// The registers that instructions use without naming them, such as the GTE's.
    pub fn bank(&self) -> &'static [Register] {
        self.platform.implied_registers
    }

    /// Whether a `nop` matters, by letting the load before it arrive.
    pub fn has_load_delay(&self) -> bool {
        self.platform.has_load_delay()
    }

    pub fn is_hardware(&self, address: u32) -> bool {
        self.platform.is_hardware(address)
    }

    /// Whether code may reach something at `address` by its number alone.
    pub fn is_device(&self, address: u32) -> bool {
        address >= self.platform.ram_size()
            && (self.is_hardware(address) || self.platform.area(address).is_some())
    }
}
