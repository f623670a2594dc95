//! Finds, reads, watches and writes a project's files, and cooks them into a [`Show`].

mod assets;
mod cooked_file;
mod folder;
mod open;
pub mod presets;
mod show;
mod watch;

pub use cooked_file::cooked_file;
pub use folder::{Folder, write_file};
pub use open::{Loaded, Project};
pub use show::Show;
pub use watch::Watcher;
