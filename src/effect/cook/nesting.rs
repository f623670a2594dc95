//! Refuses WGSL that is nested so deeply that it would overflow the compiler's stack.

use std::sync::Arc;

use super::tokens::Tokens;
use crate::effect::{
    diagnostic::{Result, SourceFile},
    source::limits,
};

/// Checks the depth of brackets and the length of operator chains. The compiler recurses once for each open bracket
/// and once for each operator of a chain.
pub fn check_depth(file: &Arc<SourceFile>, tokens: &Tokens<'_>) -> Result<()> {
    // `chains` has the length of the current operator chain inside each open bracket, and `total` is their sum.
    let mut chains = vec![0];
    let mut total = 0;
    for (index, token) in tokens.code.iter().enumerate() {
        if matches!(token.text, ")" | "]" | "}") && chains.len() > 1 {
            total -= chains.pop().unwrap_or(0);
        }
        let top = chains.len() - 1;
        let continues = tokens.code.get(index + 1).is_some_and(|next| next.text == "else");
        match token.text {
            ";" | "," | "}" if !continues => total -= std::mem::take(&mut chains[top]),
            "else" | "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" | "<" | ">" | "=" | "." | "[" => {
                chains[top] += 1;
                total += 1;
            }
            _ => {}
        }
        if matches!(token.text, "(" | "[" | "{") {
            chains.push(0);
        }
        if chains.len() > limits::NESTING_DEPTH.max || total > limits::CHAIN_LENGTH.max {
            let span = file.span(token.range());
            limits::NESTING_DEPTH.check(chains.len() - 1, &span)?;
            limits::CHAIN_LENGTH.check(total, &span)?;
        }
    }
    Ok(())
}
