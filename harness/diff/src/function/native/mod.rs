//! A port that is a function in a shared library built for the host.

mod callee;
mod declarations;
#[allow(unsafe_code)]
mod library;
mod prototype;
mod scenario;
#[allow(unsafe_code)]
mod worker;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use shakedown_machine::Model;

use self::prototype::{Prototype, Way};
pub use self::scenario::CScenario;
use self::worker::{Failure, Worker};
use crate::function::{Call, Callable, Parameter, Passing, Signature};
use crate::side::{MOST_SHARES, take_share};
use crate::{Error, Result};

/// How long a library has to load.
const LOADING: Duration = Duration::from_secs(30);

/// A C or C++ function as the port of [`function`](crate::function()).
///
/// It runs in a process of its own, which starts afresh in each scenario. A crash, a hang or a call
/// of `exit` is a fault of the port.
pub struct CFunction {
    library: PathBuf,
    prototype: Prototype,
    has_hung: AtomicBool,
    idle: Mutex<Vec<(Model, Worker)>>,
}

/// The function of `library` that `prototype` declares. Typedefs, structs and globals may come
/// before the prototype.
///
/// ```no_run
/// use shakedown_diff::prelude::*;
///
/// let port = c_function("libport.so", "float lerp(float a, float b, float t)");
/// function("game.elf", "lerp", port).range("t", 0.0..=1.0).test();
/// ```
///
/// # Panics
///
/// If [`CFunction::open`] fails.
#[track_caller]
pub fn c_function(library: impl AsRef<Path>, prototype: &str) -> CFunction {
    crate::function::sensible(CFunction::open(library, prototype))
}

impl CFunction {
    /// Reads the prototype, and checks that the library loads and has what it declares.
    pub fn open(library: impl AsRef<Path>, prototype: &str) -> Result<Self> {
        let path = library.as_ref();
        if !library::IS_SUPPORTED {
            return Err(Error::invalid("a port in C needs x86-64 or AArch64"));
        }
        let refuse = |why| Error::invalid(format!("in `{}`: {why}", prototype.trim()));
        let function = Self {
            prototype: Prototype::parse(prototype).map_err(refuse)?,
            library: path.canonicalize().map_err(|it| Error::file(path, it))?,
            has_hung: AtomicBool::new(false),
            idle: Mutex::default(),
        };
        let model = Model::default();
        let worker = function.take(model)?;
        function.idle().push((model, worker));
        Ok(function)
    }

    /// The port as a scenario begins.
    pub fn begin(self: Arc<Self>, model: Model) -> CScenario {
        CScenario::new(self, model)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Model, Worker)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, model: Model) -> Result<Worker> {
        let mut idle = self.idle();
        // A fork of this process, as Python's `multiprocessing` makes, needs workers of its own.
        if let Some(index) = idle.iter().position(|it| it.0 == model && it.1.is_ours()) {
            let mut worker = idle.swap_remove(index).1;
            match worker.scenarios {
                0 => {}
                ..MOST_SHARES if take_share() => worker.rewind(),
                _ => worker.renew(),
            }
            return Ok(worker);
        }
        drop(idle);
        let sizes = self
            .prototype
            .inputs
            .iter()
            .map(|it| it.layout.size() as usize);
        let load = || callee::load(&self.library, &self.prototype, model);
        let cause = match Worker::start(sizes.sum::<usize>() + callee::TAIL, LOADING, load) {
            Ok(Ok(worker)) => return Ok(worker),
            Ok(Err(Failure::Ended(words))) => words,
            Ok(Err(Failure::Hung)) => format!("it did not load within {LOADING:?}"),
            Err(error) => format!("no process could be started for it: {error}"),
        };
        Err(Error::file(&self.library, cause))
    }
}

impl fmt::Display for CFunction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let file = self.library.file_name().unwrap_or_default().display();
        write!(f, "{} in {file}", self.prototype.name)
    }
}

impl Callable<CFunction> for CFunction {
    fn signature(&self) -> Result<Signature> {
        let parameters = self.prototype.inputs.iter().map(|input| {
            let passing = match input.way {
                Way::Integer(_) | Way::Float(_) => Passing::Number,
                Way::Pointer => Passing::Pointer,
                Way::Global => Passing::Global(input.name.clone()),
            };
            Parameter::new(&input.name, &input.layout, passing)
        });
        let result = self.prototype.result.as_ref();
        let result = result.map(|it| Parameter::new("result", it, Passing::Number));
        Ok(Signature {
            parameters: parameters.collect::<Result<_>>()?,
            result: result.transpose()?,
            fixed: Vec::new(),
        })
    }

    fn start(self: Arc<Self>, model: Model) -> Box<dyn Call> {
        Box::new(self.begin(model))
    }

    fn foreign_name(&self) -> Option<String> {
        Some(self.to_string())
    }
}
