//! What the app needs from the operating system besides its window: a description of it, and a dialog for a failure.

#[cfg(target_os = "macos")]
pub mod macos;
#[cfg(windows)]
pub mod windows;

use std::env::consts::ARCH;

#[cfg(target_os = "macos")]
use self::macos::name_and_version;
#[cfg(windows)]
use self::windows::name_and_version;
use crate::{device::backend_name, effect::diagnostic::Diagnostic};

/// Describes the app, the system and the graphics driver for a bug report. It names no user, machine or folder.
pub fn information(adapter: &wgpu::AdapterInfo) -> String {
    [
        format!("Emberscope {}", env!("CARGO_PKG_VERSION")),
        format!("System: {}, {ARCH}", name_and_version()),
        format!("GPU: {} ({:?}, {:04x}:{:04x})", adapter.name, adapter.device_type, adapter.vendor, adapter.device),
        format!("Driver: {} {} {}", backend_name(adapter.backend), adapter.driver, adapter.driver_info),
    ]
    .map(|line| format!("{}\n", line.trim_end()))
    .concat()
}

#[cfg(not(any(windows, target_os = "macos")))]
fn name_and_version() -> String {
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    let name = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")).unwrap_or(std::env::consts::OS);
    let is_wayland = std::env::var_os("WAYLAND_DISPLAY").is_some_and(|display| !display.is_empty());
    format!("{}, {}", name.trim_matches('"'), if is_wayland { "Wayland" } else { "X11" })
}

/// Shows why the window cannot run in the system's own dialog, which needs no GPU, and waits until that is closed.
pub fn show_failure(problem: &Diagnostic) {
    rfd::MessageDialog::new()
        .set_level(rfd::MessageLevel::Error)
        .set_title("Emberscope")
        .set_description(format!("Emberscope cannot run: {}.\n\nWhat to do: {}.", problem.message, problem.hint))
        .show();
}
