//! Reads strict JSON through a cursor that knows its path and place, so that every refusal names both.
//!
//! Methods that give an [`Outcome`] only look at a value. Those of [`report`] also collect what is wrong with it.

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

use self::report::Findings;
use crate::diagnostic::{Checked, Code, Diagnostic, Outcome, Place, SourceFile, did_you_mean};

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

/// `None` for a text that is blank.
pub fn parse(text: &str) -> Result<Option<Value<'_>>, ParseError> {
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &STRICT)?.value)
}

/// Parses `file` and hands its root to `read`, which stops at the first mistake.
pub fn read<T>(file: &Arc<SourceFile>, code: Code, read: impl FnOnce(Node<'_>) -> Outcome<T>) -> Outcome<T> {
    read_all(&file.whole(), code, |root| root.report(read(root.clone()))).map_err(Diagnostic::first)
}

/// Parses the JSON at `part` and hands its root to `read`, which reports every mistake and goes on.
/// What `read` gives counts only if it reported none. Mistakes get `code` until a node says otherwise.
pub fn read_all<T>(part: &Place, code: Code, read: impl FnOnce(Node<'_>) -> Option<T>) -> Checked<T> {
    let (file, offset) = (&part.file, part.range.start);
    let parsed = parse(&file.text[part.range.clone()]).map_err(|error| {
        let hint = match error.kind() {
            ParseErrorKind::CommentsNotAllowed => "remove the comment: JSON has none",
            ParseErrorKind::TrailingCommasNotAllowed => "remove the comma after the last item",
            ParseErrorKind::ExpectedComma => "add a comma between the two items",
            ParseErrorKind::NestingDepthExceeded => "nest at most 512 levels deep",
            _ => "check the quotes, commas and brackets here and just before",
        };
        Diagnostic::new(code, error.kind().to_string(), "valid JSON", hint)
            .at(&file.place(offset + error.range().start..offset + error.range().end))
            .with("path", "$")
    })?;
    let document = Document { root: parsed.as_ref(), offset, findings: RefCell::default() };
    let value = read(Node {
        value: document.root,
        siblings: &[],
        key: "",
        index: 0,
        path: String::new(),
        blamed: None,
        place: file.place(document.root.map_or(0..0, |value| span(value, offset))),
        document: &document,
        code,
        emitter: None,
    });
    document.findings.take().mistakes.finish(value)
}

/// What all the nodes of one parsed text share.
struct Document<'a> {
    root: Option<&'a Value<'a>>,
    /// Where in the file the parsed text starts.
    offset: usize,
    findings: RefCell<Findings>,
}

fn span(value: &impl Ranged, offset: usize) -> std::ops::Range<usize> {
    offset + value.start()..offset + value.end()
}

/// A value in a JSON file, or the gap where one is missing.
#[derive(Clone)]
pub struct Node<'a> {
    value: Option<&'a Value<'a>>,
    siblings: &'a [ObjectProp<'a>],
    /// Empty for the root and for an item of an array.
    pub key: &'a str,
    /// The position of the nearest array item that holds it.
    pub index: usize,
    path: String,
    /// Program v3 reports some mistakes at a coarser path than the one where they stand.
    blamed: Option<String>,
    pub place: Place,
    document: &'a Document<'a>,
    code: Code,
    emitter: Option<&'a str>,
}

impl<'a> Node<'a> {
    /// Reports mistakes here and below under `code`.
    pub fn coded(&self, code: Code) -> Self {
        Self { code, ..self.clone() }
    }

    /// Adds `detail.emitterId` to mistakes here and below, or takes it away.
    pub fn of_emitter(&self, emitter: Option<&'a str>) -> Self {
        Self { emitter, ..self.clone() }
    }

    /// Reports mistakes here and below with `path` as their `detail.path`.
    pub fn blaming(&self, path: impl Into<String>) -> Self {
        Self { blamed: Some(path.into()), ..self.clone() }
    }

    /// Reports mistakes below with this node's path.
    pub fn whole(&self) -> Self {
        self.blaming(self.path())
    }

    pub fn path(&self) -> &str {
        if self.path.is_empty() { "$" } else { &self.path }
    }

    pub fn exists(&self) -> bool {
        self.value.is_some()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Some(Value::NullKeyword(_)))
    }

    /// The value as plain data, exactly as authored.
    pub fn authored(&self) -> serde_json::Value {
        self.value.cloned().map_or(serde_json::Value::Null, Into::into)
    }

    fn properties(&self) -> &'a [ObjectProp<'a>] {
        let object = self.value.and_then(Value::as_object);
        object.map_or(&[], |object| &object.properties)
    }

    fn place_of(&self, value: &impl Ranged) -> Place {
        self.place.file.place(span(value, self.document.offset))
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
            blamed: self.blamed.clone(),
            place: value.map_or_else(|| self.place.clone(), |value| self.place_of(value)),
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

    pub fn get(&self, key: &'a str) -> Self {
        let found = self.properties().iter().find(|p| p.name.as_str() == key);
        self.member(key, found.map(|property| &property.value))
    }

    /// Another key of the object that holds this one, for a check that depends on it.
    pub fn sibling(&self, key: &'a str) -> Self {
        let found = self.siblings.iter().find(|property| property.name.as_str() == key);
        self.child(String::new(), key, found.map(|property| &property.value))
    }

    /// The top of the document, for a check that depends on a distant key.
    pub fn root(&self) -> Self {
        self.child(String::new(), "", self.document.root)
    }

    /// The members of an object, in authored order. Anything else has none.
    pub fn entries(&self) -> impl Iterator<Item = (&'a str, Self)> {
        self.properties().iter().map(|p| (p.name.as_str(), self.member(p.name.as_str(), Some(&p.value))))
    }

    /// Like [`Node::entries`], for what must be an object with no key twice.
    pub fn members(&self) -> Outcome<Vec<(&'a str, Self)>> {
        Ok(self.object()?.entries().collect())
    }

    /// The length of an array.
    pub fn array_length(&self) -> Option<usize> {
        Some(self.value?.as_array()?.elements.len())
    }

    /// The items of an array. Anything else has none.
    pub fn elements(&self) -> impl Iterator<Item = Self> {
        let elements = self.value.and_then(Value::as_array).map_or(&[][..], |array| &array.elements);
        elements.iter().enumerate().map(|(index, value)| self.item(index, value))
    }

    /// Reads the value with `read` if it is there.
    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Outcome<T>) -> Outcome<Option<T>> {
        self.exists().then(|| read(self)).transpose()
    }

    /// An error at this node.
    pub fn error(&self, message: String, expected: &str, hint: impl Into<Box<str>>) -> Diagnostic {
        self.locate(Diagnostic::new(self.code, message, expected, hint))
    }

    /// Gives an error this node's place, path and emitter.
    pub fn locate(&self, error: Diagnostic) -> Diagnostic {
        let error = error.at(&self.place).with("path", self.blamed.as_deref().unwrap_or(self.path()));
        match self.emitter {
            Some(id) => error.with("emitterId", id),
            None => error,
        }
    }

    /// The error for a value that is missing or is not what `expected` describes.
    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        let path = self.path();
        if self.value.is_none() {
            let error = |hint| self.error(format!("`{path}` is missing"), expected, hint);
            return match self.misspelling() {
                Some(place) => error(format!("did you mean `{}`?", self.key)).at(&place),
                None if self.key.is_empty() => error(format!("write {expected}")),
                None => error(format!("add \"{}\": {expected}", self.key)),
            };
        }
        let text = self.place.text();
        let found = match self.value {
            Some(Value::Object(_)) => "an object",
            _ if text.len() > 60 || text.contains('\n') => "not valid",
            _ => text,
        };
        self.error(format!("`{path}` is {found}"), expected, format!("use {expected}"))
    }

    /// Checks that this is an object with no key twice.
    pub fn object(&self) -> Outcome<&Self> {
        self.object_errors().next().map_or(Ok(self), Err)
    }

    fn is_object(&self) -> bool {
        matches!(self.value, Some(Value::Object(_)))
    }

    fn object_errors(&self) -> impl Iterator<Item = Diagnostic> {
        let mut seen = HashSet::new();
        let repeated = self.properties().iter().filter(move |property| !seen.insert(property.name.as_str()));
        let repeated = repeated.map(|twice| self.key_error(twice, "appears twice", "keep one of the two".into()));
        (!self.is_object()).then(|| self.unexpected("an object")).into_iter().chain(repeated)
    }

    fn key_error(&self, property: &'a ObjectProp<'a>, fault: &str, hint: String) -> Diagnostic {
        let member = self.member(property.name.as_str(), None);
        let message = format!("`{}` {fault}", member.path);
        member.error(message, "each known key at most once", hint).at(&self.place_of(&property.name))
    }

    /// The items of an array whose length lies in `length`.
    pub fn items(&self, length: RangeInclusive<usize>) -> Outcome<Vec<Self>> {
        self.check_length(length)?;
        Ok(self.elements().collect())
    }

    fn check_length(&self, length: RangeInclusive<usize>) -> Outcome<()> {
        if self.array_length().is_some_and(|found| length.contains(&found)) {
            return Ok(());
        }
        Err(self.unexpected(&match length.into_inner() {
            (0, usize::MAX) => "an array".to_owned(),
            (1, usize::MAX) => "an array with at least one item".to_owned(),
            (least, most) if least == most => format!("an array of {least} items"),
            (least, most) => format!("an array of {least} to {most} items"),
        }))
    }

    /// Reads each item of a long array. Only an item that is refused is given its path.
    pub fn each<T>(&self, read: impl Fn(&Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let array = self.value.and_then(Value::as_array).ok_or_else(|| self.unexpected("an array"))?;
        let item =
            |(at, value)| read(&self.child(String::new(), "", Some(value))).or_else(|_| read(&self.item(at, value)));
        array.elements.iter().enumerate().map(item).collect()
    }

    /// Any string, the empty one included.
    pub fn string(&self) -> Outcome<&'a str> {
        let string = self.value.and_then(Value::as_string_lit);
        string.map(|s| &*s.value).ok_or_else(|| self.unexpected("a string"))
    }

    /// A string that is not empty.
    pub fn name(&self) -> Outcome<&'a str> {
        let name = self.string().ok().filter(|name| !name.is_empty());
        name.ok_or_else(|| self.unexpected("a non-empty string"))
    }

    /// One of `words`.
    pub fn word(&self, words: &[&str]) -> Outcome<usize> {
        let found = self.string().ok();
        words.iter().position(|word| Some(*word) == found).ok_or_else(|| {
            let error = self.unexpected(&format!("\"{}\"", words.join("\" or \"")));
            match found {
                Some(found) => error.with_hint(did_you_mean(found, words.iter().copied())),
                None => error,
            }
        })
    }

    /// A variant of `T`, by its name.
    pub fn choice<T: VariantArray + Copy + Into<&'static str>>(&self) -> Outcome<T> {
        let words: Vec<_> = T::VARIANTS.iter().map(|&variant| variant.into()).collect();
        Ok(T::VARIANTS[self.word(&words)?])
    }

    pub fn boolean(&self) -> Outcome<bool> {
        let boolean = self.value.and_then(Value::as_boolean_lit);
        boolean.map(|b| b.value).ok_or_else(|| self.unexpected("true or false"))
    }

    fn number(&self) -> Option<f64> {
        self.value?.as_number_lit()?.value.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// A finite number that `accept` allows.
    pub fn number_that(&self, expected: &str, accept: impl Fn(f64) -> bool) -> Outcome<f64> {
        self.number().filter(|number| accept(*number)).ok_or_else(|| self.unexpected(expected))
    }

    pub fn non_negative(&self) -> Outcome<f64> {
        self.number_that("a number of 0 or more", |n| n >= 0.0)
    }

    pub fn positive(&self) -> Outcome<f64> {
        self.number_that("a number above 0", |n| n > 0.0)
    }

    pub fn between(&self, least: f32, most: f32) -> Outcome<f32> {
        let range = f64::from(least)..=f64::from(most);
        let expected = format!("a number from {least} to {most}");
        Ok(self.number_that(&expected, |n| range.contains(&n))? as f32)
    }

    /// A number that stays finite in single precision.
    pub fn float(&self) -> Outcome<f32> {
        Ok(self.number_that("a finite number", |n| (n as f32).is_finite())? as f32)
    }

    /// A whole number, however it is spelt (`50000`, `5e4`, `50000.0`).
    pub fn integer(&self, range: RangeInclusive<u32>) -> Outcome<u32> {
        let (least, most) = range.into_inner();
        let range = f64::from(least)..=f64::from(most);
        let number = self.number().filter(|n| n.fract() == 0.0 && range.contains(n));
        Ok(number.ok_or_else(|| self.unexpected(&format!("a whole number from {least} to {most}")))? as u32)
    }

    /// A whole number of 1 or more, with no ceiling; it saturates.
    pub fn count(&self) -> Outcome<u64> {
        let whole = |n: f64| n.fract() == 0.0 && n >= 1.0;
        Ok(self.number_that("a whole number of 1 or more", whole)? as u64)
    }

    pub fn floats<const N: usize>(&self) -> Outcome<[f32; N]> {
        let mut floats = [0.0; N];
        for (float, item) in floats.iter_mut().zip(self.items(N..=N)?) {
            *float = item.float()?;
        }
        Ok(floats)
    }

    pub fn vec3(&self) -> Outcome<Vec3> {
        self.floats().map(Vec3::from)
    }

    pub fn vec4(&self) -> Outcome<Vec4> {
        self.floats().map(Vec4::from)
    }
}

/// Any length of array, for [`Node::items`].
pub const ANY: RangeInclusive<usize> = 0..=usize::MAX;
/// At least one item, for [`Node::items`].
pub const SOME: RangeInclusive<usize> = 1..=usize::MAX;

/// Reads `node` as an id that no earlier sibling has taken.
pub fn unique_id<'a>(node: &Node<'a>, taken: &mut HashSet<&'a str>) -> Outcome<&'a str> {
    let id = node.name()?;
    if !taken.insert(id) {
        let message = format!("the id `{id}` is used twice");
        return Err(node.error(message, "a unique id", "rename one of the two"));
    }
    Ok(id)
}

/// Spells each whole number in one way.
pub fn with_plain_numbers(value: serde_json::Value) -> serde_json::Value {
    use serde_json::Value;
    match value {
        Value::Array(items) => items.into_iter().map(with_plain_numbers).collect(),
        Value::Object(members) => members.into_iter().map(|(key, own)| (key, with_plain_numbers(own))).collect(),
        _ => value
            .as_f64()
            .filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
            .map_or(value, |whole| (whole as i64).into()),
    }
}

/// A string and where it was written, for names that are looked up later.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub place: Place,
}

impl Named {
    pub fn read(node: &Node<'_>) -> Outcome<Self> {
        Ok(Self { name: node.name()?.to_owned(), place: node.place.clone() })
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
