//! Splits WGSL into tokens and comments, for the checks that must come before a compiler sees it.

use std::ops::Range;

/// A word (with any `::` in it), a number or one other character.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.at..self.at + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c == '_' || c.is_alphabetic())
    }

    pub fn is_number(&self) -> bool {
        starts_number(self.text)
    }
}

/// A declaration outside any function, by the indices of its tokens.
pub struct Item {
    pub keyword: usize,
    pub name: usize,
    /// Its closing `;` or `}`.
    pub last: usize,
}

/// A `const` outside any function, by the indices of its tokens.
pub struct Constant {
    pub name: usize,
    /// Empty where the type is left out.
    pub ty: Range<usize>,
    pub value: Range<usize>,
}

#[derive(Default)]
pub struct Tokens<'a> {
    pub code: Vec<Token<'a>>,
    /// What each line of each comment says, without the marks and spaces around it.
    pub comments: Vec<Token<'a>>,
    /// Where a block comment opens and never closes.
    pub open_comment: Option<usize>,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut tokens = Self::default();
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let length = if first.is_whitespace() {
                first.len_utf8()
            } else if rest.starts_with("//") {
                let line = rest.split('\n').next().unwrap_or(rest);
                tokens.add_comment(line, at, &['/', '!']);
                line.len()
            } else if rest.starts_with("/*") {
                let length = block_comment_length(rest);
                tokens.open_comment = length.is_none().then_some(at);
                let mut line_start = at + 2;
                for line in length.map_or("", |length| &rest[2..length - 2]).split_inclusive('\n') {
                    tokens.add_comment(line, line_start, &['*', '!']);
                    line_start += line.len();
                }
                length.unwrap_or(rest.len())
            } else {
                let length = token_length(rest, first);
                tokens.code.push(Token { text: &rest[..length], at });
                length
            };
            at += length;
        }
        tokens
    }

    /// `line` starts at the byte `at`, and may be decorated with a run of `marks`.
    fn add_comment(&mut self, line: &'a str, at: usize, marks: &[char]) {
        let said = line.trim_start().trim_start_matches(marks).trim_start();
        let text = said.trim_end().trim_end_matches('*').trim_end();
        self.comments.push(Token { text, at: at + line.len() - said.len() });
    }

    /// The index of the name that the keyword at `keyword` declares. An address space may stand between them.
    pub fn declared_name(&self, keyword: usize) -> usize {
        let has_space = self.text(keyword + 1) == "<";
        (keyword..self.code.len()).take(8).find(|&next| has_space && self.text(next) == ">").unwrap_or(keyword) + 1
    }

    /// The text of a token; empty past the end.
    pub fn text(&self, at: usize) -> &'a str {
        self.code.get(at).map_or("", |token| token.text)
    }

    /// The indices of the names that follow `keyword`, as in `fn NAME` or `struct NAME`.
    pub fn declared(&self, keyword: &'a str) -> impl Iterator<Item = usize> {
        (1..self.code.len()).filter(move |&at| self.code[at - 1].text == keyword && self.code[at].is_word())
    }

    /// The index of the name of the first `keyword NAME`.
    pub fn declaration(&self, keyword: &'a str, name: &str) -> Option<usize> {
        self.declared(keyword).find(|&at| self.code[at].text == name)
    }

    pub fn items(&self) -> Vec<Item> {
        let (mut depth, mut open, mut items) = (0, None, Vec::new());
        for (at, token) in self.code.iter().enumerate() {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            match token.text {
                "fn" | "struct" | "const" | "var" | "alias" if depth == 0 => open = Some(at),
                ";" | "}" if depth == 0 => {
                    let Some(keyword) = open.take() else { continue };
                    let name = self.declared_name(keyword);
                    items.extend((name < at).then_some(Item { keyword, name, last: at }));
                }
                _ => {}
            }
        }
        items
    }

    pub fn constants(&self) -> Vec<Constant> {
        let items = self.items().into_iter().filter(|item| self.text(item.keyword) == "const");
        let constants = items.filter_map(|Item { name, last, .. }| {
            let equals = (name + 1..last).find(|&at| self.text(at) == "=")?;
            Some(Constant { name, ty: equals.min(name + 2)..equals, value: equals + 1..last })
        });
        constants.collect()
    }

    /// The tokens of each argument in the brackets that open at `open`, and the index of the closing one.
    pub fn arguments(&self, open: usize) -> Option<(Vec<Range<usize>>, usize)> {
        let (mut depth, mut start, mut arguments) = (0, open + 1, Vec::new());
        for (at, token) in self.code.iter().enumerate().skip(open) {
            match token.text {
                "(" | "[" => depth += 1,
                ")" | "]" => depth -= 1,
                ";" | "{" => return None,
                _ => {}
            }
            if depth == 0 || depth == 1 && token.text == "," {
                arguments.extend((start < at).then_some(start..at));
                start = at + 1;
            }
            if depth == 0 {
                return (token.text == ")" && at > open).then_some((arguments, at));
            }
        }
        None
    }

    /// The indices of the tokens between the first `{` from `start` on and its `}`.
    pub fn body(&self, start: usize) -> Range<usize> {
        let end = self.code.len();
        let open = (start..end).find(|&at| self.code[at].text == "{").map_or(end, |at| at + 1);
        let mut depth = 1;
        let close = (open..end).find(|&at| {
            depth += i32::from(self.code[at].text == "{") - i32::from(self.code[at].text == "}");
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

/// Block comments nest in WGSL.
fn block_comment_length(rest: &str) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match rest.as_bytes().get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(at)
}
