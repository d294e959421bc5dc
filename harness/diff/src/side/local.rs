//! A side that is code in this process.

use std::sync::Arc;
use std::time::Duration;

use shakedown_machine::Model;

use super::Player;
use super::threaded::Threaded;
use super::watchdog::{Interrupt, Watchdog};
use crate::panic::catch;
use crate::{Event, Observations, Options, Port, Result, Scenario};

/// How long a port has for an event of a scenario that no generator drew.
pub(crate) const PATIENCE: Duration = Duration::from_secs(1);

/// Makes a port in its start state.
pub(super) type MakePort<E> = Arc<dyn Fn(Model) -> Box<dyn Port<E>> + Send + Sync>;

/// A port in this process.
pub(crate) struct LocalPort<E> {
    pub make: MakePort<E>,
    /// What tells it from another port.
    pub identity: String,
    /// Gives the means to stop it when it hangs on the calling thread, if there are any.
    pub interrupt: Option<Box<dyn Fn() -> Interrupt + Send + Sync>>,
    pub works_ahead: bool,
}

impl<E: Event> LocalPort<E> {
    /// The port on the calling thread. If it hangs, it is interrupted, or else the user is told.
    pub(super) fn watched(&self, model: Model, timeout: Duration) -> Local<E> {
        let interrupt = self.interrupt.as_ref().map(|interrupt| interrupt());
        Local {
            watchdog: Watchdog::start(timeout, interrupt),
            works_ahead: self.works_ahead,
            ..Local::new(self.make.clone(), model)
        }
    }

    /// The port, run so that a hang is soon over.
    pub(super) fn wary(&self, model: Model, options: &Options) -> Box<dyn Player<E>> {
        let timeout = options.port_timeout.min(PATIENCE);
        match self.interrupt {
            Some(_) => Box::new(self.watched(model, timeout)),
            None => Box::new(Threaded::start(self.make.clone(), model, timeout)),
        }
    }
}

/// A port is made at its first event, so that a panic there has a frame.
pub(super) struct Local<E> {
    make: MakePort<E>,
    model: Model,
    port: Option<Box<dyn Port<E>>>,
    pub out: Observations,
    watchdog: Watchdog,
    works_ahead: bool,
}

impl<E> Local<E> {
    pub fn new(make: MakePort<E>, model: Model) -> Self {
        Self {
            make,
            model,
            port: None,
            out: Observations::default(),
            watchdog: Watchdog::default(),
            works_ahead: false,
        }
    }
}

impl<E> Player<E> for Local<E> {
    fn start(&mut self, scenario: &Scenario<E>) -> Result {
        self.port = None;
        if self.works_ahead {
            let port = self.port.insert((self.make)(self.model));
            port.foresee(scenario.events());
        }
        Ok(())
    }

    fn apply(&mut self, event: &E, _: &Observations) -> Result {
        self.out.clear();
        self.watchdog.during(|| {
            catch(|| {
                self.port
                    .get_or_insert_with(|| (self.make)(self.model))
                    .apply(event, &mut self.out)
            })
        })
    }

    fn observed(&self) -> &Observations {
        &self.out
    }
}
