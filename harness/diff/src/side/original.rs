//! The part of a suite that needs its executable.

use shakedown_machine::{Model, Program};

use super::{Emulated, Player};
use crate::{Options, Result, Suite};

/// Loads an executable, and drives it in a machine.
pub(crate) trait Original<E>: Sync {
    fn load(&self, options: &Options) -> Result<Program>;

    fn emulate(
        &self,
        program: &Program,
        model: Model,
        options: &Options,
    ) -> Result<Box<dyn Player<E> + '_>>;
}

impl<S: Suite> Original<S::Event> for S {
    fn load(&self, options: &Options) -> Result<Program> {
        let program = match &options.elf {
            Some(path) => Program::open_for(path, options.console)?,
            None => self.program_for(options.console)?,
        };
        self.prepare(options.files().add_to(program)?)
    }

    fn emulate(
        &self,
        program: &Program,
        model: Model,
        options: &Options,
    ) -> Result<Box<dyn Player<S::Event> + '_>> {
        Ok(Box::new(Emulated::new(self, program, model, options)?))
    }
}
