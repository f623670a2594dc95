//! Turns a panic into a diagnostic, so that a fault of ours or of a library spoils one revision and not the whole app.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Code, Diagnostic, Outcome};

/// Runs `work`. `activity` says what it does, as in "cooking the effect".
pub fn catch_panic<T>(activity: &str, work: impl FnOnce() -> T) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        let message = format!("Emberscope failed while {activity}: {}", cause.unwrap_or("the cause is unknown"));
        let hint = "your files are untouched; undo the last change or write it another way, and please report this";
        Diagnostic::new(Code::InternalError, message, "no failure, whatever the input", hint)
    })
}

/// Panics if one of the files asks for that in a comment, so that tests can see what a panic leads to.
#[cfg(test)]
pub fn panic_if_asked<'a>(activity: &str, files: impl IntoIterator<Item = &'a std::sync::Arc<[u8]>>) {
    let request = format!("// This test panics while {activity}.");
    assert!(!files.into_iter().any(|bytes| String::from_utf8_lossy(bytes).contains(&request)), "a test asked for this");
}
