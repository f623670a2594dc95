//! The log of what has been done to a running simulation, which every seek and reload plays again.

use std::sync::Arc;

use crate::{
    effect::source::{Action, Camera, CameraChange, Input, Scene, TimedInput},
    engine::runtime::{Runtime, TickPlan, TickRate},
    project::CompiledScene,
};

/// The inputs in order. Each has as its tick the number of ticks that had run when it was given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputLog(Arc<Vec<TimedInput>>);

/// Whether recording `new` deletes `later`. After the user has scrubbed back and moved the camera or
/// changed a mask, the camera moves and masks that were recorded at later ticks must not undo that.
fn supersedes(new: &Input, later: &Input) -> bool {
    match (new, later) {
        (Input::Camera(new), Input::Camera(later)) => new.position.is_some() && later.position.is_some(),
        (Input::Player(player, Action::Mask(id, _)), Input::Player(other, Action::Mask(later, _))) => {
            player == other && id == later
        }
        _ => false,
    }
}

/// Merges two consecutive inputs into one, if they are of a kind that allows it. A drag sends many between two ticks.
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
        let first_later = self.due_by(tick);
        let entries = Arc::make_mut(&mut self.0);
        let later: Vec<_> = entries.drain(first_later..).filter(|later| !supersedes(&input, &later.input)).collect();
        let merged = entries.last().filter(|last| last.tick == tick).and_then(|last| combined(&last.input, &input));
        if merged.is_some() {
            entries.pop();
        }
        entries.push(TimedInput { tick, input: merged.unwrap_or(input), span: None });
        let index = entries.len() - 1;
        entries.extend(later);
        index
    }

    /// Removes the inputs that `chosen` picks, and gives the earliest of their ticks.
    pub(super) fn remove(&mut self, chosen: impl Fn(&TimedInput) -> bool) -> Option<u32> {
        let first = self.0.iter().find(|timed| chosen(timed))?.tick;
        Arc::make_mut(&mut self.0).retain(|timed| !chosen(timed));
        Some(first)
    }

    /// The earliest tick from which two logs differ.
    pub(super) fn first_difference(&self, other: &Self) -> Option<u32> {
        if Arc::ptr_eq(&self.0, &other.0) {
            return None;
        }
        let same = self.0.iter().zip(other.entries()).take_while(|(ours, theirs)| ours == theirs).count();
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
        changes
            .into_iter()
            .fold(Camera::default().with_change(scene.camera), |camera, (_, change)| camera.with_change(change))
    }
}

/// A runtime, and how far it has read an input log.
#[derive(Clone)]
pub struct Cursor {
    pub runtime: Runtime,
    /// The first input that has not been applied.
    pub next_input: usize,
}

impl Cursor {
    /// A cursor before the first tick and the first input.
    pub fn start(scene: &Arc<CompiledScene>, rate: TickRate) -> Self {
        Self { runtime: Runtime::new(scene, rate), next_input: 0 }
    }

    /// Applies the inputs that are due.
    pub fn apply_due(&mut self, log: &InputLog) {
        while let Some(due) = log.0.get(self.next_input).filter(|timed| timed.tick <= self.runtime.ticks_run()) {
            self.runtime.apply(&due.input);
            self.next_input += 1;
        }
    }

    /// Runs one tick on the CPU, and gives its plan at once.
    pub fn tick(&mut self, log: &InputLog) -> TickPlan {
        self.apply_due(log);
        self.runtime.tick().expect("the queue is emptied after every tick");
        self.runtime.take_queued().swap_remove(0)
    }

    /// Right after a tick, skips up to `max_ticks` more in one step, without making their plans.
    /// It stops before `target` and before the next input.
    pub fn skip(&mut self, log: &InputLog, max_ticks: u32, target: u32) {
        let limit = log.0.get(self.next_input).map_or(target, |next| next.tick.min(target));
        self.runtime.fast_forward(max_ticks, limit);
    }
}
