//! A node in the guest, whatever the layout of its class.

use shakedown_diff::prelude::*;

use crate::cocos::Point;

/// How far into an object a member is looked for, in floats.
const OBJECT_FLOATS: usize = 256;

/// A `CCNode`, and where it keeps what actions change.
#[derive(Clone, Copy, Debug)]
pub(super) struct GuestNode {
    pub this: Ptr<()>,
    pub position: Ptr<Point>,
    pub rotation_x: Ptr<F32>,
    pub rotation_y: Ptr<F32>,
}

impl GuestNode {
    /// A new node in the running scene, unrotated at the origin. It is never released.
    pub fn create(m: &mut Machine) -> Result<Self> {
        let this = m.call("CCNode::create", &[])?.pointer();
        m.call("CCObject::retain", args![this])?;
        m.call("CCNode::onEnter", args![this])?;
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

/// Finds the float that `setter` stores, and leaves it at 0. A getter would give only the value,
/// and a report needs the address to name the last writer.
fn member(m: &mut Machine, this: Ptr<()>, setter: &str) -> Result<Ptr<F32>> {
    let marker = F32::from(123.456);
    m.call(setter, args![this, marker])?;
    let found = first_holding(m, this, marker);
    m.call(setter, args![this, 0.0_f32])?;
    found.ok_or_else(|| Error::invalid(format!("`{setter}` stores nothing in the node")))
}

/// The first member of an object that holds `value`.
pub(super) fn first_holding(m: &Machine, object: Ptr<()>, value: F32) -> Option<Ptr<F32>> {
    (0..OBJECT_FLOATS)
        .map(|index| object.cast().at(index))
        .find(|&member| m.read(member).is_ok_and(|held: F32| held == value))
}
