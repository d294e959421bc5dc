//! The original's side: the engine's classes, called in the guest.

use shakedown_diff::prelude::*;
use shakedown_hooks::{Runtime, run_constructors};

use super::{Action, Point};

/// How far into a node its rotations are looked for, in floats.
const NODE_FLOATS: usize = 256;

/// The engine in a machine. It holds the addresses that every frame needs, so that none is looked
/// up by name again.
#[derive(Clone, Copy, Debug)]
pub struct Engine {
    /// The shared `CCScheduler`.
    pub scheduler: Ptr<()>,
    /// The state of the `rand` that the library imports.
    pub rand_state: Ptr<u64>,
    /// Room for the points that a factory takes by address.
    points: Ptr<[Point; 3]>,
    update: u32,
    run_action: u32,
    stop_all_actions: u32,
    running_actions: u32,
    shake: u32,
    parabola_to: u32,
    rotate_by: u32,
    bezier_by: u32,
    bezier_to: u32,
    ease_in_out: u32,
    spawn: u32,
}

impl Engine {
    /// Serves the library's imports, and runs its constructors.
    pub fn start(m: &mut Machine) -> Result<Self> {
        let program = m.program().clone();
        let update = program.address("CCScheduler::update")?;
        let runtime = Runtime::new(m)?;
        runtime.serve_imports(m)?;
        run_constructors(m)?;
        Ok(Self {
            scheduler: m.call("CCScheduler::sharedScheduler", &[])?.pointer(),
            rand_state: runtime.rand.pointer(m)?,
            points: m.alloc()?,
            update,
            run_action: program.address("CCNode::runAction")?,
            stop_all_actions: program.address("CCNode::stopAllActions")?,
            running_actions: program.address("CCNode::numberOfRunningActions")?,
            shake: program.address("CCShake::createWithStrength")?,
            parabola_to: program.address("ParabolaTo::create")?,
            rotate_by: program.address("CCRotateBy::create(float, float)")?,
            bezier_by: program.address("CCBezierBy::create")?,
            bezier_to: program.address("CCBezierTo::create")?,
            ease_in_out: program.address("CCEaseInOut::create")?,
            spawn: program.address("CCSpawn::createWithTwoActions")?,
        })
    }

    /// Creates `action`, runs it on `node`, and returns its address.
    pub fn run(&self, m: &mut Machine, node: &GuestNode, action: &Action) -> Result<Ptr<()>> {
        let action = self.create(m, action)?;
        m.call(self.run_action, args![node.this, action])?;
        Ok(action)
    }

    /// Cancels all of a node's actions.
    pub fn cancel_all(&self, m: &mut Machine, node: &GuestNode) -> Result {
        m.call(self.stop_all_actions, args![node.this])?;
        Ok(())
    }

    /// How many actions a node has.
    pub fn running(&self, m: &mut Machine, node: &GuestNode) -> Result<i32> {
        Ok(m.call(self.running_actions, args![node.this])?.int())
    }

    /// Runs one frame.
    pub fn step(&self, m: &mut Machine, dt: F32) -> Result {
        m.call(self.update, args![self.scheduler, dt])?;
        Ok(())
    }

    fn create(&self, m: &mut Machine, action: &Action) -> Result<Ptr<()>> {
        let created = match *action {
            Action::Shake {
                duration,
                strength_x,
                strength_y,
            } => m.call(self.shake, args![duration, strength_x, strength_y]),
            Action::ParabolaTo {
                duration,
                start,
                end,
                height,
                angle,
            } => {
                m.write(self.points.cast(), [start, end])?;
                let [start, end] = [0, 1].map(|index| self.points.cast::<Point>().at(index));
                m.call(self.parabola_to, args![duration, start, end, height, angle])
            }
            Action::RotateBy { duration, angle } => m.call(self.rotate_by, args![duration, angle]),
            Action::BezierBy {
                duration,
                control_1,
                control_2,
                end,
            }
            | Action::BezierTo {
                duration,
                control_1,
                control_2,
                end,
            } => {
                let factory = match action {
                    Action::BezierBy { .. } => self.bezier_by,
                    _ => self.bezier_to,
                };
                // The order of `ccBezierConfig`.
                m.write(self.points, [end, control_1, control_2])?;
                m.call(factory, args![duration, self.points])
            }
            Action::EaseInOut { rate, ref inner } => {
                let inner = self.create(m, inner)?;
                m.call(self.ease_in_out, args![inner, rate])
            }
            Action::Spawn {
                ref first,
                ref second,
            } => {
                let (first, second) = (self.create(m, first)?, self.create(m, second)?);
                m.call(self.spawn, args![first, second])
            }
        };
        Ok(created?.pointer())
    }
}

/// A `CCNode`, and where it keeps what actions change.
#[derive(Clone, Copy, Debug)]
pub struct GuestNode {
    /// The object.
    pub this: Ptr<()>,
    /// Its position.
    pub position: Ptr<Point>,
    /// Its X rotation.
    pub rotation_x: Ptr<F32>,
    /// Its Y rotation.
    pub rotation_y: Ptr<F32>,
}

impl GuestNode {
    /// A new node, unrotated at the origin.
    pub fn create(m: &mut Machine) -> Result<Self> {
        let this = m.call("CCNode::create", &[])?.pointer();
        Ok(Self {
            this,
            position: m.call("CCNode::getPosition()", args![this])?.pointer(),
            rotation_x: member(m, this, "CCNode::setRotationX")?,
            rotation_y: member(m, this, "CCNode::setRotationY")?,
        })
    }

    /// Sets the position and both rotations.
    pub fn place(&self, m: &mut Machine, position: Point, rotation: F32) -> Result {
        m.write(self.position, position)?;
        m.write(self.rotation_x, rotation)?;
        Ok(m.write(self.rotation_y, rotation)?)
    }
}

/// Finds the float that `setter` stores, whatever the class's layout, and leaves it at 0. A getter
/// would give only the value, and a report needs the address to name the last writer.
fn member(m: &mut Machine, this: Ptr<()>, setter: &str) -> Result<Ptr<F32>> {
    let marker = F32::from(123.456);
    m.call(setter, args![this, marker])?;
    let found = (0..NODE_FLOATS)
        .map(|index| this.cast().at(index))
        .find(|&member| m.read(member).is_ok_and(|value: F32| value == marker));
    m.call(setter, args![this, 0.0_f32])?;
    found.ok_or_else(|| Error::invalid(format!("`{setter}` stores nothing in the node")))
}
