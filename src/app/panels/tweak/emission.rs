//! Draws when an emitter's particles are born: by time, in a burst, by distance, and as the children of events.

use egui::Ui;
use serde_json::{Value, json};

use super::sliders::{NumberStyle, label_with_unit};
use crate::{
    app::{panels::PanelContext, widgets},
    edit::{Address, ChildLink, Control, Knob, LiteralEdit, json, with_declaration},
    effect::cook::{BIRTHS_PER_UNIT, CookedEffect},
};

/// The seconds after which a new burst repeats, so that it can be seen while it is tuned.
const FIRST_LOOP_SECONDS: f64 = 1.5;

/// One slider of the section.
struct Amount<'a> {
    label: &'a str,
    unit: &'static str,
    help: &'static str,
    max: f64,
    is_integer: bool,
}

const RATE: Amount = Amount { label: "Rate", unit: "/s", help: "Particles a second.", max: 2000.0, is_integer: false };
const DISTANCE: Amount = Amount {
    label: "By distance",
    unit: "/m",
    help: "Particles for each metre that the player travels.",
    max: 200.0,
    is_integer: false,
};
const BURST: Amount =
    Amount { label: "Burst", unit: "", help: "Particles that are born at once.", max: 1000.0, is_integer: true };
const REPEAT: Amount = Amount {
    label: "Repeat after",
    unit: "s",
    help: "The time after which the bursts come again. At 0 they come once.",
    max: 10.0,
    is_integer: false,
};
const CHILDREN: Amount =
    Amount { label: "Children", unit: "", help: "Particles for each event.", max: 256.0, is_integer: true };

impl Amount<'_> {
    /// Draws the slider, and returns the new value if the user has changed it. `about` ends the tooltip.
    fn ui(&self, ui: &mut Ui, value: f64, about: &str) -> Option<f64> {
        let (label, is_integer) = (self.label, self.is_integer);
        let style =
            NumberStyle { label, range: Some([0.0, self.max]), is_integer, favours_small: true, is_in_radians: false };
        let mut changed = value;
        let row = |ui: &mut Ui| {
            widgets::labelled(ui, label_with_unit(label, self.unit), |ui| style.slider_ui(ui, &mut changed))
        };
        ui.push_id((label, about), row).inner.1.on_hover_text(format!("{} {about}", self.help).trim());
        (changed != value).then_some(changed.max(0.0))
    }
}

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, effect: &CookedEffect, emitter: usize) {
    let Some(emitters) = cx.effect().map(|effect| effect.below("emitters")) else { return };
    widgets::section(ui, "Emission");
    let parents = effect.emitters.iter().enumerate();
    for (parent, _) in
        parents.filter(|(_, parent)| parent.source.events.iter().any(|event| event.sub_emitter == emitter))
    {
        children_ui(ui, cx, &emitters.below(parent), |link| link.sub_emitter == effect.emitters[emitter].source.id);
    }
    let address = emitters.below(format_args!("{emitter}/schedule"));
    let Some(schedule) = cx.documents.value(&address) else { return };
    let rate = schedule["rate"].as_f64().unwrap_or(0.0);
    if let Some(rate) = RATE.ui(ui, rate, "") {
        cx.modify("Change the rate", &address, |schedule| schedule["rate"] = json::number(rate));
    }
    if let Some(count) = BURST.ui(ui, schedule["bursts"][0]["count"].as_f64().unwrap_or(0.0), "") {
        cx.modify("Change the burst", &address, |schedule| set_burst(schedule, count));
    }
    if !schedule["bursts"][0].is_null()
        && let Some(seconds) = REPEAT.ui(ui, schedule["loopDuration"].as_f64().unwrap_or(0.0), "")
    {
        cx.modify("Change the loop", &address, |schedule| set_loop(schedule, seconds));
    }
}

/// Draws the births by distance, which are a constant of the module at `path`. `knob` is that constant, if there is one.
pub fn distance_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, path: &str, knob: Option<&Knob>) {
    let literal =
        knob.and_then(|knob| if let Control::Numbers(numbers) = &knob.control { numbers.first() } else { None });
    let Some(value) = DISTANCE.ui(ui, literal.map_or(0.0, |literal| literal.value), "") else { return };
    if let Some(literal) = literal {
        return cx.documents.set_literals(path, &[LiteralEdit { literal: literal.clone(), value }]);
    }
    let declaration = format!("const {BIRTHS_PER_UNIT} = {:?};", value as f32);
    if let Some(text) = cx.documents.text(path).and_then(|text| with_declaration(&text, &declaration)) {
        cx.documents.set_while_dragging(path, &text);
    }
}

/// Draws the number of children of those links of the emitter at `parent` that are wanted.
pub fn children_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, parent: &Address, is_wanted: impl Fn(&ChildLink) -> bool) {
    let emitter = cx.documents.value(parent).unwrap_or_default();
    let links: Vec<_> = ChildLink::all_of(&emitter).into_iter().filter(is_wanted).collect();
    for link in &links {
        let own_label = format!("Children: {}", link.sub_emitter);
        let amount = if links.len() > 1 { Amount { label: &own_label, ..CHILDREN } } else { CHILDREN };
        let about = format!(
            "They are born in {} when the channel {} of {} fires. There can be {}.",
            link.sub_emitter,
            link.channel,
            emitter["id"].as_str().unwrap_or_default(),
            link.max_count
        );
        if let Some(count) = amount.ui(ui, link.count.into(), &about) {
            cx.modify("Change the children", parent, |emitter| link.set_count(emitter, count as u32));
        }
    }
}

fn remove(schedule: &mut Value, key: &str) {
    schedule.as_object_mut().map(|keys| keys.shift_remove(key));
}

/// Sets the count of the first burst. The only burst goes at a count of 0, and comes at any other.
fn set_burst(schedule: &mut Value, count: f64) {
    match schedule["bursts"].as_array().map_or(0, Vec::len) {
        0 | 1 if count < 1.0 => remove(schedule, "bursts"),
        0 => {
            schedule["bursts"] = json!([{ "time": 0, "count": json::number(count) }]);
            if schedule.get("loopDuration").is_none() {
                set_loop(schedule, FIRST_LOOP_SECONDS);
            }
        }
        _ if schedule["bursts"][0].is_object() => schedule["bursts"][0]["count"] = json::number(count.max(1.0)),
        _ => {}
    }
}

/// Sets the length of the loop, which must hold every burst, or removes the loop at a length of 0.
fn set_loop(schedule: &mut Value, seconds: f64) {
    let bursts = schedule["bursts"].as_array().into_iter().flatten();
    let needs =
        bursts.flat_map(|burst| [burst["time"].as_f64().map(|time| time + 0.02), burst["spreadSeconds"].as_f64()]);
    match needs.flatten().fold(seconds, f64::max) {
        _ if seconds <= 0.0 => remove(schedule, "loopDuration"),
        seconds => schedule["loopDuration"] = json::number(seconds),
    }
}
