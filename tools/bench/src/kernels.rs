//! The emulator against qemu, and against the same C built for the host.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use shakedown_machine::Model;

use crate::measure::{best, source};
use crate::runners::Runner;
use crate::table::{self, Figure::Seconds, Target};

const ROUNDS: usize = 9;

#[derive(Clone, Copy)]
struct Kernel {
    function: &'static str,
    file: &'static str,
    about: &'static str,
    /// Enough for some tens of milliseconds in the machine.
    iterations: u32,
}

const fn kernel(
    function: &'static str,
    file: &'static str,
    about: &'static str,
    iterations: u32,
) -> Kernel {
    Kernel {
        function,
        file,
        about,
        iterations,
    }
}

#[rustfmt::skip]
const INTEGERS: [Kernel; 7] = [
    kernel("integer_kernel", "kernels.c", "a table of slots", 200_000),
    kernel("dispatch_kernel", "dispatch.c", "multiply and divide, indirect calls", 200_000),
    kernel("hash_kernel", "hashing.c", "SHA-1 and a CRC", 10_000),
    kernel("compression_kernel", "compression.c", "LZSS there and back", 200),
    kernel("sort_kernel", "sorting.c", "merge sort and heap sort", 200),
    kernel("match_kernel", "matching.c", "backtracking patterns", 4_000),
    kernel("tree_kernel", "trees.c", "a treap and a list", 50_000),
];
#[rustfmt::skip]
const FLOATS: [Kernel; 4] = [
    kernel("float_kernel", "kernels.c", "sines", 200_000),
    kernel("vector_kernel", "vectors.c", "vector maths with compares", 100_000),
    kernel("orbit_kernel", "orbits.c", "gravity, with roots and divisions", 8_000),
    kernel("fourier_kernel", "fourier.c", "a Fourier transform", 3_000),
];
const SPLINES: Kernel = kernel("spline_kernel", "splines.c", "hardware doubles", 10_000);
const MATRICES: Kernel = kernel("matrix_kernel", "matrices.c", "VU0 matrices", 100_000);
#[rustfmt::skip]
const PS2_INTEGERS: [Kernel; 2] = [
    kernel("string_kernel", "strings.c", "MMI string routines", 200_000),
    kernel("double_kernel", "doubles.c", "software doubles", 100_000),
];
const DIVISIONS: Kernel = kernel("division_kernel", "quotients.c", "divisions", 500_000);
const ROOTS: Kernel = kernel("root_kernel", "quotients.c", "square roots", 500_000);

const PS2: &str = "kernels.elf";
const MIPS32_INTEGERS: &str = "integers-mips32.elf";
const MIPS32_FLOATS: &str = "vectors-mips32.elf";

/// What our time is divided by.
#[derive(Clone, Copy, PartialEq)]
enum Baseline {
    Qemu,
    Host,
    /// The host, where it cannot give the PS2's checksum.
    HostFloats,
    Truncating,
    /// The same C for MIPS32, in the machine.
    Mips32,
}

struct Row {
    kernel: Kernel,
    executable: PathBuf,
    baseline: Baseline,
    target: Target,
}

fn rows(kernels: &[Kernel], executable: &str, baseline: Baseline, target: Target) -> Vec<Row> {
    let row = |&kernel| Row {
        kernel,
        executable: source("fixtures/built/kernels").join(executable),
        baseline,
        target,
    };
    kernels.iter().map(row).collect()
}

/// Each table's title, the name of its baseline, and its rows.
#[rustfmt::skip]
fn tables() -> [(&'static str, &'static str, Vec<Row>); 5] {
    use {Baseline::*, Target::AtMost};
    let join = |parts: Vec<Vec<Row>>| parts.into_iter().flatten().collect();
    [
        ("MIPS32 code: time of one iteration", "qemu", join(vec![
            rows(&INTEGERS, MIPS32_INTEGERS, Qemu, AtMost(2.2)),
            rows(&FLOATS, MIPS32_FLOATS, Qemu, AtMost(0.6)),
            rows(&[SPLINES], MIPS32_FLOATS, Qemu, AtMost(0.6)),
        ])),
        ("PS2 code: time of one iteration", "Host build", join(vec![
            rows(&INTEGERS[..1], PS2, Host, AtMost(12.0)),
            rows(&INTEGERS[1..], PS2, Host, Target::None),
            rows(&PS2_INTEGERS, PS2, Host, Target::None),
            rows(&FLOATS[..1], PS2, HostFloats, AtMost(25.0)),
            rows(&FLOATS[1..], PS2, HostFloats, Target::None),
            rows(&[MATRICES], PS2, HostFloats, Target::None),
        ])),
        ("PS1 code: time of one iteration", "MIPS32", rows(&INTEGERS, "integers-ps1.elf", Mips32, AtMost(1.3))),
        ("N64 code: time of one iteration", "MIPS32", rows(&INTEGERS, "integers-n64.elf", Mips32, AtMost(1.3))),
        ("The console's divider: time of one iteration", "`truncate`", join(vec![
            rows(&[DIVISIONS], PS2, Truncating, AtMost(2.0)),
            rows(&[ROOTS], PS2, Truncating, Target::None),
        ])),
    ]
}

/// Prints the rows whose function's name holds `only`.
pub fn print(only: &str) -> Result<()> {
    for (title, baseline, mut rows) in tables() {
        rows.retain(|row| row.kernel.function.contains(only));
        if !rows.is_empty() {
            table::ratios(title, "Kernel", baseline);
        }
        for row in rows {
            let [ours, theirs] = row.times(Model::Console, row.kernel.iterations, ROUNDS)?;
            let work = format!("`{}`: {}", row.kernel.function, row.kernel.about);
            table::ratio(&work, Seconds(ours), Seconds(theirs), row.target);
        }
    }
    Ok(())
}

impl Row {
    /// Our time and the baseline's. Fails if their checksums should agree and do not.
    fn times(&self, model: Model, iterations: u32, rounds: usize) -> Result<[f64; 2]> {
        let Kernel { function, file, .. } = self.kernel;
        let mut ours = Runner::ours(&self.executable, function, model)?;
        let mut theirs = match self.baseline {
            Baseline::Qemu => Runner::qemu(&self.executable, function)?,
            Baseline::Host | Baseline::HostFloats => Runner::host(file, function)?,
            Baseline::Truncating => Runner::ours(&self.executable, function, Model::Truncate)?,
            Baseline::Mips32 => Runner::ours(
                &self.executable.with_file_name(MIPS32_INTEGERS),
                function,
                model,
            )?,
        };
        let times = best(
            rounds,
            [&mut || ours.time(iterations), &mut || {
                theirs.time(iterations)
            }],
        )?;
        let exact = matches!(
            self.baseline,
            Baseline::Qemu | Baseline::Host | Baseline::Mips32
        );
        ensure!(
            !exact || ours.checksum == theirs.checksum,
            "{function}: our checksum is {:08x}, and the baseline's {:08x}",
            ours.checksum,
            theirs.checksum
        );
        Ok(times)
    }
}

/// GCC cuts decimal constants toward zero for the PS2, so only its float kernels that have none can
/// agree with the host.
#[test]
fn with_ieee_floats_kernels_give_the_hosts_checksums() -> Result<()> {
    for mut row in tables().into_iter().flat_map(|(.., rows)| rows) {
        if row.baseline != Baseline::HostFloats {
            row.baseline = Baseline::Host;
            row.times(Model::Ieee, row.kernel.iterations / 10, 1)?;
        }
    }
    Ok(())
}
