//! The Cocos2d-x actions.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use shakedown_camera::Rand;
use shakedown_cocos::{self as port, Cosine, Point};

/// Actions run by recursion, and one that is used twice is built twice.
const MAX_PARTS: usize = 1000;

fn point([x, y]: [f32; 2]) -> Point {
    Point::new(x, y)
}

/// The recipe of an action. It can be run any number of times, on any nodes.
#[pyclass(frozen, module = "shakedown.port")]
pub struct Action {
    build: Arc<dyn Fn() -> Box<dyn port::Action> + Send + Sync>,
    name: &'static str,
    parts: usize,
}

impl Action {
    fn new<A: port::Action + 'static>(
        name: &'static str,
        build: impl Fn() -> A + Send + Sync + 'static,
    ) -> Self {
        Self {
            build: Arc::new(move || Box::new(build())),
            name,
            parts: 1,
        }
    }

    fn around(self, inner: &[&Self]) -> PyResult<Self> {
        let parts = self.parts + inner.iter().map(|it| it.parts).sum::<usize>();
        if parts > MAX_PARTS {
            return Err(PyValueError::new_err(format!(
                "an action has at most {MAX_PARTS} parts"
            )));
        }
        Ok(Self { parts, ..self })
    }
}

#[pymethods]
impl Action {
    /// `CCShake`.
    #[staticmethod]
    fn shake(duration: f32, strength_x: f32, strength_y: f32) -> Self {
        Self::new("shake", move || {
            port::Shake::new(duration, strength_x, strength_y)
        })
    }

    /// `ParabolaTo`. The angle is in degrees. `cosine` is "double" for `cos`, or "float" for `cosf`.
    #[staticmethod]
    #[pyo3(signature = (duration, start, end, height = 0.0, angle = 60.0, *, cosine = "double"))]
    fn parabola_to(
        duration: f32,
        start: [f32; 2],
        end: [f32; 2],
        height: f32,
        angle: f32,
        cosine: &str,
    ) -> PyResult<Self> {
        let cosine = match cosine {
            "double" => Cosine::Double,
            "float" => Cosine::Float,
            other => {
                let cause = format!("cosine is \"double\" or \"float\", not {other:?}");
                return Err(PyValueError::new_err(cause));
            }
        };
        Ok(Self::new("parabola_to", move || {
            port::parabola_to_with(cosine, duration, point(start), point(end), height, angle)
        }))
    }

    /// `CCBezierBy`.
    #[staticmethod]
    fn bezier_by(duration: f32, control_1: [f32; 2], control_2: [f32; 2], end: [f32; 2]) -> Self {
        Self::new("bezier_by", move || {
            port::Bezier::by(duration, point(control_1), point(control_2), point(end))
        })
    }

    /// `CCBezierTo`.
    #[staticmethod]
    fn bezier_to(duration: f32, control_1: [f32; 2], control_2: [f32; 2], end: [f32; 2]) -> Self {
        Self::new("bezier_to", move || {
            port::Bezier::to(duration, point(control_1), point(control_2), point(end))
        })
    }

    /// `CCRotateBy`, in degrees.
    #[staticmethod]
    fn rotate_by(duration: f32, angle: f32) -> Self {
        Self::new("rotate_by", move || port::RotateBy::new(duration, angle))
    }

    /// `CCEaseInOut`.
    #[staticmethod]
    fn ease_in_out(inner: &Self, rate: f32) -> PyResult<Self> {
        let build = inner.build.clone();
        Self::new("ease_in_out", move || port::EaseInOut::new(build(), rate)).around(&[inner])
    }

    /// `CCSpawn`.
    #[staticmethod]
    fn spawn(first: &Self, second: &Self) -> PyResult<Self> {
        let (a, b) = (first.build.clone(), second.build.clone());
        Self::new("spawn", move || port::Spawn::new(a(), b())).around(&[first, second])
    }

    /// Seconds from start to finish.
    #[getter]
    fn duration(&self) -> f32 {
        (self.build)().duration()
    }

    fn __repr__(&self) -> String {
        format!("<Action {} of {:?} s>", self.name, self.duration())
    }
}

/// What actions move and turn.
#[pyclass(module = "shakedown.port")]
pub struct Node(port::Node);

#[pymethods]
impl Node {
    #[new]
    #[pyo3(signature = (position = [0.0; 2], rotation = 0.0))]
    fn new(position: [f32; 2], rotation: f32) -> Self {
        Self(port::Node::new(point(position), rotation))
    }

    /// Its x and y.
    #[getter]
    fn position(&self) -> (f32, f32) {
        (self.0.position.x, self.0.position.y)
    }

    #[setter]
    fn set_position(&mut self, position: [f32; 2]) {
        self.0.position = point(position);
    }

    /// The degrees by which its x and y axes are turned.
    #[getter]
    fn rotation(&self) -> (f32, f32) {
        (self.0.rotation_x, self.0.rotation_y)
    }

    #[setter]
    fn set_rotation(&mut self, rotation: [f32; 2]) {
        [self.0.rotation_x, self.0.rotation_y] = rotation;
    }

    /// Whether it is outside the running scene, where its actions wait.
    #[getter]
    fn paused(&self) -> bool {
        self.0.paused
    }

    #[setter]
    fn set_paused(&mut self, paused: bool) {
        self.0.paused = paused;
    }

    fn __repr__(&self) -> String {
        format!(
            "<Node at {:?}, turned {:?}>",
            self.position(),
            self.rotation()
        )
    }
}

/// Names one run of an action, for `Manager.cancel`.
#[pyclass(frozen, module = "shakedown.port")]
pub struct ActionId(port::ActionId<usize>);

/// `CCActionManager`, with the newlib `rand` that shakes draw from.
#[pyclass(module = "shakedown.port")]
#[derive(Default)]
pub struct Manager {
    manager: port::Manager,
    /// The nodes that have actions, by their identity.
    nodes: HashMap<usize, Py<Node>>,
    rand: Rand,
}

#[pymethods]
impl Manager {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// `runAction`. The action starts at once, from the node as it is.
    fn run(&mut self, node: Bound<Node>, action: &Action) -> ActionId {
        let key = key(&node);
        let id = self.manager.run(key, &node.borrow().0, (action.build)());
        self.nodes.insert(key, node.unbind());
        ActionId(id)
    }

    /// `stopAction`. Nothing happens if the action has ended.
    fn cancel(&mut self, action: &ActionId) {
        self.manager.cancel(action.0);
    }

    /// `stopAllActions`.
    fn cancel_all(&mut self, node: &Bound<Node>) {
        self.manager.cancel_all(key(node));
    }

    /// `pauseSchedulerAndActions`. The pause lasts only while the node has actions.
    fn pause(&mut self, node: &Bound<Node>) {
        self.manager.pause(key(node));
    }

    /// `resumeSchedulerAndActions`.
    fn resume(&mut self, node: &Bound<Node>) {
        self.manager.resume(key(node));
    }

    /// `onEnter`: the node joins the running scene, which ends a pause.
    fn enter(&mut self, node: &Bound<Node>) {
        self.manager.enter(key(node), &mut node.borrow_mut().0);
    }

    /// `onExit`: the node leaves the running scene. Its actions wait, and so do later ones.
    fn exit(&mut self, node: &Bound<Node>) {
        self.manager.exit(key(node), &mut node.borrow_mut().0);
    }

    /// `numberOfRunningActions`.
    fn running(&self, node: &Bound<Node>) -> usize {
        self.manager.running(key(node))
    }

    /// Runs one frame of `dt` seconds.
    fn step(&mut self, py: Python, dt: f32) {
        self.nodes.retain(|&key, _| self.manager.running(key) > 0);
        let mut nodes = Borrowed(
            self.nodes
                .iter()
                .map(|(&key, node)| (key, node.borrow_mut(py)))
                .collect(),
        );
        self.manager.step(dt, &mut nodes, &mut || self.rand.draw());
    }

    /// The scheduler's factor on every time step.
    #[getter]
    fn time_scale(&self) -> f32 {
        self.manager.time_scale
    }

    #[setter]
    fn set_time_scale(&mut self, scale: f32) {
        self.manager.time_scale = scale;
    }

    /// The state of `rand`. It starts at 1.
    #[getter]
    fn rand_state(&self) -> u64 {
        self.rand.state
    }

    #[setter]
    fn set_rand_state(&mut self, state: u64) {
        self.rand.state = state;
    }

    fn __repr__(&self) -> String {
        let running: usize = self
            .nodes
            .keys()
            .map(|&key| self.manager.running(key))
            .sum();
        format!("<Manager with {running} running>")
    }
}

/// The manager knows a node by its identity.
fn key(node: &Bound<Node>) -> usize {
    node.as_ptr().addr()
}

struct Borrowed<'py>(HashMap<usize, PyRefMut<'py, Node>>);

impl Index<usize> for Borrowed<'_> {
    type Output = port::Node;

    fn index(&self, key: usize) -> &port::Node {
        &self.0[&key].0
    }
}

impl IndexMut<usize> for Borrowed<'_> {
    fn index_mut(&mut self, key: usize) -> &mut port::Node {
        &mut self.0.get_mut(&key).expect("a node with actions is kept").0
    }
}
