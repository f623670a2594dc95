//! The `x.png.meta.json` that gives an image its GUID.

use std::sync::Arc;

use super::Sampler;
use crate::{
    diagnostic::{Code, Outcome, SourceFile},
    source::{
        ColorSpace,
        json::{self, ANY, Named, Node},
    },
};

pub struct ImageImport {
    /// The image, from the sidecar. Without one, it is the sidecar's name less its ending.
    pub source: Option<Named>,
    pub color_space: Option<ColorSpace>,
    pub sampler: Sampler,
}

impl ImageImport {
    pub const SUFFIX: &str = ".meta.json";

    /// The GUIDs that a sidecar gives, in lower case.
    pub fn guids(file: &Arc<SourceFile>) -> Outcome<Vec<String>> {
        json::read(file, Code::TextureInvalid, |root| {
            let assets = root.object()?.get("subAssets").items(ANY).unwrap_or_default();
            Ok(assets.iter().filter_map(|asset| Some(asset.get("guid").name().ok()?.to_lowercase())).collect())
        })
    }

    pub fn parse(file: &Arc<SourceFile>) -> Outcome<Self> {
        json::read(file, Code::TextureInvalid, |root| {
            let settings = root.object()?.get("importSettings");
            Ok(Self {
                source: root.get("source").optional(Named::read)?,
                color_space: settings.get("colorSpace").optional(Node::choice)?,
                sampler: Sampler::imported(&settings)?,
            })
        })
    }
}
