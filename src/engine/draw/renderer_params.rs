//! Packs one renderer's settings into the uniform that `renderer_params.wgsl` declares.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use strum::VariantArray;

use crate::{
    effect::{
        cook::{Column, FragmentHook, HoistedLiterals, ValueType},
        source::{
            ErosionDriver, MAX_RAMP_COLORS, Material, Overflow, RendererKind, Semantic, Shape, UvMotion, WidthUnits,
        },
    },
    engine::sim::{FieldAccessor, Pool},
};

/// The settings of one renderer and its material. The WGSL side is `RendererParams` in `renderer_params.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RendererParams {
    /// Where the shaders find each particle field. `renderer_params.wgsl` names the indices.
    sources: [FieldAccessor; 20],
    tint: [f32; 4],
    /// The numeric literals of the material's fragment hook, which the cook has moved out of the code.
    forgeax_vfx_numbers: HoistedLiterals,
    /// See [`crate::effect::source::Material::pack_values`].
    pack_values: [[f32; 4]; 3],
    /// The repeats of the texture, the mask and the erosion's noise in xy, and their scrolling speeds in zw.
    texture_uv: [f32; 4],
    mask_uv: [f32; 4],
    erosion_uv: [f32; 4],
    ramp: [[f32; 4]; MAX_RAMP_COLORS],
    /// The unit vector that a billboard turns about.
    axis: Vec3,
    ramp_length: u32,
    edge_color: Vec3,
    erosion_softness: f32,
    rim_color: Vec3,
    rim_power: f32,
    rim_clear: f32,
    distortion_strength: f32,
    motion_scale: f32,
    depth_range: f32,
    /// 1 if green points down in normal maps and motion vectors, as v does, and -1 if it points up.
    green_along_v: f32,
    erodes_by_life: u32,
    /// 1 if the texture repeats beyond its edge, along u and along v.
    repeats: [u32; 2],
    emissive: Vec3,
    /// The distance from the centre, from 0 to 1, at which alpha starts to fall off. A value of 2 turns the falloff
    /// off.
    falloff_start: f32,
    /// The number of columns and rows in the sprite sheet.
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
    /// The intensity and the range of the point light that the particles give off.
    light_intensity: f32,
    light_range: f32,
    /// 1 if the first material input scales the colour, which it does only when the material has no hook.
    input_gain: f32,
    /// The number of 16-byte lanes that each particle takes in the pool.
    lanes: u32,
    /// The largest number of particles that the renderer draws.
    capacity: u32,
    /// 1 if the oldest particles are left out when there are more than `capacity`, and 0 if the newest are.
    keeps_newest: u32,
    /// `sorting`, `blend` and `facing` are the indices of variants of their enums in [`crate::effect::source`].
    sorting: u32,
    blend: u32,
    facing: u32,
    /// The unit of a strip's width: 0 for world units, 1 for half the picture's height, and 2 for NDC.
    width_units: u32,
    receives_shadows: u32,
    trail_points: u32,
    /// The word of a particle that holds its row in the trail history.
    row_word: u32,
    /// The particles' ribbon lane, and the number of quads that draw one segment of a ribbon or a trail.
    ribbon_lane: u32,
    smoothing: u32,
    frames_loop: u32,
    is_shaded: u32,
    /// The number of a mesh's triangles, and the words of the mesh's buffer at which their indices and the vertices start.
    triangle_count: u32,
    first_index_word: u32,
    first_vertex_word: u32,
}

impl RendererParams {
    pub fn new(pool: &Pool, renderer_index: usize) -> Self {
        let emitter = pool.emitter();
        let renderer = &emitter.source.renderers[renderer_index];
        let cooked = &emitter.renderers[renderer_index];
        let layout = &emitter.program.layout;
        let material = &cooked.material;
        let semantics = Semantic::VARIANTS.iter().map(|&semantic| cooked.attribute(semantic, renderer, layout));
        let core_fields = ["velocity", "lifetime", "material_random"].map(|name| layout.core(name).clone());
        let inputs =
            cooked.inputs.iter().map(|input| input.clone().unwrap_or_else(|| Column::constant(ValueType::F32, &[0.0])));
        let columns: Vec<_> = semantics.chain(core_fields).chain(inputs).collect();

        // The built-in ribbon material has a hard edge, and is 90% opaque.
        let is_builtin_ribbon = material.is_builtin() && renderer.kind() == RendererKind::Ribbon;
        let mut params = Self {
            sources: std::array::from_fn(|index| FieldAccessor::from(&columns[index])),
            tint: material.tint.with_w(material.tint.w * if is_builtin_ribbon { 0.9 } else { 1.0 }).into(),
            forgeax_vfx_numbers: *cooked.hook.as_deref().unwrap_or(FragmentHook::passthrough()).numbers,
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
            tiling: material.tile_length.map_or(material.tiling, f32::recip),
            ribbon_lane: emitter.ribbon_lane().unwrap_or(0),
            smoothing: material.smoothing,
            roughness: material.roughness,
            metallic: material.metallic,
            light_intensity: material.light.map_or(0.0, |light| light.intensity),
            light_range: material.light.map_or(0.0, |light| light.range),
            input_gain: (cooked.inputs[0].is_some() && cooked.hook.is_none()).into(),
            lanes: pool.lanes.total,
            capacity: renderer.drawn_count(u32::MAX),
            keeps_newest: (renderer.overflow == Overflow::DropOldest).into(),
            sorting: cooked.sorting(renderer) as u32,
            blend: cooked.blend as u32,
            width_units: if material.pack_values.is_some() {
                2
            } else {
                (material.width_units == WidthUnits::Screen).into()
            },
            ..Self::zeroed()
        };
        match renderer.shape {
            Shape::Billboard { pivot, fade_distance, .. } => {
                params.pivot = pivot;
                params.fade_distance = fade_distance.unwrap_or(0.0);
                if let Some(sheet) = cooked.sheet(renderer) {
                    params.sheet = Vec2::new(sheet.columns as f32, sheet.rows as f32);
                    params.frame_count = sheet.frame_count as f32;
                    params.frame_rate = sheet.frame_rate;
                }
            }
            Shape::Mesh { receives_shadows, lit, .. } => {
                params.receives_shadows = receives_shadows.into();
                params.is_shaded = lit.into();
                params.triangle_count = cooked.mesh_range.len() as u32 / 3;
                params.first_index_word = cooked.mesh_range.start;
                params.first_vertex_word = cooked.mesh.as_ref().map_or(0, |mesh| mesh.indices.len() as u32);
            }
            Shape::Ribbon { twist, facing } => {
                params.twist = twist;
                params.facing = facing as u32;
            }
            Shape::Trail { .. } | Shape::Beam { .. } => {}
        }
        if let Some(trail) = &pool.trails[renderer_index] {
            params.trail_points = trail.points;
            params.row_word = trail.row_word;
        }
        params.set_looks(material);
        params
    }

    fn set_looks(&mut self, material: &Material) {
        let looks = &material.looks;
        let pack = |uv: UvMotion| Vec4::from((uv.scale, uv.scroll)).to_array();
        self.texture_uv = pack(looks.uv);
        self.axis = looks.axis.normalize();
        self.green_along_v = if looks.is_green_down { 1.0 } else { -1.0 };
        self.repeats = material.sampler.address.map(|mode| (mode == wgpu::AddressMode::Repeat).into());
        self.distortion_strength = looks.distortion.map_or(0.0, |distortion| distortion.strength);
        self.motion_scale = looks.motion_vectors.as_ref().map_or(0.0, |vectors| vectors.scale);
        self.depth_range = looks.depth_map.as_ref().map_or(0.0, |map| map.range);
        self.ramp_length = looks.color_ramp.len() as u32;
        for (packed, color) in self.ramp.iter_mut().zip(&looks.color_ramp) {
            *packed = color.extend(1.0).into();
        }
        // A material that says what its glow looks like has one, even without a colour to multiply it by.
        let has_glow_image = looks.emissive_map.is_some() || looks.six_way.is_some() && self.ramp_length > 0;
        if has_glow_image && self.emissive == Vec3::ZERO {
            self.emissive = Vec3::ONE;
        }
        if let Some(mask) = &looks.mask {
            self.mask_uv = pack(mask.uv);
        }
        if let Some(erosion) = &looks.erosion {
            self.erosion_uv = pack(erosion.noise.uv);
            self.erodes_by_life = (erosion.driver == ErosionDriver::Life).into();
            self.erosion_softness = erosion.softness;
            self.edge_color = erosion.edge_color;
        }
        if let Some(rim) = looks.rim {
            (self.rim_color, self.rim_power, self.rim_clear) = (rim.color, rim.power, rim.clear);
        }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(RendererParams, "engine/draw/renderer_params.wgsl", "RendererParams",
        sources tint forgeax_vfx_numbers pack_values texture_uv mask_uv erosion_uv ramp axis ramp_length edge_color
        erosion_softness rim_color rim_power rim_clear distortion_strength motion_scale depth_range green_along_v
        erodes_by_life repeats
        emissive falloff_start sheet frame_count frame_rate pivot
        fade_distance stretch tiling twist roughness metallic light_intensity light_range input_gain lanes capacity
        keeps_newest sorting blend facing width_units receives_shadows trail_points row_word ribbon_lane smoothing frames_loop is_shaded
        triangle_count first_index_word first_vertex_word);
}
