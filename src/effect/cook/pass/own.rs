//! Gives a renderer its material's own shader, or a warning that says why not.

use std::sync::Arc;

use super::{Contract, PassShader};
use crate::{
    cook::{BoundTexture, Cook, Resolver},
    diagnostic::{Code, Diagnostic, Place},
    source::{PackMaterial, RendererKind},
};

/// A pack material's own shader, and what fills its bindings.
#[derive(Debug)]
pub struct OwnShader {
    pub code: Arc<PassShader>,
    pub material: PackMaterial,
    pub textures: Vec<BoundTexture>,
}

impl OwnShader {
    /// If it cannot be built, there is a warning that says why.
    pub(in crate::effect::cook) fn cook(
        (material, textures): (PackMaterial, Vec<BoundTexture>),
        (contract, place): (Contract, &Place),
        (cook, resolver): (&Cook, &dyn Resolver),
        notes: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let kind = contract.kind;
        let warning = |message: String, cause: Diagnostic| {
            Diagnostic { code: Code::MaterialShaderUnusable, message: message.into(), ..cause }.warning()
        };
        let code = PassShader::cook((&material, material.own_pass(kind)?, place), contract, resolver, &cook.passes);
        let code = code.map_err(|cause| {
            notes.push(warning(
                format!(
                    "the `particle-{kind}` shader cannot be built, so the built-in look is drawn: {}",
                    cause.message
                ),
                cause,
            ));
        });
        let code = code.ok()?;
        if kind == RendererKind::Mesh && !code.reads_view() {
            let hint = "since v3, locations 4 to 7 are in world space; multiply by `view.worldViewProj`";
            let message = "the `particle-mesh` shader reads no view, so its meshes do not stand in the world";
            notes.push(
                Diagnostic::new(Code::MaterialShaderUnusable, message, "a shader that projects its vertices", hint)
                    .warning()
                    .at(&code.place),
            );
        }
        Some(Self { code, material, textures })
    }
}
