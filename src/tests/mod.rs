//! The tests of what the modules do together. Those of the executable are in `tests/suite`.

mod compile_limits;
mod cook;
mod docs;
mod edit;
mod events;
mod export;
mod fields;
#[path = "../../tests/suite/fixture.rs"]
mod fixture;
mod floor;
mod formats;
mod fuzz;
mod heavy_frames;
pub mod kit;
mod lab;
mod library;
mod live;
mod materials;
mod meshes;
mod minimal_gpu;
mod mistakes;
mod motion;
mod numbers;
mod packs;
mod portable;
mod presets;
mod promises;
mod renderers;
mod repairs;
mod runtime;
mod simulation;
mod source;
mod textures;
mod time;
mod valid_wgsl;
