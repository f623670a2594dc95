//! Finds players and emitters that draw the very same randoms.

use std::collections::HashMap;

use super::{
    finding::{Finding, Kind},
    report::Study,
};
use crate::{cook::CookedEffect, runtime::Runtime};

/// `players` play `effect`, and `studies` has one entry for each of its emitters.
pub fn findings(runtime: &Runtime, players: &[usize], effect: &CookedEffect, studies: &[Study]) -> Vec<Finding> {
    let random: Vec<_> =
        studies.iter().filter(|study| study.is_random && !effect.is_sub_emitter(study.emitter)).collect();
    let (mut found, mut first_with) = (Vec::new(), HashMap::new());
    for study in &random {
        let start = ["position", "velocity"].map(|name| {
            (0..16).map(|rank| study.born.bits(rank, study.born.program.record.core(name))).collect::<Vec<_>>()
        });
        let varies = start.iter().any(|values| values[0] != values[1]);
        if let Some(other) = first_with.insert(start, study.emitter).filter(|_| varies) {
            let emitter = &effect.emitters[study.emitter];
            let message = format!(
                "Its particles start exactly as those of `{}` do, so the two lie on top of each other.",
                effect.emitters[other].source.id
            );
            let hint = "emitters share their player's seed, so give this one's randoms other keys; to draw the same particles twice, add a second renderer";
            found.push(Finding::new(
                Kind::DuplicateStream,
                emitter,
                emitter.program.hook_place("vfx_spawn"),
                message,
                hint,
            ));
        }
    }
    let mut first_with = HashMap::new();
    let key = |player: usize| (runtime.players()[player].seed, runtime.show().scene.players[player].start_tick);
    let pairs: Vec<_> =
        players.iter().filter_map(|&player| Some((first_with.insert(key(player), player)?, player))).collect();
    if let Some(((first, second), study)) = pairs.first().zip(random.first()) {
        let more = if pairs.len() > 1 { format!(" So do {} more.", pairs.len() - 1) } else { String::new() };
        let message = format!(
            "Players {first} and {second} have the seed {} and start together, so they make the same particles.{more}",
            key(*first).0
        );
        let place = runtime.show().scene.players[*second].effect.place.clone();
        found.push(Finding::new(
            Kind::DuplicateStream,
            &effect.emitters[study.emitter],
            place,
            message,
            "give each player its own `seed`, or leave `seed` out",
        ));
    }
    found
}
