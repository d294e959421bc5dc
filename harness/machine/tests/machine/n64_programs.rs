//! The CPU and FPU programs of PeterLemon/N64, by the verdicts that they print.
//!
//! They draw each word letter by letter, so we watch which text they read. Those that print only
//! values are held to the screenshot that comes with them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use shakedown_machine::{Abi, FaultKind, Machine, Model, Observer, Program, Ptr};

/// The boot code copies this much of a cartridge to the address that its header gives.
const GAME: Range<usize> = 0x1000..0x10_1000;
const SCANLINE: u32 = 0xa440_0010;
const SCREEN: u32 = 0xa010_0000;
const BOOT: u32 = 0x8070_0000;
/// More than any takes before its endless last loop.
const STEPS: u64 = 12_000_000;

/// They count the instructions that fit in a frame, which takes the cycles of each.
const OUT_OF_REACH: [&str; 2] = ["CP1TIMINGNTSC: 40 failures", "CPUTIMINGNTSC: 42 failures"];

/// Stands in for the video hardware, and counts the verdicts.
#[derive(Default)]
struct Screen {
    line: u32,
    /// Where the words `PASS` and `FAIL` lie, and how often each was printed.
    words: [(u32, u32); 2],
}

impl Observer for Screen {
    fn read(&mut self, _: u32, address: u32, bytes: &[u8]) {
        for (word, count) in &mut self.words {
            *count += u32::from(address == *word && bytes.len() == 1);
        }
    }

    fn serve_read(&mut self, _: u32, address: u32, bytes: &mut [u8]) -> bool {
        if address == SCANLINE {
            self.line = (self.line + 2) % 0x20c;
            bytes.copy_from_slice(&self.line.to_be_bytes());
        }
        address == SCANLINE
    }

    fn serve_write(&mut self, _: u32, address: u32, _: &[u8]) -> bool {
        address >= 0xa400_0000
    }
}

fn cartridges(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|it| it.unwrap().path()) {
        if path.is_dir() {
            cartridges(&path, found);
        } else if path.extension().is_some_and(|it| it == "N64") {
            found.push(path);
        }
    }
}

/// Whether the screen is the console's, whose picture has each line twice.
fn shows(machine: &Machine, picture: &Path) -> bool {
    let file = std::fs::File::open(picture).unwrap();
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    let lines = bytes.chunks(frame.line_size).step_by(2);
    let theirs = lines.flat_map(|line| line.chunks(frame.color_type.samples()));
    let ours = machine.bytes(SCREEN, 640 * 240 * 4).unwrap().chunks(4);
    ours.map(|it| &it[..3]).eq(theirs.map(|it| &it[..3]))
}

/// Gives why it does not pass, unless it does.
fn run(path: &Path) -> Option<String> {
    let file = std::fs::read(path).unwrap();
    let start = u32::from_be_bytes(file[8..12].try_into().unwrap());
    let game = &file[GAME.start..GAME.end.min(file.len())];
    let program = Program::from_segments("test", Abi::O32Big, None, vec![(start, game.into())]);
    let mut machine = Machine::new(&program.unwrap(), Model::Console).unwrap();
    // As the boot code leaves them: lui at, 0x3400; mtc0 at, Status; ctc1 zero, FCR31;
    // mtc0 at, LLAddr.
    machine
        .write(
            Ptr::new(BOOT),
            [0x3c01_3400_u32, 0x4081_6000, 0x44c0_f800, 0x4081_8800],
        )
        .unwrap();
    machine.run(BOOT, BOOT + 16).unwrap();

    let find = |word: &[u8]| game.windows(4).position(|it| it == word);
    let words = [b"PASS", b"FAIL"].map(|word| (find(word).map_or(0, |at| start + at as u32), 0));
    machine
        .tracing()
        .observe(Box::new(Screen { line: 0, words }));
    machine.set_limit(STEPS);
    let end = machine
        .run(start, BOOT + 16)
        .unwrap_err()
        .fault_kind()
        .unwrap();
    let [passes, failures] = machine
        .tracing()
        .observer_mut::<Screen>()
        .unwrap()
        .words
        .map(|it| it.1);
    let name = path.file_stem().unwrap().display();
    match end {
        FaultKind::StepLimit { .. } if failures > 0 => Some(format!("{name}: {failures} failures")),
        FaultKind::StepLimit { .. } if passes > 0 => None,
        FaultKind::StepLimit { .. } if shows(&machine, &path.with_extension("png")) => None,
        _ => Some(format!(
            "{name}: {passes} passes, {failures} failures, and {end}"
        )),
    }
}

#[test]
#[cfg_attr(not(peterlemon_n64), ignore = "needs PETERLEMON_N64")]
fn the_programs_print_passes_and_no_failure() {
    let root = PathBuf::from(std::env::var_os("PETERLEMON_N64").unwrap()).join("CPUTest");
    let mut paths = Vec::new();
    ["CPU", "CP1"]
        .iter()
        .for_each(|it| cartridges(&root.join(it), &mut paths));
    paths.sort();
    assert_eq!(paths.len(), 91);
    assert_eq!(
        Vec::from_iter(paths.iter().filter_map(|it| run(it))),
        OUT_OF_REACH
    );
}
