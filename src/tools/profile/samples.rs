//! Stores what the sampler has measured, until it is turned into curves.

use std::collections::HashMap;

use glam::Vec2;

use super::{
    curve::{Curve, Sample},
    parts::{Part, RendererId},
    survey::Survey,
    unseen::Unseen,
};

/// Something that is measured for a part on some steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    SimulateMs,
    DrawMs,
    Overdraw,
    Coverage,
    Fill,
    /// The share of an emitter's particles that are unseen for this reason.
    Unseen(Unseen),
    /// The share of a billboard renderer's pixels that belong to fully transparent particles.
    TransparentPixels,
}

#[derive(Default)]
pub struct Samples {
    values: HashMap<(Part, Quantity), Vec<Sample>>,
    /// The largest width and height, in pixels, at which each billboard renderer has drawn a sprite.
    pub largest_sprites: HashMap<RendererId, Vec2>,
    /// The number of steps on which every layer of the scene is known, which includes those without particles.
    pub counted_steps: usize,
    pub has_times: bool,
    /// Whether some pixel has had more layers than the device can count.
    pub is_overdraw_capped: bool,
}

impl Samples {
    /// Adds a value. Steps must be added in order.
    pub fn add(&mut self, part: Part, quantity: Quantity, step: usize, value: f32) {
        self.values.entry((part, quantity)).or_default().push(Sample { step, value });
    }

    fn of(&self, part: Part, quantity: Quantity) -> &[Sample] {
        self.values.get(&(part, quantity)).map_or(&[], Vec::as_slice)
    }

    /// The highest value so far, or 0 if there is none.
    pub fn peak(&self, part: Part, quantity: Quantity) -> f32 {
        self.of(part, quantity).iter().map(|sample| sample.value).fold(0.0, f32::max)
    }

    pub fn curve(&self, part: Part, quantity: Quantity, survey: &Survey) -> Curve {
        Curve::through(self.of(part, quantity), survey.alive_in(part))
    }
}
