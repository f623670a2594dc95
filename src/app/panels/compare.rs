//! A against B: the two pictures in the viewport, and where their particles first differ.

use egui::{Align2, Color32, CursorIcon, FontId, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};
use egui_material_icons::icons::*;

use super::{Scope, scrolling};
use crate::{
    app::{actions::Action, theme, widgets},
    capture::Difference,
    live::{Command, Search},
};

/// How far the line between A and B is from the viewport's middle, as a share of its width.
#[derive(Default)]
pub struct Wipe(f32);

impl Wipe {
    /// Paints A over or beside the live picture, which is in `rect` already.
    pub fn ui(&mut self, ui: &Ui, rect: Rect, scope: &Scope<'_>) {
        let Some(texture) = scope.pinned_picture else { return };
        let share = if scope.is_side_by_side { 0.5 } else { 0.5 + self.0 };
        let (painter, (left, _)) = (ui.painter_at(rect), rect.split_left_right_at_fraction(share));
        let shown = Rect::from_min_max(pos2(0.0, 0.0), pos2(if scope.is_side_by_side { 1.0 } else { share }, 1.0));
        painter.image(texture, left, shown, Color32::WHITE);
        painter.vline(left.right(), rect.y_range(), Stroke::new(1.5, Color32::WHITE.gamma_multiply(0.8)));
        for (name, side, color) in [("A", -1.0, theme::COOL), ("B", 1.0, theme::EMBER)] {
            let center = pos2(left.right() + side * 17.0, rect.top() + 64.0);
            painter.circle_filled(center, 11.0, theme::GLASS);
            painter.text(center, Align2::CENTER_CENTER, name, FontId::proportional(14.0), color);
        }
        if !scope.is_side_by_side {
            let handle = Rect::from_center_size(left.right_center(), vec2(14.0, rect.height()));
            let dragged = ui
                .interact(handle, ui.scope_id().with("wipe"), Sense::drag())
                .on_hover_cursor(CursorIcon::ResizeHorizontal);
            self.0 = (self.0 + dragged.drag_delta().x / rect.width()).clamp(-0.49, 0.49);
        }
    }
}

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
