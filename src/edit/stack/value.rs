//! What an input of a block can be: a constant, a random range, a curve, a gradient or a parameter.

use super::{
    block::{HookKind, Input, InputType},
    curve::{ColorKey, CurveKey, Tangent},
};

/// What a curve or a gradient is read by.
#[derive(Clone, Debug, PartialEq)]
pub enum Driver {
    /// The share of its life that the particle has lived.
    Life,
    /// The particle's speed, between two values.
    Speed { slow: f64, fast: f64 },
    /// The effect's time, which starts again after `seconds`.
    Time { seconds: f64 },
    /// A random that each particle keeps. One without a key is given a free key when it is written.
    Random { key: Option<u32> },
    /// Any other expression.
    Code(String),
}

impl Driver {
    /// The drivers that make sense in a hook, with the usual one first.
    pub fn choices(hook: HookKind) -> Vec<Self> {
        let in_both = [Self::Time { seconds: 2.0 }, Self::Random { key: None }];
        match hook {
            HookKind::Spawn => in_both.into(),
            HookKind::Update => [Self::Life, Self::Speed { slow: 0.0, fast: 4.0 }].into_iter().chain(in_both).collect(),
        }
    }

    fn numbers_mut(&mut self) -> Vec<&mut f64> {
        match self {
            Self::Speed { slow, fast } => vec![slow, fast],
            Self::Time { seconds } => vec![seconds],
            Self::Life | Self::Random { .. } | Self::Code(_) => Vec::new(),
        }
    }
}

/// The argument of one input. A list of numbers has one for each component of the input's type.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Switch(bool),
    Constant(Vec<f64>),
    /// A random between two values. One without a key is given a free key when it is written.
    Random {
        key: Option<u32>,
        low: Vec<f64>,
        high: Vec<f64>,
    },
    /// For an input that is a vector, the curve multiplies `vector`, which is otherwise empty.
    Curve {
        vector: Vec<f64>,
        driver: Driver,
        keys: Vec<CurveKey>,
    },
    Gradient {
        driver: Driver,
        keys: Vec<ColorKey>,
    },
    /// A member of `VfxParameters`, by its name. `is_from_table` chooses between the two spellings that read it.
    Parameter {
        name: String,
        is_from_table: bool,
    },
    /// Any other expression.
    Code(String),
}

/// The kinds of value that can be made from any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum ValueKind {
    Constant,
    Random,
    /// A gradient for a colour, and a curve for anything else.
    Curve,
}

impl Value {
    pub fn kind(&self) -> Option<ValueKind> {
        match self {
            Self::Switch(_) | Self::Constant(_) => Some(ValueKind::Constant),
            Self::Random { .. } => Some(ValueKind::Random),
            Self::Curve { .. } | Self::Gradient { .. } => Some(ValueKind::Curve),
            Self::Parameter { .. } | Self::Code(_) => None,
        }
    }

    /// Whether the value needs nothing of the module that it is written in.
    pub fn is_self_contained(&self) -> bool {
        match self {
            Self::Curve { driver, .. } | Self::Gradient { driver, .. } => !matches!(driver, Driver::Code(_)),
            other => other.kind().is_some(),
        }
    }

    /// The numbers that can be dragged, in the order in which they are written.
    pub fn numbers_mut(&mut self) -> Vec<&mut f64> {
        match self {
            Self::Constant(numbers) => numbers.iter_mut().collect(),
            Self::Random { low, high, .. } => low.iter_mut().chain(high).collect(),
            Self::Curve { vector, driver, keys } => {
                let of_keys = keys.iter_mut().flat_map(|CurveKey { time, value, tangent }| match tangent {
                    Tangent::Linear => vec![time, value],
                    Tangent::Smooth { slope } => vec![time, value, slope],
                    Tangent::Broken { slope_in, slope_out } => vec![time, value, slope_in, slope_out],
                });
                vector.iter_mut().chain(driver.numbers_mut()).chain(of_keys).collect()
            }
            Self::Gradient { driver, keys } => {
                let of_keys = keys.iter_mut().flat_map(|ColorKey { time, color }| std::iter::once(time).chain(color));
                driver.numbers_mut().into_iter().chain(of_keys).collect()
            }
            Self::Switch(_) | Self::Parameter { .. } | Self::Code(_) => Vec::new(),
        }
    }

    pub fn numbers(&self) -> Vec<f64> {
        self.clone().numbers_mut().into_iter().map(|number| *number).collect()
    }

    /// Whether the two are written alike, but for their numbers.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let [this, other] = [self, other].map(|value| {
            let mut shape = value.clone();
            shape.numbers_mut().into_iter().for_each(|number| *number = 0.0);
            shape
        });
        this == other
    }

    /// Returns the value without its random key, so that it gets a free one when it is written.
    pub fn without_key(mut self) -> Self {
        if let Self::Random { key, .. }
        | Self::Curve { driver: Driver::Random { key }, .. }
        | Self::Gradient { driver: Driver::Random { key }, .. } = &mut self
        {
            *key = None;
        }
        self
    }

    /// The constant that best stands for this value: the middle of a range, the peak of a curve, or the most opaque
    /// colour of a gradient. The input's default stands in for a value whose numbers are not known.
    pub fn typical(&self, input: &Input) -> Vec<f64> {
        match self {
            Self::Constant(numbers) => numbers.clone(),
            Self::Random { low, high, .. } => low.iter().zip(high).map(|(low, high)| low.midpoint(*high)).collect(),
            Self::Curve { vector, keys, .. } => {
                let peak = keys.iter().map(|key| key.value).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
                if vector.is_empty() { vec![peak] } else { vector.iter().map(|part| part * peak).collect() }
            }
            Self::Gradient { keys, .. } => {
                let most_opaque = keys.iter().rev().max_by(|a, b| a.color[3].total_cmp(&b.color[3]));
                most_opaque.map_or([1.0; 4], |key| key.color)[..input.ty.width()].to_vec()
            }
            Self::Switch(is_on) => vec![f64::from(*is_on)],
            Self::Parameter { .. } | Self::Code(_) => input.default.typical(input),
        }
    }

    /// Returns a value of another kind that gives about the same result.
    pub fn converted(&self, kind: ValueKind, input: &Input, hook: HookKind) -> Self {
        let typical = self.typical(input);
        let driver = Driver::choices(hook).swap_remove(0);
        match kind {
            _ if input.ty == InputType::Switch => Self::Switch(typical[0] != 0.0),
            ValueKind::Constant => Self::Constant(typical),
            ValueKind::Random => {
                // A colour varies in brightness alone.
                let varied = if input.is_color { 3 } else { 4 };
                let scaled = |factor: f64| {
                    let scale = |(index, part): (usize, &f64)| if index < varied { part * factor } else { *part };
                    typical.iter().enumerate().map(scale).collect::<Vec<_>>()
                };
                let [mut low, mut high] = [0.75, 1.25].map(scaled);
                low.iter_mut().zip(&mut high).filter(|(low, high)| low > high).for_each(|(a, b)| std::mem::swap(a, b));
                Self::Random { key: None, low, high }
            }
            ValueKind::Curve if input.is_color => {
                let color = std::array::from_fn(|channel| typical.get(channel).copied().unwrap_or(1.0));
                Self::Gradient { driver, keys: [0.0, 1.0].map(|time| ColorKey { time, color }).into() }
            }
            ValueKind::Curve => {
                let (vector, level) = if typical.len() == 1 { (Vec::new(), typical[0]) } else { (typical, 1.0) };
                Self::Curve { vector, driver, keys: [0.0, 1.0].map(|time| CurveKey::linear(time, level)).into() }
            }
        }
    }
}
