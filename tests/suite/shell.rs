//! Runs the executable in a folder of its own.

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::fixture::Fixture;

pub struct Shell(pub TempDir);

impl Shell {
    pub fn with(fixture: &Fixture) -> Self {
        let folder = TempDir::new().unwrap();
        fixture.write_to(folder.path());
        Self(folder)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_emberscope"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    /// Gives standard output and standard error.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "`{line}` said: {err}");
        (out, err)
    }

    #[track_caller]
    pub fn json(&self, line: &str, status: i32) -> Value {
        serde_json::from_str(&self.run(line, status).0).unwrap()
    }
}
