//! Builds the compute and render pipelines for one combination of renderer kind, material features and fragment hook.

use std::sync::OnceLock;

use wgpu::{BindGroupLayout, ComputePipeline, RenderPipeline};

use super::{
    custom_shader,
    item::{DrawPath, Layer},
    layouts::{Layouts, RENDERER_BINDINGS},
    look_features::Placement,
    occlusion,
    overlay::overlay_format,
    pipeline::{GBUFFER, RenderPipelineDesc, TargetFormats},
    shader_features::ShaderFeatures,
};
use crate::{
    effect::{
        cook::{CookedRenderer, FragmentHook, MAP_SAMPLER_BINDING, PassShader, engine_shader, map_binding},
        diagnostic::Result,
        source::{Blend, RenderState, Renderer, RendererKind, Shape, Sorting},
    },
    engine::gpu::{BindingKind, Gpu},
};

/// Everything that determines a renderer's pipelines. Renderers with equal keys share their pipelines.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    features: ShaderFeatures,
    state: RenderState,
    /// The bindings of the material's maps.
    map_bindings: Vec<u32>,
    hook_fingerprint: String,
    custom_shader_fingerprint: Option<String>,
    /// The blend mode, if compute passes can draw the renderer.
    compute_blend: Option<Blend>,
    pub can_cull_triangles: bool,
    casts_shadows: bool,
    emits_light: bool,
}

impl PipelineKey {
    pub fn layer(&self) -> Layer {
        let looks = &self.features.looks;
        match looks.placement {
            _ if self.features.is_deferred => Layer::GBuffer,
            _ if looks.distorts => Layer::Distortion,
            Placement::PaintedAlbedo => Layer::Paint,
            Placement::Projected | Placement::PaintedAndLit => Layer::Decal,
            Placement::Facing(_) if self.state.writes_depth => Layer::Cutout,
            Placement::Facing(_) => Layer::Blended,
        }
    }
}

/// A pipeline key, together with the shader code that is needed to build its pipelines.
pub struct PipelineBuilder<'a> {
    pub key: PipelineKey,
    hook: &'a FragmentHook,
    custom_shader: Option<&'a PassShader>,
}

/// All pipelines of one renderer.
pub struct RendererPipelines {
    /// Culls the particles, and computes their sort keys.
    pub select: ComputePipeline,
    /// The kernels that draw billboards in screen tiles.
    pub tiles: Option<TileKernels>,
    /// Draws the additive particles that are small on screen, for a renderer that has no tiles.
    pub splat: Option<ComputePipeline>,
    /// Turns the particles into one point light.
    pub light: Option<ComputePipeline>,
    /// Finds the depth of the farthest particle, for a renderer that distorts.
    pub find_farthest: Option<ComputePipeline>,
    pub draw: RenderPipeline,
    /// Replaces `draw` for an opaque mesh whose triangles have been selected one by one.
    pub draw_triangles: Option<RenderPipeline>,
    pub shadow: Option<RenderPipeline>,
    pub overdraw: OverdrawPipelines,
    /// The pass that `draw` is built for.
    pub layer: Layer,
    pub has_custom_shader: bool,
    /// The layout of the renderer's bind group.
    pub layout: BindGroupLayout,
}

/// The two kernels that draw one piece of a run of billboards.
pub struct TileKernels {
    /// Finds the tiles that each sprite touches, and splats the additive sprites that are tiny.
    pub bin: ComputePipeline,
    /// Shades and blends the sprites of each tile.
    pub blend: ComputePipeline,
}

impl RendererPipelines {
    /// Returns the path that draws this renderer in a frame which allows every path.
    pub fn best_path(&self) -> DrawPath {
        match (&self.tiles, &self.splat) {
            (Some(_), _) => DrawPath::Tiles,
            (_, Some(_)) => DrawPath::SplatAndRaster,
            _ => DrawPath::Raster,
        }
    }
}

struct RenderPipelines {
    draw: RenderPipeline,
    draw_triangles: Option<RenderPipeline>,
    shadow: Option<RenderPipeline>,
    overdraw: OverdrawPipelines,
}

impl<'a> PipelineBuilder<'a> {
    pub fn new(renderer: &Renderer, cooked: &'a CookedRenderer, layouts: &Layouts) -> Self {
        let hook = cooked.hook.as_deref().unwrap_or(FragmentHook::passthrough());
        let custom_shader = cooked.shader.as_ref().filter(|_| !layouts.draws_maps).map(|shader| &*shader.code);
        let state = if layouts.draws_maps { RenderState::from_blend(cooked.blend) } else { cooked.state };
        let features = ShaderFeatures::new(renderer, cooked, layouts);
        let is_supported_in_compute = match renderer.kind() {
            RendererKind::Billboard => true,
            RendererKind::Trail => cooked.blend == Blend::Additive && !features.looks.has_relief,
            _ => false,
        };
        let has_plain_pixels = layouts.formats.sample_count == 1
            && state == RenderState::from_blend(cooked.blend)
            && !hook.needs_rasteriser
            && custom_shader.is_none();
        let casts_shadows = matches!(renderer.shape, Shape::Mesh { casts_shadows: true, .. }) && !cooked.distorts();
        // The shadow pass draws from the same list as the camera's, and needs the hidden triangles too.
        let can_cull_triangles = has_plain_pixels
            && cooked.blend == Blend::OpaqueCutout
            && !cooked.uses_alpha_test()
            && !casts_shadows
            && cooked.sorting(renderer) == Sorting::None
            && cooked.mesh.as_ref().is_some_and(|mesh| mesh.byte_count() <= occlusion::MAX_MESH_BYTES);
        let mut key = PipelineKey {
            features,
            map_bindings: cooked.maps.iter().map(|map| map_binding(map.role)).collect(),
            state,
            hook_fingerprint: hook.fingerprint.clone(),
            custom_shader_fingerprint: custom_shader.map(|shader| shader.fingerprint.clone()),
            compute_blend: (is_supported_in_compute && has_plain_pixels).then_some(cooked.blend),
            can_cull_triangles,
            casts_shadows,
            emits_light: cooked.material.light.is_some(),
        };
        // The pipelines that composite the tiles are built only for the colour target's format.
        if key.layer().is_overlay() && overlay_format(&layouts.formats) != layouts.formats.color {
            key.compute_blend = None;
        }
        Self { key, hook, custom_shader }
    }

    /// Builds the pipelines in parallel, because the driver takes a long time to compile each one.
    pub fn build(&self, gpu: &Gpu, layouts: &Layouts) -> Result<RendererPipelines> {
        let layout = gpu.catch_errors(|| match self.custom_shader {
            None if self.key.map_bindings.is_empty() => layouts.renderer.clone(),
            None => {
                let maps = self.key.map_bindings.iter().map(|&binding| (binding, BindingKind::Texture));
                let built_in = (0..).zip(RENDERER_BINDINGS).chain([(MAP_SAMPLER_BINDING, BindingKind::Sampler)]);
                gpu.sparse_bind_group_layout("renderer", built_in.chain(maps))
            }
            Some(shader) => {
                let custom_bindings = shader.bindings.iter().map(custom_shader::binding_kind);
                gpu.bind_group_layout("renderer", &Vec::from_iter(RENDERER_BINDINGS.into_iter().chain(custom_bindings)))
            }
        })?;
        let defines = self.key.features.defines();
        let kernel = |module, entry, groups: &[&BindGroupLayout]| {
            gpu.catch_errors(|| {
                gpu.compute_pipeline(&gpu.shader(entry, module), entry, &[&[&layouts.jobs, &layout], groups].concat())
            })
        };
        // The select kernel's code depends only on the renderer's shape, so the driver's cache serves all materials. It
        // has no lights to read.
        let select = || {
            let unlit: Vec<_> = defines.iter().copied().filter(|define| *define != "LIT").collect();
            let module = engine_shader("engine/draw/select.wgsl", &unlit);
            kernel(module, "select_particles", &[&layouts.scratch_write, &layouts.frame.view_only])
        };
        let is_billboard = self.key.features.kind == RendererKind::Billboard;
        let uses_tiles = is_billboard && !(gpu.tuning.prefers_rasteriser && layouts.formats.is_float32());
        let uses_splat = !uses_tiles && self.key.compute_blend == Some(Blend::Additive);
        let tiles = || {
            self.key
                .compute_blend
                .filter(|_| uses_tiles)
                .map(|blend| self.build_tile_kernels(gpu, layouts, &layout, blend))
        };
        let splat = || {
            let (file, entry) = match is_billboard {
                true => ("engine/draw/binning_entry.wgsl", "forgeax_vfx_bin"),
                false => ("engine/draw/trail_splat_entry.wgsl", "forgeax_vfx_splat_trails"),
            };
            let module =
                self.hook.shader(file, &[&defines, gpu.tuning.defines(), &["BLEND_ADD", "SPLAT_ONLY"]].concat())?;
            kernel(module, entry, &[&layouts.tiles, &layouts.frame.shading])
        };
        let light = || {
            kernel(
                engine_shader("engine/draw/particle_light.wgsl", &[]),
                "reduce_to_light",
                &[&layouts.particle_lights],
            )
        };
        let ((render, tiles), (splat, (select, light))) = rayon::join(
            || rayon::join(|| self.build_render_pipelines(gpu, layouts, &layout), tiles),
            || rayon::join(|| uses_splat.then(splat), || rayon::join(select, || self.key.emits_light.then(light))),
        );
        let RenderPipelines { draw, draw_triangles, shadow, overdraw } = render?;
        let find_farthest = self.key.features.looks.distorts.then(|| {
            let module = engine_shader("engine/draw/distortion_depth.wgsl", &[]);
            kernel(module, "find_farthest", &[&layouts.particle_lights, &layouts.frame.view_only])
        });
        Ok(RendererPipelines {
            select: select?,
            tiles: tiles.transpose()?,
            splat: splat.transpose()?,
            light: light.transpose()?,
            find_farthest: find_farthest.transpose()?,
            draw,
            draw_triangles,
            shadow,
            overdraw,
            layer: self.key.layer(),
            has_custom_shader: self.custom_shader.is_some(),
            layout,
        })
    }

    fn build_tile_kernels(
        &self,
        gpu: &Gpu,
        layouts: &Layouts,
        renderer_layout: &BindGroupLayout,
        blend: Blend,
    ) -> Result<TileKernels> {
        let features = &self.key.features;
        let defines = [&features.defines()[..], &features.tile_defines(blend), gpu.tuning.defines()].concat();
        let kernel = |file, entry, scratch, zero_initialize_workgroup_memory| {
            let module = self.hook.shader(file, &defines)?;
            gpu.catch_errors(|| {
                let layout = gpu.pipeline_layout(&[&layouts.jobs, renderer_layout, scratch, &layouts.frame.shading]);
                let options =
                    wgpu::PipelineCompilationOptions { zero_initialize_workgroup_memory, ..Default::default() };
                gpu.compute_pipeline_with_options(&gpu.shader(entry, module), entry, Some(&layout), options)
            })
        };
        let (bin, blend) = rayon::join(
            || kernel("engine/draw/binning_entry.wgsl", "forgeax_vfx_bin", &layouts.binning, true),
            // A tile writes all its workgroup memory before it reads it, so clearing that would be wasted.
            || kernel("engine/draw/tile_entry.wgsl", "forgeax_vfx_tile", &layouts.tiles, false),
        );
        Ok(TileKernels { bin: bin?, blend: blend? })
    }

    fn build_render_pipelines(
        &self,
        gpu: &Gpu,
        layouts: &Layouts,
        renderer_layout: &BindGroupLayout,
    ) -> Result<RenderPipelines> {
        let PipelineKey { features, state, casts_shadows, .. } = self.key;
        let is_mesh = features.kind == RendererKind::Mesh;
        let entry_file = if is_mesh { "engine/draw/mesh_entry.wgsl" } else { "engine/draw/quads_entry.wgsl" };
        let built_in_module = || self.hook.shader(entry_file, &features.defines());
        let draw_module = self.custom_shader.map_or_else(built_in_module, |shader| Ok(shader.module.clone()))?;
        let has_custom_shadow = self.custom_shader.is_some_and(PassShader::draws_shadows);
        // If a custom shader cannot run in the shadow pass, the built-in shader draws the shadow instead.
        let needs_shadow_module = self.custom_shader.is_some() && !has_custom_shadow && casts_shadows;
        let shadow_module = needs_shadow_module.then(built_in_module).transpose()?;
        gpu.catch_errors(|| {
            let shader = gpu.shader(entry_file, draw_module);
            let shadow_shader = shadow_module.map(|module| gpu.shader(entry_file, module));
            let layout_with =
                |frame| gpu.pipeline_layout(&[&layouts.jobs, renderer_layout, &layouts.scratch_read, frame]);
            let view_only_layout = layout_with(&layouts.frame.view_only);
            let shading_layout = layout_with(&layouts.frame.shading);
            let color =
                [if self.key.layer().is_overlay() { overlay_format(&layouts.formats) } else { layouts.formats.color }];
            let draw = RenderPipelineDesc {
                shader: &shader,
                layout: if features.is_deferred { &view_only_layout } else { &shading_layout },
                vertex: "forgeax_vfx_vertex",
                fragment: Some("forgeax_vfx_pixel"),
                reads_mesh: is_mesh,
                primitive: wgpu::PrimitiveState { cull_mode: state.cull, ..Default::default() },
                targets: if features.is_deferred { &GBUFFER } else { &color },
                formats: layouts.formats,
                blend: state.blend.filter(|_| !features.is_deferred),
            };
            // A pixel that the material discards or makes transparent casts no shadow, so the shadow pass of such a
            // material needs a fragment shader.
            let has_holes = features.has_alpha_test || features.is_blended_mesh || self.hook.needs_rasteriser;
            let shadow = RenderPipelineDesc {
                shader: shadow_shader.as_ref().unwrap_or(&shader),
                layout: &view_only_layout,
                vertex: if has_custom_shadow { "forgeax_vfx_shadow_vertex" } else { draw.vertex },
                fragment: (has_holes || has_custom_shadow).then_some("forgeax_vfx_shadow"),
                targets: &[],
                formats: TargetFormats { sample_count: 1, ..layouts.formats },
                blend: None,
                ..draw
            };
            RenderPipelines {
                shadow: casts_shadows.then(|| shadow.build(gpu)),
                draw_triangles: self.key.can_cull_triangles.then(|| {
                    RenderPipelineDesc { vertex: "forgeax_vfx_triangle_vertex", reads_mesh: false, ..draw }.build(gpu)
                }),
                draw: draw.build_with_depth(gpu, state.compare, state.writes_depth),
                overdraw: OverdrawPipelines {
                    shader: shader.clone(),
                    layout: shading_layout.clone(),
                    reads_mesh: is_mesh,
                    primitive: draw.primitive,
                    formats: layouts.formats,
                    solid: OnceLock::new(),
                    wireframe: OnceLock::new(),
                },
            }
        })
    }
}

/// The pipelines of the overdraw and wireframe views. They draw the renderer's triangles, and add 1 to each pixel that
/// a triangle covers. Each pipeline is built when it is first needed.
pub struct OverdrawPipelines {
    shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    reads_mesh: bool,
    primitive: wgpu::PrimitiveState,
    formats: TargetFormats,
    solid: OnceLock<RenderPipeline>,
    wireframe: OnceLock<RenderPipeline>,
}

impl OverdrawPipelines {
    pub fn pipeline(&self, gpu: &Gpu, is_wireframe: bool) -> &RenderPipeline {
        let polygon_mode = if is_wireframe { wgpu::PolygonMode::Line } else { wgpu::PolygonMode::Fill };
        let desc = RenderPipelineDesc {
            shader: &self.shader,
            layout: &self.layout,
            vertex: "forgeax_vfx_vertex",
            fragment: Some("forgeax_vfx_count"),
            reads_mesh: self.reads_mesh,
            primitive: wgpu::PrimitiveState { polygon_mode, ..self.primitive },
            targets: &[self.formats.color],
            formats: self.formats,
            blend: RenderState::from_blend(Blend::Additive).blend,
        };
        let pipeline = if is_wireframe { &self.wireframe } else { &self.solid };
        pipeline.get_or_init(|| desc.build(gpu))
    }
}
