//! The three places where a kernel runs: our machine, the host and qemu.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use shakedown_machine::{Machine, Model, Program, args};

use crate::measure::{output, processor_seconds, source};

pub struct Runner {
    place: Place,
    address: u32,
    /// What the last run returned.
    pub checksum: u32,
}

enum Place {
    Machine(Box<Machine>),
    /// Speaks as `fixtures/kernels/linux.c` does.
    Server(Child),
}

impl Runner {
    pub fn ours(executable: &Path, function: &str, model: Model) -> Result<Self> {
        let program = Program::open(executable)?;
        let machine = Box::new(Machine::new(&program, model)?);
        Ok(Self::new(
            Place::Machine(machine),
            program.address(function)?,
        ))
    }

    pub fn qemu(executable: &Path, function: &str) -> Result<Self> {
        // qemu takes only a file that is marked as a program.
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join("kernels");
        output(Command::new("install").arg(executable).arg(&copy), 0)?;
        let address = Program::open(executable)?.address(function)?;
        Self::serve(Command::new("qemu-mipsel").arg(copy), address)
            .context("qemu-mipsel, from Debian's qemu-user, did not start")
    }

    pub fn host(file: &str, function: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let built = folder.path().join("host");
        let mut compiler = Command::new("cc");
        compiler
            .args(["-O2", "-ffp-contract=off", "-fno-math-errno"])
            .arg(format!("-DKERNEL={function}"))
            .arg(source("tools/bench/host.c"))
            .arg(source("fixtures/kernels").join(file));
        output(compiler.arg("-o").arg(&built), 0)?;
        Self::serve(&mut Command::new(built), 0)
    }

    /// Returns once the server has answered, and so has no more need of its file.
    fn serve(command: &mut Command, address: u32) -> Result<Self> {
        let server = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut runner = Self::new(Place::Server(server.spawn()?), address);
        runner.time(1)?;
        Ok(runner)
    }

    fn new(place: Place, address: u32) -> Self {
        Self {
            place,
            address,
            checksum: 0,
        }
    }

    /// Runs the kernel, and gives the processor time of one iteration.
    pub fn time(&mut self, iterations: u32) -> Result<f64> {
        let time = match &mut self.place {
            Place::Machine(machine) => processor_seconds(|| {
                self.checksum = machine.call(self.address, args![iterations])?.int() as u32;
                Ok(())
            })?,
            Place::Server(server) => {
                let pipes = server.stdin.as_mut().zip(server.stdout.as_mut());
                let (requests, replies) = pipes.context("no pipes")?;
                requests.write_all(&[self.address, iterations].map(u32::to_le_bytes).concat())?;
                let mut reply = [[0; 4]; 2];
                replies.read_exact(reply.as_flattened_mut())?;
                let [checksum, nanoseconds] = reply.map(u32::from_le_bytes);
                self.checksum = checksum;
                f64::from(nanoseconds) * 1e-9
            }
        };
        Ok(time / f64::from(iterations))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if let Place::Server(server) = &mut self.place {
            // Waiting closes its input, which ends it.
            let _ = server.wait();
        }
    }
}
