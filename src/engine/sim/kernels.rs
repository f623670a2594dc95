//! The compute pipelines of the simulation: the engine's own kernels, and a tick kernel for each cooked program.

use std::sync::{Arc, OnceLock};

use glam::UVec2;
use wgpu::{BindGroupLayout, ComputePipeline, TextureFormat, TextureUsages};

use super::bodies::{AreaKernel, BodyTextures};
use crate::{
    effect::{
        cook::{
            Cache, CookedEffect, DataInterface, LITERALS_BINDING, Program, TickFeatures, on_compiler_threads,
            par_map_deduplicated,
        },
        diagnostic::Result,
        source::{RendererKind, limits},
    },
    engine::gpu::{BindingKind, Gpu, JobTable, RECENT_PIPELINES},
    project::CompiledScene,
};

/// The scene depth texture has a fixed size, so that the size of the viewport cannot change a simulation.
const SCENE_DEPTH_SIZE: UVec2 = UVec2::new(1024, 576);

/// Returns the binding number and type at which the modules in `shaders/library/data` expect a data interface, if
/// it has a binding.
pub(super) fn interface_binding(interface: DataInterface) -> Option<(u32, BindingKind)> {
    match interface {
        // The colliders are among the `BodyTextures`.
        DataInterface::SceneSdf
        | DataInterface::Camera
        | DataInterface::GpuEvents
        | DataInterface::WaterDisplacement
        | DataInterface::WaterHull
        | DataInterface::WaterConfig => None,
        DataInterface::StructuredInput => Some((18, BindingKind::ReadOnlyStorage)),
        DataInterface::SceneDepth => Some((13, BindingKind::DepthTexture)),
        DataInterface::Noise => Some((14, BindingKind::Texture)),
        DataInterface::ForceFields => Some((17, BindingKind::ReadOnlyStorage)),
    }
}

/// The pipelines, layouts and textures that all simulations on one device share. Those that few effects need are
/// created on first use.
pub struct Kernels {
    pub gpu: Gpu,
    pub(super) job_layout: BindGroupLayout,
    /// The layout of the group that binds the pool buffer to read.
    pub(super) read_layout: BindGroupLayout,
    /// The layout of the group that binds the pool buffer to write, and the segment states.
    pub(super) write_layout: BindGroupLayout,
    scan: OnceLock<ComputePipeline>,
    ribbon_lengths: OnceLock<ComputePipeline>,
    events: OnceLock<EventKernels>,
    trails: OnceLock<TrailKernels>,
    gpu_events: OnceLock<GpuEventKernel>,
    surface_areas: OnceLock<AreaKernel>,
    no_cells: OnceLock<wgpu::TextureView>,
    noise: OnceLock<wgpu::TextureView>,
    scene_depth: OnceLock<wgpu::TextureView>,
    /// The tick kernels, by their shader's fingerprint and their features.
    tick_kernels: Cache<TickKernel, (String, TickFeatures)>,
}

/// The pipelines of `events.wgsl`, and the layout of the group that binds the event queues.
pub(super) struct EventKernels {
    pub mark: ComputePipeline,
    pub rank: ComputePipeline,
    pub gather: ComputePipeline,
    pub layout: BindGroupLayout,
}

/// The pipelines of `trails.wgsl`, and the layout of the group that binds a trail's buffers.
pub(super) struct TrailKernels {
    pub release: ComputePipeline,
    pub append: ComputePipeline,
    pub layout: BindGroupLayout,
}

/// The pipeline of `gpu_events.wgsl`, and the layout of the group that binds the logs.
pub(super) struct GpuEventKernel {
    pub collect: ComputePipeline,
    pub layout: BindGroupLayout,
}

/// The tick pipeline of one program, and the layout of the group that binds its data interfaces.
pub(super) struct TickKernel {
    pub pipeline: ComputePipeline,
    pub features: TickFeatures,
    pub layout: BindGroupLayout,
}

/// The tick kernel of each emitter of a scene, ordered by effect and then by emitter.
#[derive(Clone)]
pub struct TickKernels(pub(super) Vec<Arc<TickKernel>>);

impl Kernels {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            job_layout: JobTable::layout(gpu),
            read_layout: gpu.bind_group_layout("pool, read", &[BindingKind::ReadOnlyStorage]),
            write_layout: gpu
                .bind_group_layout("pool, written", &[BindingKind::ReadWriteStorage, BindingKind::ReadWriteStorage]),
            scan: OnceLock::new(),
            ribbon_lengths: OnceLock::new(),
            events: OnceLock::new(),
            trails: OnceLock::new(),
            gpu_events: OnceLock::new(),
            surface_areas: OnceLock::new(),
            no_cells: OnceLock::new(),
            noise: OnceLock::new(),
            scene_depth: OnceLock::new(),
            tick_kernels: Cache::keeping_recent(RECENT_PIPELINES),
        }
    }

    /// Builds the pipelines that `scene` needs, reusing those that an existing simulation still holds.
    pub fn prepare(&self, scene: &CompiledScene) -> Result<TickKernels> {
        let programs = scene.effects.iter().flat_map(|effect| {
            let emitters = effect.emitters.iter().enumerate();
            emitters.map(|(index, emitter)| (&*emitter.program, self.features(effect, index)))
        });
        let programs: Vec<_> = programs.collect();
        let key = |(program, features): &(&Program, TickFeatures)| (program.shader.fingerprint.clone(), *features);
        let tick = |wanted @ &(program, features): &(&Program, TickFeatures)| {
            if self.gpu.is_software() {
                limits::SOFTWARE_TABLE_BYTES.check(program.table_bytes, &program.span)?;
            }
            let build = || {
                self.gpu.catch_errors(|| self.tick_kernel(program, features)).map_err(|error| error.at(&program.span))
            };
            self.tick_kernels.get_or_create(key(wanted), build)
        };
        let tick_kernels = || par_map_deduplicated(&programs, key, tick);
        // The engine's own kernels are built now too, so that no tick has to wait for them.
        let shared = || {
            self.gpu.catch_errors(|| {
                self.scan();
                scene
                    .emitters()
                    .any(|emitter| emitter.measured_ribbon_position().is_some())
                    .then(|| self.ribbon_lengths());
                scene.emitters().any(|emitter| emitter.program.samples_surface).then(|| self.surface_areas());
                scene.emitters().any(|emitter| !emitter.source.events.is_empty()).then(|| self.events());
                let mut renderers = scene.emitters().flat_map(|emitter| &emitter.source.renderers);
                renderers.any(|renderer| renderer.kind() == RendererKind::Trail).then(|| self.trails());
            })
        };
        let (kernels, shared) = on_compiler_threads(|| rayon::join(tick_kernels, shared));
        shared?;
        kernels.into_iter().collect::<Result<_>>().map(TickKernels)
    }

    /// Chooses the parts of the tick kernel that one of an effect's emitters needs on this device.
    fn features(&self, effect: &CookedEffect, emitter_index: usize) -> TickFeatures {
        let emitter = &effect.emitters[emitter_index];
        let spawns_children = effect.is_sub_emitter(emitter_index);
        let has_trails = emitter.source.renderers.iter().any(|renderer| renderer.kind() == RendererKind::Trail);
        // Events, trails and the lengths of ribbons have kernels of their own that run after every tick, and structured
        // input is bound anew.
        let needs_every_tick = spawns_children
            || has_trails
            || emitter.measured_ribbon_position().is_some()
            || !emitter.source.channels.is_empty()
            || emitter.program.uses(DataInterface::GpuEvents)
            || emitter.program.uses(DataInterface::StructuredInput);
        let is_software = self.gpu.is_software();
        TickFeatures {
            spawns_children,
            raises_events: emitter.raises_events(),
            has_strip_lanes: has_trails || emitter.ribbon_lane().is_some(),
            can_leap: !needs_every_tick && emitter.program.can_repeat_ticks(),
            // On the CPU a dispatch costs more than a block's work. On a GPU, the larger kernel would slow every edit.
            finishes_small_pools: is_software,
            has_fixed_numbers: !is_software,
        }
    }

    fn tick_kernel(&self, program: &Program, features: TickFeatures) -> TickKernel {
        let interfaces = program.interfaces.iter().filter_map(|&interface| interface_binding(interface));
        let interfaces =
            interfaces.chain(BodyTextures::bindings(program).map(|binding| (binding, BindingKind::UintTexture)));
        let layout = self.gpu.sparse_bind_group_layout(
            "program",
            [(0, BindingKind::ReadOnlyStorage), (LITERALS_BINDING, BindingKind::Uniform)].into_iter().chain(interfaces),
        );
        let shader = self.gpu.shader(&program.span.file.name, program.shader.specialized(features));
        let pipeline = self.pool_kernel(&shader, "forgeax_vfx_tick", &layout);
        TickKernel { pipeline, features, layout }
    }

    /// Builds a pipeline that binds a job table, both buffers of a pool, and a last group with the given layout.
    fn pool_kernel(&self, shader: &wgpu::ShaderModule, entry: &str, layout: &BindGroupLayout) -> ComputePipeline {
        self.gpu.compute_pipeline(shader, entry, &[&self.job_layout, &self.read_layout, &self.write_layout, layout])
    }

    /// Builds a pipeline that binds only the tick's jobs and the pool buffer with its results.
    fn finishing_kernel(&self, path: &str, entry: &str) -> ComputePipeline {
        let layout = self.gpu.sparse_pipeline_layout(&[Some(&self.job_layout), None, Some(&self.write_layout)]);
        self.gpu.compute_pipeline_with_layout(&self.gpu.engine_shader(path, &[]), entry, Some(&layout))
    }

    pub(super) fn scan(&self) -> &ComputePipeline {
        self.scan.get_or_init(|| self.finishing_kernel("engine/sim/scan.wgsl", "finish_tick"))
    }

    pub(super) fn ribbon_lengths(&self) -> &ComputePipeline {
        self.ribbon_lengths.get_or_init(|| self.finishing_kernel("engine/sim/ribbon_lengths.wgsl", "measure_ribbons"))
    }

    pub(super) fn events(&self) -> &EventKernels {
        self.events.get_or_init(|| {
            let shader = self.gpu.engine_shader("engine/sim/events.wgsl", &[]);
            let layout = self.gpu.bind_group_layout("events", &[BindingKind::ReadWriteStorage]);
            EventKernels {
                mark: self.pool_kernel(&shader, "mark", &layout),
                rank: self.pool_kernel(&shader, "rank", &layout),
                gather: self.pool_kernel(&shader, "gather", &layout),
                layout,
            }
        })
    }

    pub(super) fn trails(&self) -> &TrailKernels {
        self.trails.get_or_init(|| {
            let shader = self.gpu.engine_shader("engine/sim/trails.wgsl", &[]);
            let layout = self.gpu.bind_group_layout("trails", &[BindingKind::ReadWriteStorage; 2]);
            TrailKernels {
                release: self.pool_kernel(&shader, "release", &layout),
                append: self.pool_kernel(&shader, "append", &layout),
                layout,
            }
        })
    }

    pub(super) fn gpu_events(&self) -> &GpuEventKernel {
        self.gpu_events.get_or_init(|| {
            let shader = self.gpu.engine_shader("engine/sim/gpu_events.wgsl", &[]);
            let layout = self.gpu.bind_group_layout("GPU events", &[BindingKind::ReadWriteStorage]);
            GpuEventKernel { collect: self.pool_kernel(&shader, "collect", &layout), layout }
        })
    }

    pub(super) fn surface_areas(&self) -> &AreaKernel {
        self.surface_areas.get_or_init(|| AreaKernel::new(&self.gpu, &self.job_layout))
    }

    /// Returns the texture that is bound in place of colliders or a surface which a host has not given.
    pub(super) fn no_cells(&self) -> &wgpu::TextureView {
        self.no_cells
            .get_or_init(|| self.gpu.texture("no cells", UVec2::ONE, TextureFormat::Rgba32Uint, TextureUsages::empty()))
    }

    /// Returns the 64 by 64 noise texture. The effect format fixes its contents: each byte is the top byte of the next
    /// state of a xorshift generator.
    pub(super) fn noise(&self) -> &wgpu::TextureView {
        self.noise.get_or_init(|| {
            let next = |&state: &u32| {
                let state = state ^ state << 13;
                let state = state ^ state >> 17;
                Some(state ^ state << 5)
            };
            let states = std::iter::successors(Some(0x6D2B_79F5), next).skip(1);
            let bytes: Vec<_> = states.map(|state| (state >> 24) as u8).take(64 * 64 * 4).collect();
            self.gpu.texture_with_data("noise", UVec2::splat(64), 1, TextureFormat::Rgba8Unorm, &bytes)
        })
    }

    /// Returns the texture that effects read as `scene_depth`. The environment is drawn into it before they tick.
    pub fn scene_depth(&self) -> &wgpu::TextureView {
        let create = || {
            self.gpu.texture(
                "scene depth",
                SCENE_DEPTH_SIZE,
                TextureFormat::Depth32Float,
                TextureUsages::RENDER_ATTACHMENT,
            )
        };
        self.scene_depth.get_or_init(create)
    }
}
