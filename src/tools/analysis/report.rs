//! Runs every experiment on every effect of a scene, and collects the results in a report.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::{
    bias, duplicate_streams,
    emitter_analysis::EmitterAnalysis,
    finding::Finding,
    playthrough::{self, EmitterFit},
    sampler::{SAMPLE_SIZE, SpawnSampler},
    shape::Quantity,
    tick_rate,
};
use crate::{
    effect::diagnostic::{Diagnostic, Result},
    engine::sim::Particles,
    session::SceneSnapshot,
};

/// The maximum number of players of one effect that the play-through observes.
const MAX_OBSERVED_PLAYERS: usize = 3;

/// The results of analysing a scene.
#[derive(Default)]
pub struct Report {
    pub analyses: Vec<EmitterAnalysis>,
    /// Each finding, with the index of its effect.
    pub findings: Vec<(usize, Finding)>,
    /// The runtime errors that stopped an emitter during an experiment.
    pub errors: Vec<Diagnostic>,
}

impl Report {
    /// Returns the findings that no comment accepts.
    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().map(|(_, finding)| finding).filter(|finding| finding.accepted_reason.is_none())
    }

    /// Builds the JSON report. `paths` holds the path of each effect.
    pub fn to_json(&self, paths: &[String]) -> Value {
        let with_effect_path = |effect: usize, mut value: Value| {
            value["effect"] = paths[effect].as_str().into();
            value
        };
        let findings_json = |accepted: bool| {
            let chosen = self.findings.iter().filter(|(_, finding)| finding.accepted_reason.is_some() == accepted);
            chosen.map(|(effect, finding)| with_effect_path(*effect, finding.to_json())).collect::<Value>()
        };
        let studies: Vec<_> =
            self.analyses.par_iter().map(|analysis| with_effect_path(analysis.effect, analysis.to_json())).collect();
        json!({ "findings": findings_json(false), "accepted": findings_json(true), "emitters": studies })
    }
}

/// Analyses every effect that has a player. `should_continue` is called before each effect, and can cancel the
/// rest.
pub fn analyze(snapshot: &SceneSnapshot, mut should_continue: impl FnMut() -> bool) -> Result<Report> {
    let scene = snapshot.runtime.compiled_scene();
    let mut report = Report::default();
    let mut players_by_effect = vec![Vec::new(); scene.effects.len()];
    scene.player_effects.iter().enumerate().for_each(|(player, effect)| players_by_effect[*effect].push(player));
    for (effect_index, players) in players_by_effect
        .iter()
        .enumerate()
        .filter(|(_, players)| !players.is_empty())
        .take_while(|_| should_continue())
    {
        let effect = &scene.effects[effect_index];
        let mut sampler = SpawnSampler::new(snapshot, players[0])?;
        let spawn_samples = sampler.spawn_samples(SAMPLE_SIZE)?;
        let births_per_seed: Vec<_> =
            (0..spawn_samples.len()).map(|emitter| sampler.births_per_seed(emitter)).collect();
        let samples_surface = effect.emitters.iter().any(|emitter| emitter.program.samples_surface);
        let surface = samples_surface.then(|| sampler.surface(scene)).flatten();
        let analysis = |sample: &Particles| {
            let mut analysis = EmitterAnalysis::new(
                effect_index,
                &effect.emitters[sample.emitter].source.id,
                sample.clone(),
                births_per_seed[sample.emitter],
            );
            if let Some(surface) = surface.as_ref().filter(|_| sample.program.samples_surface) {
                surface.recognize(sample, &mut analysis.shapes);
            }
            analysis
        };
        let (mut analyses, (played, tick_rate_findings)) = rayon::join(
            || spawn_samples.par_iter().map(analysis).collect::<Vec<_>>(),
            || {
                rayon::join(
                    || {
                        playthrough::play_through(
                            snapshot,
                            &players[..players.len().min(MAX_OBSERVED_PLAYERS)],
                            &spawn_samples,
                        )
                    },
                    || tick_rate::findings(&mut sampler, effect),
                )
            },
        );
        let played = played?;
        analyses
            .iter_mut()
            .zip(played.lifetime_samples)
            .for_each(|(analysis, sample)| analysis.lifetime_sample = sample);
        let biases = analyses.iter().flat_map(|analysis| {
            let shapes = [Quantity::Velocity, Quantity::Position].into_iter().zip(&analysis.shapes);
            shapes.flat_map(|(quantity, shape)| bias::findings(effect, analysis.emitter, shape, quantity))
        });
        let all = biases.chain(played.findings).chain(tick_rate_findings?).chain(duplicate_streams::findings(
            &snapshot.runtime,
            players,
            effect,
            &analyses,
        ));
        report.findings.extend(all.map(|finding| (effect_index, finding)));
        report.errors.extend(played.errors);
        report.analyses.extend(analyses);
    }
    Ok(report)
}

/// Estimates the bounds and the capacity that each emitter of a player needs.
pub fn fit_emitters(snapshot: &SceneSnapshot, player: usize) -> Result<Vec<EmitterFit>> {
    let spawn_samples = SpawnSampler::new(snapshot, player)?.spawn_samples(SAMPLE_SIZE)?;
    Ok(playthrough::play_through(snapshot, &[player], &spawn_samples)?.fits)
}
