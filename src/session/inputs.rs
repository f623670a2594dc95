//! The log of what has been done to a running simulation, which a reload plays again.

use crate::{
    runtime::Runtime,
    source::{Action, CameraChange, Input},
};

/// Each input with the number of ticks that had run when it was given, in order.
#[derive(Clone, Default)]
pub struct InputLog(Vec<(u32, Input)>);

impl InputLog {
    /// Adds an input, and gives the index from which a run must feed itself again.
    pub fn record(&mut self, tick: u32, input: Input) -> usize {
        // A drag sends many inputs between two ticks, and only their sum matters.
        let last = self.0.last_mut().filter(|(at, _)| *at == tick).map(|(_, last)| last);
        match (last, input) {
            (Some(Input::Camera(last)), Input::Camera(next)) => *last = merged(*last, next),
            (Some(last @ Input::Speed(_)), next @ Input::Speed(_)) => *last = next,
            (_, input) => {
                // Going back in time and acting there leaves the later inputs in place.
                let at = self.0.partition_point(|(at, _)| *at <= tick);
                self.0.insert(at, (tick, input));
                return at;
            }
        }
        self.0.len() - 1
    }

    /// Applies the inputs from `next` on that are due, and moves `next` past them.
    pub fn feed(&self, runtime: &mut Runtime, next: &mut usize) {
        while let Some((_, input)) = self.0.get(*next).filter(|(tick, _)| *tick <= runtime.ticks_run()) {
            runtime.apply(input);
            *next += 1;
        }
    }

    /// The log of a fresh start with today's settings: those stay, and what only happened is dropped.
    pub fn settings(&self) -> Self {
        let mut kept = Self::default();
        let camera =
            self.0.iter().filter_map(|(_, input)| if let Input::Camera(change) = input { Some(*change) } else { None });
        kept.0.extend(camera.reduce(merged).map(|change| (0, Input::Camera(change))));
        let is_setting = |input: &Input| {
            !matches!(input, Input::Camera(_) | Input::Player(_, Action::Restart | Action::Replay | Action::Event(_)))
        };
        kept.0.extend(self.0.iter().filter(|(_, input)| is_setting(input)).map(|(_, input)| (0, input.clone())));
        kept
    }
}

fn merged(first: CameraChange, then: CameraChange) -> CameraChange {
    CameraChange {
        position: then.position.or(first.position),
        target: then.target.or(first.target),
        fov_degrees: then.fov_degrees.or(first.fov_degrees),
        aspect: then.aspect.or(first.aspect),
    }
}
