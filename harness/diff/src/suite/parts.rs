//! A suite's jobs, one trait each. The rest of the crate asks only for those that it needs.

use shakedown_machine::{Model, Program};
use shakedown_program::Files;

use crate::side::{Emulated, Player};
use crate::{Options, Protocol, Random, Result, Scenario, Suite};

/// Pushes the events of one frame, given its number.
type Draw<'a, E> = Box<dyn FnMut(&mut Random, usize, &mut Vec<E>) + 'a>;

/// Draws scenarios, and says which others are allowed.
pub(crate) trait Generator<E>: Sync {
    /// Begins a scenario.
    fn start(&self) -> Draw<'_, E>;

    fn validate(&self, scenario: &Scenario<E>) -> Result<(), String>;

    fn shrinks_freely(&self) -> bool;
}

/// What holds between any two sides, with or without an executable.
pub(crate) trait Rules<E>: Sync {
    fn name(&self) -> &str;

    fn is_silent(&self, event: &E) -> bool;

    fn protocol(&self) -> &dyn Protocol<E>;
}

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

impl<S: Suite> Generator<S::Event> for S {
    fn start(&self) -> Draw<'_, S::Event> {
        Box::new(self.generator())
    }

    fn validate(&self, scenario: &Scenario<S::Event>) -> Result<(), String> {
        Suite::validate(self, scenario)
    }

    fn shrinks_freely(&self) -> bool {
        Suite::shrinks_freely(self)
    }
}

impl<S: Suite> Rules<S::Event> for S {
    fn name(&self) -> &str {
        Suite::name(self)
    }

    fn is_silent(&self, event: &S::Event) -> bool {
        Suite::is_silent(self, event)
    }

    fn protocol(&self) -> &dyn Protocol<S::Event> {
        Suite::protocol(self)
    }
}

impl<S: Suite> Original<S::Event> for S {
    fn load(&self, options: &Options) -> Result<Program> {
        let program = match &options.elf {
            Some(path) => Program::open_for(path, options.console)?,
            None => self.program()?,
        };
        let files = Files {
            console: options.console,
            symbols: options.symbols.clone(),
            overlays: options.overlays.clone(),
            libraries: options.libraries.clone(),
            ram: None,
        };
        self.prepare(files.add_to(program)?)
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
