//! The Tweak panel, with sliders, colours, curves and gradients for the numbers in each emitter's modules.

mod ramp;

use egui::{CollapsingHeader, RichText, Ui};
use egui_material_icons::icons::ICON_TUNE;

use super::{PanelContext, Request, common::scrolling, text_cache::TextCache};
use crate::{
    app::{
        theme,
        widgets::{self, color, labelled, numbers},
    },
    edit::{Control, Knob, LiteralEdit, json, knobs},
    effect::cook::{CookedEmitter, NumberKind},
    live::Playback,
};

#[derive(Default)]
pub struct Tweak {
    knobs: TextCache<Vec<Knob>>,
    /// The emitter that was selected in the last frame.
    selected: Option<usize>,
    /// The emitter whose rate is being dragged. Its slider stays visible even if the rate reaches 0.
    held_rate: Option<usize>,
}

impl Tweak {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let (emitters, selected) =
            (&playback.runtime.players()[cx.selection.player].effect.emitters, cx.selection.emitter);
        if cx.effect().is_none() && cx.documents.path_of(&emitters[0].program.span.file.name).is_none() {
            return widgets::empty_state(ui, ICON_TUNE, cx.read_only_reason());
        }
        let is_new = std::mem::replace(&mut self.selected, selected) != selected && selected.is_some();
        scrolling(ui, |ui| {
            for (index, emitter) in emitters.iter().enumerate() {
                let title = RichText::new(&emitter.source.id).size(14.5).color(theme::emitter_color(index));
                let header =
                    CollapsingHeader::new(title).id_salt(index).default_open(emitters.len() <= 6 || index == 0);
                header.open(is_new.then_some(selected == Some(index))).show_unindented(ui, |ui| {
                    ui.push_id(index, |ui| {
                        self.schedule_ui(ui, cx, index);
                        self.emitter_ui(ui, cx, emitter);
                    });
                    ui.add_space(6.0);
                });
            }
        });
    }

    /// Draws sliders for the rate and the first burst. An emitter that only bursts gets no rate slider.
    fn schedule_ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, emitter: usize) {
        let Some(effect) = cx.effect() else { return };
        let address = effect.below(format_args!("emitters/{emitter}/schedule"));
        let schedule = cx.documents.value(&address).unwrap_or_default();
        let count = schedule["bursts"][0]["count"].as_f64();
        self.held_rate.take_if(|_| !ui.input(|input| input.pointer.any_down()));
        if let Some(rate) = schedule["rate"].as_f64()
            && (rate > 0.0 || count.is_none() || self.held_rate == Some(emitter))
            && let Some(rate) = amount_ui(ui, "Rate", "Particles a second.", rate, false)
        {
            self.held_rate = Some(emitter);
            cx.modify("Change the rate", &address, |schedule| schedule["rate"] = json::number(rate.max(0.0)));
        }
        if let Some(count) =
            count.and_then(|count| amount_ui(ui, "Burst", "Particles in its first burst.", count, true))
        {
            cx.modify("Change the burst", &address.below("bursts/0"), |burst| {
                burst["count"] = json::number(count.round().max(1.0))
            });
        }
    }

    fn emitter_ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, emitter: &CookedEmitter) {
        let hooks = emitter.renderers.iter().filter_map(|renderer| Some(renderer.hook.as_ref()?.file()));
        let files = [&emitter.program.span.file].into_iter().chain(emitter.program.shared_modules()).chain(hooks);
        let mut paths: Vec<_> = files.filter_map(|file| cx.documents.path_of(&file.name)).collect();
        paths.dedup();
        for (number, path) in paths.iter().enumerate() {
            let knobs = self.knobs.get(path, &cx.documents.text(path).unwrap_or_default(), knobs);
            match (number, knobs.len()) {
                (0, 0) => _ = ui.weak("A line such as  const SPEED = 2.0; // 0..10  becomes a slider here."),
                (1.., 1..) => widgets::section(ui, &crate::project::paths::stem(path)),
                _ => {}
            }
            for (index, knob) in knobs.iter().enumerate() {
                let (edits, label) = ui
                    .push_id((path, index, &knob.label), |ui| labelled(ui, &knob.label, |ui| knob_ui(ui, knob)))
                    .inner;
                let help = format!("{}\nDouble-click to see it in the code.", knob.help);
                if label.on_hover_text(help.trim()).double_clicked() {
                    cx.requests.push(Request::ShowCode { path: path.clone(), bytes: Some(knob.offset..knob.offset) });
                }
                if !edits.is_empty() {
                    cx.documents.set_literals(path, &edits);
                }
            }
        }
    }
}

/// Draws a labelled slider, and returns the new value if the user has changed it.
fn amount_ui(ui: &mut Ui, label: &str, help: &str, mut value: f64, is_integer: bool) -> Option<f64> {
    let slider_ui = |ui: &mut Ui| numbers::slider_ui(ui, label, &mut value, None, is_integer);
    let (has_changed, name) = ui.push_id(label, |ui| labelled(ui, label, slider_ui)).inner;
    name.on_hover_text(help);
    has_changed.then_some(value)
}

fn knob_ui(ui: &mut Ui, knob: &Knob) -> Vec<LiteralEdit> {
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
    if has_changed { LiteralEdit::zip(literals, &values) } else { Vec::new() }
}
