//! Repros and comparisons: writes a moment down, checks that it comes again, and finds where two
//! effects part.

mod diff;
mod replay;
mod repro;
mod statistics;

pub use diff::{Difference, first_difference};
pub use replay::{Verdict, replay};
pub use repro::{capture, unpack};
