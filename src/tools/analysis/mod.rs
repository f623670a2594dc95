//! The Emission Lab: measures what emitters really do, and explains what is wrong with it.
//!
//! Every experiment runs the effect's own shaders in a trial of its own, apart from what plays.

mod bias;
mod charts;
mod finding;
mod follow;
mod lives;
mod rates;
mod report;
mod rig;
mod rows;
mod seen;
pub mod shape;
mod twins;

pub use charts::{DirectionMap, Histogram, Measure, Series, over_age};
pub use finding::{Finding, Kind};
pub use follow::{Pick, contact_sheet, path, pick};
pub use lives::Fit;
pub use report::{Report, Study, analyze, fit};
pub use rows::{Fault, Order, first_fault, ordered};
