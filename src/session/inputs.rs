//! The log of what has been done to a running simulation, which every seek and reload plays again.

use std::sync::Arc;

use crate::{
    runtime::{Runtime, TickPlan},
    source::{Action, Camera, CameraChange, Input, Scene, TimedInput},
};

/// The inputs in order. Each has as its tick the number of ticks that had run when it was given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputLog(Arc<Vec<TimedInput>>);

/// Whether a new input makes a later one stale. The camera and the masks are how the user looks at
/// the effect, so what was done to them in a future that has been left does not come back.
fn supersedes(new: &Input, later: &Input) -> bool {
    match (new, later) {
        (Input::Camera(new), Input::Camera(later)) => new.position.is_some() && later.position.is_some(),
        (Input::Player(own, Action::Mask(id, _)), Input::Player(other, Action::Mask(later, _))) => {
            (own, id) == (other, later)
        }
        _ => false,
    }
}

/// The one input that does what two in a row do, if there is one. A drag sends many between two ticks.
fn combined(first: &Input, then: &Input) -> Option<Input> {
    match (first, then) {
        (Input::Camera(first), Input::Camera(then)) => Some(Input::Camera(first.followed_by(*then))),
        (Input::Speed(_), Input::Speed(_)) => Some(then.clone()),
        _ => None,
    }
}

impl InputLog {
    pub fn new(inputs: Vec<TimedInput>) -> Self {
        Self(Arc::new(inputs))
    }

    pub fn entries(&self) -> &[TimedInput] {
        &self.0
    }

    /// How many inputs are due once `tick` ticks have run.
    pub fn due_by(&self, tick: u32) -> usize {
        self.0.partition_point(|timed| timed.tick <= tick)
    }

    /// Adds an input, and gives its index.
    pub(super) fn record(&mut self, tick: u32, input: Input) -> usize {
        let at = self.due_by(tick);
        let entries = Arc::make_mut(&mut self.0);
        let later: Vec<_> = entries.drain(at..).filter(|later| !supersedes(&input, &later.input)).collect();
        let both = entries.last().filter(|last| last.tick == tick).and_then(|last| combined(&last.input, &input));
        if both.is_some() {
            entries.pop();
        }
        entries.push(TimedInput { tick, input: both.unwrap_or(input), place: None });
        let at = entries.len() - 1;
        entries.extend(later);
        at
    }

    /// Removes the inputs that `chosen` picks, and gives the earliest of their ticks.
    pub(super) fn remove(&mut self, chosen: impl Fn(&TimedInput) -> bool) -> Option<u32> {
        let first = self.0.iter().find(|timed| chosen(timed))?.tick;
        Arc::make_mut(&mut self.0).retain(|timed| !chosen(timed));
        Some(first)
    }

    /// The earliest tick from which two logs differ.
    pub(super) fn differs_from(&self, other: &Self) -> Option<u32> {
        if Arc::ptr_eq(&self.0, &other.0) {
            return None;
        }
        let same = self.0.iter().zip(other.entries()).take_while(|(own, other)| own == other).count();
        self.0.get(same).into_iter().chain(other.0.get(same)).map(|timed| timed.tick).min()
    }

    /// The camera once `tick` ticks have run and the log's inputs for the next have been applied.
    pub(super) fn camera_at(&self, scene: &Scene, tick: u32) -> Camera {
        let applied =
            self.0[..self.due_by(tick)].iter().chain(scene.inputs.iter().take_while(|timed| timed.tick < tick));
        let mut changes: Vec<(u32, CameraChange)> = applied
            .filter_map(|timed| if let Input::Camera(change) = timed.input { Some((timed.tick, change)) } else { None })
            .collect();
        changes.sort_by_key(|(tick, _)| *tick);
        changes.into_iter().fold(Camera::default().changed(scene.camera), |camera, (_, change)| camera.changed(change))
    }
}

/// A runtime, and its place in a log.
#[derive(Clone)]
pub struct Cursor {
    pub runtime: Runtime,
    /// The first input that has not been applied.
    pub next_input: usize,
}

impl Cursor {
    /// Applies the inputs that are due.
    pub fn feed(&mut self, log: &InputLog) {
        while let Some(due) = log.0.get(self.next_input).filter(|timed| timed.tick <= self.runtime.ticks_run()) {
            self.runtime.apply(&due.input);
            self.next_input += 1;
        }
    }

    /// Runs one tick on the CPU, and gives its plan at once.
    pub fn tick(&mut self, log: &InputLog) -> TickPlan {
        self.feed(log);
        self.runtime.tick().expect("the queue is emptied after every tick");
        self.runtime.take_queued().swap_remove(0)
    }

    /// Right after a tick, runs up to `most` more at a stroke and gives no plans for them.
    /// It stops short of `target` and of the next input.
    pub fn leap(&mut self, log: &InputLog, most: u32, target: u32) {
        let limit = log.0.get(self.next_input).map_or(target, |next| next.tick.min(target));
        self.runtime.leap(most, limit);
    }
}
