//! Small widgets that several panels use.

mod basic;
pub mod color;
mod diff;
pub mod mesh;
pub mod numbers;
mod picker;
mod text;

pub use self::{
    basic::*,
    diff::diff_ui,
    picker::{picker_ui, search_list_ui},
    text::{prose, short, styled_prose},
};
pub use crate::tools::wording::{pluralized, with_commas};
