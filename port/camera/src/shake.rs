//! The table of running shakes and the oscillator that they drive.

use std::cmp::Reverse;

use shakedown_float::{Arithmetic, Float};

use crate::camera::Camera;
use crate::maths::{Axis, Matrix, Vector, sin, to_radians};
use crate::rand::Rand;

/// The force for each power (`shakePowerTbl`). Any other power has none.
const FORCES: [f32; 3] = [10.0, 20.0, 30.0];
/// The frames in one swing for each cycle (`shakeCycleTbl`). Any other cycle has 0.
const PERIODS: [i16; 3] = [8, 6, 4];

/// The arguments of `cameraShake`. Values are cut to the width of a [`Slot`]'s fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// 0, 1 or 2, for a force of 10, 20 or 30.
    pub power: i32,
    /// 0, 1 or 2, for a swing of 8, 6 or 4 frames.
    pub cycle: i32,
    /// Frames until the shake starts to fade. With 0 it never does.
    pub time: i32,
    /// 0 is up and down, 1 is sideways, and 2 turns from a random direction. Any other value
    /// inherits the direction that was last in the slot.
    pub dirc: i32,
}

/// One entry of `sfList`. Freeing it changes only `power`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// Four signed bits; [`Slot::FREE`] when the slot is not held.
    pub power: i8,
    /// Four unsigned bits.
    pub cycle: u8,
    /// Whether the direction turns.
    pub rot: bool,
    /// Frames left.
    pub time: i16,
    /// The direction, as a 16-bit angle about the line of sight.
    pub dirc: i16,
}

impl Slot {
    /// The power of a slot that is not held.
    pub const FREE: i8 = -1;

    fn is_held(&self) -> bool {
        self.power != Self::FREE
    }

    fn tilt<A: Arithmetic>(&self) -> Matrix<A> {
        Matrix::rotation(Axis::Y, to_radians(self.dirc))
    }
}

/// The whole state of the shake. The default is the state when the game starts.
#[derive(Clone, Copy, Debug)]
pub struct Shake<A> {
    /// `sfList`.
    pub slots: [Slot; 8],
    /// `vibrateForce`: the amplitude.
    pub force: Float<A>,
    /// `vibrateCycle`: the frames in one swing.
    pub cycle: i16,
    /// `vibrateRotate`: the slot whose direction turns, held or not. The game's -1 is `None`.
    pub rotate: Option<usize>,
    /// `vibrateMatrix`: tilts the swing from the vertical to its direction.
    pub matrix: Matrix<A>,
    /// The z of `vibrateOffset`: this frame's position in the swing.
    pub offset: Float<A>,
    /// `oscillator`: the phase, as a 16-bit angle.
    pub oscillator: i16,
}

impl<A: Arithmetic> Default for Shake<A> {
    fn default() -> Self {
        Self {
            slots: [Slot {
                power: Slot::FREE,
                cycle: 0,
                rot: false,
                time: 0,
                dirc: 0,
            }; 8],
            force: Float::ZERO,
            cycle: 0,
            // The game never initialises it, so slot 0 turns until the first shake takes effect.
            rotate: Some(0),
            matrix: Matrix::default(),
            offset: Float::ZERO,
            oscillator: 0,
        }
    }
}

impl<A: Arithmetic> Shake<A> {
    /// `cameraShake`. A request that a stronger, longer shake outdoes, or that finds no slot,
    /// changes nothing, not even `rand`.
    pub fn start(&mut self, request: Request, rand: &mut Rand) {
        let power = (request.power as i8) << 4 >> 4;
        let Some(index) = self.slot_for(power, request.time) else {
            return;
        };
        let slot = &mut self.slots[index];
        slot.power = power;
        slot.cycle = request.cycle as u8 & 0xf;
        slot.time = request.time as i16;
        (slot.dirc, slot.rot) = match request.dirc {
            0 => (0, false),
            1 => (0x4000, false),
            2 => (((rand.draw() << 7) & 0xf800) as i16, true),
            _ => (slot.dirc, slot.rot),
        };
    }

    fn slot_for(&self, power: i8, time: i32) -> Option<usize> {
        for (index, slot) in self
            .slots
            .iter()
            .enumerate()
            .filter(|(_, slot)| slot.is_held())
        {
            match (power < slot.power, time < slot.time.into()) {
                (true, true) => return None,
                (false, false) => return Some(index),
                _ => {}
            }
        }
        self.slots.iter().position(|slot| !slot.is_held())
    }

    /// `cameraShockAbsorber`: advances the shake by one frame.
    pub fn absorb(&mut self) {
        self.follow_strongest();
        if let Some(slot) = self.rotate.and_then(|index| self.slots.get_mut(index)) {
            slot.dirc = slot.dirc.wrapping_add(0x1000);
            self.matrix = slot.tilt();
        }
        self.swing();
        for slot in self.slots.iter_mut().filter(|slot| slot.time > 0) {
            slot.time -= 1;
            if slot.time == 0 {
                slot.power = Slot::FREE;
            }
        }
    }

    fn follow_strongest(&mut self) {
        let running = self
            .slots
            .iter()
            .enumerate()
            .filter(|(_, slot)| slot.is_held() && slot.time >= 0);
        let Some((index, slot)) = running.min_by_key(|(_, slot)| Reverse(slot.power)) else {
            return;
        };
        let force = Float::new(look_up(&FORCES, slot.power as usize));
        if self.force < force {
            self.force = force;
            self.cycle = look_up(&PERIODS, slot.cycle.into());
            self.rotate = slot.rot.then_some(index);
            self.matrix = slot.tilt();
        }
    }

    fn swing(&mut self) {
        // The EE divides by zero without a trap and gives -1. Before the first shake that makes
        // the sine negative, and the offset -0.
        let step = 0x10000_i32.checked_div(self.cycle.into()).unwrap_or(-1);
        let old = self.oscillator;
        self.oscillator = old.wrapping_add(step as i16);
        self.offset = self.force * sin(self.oscillator);
        if old.is_negative() != self.oscillator.is_negative() {
            self.force *= Float::new(0.2);
        }
        if self.force < Float::ONE {
            self.force = Float::ZERO;
            self.oscillator = 0;
        }
    }

    /// How far this frame's shake moves the eye of a camera with this [heading](Camera::heading).
    pub fn displacement(&self, heading: Float<A>) -> Vector<A> {
        let swing = Vector {
            z: self.offset,
            ..Vector::default()
        };
        Matrix::rotation(Axis::Z, heading) * self.matrix * swing * Float::new(0.5)
    }

    /// The shake's part of `cameraSet`. The target moves with the eye, and then again.
    pub fn apply(&self, camera: Camera<A>) -> Camera<A> {
        let displacement = self.displacement(camera.heading());
        Camera {
            eye: camera.eye + displacement,
            target: camera.target + displacement + displacement * camera.leverage(),
        }
    }
}

fn look_up<T: Copy + Default>(table: &[T], index: usize) -> T {
    table.get(index).copied().unwrap_or_default()
}
