//! Finds what would make an effect cheaper, and works out each saving from what was measured.

use std::collections::HashMap;

use glam::Vec2;
use strum::VariantArray;

use super::{
    assets::{TextureKey, TextureUse},
    format_value,
    parts::{Part, Parts, RendererId},
    report::{EmitterCost, RendererCost},
    samples::{Quantity, Samples},
    survey::Survey,
    unseen::Unseen,
};
use crate::{
    effect::source::{Metric, Shape, Unit, builtin},
    tools::wording::pluralized,
};

/// Smaller savings than these are not worth an artist's time.
const MIN_PIXEL_SHARE: f32 = 0.15;
const MIN_PARTICLE_SHARE: f64 = 0.1;
const MIN_BYTES: u64 = 64 << 10;
/// A smaller texture keeps this many texels for each pixel of the largest sprite that was seen.
const TEXTURE_HEADROOM: f32 = 1.25;
/// A texture is too large if it could be halved this often.
const MIN_HALVINGS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum AdviceKind {
    ClearPixels,
    UnseenParticles,
    DrawsNothing,
    UnusedCapacity,
    OversizedTexture,
}

/// One change that would make an emitter cheaper.
#[derive(Debug)]
pub struct Advice {
    pub kind: AdviceKind,
    /// An index into the profile's emitters.
    pub emitter: usize,
    /// The index of the renderer in that emitter, if the advice is about one.
    pub renderer: Option<usize>,
    /// Three sentences: what was measured, what to do about it, and what that saves.
    pub finding: String,
    pub remedy: String,
    pub saving: String,
    /// The numbers in those sentences, for scripts.
    pub figures: Vec<Figure>,
}

#[derive(Debug)]
pub struct Figure {
    pub key: String,
    pub value: f64,
}

fn figure(key: impl ToString, value: impl Into<f64>) -> Figure {
    Figure { key: key.to_string(), value: value.into() }
}

fn percent(share: impl Into<f64>) -> String {
    format_value(share.into(), Unit::Share)
}

fn bytes(count: u64) -> String {
    format_value(count as f64, Unit::Bytes)
}

pub(super) struct Advisor<'a> {
    pub parts: &'a Parts,
    pub survey: &'a Survey,
    pub samples: &'a Samples,
    pub emitters: &'a [EmitterCost],
}

impl Advisor<'_> {
    /// Returns the advice that saves time, for the costliest emitter first, and then the advice that saves memory.
    pub fn advise(&self) -> Vec<Advice> {
        let weight = |emitter: &usize| {
            let cost = &self.emitters[*emitter].cost;
            cost.value(Metric::FrameMs).unwrap_or_else(|| cost.fill.mean())
        };
        let mut order: Vec<_> = (0..self.emitters.len()).collect();
        order.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        let mut advice = Vec::new();
        for &emitter in &order {
            advice.extend(self.emitters[emitter].renderers.iter().filter_map(|renderer| self.crop(emitter, renderer)));
            advice.extend(self.unseen_particles(emitter));
            advice.extend(self.draws_nothing(emitter));
        }
        advice.extend(self.oversized_textures());
        advice.extend(order.into_iter().filter_map(|emitter| self.unused_capacity(emitter)));
        advice
    }

    fn crop(&self, emitter: usize, renderer: &RendererCost) -> Option<Advice> {
        let sprite = renderer.sprite.filter(|sprite| sprite.crop_saving() >= MIN_PIXEL_SHARE)?;
        let texture = renderer
            .cost
            .memory
            .textures
            .first()
            .filter(|texture| is_editable(texture) && renderer.cost.fill.peak() > 0.0)?;
        let Shape::Billboard { pivot, .. } = self.parts.cooked(emitter).source.renderers[renderer.index].shape else {
            return None;
        };
        let frame_size = texture.size().as_vec2() / texture.layout.grid.as_vec2();
        let scale = sprite.crop_max - sprite.crop_min;
        let (corner, size) = ((sprite.crop_min * frame_size).round(), (scale * frame_size).round());
        // The pivot moves the quad by whole sizes, with y up.
        let offset = (sprite.crop_min.midpoint(sprite.crop_max) - 0.5) * Vec2::new(1.0, -1.0);
        let new_pivot = (pivot + offset) / scale + Vec2::ZERO;
        let what = if texture.layout.grid.max_element() > 1 { "each frame of " } else { "" };
        let resize = format!("multiply the sprite's size by ({:.2}, {:.2})", scale.x, scale.y);
        let adjustment = match new_pivot.abs_diff_eq(pivot, 0.02) {
            true => format!("and {resize}"),
            false => format!("{resize}, and set `pivot` to [{:.2}, {:.2}]", new_pivot.x, new_pivot.y),
        };
        let remedy = match scale.min_element() > 0.0 {
            true => format!(
                "Crop {what}`{}` to the {}×{} pixels at ({}, {}), {adjustment}.",
                texture.name, size.x, size.y, corner.x, corner.y
            ),
            false => format!("Nothing in `{}` shows, so remove the renderer.", texture.name),
        };
        let saved_fill = renderer.cost.fill.peak() * f64::from(sprite.crop_saving());
        Some(Advice {
            kind: AdviceKind::ClearPixels,
            emitter,
            renderer: Some(renderer.index),
            finding: format!("{} of the sprite's pixels are clear.", percent(sprite.clear_share)),
            remedy,
            saving: format!(
                "Saves {} of its pixels: {} at the peak.",
                percent(sprite.crop_saving()),
                format_value(saved_fill, Unit::Screens)
            ),
            figures: vec![
                figure("clearShare", sprite.clear_share),
                figure("savedShare", sprite.crop_saving()),
                figure("savedFill", saved_fill),
            ],
        })
    }

    /// An emitter with events may exist only to raise them, so its particles need not be seen.
    fn must_be_seen(&self, emitter: usize) -> bool {
        self.parts.cooked(emitter).source.events.is_empty() && self.emitters[emitter].cost.alive.peak() > 0.0
    }

    fn unseen_particles(&self, emitter: usize) -> Option<Advice> {
        let EmitterCost { cost, renderers, .. } =
            Some(&self.emitters[emitter]).filter(|_| self.must_be_seen(emitter))?;
        let product = |a, b| a * b;
        let share_of = |reason: &Unseen| {
            let shares = self.samples.curve(Part::Emitter(emitter), Quantity::Unseen(*reason), self.survey);
            (*reason, shares.zip_with(&cost.alive, product).mean() / cost.alive.mean())
        };
        let mut shares: Vec<_> = Unseen::VARIANTS.iter().map(share_of).filter(|(_, share)| *share > 0.0).collect();
        shares.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let total =
            Some(shares.iter().map(|(_, share)| share).sum::<f64>()).filter(|total| *total >= MIN_PARTICLE_SHARE)?;
        let transparent_fill = renderers.iter().map(|renderer| {
            let part = Part::Renderer(RendererId { emitter, renderer: renderer.index });
            self.samples
                .curve(part, Quantity::TransparentPixels, self.survey)
                .zip_with(&renderer.cost.fill, product)
                .mean()
        });
        let pixel_share = transparent_fill.sum::<f64>() / cost.fill.mean().max(f64::MIN_POSITIVE);
        let saved_particles = total * cost.alive.mean();
        let saved_ms = cost.value(Metric::SimulateMs).map(|milliseconds| milliseconds * total);
        let savings = [
            (saved_particles >= 1.0)
                .then(|| format!("{} in a mean frame", pluralized(saved_particles.round() as usize, "particle"))),
            (pixel_share >= 0.01).then(|| format!("{} of its pixels", percent(pixel_share))),
            saved_ms.map(|saved| format!("up to {} of simulation", format_value(saved, Unit::Milliseconds))),
        ];
        let savings: Vec<_> = savings.into_iter().flatten().collect();
        let reasons = shares.iter().map(|(reason, share)| format!("{} {}", percent(*share), describe(*reason).state));
        let state = match shares[..] {
            [(only, _)] => describe(only).state.to_owned(),
            _ => format!("unseen: {}", Vec::from_iter(reasons).join(", ")),
        };
        let mut figures = vec![
            figure("savedShare", total),
            figure("savedParticles", saved_particles),
            figure("savedPixelShare", pixel_share),
        ];
        figures.extend(saved_ms.map(|saved| figure("savedMs", saved)));
        figures.extend(shares.iter().map(|(reason, share)| figure(reason, *share)));
        (!savings.is_empty()).then(|| Advice {
            kind: AdviceKind::UnseenParticles,
            emitter,
            renderer: None,
            finding: format!("{} of the particles are alive but {state}.", percent(total)),
            remedy: describe(shares[0].0).remedy.to_owned(),
            saving: format!("Saves {}.", savings.join(", ")),
            figures,
        })
    }

    fn draws_nothing(&self, emitter: usize) -> Option<Advice> {
        let has_renderer = self.parts.cooked(emitter).source.renderers.iter().any(|renderer| renderer.enabled);
        let cost = Some(&self.emitters[emitter].cost).filter(|_| !has_renderer && self.must_be_seen(emitter))?;
        let saved_ms = cost.value(Metric::SimulateMs);
        let time = saved_ms.map(|saved| format!("{} of simulation and ", format_value(saved, Unit::Milliseconds)));
        let saved_bytes = cost.memory.bytes();
        Some(Advice {
            kind: AdviceKind::DrawsNothing,
            emitter,
            renderer: None,
            finding: "It simulates particles, but has no renderer and no events.".to_owned(),
            remedy: "Delete the emitter, or enable a renderer.".to_owned(),
            saving: format!("Saves {}{}.", time.unwrap_or_default(), bytes(saved_bytes)),
            figures: saved_ms
                .map(|saved| figure("savedMs", saved))
                .into_iter()
                .chain([figure("savedBytes", saved_bytes as f64)])
                .collect(),
        })
    }

    fn unused_capacity(&self, emitter: usize) -> Option<Advice> {
        let (cooked, survey) = (self.parts.cooked(emitter), &self.survey.emitters[emitter]);
        let (capacity, fullest) = (cooked.source.capacity, survey.fullest);
        if fullest == 0 || fullest * 2 > capacity {
            return None;
        }
        // A pool grows with its particles, but a trail's history has a row for every particle that may be drawn.
        let unused_rows = cooked.source.renderers.iter().zip(&survey.trail_bytes).map(|(renderer, trail_bytes)| {
            let rows = u64::from(renderer.drawn_count(capacity)).max(1);
            trail_bytes / rows * (rows - u64::from(renderer.drawn_count(fullest)))
        });
        let saved_bytes: u64 = unused_rows.sum();
        let slot_bytes = u64::from(cooked.program.layout.lanes) * 16 * self.emitters[emitter].players as u64;
        let reserved_bytes = u64::from(capacity - fullest) * slot_bytes;
        let saving = match saved_bytes {
            MIN_BYTES.. => format!("Saves {} of trail history.", bytes(saved_bytes)),
            _ if reserved_bytes < MIN_BYTES => return None,
            _ => format!(
                "Saves {} in an engine that reserves every slot. Here pools grow as needed.",
                bytes(reserved_bytes)
            ),
        };
        let [used, all] = [fullest, capacity].map(|count| format_value(count.into(), Unit::Particles));
        Some(Advice {
            kind: AdviceKind::UnusedCapacity,
            emitter,
            renderer: None,
            finding: format!("It uses at most {used} of its capacity of {all}."),
            remedy: "Lower `capacity`; Fit capacity finds a safe number.".to_owned(),
            saving,
            figures: vec![
                figure("used", fullest),
                figure("savedBytes", saved_bytes as f64),
                figure("reservedBytes", reserved_bytes as f64),
            ],
        })
    }

    /// Gives advice once for each texture, if every renderer that uses it is a billboard that was seen small.
    fn oversized_textures(&self) -> Vec<Advice> {
        let mut uses = Vec::new();
        let mut largest: HashMap<TextureKey, Vec2> = HashMap::new();
        for (emitter, cost) in self.emitters.iter().enumerate() {
            for renderer in &cost.renderers {
                let id = RendererId { emitter, renderer: renderer.index };
                let drawn = self.samples.largest_sprites.get(&id).copied().unwrap_or(Vec2::INFINITY);
                for texture in &renderer.cost.memory.textures {
                    let size = largest.entry(texture.key()).or_default();
                    *size = size.max(drawn);
                    uses.push((id, texture));
                }
            }
        }
        uses.into_iter().filter_map(|(id, texture)| shrink(id, texture, largest.remove(&texture.key())?)).collect()
    }
}

/// Whether the artist has a file to crop or shrink, which a built-in image lacks.
fn is_editable(texture: &TextureUse) -> bool {
    !texture.name.starts_with(builtin::PREFIX)
}

/// Advises a smaller texture for a sprite that is drawn at most `drawn` pixels wide and high.
fn shrink(id: RendererId, texture: &TextureUse, drawn: Vec2) -> Option<Advice> {
    let frame_size = texture.size() / texture.layout.grid;
    let halvings = (frame_size.as_vec2() / (drawn.max(Vec2::ONE) * TEXTURE_HEADROOM)).min_element().log2() as u32;
    let saved_bytes = texture.bytes().saturating_sub(texture.bytes_from_level(halvings));
    let (smaller, drawn) = (texture.texture.level_size(halvings), drawn.ceil());
    let what = if texture.layout.grid.max_element() > 1 { "A frame of " } else { "" };
    (is_editable(texture) && halvings >= MIN_HALVINGS && saved_bytes >= MIN_BYTES).then(|| Advice {
        kind: AdviceKind::OversizedTexture,
        emitter: id.emitter,
        renderer: Some(id.renderer),
        finding: format!(
            "{what}`{}` has {}×{} pixels, and is drawn at most {}×{}.",
            texture.name, frame_size.x, frame_size.y, drawn.x, drawn.y
        ),
        remedy: format!(
            "Unless the game's camera comes closer, scale the image from {}×{} to {}×{}.",
            texture.size().x,
            texture.size().y,
            smaller.x,
            smaller.y
        ),
        saving: format!("Saves {}.", bytes(saved_bytes)),
        figures: vec![figure("largestDrawn", drawn.max_element()), figure("savedBytes", saved_bytes as f64)],
    })
}

/// The words for one reason that particles are unseen.
struct UnseenWording {
    state: &'static str,
    remedy: &'static str,
}

fn describe(reason: Unseen) -> UnseenWording {
    let (state, remedy) = match reason {
        Unseen::OffScreen => {
            ("off screen", "If this is the game's view, spawn fewer outside it, or end them as they leave it.")
        }
        Unseen::Transparent => {
            ("fully transparent", "Shorten the lifetime, so that a particle dies once it has faded.")
        }
        Unseen::NoSize => ("without size", "Shorten the lifetime, so that a particle dies once it has shrunk away."),
        Unseen::LeftOut => {
            ("left out by the renderer", "Spawn no more than the renderer's `capacity` and `visibility` let it draw.")
        }
    };
    UnseenWording { state, remedy }
}
