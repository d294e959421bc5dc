//! Traces and coverage say what happened, and never change it.

use shakedown_fixtures::KERNELS;
use shakedown_machine::{
    Abi, Coverage, Directions, Machine, Model, Program, Ptr, Register, Traced, Writer, args,
};

use crate::asm::{CODE, DATA, assemble, ps2};

#[test]
fn a_compiled_workload_gives_the_same_result_steps_and_coverage_however_it_is_watched() {
    let program = Program::from_bytes("kernels.elf", KERNELS).unwrap();
    for (model, kernel) in Model::ALL
        .into_iter()
        .flat_map(|model| [(model, "float_kernel"), (model, "integer_kernel")])
    {
        let [plain, traced, detailed] = [None, Some(false), Some(true)].map(|instructions| {
            let mut machine = Machine::new(&program, model).unwrap();
            if let Some(instructions) = instructions {
                machine.tracing().start();
                machine.tracing().show_instructions(instructions);
            }
            let returned = machine.call(kernel, args![50]).unwrap();
            (returned, machine.steps(), machine.tracing().take_coverage())
        });
        assert!(plain.1 > 1000);
        assert_eq!(plain, traced, "{kernel}");
        assert_eq!(plain, detailed, "{kernel}");
    }
}

const WRITERS: &str = "
    f: or s0, ra, zero; jal g; nop; jal hooked; nop; or ra, s0, zero; jr ra; nop
    g: jr ra; sh gp, 2(gp)
    hooked: break";

fn traced() -> Machine {
    let mut machine = ps2(WRITERS);
    machine
        .hook("hooked", |machine| machine.write(Ptr::new(DATA + 4), 1))
        .unwrap();
    machine.tracing().start();
    machine
}

#[test]
fn a_trace_lists_calls_hooks_and_returns() {
    let mut machine = traced();
    machine.call("f", &[]).unwrap();
    let call = |from: Option<u32>, to| Traced::Call {
        from: from.map(|offset| CODE + offset),
        to: CODE + to,
    };
    let hook = Traced::Hook { address: CODE + 40 };
    assert_eq!(
        machine.inspect().trace(),
        [
            call(None, 0),
            call(Some(4), 32),
            Traced::Return,
            call(Some(12), 40),
            hook,
            Traced::Return,
            Traced::Return
        ]
    );

    machine.tracing().start();
    machine.tracing().show_instructions(true);
    machine.call("f", &[]).unwrap();
    let results = vec![(Register::Gpr(16), 0xffff_ffff_ffff_fff0)];
    assert_eq!(
        machine.inspect().trace()[1],
        Traced::Instruction {
            pc: CODE,
            word: 0x03e0_8025,
            results
        }
    );
}

#[test]
fn a_trace_knows_who_wrote_a_value_before_it_was_read() {
    let mut machine = traced();
    machine.call("f", &[]).unwrap();
    let origins = [0, 4, 8].map(|offset| machine.inspect().origin(0x2000_0000 + DATA + offset));
    machine.write(Ptr::new(DATA), 0_u128).unwrap();
    let writers = origins.map(|origin| machine.inspect().last_writer(origin, 4));
    assert_eq!(
        writers,
        [
            Some(Writer::Instruction(CODE + 36)),
            Some(Writer::Hook(CODE + 40)),
            None
        ]
    );
    assert_eq!(
        machine
            .inspect()
            .last_writer(machine.inspect().origin(DATA), 4),
        Some(Writer::Host)
    );
}

#[test]
fn coverage_claims_only_what_ran() {
    let mut machine = ps2(
        "f: beql a0, zero, .zero; addiu v0, zero, 1; addiu v0, zero, 2; .zero: jr ra; nop; unused: break",
    );
    let mut total = Coverage::default();
    for (argument, reached, not_taken) in [
        (0, [true, true, false, true, true], false),
        (1, [true; 5], true),
    ] {
        machine.call("f", args![argument]).unwrap();
        total.merge(&machine.tracing().take_coverage());
        let [function] = &total.functions(&machine)[..] else {
            panic!("{total:?}")
        };
        assert_eq!(function.name, "f");
        assert_eq!(
            function
                .lines
                .iter()
                .map(|line| line.reached)
                .collect::<Vec<_>>(),
            reached
        );
        assert_eq!(
            function.lines[0].branch,
            Some(Directions {
                taken: true,
                not_taken
            })
        );
    }
    machine.call("f", args![0]).unwrap();
    assert_eq!(machine.tracing().take_coverage(), Coverage::default());
}

/// How many lines the coverage lists after one call of code that lies before a megabyte of zeros.
fn listed(source: &str, symbols: Option<&str>) -> usize {
    const START: u32 = 0x01f0_0000;
    let code = bytemuck::cast_slice(&assemble(Abi::Eabi64, source)).to_vec();
    let mut program =
        Program::from_segments("raw", Abi::Eabi64, None, vec![(START, code)]).unwrap();
    if let Some(text) = symbols {
        program = program.with_symbol_bytes("names", text.as_bytes()).unwrap();
    }
    let mut machine = Machine::new(&program, Model::Console).unwrap();
    machine.call(START, args![1]).unwrap();
    let functions = machine.tracing().take_coverage().functions(&machine);
    functions.iter().map(|function| function.lines.len()).sum()
}

#[test]
fn coverage_of_stripped_code_does_not_run_on_into_empty_memory() {
    let source = "beq a0, zero, .fail; nop; jr ra; nop; .fail: nop; nop; nop; break";
    assert_eq!(listed(source, None), 8);
}

#[test]
fn coverage_of_a_symbol_with_a_wrong_size_ends_with_its_memory() {
    let symbols = "f = 0x01f00000; // type:func size:0x21000000";
    assert_eq!(listed("jr ra; addiu v0, zero, 1", Some(symbols)), 2);
}
