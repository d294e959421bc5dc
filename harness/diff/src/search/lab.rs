//! Plays the tapes that the strategies think of, and keeps the books.

use rand::SeedableRng;
use shakedown_machine::{Comparison, Coverage};

use super::corpus::{Corpus, Entry};
use super::stage::{Outcome, Stage};
use super::tracer::{Aspect, Log, Tracer, Turn};
use crate::scenario::knob::Knob;
use crate::scenario::{Choice, Tape};
use crate::{Error, Random};

/// What each thing costs, in guest instructions that take about as long.
const DRAW_COST: u64 = 25;
const PLAY_COST: u64 = 25;
const EVENT_COST: u64 = 25;
const HOOK_COST: u64 = 15;
const VALUES_PER_INSTRUCTION: u64 = 2;
const FRAME_COST: u64 = 5;
const CHOICE_COST: u64 = 3;

/// Why the search ends.
pub(super) enum End {
    /// The work is done.
    Spent,
    /// A scenario failed, or was interrupted.
    Stopped,
    Error(Error),
}

pub(super) type Step<T = ()> = Result<T, End>;

pub(super) struct Lab<'s> {
    pub stage: &'s mut dyn Stage,
    /// The search's own decisions.
    pub random: Random,
    /// Where a generator gets the choices that its tape lacks.
    pub seed: u64,
    /// The most frames that a scenario may have.
    pub frames: usize,
    pub work: u64,
    pub budget: u64,
    /// The work that a frame usually takes, which is at least 1.
    pub frame_cost: u64,
    pub corpus: Corpus,
    /// How many scenarios have reached code or state that was new.
    pub advances: u64,
}

/// What one scenario showed.
#[derive(Default)]
pub(super) struct Trial {
    /// The choices that the generator made. It is empty if the scenario was refused.
    pub tape: Tape,
    pub logged: Vec<(Turn, Comparison)>,
    pub has_news: bool,
}

fn cost_of_drawing(tape: &Tape) -> u64 {
    let choices: usize = tape.iter().map(Vec::len).sum();
    DRAW_COST + FRAME_COST * tape.len() as u64 + CHOICE_COST * choices as u64
}

impl<'s> Lab<'s> {
    pub fn new(stage: &'s mut dyn Stage, seed: u64, frames: usize, seeded: &Coverage) -> Self {
        let machine = stage.machine();
        let tracer = Tracer::new(machine.inspect().stack(), seeded);
        machine.tracing().observe(Box::new(tracer));
        Self {
            stage,
            random: Random::seed_from_u64(!seed),
            seed,
            frames,
            work: 0,
            budget: u64::MAX,
            frame_cost: 1,
            corpus: Corpus::default(),
            advances: 0,
        }
    }

    pub fn tracer(&mut self) -> &mut Tracer {
        let tracer = self.stage.machine().tracing().observer_mut();
        tracer.expect("only the search observes this machine")
    }

    pub fn knob(&mut self, tape: &[Vec<Choice>], place: (usize, usize)) -> Knob {
        Knob::learn(tape, place, |mut tape| {
            self.work += cost_of_drawing(&tape);
            self.stage.numbers(self.seed, &mut tape)
        })
    }

    /// Plays what the generator makes of `tape`.
    pub fn play(&mut self, mut tape: Tape, log: Log) -> Step<Trial> {
        if self.work >= self.budget {
            return Err(End::Spent);
        }
        let affordable = (self.budget - self.work) / self.frame_cost;
        tape.truncate(affordable.clamp(1, self.frames as u64) as usize);
        self.tracer().log = log;
        let outcome = self.stage.play(self.seed, &mut tape).map_err(End::Error)?;
        self.work += cost_of_drawing(&tape);
        self.work += HOOK_COST * std::mem::take(&mut self.tracer().hooks);
        let tracer = self.tracer();
        let (news, logged) = (
            std::mem::take(&mut tracer.news),
            std::mem::take(&mut tracer.logged),
        );
        self.work += match outcome {
            Outcome::Refused => return Ok(Trial::default()),
            Outcome::Equal {
                events,
                instructions,
                values,
            } => PLAY_COST + EVENT_COST * events + instructions + values / VALUES_PER_INSTRUCTION,
            Outcome::Stopped => return Err(End::Stopped),
        };
        self.corpus.add(&tape, &news);
        self.advances += u64::from(news.iter().any(|it| it.is_first));
        Ok(Trial {
            tape,
            logged,
            has_news: !news.is_empty(),
        })
    }

    /// The entry's tape, without the frames that its goal does not need.
    pub fn trimmed(&mut self, entry: &Entry) -> Step<Tape> {
        let mut tape = entry.tape().to_vec();
        let frames = tape.len();
        if entry.is_trimmed || frames == 1 {
            return Ok(tape);
        }
        // The first frame often sets a start state, and the last few do the rest.
        let tails = (0..)
            .map(|power| 1 << power)
            .take_while(|&tail| tail < frames - 1);
        for kept in std::iter::once((0, 1)).chain(tails.map(|tail| (1, tail))) {
            if self.reaches_without(entry, &mut tape, kept.0..frames - kept.1)? {
                break;
            }
        }
        // A goal that takes many frames is as likely to need them all.
        let is_cheap = |tape: &Tape| match entry.goal.aspect {
            Aspect::Below | Aspect::Above if entry.distance > 1 => tape.len() <= 9,
            _ => tape.len() <= 33,
        };
        let mut length = tape.len() / 2;
        while length > 0 && tape.len() > 2 && is_cheap(&tape) {
            let mut start = 0;
            while start + length < tape.len() {
                if !self.reaches_without(entry, &mut tape, start..start + length)? {
                    start += length;
                }
            }
            length /= 2;
        }
        self.corpus.shorten(entry, &tape);
        Ok(tape)
    }

    /// Drops some frames of `tape`, if the entry's goal is reached without them.
    fn reaches_without(
        &mut self,
        entry: &Entry,
        tape: &mut Tape,
        frames: std::ops::Range<usize>,
    ) -> Step<bool> {
        let shorter = [&tape[..frames.start], &tape[frames.end..]].concat();
        self.tracer().wanted = Some((entry.goal, entry.distance));
        let trial = self.play(shorter, Log::Nothing);
        let is_reached = self.tracer().wanted.take().is_none();
        let shorter = trial?.tape;
        if is_reached && !shorter.is_empty() {
            *tape = shorter;
            return Ok(true);
        }
        Ok(false)
    }
}
