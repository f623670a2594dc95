//! The Problems panel, which lists every diagnostic with its source lines.

use egui::{FontId, Frame, RichText, Stroke, TextFormat, Ui, text::LayoutJob};
use egui_material_icons::icons::*;

use serde_json::Value;

use super::{PanelContext, Request, common::scrolling};
use crate::{
    app::{theme, widgets},
    effect::{
        diagnostic::{Diagnostic, Severity, Span},
        source::{VectorGrid, builtin},
    },
    project::paths,
};

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    if cx.problems.is_empty() {
        return widgets::empty_state(ui, ICON_CHECK_CIRCLE, "No problems.");
    }
    scrolling(ui, |ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.spacing_mut().item_spacing.y = 3.0;
        for (index, problem) in cx.problems.clone().iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            ui.push_id(index, |ui| problem_ui(ui, cx, problem));
        }
    });
}

fn problem_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, problem: &Diagnostic) {
    let color = theme::severity_color(problem.severity);
    let icon = match problem.severity {
        Severity::Error => ICON_ERROR,
        Severity::Warning => ICON_WARNING,
        Severity::Note => ICON_INFO,
    };
    ui.horizontal_wrapped(|ui| {
        ui.label(widgets::icon(icon, color));
        ui.add(egui::Label::new(widgets::styled_prose(&problem.message, theme::BODY_SIZE, color)).selectable(true));
    });
    ui.horizontal_wrapped(|ui| {
        ui.label(widgets::icon(ICON_LIGHTBULB, theme::DIM));
        ui.add(egui::Label::new(widgets::prose(&problem.hint)).selectable(true))
            .on_hover_text(widgets::prose(&format!("Expected {}.", problem.expected)));
    });
    if let Some((guid, kind)) = problem.detail("guid").and_then(Value::as_str).zip(problem.detail("assetKind")) {
        ui.horizontal(|ui| {
            ui.add_space(22.0);
            mapping_ui(ui, cx, guid, kind.as_str().unwrap_or_default())
        });
    }
    let code_ui =
        |ui: &mut Ui| _ = ui.label(RichText::new(problem.code.to_string()).monospace().size(11.0).color(theme::DIM));
    widgets::row(ui, code_ui, |ui| {
        ui.add_space(22.0);
        if let Some(span) = &problem.span {
            span_ui(ui, cx, span);
        }
    });
    if let Some(span) = problem.span.as_ref().filter(|span| span.is_quotable()) {
        Frame::new().fill(theme::BAR).corner_radius(5).inner_margin(6).show(ui, |ui| {
            ui.set_width(ui.available_width());
            egui::ScrollArea::horizontal()
                .show(ui, |ui| ui.add(egui::Label::new(excerpt(span, color)).selectable(true).extend()));
        });
    }
}

/// Offers the built-ins and the project's files that could stand in for a GUID.
fn mapping_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, guid: &str, kind: &str) {
    let (builtins, suffixes): (Vec<&str>, &[&str]) = match kind {
        "material" => (vec!["builtin:soft", "builtin:flat"], &[paths::MATERIAL]),
        "mesh" => (builtin::mesh_names().collect(), &paths::MESHES),
        "texture" => (
            ["builtin:white"].into_iter().chain(builtin::IMAGES.iter().map(|image| image.name)).collect(),
            &paths::IMAGES,
        ),
        _ => (VectorGrid::BUILTIN.into(), &paths::FIELDS),
    };
    ui.menu_button((widgets::icon(ICON_LINK, theme::EMBER), "Map it to"), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let files = cx.documents.folder();
        let all =
            builtins.iter().copied().chain(suffixes.iter().flat_map(|suffix| files.with_suffix(suffix))).take(500);
        let list = egui::ScrollArea::vertical()
            .max_height(320.0)
            .show(ui, |ui| all.filter(|name| ui.button(*name).clicked()).last());
        cx.requests
            .extend(list.inner.map(|target| Request::MapGuid { guid: guid.to_owned(), target: target.to_owned() }));
    });
}

/// Draws a location's file name and line as a link to the Code panel.
pub fn span_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, span: &Span) {
    let full = span.to_string();
    let short = std::path::Path::new(&full).file_name().map_or(full.as_str().into(), |name| name.to_string_lossy());
    let font = FontId::monospace(11.5);
    // Cutting a long name short would cut off the line, which matters most.
    let fits =
        ui.painter().layout_no_wrap(short.to_string(), font.clone(), theme::TEXT).size().x <= ui.available_width();
    let text = if fits { short.into_owned() } else { format!("line {}", span.line_and_column().0) };
    let link = ui.link(RichText::new(text).font(font)).on_hover_text(format!("Show {full}. A right-click copies it."));
    if link.secondary_clicked() || link.clicked() && !cx.show_span(span) {
        ui.ctx().copy_text(full);
    }
}

/// Lays out the source line of a location, with the location underlined and one line of context on each side.
fn excerpt(span: &Span, color: egui::Color32) -> LayoutJob {
    let (text, (number, _), line, marked) =
        (&span.file.text, span.line_and_column(), span.line_range(), span.range_on_first_line());
    let format = |color| TextFormat { font_id: FontId::monospace(12.0), color, ..Default::default() };
    let mut job = LayoutJob::default();
    let neighbour = |job: &mut LayoutJob, number: usize, text: &str, ending: [&str; 2]| {
        job.append(&format!("{}{number:>4}  ", ending[0]), 0.0, format(theme::FAINT));
        job.append(&format!("{}{}", &text[..text.floor_char_boundary(160)], ending[1]), 0.0, format(theme::DIM));
    };
    if let Some(before) = text[..line.start].lines().next_back() {
        neighbour(&mut job, number - 1, before, ["", "\n"]);
    }
    job.append(&format!("{number:>4}  "), 0.0, format(color));
    job.append(&text[line.start..marked.start], 0.0, format(theme::TEXT));
    job.append(
        &text[marked.clone()],
        0.0,
        TextFormat { underline: Stroke::new(1.5, color), background: color.gamma_multiply(0.15), ..format(color) },
    );
    job.append(&text[marked.end..line.end], 0.0, format(theme::TEXT));
    if let Some(after) = text[line.end..].lines().nth(1) {
        neighbour(&mut job, number + 1, after, ["\n", ""]);
    }
    job
}
