//! A process group that cannot outlive this process, however that ends.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// The leader of a new group. It waits for its input to close, which our own death does too, and
/// then kills the group. Until it is reaped, the group's id cannot pass to anyone else.
pub(super) struct Guard(Child);

impl Guard {
    pub fn start() -> io::Result<Self> {
        Command::new("sh")
            .args(["-c", "read line; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Self)
    }

    pub fn group(&self) -> i32 {
        self.0.id() as i32
    }

    pub fn kill_group(&self) {
        // It fails only if there is nothing left to kill.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.kill_group();
        let _ = self.0.wait();
    }
}
