//! Derives `src/endings.bin`, the divisions whose last digits are known without the recurrence.
//!
//! After each step, the divider's digits come to the cut quotient so far, or are one *over*. Its
//! remainder is then the exact one, or that less the divisor. So a cell of divisors, last
//! remainders and last quotient bits bounds the remainder in each of the last steps. What it
//! leaves open is how the remainder is split between the two carry-save words, and so which digit
//! the selector picks near a threshold. Every pick that the bounds allow is followed here, from a
//! start about which nothing is assumed. An ending is entered only if all paths reach it.
//!
//! Set `SHAKEDOWN_UPDATE` to write the file.

/// How many steps are followed, and so how many quotient bits a cell has.
const STEPS: u32 = 5;
/// A cell's side. The divider's words are four times the significands.
const SIDE: i64 = 4 << 17;
const OPEN: u64 = 3;

/// Both ends are included.
type Bounds = (i64, i64);

/// Steps are counted back from the last. Bit `back` of a path is set if that step is over.
struct Cell {
    divisor: Bounds,
    remainder: Bounds,
    quotient: i64,
}

fn bit(bits: i64, place: u32) -> i64 {
    bits >> place & 1
}

impl Cell {
    /// The digit that the step used.
    fn digit(&self, path: i64, back: u32) -> i64 {
        bit(self.quotient, back) + bit(path, back) - 2 * bit(path, back + 1)
    }

    /// The remainder after the step.
    fn remainder(&self, path: i64, back: u32) -> Bounds {
        let over = bit(path, back);
        let times = self.quotient % (1 << back) - (over << back);
        let ends = [times * self.divisor.0, times * self.divisor.1];
        let low = (self.remainder.0 + ends[0].min(ends[1])) >> back;
        let high = (self.remainder.1 + ends[0].max(ends[1])) >> back;
        match over {
            0 => (low, high),
            _ => (low.min(-1), high.min(-1)),
        }
    }

    /// The sum of the two words after the step, each without its bits below `place`.
    fn top(&self, path: i64, back: u32, place: u32) -> Bounds {
        let kept = -1 << place;
        // What is left out comes to less than two units.
        let (low, high) = self.remainder(path, back);
        let (low, high) = ((low & kept) + kept, high & kept);
        if back == STEPS {
            return (low, high);
        }
        // A carry-save step passes carries up one bit, and the doubling before it another.
        let before = self.top(path, back + 1, place - 2);
        let addend = match self.digit(path, back) {
            1 => (!self.divisor.1, !self.divisor.0),
            -1 => self.divisor,
            _ => (0, 0),
        };
        (
            low.max((2 * before.0 + addend.0) & kept),
            high.min((2 * before.1 + addend.1) & kept),
        )
    }

    /// The same of the words that the selector sees.
    fn seen(&self, path: i64, back: u32, place: u32) -> Bounds {
        if back < STEPS && self.digit(path, back) == 0 {
            let before = self.top(path, back + 1, place - 1);
            return (2 * before.0, 2 * before.1);
        }
        self.top(path, back, place)
    }

    /// A bit for each ending that the path may come to.
    fn endings(&self, path: i64, back: u32) -> u32 {
        let (up, down) = (self.seen(path, back, 23), self.seen(path, back, 24));
        let picks = [
            (1, up.1 >= 1 << 23),
            (0, up.0 < 1 << 23 && down.1 >= -1 << 24),
            (-1, down.0 < -1 << 24),
        ];
        let mut endings = 0;
        for (digit, _) in picks.into_iter().filter(|pick| pick.1) {
            let ending = 2 * bit(path, back) + digit;
            if back == 0 {
                endings |= 1 << ending;
            } else if let over @ (0 | 1) = ending - bit(self.quotient, back - 1) {
                endings |= self.endings(path | over << (back - 1), back - 1);
            }
        }
        endings
    }

    fn shared_ending(&self) -> u64 {
        if self.remainder.0 >= self.divisor.1 {
            return OPEN;
        }
        match self.endings(0, STEPS) | self.endings(1 << STEPS, STEPS) {
            0b001 => 0,
            0b010 => 1,
            0b100 => 2,
            _ => OPEN,
        }
    }
}

#[test]
fn the_table_holds_what_can_be_proved() {
    let side = |index: i64| (index * SIDE, (index + 1) * SIDE - 1);
    let mut table = Vec::new();
    for divisor in (64..128).map(side) {
        for remainder in (0..128).map(side) {
            let entry = |quotient| {
                let cell = Cell {
                    divisor,
                    remainder,
                    quotient,
                };
                cell.shared_ending() << (2 * quotient)
            };
            table.extend((0..1 << STEPS).map(entry).sum::<u64>().to_le_bytes());
        }
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/endings.bin");
    if std::env::var_os("SHAKEDOWN_UPDATE").is_some() {
        std::fs::write(path, &table).unwrap();
    }
    assert!(table == std::fs::read(path).unwrap(), "{path} differs");
}
