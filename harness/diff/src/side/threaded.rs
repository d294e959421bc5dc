//! A port in this process on a thread of its own, which is left behind if it hangs.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use shakedown_machine::Model;

use super::Player;
use super::local::{Local, MakePort};
use crate::{Error, Event, Observations, Result, Scenario};

/// How many events the port may be ahead.
const AHEAD: usize = 64;

type Reply = Result<Observations>;

/// The port plays ahead, so that the two threads seldom wait for each other.
pub(super) struct Threaded<E> {
    /// Gone once the port has hung.
    scenarios: Option<Sender<(Scenario<E>, mpsc::SyncSender<Reply>)>>,
    replies: Receiver<Reply>,
    timeout: Duration,
    out: Observations,
}

impl<E: Event> Threaded<E> {
    pub fn start(make: MakePort<E>, model: Model, timeout: Duration) -> Self {
        let (scenarios, inbox) = mpsc::channel::<(Scenario<E>, mpsc::SyncSender<Reply>)>();
        let serve = move || {
            let (mut port, nothing) = (Local::new(make, model), Observations::default());
            for (scenario, replies) in inbox {
                _ = port.start(&scenario);
                for event in scenario.events() {
                    let reply = port.apply(event, &nothing).map(|()| port.out.clone());
                    let failed = reply.is_err();
                    if replies.send(reply).is_err() || failed {
                        break;
                    }
                }
            }
        };
        // As much as a main thread has. If there is no thread, the first event says so.
        _ = thread::Builder::new().stack_size(8 << 20).spawn(serve);
        Self {
            scenarios: Some(scenarios),
            replies: mpsc::channel().1,
            timeout,
            out: Observations::default(),
        }
    }
}

impl<E: Event> Player<E> for Threaded<E> {
    fn start(&mut self, scenario: &Scenario<E>) -> Result {
        let (sender, replies) = mpsc::sync_channel(AHEAD);
        self.replies = replies;
        let scenarios = self.scenarios.as_ref().ok_or(Error::Interrupted)?;
        let sent = scenarios.send((scenario.clone(), sender));
        sent.map_err(|_| Error::Interrupted)
    }

    /// A hung port may hold state that a second one would share, so the work ends there.
    fn apply(&mut self, _: &E, _: &Observations) -> Result {
        let Ok(reply) = self.replies.recv_timeout(self.timeout) else {
            self.scenarios = None;
            return Err(Error::Interrupted);
        };
        reply.map(|out| self.out = out)
    }

    fn observed(&self) -> &Observations {
        &self.out
    }

    fn has_hung(&self) -> bool {
        self.scenarios.is_none()
    }
}

/// A port with global state must be at rest before it is played again elsewhere.
impl<E> Drop for Threaded<E> {
    fn drop(&mut self) {
        let (sender, done) = mpsc::sync_channel(0);
        self.replies = mpsc::channel().1;
        if let Some(scenarios) = &self.scenarios {
            _ = scenarios.send((Scenario::from(Vec::new()), sender));
            _ = done.recv_timeout(self.timeout);
        }
    }
}
