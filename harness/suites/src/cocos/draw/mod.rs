//! Draws scenarios: a row of scenes, each with its own kind of time.

mod actions;

use shakedown_diff::prelude::*;

use self::actions::{Tempo, leaf, number, point};
use super::{Action, Below, Cue, Event, NODES, REACH};
use crate::pick;

/// What a scene is about.
#[derive(Clone, Copy)]
enum Plot {
    /// Actions on the first node.
    Solo(Tempo),
    /// Actions on all nodes, among the other cues.
    Crowd(Tempo),
    /// Two frames of running backwards, after a beginning that chance would hardly draw.
    Interlude,
}

/// Scenes are short enough that stacked curves cannot fling a node to infinity.
pub(super) fn generator() -> impl FnMut(&mut Random, usize, &mut Vec<Event>) {
    let mut plot = Plot::Interlude;
    // The frames at which the scene ends, and at which its actions should have.
    let (mut scene_end, mut busy_until) = (0, 0);
    move |random, frame, events| {
        if frame == scene_end {
            let frames;
            (plot, frames) = begin(random, frame == 0, events);
            (scene_end, busy_until) = (frame + frames, frame);
        }
        let dt = match plot {
            Plot::Solo(tempo) => {
                while random.random_ratio(if frame < busy_until { 1 } else { 16 }, 20) {
                    let (action, frames) = tempo.action(random);
                    busy_until = busy_until.max(frame + frames);
                    events.push(Event::Run(action));
                }
                tempo.dt(random)
            }
            Plot::Crowd(tempo) => {
                while random.random_ratio(1, 4) {
                    cues(random, tempo, events);
                }
                tempo.dt(random)
            }
            Plot::Interlude => random.random_range(-1.0..0.0).into(),
        };
        events.push(Event::Step { dt });
    }
}

/// Begins a scene, and says how many frames it has. The first is a solo, so that even a short run
/// is busy, and compares something with a port that takes no cues.
fn begin(random: &mut Random, first: bool, events: &mut Vec<Event>) -> (Plot, usize) {
    if !first && random.random_ratio(1, 3) {
        events.extend(interlude(random));
        return (Plot::Interlude, 2);
    }
    let frames = random.random_range(30..=150);
    let (position, rotation) = (point(random), number(random, 360.0));
    events.push(Event::Scene {
        position,
        rotation,
        rand_state: random.random(),
    });
    let tempo = Tempo::draw(random);
    if first || random.random() {
        return (Plot::Solo(tempo), frames);
    }
    for node in (0..NODES).map(Below) {
        events.extend([place(random, node), run(random, tempo, node)].map(Event::Cue));
    }
    (Plot::Crowd(tempo), frames)
}

fn interlude(random: &mut Random) -> [Event; 2] {
    let scene = Event::Scene {
        position: point(random),
        rotation: (-0.0).into(),
        rand_state: random.random(),
    };
    let action = if random.random() {
        // Running backwards makes the progress -0, and its sign shows in the rotation.
        Action::RotateBy {
            duration: f32::INFINITY.into(),
            angle: number(random, 720.0),
        }
    } else {
        // A child of negative duration is done at once. Only an action that never ends can show it
        // a second frame, and only a NaN can lie around negative durations without padding them.
        let [longer, shorter] = [-1.0..0.0, -3.0..-1.0].map(|range| random.random_range(range));
        let [endless, longer, shorter] =
            [f32::NAN, longer, shorter].map(|duration| Box::new(leaf(random, duration.into())));
        Action::Spawn {
            first: endless,
            second: Box::new(Action::Spawn {
                first: longer,
                second: shorter,
            }),
        }
    };
    [scene, Event::Run(action)]
}

/// A few cues for one node. What one does often depends on the one before it.
fn cues(random: &mut Random, tempo: Tempo, events: &mut Vec<Event>) {
    let node = Below(random.random_range(0..NODES));
    for _ in 0..random.random_range(1..=3) {
        // More cues wake a node than make it wait, so that most frames have movement.
        events.push(Event::Cue(match random.random_range(0..28) {
            0..8 => run(random, tempo, node),
            8..12 => {
                let later = Below(random.random_range(0..REACH));
                Cue::Cancel { node, later }
            }
            12..15 => Cue::CancelAll { node },
            15..18 => Cue::Pause { node },
            18..21 => Cue::Resume { node },
            21..23 => Cue::Exit { node },
            23..26 => Cue::Enter { node },
            26 => place(random, node),
            _ => {
                let any = random.random_range(0.1..3.0);
                let scale = pick(random, [0.0, -1.0, 0.5, 1.0, 2.0, any, any, any]).into();
                Cue::TimeScale { scale }
            }
        }));
    }
}

fn place(random: &mut Random, node: Below<NODES>) -> Cue {
    Cue::Place {
        node,
        position: point(random),
        rotation: number(random, 360.0),
    }
}

fn run(random: &mut Random, tempo: Tempo, node: Below<NODES>) -> Cue {
    let (action, _) = tempo.action(random);
    Cue::Run { node, action }
}
