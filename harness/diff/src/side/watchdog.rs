//! Notices a port in this process that does not return.

use std::cell::Cell;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

/// Makes a port that has hung for this long return with an error. It is called on another thread,
/// perhaps just after the port has returned by itself.
pub type Interrupt = Box<dyn Fn(Duration) + Send>;

/// How many times the port is looked at within the timeout.
const LOOKS: u32 = 8;

thread_local! {
    static TIME_LIMIT: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// How long the port on this thread has for its event, for one that can stop itself.
pub(crate) fn time_limit() -> Duration {
    match TIME_LIMIT.get() {
        Duration::ZERO => crate::Options::default().port_timeout,
        limit => limit,
    }
}

/// The default one watches nothing.
#[derive(Default)]
pub(super) struct Watchdog {
    /// Counts entries to the port and returns from it, so it is odd while the port runs.
    crossings: Arc<AtomicU64>,
    timeout: Duration,
    /// Dropping it ends the thread.
    _alive: Option<Sender<()>>,
}

impl Watchdog {
    pub fn start(timeout: Duration, interrupt: Option<Interrupt>) -> Self {
        let (crossings, (alive, ended)) = (Arc::<AtomicU64>::default(), mpsc::channel());
        let (counter, act) = (crossings.clone(), interrupt.unwrap_or(Box::new(tell)));
        let pause = (timeout / LOOKS).max(Duration::from_millis(1));
        thread::spawn(move || {
            let (mut last, mut looks) = (0, 0);
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let now = counter.load(Relaxed);
                looks = if now == last && now % 2 == 1 {
                    looks + 1
                } else {
                    0
                };
                last = now;
                if looks == u64::from(LOOKS) {
                    act(timeout);
                }
            }
        });
        Self {
            crossings,
            timeout,
            _alive: Some(alive),
        }
    }

    #[inline]
    pub fn during<T>(&self, port: impl FnOnce() -> T) -> T {
        // Only this thread writes, so no locked addition is needed.
        let before = self.crossings.load(Relaxed);
        self.crossings.store(before + 1, Relaxed);
        let outer = TIME_LIMIT.replace(self.timeout);
        let result = port();
        TIME_LIMIT.set(outer);
        self.crossings.store(before + 2, Relaxed);
        result
    }
}

/// A thread cannot be ended from outside. `eprintln!` would be held back until the test ends.
fn tell(timeout: Duration) {
    let text = format!(
        "shakedown: the port has not returned from one event within {timeout:?}, and may be in an \
         endless loop. A port in another process is stopped and reported instead.\n"
    );
    _ = io::stderr().write_all(text.as_bytes());
}
