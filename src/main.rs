//! The `emberscope` executable.

fn main() -> std::process::ExitCode {
    emberscope::run_command_line()
}
