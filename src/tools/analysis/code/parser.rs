//! Parses the author's WGSL into a [`Tree`]. The text has compiled already, so what is not understood is skipped.

use std::sync::Arc;

use super::tree::*;
use crate::effect::{
    cook::{Program, Tokens},
    diagnostic::{SourceFile, Span},
};

/// The binary operators, from those that bind least tightly to those that bind most.
const PRECEDENCE: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
/// The operators of several characters, which the tokenizer splits. Longer ones come first.
const LONG_OPERATORS: [&str; 20] = [
    "<<=", ">>=", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=",
    "^=",
];
/// An expression that is nested more deeply than this is skipped, so that parsing it cannot overflow the stack.
const MAX_DEPTH: usize = 64;

/// One of the author's files.
struct Module<'a> {
    file: &'a Arc<SourceFile>,
    tokens: Tokens<'a>,
}

/// Where a function is declared.
#[derive(Clone, Copy, PartialEq)]
struct FunctionSource {
    module: usize,
    /// The index of the token with its name.
    name: usize,
}

/// A name that is in scope.
struct Declared<'a> {
    name: &'a str,
    binding: Binding,
    module: usize,
}

/// A block whose closing brace has not been reached.
struct Block {
    /// The number of names that were in scope before the block.
    outer_names: usize,
    guards: Vec<ExpressionId>,
}

struct Parser<'a> {
    program: &'a Program,
    modules: &'a [Module<'a>],
    tree: Tree,
    /// For each function of the tree, where it is declared.
    sources: Vec<FunctionSource>,
    names: Vec<Declared<'a>>,
    blocks: Vec<Block>,
    function: Option<FunctionId>,
    module: usize,
    /// The index of the next token.
    position: usize,
    depth: usize,
}

/// Parses the functions named `roots`, and all of the author's functions that they call.
pub fn parse(program: &Program, roots: &[&str]) -> Tree {
    let files = [&program.span.file].into_iter().chain(program.shared_modules());
    let modules: Vec<_> = files.map(|file| Module { file, tokens: Tokens::of(&file.text) }).collect();
    let mut parser = Parser {
        program,
        modules: &modules,
        tree: Tree::default(),
        sources: Vec::new(),
        names: Vec::new(),
        blocks: Vec::new(),
        function: None,
        module: 0,
        position: 0,
        depth: 0,
    };
    for (index, module) in modules.iter().enumerate().rev() {
        for item in
            module.tokens.items().iter().filter(|item| matches!(module.tokens.text(item.keyword), "const" | "var"))
        {
            (parser.module, parser.position) = (index, item.keyword);
            parser.statement(None);
        }
    }
    roots.iter().for_each(|root| _ = parser.authored_function(root));
    // The list grows while it is walked, as calls are met.
    let mut function = 0;
    while function < parser.sources.len() {
        parser.function_body(function);
        function += 1;
    }
    parser.tree
}

impl<'a> Parser<'a> {
    fn tokens(&self) -> &'a Tokens<'a> {
        &self.modules[self.module].tokens
    }

    fn peek(&self) -> &'a str {
        self.tokens().text(self.position)
    }

    /// Returns the next token, joined with those after it if they form one operator.
    fn peek_operator(&self) -> &'a str {
        let offset = self.tokens().code.get(self.position).map_or(usize::MAX, |token| token.offset);
        let rest = self.modules[self.module].file.text.get(offset..).unwrap_or_default();
        LONG_OPERATORS.into_iter().find(|operator| rest.starts_with(operator)).unwrap_or(self.peek())
    }

    fn accept(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.position += usize::from(is_next);
        is_next
    }

    fn skip_to(&mut self, stops: &[&str]) {
        while !self.peek().is_empty() && !stops.contains(&self.peek()) {
            self.position += 1;
        }
    }

    /// Returns the span from the token `start` to the last one that was consumed.
    fn span_from(&self, start: usize) -> Span {
        let code = &self.tokens().code;
        self.modules[self.module].file.span(code[start].offset..code[self.position - 1].range().end)
    }

    /// Returns the name under which `word` is declared, and whether it is declared in another of the author's files.
    fn own_name(&self, word: &str) -> (String, bool) {
        let path = self.program.imported_path(self.modules[self.module].file, word);
        let is_shared = path.contains("::") && !path.starts_with("emberscope::") && !path.starts_with("forgeax_vfx::");
        (path.rsplit("::").next().unwrap_or_default().to_owned(), is_shared)
    }

    /// Finds the author's function that `word` names, and adds it to the tree if it is new.
    fn authored_function(&mut self, word: &str) -> Option<FunctionId> {
        let (name, is_shared) = self.own_name(word);
        let mut modules = (0..self.modules.len()).filter(|module| (*module != self.module) == is_shared);
        let name = if is_shared { &name } else { word };
        let source = modules.find_map(|module| {
            Some(FunctionSource { module, name: self.modules[module].tokens.declaration("fn", name)? })
        })?;
        self.sources.iter().position(|known| *known == source).or_else(|| {
            let Module { file, tokens } = &self.modules[source.module];
            let parameters_start = tokens.code.get(source.name + 1).map_or(0, |bracket| bracket.range().end);
            let body = tokens.body(source.name).start;
            let context_type = (source.name..body).find(|index| tokens.text(*index).ends_with("Context"));
            self.tree.functions.push(Function {
                context: context_type.map(|index| tokens.text(index - 2).to_owned()),
                parameters_start: file.span(parameters_start..parameters_start),
                returns_scalar: tokens.text(body - 2) == "f32",
            });
            self.sources.push(source);
            Some(self.sources.len() - 1)
        })
    }

    fn function_body(&mut self, function: FunctionId) {
        let FunctionSource { module, name } = self.sources[function];
        let (tokens, module_names) = (&self.modules[module].tokens, self.names.len());
        let body = tokens.body(name);
        let parameters = (name..body.start).filter(|index| tokens.text(index + 1) == ":").enumerate();
        self.names.extend(parameters.map(|(index, token)| Declared {
            name: tokens.text(token),
            binding: Binding::Parameter { function, index },
            module,
        }));
        self.function = Some(function);
        self.module = module;
        self.position = body.start;
        // These are the conditions of the next block. An `else` also depends on those of the block before it.
        let (mut guards, mut closed_guards) = (Vec::new(), Vec::new());
        while self.position < body.end {
            let start = self.position;
            self.position += 1;
            match tokens.text(start) {
                "{" => self.blocks.push(Block { outer_names: self.names.len(), guards: std::mem::take(&mut guards) }),
                "}" => {
                    if let Some(block) = self.blocks.pop() {
                        self.names.truncate(block.outer_names);
                        closed_guards = block.guards;
                    }
                }
                "else" => guards = std::mem::take(&mut closed_guards),
                "if" | "while" | "switch" => guards.extend(self.statement(Some(StatementKind::Condition))),
                "case" | "default" => self.skip_to(&["{"]),
                "for" => self.position += 1,
                "#" => self.position += if self.peek().starts_with("if") { 2 } else { 1 },
                "loop" | "continuing" | "break" | "continue" => {}
                _ => {
                    self.position = start;
                    self.statement(None);
                    self.position = self.position.max(start + 1);
                }
            }
        }
        self.names.truncate(module_names);
    }

    /// Parses one statement without a block, and returns its value. Without a `kind`, its first token decides.
    fn statement(&mut self, kind: Option<StatementKind>) -> Option<ExpressionId> {
        let (start, first_expression) = (self.position, self.tree.expressions.len());
        let parsed = match kind {
            Some(kind) => self.expression(0).map(|value| (kind, value)),
            None => self.simple_statement(),
        };
        let Some((kind, value)) = parsed else {
            self.tree.expressions.truncate(first_expression);
            return None;
        };
        self.accept(";");
        self.tree.statements.push(Statement {
            kind,
            value,
            expressions: first_expression..self.tree.expressions.len(),
            guards: self.blocks.iter().flat_map(|block| block.guards.clone()).collect(),
            function: self.function,
            span: self.span_from(start),
        });
        Some(value)
    }

    fn simple_statement(&mut self) -> Option<(StatementKind, ExpressionId)> {
        let start = self.position;
        if matches!(self.peek(), "let" | "var" | "const") {
            let name = self.tokens().text(self.tokens().declared_name(start));
            self.skip_to(&["=", ";"]);
            let value = match self.accept("=") {
                true => self.expression(0)?,
                false => self.add(Operation::Name(Binding::Unknown), Vec::new(), start),
            };
            let binding = Binding::Declaration(self.tree.statements.len());
            self.names.push(Declared { name, binding, module: self.module });
            return Some((StatementKind::Declaration { is_mutable: self.tokens().text(start) == "var" }, value));
        }
        if self.accept("return") {
            return Some((StatementKind::Return, self.expression(0)?));
        }
        let target = self.expression(0)?;
        let Some(written) = self.peek_operator().strip_suffix('=') else { return Some((StatementKind::Call, target)) };
        let operator = PRECEDENCE.into_iter().flatten().find(|operator| **operator == written).unwrap_or(&"");
        self.position += written.len() + 1;
        Some((StatementKind::Assignment { target, operator }, self.expression(0)?))
    }

    fn add(&mut self, operation: Operation, operands: Vec<ExpressionId>, start: usize) -> ExpressionId {
        let id = self.tree.expressions.len();
        operands.iter().for_each(|operand| self.tree.expressions[*operand].parent = Some(id));
        let (statement, span) = (self.tree.statements.len(), self.span_from(start));
        self.tree.expressions.push(Expression { operation, operands, parent: None, statement, span });
        id
    }

    /// Parses an expression whose binary operators are at `min_level` of [`PRECEDENCE`] or above.
    fn expression(&mut self, min_level: usize) -> Option<ExpressionId> {
        let start = self.position;
        let mut left = self.unary()?;
        while let Some((level, operator)) = (min_level..PRECEDENCE.len()).find_map(|level| {
            Some((level, *PRECEDENCE[level].iter().find(|operator| **operator == self.peek_operator())?))
        }) {
            self.position += operator.len();
            let right = self.expression(level + 1)?;
            left = self.add(Operation::Binary(operator), vec![left, right], start);
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<ExpressionId> {
        let start = self.position;
        self.depth += 1;
        let parsed = match ["-", "!", "~", "*", "&"].into_iter().find(|operator| self.accept(operator)) {
            _ if self.depth > MAX_DEPTH => None,
            Some(operator) => self.unary().map(|operand| self.add(Operation::Unary(operator), vec![operand], start)),
            None => self.postfix(),
        };
        self.depth -= 1;
        parsed
    }

    fn postfix(&mut self) -> Option<ExpressionId> {
        let start = self.position;
        let mut value = self.primary()?;
        loop {
            if self.accept(".") {
                let member = self.tokens().code.get(self.position)?.text.to_owned();
                self.position += 1;
                value = self.add(Operation::Member(member), vec![value], start);
            } else if self.accept("[") {
                let index = self.expression(0).filter(|_| self.accept("]"))?;
                value = self.add(Operation::Index, vec![value, index], start);
            } else {
                return Some(value);
            }
        }
    }

    fn primary(&mut self) -> Option<ExpressionId> {
        let start = self.position;
        if self.accept("(") {
            let inner = self.expression(0).filter(|_| self.accept(")"))?;
            return Some(self.add(Operation::Parentheses, vec![inner], start));
        }
        let token = self.tokens().code.get(start).filter(|token| token.is_number() || token.is_word())?;
        self.position += 1;
        if token.is_number() {
            return Some(self.add(Operation::Number, Vec::new(), start));
        }
        let binding = self.binding(token.text);
        let is_generic = ["vec", "mat", "array", "bitcast"].iter().any(|prefix| token.text.starts_with(prefix));
        if is_generic && binding == Binding::Unknown && self.peek() == "<" {
            self.skip_to(&["("]);
        }
        if !self.accept("(") {
            return Some(self.add(Operation::Name(binding), Vec::new(), start));
        }
        let mut arguments = Vec::new();
        while !self.accept(")") {
            arguments.push(self.expression(0)?);
            self.accept(",");
        }
        let call = Operation::Call { name: self.own_name(token.text).0, function: self.authored_function(token.text) };
        Some(self.add(call, arguments, start))
    }

    fn binding(&self, word: &str) -> Binding {
        let mut names = self.names.iter().rev();
        let own = names.clone().find(|declared| declared.module == self.module && declared.name == word);
        let imported = || {
            let (name, is_shared) = self.own_name(word);
            names.find(|declared| is_shared && declared.module != self.module && declared.name == name)
        };
        own.or_else(imported).map_or(Binding::Unknown, |declared| declared.binding)
    }
}
