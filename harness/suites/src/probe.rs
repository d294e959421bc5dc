//! The shake_probe protocol: a request is a word and decimal numbers, and a reply is JSON.

use std::fmt::{Display, Write};
use std::str::FromStr;

use serde_json::Value;
use shakedown_diff::{Error, F32, Protocol, Replies, Result, Scenario, Served};

/// A word with no meaning of its own, which every server answers with the state.
pub(crate) const STATE: &str = "state";

/// An event that has a request.
pub(crate) trait Probed: Sized {
    /// The request, without a line end.
    fn request(&self) -> String;

    /// The event for a request's first word and the numbers after it.
    fn parse(word: &str, numbers: &Numbers) -> Result<Self>;

    /// What is observed besides the state. One result is the whole reply, and several are a
    /// list. With none, the reply is the state.
    fn results(&self) -> &'static [&'static str];

    /// The reply for a single result.
    fn reply(&self, result: Value) -> Value {
        result
    }
}

/// The protocol of any [`Probed`] event.
pub(crate) struct ShakeProbe;

impl<E: Probed> Protocol<E> for ShakeProbe {
    fn requests(&self, scenario: &Scenario<E>) -> Result<Vec<String>> {
        // The state is compared after every event, so it is asked for where the reply lacks it.
        let lines = |event: &E| {
            let state = (!event.results().is_empty()).then(|| STATE.into());
            [event.request()].into_iter().chain(state)
        };
        Ok(scenario.events().iter().flat_map(lines).collect())
    }

    fn observations(&self, event: &E, replies: &mut Replies) -> Result<Value> {
        let names = event.results();
        let results = match (names.len(), replies.line()?) {
            (0, state) => return Ok(state),
            (1, result) => vec![result],
            (count, Value::Array(results)) if results.len() == count => results,
            _ => {
                let list = names.join(", ");
                return Err(Error::invalid(format!("expected the list [{list}]")));
            }
        };
        let mut state = replies.line()?;
        if let Some(object) = state.as_object_mut() {
            object.extend(names.iter().map(|&name| name.into()).zip(results));
        }
        Ok(state)
    }

    fn answer(&self, request: &str, side: &mut dyn Served<E>) -> Result<Value> {
        let mut words = request.split_whitespace();
        let word = words.next().unwrap_or(STATE);
        let event = E::parse(word, &Numbers(&words.collect::<Vec<_>>()))?;
        let mut seen = side.apply(&event)?;
        Ok(match event.results() {
            [] => seen,
            [name] => event.reply(seen[name].take()),
            names => names.iter().map(|name| seen[name].take()).collect(),
        })
    }
}

/// A request with these numbers.
pub(crate) fn line(word: &str, numbers: impl IntoIterator<Item: Display>) -> String {
    numbers.into_iter().fold(word.into(), |mut line, number| {
        write!(line, " {number}").expect("a String takes any text");
        line
    })
}

/// Floats as a request spells them.
pub(crate) fn patterns(floats: &[F32]) -> impl Iterator<Item = i64> {
    floats.iter().map(|float| float.0.into())
}

/// The words after a request's first.
pub(crate) struct Numbers<'a>(pub &'a [&'a str]);

impl Numbers<'_> {
    /// The words as exactly `N` integers.
    pub fn integers<T: FromStr, const N: usize>(&self) -> Result<[T; N]> {
        let parse = |word: &&str| {
            let kind = std::any::type_name::<T>();
            word.parse()
                .map_err(|_| Error::invalid(format!("`{word:.40}` is not a decimal {kind}")))
        };
        let numbers = self.0.iter().map(parse).collect::<Result<Vec<T>>>()?;
        numbers.try_into().map_err(|_| self.miscounted(N))
    }

    /// The words as exactly `N` bit patterns of floats.
    pub fn floats<const N: usize>(&self) -> Result<[F32; N]> {
        Ok(self.integers()?.map(F32))
    }

    /// The words as a point and then exactly `N` integers.
    pub fn point_and<T: FromStr, const N: usize>(&self) -> Result<([F32; 3], [T; N])> {
        if self.0.len() != 3 + N {
            return Err(self.miscounted(3 + N));
        }
        let (point, rest) = self.0.split_at(3);
        Ok((Self(point).floats()?, Self(rest).integers()?))
    }

    fn miscounted(&self, expected: usize) -> Error {
        let found = self.0.len();
        Error::invalid(format!("it needs {expected} numbers, and has {found}"))
    }
}
