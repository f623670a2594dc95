//! The metallic-roughness materials of a model.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use crate::effect::source::{Sampler, Texture};

/// What the alpha of the base colour does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    Opaque,
    /// The surface is opaque where alpha reaches the cutoff, and absent elsewhere.
    Mask {
        cutoff: f32,
    },
    Blend,
}

impl AlphaMode {
    /// Chooses the mode for a format that gives only an opacity, and perhaps a map of it.
    pub(super) fn from_opacity(opacity: f32, has_map: bool) -> Self {
        match opacity {
            _ if has_map => Self::Mask { cutoff: 0.5 },
            ..0.999 => Self::Blend,
            _ => Self::Opaque,
        }
    }
}

/// Selects [`Vertex::uv`](crate::effect::source::Vertex::uv) or its `second_uv`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UvSet {
    First,
    Second,
}

/// One map of a material. Materials that use one image in the same way share the texture.
#[derive(Clone, Debug)]
pub struct MaterialTexture {
    pub texture: Arc<Texture>,
    pub sampler: Sampler,
    /// A base colour map always reads the first set.
    pub uv_set: UvSet,
}

/// A material as glTF defines it. All colours are linear, and each factor multiplies its map.
#[derive(Clone, Debug)]
pub struct PbrMaterial {
    pub name: String,
    /// The vertex colour multiplies it too.
    pub base_color: Vec4,
    /// Its colours are premultiplied by its alpha, unless the material is opaque. Those of the other maps never are.
    pub base_color_texture: Option<MaterialTexture>,
    pub metallic: f32,
    pub roughness: f32,
    /// Blue says how metallic the surface is, and green how rough. So the two maps may be one image, or each a grey one.
    pub metallic_texture: Option<MaterialTexture>,
    pub roughness_texture: Option<MaterialTexture>,
    /// A tangent-space normal map whose green points up in the image.
    pub normal_texture: Option<MaterialTexture>,
    /// Multiplies the normal map's x and y.
    pub normal_scale: f32,
    /// Red is the share of ambient light that arrives.
    pub occlusion_texture: Option<MaterialTexture>,
    pub occlusion_strength: f32,
    /// The light that the surface gives off, with its strength applied, so it may exceed 1.
    pub emissive: Vec3,
    pub emissive_texture: Option<MaterialTexture>,
    pub alpha_mode: AlphaMode,
    pub is_double_sided: bool,
    /// The base colour is shown as it is, whatever the light.
    pub is_unlit: bool,
}

impl PbrMaterial {
    pub const MAP_COUNT: usize = 6;

    /// Lists every map that a material can have, whether this one has it or not.
    pub fn map_slots(&self) -> [Option<&MaterialTexture>; Self::MAP_COUNT] {
        [
            &self.base_color_texture,
            &self.metallic_texture,
            &self.normal_texture,
            &self.occlusion_texture,
            &self.emissive_texture,
            &self.roughness_texture,
        ]
        .map(Option::as_ref)
    }

    /// Iterates over the maps that the material has.
    pub fn maps(&self) -> impl Iterator<Item = &MaterialTexture> {
        self.map_slots().into_iter().flatten()
    }
}

impl Default for PbrMaterial {
    /// Returns a white, opaque material that is not metal.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            base_color_texture: None,
            metallic: 0.0,
            roughness: 0.5,
            metallic_texture: None,
            roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            alpha_mode: AlphaMode::Opaque,
            is_double_sided: false,
            is_unlit: false,
        }
    }
}
