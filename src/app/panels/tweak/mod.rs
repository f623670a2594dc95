//! Sliders, colours, curves and gradients for the numbers in each emitter's modules.

mod ramp;

use egui::{CollapsingHeader, RichText, Ui};
use egui_material_icons::icons::ICON_TUNE;

use super::{Request, Scope, memo::Memo, scrolling};
use crate::{
    app::{
        theme,
        widgets::{self, color, labelled, numbers},
    },
    cook::{CookedEmitter, Literal, NumberKind},
    edit::{Control, Knob, json, knobs},
    live::Playback,
};

#[derive(Default)]
pub struct Tweak {
    knobs: Memo<Vec<Knob>>,
    /// The emitter that was selected in the last frame.
    selected: Option<usize>,
}

/// The numbers that a widget has moved, each with its new value.
type Turns = Vec<(Literal, f64)>;

impl Tweak {
    pub fn ui(&mut self, ui: &mut Ui, scope: &mut Scope<'_>, playback: &Playback) {
        let (emitters, selected) =
            (&playback.runtime.players()[scope.selection.player].effect.emitters, scope.selection.emitter);
        if scope.effect().is_none() && scope.documents.path_of(&emitters[0].program.place.file.name).is_none() {
            return widgets::nothing(ui, ICON_TUNE, scope.why_read_only());
        }
        let is_new = std::mem::replace(&mut self.selected, selected) != selected && selected.is_some();
        scrolling(ui, |ui| {
            for (at, emitter) in emitters.iter().enumerate() {
                let title = RichText::new(&emitter.source.id).size(14.5).color(theme::emitter_color(at));
                let header = CollapsingHeader::new(title).id_salt(at).default_open(emitters.len() <= 6 || at == 0);
                header.open(is_new.then_some(selected == Some(at))).show_unindented(ui, |ui| {
                    ui.push_id(at, |ui| {
                        rate_ui(ui, scope, at);
                        self.emitter_ui(ui, scope, emitter);
                    });
                    ui.add_space(6.0);
                });
            }
        });
    }

    fn emitter_ui(&mut self, ui: &mut Ui, scope: &mut Scope<'_>, emitter: &CookedEmitter) {
        let hooks = emitter.looks.iter().filter_map(|look| Some(look.hook.as_ref()?.file()));
        let files = [&emitter.program.place.file].into_iter().chain(emitter.program.shared()).chain(hooks);
        let mut paths: Vec<_> = files.filter_map(|file| scope.documents.path_of(&file.name)).collect();
        paths.dedup();
        for (number, path) in paths.iter().enumerate() {
            let knobs = self.knobs.get(path, &scope.documents.text(path).unwrap_or_default(), knobs);
            match (number, knobs.len()) {
                (0, 0) => _ = ui.weak("A line such as  const SPEED = 2.0; // 0..10  becomes a slider here."),
                (1.., 1..) => widgets::section(ui, &crate::project::paths::stem(path)),
                _ => {}
            }
            for (at, knob) in knobs.iter().enumerate() {
                let (turns, label) =
                    ui.push_id((path, at, &knob.label), |ui| labelled(ui, &knob.label, |ui| knob_ui(ui, knob))).inner;
                let help = format!("{}\nDouble-click to see it in the code.", knob.help);
                if label.on_hover_text(help.trim()).double_clicked() {
                    scope.requests.push(Request::ShowCode(path.clone(), Some(knob.at..knob.at)));
                }
                if !turns.is_empty() {
                    scope.documents.turn(path, &turns);
                }
            }
        }
    }
}

fn rate_ui(ui: &mut Ui, scope: &mut Scope<'_>, emitter: usize) {
    let Some(address) = scope.effect().map(|effect| effect.below(format_args!("emitters/{emitter}/schedule"))) else {
        return;
    };
    let schedule = scope.documents.value(&address).unwrap_or_default();
    for (pointer, label, help, least) in [
        ("/rate", "Rate", "Particles a second.", 0.0),
        ("/bursts/0/count", "Burst", "Particles in its first burst.", 1.0),
    ] {
        let is_shown =
            |value: &f64| *value > 0.0 || schedule["bursts"][0].is_null() && ui.input(|input| input.pointer.any_down());
        let Some(mut value) = schedule.pointer(pointer).and_then(|value| value.as_f64()).filter(is_shown) else {
            continue;
        };
        let is_whole = least > 0.0;
        let (has_changed, response) = ui
            .push_id(label, |ui| labelled(ui, label, |ui| numbers::slider_ui(ui, label, &mut value, None, is_whole)))
            .inner;
        response.on_hover_text(help);
        if has_changed {
            let value = json::number(if is_whole { value.round() } else { value }.max(least));
            scope.modify(&format!("Change the {}", label.to_lowercase()), &address, |own| {
                own.pointer_mut(pointer).map(|own| *own = value)
            });
        }
    }
}

fn knob_ui(ui: &mut Ui, knob: &Knob) -> Turns {
    let literals = match &knob.control {
        Control::Ramp(keys) if keys[0].value.len() == 1 => return ramp::curve_ui(ui, &knob.label, keys),
        Control::Ramp(keys) => return ramp::gradient_ui(ui, &knob.label, keys),
        Control::Numbers(literals) | Control::Color(literals) | Control::Between(literals) => literals,
    };
    let mut values: Vec<_> = literals.iter().map(|literal| literal.value).collect();
    let has_changed = match (&knob.control, &mut values[..]) {
        (Control::Color(_), channels) => color::button_ui(ui, &knob.label, channels),
        (Control::Between(_), ends) => ramp::between_ui(ui, &knob.label, ends),
        (_, [value]) => numbers::slider_ui(ui, &knob.label, value, knob.range, literals[0].kind != NumberKind::Float),
        (_, components) => numbers::vector_ui(ui, components, &numbers::AXES),
    };
    literals.iter().cloned().zip(values).filter(|_| has_changed).collect()
}
