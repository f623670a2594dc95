//! The Compare panel, which shows where the particles of revisions A and B first differ.

use egui::{RichText, Ui};
use egui_material_icons::icons::*;

use super::{PanelContext, common::scrolling};
use crate::{
    app::{actions::Action, theme, widgets},
    live::{Command, DifferenceSearch},
    tools::capture::Difference,
};

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let status = cx.status;
    ui.horizontal(|ui| {
        cx.labelled_ui(ui, Action::Pin);
        ui.add_enabled_ui(status.comparison.is_some(), |ui| cx.labelled_ui(ui, Action::SideBySide));
        cx.labelled_ui(ui, Action::CompareTickRates);
    });
    let Some(compared) = &status.comparison else {
        return widgets::empty_state(
            ui,
            ICON_COMPARE,
            "Pin this revision as A, then save a change, and see both in step.",
        );
    };
    scrolling(ui, |ui| match &compared.search {
        DifferenceSearch::Unchanged => {
            widgets::empty_state(ui, ICON_EQUAL, "B simulates with the same files as A. Save a change.")
        }
        DifferenceSearch::Running => widgets::empty_state(ui, ICON_HOURGLASS_TOP, "Looking for the first difference…"),
        DifferenceSearch::Same(ticks) => {
            widgets::empty_state(ui, ICON_EQUAL, &format!("Every particle is the same for the first {ticks} ticks."))
        }
        DifferenceSearch::Failed(cause) => {
            widgets::empty_state(ui, ICON_ERROR, &format!("The search has failed: {cause}"))
        }
        DifferenceSearch::Found(difference) => difference_ui(ui, cx, difference),
    });
}

fn difference_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, found: &Difference) {
    widgets::section(ui, "First difference");
    ui.horizontal_wrapped(|ui| {
        if ui.button(format!("Tick {}", found.tick)).on_hover_text("Pause there").clicked() {
            cx.send(Command::Play(false));
            cx.send(Command::Seek(found.tick));
        }
        let particle = found.particle.map(|id| format!(", particle {id}")).unwrap_or_default();
        ui.label(format!("Player {}, emitter {}{particle}, field {}", found.player, found.emitter, found.field));
    });
    for (name, value, color) in [("A", &found.a, theme::COOL), ("B", &found.b, theme::EMBER)] {
        ui.add(egui::Label::new(RichText::new(format!("{name}  {value}")).monospace().color(color)).selectable(true));
    }
}
