//! The dockable panes, and their layout in each workspace.

mod layouts;
mod pane;

pub use self::{
    layouts::{Layouts, Workspace},
    pane::Pane,
};
