//! The original's side: its hooks, its calls and where it keeps its state.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use shakedown_diff::machine::Value;
use shakedown_diff::prelude::*;
use shakedown_hooks::{Capture, Rand, returning};

use super::{Event, Point, View};
use crate::game::Known;

/// Where the object behind `ccSys` points at scratch memory.
const SCRATCH_IN_SYSTEM: usize = 0x25c;

/// The name of that memory, which is no output.
const SCRATCH: &str = "ccSys_scratch";

/// A vector in guest memory.
pub(crate) type Lanes = [F32; 4];

pub(crate) fn lanes([x, y, z]: Point) -> Lanes {
    [x, y, z, 1.0.into()]
}

/// An entry of `sfList`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    power_and_cycle: u8,
    rot_and_spare: u8,
    time: i16,
    dirc: i16,
    spare: i16,
}

impl Slot {
    fn power(&self) -> i8 {
        (self.power_and_cycle << 4) as i8 >> 4
    }

    fn cycle(&self) -> u8 {
        self.power_and_cycle >> 4
    }

    fn rot(&self) -> u8 {
        self.rot_and_spare & 0xf
    }
}

observe!(Slot {
    power() in power_and_cycle,
    cycle() in power_and_cycle,
    rot() in rot_and_spare,
    time,
    dirc,
});

/// One of the game's cameras.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GuestCamera {
    pos_and_view: [Lanes; 2],
    rotations: [Lanes; 3],
    cptr: u32,
    rest: [u32; 7],
}

impl GuestCamera {
    pub fn aim(machine: &mut Machine, camera: Ptr<Self>, view: &View) -> Result {
        let points = camera.field(offset_of!(Self, pos_and_view));
        Ok(machine.write(points, [lanes(view.eye), lanes(view.target)])?)
    }
}

/// The shake in a machine.
#[derive(Clone, Copy)]
pub struct Guest {
    pub(crate) camera_id: Ptr<i16>,
    pub(crate) active_camera: Ptr<Ptr<GuestCamera>>,
    pub(crate) rand: u32,
    camera: Ptr<GuestCamera>,
    shake: u32,
    absorb: u32,
    set: u32,
    shown: Capture<Lanes, 2>,
    slots: Ptr<[Slot; 8]>,
    force: Ptr<F32>,
    cycle: Ptr<i16>,
    rotate: Ptr<i32>,
    matrix: Ptr<[F32; 16]>,
    offset: Ptr<Lanes>,
    oscillator: Ptr<i16>,
    rand_state: Ptr<u64>,
    /// Whether a symbol names `rand`, as the port's declared calls do.
    names_rand: bool,
}

impl Guest {
    /// Hooks `rand`, `SetMatrix_PosTarget` and `SetView`, and writes the start state: the main
    /// camera is active, the slots are free, and there is no player.
    pub fn new(m: &mut Machine) -> Result<Self> {
        let shake = Known("cameraShake__Fiiii", 0x0016_2cd0).address(m)?;
        let show = Known("SetMatrix_PosTarget__5ccCamFPfPf", 0x0013_87a0).address(m)?;
        let set_view = Known("SetView__6ccViewFRC5ccCamPA4_f", 0x0010_52c0).address(m)?;
        let generator = Rand::find(m)?;
        let guest = Self {
            shake,
            absorb: Known("cameraShockAbsorber__Fv", 0x0016_29b0).address(m)?,
            set: Known("cameraSet__Fv", 0x0016_1260).address(m)?,
            rand: Known("rand", 0x0013_3a38).address(m)?,
            camera_id: Known("camID", 0x0037_897c).global(m)?,
            active_camera: Known("activeCamPtr", 0x0037_896c).global(m)?,
            slots: Known("sfList", 0x0038_3e30).global(m)?,
            force: Known("vibrateForce", 0x0037_8998).global(m)?,
            cycle: Known("vibrateCycle", 0x0037_8994).global(m)?,
            rotate: Known("vibrateRotate", 0x0037_899c).global(m)?,
            matrix: Known("vibrateMatrix", 0x0038_3e80).global(m)?,
            offset: Known("vibrateOffset", 0x0038_3e70).global(m)?,
            oscillator: Known("oscillator", 0x0037_89a0).global(m)?,
            rand_state: generator.pointer(m)?,
            names_rand: m.program().find_symbol("rand")?.is_some(),
            camera: m.alloc()?,
            shown: Capture::pointees(m, show, [1, 2])?,
        };
        generator.hook(m, guest.rand)?;
        returning(m, set_view, 0)?;

        let free = Slot {
            power_and_cycle: 0x0f,
            ..Slot::zeroed()
        };
        m.write(guest.slots, [free; 8])?;
        m.write(guest.camera_id, 1)?;
        m.write(guest.active_camera, guest.camera)?;
        GuestCamera::aim(m, guest.camera, &View::default())?;
        let cptr = m.alloc_bytes(0x1000)?;
        m.write(guest.camera.field(offset_of!(GuestCamera, cptr)), cptr)?;

        // The stand-in needs no scratch memory, but the retail `cameraSet` may.
        let (system, scratch) = (m.alloc::<[u8; 0x1000]>()?, m.alloc_bytes(0x1_0000)?);
        m.name_block(scratch, SCRATCH);
        m.write(system.field(SCRATCH_IN_SYSTEM), scratch)?;
        m.write(Known("ccSys", 0x0037_88e0).global(m)?, system)?;
        Ok(guest)
    }

    pub(crate) fn waivers(&self) -> Vec<String> {
        let rand = (!self.names_rand).then_some("calls of rand # its state is compared");
        [SCRATCH].into_iter().chain(rand).map(Into::into).collect()
    }

    /// Makes the guest's call for `event` and reads nothing: the floor for a benchmark.
    #[inline]
    pub fn call(&self, m: &mut Machine, event: &Event) -> Result {
        match event {
            Event::Seed(state) => m.write(self.rand_state, *state)?,
            Event::Shake(shake) => _ = m.call(self.shake, &shake.arguments().map(Value::Int))?,
            Event::Absorb => _ = m.call(self.absorb, &[])?,
            Event::Set(view) => {
                GuestCamera::aim(m, self.camera, view)?;
                m.call(self.set, &[])?;
            }
            Event::State => {}
        }
        Ok(())
    }

    /// Makes the call, observes, and counts.
    pub(crate) fn apply(&self, m: &mut Machine, event: &Event, out: &mut Observations) -> Result {
        if let Event::Shake(_) = event {
            let full = m.read(self.slots)?.iter().all(|slot| slot.power() != -1);
            out.count("shakes", 1);
            out.count("shakes_on_a_full_table", full.into());
        }
        self.call(m, event)?;
        match event {
            Event::Absorb => out.count("shaking_frames", (m.read(self.force)?.0 != 0).into()),
            Event::Set(_) => {
                let [eye, target] = self.shown.take(m)?;
                out.add("eye", eye);
                out.add("target", target);
            }
            _ => {}
        }
        self.observe_state(m, out)
    }

    pub(crate) fn observe_state(&self, m: &Machine, out: &mut Observations) -> Result {
        out.add("sf", m.sample(self.slots)?);
        out.add("force", m.sample(self.force)?);
        out.add("cycle", m.sample(self.cycle)?);
        out.add("rotate", m.sample(self.rotate)?);
        out.add("matrix", m.sample(self.matrix)?);
        out.add("z", m.sample(self.offset.cast::<F32>().at(2))?);
        out.add("osc", m.sample(self.oscillator)?);
        out.add("rand", m.sample(self.rand_state)?);
        Ok(())
    }
}
