//! Reads one WGSL file: preprocesses it, and parses its `#import` and `#define` directives.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::{Arc, LazyLock},
};

use naga_oil::compose::{ShaderDefValue, parse_imports::parse_imports, preprocess::Preprocessor};

use super::{
    errors::shader_invalid,
    extensions, ir, nesting,
    scopes::{Role, roles},
    tokens::{Token, Tokens, directive_tokens},
};
use crate::effect::{
    diagnostic::{Result, SourceFile, Span},
    source::limits,
};

/// The names that `#define` has set.
pub type Defines = HashMap<String, ShaderDefValue>;

/// A preprocessed WGSL file that is ready for composition.
#[derive(Debug)]
pub struct SourceUnit {
    pub file: Arc<SourceFile>,
    /// The module's `#define_import_path`, if it has one.
    pub name: Option<String>,
    /// The text that is compiled: lines that `#ifdef` excludes are blank, and extensions are lowered to plain WGSL.
    /// Byte offsets are the same as in the file.
    pub preprocessed: String,
    pub defines: Defines,
    pub imports: Vec<Import>,
    /// Whether an author wrote the file. The engine's shaders skip the linker and go to the composer as they are.
    pub is_authored: bool,
}

/// One module or item that a file imports.
#[derive(Debug)]
pub struct Import {
    /// The name under which the file uses it; `None` for a full path written in the code.
    pub alias: Option<String>,
    pub path: String,
    /// The span of the whole directive. Items that one directive imports have the same span.
    pub span: Span,
}

/// Returns the path that follows `#define_import_path` in `text`.
pub fn import_path(text: &str) -> Option<String> {
    let tokens = text.contains("define_import_path").then(|| Tokens::of(text))?;
    let found = directives(&tokens, "define_import_path").next()?;
    Some(tokens.code.get(found + 2)?.text.to_owned())
}

/// Finds each `#word` directive, and gives the index of its `#` token.
fn directives<'a>(tokens: &'a Tokens<'_>, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let pairs = tokens.code.windows(2).enumerate();
    pairs.filter(move |(_, pair)| pair[0].text == "#" && pair[1].text == word).map(|(index, _)| index)
}

impl SourceUnit {
    /// Returns the edit that replaces a range with spaces and keeps its line breaks.
    pub fn blank(&self, range: &Range<usize>) -> (Range<usize>, String) {
        extensions::blank(&self.preprocessed, range.clone())
    }

    /// Reads an author's file, which sees the `inherited` defines of the module that imports it.
    pub fn read(file: &Arc<SourceFile>, inherited: &Defines) -> Result<Self> {
        limits::WGSL_BYTES.check(file.text.len(), &file.span(0..0))?;
        let tokens = Tokens::of(&file.text);
        nesting::check_depth(file, &tokens)?;
        if let Some(offset) = tokens.unclosed_comment {
            return Err(
                shader_invalid("this comment never ends", "close it with `*/`").at(&file.span(offset..offset + 2))
            );
        }
        let mut defines = inherited.clone();
        for index in directives(&tokens, "define") {
            let words = directive_tokens(&file.text, &tokens, index);
            let [_, _, name] = words else {
                let error = shader_invalid("`#define` takes a name and no value", "use a `const` for a value");
                return Err(error.at(&file.span(extent(words))));
            };
            defines.insert(name.text.to_owned(), ShaderDefValue::Bool(true));
        }
        let is_conditional = ["ifdef", "ifndef", "if"].iter().any(|word| directives(&tokens, word).next().is_some());
        let preprocessed = is_conditional.then(|| preprocess_conditionals(&file.text, &defines)).flatten();
        let preprocessed = extensions::lower_to_plain_wgsl(file, preprocessed.as_deref().unwrap_or(&file.text))?;
        Ok(Self { is_authored: true, ..Self::new(file, preprocessed, defines)? })
    }

    /// Returns the unit with another text to compile. Diagnostics still quote the file, so `preprocessed` must keep the
    /// file's byte offsets, and may add only at its end.
    pub fn with_preprocessed(&self, preprocessed: String) -> Result<Self> {
        let name = import_path(&preprocessed);
        Ok(Self { name, is_authored: self.is_authored, ..Self::new(&self.file, preprocessed, self.defines.clone())? })
    }

    /// Reads one of the engine's embedded shaders.
    pub fn embedded(file: &Arc<SourceFile>) -> Self {
        Self::new(file, file.text.clone(), Defines::new()).unwrap_or_else(|error| panic!("{error}"))
    }

    fn new(file: &Arc<SourceFile>, preprocessed: String, defines: Defines) -> Result<Self> {
        let imports = read_imports(file, &Tokens::of(&preprocessed))?;
        Ok(Self {
            file: Arc::clone(file),
            name: import_path(&file.text),
            preprocessed,
            defines,
            imports,
            is_authored: false,
        })
    }

    pub fn tokens(&self) -> Tokens<'_> {
        Tokens::of(&self.preprocessed)
    }

    /// Collects the words that have this role anywhere in the file.
    pub fn words(&self, role: Role) -> HashSet<&str> {
        let tokens = self.tokens();
        let words = tokens.code.iter().zip(roles(&self.preprocessed, &tokens));
        words.filter(|(_, word_role)| *word_role == role).map(|(token, _)| token.text).collect()
    }

    pub fn span(&self, token: Token<'_>) -> Span {
        self.file.span(token.range())
    }

    /// Expands an imported name at the start of `word` to its full path. Any other word is returned unchanged.
    pub fn imported_path(&self, word: &str) -> String {
        let (first, rest) = word.split_at(word.find("::").unwrap_or(word.len()));
        let import = self.imports.iter().find(|import| import.alias.as_deref() == Some(first));
        format!("{}{rest}", import.map_or(first, |import| &import.path))
    }

    /// Returns the span of the name in the declaration `keyword NAME`.
    pub fn declaration(&self, keyword: &str, name: &str) -> Option<Span> {
        let tokens = Tokens::of(&self.preprocessed);
        tokens.declaration(keyword, name).map(|index| self.span(tokens.code[index]))
    }

    /// Lists the names that the file declares at module scope.
    pub fn items(&self) -> Vec<&str> {
        let tokens = self.tokens();
        tokens.items().iter().map(|item| tokens.text(item.name)).collect()
    }

    /// Returns the byte range of the module-scope declaration `name`, including the comment above it.
    pub fn item_range(&self, name: &str) -> Option<Range<usize>> {
        let tokens = self.tokens();
        let item = tokens.items().into_iter().find(|item| tokens.text(item.name) == name)?;
        let start = tokens.code[item.keyword].offset;
        let above = self.preprocessed[..start].split_inclusive('\n').rev().take_while(|line| line.starts_with("//"));
        Some(start - above.map(str::len).sum::<usize>()..tokens.code[item.last].range().end)
    }
}

/// Blanks the lines that conditional directives exclude, using naga_oil's preprocessor. Errors are ignored here,
/// because composition reports them again.
fn preprocess_conditionals(text: &str, defines: &Defines) -> Option<String> {
    static PREPROCESSOR: LazyLock<Preprocessor> = LazyLock::new(Preprocessor::default);
    // The preprocessor also blanks `#import` lines, so they are disguised first.
    let output = PREPROCESSOR.preprocess(&text.replace("import", "IMPORT"), defines).ok()?;
    let lines = text.lines().zip(output.preprocessed_source.lines());
    let kept = lines.map(|(line, kept)| match kept.trim() {
        "" => " ".repeat(line.len()) + "\n",
        _ => format!("{line}\n"),
    });
    Some(kept.collect())
}

/// Returns the byte range that a non-empty run of tokens covers.
fn extent(tokens: &[Token<'_>]) -> Range<usize> {
    tokens[0].offset..tokens[tokens.len() - 1].range().end
}

fn read_imports(file: &Arc<SourceFile>, tokens: &Tokens<'_>) -> Result<Vec<Import>> {
    let mut imports = Vec::new();
    let mut in_code = vec![true; tokens.code.len()];
    for index in directives(tokens, "define_import_path").chain(directives(tokens, "import")) {
        let words = directive_tokens(&file.text, tokens, index);
        in_code[index..index + words.len()].fill(false);
        if words.get(1).is_none_or(|word| word.text != "import") {
            continue;
        }
        let span = file.span(extent(words));
        // naga_oil's parser takes no name that starts with an underscore.
        let spelling = |word: &Token<'_>| match word.text.strip_prefix('_') {
            Some(rest) => ir::escaped("_") + rest,
            None => word.text.to_owned(),
        };
        let text = words.iter().map(spelling).collect::<Vec<_>>().join(" ");
        let mut found = Default::default();
        parse_imports(&text, &mut found).map_err(|(fault, _)| {
            shader_invalid(format!("this import is malformed: {fault}"), "write `#import a::b::{first, second}`")
                .at(&span)
        })?;
        for (alias, paths) in found {
            imports.extend(paths.into_iter().map(|path| Import {
                alias: Some(ir::unescaped(&alias)),
                path: ir::unescaped(&path),
                span: span.clone(),
            }));
        }
    }
    // A full path in the code counts as an import, although it has no directive.
    let declared = imports.len();
    for (token, _) in tokens.code.iter().zip(in_code).filter(|(_, in_code)| *in_code) {
        let Some((first, rest)) = token.text.split_once("::") else { continue };
        let aliased = imports[..declared].iter().find(|import| import.alias.as_deref() == Some(first));
        let path = format!("{}::{rest}", aliased.map_or(first, |import| &import.path));
        imports.push(Import { alias: None, path, span: file.span(token.range()) });
    }
    Ok(imports)
}
