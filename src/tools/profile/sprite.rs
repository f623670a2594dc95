//! Measures how much of a billboard's quad is clear. Clear pixels are shaded and blended like any other.

use std::collections::HashMap;

use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};

use super::{
    assets::{TextureKey, TextureUse},
    parts::{Parts, RendererId},
};
use crate::effect::source::{Blend, Shape};

/// A texel is clear if it has less alpha, and less linear light, than half the first step of an 8-bit image.
const CLEAR_ALPHA: f32 = 0.5 / 255.0;
const CLEAR_LIGHT: f32 = CLEAR_ALPHA / 12.92;

/// The part of a billboard's quad that changes the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpriteShape {
    /// The share of the quad that is clear, averaged over the frames of a sheet.
    pub clear_share: f32,
    /// The corners of the smallest box that holds all that is not clear in any frame, from 0 to 1 from the top left.
    pub crop_min: Vec2,
    pub crop_max: Vec2,
}

impl SpriteShape {
    /// The share of the quad that cropping to the box removes.
    pub fn crop_saving(&self) -> f32 {
        1.0 - (self.crop_max - self.crop_min).element_product()
    }
}

/// Everything that decides a sprite's shape.
#[derive(PartialEq, Eq, Hash)]
struct SpriteKey {
    texture: TextureKey,
    frame_count: u32,
    blend: Blend,
    has_falloff: bool,
}

/// Remembers the shapes that have been measured, because each takes a decode of its texture.
#[derive(Default)]
pub struct SpriteShapes(HashMap<SpriteKey, SpriteShape>);

impl SpriteShapes {
    /// Returns `None` unless the renderer is a billboard whose alpha comes only from its texture and its falloff.
    pub fn of(&mut self, parts: &Parts, id: RendererId) -> Option<SpriteShape> {
        let emitter = parts.cooked(id.emitter);
        let (renderer, cooked) = (&emitter.source.renderers[id.renderer], &emitter.renderers[id.renderer]);
        let looks = &cooked.material.looks;
        let has_other_alpha = cooked.hook.is_some()
            || cooked.shader.is_some()
            || looks.cuts_holes()
            || !looks.uv.is_identity()
            || looks.six_way.is_some() && cooked.texture.is_none();
        if !matches!(renderer.shape, Shape::Billboard { .. }) || has_other_alpha {
            return None;
        }
        let has_falloff = cooked.material.falloff;
        let Some(texture) = TextureUse::of(parts, id).into_iter().next().filter(|_| cooked.texture.is_some()) else {
            // The falloff ends on the circle that touches the quad's sides.
            let clear_share = if has_falloff { 1.0 - std::f32::consts::FRAC_PI_4 } else { 0.0 };
            return Some(SpriteShape { clear_share, crop_min: Vec2::ZERO, crop_max: Vec2::ONE });
        };
        let frame_count = cooked.sheet(renderer).map_or(1, |sheet| sheet.frame_count);
        let key = SpriteKey { texture: texture.key(), frame_count, blend: cooked.blend, has_falloff };
        Some(*self.0.entry(key).or_insert_with_key(|key| measure(&texture, key)))
    }
}

fn measure(texture: &TextureUse, key: &SpriteKey) -> SpriteShape {
    let (size, grid) = (texture.size(), texture.layout.grid);
    let texel_size = grid.as_vec2() / size.as_vec2();
    let is_clear = |texel: Vec4| match key.blend {
        Blend::Additive => texel.xyz().max_element() < CLEAR_LIGHT,
        Blend::Alpha => texel.xyz().max_element() < CLEAR_LIGHT && texel.w < CLEAR_ALPHA,
        Blend::OpaqueCutout => texel.w < 0.5,
    };
    let (mut texels, mut clear) = (0_u32, 0_u32);
    let (mut crop_min, mut crop_max) = (Vec2::ONE, Vec2::ZERO);
    for (texel, index) in texture.texture.texels().zip(0..) {
        let in_frames = (UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5) * texel_size;
        let (frame, uv) = (in_frames.as_uvec2(), in_frames.fract());
        if frame.y * grid.x + frame.x >= key.frame_count {
            continue;
        }
        texels += 1;
        if is_clear(texel) || key.has_falloff && uv.distance(Vec2::splat(0.5)) >= 0.5 {
            clear += 1;
        } else {
            crop_min = crop_min.min(uv - texel_size / 2.0).max(Vec2::ZERO);
            crop_max = crop_max.max(uv + texel_size / 2.0).min(Vec2::ONE);
        }
    }
    SpriteShape { clear_share: clear as f32 / texels.max(1) as f32, crop_min: crop_min.min(crop_max), crop_max }
}
