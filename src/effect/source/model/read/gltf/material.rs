//! Reads the materials of a glTF, and lists the maps that they use.

use glam::{Affine2, Vec3};
use gltf::json::{
    self, Index,
    extensions::texture::TextureTransform,
    material::AlphaMode as FileAlphaMode,
    texture::{Info, MagFilter, WrappingMode},
    validation::Checked,
};
use serde::Deserialize;
use serde_json::{Map as JsonMap, Value};
use wgpu::{AddressMode, FilterMode};

use super::{
    Document,
    buffers::{embedded_data, file_path},
    item,
};
use crate::effect::{
    diagnostic::Result,
    source::{
        AlphaMode, PbrMaterial, Sampler,
        model::read::{
            Draft,
            textures::{Image, Map, MapKind, UvMapping},
        },
    },
};

/// The extensions through which a texture names an image in another format, in the order of preference.
const IMAGE_EXTENSIONS: [&str; 3] = ["EXT_texture_webp", "MSFT_texture_dds", "KHR_texture_basisu"];

/// A material's reference to a texture.
struct TextureReference {
    texture: Index<json::Texture>,
    uv: UvMapping,
}

impl TextureReference {
    fn new(texture: Index<json::Texture>, set: u32, transform: Option<&TextureTransform>) -> Self {
        let uv = transform.map_or(UvMapping { set, transform: Affine2::IDENTITY }, |transform| {
            let TextureTransform { offset, rotation, scale, tex_coord, .. } = transform;
            // The rotation is counter-clockwise in an image, where v points down.
            let transform = Affine2::from_scale_angle_translation(scale.0.into(), -rotation.0, offset.0.into());
            UvMapping { set: tex_coord.unwrap_or(set), transform }
        });
        Self { texture, uv }
    }

    fn from_info(info: &Info) -> Self {
        let transform = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref());
        Self::new(info.index, info.tex_coord, transform)
    }

    /// Reads a normal or occlusion map, whose transform the `gltf` crate leaves among the unknown extensions.
    fn from_untyped(texture: Index<json::Texture>, set: u32, extensions: Option<&JsonMap<String, Value>>) -> Self {
        let transform = extensions.and_then(|extensions| extensions.get("KHR_texture_transform"));
        Self::new(texture, set, transform.and_then(|transform| TextureTransform::deserialize(transform).ok()).as_ref())
    }
}

fn read_factors(source: &json::Material) -> PbrMaterial {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.as_ref());
    let strength = extensions.and_then(|extensions| extensions.emissive_strength.as_ref());
    let material = PbrMaterial {
        name: source.name.clone().unwrap_or_default(),
        base_color: pbr.base_color_factor.0.into(),
        metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
        roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
        normal_scale: source.normal_texture.as_ref().map_or(1.0, |map| map.scale),
        occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
        emissive: Vec3::from(source.emissive_factor.0) * strength.map_or(1.0, |strength| strength.emissive_strength.0),
        alpha_mode: match source.alpha_mode {
            Checked::Valid(FileAlphaMode::Mask) => {
                AlphaMode::Mask { cutoff: source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0) }
            }
            Checked::Valid(FileAlphaMode::Blend) => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        is_double_sided: source.double_sided,
        is_unlit: extensions.is_some_and(|extensions| extensions.unlit.is_some()),
        ..PbrMaterial::default()
    };
    match extensions.and_then(|extensions| extensions.pbr_specular_glossiness.as_ref()) {
        Some(glossy) => {
            // A glossiness map is not read, and its factor alone would make the whole surface a mirror.
            let has_map = glossy.specular_glossiness_texture.is_some();
            let roughness = (1.0 - glossy.glossiness_factor.0).clamp(if has_map { 0.5 } else { 0.0 }, 1.0);
            PbrMaterial { base_color: glossy.diffuse_factor.0.into(), metallic: 0.0, roughness, ..material }
        }
        None => material,
    }
}

fn texture_references(source: &json::Material) -> [(MapKind, Option<TextureReference>); PbrMaterial::MAP_COUNT] {
    let pbr = &source.pbr_metallic_roughness;
    let glossy = source.extensions.as_ref().and_then(|extensions| extensions.pbr_specular_glossiness.as_ref());
    let base_color = glossy.map_or(&pbr.base_color_texture, |glossy| &glossy.diffuse_texture);
    let normal = source.normal_texture.as_ref().map(|map| {
        TextureReference::from_untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others))
    });
    let occlusion = source.occlusion_texture.as_ref().map(|map| {
        TextureReference::from_untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others))
    });
    [
        (MapKind::BaseColor, base_color.as_ref().map(TextureReference::from_info)),
        (MapKind::Normal, normal),
        (MapKind::Metallic, pbr.metallic_roughness_texture.as_ref().map(TextureReference::from_info)),
        (MapKind::Roughness, pbr.metallic_roughness_texture.as_ref().map(TextureReference::from_info)),
        (MapKind::Emissive, source.emissive_texture.as_ref().map(TextureReference::from_info)),
        (MapKind::Occlusion, occlusion),
    ]
}

fn read_sampler(source: Option<&json::texture::Sampler>) -> Sampler {
    let mut sampler = Sampler::trilinear(AddressMode::Repeat);
    let Some(source) = source else { return sampler };
    sampler.address = [source.wrap_s, source.wrap_t].map(|wrap| match wrap {
        Checked::Valid(WrappingMode::ClampToEdge) => AddressMode::ClampToEdge,
        Checked::Valid(WrappingMode::MirroredRepeat) => AddressMode::MirrorRepeat,
        _ => AddressMode::Repeat,
    });
    if source.mag_filter == Some(Checked::Valid(MagFilter::Nearest)) {
        sampler.filters[0] = FilterMode::Nearest;
    }
    sampler
}

impl Document<'_> {
    /// Adds a material of the file or, given `None`, the default one, and returns its index in the model.
    pub(super) fn add_material(&self, index: Option<Index<json::Material>>, draft: &mut Draft) -> Result<usize> {
        let source = index.map(|index| item(self.file, &self.root.materials, index, "material")).transpose()?;
        let mut maps = Vec::new();
        for (kind, reference) in source.into_iter().flat_map(texture_references) {
            let Some(TextureReference { texture, uv }) = reference else { continue };
            let texture = self.root.textures.get(texture.value());
            let image = texture.map_or(u32::MAX as usize, |texture| self.image_of(texture));
            draft.textures.images.entry(image).or_insert_with(|| self.read_image(image));
            let sampler = texture.and_then(|texture| self.root.samplers.get(texture.sampler?.value()));
            maps.push(Map { kind, image, sampler: read_sampler(sampler), uv });
        }
        draft.textures.maps.push(maps);
        draft.parts.materials.push(source.map(read_factors).unwrap_or_default());
        Ok(draft.parts.materials.len() - 1)
    }

    /// Returns the number of a texture's image, which need not exist.
    fn image_of(&self, texture: &json::Texture) -> usize {
        let in_extension =
            |name: &&str| Some(texture.extensions.as_ref()?.others.get(*name)?["source"].as_u64()? as usize);
        let plain = texture.source.value();
        if plain < self.root.images.len() {
            plain
        } else {
            IMAGE_EXTENSIONS.iter().find_map(in_extension).unwrap_or(plain)
        }
    }

    fn read_image(&self, index: usize) -> Image {
        let image = self.root.images.get(index);
        let name = image.and_then(|image| image.name.clone()).unwrap_or_else(|| format!("image {index}"));
        let embedded = match image.map(|image| (&image.uri, image.buffer_view)) {
            Some((_, Some(view))) => self.buffers.view(view).map(Into::into),
            Some((Some(uri), _)) => match embedded_data(self.file, uri) {
                Some(data) => data,
                None => return Image { name: file_path(uri), embedded: None, library: None },
            },
            _ => Err(self.file.error("a material names an image that is not there")),
        };
        Image { name, embedded: Some(embedded), library: None }
    }
}
