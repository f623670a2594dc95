//! The GPU particle simulation. It executes the runtime's tick plans in particle pools, which stay densely packed and
//! in birth order.
//!
//! Running the same plans on the same device gives bit-identical results. The CPU knows only an upper bound on each
//! particle count. That bound decides how much is dispatched and allocated, and never affects what is computed.
//!
//! The `layout` module defines the terms that describe a pool's memory: cell, lane, block, index and segment.

pub mod bodies;
mod checkpoint;
mod counter_polling;
mod counters;
mod effect_pools;
mod events;
mod force_fields;
mod gpu_events;
mod kernels;
mod layout;
mod leaps;
mod membership;
mod particles;
mod pool;
mod program_groups;
mod simulation;
pub mod statistics;
mod steps;
mod tick_job;
mod trail_job;
mod trails;

pub use checkpoint::SimulationCheckpoint;
pub use gpu_events::{GpuEvent, GpuEventLog, GpuEventReadback, LogRange};
pub use kernels::{Kernels, TickKernels};
pub use layout::{FieldAccessor, affine_rows, index_cells};
pub use leaps::Stepping;
pub use particles::{ParticleReadback, Particles, state_hash};
pub use pool::Pool;
pub use simulation::{MAX_SUBMISSION_COST, PoolAllocationError, Simulation};
