//! Spreads a run's scenarios over threads, with the same result at any number of them.
//!
//! Workers take scenario numbers in rising order, and results are added up strictly in that
//! order, up to the first that is not equal. What a worker did beyond it is dropped.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use shakedown_machine::Coverage;

use crate::play::{Played, Player};
use crate::sides::Emulated;
use crate::{Error, Result, Scenario, Suite};

/// How far workers may run ahead of a slow scenario. It bounds the results held in memory.
const WINDOW: u64 = 256;

/// The sum of the scenarios played so far.
#[derive(Default)]
pub(crate) struct Tally {
    pub runs: u64,
    /// Its failure or interruption, if any, is that of the last scenario.
    pub played: Played,
    pub stats: BTreeMap<String, u64>,
    pub coverage: Coverage,
}

impl Tally {
    /// The tally of the one scenario that `original` has just played.
    pub fn of<S: Suite>(played: Played, original: &mut Emulated<S>) -> Self {
        let (stats, coverage) = (original.out.take_counts(), original.machine.take_coverage());
        Self {
            stats,
            coverage,
            ..Self::from(played)
        }
    }

    pub fn add(&mut self, next: Self) {
        self.runs += next.runs;
        self.played = Played {
            frames: self.played.frames + next.played.frames,
            values: self.played.values + next.played.values,
            ..next.played
        };
        for (name, count) in next.stats {
            *self.stats.entry(name).or_default() += count;
        }
        self.coverage.merge(&next.coverage);
    }
}

impl From<Played> for Tally {
    fn from(played: Played) -> Self {
        let finished = played.failure.is_some() || !played.interrupted;
        Self {
            runs: finished.into(),
            played,
            ..Self::default()
        }
    }
}

/// Plays the scenarios numbered `range`. The calling thread works too, with `original`.
pub(crate) fn run<S: Suite>(
    player: &mut Player<S>,
    original: &mut Emulated<S>,
    range: Range<u64>,
) -> Result<Tally> {
    let (options, planned) = (player.options, range.end - range.start);
    let jobs = options
        .jobs
        .unwrap_or_else(|| thread::available_parallelism().map_or(1, Into::into));
    let (program, model) = (&original.machine.program().clone(), player.model);
    let queue = &Queue {
        state: Mutex::new(State {
            added: range.start,
            untaken: range,
            waiting: BTreeMap::new(),
            sum: Ok(Tally::default()),
        }),
        moved: Condvar::new(),
    };
    thread::scope(|scope| {
        // More workers than the window would only wait.
        for _ in 1..planned.min(jobs as u64).min(WINDOW) {
            let mut player = player.with_model(model);
            scope.spawn(move || match player.emulate(program) {
                Ok(mut original) => queue.work(&mut player, &mut original, |_| {}),
                // The calling thread meets the same flag, and reports what was done.
                Err(Error::Interrupted) => {}
                Err(error) => queue.stop().sum = Err(error),
            });
        }
        queue.work(player, original, |done| {
            options.tell_progress(done, planned)
        });
    });
    std::mem::replace(&mut queue.lock().sum, Ok(Tally::default()))
}

struct Queue {
    state: Mutex<State>,
    moved: Condvar,
}

struct State {
    untaken: Range<u64>,
    /// The number of the next scenario to add to `sum`.
    added: u64,
    /// Results that came before their turn.
    waiting: BTreeMap<u64, Result<Tally>>,
    sum: Result<Tally>,
}

impl Queue {
    fn work<S: Suite>(
        &self,
        player: &mut Player<S>,
        original: &mut Emulated<S>,
        progress: impl Fn(u64),
    ) {
        let _stop_the_others = StopOnExit(self);
        let options = player.options;
        while let Some(number) = self.take() {
            let seed = options.seed.wrapping_add(number);
            let scenario = Scenario::draw(player.suite, seed, options.frames);
            let played = player.play(original, &scenario, &mut ());
            progress(self.hand_in(number, played.map(|played| Tally::of(played, original))));
        }
    }

    fn take(&self) -> Option<u64> {
        let ahead = |state: &mut State| {
            !state.untaken.is_empty() && state.untaken.start - state.added >= WINDOW
        };
        self.moved
            .wait_while(self.lock(), ahead)
            .unwrap_or_else(PoisonError::into_inner)
            .untaken
            .next()
    }

    /// Returns the number of scenarios added up so far.
    fn hand_in(&self, number: u64, result: Result<Tally>) -> u64 {
        let passed = result.as_ref().is_ok_and(|tally| tally.played.passed());
        let state = &mut *if passed { self.lock() } else { self.stop() };
        state.waiting.insert(number, result);
        while let Ok(sum) = &mut state.sum
            && sum.played.passed()
            && let Some(next) = state.waiting.remove(&state.added)
        {
            match next {
                Ok(next) => sum.add(next),
                Err(error) => state.sum = Err(error),
            }
            state.added += 1;
        }
        self.moved.notify_all();
        state.sum.as_ref().map_or(0, |sum| sum.runs)
    }

    /// Hands out no more scenarios.
    fn stop(&self) -> MutexGuard<'_, State> {
        let mut state = self.lock();
        state.untaken = 0..0;
        self.moved.notify_all();
        state
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Keeps the others from waiting for a worker whose suite panicked.
struct StopOnExit<'a>(&'a Queue);

impl Drop for StopOnExit<'_> {
    fn drop(&mut self) {
        drop(self.0.stop());
    }
}
