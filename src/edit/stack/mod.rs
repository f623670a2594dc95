//! The behaviour stack, which shows the two hooks of a module as lists of blocks, and edits them as such.
//!
//! A block is a call of a WGSL function whose comment has a `@block` line. The module's text stays the only truth: a
//! [`Stack`] is read from it, and every edit gives a new text in which as little as possible has changed.

mod block;
mod catalog;
mod curve;
mod edits;
mod names;
mod read;
mod read_value;
mod statements;
mod value;
mod write;

pub use block::{Block, HookKind, Input, InputType, Parameter};
pub use catalog::{Catalog, shared_modules};
pub use curve::{CURVE_SHAPES, ColorKey, CurveKey, GRADIENTS, MAX_KEYS, Tangent, curve_at, gradient_at};
pub use edits::StackEdit;
pub use read::{Call, Entry, Stack};
pub use value::{Driver, Value, ValueKind};
