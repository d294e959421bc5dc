//! Turns a port's panic into an error, without the usual message on standard error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{Error, Result};

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs `work`. A panic becomes an [`Error::Fault`] whose first line tells where it happened.
#[inline]
pub(crate) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let outer = CATCHING.replace(true);
    // Whatever `work` leaves half-done is dropped or reset before it is used again.
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    result.unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let message = text
            .or(payload.downcast_ref::<&str>().copied())
            .unwrap_or("no message");
        let place = PLACE.take().unwrap_or_else(|| "an unknown place".into());
        Err(Error::Fault(format!("it panicked at {place}:\n{message}")))
    })
}

/// Panics on other threads, and outside `catch`, go to the earlier hook as before.
fn install_hook() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if CATCHING.get() {
            PLACE.set(panic.location().map(ToString::to_string));
        } else {
            earlier(panic);
        }
    }));
}
