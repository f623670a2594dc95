//! Turns the text of an effect's files into a cooked effect, or into diagnostics. Nothing here needs a GPU.

pub mod cook;
pub mod diagnostic;
pub mod source;
