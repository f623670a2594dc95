//! Finds where an effect's particles really go, and a camera that shows that.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use glam::{Mat3, Quat, Vec3, Vec4, Vec4Swizzles};

use super::{Engine, Trial, reload_restart::longest_life};
use crate::{
    cook::CookedEmitter,
    diagnostic::Outcome,
    project::Show,
    runtime::{Runtime, TickRate, capacity_to_hold},
    sim::Particles,
    source::{Blend, Camera, Input, Semantic, Shape},
};

/// The pilot spawns about this many particles over all emitters, however many the effect has.
const SAMPLE: f64 = 32_768.0;
/// The share of each emitter's particles, at each side, that may fall outside the frame.
const STRAYS: f32 = 0.008;
/// A particle that is no deeper than this under the floor counts as lying on it.
const FLOOR_TOLERANCE: f32 = 0.01;
/// Of more players than this, a pilot plays only some.
const MOST_PLAYERS: usize = 32;
/// Of an effect with more emitters than this, all play for [`FIRST_TICKS`], and then only so many.
const MOST_EMITTERS: usize = 64;
const FIRST_TICKS: u32 = 12;
/// From the target to a camera that has not been placed yet: in front, to the right and above.
pub const FIRST_VIEW: Vec3 = Vec3::new(0.26, 0.17, 0.95);

/// A box in the world.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    min: Vec3,
    max: Vec3,
}

impl Extent {
    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The height of its lowest point.
    pub fn bottom(self) -> f32 {
        self.min.y
    }

    /// The box around the bounds of all players.
    pub fn of_bounds(runtime: &Runtime) -> Self {
        let emitters = runtime
            .players()
            .iter()
            .flat_map(|player| player.effect.emitters.iter().map(move |emitter| (player, emitter)));
        let boxes = emitters.map(|(player, emitter)| {
            let (center, radius) = emitter.bounding_sphere(&player.transform);
            Self { min: center - radius.min(4.0) * 0.6, max: center + radius.min(4.0) * 0.6 }
        });
        boxes
            .filter(|extent| extent.min.is_finite())
            .reduce(Self::union)
            .unwrap_or(Self { min: Vec3::NEG_ONE, max: Vec3::ONE })
    }

    /// Particles that have left their bounds are culled unless those are seen too. So for a lone
    /// player, this adds the middle of all bounds that `camera` does not see.
    pub fn with_culled_bounds(self, runtime: &Runtime, camera: &Camera) -> Self {
        let [player] = runtime.players() else { return self };
        let culled = player.effect.emitters.iter().filter(|emitter| !emitter.is_seen(&player.transform, camera));
        let middles = culled.map(|emitter| emitter.bounding_sphere(&player.transform).0).filter(|at| at.is_finite());
        middles.fold(self, |extent, middle| extent.union(Self { min: middle, max: middle }))
    }

    /// A camera with the lens of `lens` that looks at the box from `direction`, and holds all of it.
    pub fn camera(mut self, lens: &Camera, direction: Vec3, floor: Option<f32>) -> Camera {
        // The floor hides what is on its other side. So the camera stays above it, unless there is nothing to see there.
        let (ceiling, floor) = (floor.filter(|floor| self.max.y < *floor), floor.filter(|floor| self.max.y >= *floor));
        self.min.y = self.min.y.max(floor.unwrap_or(f32::MIN));
        let (target, half) = (self.min.midpoint(self.max), ((self.max - self.min) / 2.0).max(Vec3::splat(0.15)));
        let aimed = Camera { position: target + direction, target, ..*lens };
        let ((right, up), ahead) = (aimed.right_and_up(), aimed.forward());
        // Clouds are rounder than their boxes, so it is the ellipsoid inside the box that must fit.
        let distance = |side: Vec3, slope: f32| {
            let slope = slope / 1.3;
            [1.0, -1.0].map(|sign| ((side * sign / slope - ahead) * half).length()).into_iter().fold(0.0, f32::max)
        };
        let distance = distance(up, lens.half_height()).max(distance(right, lens.half_height() * lens.aspect.min(1.5)));
        let mut position = target - ahead * distance;
        if let Some(floor) = floor {
            position.y = position.y.max(floor + 0.05 * distance);
        }
        if let Some(ceiling) = ceiling {
            position.y = position.y.min(ceiling - 0.05 * distance);
        }
        Camera { position, ..aimed }
    }
}

/// What a pilot run has seen.
pub struct Survey {
    pub extent: Extent,
    /// The same for only the particles that the floor does not hide, if there are any.
    pub above_floor: Option<Extent>,
    /// The share of the particles whose centres were under the floor.
    pub share_below_floor: f32,
    /// At each look, its seconds and the particles of the sample that were alive.
    pub alive: Vec<(f64, usize)>,
    /// The seconds for which a birth had an effect.
    pub longest_life: f64,
}

/// Of a crowd, the players that stand for it: each effect's outermost and latest, and some from all over.
fn few_players(show: &Show) -> Show {
    let (players, stride) = (&show.scene.players, show.cast.len().div_ceil(MOST_PLAYERS).max(1));
    let mut extremes = HashMap::new();
    for (at, player) in players.iter().enumerate() {
        let sides =
            [player.transform.position, -player.transform.position].map(|position| position.to_array()).concat();
        for (side, reach) in sides.into_iter().chain([player.start_tick as f32]).enumerate() {
            let best = extremes.entry((show.cast[at], side)).or_insert((reach, at));
            *best = if reach > best.0 { (reach, at) } else { *best };
        }
    }
    let chosen = Vec::from_iter(
        (0..players.len()).step_by(stride).chain(extremes.into_values().map(|(_, at)| at)).collect::<BTreeSet<_>>(),
    );
    Show { scene: show.scene.among(&chosen), cast: chosen.iter().map(|at| show.cast[*at]).collect(), ..show.clone() }
}

/// Runs a sample of the show's particles, with no culling and no mask.
pub fn pilot(engine: &Engine, show: &Arc<Show>, rate: TickRate) -> Outcome<Survey> {
    let show = &Arc::new(few_players(show));
    let start = Runtime::new(show, rate);
    let fallback = Extent::of_bounds(&start);
    let camera = Input::Camera(fallback.camera(start.camera(), FIRST_VIEW, show.scene.stage.floor()).into());
    let mut pilot = Trial::new(
        engine,
        Show::clone(show),
        rate,
        show.scene.camera.position.is_none().then_some(camera).into_iter(),
    )?;

    let schedules = || show.emitters().map(|emitter| &emitter.source.schedule);
    let last_start =
        show.scene.players.iter().map(|player| f64::from(player.start_tick) / rate.hz()).fold(0.0, f64::max);
    let seconds = (schedules().map(|schedule| schedule.last_burst()).fold(0.0, f64::max) + last_start + 5.0).min(10.0);
    let last = ((seconds * rate.hz()) as u32).clamp(1, 600);
    let seats = pilot.runtime().players().iter().map(|player| player.emitters.len()).sum::<usize>();
    let allowance = (SAMPLE / seats.max(1) as f64).max(16.0);
    let step = |emitter: &CookedEmitter| {
        let expected =
            capacity_to_hold(&emitter.source.schedule, 1.0, seconds).min(u64::from(emitter.source.capacity) * 8);
        Trial::fair_step(expected as f64 / allowance)
    };
    let steps: Vec<Vec<_>> = show.effects.iter().map(|effect| effect.emitters.iter().map(step).collect()).collect();

    // For each emitter of each player, the low and the high corner of each particle seen.
    let mut seen: BTreeMap<(usize, usize), Vec<[Vec3; 2]>> = BTreeMap::new();
    let mut alive = Vec::new();
    // Short flashes need early looks, and long plumes late ones.
    for look in
        std::iter::successors(Some(1), |tick| (*tick < last).then(|| (tick + 1 + (tick / 3).min(last / 12)).min(last)))
    {
        let plays = |player: usize, emitter: usize| {
            look <= FIRST_TICKS || emitter.is_multiple_of(show.effect_of(player).emitters.len().div_ceil(MOST_EMITTERS))
        };
        pilot.play_to(look, |intent| {
            plays(intent.player, intent.emitter).then(|| steps[show.cast[intent.player]][intent.emitter])
        })?;
        let all = pilot.particles(plays)?;
        alive.push((f64::from(look) / rate.hz(), all.iter().map(Particles::len).sum()));
        for particles in all {
            let seen = seen.entry((particles.player, particles.emitter)).or_default();
            seen.extend(corners(&particles, pilot.runtime()));
        }
    }
    let mut seen: Vec<_> = seen.into_values().collect();
    let lives = pilot.runtime().players().iter().zip(pilot.counters());
    let extent_of =
        |seen: &[Vec<[Vec3; 2]>]| seen.iter().filter_map(|corners| without_strays(corners)).reduce(Extent::union);
    let (extent, floor) = (extent_of(&seen).unwrap_or(fallback), show.scene.stage.floor().unwrap_or(f32::MIN));
    let below = seen.iter().flatten().filter(|[low, high]| low.y.midpoint(high.y) < floor - FLOOR_TOLERANCE).count();
    let share_below_floor = below as f32 / seen.iter().map(Vec::len).sum::<usize>().max(1) as f32;
    seen.iter_mut().for_each(|corners| corners.retain(|[_, high]| high.y >= floor));
    Ok(Survey {
        extent,
        above_floor: extent_of(&seen),
        share_below_floor,
        longest_life: lives.map(|(player, counters)| longest_life(player, counters)).fold(0.0, f64::max),
        alive,
    })
}

/// The box in the world around each particle that can be seen.
fn corners(particles: &Particles, runtime: &Runtime) -> Vec<[Vec3; 2]> {
    let player = &runtime.players()[particles.player];
    let emitter = &player.effect.emitters[particles.emitter];
    let matrix = emitter.world_from_emitter(&player.transform);
    let mut corners = Vec::new();
    for (renderer, look) in emitter.source.renderers.iter().zip(&emitter.looks).filter(|(renderer, _)| renderer.enabled)
    {
        let values = |semantic| -> Vec<Vec4> {
            particles.values(&look.attribute(semantic, renderer, &emitter.program.record)).collect()
        };
        let (positions, colors) = (values(Semantic::Position), values(Semantic::Color));
        // From each particle's position to the middle of its box, and half that box.
        let boxes: Vec<(Vec3, Vec3)> = match (&renderer.shape, &look.mesh) {
            (_, Some(_)) => {
                let half = look.mesh_size.reach;
                let turned = |(scale, rotation): (Vec4, Vec4)| {
                    Mat3::from_quat(Quat::from_vec4(rotation.normalize_or(Vec4::W))).abs() * (scale.xyz().abs() * half)
                };
                values(Semantic::Scale)
                    .into_iter()
                    .zip(values(Semantic::Orientation))
                    .map(|pose| (Vec3::ZERO, turned(pose)))
                    .collect()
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
            let is_sound = [center, half].iter().all(|value| value.is_finite() && value.abs().max_element() < 1e6);
            if is_sound && (color.w > 0.02 || look.blend == Blend::OpaqueCutout) {
                corners.push([center - half, center + half]);
            }
        }
    }
    corners
}

fn without_strays(corners: &[[Vec3; 2]]) -> Option<Extent> {
    let strays = (corners.len().checked_sub(1)? as f32 * STRAYS) as usize;
    let edge = |side: usize, sign: f32| {
        Vec3::from([0, 1, 2].map(|axis| {
            let mut values: Vec<_> = corners.iter().map(|corner| corner[side][axis] * sign).collect();
            *values.select_nth_unstable_by(strays, f32::total_cmp).1 * sign
        }))
    };
    Some(Extent { min: edge(0, 1.0), max: edge(1, -1.0) })
}
