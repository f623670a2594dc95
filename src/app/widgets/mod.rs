//! Small widgets that several panels use.

mod basic;
pub mod color;
pub mod mesh;
pub mod numbers;
mod text;

pub use self::{basic::*, text::short};
pub use crate::tools::wording::{pluralized, with_commas};
