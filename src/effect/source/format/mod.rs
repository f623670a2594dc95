//! Declares the keys of Emberscope's own JSON files. A key is declared once, and its reader, its writer,
//! its JSON Schema and its row in the inspector all follow from that declaration.
//!
//! A [`Format`] describes one kind of value, a [`Key`] gives it a name and a default, and
//! [`json_object!`] makes a struct with a field for each key.

mod key;
mod values;

use std::sync::Arc;

pub(super) use key::json_object;
pub use key::{Declaration, Key, Keys, key};
use serde_json::Value;
pub use values::*;

use super::json::{self, Node};
use crate::diagnostic::{Checked, Code, Outcome, SourceFile};

/// The schema keyword that moves a part of a schema into `definitions`, under the name that it holds.
pub const DEFINITION: &str = "x-definition";

/// Gives `None` only after it has reported a mistake.
type Reader<T> = Arc<dyn Fn(&Node<'_>) -> Option<T> + Send + Sync>;

/// How a value of type `T` is read from JSON, written to it, and described in a JSON Schema.
pub struct Format<T> {
    read: Reader<T>,
    write: Arc<dyn Fn(&T) -> Value + Send + Sync>,
    /// Keywords that start with `x-` are for the inspector and the pack export, and are not published.
    pub schema: Value,
}

impl<T: 'static> Format<T> {
    /// A value that can hold several mistakes. `read` reports them.
    pub fn compound(
        schema: Value,
        read: impl Fn(&Node<'_>) -> Option<T> + Send + Sync + 'static,
        write: impl Fn(&T) -> Value + Send + Sync + 'static,
    ) -> Self {
        Self { read: Arc::new(read), write: Arc::new(write), schema }
    }

    /// A value that is either right or wrong as a whole.
    pub fn simple(
        schema: Value,
        read: impl Fn(&Node<'_>) -> Outcome<T> + Send + Sync + 'static,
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

    /// Reads a whole file. Its mistakes get `code`.
    pub fn parse(&self, file: &Arc<SourceFile>, code: Code) -> Checked<T> {
        json::read_all(&file.whole(), code, |root| self.read(&root))
    }

    /// The value with every default. `required` is a JSON object with only the keys that have none.
    pub fn defaults(&self, required: &str) -> T {
        self.parse(&SourceFile::new("defaults", required), Code::AssetInvalid).expect("the other keys have defaults")
    }

    /// The same JSON, held as another type.
    pub fn convert<U: 'static>(self, from_json: fn(T) -> U, to_json: fn(&U) -> T) -> Format<U> {
        let Self { read, write, schema } = self;
        Format::compound(schema, move |node| read(node).map(from_json), move |value| write(&to_json(value)))
    }

    /// Replaces the reader, to add checks to it. `read` is given the format as it was.
    pub fn reading(self, read: impl Fn(&Self, &Node<'_>) -> Option<T> + Send + Sync + 'static) -> Self {
        let (write, schema) = (Arc::clone(&self.write), self.schema.clone());
        Self { read: Arc::new(move |node| read(&self, node)), write, schema }
    }

    /// Reports mistakes in this value under `code`.
    pub fn coded(self, code: Code) -> Self {
        self.reading(move |format, node| format.read(&node.coded(code)))
    }

    /// Sets a keyword of the schema.
    pub fn annotated(mut self, keyword: &str, value: impl Into<Value>) -> Self {
        self.schema[keyword] = value.into();
        self
    }

    /// What the inspector and editors start from where there is no default.
    pub fn example(self, example: impl Into<Value>) -> Self {
        self.annotated("examples", vec![example.into()])
    }
}
