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
#[cfg(test)]
pub use particles::work::{PIECES_ENDED, TEST_WORK_LIMIT};
pub use particles::{Painters, PaintersCache};
pub use renderer::{Renderer, SceneDepth, Sight};
