//! The text of the project's WGSL and JSON, which is cooked as it is typed.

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
    layout::{Jump, Page, Parsed},
};
use super::{PanelContext, memo::Memo};
use crate::{
    app::{theme, widgets},
    edit::ChangedRange,
    project::paths::{EFFECT, MATERIAL, file_name, stem},
};

const GUTTER: f32 = 44.0;

#[derive(Default)]
pub struct Code {
    /// The path of the file in front.
    front: Option<String>,

    jump: Option<Jump>,
    /// The file in front has changed, and its tab may be out of view.
    is_turned: bool,
    parsed: Memo<Parsed>,
    pub find: find::Find,
    offers: completion::CompletionPopup,
    handles: handles::Handles,
}

fn editor_id(path: &str) -> egui::Id {
    egui::Id::unique(("code", path))
}

impl Code {
    pub fn show(&mut self, path: String, bytes: Option<Range<usize>>) {
        self.front = Some(path);
        self.jump = bytes.map(Jump::focused);
        self.is_turned = true;
    }

    /// Shows what Undo or Redo has changed, and leaves the keyboard where it is.
    pub fn follow(&mut self, ChangedRange { path, bytes }: ChangedRange, context: &egui::Context) {
        let has_focus = self.has_focus(context);
        self.show(path, None);
        self.jump = Some(Jump { bytes: bytes.end..bytes.end, takes_focus: has_focus });
    }

    pub fn has_focus(&self, context: &egui::Context) -> bool {
        self.front.as_ref().is_some_and(|path| context.memory(|memory| memory.has_focus(editor_id(path))))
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
        self.front = self.front.take().filter(|front| files.contains(front)).or(first.cloned());
        let Some((path, text)) = self.front.clone().and_then(|path| Some((path.clone(), cx.documents.text(&path)?)))
        else {
            return widgets::nothing(ui, ICON_CODE, cx.why_read_only());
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
                // A scene can bring thousands of files, which the palette finds better.
                for (_, path) in files
                    .iter()
                    .enumerate()
                    .filter(|(at, path)| *at < 64 || self.front.as_ref() == Some(path))
                    .collect::<Vec<_>>()
                {
                    let (name, is_front) = (cx.documents.name_of(path), self.front.as_ref() == Some(path));
                    let is_broken = cx
                        .problems
                        .iter()
                        .any(|own| own.is_error() && own.place.as_ref().is_some_and(|place| place.file.name == name));
                    let color = if is_broken {
                        theme::ERROR
                    } else if is_front {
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
                        .add(Button::selectable(is_front, RichText::new(short + mark).size(12.5).color(color)))
                        .on_hover_text(path);
                    if is_front && std::mem::take(&mut self.is_turned) {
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

    /// `view` is the part that is scrolled into view, and `found` what the search has found.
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
        if let Some(byte) = self.offers.take_keys(ui, &mut buffer.0) {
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
        let (parsed, gutter) = (self.parsed.get(path, text, |text| Parsed::of(path, text)), ui.cursor().min);
        let mut layouter = |ui: &Ui, now: &dyn egui::TextBuffer, _| match now.as_str() {
            same if same == &**text => parsed.galley(ui, same, view.y_range()),
            typed => Parsed::of(path, typed).galley(ui, typed, view.y_range()),
        };
        ui.add_space(GUTTER);
        let keys = egui::EventFilter {
            tab: true,
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: self.offers.is_open(),
        };
        let editor = TextEdit::multiline(&mut buffer).id(id).font(layout::font()).frame(Frame::NONE).event_filter(keys);
        let size = vec2((view.width() - GUTTER - 8.0).max(parsed.width(ui)), view.height());
        let output = editor.min_size(size).desired_width(size.x).layouter(&mut layouter).show(ui);
        output
            .response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::MultilineTextInput, true, format!("Text of {path}")));
        let page = Page { text: &buffer.0, galley: &output.galley, corner: output.galley_pos };
        if let Some(Jump { bytes, .. }) = self.jump.take() {
            ui.scroll_to_rect(page.rect(bytes).expand2(vec2(GUTTER + 30.0, view.height() / 4.0)), None);
        }
        let caret =
            output.cursor_range.filter(|range| range.is_empty()).map(|range| layout::byte_at(&buffer.0, range.primary));
        line_numbers(ui, &page, gutter.x, view, caret);
        if buffer.0 == **text {
            let in_view = page.in_view(ui);
            found.iter().filter(|bytes| in_view.contains(&bytes.start)).for_each(|bytes| {
                ui.painter().rect_filled(page.rect(bytes.clone()), 2.0, theme::WARNING.gamma_multiply(0.2));
            });
            problems_ui(ui, &page, cx, path);
            self.jump = self.handles.ui(ui, &page, &parsed, &mut cx.documents, path).map(Jump::focused);
        } else {
            cx.documents.set(&format!("Typing in {}", file_name(path)), path, &buffer.0);
            cx.has_typed = true;
        }
        self.offers.ui(ui, &page, caret, output.response.changed() && parsed.is_wgsl);
    }
}

fn line_numbers(ui: &Ui, page: &Page<'_>, left: f32, view: Rect, caret: Option<usize>) {
    let current = caret.map(|byte| page.text[..byte].matches('\n').count());
    let first = page.galley.rows.partition_point(|row| row.max_y() < view.top());
    for (at, row) in page.galley.rows.iter().enumerate().skip(first).take_while(|(_, row)| row.min_y() < view.bottom())
    {
        let (y, color) =
            (page.corner.y + row.rect().center().y, if current == Some(at) { theme::TEXT } else { theme::FAINT });
        ui.painter().text(pos2(left + GUTTER - 6.0, y), Align2::RIGHT_CENTER, at + 1, FontId::monospace(11.0), color);
    }
}

/// Underlines each problem and finding that was found in this very text, and says it at the end of its line.
fn problems_ui(ui: &mut Ui, page: &Page<'_>, cx: &PanelContext<'_>, path: &str) {
    let problems = cx
        .problems
        .iter()
        .filter_map(|own| Some((own.place.as_ref()?, &*own.message, &*own.hint, theme::severity_color(own.severity))));
    let findings = cx.status.lab.report.iter().flatten().flat_map(|report| report.open());
    let findings = findings.map(|own| (&own.place, &*own.message, &*own.hint, theme::WARNING));
    let (name, mut said) = (cx.documents.name_of(path), Vec::new());
    for (place, message, hint, color) in
        problems.chain(findings).filter(|(place, ..)| place.file.name == name && place.file.text == page.text)
    {
        let (marked, line) = (page.rect(place.on_first_line()), page.rect(place.line()));
        let marked = marked.with_max_x(marked.right().max(marked.left() + 8.0));
        let wave = (0..=(marked.width() / 2.5) as u16)
            .map(|step| marked.left_bottom() + vec2(f32::from(step) * 2.5, f32::from(step % 2) * -2.0));
        ui.painter().add(egui::Shape::line(wave.collect(), egui::Stroke::new(1.2, color)));
        let mut whole = marked;
        if !said.contains(&place.line()) {
            let row = Rect::from_x_y_ranges(ui.clip_rect().x_range(), line.y_range());
            ui.painter().rect_filled(row, 0.0, color.gamma_multiply(0.07));
            whole |= ui.painter().text(
                line.right_center() + vec2(18.0, 0.0),
                Align2::LEFT_CENTER,
                message,
                FontId::proportional(12.0),
                color,
            );
            said.push(place.line());
        }
        ui.interact(whole, ui.scope_id().with((place.range.start, message)), egui::Sense::hover())
            .on_hover_ui_at_pointer(|ui| {
                ui.colored_label(color, message);
                ui.label(hint);
            });
    }
}
