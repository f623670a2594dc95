//! Parses and validates the files that artists write (effects, scenes, materials, packs, meshes, textures and vector
//! fields) into types that hold only valid data.
//!
//! Nothing in this module reads a disk or touches a GPU.

mod bake;
mod bake_setup;
mod budget;
pub mod builtin;
mod camera;
mod channel;
mod effect;
pub mod figure;
mod force_field;
mod format;
mod game_snapshot;
mod input;
pub mod json;
pub mod limits;
mod looks;
mod manifest;
mod material;
mod mesh;
mod mesh_material;
mod model;
mod motion;
mod pack;
mod parameters;
pub mod printer;
mod project_file;
mod random;
mod references;
mod render_state;
mod renderer;
mod scene;
mod scene_model;
mod schedule;
mod schema;
pub mod shapes;
mod srgb;
mod structured_input;
mod texture;
mod texture_sheet;
mod tone_map;
mod transform;
mod value;
mod vector_grid;
mod world_bounds;
pub mod writer;

pub use bake::{Alpha, Backdrop, BakeCamera, BakeMap, BakeSettings, GameEngine};
pub use bake_setup::{BakeSetup, PlayerSetup};
pub use budget::{Budget, BudgetLimit, Metric, MetricInfo, Unit};
pub use camera::{Camera, CameraChange};
pub use channel::{Event, Overflow};
pub use effect::{Bounds, CullPolicy, Effect, Emitter, Space};
pub use force_field::{FieldKind, ForceField, Sampling};
pub use game_snapshot::{GamePlayer, GameSnapshot};
pub use input::{Action, HostEvent, Input, TimedInput};
pub use json::SpannedName;
pub use looks::{ErosionDriver, Looks, MAX_RAMP_COLORS, MapRole, SpriteFacing, UvMotion};
pub use manifest::{Adapter, Manifest, View};
pub use material::{ColorSpace, Material, ParticleInput, WidthUnits};
pub use mesh::{Mesh, MeshSize, Vertex};
pub use model::{
    Aabb, AlphaMode, AnimatedProperty, Clip, ClipTime, DeclaredSize, Geometry, Interpolation, Joint, LightKind,
    MaterialTexture, Model, ModelDetail, ModelFile, ModelFiles, ModelNode, ModelParts, MorphTarget, MtlMap,
    PbrMaterial, Pose, Primitive, PunctualLight, Skin, SkinWeights, Track, UvSet, for_each_obj_statement,
    obj_library_names, split_glb,
};
pub use motion::{Flight, Motion};
pub use pack::{
    AssetKind, ImageImport, MaterialValue, Pack, PackAsset, PackMaterial, Pass, derive_guid, is_guid, player_parameters,
};
pub use parameters::{ParameterValues, TableParameter, read_value};
pub use project_file::{PROJECT_FILE, ProjectFile};
pub use random::{RandomSettings, RandomStream, ScheduleArithmetic};
pub use references::{EffectReferences, effects_in_scene};
pub use render_state::{RenderState, Sampler};
pub use renderer::{AttributeMapping, Blend, Facing, Renderer, RendererKind, Semantic, Shape, Sorting};
pub use scene::{Environment, EnvironmentKind, Lighting, Player, Scene};
#[cfg(test)]
pub use scene_model::Attachment;
pub use scene_model::{ClipChange, SceneModel};
pub use schedule::{Burst, Schedule};
pub use schema::SchemaKind;
pub use srgb::{linear_from_srgb, srgb_from_linear};
pub use structured_input::{Row, StructuredInput};
pub use texture::{MipLayout, MipRows, Texture, encode_png, png_chunks};
pub use texture_sheet::TextureSheet;
pub use tone_map::ToneMap;
pub use transform::Transform;
pub use value::{Bits, ValueType};
pub use vector_grid::VectorGrid;
pub use world_bounds::WorldBounds;
