//! The game's random numbers.

/// newlib's `rand`. The game has one generator for all its callers, so the order of draws matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rand {
    /// The whole state. It starts at 1.
    pub state: u64,
}

impl Default for Rand {
    fn default() -> Self {
        Self { state: 1 }
    }
}

impl Rand {
    /// The next number, from 0 to `i32::MAX`.
    pub fn draw(&mut self) -> i32 {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.state >> 32) as i32 & i32::MAX
    }
}
