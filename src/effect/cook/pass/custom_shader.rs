//! Cooks a material's custom shader for one renderer, or warns why the built-in shading is used instead.

use std::sync::Arc;

use super::{entry_points::VertexContract, shader::PassShader};
use crate::effect::{
    cook::{BoundTexture, Cache, Resolver},
    diagnostic::{Code, Diagnostic, Span},
    source::{PackMaterial, RendererKind},
};

/// A pack material's custom shader, with the values and textures that fill its bindings.
#[derive(Debug)]
pub struct CustomShader {
    pub code: Arc<PassShader>,
    pub material: PackMaterial,
    pub textures: Vec<BoundTexture>,
}

impl CustomShader {
    /// Cooks the shader. If it cannot be built, adds the reason to `warnings` and returns `None`.
    pub(in crate::effect::cook) fn cook(
        material: PackMaterial,
        textures: Vec<BoundTexture>,
        contract: VertexContract,
        span: &Span,
        resolver: &dyn Resolver,
        cache: &Cache<PassShader>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let kind = contract.kind;
        let warning = |message: String, cause: Diagnostic| {
            Diagnostic { code: Code::MaterialShaderUnusable, message: message.into(), ..cause }.warning()
        };
        let pass = material.custom_pass(kind)?;
        let code = PassShader::cook(&material, pass, span, contract, resolver, cache);
        let code = code.map_err(|cause| {
            warnings.push(warning(
                format!(
                    "the `particle-{kind}` shader cannot be built, so the built-in look is drawn: {}",
                    cause.message
                ),
                cause,
            ));
        });
        let code = code.ok()?;
        warnings.extend(pass.depth_mismatch(code.depth_binding));
        if kind == RendererKind::Mesh && !code.reads_view() {
            let hint = "since v3, locations 4 to 7 are in world space; multiply by `view.worldViewProj`";
            let message = "the `particle-mesh` shader reads no view, so its meshes do not stand in the world";
            warnings.push(
                Diagnostic::new(Code::MaterialShaderUnusable, message, "a shader that projects its vertices", hint)
                    .warning()
                    .at(&code.span),
            );
        }
        Some(Self { code, material, textures })
    }
}
