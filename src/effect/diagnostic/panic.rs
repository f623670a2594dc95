//! Turns a panic into a diagnostic, so that a bug in Emberscope or in a library fails one revision of the effect
//! instead of crashing the app.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Code, Diagnostic, Result};

/// Runs `work`, and returns an internal error if it panics. `activity` describes the work for the error message, as
/// in "cooking the effect".
pub fn catch_panic<T>(activity: &str, work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        let message = format!("Emberscope failed while {activity}: {}", cause.unwrap_or("the cause is unknown"));
        let hint = "your files are untouched; undo the last change or write it another way, and please report this";
        Diagnostic::new(Code::InternalError, message, "no failure, whatever the input", hint)
    })
}

/// Panics if one of the files contains a comment that requests a panic during `activity`. Tests use this to check how
/// the app recovers.
#[cfg(test)]
pub fn panic_if_asked<'a>(activity: &str, files: impl IntoIterator<Item = &'a std::sync::Arc<[u8]>>) {
    let request = format!("// This test panics while {activity}.");
    assert!(!files.into_iter().any(|bytes| String::from_utf8_lossy(bytes).contains(&request)), "a test asked for this");
}
