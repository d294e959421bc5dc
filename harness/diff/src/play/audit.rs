//! Some effects are noted only under an observer, so a search's find needs one to show them again.

use shakedown_machine::Machine;

use super::Case;
use crate::side::Auditor;

/// Has the original observed, if `case` is a find whose effects count.
pub(super) fn start<E>(machine: Option<&mut Machine>, case: &Case<E>) {
    if let Some(machine) = machine.filter(|_| case.source.is_none() && !case.is_cut) {
        let observer = machine.tracing().stop_observing();
        machine
            .tracing()
            .observe(observer.unwrap_or_else(|| Box::new(Auditor)));
    }
}

/// Leaves any other observer in place.
pub(super) fn stop(machine: Option<&mut Machine>) {
    if let Some(machine) = machine
        && machine.tracing().observer_mut::<Auditor>().is_some()
    {
        machine.tracing().stop_observing();
    }
}
