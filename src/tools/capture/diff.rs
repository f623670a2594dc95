//! Finds the first tick, emitter, particle and field in which two sessions differ.

use std::fmt;

use serde::Serialize;

use crate::{
    effect::{cook::Column, diagnostic::Result},
    engine::sim::Particles,
    session::Session,
};

/// The first point at which the simulations of two sessions, A and B, diverge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    /// The smallest number of ticks after which the two states differ.
    #[serde(rename = "firstDifferentTick")]
    pub tick: u32,
    pub player: usize,
    pub emitter: String,
    /// The id of the first particle, in birth order, that differs.
    pub particle: Option<u32>,
    /// The name of the field that differs. This is `alive` if only one session has the particle, and `trails or events`
    /// if all particles match.
    pub field: String,
    /// The field's value in session A, as text.
    pub a: String,
    /// The field's value in session B, as text.
    pub b: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, player, emitter, field, a, b, .. } = self;
        let particle = self.particle.map(|id| format!(", particle {id}")).unwrap_or_default();
        write!(
            out,
            "first at tick {tick}: player {player}, emitter `{emitter}`{particle}: `{field}` is {a} in A and {b} in B"
        )
    }
}

/// A difference within one pair of emitters. The fields mean the same as those of [`Difference`].
struct Mismatch {
    particle: Option<u32>,
    field: String,
    a: String,
    b: String,
}

/// Returns the id of the particle at this rank in birth order, if that many particles are alive.
fn id_at_rank(particles: &Particles, rank: usize) -> Option<u32> {
    (rank < particles.len()).then(|| particles.id(rank))
}

/// Formats one field of one particle, or returns `absent` if the particle layout lacks that field.
fn value_text(particles: &Particles, rank: usize, wanted: &Column) -> String {
    let Some(column) = particles.program.layout.column(&wanted.name, wanted.is_custom) else {
        return "absent".to_owned();
    };
    let parts: Vec<_> = particles.bits(rank, column)[..column.ty.width()]
        .iter()
        .map(|&word| column.ty.text(word).to_string())
        .collect();
    if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) }
}

/// Finds the first particle and field in which two emitters differ. A side is `None` if its session lacks the emitter.
fn compare_emitters(sides: [Option<&Particles>; 2]) -> Option<Mismatch> {
    if sides[0].and_then(Particles::content_hash) == sides[1].and_then(Particles::content_hash) {
        return None;
    }
    let max_len = sides.iter().flatten().map(|particles| particles.len()).max().unwrap_or(0);
    let columns: Vec<_> = sides.iter().flatten().flat_map(|particles| &particles.program.layout.columns).collect();
    let column_pairs = columns.iter().map(|column| {
        sides.map(|side| side.and_then(|particles| particles.program.layout.column(&column.name, column.is_custom)))
    });
    let column_pairs: Vec<_> = column_pairs.collect();
    for rank in 0..max_len {
        let ids = sides.map(|side| id_at_rank(side?, rank));
        let ([Some(a), Some(b)], true) = (sides, ids[0] == ids[1]) else {
            // Ids rise with birth, so the lower one is the particle that the other side lacks.
            let id = ids.into_iter().flatten().min();
            let [a, b] = ids.map(|side_id| u8::from(side_id == id).to_string());
            return Some(Mismatch { particle: id, field: "alive".to_owned(), a, b });
        };
        let differs = |[in_a, in_b]: &[Option<&Column>; 2]| {
            in_a.map(|column| a.bits(rank, column)) != in_b.map(|column| b.bits(rank, column))
        };
        if let Some(column) = column_pairs.iter().position(differs).map(|index| columns[index]) {
            let [a, b] = [a, b].map(|side| value_text(side, rank, column));
            return Some(Mismatch { particle: ids[0], field: column.title(), a, b });
        }
    }
    Some(Mismatch {
        particle: None,
        field: "trails or events".to_owned(),
        a: "one thing".to_owned(),
        b: "another".to_owned(),
    })
}

/// Compares all emitters of two sessions at one tick. Emitters are paired by position if both effects have equally
/// many, and otherwise by id.
fn compare_sessions(tick: u32, sessions: [&Session; 2], populations: [&[Particles]; 2]) -> Option<Difference> {
    let id = |side: usize, particles: &Particles| {
        &sessions[side].compiled_scene().effect_of(particles.player).emitters[particles.emitter].source.id
    };
    let emitter_count = |side: usize, player: usize| sessions[side].counters().get(player).map(Vec::len);
    let partner = |side: usize, particles: &Particles| {
        let others =
            &populations[1 - side][populations[1 - side].partition_point(|other| other.player < particles.player)..];
        let mut others = others.iter().take_while(|other| other.player == particles.player);
        others.find(|other| {
            if emitter_count(0, particles.player) == emitter_count(1, particles.player) {
                other.emitter == particles.emitter
            } else {
                id(1 - side, other) == id(side, particles)
            }
        })
    };
    let from_a = populations[0]
        .iter()
        .map(|particles| (id(0, particles), particles.player, [Some(particles), partner(0, particles)]));
    let only_in_b = populations[1]
        .iter()
        .filter(|particles| partner(1, particles).is_none())
        .map(|particles| (id(1, particles), particles.player, [None, Some(particles)]));
    from_a.chain(only_in_b).find_map(|(emitter, player, sides)| {
        let Mismatch { particle, field, a, b } = compare_emitters(sides)?;
        Some(Difference { tick, player, emitter: emitter.clone(), particle, field, a, b })
    })
}

/// Steps both sessions through every tick up to `ticks`, and returns the first difference. No tick is skipped, because
/// a difference may disappear again. `should_continue` receives each tick, and ends the search by returning false.
pub fn first_difference(
    a: &mut Session,
    b: &mut Session,
    ticks: u32,
    mut should_continue: impl FnMut(u32) -> bool,
) -> Result<Option<Difference>> {
    a.timeline_mut().run_mut().set_checkpoint_budget(0);
    b.timeline_mut().run_mut().set_checkpoint_budget(0);
    for tick in (0..=ticks).take_while(|tick| should_continue(*tick)) {
        let [first, second] = [&mut *a, &mut *b].map(|session| session.seek(tick).and_then(|()| session.particles()));
        if let Some(difference) = compare_sessions(tick, [a, b], [&first?, &second?]) {
            return Ok(Some(difference));
        }
    }
    Ok(None)
}
