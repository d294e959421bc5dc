//! The geometry engine on COP2. A read of its registers waits for it, so results are never late.

mod command;
mod registers;

use self::command::Command;
pub use self::registers::Gte;
use self::registers::*;
use crate::cpu::Cpu;
use crate::isa::syntax::Field;
use crate::isa::word::{Word, primary};
use crate::isa::{Row, row};
use crate::register::Register;

const COP2: u32 = primary(0x12);
const CONTROL: usize = 32;

pub const REGISTERS: [Register; 64] = {
    let (mut all, mut number) = ([Register::Gte(0); 64], 0);
    while number < all.len() {
        all[number] = Register::Gte(number as u8);
        number += 1;
    }
    all
};

pub const FIELDS: [Field; 3] = [
    // Any of its registers: most instructions use some that they do not name.
    Field::implied("gte", Register::Gte(0)),
    Field::text("ct", 31 << 16, |w| format!("${}", w.rt())),
    Field::text("options", 0x01ff_ffc0, |w| {
        format!("{:#x}", w.0 & 0x01ff_ffff)
    }),
];

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    macro_rules! command {
        ($name:literal, $function:literal, $run:expr) => {
            row(concat!($name, " options | +gte"), COP2 | 1 << 25 | $function, |c, w| {
                let run: fn(&mut Command, Word) = $run;
                run(&mut Command::new(c.state_mut(), w.0), w)
            })
        };
    }
    vec![
        row("mfc2 >rt, cs | gte", COP2, |c, w| c.set32(w.rt(), c.state::<Gte>().read(w.fs()))),
        row("cfc2 >rt, cs | gte", COP2 | 2 << 21, |c, w| c.set32(w.rt(), c.state::<Gte>().read(CONTROL + w.fs()))),
        row("mtc2 rt, cs | +gte", COP2 | 4 << 21, |c, w| write(c, w.fs(), c.get32(w.rt()))),
        row("ctc2 rt, cs | +gte", COP2 | 6 << 21, |c, w| write(c, CONTROL + w.fs(), c.get32(w.rt()))),
        row("lwc2 ct, imm(rs) | +gte mem4", primary(0x32), |c, w| c.load(w.address(c), move |c, value| write(c, w.rt(), value))),
        row("swc2 ct, imm(rs) | gte >mem4", primary(0x3a), |c, w| c.store(w.address(c), c.state::<Gte>().read(w.rt()))),

        command!("rtps", 0x01, |c, _| project(c, 1)),
        command!("rtpt", 0x30, |c, _| project(c, 3)),
        command!("nclip", 0x06, |c, _| winding(c)),
        command!("op", 0x0c, |c, _| cross(c)),
        command!("mvmva", 0x12, multiply),
        command!("sqr", 0x28, |c, _| c.set(c.ir().map(|it| it * it))),
        command!("avsz3", 0x2d, |c, _| average(c, ZSF3, 1)),
        command!("avsz4", 0x2e, |c, _| average(c, ZSF4, 0)),

        command!("dpcs", 0x10, |c, _| fade(c, c.gte.colour(RGBC).map(|it| it << 16))),
        command!("dpct", 0x2a, |c, _| (0..3).for_each(|_| fade(c, c.gte.colour(RGB0).map(|it| it << 16)))),
        command!("intpl", 0x11, |c, _| fade(c, c.ir().map(|it| it << 12))),
        command!("dcpl", 0x29, |c, _| fade(c, c.tinted())),
        command!("gpf", 0x3d, |c, _| scale(c, [0; 3])),
        command!("gpl", 0x3e, |c, _| scale(c, c.gte.words(MAC1).map(|it| it << c.shift))),

        command!("ncs", 0x1e, |c, _| light(c, 1, Finish::Plain)),
        command!("nct", 0x20, |c, _| light(c, 3, Finish::Plain)),
        command!("nccs", 0x1b, |c, _| light(c, 1, Finish::Tinted)),
        command!("ncct", 0x3f, |c, _| light(c, 3, Finish::Tinted)),
        command!("ncds", 0x13, |c, _| light(c, 1, Finish::Faded)),
        command!("ncdt", 0x16, |c, _| light(c, 3, Finish::Faded)),
        command!("cc", 0x1c, |c, _| shade(c, Finish::Tinted)),
        command!("cdp", 0x14, |c, _| shade(c, Finish::Faded)),
    ]
}

fn write(cpu: &mut Cpu, register: usize, value: u32) {
    cpu.state_mut::<Gte>().write(register, value);
}

fn project(c: &mut Command, vertices: usize) {
    let factor = (0..vertices).fold(0, |_, vertex| c.project(vertex));
    c.cue_depth(factor);
}

/// Twice the signed area of the triangle on the screen.
fn winding(c: &mut Command) {
    let [x0, y0, x1, y1, x2, y2] = std::array::from_fn(|at| c.gte.half(SXY0, at));
    c.set_mac0(x0 * (y1 - y2) + x1 * (y2 - y0) + x2 * (y0 - y1));
}

/// The cross product of the rotation's diagonal and IR.
fn cross(c: &mut Command) {
    let ([a, b, d], [x, y, z]) = ([0, 4, 8].map(|at| c.gte.half(ROTATION, at)), c.ir());
    c.set([b * z - d * y, d * x - a * z, a * y - b * x]);
}

fn average(c: &mut Command, factor: usize, oldest: usize) {
    let sum: i64 = (oldest..4).map(|at| c.gte.word(SZ0 + at)).sum();
    let product = c.set_mac0(sum * c.gte.word(factor));
    c.gte.0[OTZ] = c.depth(product);
}

/// The word chooses a matrix, a vector and an offset.
fn multiply(c: &mut Command, w: Word) {
    let [matrix, vector, offset] = [17, 15, 13].map(|shift| w.field(shift) & 3);
    let mut matrix = match matrix {
        // There is no fourth matrix, and the GTE reads what lies around.
        3 => {
            let (red, entry) = (c.gte.colour(RGBC)[0] << 4, |at| c.gte.half(ROTATION, at));
            [[-red, red, c.gte.word(IR0)], [entry(2); 3], [entry(4); 3]]
        }
        _ => c.gte.matrix([ROTATION, LIGHT, COLOUR][matrix]),
    };
    let vector = if vector == 3 {
        c.ir()
    } else {
        c.gte.vertex(vector)
    };
    let offset = match offset {
        // With the far colour, it and the first column set flags and are then lost.
        2 => {
            let far = c.gte.words(FAR_COLOUR);
            c.set_signed([0, 1, 2].map(|lane| (far[lane] << 12) + matrix[lane][0] * vector[0]));
            matrix.iter_mut().for_each(|row| row[0] = 0);
            [0; 3]
        }
        3 => [0; 3],
        _ => c.gte.words([TRANSLATION, BACKGROUND][offset]),
    };
    c.transform(offset, matrix, vector);
}

fn fade(c: &mut Command, colour: Vector) {
    c.fade(colour);
    c.push_colour();
}

fn scale(c: &mut Command, base: Vector) {
    let (vector, factor) = (c.ir(), c.gte.word(IR0));
    c.set([0, 1, 2].map(|lane| base[lane] + vector[lane] * factor));
    c.push_colour();
}

/// What happens to a light's colour before it is queued.
#[derive(Clone, Copy)]
enum Finish {
    Plain,
    Tinted,
    Faded,
}

fn light(c: &mut Command, normals: usize, finish: Finish) {
    for normal in 0..normals {
        c.transform([0; 3], c.gte.matrix(LIGHT), c.gte.vertex(normal));
        shade(c, finish);
    }
}

/// Turns the strengths of three lights into a colour.
fn shade(c: &mut Command, finish: Finish) {
    c.transform(c.gte.words(BACKGROUND), c.gte.matrix(COLOUR), c.ir());
    match finish {
        Finish::Plain => (),
        Finish::Tinted => c.set(c.tinted()),
        Finish::Faded => c.fade(c.tinted()),
    }
    c.push_colour();
}
