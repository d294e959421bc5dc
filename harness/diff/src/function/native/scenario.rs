//! The calls of one scenario, which the port's process makes a little ahead of the original.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use shakedown_machine::Model;

use super::CFunction;
use super::worker::{Failure, Worker};
use crate::function::{Call, Signature};
use crate::side::{PATIENCE, time_limit};
use crate::{Error, Result};

/// Shrinking a hang meets many more, so each is given only this long.
const HASTE: Duration = Duration::from_millis(200);

/// A [`CFunction`] within one scenario, whose calls share the library's globals.
pub struct CScenario {
    function: Arc<CFunction>,
    model: Model,
    worker: Option<Worker>,
    /// The inputs of each call to come, joined.
    coming: VecDeque<Vec<u8>>,
}

impl CScenario {
    pub(super) fn new(function: Arc<CFunction>, model: Model) -> Self {
        Self {
            function,
            model,
            worker: None,
            coming: VecDeque::new(),
        }
    }
}

impl Call for CScenario {
    fn foresee(&mut self, signature: &Signature, calls: &[serde_json::Value]) {
        let inputs = calls.iter().map_while(|call| signature.inputs(call).ok());
        self.coming = inputs.map(|it| it.concat()).collect();
    }

    fn call(&mut self, inputs: &mut [Vec<u8>], result: &mut [u8]) -> Result {
        let (function, request) = (&*self.function, inputs.concat());
        let is_foreseen = self.coming.pop_front().is_none_or(|it| it == request);
        assert!(
            is_foreseen,
            "calls must come in the order that was foreseen"
        );
        let mut worker = (self.worker.take()).map_or_else(|| function.take(self.model), Ok)?;
        if worker.unanswered == 0 {
            worker.request([&request].into_iter().chain(&self.coming));
        }

        let limit = match time_limit() {
            limit if limit <= PATIENCE && function.has_hung.load(Relaxed) => limit.min(HASTE),
            limit => limit,
        };
        let mut rest = worker.answer(limit).map_err(|failure| match failure {
            Failure::Ended(words) => Error::Fault(words),
            Failure::Hung => {
                function.has_hung.store(true, Relaxed);
                Error::Fault(format!("it did not return\nit was stopped after {limit:?}"))
            }
        })?;

        for input in inputs {
            let bytes;
            (bytes, rest) = rest.split_at(input.len());
            input.copy_from_slice(bytes);
        }
        result.copy_from_slice(&rest[..result.len()]);
        let underrun = rest[8].checked_sub(1);
        self.worker = Some(worker);
        underrun.map_or(Ok(()), |index| {
            let name = &function.prototype.inputs[usize::from(index)].name;
            Err(Error::Fault(format!(
                "it wrote before the start of `{name}`"
            )))
        })
    }
}

impl Drop for CScenario {
    fn drop(&mut self) {
        let Some(mut worker) = self.worker.take() else {
            return;
        };
        // After a difference, calls are still under way. If one of them fails, so be it.
        if (0..worker.unanswered).all(|_| worker.answer(HASTE).is_ok()) {
            worker.scenarios += 1;
            self.function.idle().push((self.model, worker));
        }
    }
}
