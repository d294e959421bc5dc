//! How a ready-made hook can fail.

use shakedown_machine::{Error, Machine, Register};

use crate::Kind;

/// A ready-made hook's failure. It travels inside [`Error::Hook`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum HookError {
    #[error("{reason}\n  called from {caller}")]
    Stopped { reason: String, caller: String },
    #[error("expected one call of {function}, but there were {calls}")]
    Calls { function: String, calls: u32 },
    #[error(
        "a hook's state is gone: call `checkpoint` after installing hooks, before the first `reset`"
    )]
    StateLost,
    #[error("`_impure_ptr` is null, so it does not lead to the state of rand")]
    NoRandState,
    #[error("unknown hook kind `{0}`; the kinds are return:N, {kinds}", kinds = Kind::names().collect::<Vec<_>>().join(", "))]
    UnknownKind(String),
    #[error(
        "`{0}` is not a value: write an integer in decimal or 0x hex, a float such as 1.5, float:0xBITS, double:1.5, int64:N, int128:N or vector:X,Y,Z,W"
    )]
    BadValue(String),
    #[error("`{0}` is not WHERE=KIND, such as `rand=rand` or `0x100008=return:0`")]
    BadRequest(String),
}

impl From<HookError> for Error {
    fn from(error: HookError) -> Self {
        Self::hook(error)
    }
}

/// In a hook, the address of the call.
pub(crate) fn call_site(machine: &Machine) -> u32 {
    (machine.register(Register::RA) as u32).wrapping_sub(8)
}

/// The same in words.
pub(crate) fn caller(machine: &Machine) -> String {
    match machine.bytes(call_site(machine), 4) {
        Ok(_) => machine.program().describe(call_site(machine)),
        Err(_) => "the host".into(),
    }
}

/// In a hook, ends the call because of something that the guest did.
pub(crate) fn stop(machine: &Machine, reason: impl Into<String>) -> Error {
    let (reason, caller) = (reason.into(), caller(machine));
    HookError::Stopped { reason, caller }.into()
}
