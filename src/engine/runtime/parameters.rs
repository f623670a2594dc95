//! The values of one player's parameters.

use std::collections::BTreeMap;

use crate::effect::{
    cook::{Bits, CookedEffect},
    diagnostic::Diagnostic,
    source::ParameterValues,
};

/// The parameters that differ from their defaults, by their index in the effect's parameters.
#[derive(Clone, Debug, Default)]
pub(super) struct PlayerParameters {
    /// The values of the player's `parameters`, which a replay keeps.
    assigned: BTreeMap<usize, Bits>,
    /// The values that have been patched since, which take precedence.
    patched: BTreeMap<usize, Bits>,
    /// Why the player's `parameters` were refused.
    pub problem: Option<Diagnostic>,
    /// The number of changes that have not reached a tick yet.
    pub pending_patches: u32,
    /// The number of ticks in which changes have been applied.
    pub generation: u32,
}

impl PlayerParameters {
    /// Returns the parameters of a new player. If `values` are not valid, all have their defaults.
    pub fn new(values: &ParameterValues, effect: &CookedEffect) -> Self {
        match effect.encode_values(values) {
            Ok(assigned) => Self { assigned, ..Self::default() },
            Err(problem) => Self { problem: Some(problem.warning()), ..Self::default() },
        }
    }

    /// Replaces all values, so that a parameter which `values` leave out returns to its default.
    pub fn assign(&mut self, values: &ParameterValues, effect: &CookedEffect) {
        *self = Self {
            pending_patches: self.pending_patches + 1,
            generation: self.generation,
            ..Self::new(values, effect)
        };
    }

    /// Changes some values. Those that the effect cannot take are ignored.
    pub fn patch(&mut self, patch: &[(String, Vec<f64>)], effect: &CookedEffect) {
        let values: Vec<_> = patch.iter().filter_map(|(name, numbers)| effect.encode(name, numbers).ok()).collect();
        self.pending_patches += u32::from(!values.is_empty());
        self.patched.extend(values);
    }

    pub fn clear_patches(&mut self) {
        self.pending_patches = 0;
        self.patched.clear();
    }

    /// Returns the value of the parameter with this index, unless it has its default.
    pub fn get(&self, index: usize) -> Option<Bits> {
        self.patched.get(&index).or(self.assigned.get(&index)).copied()
    }

    /// Returns the name and the value of each parameter that does not have its default.
    pub fn by_name<'a>(&self, effect: &'a CookedEffect) -> BTreeMap<&'a str, Bits> {
        let values = self.assigned.iter().chain(&self.patched);
        values.map(|(index, bits)| (&*effect.parameters[*index].name, *bits)).collect()
    }
}
