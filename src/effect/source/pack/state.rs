//! Render states and samplers, which packs write with the names of WebGPU.

use wgpu::{AddressMode, BlendComponent, BlendFactor, BlendOperation, BlendState, CompareFunction, Face, FilterMode};

use super::PackAsset;
use crate::{
    diagnostic::{Code, Outcome},
    source::{Blend, json::Node},
};

const FACTORS: [(&str, BlendFactor); 11] = [
    ("zero", BlendFactor::Zero),
    ("one", BlendFactor::One),
    ("src", BlendFactor::Src),
    ("one-minus-src", BlendFactor::OneMinusSrc),
    ("src-alpha", BlendFactor::SrcAlpha),
    ("one-minus-src-alpha", BlendFactor::OneMinusSrcAlpha),
    ("dst", BlendFactor::Dst),
    ("one-minus-dst", BlendFactor::OneMinusDst),
    ("dst-alpha", BlendFactor::DstAlpha),
    ("one-minus-dst-alpha", BlendFactor::OneMinusDstAlpha),
    ("src-alpha-saturated", BlendFactor::SrcAlphaSaturated),
];
const OPERATIONS: [(&str, BlendOperation); 5] = [
    ("add", BlendOperation::Add),
    ("subtract", BlendOperation::Subtract),
    ("reverse-subtract", BlendOperation::ReverseSubtract),
    ("min", BlendOperation::Min),
    ("max", BlendOperation::Max),
];
/// `less` means nearer, and depth is reversed.
const COMPARISONS: [(&str, CompareFunction); 8] = [
    ("less-equal", CompareFunction::GreaterEqual),
    ("less", CompareFunction::Greater),
    ("greater-equal", CompareFunction::LessEqual),
    ("greater", CompareFunction::Less),
    ("equal", CompareFunction::Equal),
    ("not-equal", CompareFunction::NotEqual),
    ("always", CompareFunction::Always),
    ("never", CompareFunction::Never),
];
const FACES: [(&str, Option<Face>); 3] = [("none", None), ("back", Some(Face::Back)), ("front", Some(Face::Front))];
const ADDRESSES: [(&str, AddressMode); 3] = [
    ("clamp-to-edge", AddressMode::ClampToEdge),
    ("repeat", AddressMode::Repeat),
    ("mirror-repeat", AddressMode::MirrorRepeat),
];
const FILTERS: [(&str, FilterMode); 2] = [("nearest", FilterMode::Nearest), ("linear", FilterMode::Linear)];

/// What the word at `node` stands for, or `default` where there is none.
fn meaning<T: Copy, const N: usize>(node: Node<'_>, table: [(&str, T); N], default: T) -> Outcome<T> {
    Ok(node.optional(|node| node.word(&table.map(|(word, _)| word)))?.map_or(default, |at| table[at].1))
}

/// How a renderer's pixels meet the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RenderState {
    pub blend: Option<BlendState>,
    pub cull: Option<Face>,
    pub compare: CompareFunction,
    pub writes_depth: bool,
}

impl RenderState {
    /// That of the built-in looks, whose colours are premultiplied.
    pub fn of(blend: Blend) -> Self {
        let add = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::OVER };
        Self::blending(match blend {
            Blend::Additive => Some(BlendState { color: add, alpha: add }),
            Blend::Alpha => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            Blend::OpaqueCutout => None,
        })
    }

    fn blending(blend: Option<BlendState>) -> Self {
        let mut state =
            Self { blend, cull: None, compare: CompareFunction::GreaterEqual, writes_depth: blend.is_none() };
        // Light covers nothing, so the picture's alpha stays what an export needs.
        let kept =
            BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::One, ..BlendComponent::OVER };
        let is_light = state.mode() == Blend::Additive;
        if is_light && let Some(blend) = &mut state.blend {
            blend.alpha = kept;
        }
        state
    }

    /// The built-in mode that is most like it.
    pub fn mode(&self) -> Blend {
        match self.blend.map(|blend| blend.color).filter(|color| *color != BlendComponent::REPLACE) {
            None => Blend::OpaqueCutout,
            Some(BlendComponent { dst_factor: BlendFactor::One, operation: BlendOperation::Add, .. }) => {
                Blend::Additive
            }
            Some(_) => Blend::Alpha,
        }
    }

    pub(super) fn read(node: &Node<'_>) -> Outcome<Self> {
        let component = |node: &Node<'_>| {
            let operation = meaning(node.object()?.get("operation"), OPERATIONS, BlendOperation::Add)?;
            let factor = |key, default| match operation {
                BlendOperation::Min | BlendOperation::Max => Ok(BlendFactor::One),
                _ => meaning(node.get(key), FACTORS, default),
            };
            let (src_factor, dst_factor) =
                (factor("srcFactor", BlendFactor::One)?, factor("dstFactor", BlendFactor::Zero)?);
            Ok(BlendComponent { src_factor, dst_factor, operation })
        };
        let blend = node.object()?.get("blend");
        let blend = blend.exists() && !blend.is_null();
        let blend = blend.then(|| {
            let color = component(&node.get("blend").get("color"))?;
            Outcome::Ok(BlendState {
                color,
                alpha: node.get("blend").get("alpha").optional(component)?.unwrap_or(BlendComponent::OVER),
            })
        });
        let plain = Self::blending(blend.transpose()?);
        Ok(Self {
            cull: meaning(node.get("cullMode"), FACES, None)?,
            compare: meaning(node.get("depthCompare"), COMPARISONS, plain.compare)?,
            writes_depth: node.get("depthWriteEnabled").optional(Node::boolean)?.unwrap_or(plain.writes_depth),
            ..plain
        })
    }
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Along u and v.
    pub address: [AddressMode; 2],
    /// Where it is magnified, where it is made smaller, and between mip levels.
    pub filters: [FilterMode; 3],
    pub has_mips: bool,
}

impl Sampler {
    pub fn smooth(address: AddressMode) -> Self {
        Self { address: [address; 2], filters: [FilterMode::Linear; 3], has_mips: true }
    }

    /// What the payload leaves out is as in WebGPU.
    pub fn from_pack(asset: &PackAsset) -> Outcome<Self> {
        asset.try_payload(Code::MaterialInvalid, |root| {
            let address = |key| meaning(root.object()?.get(key), ADDRESSES, AddressMode::ClampToEdge);
            let filter = |key| meaning(root.get(key), FILTERS, FilterMode::Nearest);
            Ok(Self {
                address: [address("addressModeU")?, address("addressModeV")?],
                filters: [filter("magFilter")?, filter("minFilter")?, filter("mipmapFilter")?],
                has_mips: true,
            })
        })
    }

    /// From an image's `importSettings`.
    pub(super) fn imported(settings: &Node<'_>) -> Outcome<Self> {
        let mipmap = settings.get("mipmap");
        Ok(Self {
            address: [meaning(settings.get("addressMode"), ADDRESSES, AddressMode::Repeat)?; 2],
            filters: [meaning(settings.get("filterMode"), FILTERS, FilterMode::Linear)?; 3],
            has_mips: mipmap.boolean().unwrap_or_else(|_| mipmap.string().ok() != Some("none")),
        })
    }
}
