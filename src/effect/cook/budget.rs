//! Gives every authored loop a way out, so that a half-typed `while` cannot hang the GPU.
//!
//! All loops of one thread count their turns in one variable. Each also records how much of the
//! budget it has used since it was entered, which finds the endless loop among innocent ones.

use std::sync::Arc;

use naga::{
    Arena, BinaryOperator as Op, Block, Expression, GlobalVariable, Handle, Literal, MathFunction, Module, Span,
    Statement,
};

use super::{graph::Graph, ir, library, unit::Unit};
use crate::diagnostic::Place;

/// The private variables that the engine's entry points declare and read.
const TURNS: &str = "forgeax_vfx_turns";
const HEAVIEST: &str = "forgeax_vfx_heaviest_loop";

/// The heaviest loop's mark holds its weight above these bits, and its number, inverted, in them.
const NUMBER_BITS: u32 = 16;
const NUMBER_MASK: u32 = (1 << NUMBER_BITS) - 1;

/// The index, among the loops that [`limit_loops`] returned, of the loop that a mark names.
pub fn marked_loop(mark: u32) -> usize {
    (!mark & NUMBER_MASK) as usize
}

/// The file in which a composed function was written, unless it is the engine's.
fn author<'a>(graph: &'a Graph, name: &str) -> Option<&'a Unit> {
    let plain = ir::plain(name);
    if plain == name {
        return (!name.starts_with("forgeax_vfx_")).then_some(&graph.root);
    }
    let mut modules = graph.shared.iter().chain(library::with_helpers().filter_map(|name| graph.library_module(name)));
    modules.find(|unit| ir::composed_name(unit.name.as_deref(), &plain) == name).map(Arc::as_ref)
}

/// Whether a function's loops count against the budget, as the author's and the library's do.
pub fn is_limited(graph: &Graph, function: &naga::Function) -> bool {
    function.name.as_ref().is_some_and(|name| author(graph, name).is_some())
}

/// Whether the author's code, or a library function that it calls, has a loop.
pub fn has_loops(module: &Module, graph: &Graph) -> bool {
    let mut found = false;
    for (_, function) in module.functions.iter() {
        if is_limited(graph, function) {
            ir::each_statement(&function.body, &mut |statement| found |= matches!(statement, Statement::Loop { .. }));
        }
    }
    found
}

/// One loop, named in a way that holds for every revision that compiles to the same code.
#[derive(Debug)]
pub struct AuthoredLoop {
    /// The composed name of its function.
    function: String,
    /// How many loops are written before it in that function.
    ordinal: usize,
}

impl AuthoredLoop {
    /// Where its keyword stands in this revision of the files.
    pub fn place(&self, graph: &Graph) -> Option<Place> {
        let unit = author(graph, &self.function)?;
        let (tokens, name) = (unit.tokens(), ir::plain(&self.function));
        let item = tokens.items().into_iter().find(|item| tokens.text(item.name) == name)?;
        let code = &tokens.code[item.name..item.last];
        let mut keywords = code.iter().filter(|token| matches!(token.text, "for" | "while" | "loop"));
        keywords.nth(self.ordinal).map(|token| unit.place(*token))
    }
}

/// Ends every authored loop once the thread has made more than `budget` turns.
/// Returns the loops, inner ones before those around them.
pub fn limit_loops(module: &mut Module, graph: &Graph, budget: u32) -> Vec<AuthoredLoop> {
    let global = |name| module.global_variables.fetch_if(|global| global.name.as_deref() == Some(name));
    let (Some(turns), Some(heaviest)) = (global(TURNS), global(HEAVIEST)) else {
        unreachable!("every entry point declares the loop counters");
    };
    let mut loops = Vec::new();
    for (_, function) in module.functions.iter_mut() {
        let name = function.name.as_deref().unwrap_or_default();
        if author(graph, name).is_some() {
            let mut limiter = Limiter {
                expressions: &mut function.expressions,
                turns,
                heaviest,
                budget,
                first: loops.len(),
                entered: 0,
                order: Vec::new(),
            };
            limiter.block(&mut function.body);
            loops.extend(limiter.order.into_iter().map(|ordinal| AuthoredLoop { function: name.to_owned(), ordinal }));
        }
    }
    loops
}

struct Limiter<'a> {
    expressions: &'a mut Arena<Expression>,
    turns: Handle<GlobalVariable>,
    heaviest: Handle<GlobalVariable>,
    budget: u32,
    /// The number of this function's first loop.
    first: usize,
    entered: usize,
    /// For each finished loop, how many had been entered before it.
    order: Vec<usize>,
}

impl Limiter<'_> {
    fn block(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            match &mut statement {
                Statement::Block(inner) => self.block(inner),
                Statement::If { accept, reject, .. } => {
                    self.block(accept);
                    self.block(reject);
                }
                Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| self.block(&mut case.body)),
                Statement::Loop { body, continuing, break_if } => {
                    let written = self.entered;
                    self.entered += 1;
                    let turns = self.add(block, Expression::GlobalVariable(self.turns));
                    let at_entry = self.add(block, Expression::Load { pointer: turns });
                    self.block(body);
                    self.block(continuing);
                    let spent = self.count_turn(continuing, turns, at_entry);
                    *break_if = Some(break_if.map_or(spent, |own| self.binary(continuing, Op::LogicalOr, own, spent)));
                    self.order.push(written);
                }
                _ => {}
            }
            block.push(statement, span);
        }
    }

    /// Appends the counting to `block`, and returns whether the budget is spent.
    fn count_turn(
        &mut self,
        block: &mut Block,
        turns: Handle<Expression>,
        at_entry: Handle<Expression>,
    ) -> Handle<Expression> {
        let number = !((self.first + self.order.len()) as u32) & NUMBER_MASK;
        let [one, budget, half, shift, number] = [1, self.budget, self.budget / 2, NUMBER_BITS, number]
            .map(|value| self.add(block, Expression::Literal(Literal::U32(value))));
        let before = self.add(block, Expression::Load { pointer: turns });
        let now = self.binary(block, Op::Add, before, one);
        block.push(Statement::Store { pointer: turns, value: now }, Span::UNDEFINED);

        // Every loop around an endless one is as heavy as it is. Capping the weight makes
        // them tie, and the tie goes to the lowest number, which is the innermost.
        let used = self.binary(block, Op::Subtract, now, at_entry);
        let weight = self.math(block, MathFunction::Min, used, half);
        let shifted = self.binary(block, Op::ShiftLeft, weight, shift);
        let mark = self.binary(block, Op::InclusiveOr, shifted, number);
        let pointer = self.add(block, Expression::GlobalVariable(self.heaviest));
        let known = self.add(block, Expression::Load { pointer });
        let value = self.math(block, MathFunction::Max, known, mark);
        block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        self.binary(block, Op::Greater, now, budget)
    }

    fn binary(
        &mut self,
        block: &mut Block,
        op: Op,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Handle<Expression> {
        self.add(block, Expression::Binary { op, left, right })
    }

    fn math(
        &mut self,
        block: &mut Block,
        fun: MathFunction,
        arg: Handle<Expression>,
        other: Handle<Expression>,
    ) -> Handle<Expression> {
        self.add(block, Expression::Math { fun, arg, arg1: Some(other), arg2: None, arg3: None })
    }

    fn add(&mut self, block: &mut Block, expression: Expression) -> Handle<Expression> {
        ir::append(self.expressions, block, expression)
    }
}
