//! The pilot run, which simulates a sample of a scene's particles to find where they go and how long they live.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use glam::{Mat3, Quat, Vec3, Vec4, Vec4Swizzles};

use super::{
    context::GpuContext,
    extent::{Extent, FIRST_VIEW},
    probe::ProbeRun,
    timeline::longest_life,
};
use crate::{
    effect::{
        cook::CookedEmitter,
        diagnostic::Result,
        source::{Blend, Input, Semantic, Shape},
    },
    engine::{
        runtime::{Runtime, TickRate, required_capacity},
        sim::Particles,
    },
    project::CompiledScene,
};

/// The pilot spawns about this many particles over all emitters, however many the effect has.
const SAMPLE_SIZE: f64 = 32_768.0;
/// A particle that is no deeper than this under the floor counts as lying on it.
const FLOOR_TOLERANCE: f32 = 0.01;
/// A pilot run plays about this many of the players of a crowd.
const MAX_PLAYERS: usize = 32;
/// After [`FIRST_TICKS`], at most this many emitters of each effect go on playing.
const MAX_EMITTERS: usize = 64;
const FIRST_TICKS: u32 = 12;

/// What a pilot run has seen.
pub struct Survey {
    pub extent: Extent,
    /// The extent of only the particles that the floor does not hide, if there are any.
    pub above_floor: Option<Extent>,
    /// The share of the particles whose centres were under the floor.
    pub share_below_floor: f32,
    /// For each readback, its time in seconds and the number of sampled particles that were alive.
    pub alive: Vec<(f64, usize)>,
    /// The longest time, in seconds, from a birth to the death of the particle's last descendant.
    pub longest_life: f64,
}

/// The scene with only the players that represent a crowd: each effect's outermost and latest, and an even sample.
fn representative_players(compiled: &CompiledScene) -> CompiledScene {
    let (players, stride) = (&compiled.scene.players, compiled.player_effects.len().div_ceil(MAX_PLAYERS).max(1));
    let mut extremes = HashMap::new();
    for (index, player) in players.iter().enumerate() {
        let sides =
            [player.transform.position, -player.transform.position].map(|position| position.to_array()).concat();
        for (side, reach) in sides.into_iter().chain([player.start_tick as f32]).enumerate() {
            let best = extremes.entry((compiled.player_effects[index], side)).or_insert((reach, index));
            *best = if reach > best.0 { (reach, index) } else { *best };
        }
    }
    let chosen = Vec::from_iter(
        (0..players.len())
            .step_by(stride)
            .chain(extremes.into_values().map(|(_, index)| index))
            .collect::<BTreeSet<_>>(),
    );
    CompiledScene {
        scene: compiled.scene.with_only_players(&chosen),
        player_effects: chosen.iter().map(|index| compiled.player_effects[*index]).collect(),
        ..compiled.clone()
    }
}

/// Runs a sample of the scene's particles, with no culling and no mask.
pub fn pilot(context: &GpuContext, compiled: &Arc<CompiledScene>, rate: TickRate) -> Result<Survey> {
    let compiled = &Arc::new(representative_players(compiled));
    let start = Runtime::new(compiled, rate);
    let fallback = Extent::of_bounds(&start);
    let camera = Input::Camera(fallback.camera(start.camera(), FIRST_VIEW, compiled.scene.environment.floor()).into());
    let mut pilot = ProbeRun::new(
        context,
        CompiledScene::clone(compiled),
        rate,
        compiled.scene.camera.position.is_none().then_some(camera).into_iter(),
    )?;

    let schedules = || compiled.emitters().map(|emitter| &emitter.source.schedule);
    let last_start =
        compiled.scene.players.iter().map(|player| f64::from(player.start_tick) / rate.hz()).fold(0.0, f64::max);
    let seconds =
        (schedules().map(|schedule| schedule.last_burst_time()).fold(0.0, f64::max) + last_start + 5.0).min(10.0);
    let last = ((seconds * rate.hz()) as u32).clamp(1, 600);
    let emitter_count = pilot.runtime().players().iter().map(|player| player.emitters.len()).sum::<usize>();
    let particles_per_emitter = (SAMPLE_SIZE / emitter_count.max(1) as f64).max(16.0);
    let step = |emitter: &CookedEmitter| {
        let expected =
            required_capacity(&emitter.source.schedule, 1.0, seconds).min(u64::from(emitter.source.capacity) * 8);
        ProbeRun::fair_step(expected as f64 / particles_per_emitter)
    };
    let steps: Vec<Vec<_>> = compiled.effects.iter().map(|effect| effect.emitters.iter().map(step).collect()).collect();

    // For each player and emitter, the box of each particle that was read back.
    let mut observed: BTreeMap<(usize, usize), Vec<Extent>> = BTreeMap::new();
    let mut alive = Vec::new();
    // Short flashes need early readbacks and long plumes need late ones, so the intervals grow.
    for readback_tick in
        std::iter::successors(Some(1), |tick| (*tick < last).then(|| (tick + 1 + (tick / 3).min(last / 12)).min(last)))
    {
        let plays = |player: usize, emitter: usize| {
            readback_tick <= FIRST_TICKS
                || emitter.is_multiple_of(compiled.effect_of(player).emitters.len().div_ceil(MAX_EMITTERS))
        };
        pilot.play_to(readback_tick, |intent| {
            plays(intent.player, intent.emitter).then(|| steps[compiled.player_effects[intent.player]][intent.emitter])
        })?;
        let all = pilot.particles(plays)?;
        alive.push((f64::from(readback_tick) / rate.hz(), all.iter().map(Particles::len).sum()));
        for particles in all {
            let observed = observed.entry((particles.player, particles.emitter)).or_default();
            observed.extend(particle_boxes(&particles, pilot.runtime()));
        }
    }
    let mut observed: Vec<_> = observed.into_values().collect();
    let lives = pilot.runtime().players().iter().zip(pilot.counters());
    let extent_of = |observed: &[Vec<Extent>]| {
        observed.iter().filter_map(|boxes| Extent::without_outliers(boxes)).reduce(Extent::union)
    };
    let (extent, floor) =
        (extent_of(&observed).unwrap_or(fallback), compiled.scene.environment.floor().unwrap_or(f32::MIN));
    let below = observed
        .iter()
        .flatten()
        .filter(|extent| extent.min.y.midpoint(extent.max.y) < floor - FLOOR_TOLERANCE)
        .count();
    let share_below_floor = below as f32 / observed.iter().map(Vec::len).sum::<usize>().max(1) as f32;
    observed.iter_mut().for_each(|boxes| boxes.retain(|extent| extent.max.y >= floor));
    Ok(Survey {
        extent,
        above_floor: extent_of(&observed),
        share_below_floor,
        longest_life: lives.map(|(player, counters)| longest_life(player, counters)).fold(0.0, f64::max),
        alive,
    })
}

/// Returns the boxes along the axes around boxes that have these half sizes and are turned by these quaternions.
fn turned_boxes(halves: impl Iterator<Item = Vec3>, rotations: Vec<Vec4>) -> Vec<(Vec3, Vec3)> {
    let matrix = |rotation: Vec4| Mat3::from_quat(Quat::from_vec4(rotation.normalize_or(Vec4::W)));
    halves.zip(rotations).map(|(half, rotation)| (Vec3::ZERO, matrix(rotation).abs() * half.abs())).collect()
}

/// The box in the world around each particle that can be seen.
pub(super) fn particle_boxes(particles: &Particles, runtime: &Runtime) -> Vec<Extent> {
    let player = &runtime.players()[particles.player];
    let emitter = &player.effect.emitters[particles.emitter];
    let matrix = emitter.world_from_emitter(&player.transform);
    let mut extents = Vec::new();
    for (renderer, cooked) in
        emitter.source.renderers.iter().zip(&emitter.renderers).filter(|(renderer, _)| renderer.enabled)
    {
        let values = |semantic| -> Vec<Vec4> {
            particles.values(&cooked.attribute(semantic, renderer, &emitter.program.layout)).collect()
        };
        let (positions, colors) = (values(Semantic::Position), values(Semantic::Color));
        // For each particle, the offset from its position to the centre of its box, and the box's half size.
        let boxes: Vec<(Vec3, Vec3)> = match (&renderer.shape, &cooked.mesh) {
            (_, Some(_)) => {
                let halves =
                    values(Semantic::Scale).into_iter().map(|scale| scale.xyz() * cooked.mesh_size.half_extents);
                turned_boxes(halves, values(Semantic::Orientation))
            }
            // A decal lies flat, and is seen out to its edge.
            _ if cooked.is_decal(renderer) => {
                let radii = values(Semantic::Size).into_iter().map(|size| size.xy().abs().max_element());
                turned_boxes(radii.map(|radius| Vec3::new(radius, 0.0, radius)), values(Semantic::Orientation))
            }
            (Shape::Beam { .. }, _) => {
                let halves = values(Semantic::Endpoint)
                    .into_iter()
                    .zip(particles.field("lifetime"))
                    .map(|(end, lifetime)| end.xyz() * lifetime.x / 2.0);
                halves.map(|half| (half, half.abs())).collect()
            }
            // Sprites and strips fade towards their edges.
            (shape, _) => {
                let sizes =
                    values(if matches!(shape, Shape::Billboard { .. }) { Semantic::Size } else { Semantic::Width });
                sizes.into_iter().map(|size| (Vec3::ZERO, Vec3::splat(size.abs().max_element() * 0.7))).collect()
            }
        };
        for ((position, color), (offset, half)) in positions.into_iter().zip(colors).zip(boxes) {
            let center = matrix.transform_point3(position.xyz() + offset);
            let half = half * emitter.size_scale(&player.transform);
            let is_plausible = [center, half].iter().all(|value| value.is_finite() && value.abs().max_element() < 1e6);
            if is_plausible && (color.w > 0.02 || cooked.blend == Blend::OpaqueCutout) {
                extents.push(Extent { min: center - half, max: center + half });
            }
        }
    }
    extents
}
