//! The random generators of the C libraries that games link.

use bytemuck::{Pod, Zeroable};
use shakedown_machine::{Machine, Place, Ptr, Result};

use crate::kernel::System;
use crate::state::State;
use crate::{HookError, finish};

/// The offset of the generator's state in newlib's `struct _reent`.
const STATE_IN_REENT: usize = 168;

/// Gives the state that follows one, and the number that goes with it.
pub(crate) type Step = fn(u64) -> (u64, i32);

pub(crate) fn newlib(state: u64) -> (u64, i32) {
    let state = (state.wrapping_mul(6_364_136_223_846_793_005)).wrapping_add(1);
    (state, (state >> 32) as i32 & i32::MAX)
}

/// The C standard's example.
pub(crate) fn ansi(state: u64) -> (u64, i32) {
    let state = (state as u32).wrapping_mul(0x41c6_4e6d).wrapping_add(12345);
    (state.into(), (state >> 16) as i32 & 0x7fff)
}

/// newlib's `rand`, which PS2 games link. On the PS1 it is the BIOS's.
#[derive(Clone, Copy, Debug)]
pub struct Rand(Home);

#[derive(Clone, Copy, Debug)]
enum Home {
    Guest(Ptr<u64>),
    Own(State),
}

impl Rand {
    /// A generator with a state of its own, which starts at 1.
    pub fn new(machine: &mut Machine) -> Result<Self> {
        let rand = Self(Home::Own(State::new(machine, size_of::<u64>())?));
        rand.set_state(machine, 1).map(|()| rand)
    }

    /// The generator whose state is at `state`.
    pub fn at(state: Ptr<u64>) -> Self {
        Self(Home::Guest(state))
    }

    /// The program's own generator, behind the symbol `_impure_ptr`.
    pub fn of_program(machine: &Machine) -> Result<Self> {
        match machine.read(machine.global::<Ptr<()>>("_impure_ptr")?)? {
            reent if reent == Ptr::NULL => Err(HookError::NoRandState.into()),
            reent => Ok(Self::at(reent.field(STATE_IN_REENT))),
        }
    }

    /// The program's own generator if it has the symbol `_impure_ptr`, or else a new one.
    pub fn find(machine: &mut Machine) -> Result<Self> {
        let named = matches!(machine.program().find_symbol("_impure_ptr"), Ok(Some(_)));
        let found = named.then(|| Self::of_program(machine).ok()).flatten();
        found.map_or_else(|| Self::new(machine), Ok)
    }

    /// Makes the function at `place` draw from this generator.
    pub fn hook(self, machine: &mut Machine, place: impl Place) -> Result<()> {
        machine.hook(place, move |machine| {
            self.draw(machine).and_then(|drawn| finish(machine, drawn))
        })
    }

    /// Where the state is.
    #[inline]
    pub fn pointer(self, machine: &Machine) -> Result<Ptr<u64>> {
        match self.0 {
            Home::Guest(pointer) => Ok(pointer),
            Home::Own(state) => state.contents(machine),
        }
    }

    /// The state.
    #[inline]
    pub fn state(self, machine: &Machine) -> Result<u64> {
        machine.read(self.pointer(machine)?)
    }

    /// Sets the state. `srand` does just this.
    pub fn set_state(self, machine: &mut Machine, state: u64) -> Result<()> {
        machine.write(self.pointer(machine)?, state)
    }

    /// The next number, from 0 to 2^31 - 1, or on the PS1 to 2^15 - 1.
    pub fn draw(self, machine: &mut Machine) -> Result<i32> {
        let (state, drawn) = (System::of(machine).rand)(self.state(machine)?);
        self.set_state(machine, state).map(|()| drawn)
    }
}

/// POSIX's `lrand48`, which is `rand` on Android before API 21.
#[derive(Clone, Copy, Debug)]
pub struct Lrand48(State);

impl Lrand48 {
    const MASK: u64 = (1 << 48) - 1;

    /// A generator in the state that Android's and newlib's start in.
    pub fn new(machine: &mut Machine) -> Result<Self> {
        let generator = Self(State::new(machine, size_of::<u64>())?);
        generator.seed(machine, 0x1234_abcd).map(|()| generator)
    }

    /// The 48 bits of state.
    pub fn state(self, machine: &Machine) -> Result<u64> {
        machine.read(self.0.contents(machine)?)
    }

    /// Sets the state to the low 48 bits of `state`.
    pub fn set_state(self, machine: &mut Machine, state: u64) -> Result<()> {
        machine.write(self.0.contents(machine)?, state & Self::MASK)
    }

    /// Does what `srand48` does.
    pub fn seed(self, machine: &mut Machine, seed: u32) -> Result<()> {
        self.set_state(machine, u64::from(seed) << 16 | 0x330e)
    }

    /// The next number, from 0 to 2^31 - 1.
    pub fn draw(self, machine: &mut Machine) -> Result<i32> {
        let state = (self.state(machine)?.wrapping_mul(0x5_deec_e66d)).wrapping_add(11);
        self.set_state(machine, state)?;
        Ok(((state & Self::MASK) >> 17) as i32)
    }
}

/// BSD's `random`, which is `rand` in glibc and on Android from API 21.
#[derive(Clone, Copy, Debug)]
pub struct Random(State);

/// The last 31 sums. Each new one is that of the oldest and the third newest.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sums([u32; 31]);

shakedown_machine::declare_fields!(Sums { 0: [u32; 31] });

impl Sums {
    fn next(&mut self) -> u32 {
        self.0[0] = self.0[0].wrapping_add(self.0[28]);
        self.0.rotate_left(1);
        self.0[30]
    }
}

impl Random {
    /// A generator with the seed 1.
    pub fn new(machine: &mut Machine) -> Result<Self> {
        let generator = Self(State::new(machine, size_of::<Sums>())?);
        generator.seed(machine, 1).map(|()| generator)
    }

    /// Does what glibc's `srandom` does.
    pub fn seed(self, machine: &mut Machine, seed: u32) -> Result<()> {
        let mut word = i64::from(seed.max(1) as i32);
        let mut sums = Sums(std::array::from_fn(|_| {
            let next = (word * 16807).rem_euclid(i32::MAX.into());
            std::mem::replace(&mut word, next) as u32
        }));
        sums.0.rotate_left(3);
        (0..310).for_each(|_| _ = sums.next());
        machine.write(self.0.contents(machine)?, sums)
    }

    /// The next number, from 0 to 2^31 - 1.
    pub fn draw(self, machine: &mut Machine) -> Result<i32> {
        let pointer = self.0.contents::<Sums>(machine)?;
        let mut sums = machine.read(pointer)?;
        let drawn = sums.next() >> 1;
        machine.write(pointer, sums).map(|()| drawn as i32)
    }
}
