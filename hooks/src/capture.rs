//! Recording what a function was given.

use std::marker::PhantomData;
use std::slice::ChunksExactMut;

use bytemuck::{Pod, bytes_of, pod_read_unaligned};
use shakedown_machine::{Args, Machine, Origin, Place, Result, Sample};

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
    const SIZE: usize = size_of::<u32>() + N * Self::RECORD;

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
            state: State::new(machine, Self::SIZE)?,
            values: PhantomData,
        };
        machine.hook(capture.function, move |machine| {
            let (samples, calls) = (read(machine)?, capture.calls(machine)?);
            let (counter, records) = capture.bytes(machine)?;
            *counter = calls.saturating_add(1).to_ne_bytes();
            for (Sample { value, origin }, record) in samples.iter().zip(records) {
                let origin: StoredOrigin = [origin.address.into(), origin.moment as u64];
                let (head, rest) = record.split_at_mut(size_of::<StoredOrigin>());
                head.copy_from_slice(bytes_of(&origin));
                rest.copy_from_slice(bytes_of(value));
            }
            finish(machine, 0)
        })?;
        Ok(capture)
    }

    /// The counter and the records. No guest reads them, so they are in the host's byte order.
    #[inline]
    fn bytes(self, machine: &mut Machine) -> Result<(&mut [u8; 4], ChunksExactMut<'_, u8>)> {
        let address = self.state.contents::<u8>(machine)?.address();
        let bytes = machine.bytes_mut(address, Self::SIZE)?;
        let (counter, records) = bytes.split_first_chunk_mut().expect("it has a counter");
        Ok((counter, records.chunks_exact_mut(Self::RECORD)))
    }

    /// How often the function has been called since the values were last taken.
    pub fn calls(self, machine: &Machine) -> Result<u32> {
        (machine.read(self.state.contents(machine)?)).map(u32::from_ne_bytes)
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
        let (counter, mut records) = self.bytes(machine)?;
        let calls = u32::from_ne_bytes(std::mem::take(counter));
        let samples = std::array::from_fn(|_| {
            let record = records.next().expect("there is one for each value");
            let (head, rest) = record.split_at(size_of::<StoredOrigin>());
            let [address, moment]: StoredOrigin = pod_read_unaligned(head);
            let (address, moment) = (address as u32, moment as usize);
            Sample {
                value: pod_read_unaligned(rest),
                origin: Origin { address, moment },
            }
        });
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
