//! Decides whether a pass can keep its output from an earlier frame.

use crate::effect::source::{Camera, Environment};

/// All that decides which surfaces a camera sees.
#[derive(Clone, Copy, PartialEq)]
pub struct StageContents {
    pub camera: Camera,
    pub environment: Environment,
    pub models_version: u64,
}

/// Remembers the inputs that a texture was drawn with. It holds `None` if particles contributed to the texture,
/// because they change from frame to frame.
pub struct PassCache<Inputs>(Option<Inputs>);

impl<Inputs> Default for PassCache<Inputs> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Inputs: PartialEq> PassCache<Inputs> {
    /// Returns whether the texture must be redrawn for these inputs, and records them as its new contents.
    pub fn needs_redraw(&mut self, inputs: Inputs, has_particles: bool) -> bool {
        let is_unchanged = self.0.as_ref() == Some(&inputs);
        self.0 = (!has_particles).then_some(inputs);
        has_particles || !is_unchanged
    }
}
