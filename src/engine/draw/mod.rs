//! Draws particles into a host's targets. Compute passes list and sort them; the GPU writes its own draw arguments.

mod arrange;
mod desc;
mod frame;
mod gather;
mod layouts;
pub mod lights;
mod look;
mod marks;
mod own;
mod painter;
pub mod pipeline;
mod plan;
mod renderer;
mod shared;
mod splat;
mod technique;
mod texture;
pub mod view;
pub mod work;

pub use desc::{Coloring, DrawStyle, FrameDesc, Population, Targets};
pub use frame::Frame;
pub use lights::{Lights, PointLight, SunShadow};
pub use painter::{Painters, PaintersCache};
pub use pipeline::{DepthConvention, GBUFFER, TargetFormats};
pub use renderer::ParticleRenderer;
pub use view::View;
