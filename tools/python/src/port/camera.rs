//! The camera shake, alone and in its field.

use pyo3::prelude::*;
use shakedown_camera::maths::Vector;
use shakedown_camera::{self as port, Camera, Map, Note, Rand, Request};
use shakedown_float::{Arithmetic, Console, Ieee, Model, Truncate};

use crate::float::{Bits, Float, Named};

type Point = [Bits; 3];
type Floats = (Float, Float, Float);

enum World {
    Console(port::FieldWorld<Console>),
    Truncate(port::FieldWorld<Truncate>),
    Ieee(port::FieldWorld<Ieee>),
}

/// Evaluates `$body` for the world's own float model.
macro_rules! in_model {
    ($world:expr, |$name:ident| $body:expr) => {
        match $world {
            World::Console($name) => $body,
            World::Truncate($name) => $body,
            World::Ieee($name) => $body,
        }
    };
}

fn vector<A: Arithmetic>([x, y, z]: Point) -> Vector<A> {
    Vector::from_bits([x.0, y.0, z.0, 1.0_f32.to_bits()])
}

fn camera<A: Arithmetic>(eye: Point, target: Point) -> Camera<A> {
    Camera {
        eye: vector(eye),
        target: vector(target),
    }
}

fn world<A: Arithmetic>(bounds: [Bits; 4]) -> port::FieldWorld<A> {
    let [min_x, min_y, max_x, max_y] = bounds.map(|it| shakedown_float::Float::from_bits(it.0));
    port::FieldWorld::new(Map {
        min: [min_x, min_y],
        max: [max_x, max_y],
    })
}

/// The camera shake in its start state, with the generator that it draws from.
#[pyclass(subclass, module = "shakedown.port")]
pub struct Shake {
    world: World,
    model: Model,
    rand: Rand,
}

impl Shake {
    fn on_map(bounds: [Bits; 4], model: Model) -> Self {
        let world = match model {
            Model::Console => World::Console(world(bounds)),
            Model::Truncate => World::Truncate(world(bounds)),
            Model::Ieee => World::Ieee(world(bounds)),
        };
        Self {
            world,
            model,
            rand: Rand::default(),
        }
    }

    fn float(&self, bits: u32) -> Float {
        Float {
            bits,
            model: self.model,
        }
    }

    fn point<A: Arithmetic>(&self, vector: Vector<A>) -> Floats {
        let [x, y, z, _] = vector.to_bits().map(|bits| self.float(bits));
        (x, y, z)
    }

    fn points<A: Arithmetic>(&self, camera: Camera<A>) -> (Floats, Floats) {
        (self.point(camera.eye), self.point(camera.target))
    }
}

#[pymethods]
impl Shake {
    #[new]
    #[pyo3(signature = (float = Named::default()))]
    fn new(float: Named) -> Self {
        Self::on_map([Bits(0); 4], float.0)
    }

    /// `cameraShake`.
    fn start(&mut self, power: i32, cycle: i32, time: i32, dirc: i32) {
        let request = Request {
            power,
            cycle,
            time,
            dirc,
        };
        in_model!(&mut self.world, |it| it
            .camera_shake(request, &mut self.rand));
    }

    /// `cameraShockAbsorber`: advances the shake by one frame.
    fn absorb(&mut self) {
        in_model!(&mut self.world, |it| it.shake.absorb());
    }

    /// The shaken eye and target.
    fn apply(&self, eye: Point, target: Point) -> (Floats, Floats) {
        in_model!(&self.world, |it| self
            .points(it.shake.apply(camera(eye, target))))
    }

    /// The state of the game's `rand`.
    #[getter]
    fn rand_state(&self) -> u64 {
        self.rand.state
    }

    #[setter]
    fn set_rand_state(&mut self, state: u64) {
        self.rand.state = state;
    }

    /// `sfList`: the power, cycle, rot, time and dirc of each slot.
    #[getter]
    fn slots(&self) -> [(i8, u8, bool, i16, i16); 8] {
        let slots = in_model!(&self.world, |it| it.shake.slots);
        slots.map(|it| (it.power, it.cycle, it.rot, it.time, it.dirc))
    }

    /// The amplitude.
    #[getter]
    fn force(&self) -> Float {
        self.float(in_model!(&self.world, |it| it.shake.force.to_bits()))
    }

    /// The frames in one swing.
    #[getter]
    fn cycle(&self) -> i16 {
        in_model!(&self.world, |it| it.shake.cycle)
    }

    /// The slot whose direction turns, if any.
    #[getter]
    fn rotate(&self) -> Option<usize> {
        in_model!(&self.world, |it| it.shake.rotate)
    }

    /// The four rows that tilt the swing to its direction.
    #[getter]
    fn matrix(&self) -> [[Float; 4]; 4] {
        let rows = in_model!(&self.world, |it| it.shake.matrix.to_bits());
        rows.map(|row| row.map(|bits| self.float(bits)))
    }

    /// This frame's position in the swing.
    #[getter]
    fn offset(&self) -> Float {
        self.float(in_model!(&self.world, |it| it.shake.offset.to_bits()))
    }

    /// The phase, as a 16-bit angle.
    #[getter]
    fn oscillator(&self) -> i16 {
        in_model!(&self.world, |it| it.shake.oscillator)
    }

    fn __repr__(this: &Bound<Self>) -> PyResult<String> {
        let (name, shake): (String, _) = (this.get_type().name()?.extract()?, this.try_borrow()?);
        let force = f32::from_bits(shake.force().bits);
        Ok(format!(
            "<{name} with force {force:?}, {} floats>",
            shake.model
        ))
    }
}

/// The shake on a map that wraps at `bounds` (min x, min y, max x, max y), with a player.
#[pyclass(extends = Shake, module = "shakedown.port")]
pub struct FieldWorld;

#[pymethods]
impl FieldWorld {
    #[new]
    #[pyo3(signature = (bounds, float = Named::default()))]
    fn new(bounds: [Bits; 4], float: Named) -> PyClassInitializer<Self> {
        PyClassInitializer::from(Shake::on_map(bounds, float.0)).add_subclass(Self)
    }

    /// Places the active camera. Only camera 1 shakes.
    #[pyo3(signature = (eye, target, camera_id = 1))]
    fn set_camera(mut this: PyRefMut<Self>, eye: Point, target: Point, camera_id: i16) {
        in_model!(&mut this.as_super().world, |it| (it.camera, it.camera_id) =
            (camera(eye, target), camera_id));
    }

    /// Places the player, or removes them.
    fn set_player(mut this: PyRefMut<Self>, position: Option<Point>) {
        in_model!(&mut this.as_super().world, |it| it.player =
            position.map(vector));
    }

    /// `cameraSet`: the eye and target to draw this frame with.
    fn camera_set(this: PyRef<Self>) -> (Floats, Floats) {
        let shake = this.as_super();
        in_model!(&shake.world, |it| shake.points(it.camera_set()))
    }

    /// `ccTransPosFW2LW`: the copy of a point that is nearest the player.
    fn wrap(this: PyRef<Self>, point: Point) -> Floats {
        let shake = this.as_super();
        in_model!(&shake.world, |it| shake
            .point(it.map.wrap(it.player.unwrap_or_default(), vector(point))))
    }

    /// `ccCheckCameraDeg`, for a 16-bit angle.
    fn in_cone(this: PyRef<Self>, point: Point, half_angle: i16) -> bool {
        in_model!(&this.as_super().world, |it| it
            .in_cone(vector(point), half_angle))
    }

    /// `checkCameraShakeRange`.
    fn in_shake_range(this: PyRef<Self>, point: Point) -> bool {
        in_model!(&this.as_super().world, |it| it
            .in_shake_range(vector(point)))
    }

    /// An enemy's animation passes a note. Event 0x8002 shakes at once, if the enemy is in range.
    fn enemy_note(mut this: PyRefMut<Self>, event: u32, parameter: u32, position: Point) {
        let Shake { world, rand, .. } = &mut **this.as_super();
        in_model!(world, |it| it.enemy_note(
            Note { event, parameter },
            vector(position),
            rand
        ));
    }

    /// An effect fires. If it is in range, its shake waits for `end_frame`.
    fn effect(
        mut this: PyRefMut<Self>,
        power: i32,
        cycle: i32,
        time: i32,
        dirc: i32,
        position: Point,
    ) {
        let request = Request {
            power,
            cycle,
            time,
            dirc,
        };
        in_model!(&mut this.as_super().world, |it| it
            .effect(request, vector(position)));
    }

    /// Starts the shakes of this frame's effects, oldest first.
    fn end_frame(mut this: PyRefMut<Self>) {
        let Shake { world, rand, .. } = &mut **this.as_super();
        in_model!(world, |it| it.end_frame(rand));
    }
}
