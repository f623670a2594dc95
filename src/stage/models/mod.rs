//! Draws the scene's models: uploads their geometry and materials, poses them, and records the draws of each pass.

mod draw_list;
mod geometry;
mod lights;
mod material;
mod pipelines;
mod posed;
mod upload;

pub use draw_list::{DrawList, Frustum, Motion};
pub use lights::ModelLight;
pub use pipelines::ModelPass;
pub use posed::{PosedModels, StageModel};
pub use upload::{GpuModel, ModelUploader};
