//! A temporary folder with the stand-ins in it, and `shakedown` on the path.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use shakedown_fixtures::{CAMERA, CAMERA_OVERLAY, IMPORTS};
use tempfile::TempDir;

/// A port that rounds otherwise than the original, and so soon differs from it.
pub const WRONG_PORT: &str = "--port-cmd 'shakedown probe --float truncate'";

pub struct Shell(TempDir);

impl Shell {
    pub fn new() -> Self {
        let shell = Self(TempDir::new().unwrap());
        shell.write("GAME.ELF", CAMERA);
        shell.write("DATA/GCMN.PRG", CAMERA_OVERLAY);
        shell.write("libimports.so", IMPORTS);
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The number of files and folders at the top.
    pub fn entries(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    pub fn command(&self, line: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_shakedown")).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        let mut bash = Command::new("bash");
        bash.args(["-o", "pipefail", "-c", line])
            .current_dir(self.0.path())
            .env("PATH", path)
            .env("TMPDIR", self.0.path())
            .stdin(Stdio::null());
        bash
    }

    /// Runs a shell line, which must end with `status`.
    #[track_caller]
    pub fn line(&self, line: &str, status: i32) -> Printed {
        Printed::new(line, self.command(line).output().unwrap(), status)
    }

    /// Runs `shakedown` with these arguments, which must end with `status`.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Printed {
        self.line(&format!("shakedown {arguments}"), status)
    }

    /// The same with `--json`, which must print exactly one object.
    #[track_caller]
    pub fn json(&self, arguments: &str, status: i32) -> Value {
        self.run(&format!("{arguments} --json"), status).json()
    }

    /// Checks the status and the message of a failure, with and without `--json`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, parts: &[&str]) -> Value {
        let printed = self.run(arguments, status);
        assert_eq!(printed.out, "", "{arguments}");
        assert_has(&printed.err, parts);
        let object = self.json(arguments, status);
        let expected = if status == 3 { "fault" } else { "error" };
        assert_eq!(object["status"], expected, "{arguments}");
        assert_has(&printed.err, &[text(&object["error"])]);
        object
    }
}

pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Printed {
    #[track_caller]
    pub fn new(line: &str, output: Output, status: i32) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}\n{out}\n{err}");
        Self { out, err }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        Value::Object(serde_json::from_str(&self.out).expect(&self.out))
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
