//! Defines render states and samplers, and reads a render state from the WebGPU names that packs use.

use wgpu::{AddressMode, BlendComponent, BlendFactor, BlendOperation, BlendState, CompareFunction, Face, FilterMode};

use super::{json::Node, renderer::Blend};
use crate::effect::diagnostic::Result;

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
/// In a pack, `less` means nearer. Emberscope uses reverse depth, so each ordering comparison is flipped.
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
const CULL_MODES: [(&str, Option<Face>); 3] =
    [("none", None), ("back", Some(Face::Back)), ("front", Some(Face::Front))];

/// Looks up the keyword at `node` in `table`. Returns `default` if the key is missing.
pub(super) fn read_keyword<T: Copy, const N: usize>(node: Node<'_>, table: [(&str, T); N], default: T) -> Result<T> {
    Ok(node.optional(|node| node.one_of(&table.map(|(word, _)| word)))?.map_or(default, |index| table[index].1))
}

/// The blend, face-culling and depth state of a renderer's pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RenderState {
    pub blend: Option<BlendState>,
    pub cull: Option<Face>,
    pub compare: CompareFunction,
    pub writes_depth: bool,
}

impl RenderState {
    /// Returns the render state of a built-in blend mode. The built-in shading outputs premultiplied colours.
    pub fn from_blend(blend: Blend) -> Self {
        let add = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::OVER };
        Self::with_blend(match blend {
            Blend::Additive => Some(BlendState { color: add, alpha: add }),
            Blend::Alpha => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            Blend::OpaqueCutout => None,
        })
    }

    /// Returns the default state for a blend equation: no face culling, and depth writes only if there is no
    /// blending.
    fn with_blend(blend: Option<BlendState>) -> Self {
        let mut state =
            Self { blend, cull: None, compare: CompareFunction::GreaterEqual, writes_depth: blend.is_none() };
        // Additive light covers nothing, so it leaves the picture's alpha unchanged, as an export needs.
        let keep_alpha =
            BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::One, ..BlendComponent::OVER };
        let is_additive = state.blend_mode() == Blend::Additive;
        if is_additive && let Some(blend) = &mut state.blend {
            blend.alpha = keep_alpha;
        }
        state
    }

    /// Returns the built-in blend mode that is closest to this state.
    pub fn blend_mode(&self) -> Blend {
        match self.blend.map(|blend| blend.color).filter(|color| *color != BlendComponent::REPLACE) {
            None => Blend::OpaqueCutout,
            Some(BlendComponent { dst_factor: BlendFactor::One, operation: BlendOperation::Add, .. }) => {
                Blend::Additive
            }
            Some(_) => Blend::Alpha,
        }
    }

    pub(super) fn read(node: &Node<'_>) -> Result<Self> {
        let component = |node: &Node<'_>| {
            let operation = read_keyword(node.object()?.get("operation"), OPERATIONS, BlendOperation::Add)?;
            let factor = |key, default| match operation {
                BlendOperation::Min | BlendOperation::Max => Ok(BlendFactor::One),
                _ => read_keyword(node.get(key), FACTORS, default),
            };
            let (src_factor, dst_factor) =
                (factor("srcFactor", BlendFactor::One)?, factor("dstFactor", BlendFactor::Zero)?);
            Ok(BlendComponent { src_factor, dst_factor, operation })
        };
        let blend = node.object()?.get("blend");
        let has_blend = blend.exists() && !blend.is_null();
        let blend = has_blend.then(|| {
            let color = component(&node.get("blend").get("color"))?;
            Result::<_>::Ok(BlendState {
                color,
                alpha: node.get("blend").get("alpha").optional(component)?.unwrap_or(BlendComponent::OVER),
            })
        });
        let defaults = Self::with_blend(blend.transpose()?);
        Ok(Self {
            cull: read_keyword(node.get("cullMode"), CULL_MODES, None)?,
            compare: read_keyword(node.get("depthCompare"), COMPARISONS, defaults.compare)?,
            writes_depth: node.get("depthWriteEnabled").optional(Node::boolean)?.unwrap_or(defaults.writes_depth),
            ..defaults
        })
    }
}

/// The addressing and filtering with which a texture is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// The address modes along u and along v.
    pub address: [AddressMode; 2],
    /// The magnification, minification and mipmap filters, in that order.
    pub filters: [FilterMode; 3],
    pub has_mips: bool,
}

impl Sampler {
    /// Creates a trilinear sampler with the same address mode on both axes.
    pub fn trilinear(address: AddressMode) -> Self {
        Self { address: [address; 2], filters: [FilterMode::Linear; 3], has_mips: true }
    }
}
