//! The data that a scene or a host gives one player, and that its hooks read as `structured_input`.

use std::sync::Arc;

use serde_json::Value;

use super::{
    Bits, ValueType,
    format::{Format, Key, choice, json_object, key, list, vector_schema},
    json::{Node, keywords},
    limits,
};

keywords! {
    /// How the four numbers of a row are turned into bits.
    ScalarType { F32, U32, I32 }
}

impl ScalarType {
    fn value_type(self) -> ValueType {
        match self {
            Self::F32 => ValueType::F32,
            Self::U32 => ValueType::U32,
            Self::I32 => ValueType::I32,
        }
    }
}

json_object! {
    /// One element of `structured_input`, which is a `vec4<u32>` in WGSL.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Row {
        /// A hook reads `f32` and `i32` rows with `bitcast`.
        ty: ScalarType = key("type", choice()).default(ScalarType::F32),
        /// Four numbers.
        values: [f64; 4] = key("values", Row::values_format()),
    }
}

impl Row {
    /// The format of four numbers that fit the row's type.
    fn values_format() -> Format<[f64; 4]> {
        let read = |node: &Node<'_>| {
            let ty = node.sibling("type").choice().unwrap_or(ScalarType::F32).value_type();
            let mut values = [0.0; 4];
            for (value, item) in values.iter_mut().zip(node.items(4..=4)?) {
                let fits = |number: f64| ty.encode(&[number]).is_some();
                *value = item.number_where(&format!("a number that fits in {ty}"), fits)?;
            }
            Ok(values)
        };
        Format::simple(vector_schema(4..=4), read, |values| super::json::normalize_whole_numbers(Value::from(*values)))
    }

    pub fn bits(self) -> Bits {
        self.values.map(|value| self.ty.value_type().encode(&[value]).expect("a row's values fit its type")[0])
    }
}

impl From<Bits> for Row {
    fn from(words: Bits) -> Self {
        Self { ty: ScalarType::U32, values: words.map(f64::from) }
    }
}

/// The rows of one player's `structured_input`. Hooks see an empty list as one row of zeros.
pub type StructuredInput = Arc<[Row]>;

/// The key of a player, and of an input that changes it.
pub(super) fn structured_input_key() -> Key<StructuredInput> {
    let rows = list(Row::keys().closed_object()).annotated("maxItems", limits::STRUCTURED_ROWS.max);
    let rows = rows.with_reader(|rows, node| {
        node.report(limits::STRUCTURED_ROWS.check(node.array_length().unwrap_or(0), &node.span))?;
        rows.read(node)
    });
    key("structuredInput", rows.convert(Arc::from, |rows: &StructuredInput| rows.to_vec()))
        .label("Data table")
        .help("The rows that a module reads after `#import forgeax_vfx::data::structured_input`.")
}
