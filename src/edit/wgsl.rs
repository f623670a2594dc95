//! Makes small edits to the text of a WGSL module, such as adding an import or a line in a hook.

use std::ops::Range;

use crate::effect::{
    cook::{DATA_MODULES, Tokens},
    diagnostic::replace_ranges,
    source::printer::indentation,
};

fn line_around(text: &str, byte: usize) -> Range<usize> {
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

/// Returns the text replacement that imports `item` from `module`, or `None` if it is imported already.
pub fn import(text: &str, module: &str, item: &str) -> Option<(Range<usize>, String)> {
    let tokens = Tokens::of(text);
    let (all, is_data) = (imports(text, &tokens), module.starts_with(DATA_MODULES));
    let wanted = if is_data { module.rsplit("::").next()? } else { item };
    let mut words = all.iter().flat_map(|range| &tokens.code[range.clone()]);
    if words.any(|word| word.text.trim_end_matches(':').rsplit("::").next() == Some(wanted)) {
        return None;
    }
    let list = all.iter().find(|import| tokens.code[import.start].text == format!("{module}::") && import.len() > 3);
    if let Some(list) = list.map(|list| &tokens.code[list.start + 2..list.end - 1]) {
        let last = list.iter().rfind(|token| token.is_word())?.range().end;
        return Some((last..last, format!(", {item}")));
    }
    let offset = all.last().map_or(0, |last| line_around(text, tokens.code[last.end - 1].offset).end);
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
