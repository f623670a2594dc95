//! Keeps what drawing needs from one frame to the next, and plans each frame.

use std::sync::Arc;

use glam::UVec2;
use wgpu::{BindGroup, BindingResource, BufferUsages, LoadOp, TextureUsages, TextureView};

use super::{
    DrawStyle, Frame, FrameDesc, Population, TargetFormats, Targets,
    arrange::{Arranger, Selection, Usage},
    desc::FrameParams,
    frame::FrameGroups,
    gather::{Gatherer, Side},
    lights::{GpuLights, MAX_PARTICLE_LIGHTS, PointLight},
    marks::Marks,
    painter::{Painters, PaintersCache},
    plan::{DrawJob, Plan},
    splat::{Sums, largest_splat},
    view::{BoundView, GpuView},
    work::work_limit,
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    engine::gpu::{BLOCK, Batch, Gpu, JobTable, PassTargets, Recorder},
};

pub struct ParticleRenderer {
    pub(super) gpu: Gpu,
    pub(super) cache: Arc<PaintersCache>,
    table: JobTable<DrawJob>,
    pub(super) arranger: Arranger,
    pub(super) gatherer: Gatherer,
    largest_splat: u32,
    /// The indices of one instance of quads: of four vertices each, and of six.
    pub(super) shared_corner_indices: wgpu::Buffer,
    pub(super) separate_corner_indices: wgpu::Buffer,
    pub(super) view: BoundView,
    pub(super) sun: BoundView,
    pub(super) lights: wgpu::Buffer,
    /// The GPU writes the particles' lights here, from where they are copied to `lights`.
    pub(super) particle_lights: wgpu::Buffer,
    pub(super) particle_lights_group: BindGroup,
    shadow_sampler: wgpu::Sampler,
    /// One texel at the far plane, which is bound where the host has no depth or shadow map to read.
    empty_depth: Option<TextureView>,
    /// The bindings of the last frame's targets, and the views that they were made for.
    bound: Option<([Option<TextureView>; 3], FrameGroups)>,
    pub(super) sums: Option<Sums>,
    /// Made when a frame first needs it.
    pub(super) marks: Option<Marks>,
}

/// Whether a shader can read a depth texture.
fn can_sample(depth: &TextureView) -> bool {
    depth.texture().usage().contains(TextureUsages::TEXTURE_BINDING) && depth.texture().sample_count() == 1
}

fn size_of_target(view: &TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

/// Refuses targets that the pipelines were not built for, which wgpu would only report when the host submits.
fn check_targets(targets: &Targets<'_>, formats: &TargetFormats) -> Outcome<()> {
    let (color, depths) = (targets.color.texture(), std::iter::once(targets.depth).chain(targets.scratch_depth));
    let fits = |depth: &TextureView| {
        let depth = depth.texture();
        depth.format() == formats.depth && depth.size() == color.size() && depth.sample_count() == formats.sample_count
    };
    let is_color_right = color.format().remove_srgb_suffix() == formats.color.remove_srgb_suffix();
    if is_color_right && color.sample_count() == formats.sample_count && depths.into_iter().all(fits) {
        return Ok(());
    }
    let expected = format!(
        "a {:?} and a {:?} texture of one size, with {} sample(s)",
        formats.color, formats.depth, formats.sample_count
    );
    let hint = "make the targets and the engine's `TargetFormats` agree";
    Err(Diagnostic::new(Code::HostInvalid, "the targets are not those that the engine was made for", expected, hint))
}

impl ParticleRenderer {
    /// It builds no pipeline.
    pub fn new(gpu: &Gpu, cache: &Arc<PaintersCache>) -> Self {
        let layouts = &cache.shared.layouts;
        let shared: Vec<_> =
            (0..BLOCK as u16).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner)).collect();
        let separate: Vec<_> = (0..BLOCK as u16 * 6).collect();
        let particle_lights = gpu.storage("particle lights", (MAX_PARTICLE_LIGHTS * size_of::<PointLight>()) as u64);
        let edge = crate::source::Sampler::smooth(wgpu::AddressMode::ClampToEdge);
        Self {
            gpu: gpu.clone(),
            cache: Arc::clone(cache),
            table: JobTable::new(gpu, &layouts.jobs),
            arranger: Arranger::new(gpu, layouts),
            gatherer: Gatherer::new(gpu, &layouts.jobs),
            largest_splat: largest_splat(gpu),
            shared_corner_indices: gpu.filled("quad indices", &shared, BufferUsages::INDEX),
            separate_corner_indices: gpu.filled("quad indices", &separate, BufferUsages::INDEX),
            view: BoundView::new(gpu, &layouts.frame, "view"),
            sun: BoundView::new(gpu, &layouts.frame, "sun's view"),
            lights: gpu.uniform::<GpuLights>("lights"),
            particle_lights_group: gpu.bind_buffers(&layouts.glowing, &[&particle_lights]),
            particle_lights,
            shadow_sampler: gpu.sampler(edge, Some(layouts.formats.depth_convention.nearer_or_equal())),
            empty_depth: None,
            bound: None,
            sums: None,
            marks: None,
        }
    }

    /// Plans a frame, and records the passes that choose and sort its particles.
    pub fn begin<'a>(
        &'a mut self,
        recorder: &mut Recorder<'_>,
        population: Population<'a>,
        painters: &'a mut Painters,
        desc: FrameDesc<'a>,
    ) -> Outcome<Frame<'a>> {
        let (formats, size) = (self.cache.shared.layouts.formats, size_of_target(desc.targets.color));
        check_targets(&desc.targets, &formats)?;
        let params = FrameParams { population, desc, view: GpuView::new(&desc.view, size, formats.depth_convention)? };
        for (own, pool) in painters.0.iter_mut().zip(&population.simulation.pools) {
            for (at, painter) in own.iter_mut().enumerate() {
                if let Some(painter) = painter {
                    painter.bind(recorder, pool, at, &params);
                }
            }
        }
        if matches!(desc.style, DrawStyle::Dots(_) | DrawStyle::Arrows(_)) && self.marks.is_none() {
            self.marks = Some(Marks::new(&self.gpu, &self.cache.shared.layouts));
        }
        let plan = Plan::new(&params, painters, desc.style == DrawStyle::Shaded && self.prepare_sums(&desc.targets)?);
        self.gatherer.prepare(recorder, &self.cache.shared, &plan.copies);
        for key in plan.items.iter().map(|item| item.brush).filter(|key| key.side == Side::Gathered) {
            if let Some(painter) = &mut painters.0[key.pool][key.renderer] {
                painter.bind_gathered(&self.gpu, &self.gatherer.gathered.buffer);
            }
        }

        let shadow_pixels = desc.lights.shadow.map_or(0, |shadow| size_of_target(shadow.map).element_product());
        let worst_cost = plan.items.iter().map(|item| {
            f64::from(item.most.min(item.groups * BLOCK)) * item.cost.at_most(size.element_product(), shadow_pixels)
        });
        // A frame can be split only for a host that can wait to learn what it costs.
        let may_be_heavy = self.gpu.can_flush() && worst_cost.sum::<f64>() > work_limit();
        let draw_limit = if may_be_heavy { work_limit() / (plan.runs.len() + 1) as f64 } else { f64::INFINITY };
        let mut usage = Usage::default();
        let selections = (0..=plan.runs.len()).map(|number| {
            let items: Vec<_> = plan.items.iter().enumerate().filter(|(_, item)| item.selection == number).collect();
            Selection::new(&items, self.largest_splat, draw_limit, &mut self.table, &mut usage)
        });
        let selections = selections.collect();
        let glows = plan.glows.iter().zip(0..).map(|(item, light)| {
            let batch = self.table.add_jobs(0, [(item.job, 1)]);
            (item.brush, self.table.add_batch(Batch { arguments: [light, 0, 0, 0, 0, 0, 0], ..batch }))
        });
        let glows: Vec<_> = glows.collect();
        let table = self.table.upload(recorder);
        let scratch = self.arranger.reserve(&usage)?;

        let sun =
            params.view.with_light(desc.lights.shadow.map_or(glam::Mat4::IDENTITY, |shadow| shadow.clip_from_world));
        recorder.write(&[
            (&self.view.buffer, bytemuck::bytes_of(&params.view)),
            (&self.sun.buffer, bytemuck::bytes_of(&sun)),
            (&self.lights, bytemuck::bytes_of(&desc.lights.packed(glows.len()))),
        ]);
        let groups = self.bind_targets(recorder, &desc);
        let frame = Frame {
            renderer: self,
            painters,
            params,
            plan,
            selections,
            glows,
            table,
            scratch,
            groups,
            may_be_heavy,
            measured: None,
            meter: Default::default(),
        };
        frame.select(recorder).map(|()| frame)
    }

    /// Makes the sums into which tiny sprites are splatted, and says whether these targets allow that.
    fn prepare_sums(&mut self, targets: &Targets<'_>) -> Outcome<bool> {
        let is_writable = targets.color.texture().usage().contains(TextureUsages::STORAGE_BINDING);
        let composite = self.cache.shared.composite().filter(|_| is_writable && can_sample(targets.depth));
        let Some(composite) = composite else { return Ok(false) };
        if !self.sums.as_mut().is_some_and(|sums| sums.rebind(&self.gpu, targets.color)) {
            self.sums = None;
            self.sums = self.gpu.attempt(|| Sums::new(&self.gpu, composite, targets.color))?;
        }
        Ok(self.sums.is_some())
    }

    fn bind_targets(&mut self, recorder: &mut Recorder<'_>, desc: &FrameDesc<'_>) -> FrameGroups {
        let (Targets { depth, scratch_depth, .. }, shadow_map) = (desc.targets, desc.lights.shadow.map(|own| own.map));
        let views = [Some(depth), scratch_depth, shadow_map].map(Option::<&_>::cloned);
        if let Some((_, groups)) = self.bound.as_ref().filter(|(known, _)| *known == views) {
            return groups.clone();
        }
        let (gpu, layouts) = (&self.gpu, &self.cache.shared.layouts);
        let empty = self.empty_depth.get_or_insert_with(|| {
            let empty = gpu.texture(
                "empty depth",
                UVec2::ONE,
                wgpu::TextureFormat::Depth32Float,
                TextureUsages::RENDER_ATTACHMENT,
            );
            let depth_load = Some(LoadOp::Clear(layouts.formats.depth_convention.far()));
            recorder.render(
                "clear",
                PassTargets { colors: &[], color_load: LoadOp::Load, depth: &empty, depth_load },
                |_| {},
            );
            empty
        });
        let reading = |depth: Option<&TextureView>| {
            let depth_only =
                wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() };
            let depth = depth.filter(|depth| can_sample(depth)).map(|depth| depth.texture().create_view(&depth_only));
            let resources = [
                self.view.buffer.as_entire_binding(),
                self.lights.as_entire_binding(),
                BindingResource::TextureView(shadow_map.unwrap_or(empty)),
                BindingResource::Sampler(&self.shadow_sampler),
                BindingResource::TextureView(depth.as_ref().unwrap_or(empty)),
            ];
            gpu.bind(&layouts.frame.full, resources)
        };
        let groups = FrameGroups {
            reading_depth: reading(Some(depth)),
            // A pass cannot read the texture that it writes.
            writing_depth: reading(scratch_depth.map(|_| depth)),
            reading_written_depth: reading(scratch_depth.or(Some(depth))),
        };
        self.bound = Some((views, groups.clone()));
        groups
    }
}
