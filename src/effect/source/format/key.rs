//! Declares the keys of a JSON object, and combines them into the format of the whole object.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::{Format, Reader};
use crate::effect::source::json::Node;

/// Declares a required key. The methods of [`Key`] make it optional and add to its schema.
pub fn key<T>(name: &'static str, format: Format<T>) -> Key<T> {
    Key { name, format, fallback: None, omitted_value: None, unit: None, check_order: 0 }
}

/// The declaration of one key of a JSON object: its name, the format of its value and its default.
pub struct Key<T> {
    pub name: &'static str,
    format: Format<T>,
    /// Produces the value when the key is missing. A key without a fallback is required.
    fallback: Option<Reader<T>>,
    /// The writer omits the key when its JSON would equal this value.
    omitted_value: Option<Value>,
    /// The unit that is appended to the help text.
    unit: Option<&'static str>,
    check_order: i8,
}

impl<T: Clone + Send + Sync + 'static> Key<T> {
    /// Makes the key optional, with `value` as its default. The writer omits the key when it has this value.
    pub fn default(self, value: T) -> Self {
        let written = self.format.write(&value);
        self.hidden_default(value).annotated("default", written)
    }

    /// Like [`Key::default`], but the default does not appear in the schema.
    pub fn hidden_default(self, value: T) -> Self {
        let omitted_value = Some(self.format.write(&value));
        Self { fallback: Some(Arc::new(move |_| Some(value.clone()))), omitted_value, ..self }
    }

    /// Makes the key optional, with a default that is computed from its context, such as its siblings or the index of
    /// its object.
    pub fn default_from(self, value: fn(&Node<'_>) -> T) -> Self {
        Self { fallback: Some(Arc::new(move |node| Some(value(node)))), ..self }
    }

    /// Makes the key optional without a default: the field is `None` when the key is missing.
    pub fn optional(self) -> Key<Option<T>> {
        let Self { name, format: Format { read, write, schema }, unit, check_order, .. } = self;
        let format = Format::compound(
            schema,
            move |node| read(node).map(Some),
            move |value| value.as_ref().map_or(Value::Null, &*write),
        );
        Key { name, format, fallback: None, omitted_value: None, unit, check_order }.hidden_default(None)
    }

    /// Makes the writer emit the key even when it has its default value.
    pub fn always_written(self) -> Self {
        Self { omitted_value: None, ..self }
    }

    /// Ends the help text with "In `unit`."
    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit: Some(unit), ..self }
    }

    /// Sets the help text, which replaces the field's doc comment.
    pub fn help(self, help: &str) -> Self {
        self.annotated("description", help)
    }

    /// Sets the inspector's label, where an artist has a better word than the key's name.
    pub fn label(self, label: &str) -> Self {
        self.annotated("title", label)
    }

    /// Sets a keyword of the key's schema.
    pub fn annotated(self, keyword: &str, value: impl Into<Value>) -> Self {
        Self { format: self.format.annotated(keyword, value), ..self }
    }

    /// Sets when the key is validated, and so where its errors are listed. Keys are validated in ascending order of
    /// this number, which is 0 by default, and then in the order of declaration.
    pub fn check_order(self, check_order: i8) -> Self {
        Self { check_order, ..self }
    }
}

/// The right-hand side of a field in [`json_object!`]: either one [`Key`], or the [`Keys`] of another struct, which
/// are flattened into the same object.
pub trait Declaration<T> {
    fn into_keys(self, doc_comment: &str) -> Keys<T>;
}

impl<T> Declaration<T> for Keys<T> {
    fn into_keys(self, _: &str) -> Self {
        self
    }
}

impl<T: 'static> Declaration<T> for Key<T> {
    fn into_keys(self, doc_comment: &str) -> Keys<T> {
        let Self { name, format: Format { read, write, mut schema }, fallback, omitted_value, unit, check_order } =
            self;
        let unit = unit.map(|unit| format!(" In {unit}.")).unwrap_or_default();
        let help = format!("{}{unit}", schema["description"].as_str().unwrap_or(doc_comment));
        if !help.is_empty() {
            schema["description"] = help.trim().into();
        }
        let properties = vec![Property { name, schema, is_required: fallback.is_none() }];
        let read = move |object: &Node<'_>| {
            let node = object.get(name);
            fallback.as_ref().filter(|_| !node.exists()).unwrap_or(&read)(&node)
        };
        let write = move |value: &T, object: &mut Map<String, Value>| {
            let written = write(value);
            if omitted_value.as_ref() != Some(&written) {
                object.insert(name.to_owned(), written);
            }
        };
        Keys { check_order, ..Keys::new(properties, read, write) }
    }
}

/// The entry for one key in an object's JSON Schema.
#[derive(Clone)]
pub struct Property {
    pub name: &'static str,
    pub schema: Value,
    is_required: bool,
}

impl Property {
    /// Makes the schema accept an object without this key.
    pub fn optional(self) -> Self {
        Self { is_required: false, ..self }
    }
}

/// A function that adds the members for a value to a JSON object.
type MemberWriter<T> = Arc<dyn Fn(&T, &mut Map<String, Value>) + Send + Sync>;

/// A group of keys in one JSON object that together hold a `T`.
#[derive(Clone)]
pub struct Keys<T> {
    pub properties: Vec<Property>,
    pub check_order: i8,
    read: Reader<T>,
    write: MemberWriter<T>,
}

impl<T: 'static> Keys<T> {
    pub fn new(
        properties: Vec<Property>,
        read: impl Fn(&Node<'_>) -> Option<T> + Send + Sync + 'static,
        write: impl Fn(&T, &mut Map<String, Value>) + Send + Sync + 'static,
    ) -> Self {
        Self { properties, check_order: 0, read: Arc::new(read), write: Arc::new(write) }
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.properties.iter().map(|property| property.name).collect()
    }

    pub fn read(&self, object: &Node<'_>) -> Option<T> {
        (self.read)(object)
    }

    pub fn write(&self, value: &T, object: &mut Map<String, Value>) {
        (self.write)(value, object)
    }

    /// Converts the value to a `U` after reading. The result writes nothing, so it suits only a value whose original
    /// JSON is kept and written back.
    pub fn read_as<U: 'static>(self, convert: fn(T) -> U) -> Keys<U> {
        Keys::new(self.properties, move |object| (self.read)(object).map(convert), |_, _| ())
    }

    /// Adds a first key that always holds `value`, such as a kind or a version. The reader does not check the tag;
    /// the caller must check it before the other keys.
    pub fn tagged(mut self, name: &'static str, value: Value, is_required: bool) -> Self {
        self.properties.insert(0, Property { name, schema: json!({ "const": value }), is_required });
        let write = move |fields: &T, object: &mut Map<String, Value>| {
            object.insert(name.to_owned(), value.clone());
            (self.write)(fields, object);
        };
        Self { write: Arc::new(write), ..self }
    }

    /// Returns the format of an object with these keys, in which unknown keys are ignored.
    pub fn open_object(self) -> Format<T> {
        let Self { properties, read, write, .. } = self;
        let mut schema = json!({ "type": "object" });
        let required: Vec<_> = properties.iter().filter(|key| key.is_required).map(|key| key.name).collect();
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        schema["properties"] = properties.into_iter().map(|key| (key.name, key.schema)).collect();
        let write = move |value: &T| {
            let mut object = Map::new();
            write(value, &mut object);
            object.into()
        };
        Format::compound(schema, move |node| read(node.open_object()?), write)
    }

    /// Returns the format of an object with these keys, in which an unknown key is an error.
    pub fn closed_object(self) -> Format<T> {
        let (names, read) = (self.names(), Arc::clone(&self.read));
        self.open_object()
            .annotated("additionalProperties", false)
            .with_reader(move |_, node| read(node.closed_object(&names)?))
    }

    /// Returns the format of a whole file, in which the key named `version` must be 1. Nothing else is checked in a
    /// file of another version.
    pub fn file(self, version: &'static str, is_version_required: bool) -> Format<T> {
        self.tagged(version, 1.into(), is_version_required).closed_object().with_reader(move |format, root| {
            let node = root.open_object()?.get(version);
            if is_version_required || node.exists() {
                node.version(1.0, "1, the only version so far")?;
            }
            format.read(root)
        })
    }
}

/// Declares a struct that is held in a JSON object, and gives it a function `keys`.
///
/// Each field is followed by `=` and its [`Declaration`], and its doc comment is the help text that
/// artists see. The fields under `derived` have no key: they are computed from the others, and from the
/// object's [`Node`]. A parameter after the struct's name becomes a parameter of `keys`.
macro_rules! json_object {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(($parameter:ident: $parameter_type:ty))? {
            $($(#[doc = $help:literal])* $field_vis:vis $field:ident: $type:ty = $declaration:expr,)*
        }
        $(derived($node:pat) {
            $($(#[$derived_meta:meta])* $derived_vis:vis $derived:ident: $derived_type:ty = $value:expr,)*
        })?
    ) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[doc = $help])* $field_vis $field: $type,)*
            $($($(#[$derived_meta])* $derived_vis $derived: $derived_type,)*)?
        }

        impl $name {
            pub(in $crate::effect::source) fn keys($($parameter: $parameter_type)?) -> $crate::effect::source::format::Keys<Self> {
                use $crate::effect::source::format::{Declaration, Keys};
                struct Fields {
                    $($field: Keys<$type>,)*
                }
                let fields = Fields { $($field: Declaration::into_keys($declaration, concat!($($help),*)),)* };
                let orders = std::collections::BTreeSet::from([$(fields.$field.check_order),*]);
                let reader = std::sync::Arc::new(fields);
                let writer = std::sync::Arc::clone(&reader);
                Keys::new(
                    [$(&reader.$field.properties[..]),*].concat(),
                    move |object| {
                        $(let mut $field = None;)*
                        for &order in &orders {
                            $(if reader.$field.check_order == order {
                                $field = reader.$field.read(object);
                            })*
                        }
                        $(let $field = $field?;)*
                        $(let $node = object; $(let $derived = $value;)*)?
                        Some(Self { $($field,)* $($($derived,)*)? })
                    },
                    move |value, object| {
                        $(writer.$field.write(&value.$field, object);)*
                    },
                )
            }
        }
    };
}
pub(crate) use json_object;
