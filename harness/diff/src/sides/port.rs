//! The port's side.

use serde_json::Value;
use shakedown_machine::Model;

use super::catch;
use crate::{Observations, Port, Protocol, Replies, Result, Served};

/// Makes a port in its start state.
pub(crate) type MakePort<E> = dyn Fn(Model) -> Box<dyn Port<E>> + Send + Sync;

/// The port, for the length of one scenario.
pub(crate) enum PortSide<'a, E> {
    Local(Local<'a, E>),
    External(Box<Replies>, &'a dyn Protocol<E>),
}

impl<E> PortSide<'_, E> {
    /// Applies `event`. A reply from another process is read in the shape of `expected`.
    #[inline]
    pub fn apply(&mut self, event: &E, expected: &Observations, out: &mut Observations) -> Result {
        out.clear();
        match self {
            Self::Local(local) => local.observe(event, out),
            Self::External(replies, protocol) => replies.read(*protocol, event, expected, out),
        }
    }

    pub fn finish(&mut self) -> Result {
        match self {
            Self::Local(_) => Ok(()),
            Self::External(replies, _) => replies.finish(),
        }
    }
}

/// A port in this process. It is made at its first event, so that a panic there has a frame.
pub(crate) struct Local<'a, E> {
    make: &'a MakePort<E>,
    model: Model,
    port: Option<Box<dyn Port<E>>>,
}

impl<'a, E> Local<'a, E> {
    pub fn new(make: &'a MakePort<E>, model: Model) -> Self {
        Self {
            make,
            model,
            port: None,
        }
    }

    #[inline]
    fn observe(&mut self, event: &E, out: &mut Observations) -> Result {
        catch(|| {
            self.port
                .get_or_insert_with(|| (self.make)(self.model))
                .apply(event, out)
        })
    }
}

impl<E> Served<E> for Local<'_, E> {
    fn apply(&mut self, event: &E) -> Result<Value> {
        let mut out = Observations::default();
        self.observe(event, &mut out)?;
        out.to_json()
    }

    fn restart(&mut self) -> Result {
        self.port = None;
        Ok(())
    }
}
