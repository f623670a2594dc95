//! Builds the pipelines for one combination of renderer kind, material features and hook.

use std::sync::OnceLock;

use wgpu::{BlendComponent, BlendFactor, BlendState, ComputePipeline, RenderPipeline};

use super::layouts::Layouts;
use crate::{
    cook::{FragmentHook, Look},
    diagnostic::Outcome,
    gpu::Gpu,
    render::pipeline::{GBUFFER, HDR, Raster},
    source::{Blend, Renderer, RendererKind, Shape},
};

/// All that decides a renderer's pipelines. Two that agree in it share them.
pub struct Recipe<'a> {
    kind: RendererKind,
    blend: Blend,
    hook: &'a FragmentHook,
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
        let is_opaque = look.blend == Blend::OpaqueCutout;
        let switches = [
            ("BILLBOARD", kind == Billboard),
            ("MESH", kind == Mesh),
            ("RIBBON", kind == Ribbon),
            ("TRAIL", kind == Trail),
            ("BEAM", kind == Beam),
            ("STRETCH", kind == Billboard && material.stretch > 0.0),
            ("TEXTURED", look.texture.is_some()),
            ("FRAME_BLEND", material.frame_blend),
            ("SOFT", matches!(renderer.shape, Shape::Billboard { fade_distance: Some(_), .. })),
            ("LIT", kind != Mesh && material.lit),
            ("SHADED", matches!(renderer.shape, Shape::Mesh { lit: true, .. })),
            ("DEFERRED", kind == Mesh && is_opaque),
            ("CUTS_OUT", look.cuts_out()),
            ("HOOK", look.hook.is_some()),
            ("PLACED", look.hook.is_some() || kind == Mesh),
        ];
        Self {
            kind,
            blend: look.blend,
            hook,
            defines: switches.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect(),
            splats: layouts.can_splat && kind == Billboard && look.blend == Blend::Additive && !hook.needs_rasteriser,
            casts_shadows: matches!(renderer.shape, Shape::Mesh { casts_shadows: true, .. }),
            glows: material.light.is_some(),
        }
    }

    pub fn key(&self) -> String {
        format!("{} {:?} {} {} {}", self.hook.fingerprint, self.defines, self.blend, self.casts_shadows, self.glows)
    }

    pub fn build(&self, gpu: &Gpu, layouts: &Layouts) -> Outcome<Technique> {
        let Layouts { jobs, painter, frame, .. } = layouts;
        let (is_mesh, is_deferred) = (self.kind == RendererKind::Mesh, self.defines.contains(&"DEFERRED"));
        let entries = if is_mesh { "render/particles/mesh_entry.wgsl" } else { "render/particles/quads_entry.wgsl" };
        let drawn = self.hook.shader(entries, &self.defines)?;
        let splatted =
            self.splats.then(|| self.hook.shader("render/particles/splat_entry.wgsl", &self.defines)).transpose()?;
        gpu.attempt(|| {
            let shader = gpu.shader(entries, drawn);
            let [bare, full] =
                [&frame.bare, &frame.full].map(|frame| gpu.pipeline_layout(&[jobs, painter, &layouts.drawing, frame]));
            let draw = Raster {
                shader: &shader,
                layout: if is_deferred { &bare } else { &full },
                vertex: "forgeax_vfx_vertex",
                fragment: Some("forgeax_vfx_pixel"),
                reads_mesh: is_mesh,
                // Such a mesh holds each triangle twice; see `Mesh::insides_first`.
                primitive: wgpu::PrimitiveState {
                    cull_mode: (is_mesh && self.blend == Blend::Alpha).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                targets: if is_deferred { &GBUFFER } else { &[HDR] },
                blend: blend_state(self.blend),
            };
            let cut = self.defines.contains(&"CUTS_OUT").then_some("forgeax_vfx_shadow");
            let shadow = Raster { layout: &bare, fragment: cut, targets: &[], blend: None, ..draw };
            // Selecting depends on the shape alone, so a driver's cache serves the other variants.
            let select = gpu.engine_shader("render/particles/select.wgsl", &self.defines);
            let glow = || gpu.engine_shader("render/particles/glow.wgsl", &[]);
            Technique {
                select: gpu.kernel(&select, "select_particles", &[jobs, painter, &layouts.selecting, &frame.bare]),
                splat: splatted.map(|module| {
                    gpu.kernel(
                        &gpu.shader("splat", module),
                        "forgeax_vfx_splat",
                        &[jobs, painter, &layouts.splatting, &frame.full],
                    )
                }),
                glow: self.glows.then(|| gpu.kernel(&glow(), "gather_glow", &[jobs, painter, &layouts.glowing])),
                shadow: self.casts_shadows.then(|| shadow.build(gpu)),
                draw: draw.build(gpu),
                is_deferred,
                counting: Counting {
                    shader: shader.clone(),
                    layout: full.clone(),
                    reads_mesh: is_mesh,
                    primitive: draw.primitive,
                    built: Default::default(),
                },
            }
        })
    }
}

/// Colours are premultiplied.
fn blend_state(blend: Blend) -> Option<BlendState> {
    let add = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::OVER };
    match blend {
        // Light covers nothing, so the picture's alpha stays what an export needs.
        Blend::Additive => {
            Some(BlendState { color: add, alpha: BlendComponent { src_factor: BlendFactor::Zero, ..add } })
        }
        Blend::Alpha => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blend::OpaqueCutout => None,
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
    pub counting: Counting,
}

/// Draws the same triangles, and adds 1 to each pixel that they cover. It is built when first asked for.
pub struct Counting {
    shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    reads_mesh: bool,
    primitive: wgpu::PrimitiveState,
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
            targets: &[HDR],
            blend: blend_state(Blend::Additive),
        };
        self.built[usize::from(only_edges)].get_or_init(|| raster.build(gpu))
    }
}
