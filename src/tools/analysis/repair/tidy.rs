//! Finishes an edit of WGSL as a careful person would: imports what it has begun to use, and removes what it has
//! stopped using.

use std::ops::Range;

use crate::{
    edit::{with_import, without_import},
    effect::{
        cook::{Tokens, library_text},
        diagnostic::replace_ranges,
    },
};

const SAMPLE_MODULE: &str = "emberscope::sample";
const PRELUDE: &str = "forgeax_vfx::prelude";

/// Tidies `after`, which is an edit of `before` that names library functions by their full paths.
pub fn tidied(before: &str, after: String) -> String {
    let mut text = with_short_names(before, after);
    let unused_before: Vec<_> = unused_declarations(before).into_iter().map(|unused| unused.name).collect();
    while let Some(unused) = unused_declarations(&text).into_iter().find(|unused| !unused_before.contains(&unused.name))
    {
        text = replace_ranges(&text, [(with_its_line(&text, unused.range), String::new())]);
    }
    let idle_before = unused_imports(before);
    let newly_idle = unused_imports(&text).into_iter().filter(|name| !idle_before.contains(name));
    newly_idle.fold(text.clone(), |text, name| without_import(&text, name))
}

fn has_word(text: &str, word: &str) -> bool {
    Tokens::of(text).code.iter().any(|token| token.text == word)
}

/// Replaces the full paths that the edit has added by the functions' names, wherever those names are free.
fn with_short_names(before: &str, mut text: String) -> String {
    let added = |text: &str| {
        let paths = Tokens::of(text).code.into_iter().filter_map(|token| token.text.rsplit_once("::"));
        let mut paths = paths.filter(|(module, name)| [SAMPLE_MODULE, PRELUDE].contains(module) && !name.is_empty());
        let is_free =
            |module: &str, name: &str| !has_word(text, name) && !before.contains(&format!("{module}::{name}"));
        paths.find(|(module, name)| is_free(module, name)).map(|(module, name)| (module.to_owned(), name.to_owned()))
    };
    while let Some((module, name)) = added(&text) {
        text = text.replace(&format!("{module}::{name}("), &format!("{name}("));
        // ForgeaX has none of Emberscope's modules, so a module that imports none gets a copy and stays portable.
        text = match module == PRELUDE || before.contains("emberscope::") {
            true => with_import(&text, &module, &name),
            false => with_copy(&text, &name),
        };
    }
    text
}

/// Copies a function of the sampling library, with its comment, to before the module's first function. The copy calls
/// other functions by their full paths.
fn with_copy(text: &str, name: &str) -> String {
    let library = library_text(SAMPLE_MODULE);
    let (library_tokens, tokens) = (Tokens::of(library), Tokens::of(text));
    let item = library_tokens.items().into_iter().find(|item| library_tokens.text(item.name) == name);
    let first_function = tokens.items().into_iter().find(|item| tokens.text(item.keyword) == "fn");
    let Some((item, first_function)) = item.zip(first_function) else { return text.to_owned() };
    let start = start_of_comment_above(library, library_tokens.code[item.keyword].offset);
    let calls = library_tokens.code[item.name + 1..item.last].iter().filter_map(|token| {
        let is_sampler = library_tokens.declaration("fn", token.text).is_some();
        let module = if is_sampler { SAMPLE_MODULE } else { token.text.starts_with("vfx_").then_some(PRELUDE)? };
        let offset = token.offset - start;
        (!has_word(text, token.text)).then(|| (offset..offset, format!("{module}::")))
    });
    let copy = replace_ranges(&library[start..library_tokens.code[item.last].range().end], calls);
    let offset = start_of_comment_above(text, tokens.code[first_function.keyword].offset);
    replace_ranges(text, [(offset..offset, copy + "\n\n")])
}

/// Returns where the comment lines directly above the line at `offset` begin, or `offset` if there are none.
fn start_of_comment_above(text: &str, offset: usize) -> usize {
    let comments = text[..offset].split_inclusive('\n').rev().take_while(|line| line.starts_with("//"));
    offset - comments.map(str::len).sum::<usize>()
}

/// A declaration that nothing refers to.
struct Unused {
    /// The declared name, after that of the function which it is in.
    name: String,
    /// The bytes that go when it is removed.
    range: Range<usize>,
}

fn unused_declarations(text: &str) -> Vec<Unused> {
    let tokens = Tokens::of(text);
    let is_unused = |name: usize, scope: Range<usize>| {
        !scope.into_iter().any(|other| {
            other != name && tokens.text(other) == tokens.text(name) && tokens.text(other.wrapping_sub(1)) != "."
        })
    };
    let bytes = |first: usize, last: usize| tokens.code[first].offset..tokens.code[last].range().end;
    let everywhere = || 0..tokens.code.len();
    // Other files may use the items of a shared module.
    let is_shared = has_word(text, "define_import_path");
    let mut unused = Vec::new();
    for item in tokens.items() {
        let item_name = tokens.text(item.name);
        let is_function = tokens.text(item.keyword) == "fn";
        if !is_shared && (is_function || tokens.text(item.keyword) == "const") && is_unused(item.name, everywhere()) {
            let range = bytes(item.keyword, item.last);
            let start = if is_function { start_of_comment_above(text, range.start) } else { range.start };
            unused.push(Unused { name: item_name.to_owned(), range: start..range.end });
        }
        for keyword in (item.name..item.last).filter(|index| matches!(tokens.text(*index), "let" | "var" | "const")) {
            let end = (keyword..item.last).find(|index| tokens.text(*index) == ";").unwrap_or(keyword);
            if is_unused(keyword + 1, end..item.last) {
                let name = format!("{item_name} {}", tokens.text(keyword + 1));
                unused.push(Unused { name, range: bytes(keyword, end) });
            }
        }
    }
    unused
}

/// Returns the names that a module imports and does not use.
fn unused_imports(text: &str) -> Vec<&str> {
    let tokens = Tokens::of(text);
    let hashes =
        (0..tokens.code.len()).filter(|index| tokens.text(*index) == "#" && tokens.text(index + 1) == "import");
    // Importing a data interface has an effect even if none of its names is used.
    let plain = hashes.filter(|hash| !tokens.text(hash + 2).starts_with("forgeax_vfx::data"));
    let items =
        plain.flat_map(|hash| if tokens.text(hash + 3) == "{" { tokens.body(hash) } else { hash + 2..hash + 3 });
    let unused = items.filter(|item| tokens.code[*item].is_word()).filter_map(|item| {
        let name = tokens.text(item).rsplit("::").next()?;
        let is_use = |(index, token): (usize, &str)| index != item && token.split("::").next() == Some(name);
        (!tokens.code.iter().map(|token| token.text).enumerate().any(is_use)).then_some(name)
    });
    unused.collect()
}

/// Extends a range to its whole lines if only a comment shares them, and otherwise over the spaces after a statement.
fn with_its_line(text: &str, range: Range<usize>) -> Range<usize> {
    let line_start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
    let rest = text[range.end..].split_inclusive('\n').next().unwrap_or_default();
    let ends_line = rest.trim().is_empty() || rest.trim_start().starts_with("//");
    if ends_line && text[line_start..range.start].trim().is_empty() {
        let end = range.end + rest.len();
        let is_between_blank_lines = text[..line_start].ends_with("\n\n") && text[end..].starts_with('\n');
        line_start..end + usize::from(is_between_blank_lines)
    } else if ends_line {
        text[..range.start].trim_end_matches(' ').len()..range.end
    } else {
        range.start..range.end + rest.len() - rest.trim_start().len()
    }
}
