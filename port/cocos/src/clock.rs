//! The engine's arithmetic on time.

/// The clock of a `CCActionInterval`. Only an outermost action has one that runs.
pub struct Clock {
    duration: f32,
    elapsed: f32,
    first_tick: bool,
}

impl Clock {
    pub fn new(duration: f32) -> Self {
        Self {
            duration: stored(duration),
            elapsed: 0.0,
            first_tick: true,
        }
    }

    /// Adds `dt`, except the first time, and returns the progress from 0 to 1. A NaN gives 1.
    pub fn advance(&mut self, dt: f32) -> f32 {
        if !std::mem::take(&mut self.first_tick) {
            self.elapsed += dt;
        }
        let progress = self.elapsed / larger(self.duration, f32::EPSILON);
        larger(0.0, progress.min(1.0))
    }

    pub fn is_done(&self) -> bool {
        self.elapsed >= self.duration
    }
}

/// A duration as the engine stores it. Negative and tiny ones are kept.
pub fn stored(duration: f32) -> f32 {
    if duration == 0.0 {
        f32::EPSILON
    } else {
        duration
    }
}

/// The engine's `MAX`. Unlike `f32::max`, it gives `a` when either is a NaN or both are zeros.
pub fn larger(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}
