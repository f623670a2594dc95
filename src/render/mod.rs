//! Draws a simulation over the stage: G-buffer, shadows, lighting, particles, bloom and tone map.

mod debug;
mod frame;
mod particles;
mod pipeline;
mod post;
mod renderer;
mod stage;
mod targets;

pub use debug::{Coloring, DebugView};
pub use particles::{Painters, PaintersCache};
pub use renderer::{Renderer, SceneDepth, Sight};
