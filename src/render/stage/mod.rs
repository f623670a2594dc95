//! The deferred stage: what stands on it, its lights, and the passes that light it.

mod geometry;
mod lighting;
mod lights;
mod props;

pub use geometry::Geometry;
pub use lighting::{Lighting, LightingPasses};
pub use lights::{Lamp, Lights, MAX_GLOWS, SHADOW_SIDE};
