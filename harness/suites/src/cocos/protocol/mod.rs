//! The probe protocol: a request is a whole scene, and the reply is the list of its frames.

mod hex;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use shakedown_diff::prelude::*;
use shakedown_diff::{Protocol, Replies, Served};

use self::hex::{Hex, digits, pattern};
use super::event::CosineName;
use super::names::{self, FIRST};
use super::{Action, Below, Cosine, Cue, Event, NODES, Point};

pub(super) struct WholeScenes;

/// Other keys, such as a name and the expected frames, are ignored.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "a scenario object")]
struct Request {
    position: Hex<Point>,
    rotation: Hex<F32>,
    rand_state: String,
    actions: Vec<TimedAction>,
    dt: Vec<Hex<F32>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    cues: Vec<TimedCue>,
    #[serde(default, skip_serializing_if = "is_double", with = "CosineName")]
    cosine: Cosine,
}

fn is_double(cosine: &Cosine) -> bool {
    *cosine == Cosine::Double
}

#[derive(Serialize, Deserialize)]
struct TimedAction {
    before_frame: usize,
    action: Hex<Action>,
}

#[derive(Serialize, Deserialize)]
struct TimedCue {
    before_frame: usize,
    cue: Hex<Cue>,
}

impl Request {
    fn new(position: Point, rotation: F32, rand_state: u64, cosine: Cosine) -> Self {
        Self {
            position: Hex(position),
            rotation: Hex(rotation),
            rand_state: format!("{rand_state:016x}"),
            actions: Vec::new(),
            dt: Vec::new(),
            cues: Vec::new(),
            cosine,
        }
    }

    fn add_cue(&mut self, cue: Cue) {
        let (before_frame, cue) = (self.dt.len(), Hex(cue));
        self.cues.push(TimedCue { before_frame, cue });
    }

    fn add_action(&mut self, action: Action) {
        if self.cues.is_empty() {
            let (before_frame, action) = (self.dt.len(), Hex(action));
            self.actions.push(TimedAction {
                before_frame,
                action,
            });
        } else {
            // A frame's `actions` come before its `cues`, so this keeps the order.
            let node = Below(0);
            self.add_cue(Cue::Run { node, action });
        }
    }

    fn line(mut self) -> Result<String> {
        // What no step follows has no effect, and a port need not expect it.
        let frames = self.dt.len();
        self.actions.retain(|timed| timed.before_frame < frames);
        self.cues.retain(|timed| timed.before_frame < frames);
        Ok(serde_json::to_string(&self)?)
    }
}

impl Protocol<Event> for WholeScenes {
    fn requests(&self, scenario: &Scenario<Event>) -> Result<Vec<String>> {
        let mut scenes = Vec::new();
        let mut scene = Request::new(Point::default(), F32::default(), 1, Cosine::default());
        for event in scenario.events() {
            match *event {
                Event::Library { cosine } => scene.cosine = cosine,
                Event::Scene {
                    position,
                    rotation,
                    rand_state,
                } => {
                    let next = Request::new(position, rotation, rand_state, scene.cosine);
                    scenes.push(std::mem::replace(&mut scene, next));
                }
                Event::Run(ref action) => scene.add_action(action.clone()),
                Event::Cue(ref cue) => scene.add_cue(cue.clone()),
                Event::Step { dt } => scene.dt.push(Hex(dt)),
            }
        }
        scenes.push(scene);
        scenes.retain(|scene| !scene.dt.is_empty());
        scenes.into_iter().map(Request::line).collect()
    }

    fn observations(&self, event: &Event, replies: &mut Replies) -> Result<Value> {
        match event {
            Event::Step { .. } => read_frame(&replies.item()?).ok_or_else(|| {
                Error::invalid(
                    "a frame should be [x, y, rotation, running actions], and from the first cue \
                     on also hold [x, y, rotation x, rotation y, running actions] for each other node",
                )
            }),
            _ => Ok(json!({})),
        }
    }

    fn answer(&self, request: &str, side: &mut dyn Served<Event>) -> Result<Value> {
        let request: Request = serde_json::from_str(request)?;
        let rand_state = pattern(&request.rand_state, 16)
            .ok_or_else(|| Error::invalid("`rand_state` should be 16 hex digits"))?;
        side.restart()?;
        let cosine = request.cosine;
        if !is_double(&cosine) {
            side.apply(&Event::Library { cosine })?;
        }
        side.apply(&Event::Scene {
            position: request.position.0,
            rotation: request.rotation.0,
            rand_state,
        })?;
        let runs =
            (request.actions.into_iter()).map(|it| (it.before_frame, Event::Run(it.action.0)));
        let cues = (request.cues.into_iter()).map(|it| (it.before_frame, Event::Cue(it.cue.0)));
        let mut events: Vec<_> = runs.chain(cues).collect();
        events.sort_by_key(|(frame, _)| *frame);
        let mut events = events.into_iter().peekable();
        let play = |(frame, Hex(dt))| {
            while let Some((_, event)) = events.next_if(|(before, _)| *before == frame) {
                side.apply(&event)?;
            }
            Ok(write_frame(&side.apply(&Event::Step { dt })?))
        };
        request.dt.into_iter().enumerate().map(play).collect()
    }

    fn omits(&self) -> &[&str] {
        &[FIRST.rotation_y, names::RAND_STATE]
    }

    fn optional(&self) -> Option<&'static str> {
        Some(names::OTHER_NODES)
    }
}

/// A step's observations as a frame of a reply.
fn write_frame(seen: &Value) -> Value {
    let hex = |bits: &Value| bits.as_u64().map(digits);
    let [x, y] = [0, 1].map(|axis| hex(&seen[FIRST.position][axis]));
    let mut frame = vec![json!(x), json!(y), json!(hex(&seen[FIRST.rotation_x]))];
    frame.push(seen[FIRST.running].clone());
    for names in &names::of_nodes(true)[1..] {
        if let Some(position) = seen.get(names.position) {
            let (rotation_x, rotation_y) = (&seen[names.rotation_x], &seen[names.rotation_y]);
            let [a, b, c, d] = [&position[0], &position[1], rotation_x, rotation_y].map(hex);
            frame.push(json!([a, b, c, d, seen[names.running]]));
        }
    }
    frame.into()
}

/// The reverse of [`write_frame`].
fn read_frame(frame: &Value) -> Option<Value> {
    let ([x, y, rotation, running], others) = frame.as_array()?.split_first_chunk()?;
    if ![0, NODES - 1].contains(&others.len()) {
        return None;
    }
    let mut seen = Map::new();
    let mut add = |name: &str, value: &Value| seen.insert(name.into(), value.clone());
    add(FIRST.position, &json!([x, y]));
    add(FIRST.rotation_x, rotation);
    add(FIRST.running, running);
    for (other, names) in others.iter().zip(&names::of_nodes(true)[1..]) {
        let [x, y, rotation_x, rotation_y, running] = other.as_array()?.as_slice() else {
            return None;
        };
        add(names.position, &json!([x, y]));
        add(names.rotation_x, rotation_x);
        add(names.rotation_y, rotation_y);
        add(names.running, running);
    }
    Some(seen.into())
}
