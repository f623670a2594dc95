//! Decides which of a material's looks the particle shaders of one renderer must have code for.

use crate::effect::{
    cook::CookedRenderer,
    source::{Blend, MapRole, Renderer, RendererKind, Shape, SpriteFacing},
};

/// How a billboard is laid into the scene.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Placement {
    Facing(SpriteFacing),
    /// A decal that adds light to the scene, or bends it.
    Projected,
    /// A decal that paints the albedo, which the host then lights.
    PaintedAlbedo,
    /// A decal that paints, in a host without a G-buffer. It lights its paint itself.
    PaintedAndLit,
}

/// The part of [`ShaderFeatures`](super::shader_features::ShaderFeatures) that comes from a material's looks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LookFeatures {
    pub placement: Placement,
    pub distorts: bool,
    has_moved_uv: bool,
    /// `Some(true)` for a layer that is an image, and `Some(false)` for one that is built-in noise.
    mask: Option<bool>,
    erosion: Option<bool>,
    has_color_ramp: bool,
    has_rim: bool,
    has_normal_map: bool,
    /// A strip or a mesh is lit through its normal map, which takes derivatives.
    pub has_relief: bool,
    has_six_way: bool,
    /// A billboard is lit through its six-way maps or its normal map.
    pub has_light_cube: bool,
    pub has_motion_vectors: bool,
    has_emissive_map: bool,
    has_premultiplied_glow: bool,
    has_depth_map: bool,
}

impl LookFeatures {
    pub fn new(renderer: &Renderer, cooked: &CookedRenderer, host_has_gbuffer: bool) -> Self {
        let looks = &cooked.material.looks;
        let has_map = |role| cooked.maps.iter().any(|map| map.role == role);
        let is_billboard = renderer.kind() == RendererKind::Billboard;
        let (distorts, is_decal) = (cooked.distorts(), cooked.is_decal(renderer));
        let placement = match looks.facing {
            _ if is_decal && (distorts || cooked.blend == Blend::Additive) => Placement::Projected,
            _ if is_decal && host_has_gbuffer => Placement::PaintedAlbedo,
            _ if is_decal => Placement::PaintedAndLit,
            // A stretched billboard follows its velocity already.
            SpriteFacing::Velocity if cooked.material.stretch > 0.0 => Placement::Facing(SpriteFacing::Camera),
            facing => Placement::Facing(if is_billboard { facing } else { SpriteFacing::Camera }),
        };
        let can_be_lit = !distorts && !is_decal && !matches!(renderer.shape, Shape::Mesh { lit: false, .. });
        let has_six_way = can_be_lit && is_billboard && has_map(MapRole::SixWayA);
        let is_lit_by_normals = can_be_lit && has_map(MapRole::Normal);
        Self {
            placement,
            distorts,
            has_moved_uv: !looks.uv.is_identity(),
            mask: looks.mask.as_ref().map(|_| has_map(MapRole::Mask)),
            erosion: looks.erosion.as_ref().map(|_| has_map(MapRole::Erosion)),
            has_color_ramp: !looks.color_ramp.is_empty(),
            has_rim: looks.rim.is_some() && renderer.kind() == RendererKind::Mesh,
            has_normal_map: has_map(MapRole::Normal),
            has_relief: is_lit_by_normals && !is_billboard,
            has_six_way,
            has_light_cube: has_six_way || is_lit_by_normals && is_billboard,
            has_motion_vectors: has_map(MapRole::MotionVectors) && cooked.sheet(renderer).is_some(),
            has_emissive_map: has_map(MapRole::Emissive),
            has_premultiplied_glow: looks.is_glow_premultiplied
                && is_billboard
                && (has_six_way || has_map(MapRole::Emissive)),
            has_depth_map: has_map(MapRole::Depth)
                && is_billboard
                && placement == Placement::Facing(SpriteFacing::Camera),
        }
    }

    /// Whether a billboard faces the camera, and so is a parallelogram at one depth.
    pub fn faces_camera(&self) -> bool {
        self.placement == Placement::Facing(SpriteFacing::Camera)
    }

    pub fn is_decal(&self) -> bool {
        !matches!(self.placement, Placement::Facing(_))
    }

    pub fn paints(&self) -> bool {
        matches!(self.placement, Placement::PaintedAlbedo | Placement::PaintedAndLit)
    }

    fn has_layer_inputs(&self) -> bool {
        self.has_moved_uv || self.mask.is_some() || self.erosion.is_some() || self.distorts
    }

    /// Whether these looks add to the values that all pixels of a sprite share.
    pub fn enlarges_surface(&self) -> bool {
        self.has_layer_inputs() || !self.faces_camera() || self.has_light_cube || self.has_depth_map
    }

    /// Returns each name that the shaders test with `#ifdef`, and whether it is defined.
    pub fn switches(&self) -> impl Iterator<Item = (&'static str, bool)> {
        let reads_maps = self.has_normal_map || self.has_six_way || self.has_motion_vectors || self.has_emissive_map;
        [
            ("BOXED", !self.faces_camera()),
            ("PLANAR", !self.faces_camera() && !self.is_decal()),
            ("FACING_VELOCITY", self.placement == Placement::Facing(SpriteFacing::Velocity)),
            ("FACING_FIXED", self.placement == Placement::Facing(SpriteFacing::Fixed)),
            ("DECAL", self.is_decal()),
            ("PAINTS_ALBEDO", self.placement == Placement::PaintedAlbedo),
            ("LIGHTS_ITS_PAINT", self.placement == Placement::PaintedAndLit),
            ("DISTORTION", self.distorts),
            ("LAYERED", self.has_layer_inputs() || self.has_color_ramp || reads_maps),
            ("LAYER_INPUTS", self.has_layer_inputs()),
            ("MOVED_UV", self.has_moved_uv),
            ("MASK", self.mask.is_some()),
            ("MASK_MAP", self.mask == Some(true)),
            ("EROSION", self.erosion.is_some()),
            ("EROSION_MAP", self.erosion == Some(true)),
            ("COLOR_RAMP", self.has_color_ramp),
            ("RIM", self.has_rim),
            ("NORMAL_MAP", self.has_normal_map),
            ("RELIEF", self.has_relief),
            ("SIX_WAY", self.has_six_way),
            ("LIGHT_CUBE", self.has_light_cube),
            ("MOTION_VECTORS", self.has_motion_vectors),
            ("EMISSIVE_MAP", self.has_emissive_map),
            ("PREMULTIPLIED_GLOW", self.has_premultiplied_glow),
            ("DEPTH_MAP", self.has_depth_map),
        ]
        .into_iter()
    }
}
