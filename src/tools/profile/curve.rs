//! A figure that has a value on every tick of a profile.

/// One value for each tick that a profile covers. A *step* is an index into those ticks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve(pub Vec<f32>);

/// A value that was measured on one step.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub step: usize,
    pub value: f32,
}

impl Curve {
    /// Fills the steps between `samples`, which are in order, by linear interpolation. Steps on which particles are
    /// `alive` and steps on which none are cost very different amounts, so each kind is filled only from samples of
    /// its own kind, and is 0 if there are none.
    pub(super) fn through(samples: &[Sample], alive: &Self) -> Self {
        let is_alive = |step: usize| alive.0[step] > 0.0;
        let (live, empty): (Vec<Sample>, Vec<Sample>) = samples.iter().partition(|sample| is_alive(sample.step));
        let value_at = |step: usize| {
            let samples = if is_alive(step) { &live } else { &empty };
            let (before, after) = samples.split_at(samples.partition_point(|sample| sample.step <= step));
            match (before.last(), after.first()) {
                (Some(before), Some(after)) => {
                    let share = (step - before.step) as f32 / (after.step - before.step) as f32;
                    before.value + (after.value - before.value) * share
                }
                (before, after) => before.or(after).map_or(0.0, |nearest| nearest.value),
            }
        };
        Self((0..alive.0.len()).map(value_at).collect())
    }

    /// Combines the two curves' values on each step.
    pub(super) fn zip_with(&self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(ours, theirs)| combine(*ours, *theirs)).collect())
    }

    pub fn peak(&self) -> f64 {
        self.0.iter().copied().fold(0.0, f32::max).into()
    }

    /// The first step on which the curve has its peak.
    pub fn peak_step(&self) -> usize {
        let peak = self.peak() as f32;
        self.0.iter().position(|value| *value == peak).unwrap_or(0)
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().copied().map(f64::from).sum::<f64>() / self.0.len().max(1) as f64
    }

    /// The steps on which a cost is most likely to peak, if this curve counts particles: the first and the last with
    /// the most particles, the one after the largest burst, when particles are most crowded, and the one before the
    /// most deaths, when they have grown largest. The step after the burst's is added, so that the cost of spawning
    /// is not spread over the steps that follow.
    pub(super) fn notable_steps(&self) -> Vec<usize> {
        let peak = self.peak() as f32;
        let at = |step: Option<usize>| step.and_then(|step| self.0.get(step)).copied().unwrap_or(0.0);
        let steps = 0..self.0.len();
        let rise = |step: &usize| (self.0[*step] - at(step.checked_sub(1))) as i64;
        let fall = |step: &usize| (self.0[*step] - at(Some(step + 1))) as i64;
        let burst = steps.clone().rev().max_by_key(rise);
        let notable = [
            Some(self.peak_step()),
            self.0.iter().rposition(|value| *value == peak),
            burst,
            burst.map(|step| step + 1),
            steps.max_by_key(fall),
        ];
        notable.into_iter().flatten().filter(|step| at(Some(*step)) > 0.0).collect()
    }
}
