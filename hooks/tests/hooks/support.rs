//! What the tests share.

use std::sync::{Arc, Mutex};

use shakedown_hooks::Runtime;
use shakedown_machine::Machine;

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
