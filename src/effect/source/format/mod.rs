//! Declares the keys of Emberscope's own JSON files. A key is declared once, and its reader, its writer,
//! its JSON Schema and its row in the inspector all follow from that declaration.
//!
//! A [`Format`] describes one kind of value, a [`Key`] gives it a name and a default, and
//! [`json_object!`] makes a struct with a field for each key.

mod key;
mod values;

use std::sync::Arc;

pub(super) use key::json_object;
pub use key::{Declaration, Key, Keys, Property, key};
use serde_json::Value;
pub use values::*;

use super::json::{self, Node};
use crate::effect::diagnostic::{Checked, Code, Result, SourceFile};

/// A private schema keyword whose value is a name. A subschema that has it is moved into `definitions` under that
/// name.
pub const DEFINITION_KEYWORD: &str = "x-definition";

/// A function that reads a value from JSON. A reader returns `None` only after it has reported an error.
type Reader<T> = Arc<dyn Fn(&Node<'_>) -> Option<T> + Send + Sync>;

/// How a value of type `T` is read from JSON, written to it, and described in a JSON Schema.
pub struct Format<T> {
    read: Reader<T>,
    write: Arc<dyn Fn(&T) -> Value + Send + Sync>,
    /// The value's JSON Schema. Keywords that start with `x-` are for the inspector and the pack export, and are not
    /// published.
    pub schema: Value,
}

impl<T: 'static> Format<T> {
    /// Creates the format of a value that can contain several errors. `read` reports the errors itself.
    pub fn compound(
        schema: Value,
        read: impl Fn(&Node<'_>) -> Option<T> + Send + Sync + 'static,
        write: impl Fn(&T) -> Value + Send + Sync + 'static,
    ) -> Self {
        Self { read: Arc::new(read), write: Arc::new(write), schema }
    }

    /// Creates the format of a value that has at most one error, which `read` returns.
    pub fn simple(
        schema: Value,
        read: impl Fn(&Node<'_>) -> Result<T> + Send + Sync + 'static,
        write: impl Fn(&T) -> Value + Send + Sync + 'static,
    ) -> Self {
        Self::compound(schema, move |node| node.read(&read), write)
    }

    pub fn read(&self, node: &Node<'_>) -> Option<T> {
        (self.read)(node)
    }

    pub fn write(&self, value: &T) -> Value {
        (self.write)(value)
    }

    /// Reads a whole file in this format. Errors are reported under `code`.
    pub fn parse(&self, file: &Arc<SourceFile>, code: Code) -> Checked<T> {
        json::read_all(&file.full_span(), code, |root| self.read(&root))
    }

    /// Returns the value in which every optional key has its default. `required` is the text of a JSON object that
    /// gives the required keys.
    pub fn defaults(&self, required: &str) -> T {
        self.parse(&SourceFile::new("defaults", required), Code::AssetInvalid).expect("the other keys have defaults")
    }

    /// Returns a format that reads and writes the same JSON, but holds the value as a `U`.
    pub fn convert<U: 'static>(self, from_json: fn(T) -> U, to_json: fn(&U) -> T) -> Format<U> {
        let Self { read, write, schema } = self;
        Format::compound(schema, move |node| read(node).map(from_json), move |value| write(&to_json(value)))
    }

    /// Replaces the reader, usually to add checks. `read` receives the original format, so that it can delegate to
    /// it.
    pub fn with_reader(self, read: impl Fn(&Self, &Node<'_>) -> Option<T> + Send + Sync + 'static) -> Self {
        let (write, schema) = (Arc::clone(&self.write), self.schema.clone());
        Self { read: Arc::new(move |node| read(&self, node)), write, schema }
    }

    /// Reports errors in this value under `code`.
    pub fn with_code(self, code: Code) -> Self {
        self.with_reader(move |format, node| format.read(&node.with_code(code)))
    }

    /// Sets a keyword of the schema.
    pub fn annotated(mut self, keyword: &str, value: impl Into<Value>) -> Self {
        self.schema[keyword] = value.into();
        self
    }

    /// Sets the example value, which the inspector and text editors insert for a key that has no default.
    pub fn example(self, example: impl Into<Value>) -> Self {
        self.annotated("examples", vec![example.into()])
    }
}
