//! What happens to the camera, in scenario files and as probe requests.

use serde::{Deserialize, Serialize};
use shakedown_diff::{F32, Result};

use crate::probe::{Numbers, Probed, STATE, line, patterns};

/// x, y and z. Both sides add a w of 1.
pub type Point = [F32; 3];

/// One step of a scenario. After each, the whole state of the shake and of `rand` is compared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Sets the state of `rand`.
    Seed(u64),
    /// `cameraShake`.
    Shake(Shake),
    /// `cameraShockAbsorber`.
    Absorb,
    /// `cameraSet` on this camera. The shaken `eye` and `target` are compared too.
    Set(View),
    /// Does nothing.
    State,
}

/// The arguments of `cameraShake`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shake {
    /// The index of the force.
    pub power: i32,
    /// The index of the period.
    pub cycle: i32,
    /// The length in frames.
    pub time: i32,
    /// The kind of direction.
    pub dirc: i32,
}

/// A camera before it is shaken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// Its position.
    pub eye: Point,
    /// The point it looks at.
    pub target: Point,
}

impl Shake {
    /// The arguments in order.
    pub fn arguments(self) -> [i32; 4] {
        [self.power, self.cycle, self.time, self.dirc]
    }
}

impl From<[i32; 4]> for Shake {
    fn from([power, cycle, time, dirc]: [i32; 4]) -> Self {
        Self {
            power,
            cycle,
            time,
            dirc,
        }
    }
}

impl Probed for Event {
    fn request(&self) -> String {
        match *self {
            Self::Seed(state) => line("seed", [state]),
            Self::Shake(shake) => line("shake", shake.arguments()),
            Self::Absorb => "absorb".into(),
            Self::Set(View { eye, target }) => line("set", patterns([eye, target].as_flattened())),
            Self::State => STATE.into(),
        }
    }

    fn parse(word: &str, numbers: &Numbers) -> Result<Self> {
        Ok(match word {
            "seed" => Self::Seed(numbers.integers::<_, 1>()?[0]),
            "shake" => Self::Shake(numbers.integers()?.into()),
            "absorb" => Self::Absorb,
            "set" => {
                let [eye, target] = bytemuck::cast(numbers.floats::<6>()?);
                Self::Set(View { eye, target })
            }
            _ => Self::State,
        })
    }

    fn results(&self) -> &'static [&'static str] {
        match self {
            Self::Set(_) => &["eye", "target"],
            _ => &[],
        }
    }
}
