//! Works the window's contents as a user would, with no window.

mod editing;
mod monkey;
mod panels;

use egui_kittest::{Harness, HarnessBuilder};

use super::{dock::Pane, editing::Editing, editor::Editor, settings::Settings, theme};

fn builder<State>() -> HarnessBuilder<State> {
    Harness::builder().with_size([1440.0, 900.0]).with_accessibility_check(false).with_context_setup(theme::install)
}

fn editor_showing(front: Pane, editing: Editing) -> Editor {
    let mut settings = Settings::default();
    settings.layouts.reveal(front);
    Editor::new(settings, editing, &wgpu::AdapterInfo::new(wgpu::DeviceType::Cpu, wgpu::Backend::Vulkan))
}
