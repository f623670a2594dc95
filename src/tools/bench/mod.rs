//! Times fixed workloads through the same cook, engine and passes as the window.
//! `docs/performance.md` gives the method.

pub mod accuracy;
mod bodies;
mod churn;
mod drag;
mod lab;
mod level;
mod listing;
mod live_driver;
mod measure;
mod metrics;
mod reload;
mod seek;
mod soak;
mod workloads;

pub(crate) use live_driver::LiveDriver;
pub use measure::{Measured, measure};
pub(crate) use metrics::{milliseconds, summary};
pub use workloads::Workload;
