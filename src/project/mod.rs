//! Finds, reads, watches and writes a project's files, and cooks them into a [`CompiledScene`].
//!
//! The *root* is the folder in which a project's modules and assets are searched for. An *entry* is the path,
//! relative to the root, of something that can be played: a scene, an effect, a module, or `PACK#NAME` for one
//! effect of a ForgeaX pack.

#[cfg(feature = "editor")]
mod asset_preview;
mod assets;
mod check;
mod compiled_scene;
mod cooked_file;
mod disk_cache;
mod disk_paths;
mod entries;
mod errors;
mod export_record;
mod file_hashes;
mod folder;
mod forgeax;
mod game_moment;
mod held_files;
mod library_copies;
mod load;
mod load_context;
mod lookup;
mod model_files;
mod model_names;
mod models;
mod open;
mod output;
mod packing;
pub mod paths;
mod placed_model;
mod player_mesh;
pub mod presets;
mod repro;
#[cfg(feature = "repro")]
mod repro_archive;
#[cfg(feature = "repro")]
mod repro_capture;
mod root;
mod scene;
mod settings;
mod studio_figure;
mod usage;
#[cfg(feature = "hot-reload")]
mod watch;
mod write;

pub use compiled_scene::CompiledScene;
pub use disk_cache::DiskCache;
pub use entries::is_unplayable;
pub use folder::{Files, Folder, RECORDED_SCENE};
pub use forgeax::export_pack;
pub use game_moment::{GameMoment, read_snapshot_file};
pub use held_files::retry_while_held;
pub use open::{Loaded, Project};
pub use output::{Output, Overwrite, Replace, conflicting_files, folder_and_name};
pub use packing::{PackedSources, program_from_loaded, program_from_scene};
pub use paths::free_name;
pub use placed_model::{Panorama, PlacedModel};
pub use repro::Repro;
#[cfg(feature = "hot-reload")]
pub use watch::{MAX_DEBOUNCE_TIME, SaveProgress, Watcher, debounce};
pub use write::{StagedFile, create_files, unwritable, write_file};
