//! Plays one scenario for someone who wants to see it: both sides' values, and the guest's trace.

use super::comparison::Comparison;
use super::{ShowValues, TRACED_STEPS, trace_lines};
use crate::play::{Case, Tally, Watcher};
use crate::report::TimelineWriter;
use crate::scenario::Position;
use crate::scenario::shown;
use crate::side::Player;
use crate::values::Pairer;
use crate::{
    Cancel, Error, Event, Field, Observations, Report, Result, Scenario, Status, Timeline, Trace,
    View,
};

/// Compares `case`, and gives its report with the frames that `view` asks for.
pub(super) fn replay<E: Event>(
    comparison: &Comparison<E>,
    case: Case<E>,
    view: View,
) -> Result<Report> {
    let frames = case.scenario.frames().len();
    if let Some(frame) = view.frame.filter(|&frame| frame >= frames) {
        let last = frames - 1;
        return Err(Error::invalid(format!(
            "there is no frame {frame}: the last is {last}"
        )));
    }
    let ((seed, file), cancel) = (case.seed_and_file(), &comparison.options.cancel);
    let traced = (view.trace != Trace::Off).then(|| case.scenario.clone());
    let (mut pair, mut writer) = (comparison.pair()?, TimelineWriter::default());
    let mut keep = Showing::new(view.frame, |at: Position, event: &E, fields: &[Field]| {
        writer.push(at.frame, shown(event), fields, Vec::new());
    });
    let tally = Tally::play(&mut pair, case, &mut keep)?;
    drop(keep);
    let (mut timeline, report) = (writer.finish()?, comparison.conclude(&mut pair, tally));
    if let Some(scenario) = traced {
        timeline = with_trace(
            &timeline,
            &mut *pair.original,
            &scenario,
            view.trace,
            cancel,
        )?;
    }
    let status = match report.status {
        // The trace may be cut short.
        Status::Equal if cancel.is_raised() => Status::Interrupted,
        status => status,
    };
    Ok(Report {
        seed,
        file,
        status,
        timeline,
        ..report
    })
}

/// Plays `case` for a caller that wants every value but cannot keep them all.
pub(super) fn watch<E: Event>(
    comparison: &Comparison<E>,
    case: &Case<E>,
    show: &mut ShowValues,
) -> Result {
    let mut watcher = Showing::new(None, |at: Position, _: &E, fields: &[Field]| {
        show(at.frame, at.index, fields);
    });
    match comparison
        .pair()?
        .play_case(case, &mut watcher)?
        .interrupted
    {
        true => Err(Error::Interrupted),
        false => Ok(()),
    }
}

/// Shows the numbers after each event of one frame, or of all.
struct Showing<F> {
    frame: Option<usize>,
    show: F,
    pairer: Pairer,
}

impl<F> Showing<F> {
    fn new(frame: Option<usize>, show: F) -> Self {
        let pairer = Pairer::default();
        Self {
            frame,
            show,
            pairer,
        }
    }
}

impl<E, F: FnMut(Position, &E, &[Field])> Watcher<E> for Showing<F> {
    const PLAYS_ON: bool = true;

    fn after(&mut self, at: Position, event: &E, seen: [&Observations; 2]) {
        if self.frame.is_none_or(|frame| frame == at.frame) {
            (self.show)(at, event, self.pairer.pair(seen));
        }
    }
}

/// Adds the guest's trace to each step. That is a pass of its own, after the verdict, so tracing
/// cannot change a result. It lowers the machine's step limit.
fn with_trace<E>(
    timeline: &Timeline,
    original: &mut dyn Player<E>,
    scenario: &Scenario<E>,
    trace: Trace,
    cancel: &Cancel,
) -> Result<Timeline> {
    let frames = scenario.frames().enumerate();
    let mut events = frames.flat_map(|(frame, events)| events.iter().map(move |it| (frame, it)));
    let (mut writer, mut steps) = (TimelineWriter::default(), timeline.steps());
    let (nothing, mut is_playing) = (Observations::default(), original.start(scenario).is_ok());
    while let Some((shown, step)) = steps.next().map_err(Timeline::lost)? {
        let mut lines = Vec::new();
        while is_playing
            && !cancel.is_raised()
            && let Some((frame, event)) = events.next()
        {
            if let Some(machine) = original.machine().filter(|_| frame == shown) {
                machine.set_limit(TRACED_STEPS);
                machine.tracing().start();
                machine
                    .tracing()
                    .show_instructions(trace == Trace::Instructions);
            }
            let result = original.apply(event, &nothing);
            is_playing = result.is_ok();
            if let Some(machine) = original.machine().filter(|_| frame == shown) {
                lines = trace_lines(machine);
                machine.tracing().stop();
                if let Err(error) = result {
                    lines.extend(format!("the trace ends: {error}").lines().map(Into::into));
                }
                break;
            }
        }
        writer.push(shown, step.event.clone(), &step.fields, lines);
    }
    writer.finish()
}
