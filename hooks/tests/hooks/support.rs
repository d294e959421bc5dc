//! What the tests share.

use std::sync::{Arc, Mutex};

use shakedown_hooks::{Kind, Runtime};
use shakedown_machine::{Abi, Machine, Value};

use crate::asm;

/// What a guest has written.
#[derive(Clone, Default)]
pub struct Output(Arc<Mutex<Vec<u8>>>);

impl Output {
    pub fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

pub fn runtime_with_output(machine: &mut Machine) -> (Runtime, Output) {
    let output = Output::default();
    let written = output.clone();
    let runtime = Runtime::new(machine).unwrap().with_output(move |_, bytes| {
        written.0.lock().unwrap().extend(bytes);
        Ok(())
    });
    (runtime, output)
}

/// A machine with a function of each kind, under that kind's name, and `forever`, which calls the
/// function at a3 with the first three arguments without end.
pub fn library(abi: Abi) -> (Machine, Runtime, Output) {
    let functions: String = Kind::names()
        .map(|name| format!("{name}: break;"))
        .collect();
    let forever = "forever: jalr ra, a3; addiu s0, s0, 1; j forever; nop";
    let mut machine = asm::machine(abi, &(functions + forever));
    let (runtime, output) = runtime_with_output(&mut machine);
    for name in Kind::names() {
        runtime
            .hook(&mut machine, name, name.parse().unwrap())
            .unwrap();
    }
    machine.checkpoint();
    (machine, runtime, output)
}

#[track_caller]
pub fn int(machine: &mut Machine, function: &str, arguments: &[Value]) -> i32 {
    machine.call(function, arguments).unwrap().int()
}

/// The message of a call that must fail.
#[track_caller]
pub fn failure(machine: &mut Machine, function: &str, arguments: &[Value]) -> String {
    machine.call(function, arguments).unwrap_err().to_string()
}
