//! The syntax tree of an author's WGSL. Unlike naga's IR, it keeps the text as it was written, so it can be edited.

use std::ops::Range;

use crate::effect::diagnostic::Span;

/// An index into the list of all expressions. An expression comes after its operands.
pub type ExpressionId = usize;
/// An index into the list of all statements.
pub type StatementId = usize;
/// An index into the list of all functions.
pub type FunctionId = usize;

/// What a name in an expression refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A `let`, `var` or `const`, in a function or in the module.
    Declaration(StatementId),
    Parameter {
        function: FunctionId,
        index: usize,
    },
    /// Something that is imported or built in.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Number,
    Name(Binding),
    /// A call or a constructor. `name` is the function's own name, whatever it was imported as, and has no path or
    /// type arguments. `function` is set if the author wrote the function.
    Call {
        name: String,
        function: Option<FunctionId>,
    },
    /// A field of a struct, or a swizzle.
    Member(String),
    Index,
    Unary(&'static str),
    Binary(&'static str),
    Parentheses,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub operation: Operation,
    pub operands: Vec<ExpressionId>,
    pub parent: Option<ExpressionId>,
    pub statement: StatementId,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatementKind {
    Declaration {
        is_mutable: bool,
    },
    /// `operator` is empty for `=`, and is `*` for `*=`.
    Assignment {
        target: ExpressionId,
        operator: &'static str,
    },
    Call,
    Return,
    /// The condition of an `if`, a loop or a `switch`.
    Condition,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// The expression that is declared, assigned, called, returned or tested.
    pub value: ExpressionId,
    /// All of the statement's expressions.
    pub expressions: Range<ExpressionId>,
    /// The conditions of the blocks around the statement.
    pub guards: Vec<ExpressionId>,
    /// `None` for a declaration in the module.
    pub function: Option<FunctionId>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// The name of the parameter that is a spawn or update context, if there is one.
    pub context: Option<String>,
    pub returns_scalar: bool,
    /// An empty span where the first parameter begins.
    pub parameters_start: Span,
}

/// The functions that one hook can reach, and the declarations of their modules.
#[derive(Default)]
pub struct Tree {
    pub expressions: Vec<Expression>,
    pub statements: Vec<Statement>,
    pub functions: Vec<Function>,
}
