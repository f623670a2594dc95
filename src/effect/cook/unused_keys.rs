//! Finds the keys of a material that do nothing on the kind of renderer that draws with it.

use crate::effect::{
    diagnostic::{Code, Diagnostic},
    source::{Material, Renderer, Shape, SpannedName, SpriteFacing},
};

/// Returns a warning about the first key of a material that has no effect on this kind of renderer.
pub(super) fn unused_key(renderer: &Renderer, material: &Material) -> Option<Diagnostic> {
    let looks = &material.looks;
    let is_turned = matches!(looks.facing, SpriteFacing::Axis | SpriteFacing::Fixed);
    let faces_camera = !looks.is_decal && looks.facing == SpriteFacing::Camera;
    let (key, hint) = match renderer.shape {
        Shape::Billboard { blend, .. } if material.blend.is_some_and(|material_blend| material_blend != blend) => {
            ("blend", "a billboard has a `blend` of its own; set it on this renderer")
        }
        _ if material.tile_length.is_some() && !renderer.kind().is_strip() => {
            ("tileLength", "only ribbons, trails and beams tile; remove it")
        }
        _ if material.tile_length.is_some() && material.tiling != 1.0 => {
            ("tiling", "`tileLength` takes its place; remove one of the two")
        }
        Shape::Billboard { .. } | Shape::Mesh { .. } | Shape::Beam { .. } if material.smoothing > 1 => {
            ("smoothing", "only ribbons and trails have curves; remove it")
        }
        _ if material.tiling != 1.0 && !renderer.kind().is_strip() => {
            ("tiling", "only ribbons, trails and beams tile; remove it")
        }
        Shape::Billboard { .. } | Shape::Ribbon { .. } | Shape::Trail { .. } | Shape::Beam { .. }
            if looks.rim.is_some() =>
        {
            ("rim", "only meshes have a rim; remove it")
        }
        Shape::Mesh { lit: false, .. } if looks.normal_map.is_some() && looks.distortion.is_none() => {
            ("normalMap", "only light shows a relief; let the mesh be lit")
        }
        Shape::Billboard { sheet: None, .. } if looks.motion_vectors.is_some() && material.sheet.is_none() => {
            ("motionVectors", "they blend the frames of a sheet; add a `textureSheet`")
        }
        Shape::Billboard { .. } if material.stretch > 0.0 && (is_turned || looks.is_decal) => {
            ("stretch", "only a billboard that faces the camera or its velocity stretches; remove it")
        }
        Shape::Billboard { .. } if looks.depth_map.is_some() && !faces_camera => {
            ("depthMap", "only a billboard that faces the camera has depth; remove it")
        }
        Shape::Billboard { .. } if looks.is_decal && looks.six_way.is_some() => {
            ("sixWay", "a decal is lit as the surface under it; use a `texture`")
        }
        Shape::Billboard { .. } if looks.is_decal && looks.normal_map.is_some() && looks.distortion.is_none() => {
            ("normalMap", "a decal is lit as the surface under it; remove it")
        }
        Shape::Billboard { .. } => return None,
        _ if looks.is_decal => ("decal", "only billboards are projected; remove it"),
        _ if looks.facing != SpriteFacing::Camera => ("facing", "only billboards take it from the material; remove it"),
        _ if looks.six_way.is_some() => ("sixWay", "only billboards are lit from six sides; use `lit`"),
        _ if looks.motion_vectors.is_some() => ("motionVectors", "only billboards play a sheet; remove it"),
        _ if looks.depth_map.is_some() => ("depthMap", "only billboards take their depth from an image; remove it"),
        _ if material.sheet.is_some() => ("textureSheet", "only billboards play a sheet; use a texture of one frame"),
        _ if material.stretch > 0.0 => ("stretch", "only billboards stretch; remove it"),
        _ => return None,
    };
    let SpannedName { name, span } = renderer.material.as_ref()?;
    let message = format!("`{key}` in the material `{name}` does nothing on this {}", renderer.kind());
    Some(Diagnostic::new(Code::MaterialKeyUnused, message, "keys that this renderer uses", hint).warning().at(span))
}
