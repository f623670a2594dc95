//! Tools that take results out of a session: capturing, replaying and unpacking repros, comparing two sessions
//! or a session with a game's snapshot, and exporting images and video.

mod diff;
mod export;
mod game_comparison;
mod model_notice;
mod replay;
mod repro;
mod unpack;

pub use diff::{Difference, first_difference};
pub use export::{Alpha, Backdrop, ExportRequest, Exported, Form, export};
pub use game_comparison::{ComparedValue, GameComparison};
pub use model_notice::model_notice;
pub use replay::replay;
pub use repro::capture;
pub use unpack::unpack;
