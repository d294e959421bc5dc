//! The original's side.

use shakedown_diff::machine::Value;
use shakedown_diff::prelude::*;

use super::{Bounds, Effect, Event, Note, Range};
use crate::camera::{self, GuestCamera, Lanes, Point, lanes};
use crate::game::Known;

const PLAYER_IN_PLW: usize = 0x20;
const POSITION_IN_CHARACTER: usize = 0x40;
const BOUNDS_IN_WORLD: usize = 0x420;

/// One of the game's large objects. We fill in only what is known to be read.
type Object = [u8; 0x1000];

/// A player and a map in guest memory.
#[derive(Clone, Copy)]
struct Scene {
    player: Ptr<Object>,
    world: Ptr<Object>,
}

impl Scene {
    fn new(m: &mut Machine) -> Result<Self> {
        Ok(Self {
            player: m.alloc()?,
            world: m.alloc()?,
        })
    }

    fn set_map(self, m: &mut Machine, map: Bounds) -> Result {
        Ok(m.write(self.world.field(BOUNDS_IN_WORLD), map.floats())?)
    }
}

fn place(m: &mut Machine, character: Ptr<Object>, position: Point) -> Result {
    Ok(m.write(character.field(POSITION_IN_CHARACTER), lanes(position))?)
}

/// The shake and its surroundings in a machine.
#[derive(Clone, Copy)]
pub struct Guest {
    pub(super) shake: camera::Guest,
    player: Ptr<Ptr<Object>>,
    world: Ptr<Ptr<Object>>,
    scene: Scene,
    /// What a `range` event puts in place of the scene and the camera, for one call.
    other_scene: Scene,
    other_camera: Ptr<GuestCamera>,
    enemy: Ptr<Object>,
    note: Ptr<[u32; 3]>,
    /// A function's input, and two results.
    vectors: Ptr<Lanes>,
    check_note: u32,
    check_range: u32,
    conversions: [u32; 2],
    to_radians: u32,
    to_angle: u32,
    sines: [u32; 2],
    atan2f: u32,
    matrix: Ptr<[Lanes; 4]>,
    unit_matrix: u32,
    rotations: [u32; 3],
    apply_matrix: u32,
}

impl Guest {
    pub(super) fn new(m: &mut Machine) -> Result<Self> {
        let plw = Known("plw", 0x0073_02e0).global::<()>(m)?;
        let guest = Self {
            shake: camera::Guest::new(m)?,
            player: plw.field(PLAYER_IN_PLW),
            world: Known("worldman", 0x0037_8a7c).global(m)?,
            scene: Scene::new(m)?,
            other_scene: Scene::new(m)?,
            other_camera: m.alloc()?,
            enemy: m.alloc()?,
            note: m.alloc()?,
            vectors: m.alloc::<[Lanes; 3]>()?.cast(),
            check_note: Known("ccEnemyCheckNote__FP9ccAnmNote", 0x0043_28b0).address(m)?,
            check_range: Known("checkCameraShakeRange__FPf", 0x0016_2f10).address(m)?,
            conversions: [
                Known("ccTransPosW2P__FPfPf", 0x0059_b940).address(m)?,
                Known("ccTransPosP2W__FPfPf", 0x0059_b980).address(m)?,
            ],
            to_radians: Known("DEG2RAD__Fs", 0x001d_abb0).address(m)?,
            to_angle: Known("RAD2DEG__Ff", 0x001d_ab50).address(m)?,
            sines: [
                Known("sinf", 0x0012_7c28).address(m)?,
                Known("cosf", 0x0012_78e0).address(m)?,
            ],
            atan2f: Known("__ieee754_atan2f", 0x0012_4330).address(m)?,
            matrix: m.alloc()?,
            unit_matrix: Known("sceVu0UnitMatrix", 0x0011_0990).address(m)?,
            rotations: [
                Known("sceVu0RotMatrixX", 0x0011_0ad8).address(m)?,
                Known("sceVu0RotMatrixY", 0x0011_0b80).address(m)?,
                Known("sceVu0RotMatrixZ", 0x0011_0a30).address(m)?,
            ],
            apply_matrix: Known("sceVu0ApplyMatrix", 0x0011_0668).address(m)?,
        };
        let enemy = m.global("currentEnemy").map_err(|error| {
            Error::invalid(format!(
                "{error}\n`field` needs the pointer through which `ccEnemyCheckNote` finds its \
                 enemy. Its retail address is not known: name it `currentEnemy` in a symbol file."
            ))
        })?;
        m.name_block(guest.matrix.address(), "turn_matrix");
        m.write(enemy, guest.enemy)?;
        m.write(guest.world, guest.scene.world)?;
        guest.scene.set_map(m, Bounds::TOWN)?;
        Ok(guest)
    }

    pub(super) fn apply(&self, m: &mut Machine, event: &Event, out: &mut Observations) -> Result {
        if let Some(event) = event.of_camera() {
            return self.shake.apply(m, &event, out);
        }
        match event {
            Event::Player(None) => m.write(self.player, Ptr::NULL)?,
            Event::Player(Some(position)) => {
                place(m, self.scene.player, *position)?;
                m.write(self.player, self.scene.player)?;
            }
            Event::Map(map) => self.scene.set_map(m, *map)?,
            Event::Camera(id) => m.write(self.shake.camera_id, *id)?,
            Event::Note(note) => {
                self.note(m, note)?;
                out.count("notes", 1);
            }
            Event::Effects(effects) => {
                effects.iter().try_for_each(|it| self.effect(m, it))?;
                out.count("effects", effects.len() as u64);
            }
            Event::Rand => out.add("drawn", m.call(self.shake.rand, &[])?.int()),
            Event::Range(range) => {
                let in_range = self.range(m, range)?;
                out.add("in_range", in_range);
                out.count("range_tests", 1);
                out.count("points_in_range", in_range.into());
            }
            Event::Convert(point) => {
                m.write(self.vectors, lanes(*point))?;
                for (index, name) in ["relative", "world"].into_iter().enumerate() {
                    let result = self.vectors.at(1 + index);
                    m.call(self.conversions[index], args![result, self.vectors])?;
                    out.add(name, m.sample(result)?);
                }
            }
            Event::Sine(angle) => {
                let radians = m.call(self.to_radians, args![*angle])?.float();
                for (name, function) in ["sin", "cos"].into_iter().zip(self.sines) {
                    out.add(name, m.call(function, args![radians])?.float());
                }
            }
            Event::Atan2f(sides) => {
                let radians = m.call(self.atan2f, &sides.map(Value::from))?.float();
                out.add("radians", radians);
                out.add("angle", m.call(self.to_angle, args![radians])?.int() as i16);
            }
            Event::Turn { angles, point } => out.add("turned", self.turn(m, *angles, *point)?),
            Event::Seed(_) | Event::Shake(_) | Event::Absorb | Event::Set(_) | Event::State => {}
        }
        self.shake.observe_state(m, out)
    }

    fn note(&self, m: &mut Machine, note: &Note) -> Result {
        place(m, self.enemy, note.enemy)?;
        m.write(self.note, [0, note.event, note.parameter])?;
        m.call(self.check_note, args![self.note])?;
        Ok(())
    }

    /// The two calls that the game's effects make. Their own routines are not known.
    fn effect(&self, m: &mut Machine, effect: &Effect) -> Result {
        if self.in_range(m, effect.position)? {
            self.shake.call(m, &camera::Event::Shake(effect.shake))?;
        }
        Ok(())
    }

    fn in_range(&self, m: &mut Machine, point: Point) -> Result<bool> {
        m.write(self.vectors, lanes(point))?;
        Ok(m.call(self.check_range, args![self.vectors])?.int() as u8 != 0)
    }

    fn turn(&self, m: &mut Machine, angles: [i16; 3], point: Point) -> Result<Sample<Lanes>> {
        let (matrix, result) = (self.matrix, self.vectors.at(1));
        m.call(self.unit_matrix, args![matrix])?;
        for (rotation, angle) in self.rotations.into_iter().zip(angles) {
            let radians = m.call(self.to_radians, args![angle])?.float();
            m.call(rotation, args![matrix, matrix, radians])?;
        }
        m.write(self.vectors, lanes(point))?;
        m.call(self.apply_matrix, args![result, matrix, self.vectors])?;
        Ok(m.sample(result)?)
    }

    fn range(&self, m: &mut Machine, range: &Range) -> Result<bool> {
        let (scene, active_camera) = (self.other_scene, self.shake.active_camera);
        place(m, scene.player, range.player)?;
        scene.set_map(m, range.map)?;
        GuestCamera::aim(m, self.other_camera, &range.view)?;

        let (player, camera) = (m.read(self.player)?, m.read(active_camera)?);
        let enter = |m: &mut Machine, player, world, camera| {
            m.write(self.player, player)?;
            m.write(self.world, world)?;
            m.write(active_camera, camera)
        };
        enter(m, scene.player, scene.world, self.other_camera)?;
        let answer = self.in_range(m, range.point)?;
        enter(m, player, self.scene.world, camera)?;
        Ok(answer)
    }
}
