//! The `emberscope` executable.

fn main() -> std::process::ExitCode {
    emberscope::cli::main()
}
