//! Decides which variant of the particle shaders a renderer needs.

use super::{layouts::Layouts, look_features::LookFeatures};
use crate::effect::{
    cook::CookedRenderer,
    source::{Blend, Renderer, RendererKind, Shape, ToneMap},
};

/// The compile-time switches of the particle shaders. [`ShaderFeatures::defines`] gives their names in WGSL.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShaderFeatures {
    pub kind: RendererKind,
    pub looks: LookFeatures,
    /// Billboards are stretched along their velocity.
    is_stretched: bool,
    is_textured: bool,
    /// The material has an image that a billboard plays frame by frame.
    has_frames: bool,
    has_sprite_sheet: bool,
    /// The texture's base level is a texture of its own. See [`crate::effect::source::MipLayout`].
    has_separate_base: bool,
    /// The separate base level has straight alpha, so the shader must premultiply it before filtering.
    has_straight_base: bool,
    /// The texture holds display colours, so the shader applies the inverse of this tone map.
    texture_tone_map: ToneMap,
    pub is_blended_mesh: bool,
    blends_frames: bool,
    /// Billboards fade where they come close to the scene's depth.
    is_soft: bool,
    /// Billboards or strips are lit as smoke.
    is_lit_smoke: bool,
    is_shaded_mesh: bool,
    /// A pack's mesh has a clearcoat. The G-buffer has no room for one, so such a mesh is lit as it is drawn.
    has_clearcoat: bool,
    /// An opaque mesh is drawn into the host's G-buffer.
    pub is_deferred: bool,
    draws_back_faces_first: bool,
    /// Billboards have the bright core of a pack material.
    has_pack_core_glow: bool,
    /// A trail has the overlapping rectangles of a pack material.
    has_separate_segments: bool,
    /// A ribbon's edges pass through two points of each particle.
    has_span: bool,
    /// Each segment of a ribbon or a trail is drawn as a curve.
    is_smooth: bool,
    is_tiled_by_length: bool,
    pub has_alpha_test: bool,
    has_hook: bool,
    draws_maps: bool,
    is_dimmed_by_glass: bool,
}

impl ShaderFeatures {
    pub fn new(renderer: &Renderer, cooked: &CookedRenderer, layouts: &Layouts) -> Self {
        let host_has_gbuffer = layouts.formats.has_gbuffer;
        let kind = renderer.kind();
        let is_billboard = kind == RendererKind::Billboard;
        let is_mesh = kind == RendererKind::Mesh;
        let is_opaque = cooked.blend == Blend::OpaqueCutout;
        let material = &cooked.material;
        let mips = cooked.mip_layout(renderer);
        let has_straight_alpha = || cooked.texture.as_ref().is_some_and(|texture| texture.has_straight_alpha());
        let looks = LookFeatures::new(renderer, cooked, host_has_gbuffer);
        let is_shaded_mesh = matches!(renderer.shape, Shape::Mesh { lit: true, .. }) && !looks.distorts;
        let has_own_lighting = is_mesh || looks.has_light_cube || looks.distorts || looks.is_decal();
        let has_clearcoat = is_shaded_mesh && material.pack_values.is_some_and(|[.., surface]| surface.z > 0.0);
        Self {
            kind,
            looks,
            has_frames: cooked.texture.is_some() || !cooked.maps.is_empty(),
            is_stretched: is_billboard && looks.faces_camera() && material.stretch > 0.0,
            is_textured: cooked.texture.is_some(),
            has_sprite_sheet: cooked.texture.is_some() && mips.grid != glam::UVec2::ONE,
            has_separate_base: mips.has_separate_base,
            has_straight_base: mips.has_separate_base && has_straight_alpha(),
            texture_tone_map: material.tone_map,
            is_blended_mesh: is_mesh && !is_opaque,
            blends_frames: material.frame_blend || looks.has_motion_vectors,
            is_soft: matches!(renderer.shape, Shape::Billboard { fade_distance: Some(_), .. }),
            // Only lit smoke has normals, and the maps need them.
            is_lit_smoke: !has_own_lighting && (material.lit || looks.has_relief || layouts.draws_maps),
            is_shaded_mesh,
            has_clearcoat,
            is_deferred: is_mesh && is_opaque && cooked.shader.is_none() && !has_clearcoat && host_has_gbuffer,
            draws_back_faces_first: cooked.draws_back_faces_first,
            has_pack_core_glow: is_billboard && material.pack_values.is_some(),
            has_separate_segments: kind == RendererKind::Trail && material.pack_values.is_some(),
            has_span: cooked.ribbon.has_span,
            is_smooth: matches!(kind, RendererKind::Ribbon | RendererKind::Trail) && material.smoothing > 1,
            is_tiled_by_length: kind.is_strip() && material.tile_length.is_some(),
            has_alpha_test: cooked.uses_alpha_test(),
            has_hook: cooked.hook.is_some(),
            draws_maps: layouts.draws_maps,
            is_dimmed_by_glass: layouts.has_glass && !layouts.draws_maps && !looks.distorts,
        }
    }

    /// Returns the defines that choose how the tiles blend, and how many sprites they hold in workgroup memory at once.
    pub fn tile_defines(&self, blend: Blend) -> Vec<&'static str> {
        let is_plain = !(self.has_hook
            || self.draws_maps
            || self.is_textured
            || self.is_lit_smoke
            || self.looks.enlarges_surface());
        let switches = [
            ("BLEND_ADD", blend == Blend::Additive),
            ("BLEND_OVER", blend == Blend::Alpha),
            ("PLAIN_BLENDED", blend == Blend::Alpha && is_plain),
            ("LARGE_SURFACE", self.has_hook && self.looks.enlarges_surface()),
        ];
        switches.into_iter().filter_map(|(name, is_on)| is_on.then_some(name)).collect()
    }

    /// Returns the names that the shaders test with `#ifdef`, for the features that are on.
    pub fn defines(&self) -> Vec<&'static str> {
        let switches = [
            ("BILLBOARD", self.kind == RendererKind::Billboard),
            ("MESH", self.kind == RendererKind::Mesh),
            ("RIBBON", self.kind == RendererKind::Ribbon),
            ("TRAIL", self.kind == RendererKind::Trail),
            ("BEAM", self.kind == RendererKind::Beam),
            ("STRETCH", self.is_stretched),
            ("TEXTURED", self.is_textured),
            ("HAS_FRAMES", self.has_frames),
            ("SHEET", self.has_sprite_sheet),
            ("SEPARATE_BASE", self.has_separate_base),
            ("STRAIGHT_BASE", self.has_straight_base),
            ("TONE_MAPPED", self.texture_tone_map != ToneMap::None),
            ("TONE_MAPPED_ACES", self.texture_tone_map == ToneMap::Aces),
            ("TONE_MAPPED_AGX", self.texture_tone_map == ToneMap::Agx),
            ("BLENDED", self.is_blended_mesh),
            ("FRAME_BLEND", self.blends_frames),
            ("SOFT", self.is_soft),
            ("LIT", self.is_lit_smoke),
            ("SPHERE_NORMALS", self.is_lit_smoke || self.draws_maps),
            ("SHADED", self.is_shaded_mesh),
            ("COLOR_IS_ALBEDO", self.is_shaded_mesh || self.looks.paints()),
            ("CLEARCOAT", self.has_clearcoat),
            ("DEFERRED", self.is_deferred),
            ("BACK_FACES_FIRST", self.draws_back_faces_first),
            ("PACK_CORE_GLOW", self.has_pack_core_glow),
            ("SEPARATE_SEGMENTS", self.has_separate_segments),
            ("SPAN", self.has_span),
            ("SMOOTH", self.is_smooth),
            ("TILED_BY_LENGTH", self.is_tiled_by_length),
            ("ALPHA_TEST", self.has_alpha_test),
            ("HOOK", self.has_hook),
            ("MAP_PASS", self.draws_maps),
            ("GLASS", self.is_dimmed_by_glass),
            (
                "NEEDS_WORLD_POSITION",
                self.has_hook || self.kind == RendererKind::Mesh || self.looks.distorts || self.looks.has_relief,
            ),
        ];
        switches.into_iter().chain(self.looks.switches()).filter_map(|(name, is_on)| is_on.then_some(name)).collect()
    }
}
