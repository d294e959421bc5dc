//! A child process that is fed all its input and read a line at a time.
//!
//! Both pipes are served from one `poll` loop. So a child may answer line by line, or only at the
//! end of its input, or flood its standard error, and none of that can block us. The input is a
//! file: a pipe would never end if this process forked while it was open.

use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::MAX_LINE;
use super::guard::Guard;
use super::protocol::excerpt;
use crate::{Cancel, Error, Options, Result};

/// How many bytes of the end of standard error are kept.
const ERROR_TAIL: usize = 2000;
/// How much is read from a pipe in one go.
const CHUNK: u64 = 1 << 16;

pub(super) struct Process {
    child: Child,
    /// Leads the child's process group, and ends it if we are killed before we can.
    guard: Guard,
    status: Option<ExitStatus>,
    output: Vec<u8>,
    /// How much of `output` has been returned as lines.
    taken: usize,
    errors: Vec<u8>,
    timeout: Duration,
    cancel: Cancel,
}

impl Process {
    pub fn start(command: &str, input: &[u8], options: &Options) -> Result<Self> {
        let mut file = tempfile::tempfile().map_err(broken)?;
        file.write_all(input)
            .and_then(|()| file.rewind())
            .map_err(broken)?;
        let guard = Guard::start().map_err(broken)?;
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).process_group(guard.group());
        shell
            .stdin(file)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let process = Self {
            child: shell.spawn().map_err(broken)?,
            guard,
            status: None,
            output: Vec::new(),
            taken: 0,
            errors: Vec::new(),
            timeout: options.port_timeout,
            cancel: options.cancel.clone(),
        };
        for pipe in process.pipes() {
            rustix::io::ioctl_fionbio(pipe, true).map_err(broken)?;
        }
        Ok(process)
    }

    /// The next line that is not blank.
    pub fn read_line(&mut self) -> Result<String> {
        let since = Instant::now();
        if let Some(line) = self.next_line(since, "it did not answer")? {
            return Ok(line);
        }
        let status = self.wait(since, "it closed its output, and did not answer")?;
        Err(Error::Fault(format!(
            "it ended without an answer ({status})"
        )))
    }

    /// Checks that the child says nothing more and exits with 0.
    pub fn finish(&mut self) -> Result {
        let (since, late) = (Instant::now(), "its input ended, but it did not exit");
        if let Some(line) = self.next_line(since, late)? {
            return Err(Error::Fault(format!(
                "it sent a reply too many: {}",
                excerpt(&line)
            )));
        }
        match self.wait(since, late)? {
            status if status.success() => Ok(()),
            status => Err(Error::Fault(format!(
                "it answered, and then failed ({status})"
            ))),
        }
    }

    /// Ends the child, and returns the end of its standard error.
    pub fn stop(&mut self) -> String {
        self.kill();
        self.read_errors();
        String::from_utf8_lossy(&self.errors).trim_end().into()
    }

    /// The next line that is not blank, or `None` at the end of the output.
    fn next_line(&mut self, since: Instant, late: &str) -> Result<Option<String>> {
        let mut searched = 0;
        loop {
            let rest = &self.output[self.taken..];
            let end = rest[searched..].iter().position(|&byte| byte == b'\n');
            let closed = self.child.stdout.is_none();
            if end.is_some() || closed {
                let length = end.map_or(rest.len(), |end| searched + end + 1);
                let line = rest[..length].trim_ascii();
                self.taken += length;
                searched = 0;
                if !line.is_empty() {
                    return Ok(Some(String::from_utf8_lossy(line).into()));
                } else if end.is_none() {
                    return Ok(None);
                }
            } else if rest.len() > MAX_LINE {
                return Err(Error::Fault(format!(
                    "its reply is over {} MB long",
                    MAX_LINE >> 20
                )));
            } else {
                searched = rest.len();
                self.output.drain(..std::mem::take(&mut self.taken));
                self.pump(since, late, Duration::from_millis(20))?;
            }
        }
    }

    fn wait(&mut self, since: Instant, late: &str) -> Result<ExitStatus> {
        let mut pause = Duration::from_micros(50);
        loop {
            if let Some(status) = self.status {
                return Ok(status);
            }
            self.pump(since, late, pause)?;
            pause = Duration::from_millis(20).min(pause * 2);
        }
    }

    /// Waits up to `pause` for a pipe to be ready, and moves what can be moved.
    fn pump(&mut self, since: Instant, late: &str, pause: Duration) -> Result {
        if self.cancel.is_raised() {
            return Err(Error::Interrupted);
        } else if since.elapsed() > self.timeout {
            return Err(Error::Fault(format!("{late} within {:?}", self.timeout)));
        }
        let mut pipes: Vec<_> = self
            .pipes()
            .map(|pipe| PollFd::from_borrowed_fd(pipe, PollFlags::IN))
            .collect();
        match poll(&mut pipes, Timespec::try_from(pause).ok().as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(broken(error)),
        }
        let had_ended = self.status.is_some();
        let length = self.output.len();
        read_some(&mut self.child.stdout, &mut self.output);
        self.read_errors();
        // What the child started, or a fork of ours, could hold the pipes open for ever.
        if had_ended && self.output.len() == length {
            self.child.stdout = None;
        } else if !had_ended && self.child.try_wait().map_err(broken)?.is_some() {
            self.kill();
        }
        Ok(())
    }

    fn pipes(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        let Child { stdout, stderr, .. } = &self.child;
        let pipes = [
            stdout.as_ref().map(AsFd::as_fd),
            stderr.as_ref().map(AsFd::as_fd),
        ];
        pipes.into_iter().flatten()
    }

    fn read_errors(&mut self) {
        read_some(&mut self.child.stderr, &mut self.errors);
        self.errors
            .drain(..self.errors.len().saturating_sub(ERROR_TAIL));
    }

    fn kill(&mut self) {
        if self.status.is_none() {
            self.guard.kill_group();
            // The child may have left the group. This fails only if it has ended.
            let _ = self.child.kill();
            self.status = self.child.wait().ok();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Appends what a non-blocking pipe holds, and drops the pipe at its end.
fn read_some(pipe: &mut Option<impl Read>, buffer: &mut Vec<u8>) {
    match pipe
        .as_mut()
        .map(|pipe| pipe.take(CHUNK).read_to_end(buffer))
    {
        Some(Ok(count)) if count as u64 == CHUNK => {}
        Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => {}
        _ => *pipe = None,
    }
}

fn broken(error: impl Into<io::Error>) -> Error {
    Error::Fault(format!("it could not be run: {}", error.into()))
}
