//! Tools that take results out of a session: capturing, replaying and unpacking repros, comparing two sessions, and
//! exporting images and video.

mod diff;
mod export;
mod replay;
mod repro;
mod unpack;

pub use diff::{Difference, first_difference};
pub use export::{Alpha, Backdrop, ExportRequest, Exported, Form, export};
pub use replay::replay;
pub use repro::capture;
pub use unpack::unpack;
