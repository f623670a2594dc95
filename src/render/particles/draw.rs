//! Records the particle passes of one frame.

use std::{ops::Range, sync::Arc};

use wgpu::{BindGroup, ComputePass, ComputePipeline, LoadOp, RenderPass, RenderPipeline, TextureView};

use super::{
    arrange::{Arranger, Draw, Groups, Selection, Usage},
    gather::{GATHERED, Gatherer},
    painter::{Painter, Painters, PaintersCache},
    plan::{Brush, DrawJob, Layer, Plan},
    splat::{Sums, composite_kernel, largest_splat},
    technique::Technique,
};
use crate::{
    diagnostic::Outcome,
    gpu::{BLOCK, Batch, Dispatch, Gpu, JobTable, Recorder},
    render::{
        Sight,
        frame::FrameLayouts,
        stage::{Lamp, Lights, MAX_GLOWS},
        targets::Targets,
    },
};

/// What drawing particles keeps from frame to frame.
pub struct Particles {
    gpu: Gpu,
    cache: Arc<PaintersCache>,
    table: JobTable<DrawJob>,
    arranger: Arranger,
    /// Made when a frame first needs it.
    gatherer: Option<Gatherer>,
    composite: Option<ComputePipeline>,
    largest_splat: u32,
    /// The indices of one instance of quads: of four vertices each, and then of six.
    quads: [wgpu::Buffer; 2],
    lamps: wgpu::Buffer,
    glowing: BindGroup,
}

impl Particles {
    pub fn new(gpu: &Gpu, cache: &Arc<PaintersCache>) -> Self {
        let layouts = &cache.layouts;
        let quads: Vec<_> =
            (0..BLOCK as u16).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner)).collect();
        let unshared: Vec<_> = (0..BLOCK as u16 * 6).collect();
        let lamps = gpu.storage("particle lamps", (MAX_GLOWS * size_of::<Lamp>()) as u64);
        Self {
            gpu: gpu.clone(),
            cache: Arc::clone(cache),
            table: JobTable::new(gpu, &layouts.jobs),
            arranger: Arranger::new(gpu, layouts),
            gatherer: None,
            composite: composite_kernel(gpu, layouts),
            largest_splat: largest_splat(gpu),
            quads: [quads, unshared].map(|indices| gpu.filled("quad indices", &indices, wgpu::BufferUsages::INDEX)),
            glowing: gpu.bind_buffers(&layouts.glowing, &[&lamps]),
            lamps,
        }
    }

    /// The sums for a size of picture, where the device can splat.
    pub fn sums(&self, targets: &Targets) -> Option<Sums> {
        Sums::new(&self.gpu, self.composite.as_ref()?, targets)
    }

    fn gather(&mut self, plan: &Plan, painters: &mut Painters, sight: &Sight<'_>) {
        if plan.copies.is_empty() {
            if let Some(gatherer) = &mut self.gatherer {
                gatherer.rest();
            }
            return;
        }
        let gatherer = self.gatherer.get_or_insert_with(|| Gatherer::new(&self.gpu, &self.cache.layouts.jobs));
        gatherer.prepare(&self.gpu, &plan.copies, sight.simulation);
        for brush in plan.items.iter().map(|item| item.brush).filter(|brush| brush.side == GATHERED) {
            if let Some(painter) = &mut painters.0[brush.pool][brush.renderer] {
                painter.bind_gathered(&self.gpu, &gatherer.gathered.buffer);
            }
        }
    }

    /// Plans a frame and uploads its jobs.
    pub fn begin<'a>(
        &'a mut self,
        sight: &Sight<'_>,
        painters: &'a mut Painters,
        sums: Option<&'a Sums>,
    ) -> Outcome<Drawing<'a>> {
        for (own, pool) in painters.0.iter_mut().zip(&sight.simulation.pools) {
            for (at, painter) in own.iter_mut().enumerate() {
                if let Some(painter) = painter {
                    painter.bind(&self.cache, pool, at, sight);
                }
            }
        }
        let plan = Plan::new(sight, painters, sums.is_some());
        self.gather(&plan, painters, sight);
        let mut usage = Usage::default();
        let selections = (0..=plan.runs.len()).map(|number| {
            let items: Vec<_> = plan.items.iter().enumerate().filter(|(_, item)| item.selection == number).collect();
            Selection::new(&items, self.largest_splat, &mut self.table, &mut usage)
        });
        let selections = selections.collect();
        let glows = plan.glows.iter().zip(0..).map(|(item, lamp)| {
            let batch = self.table.add_jobs(0, [(item.job, 1)]);
            (item.brush, self.table.add_batch(Batch { arguments: [lamp, 0, 0, 0, 0, 0, 0], ..batch }))
        });
        let glows = glows.collect();
        let table = self.table.upload(&self.gpu);
        let groups = self.arranger.reserve(&usage)?;
        Ok(Drawing { shared: self, painters, sums, plan, selections, glows, table, groups })
    }
}

impl PaintersCache {
    pub(in crate::render) fn frame_layouts(&self) -> &FrameLayouts {
        &self.layouts.frame
    }
}

/// The particles of one frame, ready to be recorded pass by pass.
pub struct Drawing<'a> {
    shared: &'a Particles,
    painters: &'a Painters,
    sums: Option<&'a Sums>,
    plan: Plan,
    /// That of all that is only rasterised, and then one for each splatted run.
    selections: Vec<Selection>,
    glows: Vec<(Brush, Dispatch)>,
    table: BindGroup,
    groups: Groups,
}

impl Drawing<'_> {
    fn painter(&self, brush: Brush) -> &Painter {
        self.painters.get(brush.pool, brush.renderer)
    }

    fn layer(&self, layer: Layer) -> Range<usize> {
        let items = &self.plan.items;
        items.partition_point(|item| item.layer < layer)..items.partition_point(|item| item.layer <= layer)
    }

    pub fn glow_count(&self) -> usize {
        self.glows.len()
    }

    pub fn has_opaque_meshes(&self) -> bool {
        !self.layer(Layer::GBuffer).is_empty()
    }

    pub fn casts_shadows(&self) -> bool {
        self.plan.items.iter().any(|item| self.painter(item.brush).technique.shadow.is_some())
    }

    fn dispatch(
        &self,
        pass: &mut ComputePass<'_>,
        batches: &[(Brush, Dispatch)],
        kernel: impl Fn(&Technique) -> Option<&ComputePipeline>,
    ) {
        for &(brush, dispatch) in batches {
            let painter = self.painter(brush);
            if let Some(pipeline) = kernel(&painter.technique) {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(1, painter.group(brush.side), &[]);
                dispatch.run(pass, &self.table);
            }
        }
    }

    /// Selects and sorts all that is only rasterised. `view` is the frame's bare group.
    pub fn select(&self, recorder: &mut Recorder<'_>, view: &BindGroup) {
        if let Some(gatherer) = &self.shared.gatherer {
            gatherer.record(recorder);
        }
        let (selection, arranger) = (&self.selections[0], &self.shared.arranger);
        if selection.draws.is_empty() {
            return;
        }
        recorder.compute("select", |pass| {
            pass.set_bind_group(2, &self.groups.selecting, &[]);
            pass.set_bind_group(3, view, &[]);
            self.dispatch(pass, &selection.selects, |technique| Some(&technique.select));
            arranger.arrange(pass, selection, &self.table, &self.groups);
        });
        if selection.sorts() {
            recorder.compute("sort", |pass| arranger.sort(pass, selection, &self.table, &self.groups));
        }
    }

    /// Adds the lamps that particles make to `lights`.
    pub fn gather_glows(&self, recorder: &mut Recorder<'_>, lights: &wgpu::Buffer) {
        if self.glows.is_empty() {
            return;
        }
        recorder.compute("particle lights", |pass| {
            pass.set_bind_group(2, &self.shared.glowing, &[]);
            self.dispatch(pass, &self.glows, |technique| technique.glow.as_ref());
        });
        let lamps = &self.shared.lamps;
        recorder.encoder.copy_buffer_to_buffer(lamps, 0, lights, size_of::<Lights>() as u64, lamps.size());
    }

    fn draw(
        &self,
        pass: &mut RenderPass<'_>,
        items: Range<usize>,
        frame: &BindGroup,
        pipeline: impl Fn(&Technique) -> Option<&RenderPipeline>,
    ) {
        let mut draws: Vec<&Draw> = self
            .selections
            .iter()
            .flat_map(|selection| &selection.draws)
            .filter(|draw| items.contains(&draw.item))
            .collect();
        draws.sort_by_key(|draw| draw.item);
        pass.set_bind_group(2, &self.groups.drawing, &[]);
        pass.set_bind_group(3, frame, &[]);
        for draw in draws {
            let painter = self.painter(draw.brush);
            let Some(pipeline) = pipeline(&painter.technique) else { continue };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.table, &[draw.batch.offset]);
            pass.set_bind_group(1, painter.group(draw.brush.side), &[]);
            match painter.mesh() {
                Some(mesh) => mesh.bind(pass),
                None => {
                    let indices = &self.shared.quads[usize::from(painter.technique.has_own_shader)];
                    pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
                }
            }
            pass.draw_indexed_indirect(&self.shared.arranger.records.buffer, draw.offset);
        }
    }

    pub fn draw_shadows(&self, pass: &mut RenderPass<'_>, sun: &BindGroup) {
        self.draw(pass, 0..self.plan.items.len(), sun, |technique| technique.shadow.as_ref());
    }

    /// Counts the layers, or the edges, of all that is drawn. Nothing may be planned to be splatted.
    pub fn draw_counted(&self, pass: &mut RenderPass<'_>, frame: &BindGroup, only_edges: bool) {
        self.draw(pass, 0..self.plan.items.len(), frame, |technique| {
            Some(technique.counting.pipeline(&self.shared.gpu, only_edges))
        });
    }

    pub fn draw_gbuffer(&self, pass: &mut RenderPass<'_>, view: &BindGroup) {
        self.draw(pass, self.layer(Layer::GBuffer), view, |technique| Some(&technique.draw));
    }

    /// Draws all but the opaque meshes over `targets.hdr`. `frames` are those of the lighting.
    pub fn draw_forward(&self, recorder: &mut Recorder<'_>, targets: &Targets, frames: &[BindGroup; 2]) {
        let rasterise = |recorder: &mut Recorder<'_>, items: Range<usize>, depth: (&TextureView, _), frame| {
            if !items.is_empty() {
                recorder.render("particles", (&[&targets.hdr], LoadOp::Load), depth, |pass| {
                    self.draw(pass, items, frame, |technique| Some(&technique.draw))
                });
            }
        };
        let (mut depth, mut frame) = (&targets.stage_depth, &frames[0]);
        if !self.layer(Layer::Cutout).is_empty() {
            recorder.copy(depth, &targets.depth);
            rasterise(recorder, self.layer(Layer::Cutout), (&targets.depth, Some(LoadOp::Load)), frame);
            (depth, frame) = (&targets.depth, &frames[1]);
        }
        let Range { mut start, end } = self.layer(Layer::Blended);
        for (run, selection) in self.plan.runs.iter().zip(&self.selections[1..]) {
            rasterise(recorder, start..run.start, (depth, None), frame);
            self.splat(recorder, selection, frame);
            // What was too large to splat is drawn with all that follows.
            start = run.start;
        }
        rasterise(recorder, start..end, (depth, None), frame);
    }

    fn splat(&self, recorder: &mut Recorder<'_>, selection: &Selection, frame: &BindGroup) {
        let (Some(sums), arranger) = (self.sums, &self.shared.arranger) else { return };
        let buffers = [&arranger.index.buffer, &arranger.keys.buffer, &sums.totals, &sums.touched];
        let splatting = recorder.gpu.bind_buffers(&self.shared.cache.layouts.splatting, &buffers);
        sums.begin(&mut recorder.encoder);
        recorder.compute("splat", |pass| {
            pass.set_bind_group(2, &splatting, &[]);
            pass.set_bind_group(3, frame, &[]);
            self.dispatch(pass, &selection.selects, |technique| technique.splat.as_ref());
            sums.composite(pass, selection, &self.table, &self.groups);
        });
    }
}
