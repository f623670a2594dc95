//! The Code panel, which edits the project's WGSL and JSON files. They are cooked as the user types.

mod buffer;
mod completion;
mod find;
mod handles;
mod layout;

use std::ops::Range;

use egui::{Align2, Button, FontId, Frame, Rect, RichText, ScrollArea, TextEdit, Ui, pos2, text::CCursorRange, vec2};
use egui_material_icons::icons::*;

use self::{
    buffer::Buffer,
    layout::{Jump, ParsedText, TextLayout},
};
use super::{PanelContext, text_cache::TextCache};
use crate::{
    app::{theme, widgets},
    edit::ChangedRange,
    project::paths::{EFFECT, MATERIAL, file_name, stem},
};

const GUTTER: f32 = 44.0;

#[derive(Default)]
pub struct Code {
    /// The path of the file whose tab is active.
    active_file: Option<String>,

    jump: Option<Jump>,
    /// True if the active file has changed, so that its tab must be scrolled into view.
    scrolls_to_tab: bool,
    parsed: TextCache<ParsedText>,
    pub find: find::Find,
    completions: completion::CompletionPopup,
    handles: handles::Handles,
}

fn editor_id(path: &str) -> egui::Id {
    egui::Id::unique(("code", path))
}

impl Code {
    pub fn show(&mut self, path: String, bytes: Option<Range<usize>>) {
        self.active_file = Some(path);
        self.jump = bytes.map(Jump::focused);
        self.scrolls_to_tab = true;
    }

    /// Shows the place that Undo or Redo has changed, without moving the keyboard focus.
    pub fn reveal_change(&mut self, ChangedRange { path, bytes }: ChangedRange, context: &egui::Context) {
        let has_focus = self.has_focus(context);
        self.show(path, None);
        self.jump = Some(Jump { bytes: bytes.end..bytes.end, takes_focus: has_focus });
    }

    pub fn has_focus(&self, context: &egui::Context) -> bool {
        self.active_file.as_ref().is_some_and(|path| context.memory(|memory| memory.has_focus(editor_id(path))))
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let mut files = cx.status.files.clone();
        files.extend(
            cx.documents.edited().filter(|path| !cx.status.files.iter().any(|known| known == path)).map(str::to_owned),
        );
        files.sort_by_key(|path| {
            (
                cx.status.entry.as_deref().map(|entry| crate::project::paths::split_asset(entry).0) != Some(path),
                path.ends_with(MATERIAL),
                !path.ends_with(EFFECT),
            )
        });
        let first = files.iter().find(|path| path.ends_with(".vfx.wgsl")).or(files.first());
        self.active_file = self.active_file.take().filter(|active_file| files.contains(active_file)).or(first.cloned());
        let Some((path, text)) =
            self.active_file.clone().and_then(|path| Some((path.clone(), cx.documents.text(&path)?)))
        else {
            return widgets::empty_state(ui, ICON_CODE, cx.read_only_reason());
        };
        self.tabs_ui(ui, cx, &files);
        let found = self.find.ui(ui, &text, &mut self.jump);
        Frame::new().fill(theme::BAR).corner_radius(6).inner_margin(egui::Margin::symmetric(0, 4)).show(ui, |ui| {
            let area = ScrollArea::both().id_salt(&path).auto_shrink(false).animated(false);
            area.show_viewport(ui, |ui, view| ui.horizontal_top(|ui| self.text_ui(ui, cx, &path, &text, view, &found)));
        });
    }

    fn tabs_ui(&mut self, ui: &mut Ui, cx: &PanelContext<'_>, files: &[String]) {
        let prefix = cx.status.entry.as_deref().map(|entry| format!("{}-", stem(entry))).unwrap_or_default();
        let area = ScrollArea::horizontal()
            .id_salt("tabs")
            .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden);
        ui.style_mut().always_scroll_the_only_direction = true;
        area.show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                // A scene can have thousands of files, so only the first get tabs. The palette finds the others.
                for (_, path) in files
                    .iter()
                    .enumerate()
                    .filter(|(index, path)| *index < 64 || self.active_file.as_ref() == Some(path))
                    .collect::<Vec<_>>()
                {
                    let (name, is_active) = (cx.documents.name_of(path), self.active_file.as_ref() == Some(path));
                    let is_broken = cx.problems.iter().any(|problem| {
                        problem.is_error() && problem.span.as_ref().is_some_and(|span| span.file.name == name)
                    });
                    let color = if is_broken {
                        theme::ERROR
                    } else if is_active {
                        theme::TEXT
                    } else {
                        theme::DIM
                    };
                    let mark = if cx.documents.edited().any(|edited| edited == path) { " •" } else { "" };
                    let short = file_name(path)
                        .trim_start_matches(&prefix)
                        .replace(".vfx.", ".")
                        .replace(MATERIAL, ".material");
                    let tab = ui
                        .add(Button::selectable(is_active, RichText::new(short + mark).size(12.5).color(color)))
                        .on_hover_text(path);
                    if is_active && std::mem::take(&mut self.scrolls_to_tab) {
                        tab.scroll_to_me(None);
                    }
                    if tab.clicked() {
                        self.show(path.clone(), None);
                    }
                }
            });
        });
        ui.style_mut().always_scroll_the_only_direction = false;
    }

    /// Draws the editor. `view` is the part that is scrolled into view, and `found` holds the search's matches.
    fn text_ui(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        path: &str,
        text: &std::sync::Arc<str>,
        view: Rect,
        found: &[Range<usize>],
    ) {
        let (id, mut buffer) = (editor_id(path), Buffer(text.to_string()));
        if let Some(byte) = self.completions.take_keys(ui, &mut buffer.0) {
            self.jump = Some(Jump::focused(byte..byte));
        }
        if let Some(Jump { bytes, takes_focus }) = &self.jump {
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            let [start, end] = [bytes.start, bytes.end].map(|byte| layout::cursor_at(&buffer.0, byte));
            state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
            state.store(ui.ctx(), id);
            if *takes_focus {
                ui.memory_mut(|memory| memory.request_focus(id));
            }
        }
        let (parsed, gutter) = (self.parsed.get(path, text, |text| ParsedText::of(path, text)), ui.cursor().min);
        let mut layouter = |ui: &Ui, now: &dyn egui::TextBuffer, _| match now.as_str() {
            same if same == &**text => parsed.galley(ui, same, view.y_range()),
            typed => ParsedText::of(path, typed).galley(ui, typed, view.y_range()),
        };
        ui.add_space(GUTTER);
        let keys = egui::EventFilter {
            tab: true,
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: self.completions.is_open(),
        };
        let editor = TextEdit::multiline(&mut buffer).id(id).font(layout::font()).frame(Frame::NONE).event_filter(keys);
        let size = vec2((view.width() - GUTTER - 8.0).max(parsed.width(ui)), view.height());
        let output = editor.min_size(size).desired_width(size.x).layouter(&mut layouter).show(ui);
        output
            .response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::MultilineTextInput, true, format!("Text of {path}")));
        let text_layout = TextLayout { text: &buffer.0, galley: &output.galley, origin: output.galley_pos };
        if let Some(Jump { bytes, .. }) = self.jump.take() {
            ui.scroll_to_rect(text_layout.rect(bytes).expand2(vec2(GUTTER + 30.0, view.height() / 4.0)), None);
        }
        let caret =
            output.cursor_range.filter(|range| range.is_empty()).map(|range| layout::byte_at(&buffer.0, range.primary));
        line_numbers(ui, &text_layout, gutter.x, view, caret);
        if buffer.0 == **text {
            let in_view = text_layout.in_view(ui);
            found.iter().filter(|bytes| in_view.contains(&bytes.start)).for_each(|bytes| {
                ui.painter().rect_filled(text_layout.rect(bytes.clone()), 2.0, theme::WARNING.gamma_multiply(0.2));
            });
            problems_ui(ui, &text_layout, cx, path);
            self.jump = self.handles.ui(ui, &text_layout, &parsed, &mut cx.documents, path).map(Jump::focused);
        } else {
            cx.documents.set(&format!("Typing in {}", file_name(path)), path, &buffer.0);
            cx.has_typed = true;
        }
        let has_typed = output.response.changed() && parsed.is_wgsl;
        let emitters = cx
            .status
            .playback
            .iter()
            .filter(|_| has_typed)
            .flat_map(|playback| playback.runtime.compiled_scene().emitters());
        let program = emitters
            .map(|emitter| &emitter.program)
            .find(|program| cx.documents.path_of(&program.span.file.name).as_deref() == Some(path));
        self.completions.ui(ui, &text_layout, caret, has_typed, program.map_or(&[], |program| &program.parameters));
    }
}

fn line_numbers(ui: &Ui, text_layout: &TextLayout<'_>, left: f32, view: Rect, caret: Option<usize>) {
    let current = caret.map(|byte| text_layout.text[..byte].matches('\n').count());
    let first = text_layout.galley.rows.partition_point(|row| row.max_y() < view.top());
    for (line_index, row) in
        text_layout.galley.rows.iter().enumerate().skip(first).take_while(|(_, row)| row.min_y() < view.bottom())
    {
        let (y, color) = (
            text_layout.origin.y + row.rect().center().y,
            if current == Some(line_index) { theme::TEXT } else { theme::FAINT },
        );
        ui.painter().text(
            pos2(left + GUTTER - 6.0, y),
            Align2::RIGHT_CENTER,
            line_index + 1,
            FontId::monospace(11.0),
            color,
        );
    }
}

/// Underlines each problem and Lab finding that refers to this exact version of the text, and prints its message at the
/// end of the line.
fn problems_ui(ui: &mut Ui, text_layout: &TextLayout<'_>, cx: &PanelContext<'_>, path: &str) {
    let problems = cx.problems.iter().filter_map(|problem| {
        Some((problem.span.as_ref()?, &*problem.message, &*problem.hint, theme::severity_color(problem.severity)))
    });
    let findings = cx.status.lab.report.iter().flatten().flat_map(|report| report.open_findings());
    let findings = findings.map(|finding| (&finding.span, &*finding.message, &*finding.hint, theme::WARNING));
    let (name, mut annotated_lines) = (cx.documents.name_of(path), Vec::new());
    for (span, message, hint, color) in
        problems.chain(findings).filter(|(span, ..)| span.file.name == name && span.file.text == text_layout.text)
    {
        let (marked, line) = (text_layout.rect(span.range_on_first_line()), text_layout.rect(span.line_range()));
        let marked = marked.with_max_x(marked.right().max(marked.left() + 8.0));
        let wave = (0..=(marked.width() / 2.5) as u16)
            .map(|step| marked.left_bottom() + vec2(f32::from(step) * 2.5, f32::from(step % 2) * -2.0));
        ui.painter().add(egui::Shape::line(wave.collect(), egui::Stroke::new(1.2, color)));
        let mut whole = marked;
        if !annotated_lines.contains(&span.line_range()) {
            let row = Rect::from_x_y_ranges(ui.clip_rect().x_range(), line.y_range());
            ui.painter().rect_filled(row, 0.0, color.gamma_multiply(0.07));
            let galley = ui.painter().layout_job(widgets::styled_prose(message, 12.0, color));
            let label = Align2::LEFT_CENTER.anchor_size(line.right_center() + vec2(18.0, 0.0), galley.size());
            ui.painter().galley(label.min, galley, color);
            whole |= label;
            annotated_lines.push(span.line_range());
        }
        ui.interact(whole, ui.scope_id().with((span.range.start, message)), egui::Sense::hover())
            .on_hover_ui_at_pointer(|ui| {
                ui.label(widgets::styled_prose(message, theme::BODY_SIZE, color));
                ui.label(widgets::prose(hint));
            });
    }
}
