//! Recording what a function was given.

use std::marker::PhantomData;

use bytemuck::Pod;
use shakedown_machine::{Args, Machine, Origin, Place, Ptr, Result, Sample};

use crate::state::State;
use crate::{HookError, finish};

/// The address and the moment of an [`Origin`].
type StoredOrigin = [u64; 2];

/// Replaces a function with one that records `N` values of type `T`, and returns 0.
///
/// ```no_run
/// # use shakedown_hooks::Capture;
/// # fn example(machine: &mut shakedown_machine::Machine) -> shakedown_machine::Result<()> {
/// // void look_at(Camera *this, float eye[4], float target[4])
/// let look_at = Capture::<[f32; 4], 2>::pointees(machine, "look_at", [1, 2])?;
/// machine.call("update", &[])?;
/// let [eye, target] = look_at.take(machine)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Capture<T, const N: usize = 1> {
    function: u32,
    /// The number of calls, then each value's origin and bytes.
    state: State,
    values: PhantomData<fn() -> T>,
}

impl<T: Pod, const N: usize> Capture<T, N> {
    const RECORD: usize = size_of::<StoredOrigin>() + size_of::<T>();

    /// Records what the pointer arguments at these positions point to, at the time of the call.
    ///
    /// Positions count from 0, `this` included. They count the integer and pointer arguments on
    /// EABI64, all arguments on n32, and words on o32.
    pub fn pointees(machine: &mut Machine, place: impl Place, positions: [u8; N]) -> Result<Self> {
        Self::install(machine, place, move |machine| {
            try_array(|index| {
                let mut arguments = machine.args();
                (0..positions[index]).try_for_each(|_| arguments.int().map(drop))?;
                machine.sample(arguments.pointer()?)
            })
        })
    }

    /// Records what `read` makes of the arguments. Such values have no origin in memory.
    pub fn values(
        machine: &mut Machine,
        place: impl Place,
        read: impl Fn(Args) -> Result<[T; N]> + Send + Sync + 'static,
    ) -> Result<Self> {
        let origin = Origin::default();
        Self::install(machine, place, move |machine| {
            Ok(read(machine.args())?.map(|value| Sample { value, origin }))
        })
    }

    fn install(
        machine: &mut Machine,
        place: impl Place,
        read: impl Fn(&Machine) -> Result<[Sample<T>; N]> + Send + Sync + 'static,
    ) -> Result<Self> {
        let capture = Self {
            function: place.resolve(machine.program())?,
            state: State::new(machine, size_of::<u32>() + N * Self::RECORD)?,
            values: PhantomData,
        };
        machine.hook(capture.function, move |machine| {
            let calls = capture.state.contents::<u32>(machine)?;
            for (index, Sample { value, origin }) in read(machine)?.into_iter().enumerate() {
                let record = Self::record(calls, index);
                machine.write(record, [origin.address.into(), origin.moment as u64])?;
                machine.write(record.at(1).cast(), value)?;
            }
            machine.write(calls, machine.read(calls)?.saturating_add(1))?;
            finish(machine, 0)
        })?;
        Ok(capture)
    }

    fn record(calls: Ptr<u32>, index: usize) -> Ptr<StoredOrigin> {
        calls.at(1).field(index * Self::RECORD)
    }

    /// How often the function has been called since the values were last taken.
    pub fn calls(self, machine: &Machine) -> Result<u32> {
        machine.read(self.state.contents(machine)?)
    }

    /// The values of the one call since they were last taken. No call, or several, is an error.
    pub fn take(self, machine: &mut Machine) -> Result<[Sample<T>; N]> {
        match self.take_last(machine)? {
            (1, Some(samples)) => Ok(samples),
            (calls, _) => {
                let function = machine.program().describe(self.function);
                Err(HookError::Calls { function, calls }.into())
            }
        }
    }

    /// The number of calls since the values were last taken, and the values of the last, if any.
    pub fn take_last(self, machine: &mut Machine) -> Result<(u32, Option<[Sample<T>; N]>)> {
        let counter = self.state.contents::<u32>(machine)?;
        let calls = machine.read(counter)?;
        machine.write(counter, 0)?;
        let samples = try_array(|index| {
            let record = Self::record(counter, index);
            let [address, moment] = machine.read(record)?;
            let (address, moment) = (address as u32, moment as usize);
            Ok(Sample {
                value: machine.read(record.at(1).cast())?,
                origin: Origin { address, moment },
            })
        })?;
        Ok((calls, (calls > 0).then_some(samples)))
    }
}

fn try_array<T: Pod, const N: usize>(
    read: impl Fn(usize) -> Result<Sample<T>>,
) -> Result<[Sample<T>; N]> {
    let (value, origin) = (T::zeroed(), Origin::default());
    let mut samples = [Sample { value, origin }; N];
    for (index, sample) in samples.iter_mut().enumerate() {
        *sample = read(index)?;
    }
    Ok(samples)
}
