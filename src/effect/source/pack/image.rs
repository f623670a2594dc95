//! Reads an image's sidecar file, such as `x.png.meta.json`, which gives the image its GUID and import settings.

use std::sync::Arc;

use crate::effect::{
    diagnostic::{Code, Result, SourceFile},
    source::{
        ColorSpace, Sampler,
        json::{self, ANY_LENGTH, Node, SpannedName},
    },
};

/// The import settings in an image's sidecar file.
pub struct ImageImport {
    /// The image's path, relative to the sidecar. If this is `None`, the path is the sidecar's name without
    /// [`Self::SUFFIX`].
    pub source: Option<SpannedName>,
    pub color_space: Option<ColorSpace>,
    pub sampler: Sampler,
}

impl ImageImport {
    pub const SUFFIX: &str = ".meta.json";

    /// Returns the GUIDs that a sidecar declares, in lower case.
    pub fn guids(file: &Arc<SourceFile>) -> Result<Vec<String>> {
        json::read(file, Code::TextureInvalid, |root| {
            let assets = root.object()?.get("subAssets").items(ANY_LENGTH).unwrap_or_default();
            Ok(assets.iter().filter_map(|asset| Some(asset.get("guid").name().ok()?.to_lowercase())).collect())
        })
    }

    pub fn parse(file: &Arc<SourceFile>) -> Result<Self> {
        json::read(file, Code::TextureInvalid, |root| {
            let settings = root.object()?.get("importSettings");
            Ok(Self {
                source: root.get("source").optional(SpannedName::read)?,
                color_space: settings.get("colorSpace").optional(Node::choice)?,
                sampler: Sampler::from_import_settings(&settings)?,
            })
        })
    }
}
