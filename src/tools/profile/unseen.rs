//! Looks at an emitter's particles on the CPU, to find those that are alive but unseen, and how large its sprites are.

use std::collections::{BTreeMap, BTreeSet};

use glam::{UVec2, Vec2, Vec3, Vec4Swizzles};
use strum::VariantArray;

use super::{
    parts::{Part, Parts, RendererId},
    samples::{Quantity, Samples},
};
use crate::{
    effect::{
        cook::CookedEmitter,
        diagnostic::Result,
        source::{Camera, Overflow, Semantic, Shape, Transform},
    },
    engine::{runtime::PlayerState, sim::Particles},
    session::{ProbeRun, Session},
    tools::analysis::blank::{Blank, blanks},
};

/// Of an emitter with more particles than this, an even sample of about this many is looked at.
const MAX_PARTICLES: f64 = 8192.0;

/// Why a living particle is not seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Unseen {
    OffScreen,
    Transparent,
    NoSize,
    /// Its renderer's `visibility` attribute or `capacity` leaves it out.
    LeftOut,
}

/// How one renderer shows one particle.
#[derive(Clone, Copy)]
struct Appearance {
    unseen: Option<Unseen>,
    /// The width and height in pixels of a billboard that is shaded. It is zero for any other particle.
    sprite_size: Vec2,
}

/// A sample of one player's particles.
struct PlayerSample {
    particles: Particles,
    /// The place of each sampled particle in the birth order of all `alive` ones.
    ranks: Vec<u32>,
    alive: u32,
    transform: Transform,
}

/// The pixels of one billboard renderer's sampled sprites.
#[derive(Clone, Copy, Default)]
struct SpritePixels {
    all: f32,
    transparent: f32,
    largest: Vec2,
}

pub struct Observer<'a> {
    pub parts: &'a Parts,
    pub camera: Camera,
    pub size: UVec2,
}

impl Observer<'_> {
    /// Waits for the particles of these emitters in all players where they are not muted, and adds what they show to
    /// `samples`.
    pub fn observe(
        &self,
        session: &mut Session,
        emitters: &BTreeSet<usize>,
        step: usize,
        samples: &mut Samples,
    ) -> Result<()> {
        let is_wanted = |player, index| emitters.contains(&self.parts.emitter_of(player, index));
        let populations = session.timeline_mut().run_mut().read_particles(is_wanted)?;
        let players = session.runtime().players();
        let mut by_emitter: BTreeMap<usize, Vec<Particles>> = BTreeMap::new();
        for particles in populations {
            if players[particles.player].emitters[particles.emitter].enabled {
                by_emitter
                    .entry(self.parts.emitter_of(particles.player, particles.emitter))
                    .or_default()
                    .push(particles);
            }
        }
        for (emitter, populations) in by_emitter {
            self.observe_emitter(emitter, &Self::sample_players(&populations, players), step, samples);
        }
        Ok(())
    }

    fn observe_emitter(&self, emitter: usize, players: &[PlayerSample], step: usize, samples: &mut Samples) {
        let renderers = &self.parts.emitters[emitter].renderers;
        let mut reasons = Vec::new();
        let mut sprites = vec![SpritePixels::default(); renderers.len()];
        for sample in players {
            let appearances: Vec<_> = renderers.iter().map(|id| self.appearances(*id, sample)).collect();
            // A particle is unseen only if no renderer shows it. The first renderer's reason stands for all.
            let reason = |index: usize| appearances.iter().map(|all| all[index].unseen).reduce(|a, b| b.and(a))?;
            reasons.extend((0..sample.ranks.len()).map(reason));
            for (pixels, appearances) in sprites.iter_mut().zip(&appearances) {
                for Appearance { unseen, sprite_size } in appearances {
                    let area = sprite_size.min(self.size.as_vec2()).element_product();
                    pixels.all += area;
                    pixels.transparent += if unseen.is_some() { area } else { 0.0 };
                    pixels.largest = pixels.largest.max(*sprite_size);
                }
            }
        }
        for &reason in Unseen::VARIANTS {
            let count = reasons.iter().filter(|found| **found == Some(reason)).count();
            samples.add(
                Part::Emitter(emitter),
                Quantity::Unseen(reason),
                step,
                count as f32 / reasons.len().max(1) as f32,
            );
        }
        for (id, pixels) in renderers.iter().zip(sprites).filter(|(_, pixels)| pixels.all > 0.0) {
            samples.add(Part::Renderer(*id), Quantity::TransparentPixels, step, pixels.transparent / pixels.all);
            let largest = samples.largest_sprites.entry(*id).or_default();
            *largest = largest.max(pixels.largest);
        }
    }

    /// Takes an even sample of an emitter's particles over all its players.
    fn sample_players(populations: &[Particles], players: &[PlayerState]) -> Vec<PlayerSample> {
        let stride = ProbeRun::fair_step(populations.iter().map(Particles::len).sum::<usize>() as f64 / MAX_PARTICLES);
        let mut earlier = 0;
        let sample = |particles: &Particles| {
            let alive = particles.len() as u32;
            let ranks: Vec<_> = ((stride - earlier) % stride..alive).step_by(stride as usize).collect();
            earlier = (earlier + alive) % stride;
            let transform = players[particles.player].transform;
            PlayerSample { particles: particles.subset(&ranks), ranks, alive, transform }
        };
        populations.iter().map(sample).filter(|sample| !sample.ranks.is_empty()).collect()
    }

    fn appearances(&self, id: RendererId, sample: &PlayerSample) -> Vec<Appearance> {
        let emitter = self.parts.cooked(id.emitter);
        let (renderer, cooked) = (&emitter.source.renderers[id.renderer], &emitter.renderers[id.renderer]);
        // A custom shader may place and colour a particle as it likes, so all its particles count as seen.
        if cooked.shader.is_some() {
            return vec![Appearance { unseen: None, sprite_size: Vec2::ZERO }; sample.ranks.len()];
        }
        let drawn = renderer.drawn_count(sample.alive);
        let drawn_ranks =
            if renderer.overflow == Overflow::DropOldest { sample.alive - drawn..sample.alive } else { 0..drawn };
        // A shadow can be seen while its particle is out of view.
        let casts_shadows = matches!(renderer.shape, Shape::Mesh { casts_shadows: true, .. });
        let pixels_per_unit = self.size.y as f32 / (2.0 * self.camera.tan_half_fov());
        let appearance = |((rank, blank), extent): ((&u32, Option<Blank>), Option<Extent>)| {
            let is_off_screen =
                extent.is_some_and(|extent| !self.camera.intersects_sphere(extent.center, extent.radius));
            let unseen = match blank {
                _ if !drawn_ranks.contains(rank) => Some(Unseen::LeftOut),
                Some(Blank::Hidden) => Some(Unseen::LeftOut),
                // A particle may exist only for its light.
                _ if cooked.material.light.is_some() => None,
                Some(Blank::NoSize) => Some(Unseen::NoSize),
                _ if is_off_screen && !casts_shadows => Some(Unseen::OffScreen),
                Some(Blank::Transparent) => Some(Unseen::Transparent),
                None => None,
            };
            let is_shaded = !is_off_screen && matches!(unseen, None | Some(Unseen::Transparent));
            let sprite_size = extent.filter(|_| is_shaded).and_then(|extent| {
                let depth = (extent.center - self.camera.position).dot(self.camera.forward());
                Some(extent.sprite_size * pixels_per_unit / depth)
                    .filter(|size| depth >= Camera::NEAR && size.is_finite())
            });
            Appearance { unseen, sprite_size: sprite_size.unwrap_or_default() }
        };
        let blanks = blanks(emitter, id.renderer, &sample.particles);
        sample.ranks.iter().zip(blanks).zip(extents(emitter, id.renderer, sample)).map(appearance).collect()
    }
}

/// The room that a billboard or a mesh takes in the world.
#[derive(Clone, Copy)]
struct Extent {
    center: Vec3,
    /// The radius of a sphere that holds all of it, however it is turned.
    radius: f32,
    /// A billboard's full width and height, and zero for a mesh.
    sprite_size: Vec2,
}

/// Returns the extent of each sampled particle. A strip reaches far from its particle, so it has none.
fn extents(emitter: &CookedEmitter, renderer_index: usize, sample: &PlayerSample) -> Vec<Option<Extent>> {
    let (renderer, cooked) = (&emitter.source.renderers[renderer_index], &emitter.renderers[renderer_index]);
    let PlayerSample { particles, transform, .. } = sample;
    let world_from_emitter = emitter.world_from_emitter(transform);
    let values =
        |semantic| Vec::from_iter(particles.values(&cooked.attribute(semantic, renderer, &emitter.program.layout)));
    let centers =
        values(Semantic::Position).into_iter().map(|position| world_from_emitter.transform_point3(position.xyz()));
    match renderer.shape {
        Shape::Billboard { pivot, .. } => {
            let sizes = values(Semantic::Size).into_iter().zip(particles.field("velocity"));
            let extents = centers.zip(sizes).map(|(center, (size, velocity))| {
                let streak =
                    world_from_emitter.transform_vector3(velocity.xyz()).length() * cooked.material.stretch / 2.0;
                let half_size = size.xy().abs() * emitter.size_scale(transform) + Vec2::Y * streak;
                let radius = (half_size * (1.0 + 2.0 * pivot.abs())).length() + streak;
                Some(Extent { center, radius, sprite_size: half_size * 2.0 })
            });
            extents.collect()
        }
        Shape::Mesh { .. } => {
            let largest_scale = Vec3::AXES.map(|axis| (emitter.world_from_mesh_axes(transform) * axis).length());
            let extents = centers.zip(values(Semantic::Scale)).map(|(center, scale)| {
                let radius =
                    (scale.xyz() * cooked.mesh_size.half_extents).length() * Vec3::from(largest_scale).max_element();
                Some(Extent { center, radius, sprite_size: Vec2::ZERO })
            });
            extents.collect()
        }
        _ => vec![None; particles.len()],
    }
}
