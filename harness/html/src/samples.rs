//! Keeps what the page shows of a scenario while it is played.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use shakedown_diff::{Field, Report};

use crate::plane::{self, Trail};
use crate::series::Series;

/// The most numbers that are followed, besides the one that the report names.
pub(crate) const MAX_SERIES: usize = 2000;
const CLOSE_UP_FRAMES: usize = 25;
/// Paths and equal values are drawn over this many frames. More would be a solid block.
pub(crate) const NEAR_FRAMES: usize = 1000;

pub(crate) struct Samples<'a> {
    report: &'a Report,
    tracks: Vec<Track>,
    by_name: HashMap<String, usize>,
    /// The number that the report names, in the frames around its first difference.
    pub close_up: Option<Series>,
    /// Whether some numbers were not followed.
    pub overflowed: bool,
    /// The frame and index of the first event after which anything differed.
    pub first_difference: Option<(usize, usize)>,
    pub last_frame: usize,
}

/// What is kept of one number.
pub(crate) struct Track {
    pub series: Series,
    /// Its part in the frames near the failure, or else near the start.
    pub near: Option<Series>,
    /// The track that came next the last time. Checking that saves hashing every name.
    next: usize,
    /// For the `x` of a point in the plane.
    trail: Option<Trail>,
}

impl<'a> Samples<'a> {
    pub fn new(report: &'a Report) -> Self {
        Self {
            report,
            tracks: Vec::new(),
            by_name: HashMap::new(),
            close_up: None,
            overflowed: false,
            first_difference: None,
            last_frame: 0,
        }
    }

    /// Adds what the sides observed after one event.
    pub fn add(&mut self, frame: usize, index: usize, fields: &[Field]) {
        self.last_frame = frame;
        let site = self.report.site();
        let is_site = site.is_some_and(|site| (site.frame, site.index) == (frame, index));
        // A port that faulted observed nothing, which is not a difference. A wrong port may well
        // fault after its first difference.
        let may_fault = is_site && self.report.fault.is_some() || self.first_difference.is_some();
        if may_fault && fields.iter().all(|field| field.port.is_none()) {
            return;
        }
        let in_close_up = self.window(CLOSE_UP_FRAMES).contains(&frame);
        let is_near = self.window(NEAR_FRAMES).contains(&frame);
        let mut previous = None;
        for (position, field) in fields.iter().enumerate() {
            if field.differs() {
                self.first_difference.get_or_insert((frame, index));
            }
            if in_close_up && self.is_named(field) {
                let close_up = self.close_up.get_or_insert_with(|| Series::new(field));
                close_up.add(frame, field);
            }
            let Some(number) = self.find(fields, position, previous) else {
                self.overflowed = true;
                continue;
            };
            previous = Some(number);
            let track = &mut self.tracks[number];
            track.series.add(frame, field);
            if !is_near {
                continue;
            }
            let near = track.near.get_or_insert_with(|| Series::new(field));
            near.add(frame, field);
            if let Some(trail) = &mut track.trail
                && let Some(y) = fields.get(position + 1)
            {
                trail.add(frame, field, y, is_site);
            }
        }
    }

    /// So many frames around the failure, or else from the start.
    fn window(&self, frames: usize) -> RangeInclusive<usize> {
        let middle = self.report.site().map_or(0, |site| site.frame);
        let start = middle.saturating_sub(frames / 2);
        start..=start + frames - 1
    }

    fn is_named(&self, field: &Field) -> bool {
        (self.report.divergence.iter()).any(|divergence| divergence.field == field.name)
    }

    /// The number of the field's track, which is started if it is new and there is room.
    fn find(&mut self, fields: &[Field], at: usize, previous: Option<usize>) -> Option<usize> {
        let field = &fields[at];
        let guess = previous.map(|previous| self.tracks[previous].next);
        if guess.is_some_and(|guess| self.tracks[guess].series.name == field.name) {
            return guess;
        }
        let number = match self.by_name.get(&field.name) {
            Some(&number) => number,
            None if self.tracks.len() >= MAX_SERIES && !self.is_named(field) => return None,
            None => {
                self.by_name.insert(field.name.clone(), self.tracks.len());
                self.tracks.push(Track {
                    series: Series::new(field),
                    near: None,
                    next: 0,
                    trail: plane::point_at(fields, at).map(Trail::new),
                });
                self.tracks.len() - 1
            }
        };
        if let Some(previous) = previous {
            self.tracks[previous].next = number;
        }
        Some(number)
    }

    /// In the order in which they were first observed.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The first and the last frame of the tracks' near parts.
    pub fn near_frames(&self) -> [usize; 2] {
        let (first, last) = self.window(NEAR_FRAMES).into_inner();
        [first, last].map(|frame| frame.min(self.last_frame))
    }

    pub fn trails(&self) -> impl Iterator<Item = &Trail> {
        self.tracks.iter().filter_map(|track| track.trail.as_ref())
    }
}
