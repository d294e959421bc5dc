//! Runs foreign code in processes of its own.
//!
//! A test binary or a Python has no second program to start, so these are forks. The first, the
//! *keeper*, loads the code and never calls it. For each scenario it forks a *caller*, which so
//! starts with the globals, heap and C library state that loading left. The keeper says how a
//! caller ended, and takes it along when this process is gone.

use std::fs;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitStatus;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitOptions};

/// The first byte of a message.
const CALL: u8 = 0;
const REWIND_AND_CALL: u8 = 1;
const RENEW: u8 = 2;
/// Waking a process costs more than many calls, so requests go together, up to these limits.
const BATCH_CALLS: usize = 64;
const BATCH_BYTES: usize = 32 << 10;
/// The exit status of a caller that makes way for the next.
const RETIRED: i32 = 213;

/// Why there was no answer. The worker is of no more use.
pub(super) enum Failure {
    Hung,
    /// In words.
    Ended(String),
}

pub(super) struct Worker {
    keeper: Pid,
    /// The process that started it. A fork of that one must leave it alone.
    owner: Pid,
    /// To and from the caller.
    calls: UnixStream,
    /// The keeper's last words.
    news: UnixStream,
    /// The last answer, after a tag.
    message: Vec<u8>,
    next_tag: u8,
    /// How many scenarios the present caller has served.
    pub scenarios: u32,
    pub unanswered: usize,
}

impl Worker {
    /// `load` runs in the keeper, and gives what turns a request of `size` bytes into its answer,
    /// told whether to put the globals back first.
    /// Other threads' locks stay taken in a fork, so neither may use more than memory and libc.
    pub fn start<F: FnMut(&mut [u8], bool)>(
        size: usize,
        timeout: Duration,
        load: impl FnOnce() -> Result<F, String>,
    ) -> io::Result<Result<Self, Failure>> {
        let ((calls, their_calls), (news, their_news)) = (UnixStream::pair()?, UnixStream::pair()?);
        let keeper = fork(|| {
            detach(&[their_calls.as_raw_fd(), their_news.as_raw_fd()]);
            let words = load().and_then(|answer| {
                keep(&their_calls, &their_news, size, answer).map_err(|error| error.to_string())
            });
            _ = (&their_news).write_all(words.unwrap_or_else(|words| words).as_bytes());
            0
        })?;
        // Whichever process comes first makes the group.
        _ = process::setpgid(Some(keeper), Some(keeper));
        drop((their_calls, their_news));
        let mut worker = Self {
            keeper,
            owner: process::getpid(),
            calls,
            news,
            message: vec![0; 1 + size],
            next_tag: CALL,
            scenarios: 0,
            unanswered: 0,
        };
        Ok(worker.receive(timeout).map(|()| worker))
    }

    pub fn is_ours(&self) -> bool {
        self.owner == process::getpid()
    }

    /// Sends as many of `requests` as can wait in the socket, so that neither end blocks the other.
    /// A request leaves out the zeros at its end.
    pub fn request<'a>(&mut self, requests: impl Iterator<Item = &'a Vec<u8>>) {
        let (size, mut batch) = (self.message.len(), Vec::new());
        for request in requests.take((BATCH_BYTES / size).clamp(1, BATCH_CALLS)) {
            batch.push(std::mem::replace(&mut self.next_tag, CALL));
            batch.extend(request);
            self.unanswered += 1;
            batch.resize(self.unanswered * size, 0);
        }
        self.send(&batch);
    }

    /// The answer to the oldest request.
    pub fn answer(&mut self, timeout: Duration) -> Result<&[u8], Failure> {
        self.receive(timeout)?;
        self.unanswered -= 1;
        Ok(&self.message[1..])
    }

    /// Has the same caller put the library's globals back before the next call.
    pub fn rewind(&mut self) {
        self.next_tag = REWIND_AND_CALL;
    }

    /// Leaves the next call to a new caller.
    pub fn renew(&mut self) {
        self.scenarios = 0;
        self.message[0] = RENEW;
        self.send(&self.message);
    }

    /// If nobody listens, `receive` finds out why.
    fn send(&self, messages: &[u8]) {
        _ = (&self.calls).write_all(messages);
    }

    fn receive(&mut self, timeout: Duration) -> Result<(), Failure> {
        match first_readable(&self.calls, &self.news, Some(timeout)) {
            Ok(None) => return Err(Failure::Hung),
            Ok(Some(0)) if self.calls.read_exact(&mut self.message).is_ok() => return Ok(()),
            _ => {}
        }
        let mut words = [0; 4096];
        _ = self.news.set_read_timeout(Some(timeout));
        Err(Failure::Ended(match self.news.read(&mut words) {
            Ok(length @ 1..) => String::from_utf8_lossy(&words[..length]).into(),
            _ => "it crashed or exited while it was being loaded".into(),
        }))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.is_ours() {
            _ = process::kill_process_group(self.keeper, Signal::KILL);
            _ = wait(self.keeper);
        }
    }
}

/// The keeper's work. Gives the words for how a caller ended.
fn keep(
    mut calls: &UnixStream,
    news: &UnixStream,
    size: usize,
    mut answer: impl FnMut(&mut [u8], bool),
) -> io::Result<String> {
    let mut message = vec![0; 1 + size];
    calls.write_all(&message)?;
    loop {
        let (ended, alive) = io::pipe()?;
        let caller = fork(|| {
            while calls.read_exact(&mut message).is_ok() && message[0] != RENEW {
                let rewinds = message[0] == REWIND_AND_CALL;
                answer(&mut message[1..], rewinds);
                _ = calls.write_all(&message);
            }
            RETIRED
        })?;
        drop(alive);
        // Nothing is ever sent to the keeper, so `news` is readable only once it is closed.
        if first_readable(news, &ended, None)? == Some(0) {
            process::kill_current_process_group(Signal::KILL)?;
        }
        let status = wait(caller)?;
        match status.code() {
            Some(RETIRED) => {}
            Some(code) => return Ok(format!("it called exit({code})")),
            None => return Ok(format!("it crashed ({status})")),
        }
    }
}

/// Runs `work` in a copy of this process, which exits with the status that it gives.
fn fork(work: impl FnOnce() -> i32) -> io::Result<Pid> {
    // SAFETY: the copy has this thread alone. It never returns to code that expects others, and
    // the C library keeps its allocator and loader usable in it.
    match unsafe { libc::fork() } {
        0 => {
            let status = panic::catch_unwind(AssertUnwindSafe(work));
            // SAFETY: it ends the process without the parent's exit handlers.
            unsafe { libc::_exit(status.unwrap_or(1)) }
        }
        child => Pid::from_raw(child.max(0)).ok_or_else(io::Error::last_os_error),
    }
}

/// Frees a fork from its parent's signal handlers, terminal signals and open files.
fn detach(kept: &[RawFd]) {
    _ = process::setpgid(None, None);
    let no_core = Rlimit {
        current: Some(0),
        maximum: Some(0),
    };
    _ = process::setrlimit(Resource::Core, no_core);
    let open = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> = open
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    // SAFETY: the owners of the closed files are never reached again in this process.
    unsafe {
        for signal in (1..32).filter(|&signal| signal != libc::SIGPIPE) {
            libc::signal(signal, libc::SIG_DFL);
        }
        for file in open
            .iter()
            .filter(|&file| *file > 2 && !kept.contains(file))
        {
            libc::close(*file);
        }
        // What the port prints must not land in a report on standard output.
        libc::dup2(2, 1);
    }
}

/// 0 or 1, or `None` once the time is up.
fn first_readable(
    first: impl AsFd,
    second: impl AsFd,
    timeout: Option<Duration>,
) -> io::Result<Option<usize>> {
    let mut files = [
        PollFd::new(&first, PollFlags::IN),
        PollFd::new(&second, PollFlags::IN),
    ];
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| poll(&mut files, timeout.as_ref()))?;
    Ok(files.iter().position(|file| !file.revents().is_empty()))
}

fn wait(child: Pid) -> io::Result<ExitStatus> {
    let ended = rustix::io::retry_on_intr(|| process::waitpid(Some(child), WaitOptions::empty()))?;
    let (_, status) = ended.ok_or(io::ErrorKind::NotFound)?;
    Ok(ExitStatus::from_raw(status.as_raw()))
}
