//! The keys of curves and gradients, their evaluation as `shaders/library/keys.wgsl` does it, and common shapes.

/// The most keys that the editor gives a curve or a gradient.
pub const MAX_KEYS: usize = 32;

/// How a curve passes through a key. A slope is the change of the value over the whole time from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tangent {
    Linear,
    Smooth { slope: f64 },
    Broken { slope_in: f64, slope_out: f64 },
}

impl Tangent {
    /// The slope with which the curve arrives, or `None` if it arrives in a straight line.
    pub fn slope_in(self) -> Option<f64> {
        match self {
            Self::Linear => None,
            Self::Smooth { slope } | Self::Broken { slope_in: slope, .. } => Some(slope),
        }
    }

    /// The slope with which the curve leaves, or `None` if it leaves in a straight line.
    pub fn slope_out(self) -> Option<f64> {
        match self {
            Self::Broken { slope_out, .. } => Some(slope_out),
            other => other.slope_in(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurveKey {
    pub time: f64,
    pub value: f64,
    pub tangent: Tangent,
}

impl CurveKey {
    pub const fn linear(time: f64, value: f64) -> Self {
        Self { time, value, tangent: Tangent::Linear }
    }

    pub const fn smooth(time: f64, value: f64, slope: f64) -> Self {
        Self { time, value, tangent: Tangent::Smooth { slope } }
    }

    /// Returns the key with its value and its slopes multiplied by `factor`.
    pub fn scaled(self, factor: f64) -> Self {
        let tangent = match self.tangent {
            Tangent::Linear => Tangent::Linear,
            Tangent::Smooth { slope } => Tangent::Smooth { slope: slope * factor },
            Tangent::Broken { slope_in, slope_out } => {
                Tangent::Broken { slope_in: slope_in * factor, slope_out: slope_out * factor }
            }
        };
        Self { time: self.time, value: self.value * factor, tangent }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorKey {
    pub time: f64,
    /// Linear red, green and blue, and the opacity.
    pub color: [f64; 4],
}

/// Returns the two keys around the time `t`, and the share of the way from the first to the second.
fn span<K: Copy>(keys: &[K], time_of: fn(&K) -> f64, t: f64) -> (K, K, f64) {
    let passed = keys.partition_point(|key| time_of(key) <= t);
    let (before, after) = (keys[passed.saturating_sub(1)], keys[passed.min(keys.len() - 1)]);
    let duration = (time_of(&after) - time_of(&before)).max(1e-9);
    (before, after, ((t - time_of(&before)) / duration).clamp(0.0, 1.0))
}

/// Evaluates a curve, which must have a key.
pub fn curve_at(keys: &[CurveKey], t: f64) -> f64 {
    let (before, after, share) = span(keys, |key| key.time, t);
    let rise = after.value - before.value;
    let bend = |slope: Option<f64>| slope.map_or(0.0, |slope| slope * (after.time - before.time) - rise);
    let (leaving, arriving) = (bend(before.tangent.slope_out()), bend(after.tangent.slope_in()));
    before.value + share * (rise + (1.0 - share) * (leaving * (1.0 - share) - arriving * share))
}

/// Evaluates a gradient, which must have a key.
pub fn gradient_at(keys: &[ColorKey], t: f64) -> [f64; 4] {
    let (before, after, share) = span(keys, |key| key.time, t);
    std::array::from_fn(|channel| before.color[channel] * (1.0 - share) + after.color[channel] * share)
}

/// A curve or a gradient that the editor offers by name.
pub struct Preset<K: 'static> {
    pub name: &'static str,
    pub keys: &'static [K],
}

/// Common curves, each with 1 as its highest value.
pub const CURVE_SHAPES: [Preset<CurveKey>; 10] = {
    use CurveKey as K;
    [
        Preset { name: "Flat", keys: &[K::linear(0.0, 1.0), K::linear(1.0, 1.0)] },
        Preset { name: "Rise", keys: &[K::linear(0.0, 0.0), K::linear(1.0, 1.0)] },
        Preset { name: "Fall", keys: &[K::linear(0.0, 1.0), K::linear(1.0, 0.0)] },
        Preset { name: "Rise early", keys: &[K::smooth(0.0, 0.2, 2.4), K::smooth(1.0, 1.0, 0.0)] },
        Preset { name: "Rise late", keys: &[K::smooth(0.0, 0.0, 0.0), K::smooth(1.0, 1.0, 3.0)] },
        Preset { name: "Fall early", keys: &[K::smooth(0.0, 1.0, -3.0), K::smooth(1.0, 0.0, 0.0)] },
        Preset { name: "Fall late", keys: &[K::smooth(0.0, 1.0, 0.0), K::smooth(1.0, 0.0, -3.0)] },
        Preset { name: "Bell", keys: &[K::smooth(0.0, 0.0, 0.0), K::smooth(0.5, 1.0, 0.0), K::smooth(1.0, 0.0, 0.0)] },
        Preset { name: "Pop", keys: &[K::linear(0.0, 0.0), K::smooth(0.12, 1.0, 0.0), K::smooth(1.0, 0.0, 0.0)] },
        Preset {
            name: "Hold",
            keys: &[K::linear(0.0, 0.0), K::smooth(0.15, 1.0, 0.0), K::smooth(0.75, 1.0, 0.0), K::linear(1.0, 0.0)],
        },
    ]
};

const fn stop(time: f64, color: [f64; 4]) -> ColorKey {
    ColorKey { time, color }
}

/// Common gradients. Each ends transparent, so that particles do not pop out of sight.
pub const GRADIENTS: [Preset<ColorKey>; 8] = [
    Preset {
        name: "Fire",
        keys: &[
            stop(0.0, [1.0, 0.5, 0.12, 0.0]),
            stop(0.15, [1.0, 0.36, 0.06, 0.7]),
            stop(0.55, [0.6, 0.1, 0.01, 0.45]),
            stop(1.0, [0.15, 0.01, 0.0, 0.0]),
        ],
    },
    Preset {
        name: "Sparks",
        keys: &[stop(0.0, [2.0, 1.5, 0.8, 1.0]), stop(0.4, [1.5, 0.45, 0.07, 1.0]), stop(1.0, [0.4, 0.03, 0.0, 0.0])],
    },
    Preset {
        name: "Smoke",
        keys: &[
            stop(0.0, [0.03, 0.028, 0.026, 0.0]),
            stop(0.25, [0.05, 0.048, 0.046, 0.35]),
            stop(1.0, [0.08, 0.08, 0.085, 0.0]),
        ],
    },
    Preset {
        name: "Dust",
        keys: &[
            stop(0.0, [0.14, 0.115, 0.09, 0.0]),
            stop(0.06, [0.14, 0.115, 0.09, 0.4]),
            stop(1.0, [0.11, 0.1, 0.09, 0.0]),
        ],
    },
    Preset {
        name: "Healing",
        keys: &[stop(0.0, [0.8, 1.0, 0.35, 0.0]), stop(0.2, [0.2, 1.0, 0.25, 1.0]), stop(1.0, [0.0, 0.5, 0.35, 0.0])],
    },
    Preset {
        name: "Frost",
        keys: &[stop(0.0, [0.8, 0.95, 1.0, 0.0]), stop(0.15, [0.25, 0.6, 1.0, 1.0]), stop(1.0, [0.02, 0.1, 0.6, 0.0])],
    },
    Preset {
        name: "Arcane",
        keys: &[stop(0.0, [1.0, 0.5, 1.0, 0.0]), stop(0.15, [0.6, 0.12, 1.0, 1.0]), stop(1.0, [0.05, 0.02, 0.6, 0.0])],
    },
    Preset { name: "White", keys: &[stop(0.0, [1.0, 1.0, 1.0, 1.0]), stop(1.0, [1.0, 1.0, 1.0, 0.0])] },
];
