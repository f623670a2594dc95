//! Fit bounds and Fit capacity: has the session measure an effect, writes the result into it, and says what was written.

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, TryRecvError, channel},
    },
    time::{Duration, Instant},
};

use glam::Vec3;
use serde_json::json;

use super::panels::{FitTarget, Selection};
use crate::{
    edit::{Address, Documents, json},
    effect::diagnostic::Result,
    live::{Command, FitRequest},
    tools::analysis::EmitterFit,
};

/// How long the window says what a fit has changed.
const SUMMARY_DURATION: Duration = Duration::from_secs(8);

/// A Fit bounds or Fit capacity measurement that is in progress, and where to write its result.
struct PendingFit {
    reply: Receiver<Result<Arc<Vec<EmitterFit>>>>,
    effect: Address,
    targets: Vec<FitTarget>,
    /// The emitter to fit, or `None` to fit all of the effect's emitters.
    emitter: Option<usize>,
}

#[derive(Default)]
pub struct Fitting {
    pending: Option<PendingFit>,
    /// What the last fit has changed, and when.
    summary: Option<(String, Instant)>,
}

impl Fitting {
    /// Asks the session to measure the selected player's emitters. [`Fitting::finish`] writes the result into `effect`.
    pub fn start(&mut self, effect: Address, selection: Selection, target: FitTarget, commands: &mut Vec<Command>) {
        // One measurement yields both bounds and capacity, so a second request can share the first.
        if let Some(pending) = &mut self.pending
            && (&pending.effect, pending.emitter) == (&effect, selection.emitter)
        {
            return pending.targets.push(target);
        }
        let (sender, reply) = channel();
        commands.push(Command::Fit(FitRequest { player: selection.player, reply: sender }));
        self.pending = Some(PendingFit { reply, effect, targets: vec![target], emitter: selection.emitter });
    }

    /// Writes the measured bounds or capacities into the effect, if the session has answered.
    pub fn finish(&mut self, documents: &mut Documents) -> Result<()> {
        let Some(pending) = self.pending.take() else { return Ok(()) };
        let fits = match pending.reply.try_recv() {
            Ok(fits) => fits?,
            Err(TryRecvError::Disconnected) => return Ok(()),
            Err(TryRecvError::Empty) => {
                self.pending = Some(pending);
                return Ok(());
            }
        };
        let PendingFit { effect, targets, emitter, .. } = pending;
        let chosen = || fits.iter().enumerate().filter(|(index, _)| emitter.is_none_or(|only| only == *index));
        let mut sentences = Vec::new();
        for target in targets {
            for (index, fit) in chosen() {
                let (label, key, value) = match target {
                    FitTarget::Bounds => {
                        let corners = fit
                            .bounds
                            .map(|bounds| rounded_outwards(bounds).map(|corner| json::numbers(corner.to_array())));
                        (
                            "Fit bounds",
                            "bounds",
                            corners.map(|[min, max]| json!({ "kind": "aabb", "min": min, "max": max })),
                        )
                    }
                    FitTarget::Capacity => ("Fit capacity", "capacity", fit.capacity.map(Into::into)),
                };
                if let Some(value) = value {
                    documents.modify(label, &effect.below(format_args!("emitters/{index}")), |emitter| {
                        emitter[key] = value
                    })?;
                }
            }
            sentences.push(describe(target, chosen().map(|(_, fit)| fit)));
        }
        self.summary = Some((sentences.join(" "), Instant::now()));
        Ok(())
    }

    /// Returns what the window should say about a fit that is in progress or has just ended.
    pub fn message(&self) -> Option<String> {
        let recent = self.summary.as_ref().filter(|(_, written_at)| written_at.elapsed() < SUMMARY_DURATION);
        self.pending.as_ref().map(|_| "Measuring the effect…".to_owned()).or(recent.map(|(text, _)| text.clone()))
    }
}

/// Moves the corners of a box outwards to the next multiples of 5 cm.
fn rounded_outwards([min, max]: [Vec3; 2]) -> [Vec3; 2] {
    [(min * 20.0).floor(), (max * 20.0).ceil()].map(|corner| corner / 20.0)
}

/// Says what the fitted emitters have now, taken together.
fn describe<'a>(target: FitTarget, fits: impl Iterator<Item = &'a EmitterFit>) -> String {
    let sentence = match target {
        FitTarget::Bounds => {
            let boxes = fits.filter_map(|fit| fit.bounds.map(rounded_outwards));
            let size = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).map(|[min, max]| max - min);
            size.map(|Vec3 { x, y, z }| format!("The bounds are now {x:.1} × {y:.1} × {z:.1} m."))
        }
        FitTarget::Capacity => {
            let total = fits.filter_map(|fit| fit.capacity).reduce(u64::saturating_add);
            total.map(|total| format!("The capacity is now {total}."))
        }
    };
    sentence.unwrap_or_else(|| "No particles showed, so nothing was fitted.".to_owned())
}
