//! Follows one particle through its life, and one moment through many seeds.

use glam::{UVec2, Vec2, Vec3, Vec4Swizzles};
use image::RgbImage;

use crate::{diagnostic::Outcome, session::Session, sim::Particles, source::Camera};

/// A path has at most this many points, and reads at most this many particles to find them.
const MOST_POINTS: u32 = 300;
const MOST_READ: u32 = 30_000_000;
/// The ticks before and after the moment of picking that a path can cover.
const LONGEST: f32 = 1800.0;
/// How near a click must be to a particle, as a share of the picture's height.
const NEAR_ENOUGH: f32 = 0.04;
const SEEDS: u32 = 12;
const THUMBNAIL: UVec2 = UVec2::new(300, 200);

/// One particle, and a tick at which it is alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pick {
    pub player: usize,
    pub emitter: usize,
    pub id: u32,
    pub tick: u32,
}

impl Pick {
    /// The last tick that its path can reach.
    pub fn last_tick(self) -> u32 {
        self.tick.saturating_add(LONGEST as u32)
    }
}

fn world_positions(session: &Session, particles: &Particles) -> impl Iterator<Item = Vec3> + use<> {
    let player = &session.runtime().players()[particles.player];
    let matrix = player.effect.emitters[particles.emitter].world_from_emitter(&player.transform);
    particles.field("position").into_iter().map(move |place| matrix.transform_point3(place.xyz()))
}

/// The drawn particle that is nearest to `place`, which runs from 0 to 1 from the picture's top left.
pub fn pick(session: &mut Session, camera: &Camera, place: Vec2) -> Outcome<Option<Pick>> {
    let (all, clip_from_world, tick) = (session.particles()?, camera.clip_from_world(), session.runtime().ticks_run());
    let drawn = all.iter().filter(|own| session.runtime().is_drawn(own.player, own.emitter));
    let near = drawn.flat_map(|own| {
        world_positions(session, own).enumerate().filter_map(move |(rank, point)| {
            let clip = clip_from_world * point.extend(1.0);
            let miss =
                ((clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5 - place) * Vec2::new(camera.aspect, 1.0)).length();
            (clip.w > 0.0 && miss < NEAR_ENOUGH)
                .then(|| (miss, Pick { player: own.player, emitter: own.emitter, id: own.id(rank), tick }))
        })
    });
    Ok(near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pick)| pick))
}

/// The ticks and world positions of a particle's life, past and future. It moves the session's playhead.
pub fn path(session: &mut Session, pick: Pick, mut goes_on: impl FnMut() -> bool) -> Outcome<Vec<(u32, Vec3)>> {
    let mut find = |tick: u32| {
        session.seek(tick)?;
        let Some(particles) = session.particles_of(pick.player, pick.emitter)? else { return Ok(None) };
        let player = &session.runtime().players()[pick.player];
        // After a restart, the same id is another particle.
        let cycle = player.emitters[pick.emitter].last.map(|last| last.play_cycle);
        let found = particles.rank_of(pick.id).map(|rank| {
            let own = particles.only(&[rank as u32]);
            let [age, lifetime] = ["age", "lifetime"].map(|name| own.field(name)[0].x / player.delta as f32);
            (cycle, world_positions(session, &own).sum::<Vec3>(), [age, lifetime - age], particles.len() as u32)
        });
        Outcome::Ok(found)
    };
    let Some((cycle, _, spans, population)) = find(pick.tick)? else { return Ok(Vec::new()) };
    let [before, after] = spans.map(|ticks| ticks.round().clamp(0.0, LONGEST) as u32);
    let step = (before + after).div_ceil((MOST_READ / population).clamp(8, MOST_POINTS)).max(1);
    let ticks = (pick.tick + 1).saturating_sub(before)..=pick.tick + after;
    let mut path = Vec::new();
    for tick in ticks.filter(|tick| tick.abs_diff(pick.tick) % step == 0).take_while(|_| goes_on()) {
        path.extend(find(tick)?.filter(|found| found.0 == cycle).map(|found| (tick, found.1)));
    }
    Ok(path)
}

/// A picture of `tick` under each of a dozen seeds, from `first` on.
pub fn contact_sheet(
    session: &mut Session,
    (first, tick): (u32, u32),
    mut goes_on: impl FnMut() -> bool,
) -> Outcome<Vec<(u32, RgbImage)>> {
    let seeds = (0..SEEDS).map(|more| first.wrapping_add(more)).take_while(|_| goes_on());
    seeds
        .map(|seed| {
            session.seek(0)?;
            session.set_seeds(seed);
            session.seek(tick)?;
            Ok((seed, session.draw(THUMBNAIL)?.read()?))
        })
        .collect()
}
