//! Shows both versions of a file that has changed on disk while it had unsaved edits.

use std::time::{Duration, Instant};

use egui::{
    Color32, FontId, TextFormat, Ui,
    cache::{ComputerMut, FrameCache},
    text::LayoutJob,
};
use similar::DiffOp;

use super::{card, choices};
use crate::{app::theme, edit::Documents};

const MOST_LINES: usize = 400;

/// The lines that differ, with a few around them, so that the two sides stay level.
fn sides(texts: [&str; 2]) -> [LayoutJob; 2] {
    let lines = texts.map(|text| text.lines().collect::<Vec<_>>());
    let deadline = Some(Instant::now() + Duration::from_millis(200));
    let steps = similar::capture_diff_slices_deadline(similar::Algorithm::Myers, &lines[0], &lines[1], deadline);
    let groups = similar::group_diff_ops(steps, 2);
    let rows = groups.iter().flatten().flat_map(|step| {
        let (ranges, differs) = ([step.old_range(), step.new_range()], !matches!(step, DiffOp::Equal { .. }));
        (0..ranges[0].len().max(ranges[1].len()))
            .map(move |row| (ranges.clone().map(|mut range| range.nth(row)), differs))
    });
    let mut jobs = [LayoutJob::default(), LayoutJob::default()];
    for (numbers, differs) in rows.take(MOST_LINES) {
        for (side, tint) in [theme::EMBER, theme::COOL].into_iter().enumerate() {
            let text = numbers[side].map_or(String::new(), |at| format!("{:>4}  {}", at + 1, lines[side][at]));
            let (color, background) =
                if differs { (tint, tint.gamma_multiply(0.1)) } else { (theme::DIM, Color32::TRANSPARENT) };
            jobs[side].append(
                &(text + "\n"),
                0.0,
                TextFormat { font_id: FontId::monospace(12.0), color, background, ..Default::default() },
            );
        }
    }
    jobs
}

/// Works out the sides once for each pair of texts.
#[derive(Default)]
struct Differ;

impl ComputerMut<[&str; 2], [LayoutJob; 2]> for Differ {
    fn compute(&mut self, texts: [&str; 2]) -> [LayoutJob; 2] {
        sides(texts)
    }
}

pub fn conflict_ui(ui: &Ui, documents: &mut Documents, path: &str) {
    let [mine, theirs] = [documents.text(path), documents.stored_text(path)].map(Option::unwrap_or_default);
    let jobs = ui.memory_mut(|memory| {
        memory.caches.cache::<FrameCache<[LayoutJob; 2], Differ>>().get([&*mine, &*theirs]).clone()
    });
    let (keeps_mine, _) = card(ui, "Changed in two places", 940.0, |ui| {
        ui.label(format!("{path} was saved by another program, and has unsaved edits here. Undo brings back the version that you do not choose."));
        egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() * 0.55).show(ui, |ui| {
            ui.columns(2, |columns| {
                for (ui, (title, job)) in columns.iter_mut().zip(["Mine", "On disk"].into_iter().zip(jobs)) {
                    ui.strong(title);
                    egui::ScrollArea::horizontal()
                        .id_salt(title)
                        .show(ui, |ui| ui.add(egui::Label::new(job).extend().selectable(true)));
                }
            });
        });
        choices(ui, &[("Keep mine", true), ("Take the one on disk", false)])
    });
    if let Some(keeps_mine) = keeps_mine {
        documents.resolve(path, keeps_mine);
    }
}
