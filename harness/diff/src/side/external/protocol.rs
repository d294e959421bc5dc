//! The mapping between a suite's events and lines of text.

use serde_json::{Map, Value};

use super::Served;
use super::process::Process;
use crate::{Error, Event, Observations, Options, Result, Scenario};

/// How a suite talks to a port in another process: each request is a line, and is answered by
/// one line of JSON.
///
/// A side's observations after an event are a JSON object that maps each name to its value.
/// Arrays and structs are lists, and a float is its bit pattern as an unsigned integer. When
/// reading, a struct may also be an object, and a pattern a string of 8 or 16 hex digits.
pub trait Protocol<E> {
    /// As the client: all the requests for a scenario, without line ends.
    fn requests(&self, scenario: &Scenario<E>) -> Result<Vec<String>>;

    /// As the client: takes from `replies` what belongs to `event`, which may be nothing, and
    /// returns the port's observations.
    fn observations(&self, event: &E, replies: &mut Replies) -> Result<Value>;

    /// As the server: applies the events of one request to `side`, and returns the reply.
    fn answer(&self, request: &str, side: &mut dyn Served<E>) -> Result<Value>;

    /// As the server: whether a blank line is a request. If not, it is passed over.
    fn answers_blank_lines(&self) -> bool {
        true
    }

    /// The names of observations that replies do not carry. With a port in another process they
    /// are not compared, and the report says so.
    fn omits(&self) -> &[&str] {
        &[]
    }

    /// How the names begin that only a port with an extension of the protocol gives. If the
    /// original observes one after an event and the reply has none, the port cannot have followed
    /// that event. Nothing is compared after it, and the report says so.
    fn optional(&self) -> Option<&'static str> {
        None
    }
}

/// The default protocol: a request is an event as JSON, and the reply is the observations.
pub struct JsonLines;

impl<E: Event> Protocol<E> for JsonLines {
    fn requests(&self, scenario: &Scenario<E>) -> Result<Vec<String>> {
        // Through `Value`, a 32-bit float gets all the digits that a reader of doubles needs.
        let line = |event| Ok(serde_json::to_value(event)?.to_string());
        scenario.events().iter().map(line).collect()
    }

    fn observations(&self, _: &E, replies: &mut Replies) -> Result<Value> {
        replies.line()
    }

    fn answer(&self, request: &str, side: &mut dyn Served<E>) -> Result<Value> {
        side.apply(&serde_json::from_str(request)?)
    }

    fn answers_blank_lines(&self) -> bool {
        false
    }
}

/// The replies of a port in another process, in order.
pub struct Replies {
    process: Process,
    requests: Vec<String>,
    /// How many replies have been asked for.
    asked: usize,
    /// The last reply as it came, unless it has yet to come.
    last: Option<String>,
    /// What [`item`](Self::item) has not yet taken of the last reply.
    items: std::vec::IntoIter<Value>,
}

impl Replies {
    /// The next reply.
    pub fn line(&mut self) -> Result<Value> {
        self.asked += 1;
        self.last = None;
        let line = self.process.read_line()?;
        let line = self.last.insert(line);
        serde_json::from_str(line).map_err(|error| Error::invalid(format!("not JSON: {error}")))
    }

    /// The next item of a reply that is a list, for a request that covers many events.
    pub fn item(&mut self) -> Result<Value> {
        if self.items.len() == 0 && self.asked < self.requests.len() {
            let Value::Array(items) = self.line()? else {
                return Err(Error::invalid("expected a JSON list"));
            };
            self.items = items.into_iter();
        }
        self.items
            .next()
            .ok_or_else(|| Error::invalid("the list is too short"))
    }

    /// Starts `command` on one scenario.
    pub(super) fn start(command: &str, requests: Vec<String>, options: &Options) -> Result<Self> {
        let input = requests
            .iter()
            .flat_map(|request| [request, "\n"])
            .collect::<String>();
        let process = Process::start(command, input.as_bytes(), options)?;
        Ok(Self {
            process,
            requests,
            asked: 0,
            last: None,
            items: Vec::new().into_iter(),
        })
    }

    /// Reads the port's counterpart of `expected` into `out`, or gives the optional part that it
    /// lacks.
    pub(super) fn read<E>(
        &mut self,
        protocol: &dyn Protocol<E>,
        event: &E,
        expected: &Observations,
        out: &mut Observations,
    ) -> Result<Option<&'static str>> {
        let read = protocol.observations(event, self).and_then(|reply| {
            let lacking = protocol.optional().filter(|prefix| {
                let lacks = |it: &Map<_, _>| !it.keys().any(|name| name.starts_with(prefix));
                (expected.entries().iter()).any(|entry| entry.name.starts_with(prefix))
                    && reply.as_object().is_some_and(lacks)
            });
            if lacking.is_none() {
                out.read_json(expected, &reply).map_err(Error::Invalid)?;
            }
            Ok(lacking)
        });
        read.map_err(|error| self.explain(error))
    }

    /// Checks that the port answers every request, says no more, and exits with 0.
    pub(super) fn finish(&mut self) -> Result {
        let mut finish = || {
            if self.items.len() > 0 {
                return Err(Error::invalid("the list is too long"));
            }
            while self.asked < self.requests.len() {
                self.line()?;
            }
            self.last = None;
            self.process.finish()
        };
        finish().map_err(|error| self.explain(error))
    }

    /// Adds to a failure all that helps to find its cause, and ends the process.
    fn explain(&mut self, error: Error) -> Error {
        let mut text = match error {
            Error::Interrupted => return error,
            Error::Fault(text) => text,
            other => format!("its reply makes no sense: {other}"),
        };
        if let Some(request) = self.requests.get(self.asked.wrapping_sub(1)) {
            text += &format!("\nrequest {}: {}", self.asked, excerpt(request));
        }
        if let Some(reply) = &self.last {
            text += &format!("\nreply: {}", excerpt(reply));
        }
        let errors = self.process.stop();
        if !errors.is_empty() {
            text += &format!(
                "\nits standard error ends with:\n  {}",
                errors.replace('\n', "\n  ")
            );
        }
        Error::Fault(text)
    }
}

/// The start of a line that may be very long.
pub(super) fn excerpt(line: &str) -> String {
    match line.char_indices().nth(400) {
        Some((cut, _)) => format!("{}... ({} bytes)", &line[..cut], line.len()),
        None => line.into(),
    }
}
