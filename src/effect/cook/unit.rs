//! One WGSL file and what its directives say.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::{Arc, LazyLock},
};

use naga_oil::compose::{ShaderDefValue, parse_imports::parse_imports, preprocess::Preprocessor};

use super::{
    extensions, guards, ir,
    scopes::{Role, roles},
    tokens::{Token, Tokens},
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome, Place, SourceFile},
    source::limits,
};

/// The names that `#define` has set.
pub type Defines = HashMap<String, ShaderDefValue>;

/// A file that is ready for composition.
#[derive(Debug)]
pub struct Unit {
    pub file: Arc<SourceFile>,
    /// Its `#define_import_path`.
    pub name: Option<String>,
    /// The text that is compiled. The lines that `#ifdef` leaves out are blank in it, and its
    /// extensions are lowered to plain WGSL. Offsets are those of the file.
    pub active: String,
    pub defines: Defines,
    pub imports: Vec<Import>,
    /// An author wrote it. Our own shaders go to the composer as they are.
    pub is_authored: bool,
}

/// One module or item that a file asks for.
#[derive(Debug)]
pub struct Import {
    /// The name under which the file uses it; `None` for a full path written in the code.
    pub alias: Option<String>,
    pub path: String,
    /// The whole directive, which tells two directives apart.
    pub place: Place,
}

pub fn shader_invalid(message: impl Into<String>, hint: impl Into<Box<str>>) -> Diagnostic {
    let message = message.into();
    Diagnostic::new(Code::ShaderInvalid, &*message, "valid WGSL", hint)
        .with("causeCode", "shader-compile-failed")
        .with("cause", message)
}

/// What follows `#define_import_path` in `text`.
pub fn import_path(text: &str) -> Option<String> {
    let tokens = text.contains("define_import_path").then(|| Tokens::of(text))?;
    let found = directives(&tokens, "define_import_path").next()?;
    Some(tokens.code.get(found + 2)?.text.to_owned())
}

/// The indices of the `#` of each `#word`.
fn directives<'a>(tokens: &'a Tokens<'_>, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let pairs = tokens.code.windows(2).enumerate();
    pairs.filter(move |(_, pair)| pair[0].text == "#" && pair[1].text == word).map(|(at, _)| at)
}

impl Unit {
    /// The edit that turns a range into spaces and keeps its line breaks.
    pub fn blank(&self, range: &Range<usize>) -> (Range<usize>, String) {
        extensions::blank(&self.active, range.clone())
    }

    /// Reads an author's file, which sees the `inherited` defines of the module that imports it.
    pub fn read(file: &Arc<SourceFile>, inherited: &Defines) -> Outcome<Self> {
        limits::WGSL_BYTES.check(file.text.len(), &file.place(0..0))?;
        let tokens = Tokens::of(&file.text);
        guards::check_depth(file, &tokens)?;
        if let Some(at) = tokens.open_comment {
            return Err(shader_invalid("this comment never ends", "close it with `*/`").at(&file.place(at..at + 2)));
        }
        let mut defines = inherited.clone();
        for at in directives(&tokens, "define") {
            let words = directive_tokens(&file.text, &tokens, at);
            let [_, _, name] = words else {
                let error = shader_invalid("`#define` takes a name and no value", "use a `const` for a value");
                return Err(error.at(&file.place(extent(words))));
            };
            defines.insert(name.text.to_owned(), ShaderDefValue::Bool(true));
        }
        let is_conditional = ["ifdef", "ifndef", "if"].iter().any(|word| directives(&tokens, word).next().is_some());
        let active = is_conditional.then(|| active_text(&file.text, &defines)).flatten();
        let active = extensions::lowered(file, active.as_deref().unwrap_or(&file.text))?;
        Ok(Self { is_authored: true, ..Self::new(file, active, defines)? })
    }

    /// Reads one of our own shaders.
    pub fn embedded(file: &Arc<SourceFile>) -> Self {
        Self::new(file, file.text.clone(), Defines::new()).unwrap_or_else(|error| panic!("{error}"))
    }

    fn new(file: &Arc<SourceFile>, active: String, defines: Defines) -> Outcome<Self> {
        let imports = read_imports(file, &Tokens::of(&active))?;
        Ok(Self { file: Arc::clone(file), name: import_path(&file.text), active, defines, imports, is_authored: false })
    }

    pub fn tokens(&self) -> Tokens<'_> {
        Tokens::of(&self.active)
    }

    /// The words that have this role anywhere in it.
    pub fn words(&self, role: Role) -> HashSet<&str> {
        let tokens = self.tokens();
        let words = tokens.code.iter().zip(roles(&self.active, &tokens));
        words.filter(|(_, own)| *own == role).map(|(token, _)| token.text).collect()
    }

    pub fn place(&self, token: Token<'_>) -> Place {
        self.file.place(token.range())
    }

    /// The full path that a word stands for, if it starts with a name that is imported; or else the word.
    pub fn imported_path(&self, word: &str) -> String {
        let (first, rest) = word.split_at(word.find("::").unwrap_or(word.len()));
        let import = self.imports.iter().find(|import| import.alias.as_deref() == Some(first));
        format!("{}{rest}", import.map_or(first, |import| &import.path))
    }

    /// Where `keyword NAME` stands.
    pub fn declaration(&self, keyword: &str, name: &str) -> Option<Place> {
        let tokens = Tokens::of(&self.active);
        tokens.declaration(keyword, name).map(|at| self.place(tokens.code[at]))
    }

    /// The names that it declares outside any function.
    pub fn items(&self) -> Vec<&str> {
        let tokens = self.tokens();
        tokens.items().iter().map(|item| tokens.text(item.name)).collect()
    }

    /// The bytes of one of those, from the comment above it.
    pub fn item_range(&self, name: &str) -> Option<Range<usize>> {
        let tokens = self.tokens();
        let item = tokens.items().into_iter().find(|item| tokens.text(item.name) == name)?;
        let start = tokens.code[item.keyword].at;
        let above = self.active[..start].split_inclusive('\n').rev().take_while(|line| line.starts_with("//"));
        Some(start - above.map(str::len).sum::<usize>()..tokens.code[item.last].range().end)
    }
}

/// Asks the composer's own preprocessor which lines count. Its errors come again in composition.
fn active_text(text: &str, defines: &Defines) -> Option<String> {
    static PREPROCESSOR: LazyLock<Preprocessor> = LazyLock::new(Preprocessor::default);
    // It blanks imports as well, unless they do not look like imports.
    let output = PREPROCESSOR.preprocess(&text.replace("import", "IMPORT"), defines).ok()?;
    let lines = text.lines().zip(output.preprocessed_source.lines());
    let kept = lines.map(|(line, kept)| match kept.trim() {
        "" => " ".repeat(line.len()) + "\n",
        _ => format!("{line}\n"),
    });
    Some(kept.collect())
}

/// The tokens of the directive at `start`: to the end of the line on which its braces close.
pub fn directive_tokens<'a>(text: &str, tokens: &'a Tokens<'a>, start: usize) -> &'a [Token<'a>] {
    let mut depth = 0;
    let rest = &tokens.code[start..];
    let last = rest.windows(2).position(|pair| {
        depth += i32::from(pair[0].text == "{") - i32::from(pair[0].text == "}");
        depth <= 0 && text[pair[0].at..pair[1].at].contains('\n')
    });
    last.map_or(rest, |last| &rest[..=last])
}

fn extent(tokens: &[Token<'_>]) -> Range<usize> {
    tokens[0].at..tokens[tokens.len() - 1].range().end
}

fn read_imports(file: &Arc<SourceFile>, tokens: &Tokens<'_>) -> Outcome<Vec<Import>> {
    let mut imports = Vec::new();
    let mut in_code = vec![true; tokens.code.len()];
    for at in directives(tokens, "define_import_path").chain(directives(tokens, "import")) {
        let words = directive_tokens(&file.text, tokens, at);
        in_code[at..at + words.len()].fill(false);
        if words.get(1).is_none_or(|word| word.text != "import") {
            continue;
        }
        let place = file.place(extent(words));
        // naga_oil's parser takes no name that starts with an underscore.
        let spelling = |word: &Token<'_>| match word.text.strip_prefix('_') {
            Some(rest) => ir::escaped("_") + rest,
            None => word.text.to_owned(),
        };
        let text = words.iter().map(spelling).collect::<Vec<_>>().join(" ");
        let mut found = Default::default();
        parse_imports(&text, &mut found).map_err(|(fault, _)| {
            shader_invalid(format!("this import is malformed: {fault}"), "write `#import a::b::{first, second}`")
                .at(&place)
        })?;
        for (alias, paths) in found {
            imports.extend(paths.into_iter().map(|path| Import {
                alias: Some(ir::unescaped(&alias)),
                path: ir::unescaped(&path),
                place: place.clone(),
            }));
        }
    }
    // A full path needs no import.
    let declared = imports.len();
    for (token, _) in tokens.code.iter().zip(in_code).filter(|(_, in_code)| *in_code) {
        let Some((first, rest)) = token.text.split_once("::") else { continue };
        let known = imports[..declared].iter().find(|import| import.alias.as_deref() == Some(first));
        let path = format!("{}::{rest}", known.map_or(first, |import| &import.path));
        imports.push(Import { alias: None, path, place: file.place(token.range()) });
    }
    Ok(imports)
}
