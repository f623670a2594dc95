//! Edits the behaviour stack of a module's text, as the Tweak panel does.

use std::sync::Arc;

use crate::edit::stack::{Catalog, HookKind, Stack, StackEdit, Value};

/// A module with two empty hooks.
pub const BARE: &str = "#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
}
";

pub fn read(text: &str) -> Stack {
    Stack::read(text, Catalog::library()).expect("the module has both hooks")
}

/// Returns the module with these blocks of the library added, each to the hook that it is for.
pub fn with_blocks(text: &str, functions: &[&str]) -> String {
    functions.iter().fold(text.to_owned(), |text, function| {
        let block = Arc::clone(Catalog::library().named(function).expect(function));
        read(&text).edited(block.hook.unwrap_or(HookKind::Spawn), &StackEdit::Add { block, channel: 0 }).unwrap()
    })
}

/// Finds the first call of a block, and returns its hook and its index there.
pub fn locate(stack: &Stack, function: &str) -> (HookKind, usize) {
    let found = [HookKind::Spawn, HookKind::Update].into_iter().find_map(|hook| {
        let mut entries = stack.entries(hook).iter();
        Some((hook, entries.position(|entry| entry.block().is_some_and(|block| block.function == function))?))
    });
    found.expect(function)
}

/// Returns the module after the edit that `edit` makes for the first call of a block.
pub fn edit_block(text: &str, function: &str, edit: impl FnOnce(usize) -> StackEdit) -> String {
    let stack = read(text);
    let (hook, entry) = locate(&stack, function);
    stack.edited(hook, &edit(entry)).unwrap()
}

pub fn with_input(text: &str, function: &str, name: &str, value: Value) -> String {
    let position = Catalog::library().named(function).unwrap().input_position(|input| input.name == name).expect(name);
    edit_block(text, function, |entry| StackEdit::SetInput { entry, position, value })
}
