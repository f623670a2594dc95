//! Times fixed workloads through the same cook, engine and passes as the window.
//! `docs/performance.md` gives the method.

pub mod accuracy;
mod churn;
mod dragging;
mod lab;
mod listing;
mod measure;
mod reloading;
mod seeking;
mod soaking;
mod times;
mod watched;
mod workloads;

pub use measure::{Measured, measure};
pub use workloads::Workload;
