//! Adds an iteration budget to every loop that an author wrote, so that a half-typed `while` cannot hang the GPU.
//!
//! All loops of one shader invocation count their iterations in one variable. Each loop also records how much of
//! the budget was used since it was entered, which tells the endless loop from the harmless ones.

use std::sync::Arc;

use naga::{
    Arena, BinaryOperator as Op, Block, Expression, GlobalVariable, Handle, Literal, MathFunction, Module, Statement,
};

use super::{import_graph::ImportGraph, ir, library, unit::SourceUnit};
use crate::effect::diagnostic::Span;

/// The names of two private WGSL variables that the engine's entry points declare and read: the iteration counter,
/// and the marker of the loop that has used the most iterations.
const ITERATION_COUNTER: &str = "forgeax_vfx_turns";
const HEAVIEST_LOOP: &str = "forgeax_vfx_heaviest_loop";

/// A loop marker holds the loop's weight (the iterations that it used) in the high bits, and the loop's inverted
/// index in this many low bits.
const INDEX_BITS: u32 = 16;
const INDEX_MASK: u32 = (1 << INDEX_BITS) - 1;

/// Decodes a loop marker into an index into the list that [`limit_loops`] returned.
pub fn marked_loop(marker: u32) -> usize {
    (!marker & INDEX_MASK) as usize
}

/// Returns the file that defines the function with this composed name, or `None` for a function of the engine.
fn defining_unit<'a>(graph: &'a ImportGraph, name: &str) -> Option<&'a SourceUnit> {
    let demangled = ir::demangle(name);
    if demangled == name {
        return (!name.starts_with("forgeax_vfx_")).then_some(&graph.root);
    }
    let mut modules =
        graph.shared.iter().chain(library::library_module_names().filter_map(|name| graph.library_module(name)));
    modules.find(|unit| ir::composed_name(unit.name.as_deref(), &demangled) == name).map(Arc::as_ref)
}

/// Whether a function's loops count against the budget. The loops of authors and of the library do; the engine's do
/// not.
pub fn is_limited(graph: &ImportGraph, function: &naga::Function) -> bool {
    function.name.as_ref().is_some_and(|name| defining_unit(graph, name).is_some())
}

/// Identifies one loop without byte offsets, so that it stays valid for every revision that compiles to the same
/// code.
#[derive(Debug)]
pub struct AuthoredLoop {
    /// The composed name of the function that contains the loop.
    function: String,
    /// How many loops are written before this one in that function.
    ordinal: usize,
}

impl AuthoredLoop {
    /// Finds the loop's `for`, `while` or `loop` keyword in this revision of the files.
    pub fn span(&self, graph: &ImportGraph) -> Option<Span> {
        let unit = defining_unit(graph, &self.function)?;
        let tokens = unit.tokens();
        let name = ir::demangle(&self.function);
        let item = tokens.items().into_iter().find(|item| tokens.text(item.name) == name)?;
        let code = &tokens.code[item.name..item.last];
        let mut keywords = code.iter().filter(|token| matches!(token.text, "for" | "while" | "loop"));
        keywords.nth(self.ordinal).map(|token| unit.span(*token))
    }
}

/// Makes every authored loop exit once the invocation has run more than `budget` iterations. Returns the loops,
/// with inner loops before the loops that contain them.
pub fn limit_loops(module: &mut Module, graph: &ImportGraph, budget: u32) -> Vec<AuthoredLoop> {
    let global = |name| module.global_variables.fetch_if(|global| global.name.as_deref() == Some(name));
    let (Some(iterations), Some(heaviest_loop)) = (global(ITERATION_COUNTER), global(HEAVIEST_LOOP)) else {
        unreachable!("every entry point declares the loop counters");
    };
    let mut loops = Vec::new();
    for (_, function) in module.functions.iter_mut() {
        let name = function.name.as_deref().unwrap_or_default();
        if defining_unit(graph, name).is_some() {
            let mut limiter = LoopLimiter {
                expressions: &mut function.expressions,
                iterations,
                heaviest_loop,
                budget,
                first_loop_index: loops.len(),
                loops_entered: 0,
                finished_ordinals: Vec::new(),
            };
            limiter.limit_block(&mut function.body);
            loops.extend(
                limiter
                    .finished_ordinals
                    .into_iter()
                    .map(|ordinal| AuthoredLoop { function: name.to_owned(), ordinal }),
            );
        }
    }
    loops
}

/// Adds iteration counting and an exit condition to the loops of one function.
struct LoopLimiter<'a> {
    expressions: &'a mut Arena<Expression>,
    iterations: Handle<GlobalVariable>,
    heaviest_loop: Handle<GlobalVariable>,
    budget: u32,
    /// The module-wide index of this function's first loop.
    first_loop_index: usize,
    loops_entered: usize,
    /// The [`AuthoredLoop::ordinal`] of each loop that has been rewritten, in the order in which they were
    /// finished.
    finished_ordinals: Vec<usize>,
}

impl LoopLimiter<'_> {
    fn limit_block(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            match &mut statement {
                Statement::Block(inner) => self.limit_block(inner),
                Statement::If { accept, reject, .. } => {
                    self.limit_block(accept);
                    self.limit_block(reject);
                }
                Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| self.limit_block(&mut case.body)),
                Statement::Loop { body, continuing, break_if } => {
                    let ordinal = self.loops_entered;
                    self.loops_entered += 1;
                    let iterations = self.append(block, Expression::GlobalVariable(self.iterations));
                    let count_at_entry = self.append(block, Expression::Load { pointer: iterations });
                    self.limit_block(body);
                    self.limit_block(continuing);
                    let is_exhausted = self.count_iteration(continuing, iterations, count_at_entry);
                    *break_if = Some(break_if.map_or(is_exhausted, |condition| {
                        self.binary(continuing, Op::LogicalOr, condition, is_exhausted)
                    }));
                    self.finished_ordinals.push(ordinal);
                }
                _ => {}
            }
            block.push(statement, span);
        }
    }

    /// Appends the code that counts one iteration to `block`. Returns an expression that is true once the budget is
    /// exhausted.
    fn count_iteration(
        &mut self,
        block: &mut Block,
        iterations: Handle<Expression>,
        count_at_entry: Handle<Expression>,
    ) -> Handle<Expression> {
        let inverted_index = !((self.first_loop_index + self.finished_ordinals.len()) as u32) & INDEX_MASK;
        let one = self.literal(block, 1);
        let budget = self.literal(block, self.budget);
        let half_budget = self.literal(block, self.budget / 2);
        let shift = self.literal(block, INDEX_BITS);
        let inverted_index = self.literal(block, inverted_index);
        let previous_count = self.append(block, Expression::Load { pointer: iterations });
        let count = self.binary(block, Op::Add, previous_count, one);
        block.push(Statement::Store { pointer: iterations, value: count }, naga::Span::UNDEFINED);

        // Every loop around an endless loop has used as many iterations as the endless one. Capping the weight
        // makes them tie, and the tie goes to the lowest index, which is the innermost loop.
        let used = self.binary(block, Op::Subtract, count, count_at_entry);
        let weight = self.math(block, MathFunction::Min, used, half_budget);
        let shifted = self.binary(block, Op::ShiftLeft, weight, shift);
        let marker = self.binary(block, Op::InclusiveOr, shifted, inverted_index);
        let pointer = self.append(block, Expression::GlobalVariable(self.heaviest_loop));
        let previous_marker = self.append(block, Expression::Load { pointer });
        let value = self.math(block, MathFunction::Max, previous_marker, marker);
        block.push(Statement::Store { pointer, value }, naga::Span::UNDEFINED);
        self.binary(block, Op::Greater, count, budget)
    }

    fn literal(&mut self, block: &mut Block, value: u32) -> Handle<Expression> {
        self.append(block, Expression::Literal(Literal::U32(value)))
    }

    fn binary(
        &mut self,
        block: &mut Block,
        op: Op,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Handle<Expression> {
        self.append(block, Expression::Binary { op, left, right })
    }

    fn math(
        &mut self,
        block: &mut Block,
        fun: MathFunction,
        arg: Handle<Expression>,
        other: Handle<Expression>,
    ) -> Handle<Expression> {
        self.append(block, Expression::Math { fun, arg, arg1: Some(other), arg2: None, arg3: None })
    }

    fn append(&mut self, block: &mut Block, expression: Expression) -> Handle<Expression> {
        ir::append(self.expressions, block, expression)
    }
}
