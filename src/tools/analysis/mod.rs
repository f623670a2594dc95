//! The Emission Lab: samples the particles that emitters really produce, and reports faults such as biased
//! sampling, dependence on the tick rate and overflowing capacity.
//!
//! Every experiment runs the effect's real shaders in a separate off-screen probe run, so it never disturbs
//! playback.

mod bias;
pub mod blank;
mod bounds;
mod charts;
mod code;
mod contact_sheet;
mod density_map;
mod draw_order;
mod duplicate_streams;
mod emitter_analysis;
mod emitter_stats;
mod feedback;
mod finding;
mod model_surface;
mod non_finite;
mod particle_table;
mod picking;
mod playthrough;
mod renderer_stats;
mod repair;
mod repair_check;
mod repair_pictures;
mod report;
mod sampler;
mod sampling_plan;
pub mod shape;
mod tick_clock;
mod tick_rate;

pub use charts::{Histogram, Measure, Series, percentiles_by_age};
pub use contact_sheet::contact_sheet;
pub use density_map::{DensityMap, MapSurface};
pub use emitter_analysis::EmitterAnalysis;
pub use finding::{Finding, FindingKind};
pub use non_finite::{NonFiniteValue, first_non_finite};
pub use particle_table::{TableQuery, query_rows};
pub use picking::{PickedParticle, pick_particle, trajectory};
pub use playthrough::EmitterFit;
pub use repair_check::{CheckedFinding, CheckedRepair, RepairChecker, repair_all};
pub use repair_pictures::{RepairPictures, repair_pictures};
pub use report::{Report, analyze, fit_emitters};
