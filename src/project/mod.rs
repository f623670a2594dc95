//! Finds, reads, watches and writes a project's files, and cooks them into a [`Show`].

mod assets;
mod cooked_file;
mod entries;
mod folder;
mod forgeax;
mod load;
mod lookup;
mod open;
pub mod paths;
pub mod presets;
mod repro;
mod root;
mod show;
mod watch;
mod writing;

pub use cooked_file::cooked_file;
pub use entries::is_unplayable;
pub use folder::{Drafts, Files, Folder, RECORDED_SCENE};
pub use forgeax::export_pack;
pub use open::{Loaded, Project};
pub use repro::{Packed, Repro};
pub use show::Show;
pub use watch::Watcher;
pub use writing::{begin_file, unwritable};
pub use writing::{create_files, write_file};
