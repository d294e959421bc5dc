//! Changes tapes at random, which finds what lies a few frames or a lucky draw past a known goal.

use rand::RngExt;

use crate::Random;
use crate::scenario::{Choice, Tape};

/// Changes `tape` in a few ways. It may borrow frames from `other`. An empty frame is drawn afresh.
pub(super) fn mutate(tape: &mut Tape, other: &[Vec<Choice>], random: &mut Random) {
    if tape.is_empty() {
        tape.push(Vec::new());
    }
    for _ in 0..random.random_range(1..=3) {
        let (frames, longest) = (tape.len(), 1 << random.random_range(0..6));
        let (frame, count) = (
            random.random_range(0..frames),
            random.random_range(1..=longest),
        );
        match random.random_range(0..10) {
            0 if random.random_ratio(1, 4) => {
                let held = tape[frames - 1].clone();
                tape.resize(frames + 10 * longest, held);
            }
            0..3 => tape.resize(frames + count, Vec::new()),
            // What made progress once may well make more.
            3 | 4 => {
                let period = random.random_range(1..=frames.min(3));
                let again = tape[frames - period..].to_vec();
                tape.extend(
                    again
                        .into_iter()
                        .cycle()
                        .take(count.max(period) + frames / 2),
                );
            }
            5 => tape.extend_from_slice(&other[other.len().saturating_sub(count)..]),
            6 => tape.insert(frame, other.last().cloned().unwrap_or_default()),
            7 => change(&mut tape[frame], random),
            _ => change(&mut tape[frames - 1], random),
        }
    }
}

/// Changes one choice.
pub(super) fn change(choices: &mut [Choice], random: &mut Random) {
    if choices.is_empty() {
        return;
    }
    let [at, another] = [(); 2].map(|()| random.random_range(0..choices.len()));
    let Choice { value, most } = choices[at];
    choices[at].value = match random.random_range(0..8) {
        0 => 0,
        1 => most,
        2 if choices[another].most == most => choices[another].value,
        3 => (value ^ 1 << random.random_range(0..=most.max(1).ilog2())).min(most),
        _ => random.random_range(0..=most),
    };
}
