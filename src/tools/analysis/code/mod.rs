//! Follows the flow of values through an author's WGSL, to find the expressions that cause a finding.
//!
//! The analysis ignores the order of statements and the call that led to a function. So it may find a path that no run
//! takes, and what it finds is a suspect that an experiment or the check of a repair confirms.

mod parser;
mod tree;

use std::{collections::BTreeSet, ops::Index};

use self::tree::Tree;
pub use self::tree::{Binding, Expression, ExpressionId, Function, Operation, Statement, StatementKind};
use crate::effect::cook::{Literal, Program};

pub type Expressions = BTreeSet<ExpressionId>;

/// The code that one hook runs, as a data-flow graph of expressions.
pub struct HookCode {
    tree: Tree,
    /// For each expression, those that its value is made from. Values that pass through a particle's field are not
    /// included.
    inputs: Vec<Vec<ExpressionId>>,
    /// The reverse of `inputs`.
    users: Vec<Vec<ExpressionId>>,
}

impl Index<ExpressionId> for HookCode {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.tree.expressions[id]
    }
}

/// Returns `seeds`, and everything that `next` leads to from them.
pub fn reachable<I: IntoIterator<Item = ExpressionId>>(
    seeds: impl IntoIterator<Item = ExpressionId>,
    mut next: impl FnMut(ExpressionId) -> I,
) -> Expressions {
    let (mut found, mut open) = (Expressions::new(), Vec::from_iter(seeds));
    while let Some(id) = open.pop() {
        if found.insert(id) {
            open.extend(next(id));
        }
    }
    found
}

impl HookCode {
    pub fn of_spawn(program: &Program) -> Self {
        Self::new(parser::parse(program, &["vfx_spawn"]))
    }

    /// The code of `vfx_update` and of the custom stages.
    pub fn of_update(program: &Program) -> Self {
        let roots: Vec<_> =
            ["vfx_update"].into_iter().chain(program.stages.iter().map(|stage| &*stage.entry)).collect();
        Self::new(parser::parse(program, &roots))
    }

    fn new(tree: Tree) -> Self {
        let count = tree.expressions.len();
        let mut code = Self { tree, inputs: Vec::new(), users: vec![Vec::new(); count] };
        let mut values_by_statement: Vec<_> = code.statements().iter().map(|statement| vec![statement.value]).collect();
        let mut results_by_function = vec![Vec::new(); code.tree.functions.len()];
        let mut calls_by_function = results_by_function.clone();
        for statement in code.statements() {
            match (statement.kind, statement.function) {
                (StatementKind::Return, Some(function)) => results_by_function[function].push(statement.value),
                (StatementKind::Assignment { target, .. }, _) if code.field_of(target).is_none() => {
                    if let Operation::Name(Binding::Declaration(declaration)) = code[code.root_of(target)].operation {
                        values_by_statement[declaration].push(statement.value);
                    }
                }
                _ => {}
            }
        }
        for id in code.ids() {
            if let Operation::Call { function: Some(function), .. } = code[id].operation {
                calls_by_function[function].push(id);
            }
        }
        let inputs_of = |id: ExpressionId| match code[id].operation {
            Operation::Name(Binding::Declaration(declaration)) => values_by_statement[declaration].clone(),
            Operation::Name(Binding::Parameter { function, index }) => {
                calls_by_function[function].iter().filter_map(|call| code[*call].operands.get(index).copied()).collect()
            }
            Operation::Call { function: Some(function), .. } => results_by_function[function].clone(),
            _ => code[id].operands.clone(),
        };
        code.inputs = code.ids().map(inputs_of).collect();
        for (user, inputs) in code.inputs.iter().enumerate() {
            inputs.iter().for_each(|input| code.users[*input].push(user));
        }
        code
    }

    pub fn ids(&self) -> std::ops::Range<ExpressionId> {
        0..self.tree.expressions.len()
    }

    pub fn statements(&self) -> &[Statement] {
        &self.tree.statements
    }

    pub fn statement_of(&self, id: ExpressionId) -> &Statement {
        &self.tree.statements[self[id].statement]
    }

    pub fn function(&self, index: usize) -> &Function {
        &self.tree.functions[index]
    }

    /// Returns the name that the hook's context has where this expression stands, if it is known there.
    pub fn context_at(&self, id: ExpressionId) -> Option<&str> {
        self.function(self.statement_of(id).function?).context.as_deref()
    }

    pub fn text(&self, id: ExpressionId) -> &str {
        self[id].span.text()
    }

    pub fn inputs(&self, id: ExpressionId) -> &[ExpressionId] {
        &self.inputs[id]
    }

    pub fn users(&self, id: ExpressionId) -> &[ExpressionId] {
        &self.users[id]
    }

    /// Returns the name of the function that an expression calls, or an empty string if it is no call.
    pub fn callee(&self, id: ExpressionId) -> &str {
        if let Operation::Call { name, .. } = &self[id].operation { name } else { "" }
    }

    /// Returns the expression inside any parentheses.
    pub fn unwrapped(&self, mut id: ExpressionId) -> ExpressionId {
        while self[id].operation == Operation::Parentheses {
            id = self[id].operands[0];
        }
        id
    }

    /// Returns the value of a number, or of simple arithmetic on numbers and constants.
    pub fn constant_value(&self, id: ExpressionId) -> Option<f64> {
        self.evaluate(id, 8)
    }

    fn evaluate(&self, id: ExpressionId, depth: u32) -> Option<f64> {
        let depth = depth.checked_sub(1)?;
        let input = |index: usize| self.evaluate(self.inputs[id][index], depth);
        Some(match (&self[id].operation, self.inputs[id].len()) {
            (Operation::Number, _) => Literal::parse(self.text(id), 0..0)?.value,
            (Operation::Parentheses | Operation::Name(_), 1) => input(0)?,
            (Operation::Unary("-"), _) => -input(0)?,
            (Operation::Binary("+"), _) => input(0)? + input(1)?,
            (Operation::Binary("-"), _) => input(0)? - input(1)?,
            (Operation::Binary("*"), _) => input(0)? * input(1)?,
            (Operation::Binary("/"), _) => input(0)? / input(1)?,
            (Operation::Call { .. }, 1) if self.callee(id) == "radians" => input(0)?.to_radians(),
            _ => return None,
        })
    }

    /// Returns the expressions that read this member of the hook's context, such as `delta`.
    pub fn context_reads(&self, member: &str) -> Vec<ExpressionId> {
        let reads = |id: &ExpressionId| {
            matches!(&self[*id].operation, Operation::Member(name) if name == member)
                && self.context_at(*id) == Some(self.text(self[*id].operands[0]))
        };
        self.ids().filter(reads).collect()
    }

    /// Returns the variable that a place such as `(*p).color.a` is a part of.
    pub fn root_of(&self, mut id: ExpressionId) -> ExpressionId {
        use Operation::*;
        while matches!(self[id].operation, Member(_) | Index | Parentheses | Unary("*" | "&")) {
            id = self[id].operands[0];
        }
        id
    }

    /// Returns the field of a struct that a place such as `(*p).color.a` is in, even if it is reached through a pointer
    /// to that field.
    pub fn field_of(&self, mut id: ExpressionId) -> Option<&str> {
        let is_swizzle =
            |name: &str| name.len() <= 4 && ["xyzw", "rgba"].iter().any(|set| name.chars().all(|c| set.contains(c)));
        loop {
            id = match &self[id].operation {
                Operation::Member(name) if !is_swizzle(name) => return Some(name),
                Operation::Member(_) | Operation::Index | Operation::Parentheses | Operation::Unary("*" | "&") => {
                    self[id].operands[0]
                }
                Operation::Name(_) => {
                    *self.inputs.get(id)?.iter().find(|input| self[**input].operation == Operation::Unary("&"))?
                }
                _ => return None,
            };
        }
    }

    /// Returns the field that a statement assigns to, if it does.
    pub fn assigned_field(&self, statement: &Statement) -> Option<&str> {
        let StatementKind::Assignment { target, .. } = statement.kind else { return None };
        self.field_of(target)
    }

    pub fn assignments<'a>(&'a self, field: &'a str) -> impl Iterator<Item = &'a Statement> {
        self.statements().iter().filter(move |statement| self.assigned_field(statement) == Some(field))
    }

    /// Returns `seeds` and the expressions whose values flow into them.
    pub fn upstream(&self, seeds: impl IntoIterator<Item = ExpressionId>) -> Expressions {
        reachable(seeds, |id| self.inputs[id].iter().copied())
    }

    /// Returns `seeds` and the expressions that their values flow into.
    pub fn downstream(&self, seeds: impl IntoIterator<Item = ExpressionId>) -> Expressions {
        reachable(seeds, |id| self.users[id].iter().copied())
    }

    /// Returns the expressions whose values flow into a field of the particle, directly or through other fields.
    pub fn feeding(&self, field: &str) -> Expressions {
        let values = |field| self.assignments(field).map(|statement| statement.value);
        let mut fields = BTreeSet::from([field]);
        reachable(values(field), |id| {
            let other_field = self.field_of(id).filter(|field| fields.insert(field));
            self.inputs[id].iter().copied().chain(other_field.into_iter().flat_map(values)).collect::<Vec<_>>()
        })
    }

    /// Whether an expression is a call of one of the built-in functions that draw random numbers.
    pub fn is_random_call(&self, id: ExpressionId) -> bool {
        ["vfx_random_", "random_", "stratified_", "vfx_hash"].iter().any(|prefix| self.callee(id).starts_with(prefix))
    }

    /// Returns the expressions whose values depend on a random number.
    pub fn random_values(&self) -> Expressions {
        let seeds = self.ids().filter(|id| self.is_random_call(*id));
        self.downstream(seeds.chain(self.context_reads("seed")))
    }

    /// Whether an expression's value depends on a parameter, or on a constant that an artist might tune. Multiples of π
    /// are not such constants.
    pub fn uses_settings(&self, id: ExpressionId) -> bool {
        self.upstream([id]).into_iter().any(|id| match self[id].operation {
            Operation::Name(Binding::Declaration(declaration)) => {
                let name = self.text(id).to_lowercase();
                let is_pi = name.split('_').any(|word| ["pi", "tau", "turn"].contains(&word));
                self.statements()[declaration].function.is_none() && !is_pi
            }
            Operation::Name(_) => self.text(id) == "forgeax_vfx_parameters",
            _ => self.callee(id) == "vfx_parameters",
        })
    }
}
