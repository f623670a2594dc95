//! Runs every experiment on every effect of a scene, and collects the results in a report.

use rayon::prelude::*;
use serde_json::Value;

use super::{
    bias, duplicate_streams,
    emitter_analysis::EmitterAnalysis,
    finding::Finding,
    playthrough::{self, EmitterFit, FitScope},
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

    /// Returns the analysis of the emitter with this id, in the effect with this index.
    pub fn analysis_of(&self, effect: usize, emitter: &str) -> Option<&EmitterAnalysis> {
        self.analyses.iter().find(|analysis| analysis.effect == effect && analysis.id == emitter)
    }

    /// Lists the measurements of each emitter as JSON. `paths` holds the path of each effect.
    pub fn emitters_json(&self, paths: &[String]) -> Value {
        let emitters = self.analyses.par_iter().map(|analysis| {
            let mut object = analysis.to_json();
            object["effect"] = paths[analysis.effect].as_str().into();
            object
        });
        emitters.collect::<Vec<_>>().into()
    }
}

/// Analyses every effect that has a player. `should_continue` is called before each effect, and can cancel the
/// rest.
pub fn analyze(snapshot: &SceneSnapshot, mut should_continue: impl FnMut() -> bool) -> Result<Report> {
    let mut report = Report::default();
    for effect in (0..snapshot.runtime.compiled_scene().effects.len()).take_while(|_| should_continue()) {
        let Report { analyses, findings, errors } = analyze_effect(snapshot, effect)?;
        report.analyses.extend(analyses);
        report.findings.extend(findings);
        report.errors.extend(errors);
    }
    Ok(report)
}

/// Analyses one of the scene's effects. The report is empty if it has no player.
pub(super) fn analyze_effect(snapshot: &SceneSnapshot, effect_index: usize) -> Result<Report> {
    let scene = snapshot.runtime.compiled_scene();
    let players: Vec<_> =
        (0..scene.player_effects.len()).filter(|player| scene.player_effects[*player] == effect_index).collect();
    if players.is_empty() {
        return Ok(Report::default());
    }
    let effect = &scene.effects[effect_index];
    let mut sampler = SpawnSampler::new(snapshot, players[0])?;
    let spawn_samples = sampler.spawn_samples(SAMPLE_SIZE)?;
    let births_per_seed: Vec<_> = (0..spawn_samples.len()).map(|emitter| sampler.births_per_seed(emitter)).collect();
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
                        FitScope::Exceeded,
                    )
                },
                || tick_rate::findings(&mut sampler, effect),
            )
        },
    );
    let played = played?;
    for (analysis, (sample, tick)) in
        analyses.iter_mut().zip(played.lifetime_samples.into_iter().zip(played.fullest_ticks))
    {
        analysis.lifetime_sample = sample;
        analysis.fullest_tick = tick;
    }
    let biases = analyses.iter().flat_map(|analysis| {
        let shapes = [Quantity::Velocity, Quantity::Position].into_iter().zip(&analysis.shapes);
        shapes.flat_map(|(quantity, shape)| bias::findings(effect, analysis.emitter, shape, quantity))
    });
    let all = biases.chain(played.findings).chain(tick_rate_findings?).chain(duplicate_streams::findings(
        &snapshot.runtime,
        &players,
        effect,
        &analyses,
    ));
    let findings = all.map(|finding| (effect_index, finding)).collect();
    Ok(Report { analyses, findings, errors: played.errors })
}

/// Estimates the bounds and the capacity that each emitter of a player needs.
pub fn fit_emitters(snapshot: &SceneSnapshot, player: usize) -> Result<Vec<EmitterFit>> {
    let spawn_samples = SpawnSampler::new(snapshot, player)?.spawn_samples(SAMPLE_SIZE)?;
    Ok(playthrough::play_through(snapshot, &[player], &spawn_samples, FitScope::All)?.fits)
}
