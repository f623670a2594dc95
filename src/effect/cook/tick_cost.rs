//! Estimates the GPU work of simulating one particle for one tick, so that no submission keeps the GPU busy for
//! long.

use naga::{Module, Statement};

use super::{import_graph::ImportGraph, ir, loop_budget, stages::CustomStage};

/// Upper bounds on the cost of one particle's tick, counted in operations of naga's IR.
#[derive(Clone, Copy, Debug)]
pub struct TickCost {
    /// The cost of all of the code, with each loop body counted once.
    without_loops: u64,
    /// The cost of one iteration of the author's most expensive loop.
    per_iteration: u64,
}

impl TickCost {
    /// Estimates the cost of `module`, which must be the complete tick shader.
    pub(super) fn of(module: &Module, graph: &ImportGraph, stages: &[CustomStage]) -> Self {
        let sizes = ir::inlined_sizes(module);
        let mut per_iteration = 0;
        for (_, function) in module.functions.iter().filter(|(_, function)| loop_budget::is_limited(graph, function)) {
            ir::visit_statements(&function.body, &mut |statement| {
                if let Statement::Loop { body, continuing, .. } = statement {
                    per_iteration =
                        per_iteration.max(ir::block_size(body, &sizes) + ir::block_size(continuing, &sizes));
                }
            });
        }
        let repeats = stages.iter().map(|stage| u64::from(stage.iterations)).max().unwrap_or(1);
        let single_pass: usize =
            module.entry_points.iter().map(|entry| ir::block_size(&entry.function.body, &sizes)).sum();
        Self { without_loops: single_pass as u64 * repeats, per_iteration: per_iteration as u64 }
    }

    /// Returns the cost for a particle whose loops run this many iterations in total.
    pub fn with_iterations(self, iterations: u32) -> u64 {
        self.without_loops + self.per_iteration * u64::from(iterations)
    }
}
