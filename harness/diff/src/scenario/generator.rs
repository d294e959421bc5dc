//! The part of a suite that makes scenarios.

use super::{Random, Scenario};

/// Pushes the events of one frame, given its number.
pub(crate) type Draw<'a, E> = Box<dyn FnMut(&mut Random, usize, &mut Vec<E>) + 'a>;

/// Draws scenarios, and says which others are allowed.
pub(crate) trait Generator<E>: Sync {
    /// Begins a scenario.
    fn start(&self) -> Draw<'_, E>;

    fn validate(&self, scenario: &Scenario<E>) -> Result<(), String>;

    fn shrinks_freely(&self) -> bool;
}
