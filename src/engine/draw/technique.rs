//! Builds the pipelines for one combination of renderer kind, material features and hook.

use std::sync::OnceLock;

use wgpu::{BindGroupLayout, ComputePipeline, RenderPipeline};

use super::{
    layouts::{Layouts, PAINTER},
    own,
    pipeline::{GBUFFER, Raster, TargetFormats},
    splat::device_defines,
};
use crate::{
    cook::{FragmentHook, Look, PassShader, engine_shader},
    diagnostic::Outcome,
    engine::gpu::Gpu,
    source::{Blend, RenderState, Renderer, RendererKind, Shape},
};

/// All that decides a renderer's pipelines. Two that agree in it share them.
pub struct Recipe<'a> {
    kind: RendererKind,
    state: RenderState,
    hook: &'a FragmentHook,
    own: Option<&'a PassShader>,
    /// The shader's switches.
    defines: Vec<&'static str>,
    splats: bool,
    casts_shadows: bool,
    glows: bool,
}

impl<'a> Recipe<'a> {
    pub fn new(renderer: &Renderer, look: &'a Look, layouts: &Layouts) -> Self {
        use RendererKind::*;
        let (kind, material) = (renderer.kind(), &look.material);
        let hook = look.hook.as_deref().unwrap_or(FragmentHook::unchanged());
        let (is_opaque, own) = (look.blend == Blend::OpaqueCutout, look.shader.as_ref().map(|shader| &*shader.code));
        let mips = look.mip_layout(renderer);
        let switches = [
            ("BILLBOARD", kind == Billboard),
            ("MESH", kind == Mesh),
            ("RIBBON", kind == Ribbon),
            ("TRAIL", kind == Trail),
            ("BEAM", kind == Beam),
            ("STRETCH", kind == Billboard && material.stretch > 0.0),
            ("TEXTURED", look.texture.is_some()),
            ("SHEET", look.texture.is_some() && mips.grid != glam::UVec2::ONE),
            ("SEPARATE_BASE", mips.has_separate_base),
            (
                "STRAIGHT_BASE",
                mips.has_separate_base && look.texture.as_ref().is_some_and(|own| own.has_straight_alpha()),
            ),
            ("TONE_MAPPED", material.is_tone_mapped),
            ("BLENDED", kind == Mesh && !is_opaque),
            ("FRAME_BLEND", material.frame_blend),
            ("SOFT", matches!(renderer.shape, Shape::Billboard { fade_distance: Some(_), .. })),
            ("LIT", kind != Mesh && material.lit),
            ("SHADED", matches!(renderer.shape, Shape::Mesh { lit: true, .. })),
            ("DEFERRED", kind == Mesh && is_opaque && own.is_none() && layouts.formats.has_gbuffer),
            ("INSIDES", look.shows_insides),
            ("CORE", kind == Billboard && material.pack_values.is_some()),
            ("CUTS_OUT", look.cuts_out()),
            ("HOOK", look.hook.is_some()),
            ("PLACED", look.hook.is_some() || kind == Mesh),
        ];
        Self {
            kind,
            state: look.state,
            hook,
            own,
            defines: switches.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect(),
            splats: layouts.compositing.is_some()
                && kind == Billboard
                && look.blend == Blend::Additive
                && !hook.needs_rasteriser
                && own.is_none(),
            casts_shadows: matches!(renderer.shape, Shape::Mesh { casts_shadows: true, .. }),
            glows: material.light.is_some(),
        }
    }

    pub fn key(&self) -> String {
        let own = self.own.map(|own| &own.fingerprint);
        format!(
            "{} {own:?} {:?} {:?} {} {}",
            self.hook.fingerprint, self.defines, self.state, self.casts_shadows, self.glows
        )
    }

    /// The driver takes its time over each pipeline, so they are built side by side.
    pub fn build(&self, gpu: &Gpu, layouts: &Layouts) -> Outcome<Technique> {
        let with_own = |own: &PassShader| {
            gpu.layout("painter", &Vec::from_iter(PAINTER.into_iter().chain(own.bindings.iter().map(own::slot))))
        };
        let layout = gpu.attempt(|| self.own.map_or_else(|| layouts.painter.clone(), with_own))?;
        let kernel = |module, entry, groups: &[&BindGroupLayout]| {
            gpu.attempt(|| gpu.kernel(&gpu.shader(entry, module), entry, &[&[&layouts.jobs, &layout], groups].concat()))
        };
        // Selecting depends on the shape alone, so a driver's cache serves the other variants.
        let select = || {
            let module = engine_shader("engine/draw/select.wgsl", &self.defines);
            kernel(module, "select_particles", &[&layouts.two_written, &layouts.frame.bare])
        };
        let splat = || {
            let defines = [&self.defines, device_defines(gpu)].concat();
            let module = self.hook.shader("engine/draw/splat_entry.wgsl", &defines)?;
            kernel(module, "forgeax_vfx_splat", &[&layouts.splatting, &layouts.frame.full])
        };
        let glow = || kernel(engine_shader("engine/draw/glow.wgsl", &[]), "gather_glow", &[&layouts.glowing]);
        let ((rasters, splat), (select, glow)) = rayon::join(
            || rayon::join(|| self.rasters(gpu, layouts, &layout), || self.splats.then(splat)),
            || rayon::join(select, || self.glows.then(glow)),
        );
        let (draw, shadow, counting) = rasters?;
        Ok(Technique {
            select: select?,
            splat: splat.transpose()?,
            glow: glow.transpose()?,
            draw,
            shadow,
            is_deferred: self.is_deferred(),
            has_own_shader: self.own.is_some(),
            layout,
            counting,
        })
    }

    fn is_deferred(&self) -> bool {
        self.defines.contains(&"DEFERRED")
    }

    /// What draws it, what draws its shadow, and what counts its layers.
    fn rasters(
        &self,
        gpu: &Gpu,
        layouts: &Layouts,
        painter: &BindGroupLayout,
    ) -> Outcome<(RenderPipeline, Option<RenderPipeline>, Counting)> {
        let (is_mesh, is_deferred) = (self.kind == RendererKind::Mesh, self.is_deferred());
        let entries = if is_mesh { "engine/draw/mesh_entry.wgsl" } else { "engine/draw/quads_entry.wgsl" };
        let built_in = || self.hook.shader(entries, &self.defines);
        let drawn = self.own.map_or_else(built_in, |own| Ok(own.module.clone()))?;
        let has_own_shadow = self.own.is_some_and(PassShader::draws_shadows);
        let caster = (self.own.is_some() && !has_own_shadow && self.casts_shadows).then(built_in).transpose()?;
        gpu.attempt(|| {
            let (shader, caster) = (gpu.shader(entries, drawn), caster.map(|module| gpu.shader(entries, module)));
            let [bare, full] = [&layouts.frame.bare, &layouts.frame.full]
                .map(|frame| gpu.pipeline_layout(&[&layouts.jobs, painter, &layouts.two_read, frame]));
            let draw = Raster {
                shader: &shader,
                layout: if is_deferred { &bare } else { &full },
                vertex: "forgeax_vfx_vertex",
                fragment: Some("forgeax_vfx_pixel"),
                reads_mesh: is_mesh,
                primitive: wgpu::PrimitiveState { cull_mode: self.state.cull, ..Default::default() },
                targets: if is_deferred { &GBUFFER } else { std::slice::from_ref(&layouts.formats.color) },
                formats: layouts.formats,
                blend: self.state.blend.filter(|_| !is_deferred),
            };
            // What the material discards or makes clear casts no shadow.
            let has_holes =
                self.defines.contains(&"CUTS_OUT") || self.defines.contains(&"BLENDED") || self.hook.needs_rasteriser;
            let shadow = Raster {
                shader: caster.as_ref().unwrap_or(&shader),
                layout: &bare,
                vertex: if has_own_shadow { "forgeax_vfx_shadow_vertex" } else { draw.vertex },
                fragment: (has_holes || has_own_shadow).then_some("forgeax_vfx_shadow"),
                targets: &[],
                formats: TargetFormats { sample_count: 1, ..layouts.formats },
                blend: None,
                ..draw
            };
            let counting = Counting {
                shader: shader.clone(),
                layout: full.clone(),
                reads_mesh: is_mesh,
                primitive: draw.primitive,
                formats: layouts.formats,
                built: Default::default(),
            };
            let shadow = self.casts_shadows.then(|| shadow.build(gpu));
            (draw.build_testing(gpu, self.state.compare, self.state.writes_depth), shadow, counting)
        })
    }
}

pub struct Technique {
    pub select: ComputePipeline,
    /// Takes the place of `select` where small particles skip the rasteriser.
    pub splat: Option<ComputePipeline>,
    pub glow: Option<ComputePipeline>,
    pub draw: RenderPipeline,
    pub shadow: Option<RenderPipeline>,
    /// `draw` writes the G-buffer.
    pub is_deferred: bool,
    pub has_own_shader: bool,
    /// Of a painter's group.
    pub layout: BindGroupLayout,
    pub counting: Counting,
}

/// Draws the same triangles, and adds 1 to each pixel that they cover. It is built when first asked for.
pub struct Counting {
    shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    reads_mesh: bool,
    primitive: wgpu::PrimitiveState,
    formats: TargetFormats,
    built: [OnceLock<RenderPipeline>; 2],
}

impl Counting {
    pub fn pipeline(&self, gpu: &Gpu, only_edges: bool) -> &RenderPipeline {
        let polygon_mode = if only_edges { wgpu::PolygonMode::Line } else { wgpu::PolygonMode::Fill };
        let raster = Raster {
            shader: &self.shader,
            layout: &self.layout,
            vertex: "forgeax_vfx_vertex",
            fragment: Some("forgeax_vfx_count"),
            reads_mesh: self.reads_mesh,
            primitive: wgpu::PrimitiveState { polygon_mode, ..self.primitive },
            targets: &[self.formats.color],
            formats: self.formats,
            blend: RenderState::of(Blend::Additive).blend,
        };
        self.built[usize::from(only_edges)].get_or_init(|| raster.build(gpu))
    }
}
