//! The state that ready-made hooks share, and installing them by name.

use std::io::{self, Write};
use std::sync::Arc;

use shakedown_machine::{Error, Machine, Place, Result};

use crate::heap::Heap;
use crate::state::State;
use crate::{Kind, Lrand48, Rand, Random, library};

/// Takes what the guest writes to a file descriptor.
pub type Output = Arc<dyn Fn(i32, &[u8]) -> io::Result<()> + Send + Sync>;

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
    /// A byte that says how far the constructors have come.
    pub(crate) constructed: State,
    pub(crate) output: Output,
}

impl Runtime {
    /// The machine's one runtime. The first call allocates its state, and hooks nothing. Output
    /// goes to standard output.
    pub fn new(machine: &mut Machine) -> Result<Self> {
        let alive = |runtime: &&Self| runtime.constructed.contents::<u8>(machine).is_ok();
        if let Some(runtime) = machine.inspect().attached().filter(alive) {
            return Ok(runtime.clone());
        }
        let runtime = Self {
            rand: Rand::find(machine)?,
            lrand48: Lrand48::new(machine)?,
            random: Random::new(machine)?,
            heap: Heap::default(),
            constructed: State::new(machine, 1)?,
            output: Arc::new(|_, bytes| {
                let mut output = io::stdout();
                output.write_all(bytes).and_then(|()| output.flush())
            }),
        };
        machine.services().attach(runtime.clone());
        Ok(runtime)
    }

    /// Gives the output of hooks installed from now on to `sink`, with its file descriptor.
    #[must_use]
    pub fn with_output(
        self,
        sink: impl Fn(i32, &[u8]) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let output = Arc::new(sink);
        Self { output, ..self }
    }

    /// Replaces the function at `place`.
    pub fn hook(&self, machine: &mut Machine, place: impl Place, kind: Kind) -> Result<()> {
        let (runtime, address) = (self.clone(), place.resolve(machine.program())?);
        machine.hook(address, move |machine| kind.1.run(&runtime, machine))?;
        machine.services().label_hook(address, kind.0);
        Ok(())
    }

    /// Serves every import that has a ready-made hook, and gives the names of the rest. A call of one of
    /// those is a fault, unless it is hooked.
    pub fn serve_imports(&self, machine: &mut Machine) -> Result<Vec<String>> {
        let mut unserved = Vec::new();
        for import in machine.program().clone().imports() {
            match library::for_import(&import.name) {
                Some(kind) => self.hook(machine, import.address, kind)?,
                None => unserved.push(import.name.clone()),
            }
        }
        Ok(unserved)
    }

    /// Gives `length` bytes of guest memory to the output.
    pub(crate) fn write(
        &self,
        machine: &mut Machine,
        descriptor: u32,
        buffer: u32,
        length: u32,
    ) -> Result<()> {
        self.output(descriptor as i32, machine.bytes(buffer, length as usize)?)?;
        machine.charge(length.into());
        Ok(())
    }

    pub(crate) fn output(&self, descriptor: i32, bytes: &[u8]) -> Result<()> {
        (self.output)(descriptor, bytes).map_err(Error::hook)
    }
}
