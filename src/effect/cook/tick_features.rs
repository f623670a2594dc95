//! Specialises a tick shader for one emitter and device, by switching off the engine's code that they do not need.

use std::collections::HashMap;

use naga::{
    Expression, Function, Handle, Literal, Module, Statement,
    compact::{KeepUnused, compact},
};

use super::{ir, program::TickShader, uniform_literals::use_fixed_offsets};

/// The module whose functions are the switches.
const FEATURES: &str = "emberscope::engine::features";

/// The optional parts of a tick kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickFeatures {
    /// Events spawn particles in the emitter.
    pub spawns_children: bool,
    pub raises_events: bool,
    /// The particles carry lanes for a ribbon or a trail.
    pub has_strip_lanes: bool,
    /// One dispatch can run several ticks.
    pub can_leap: bool,
    /// The kernel also does the scan of a segment that has only one block.
    pub finishes_small_pools: bool,
    /// The author's numbers are read at fixed offsets of their uniform; see [`super::HoistedLiterals`].
    pub has_fixed_numbers: bool,
}

impl TickShader {
    /// Returns the shader with only these features.
    pub fn specialized(&self, features: TickFeatures) -> Module {
        let switches = [
            ("spawns_children", features.spawns_children),
            ("raises_events", features.raises_events),
            ("has_strip_lanes", features.has_strip_lanes),
            ("has_loops", !self.loops.is_empty()),
            ("can_leap", features.can_leap),
            ("finishes_small_pools", features.finishes_small_pools),
        ];
        let mut module = self.module.clone();
        let mut results = HashMap::new();
        for (name, is_on) in switches {
            let name = Some(ir::composed_name(Some(FEATURES), name));
            let switch = module.functions.iter_mut().find(|(_, function)| function.name == name);
            let (handle, switch) = switch.expect("the tick kernel asks for every feature");
            switch.expressions.iter_mut().for_each(|(_, result)| *result = Expression::Literal(Literal::Bool(is_on)));
            results.insert(handle, is_on);
        }
        let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
        for function in module.functions.iter_mut().map(|(_, function)| function).chain(entry_points) {
            remove_untaken_branches(function, &results);
        }
        if features.has_fixed_numbers {
            use_fixed_offsets(&mut module);
        }
        // The expressions of the removed branches must go too, or the module is not valid.
        compact(&mut module, KeepUnused::No);
        module
    }
}

/// Replaces each `if` on the result of one of the functions in `results` by the branch that it takes.
fn remove_untaken_branches(function: &mut Function, results: &HashMap<Handle<Function>, bool>) {
    // A name would keep an expression of a removed branch in the function.
    function.named_expressions.clear();
    ir::visit_blocks_mut(&mut function.body, &mut |block| {
        for statement in block.iter_mut() {
            if let Statement::If { condition, accept, reject } = statement
                && let Expression::CallResult(callee) = function.expressions[*condition]
                && let Some(&is_on) = results.get(&callee)
            {
                *statement = Statement::Block(std::mem::take(if is_on { accept } else { reject }));
            }
        }
    });
}
