//! What happens in the field, in scenario files and as probe requests.

use serde::{Deserialize, Serialize};
use shakedown_diff::{Error, F32, Result};

use crate::camera::{self, Point, Shake, View};
use crate::probe::{Numbers, Probed, line, patterns};

/// One step of a scenario. After each, the whole state of the shake and of `rand` is compared.
///
/// At the start the main camera is active, the map is a town, and there is no player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Sets the state of `rand`.
    Seed(u64),
    /// The direct route: `cameraShake` with any four integers, and no range test.
    Shake(Shake),
    /// `cameraShockAbsorber`.
    Absorb,
    /// Moves the active camera, and calls `cameraSet`. Compares `eye` and `target`.
    Set(View),
    /// Does nothing.
    State,
    /// Moves or removes the player.
    Player(Option<Point>),
    /// Changes the map.
    Map(Bounds),
    /// Sets `camID`. Only camera 1 shakes.
    Camera(i16),
    /// An enemy's animation passes a note.
    Note(Note),
    /// A frame's effects. The original shakes as each fires, and the port after the last.
    Effects(Vec<Effect>),
    /// Something else in the battle calls `rand`. Compares `drawn`.
    Rand,
    /// `checkCameraShakeRange` in a scene of its own. Compares `in_range`.
    Range(Range),
    /// `ccTransPosW2P` and `ccTransPosP2W`, each on this point. Compares `relative` and `world`.
    Convert(Point),
    /// `sinf` and `cosf` of `DEG2RAD` of this angle. Compares `sin` and `cos`.
    Sine(i16),
    /// `atan2f(y, x)`, and `RAD2DEG` of that. Compares `radians` and `angle`.
    Atan2f([F32; 2]),
    /// Turns a point with libvu0's matrices. Compares `turned`.
    Turn {
        /// The angles about x, y and z, in that order.
        angles: [i16; 3],
        /// The point.
        point: Point,
    },
}

/// The edges of the map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The lowest x and y.
    pub min: [F32; 2],
    /// The highest x and y.
    pub max: [F32; 2],
}

/// A note, and the enemy that passes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// Where the enemy is.
    pub enemy: Point,
    /// 0x8002 asks for a shake.
    pub event: u32,
    /// The power of that shake.
    pub parameter: u32,
}

/// An effect that asks for a shake.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// Where it fires.
    pub position: Point,
    /// What it asks for.
    pub shake: Shake,
}

/// All that the range test reads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    /// The point to test.
    pub point: Point,
    /// The active camera.
    pub view: View,
    /// The player's position.
    pub player: Point,
    /// The map.
    pub map: Bounds,
}

impl Bounds {
    pub(super) const TOWN: Self = {
        let (low, high) = (F32((-24000_f32).to_bits()), F32(24000_f32.to_bits()));
        Self {
            min: [low; 2],
            max: [high; 2],
        }
    };

    /// Min x, min y, max x and max y, as both the game and a request order them.
    pub(super) fn floats(self) -> [F32; 4] {
        bytemuck::cast([self.min, self.max])
    }

    fn from_floats(floats: [F32; 4]) -> Self {
        let [min, max] = bytemuck::cast(floats);
        Self { min, max }
    }
}

impl Event {
    /// The same event of the suite `camera`, if that has it.
    pub(super) fn of_camera(&self) -> Option<camera::Event> {
        Some(match *self {
            Self::Seed(state) => camera::Event::Seed(state),
            Self::Shake(shake) => camera::Event::Shake(shake),
            Self::Absorb => camera::Event::Absorb,
            Self::Set(view) => camera::Event::Set(view),
            Self::State => camera::Event::State,
            _ => return None,
        })
    }
}

impl From<camera::Event> for Event {
    fn from(event: camera::Event) -> Self {
        match event {
            camera::Event::Seed(state) => Self::Seed(state),
            camera::Event::Shake(shake) => Self::Shake(shake),
            camera::Event::Absorb => Self::Absorb,
            camera::Event::Set(view) => Self::Set(view),
            camera::Event::State => Self::State,
        }
    }
}

impl Probed for Event {
    fn request(&self) -> String {
        match self {
            Self::Player(player) => line("player", player.iter().flat_map(|at| patterns(at))),
            Self::Map(map) => line("map", patterns(&map.floats())),
            Self::Camera(id) => line("camera", [id]),
            Self::Note(note) => {
                let rest = [note.event, note.parameter].map(i64::from);
                line("note", patterns(&note.enemy).chain(rest))
            }
            Self::Effects(effects) => {
                let numbers = effects.iter().flat_map(|effect| {
                    patterns(&effect.position).chain(effect.shake.arguments().map(i64::from))
                });
                line("effects", numbers)
            }
            Self::Rand => "rand".into(),
            Self::Range(range) => {
                let points = [range.point, range.view.eye, range.view.target, range.player];
                let floats = [points.as_flattened(), &range.map.floats()].concat();
                line("range", patterns(&floats))
            }
            Self::Convert(point) => line("convert", patterns(point)),
            Self::Sine(angle) => line("sine", [angle]),
            Self::Atan2f(sides) => line("atan2f", patterns(sides)),
            Self::Turn { angles, point } => {
                line("turn", patterns(point).chain(angles.map(i64::from)))
            }
            shared => shared
                .of_camera()
                .map_or_else(String::new, |it| it.request()),
        }
    }

    fn parse(word: &str, numbers: &Numbers) -> Result<Self> {
        Ok(match word {
            "player" if numbers.0.is_empty() => Self::Player(None),
            "player" => Self::Player(Some(numbers.floats()?)),
            "map" => Self::Map(Bounds::from_floats(numbers.floats()?)),
            "camera" => Self::Camera(numbers.integers::<_, 1>()?[0]),
            "note" => {
                let (enemy, [event, parameter]) = numbers.point_and()?;
                Self::Note(Note {
                    enemy,
                    event,
                    parameter,
                })
            }
            "effects" => Self::Effects(effects(numbers)?),
            "rand" => Self::Rand,
            "range" => {
                let [points @ .., min_x, min_y, max_x, max_y] = numbers.floats::<16>()?;
                let [point, eye, target, player] = bytemuck::cast(points);
                Self::Range(Range {
                    point,
                    view: View { eye, target },
                    player,
                    map: Bounds::from_floats([min_x, min_y, max_x, max_y]),
                })
            }
            "convert" => Self::Convert(numbers.floats()?),
            "sine" => Self::Sine(numbers.integers::<_, 1>()?[0]),
            "atan2f" => Self::Atan2f(numbers.floats()?),
            "turn" => {
                let (point, angles) = numbers.point_and()?;
                Self::Turn { angles, point }
            }
            _ => camera::Event::parse(word, numbers)?.into(),
        })
    }

    fn results(&self) -> &'static [&'static str] {
        match self {
            Self::Rand => &["drawn"],
            Self::Range(_) => &["in_range"],
            Self::Convert(_) => &["relative", "world"],
            Self::Sine(_) => &["sin", "cos"],
            Self::Atan2f(_) => &["radians", "angle"],
            Self::Turn { .. } => &["turned"],
            other => other.of_camera().map_or(&[], |event| event.results()),
        }
    }

    fn reply(&self, result: serde_json::Value) -> serde_json::Value {
        match self {
            Self::Range(_) => (result != 0).into(),
            _ => result,
        }
    }
}

fn effects(numbers: &Numbers) -> Result<Vec<Effect>> {
    let (effects, []) = numbers.0.as_chunks::<7>() else {
        let found = numbers.0.len();
        return Err(Error::invalid(format!(
            "it needs 7 numbers for each effect, and has {found}"
        )));
    };
    let effect = |words: &[&str; 7]| {
        let (position, arguments) = Numbers(words).point_and()?;
        Ok(Effect {
            position,
            shake: arguments.into(),
        })
    };
    effects.iter().map(effect).collect()
}
