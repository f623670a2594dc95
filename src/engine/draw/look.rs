//! Packs one renderer's settings for `look.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use strum::VariantArray;

use crate::{
    cook::{Column, FragmentHook, Numbers, ValueType},
    sim::{Pool, Source},
    source::{Overflow, RendererKind, Semantic, Shape, WidthUnits},
};

/// The twin of `Look` in `look.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct GpuLook {
    sources: [Source; 20],
    tint: [f32; 4],
    /// The numbers that are written in the material's hook.
    forgeax_vfx_numbers: Numbers,
    /// See [`crate::source::Material::pack_values`].
    pack_values: [[f32; 4]; 3],
    emissive: Vec3,
    /// How far from the middle, from 0 to 1, alpha starts to fall; 2 for never.
    falloff_start: f32,
    /// Columns and rows.
    sheet: Vec2,
    frame_count: f32,
    frame_rate: f32,
    pivot: Vec2,
    fade_distance: f32,
    stretch: f32,
    tiling: f32,
    twist: f32,
    roughness: f32,
    metallic: f32,
    /// The intensity and the range of the light that it casts.
    glow: Vec2,
    /// 1 where the first material input dims the colour, as it does without a hook.
    input_gain: f32,
    lanes: u32,
    capacity: u32,
    keeps_newest: u32,
    /// These three number the variants of their enums in `source`.
    sorting: u32,
    blend: u32,
    facing: u32,
    /// 0 for world units, 1 for half the picture's height, and 2 for NDC.
    width_units: u32,
    takes_shadow: u32,
    trail_points: u32,
    /// The word of a record that holds its trail's row.
    row_word: u32,
    frames_loop: u32,
    is_shaded: u32,
    padding: u32,
}

impl GpuLook {
    pub fn new(pool: &Pool, index: usize) -> Self {
        let emitter = pool.emitter();
        let (renderer, look, record) =
            (&emitter.source.renderers[index], &emitter.looks[index], &emitter.program.record);
        let material = &look.material;
        let semantics = Semantic::VARIANTS.iter().map(|&semantic| look.attribute(semantic, renderer, record));
        let others = ["velocity", "lifetime", "material_random"].map(|name| record.core(name).clone());
        let inputs =
            look.inputs.iter().map(|input| input.clone().unwrap_or_else(|| Column::constant(ValueType::F32, &[0.0])));
        let columns: Vec<_> = semantics.chain(others).chain(inputs).collect();

        // The built-in ribbon has a hard edge and lets a tenth through.
        let is_builtin_ribbon = material.is_builtin() && renderer.kind() == RendererKind::Ribbon;
        let mut packed = Self {
            sources: std::array::from_fn(|at| Source::from(&columns[at])),
            tint: material.tint.with_w(material.tint.w * if is_builtin_ribbon { 0.9 } else { 1.0 }).into(),
            forgeax_vfx_numbers: *look.hook.as_deref().unwrap_or(FragmentHook::unchanged()).numbers,
            pack_values: material.pack_values.unwrap_or_default().map(Into::into),
            emissive: material.emissive,
            frames_loop: material.loops.into(),
            falloff_start: match renderer.kind() {
                _ if !material.falloff || is_builtin_ribbon => 2.0,
                RendererKind::Billboard => 0.45,
                RendererKind::Beam => 0.15,
                _ => 0.58,
            },
            sheet: Vec2::ONE,
            frame_count: 1.0,
            stretch: material.stretch,
            tiling: material.tiling,
            roughness: material.roughness,
            metallic: material.metallic,
            glow: material.light.map_or(Vec2::ZERO, |light| Vec2::new(light.intensity, light.range)),
            input_gain: (look.inputs[0].is_some() && look.hook.is_none()).into(),
            lanes: pool.lanes.total,
            capacity: renderer.drawn(u32::MAX),
            keeps_newest: (renderer.overflow == Overflow::DropOldest).into(),
            sorting: look.sorting(renderer) as u32,
            blend: look.blend as u32,
            width_units: if material.pack_values.is_some() {
                2
            } else {
                (material.width_units == WidthUnits::Screen).into()
            },
            ..Self::zeroed()
        };
        match renderer.shape {
            Shape::Billboard { pivot, fade_distance, .. } => {
                (packed.pivot, packed.fade_distance) = (pivot, fade_distance.unwrap_or(0.0));
                if let Some(sheet) = look.sheet(renderer) {
                    packed.sheet = Vec2::new(sheet.columns as f32, sheet.rows as f32);
                    (packed.frame_count, packed.frame_rate) = (sheet.frame_count as f32, sheet.frame_rate);
                }
            }
            Shape::Mesh { receives_shadows, lit, .. } => {
                (packed.takes_shadow, packed.is_shaded) = (receives_shadows.into(), lit.into())
            }
            Shape::Ribbon { twist, facing } => (packed.twist, packed.facing) = (twist, facing as u32),
            Shape::Trail { .. } | Shape::Beam { .. } => {}
        }
        if let Some(trail) = &pool.trails[index] {
            (packed.trail_points, packed.row_word) = (trail.points, trail.row_word);
        }
        packed
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(GpuLook, "engine/draw/look.wgsl", "Look",
        sources tint forgeax_vfx_numbers pack_values emissive falloff_start sheet frame_count frame_rate pivot fade_distance stretch tiling twist
        roughness metallic glow input_gain lanes capacity keeps_newest sorting blend facing width_units
        takes_shadow trail_points row_word frames_loop is_shaded);
}
