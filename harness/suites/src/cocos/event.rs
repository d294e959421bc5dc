//! What can happen to the nodes.

use serde::{Deserialize, Serialize};
use shakedown_diff::F32;

use super::action::check_place;
use super::{Action, Cosine, Point};

/// The number of nodes.
pub const NODES: usize = 3;

/// How many of a node's last actions can be cancelled one by one.
pub const REACH: usize = 4;

/// Something that happens. Times are in seconds, and angles in degrees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Tells the port what the suite found out about the library. It is in no scenario.
    Library {
        /// The cosine that `ParabolaTo` takes.
        #[serde(with = "CosineName")]
        cosine: Cosine,
    },
    /// Cancels every action, undoes every cue, and begins afresh.
    Scene {
        /// Where the first node is put.
        position: Point,
        /// Both of its rotations.
        rotation: F32,
        /// The state of newlib's `rand`.
        rand_state: u64,
    },
    /// Creates an action, and runs it on the first node.
    Run(Action),
    /// Anything else that a game does between frames. After it, a scene compares all its nodes.
    Cue(Cue),
    /// Advances the scheduler. Only this event is followed by a comparison.
    Step {
        /// The time since the last step.
        dt: F32,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Cosine", rename_all = "snake_case")]
pub(super) enum CosineName {
    Double,
    Float,
}

/// A call on one of the nodes, or on the scheduler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are the calls' parameters")]
pub enum Cue {
    /// Sets the position and both rotations, under whatever is running.
    Place {
        node: Below<NODES>,
        position: Point,
        rotation: F32,
    },
    /// `runAction`.
    Run { node: Below<NODES>, action: Action },
    /// `stopAction`, for the action after which the node was given `later` more in this scene.
    /// That action may have ended, or there may be none.
    Cancel {
        node: Below<NODES>,
        later: Below<REACH>,
    },
    /// `stopAllActions`.
    CancelAll { node: Below<NODES> },
    /// `pauseSchedulerAndActions`.
    Pause { node: Below<NODES> },
    /// `resumeSchedulerAndActions`.
    Resume { node: Below<NODES> },
    /// `onEnter`.
    Enter { node: Below<NODES> },
    /// `onExit`.
    Exit { node: Below<NODES> },
    /// `CCScheduler::setTimeScale`.
    TimeScale { scale: F32 },
}

/// A number from 0 to `N - 1`. No file or request can hold another, so it is safe as an index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "usize")]
pub struct Below<const N: usize>(pub(super) usize);

impl<const N: usize> Below<N> {
    /// The number.
    pub fn get(self) -> usize {
        self.0
    }
}

impl<const N: usize> TryFrom<usize> for Below<N> {
    type Error = String;

    fn try_from(number: usize) -> Result<Self, String> {
        (number < N)
            .then_some(Self(number))
            .ok_or_else(|| format!("expected a number from 0 to {}, found {number}", N - 1))
    }
}

impl Event {
    /// Refuses what would turn a node's position or rotation into a NaN. No time can.
    pub(super) fn validate(&self) -> Result<(), String> {
        match *self {
            Self::Library { .. } => Err("`library` is for the suite to find out".into()),
            Self::Scene {
                position, rotation, ..
            }
            | Self::Cue(Cue::Place {
                position, rotation, ..
            }) => check_place(position, rotation),
            Self::Run(ref action) | Self::Cue(Cue::Run { ref action, .. }) => action.validate(),
            Self::Cue(_) | Self::Step { .. } => Ok(()),
        }
    }
}
