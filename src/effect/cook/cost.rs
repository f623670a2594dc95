//! Estimates how much work one particle's tick is, so that no submission keeps the GPU for long.

use naga::{Module, Statement};

use super::{budget, graph::Graph, ir, stages::Stage};

/// Upper bounds, in operations of naga's IR.
#[derive(Clone, Copy, Debug)]
pub struct TickCost {
    /// All of the code, with each loop's body once.
    without_loops: u64,
    /// One turn of the author's heaviest loop.
    per_turn: u64,
}

impl TickCost {
    /// `module` is the whole shader.
    pub(super) fn of(module: &Module, graph: &Graph, stages: &[Stage]) -> Self {
        let sizes = ir::inlined_sizes(module);
        let mut per_turn = 0;
        for (_, function) in module.functions.iter().filter(|(_, function)| budget::is_limited(graph, function)) {
            ir::each_statement(&function.body, &mut |statement| {
                if let Statement::Loop { body, continuing, .. } = statement {
                    per_turn = per_turn.max(ir::block_size(body, &sizes) + ir::block_size(continuing, &sizes));
                }
            });
        }
        let repeats = stages.iter().map(|stage| u64::from(stage.iterations)).max().unwrap_or(1);
        let once: usize = module.entry_points.iter().map(|entry| ir::block_size(&entry.function.body, &sizes)).sum();
        Self { without_loops: once as u64 * repeats, per_turn: per_turn as u64 }
    }

    /// The operations for a particle whose loops make so many turns.
    pub fn with_turns(self, turns: u32) -> u64 {
        self.without_loops + self.per_turn * u64::from(turns)
    }
}
