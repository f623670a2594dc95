//! Unsaved edits of a project's files, with one undo history. It needs no GPU and no window.
//!
//! The files' text is the only truth: every tool here reads it, and changes as few bytes as it can.

mod completion;
mod documents;
mod drag;
mod emitters;
mod history;
mod journal;
pub mod json;
mod knobs;
mod scene;
mod scene_change;
mod schema;
pub mod stack;
mod stack_changes;
mod stored;
mod sub_emitters;
mod syntax;
mod wgsl;

pub use completion::{Completions, complete};
pub use documents::{Address, ChangedRange, Documents, Edits, refused};
pub use drag::LiteralEdit;
pub use emitters::Change;
pub use journal::{Journal, RecoveryFile};
pub use knobs::{Control, Key, Knob, RampNumber, colors, knobs};
pub use scene_change::{AttachTarget, SceneChange, SceneItem, find_clip_change};
pub use schema::Schema;
pub use stack_changes::{NewParameter, StackChange};
pub use sub_emitters::{ChildLink, Trigger};
pub use syntax::{Highlight, Language, Role};
pub use wgsl::{Hook, with_declaration, with_import, without_import};
