//! The images of a material besides its `texture`: where shaders find them, how a fragment hook reads them by name, and
//! whether each suits its key.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};

use super::{FIRST_BINDING, unit::SourceUnit};
use crate::effect::{
    diagnostic::{Code, Diagnostic},
    source::{Looks, MapRole, SpannedName, Texture},
};

/// The binding of the sampler that all maps share. The maps follow it, and `maps.wgsl` must agree.
pub const MAP_SAMPLER_BINDING: u32 = FIRST_BINDING;

/// One of a material's further images.
#[derive(Clone, Debug)]
pub struct MaterialMap {
    pub role: MapRole,
    pub file: SpannedName,
    pub texture: Arc<Texture>,
}

/// Returns the binding of a map in its renderer's bind group.
pub fn map_binding(role: MapRole) -> u32 {
    MAP_SAMPLER_BINDING
        + match role {
            MapRole::Mask => 1,
            MapRole::Erosion => 2,
            MapRole::Normal => 3,
            MapRole::MotionVectors => 4,
            MapRole::SixWayA => 5,
            MapRole::SixWayB => 6,
            MapRole::Emissive => 7,
            MapRole::Depth => 8,
            MapRole::Named(index) => 9 + index,
        }
}

/// Returns WGSL that declares `sample_NAME` for each map that a hook calls by that name and does not declare itself.
pub(super) fn sampling_functions(looks: &Looks, hook: &SourceUnit) -> String {
    const MAPS: &str = "emberscope::engine::maps";
    let (tokens, own_items) = (hook.tokens(), hook.items());
    let mut text = String::new();
    // An entry of `textures` comes first, so that it wins over a key with the same name.
    for (role, _) in looks.map_files().into_iter().rev() {
        let name = match role {
            MapRole::Mask => "mask",
            MapRole::Erosion => "erosion",
            MapRole::Normal => "normal_map",
            MapRole::MotionVectors => "motion_vectors",
            MapRole::SixWayA => "six_way_a",
            MapRole::SixWayB => "six_way_b",
            MapRole::Emissive => "emissive_map",
            MapRole::Depth => "depth_map",
            MapRole::Named(index) => &looks.named_textures[index as usize].0,
        };
        let function = format!("sample_{name}");
        let is_called = tokens.code.iter().any(|token| token.text == function);
        if !is_called || own_items.contains(&&*function) || text.contains(&format!("fn {function}(")) {
            continue;
        }
        let mut image = format!("{MAPS}::{name}_image");
        if let MapRole::Named(index) = role {
            image = format!("forgeax_vfx_image_{index}");
            text += &format!("@group(1) @binding({}) var {image}: texture_2d<f32>;\n", map_binding(role));
        }
        let mut texel = match role.follows_sheet() {
            true => format!("{MAPS}::sample_frames({image}, forgeax_vfx_uv)"),
            false => format!("{MAPS}::sample_repeating({image}, forgeax_vfx_uv, vec2<f32>(1.0))"),
        };
        if !role.has_independent_channels() {
            texel = format!("emberscope::engine::numbers::unpremultiplied({texel})");
        }
        text += &format!("fn {function}(forgeax_vfx_uv: vec2<f32>) -> vec4<f32> {{ return {texel}; }}\n");
    }
    text
}

/// Returns a warning for each map that is of the wrong kind or size for its key. `grid` is the sheet's columns and rows.
pub(super) fn unsuitable_maps(maps: &[MaterialMap], texture: Option<&Texture>, grid: UVec2) -> Vec<Diagnostic> {
    let first_of_sheet = maps.iter().find(|map| map.role.follows_sheet()).map(|map| &*map.texture);
    let check = |map: &MaterialMap| {
        let Mismatch { finding, expected, hint } =
            wrong_size(map, texture.or(first_of_sheet), grid).or_else(|| wrong_kind(map))?;
        let message = format!("`{}` does not suit `{}`: {finding}", map.file.name, map.role.key());
        Some(Diagnostic::new(Code::TextureUnsuitable, message, expected, hint).warning().at(&map.file.span))
    };
    maps.iter().filter_map(check).collect()
}

struct Mismatch {
    finding: String,
    expected: &'static str,
    hint: &'static str,
}

/// A map may be finer or coarser than the sheet that it goes with, but must have the same proportions.
fn wrong_size(map: &MaterialMap, sheet: Option<&Texture>, grid: UVec2) -> Option<Mismatch> {
    let (size, sheet_size) = (map.texture.size, sheet.filter(|_| map.role.follows_sheet())?.size);
    let ratio = size.as_vec2() / sheet_size.as_vec2();
    let finding = if size.cmplt(grid).any() {
        format!("its {} by {} texels are fewer than the sheet's {} by {} frames", size.x, size.y, grid.x, grid.y)
    } else if ratio.max_element() > ratio.min_element() * 1.02 && size != UVec2::ONE && sheet_size != UVec2::ONE {
        format!("it is {} by {}, and the sheet is {} by {}", size.x, size.y, sheet_size.x, sheet_size.y)
    } else {
        return None;
    };
    Some(Mismatch {
        finding,
        expected: "an image with the sheet's frames and proportions",
        hint: "use the map that was baked together with this sheet",
    })
}

fn wrong_kind(MaterialMap { role, texture, .. }: &MaterialMap) -> Option<Mismatch> {
    let share = |is_counted: fn(Vec4) -> bool| {
        texture.samples.iter().filter(|texel| is_counted(**texel)).count() as f32 / texture.samples.len() as f32
    };
    let is_grey = |texel: Vec4| texel.xyz().max_element() - texel.xyz().min_element() < 0.02;
    // Bakers leave the background of a sheet black or clear.
    let is_no_normal = |texel: Vec4| {
        let normal = texel.xyz() * 2.0 - 1.0;
        texel.w > 0.0 && texel.xyz().max_element() > 0.02 && normal.truncate().length() > 1.1
    };
    let is_neutral = |texel: Vec4| texel.xy().abs_diff_eq(Vec2::splat(0.5), 0.02);
    let is_at_an_extreme = |texel: Vec4| texel.xy().min_element() < 0.02 || texel.xy().max_element() > 0.98;
    let is_plain_picture = share(is_grey) == 1.0 && share(is_neutral) < 1.0;
    let (finding, expected, hint) = match role {
        MapRole::Normal if is_plain_picture || share(is_no_normal) > 0.25 => (
            "its colours are not directions",
            "a normal map, which is mostly light blue",
            "choose the normal map, or convert a height map into one",
        ),
        MapRole::MotionVectors
            if is_plain_picture
                || share(is_neutral) == 0.0 && share(is_at_an_extreme) > 0.9 && !is_uniform(texture) =>
        {
            (
                "its red and green are not motions",
                "motion vectors, in which red and green are 0.5 where nothing moves",
                "choose the motion map of this sheet",
            )
        }
        MapRole::SixWayA if !texture.has_alpha_channel => {
            ("it has no alpha channel", "light from the right, the top and the back, and alpha", "export it as RGBA")
        }
        MapRole::Depth if share(is_grey) < 0.9 && share(|texel| texel.y + texel.z == 0.0) < 1.0 => {
            ("it is in colour", "a grey image", "choose the depth map of this sheet")
        }
        MapRole::Erosion if is_uniform(texture) => (
            "it is equally bright everywhere, so the particle vanishes all at once",
            "a noise or a gradient",
            "choose a noise, or remove `texture` to get the built-in one",
        ),
        _ => return None,
    };
    Some(Mismatch { finding: finding.to_owned(), expected, hint })
}

fn is_uniform(texture: &Texture) -> bool {
    texture.samples.iter().all(|texel| *texel == texture.samples[0])
}
