//! The command line. Data goes to standard output, and messages to standard error.

mod analyze;
mod arguments;
mod bake_options;
mod bench;
mod commands;
mod export;
mod profile;
mod simulate;
mod snapshot;

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use crate::effect::diagnostic::{Code, Diagnostic, print_to_stderr, without_repeats};

/// Why a command did not succeed.
enum Failure {
    /// Diagnostics that still have to be printed. The list is empty if the command has already printed them.
    Problems(Vec<Diagnostic>),
    /// The window could not be opened, or has had to close.
    Window(Diagnostic),
    /// Standard output could not be written.
    Output(io::Error),
}

impl From<Diagnostic> for Failure {
    fn from(problem: Diagnostic) -> Self {
        Self::Problems(vec![problem])
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(problems: Vec<Diagnostic>) -> Self {
        Self::Problems(problems)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// The result of a command, or of one of its steps.
type CommandResult<T = ()> = Result<T, Failure>;

/// Prints diagnostics to standard error, each of them once.
fn report<'a>(problems: impl IntoIterator<Item = &'a Diagnostic>) {
    without_repeats(problems).for_each(|problem| print_to_stderr(format_args!("{problem}\n")));
}

/// Runs the command that the process's arguments name, and returns the exit code.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    let arguments = arguments::Arguments::from_process();
    let mut out = io::BufWriter::new(io::stdout().lock());
    let result = commands::run(arguments, &mut out);
    match out.flush().map_err(Failure::from).and(result) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(Failure::Output(error)) => {
            let message = format!("standard output cannot be written: {error}");
            print_to_stderr(Diagnostic::new(
                Code::FileUnwritable,
                message,
                "a place that can be written",
                "check where it is sent",
            ));
            ExitCode::FAILURE
        }
        Err(Failure::Problems(problems)) => {
            report(&problems);
            exit_code_for(&problems)
        }
        Err(Failure::Window(problem)) => {
            report([&problem]);
            // An app that was started from a menu or a file manager has no terminal in which to read that.
            if !io::stderr().is_terminal() {
                crate::app::show_failure(&problem);
            }
            exit_code_for(&[problem])
        }
    }
}

fn exit_code_for(problems: &[Diagnostic]) -> ExitCode {
    let lacks_gpu = problems.iter().any(|problem| problem.code == Code::GpuUnavailable);
    ExitCode::from(if lacks_gpu { 3 } else { 1 })
}
