//! Gives every authored loop a way out, so that a half-typed `while` cannot hang the GPU.
//!
//! All loops of one thread count their turns in one variable. Each also records how much of the
//! budget it has used since it was entered, which finds the endless loop among innocent ones.

use std::{collections::HashMap, sync::Arc};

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

/// The index, among the places that [`limit_loops`] returned, of the loop that a mark names.
pub fn marked_loop(mark: u32) -> usize {
    (!mark & NUMBER_MASK) as usize
}

/// The file in which a composed function was written, unless it is the engine's.
fn author<'a>(graph: &'a Graph, name: &str) -> Option<&'a Unit> {
    let plain = ir::plain(name);
    if plain == name {
        return (!name.starts_with("forgeax_vfx_")).then_some(&graph.root);
    }
    let mut modules = graph.shared.iter().chain(library::public().map(|(_, unit)| -> &Arc<Unit> { unit }));
    modules.find(|unit| ir::composed_name(unit.name.as_deref(), &plain) == name).map(Arc::as_ref)
}

/// Whether the author's code, or a library function that it calls, has a loop.
pub fn has_loops(module: &Module, graph: &Graph) -> bool {
    let mut found = false;
    for (_, function) in module.functions.iter() {
        if function.name.as_ref().is_some_and(|name| author(graph, name).is_some()) {
            ir::each_statement(&function.body, &mut |statement| found |= matches!(statement, Statement::Loop { .. }));
        }
    }
    found
}

/// Ends every authored loop once the thread has made more than `budget` turns.
/// Returns where each loop stands, inner loops before the loops around them.
pub fn limit_loops(module: &mut Module, graph: &Graph, budget: u32) -> Vec<Place> {
    let global = |name| module.global_variables.fetch_if(|global| global.name.as_deref() == Some(name));
    let (Some(turns), Some(heaviest)) = (global(TURNS), global(HEAVIEST)) else {
        unreachable!("every entry point declares the loop counters");
    };
    let (mut places, mut by_unit) = (Vec::new(), HashMap::new());
    for (_, function) in module.functions.iter_mut() {
        let name = function.name.as_deref().unwrap_or_default();
        if let Some(unit) = author(graph, name) {
            let mut limiter = Limiter {
                expressions: &mut function.expressions,
                turns,
                heaviest,
                budget,
                first: places.len(),
                entered: 0,
                order: Vec::new(),
            };
            limiter.block(&mut function.body);
            for at in limiter.order {
                let by_function = by_unit.entry(&unit.file.name).or_insert_with(|| loop_places(unit));
                let place = by_function.get(&*ir::plain(name)).and_then(|written| written.get(at));
                places.push(place.cloned().unwrap_or_else(|| unit.file.place(0..0)));
            }
        }
    }
    places
}

/// The loop keywords of each function, in the order written.
fn loop_places(unit: &Unit) -> HashMap<&str, Vec<Place>> {
    let tokens = unit.tokens();
    let each = tokens.items().into_iter().map(|item| {
        let code = &tokens.code[item.name..item.last];
        let keywords = code.iter().filter(|token| matches!(token.text, "for" | "while" | "loop"));
        (tokens.text(item.name), keywords.map(|token| unit.place(*token)).collect())
    });
    each.collect()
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
        let is_always_there = expression.needs_pre_emit();
        let handle = self.expressions.append(expression, Span::UNDEFINED);
        if !is_always_there {
            block.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)), Span::UNDEFINED);
        }
        handle
    }
}
