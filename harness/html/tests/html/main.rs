//! Tests of the page, on a small suite whose values each test chooses.

mod browser;
mod curves;
mod files;
mod reports;

use std::fs;
use std::path::PathBuf;

use shakedown_diff::prelude::*;
use shakedown_diff::{Report, Side};
use tempfile::TempDir;

/// Text that would open an element, or leave an attribute, if it were not escaped.
const MARKUP: &str = r#""'><img src=x>&amp;"#;
const CODE: u32 = 0x10_0000;
const CELL: u32 = 0x10_1000;

/// Adds what one side observes in a frame.
type Values = fn(Side, usize, &mut Observations);

/// Each frame, the guest stores the frame's number. That is observed as `cell`, beside `Values`.
struct Toy {
    values: Values,
    /// The frame in which the guest stores to an address that does not exist.
    faults_at: Option<usize>,
}

type Event = (usize, String);

impl Suite for Toy {
    type Event = Event;
    type Guest = ();

    fn name(&self) -> &str {
        "toy"
    }

    fn program(&self) -> Result<Program> {
        // bltz a0, +3; nop; jr ra; sw a0, 0(a1); jr ra; move v0, zero
        let code: [u32; 6] = [
            0x0480_0003,
            0,
            0x03e0_0008,
            0xaca4_0000,
            0x03e0_0008,
            0x1025,
        ];
        let segments = vec![(CODE, code.map(u32::to_le_bytes).concat())];
        let symbols = format!("{CODE:08x} 00000018 T store{MARKUP}d");
        Ok(Program::from_segments(MARKUP, Abi::Eabi64, None, segments)?
            .with_symbol_bytes("symbols", symbols.as_bytes())?)
    }

    fn set_up(&self, _: &mut Machine) -> Result {
        Ok(())
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Event>) {
        |_, frame, events| events.push((frame, MARKUP.into()))
    }

    fn apply(&self, _: &mut (), m: &mut Machine, event: &Event, out: &mut Observations) -> Result {
        let frame = event.0;
        let to = match self.faults_at == Some(frame) {
            true => 0x6000_0000,
            false => CELL,
        };
        m.call(CODE, args![frame as u32, to])?;
        out.add("cell", m.sample(Ptr::<u32>::new(CELL))?);
        (self.values)(Side::Original, frame, out);
        Ok(())
    }
}

struct ToyPort {
    values: Values,
    /// The frame from which `cell` is 1 too high.
    wrong_from: usize,
}

impl Port<Event> for ToyPort {
    fn apply(&mut self, &(frame, _): &Event, out: &mut Observations) -> Result {
        out.add("cell", frame + usize::from(frame >= self.wrong_from));
        (self.values)(Side::Port, frame, out);
        Ok(())
    }
}

/// A suite with its options, and a folder for what it saves.
struct Bench {
    diff: Diff<Toy>,
    options: Options,
    folder: TempDir,
}

impl Bench {
    fn new(values: Values) -> Self {
        Self::with(values, usize::MAX, None)
    }

    fn with(values: Values, wrong_from: usize, faults_at: Option<usize>) -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            diff: Diff::new(Toy { values, faults_at }, move |_| ToyPort {
                values,
                wrong_from,
            }),
            options: Options {
                runs: 1,
                frames: 100,
                save_in: folder.path().join(MARKUP),
                ..Options::default()
            },
            folder,
        }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("page.html")
    }

    fn page_of(&self, report: &Report) -> String {
        shakedown_html::write(&self.path(), &self.diff, report, &self.options).unwrap();
        fs::read_to_string(self.path()).unwrap()
    }

    /// The page of a run.
    fn page(&self) -> String {
        self.page_of(&self.diff.run(&self.options).unwrap())
    }
}

struct Point {
    x: f32,
    y: f32,
}

observe!(Point { x, y });

/// A thrown ball, whose height the port gets wrong by one ULP in frame 40 alone.
fn ball(side: Side, frame: usize, out: &mut Observations) {
    let x = frame as f32;
    let y = x * (100.0 - x) / 50.0;
    let is_wrong = side == Side::Port && frame == 40;
    let y = if is_wrong { y.next_up() } else { y };
    out.add(format!("ball{MARKUP}"), Point { x, y });
}

/// The text from the end of `start` to the next `end`.
#[track_caller]
fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).expect(start);
    rest.split_once(end).expect(end).0
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from: {text}");
    }
}
