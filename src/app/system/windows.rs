//! The parts of the app that are particular to Windows.

use std::io::{IsTerminal, stderr, stdout};

use windows_sys::Win32::System::Console::{
    FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};

pub(super) fn name_and_version() -> String {
    let version = windows_version::OsVersion::current();
    format!("Windows {}.{}.{}", version.major, version.minor, version.build)
}

/// Closes the console if Windows has opened it for this process alone, as it does after a double click.
///
/// The executable is a console program, because only for those does a shell wait and keep the exit code. Its manifest
/// asks for no console of its own, which Windows heeds from version 11 24H2 on.
pub fn close_own_console() {
    let mut processes = [0; 2];
    // SAFETY: the length is that of the array.
    if unsafe { GetConsoleProcessList(processes.as_mut_ptr(), processes.len() as u32) } != 1 {
        return;
    }
    // Windows may give the numbers of the console's handles to other files, and messages must not end up in those.
    for (stream, is_console) in
        [(STD_OUTPUT_HANDLE, stdout().is_terminal()), (STD_ERROR_HANDLE, stderr().is_terminal())]
    {
        if is_console {
            // SAFETY: the standard library looks the handle up for each write, and discards what has no handle.
            unsafe { SetStdHandle(stream, std::ptr::null_mut()) };
        }
    }
    // SAFETY: the call takes no arguments, and nothing uses the console any more.
    unsafe { FreeConsole() };
}
