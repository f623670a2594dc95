//! Reads the passes of a pack's material, and warns of those that ForgeaX would ignore or refuse.

use naga::ResourceBinding;

use crate::effect::{
    diagnostic::{Code, Diagnostic, Result, Span},
    source::{
        RenderState, RendererKind,
        json::{Node, SpannedName, keywords},
    },
};

/// The start of the name of every pass that draws particles.
const PARTICLE_PREFIX: &str = "particle-";

keywords! {
    /// A pass's `program.bindings`, which says what ForgeaX binds for its shader.
    Bindings {
        #[strum(serialize = "group-0")]
        Group0,
        ViewOnly,
        #[strum(serialize = "group-0-resource")]
        Group0Resource,
        ViewAndSceneDepth,
        RenderMaterial,
        RenderMaterialWithSceneDepth,
        RenderMaterialAndSceneDepth,
    }
}

keywords! {
    /// A pass's `program.sceneDepth`. With `ReadOnly` the shader reads the depth buffer itself, and so cannot write it.
    /// With `BeforePass` it reads a copy.
    DepthAccess { ReadOnly, BeforePass }
}

impl Bindings {
    /// Returns where the scene's depth is bound, if it is.
    fn depth(self) -> Option<ResourceBinding> {
        match self {
            Self::Group0Resource | Self::RenderMaterialWithSceneDepth => Some(ResourceBinding { group: 0, binding: 0 }),
            Self::ViewAndSceneDepth | Self::RenderMaterialAndSceneDepth => {
                Some(ResourceBinding { group: 0, binding: 1 })
            }
            Self::Group0 | Self::ViewOnly | Self::RenderMaterial => None,
        }
    }
}

/// A render pass of a material: a shader with its entry points and render state.
#[derive(Clone, Debug)]
pub struct Pass {
    pub(super) name: String,
    /// The span of the pass's name, or of the whole pass if it has none.
    span: Span,
    /// The import path of the pass's shader.
    pub module: Option<SpannedName>,
    pub vertex: String,
    pub fragment: String,
    pub state: Option<RenderState>,
    bindings: Option<Bindings>,
    depth_access: Option<DepthAccess>,
}

impl Pass {
    pub(super) fn read(node: &Node<'_>) -> Result<Self> {
        let program = node.object()?.get("program");
        let entry = |key, default: &str| program.get(key).name().unwrap_or(default).to_owned();
        let name = node.get("name").name().unwrap_or_default().to_owned();
        // Other passes are not drawn here, and may use words that particles lack.
        let (bindings, depth_access) = match name.starts_with(PARTICLE_PREFIX) {
            true => {
                (program.get("bindings").optional(Node::choice)?, program.get("sceneDepth").optional(Node::choice)?)
            }
            false => (None, None),
        };
        Ok(Self {
            span: if name.is_empty() { node.span.clone() } else { node.get("name").span },
            name,
            module: SpannedName::read(&program.get("module")).ok(),
            vertex: entry("vertexEntry", "vs_main"),
            fragment: entry("fragmentEntry", "fs_main"),
            state: node.get("renderState").optional(RenderState::read)?,
            bindings,
            depth_access,
        })
    }

    /// Whether this is the pass whose shader replaces the built-in shading of this kind of renderer.
    pub(super) fn draws(&self, kind: RendererKind) -> bool {
        self.name == format!("{PARTICLE_PREFIX}{kind}")
    }

    /// Whether the pass has `program.bindings` or `program.sceneDepth`.
    pub fn declares_bindings(&self) -> bool {
        self.bindings.is_some() || self.depth_access.is_some()
    }

    pub fn may_write_depth(&self) -> bool {
        self.depth_access != Some(DepthAccess::ReadOnly)
    }

    fn warning(&self, message: String, expected: &str, hint: String) -> Diagnostic {
        Diagnostic::new(Code::MaterialShaderUnusable, message, expected, hint).warning().at(&self.span)
    }

    /// Returns the warning for a renderer that draws the built-in look in spite of this pass. There is none for a pass
    /// that only names one of ForgeaX's own shaders, as every plain material does.
    pub(super) fn ignored_by(&self, kind: RendererKind) -> Option<Diagnostic> {
        let has_own_shader = self.module.as_ref().is_some_and(|module| !module.name.starts_with("forgeax"));
        let message = format!(
            "the material's shader is in its pass `{}`, so a {kind} renderer ignores it and draws the built-in look, as in ForgeaX",
            self.name
        );
        let hint = format!("add a pass named `{PARTICLE_PREFIX}{kind}`, or give the {kind} another material");
        (has_own_shader || self.name.starts_with(PARTICLE_PREFIX))
            .then(|| self.warning(message, "a pass for each kind of renderer that uses the material", hint))
    }

    /// Returns a warning if the pass's `bindings`, its `sceneDepth` and its shader disagree about the scene's depth.
    /// `declared` is where the shader declares a depth texture. The shader plays here all the same, because it gets
    /// whatever it declares.
    pub fn depth_mismatch(&self, declared: Option<ResourceBinding>) -> Option<Diagnostic> {
        let bindings = self.bindings.or(self.depth_access.map(|_| Bindings::RenderMaterial))?;
        let (cause, hint) = match (bindings.depth(), self.depth_access, declared) {
            (Some(_), None, _) => (
                "binds the scene's depth, but the pass has no `sceneDepth`",
                "set `program.sceneDepth` to `read-only` or `before-pass`".to_owned(),
            ),
            (None, Some(_), _) | (None, _, Some(_)) => (
                "binds no depth, but the pass or its shader asks for it",
                format!(
                    "set `program.bindings` to one with depth, such as `{}`",
                    Bindings::RenderMaterialAndSceneDepth
                ),
            ),
            (Some(bound), _, Some(declared)) if bound != declared => (
                "binds the scene's depth elsewhere than its shader declares it",
                format!("declare the depth texture at `@group({}) @binding({})`", bound.group, bound.binding),
            ),
            _ => return None,
        };
        let message = format!("ForgeaX would refuse the pass `{}`: `{bindings}` {cause}", self.name);
        Some(self.warning(message, "a pass and a shader that agree about the scene's depth", hint))
    }
}
