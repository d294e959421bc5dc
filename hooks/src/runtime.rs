//! The state that stand-ins share, and installing them by name.

use std::io::{self, Write};
use std::sync::Arc;

use shakedown_machine::{Error, Machine, Place, Result};

use crate::heap::Heap;
use crate::{Kind, Lrand48, Rand, Random, library};

type Sink = dyn Fn(i32, &[u8]) -> io::Result<()> + Send + Sync;

/// One machine's C library: its generators, its heap and where its output goes.
#[derive(Clone)]
pub struct Runtime {
    /// The generator of `rand` and `srand`.
    pub rand: Rand,
    /// The generator of `lrand48` and `srand48`.
    pub lrand48: Lrand48,
    /// The generator of `random` and `srandom`.
    pub random: Random,
    pub(crate) heap: Heap,
    sink: Arc<Sink>,
}

impl Runtime {
    /// Allocates the state, and hooks nothing yet. Output goes to standard output.
    pub fn new(machine: &mut Machine) -> Result<Self> {
        Ok(Self {
            rand: Rand::find(machine)?,
            lrand48: Lrand48::new(machine)?,
            random: Random::new(machine)?,
            heap: Heap::new(machine)?,
            sink: Arc::new(|_, bytes| {
                let mut output = io::stdout();
                output.write_all(bytes).and_then(|()| output.flush())
            }),
        })
    }

    /// Gives the output of hooks installed from now on to `sink`, with its file descriptor.
    #[must_use]
    pub fn with_output(
        self,
        sink: impl Fn(i32, &[u8]) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let sink = Arc::new(sink);
        Self { sink, ..self }
    }

    /// Replaces the function at `place`.
    pub fn hook(&self, machine: &mut Machine, place: impl Place, kind: Kind) -> Result<()> {
        let runtime = self.clone();
        machine.hook(place, move |machine| kind.0.run(&runtime, machine))
    }

    /// Serves every import that has a stand-in, and gives the names of the rest. A call of one of
    /// those is a fault, unless it is hooked.
    pub fn serve_imports(&self, machine: &mut Machine) -> Result<Vec<String>> {
        let mut unserved = Vec::new();
        for import in machine.program().clone().imports() {
            match library::for_import(&import.name) {
                Some(function) => self.hook(machine, import.address, Kind(function))?,
                None => unserved.push(import.name.clone()),
            }
        }
        Ok(unserved)
    }

    pub(crate) fn output(&self, descriptor: i32, bytes: &[u8]) -> Result<()> {
        (self.sink)(descriptor, bytes).map_err(Error::hook)
    }
}
