//! Plays a surveyed scene again, and stops on chosen steps to measure each of its parts alone.
//!
//! Layers are counted on every step that the allowance pays for. Times vary smoothly and take longer to measure, so
//! they are taken on a few dozen even steps, and wherever a part is likely to peak.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::UVec2;

use super::{
    Progress, Stop,
    allowance::Allowance,
    canvas::{Canvas, Subject},
    layers::{LayerCounter, Layers},
    parts::{Part, Parts, RendererId},
    play_to,
    samples::{Quantity, Samples},
    stopwatch::Stopwatch,
    survey::Survey,
    unseen::Observer,
};
use crate::{DrawStyle, effect::diagnostic::Result, session::Session};

/// The number of even steps on which times are taken, if the allowance pays for them.
const TIMED_STEPS: usize = 24;
/// The number of even steps that are measured however heavy the scene is.
const MIN_MEASURED_STEPS: usize = 6;
/// A time is measured again, in at most this many runs, while it is above its part's peak by this factor.
const MAX_RUNS: usize = 3;
const NEW_TIME_PEAK: f32 = 1.1;
/// Noise matters less in a run that takes longer than this, so it is repeated only once, and only if it has doubled
/// the peak.
const SLOW_MILLISECONDS: f32 = 20.0;
/// A step is timed out of turn if it fills this many times the pixels of any that has been timed.
const NEW_FILL_PEAK: f32 = 1.25;

pub struct Sampler<'a> {
    parts: &'a Parts,
    canvas: Canvas,
    counter: LayerCounter,
    stopwatch: Option<Stopwatch>,
    samples: Samples,
    /// For each part, the most fill at which it has been timed.
    timed_fill: HashMap<Part, f32>,
}

/// What is measured on one step.
struct Visit {
    step: usize,
    /// Whether the layers of every part are counted.
    counts_all: bool,
    /// The scene and the emitters that are also timed.
    timed: Vec<Part>,
}

/// The results of drawing one set of renderers on one step. Parts that have the same live renderers share them.
#[derive(Clone, Copy)]
struct Drawn {
    layers: Layers,
    milliseconds: Option<f32>,
}

impl<'a> Sampler<'a> {
    pub fn new(session: &Session, parts: &'a Parts, size: UVec2) -> Result<Self> {
        Ok(Self {
            parts,
            canvas: Canvas::new(session, size)?,
            counter: LayerCounter::new(session.gpu(), size)?,
            stopwatch: Stopwatch::new(session.gpu()),
            samples: Samples::default(),
            timed_fill: HashMap::new(),
        })
    }

    pub fn run(mut self, session: &mut Session, survey: &Survey, progress: Progress<'_>) -> Result<Samples, Stop> {
        let everything = Vec::from_iter((0..self.parts.emitters.len()).map(Part::Emitter).chain([Part::Scene]));
        let mut notable: BTreeMap<usize, Vec<Part>> = BTreeMap::new();
        for part in &everything {
            for step in BTreeSet::from_iter(survey.alive_in(*part).notable_steps()) {
                notable.entry(step).or_default().push(*part);
            }
        }
        let live_steps = survey.alive.0.iter().filter(|alive| **alive > 0.0).count();
        let first_empty_step = survey.alive.0.iter().position(|alive| *alive == 0.0);
        let mut allowance = Allowance::new(session.gpu(), self.canvas.size, live_steps);
        let mut untimed_steps = live_steps;
        for step in 0..survey.steps() {
            let mut keep_going = || progress(step as f32 / survey.steps() as f32);
            keep_going()?;
            let notable = notable.remove(&step).unwrap_or_default();
            let is_live = survey.alive.0[step] > 0.0;
            let is_paid_for = is_live && allowance.earn_step();
            untimed_steps += usize::from(is_live);
            let wanted_steps = if is_paid_for { TIMED_STEPS } else { MIN_MEASURED_STEPS };
            let is_due = is_live && untimed_steps * wanted_steps >= live_steps;
            // An emitter without particles still ticks, and one empty step tells what that costs.
            let times_all = is_due || notable.contains(&Part::Scene) || first_empty_step == Some(step);
            if times_all && is_live {
                untimed_steps = 0;
            }
            let timed = if times_all { everything.clone() } else { notable };
            let visit = Visit { step, counts_all: is_paid_for || times_all, timed };
            self.samples.counted_steps += usize::from(visit.counts_all || !is_live);
            if !visit.timed.is_empty() {
                play_to(session, survey.tick_at(step) - 1)?;
                self.time_tick(session, &visit, &mut keep_going)?;
            }
            if is_live && (visit.counts_all || !visit.timed.is_empty()) {
                play_to(session, survey.tick_at(step))?;
                self.draw_parts(session, survey, &visit, &mut allowance, &mut keep_going)?;
                self.observe_particles(session, survey, &visit)?;
            }
        }
        play_to(session, survey.tick_at(survey.steps() - 1))?;
        self.samples.has_times = self.stopwatch.is_some_and(|stopwatch| stopwatch.has_worked);
        self.samples.is_overdraw_capped = self.counter.is_exhausted();
        Ok(self.samples)
    }

    /// Times the tick that leads to the visit's step, for each emitter alone and for all of them together.
    fn time_tick(
        &mut self,
        session: &mut Session,
        visit: &Visit,
        keep_going: &mut dyn FnMut() -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Self { parts, stopwatch: Some(stopwatch), samples, .. } = self else { return Ok(()) };
        // One rehearsal can simulate each emitter only once, so the whole scene needs another.
        let (scene, emitters): (Vec<Part>, Vec<Part>) = visit.timed.iter().partition(|part| **part == Part::Scene);
        let is_lone_emitter = parts.emitters.len() == 1;
        for round in
            [emitters, scene].iter().take(if is_lone_emitter { 1 } else { 2 }).filter(|round| !round.is_empty())
        {
            let peaks: Vec<_> = round.iter().map(|part| samples.peak(*part, Quantity::SimulateMs)).collect();
            let times = least_times(&peaks, || {
                keep_going()?;
                Ok(session.rehearse_tick(|rehearsal| {
                    let time = |part: &Part| {
                        stopwatch.time(|recorder| {
                            rehearsal.simulate(recorder, |intent| {
                                [Part::Scene, Part::Emitter(parts.emitter_of(intent.player, intent.emitter))]
                                    .contains(part)
                            })
                        })
                    };
                    round.iter().map(time).collect()
                })?)
            })?;
            for (part, milliseconds) in round.iter().zip(times) {
                samples.add(*part, Quantity::SimulateMs, visit.step, milliseconds);
                if is_lone_emitter {
                    samples.add(Part::Scene, Quantity::SimulateMs, visit.step, milliseconds);
                }
            }
        }
        Ok(())
    }

    /// Counts the layers of the visit's parts, and times their draws where that is due.
    fn draw_parts(
        &mut self,
        session: &mut Session,
        survey: &Survey,
        visit: &Visit,
        allowance: &mut Allowance,
        keep_going: &mut dyn FnMut() -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let parts = self.parts;
        let alive = |id: &RendererId| survey.emitters[id.emitter].alive.0[visit.step];
        let mut results: HashMap<Vec<RendererId>, Drawn> = HashMap::new();
        for owner in (0..parts.emitters.len()).map(Part::Emitter).chain([Part::Scene]) {
            let is_due = visit.timed.contains(&owner);
            // The scene is counted whenever an emitter is, because that emitter's peak may be the scene's too.
            if !is_due && !visit.counts_all && owner != Part::Scene {
                continue;
            }
            let own_renderers = if owner == Part::Scene { Vec::new() } else { parts.renderers_of(owner) };
            for part in own_renderers.into_iter().map(Part::Renderer).chain([owner]) {
                let renderers = Vec::from_iter(parts.renderers_of(part).into_iter().filter(|id| alive(id) > 0.0));
                let subject = Subject { parts, renderers: &renderers };
                let triangles = renderers.iter().map(|id| alive(id) * parts.triangles(*id) as f32).sum();
                let mut drawn = match results.get(&renderers) {
                    _ if renderers.is_empty() => Drawn { layers: Layers::default(), milliseconds: Some(0.0) },
                    Some(drawn) => *drawn,
                    None => {
                        keep_going()?;
                        let layers = self.counter.count(&mut self.canvas, session, subject)?;
                        allowance.spend(DrawStyle::Overdraw, triangles, layers.fill);
                        Drawn { layers, milliseconds: None }
                    }
                };
                let Layers { peak, coverage, fill } = drawn.layers;
                let timed_fill = self.timed_fill.entry(part).or_default();
                if is_due || fill > *timed_fill * NEW_FILL_PEAK {
                    *timed_fill = timed_fill.max(fill);
                    if drawn.milliseconds.is_none() {
                        allowance.spend(DrawStyle::Shaded, triangles, fill);
                        drawn.milliseconds = self.time_draw(session, part, subject, keep_going)?;
                    }
                }
                let mut add = |quantity, value| self.samples.add(part, quantity, visit.step, value);
                add(Quantity::Overdraw, peak);
                add(Quantity::Coverage, coverage);
                add(Quantity::Fill, fill);
                if let Some(milliseconds) = drawn.milliseconds {
                    add(Quantity::DrawMs, milliseconds);
                }
                results.insert(renderers, drawn);
            }
        }
        Ok(())
    }

    /// Returns `None` if the device cannot time.
    fn time_draw(
        &mut self,
        session: &mut Session,
        part: Part,
        subject: Subject<'_>,
        keep_going: &mut dyn FnMut() -> Result<(), Stop>,
    ) -> Result<Option<f32>, Stop> {
        let Some(stopwatch) = &mut self.stopwatch else { return Ok(None) };
        let times = least_times(&[self.samples.peak(part, Quantity::DrawMs)], || {
            keep_going()?;
            self.canvas.clear()?;
            Ok(vec![stopwatch.time(|recorder| self.canvas.draw(recorder, session, subject, DrawStyle::Shaded))?])
        })?;
        Ok(Some(times[0]))
    }

    /// Reads back the particles of the emitters that are timed on this visit, to see which of them are unseen.
    fn observe_particles(&mut self, session: &mut Session, survey: &Survey, visit: &Visit) -> Result<()> {
        let has_something_to_see = |emitter: &usize| {
            survey.emitters[*emitter].alive.0[visit.step] > 0.0 && !self.parts.emitters[*emitter].renderers.is_empty()
        };
        let emitters =
            visit.timed.iter().filter_map(|part| if let Part::Emitter(emitter) = part { Some(*emitter) } else { None });
        let emitters = emitters.filter(has_something_to_see).collect();
        let observer = Observer { parts: self.parts, camera: self.canvas.camera(session), size: self.canvas.size };
        observer.observe(session, &emitters, visit.step, &mut self.samples)
    }
}

/// Calls `run`, which times several parts, one or more times, and returns the least time of each part. `peaks` are the
/// parts' highest times so far. A new peak is checked by further runs, because other work on the GPU adds time,
/// and a driver may compile a shader when it first uses it.
fn least_times(peaks: &[f32], mut run: impl FnMut() -> Result<Vec<f32>, Stop>) -> Result<Vec<f32>, Stop> {
    let mut least = run()?;
    for runs in 1..MAX_RUNS {
        let is_suspect = |(time, peak): (&f32, &f32)| match *time > SLOW_MILLISECONDS {
            true => runs == 1 && *time > peak * 2.0,
            false => *time > peak * NEW_TIME_PEAK,
        };
        if !least.iter().zip(peaks).any(is_suspect) {
            break;
        }
        least = least.iter().zip(run()?).map(|(least, time)| least.min(time)).collect();
    }
    Ok(least)
}
