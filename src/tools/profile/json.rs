//! Writes a profile as the JSON that `emberscope profile --json` prints.

use serde_json::{Value, json};
use strum::VariantArray;

use super::{
    advice::Advice,
    report::{Cost, EmitterCost, Profile, RendererCost, rounded},
};
use crate::effect::source::{Metric, json::normalize_whole_numbers};

/// The metrics that belong to an emitter's particles, and so mean nothing for one of its renderers.
const EMITTER_METRICS: [Metric; 5] =
    [Metric::PeakFrameMs, Metric::FrameMs, Metric::PeakSimulateMs, Metric::SimulateMs, Metric::PeakAlive];

impl Profile {
    /// `total` has exactly the keys that a budget may have. A time that the device cannot measure is `null`.
    pub fn to_json(&self) -> Value {
        let peaks = Metric::VARIANTS.iter().filter(|metric| metric.to_string().starts_with("peak"));
        let peak_ticks =
            peaks.filter_map(|metric| Some((metric.to_string(), self.tick_at(self.total.curve(*metric)?.peak_step()))));
        normalize_whole_numbers(json!({
            "adapter": self.adapter,
            "size": self.size,
            "seconds": rounded(self.seconds()),
            "firstTick": self.first_tick,
            "ticks": self.steps(),
            "countedTicks": self.counted_steps,
            "emitters": self.emitters.iter().map(emitter_json).collect::<Value>(),
            "total": with_metrics(json!({}), &self.total, &[]),
            "peakTicks": peak_ticks.collect::<Value>(),
            "advice": self.advice.iter().map(|advice| self.advice_json(advice)).collect::<Value>(),
            "notes": self.caveats(),
        }))
    }

    fn advice_json(&self, advice: &Advice) -> Value {
        let emitter = &self.emitters[advice.emitter];
        json!({
            "kind": advice.kind.to_string(),
            "effect": emitter.effect,
            "emitter": emitter.id,
            "renderer": advice.renderer,
            "message": advice.finding,
            "hint": advice.remedy,
            "saving": advice.saving,
            "detail": advice.figures.iter().map(|figure| (&*figure.key, rounded(figure.value))).collect::<Value>(),
        })
    }
}

fn with_metrics(mut object: Value, cost: &Cost, left_out: &[Metric]) -> Value {
    for metric in Metric::VARIANTS.iter().filter(|metric| !left_out.contains(metric)) {
        object[metric.to_string()] = json!(cost.value(*metric));
    }
    object
}

fn emitter_json(emitter: &EmitterCost) -> Value {
    let EmitterCost { id, effect, players, capacity, cost, renderers, .. } = emitter;
    let mut object =
        with_metrics(json!({ "id": id, "effect": effect, "players": players, "capacity": capacity }), cost, &[]);
    object["renderers"] = renderers.iter().map(renderer_json).collect();
    object
}

fn renderer_json(RendererCost { index, kind, cost, sprite }: &RendererCost) -> Value {
    let mut object = with_metrics(json!({ "index": index, "kind": kind.to_string() }), cost, &EMITTER_METRICS);
    let textures = cost.memory.textures.iter();
    object["textures"] = textures
        .map(|texture| json!({ "name": texture.name, "size": texture.size(), "bytes": texture.bytes() }))
        .collect();
    object["clearShare"] = json!(sprite.map(|sprite| rounded(sprite.clear_share.into())));
    object
}
