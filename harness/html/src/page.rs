//! Chooses what the page shows, and in which order.

use askama::Template;
use shakedown_diff::words::{counted, distance, grouped, plain};
use shakedown_diff::{Divergence, Field, Report, Scalar, Shrunk, Side, Source, Status};

use crate::axis::Axis;
use crate::calls::Calls;
use crate::chart::Plot;
use crate::coverage::Coverage;
use crate::plane::Trail;
use crate::samples::{MAX_SERIES, Samples, Track};
use crate::series::Series;

const MAX_CHARTS: usize = 48;
const MAX_PLANES: usize = 6;
/// Beside a failure, more charts of equal values than this start folded away.
const MAX_UNFOLDED: usize = 8;
/// The most rows of a list: events, constants or names.
const MAX_ROWS: usize = 200;
const LARGE_TICKS: u32 = 8;
const SMALL_TICKS: u32 = 5;

#[derive(Template)]
#[template(path = "page.html")]
pub(crate) struct Page<'a> {
    report: &'a Report,
    /// Why the curves may mislead.
    warnings: Vec<String>,
    /// The number that the report names: over all frames, and around its first difference.
    focus: Vec<Figure>,
    planes: Vec<Figure>,
    differing: Vec<Figure>,
    equal: Vec<Figure>,
    near_frames: [usize; 2],
    last_frame: usize,
    constants: Vec<&'a Track>,
    /// The numbers that change but have no chart.
    undrawn: Vec<&'a Track>,
    /// If there are any, they take the place of the curves.
    calls: Calls,
    coverage: Coverage<'a>,
}

struct Figure {
    name: String,
    remark: String,
    plot: Plot,
}

impl<'a> Page<'a> {
    /// `stopped` says why the scenario could not be played to its end again.
    pub fn new(
        report: &'a Report,
        samples: &'a Samples,
        calls: Calls,
        stopped: Option<String>,
    ) -> Self {
        let is_named = |track: &&Track| {
            (report.divergence.iter()).any(|divergence| divergence.field == track.series.name)
        };
        let (named, others): (Vec<_>, Vec<_>) = samples.tracks().iter().partition(is_named);
        let (mut drawn, constants): (Vec<_>, Vec<_>) = others
            .into_iter()
            .partition(|track| track.series.varies || track.series.differs_from.is_some());
        drawn.sort_by_key(|track| track.series.differs_from.unwrap_or(usize::MAX));
        let undrawn = drawn.split_off(drawn.len().min(MAX_CHARTS));
        let (differing, equal): (Vec<_>, Vec<_>) = drawn
            .into_iter()
            .partition(|track| track.series.differs_from.is_some());

        let frames = Axis::frames([0, samples.last_frame]);
        let site = report.site().map(|site| site.frame);
        let figure = |series: &Series, frames, ticks| Figure {
            name: series.name.clone(),
            remark: (series.differs_from)
                .map(|frame| format!("differs from frame {frame}"))
                .unwrap_or_default(),
            plot: Plot::of_series(series, frames, site, ticks),
        };
        let whole = |track: &Track, ticks| figure(&track.series, frames, ticks);
        let near = |track: &Track| match &track.near {
            Some(near) => figure(near, Axis::frames(samples.near_frames()), SMALL_TICKS),
            None => whole(track, SMALL_TICKS),
        };
        let named = named.into_iter().map(|track| whole(track, LARGE_TICKS));
        let close_up = samples.close_up.iter().filter_map(|series| {
            let (first, last) = (series.columns.first()?.frame, series.columns.last()?.frame);
            (last - first < samples.last_frame).then(|| Figure {
                remark: format!("frames {first} to {last}"),
                ..figure(series, Axis::frames([first, last]), LARGE_TICKS)
            })
        });
        Self {
            report,
            warnings: warnings(report, samples, stopped),
            focus: named.chain(close_up).collect(),
            planes: planes(samples),
            differing: differing.iter().map(|it| whole(it, SMALL_TICKS)).collect(),
            equal: equal.into_iter().map(near).collect(),
            near_frames: samples.near_frames(),
            last_frame: samples.last_frame,
            constants,
            undrawn,
            calls,
            coverage: Coverage::new(report),
        }
    }

    /// The verdict's class and its words.
    fn verdict(&self) -> (&'static str, &'static str) {
        match self.report.status {
            Status::Equal => ("equal", "Equal"),
            Status::Inconclusive => ("undecided", "Inconclusive"),
            Status::Diverged => ("diverged", "Diverged"),
            Status::Fault => ("fault", "Fault"),
            Status::Interrupted => ("undecided", "Interrupted"),
            Status::Empty => ("undecided", "Nothing compared"),
        }
    }

    fn distance(&self) -> Option<String> {
        let divergence = self.report.divergence.as_ref()?;
        distance(divergence.original?, divergence.port?)
    }

    /// The scenario that the curves are of.
    fn scenario(&self) -> String {
        (self.report.source()).map_or_else(String::new, |source| match source {
            Source::Seed(seed) => format!("seed {seed}"),
            file => file.to_string(),
        })
    }
}

fn sides(divergence: &Divergence) -> [(Side, Option<Scalar>); 2] {
    [
        (Side::Original, divergence.original),
        (Side::Port, divergence.port),
    ]
}

/// One side's value. Floats that differ have their bits too, since they may print alike.
fn shown(field: &Field, value: &Option<Scalar>) -> String {
    match value {
        Some(float @ (Scalar::F32(_) | Scalar::F64(_))) if field.differs() => {
            format!("{float} ({})", float.hex())
        }
        Some(value) => value.to_string(),
        None => "none".into(),
    }
}

fn size(shrunk: &Shrunk) -> String {
    let frames = counted(shrunk.frames as u64, "frame");
    format!("{frames}, {}", counted(shrunk.events as u64, "event"))
}

fn values(list: &[&Track]) -> String {
    counted(list.len() as u64, "value")
}

/// The first events of a shrunk scenario, each with its frame if it opens one.
fn rows(shrunk: &Shrunk) -> impl Iterator<Item = (Option<usize>, String)> {
    let frames = shrunk.scenario.iter().enumerate();
    let rows = frames.flat_map(|(frame, events)| {
        let events = events.iter().enumerate();
        events.map(move |(index, event)| ((index == 0).then_some(frame), plain(event)))
    });
    rows.take(MAX_ROWS)
}

fn planes(samples: &Samples) -> Vec<Figure> {
    let mut trails: Vec<_> = samples.trails().collect();
    trails.sort_by_cached_key(|trail| !trail.differs());
    let stretches = trails.into_iter().flat_map(Trail::stretches);
    let figures = stretches.take(MAX_PLANES).map(|stretch| {
        let [first, last] = stretch.frames();
        Figure {
            name: stretch.name.into(),
            remark: format!("in the plane, frames {first} to {last}"),
            plot: stretch.plot(),
        }
    });
    figures.collect()
}

fn warnings(report: &Report, samples: &Samples, stopped: Option<String>) -> Vec<String> {
    let reported = (report.divergence.as_ref()).map(|it| (it.site.frame, it.site.index));
    let mut warnings = Vec::new();
    if let Some(error) = stopped {
        warnings.push(format!(
            "The scenario could not be played again in full for the curves: {error}"
        ));
    } else if samples.first_difference != reported {
        let found = match samples.first_difference {
            Some((frame, _)) => format!("first differed in frame {frame}"),
            None => "did not differ".into(),
        };
        warnings.push(format!(
            "When the scenario was played again for the curves, the sides {found}. \
             The port, a hook or the suite is not repeatable."
        ));
    }
    if samples.overflowed {
        let most = grouped(MAX_SERIES as u64);
        warnings.push(format!("Only the first {most} values are followed."));
    }
    warnings
}
