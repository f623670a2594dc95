//! Makes small edits to the text of a WGSL module, such as adding an import or a line in a hook.

use std::ops::Range;

use crate::effect::{
    cook::{DATA_MODULES, Tokens, ValueType},
    diagnostic::replace_ranges,
    source::printer::indentation,
};

/// The start of the import paths of our own modules.
const LIBRARY: &str = "emberscope::";

/// Returns the bytes of the line that contains `byte`, with its line break.
pub fn line_around(text: &str, byte: usize) -> Range<usize> {
    text[..byte].rfind('\n').map_or(0, |offset| offset + 1)
        ..text[byte..].find('\n').map_or(text.len(), |offset| byte + offset + 1)
}

/// Returns the range of tokens of each import, without the leading `#` and `import`.
fn imports(text: &str, tokens: &Tokens<'_>) -> Vec<Range<usize>> {
    let starts = (2..tokens.code.len())
        .filter(|index| [index - 2, index - 1].map(|index| tokens.code[index].text) == ["#", "import"]);
    let each = starts.map(|start| {
        let line_end = line_around(text, tokens.code[start].offset).end;
        let end = start + tokens.code[start..].partition_point(|token| token.offset < line_end);
        let has_list = tokens.code[start..end].iter().any(|token| token.text == "{");
        start..if has_list { (tokens.body(start).end + 1).min(tokens.code.len()) } else { end }
    });
    each.collect()
}

/// Returns the token of an import that gives something the name `name`.
fn binding(tokens: &Tokens<'_>, import: &Range<usize>, name: &str) -> Option<usize> {
    let is_named = |word: &str| match word.strip_suffix("::") {
        // Taking items from a data interface imports the interface itself.
        Some(module) => module.strip_prefix(DATA_MODULES) == Some(name),
        None => word.rsplit("::").next() == Some(name),
    };
    import.clone().find(|&index| is_named(tokens.text(index)) && tokens.text(index + 1) != "as")
}

/// Returns the text replacement that imports `item` from `module`, or `None` if it is imported already.
pub fn import(text: &str, module: &str, item: &str) -> Option<(Range<usize>, String)> {
    let tokens = Tokens::of(text);
    let (all, is_data) = (imports(text, &tokens), module.starts_with(DATA_MODULES));
    let wanted = if is_data { module.rsplit("::").next()? } else { item };
    if all.iter().any(|import| binding(&tokens, import, wanted).is_some()) {
        return None;
    }
    let list = all.iter().find(|import| tokens.code[import.start].text == format!("{module}::") && import.len() > 3);
    if let Some(list) = list.map(|list| &tokens.code[list.start + 2..list.end - 1]) {
        // The item goes before the first that sorts after it, which keeps a sorted list sorted.
        let is_flat = list.iter().all(|token| token.text != "as" && !token.text.contains("::"));
        if let Some(next) = list.iter().find(|token| is_flat && token.is_word() && token.text > item) {
            return Some((next.offset..next.offset, format!("{item}, ")));
        }
        let last = list.iter().rfind(|token| token.text != ",")?.range().end;
        return Some((last..last, format!(", {item}")));
    }
    let sorts_after = |import: &&Range<usize>| {
        let path = tokens.text(import.start);
        module.starts_with(LIBRARY) && path.starts_with(LIBRARY) && path > module
    };
    let next = all.iter().find(sorts_after).filter(|_| !text.contains("#if"));
    let after_last = || all.last().map_or(0, |last| line_around(text, tokens.code[last.end - 1].offset).end);
    let offset = next.map_or_else(after_last, |next| line_around(text, tokens.code[next.start].offset).start);
    let path = match (is_data, wanted) {
        // ForgeaX samples water only with all three of its interfaces.
        (true, "water_displacement") => format!("{DATA_MODULES}{{water_displacement, water_hull, water_config}}"),
        (true, _) => module.to_owned(),
        (false, _) => format!("{module}::{{{item}}}"),
    };
    Some((
        offset..offset,
        format!("{}#import {path}\n", if offset > 0 && !text[..offset].ends_with('\n') { "\n" } else { "" }),
    ))
}

pub fn with_import(text: &str, module: &str, item: &str) -> String {
    replace_ranges(text, import(text, module, item))
}

/// Removes the import of `name`: its whole directive, or its place in a list. A nested list is left as it is.
pub fn without_import(text: &str, name: &str) -> String {
    let tokens = Tokens::of(text);
    let removed = imports(text, &tokens).into_iter().find_map(|import| {
        let index = binding(&tokens, &import, name)?;
        let words = tokens.code[import.clone()].iter().filter(|token| token.is_word() && !token.text.ends_with("::"));
        let range_of = |index: usize| tokens.code[index].range();
        match (tokens.text(index - 1), tokens.text(index + 1)) {
            _ if words.count() == 1 => Some(
                line_around(text, range_of(import.start).start).start
                    ..line_around(text, range_of(import.end - 1).start).end,
            ),
            (",", "," | "}") => Some(range_of(index - 1).start..range_of(index).end),
            ("{", ",") if tokens.text(index + 2) != "}" => Some(range_of(index).start..range_of(index + 2).start),
            _ => None,
        }
    });
    replace_ranges(text, removed.map(|range| (range, String::new())))
}

/// Puts a declaration below the module's imports, with an empty line above it.
pub fn with_declaration(text: &str, declaration: &str) -> Option<String> {
    let tokens = Tokens::of(text);
    let end = line_around(text, tokens.code[imports(text, &tokens).last()?.end - 1].offset).end;
    Some(replace_ranges(text, [(end..end, format!("\n{declaration}\n"))]))
}

/// Adds a member and its default to the module's `VfxParameters`, which is created if need be.
pub fn with_parameter(text: &str, name: &str, ty: ValueType, default: &[f64]) -> Option<String> {
    let tokens = Tokens::of(text);
    let numbers = default.iter().map(|number| (*number as f32).to_string()).collect::<Vec<_>>().join(", ");
    let value = if default.len() == 1 { numbers } else { format!("{ty}({numbers})") };
    let (annotation, member) = (format!("// forgeax-vfx-default {name} = {value}\n"), format!("\n    {name}: {ty},"));
    let Some(declared) = tokens.declaration("struct", "VfxParameters") else {
        return with_declaration(text, &format!("{annotation}struct VfxParameters {{{member}\n}}"));
    };
    let last = tokens.code[tokens.body(declared).end - 1];
    let start = line_around(text, tokens.code[declared].offset).start;
    let end = text[..tokens.code.get(tokens.body(declared).end)?.offset].trim_end().len();
    let comma = (last.text != ",").then(|| (last.range().end..last.range().end, ",".to_owned()));
    Some(replace_ranges(text, comma.into_iter().chain([(start..start, annotation), (end..end, member)])))
}

/// Removes the lines that consist only of an import of `module` or a call of `function`.
pub fn without_use(text: &str, module: &str, function: &str) -> String {
    let is_use = |line: &str| {
        line == format!("#import {module}") || line.starts_with(&format!("{function}(")) && line.ends_with(");")
    };
    text.split_inclusive('\n').filter(|line| !is_use(line.trim())).collect()
}

/// The `vfx_spawn` or `vfx_update` function of a module.
pub struct Hook<'a> {
    text: &'a str,
    /// The name of the hook's first parameter. `particle` is the name of the second.
    pub context: &'a str,
    pub particle: &'a str,
    context_range: Range<usize>,
    /// The byte range between the function's braces.
    body: Range<usize>,
}

impl<'a> Hook<'a> {
    pub fn find(text: &'a str, name: &str) -> Option<Self> {
        let tokens = Tokens::of(text);
        let index = tokens.declaration("fn", name)?;
        let (parameters, body) = (tokens.arguments(index + 1)?.0, tokens.body(index));
        let [context, particle] = [parameters.first()?, parameters.get(1)?].map(|range| tokens.code[range.start]);
        let body = tokens.code[body.start - 1].range().end..tokens.code.get(body.end)?.offset;
        Some(Self { text, context: context.text, particle: particle.text, context_range: context.range(), body })
    }

    /// Puts a line break and the body's indentation before each of `lines`.
    fn indented(&self, lines: &str) -> String {
        let sample = self.text[self.body.clone()].lines().skip(1).find(|line| !line.trim().is_empty());
        let margin = sample.map_or("    ", indentation);
        lines.lines().map(|line| format!("\n{margin}{line}")).collect()
    }

    /// Returns the text replacement that inserts `lines` at the start of the body, even if that is on one line.
    fn opening(&self, lines: &str) -> (Range<usize>, String) {
        let is_spread = self.text[self.body.clone()].trim_start_matches([' ', '\t']).starts_with('\n');
        (self.body.start..self.body.start, self.indented(lines) + if is_spread { "" } else { "\n" })
    }

    pub fn starting_with(&self, lines: &str) -> String {
        replace_ranges(self.text, [self.opening(lines)])
    }

    pub fn ending_with(&self, lines: &str) -> String {
        let end = self.text[..self.body.end].trim_end().len();
        replace_ranges(self.text, [(end..self.body.end, self.indented(lines) + "\n")])
    }

    /// Returns the module with `salt` added to this hook's seed, which changes every random number that it draws.
    pub fn reseeded(&self, salt: u32) -> String {
        const MARK: &str = "u; // Gives this copy randoms of its own.";
        if let Some(end) = self.text[self.body.clone()].find(MARK).map(|offset| self.body.start + offset) {
            let start = self.text[..end].trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
            return replace_ranges(self.text, [(start..end, format!("{salt:#x}"))]);
        }
        let name = self.context;
        let opening = self.opening(&format!("var {name} = shared_{name};\n{name}.seed += {salt:#x}{MARK}"));
        replace_ranges(self.text, [(self.context_range.clone(), format!("shared_{name}")), opening])
    }
}
