//! Carries out tick plans on the GPU, in pools that are dense and in birth order.
//!
//! The same plans on the same device give the same bits. The CPU keeps only an upper bound on each
//! population, which decides how much is dispatched and allocated and never what is computed.

mod checkpoint;
mod counters;
mod events;
mod fields;
mod jobs;
mod kernels;
mod particles;
mod pool;
mod simulation;
mod trails;

pub(crate) use checkpoint::Saved;
pub(crate) use jobs::{Source, affine_rows};
pub(crate) use kernels::{Kernels, Programs};
pub use particles::Particles;
pub(crate) use pool::{Pool, index_cells};
pub(crate) use simulation::Simulation;
