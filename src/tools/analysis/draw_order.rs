//! Finds alpha-blended particles that are drawn in birth order, where that lets far ones cover near ones.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::blank::blanks;
use crate::{
    effect::{
        cook::CookedEmitter,
        source::{Blend, Camera, Semantic, Shape, Sorting},
    },
    engine::{runtime::PlayerState, sim::Particles},
};

/// The directions from which an effect is judged if its scene places no camera: from the front, and from behind.
const DEFAULT_VIEWS: [Vec3; 2] = [Vec3::new(-0.26, -0.17, -0.95), Vec3::new(0.26, -0.17, 0.95)];
/// At most this many particles are tested for being covered, in each observation.
const MAX_TESTED: usize = 64;
/// Swapping two particles is visible if it changes a colour on screen, which runs from 0 to 1, by this much.
const MIN_VISIBLE_CHANGE: f32 = 0.08;
/// A texture or a light makes two particles of one colour differ by about this much.
const SHADING_CONTRAST: f32 = 0.15;

/// The order of particles does not show if their radius is below this share of the size of all that the emitter draws.
const MIN_RELATIVE_RADIUS: f32 = 0.0075;

/// How a renderer's particles cover each other at one moment.
#[derive(Clone, Copy)]
pub struct Covering {
    /// The share of the particles that are visibly covered by one that is behind them.
    pub fraction: f64,
    mean_radius: f32,
}

impl Covering {
    /// Whether the particles are large enough for their order to show, in a view that holds `emitter_size`.
    pub fn shows_in(&self, emitter_size: f32) -> bool {
        self.mean_radius > emitter_size * MIN_RELATIVE_RADIUS
    }
}

/// What decides how a particle covers another.
struct Card {
    centre: Vec3,
    radius: f32,
    /// The colour as it shows, from 0 to 1, and its opacity.
    color: Vec4,
}

/// Measures how a renderer's particles are covered by those behind them. Returns `None` for a renderer whose order does
/// not matter or is sorted. `camera` is the one that the scene places, if it does.
pub fn wrong_covering(
    emitter: &CookedEmitter,
    renderer_index: usize,
    player: &PlayerState,
    particles: &Particles,
    camera: Option<&Camera>,
) -> Option<Covering> {
    let (renderer, cooked) = (&emitter.source.renderers[renderer_index], &emitter.renderers[renderer_index]);
    let looks = &cooked.material.looks;
    // Flames give off their own light, so they show no depth, and sorting would only make them flicker.
    let is_flame = looks.six_way.is_none() && looks.color_ramp.iter().any(|color| color.max_element() > 1.0);
    if cooked.blend != Blend::Alpha
        || is_flame
        || renderer.sorting != Sorting::None
        || renderer.kind().is_strip()
        || cooked.state.writes_depth
        || cooked.distorts()
        || cooked.is_decal(renderer)
    {
        return None;
    }
    let is_mesh = matches!(renderer.shape, Shape::Mesh { .. });
    let [positions, sizes, colors] =
        [Semantic::Position, if is_mesh { Semantic::Scale } else { Semantic::Size }, Semantic::Color]
            .map(|semantic| cooked.attribute(semantic, renderer, &emitter.program.layout));
    let world_from_emitter = emitter.world_from_emitter(&player.transform);
    let values = particles.values(&positions).zip(particles.values(&sizes)).zip(particles.values(&colors));
    let drawn = values.zip(blanks(emitter, renderer_index, particles)).filter(|(_, blank)| blank.is_none());
    let card = |(((position, size), color), _): (((Vec4, Vec4), Vec4), _)| {
        let size = if is_mesh { size.xyz() * cooked.mesh_size.half_extents } else { size.xyy() };
        let color = (color * cooked.material.tint).max(Vec4::ZERO);
        Card {
            centre: world_from_emitter.transform_point3(position.xyz()),
            radius: size.abs().element_sum() / 3.0 * if cooked.material.falloff && !is_mesh { 0.7 } else { 1.0 },
            color: color.xyz().min(Vec3::ONE).map(f32::sqrt).extend(color.w.min(1.0)),
        }
    };
    let cards: Vec<_> = drawn.map(card).collect();
    let is_shaded = cooked.texture.is_some() || cooked.material.lit || looks.six_way.is_some() || is_mesh;
    let contrast = if is_shaded { SHADING_CONTRAST } else { 0.0 };
    let tested: Vec<_> = (0..cards.len()).step_by(cards.len().div_ceil(MAX_TESTED).max(1)).collect();
    let covered_fraction = |view: &dyn Fn(Vec3) -> Vec3| {
        let is_covered = |rank: &&usize| {
            let (near, forward) = (&cards[**rank], view(cards[**rank].centre));
            cards[**rank + 1..].iter().any(|later| {
                let (offset, reach) = (later.centre - near.centre, later.radius + near.radius);
                let depth = offset.dot(forward);
                let change =
                    ((later.color - near.color).xyz().abs().max_element() + contrast) * later.color.w * near.color.w;
                // Particles that are nearly level have no right order.
                depth > reach * 0.35
                    && offset.length_squared() - depth * depth < reach * reach * 0.5
                    && change > MIN_VISIBLE_CHANGE
            })
        };
        tested.iter().filter(is_covered).count() as f64 / tested.len().max(1) as f64
    };
    let fraction = match camera {
        Some(camera) => covered_fraction(&|point| (point - camera.position).normalize_or_zero()),
        None => DEFAULT_VIEWS.map(|view| covered_fraction(&|_| view)).into_iter().fold(0.0, f64::max),
    };
    Some(Covering { fraction, mean_radius: cards.iter().map(|card| card.radius).sum::<f32>() / cards.len() as f32 })
}
