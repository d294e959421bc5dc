//! The fixed cost of a call, against Unicorn used the usual way.

use anyhow::Result;
use shakedown_machine::{Abi, Machine, Model, Program};
use unicorn_engine::{Arch, Mode, Prot, RegisterMIPS, Unicorn};

use crate::measure::{best, seconds};
use crate::table::{self, Figure::PerSecond, Target};

const FUNCTION: u32 = 0x10_0000;
const CALLS: u32 = 10_000;
/// `jr ra` and a nop.
const EMPTY: [u8; 8] = 0x03e0_0008_u64.to_le_bytes();

pub fn print() -> Result<()> {
    let program =
        Program::from_segments("empty", Abi::Eabi64, None, vec![(FUNCTION, EMPTY.into())])?;
    let mut machine = Machine::new(&program, Model::Console)?;

    let (start, until) = (u64::from(FUNCTION), u64::from(FUNCTION) + 0x100);
    let mut unicorn = Unicorn::new(Arch::MIPS, Mode::MIPS64 | Mode::LITTLE_ENDIAN)?;
    unicorn.mem_map(start, 0x1000, Prot::ALL)?;
    unicorn.mem_write(start, &EMPTY)?;
    unicorn.reg_write(RegisterMIPS::RA, until)?;

    let rates = best(
        20,
        [
            &mut || {
                seconds(|| Ok((0..CALLS).try_for_each(|_| machine.call(FUNCTION, &[]).map(drop))?))
            },
            &mut || {
                seconds(|| Ok((0..CALLS).try_for_each(|_| unicorn.emu_start(start, until, 0, 0))?))
            },
        ],
    )?;
    let [ours, usual] = rates.map(|time| PerSecond(f64::from(CALLS) / time));
    table::ratios("Calls a second", "Work", "`emu_start` with `until`");
    table::ratio(
        "An empty call from Rust",
        ours,
        usual,
        Target::AtLeast(20.0),
    );
    Ok(())
}
