//! The emulator against the same C built for the host.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use shakedown_fixtures::{KERNELS, KERNELS_MIPS32};
use shakedown_machine::{Machine, Model, Program, args};

use crate::measure::{best, output, seconds, source};
use crate::table::{self, Figure::Seconds, Target};

const ITERATIONS: i32 = 200_000;

struct Kernel {
    about: &'static str,
    function: &'static str,
    file: &'static str,
    executable: &'static [u8],
    /// Whether the host computes the same, which it does not with the PS2's floats.
    matches_host: bool,
    target: Target,
}

#[rustfmt::skip]
fn kernels() -> [Kernel; 8] {
    let ps2 = |about, function, file, matches_host| Kernel { about, function, file, executable: KERNELS, matches_host, target: Target::None };
    [
        Kernel { target: Target::AtMost(38.0), ..ps2("sines, console floats", "float_kernel", "kernels.c", false) },
        Kernel { target: Target::AtMost(12.0), ..ps2("a table of slots", "integer_kernel", "kernels.c", true) },
        ps2("vector maths with float compares", "vector_kernel", "vectors.c", false),
        ps2("VU0 matrices", "matrix_kernel", "matrices.c", false),
        ps2("MMI string routines", "string_kernel", "strings.c", true),
        ps2("multiply and divide, indirect calls", "dispatch_kernel", "dispatch.c", true),
        ps2("software doubles", "double_kernel", "doubles.c", true),
        Kernel { executable: KERNELS_MIPS32, ..ps2("MIPS32 with IEEE floats", "vector_kernel", "vectors.c", true) },
    ]
}

pub fn print() -> Result<()> {
    table::ratios("Time of one iteration", "Kernel", "Host build");
    for kernel in kernels() {
        let [guest, host] = kernel
            .times(ITERATIONS, 15)?
            .map(|time| time / f64::from(ITERATIONS));
        let work = format!("`{}`: {}", kernel.function, kernel.about);
        table::ratio(&work, Seconds(guest), Seconds(host), kernel.target);
    }
    Ok(())
}

impl Kernel {
    /// The guest's time and the host's. Fails if their checksums should agree and do not.
    fn times(&self, iterations: i32, rounds: usize) -> Result<[f64; 2]> {
        let program = Program::from_bytes(self.file, self.executable)?;
        let mut machine = Machine::new(&program, Model::Console)?;
        let mut host = self.start_host()?;
        let mut requests = host.stdin.take().context("no pipe")?;
        let mut replies = BufReader::new(host.stdout.take().context("no pipe")?).lines();
        let (mut guest_sum, mut host_sum) = (0, 0);
        let times = best(
            rounds,
            [
                &mut || {
                    seconds(|| {
                        guest_sum = machine.call(self.function, args![iterations])?.int() as u32;
                        Ok(())
                    })
                },
                &mut || {
                    writeln!(requests, "{iterations}")?;
                    let reply = replies.next().context("the host build died")??;
                    let (sum, time) = reply.split_once(' ').context("no time")?;
                    host_sum = sum.parse()?;
                    Ok(time.parse()?)
                },
            ],
        );
        drop(requests);
        host.wait()?;
        let times = times?;
        ensure!(
            !self.matches_host || guest_sum == host_sum,
            "{}: the guest's checksum is {guest_sum:08x}, and the host's {host_sum:08x}",
            self.function
        );
        Ok(times)
    }

    fn start_host(&self) -> Result<Child> {
        let folder = tempfile::tempdir()?;
        let built = folder.path().join("host");
        let mut compiler = Command::new("cc");
        compiler.args([
            "-O2",
            "-ffp-contract=off",
            "-fno-math-errno",
            &format!("-DKERNEL={}", self.function),
        ]);
        compiler.args([
            source("tools/bench/host.c"),
            source("fixtures/kernels").join(self.file),
        ]);
        output(compiler.arg("-o").arg(&built), 0)?;
        Ok(Command::new(built)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?)
    }
}

#[test]
fn kernels_without_ps2_floats_give_the_hosts_checksums() -> Result<()> {
    let mut exact = kernels().into_iter().filter(|kernel| kernel.matches_host);
    exact.try_for_each(|kernel| kernel.times(5000, 1).map(drop))
}
