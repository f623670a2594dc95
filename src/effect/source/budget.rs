//! Defines the figures that a profile gives, and reads a budget, which sets upper limits on them.

use std::sync::{Arc, LazyLock};

use serde_json::json;
use strum::VariantArray;

use super::{
    ProjectFile,
    format::{Declaration, Format, Keys, key},
    json::Node,
    project_file::VERSION_KEY,
};
use crate::effect::diagnostic::{Checked, Code, SourceFile, Span};

/// One figure of a profile. Its name in camel case is its key, both in a profile's JSON and in a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Metric {
    PeakFrameMs,
    FrameMs,
    PeakSimulateMs,
    SimulateMs,
    PeakDrawMs,
    DrawMs,
    PeakAlive,
    PeakOverdraw,
    MeanOverdraw,
    PeakCoverage,
    PeakFill,
    MemoryBytes,
    TextureBytes,
    LargestTexture,
}

/// What the number of a [`Metric`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Milliseconds,
    Particles,
    Layers,
    /// A share from 0 to 1.
    Share,
    /// Pixels, as a multiple of all the picture's pixels.
    Screens,
    Bytes,
    Texels,
}

/// How a [`Metric`] is presented to artists.
pub struct MetricInfo {
    pub label: &'static str,
    pub unit: Unit,
    pub help: &'static str,
}

impl Metric {
    pub fn info(self) -> MetricInfo {
        use Unit::*;
        let (label, unit, help) = match self {
            Self::PeakFrameMs => {
                ("Slowest frame", Milliseconds, "The GPU's time to simulate and draw the slowest frame.")
            }
            Self::FrameMs => ("Mean frame", Milliseconds, "The GPU's mean time to simulate and draw a frame."),
            Self::PeakSimulateMs => ("Slowest simulation", Milliseconds, "The GPU's time for the slowest tick."),
            Self::SimulateMs => ("Mean simulation", Milliseconds, "The GPU's mean time for a tick."),
            Self::PeakDrawMs => ("Slowest drawing", Milliseconds, "The GPU's time to draw the slowest frame."),
            Self::DrawMs => ("Mean drawing", Milliseconds, "The GPU's mean time to draw a frame."),
            Self::PeakAlive => ("Most particles", Particles, "The most particles that are alive at once."),
            Self::PeakOverdraw => ("Peak overdraw", Layers, "The most layers on one pixel."),
            Self::MeanOverdraw => ("Mean overdraw", Layers, "The mean number of layers on a pixel that has any."),
            Self::PeakCoverage => ("Peak coverage", Share, "The largest share of the screen that is drawn on."),
            Self::PeakFill => ("Peak fill", Screens, "The most pixels drawn in a frame, counting every layer."),
            Self::MemoryBytes => ("Memory", Bytes, "The GPU memory of particles, trails, textures and meshes."),
            Self::TextureBytes => ("Texture memory", Bytes, "The GPU memory of the textures, with their mips."),
            Self::LargestTexture => ("Largest texture", Texels, "The longest side of any texture."),
        };
        MetricInfo { label, unit, help }
    }
}

/// The most that one figure may be.
#[derive(Clone, Debug, PartialEq)]
pub struct BudgetLimit {
    pub metric: Metric,
    pub max: f64,
    /// Where the number is written.
    pub span: Span,
}

/// Upper limits on the totals of a profile, in the order of [`Metric`]. A figure without a limit may have any value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Budget {
    pub limits: Vec<BudgetLimit>,
}

impl Budget {
    /// The format of a JSON object that may have a key for each metric.
    pub(super) fn format() -> Format<Self> {
        let keys: Vec<_> = Metric::VARIANTS.iter().map(|metric| limit_key(*metric)).collect();
        let properties = keys.iter().flat_map(|key| key.properties.clone()).collect();
        let read = move |object: &Node<'_>| {
            let limits = object.read_each(&keys, |key| key.read(object))?;
            Some(Self { limits: limits.into_iter().flatten().collect() })
        };
        let write = |budget: &Self, object: &mut serde_json::Map<_, _>| {
            object.extend(budget.limits.iter().map(|limit| (limit.metric.to_string(), json!(limit.max))));
        };
        Keys::new(properties, read, write).closed_object().with_code(Code::BudgetInvalid)
    }

    /// Reads a file that is either a budget by itself, or a project file with a `budget` key.
    pub fn parse(file: &Arc<SourceFile>) -> Checked<Self> {
        static FORMAT: LazyLock<Format<Budget>> = LazyLock::new(Budget::format);
        let is_project_file =
            serde_json::from_str(&file.text).is_ok_and(|root: serde_json::Value| root.get(VERSION_KEY).is_some());
        if is_project_file { Ok(ProjectFile::parse(file)?.budget) } else { FORMAT.parse(file, Code::BudgetInvalid) }
    }

    pub fn limit(&self, metric: Metric) -> Option<f64> {
        self.limits.iter().find(|limit| limit.metric == metric).map(|limit| limit.max)
    }
}

fn limit_key(metric: Metric) -> Keys<Option<BudgetLimit>> {
    let MetricInfo { unit, help, .. } = metric.info();
    let read = move |node: &Node<'_>| {
        // A share that is written as a percentage would allow everything, so it is refused.
        let max = match unit {
            Unit::Share => node.number_where("a share from 0 to 1", |share| (0.0..=1.0).contains(&share)),
            _ => node.non_negative(),
        };
        Ok(BudgetLimit { metric, max: max?, span: node.span.clone() })
    };
    let format = Format::simple(json!({ "type": "number", "minimum": 0 }), read, |limit| json!(limit.max));
    key(metric.into(), format).optional().into_keys(help)
}
