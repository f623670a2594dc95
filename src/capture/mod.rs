//! Repros and comparisons: writes a moment down, checks that it comes again, and finds where two
//! effects part.

mod diff;
mod export;
mod replay;
mod repro;
mod statistics;

pub use diff::{Difference, first_difference};
pub use export::{Alpha, Backdrop, Export, Exported, Form, export};
pub use replay::replay;
pub use repro::{capture, unpack};
