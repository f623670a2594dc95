//! Parses an emitter's schedule, which says when it spawns particles.

use super::{
    ScheduleArithmetic,
    json::{ANY_LENGTH, Node},
};
use crate::effect::diagnostic::Span;

pub(super) const SCHEDULE_KEYS: &[&str] = &["rate", "bursts", "loopDuration", "warmupSeconds", "randomness"];
pub(super) const BURST_KEYS: &[&str] = &["time", "count", "spreadSeconds"];

/// A warm-up runs at least this many steps for each of its seconds, whatever the tick rate is.
const WARMUP_STEPS_PER_SECOND: f64 = 60.0;

/// When an emitter spawns particles. Times are in seconds on the emitter's own clock, which includes the warm-up.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// The steady spawn rate, in particles per second.
    pub rate: f64,
    pub bursts: Vec<Burst>,
    /// The period with which the bursts repeat. The steady rate continues whether or not there is one.
    pub loop_duration: Option<f64>,
    /// The time that is simulated at the start of each play cycle, before anything is shown.
    pub warmup_seconds: f64,
    /// The share, from 0 to 1, of the interval between two evenly spaced particles by which each may come early.
    pub randomness: f64,
    /// The arithmetic is not a key of the effect. The cook sets it from the scene or from the kind of file.
    pub arithmetic: ScheduleArithmetic,
    pub span: Span,
}

/// A number of particles that are spawned at one time, or over a short window that starts then.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Burst {
    pub time: f64,
    pub count: u64,
    /// The length of the window, which is at most the loop's. At 0, all particles are spawned together.
    pub spread_seconds: f64,
}

impl Schedule {
    /// Returns the time at which the last burst of the first loop is complete, or 0 if there are no bursts.
    pub fn last_burst_time(&self) -> f64 {
        self.bursts.iter().map(|burst| burst.time + burst.spread_seconds).fold(0.0, f64::max)
    }

    /// Whether the emitter stops spawning for good after its last burst.
    pub fn stops_spawning(&self) -> bool {
        self.rate == 0.0 && (self.loop_duration.is_none() || self.bursts.is_empty())
    }

    /// Returns the number of equal steps into which the warm-up is divided.
    pub fn warmup_steps(&self) -> u32 {
        // In binary floats, 0.55 × 60 is a little more than 33.
        let rounding = if self.arithmetic == ScheduleArithmetic::Exact { 1.0 - 1e-12 } else { 1.0 };
        (self.warmup_seconds * WARMUP_STEPS_PER_SECOND * rounding).ceil() as u32
    }

    pub(super) fn read(node: &Node<'_>) -> Option<Self> {
        let rate = node.open_object()?.pin_error_path().get("rate").read(Node::non_negative);
        node.closed_object(SCHEDULE_KEYS);
        let period = node.get("loopDuration");
        let bursts = node.get("bursts").present().and_then(|list| Burst::read_list(list, period.positive().ok()));
        let loop_duration = period.read_optional(Node::positive);
        let up_to = |key, max: f64| {
            let expected = format!("a number from 0 to {max}");
            let read = |node: &Node<'_>| node.number_where(&expected, |number| (0.0..=max).contains(&number));
            node.get(key).read_optional(read).unwrap_or(0.0)
        };
        let warmup_seconds = up_to("warmupSeconds", 10.0);
        let randomness = up_to("randomness", 1.0);
        Some(Self {
            rate: rate?,
            bursts: bursts.unwrap_or_default(),
            loop_duration,
            warmup_seconds,
            randomness,
            arithmetic: ScheduleArithmetic::default(),
            span: node.span.clone(),
        })
    }
}

impl Burst {
    fn read_list(list: &Node<'_>, loop_duration: Option<f64>) -> Option<Vec<Self>> {
        let read_spread = |node: &Node<'_>| match loop_duration {
            Some(period) => {
                let expected = format!("a number from 0 to {period}, which is the `loopDuration`");
                node.number_where(&expected, |seconds| (0.0..=period).contains(&seconds))
            }
            None => node.non_negative(),
        };
        let bursts = list.pin_error_path().read_list(ANY_LENGTH, |item| {
            let time = item.open_object()?.get("time").read(Node::non_negative);
            let count = item.get("count").read(Node::count);
            let spread_seconds = item.get("spreadSeconds").read_optional(read_spread).unwrap_or(0.0);
            Some(Self { time: time?, count: count?, spread_seconds })
        });
        list.read_each(list.elements(), |item| item.closed_object(BURST_KEYS).map(drop));
        bursts
    }
}
