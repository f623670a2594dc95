//! Parses and validates the files that artists write, into types that cannot be wrong.
//!
//! Nothing here reads a disk or touches a GPU.

mod camera;
mod channel;
mod effect;
mod force_field;
mod format;
mod grid;
mod input;
pub mod json;
pub mod limits;
mod manifest;
mod material;
mod mesh;
mod motion;
mod pack;
pub mod printer;
mod references;
mod renderer;
mod scene;
mod schema;
pub mod shapes;
mod sheet;
mod srgb;
mod texture;
pub mod writer;

pub use camera::{Camera, CameraChange};
pub use channel::{Event, Overflow};
pub use effect::{Bounds, CullPolicy, Effect, Emitter, Schedule, Space};
pub use force_field::{FieldKind, ForceField, Sampling};
pub use grid::Grid;
pub use input::{Action, HostEvent, Input, TimedInput};
pub use json::Named;
pub use manifest::{Adapter, Manifest, View};
pub use material::{ColorSpace, Material, ParticleInput, WidthUnits};
pub use mesh::{Mesh, MeshSize, Vertex};
pub use motion::{Flight, Motion};
pub use pack::{
    AssetKind, GuidMap, ImageImport, MaterialValue, PROJECT_FILE, Pack, PackAsset, PackMaterial, Pass, RenderState,
    Sampler, guid_in, is_guid,
};
pub use references::{EffectReferences, effects_in_scene};
pub use renderer::{Blend, Facing, Mapping, Renderer, RendererKind, Semantic, Shape, Sorting};
pub use scene::{Lighting, Player, RandomStream, Scene, Stage, StageKind, Transform};
pub use schema::SchemaKind;
pub use sheet::Sheet;
pub use srgb::{linear_from_srgb, srgb_from_linear};
pub use texture::{MipLayout, MipRows, Texture};
