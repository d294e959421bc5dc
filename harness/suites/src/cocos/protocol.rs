//! The probe protocol: a request is a whole scene, and the reply is the list of its frames.
//!
//! Every float on the wire is its bit pattern, as 8 hex digits.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};
use shakedown_diff::prelude::*;
use shakedown_diff::{Protocol, Replies, Served};

use super::{Action, Event, Point, names};

pub(super) struct WholeScenes;

/// Other keys, such as a name and the expected frames, are ignored.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "a scenario object")]
struct Request {
    position: Hex<Point>,
    rotation: Hex<F32>,
    rand_state: String,
    actions: Vec<Timed>,
    dt: Vec<Hex<F32>>,
}

#[derive(Serialize, Deserialize)]
struct Timed {
    before_frame: usize,
    action: Hex<Action>,
}

impl Request {
    fn new(position: Point, rotation: F32, rand_state: u64) -> Self {
        Self {
            position: Hex(position),
            rotation: Hex(rotation),
            rand_state: format!("{rand_state:016x}"),
            actions: Vec::new(),
            dt: Vec::new(),
        }
    }
}

impl Protocol<Event> for WholeScenes {
    fn requests(&self, scenario: &Scenario<Event>) -> Result<Vec<String>> {
        let mut scenes = Vec::new();
        let mut scene = Request::new(Point::default(), F32::default(), 1);
        for event in scenario.events() {
            match *event {
                Event::Scene {
                    position,
                    rotation,
                    rand_state,
                } => {
                    let next = Request::new(position, rotation, rand_state);
                    scenes.push(std::mem::replace(&mut scene, next));
                }
                Event::Run(ref action) => scene.actions.push(Timed {
                    before_frame: scene.dt.len(),
                    action: Hex(action.clone()),
                }),
                Event::Step { dt } => scene.dt.push(Hex(dt)),
            }
        }
        scenes.push(scene);
        // What no step follows has no effect, and a port need not expect it.
        scenes.retain(|scene| !scene.dt.is_empty());
        let line = |mut scene: Request| {
            scene
                .actions
                .retain(|timed| timed.before_frame < scene.dt.len());
            Ok(serde_json::to_string(&scene)?)
        };
        scenes.into_iter().map(line).collect()
    }

    fn observations(&self, event: &Event, replies: &mut Replies) -> Result<Value> {
        if !matches!(event, Event::Step { .. }) {
            return Ok(json!({}));
        }
        match replies.item()?.as_array().map(Vec::as_slice) {
            Some([x, y, rotation, running]) => Ok(json!({
                names::POSITION: [x, y],
                names::ROTATION_X: rotation,
                names::RUNNING: running,
            })),
            _ => Err(Error::invalid(
                "a frame should be [x, y, rotation, running actions]",
            )),
        }
    }

    fn answer(&self, request: &str, side: &mut dyn Served<Event>) -> Result<Value> {
        let mut request: Request = serde_json::from_str(request)?;
        let rand_state = pattern(&request.rand_state, 16)
            .ok_or_else(|| Error::invalid("`rand_state` should be 16 hex digits"))?;
        side.restart()?;
        side.apply(&Event::Scene {
            position: request.position.0,
            rotation: request.rotation.0,
            rand_state,
        })?;
        request.actions.sort_by_key(|timed| timed.before_frame);
        let mut actions = request.actions.into_iter().peekable();
        let play = |(frame, Hex(dt))| {
            while let Some(timed) = actions.next_if(|timed| timed.before_frame == frame) {
                side.apply(&Event::Run(timed.action.0))?;
            }
            let seen = side.apply(&Event::Step { dt })?;
            let position = &seen[names::POSITION];
            let [x, y, rotation] = [&position[0], &position[1], &seen[names::ROTATION_X]]
                .map(|bits| bits.as_u64().map(digits));
            Ok(json!([x, y, rotation, seen[names::RUNNING]]))
        };
        request.dt.into_iter().enumerate().map(play).collect()
    }

    fn omits(&self) -> &[&str] {
        &[names::ROTATION_Y, names::RAND_STATE]
    }
}

/// A value made of floats, in its usual JSON form but for their spelling.
struct Hex<T>(T);

impl<T: Serialize> Serialize for Hex<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let to_hex = |float: &Value| Ok(digits(F32::deserialize(float)?.0.into()).into());
        serde_json::to_value(&self.0)
            .and_then(|value| respell(value, &to_hex))
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Hex<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let from_hex = |float: &Value| match float.as_str().and_then(|text| pattern(text, 8)) {
            Some(bits) => serde_json::to_value(F32(bits as u32)),
            None => Err(serde_json::Error::custom(format_args!(
                "expected a float as a string of 8 hex digits, found {float}"
            ))),
        };
        respell(Value::deserialize(deserializer)?, &from_hex)
            .and_then(serde_json::from_value)
            .map(Self)
            .map_err(D::Error::custom)
    }
}

/// Rewrites every float, which is every leaf but an action's `type`.
fn respell(
    value: Value,
    spell: &impl Fn(&Value) -> serde_json::Result<Value>,
) -> serde_json::Result<Value> {
    match value {
        Value::Array(items) => items.into_iter().map(|item| respell(item, spell)).collect(),
        Value::Object(fields) => (fields.into_iter())
            .map(|(key, field)| match &*key {
                "type" => Ok((key, field)),
                _ => Ok((key, respell(field, spell)?)),
            })
            .collect(),
        float => spell(&float),
    }
}

fn digits(bits: u64) -> String {
    format!("{bits:08x}")
}

fn pattern(text: &str, digits: usize) -> Option<u64> {
    let well_formed = text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    u64::from_str_radix(text, 16).ok().filter(|_| well_formed)
}
