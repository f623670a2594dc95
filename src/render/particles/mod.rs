//! Draws particles. Compute passes list and sort them; the GPU writes its own draw arguments.

mod arrange;
mod draw;
mod gather;
mod layouts;
mod look;
mod marks;
mod own;
mod painter;
mod plan;
mod splat;
mod technique;
mod texture;
pub mod work;

pub use draw::{Attachments, Drawing, Particles};
pub use marks::Marks;
pub use painter::{Painters, PaintersCache};
pub use splat::Sums;
