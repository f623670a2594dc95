//! Finds the stretch of time, and the moment, that show an effect best.

use super::{
    Session,
    framing::{Survey, pilot},
};
use crate::diagnostic::Outcome;

/// The seconds that are shown of something that never changes, and the most of anything.
const STEADY: f64 = 3.0;
const LONGEST: f64 = 20.0;

/// All in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub start: f64,
    pub length: f64,
    /// The moment for a single picture.
    pub still: f64,
}

impl Survey {
    /// When the last particle had gone, or the last look if some were left.
    fn end(&self) -> f64 {
        let last_alive = self.alive.iter().rposition(|(_, alive)| *alive > 0);
        last_alive.map_or(STEADY, |at| self.alive.get(at + 1).unwrap_or(&self.alive[at]).0)
    }

    /// When a quarter of all the living that is done until `end` has been. A burst has spread by then, and not yet faded.
    fn prime(&self, end: f64) -> f64 {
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

impl Session {
    /// A one-shot from its start to its end, whole rounds of a loop, or a few seconds of a stream once it has filled.
    pub fn timing(&self) -> Outcome<Timing> {
        let (show, hz) = (self.show(), self.runtime().rate().hz());
        let seconds = |tick: u32| f64::from(tick) / hz;
        if let Some(manifest) = show.repro.as_ref().map(|repro| &repro.manifest) {
            let still = seconds(manifest.tick);
            let marked = manifest.range.as_ref().map(|range| (seconds(range.start), seconds(range.end - range.start)));
            let (start, length) = marked.unwrap_or(((still - STEADY / 2.0).max(0.0), STEADY));
            return Ok(Timing { start, length: length.max(seconds(1)), still });
        }
        let survey = pilot(&self.engine, show, self.runtime().rate())?;
        let (life, first) = (survey.longest_life.min(5.0), seconds(1));
        let schedules = || show.emitters().map(|emitter| &emitter.source.schedule);
        let starts = show.scene.players.iter().map(|player| player.start_tick);
        let script = seconds(starts.chain(show.scene.inputs.last().map(|timed| timed.tick)).max().unwrap_or(0));
        let moving = self.runtime().players().iter().find_map(|player| Some((player.mover.as_ref()?, player.home)));
        let period =
            schedules().filter(|own| !own.bursts.is_empty()).filter_map(|own| own.loop_duration).reduce(f64::max);
        let (start, length, still) = match (moving, period) {
            _ if script > 0.0 => (first, survey.end().min(STEADY).max(script + life.max(1.0)), script + life / 4.0),
            (Some((mover, home)), _) => match mover.flight(home) {
                Some(flight) => (first, flight.again, flight.hit * 0.75),
                None => (mover.period(home), mover.period(home), mover.period(home) * 1.25),
            },
            _ if schedules().all(|schedule| schedule.ends()) => (first, survey.end(), survey.prime(survey.end())),
            (_, Some(period)) => {
                let start = (life / period).floor() * period;
                (start + first, period * (2.0 / period).ceil(), start + survey.prime(period))
            }
            _ => (life.max(first), STEADY, life.max(1.0)),
        };
        Ok(Timing { start, length: length.clamp(0.1, LONGEST), still: still.max(first) })
    }
}
