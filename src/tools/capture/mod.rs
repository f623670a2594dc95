//! What is taken out of a session: a repro, a verdict on one, a difference or an export.

mod diff;
mod export;
mod replay;
mod repro;
mod unpack;

pub use diff::{Difference, first_difference};
pub use export::{Alpha, Backdrop, Export, Exported, Form, export};
pub use replay::replay;
pub use repro::capture;
pub use unpack::unpack;
