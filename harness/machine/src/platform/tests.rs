//! What every platform's rows must hold to.

use shakedown_float::Model;
use shakedown_program::{Abi, Program};

use crate::isa::word::Word;
use crate::{Machine, Observer, Register};

/// The length of each load and store, and whether it is a store.
#[derive(Default)]
struct Moves(Vec<(usize, bool)>);

impl Observer for Moves {
    fn serve_read(&mut self, _: u32, _: u32, bytes: &mut [u8]) -> bool {
        self.0.push((bytes.len(), false));
        true
    }

    fn serve_write(&mut self, _: u32, _: u32, bytes: &[u8]) -> bool {
        self.0.push((bytes.len(), true));
        true
    }
}

#[test]
fn each_row_says_what_it_loads_or_stores() {
    for abi in Abi::ALL {
        let program = Program::from_segments("blank", abi, None, vec![]).unwrap();
        let mut machine = Machine::new(&program, Model::Console).unwrap();
        machine.tracing().observe(Box::new(Moves::default()));
        // The order of the rows puts a linked load before the store that depends on it.
        for row in &machine.executor.isa.rows {
            let (mut most, mut directions) = (0, Vec::new());
            let claimed = row.syntax.transfer();
            // A partial access moves most at one end of its doubleword, and VU0 needs its lanes.
            for operands in [0, 7, 15 << 21 | 1 << 16 | 1 << 11] {
                machine.set_register(Register::Vi(1), 5);
                let word = row.bits | operands & row.syntax.operands;
                _ = machine.driver().execute(0x10_0000, word);
                let Moves(moves) = machine.tracing().observer_mut().unwrap();
                most = most.max(moves.iter().map(|it| it.0).sum());
                directions.extend(moves.drain(..).map(|it| it.1));
            }
            directions.dedup();
            let text = format!("{abi}: {}", row.text(Word(row.bits), ""));
            assert_eq!(
                directions,
                claimed.map(|it| it.is_store).as_slice(),
                "{text}"
            );
            match claimed {
                Some(it) if it.is_in_coprocessor => assert!(most <= it.size.into(), "{text}"),
                _ => assert_eq!(most, claimed.map_or(0, |it| it.size.into()), "{text}"),
            }
        }
    }
}
