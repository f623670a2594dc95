//! Turns the materials of a mesh file into the look of a mesh particle that has no material file.

use std::{collections::BTreeSet, sync::Arc};

use glam::{Vec2, Vec3, Vec4};

use super::{AlphaMode, Blend, Material, MaterialTexture, Mesh, Model, PbrMaterial, Texture};

/// How a renderer draws a mesh in its file's own materials.
pub struct OwnLook {
    pub material: Material,
    pub texture: Option<Arc<Texture>>,
    /// The mesh to draw. If it has several materials, their colours are in its vertices.
    pub mesh: Arc<Mesh>,
    /// The names of the parts' materials if they have different textures. A renderer has only one texture, so each
    /// vertex then takes the colour of its own.
    pub approximated_materials: BTreeSet<String>,
}

fn texture_address(material: &PbrMaterial) -> Option<*const Texture> {
    material.base_color_texture.as_ref().map(|map| Arc::as_ptr(&map.texture))
}

impl Mesh {
    /// Returns the look of one submesh, which must exist, or of all. A mesh that is not from a model file has none.
    pub fn own_look(self: &Arc<Self>, submesh: Option<u32>) -> Option<OwnLook> {
        let model = self.model.as_ref()?;
        let drawn = submesh.map_or(Some(&model.primitives[..]), |index| model.submeshes().nth(index as usize))?;
        let materials = || drawn.iter().map(|primitive| &model.materials[primitive.material]);
        let first = materials().next()?;
        let has_one_material = drawn.iter().all(|primitive| primitive.material == drawn[0].material);
        let has_one_texture = materials().all(|material| texture_address(material) == texture_address(first));
        let has_one_glow = materials().all(|material| material.emissive == first.emissive);
        let map = first.base_color_texture.as_ref().filter(|_| has_one_texture);
        let builtin = Material::builtin(map.is_none());
        let material = Material {
            tint: if has_one_material { first.base_color } else { Vec4::ONE },
            emissive: if has_one_glow { first.emissive } else { Vec3::ZERO },
            roughness: first.roughness,
            metallic: first.metallic,
            sampler: map.map_or(builtin.sampler, |map| map.sampler),
            blend: match materials().map(|material| material.alpha_mode).find(|mode| *mode != AlphaMode::Opaque) {
                Some(AlphaMode::Blend) => Some(Blend::Alpha),
                Some(_) => Some(Blend::OpaqueCutout),
                None => None,
            },
            ..builtin
        };
        let painted = || self.painted.get_or_init(|| Arc::new(self.with_material_colors(model, !has_one_texture)));
        Some(OwnLook {
            material,
            texture: map.map(|map| Arc::clone(&map.texture)),
            mesh: Arc::clone(if has_one_material { self } else { painted() }),
            approximated_materials: materials().filter(|_| !has_one_texture).map(|part| part.name.clone()).collect(),
        })
    }

    /// Returns a copy in which each vertex's colour is multiplied by its material's, and by its texture's if asked.
    fn with_material_colors(&self, model: &Model, samples_textures: bool) -> Self {
        let mut vertices = self.vertices.clone();
        let mut parts = Vec::new();
        let mut rest = &mut vertices[..];
        for primitive in &model.primitives {
            parts
                .extend(rest.split_off_mut(..primitive.geometry.vertices.len()).map(|part| (primitive.material, part)));
        }
        // Sorting lets each material decode its texture once.
        parts.sort_by_key(|(material, _)| *material);
        for group in parts.chunk_by_mut(|a, b| a.0 == b.0) {
            let material = &model.materials[group[0].0];
            let sample = material.base_color_texture.as_ref().filter(|_| samples_textures).map(texel_reader);
            for vertex in group.iter_mut().flat_map(|(_, part)| part.iter_mut()) {
                let texel = sample.as_ref().map_or(Vec4::ONE, |sample| sample(vertex.uv));
                let color = Vec4::from(vertex.color) * material.base_color * texel;
                vertex.color = if material.alpha_mode == AlphaMode::Opaque { color.with_w(1.0) } else { color }.into();
            }
        }
        let (indices, submeshes) = (self.indices.clone(), self.submeshes.clone());
        Self { vertices, indices, submeshes, draws_all_submeshes_by_default: true, ..Self::default() }
    }
}

/// Returns a function that gives the texel of a repeating map at a UV.
fn texel_reader(map: &MaterialTexture) -> impl Fn(Vec2) -> Vec4 + use<> {
    let (size, texels): (_, Vec<_>) = (map.texture.size, map.texture.texels().collect());
    move |uv| {
        let texel = (uv.fract_gl() * size.as_vec2()).as_uvec2().min(size - 1);
        texels[(texel.y * size.x + texel.x) as usize]
    }
}
