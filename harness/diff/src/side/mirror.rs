//! A side that agrees with the other, for playing the original alone.

use super::Player;
use crate::{Observations, Result, Scenario};

#[derive(Default)]
pub(super) struct Mirror(Observations);

impl<E> Player<E> for Mirror {
    fn start(&mut self, _: &Scenario<E>) -> Result {
        Ok(())
    }

    fn apply(&mut self, _: &E, _: &Observations) -> Result {
        Ok(())
    }

    fn always_agrees(&self) -> bool {
        true
    }

    fn observed(&self) -> &Observations {
        &self.0
    }
}
