//! A side in another process, and serving a side to another process.

mod guard;
mod process;
mod protocol;
mod serve;

pub use self::protocol::{JsonLines, Protocol, Replies};
pub use self::serve::Served;
pub(crate) use self::serve::serve;
use super::Player;
use crate::{Observations, Options, Result, Scenario};

/// The longest request or reply, in bytes. One reply may hold a whole scenario.
const MAX_LINE: usize = 64 << 20;

/// A shell command that is started for each scenario.
pub(super) struct External<'a, E> {
    command: &'a str,
    protocol: &'a dyn Protocol<E>,
    options: &'a Options,
    replies: Option<Replies>,
    out: Observations,
    declined: Option<&'static str>,
}

impl<'a, E> External<'a, E> {
    pub fn new(command: &'a str, protocol: &'a dyn Protocol<E>, options: &'a Options) -> Self {
        Self {
            command,
            protocol,
            options,
            replies: None,
            out: Observations::default(),
            declined: None,
        }
    }
}

impl<E> Player<E> for External<'_, E> {
    fn start(&mut self, scenario: &Scenario<E>) -> Result {
        let requests = self.protocol.requests(scenario)?;
        self.replies = Some(Replies::start(self.command, requests, self.options)?);
        Ok(())
    }

    fn apply(&mut self, event: &E, other: &Observations) -> Result {
        self.out.clear();
        let replies = self.replies.as_mut().expect("a scenario is started");
        self.declined = replies.read(self.protocol, event, other, &mut self.out)?;
        Ok(())
    }

    fn observed(&self) -> &Observations {
        &self.out
    }

    fn finish(&mut self) -> Result {
        self.replies.as_mut().map_or(Ok(()), Replies::finish)
    }

    fn stop(&mut self) {
        self.replies = None;
    }

    fn declined(&self) -> Option<&'static str> {
        self.declined
    }

    fn omits(&self) -> &[&str] {
        self.protocol.omits()
    }
}
