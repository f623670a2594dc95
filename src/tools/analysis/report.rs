//! Runs every experiment on every effect of a show.

use std::sync::Arc;

use glam::{Vec4, Vec4Swizzles};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{
    Finding, Fit, Measure, bias, lives, rates,
    rig::{Rig, SAMPLE},
    shape::{Quantity, Shape},
    twins,
};
use crate::{
    diagnostic::{Diagnostic, Outcome},
    session::Specimen,
    sim::Particles,
};

/// Of an effect's players, this many are watched playing.
const WATCHED: usize = 3;

/// A large sample of one emitter's births, and the shapes that they fill.
pub struct Study {
    /// Indexes the show's effects, and that effect's emitters.
    pub effect: usize,
    pub emitter: usize,
    pub id: String,
    pub born: Arc<Particles>,
    /// Some of its particles at every age, as they play.
    pub lived: Particles,
    /// Whether a seed changes where they start or how they fly.
    pub is_random: bool,
    /// By [`Quantity`].
    pub shapes: [Shape; 2],
}

#[derive(Default)]
pub struct Report {
    pub studies: Vec<Study>,
    /// Each with the index of its effect.
    pub findings: Vec<(usize, Finding)>,
    /// What stopped an emitter during an experiment.
    pub errors: Vec<Diagnostic>,
}

impl Study {
    /// `period` is the births of one seed.
    fn new(effect: usize, id: &str, born: Particles, period: usize) -> Self {
        let shape = |quantity: Quantity| {
            let values = born.field(&quantity.to_string());
            // Any spread of speeds is sound, so a velocity is a pattern unless its direction is random.
            let differs = |(own, other): (&Vec4, &Vec4)| match quantity {
                Quantity::Velocity => own.normalize_or_zero().distance(other.normalize_or_zero()) > 1e-5,
                Quantity::Position => own != other && own.is_finite(),
            };
            let pairs = || values.iter().zip(values.iter().skip(period));
            let shape = Shape::of(values.iter().map(|value| value.xyz()), quantity, pairs().any(differs));
            (shape, pairs().any(|(own, other)| own != other && own.is_finite()))
        };
        let (velocity, position) = rayon::join(|| shape(Quantity::Velocity), || shape(Quantity::Position));
        let (is_random, shapes) = (velocity.1 || position.1, [velocity.0, position.0]);
        Self {
            effect,
            emitter: born.emitter,
            id: id.to_owned(),
            lived: born.only(&[]),
            born: Arc::new(born),
            is_random,
            shapes,
        }
    }

    fn to_json(&self) -> Value {
        let ranges = Measure::all(&self.born.program).into_iter().filter(Measure::is_charted).map(|measure| {
            let series = measure.of(&self.born, &self.shapes, Quantity::Velocity);
            let histogram = series.histogram();
            (measure.to_string(), json!({ "min": histogram.range[0], "max": histogram.range[1], "shares": histogram.shares, "expected": histogram.expected }))
        });
        json!({ "emitter": self.id, "samples": self.born.len(), "velocity": self.shapes[0], "position": self.shapes[1], "histograms": ranges.collect::<Value>() })
    }
}

impl Report {
    /// The findings that no comment accepts.
    pub fn open(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().map(|(_, finding)| finding).filter(|finding| finding.accepted.is_none())
    }

    /// `paths` names each effect.
    pub fn to_json(&self, paths: &[String]) -> Value {
        let named = |effect: usize, mut value: Value| {
            value["effect"] = paths[effect].as_str().into();
            value
        };
        let listed = |accepted: bool| {
            let chosen = self.findings.iter().filter(|(_, finding)| finding.accepted.is_some() == accepted);
            chosen.map(|(effect, finding)| named(*effect, finding.to_json())).collect::<Value>()
        };
        let studies: Vec<_> = self.studies.par_iter().map(|study| named(study.effect, study.to_json())).collect();
        json!({ "findings": listed(false), "accepted": listed(true), "emitters": studies })
    }
}

/// `goes_on` is asked before each effect, and can end it early.
pub fn analyze(specimen: &Specimen, mut goes_on: impl FnMut() -> bool) -> Outcome<Report> {
    let (show, mut report) = (specimen.runtime.show(), Report::default());
    let mut casts = vec![Vec::new(); show.effects.len()];
    show.cast.iter().enumerate().for_each(|(player, effect)| casts[*effect].push(player));
    for (at, players) in casts.iter().enumerate().filter(|(_, players)| !players.is_empty()).take_while(|_| goes_on()) {
        let (effect, mut rig) = (&show.effects[at], Rig::new(specimen, players[0])?);
        let born = rig.spawned(SAMPLE)?;
        let periods: Vec<_> = (0..born.len()).map(|emitter| rig.period(emitter)).collect();
        let study = |born: &Particles| {
            Study::new(at, &effect.emitters[born.emitter].source.id, born.clone(), periods[born.emitter])
        };
        let (mut studies, (watched, rates)) = rayon::join(
            || born.par_iter().map(study).collect::<Vec<_>>(),
            || {
                rayon::join(
                    || lives::watch(specimen, &players[..players.len().min(WATCHED)], &born),
                    || rates::findings(&mut rig, effect),
                )
            },
        );
        let lives::Watched { findings: watched, errors, lived, .. } = watched?;
        studies.iter_mut().zip(lived).for_each(|(study, lived)| study.lived = lived);
        let biases = studies.iter().flat_map(|study| {
            let each = [Quantity::Velocity, Quantity::Position].into_iter().zip(&study.shapes);
            each.flat_map(|(quantity, shape)| bias::findings(effect, study.emitter, shape, quantity))
        });
        let all =
            biases.chain(watched).chain(rates?).chain(twins::findings(&specimen.runtime, players, effect, &studies));
        report.findings.extend(all.map(|finding| (at, finding)));
        report.errors.extend(errors);
        report.studies.extend(studies);
    }
    Ok(report)
}

/// The bounds and the capacity that each emitter of a player needs.
pub fn fit(specimen: &Specimen, player: usize) -> Outcome<Vec<Fit>> {
    let born = Rig::new(specimen, player)?.spawned(SAMPLE)?;
    Ok(lives::watch(specimen, &[player], &born)?.fits)
}
