//! Formats numbers and messages for display.

use egui::{Color32, FontId, TextFormat, text::LayoutJob};

use crate::app::theme;

/// Lays out a message in the body's size and colour. Names between backticks are set as code, without the backticks.
pub fn prose(message: &str) -> LayoutJob {
    styled_prose(message, theme::BODY_SIZE, theme::TEXT)
}

/// Like [`prose`], in another size or colour.
pub fn styled_prose(message: &str, size: f32, color: Color32) -> LayoutJob {
    let plain = TextFormat { valign: egui::Align::Center, ..TextFormat::simple(FontId::proportional(size), color) };
    let code = TextFormat {
        font_id: FontId::monospace(size - 1.5),
        background: Color32::from_white_alpha(10),
        ..plain.clone()
    };
    let (mut job, mut rest) = (LayoutJob::default(), message);
    while let Some((before, after)) = rest.split_once('`')
        && let Some((name, after)) = after.split_once('`')
    {
        job.append(before, 0.0, plain.clone());
        job.append(name, 0.0, code.clone());
        rest = after;
    }
    job.append(rest, 0.0, plain);
    job
}

/// Formats a number in about six characters or fewer.
pub fn short(value: f32) -> String {
    match value.abs() {
        1e6.. => format!("{value:.1e}"),
        size => egui::emath::format_with_decimals_in_range(
            f64::from(value),
            0..=(2.0 - size.max(0.01).log10().floor()).max(0.0) as usize,
        ),
    }
}
