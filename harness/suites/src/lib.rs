//! The built-in differential suites, written on the same API that users get.
//!
//! ```
//! use shakedown_diff::{Options, Status};
//!
//! let report = shakedown_suites::by_name("camera")?.run(&Options::default())?;
//! assert_eq!((report.status, report.frames), (Status::Equal, 4800));
//! # Ok::<(), shakedown_diff::Error>(())
//! ```

pub mod camera;
pub mod cocos;
pub mod field;
mod game;
mod probe;

use shakedown_diff::prelude::*;

/// The names of the suites, the default first.
pub const NAMES: &[&str] = &["camera", "field", "cocos"];

/// The suite with this name, joined to our port. Letter case is ignored.
pub fn by_name(name: &str) -> Result<Box<dyn Harness>> {
    match name.trim().to_ascii_lowercase().as_str() {
        "camera" => Ok(camera::harness()),
        "field" => Ok(field::harness()),
        "cocos" => Ok(cocos::harness()),
        _ => Err(Error::invalid(format!(
            "there is no suite `{name}`: choose from {}",
            NAMES.join(", ")
        ))),
    }
}

/// One of `choices`, each as likely as the others.
fn pick<T: Copy, const N: usize>(random: &mut Random, choices: [T; N]) -> T {
    choices[random.random_range(0..N)]
}
