//! Reads an FBX material, which ufbx has translated from its own shading model to PBR terms.

use glam::{Affine2, Vec3, Vec3Swizzles, Vec4};
use wgpu::AddressMode;

use super::{affine, vec4};
use crate::effect::source::{
    AlphaMode, PbrMaterial, Sampler,
    model::read::{
        Draft,
        textures::{Image, Map, MapKind, UvMapping},
    },
};

/// Returns the texture of a map, or the first of its layers, if that is an image.
fn image_texture(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    (&map.texture.as_ref()?.file_textures).into_iter().find(|texture| texture.has_file || !texture.content.is_empty())
}

fn number(map: &ufbx::MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32).filter(|number| number.is_finite())
}

/// Returns the factor of a colour. In FBX a texture replaces the colour rather than multiplying it.
fn color(map: &ufbx::MaterialMap, factor: &ufbx::MaterialMap, default: Vec3) -> Vec3 {
    let value = if map.has_value { vec4(map.value_vec4).truncate() } else { default };
    image_texture(map).map_or(value, |_| Vec3::ONE) * number(factor).unwrap_or(1.0)
}

/// Returns the map of a PBR material's metal or roughness. A classic material has a map of shininess in that place.
fn pbr_texture<'a>(source: &ufbx::Material, map: &'a ufbx::MaterialMap) -> Option<&'a ufbx::Texture> {
    image_texture(map).filter(|_| source.features.pbr.enabled && map.texture_enabled)
}

/// Returns the opacity, which the classic shading models give as the colour that shows through.
fn opacity(source: &ufbx::Material) -> f32 {
    let stated = source.element.props.find_prop("Opacity").map(|opacity| opacity.value_vec4.x as f32);
    let transparency = || {
        let (factor, color) = (&source.fbx.transparency_factor, &source.fbx.transparency_color);
        number(factor).unwrap_or(0.0) * vec4(color.value_vec4).truncate().element_sum() / 3.0
    };
    // Exporters disagree on these values, and some describe a solid surface as wholly transparent.
    let opacity = number(&source.pbr.opacity).or(stated).unwrap_or_else(|| 1.0 - transparency());
    if opacity > 0.0 { opacity.min(1.0) } else { 1.0 }
}

fn read_factors(source: &ufbx::Material) -> PbrMaterial {
    let (pbr, default) = (&source.pbr, PbrMaterial::default());
    let has_alpha_map = image_texture(&pbr.opacity).or(image_texture(&source.fbx.transparency_color)).is_some();
    let alpha = opacity(source);
    let share =
        |map, default: f32| pbr_texture(source, map).map_or(number(map).unwrap_or(default).clamp(0.0, 1.0), |_| 1.0);
    PbrMaterial {
        name: source.element.name.to_string(),
        base_color: Vec4::from((color(&pbr.base_color, &pbr.base_factor, Vec3::ONE), alpha)),
        metallic: share(&pbr.metalness, default.metallic),
        roughness: share(&pbr.roughness, default.roughness),
        emissive: color(&pbr.emission_color, &pbr.emission_factor, Vec3::ZERO),
        alpha_mode: AlphaMode::from_opacity(alpha, has_alpha_map),
        ..default
    }
}

fn read_map(kind: MapKind, texture: &ufbx::Texture, mesh: &ufbx::Mesh) -> Map {
    let address = [texture.wrap_u, texture.wrap_v].map(|wrap| match wrap {
        ufbx::WrapMode::Repeat => AddressMode::Repeat,
        ufbx::WrapMode::Clamp => AddressMode::ClampToEdge,
    });
    let set = mesh.uv_sets.iter().position(|set| *set.name == *texture.uv_set).unwrap_or(0) as u32;
    let matrix = affine(&texture.texture_to_uv);
    let [x_axis, y_axis, offset] = [matrix.x_axis, matrix.y_axis, matrix.translation].map(|column| column.xy());
    let uv = UvMapping::with_v_up(set, Affine2::from_cols(x_axis, y_axis, offset));
    let sampler = Sampler { address, ..Sampler::trilinear(AddressMode::Repeat) };
    // Textures that name the same file share one image.
    let image = if texture.has_file { texture.file_index } else { u32::MAX - texture.element.typed_id };
    Map { kind, image: image as usize, sampler, uv }
}

fn read_image(texture: &ufbx::Texture) -> Image {
    let names = [&texture.relative_filename, &texture.absolute_filename, &texture.element.name];
    let name = names.into_iter().find(|name| !name.is_empty()).map(ToString::to_string).unwrap_or_default();
    Image { name, embedded: (!texture.content.is_empty()).then(|| Ok(texture.content[..].into())), library: None }
}

/// Adds a material of the file or, given `None`, the default one, and returns its index in the model. `mesh` is the
/// first that uses it, whose UV sets its textures name.
pub fn add_material(source: Option<&ufbx::Material>, mesh: &ufbx::Mesh, draft: &mut Draft) -> usize {
    let mut maps = Vec::new();
    let kinds = source.map(|source| {
        let ufbx::Material { pbr, fbx, .. } = source;
        // Where the shading model has no normal map, ufbx offers the bump map, which holds heights.
        let normal_map = if image_texture(&fbx.bump).is_some() { &fbx.normal_map } else { &pbr.normal_map };
        [
            (MapKind::BaseColor, image_texture(&pbr.base_color)),
            (MapKind::Normal, image_texture(normal_map)),
            (MapKind::Metallic, pbr_texture(source, &pbr.metalness)),
            (MapKind::Roughness, pbr_texture(source, &pbr.roughness)),
            (MapKind::Emissive, image_texture(&pbr.emission_color)),
            (MapKind::Occlusion, image_texture(&pbr.ambient_occlusion)),
        ]
    });
    for (kind, texture) in kinds.into_iter().flatten() {
        let Some(texture) = texture else { continue };
        let map = read_map(kind, texture, mesh);
        // Only one of the textures that share a file may hold its content.
        if draft.textures.images.get(&map.image).is_none_or(|image| image.embedded.is_none()) {
            draft.textures.images.insert(map.image, read_image(texture));
        }
        maps.push(map);
    }
    draft.textures.maps.push(maps);
    draft.parts.materials.push(source.map(read_factors).unwrap_or_default());
    draft.parts.materials.len() - 1
}
