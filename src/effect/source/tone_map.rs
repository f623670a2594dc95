//! The tone maps, which scenes choose for the picture and materials name for a texture that is a finished picture.

use serde_json::{Value, json};

use super::{
    format::{Format, choice},
    json::keywords,
};

keywords! {
    /// The curve that turns linear light into colours that a display can show. `None` clips. `tone_curve.wgsl` depends
    /// on the order of the variants.
    ToneMap { Soft, None, Aces, Agx }
}

impl ToneMap {
    /// The format of a material's `toneMapped`, in which `true` stands for the soft curve and `false` for none.
    pub(super) fn flag_or_name() -> Format<Self> {
        let named = choice::<Self>();
        let mut schema = named.schema.clone();
        schema["enum"].as_array_mut().expect("a choice lists its words").extend([json!(true), json!(false)]);
        Format::compound(
            schema,
            move |node| match node.boolean() {
                Ok(is_mapped) => Some(if is_mapped { Self::Soft } else { Self::None }),
                Err(_) => named.read(node),
            },
            |tone_map| tone_map.to_flag_or_name(),
        )
    }

    /// Returns the value of `toneMapped` for a texture that was made with this tone map.
    pub fn to_flag_or_name(self) -> Value {
        match self {
            Self::Soft => true.into(),
            Self::None => false.into(),
            Self::Aces | Self::Agx => self.to_string().into(),
        }
    }
}
