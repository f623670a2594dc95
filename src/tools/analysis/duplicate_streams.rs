//! Finds emitters and players that draw from identical random streams, and so produce identical particles.

use std::collections::HashMap;

use super::{
    emitter_analysis::EmitterAnalysis,
    finding::{Finding, FindingKind},
    repair::Repair,
};
use crate::{edit::Hook, effect::cook::CookedEffect, engine::runtime::Runtime};

/// Reports duplicate streams among the emitters of `effect`, and among the `players` that play it. `analyses` has
/// one entry for each emitter.
pub fn findings(
    runtime: &Runtime,
    players: &[usize],
    effect: &CookedEffect,
    analyses: &[EmitterAnalysis],
) -> Vec<Finding> {
    let random_emitters: Vec<_> =
        analyses.iter().filter(|analysis| analysis.is_random && !effect.is_sub_emitter(analysis.emitter)).collect();
    let mut findings = Vec::new();
    let mut emitter_by_fingerprint = HashMap::new();
    for analysis in &random_emitters {
        // The exact positions and velocities of the first particles serve as a fingerprint of the stream.
        let fingerprint = ["position", "velocity"].map(|name| {
            (0..16)
                .map(|rank| analysis.spawn_sample.bits(rank, analysis.spawn_sample.program.layout.core(name)))
                .collect::<Vec<_>>()
        });
        let varies = fingerprint.iter().any(|values| values[0] != values[1]);
        if let Some(other) = emitter_by_fingerprint.insert(fingerprint, analysis.emitter).filter(|_| varies) {
            let emitter = &effect.emitters[analysis.emitter];
            let message = format!(
                "Its particles start exactly as those of `{}` do, so the two lie on top of each other.",
                effect.emitters[other].source.id
            );
            let hint = "emitters share their player's seed, so give this one's randoms other keys; to draw the same particles twice, add a second renderer";
            let (file, span) = (&emitter.program.span.file, emitter.program.hook_span("vfx_spawn"));
            let reseeded =
                Hook::find(&file.text, "vfx_spawn").map(|hook| hook.reseeded(0x9e37 * analysis.emitter as u32));
            let repair = reseeded.map(|text| Repair::of_text("give this emitter randoms of its own", file, text));
            findings
                .push(Finding::new(FindingKind::DuplicateStream, emitter, span, message, hint).with_candidates(repair));
        }
    }
    let mut player_by_stream = HashMap::new();
    let stream_key =
        |player: usize| (runtime.players()[player].seed, runtime.compiled_scene().scene.players[player].start_tick);
    let pairs: Vec<_> = players
        .iter()
        .filter_map(|&player| Some((player_by_stream.insert(stream_key(player), player)?, player)))
        .collect();
    if let Some(((first, second), analysis)) = pairs.first().zip(random_emitters.first()) {
        let more = if pairs.len() > 1 { format!(" So do {} more.", pairs.len() - 1) } else { String::new() };
        let message = format!(
            "Players {first} and {second} have the seed {} and start together, so they make the same particles.{more}",
            stream_key(*first).0
        );
        let span = runtime.compiled_scene().scene.players[*second].effect.span.clone();
        let greatest_seed = runtime.players().iter().map(|player| player.seed).max().unwrap_or(0);
        let repair = Repair::of_json("give each player its own `seed`", &span.file, "/players", |players| {
            for ((_, player), offset) in pairs.iter().zip(1..) {
                if let Some(player) = players.get_mut(player).and_then(|player| player.as_object_mut()) {
                    player.insert("seed".to_owned(), greatest_seed.wrapping_add(offset).into());
                }
            }
        });
        let hint = "give each player its own `seed`, or leave `seed` out";
        let finding =
            Finding::new(FindingKind::DuplicateStream, &effect.emitters[analysis.emitter], span, message, hint);
        findings.push(finding.about("players").with_candidates(repair));
    }
    findings
}
