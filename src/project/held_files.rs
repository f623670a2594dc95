//! Waits for a file that another program holds. On Windows, a virus scanner, an indexer or an editor that has a file
//! open keeps others from replacing it, and sometimes from reading it.

use std::{
    io,
    time::{Duration, Instant},
};

const MAX_WAIT: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// The codes of Windows' errors.
const ACCESS_DENIED: i32 = 5;
const SHARING_VIOLATION: i32 = 32;
const LOCK_VIOLATION: i32 = 33;

/// Repeats a write or a rename for a moment, while its file may be held. Windows refuses to replace an open file with
/// the same error as for a missing permission.
pub fn retry_while_held<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retry(attempt, |error| is_locked(error) || cfg!(windows) && error.raw_os_error() == Some(ACCESS_DENIED))
}

/// Repeats a read for a moment, while another program has locked its file.
pub(super) fn retry_while_locked<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retry(attempt, is_locked)
}

/// Other systems report a file that is held on a Windows share as busy.
fn is_locked(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::ResourceBusy
        || cfg!(windows) && matches!(error.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}

fn retry<T>(mut attempt: impl FnMut() -> io::Result<T>, may_pass: impl Fn(&io::Error) -> bool) -> io::Result<T> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(error) if may_pass(&error) && started.elapsed() < MAX_WAIT => std::thread::sleep(RETRY_INTERVAL),
            result => return result,
        }
    }
}

#[test]
fn only_a_held_file_is_tried_again() {
    for (kind, expected) in [(io::ErrorKind::ResourceBusy, Some(3)), (io::ErrorKind::NotFound, None)] {
        let mut attempts = 0;
        let result = retry_while_held(|| {
            attempts += 1;
            if attempts < 3 { Err(kind.into()) } else { Ok(attempts) }
        });
        assert_eq!(result.ok(), expected);
    }
}
