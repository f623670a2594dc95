//! The result of a profile: the cost of the whole scene, of each emitter and of each renderer.

use glam::UVec2;
use strum::VariantArray;

use super::{
    advice::{Advice, Advisor},
    assets::Memory,
    curve::Curve,
    parts::{Part, Parts, RendererId},
    samples::{Quantity, Samples},
    sprite::{SpriteShape, SpriteShapes},
    survey::Survey,
};
use crate::{
    effect::source::{Metric, RendererKind},
    session::Session,
};

/// What a scene costs over a range of ticks.
#[derive(Debug)]
pub struct Profile {
    /// The name of the GPU that it was measured on.
    pub adapter: String,
    pub size: UVec2,
    pub hz: f64,
    /// The number of ticks that have run at the first step of each curve.
    pub first_tick: u32,
    /// The number of steps on which layers were counted. On the others they are interpolated.
    pub counted_steps: usize,
    /// Whether some pixel has had more layers than the device can count, so that overdraw and fill are too low.
    pub is_overdraw_capped: bool,
    /// Everything together. Its times are measured too, so they differ from the sums over the emitters.
    pub total: Cost,
    pub emitters: Vec<EmitterCost>,
    pub advice: Vec<Advice>,
}

/// The cost of one emitter of one effect, in all the players of that effect together.
#[derive(Debug)]
pub struct EmitterCost {
    pub id: String,
    pub effect: String,
    /// The id, after the effect's name if the scene has several effects.
    pub label: String,
    /// The emitter's index in its effect, and the first player of that effect.
    pub index: usize,
    pub first_player: usize,
    pub players: usize,
    pub capacity: u32,
    pub cost: Cost,
    pub renderers: Vec<RendererCost>,
}

#[derive(Debug)]
pub struct RendererCost {
    /// The renderer's index in its emitter.
    pub index: usize,
    pub kind: RendererKind,
    pub cost: Cost,
    pub sprite: Option<SpriteShape>,
}

/// What one part costs on each step. Times are `None` if the device cannot measure them.
#[derive(Debug)]
pub struct Cost {
    pub alive: Curve,
    /// A renderer simulates nothing, so it has no such time.
    pub simulate_ms: Option<Curve>,
    pub draw_ms: Option<Curve>,
    /// The sum of the two times.
    pub frame_ms: Option<Curve>,
    /// The most layers on one pixel.
    pub overdraw: Curve,
    /// The share of the pixels that have a layer.
    pub coverage: Curve,
    /// All layers of all pixels, in screens.
    pub fill: Curve,
    pub memory: Memory,
    /// The value of each metric, in the order of their declaration.
    values: Vec<Option<f64>>,
}

impl Cost {
    /// `pieces` are the costs of the part's emitters or renderers.
    fn new<'a>(
        part: Part,
        survey: &Survey,
        samples: &Samples,
        memory: Memory,
        pieces: impl Iterator<Item = &'a Self> + Clone,
    ) -> Self {
        let curve = |quantity| samples.curve(part, quantity, survey);
        // A piece may have been counted on a step on which the whole was not, and the whole has at least its layers.
        let layers = |quantity, of_piece: fn(&Self) -> &Curve| {
            pieces.clone().fold(curve(quantity), |whole, piece| whole.zip_with(of_piece(piece), f32::max))
        };
        let draw_ms = samples.has_times.then(|| curve(Quantity::DrawMs));
        let is_simulated = !matches!(part, Part::Renderer(_));
        let simulate_ms = (samples.has_times && is_simulated).then(|| curve(Quantity::SimulateMs));
        let frame_ms = match (&simulate_ms, &draw_ms) {
            (Some(simulate), Some(draw)) => Some(simulate.zip_with(draw, |a, b| a + b)),
            _ => draw_ms.clone(),
        };
        let curves = Self {
            alive: survey.alive_in(part).clone(),
            simulate_ms,
            draw_ms,
            frame_ms,
            overdraw: layers(Quantity::Overdraw, |piece| &piece.overdraw),
            coverage: layers(Quantity::Coverage, |piece| &piece.coverage),
            fill: layers(Quantity::Fill, |piece| &piece.fill),
            memory,
            values: Vec::new(),
        };
        Self { values: Metric::VARIANTS.iter().map(|metric| curves.sum_up(*metric)).collect(), ..curves }
    }

    /// The curve that a metric sums up, if it has one.
    pub fn curve(&self, metric: Metric) -> Option<&Curve> {
        match metric {
            Metric::PeakFrameMs | Metric::FrameMs => self.frame_ms.as_ref(),
            Metric::PeakSimulateMs | Metric::SimulateMs => self.simulate_ms.as_ref(),
            Metric::PeakDrawMs | Metric::DrawMs => self.draw_ms.as_ref(),
            Metric::PeakAlive => Some(&self.alive),
            Metric::PeakOverdraw => Some(&self.overdraw),
            Metric::PeakCoverage => Some(&self.coverage),
            Metric::PeakFill => Some(&self.fill),
            Metric::MeanOverdraw | Metric::MemoryBytes | Metric::TextureBytes | Metric::LargestTexture => None,
        }
    }

    /// Returns `None` for a time that has not been measured.
    pub fn value(&self, metric: Metric) -> Option<f64> {
        self.values[metric as usize]
    }

    /// A budget is checked against the result, so it is rounded to what the JSON shows.
    fn sum_up(&self, metric: Metric) -> Option<f64> {
        let value = match metric {
            Metric::FrameMs | Metric::SimulateMs | Metric::DrawMs => self.curve(metric)?.mean(),
            Metric::PeakFrameMs
            | Metric::PeakSimulateMs
            | Metric::PeakDrawMs
            | Metric::PeakAlive
            | Metric::PeakOverdraw
            | Metric::PeakCoverage
            | Metric::PeakFill => self.curve(metric)?.peak(),
            Metric::MeanOverdraw if self.coverage.peak() == 0.0 => 0.0,
            Metric::MeanOverdraw => self.fill.mean() / self.coverage.mean(),
            Metric::MemoryBytes => self.memory.bytes() as f64,
            Metric::TextureBytes => self.memory.texture_bytes() as f64,
            Metric::LargestTexture => {
                self.memory.textures.iter().map(|texture| texture.size().max_element()).max().unwrap_or(0).into()
            }
        };
        Some(rounded(value))
    }
}

/// Rounds away the digits that are only the error of single precision. Whole numbers stay as they are.
pub(super) fn rounded(value: f64) -> f64 {
    if value.fract() == 0.0 { value } else { format!("{value:.4e}").parse().unwrap_or(value) }
}

impl Profile {
    pub(super) fn new(session: &Session, size: UVec2, parts: &Parts, survey: &Survey, samples: &Samples) -> Self {
        let memory_of = |part, particle_bytes| Memory::of(parts, &parts.renderers_of(part), particle_bytes);
        let mut sprites = SpriteShapes::default();
        let mut renderer_cost = |id: &RendererId| {
            let part = Part::Renderer(*id);
            let memory = memory_of(part, survey.emitters[id.emitter].trail_bytes[id.renderer]);
            RendererCost {
                index: id.renderer,
                kind: parts.cooked(id.emitter).source.renderers[id.renderer].kind(),
                cost: Cost::new(part, survey, samples, memory, std::iter::empty()),
                sprite: sprites.of(parts, *id),
            }
        };
        let emitters = parts.emitters.iter().enumerate().map(|(number, emitter)| {
            let (part, source) = (Part::Emitter(number), &parts.cooked(number).source);
            let effect = &parts.scene.effects[emitter.effect].name;
            let renderers: Vec<_> = emitter.renderers.iter().map(&mut renderer_cost).collect();
            let memory = memory_of(part, survey.emitters[number].pool_bytes);
            EmitterCost {
                id: source.id.clone(),
                effect: effect.clone(),
                label: if parts.players.len() == 1 { source.id.clone() } else { format!("{effect} / {}", source.id) },
                index: emitter.index,
                first_player: parts.players[emitter.effect].first().copied().unwrap_or(0),
                players: parts.players[emitter.effect].len(),
                capacity: source.capacity,
                cost: Cost::new(part, survey, samples, memory, renderers.iter().map(|renderer| &renderer.cost)),
                renderers,
            }
        });
        let emitters: Vec<_> = emitters.collect();
        let memory = memory_of(Part::Scene, survey.emitters.iter().map(|emitter| emitter.pool_bytes).sum());
        Self {
            adapter: session.gpu().adapter.get_info().name,
            size,
            hz: session.runtime().rate().hz(),
            first_tick: survey.first_tick,
            counted_steps: samples.counted_steps,
            is_overdraw_capped: samples.is_overdraw_capped,
            total: Cost::new(Part::Scene, survey, samples, memory, emitters.iter().map(|emitter| &emitter.cost)),
            advice: Advisor { parts, survey, samples, emitters: &emitters }.advise(),
            emitters,
        }
    }

    pub fn steps(&self) -> usize {
        self.total.alive.0.len()
    }

    /// The length of the measured range.
    pub fn seconds(&self) -> f64 {
        self.steps() as f64 / self.hz
    }

    pub fn tick_at(&self, step: usize) -> u32 {
        self.first_tick.saturating_add(step as u32)
    }

    pub fn seconds_at(&self, step: usize) -> f64 {
        f64::from(self.tick_at(step)) / self.hz
    }

    pub fn has_times(&self) -> bool {
        self.total.frame_ms.is_some()
    }

    /// The emitters, with the one that has the highest value of `metric` first.
    pub fn ranked_by(&self, metric: Metric) -> Vec<&EmitterCost> {
        let value = |emitter: &EmitterCost| emitter.cost.value(metric).unwrap_or(0.0);
        let mut ranked: Vec<_> = self.emitters.iter().map(|emitter| (value(emitter), emitter)).collect();
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        ranked.into_iter().map(|(_, emitter)| emitter).collect()
    }

    /// Sentences about what this profile could not measure.
    pub fn caveats(&self) -> Vec<String> {
        let caveats = [
            (!self.has_times()).then(|| "This device gives no timestamps, so it cannot time the effect.".to_owned()),
            self.is_overdraw_capped
                .then(|| "This device cannot count past 2,048 layers, and the effect has more.".to_owned()),
            (self.total.alive.peak() == 0.0).then(|| {
                "No particle is alive in this time. An emitter that waits for events needs a scene that sends them."
                    .to_owned()
            }),
            (self.counted_steps < self.steps()).then(|| {
                format!("To save time, pixels were counted on {} of the {} ticks.", self.counted_steps, self.steps())
            }),
        ];
        caveats.into_iter().flatten().collect()
    }
}
