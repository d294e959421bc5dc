//! A replay, frame by frame. A long one is kept in a temporary file, and read a step at a time.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use serde::ser::{Error as _, SerializeSeq};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use tempfile::SpooledTempFile;

use super::Field;
use crate::{Error, Result, Scalar};

/// How many bytes of a timeline stay in memory.
const IN_MEMORY: usize = 1 << 20;

/// One frame of a replay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame<Steps = Vec<Step>> {
    /// Its number, counting from 0.
    pub frame: usize,
    /// Its events, in order.
    pub steps: Steps,
}

/// One event of a replay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The event.
    pub event: Value,
    /// Every number that was observed after it.
    pub fields: Vec<Field>,
    /// On request, the guest's calls and instructions, a line each, indented by call depth.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<String>,
}

/// The frames of a replay with both sides' values. In JSON it is a list of [`Frame`]s.
///
/// Printing and serializing it take little memory, however long it is.
#[derive(Clone, Debug, Default)]
pub struct Timeline(Option<Arc<Mutex<SpooledTempFile>>>);

/// A step as it is kept: its frame, event, trace and number of fields, and the fields that are not
/// as in the step before, each with its index, its name if that is new, and its values.
type Kept = (usize, Value, Vec<String>, usize, Vec<Change>);
type Change = (usize, Option<String>, [Option<(u8, u64)>; 2]);

impl Timeline {
    /// Whether it has no frame, as in a report that is not a replay's.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// All of it in memory.
    pub fn frames(&self) -> Result<Vec<Frame>> {
        let (mut frames, mut steps) = (Vec::<Frame>::new(), self.steps());
        while let Some((frame, step)) = steps.next().map_err(Self::lost)? {
            match frames.last_mut().filter(|last| last.frame == frame) {
                Some(last) => last.steps.push(step.clone()),
                None => frames.push(Frame {
                    frame,
                    steps: vec![step.clone()],
                }),
            }
        }
        Ok(frames)
    }

    pub(crate) fn steps(&self) -> Steps<'_> {
        Steps {
            bytes: BufReader::new(Cursor(self, 0)),
            step: Step::default(),
        }
    }

    pub(crate) fn lost(error: io::Error) -> Error {
        Error::file(
            &std::env::temp_dir(),
            format!("a replay cannot be kept there: {error}"),
        )
    }
}

/// Reads at a place of its own, since clones share the file.
struct Cursor<'a>(&'a Timeline, u64);

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Timeline(Some(file)) = self.0 else {
            return Ok(0);
        };
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.1))?;
        file.read(buffer).inspect(|&count| self.1 += count as u64)
    }
}

/// Gives each step with its frame.
pub(crate) struct Steps<'a> {
    bytes: BufReader<Cursor<'a>>,
    step: Step,
}

impl Steps<'_> {
    pub fn next(&mut self) -> io::Result<Option<(usize, &Step)>> {
        if self.bytes.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let (frame, event, trace, length, changes): Kept =
            rmp_serde::from_read(&mut self.bytes).map_err(io::Error::other)?;
        (self.step.event, self.step.trace) = (event, trace);
        self.step.fields.resize_with(length, Field::default);
        for (index, name, values) in changes {
            let field = &mut self.step.fields[index];
            field.name = name.unwrap_or_else(|| std::mem::take(&mut field.name));
            [field.original, field.port] = values.map(|value| value.map(Scalar::unpack));
        }
        Ok(Some((frame, &self.step)))
    }
}

/// Makes a timeline. An error is kept until the end.
pub(crate) struct TimelineWriter {
    file: io::Result<BufWriter<SpooledTempFile>>,
    last: Option<Vec<Field>>,
}

impl Default for TimelineWriter {
    fn default() -> Self {
        let file = Ok(BufWriter::new(SpooledTempFile::new(IN_MEMORY)));
        Self { file, last: None }
    }
}

impl TimelineWriter {
    pub fn push(&mut self, frame: usize, event: Value, fields: &[Field], trace: Vec<String>) {
        let (last, mut changes) = (self.last.get_or_insert_default(), Vec::new());
        last.resize_with(fields.len(), Field::default);
        for (index, (last, now)) in last.iter_mut().zip(fields).enumerate() {
            if last != now {
                let name = (last.name != now.name).then(|| now.name.clone());
                changes.push((
                    index,
                    name,
                    [now.original, now.port].map(|it| it.map(Scalar::pack)),
                ));
                last.name.clone_from(&now.name);
                (last.original, last.port) = (now.original, now.port);
            }
        }
        let kept: Kept = (frame, event, trace, fields.len(), changes);
        if let Ok(file) = &mut self.file
            && let Err(error) = rmp_serde::encode::write(file, &kept)
        {
            self.file = Err(io::Error::other(error));
        }
    }

    pub fn finish(self) -> Result<Timeline> {
        let file = self
            .file
            .and_then(|file| file.into_inner().map_err(|it| it.into_error()));
        let file = file.map_err(Timeline::lost)?;
        Ok(Timeline(self.last.map(|_| Arc::new(Mutex::new(file)))))
    }
}

impl PartialEq for Timeline {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|it| BufReader::new(Cursor(it, 0)).bytes());
        ours.map(Result::ok).eq(theirs.map(Result::ok))
    }
}

impl Serialize for Timeline {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut steps = self.steps();
        let mut next = steps
            .next()
            .map_err(S::Error::custom)?
            .map(|(frame, _)| frame);
        let mut frames = serializer.serialize_seq(None)?;
        while let Some(frame) = next {
            let steps = OneFrame(RefCell::new((&mut steps, &mut next)));
            frames.serialize_element(&Frame { frame, steps })?;
        }
        frames.end()
    }
}

/// The steps, and the frame of the one that has been read. Serializing moves on to the next frame.
struct OneFrame<'a, 'b>(RefCell<(&'a mut Steps<'b>, &'a mut Option<usize>)>);

impl Serialize for OneFrame<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (steps, next) = &mut *self.0.borrow_mut();
        let (frame, mut list) = (**next, serializer.serialize_seq(None)?);
        while **next == frame {
            list.serialize_element(&steps.step)?;
            **next = steps
                .next()
                .map_err(S::Error::custom)?
                .map(|(frame, _)| frame);
        }
        list.end()
    }
}

impl<'de> Deserialize<'de> for Timeline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut writer = TimelineWriter::default();
        for Frame { frame, steps } in Vec::<Frame>::deserialize(deserializer)? {
            for step in steps {
                writer.push(frame, step.event, &step.fields, step.trace);
            }
        }
        writer.finish().map_err(serde::de::Error::custom)
    }
}
