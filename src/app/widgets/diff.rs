//! Shows the lines in which two versions of a text differ, side by side.

use std::time::{Duration, Instant};

use egui::{
    Color32, Label, RichText, Ui,
    cache::{ComputerMut, FrameCache},
};
use similar::DiffOp;

use crate::app::theme;

const MAX_DIFF_ROWS: usize = 400;

/// One row of the side-by-side diff, with a numbered line from each version. Either side may be empty.
#[derive(Clone)]
struct DiffRow {
    sides: [String; 2],
    differs: bool,
}

/// Returns the rows of the diff: the lines that differ, with two lines of context.
fn rows(texts: [&str; 2]) -> Vec<DiffRow> {
    let lines = texts.map(|text| text.lines().collect::<Vec<_>>());
    let deadline = Some(Instant::now() + Duration::from_millis(200));
    let steps = similar::capture_diff_slices_deadline(similar::Algorithm::Myers, &lines[0], &lines[1], deadline);
    let groups = similar::group_diff_ops(steps, 2);
    let rows = groups.iter().flatten().flat_map(|step| {
        let (ranges, differs) = ([step.old_range(), step.new_range()], !matches!(step, DiffOp::Equal { .. }));
        (0..ranges[0].len().max(ranges[1].len()))
            .map(move |row| (ranges.clone().map(|mut range| range.nth(row)), differs))
    });
    let numbered = |side: usize, index: usize| format!("{:>4}  {}", index + 1, lines[side][index]);
    let row = |(numbers, differs): ([Option<usize>; 2], bool)| DiffRow {
        sides: [0, 1].map(|side| numbers[side].map(|index| numbered(side, index)).unwrap_or_default()),
        differs,
    };
    rows.take(MAX_DIFF_ROWS).map(row).collect()
}

/// Long lines wrap, because the difference may be at their ends.
fn row_ui(ui: &mut Ui, row: &DiffRow, tints: [Color32; 2]) {
    ui.columns(2, |columns| {
        for ((ui, text), tint) in columns.iter_mut().zip(&row.sides).zip(tints) {
            let text = RichText::new(text).monospace();
            let text = if row.differs {
                text.color(tint).background_color(tint.gamma_multiply(0.1))
            } else {
                text.color(theme::DIM)
            };
            ui.vertical(|ui| ui.add(Label::new(text).wrap().selectable(true)));
        }
    });
}

/// Computes the diff for egui's frame cache, so that it is done once for each pair of texts.
#[derive(Default)]
struct Differ;

impl ComputerMut<[&str; 2], Vec<DiffRow>> for Differ {
    fn compute(&mut self, texts: [&str; 2]) -> Vec<DiffRow> {
        rows(texts)
    }
}

/// Draws the first text at the left and the second at the right. Lines that differ have their side's tint.
pub fn diff_ui(ui: &mut Ui, texts: [&str; 2], tints: [Color32; 2]) {
    let rows = ui.memory_mut(|memory| memory.caches.cache::<FrameCache<Vec<DiffRow>, Differ>>().get(texts).clone());
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        rows.iter().for_each(|row| row_ui(ui, row, tints));
    });
}
