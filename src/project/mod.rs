//! Finds, reads, watches and writes a project's files, and cooks them into a [`Show`].

mod assets;
mod check;
mod cooked_file;
mod disk_cache;
mod entries;
mod export_record;
mod folder;
mod forgeax;
mod load;
mod lookup;
mod open;
mod output;
mod packing;
pub mod paths;
pub mod presets;
mod repro;
mod root;
mod scene;
mod show;
mod usage;
mod watch;
mod writing;

pub use cooked_file::cooked_file;
pub use disk_cache::DiskCache;
pub use entries::is_unplayable;
pub use folder::{Files, Folder, RECORDED_SCENE};
pub use forgeax::export_pack;
pub use open::{Loaded, Project};
pub use output::{Output, Overwrite, Replace, files_in_the_way, folder_and_name};
pub use packing::{Packed, change_strings, last_part, without_folders};
pub use paths::free_name;
pub use repro::Repro;
pub use show::Show;
pub use watch::Watcher;
pub use writing::{begin_file, create_files, unwritable, write_file};
