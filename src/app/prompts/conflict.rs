//! Shows both versions of a file that has changed on disk while it had unsaved edits.

use std::time::{Duration, Instant};

use egui::{
    Label, RichText, Ui,
    cache::{ComputerMut, FrameCache},
};
use similar::DiffOp;

use super::card::{CardResponse, card, choices};
use crate::{app::theme, edit::Documents};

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
fn row_ui(ui: &mut Ui, row: &DiffRow) {
    ui.columns(2, |columns| {
        for ((ui, text), tint) in columns.iter_mut().zip(&row.sides).zip([theme::EMBER, theme::COOL]) {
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

pub fn conflict_ui(ui: &Ui, documents: &mut Documents, path: &str) {
    let [mine, theirs] = [documents.text(path), documents.stored_text(path)].map(Option::unwrap_or_default);
    let rows = ui
        .memory_mut(|memory| memory.caches.cache::<FrameCache<Vec<DiffRow>, Differ>>().get([&*mine, &*theirs]).clone());
    let CardResponse { answer: keeps_mine, .. } = card(ui, "Changed in two places", 940.0, |ui| {
        ui.label(format!("{path} was saved by another program, and has unsaved edits here. Undo brings back the version that you do not choose."));
        egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() * 0.55).show(ui, |ui| {
            ui.columns(2, |columns| {
                columns[0].strong("Mine");
                columns[1].strong("On disk");
            });
            ui.spacing_mut().item_spacing.y = 0.0;
            rows.iter().for_each(|row| row_ui(ui, row));
        });
        choices(ui, &[("Keep mine", true), ("Take the one on disk", false)])
    });
    if let Some(keeps_mine) = keeps_mine {
        documents.resolve(path, keeps_mine);
    }
}
