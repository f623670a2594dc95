//! The simulation's pipelines: those of the engine, and one for each program.

use std::sync::{Arc, OnceLock};

use glam::UVec2;
use wgpu::{BindGroupLayout, ComputePipeline, TextureFormat, TextureUsages};

use crate::{
    cook::{Cache, CookedEmitter, Interface, NUMBERS_BINDING, Program, on_compiler_threads, once_each},
    diagnostic::Outcome,
    engine::gpu::{Gpu, JobTable, Slot},
    project::Show,
    source::{RendererKind, limits},
};

/// `scene_depth` has one size, so that the size of the picture changes no simulation.
const SCENE_DEPTH_SIZE: UVec2 = UVec2::new(1024, 576);

/// Where the modules of `shaders/library/data` expect each interface. The camera has no binding.
pub(super) fn interface_binding(interface: Interface) -> Option<(u32, Slot)> {
    match interface {
        Interface::Camera => None,
        Interface::SceneDepth => Some((13, Slot::Depth)),
        Interface::Noise => Some((14, Slot::Texture)),
        Interface::ForceFields => Some((17, Slot::Read)),
    }
}

/// What all simulations on one device share. Parts that few effects need are made on first use.
pub struct Kernels {
    pub gpu: Gpu,
    pub(super) jobs: BindGroupLayout,
    /// The side of a pool that is read.
    pub(super) reading: BindGroupLayout,
    /// The side that is written, and the counters.
    pub(super) writing: BindGroupLayout,
    scan: OnceLock<ComputePipeline>,
    events: OnceLock<Stages<3>>,
    trails: OnceLock<Stages<2>>,
    noise: OnceLock<wgpu::TextureView>,
    scene_depth: OnceLock<wgpu::TextureView>,
    ticks: Cache<TickKernel>,
}

/// Kernels that run one after the other, and the layout of their own buffers.
pub(super) struct Stages<const N: usize> {
    pub pipelines: [ComputePipeline; N],
    pub layout: BindGroupLayout,
}

/// The pipeline of one program, and the layout of what it has declared.
pub(super) struct TickKernel {
    pub pipeline: ComputePipeline,
    pub layout: BindGroupLayout,
}

/// A kernel for each emitter of each effect of a show, in that order.
#[derive(Clone)]
pub struct Programs(pub(super) Vec<Arc<TickKernel>>);

impl Kernels {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            jobs: JobTable::layout(gpu),
            reading: gpu.layout("pool, read", &[Slot::Read]),
            writing: gpu.layout("pool, written", &[Slot::Write, Slot::Write]),
            scan: OnceLock::new(),
            events: OnceLock::new(),
            trails: OnceLock::new(),
            noise: OnceLock::new(),
            scene_depth: OnceLock::new(),
            ticks: Cache::default(),
        }
    }

    /// Builds the pipelines that `show` needs and that no living simulation has.
    pub fn prepare(&self, show: &Show) -> Outcome<Programs> {
        let emitters: Vec<&CookedEmitter> = show.emitters().collect();
        let tick = |emitter: &&CookedEmitter| {
            let program = &emitter.program;
            if self.gpu.is_software() {
                limits::SOFTWARE_TABLE_BYTES.check(program.table_bytes, &program.place)?;
            }
            let build = || self.gpu.attempt(|| self.tick_kernel(program)).map_err(|error| error.at(&program.place));
            self.ticks.get_or_make(program.shader.fingerprint.clone(), build)
        };
        let ticks = || once_each(&emitters, |emitter| emitter.program.shader.fingerprint.clone(), tick);
        // The engine's own kernels are built now too, so that no tick has to wait for them.
        let shared = || {
            self.gpu.attempt(|| {
                self.scan();
                emitters.iter().any(|emitter| !emitter.source.events.is_empty()).then(|| self.events());
                let mut renderers = emitters.iter().flat_map(|emitter| &emitter.source.renderers);
                renderers.any(|renderer| renderer.kind() == RendererKind::Trail).then(|| self.trails());
            })
        };
        let (kernels, shared) = on_compiler_threads(|| rayon::join(ticks, shared));
        shared?;
        kernels.into_iter().collect::<Outcome<_>>().map(Programs)
    }

    fn tick_kernel(&self, program: &Program) -> TickKernel {
        let declared = program.interfaces.iter().filter_map(|&interface| interface_binding(interface));
        let layout = self
            .gpu
            .sparse_layout("program", [(0, Slot::Read), (NUMBERS_BINDING, Slot::Uniform)].into_iter().chain(declared));
        let shader = self.gpu.shader(&program.place.file.name, program.shader.module.clone());
        let pipeline =
            self.gpu.kernel(&shader, "forgeax_vfx_tick", &[&self.jobs, &self.reading, &self.writing, &layout]);
        TickKernel { pipeline, layout }
    }

    fn stages<const N: usize>(&self, path: &str, entries: [&str; N], slots: &[Slot]) -> Stages<N> {
        let (shader, layout) = (self.gpu.engine_shader(path, &[]), self.gpu.layout(path, slots));
        let groups = [&self.jobs, &self.reading, &self.writing, &layout];
        Stages { pipelines: entries.map(|entry| self.gpu.kernel(&shader, entry, &groups)), layout }
    }

    pub(super) fn scan(&self) -> &ComputePipeline {
        self.scan.get_or_init(|| {
            let layout = self.gpu.sparse_pipeline_layout(&[Some(&self.jobs), None, Some(&self.writing)]);
            self.gpu.kernel_in(&self.gpu.engine_shader("engine/sim/scan.wgsl", &[]), "finish_tick", Some(&layout))
        })
    }

    pub(super) fn events(&self) -> &Stages<3> {
        self.events.get_or_init(|| self.stages("engine/sim/events.wgsl", ["mark", "rank", "gather"], &[Slot::Write]))
    }

    pub(super) fn trails(&self) -> &Stages<2> {
        self.trails.get_or_init(|| self.stages("engine/sim/trails.wgsl", ["release", "append"], &[Slot::Write; 2]))
    }

    /// Each byte is the top of the next state of a xorshift generator, as the format fixes it.
    pub(super) fn noise(&self) -> &wgpu::TextureView {
        self.noise.get_or_init(|| {
            let next = |&state: &u32| {
                let state = state ^ state << 13;
                let state = state ^ state >> 17;
                Some(state ^ state << 5)
            };
            let states = std::iter::successors(Some(0x6D2B_79F5), next).skip(1);
            let bytes: Vec<_> = states.map(|state| (state >> 24) as u8).take(64 * 64 * 4).collect();
            self.gpu.image("noise", UVec2::splat(64), 1, TextureFormat::Rgba8Unorm, &bytes)
        })
    }

    /// The texture that effects read as `scene_depth`. The stage is drawn into it before they tick.
    pub fn scene_depth(&self) -> &wgpu::TextureView {
        let make = || {
            self.gpu.texture(
                "scene depth",
                SCENE_DEPTH_SIZE,
                TextureFormat::Depth32Float,
                TextureUsages::RENDER_ATTACHMENT,
            )
        };
        self.scene_depth.get_or_init(make)
    }
}
