//! A WGSL tokenizer, for the checks and edits that must happen before a compiler sees the source.

use std::ops::Range;

/// A word (including any `::` in it), a number, or one other character.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// The byte offset of the token in the source.
    pub offset: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c == '_' || c.is_alphabetic())
    }

    pub fn is_number(&self) -> bool {
        starts_number(self.text)
    }
}

/// A module-scope declaration. Each field is the index of a token.
pub struct Item {
    pub keyword: usize,
    pub name: usize,
    /// The declaration's closing `;` or `}`.
    pub last: usize,
}

/// A module-scope `const`. Each field is a token index or a range of them.
pub struct Constant {
    pub name: usize,
    /// The tokens of the type, which are empty if the type is inferred.
    pub ty: Range<usize>,
    pub value: Range<usize>,
}

/// The tokens of one source text, with code and comments in separate lists.
#[derive(Default)]
pub struct Tokens<'a> {
    pub code: Vec<Token<'a>>,
    /// The text of each comment line, without the comment marks and the spaces around it.
    pub comments: Vec<Token<'a>>,
    /// The byte offset of a block comment that is never closed.
    pub unclosed_comment: Option<usize>,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut tokens = Self::default();
        let mut offset = 0;
        while let Some(first) = text[offset..].chars().next() {
            let rest = &text[offset..];
            let length = if first.is_whitespace() {
                first.len_utf8()
            } else if rest.starts_with("//") {
                let line = rest.split('\n').next().unwrap_or(rest);
                tokens.add_comment(line, offset, &['/', '!']);
                line.len()
            } else if rest.starts_with("/*") {
                let length = block_comment_length(rest);
                tokens.unclosed_comment = length.is_none().then_some(offset);
                let mut line_start = offset + 2;
                for line in length.map_or("", |length| &rest[2..length - 2]).split_inclusive('\n') {
                    tokens.add_comment(line, line_start, &['*', '!']);
                    line_start += line.len();
                }
                length.unwrap_or(rest.len())
            } else {
                let length = token_length(rest, first);
                tokens.code.push(Token { text: &rest[..length], offset });
                length
            };
            offset += length;
        }
        tokens
    }

    /// Records one comment line, which starts at the byte `offset` and may begin with a run of `marks`.
    fn add_comment(&mut self, line: &'a str, offset: usize, marks: &[char]) {
        let content = line.trim_start().trim_start_matches(marks).trim_start();
        let text = content.trim_end().trim_end_matches('*').trim_end();
        self.comments.push(Token { text, offset: offset + line.len() - content.len() });
    }

    /// Returns the index of the name that the keyword at index `keyword` declares. An address space may stand
    /// between them.
    pub fn declared_name(&self, keyword: usize) -> usize {
        let has_address_space = self.text(keyword + 1) == "<";
        (keyword..self.code.len()).take(8).find(|&next| has_address_space && self.text(next) == ">").unwrap_or(keyword)
            + 1
    }

    /// Returns the text of a token, or an empty string if `index` is past the end.
    pub fn text(&self, index: usize) -> &'a str {
        self.code.get(index).map_or("", |token| token.text)
    }

    /// Returns the bytes that a range of tokens covers, which must not be empty.
    pub fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        self.code[tokens.start].offset..self.code[tokens.end - 1].range().end
    }

    /// Returns the bytes between a token and the one before it, which hold only spaces and comments.
    pub fn gap_before(&self, index: usize) -> Option<Range<usize>> {
        Some(self.code.get(index.checked_sub(1)?)?.range().end..self.code.get(index)?.offset)
    }

    /// The indices of the names that follow `keyword`, as in `fn NAME` or `struct NAME`.
    pub fn declared(&self, keyword: &'a str) -> impl Iterator<Item = usize> {
        (1..self.code.len()).filter(move |&index| self.code[index - 1].text == keyword && self.code[index].is_word())
    }

    /// The index of the name of the first `keyword NAME`.
    pub fn declaration(&self, keyword: &'a str, name: &str) -> Option<usize> {
        self.declared(keyword).find(|&index| self.code[index].text == name)
    }

    /// Lists the module-scope declarations.
    pub fn items(&self) -> Vec<Item> {
        let mut depth = 0;
        let mut open = None;
        let mut items = Vec::new();
        for (index, token) in self.code.iter().enumerate() {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            match token.text {
                "fn" | "struct" | "const" | "var" | "alias" if depth == 0 => open = Some(index),
                ";" | "}" if depth == 0 => {
                    let Some(keyword) = open.take() else { continue };
                    let name = self.declared_name(keyword);
                    items.extend((name < index).then_some(Item { keyword, name, last: index }));
                }
                _ => {}
            }
        }
        items
    }

    pub fn constants(&self) -> Vec<Constant> {
        let items = self.items().into_iter().filter(|item| self.text(item.keyword) == "const");
        let constants = items.filter_map(|Item { name, last, .. }| {
            let equals = (name + 1..last).find(|&index| self.text(index) == "=")?;
            Some(Constant { name, ty: equals.min(name + 2)..equals, value: equals + 1..last })
        });
        constants.collect()
    }

    /// Splits the argument list whose bracket is at index `open`. Returns each argument's token range, and the
    /// index of the closing bracket.
    pub fn arguments(&self, open: usize) -> Option<(Vec<Range<usize>>, usize)> {
        let mut depth = 0;
        let mut start = open + 1;
        let mut arguments = Vec::new();
        for (index, token) in self.code.iter().enumerate().skip(open) {
            match token.text {
                "(" | "[" => depth += 1,
                ")" | "]" => depth -= 1,
                ";" | "{" => return None,
                _ => {}
            }
            if depth == 0 || depth == 1 && token.text == "," {
                arguments.extend((start < index).then_some(start..index));
                start = index + 1;
            }
            if depth == 0 {
                return (token.text == ")" && index > open).then_some((arguments, index));
            }
        }
        None
    }

    /// Returns the range of the tokens between the first `{` at or after `start` and its matching `}`.
    pub fn body(&self, start: usize) -> Range<usize> {
        let end = self.code.len();
        let open = (start..end).find(|&index| self.code[index].text == "{").map_or(end, |index| index + 1);
        let mut depth = 1;
        let close = (open..end).find(|&index| {
            depth += i32::from(self.code[index].text == "{") - i32::from(self.code[index].text == "}");
            depth == 0
        });
        open..close.unwrap_or(end)
    }
}

fn token_length(rest: &str, first: char) -> usize {
    let in_word = |c: char| c == '_' || c.is_alphanumeric();
    let is_number = starts_number(rest);
    if !in_word(first) && !is_number {
        return first.len_utf8();
    }
    let mut length = 0;
    loop {
        let tail = &rest[length..];
        length += tail.find(|c| !(in_word(c) || is_number && c == '.')).unwrap_or(tail.len());
        let (so_far, tail) = rest.split_at(length);
        length += match is_number {
            true if so_far.ends_with(['e', 'E']) && !so_far.contains(['x', 'X']) && tail.starts_with(['+', '-']) => 1,
            false if tail.starts_with("::") => 2,
            _ => return length,
        };
    }
}

fn starts_number(text: &str) -> bool {
    text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

/// Returns the length of the block comment that `rest` starts with, or `None` if it never ends. Block comments nest
/// in WGSL.
fn block_comment_length(rest: &str) -> Option<usize> {
    let mut offset = 2;
    let mut depth = 1;
    while depth > 0 {
        match rest.as_bytes().get(offset..offset + 2)? {
            b"/*" => {
                offset += 2;
                depth += 1;
            }
            b"*/" => {
                offset += 2;
                depth -= 1;
            }
            _ => offset += 1,
        }
    }
    Some(offset)
}

/// Returns the tokens of the directive whose `#` is at `start`. A directive ends with the line on which its braces
/// close.
pub fn directive_tokens<'a>(text: &str, tokens: &'a Tokens<'a>, start: usize) -> &'a [Token<'a>] {
    let mut depth = 0;
    let rest = &tokens.code[start..];
    let last = rest.windows(2).position(|pair| {
        depth += i32::from(pair[0].text == "{") - i32::from(pair[0].text == "}");
        depth <= 0 && text[pair[0].offset..pair[1].offset].contains('\n')
    });
    last.map_or(rest, |last| &rest[..=last])
}
