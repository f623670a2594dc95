//! The six types that a particle field or a parameter can have, and the encoding of their values.

use std::fmt::Display;

use naga::{Scalar, TypeInner};

/// A value as the GPU holds it: the bits of up to four components, then zeros.
pub type Bits = [u32; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum ValueType {
    #[strum(serialize = "f32")]
    F32,
    #[strum(serialize = "i32")]
    I32,
    #[strum(serialize = "u32")]
    U32,
    #[strum(serialize = "vec2<f32>")]
    Vec2,
    #[strum(serialize = "vec3<f32>")]
    Vec3,
    #[strum(serialize = "vec4<f32>")]
    Vec4,
}

impl ValueType {
    /// Returns the type that naga describes as `inner`, if it is one of the six.
    pub fn of(inner: &TypeInner) -> Option<Self> {
        match *inner {
            TypeInner::Scalar(Scalar::F32) => Some(Self::F32),
            TypeInner::Scalar(Scalar::I32) => Some(Self::I32),
            TypeInner::Scalar(Scalar::U32) => Some(Self::U32),
            TypeInner::Vector { size, scalar: Scalar::F32 } => {
                Some([Self::Vec2, Self::Vec3, Self::Vec4][size as usize - 2])
            }
            _ => None,
        }
    }

    /// The number of components in a value of this type.
    pub fn width(self) -> usize {
        match self {
            Self::F32 | Self::I32 | Self::U32 => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 => 4,
        }
    }

    /// The type's alignment in WGSL, in 32-bit words.
    pub fn alignment(self) -> usize {
        self.width().next_power_of_two()
    }

    /// Encodes `numbers`, or returns `None` if their count is wrong or one of them does not fit the type.
    pub fn encode(self, numbers: &[f64]) -> Option<Bits> {
        let mut bits = Bits::default();
        for (word, &number) in bits.iter_mut().zip(numbers) {
            *word = match self {
                Self::I32 => (f64::from(number as i32) == number).then_some((number as i32).cast_unsigned())?,
                Self::U32 => (f64::from(number as u32) == number).then_some(number as u32)?,
                _ => (number as f32).is_finite().then(|| (number as f32).to_bits())?,
            };
        }
        (numbers.len() == self.width()).then_some(bits)
    }

    /// Decodes one component.
    pub fn number(self, word: u32) -> f64 {
        match self {
            Self::I32 => word.cast_signed().into(),
            Self::U32 => word.into(),
            _ => f32::from_bits(word).into(),
        }
    }

    pub fn decode(self, bits: Bits) -> Vec<f64> {
        bits[..self.width()].iter().map(|&word| self.number(word)).collect()
    }

    /// Formats one component as the shortest text that parses back to the same bits.
    pub fn text(self, word: u32) -> impl Display {
        std::fmt::from_fn(move |out| match self {
            Self::I32 => word.cast_signed().fmt(out),
            Self::U32 => word.fmt(out),
            _ => f32::from_bits(word).fmt(out),
        })
    }

    /// Converts a value to a JSON number, or to an array for a vector, with the decimals that an author would
    /// write.
    pub fn json(self, bits: Bits) -> serde_json::Value {
        let mut numbers =
            bits[..self.width()].iter().map(|&word| self.text(word).to_string().parse().unwrap_or_default());
        match self.width() {
            1 => numbers.next().unwrap_or_default(),
            _ => serde_json::Value::Array(numbers.collect()),
        }
    }
}
