//! Finds, reads, watches and writes a project's files, and cooks them into a [`Show`].

mod assets;
mod cooked_file;
mod folder;
mod load;
mod open;
pub mod presets;
mod repro;
mod show;
mod watch;

pub use cooked_file::cooked_file;
pub use folder::{Files, Folder, RECORDED_SCENE, create_files, write_file};
pub use open::{Loaded, Project};
pub use repro::{Packed, Repro};
pub use show::Show;
pub use watch::Watcher;
