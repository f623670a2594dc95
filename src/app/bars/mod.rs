//! The bars around the panels.

mod document;
mod menu;
mod status;

pub use self::{document::window_title, menu::menu_ui, status::status_ui};
