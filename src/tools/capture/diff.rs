//! Finds the first tick, emitter, particle and field in which two sessions differ.

use std::fmt;

use serde::Serialize;

use crate::{cook::Column, diagnostic::Outcome, session::Session, sim::Particles};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    /// The fewest ticks after which the states differ.
    #[serde(rename = "firstDifferentTick")]
    pub tick: u32,
    pub player: usize,
    pub emitter: String,
    /// The id of the first particle, in birth order, that differs.
    pub particle: Option<u32>,
    /// A field's name, `alive` where only one side has the particle, or `trails or events`.
    pub field: String,
    pub a: String,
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

/// The particle, the field, and its value on each side.
type Finding = (Option<u32>, String, [String; 2]);

fn id_of(particles: &Particles, rank: usize) -> Option<u32> {
    (rank < particles.len()).then(|| particles.id(rank))
}

fn value_text(particles: &Particles, rank: usize, wanted: &Column) -> String {
    let Some(column) = particles.program.record.column(&wanted.name, wanted.is_custom) else {
        return "absent".to_owned();
    };
    let parts: Vec<_> = particles.bits(rank, column)[..column.ty.width()]
        .iter()
        .map(|&word| column.ty.text(word).to_string())
        .collect();
    if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) }
}

fn compare(sides: [Option<&Particles>; 2]) -> Option<Finding> {
    if sides[0].and_then(Particles::contents) == sides[1].and_then(Particles::contents) {
        return None;
    }
    let longest = sides.iter().flatten().map(|particles| particles.len()).max().unwrap_or(0);
    let columns: Vec<_> = sides.iter().flatten().flat_map(|particles| &particles.program.record.columns).collect();
    let pairs = columns
        .iter()
        .map(|column| sides.map(|side| side.and_then(|own| own.program.record.column(&column.name, column.is_custom))));
    let pairs: Vec<_> = pairs.collect();
    for rank in 0..longest {
        let ids = sides.map(|side| id_of(side?, rank));
        let ([Some(a), Some(b)], true) = (sides, ids[0] == ids[1]) else {
            // Ids rise with birth, so the lower one is the particle that the other side lacks.
            let id = ids.into_iter().flatten().min();
            return Some((id, "alive".to_owned(), ids.map(|own| u8::from(own == id).to_string())));
        };
        let differs = |[own, other]: &[Option<&Column>; 2]| {
            own.map(|column| a.bits(rank, column)) != other.map(|column| b.bits(rank, column))
        };
        if let Some(column) = pairs.iter().position(differs).map(|at| columns[at]) {
            return Some((ids[0], column.title(), [a, b].map(|side| value_text(side, rank, column))));
        }
    }
    Some((None, "trails or events".to_owned(), ["one thing".to_owned(), "another".to_owned()]))
}

/// Emitters are paired by id or, where the effects have equally many, by position.
fn difference(tick: u32, sessions: [&Session; 2], populations: [&[Particles]; 2]) -> Option<Difference> {
    let id =
        |side: usize, own: &Particles| &sessions[side].show().effect_of(own.player).emitters[own.emitter].source.id;
    let count = |side: usize, player: usize| sessions[side].counters().get(player).map(Vec::len);
    let partner = |side: usize, own: &Particles| {
        let others = &populations[1 - side][populations[1 - side].partition_point(|other| other.player < own.player)..];
        let mut others = others.iter().take_while(|other| other.player == own.player);
        others.find(|other| {
            if count(0, own.player) == count(1, own.player) {
                other.emitter == own.emitter
            } else {
                id(1 - side, other) == id(side, own)
            }
        })
    };
    let from_a = populations[0].iter().map(|own| (id(0, own), own.player, [Some(own), partner(0, own)]));
    let only_in_b = populations[1]
        .iter()
        .filter(|own| partner(1, own).is_none())
        .map(|own| (id(1, own), own.player, [None, Some(own)]));
    from_a.chain(only_in_b).find_map(|(emitter, player, sides)| {
        let (particle, field, [a, b]) = compare(sides)?;
        Some(Difference { tick, player, emitter: emitter.clone(), particle, field, a, b })
    })
}

/// Looks at every tick up to `ticks`, because a difference may pass again. `goes_on` is told each
/// tick, and can end the search.
pub fn first_difference(
    a: &mut Session,
    b: &mut Session,
    ticks: u32,
    mut goes_on: impl FnMut(u32) -> bool,
) -> Outcome<Option<Difference>> {
    a.timeline_mut().run_mut().set_checkpoint_budget(0);
    b.timeline_mut().run_mut().set_checkpoint_budget(0);
    for tick in (0..=ticks).take_while(|tick| goes_on(*tick)) {
        let [first, second] = [&mut *a, &mut *b].map(|session| session.seek(tick).and_then(|()| session.particles()));
        if let Some(found) = difference(tick, [a, b], [&first?, &second?]) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}
