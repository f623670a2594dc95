//! Measures how far an emitter's particles reach, sprites and meshes included, and fits bounds around them.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::{
    blank::blanks,
    finding::{Finding, FindingKind, format_number},
    repair::Repair,
};
use crate::{
    edit::json,
    effect::{
        cook::{CookedEffect, CookedEmitter},
        source::{Bounds, Semantic, Shape, WidthUnits},
    },
    engine::{runtime::PlayerState, sim::Particles},
};

/// The fraction of the visible particles that may be outside the bounds at once without a finding.
const MAX_OUTSIDE_FRACTION: f64 = 0.01;
/// A sprite's edge is usually faint, so it may reach past the sphere that culling tests by this share of its radius.
const MAX_OVERHANG: f32 = 0.25;

/// A ball that holds what is drawn for one particle, or for one end of a beam.
#[derive(Clone, Copy)]
struct Footprint {
    centre: Vec3,
    radius: f32,
    /// The way that the particle has yet to travel, if it dies before it is observed again.
    last_leg: Vec3,
}

/// Returns the footprints of the visible particles, in the emitter's space. `interval` is the time in seconds until the
/// next observation.
fn footprints(emitter: &CookedEmitter, particles: &Particles, interval: f32) -> Vec<Footprint> {
    let [velocities, ages, lifetimes] = ["velocity", "age", "lifetime"].map(|field| particles.field(field));
    let mut all = Vec::new();
    for (index, (renderer, cooked)) in emitter.source.renderers.iter().zip(&emitter.renderers).enumerate() {
        if !renderer.enabled {
            continue;
        }
        let read = |semantic| -> Vec<Vec4> {
            particles.values(&cooked.attribute(semantic, renderer, &emitter.program.layout)).collect()
        };
        let radii: Vec<f32> = match renderer.shape {
            Shape::Billboard { pivot, .. } => {
                let half_sizes =
                    read(Semantic::Size).into_iter().map(|size| size.xy().abs() * (1.0 + 2.0 * pivot.abs()));
                let stretched = half_sizes
                    .zip(&velocities)
                    .map(|(size, velocity)| size.max_element() + velocity.length() * cooked.material.stretch / 2.0);
                stretched.collect()
            }
            Shape::Mesh { .. } => read(Semantic::Scale)
                .iter()
                .map(|scale| (scale.xyz().abs() * cooked.mesh_size.half_extents).max_element())
                .collect(),
            _ if cooked.material.width_units == WidthUnits::Screen => vec![0.0; particles.len()],
            _ => read(Semantic::Width).iter().map(|width| width.x.abs()).collect(),
        };
        let beam_ends = matches!(renderer.shape, Shape::Beam { .. }).then(|| read(Semantic::Endpoint));
        let drawn = read(Semantic::Position).into_iter().zip(blanks(emitter, index, particles)).enumerate();
        for (rank, (position, _)) in drawn.filter(|(_, (_, blank))| blank.is_none()) {
            let remaining = lifetimes[rank].x - ages[rank].x;
            let last_leg = if remaining < interval { velocities[rank].xyz() * remaining.max(0.0) } else { Vec3::ZERO };
            let footprint = Footprint { centre: position.xyz(), radius: radii[rank], last_leg };
            let far_end = beam_ends.as_ref().map(|ends| footprint.centre + ends[rank].xyz() * lifetimes[rank].x);
            all.push(footprint);
            all.extend(far_end.map(|centre| Footprint { centre, last_leg: Vec3::ZERO, ..footprint }));
        }
    }
    all.retain(|footprint| (footprint.centre + footprint.last_leg + footprint.radius).is_finite());
    all
}

/// The moment at which the largest share of the visible particles was beyond the bounds.
#[derive(Clone, Copy, Default)]
struct Excess {
    fraction: f64,
    seconds: f64,
}

/// How far one emitter's visible particles have reached, in the space of its bounds.
#[derive(Clone, Default)]
pub struct Reach {
    /// The minimum and maximum corners of the box around everything that was drawn.
    extent: Option<[Vec3; 2]>,
    /// The particles whose centres are outside the bounds.
    strays: Excess,
    /// The particles that are so large that they show while the bounds do not.
    overhangs: Excess,
}

impl Reach {
    /// Adds the emitter's live particles in one player. `interval` is the time in seconds until the next observation.
    pub fn observe(
        &mut self,
        emitter: &CookedEmitter,
        player: &PlayerState,
        particles: &Particles,
        seconds: f64,
        interval: f32,
    ) {
        let bounds_from_emitter = emitter.bounds_transform(&player.transform).affine().inverse()
            * emitter.world_from_emitter(&player.transform);
        let bounds = emitter.source.bounds;
        let (culling_centre, culling_radius) = bounds.sphere();
        let footprints = footprints(emitter, particles, interval);
        let (mut strays, mut overhangs) = (0_u32, 0_u32);
        for Footprint { centre, radius, last_leg } in &footprints {
            let [centre, end] = [*centre, centre + last_leg].map(|point| bounds_from_emitter.transform_point3(point));
            if !centre.is_finite() {
                continue;
            }
            let distance_outside = match bounds {
                Bounds::Aabb { min, max } => centre.distance(centre.max(min.min(max)).min(max.max(min))),
                Bounds::Sphere { center, radius } => centre.distance(center) - radius,
            };
            strays += u32::from(distance_outside > culling_radius * 0.01);
            overhangs += u32::from(centre.distance(culling_centre) + radius > culling_radius * (1.0 + MAX_OVERHANG));
            let [low, high] = [centre.min(end) - radius, centre.max(end) + radius];
            self.extent = Some(self.extent.map_or([low, high], |[min, max]| [min.min(low), max.max(high)]));
        }
        for (peak, count) in [(&mut self.strays, strays), (&mut self.overhangs, overhangs)] {
            let fraction = f64::from(count) / footprints.len().max(1) as f64;
            if fraction > peak.fraction {
                *peak = Excess { fraction, seconds };
            }
        }
    }

    pub fn was_visible(&self) -> bool {
        self.extent.is_some()
    }

    /// The longest side of the box around everything that was drawn.
    pub fn size(&self) -> f32 {
        self.extent.map_or(0.0, |[min, max]| (max - min).max_element())
    }

    pub fn exceeds_bounds(&self) -> bool {
        self.strays.fraction.max(self.overhangs.fraction) > MAX_OUTSIDE_FRACTION
    }

    /// Returns the corners of a box that holds what was drawn, with a margin for the particles of seeds that were not
    /// seen. `seen` is the number of particles that were.
    pub fn fitted_bounds(&self, seen: u64) -> Option<[Vec3; 2]> {
        let [min, max] = self.extent?;
        // The furthest of n particles falls short of the furthest possible by about this share, if three randoms decide.
        let relative_margin = (seen as f32).cbrt().recip().clamp(0.05, 0.5);
        let half_size = ((max - min).max_element() / 2.0).max(max.abs().max(min.abs()).max_element() * 0.2);
        let margin = (half_size * relative_margin).max(0.01);
        Some([min - margin, max + margin])
    }

    /// Reports particles that culling would remove while they are in view, and offers the bounds `fitted`.
    pub fn finding(&self, effect: &CookedEffect, emitter_index: usize, fitted: [Vec3; 2]) -> Option<Finding> {
        let emitter = &effect.emitters[emitter_index];
        let message = match (self.strays, self.overhangs) {
            (Excess { fraction, seconds }, _) if fraction > MAX_OUTSIDE_FRACTION => format!(
                "{:.0}% of the particles are outside the bounds at {seconds:.2} s, so they vanish when the bounds leave the view.",
                fraction * 100.0
            ),
            (_, Excess { fraction, seconds }) if fraction > MAX_OUTSIDE_FRACTION => format!(
                "{:.0}% of the particles are so large at {seconds:.2} s that they reach well past the bounds, so they vanish while they are still in view.",
                fraction * 100.0
            ),
            _ => return None,
        };
        let [min, max] = fitted.map(|corner| corner.to_array().map(format_number).join(", "));
        let text = format!(r#"{{ "kind": "aabb", "min": [{min}], "max": [{max}] }}"#);
        let bounds = json::value(&text)?;
        let span = &emitter.source.bounds_span;
        let pointer = format!("{}/emitters/{emitter_index}/bounds", effect.pointer);
        let hint = "use bounds that hold them under any seed";
        let repair = Repair::of_json(hint, &span.file, &pointer, |old| *old = bounds);
        let finding =
            Finding::new(FindingKind::OutOfBounds, emitter, span.clone(), message, hint).with_candidates(repair);
        Some(finding.with_json_value("bounds", &text))
    }
}
