//! What an observer is told, and what an instruction is said to use.

use rand::RngExt;
use shakedown_machine::{Abi, Comparison, Executed, Observer, Register, args};

use crate::asm::{CODE, DATA, assemble, machine, opcodes, ps2};
use crate::rig::{edgy, rng};

#[derive(Default)]
struct Notes(Vec<String>);

impl Observer for Notes {
    fn read(&mut self, pc: u32, address: u32, bytes: &[u8]) {
        self.0
            .push(format!("{} read {address:x} {bytes:?}", pc - CODE));
    }

    fn write(&mut self, pc: u32, address: u32, old: &[u8], new: &[u8]) {
        self.0
            .push(format!("{} write {address:x} {old:?} {new:?}", pc - CODE));
    }

    fn compare(&mut self, pc: u32, Comparison { kind, left, right }: Comparison) {
        self.0
            .push(format!("{} {kind:?} {left:x} {right:x}", pc - CODE));
    }

    fn branch(&mut self, pc: u32, taken: bool) {
        self.0.push(format!("{} {taken}", pc - CODE));
    }

    fn jump(&mut self, pc: u32, target: u32) {
        self.0.push(format!("{} jump {}", pc - CODE, target - CODE));
    }

    fn serve_read(&mut self, _: u32, address: u32, bytes: &mut [u8]) -> bool {
        bytes.fill(9);
        address == 0
    }
}

#[test]
fn it_sees_accesses_comparisons_and_branches_of_code_that_has_been_translated() {
    let mut machine = ps2(
        "sb a0, 0(gp); lbu v0, 0(gp); slti v1, v0, 9; beq v0, a0, .on; c.lt.s f12, f0
         .on: jr a1; nop; jr ra; nop",
    );
    let arguments = args![5, CODE + 28, 1.0_f32];
    machine.call(CODE, arguments).unwrap();
    machine.tracing().observe(Box::new(Notes::default()));
    machine.call(CODE, arguments).unwrap();
    let seen = [
        &format!("0 write {DATA:x} [5] [5]"),
        &format!("4 read {DATA:x} [5]"),
        "8 Signed 5 9",
        "12 Equal 5 5",
        "12 true",
        "16 Float 3f800000 0",
        "20 jump 28",
    ];
    assert_eq!(machine.tracing().observer_mut::<Notes>().unwrap().0, seen);
}

#[test]
fn it_can_stand_in_for_memory_under_words_run_by_hand() {
    let mut machine = ps2("nop");
    machine.tracing().observe(Box::new(Notes::default()));
    let words = assemble(
        Abi::Eabi64,
        "lhu v0, 0(zero); .a: bne v0, zero, .a; beql v0, zero, .a",
    );
    let executed = Vec::from_iter(
        (CODE..)
            .step_by(4)
            .zip(words)
            .map(|(pc, word)| machine.driver().execute(pc, word).unwrap()),
    );
    assert_eq!(
        executed,
        [Executed::Next, Executed::Branch(CODE + 4), Executed::Annul]
    );
    assert_eq!(machine.register(Register::Gpr(2)), 0x909);
}

#[test]
fn usage_names_what_is_read_and_written() {
    for (abi, source, reads, writes) in [
        (Abi::Eabi64, "movn v0, a0, a1", "v0 a0 a1", "v0"),
        (Abi::Eabi64, "mult v0, a0, zero", "a0", "v0 hi lo"),
        (Abi::Eabi64, "sqc2 vf3, 0(a0)", "a0 vf3", ""),
        (Abi::Eabi64, "jal 0x100000", "", "ra"),
        (Abi::O32, "cvt.s.d f1, f4", "f4 f5", "f1"),
    ] {
        let usage = machine(abi, "nop")
            .code()
            .usage(CODE, assemble(abi, source)[0])
            .unwrap();
        let names = [usage.reads, usage.writes]
            .map(|set| Vec::from_iter(set.iter().map(|it| it.to_string())).join(" "));
        assert_eq!(names, [reads, writes], "{source}");
    }
}

/// The translator and `compare` both trust this.
#[test]
fn no_instruction_touches_a_register_that_its_usage_leaves_out() {
    let rng = &mut rng(11);
    let listed = |it: &Register| {
        matches!(
            it,
            Register::Gpr(1..) | Register::Fpr(_) | Register::Vf(1..) | Register::Hi | Register::Lo
        )
    };
    let registers = Vec::from_iter(Register::all().filter(listed));
    for abi in [Abi::Eabi64, Abi::O32] {
        let mut machine = machine(abi, "nop");
        machine.tracing().observe(Box::new(Anywhere(0)));
        for opcode in opcodes(abi).iter().flat_map(|opcode| [opcode; 8]) {
            let word = opcode.with_operands(CODE, |field| {
                if field == 'i' {
                    16
                } else {
                    rng.random_range(1..32)
                }
            });
            let usage = machine.code().usage(CODE, word).unwrap();
            let given = Vec::from_iter(registers.iter().map(|_| edgy(rng, 32) & !15));
            // Each run has the same values in what is read or written, and other values in the rest.
            let [first, second] = [(); 2].map(|()| {
                machine.reset();
                machine.tracing().observer_mut::<Anywhere>().unwrap().0 = 0;
                for (&register, &value) in registers.iter().zip(&given) {
                    let is_used = usage.reads.contains(register) || usage.writes.contains(register);
                    machine.set_register(register, if is_used { value } else { rng.random() });
                }
                let others = registers.iter().filter(|&&it| !usage.writes.contains(it));
                let before = Vec::from_iter(others.map(|&it| (it, machine.register(it))));
                let outcome = machine.driver().execute(CODE, word).ok();
                for (register, value) in before {
                    assert_eq!(
                        machine.register(register),
                        value,
                        "{} wrote {register}",
                        opcode.name
                    );
                }
                let results =
                    Register::all().filter(|it| usage.writes.contains(*it) || !listed(it));
                let results = Vec::from_iter(results.map(|it| machine.register(it)));
                (
                    outcome,
                    results,
                    machine.tracing().observer_mut::<Anywhere>().unwrap().0,
                )
            });
            assert!(first == second, "{} reads more than it says", opcode.name);
        }
    }
}

/// Memory at every address, and a sum of all that was stored.
struct Anywhere(u64);

impl Observer for Anywhere {
    fn serve_read(&mut self, _: u32, address: u32, bytes: &mut [u8]) -> bool {
        bytes.fill(address.count_ones() as u8);
        true
    }

    fn serve_write(&mut self, _: u32, address: u32, bytes: &[u8]) -> bool {
        self.0 += bytes.iter().map(|&byte| u64::from(byte)).sum::<u64>() + u64::from(address);
        true
    }
}
