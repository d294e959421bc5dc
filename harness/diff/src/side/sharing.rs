//! Lets a search's scenarios share a process, since a fork costs as much as a hundred calls.
//!
//! The library's globals are put back in between, but its heap and the C library's state are not.
//! So a failure there counts only if it happens again in a new process.

use std::cell::Cell;

/// How many scenarios one process may serve. What each leaks adds up.
pub(crate) const MOST_SHARES: u32 = 64;

thread_local! {
    /// Whether sharing is allowed, and then whether it has happened.
    static SHARING: Cell<Option<bool>> = const { Cell::new(None) };
}

/// Runs `play` with sharing allowed, and says whether its port had a process that was not new.
pub(crate) fn sharing_processes<T>(play: impl FnOnce() -> T) -> (T, bool) {
    SHARING.set(Some(false));
    (play(), SHARING.take() == Some(true))
}

/// Whether a used process may serve the scenario that is beginning. If so, it has to.
pub(crate) fn take_share() -> bool {
    SHARING.set(SHARING.get().map(|_| true));
    SHARING.get().is_some()
}
