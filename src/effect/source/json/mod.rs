//! Reads strict JSON through a cursor, [`Node`], that tracks its JSON path and source span, so that every error can
//! name both.
//!
//! The methods in this file return an [`Result`] and have no side effects. The methods in [`report`] also record
//! errors in the document, so that reading can continue.

mod report;

use std::{cell::RefCell, collections::HashSet, ops::RangeInclusive, sync::Arc};

use glam::{Vec3, Vec4};
use jsonc_parser::{
    CollectOptions, ParseOptions,
    ast::{ObjectProp, Value},
    common::Ranged,
    errors::{ParseError, ParseErrorKind},
};
use strum::VariantArray;

use self::report::DocumentErrors;
use crate::effect::diagnostic::{Checked, Code, Diagnostic, Result, SourceFile, Span, did_you_mean};

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Parses strict JSON into a syntax tree with source ranges. Returns `None` for a blank text.
pub fn parse(text: &str) -> Result<Option<Value<'_>>, ParseError> {
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &STRICT)?.value)
}

/// Parses `file` and passes its root to `read`, which stops at the first error.
pub fn read<T>(file: &Arc<SourceFile>, code: Code, read: impl FnOnce(Node<'_>) -> Result<T>) -> Result<T> {
    read_all(&file.full_span(), code, |root| root.report(read(root.clone()))).map_err(Diagnostic::first)
}

/// Parses the JSON text in `span` and passes its root to `read`, which reports each error and continues. The value
/// that `read` returns is used only if it reported no error. Errors get `code`, unless a node overrides it with
/// [`Node::with_code`].
pub fn read_all<T>(span: &Span, code: Code, read: impl FnOnce(Node<'_>) -> Option<T>) -> Checked<T> {
    let (file, offset) = (&span.file, span.range.start);
    let parsed = parse(&file.text[span.range.clone()]).map_err(|error| {
        let hint = match error.kind() {
            ParseErrorKind::CommentsNotAllowed => "remove the comment: JSON has none",
            ParseErrorKind::TrailingCommasNotAllowed => "remove the comma after the last item",
            ParseErrorKind::ExpectedComma => "add a comma between the two items",
            ParseErrorKind::NestingDepthExceeded => "nest at most 512 levels deep",
            _ => "check the quotes, commas and brackets here and just before",
        };
        Diagnostic::new(code, error.kind().to_string(), "valid JSON", hint)
            .at(&file.span(offset + error.range().start..offset + error.range().end))
            .with("path", "$")
    })?;
    let document = Document { root: parsed.as_ref(), offset, errors: RefCell::default() };
    let value = read(Node {
        value: document.root,
        siblings: &[],
        key: "",
        index: 0,
        path: String::new(),
        error_path: None,
        span: file.span(document.root.map_or(0..0, |value| byte_range(value, offset))),
        document: &document,
        code,
        emitter: None,
    });
    document.errors.take().list.finish(value)
}

/// The state that all the nodes of one parsed text share.
struct Document<'a> {
    root: Option<&'a Value<'a>>,
    /// The byte offset in the file at which the parsed text starts.
    offset: usize,
    errors: RefCell<DocumentErrors>,
}

/// Returns the byte range in the file of a syntax node whose document starts at `offset`.
fn byte_range(value: &impl Ranged, offset: usize) -> std::ops::Range<usize> {
    offset + value.start()..offset + value.end()
}

/// A cursor that points at a value in a JSON file, or at a key that is missing.
#[derive(Clone)]
pub struct Node<'a> {
    /// The value, or `None` if the key is missing.
    value: Option<&'a Value<'a>>,
    /// All the members of the object that holds this value.
    siblings: &'a [ObjectProp<'a>],
    /// The key that holds this value. The key is empty for the root and for an item of an array.
    pub key: &'a str,
    /// The index of the innermost array item that is, or contains, this value.
    pub index: usize,
    path: String,
    /// Replaces `path` in an error's `detail.path`. Program v3 reports some errors at the path of an enclosing value.
    error_path: Option<String>,
    /// The span of the value. A missing value has the span of the object that should hold it.
    pub span: Span,
    document: &'a Document<'a>,
    /// The code of the errors that are reported at this node.
    code: Code,
    /// The id that errors give as `detail.emitterId`.
    emitter: Option<&'a str>,
}

impl<'a> Node<'a> {
    /// Returns a copy of the node that reports errors in itself and its descendants under `code`.
    pub fn with_code(&self, code: Code) -> Self {
        Self { code, ..self.clone() }
    }

    /// Returns a copy of the node whose errors, and those of its descendants, have this `detail.emitterId` or none.
    pub fn with_emitter_id(&self, emitter: Option<&'a str>) -> Self {
        Self { emitter, ..self.clone() }
    }

    /// Returns a copy of the node whose errors, and those of its descendants, have `path` as their `detail.path`.
    pub fn with_error_path(&self, path: impl Into<String>) -> Self {
        Self { error_path: Some(path.into()), ..self.clone() }
    }

    /// Returns a copy of the node whose descendants report their errors with this node's path instead of their own.
    pub fn pin_error_path(&self) -> Self {
        self.with_error_path(self.path())
    }

    /// Returns the JSON path, such as `emitters[0].capacity`. The path of the root is `$`.
    pub fn path(&self) -> &str {
        if self.path.is_empty() { "$" } else { &self.path }
    }

    pub fn exists(&self) -> bool {
        self.value.is_some()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Some(Value::NullKeyword(_)))
    }

    /// Converts the value to plain JSON data, exactly as it was written. A missing value becomes `null`.
    pub fn to_value(&self) -> serde_json::Value {
        self.value.cloned().map_or(serde_json::Value::Null, Into::into)
    }

    fn properties(&self) -> &'a [ObjectProp<'a>] {
        let object = self.value.and_then(Value::as_object);
        object.map_or(&[], |object| &object.properties)
    }

    fn span_of(&self, value: &impl Ranged) -> Span {
        self.span.file.span(byte_range(value, self.document.offset))
    }

    fn item(&self, index: usize, value: &'a Value<'a>) -> Self {
        Self { index, ..self.child(format!("{}[{index}]", self.path), "", Some(value)) }
    }

    fn child(&self, path: String, key: &'a str, value: Option<&'a Value<'a>>) -> Self {
        Self {
            value,
            siblings: self.properties(),
            key,
            path,
            error_path: self.error_path.clone(),
            span: value.map_or_else(|| self.span.clone(), |value| self.span_of(value)),
            index: self.index,
            document: self.document,
            code: self.code,
            emitter: self.emitter,
        }
    }

    fn member(&self, key: &'a str, value: Option<&'a Value<'a>>) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        self.child(format!("{}{dot}{key}", self.path), key, value)
    }

    /// Returns the member `key` of this object. If there is none, the returned node stands for a missing value.
    pub fn get(&self, key: &'a str) -> Self {
        let found = self.properties().iter().find(|property| property.name.as_str() == key);
        self.member(key, found.map(|property| &property.value))
    }

    /// Returns another member of the object that holds this value, for a check that depends on that member.
    pub fn sibling(&self, key: &'a str) -> Self {
        let found = self.siblings.iter().find(|property| property.name.as_str() == key);
        self.child(String::new(), key, found.map(|property| &property.value))
    }

    /// Returns the root of the document, for a check that depends on a distant key.
    pub fn root(&self) -> Self {
        self.child(String::new(), "", self.document.root)
    }

    /// Iterates over the members of an object in the order in which they were written. Any other value has no
    /// members.
    pub fn entries(&self) -> impl Iterator<Item = (&'a str, Self)> {
        self.properties()
            .iter()
            .map(|property| (property.name.as_str(), self.member(property.name.as_str(), Some(&property.value))))
    }

    /// Like [`Node::entries`], but fails if the value is not an object or has a duplicate key.
    pub fn members(&self) -> Result<Vec<(&'a str, Self)>> {
        Ok(self.object()?.entries().collect())
    }

    /// Returns the length of an array, or `None` for any other value.
    pub fn array_length(&self) -> Option<usize> {
        Some(self.value?.as_array()?.elements.len())
    }

    /// Iterates over the items of an array. Any other value has no items.
    pub fn elements(&self) -> impl Iterator<Item = Self> {
        let elements = self.value.and_then(Value::as_array).map_or(&[][..], |array| &array.elements);
        elements.iter().enumerate().map(|(index, value)| self.item(index, value))
    }

    /// Reads the value with `read`, or returns `None` if the value is missing.
    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.exists().then(|| read(self)).transpose()
    }

    /// Creates an error that points at this node.
    pub fn error(&self, message: String, expected: &str, hint: impl Into<Box<str>>) -> Diagnostic {
        self.locate(Diagnostic::new(self.code, message, expected, hint))
    }

    /// Attaches this node's span, path and emitter id to an error.
    pub fn locate(&self, error: Diagnostic) -> Diagnostic {
        let error = error.at(&self.span).with("path", self.error_path.as_deref().unwrap_or(self.path()));
        match self.emitter {
            Some(id) => error.with("emitterId", id),
            None => error,
        }
    }

    /// Creates the error for a value that is missing or is not what `expected` describes.
    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        let path = self.path();
        if self.value.is_none() {
            let error = |hint| self.error(format!("`{path}` is missing"), expected, hint);
            return match self.misspelling() {
                Some(span) => error(format!("did you mean `{}`?", self.key)).at(&span),
                None if self.key.is_empty() => error(format!("write {expected}")),
                None => error(format!("add \"{}\": {expected}", self.key)),
            };
        }
        let text = self.span.text();
        let found = match self.value {
            Some(Value::Object(_)) => "an object",
            _ if text.len() > 60 || text.contains('\n') => "not valid",
            _ => text,
        };
        self.error(format!("`{path}` is {found}"), expected, format!("use {expected}"))
    }

    /// Checks that the value is an object without duplicate keys.
    pub fn object(&self) -> Result<&Self> {
        self.object_errors().next().map_or(Ok(self), Err)
    }

    fn is_object(&self) -> bool {
        matches!(self.value, Some(Value::Object(_)))
    }

    /// Yields an error if the value is not an object, and an error for each duplicate key.
    fn object_errors(&self) -> impl Iterator<Item = Diagnostic> {
        let mut keys = HashSet::new();
        let repeated = self.properties().iter().filter(move |property| !keys.insert(property.name.as_str()));
        let repeated =
            repeated.map(|duplicate| self.key_error(duplicate, "appears twice", "keep one of the two".into()));
        (!self.is_object()).then(|| self.unexpected("an object")).into_iter().chain(repeated)
    }

    /// Creates an error that points at a member's key. `fault` completes the sentence that starts with the key's
    /// path.
    fn key_error(&self, property: &'a ObjectProp<'a>, fault: &str, hint: String) -> Diagnostic {
        let member = self.member(property.name.as_str(), None);
        let message = format!("`{}` {fault}", member.path);
        member.error(message, "each known key at most once", hint).at(&self.span_of(&property.name))
    }

    /// Returns the items of an array, whose length must lie in `length`.
    pub fn items(&self, length: RangeInclusive<usize>) -> Result<Vec<Self>> {
        self.check_length(length)?;
        Ok(self.elements().collect())
    }

    fn check_length(&self, length: RangeInclusive<usize>) -> Result<()> {
        if self.array_length().is_some_and(|found| length.contains(&found)) {
            return Ok(());
        }
        Err(self.unexpected(&match length.into_inner() {
            (0, usize::MAX) => "an array".to_owned(),
            (1, usize::MAX) => "an array with at least one item".to_owned(),
            (min, max) if min == max => format!("an array of {min} items"),
            (min, max) => format!("an array of {min} to {max} items"),
        }))
    }

    /// Reads every item of an array that may be very long. To save time, an item's path is built only if the item
    /// fails, and the item is then read again to get an error with that path.
    pub fn map_items<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        let array = self.value.and_then(Value::as_array).ok_or_else(|| self.unexpected("an array"))?;
        let item = |(index, value)| {
            read(&self.child(String::new(), "", Some(value))).or_else(|_| read(&self.item(index, value)))
        };
        array.elements.iter().enumerate().map(item).collect()
    }

    /// Reads any string, including the empty one.
    pub fn string(&self) -> Result<&'a str> {
        let string = self.value.and_then(Value::as_string_lit);
        string.map(|literal| &*literal.value).ok_or_else(|| self.unexpected("a string"))
    }

    /// Reads a string that is not empty.
    pub fn name(&self) -> Result<&'a str> {
        let name = self.string().ok().filter(|name| !name.is_empty());
        name.ok_or_else(|| self.unexpected("a non-empty string"))
    }

    /// Reads a string that must be one of `words`, and returns its index in `words`.
    pub fn one_of(&self, words: &[&str]) -> Result<usize> {
        let found = self.string().ok();
        words.iter().position(|word| Some(*word) == found).ok_or_else(|| {
            let error = self.unexpected(&format!("\"{}\"", words.join("\" or \"")));
            match found {
                Some(found) => error.with_hint(did_you_mean(found, words.iter().copied())),
                None => error,
            }
        })
    }

    /// Reads a string that must be the name of a variant of `T`.
    pub fn choice<T: VariantArray + Copy + Into<&'static str>>(&self) -> Result<T> {
        let words: Vec<_> = T::VARIANTS.iter().map(|&variant| variant.into()).collect();
        Ok(T::VARIANTS[self.one_of(&words)?])
    }

    pub fn boolean(&self) -> Result<bool> {
        let boolean = self.value.and_then(Value::as_boolean_lit);
        boolean.map(|literal| literal.value).ok_or_else(|| self.unexpected("true or false"))
    }

    fn number(&self) -> Option<f64> {
        self.value?.as_number_lit()?.value.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Reads a finite number that `accept` allows. `expected` describes such numbers for the error message.
    pub fn number_where(&self, expected: &str, accept: impl Fn(f64) -> bool) -> Result<f64> {
        self.number().filter(|number| accept(*number)).ok_or_else(|| self.unexpected(expected))
    }

    pub fn non_negative(&self) -> Result<f64> {
        self.number_where("a number of 0 or more", |number| number >= 0.0)
    }

    pub fn positive(&self) -> Result<f64> {
        self.number_where("a number above 0", |number| number > 0.0)
    }

    /// Reads a number from `min` to `max`, inclusive.
    pub fn between(&self, min: f32, max: f32) -> Result<f32> {
        let range = f64::from(min)..=f64::from(max);
        let expected = format!("a number from {min} to {max}");
        Ok(self.number_where(&expected, |number| range.contains(&number))? as f32)
    }

    /// Reads a number that stays finite in single precision.
    pub fn float(&self) -> Result<f32> {
        Ok(self.number_where("a finite number", |number| (number as f32).is_finite())? as f32)
    }

    /// Reads a whole number in `range`, however it is spelt (`50000`, `5e4`, `50000.0`).
    pub fn integer(&self, range: RangeInclusive<u32>) -> Result<u32> {
        let (min, max) = range.into_inner();
        let range = f64::from(min)..=f64::from(max);
        let number = self.number().filter(|number| number.fract() == 0.0 && range.contains(number));
        Ok(number.ok_or_else(|| self.unexpected(&format!("a whole number from {min} to {max}")))? as u32)
    }

    /// Reads a whole number of 1 or more. There is no upper limit: a number that is too large becomes `u64::MAX`.
    pub fn count(&self) -> Result<u64> {
        let whole = |number: f64| number.fract() == 0.0 && number >= 1.0;
        Ok(self.number_where("a whole number of 1 or more", whole)? as u64)
    }

    /// Reads an array of exactly `N` finite numbers.
    pub fn floats<const N: usize>(&self) -> Result<[f32; N]> {
        let mut floats = [0.0; N];
        for (float, item) in floats.iter_mut().zip(self.items(N..=N)?) {
            *float = item.float()?;
        }
        Ok(floats)
    }

    pub fn vec3(&self) -> Result<Vec3> {
        self.floats().map(Vec3::from)
    }

    pub fn vec4(&self) -> Result<Vec4> {
        self.floats().map(Vec4::from)
    }
}

/// The length range that accepts any array, for [`Node::items`] and [`Node::read_list`].
pub const ANY_LENGTH: RangeInclusive<usize> = 0..=usize::MAX;
/// The length range that requires at least one item, for [`Node::items`] and [`Node::read_list`].
pub const NON_EMPTY: RangeInclusive<usize> = 1..=usize::MAX;

/// Reads `node` as an id and adds it to `taken`. Fails if the id is there already.
pub fn unique_id<'a>(node: &Node<'a>, taken: &mut HashSet<&'a str>) -> Result<&'a str> {
    let id = node.name()?;
    if !taken.insert(id) {
        let message = format!("the id `{id}` is used twice");
        return Err(node.error(message, "a unique id", "rename one of the two"));
    }
    Ok(id)
}

/// Rewrites every whole number as an integer, so that `5e4`, `50000.0` and `50000` compare and print alike.
pub fn normalize_whole_numbers(value: serde_json::Value) -> serde_json::Value {
    use serde_json::Value;
    match value {
        Value::Array(items) => items.into_iter().map(normalize_whole_numbers).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, member)| (key, normalize_whole_numbers(member))).collect()
        }
        _ => value
            .as_f64()
            .filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
            .map_or(value, |whole| (whole as i64).into()),
    }
}

/// A name together with the span where it was written, so that a later look-up can report an error there.
#[derive(Clone, Debug)]
pub struct SpannedName {
    pub name: String,
    pub span: Span,
}

impl SpannedName {
    pub fn read(node: &Node<'_>) -> Result<Self> {
        Ok(Self { name: node.name()?.to_owned(), span: node.span.clone() })
    }
}

/// Declares an enum whose variants are written in files as their kebab-case names.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($body:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray)]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name { $($body)* }
    };
}
pub(crate) use keywords;
