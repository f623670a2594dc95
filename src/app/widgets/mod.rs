//! Small widgets that several panels use.

mod basic;
pub mod color;
mod delete_key;
mod diff;
pub mod mesh;
pub mod numbers;
mod picker;
mod text;

pub use self::{
    basic::*,
    delete_key::{is_delete_key_taken, take_delete_key},
    diff::diff_ui,
    picker::{picker_ui, search_list_ui},
    text::{prose, short, styled_prose},
};
pub use crate::tools::wording::{pluralized, with_commas};
