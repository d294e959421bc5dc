//! What ends a command early, and how that is told.

use std::fmt::{self, Display};

use serde_json::{Value, json};
use shakedown_diff::{Error, Status};
use shakedown_machine::Fault;

use crate::output;

/// What a shell reports for a process that SIGPIPE ended.
const OUTPUT_CLOSED: u8 = 141;

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The command line does not parse.
    Usage(clap::Error),
    /// The work failed.
    Work {
        error: Box<Error>,
        /// Which option helps.
        hint: Option<String>,
        /// What the guest had printed into a JSON object.
        printed: Option<String>,
    },
    /// Nobody reads the guest's output any more, so it was stopped.
    OutputClosed,
}

impl Failure {
    pub fn invalid(message: impl Display) -> Self {
        Error::invalid(message).into()
    }

    /// Adds a hint, in place of any other.
    pub fn hint(mut self, text: impl Display) -> Self {
        if let Self::Work { hint, .. } = &mut self {
            *hint = Some(text.to_string());
        }
        self
    }

    /// Adds the guest's captured output.
    pub fn after(mut self, text: Option<String>) -> Self {
        if let Self::Work { printed, .. } = &mut self {
            *printed = text;
        }
        self
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Usage(_) => 2,
            Self::Work { error, .. } => error.exit_status(),
            Self::OutputClosed => OUTPUT_CLOSED,
        }
    }

    /// Tells the user, and gives the exit status.
    pub fn report(&self, json: bool) -> u8 {
        match self {
            Self::Usage(usage) => _ = usage.print(),
            Self::Work { error, .. } if matches!(**error, Error::Interrupted) => output::note(self),
            Self::Work { hint, .. } => {
                output::note(format_args!("error: {self}"));
                hint.iter()
                    .for_each(|hint| output::note(format_args!("hint: {hint}")));
            }
            Self::OutputClosed => {}
        }
        if json {
            // The message is already on standard error, and the status is not 0.
            _ = output::json(&self.to_json());
        }
        self.exit_status()
    }

    fn to_json(&self) -> Value {
        let mut object = json!({"status": "error", "error": self.to_string()});
        if let Self::Work { error, printed, .. } = self {
            if let Error::Interrupted = **error {
                object["status"] = json!(Status::Interrupted);
            } else if error.exit_status() == Status::Fault.exit_status() {
                object["status"] = json!(Status::Fault);
            }
            if let Error::Machine(shakedown_machine::Error::Fault(fault)) = &**error {
                object["fault"] = fault_json(fault);
            }
            if let Some(text) = printed {
                object["output"] = json!(text);
            }
        }
        object
    }
}

fn fault_json(fault: &Fault) -> Value {
    json!({
        "message": fault.kind.to_string(),
        "pc": fault.pc,
        "location": fault.location,
        "instruction": fault.instruction,
        "callers": fault.callers,
    })
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Usage(usage) => {
                let text = usage.to_string();
                let cause = text.split("\n\n").next().unwrap_or_default();
                f.write_str(cause.trim_start_matches("error: ").trim_end())
            }
            Self::Work { error, .. } => error.fmt(f),
            Self::OutputClosed => f.write_str("standard output is closed"),
        }
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Work {
            error: Box::new(error.into()),
            hint: None,
            printed: None,
        }
    }
}
