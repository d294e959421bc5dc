//! What no symbol tells of a library, and so is found out by running an action.

use shakedown_diff::prelude::*;
use shakedown_machine::Effect;

use super::engine::Engine;
use super::node::GuestNode;
use crate::cocos::{Action, Cosine, Point};

impl Engine {
    /// Finds out which cosine `ParabolaTo` takes, by throwing `node`, which is at the origin and is
    /// put back. Imports would not tell, since other parts of the engine use both.
    pub fn cosine(&self, m: &mut Machine, node: &GuestNode) -> Result<Cosine> {
        // The control points are at a height of cos(60°) - cosf(60°), which is 0 only in floats.
        const COSF_OF_SIXTY: F32 = F32(0x3f00_000d);
        let end = Point::from([1.0, 0.0]);
        let throw = Action::ParabolaTo {
            duration: 1.0.into(),
            start: end,
            end,
            height: (-COSF_OF_SIXTY.get()).into(),
            angle: 60.0.into(),
        };
        let action = self.run(m, node, &throw)?;
        self.step(m, 0.0.into())?;
        self.step(m, 0.5.into())?;
        let level = m.read(node.position)?.y.get() == 0.0;
        self.cancel(m, node, action)?;
        self.release(m, action)?;
        node.place(m, Point::default(), F32::default())?;
        Ok(if level { Cosine::Float } else { Cosine::Double })
    }

    /// Finds the global from which `CCObject` numbers its instances. It is static, so a stripped
    /// library has no name for it: it is the first word that each new action raises by one.
    pub fn object_counter(&self, m: &mut Machine, node: &GuestNode) -> Result<Option<Ptr<u32>>> {
        let make_one = |m: &mut Machine| {
            let (duration, angle) = Default::default();
            let action = self.run(m, node, &Action::RotateBy { duration, angle })?;
            self.cancel(m, node, action)?;
            self.release(m, action)
        };
        let (mut effects, mut words) = (Vec::new(), Vec::new());
        m.ledger().start();
        make_one(m)?;
        m.ledger().take_effects(&mut effects);
        for effect in effects {
            if let Effect::Changed(bytes) = effect
                && bytes.end <= m.program().end()
            {
                let word = Ptr::<u32>::new(bytes.start & !3);
                words.push((word, m.read(word)?.wrapping_add(1)));
            }
        }
        make_one(m)?;
        words.retain(|&(word, raised)| m.read(word).is_ok_and(|value| value == raised));
        let words = words.into_iter().map(|(word, _)| word);
        Ok(words.min_by_key(|word| word.address()))
    }
}
