//! Carries out tick plans on the GPU, in pools that are dense and in birth order.
//!
//! The same plans on the same device give the same bits. The CPU keeps only an upper bound on each
//! population, which decides how much is dispatched and allocated and never what is computed.

mod checkpoint;
mod counters;
mod effect_pools;
mod events;
mod fields;
mod jobs;
mod kernels;
mod particles;
mod pool;
mod population;
mod simulation;
pub mod statistics;
mod trails;

pub use checkpoint::Saved;
pub use jobs::{Source, affine_rows};
pub use kernels::{Kernels, Programs};
pub use particles::{ParticleReading, Particles, state_hash};
pub use pool::{Pool, index_cells};
pub use simulation::{MAX_SUBMISSION_COST, OutOfRoom, Simulation};
