//! Tools that take results out of a session: capturing, replaying and unpacking repros, comparing two sessions
//! or a session with a game's snapshot, exporting images and video, and baking flipbooks.

mod bake;
mod diff;
mod export;
mod game_comparison;
mod model_notice;
mod replay;
mod repro;
mod unpack;

pub use bake::{
    BakePlan, BakePreview, CardComparison, Flipbook, Framing, PreviewStep, SheetFormat, SheetKind, sheet_path,
};
pub use diff::{Difference, first_difference};
pub use export::{Alpha, Backdrop, ExportRequest, Exported, Form, export};
pub use game_comparison::{ComparedValue, GameComparison};
pub use model_notice::model_notice;
pub use replay::replay;
pub use repro::capture;
pub use unpack::unpack;
