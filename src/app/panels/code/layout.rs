//! Lays out highlighted code, and converts between byte offsets and screen positions.

use std::{ops::Range, sync::Arc};

use egui::{
    Color32, FontId, Galley, Pos2, Rangef, Rect, TextFormat, Ui,
    text::{CCursor, LayoutJob},
};

use crate::{
    app::theme,
    edit::{Highlight, Knob, Language, Role, colors, knobs},
    effect::cook::Literal,
};

const LINE_HEIGHT: f32 = 18.0;
/// The width that is reserved for a swatch before a colour's first number, in points.
pub const SWATCH: f32 = 15.0;
/// Only the visible lines are highlighted, in blocks of this many, so that long files stay fast.
const HIGHLIGHT_BLOCK_LINES: usize = 128;

pub fn font() -> FontId {
    FontId::monospace(12.5)
}

/// The highlighting, colours and knobs of one version of a file.
pub struct ParsedText {
    pub is_wgsl: bool,
    pub highlights: Vec<Highlight>,
    /// The channels of each colour, sorted by their position in the text.
    pub colors: Vec<Vec<Literal>>,
    pub knobs: Vec<Knob>,
    line_starts: Vec<usize>,
}

fn color_of(role: &Role) -> Color32 {
    match role {
        Role::Keyword => Color32::from_rgb(0xc6, 0x97, 0xf7),
        Role::Type => Color32::from_rgb(0x5f, 0xd4, 0xd9),
        Role::Function => theme::COOL,
        Role::Member => Color32::from_rgb(0xb4, 0xc8, 0xe8),
        Role::Constant => Color32::from_rgb(0xf2, 0xd4, 0x6b),
        Role::Number(_) => theme::EMBER,
        Role::Text => theme::GOOD,
        Role::Comment => Color32::from_rgb(0x74, 0x7c, 0x8e),
        Role::Punctuation => theme::DIM,
    }
}

impl ParsedText {
    pub fn of(path: &str, text: &str) -> Self {
        let language = Language::of(path);
        let is_wgsl = language == Language::Wgsl;
        let knobs = if is_wgsl { knobs(text) } else { Vec::new() };
        Self {
            is_wgsl,
            highlights: language.highlights(text),
            colors: colors(&knobs),
            knobs,
            line_starts: std::iter::once(0)
                .chain(text.match_indices('\n').map(|(offset, _)| offset + 1))
                .chain([text.len()])
                .collect(),
        }
    }

    /// Returns a width in points that is enough for the longest line.
    pub fn width(&self, ui: &Ui) -> f32 {
        let longest = self.line_starts.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
        longest as f32 * ui.fonts_mut(|fonts| fonts.glyph_width(&font(), '0')) + SWATCH * 5.0
    }

    pub fn galley(&self, ui: &Ui, text: &str, view: Rangef) -> Arc<Galley> {
        let [start, end] = [(view.min, 0), (view.max, 1)].map(|(y, after)| {
            let line = ((y / LINE_HEIGHT) as usize / HIGHLIGHT_BLOCK_LINES + after) * HIGHLIGHT_BLOCK_LINES;
            self.line_starts[line.min(self.line_starts.len() - 1)]
        });
        let format = |color| TextFormat {
            font_id: font(),
            color,
            line_height: Some(LINE_HEIGHT),
            valign: egui::Align::Center,
            ..Default::default()
        };
        let (mut job, mut done) = (LayoutJob { keep_trailing_whitespace: true, ..LayoutJob::default() }, 0);
        let first = self.highlights.partition_point(|highlight| highlight.range.end <= start);
        for Highlight { range, role } in
            self.highlights[first..].iter().take_while(|highlight| highlight.range.start < end)
        {
            let has_swatch = self.colors.binary_search_by_key(&range.start, |channels| channels[0].range.start).is_ok();
            if done < range.start {
                job.append(&text[done..range.start], 0.0, format(theme::TEXT));
            }
            job.append(&text[range.clone()], if has_swatch { SWATCH } else { 0.0 }, format(color_of(role)));
            done = range.end;
        }
        job.append(&text[done..], 0.0, format(theme::TEXT));
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    }
}

pub fn cursor_at(text: &str, byte: usize) -> CCursor {
    CCursor::new(text[..text.floor_char_boundary(byte)].chars().count())
}

pub fn byte_at(text: &str, cursor: CCursor) -> usize {
    text.char_indices().nth(cursor.index.0).map_or(text.len(), |(byte, _)| byte)
}

/// A text together with its layout and position on the screen.
pub struct TextLayout<'a> {
    pub text: &'a str,
    pub galley: &'a Galley,
    pub origin: Pos2,
}

impl TextLayout<'_> {
    /// Returns the screen rectangle around a range of bytes on one line.
    pub fn rect(&self, bytes: Range<usize>) -> Rect {
        let [start, end] = [bytes.start, bytes.end].map(|byte| self.galley.pos_from_cursor(cursor_at(self.text, byte)));
        (start | end).translate(self.origin.to_vec2())
    }

    pub fn byte_at(&self, point: Pos2) -> usize {
        byte_at(self.text, self.galley.cursor_from_pos(point - self.origin))
    }

    /// The bytes of the lines that are in view.
    pub fn in_view(&self, ui: &Ui) -> Range<usize> {
        self.byte_at(Pos2::new(f32::MIN, ui.clip_rect().top()))
            ..self.byte_at(Pos2::new(f32::MAX, ui.clip_rect().bottom()))
    }
}

/// A request to select some bytes of the text and scroll to them.
pub struct Jump {
    pub bytes: Range<usize>,
    /// Whether the text also takes the keyboard focus.
    pub takes_focus: bool,
}

impl Jump {
    pub fn focused(bytes: Range<usize>) -> Self {
        Self { bytes, takes_focus: true }
    }
}
