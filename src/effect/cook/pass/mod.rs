//! Cooks the custom `particle-<kind>` shader of a pack material.
//!
//! ForgeaX feeds such a shader from vertex buffers. Emberscope turns the shader's entry points into plain functions,
//! calls them with the same values from generated entry points, and moves the shader's bindings next to the engine's.

mod bindings;
mod custom_shader;
mod entry_points;
mod forgeax_modules;
mod shader;

pub use bindings::{Binding, FIRST_BINDING, UniformSource, ViewValue};
pub use custom_shader::CustomShader;
pub use entry_points::VertexContract;
pub use shader::PassShader;
