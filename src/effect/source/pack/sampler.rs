//! Reads a sampler from a pack's sampler asset or from an image's import settings.

use wgpu::{AddressMode, FilterMode};

use super::PackAsset;
use crate::effect::{
    diagnostic::{Code, Result},
    source::{
        json::Node,
        render_state::{Sampler, read_keyword},
    },
};

const ADDRESS_MODES: [(&str, AddressMode); 3] = [
    ("clamp-to-edge", AddressMode::ClampToEdge),
    ("repeat", AddressMode::Repeat),
    ("mirror-repeat", AddressMode::MirrorRepeat),
];
const FILTERS: [(&str, FilterMode); 2] = [("nearest", FilterMode::Nearest), ("linear", FilterMode::Linear)];

impl Sampler {
    /// Reads a sampler asset. Keys that the payload omits have WebGPU's defaults.
    pub fn from_pack(asset: &PackAsset) -> Result<Self> {
        asset.try_payload(Code::MaterialInvalid, |root| {
            let address = |key| read_keyword(root.object()?.get(key), ADDRESS_MODES, AddressMode::ClampToEdge);
            let filter = |key| read_keyword(root.get(key), FILTERS, FilterMode::Nearest);
            Ok(Self {
                address: [address("addressModeU")?, address("addressModeV")?],
                filters: [filter("magFilter")?, filter("minFilter")?, filter("mipmapFilter")?],
                has_mips: true,
            })
        })
    }

    /// Reads the sampler from an image's `importSettings`.
    pub(super) fn from_import_settings(settings: &Node<'_>) -> Result<Self> {
        let mipmap = settings.get("mipmap");
        Ok(Self {
            address: [read_keyword(settings.get("addressMode"), ADDRESS_MODES, AddressMode::Repeat)?; 2],
            filters: [read_keyword(settings.get("filterMode"), FILTERS, FilterMode::Linear)?; 3],
            has_mips: mipmap.boolean().unwrap_or_else(|_| mipmap.string().ok() != Some("none")),
        })
    }
}
