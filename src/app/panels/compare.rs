//! Says where the particles of A and B first differ.

use egui::{RichText, Ui};
use egui_material_icons::icons::*;

use super::{Scope, scrolling};
use crate::{
    app::{actions::Action, theme, widgets},
    capture::Difference,
    live::{Command, Search},
};

pub fn ui(ui: &mut Ui, scope: &mut Scope<'_>) {
    let status = scope.status;
    ui.horizontal(|ui| {
        scope.labelled_ui(ui, Action::Pin);
        ui.add_enabled_ui(status.compared.is_some(), |ui| scope.labelled_ui(ui, Action::SideBySide));
    });
    let Some(compared) = &status.compared else {
        return widgets::nothing(ui, ICON_COMPARE, "Pin this revision as A, then save a change, and see both in step.");
    };
    scrolling(ui, |ui| match &compared.search {
        Search::Unchanged => widgets::nothing(ui, ICON_EQUAL, "B simulates with the same files as A. Save a change."),
        Search::Running => widgets::nothing(ui, ICON_HOURGLASS_TOP, "Looking for the first difference…"),
        Search::Same(ticks) => {
            widgets::nothing(ui, ICON_EQUAL, &format!("Every particle is the same for the first {ticks} ticks."))
        }
        Search::Failed(cause) => widgets::nothing(ui, ICON_ERROR, &format!("The search has failed: {cause}")),
        Search::Found(difference) => difference_ui(ui, scope, difference),
    });
}

fn difference_ui(ui: &mut Ui, scope: &mut Scope<'_>, found: &Difference) {
    widgets::section(ui, "First difference");
    ui.horizontal_wrapped(|ui| {
        if ui.button(format!("Tick {}", found.tick)).on_hover_text("Pause there").clicked() {
            scope.send(Command::Play(false));
            scope.send(Command::Seek(found.tick));
        }
        let particle = found.particle.map(|id| format!(", particle {id}")).unwrap_or_default();
        ui.label(format!("Player {}, emitter {}{particle}, field {}", found.player, found.emitter, found.field));
    });
    for (name, value, color) in [("A", &found.a, theme::COOL), ("B", &found.b, theme::EMBER)] {
        ui.add(egui::Label::new(RichText::new(format!("{name}  {value}")).monospace().color(color)).selectable(true));
    }
}
