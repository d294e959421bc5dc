//! A suite's jobs, one trait each. The rest of the crate asks only for those that it needs.

use crate::scenario::{Draw, Generator};
use crate::{Protocol, Result, Scenario, Suite};

/// What holds between any two sides, with or without an executable.
pub(crate) trait Rules<E>: Sync {
    fn name(&self) -> &str;

    fn is_silent(&self, event: &E) -> bool;

    fn protocol(&self) -> &dyn Protocol<E>;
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

impl<E> Scenario<E> {
    /// The scenario that `suite` draws from `seed`. Fewer frames give a prefix of it.
    pub fn draw<S: Suite<Event = E>>(suite: &S, seed: u64, frames: usize) -> Self {
        Self::from_seed(suite, seed, frames)
    }
}
