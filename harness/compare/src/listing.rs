//! The disassembly of both builds of a function, lined up.

use similar::{Algorithm, capture_diff_slices};

use crate::build::{Found, Likeness, Pair, Side};
use crate::code::{Cpu, Flow, Part};
use crate::report::Finding;

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub offset: u32,
    pub text: String,
    /// `+` if it ran in a trial that counted, `-` if it did not, and a space if it need not.
    pub mark: char,
    /// Whether the difference shows here.
    pub is_blamed: bool,
}

pub(crate) type Row = [Option<Line>; 2];

/// One instruction, with a name for where it leads.
pub(crate) fn instruction(pair: &Pair, side: Side, pc: u32, word: u32) -> String {
    let (text, op) = pair
        .cpu
        .with_machine(|it| (it.code().text(pc, word), Cpu::decode(it, pc, word)));
    let (Flow::Call(Some(target)) | Flow::Branch { target, .. }) = op.flow else {
        return text;
    };
    let place = match pair
        .find(side, pc)
        .filter(|it| it.piece.range().contains(&target) && target != it.piece.address)
    {
        Some(own) => format!("{:#x}", target - own.piece.address),
        None => pair.describe(side, target),
    };
    format!(
        "{} {place}",
        text.rsplit_once(' ').map_or(&*text, |it| it.0)
    )
}

fn lines(pair: &Pair, found: Found, finding: &Finding) -> Vec<Line> {
    let (function, side) = (pair.decode(found), found.side);
    let blamed = finding
        .difference
        .as_ref()
        .and_then(|it| [&it.original, &it.rebuilt][side].offset);
    let marks = finding.marks[side].chars().chain(std::iter::repeat(' '));
    let mut lines: Vec<_> = (function.ops.iter().enumerate().zip(marks))
        .map(|((index, op), mark)| {
            let offset = 4 * index as u32;
            Line {
                offset,
                text: instruction(pair, side, function.pc(index), op.word),
                mark,
                is_blamed: blamed == Some(offset),
            }
        })
        .collect();
    for address in function
        .addresses
        .iter()
        .filter(|it| matches!(it.part, Part::Taken | Part::Accessed))
    {
        let literal = pair
            .definition(side, address.target)
            .filter(|it| it.0.piece.is_literal() && it.0.piece.is_constant);
        let text = literal
            .and_then(|it| Likeness::of_values(pair).text(it))
            .filter(|it| it.len() > 2 && address.part == Part::Taken);
        let name = match text {
            Some([text @ .., _]) => {
                format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(40)]))
            }
            _ => pair.describe(side, address.target),
        };
        lines[address.index].text += &format!("  # {name}");
    }
    lines
}

/// Instructions with the same name share a row where they can.
pub(crate) fn side_by_side(pair: &Pair, found: [Found; 2], finding: &Finding) -> Vec<Row> {
    /// Lining up longer functions would take longer than comparing them.
    const MAX_ALIGNED: usize = 5000;
    let both = found.map(|it| lines(pair, it, finding));
    let names = both.each_ref().map(|all| {
        Vec::from_iter(all.iter().map(|it| {
            it.text
                .split(' ')
                .next()
                .filter(|_| all.len() < MAX_ALIGNED)
        }))
    });
    let mut rows = vec![];
    for change in capture_diff_slices(Algorithm::Myers, &names[0], &names[1]) {
        let parts = [&both[0][change.old_range()], &both[1][change.new_range()]];
        rows.extend(
            (0..parts[0].len().max(parts[1].len()))
                .map(|index| parts.map(|it| it.get(index).cloned())),
        );
    }
    rows
}
