//! Spreads work over threads, with the same result at any number of them.
//!
//! Workers take jobs in order, and results are added up strictly in that order, up to the first
//! that ends the work. What a worker did beyond it is dropped.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::{Error, Options, Result};

/// How far workers may run ahead of a slow job, for each of them. It bounds the results held.
const WINDOW: u64 = 16;
const MAX_WORKERS: u64 = 256;

/// Does each of the `planned` jobs with `work`, and gives the results to `add` until it breaks.
///
/// The calling thread works with `own`, and each other thread with what `hire` gives it.
pub(crate) fn in_order<J: Send, W, T: Send>(
    (jobs, planned): (impl Iterator<Item = J> + Send, u64),
    options: &Options,
    (own, hire): (&mut W, impl Fn() -> Result<W> + Sync),
    work: impl Fn(&mut W, J) -> Result<T> + Sync,
    add: impl FnMut(T) -> Result<ControlFlow<()>> + Send,
) -> Result {
    let cores = || thread::available_parallelism().map_or(1, Into::into);
    let workers = planned
        .min(options.jobs.unwrap_or_else(cores) as u64)
        .clamp(1, MAX_WORKERS);
    let queue = Queue {
        jobs: Mutex::new((0..).zip(jobs)),
        sum: Mutex::new(Sum {
            add,
            added: 0,
            waiting: BTreeMap::new(),
            ended: None,
        }),
        moved: Condvar::new(),
        window: workers * WINDOW,
    };
    thread::scope(|scope| {
        for _ in 1..workers {
            scope.spawn(|| match hire() {
                Ok(mut worker) => queue.work(|job| work(&mut worker, job), |_| {}),
                // The calling thread meets the same flag, and reports what was done.
                Err(Error::Interrupted) => {}
                Err(error) => queue.end(Err(error)),
            });
        }
        queue.work(
            |job| work(own, job),
            |done| options.tell_progress(done, planned),
        );
    });
    lock(&queue.sum).ended.take().unwrap_or(Ok(()))
}

struct Queue<I, A, T> {
    jobs: Mutex<I>,
    sum: Mutex<Sum<A, T>>,
    moved: Condvar,
    window: u64,
}

struct Sum<A, T> {
    add: A,
    /// The number of the next result to add.
    added: u64,
    /// Results that came before their turn.
    waiting: BTreeMap<u64, Result<T>>,
    ended: Option<Result>,
}

impl<I, A, T> Queue<I, A, T> {
    fn work<J>(&self, mut work: impl FnMut(J) -> Result<T>, progress: impl Fn(u64))
    where
        I: Iterator<Item = (u64, J)>,
        A: FnMut(T) -> Result<ControlFlow<()>>,
    {
        let _release_the_others = EndOnPanic(self);
        let take = || lock(&self.jobs).next();
        while let Some((number, job)) = take().filter(|(number, _)| self.wait_for_room(*number)) {
            let result = work(job);
            let done = lock(&self.sum).hand_in(number, result);
            self.moved.notify_all();
            progress(done);
        }
    }

    /// Returns whether the job is still wanted.
    fn wait_for_room(&self, number: u64) -> bool {
        let ahead = |sum: &mut Sum<A, T>| sum.ended.is_none() && number - sum.added >= self.window;
        let sum = self.moved.wait_while(lock(&self.sum), ahead);
        sum.unwrap_or_else(PoisonError::into_inner).ended.is_none()
    }

    fn end(&self, result: Result) {
        lock(&self.sum).ended.get_or_insert(result);
        self.moved.notify_all();
    }
}

impl<A: FnMut(T) -> Result<ControlFlow<()>>, T> Sum<A, T> {
    /// Returns the number of results added so far.
    fn hand_in(&mut self, number: u64, result: Result<T>) -> u64 {
        self.waiting.insert(number, result);
        while self.ended.is_none()
            && let Some(next) = self.waiting.remove(&self.added)
        {
            let flow = next.and_then(&mut self.add);
            self.ended = flow.map(ControlFlow::break_value).transpose();
            self.added += 1;
        }
        self.added
    }
}

/// Keeps the others from waiting for a worker whose suite panicked.
struct EndOnPanic<'a, I, A, T>(&'a Queue<I, A, T>);

impl<I, A, T> Drop for EndOnPanic<'_, I, A, T> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.end(Ok(()));
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
