//! The shakedown command.
