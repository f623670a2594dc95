//! Parses and validates the files that artists write (effects, scenes, materials, packs, meshes, textures and vector
//! fields) into types that hold only valid data.
//!
//! Nothing in this module reads a disk or touches a GPU.

mod camera;
mod channel;
mod effect;
mod force_field;
mod format;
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
mod render_state;
mod renderer;
mod scene;
mod schema;
pub mod shapes;
mod srgb;
mod texture;
mod texture_sheet;
mod tone_map;
mod transform;
mod vector_grid;
pub mod writer;

pub use camera::{Camera, CameraChange};
pub use channel::{Event, Overflow};
pub use effect::{Bounds, CullPolicy, Effect, Emitter, Schedule, Space};
pub use force_field::{FieldKind, ForceField, Sampling};
pub use input::{Action, HostEvent, Input, TimedInput};
pub use json::SpannedName;
pub use manifest::{Adapter, Manifest, View};
pub use material::{ColorSpace, Material, ParticleInput, WidthUnits};
pub use mesh::{Mesh, MeshSize, Vertex};
pub use motion::{Flight, Motion};
pub use pack::{
    AssetKind, GuidMap, ImageImport, MaterialValue, PROJECT_FILE, Pack, PackAsset, PackMaterial, Pass, derive_guid,
    is_guid,
};
pub use references::{EffectReferences, effects_in_scene};
pub use render_state::{RenderState, Sampler};
pub use renderer::{AttributeMapping, Blend, Facing, Renderer, RendererKind, Semantic, Shape, Sorting};
pub use scene::{Environment, EnvironmentKind, Lighting, Player, RandomStream, Scene};
pub use schema::SchemaKind;
pub use srgb::{linear_from_srgb, srgb_from_linear};
pub use texture::{MipLayout, MipRows, Texture};
pub use texture_sheet::TextureSheet;
pub use tone_map::ToneMap;
pub use transform::Transform;
pub use vector_grid::VectorGrid;
