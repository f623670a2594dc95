//! Finds the stretch of time, and the moment, that show an effect best.

use super::{
    pilot::{Survey, pilot},
    timeline::Timeline,
};
use crate::effect::diagnostic::Result;

/// The seconds that are shown of a steady effect, and the most that are shown of any effect.
const STEADY_SECONDS: f64 = 3.0;
const MAX_SECONDS: f64 = 20.0;

/// The range of time that shows an effect best, in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub start: f64,
    pub length: f64,
    /// The moment for a single picture.
    pub still: f64,
}

impl Survey {
    /// The time by which the last particle had died, or that of the last readback if some were left.
    fn end(&self) -> f64 {
        let last_alive = self.alive.iter().rposition(|(_, alive)| *alive > 0);
        last_alive.map_or(STEADY_SECONDS, |index| self.alive.get(index + 1).unwrap_or(&self.alive[index]).0)
    }

    /// The time by which a quarter of the particle-seconds before `end` have passed. A burst has spread by then, and not yet faded.
    fn best_moment(&self, end: f64) -> f64 {
        let spans = self.alive.windows(2).take_while(|pair| pair[0].0 < end);
        let lived = |pair: &[(f64, usize)]| (pair[1].0 - pair[0].0) * pair[0].1 as f64;
        let mut left = spans.clone().map(lived).sum::<f64>() / 4.0;
        let mut found = spans.filter(|pair| {
            left -= lived(pair);
            left < 0.0
        });
        found.next().map_or(end / 2.0, |pair| pair[0].0)
    }
}

impl Timing {
    /// Waits for a pilot run, and chooses a one-shot from its start to its end, whole rounds of a loop, or a few
    /// seconds of a stream once it has filled.
    pub fn of(timeline: &Timeline) -> Result<Self> {
        let runtime = timeline.runtime();
        let compiled = runtime.compiled_scene();
        let hz = runtime.rate().hz();
        let seconds = |tick: u32| f64::from(tick) / hz;
        if let Some(manifest) = compiled.repro.as_ref().map(|repro| &repro.manifest) {
            let still = seconds(manifest.tick);
            let marked = manifest.range.as_ref().map(|range| (seconds(range.start), seconds(range.end - range.start)));
            let (start, length) = marked.unwrap_or(((still - STEADY_SECONDS / 2.0).max(0.0), STEADY_SECONDS));
            return Ok(Timing { start, length: length.max(seconds(1)), still });
        }
        let survey = pilot(timeline.context(), compiled, runtime.rate())?;
        let (life, first) = (survey.longest_life.min(5.0), seconds(1));
        let schedules = || compiled.emitters().map(|emitter| &emitter.source.schedule);
        let starts = compiled.scene.players.iter().map(|player| player.start_tick);
        let script = seconds(starts.chain(compiled.scene.inputs.last().map(|timed| timed.tick)).max().unwrap_or(0));
        let moving = runtime.players().iter().find_map(|player| Some((player.motion_rig.as_ref()?, player.home)));
        let period = schedules()
            .filter(|schedule| !schedule.bursts.is_empty())
            .filter_map(|schedule| schedule.loop_duration)
            .reduce(f64::max);
        let (start, length, still) = match (moving, period) {
            _ if script > 0.0 => {
                (first, survey.end().min(STEADY_SECONDS).max(script + life.max(1.0)), script + life / 4.0)
            }
            (Some((mover, home)), _) => match mover.flight(home) {
                Some(flight) => (first, flight.relaunch_time, flight.impact_time * 0.75),
                None => (mover.period(home), mover.period(home), mover.period(home) * 1.25),
            },
            _ if compiled.is_one_shot() => (first, survey.end(), survey.best_moment(survey.end())),
            (_, Some(period)) => {
                let start = (life / period).floor() * period;
                (start + first, period * (2.0 / period).ceil(), start + survey.best_moment(period))
            }
            _ => (life.max(first), STEADY_SECONDS, life.max(1.0)),
        };
        Ok(Timing { start, length: length.clamp(0.1, MAX_SECONDS), still: still.max(first) })
    }
}
