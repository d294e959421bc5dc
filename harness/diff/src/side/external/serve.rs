//! Answers requests on behalf of one side.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use serde_json::Value;

use super::protocol::excerpt;
use super::{MAX_LINE, Protocol};
use crate::side::Player;
use crate::{Error, Observations, Result, Scenario};

/// The side that a [`Protocol`] answers for. It begins in the start state.
pub trait Served<E> {
    /// Applies an event, and returns the observations as a JSON object.
    fn apply(&mut self, event: &E) -> Result<Value>;

    /// Returns to the start state.
    fn restart(&mut self) -> Result;
}

struct Serving<'a, E>(&'a mut dyn Player<E>);

impl<E> Served<E> for Serving<'_, E> {
    fn apply(&mut self, event: &E) -> Result<Value> {
        self.0.apply(event, &Observations::default())?;
        self.0.observed().to_json()
    }

    fn restart(&mut self) -> Result {
        self.0.start(&Scenario::from(Vec::new()))
    }
}

/// Answers each line of `input` until it ends.
pub(crate) fn serve<E>(
    protocol: &dyn Protocol<E>,
    player: &mut dyn Player<E>,
    input: &mut dyn Read,
    output: &mut dyn Write,
) -> Result {
    let (mut input, mut output) = (
        BufReader::with_capacity(1 << 16, input),
        BufWriter::new(output),
    );
    let (side, mut line) = (&mut Serving(player), String::new());
    for number in 1u64.. {
        let failed = |cause| Error::invalid(format!("request {number}: {cause}"));
        line.clear();
        match input
            .by_ref()
            .take(MAX_LINE as u64)
            .read_line(&mut line)
            .map_err(failed)?
        {
            0 => break,
            MAX_LINE => return Err(failed(std::io::Error::other("the line is too long"))),
            _ => {}
        }
        let request = line.trim_start_matches('\u{feff}').trim();
        if !request.is_empty() || protocol.answers_blank_lines() {
            let reply = protocol.answer(request, side).map_err(|error| {
                let text = format!("request {number}, `{}`: {error}", excerpt(request));
                match error.exit_status() {
                    2 => Error::Invalid(text),
                    3 => Error::Fault(text),
                    _ => error,
                }
            })?;
            writeln!(output, "{reply}").map_err(failed)?;
        }
        // A client that waits for each reply gets it at once; one that sends ahead saves writes.
        if !input.buffer().contains(&b'\n') {
            output.flush().map_err(failed)?;
        }
    }
    Ok(())
}
