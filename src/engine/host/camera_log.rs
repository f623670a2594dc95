//! Keeps the history of the host's camera, which a repro needs to replay effects that depend on the camera.

use std::collections::VecDeque;

use crate::effect::source::Camera;

/// Each camera change that a living player has seen, oldest first, with the number of ticks that had run before it.
#[derive(Default)]
pub struct CameraLog(VecDeque<(u32, Camera)>);

impl CameraLog {
    /// Records the camera for `tick`, in place of any camera that was already recorded for that tick.
    pub fn record(&mut self, tick: u32, camera: Camera) {
        self.0.pop_back_if(|(last_tick, _)| *last_tick == tick);
        if self.0.back().is_none_or(|(_, last_camera)| *last_camera != camera) {
            self.0.push_back((tick, camera));
        }
    }

    /// Drops the entries that are older than the one in force at `tick`.
    pub fn discard_before(&mut self, tick: u32) {
        while self.0.get(1).is_some_and(|(next_tick, _)| *next_tick <= tick) {
            self.0.pop_front();
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &(u32, Camera)> {
        self.0.iter()
    }
}
