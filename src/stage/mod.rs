//! The studio in which effects are previewed: a deferred renderer with props, models, shadows, lighting, sky, bloom
//! and tone mapping.
//!
//! The stage is a host of the particle engine. It draws particles only through the public [`Frame`](crate::Frame),
//! as a game's renderer would. Beside the public API it uses only the general wgpu plumbing of `engine::gpu`.

mod bare_sky;
mod debug;
mod distance_field;
mod geometry;
mod lighting;
mod models;
mod panorama;
mod pass_cache;
mod pipelines;
mod post;
mod props;
mod renderer;
mod scene_depth;
mod scenery;
mod shadows;
mod sky;
mod targets;
mod texture;

pub use debug::DebugView;
pub use distance_field::{DistanceFieldPass, props_model};
pub use models::StageModel;
pub use renderer::{StageRenderer, StageView};
pub use scene_depth::SceneDepth;
pub use scenery::{Scenery, SceneryCache, UploadedScenery};
pub use sky::Sky;
pub use targets::{FORMATS, formats_for};
