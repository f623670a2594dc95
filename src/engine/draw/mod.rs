//! Draws particles into a host's render targets.
//!
//! Drawing is GPU-driven. In each frame, the CPU orders and batches one draw item for each renderer of each player
//! (`plan`), and lays out their dispatches (`selection`). Compute passes then cull the particles, compact the visible
//! ones into a draw list, sort that list, and write the indirect draw arguments (`draw_list`). Finally `frame` records
//! the render passes. Billboards and small additive trails bypass the rasteriser: compute passes (`tile_plan`,
//! `tile_passes`) blend them into a buffer (`accumulation`), which is then composited over the target.

mod accumulation;
mod arguments;
mod begin_frame;
mod custom_shader;
mod desc;
mod draw_list;
mod frame;
mod gather;
mod gather_kernel;
mod gpu_renderer;
mod gpu_renderer_cache;
mod item;
mod layouts;
mod lights;
mod look_features;
mod map_pass;
mod markers;
mod occlusion;
mod overlay;
mod plan;
mod prepasses;
mod renderer;
mod renderer_params;
mod renderer_pipelines;
mod selection;
mod shader_features;
mod shared_pipelines;
mod texture;
mod tile_passes;
mod tile_plan;
mod view;
pub mod work;

use super::gpu::pipeline;
pub use desc::{Coloring, DrawStyle, FrameDesc, Population, Targets};
pub use frame::Frame;
pub use gpu_renderer::GpuRenderers;
pub use gpu_renderer_cache::GpuRendererCache;
pub use lights::{Lights, PointLight, SunShadow};
pub use map_pass::MapPass;
pub use pipeline::{DepthConvention, GBUFFER, TargetFormats};
pub use renderer::ParticleRenderer;
pub use view::{GpuView, View};
