//! Picks the particle under the pointer, and traces the trajectory of a picked particle over its lifetime.

use glam::{Vec2, Vec3, Vec4Swizzles};

use crate::{
    effect::{diagnostic::Result, source::Camera},
    engine::sim::Particles,
    session::Session,
};

/// The maximum number of points in a trajectory.
const MAX_TRAJECTORY_POINTS: u32 = 300;
/// The budget of particles to read back for one trajectory. Each point reads back the whole emitter.
const MAX_PARTICLES_READ: u32 = 30_000_000;
/// The maximum number of ticks that a trajectory covers before the tick of picking, and also after it.
const MAX_TRAJECTORY_TICKS: f32 = 1800.0;
/// The maximum distance from a click to a particle, as a fraction of the picture's height.
const PICK_RADIUS: f32 = 0.04;

/// Identifies one particle, together with a tick at which it is alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PickedParticle {
    pub player: usize,
    pub emitter: usize,
    pub id: u32,
    pub tick: u32,
}

impl PickedParticle {
    /// The last tick that the particle's trajectory can reach.
    pub fn last_tick(self) -> u32 {
        self.tick.saturating_add(MAX_TRAJECTORY_TICKS as u32)
    }
}

fn world_positions(session: &Session, particles: &Particles) -> impl Iterator<Item = Vec3> + use<> {
    let player = &session.runtime().players()[particles.player];
    let world_from_emitter = player.effect.emitters[particles.emitter].world_from_emitter(&player.transform);
    particles.field("position").into_iter().map(move |position| world_from_emitter.transform_point3(position.xyz()))
}

/// Finds the drawn particle that is nearest to `click_uv`, which runs from 0 to 1 from the picture's top left.
pub fn pick_particle(session: &mut Session, camera: &Camera, click_uv: Vec2) -> Result<Option<PickedParticle>> {
    let populations = session.particles()?;
    let clip_from_world = camera.clip_from_world();
    let tick = session.runtime().ticks_run();
    let drawn = populations.iter().filter(|particles| session.runtime().is_drawn(particles.player, particles.emitter));
    let candidates = drawn.flat_map(|particles| {
        world_positions(session, particles).enumerate().filter_map(move |(rank, point)| {
            let clip = clip_from_world * point.extend(1.0);
            let distance =
                ((clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5 - click_uv) * Vec2::new(camera.aspect, 1.0)).length();
            (clip.w > 0.0 && distance < PICK_RADIUS).then(|| {
                (
                    distance,
                    PickedParticle {
                        player: particles.player,
                        emitter: particles.emitter,
                        id: particles.id(rank),
                        tick,
                    },
                )
            })
        })
    });
    Ok(candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pick)| pick))
}

/// The state of the picked particle at one tick.
struct Observation {
    /// After the emitter restarts, the same id belongs to another particle, which this number tells apart.
    play_cycle: Option<u32>,
    world_position: Vec3,
    ticks_lived: f32,
    ticks_left: f32,
    /// The number of live particles in the emitter.
    population: u32,
}

/// Seeks to `tick` and reads back the particle with the picked id, if one is alive.
fn observe(session: &mut Session, pick: PickedParticle, tick: u32) -> Result<Option<Observation>> {
    session.seek(tick)?;
    let Some(particles) = session.timeline_mut().run_mut().particles_of(pick.player, pick.emitter)? else {
        return Ok(None);
    };
    let player = &session.runtime().players()[pick.player];
    let play_cycle = player.emitters[pick.emitter].last_commit.map(|last| last.play_cycle);
    Ok(particles.rank_of(pick.id).map(|rank| {
        let particle = particles.subset(&[rank as u32]);
        let [age, lifetime] = ["age", "lifetime"].map(|name| particle.field(name)[0].x / player.delta as f32);
        Observation {
            play_cycle,
            world_position: world_positions(session, &particle).sum(),
            ticks_lived: age,
            ticks_left: lifetime - age,
            population: particles.len() as u32,
        }
    }))
}

/// Returns ticks and world positions from the particle's whole life, past and future. This moves the session's
/// playhead. `should_continue` is called before each point, and can cancel the rest.
pub fn trajectory(
    session: &mut Session,
    pick: PickedParticle,
    mut should_continue: impl FnMut() -> bool,
) -> Result<Vec<(u32, Vec3)>> {
    let Some(picked) = observe(session, pick, pick.tick)? else { return Ok(Vec::new()) };
    let [before, after] =
        [picked.ticks_lived, picked.ticks_left].map(|ticks| ticks.round().clamp(0.0, MAX_TRAJECTORY_TICKS) as u32);
    let stride =
        (before + after).div_ceil((MAX_PARTICLES_READ / picked.population).clamp(8, MAX_TRAJECTORY_POINTS)).max(1);
    let ticks = (pick.tick + 1).saturating_sub(before)..=pick.tick + after;
    let mut points = Vec::new();
    for tick in ticks.filter(|tick| tick.abs_diff(pick.tick) % stride == 0).take_while(|_| should_continue()) {
        let observation =
            observe(session, pick, tick)?.filter(|observation| observation.play_cycle == picked.play_cycle);
        points.extend(observation.map(|observation| (tick, observation.world_position)));
    }
    Ok(points)
}
