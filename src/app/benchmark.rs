//! The `stack` workload of the benchmark: times frames of a window that shows a behaviour stack of 30 blocks.

use std::{sync::Arc, time::Instant};

use egui::{Context, Pos2, RawInput, Rect, vec2};
use egui_tiles::Tree;
use serde_json::{Map, Value};

use super::{dock::Pane, editing::Editing, editor::Editor, settings::Settings, theme};
use crate::{
    device::Device,
    edit::stack::{Catalog, HookKind, Parameter, Stack, StackEdit},
    effect::diagnostic::Result,
    project::{create_files, presets, unwritable},
    tools::bench::{LiveDriver, milliseconds, summary},
};

const BLOCKS: usize = 30;
const EFFECT: &str = "stack.vfx.json";
const MODULE: &str = "empty.vfx.wgsl";
const PANEL_WIDTH: f32 = 500.0;
/// The frames in which glyphs are drawn and cards are measured for the first time. They are not timed.
const WARM_UP_FRAMES: u32 = 5;

/// Adds every other block of the library to a module, until it has [`BLOCKS`].
fn with_many_blocks(mut text: String) -> Result<String> {
    let library = Catalog::library();
    let plain = library.blocks.iter().filter(|block| block.needs.is_none() && !block.takes(&Parameter::Channel));
    for block in plain.step_by(2) {
        let stack = Stack::read(&text, library).expect("an edited stack can be read");
        if stack.all_entries().count() == BLOCKS {
            break;
        }
        let add = StackEdit::Add { block: Arc::clone(block), channel: 0 };
        text = stack.edited(block.hook.unwrap_or(HookKind::Spawn), &add)?;
    }
    Ok(text)
}

/// Returns the times that laying out and tessellating take, for a window with its bars and the Tweak panel.
pub fn measure_stack(frames: u32) -> Result<Map<String, Value>> {
    let (emitter, template) = presets::empty_emitter();
    let module = with_many_blocks(template)?;
    let effect = serde_json::json!({ "schemaVersion": 3, "emitters": [emitter] }).to_string();
    let folder = tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
    let files = [(EFFECT, &effect), (MODULE, &module)].map(|(name, text)| (name.to_owned(), text.as_bytes().into()));
    create_files(folder.path(), &files.into_iter().collect())?;
    let gpu = Device::headless()?;
    let driver = LiveDriver::open(&gpu, folder.path().join(EFFECT))?;
    let status = driver.pause_at(1)?;

    let time_frames = |height: f32, is_dragging: bool| {
        let mut settings = Settings::default();
        *settings.layouts.tree() = Tree::new_tabs(egui::Id::unique("benchmark"), vec![Pane::Tweak]);
        let mut editor = Editor::new(settings, Editing::default(), &gpu.adapter.get_info());
        let context = Context::default();
        theme::install(&context);
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(PANEL_WIDTH, height)));
        let times = (0..WARM_UP_FRAMES + frames.max(1)).map(|frame| {
            if is_dragging && frame > 0 {
                // Like a drag, this makes the panel read the module again on every frame.
                editor.editing.documents.set("Drag", MODULE, &format!("{module}// {frame}\n"));
            }
            let started = Instant::now();
            let input = RawInput { screen_rect, ..RawInput::default() };
            let mut output = context.run_ui(input, |ui| editor.ui(ui, &status, Default::default()));
            context.tessellate(output.shapes, output.pixels_per_point);
            output.textures_delta.clear();
            milliseconds(started.elapsed())
        });
        summary(times.collect::<Vec<_>>().into_iter().skip(WARM_UP_FRAMES as usize))
    };
    let blocks = Stack::read(&module, Catalog::library()).map_or(0, |stack| stack.all_entries().count());
    let results = [
        ("blocks", blocks.into()),
        ("panel_ms", time_frames(1080.0, false)),
        ("panel_dragging_ms", time_frames(1080.0, true)),
        ("panel_all_in_view_ms", time_frames(4320.0, false)),
    ];
    Ok(results.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}
