//! Records the particle passes of one frame.

use std::{ops::Range, sync::Arc};

use wgpu::{BindGroup, Color, ComputePass, ComputePipeline, LoadOp, RenderPass, RenderPipeline, TextureView};

use super::{
    arrange::{Arranger, Draw, Groups, Select, Selection, Usage},
    gather::{GATHERED, Gatherer},
    painter::{Painter, Painters, PaintersCache},
    plan::{Brush, DrawJob, Layer, Plan},
    splat::{Sums, composite_kernel, largest_splat},
    technique::Technique,
    work::{DrawSlice, MeasuredDraw, WorkMeter, work_limit},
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
        let worst_cost = plan.items.iter().map(|item| {
            f64::from(item.most.min(item.groups * BLOCK)) * item.cost.at_most(sight.size.element_product())
        });
        let may_be_heavy = worst_cost.sum::<f64>() > work_limit();
        let draw_limit = if may_be_heavy { work_limit() / (plan.runs.len() + 1) as f64 } else { f64::INFINITY };
        let mut usage = Usage::default();
        let selections = (0..=plan.runs.len()).map(|number| {
            let items: Vec<_> = plan.items.iter().enumerate().filter(|(_, item)| item.selection == number).collect();
            Selection::new(&items, self.largest_splat, draw_limit, &mut self.table, &mut usage)
        });
        let selections = selections.collect();
        let glows = plan.glows.iter().zip(0..).map(|(item, lamp)| {
            let batch = self.table.add_jobs(0, [(item.job, 1)]);
            (item.brush, self.table.add_batch(Batch { arguments: [lamp, 0, 0, 0, 0, 0, 0], ..batch }))
        });
        let glows = glows.collect();
        let table = self.table.upload(&self.gpu);
        let groups = self.arranger.reserve(&usage)?;
        Ok(Drawing {
            shared: self,
            painters,
            sums,
            plan,
            selections,
            glows,
            table,
            groups,
            may_be_heavy,
            measured: None,
            meter: WorkMeter::default(),
        })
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
    /// Whether its particles could cost more than one submission may, if they were large enough on screen.
    may_be_heavy: bool,
    /// For each draw of each selection, once the frame is known to be heavy.
    measured: Option<Vec<Vec<MeasuredDraw>>>,
    meter: WorkMeter,
}

/// What a render pass draws into, and what it starts with there.
#[derive(Clone, Copy)]
pub struct Attachments<'a> {
    pub name: &'a str,
    pub colors: &'a [&'a TextureView],
    pub color_load: LoadOp<Color>,
    pub depth: &'a TextureView,
    /// With `None`, depth is only tested.
    pub depth_load: Option<LoadOp<f32>>,
}

impl Attachments<'_> {
    /// Records one piece of the pass. All but the first go on from what is there.
    pub fn render(self, recorder: &mut Recorder<'_>, is_first: bool, record: impl FnOnce(&mut RenderPass<'_>)) {
        let (color_load, depth_load) = match is_first {
            true => (self.color_load, self.depth_load),
            false => (LoadOp::Load, self.depth_load.map(|_| LoadOp::Load)),
        };
        recorder.render(self.name, (self.colors, color_load), (self.depth, depth_load), record);
    }
}

/// One draw call. Without a slice, it takes the arguments that the GPU has written.
struct DrawCall<'a> {
    draw: &'a Draw,
    pipeline: &'a RenderPipeline,
    slice: Option<DrawSlice>,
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
        batches: impl Iterator<Item = (Brush, Dispatch)>,
        kernel: impl Fn(&Technique) -> Option<&ComputePipeline>,
    ) {
        for (brush, dispatch) in batches {
            let painter = self.painter(brush);
            if let Some(pipeline) = kernel(&painter.technique) {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(1, painter.group(brush.side), &[]);
                dispatch.run(pass, &self.table);
            }
        }
    }

    /// Waits for a submitted frame if it may have been too heavy, and says whether it was. Its particles are then
    /// missing, and it must be recorded again, which draws them in as many submissions as they need.
    pub fn must_be_redrawn(&mut self) -> Outcome<bool> {
        let arranger = &self.shared.arranger;
        if !self.may_be_heavy || self.measured.is_some() || !arranger.is_too_heavy(&self.selections)? {
            return Ok(false);
        }
        self.measured =
            Some(self.selections.iter().map(|selection| arranger.measure(selection)).collect::<Outcome<_>>()?);
        self.meter = WorkMeter::default();
        Ok(true)
    }

    /// Selects and sorts all that is only rasterised. `view` is the frame's bare group.
    pub fn select(&self, recorder: &mut Recorder<'_>, view: &BindGroup) -> Outcome<()> {
        if let Some(gatherer) = &self.shared.gatherer {
            gatherer.record(recorder);
        }
        let (selection, arranger) = (&self.selections[0], &self.shared.arranger);
        if selection.draws.is_empty() {
            return Ok(());
        }
        self.meter.record(
            recorder,
            &selection.selects,
            |select| select.cost,
            |recorder, piece| {
                recorder.compute("select", |pass| {
                    pass.set_bind_group(2, &self.groups.selecting, &[]);
                    pass.set_bind_group(3, view, &[]);
                    self.dispatch(pass, batches(piece.steps), |technique| Some(&technique.select));
                    if piece.is_last {
                        arranger.arrange(pass, selection, &self.table, &self.groups);
                    }
                });
            },
        )?;
        if selection.sort_passes.is_empty() {
            return Ok(());
        }
        self.meter.record(recorder, &selection.sort_passes, Selection::sort_pass_cost, |recorder, piece| {
            recorder.compute("sort", |pass| arranger.sort(pass, piece.steps, &self.table, &self.groups));
        })
    }

    /// Adds the lamps that particles make to `lights`.
    pub fn gather_glows(&self, recorder: &mut Recorder<'_>, lights: &wgpu::Buffer) {
        if self.glows.is_empty() {
            return;
        }
        recorder.compute("particle lights", |pass| {
            pass.set_bind_group(2, &self.shared.glowing, &[]);
            self.dispatch(pass, self.glows.iter().copied(), |technique| technique.glow.as_ref());
        });
        let lamps = &self.shared.lamps;
        recorder.encoder.copy_buffer_to_buffer(lamps, 0, lights, size_of::<Lights>() as u64, lamps.size());
    }

    /// The calls that draw some items, in order. Items for which there is no `pipeline` are left out.
    fn calls(
        &self,
        items: Range<usize>,
        pipeline: impl Fn(&Technique) -> Option<&RenderPipeline>,
    ) -> Vec<DrawCall<'_>> {
        let mut calls = Vec::new();
        for (selection_number, selection) in self.selections.iter().enumerate() {
            for (number, draw) in selection.draws.iter().enumerate().filter(|(_, draw)| items.contains(&draw.item)) {
                let Some(pipeline) = pipeline(&self.painter(draw.brush).technique) else { continue };
                match &self.measured {
                    None => calls.push(DrawCall { draw, pipeline, slice: None }),
                    Some(measured) => {
                        let slices = measured[selection_number][number].slices(self.plan.items[draw.item].geometry);
                        calls.extend(slices.into_iter().map(|slice| DrawCall { draw, pipeline, slice: Some(slice) }));
                    }
                }
            }
        }
        calls.sort_by_key(|call| call.draw.item);
        calls
    }

    /// Records `calls` as one render pass or, if they are heavy, as several. `draw_after` ends the last of them.
    fn rasterise(
        &self,
        recorder: &mut Recorder<'_>,
        target: Attachments<'_>,
        calls: &[DrawCall<'_>],
        frame: &BindGroup,
        mut draw_after: impl FnMut(&mut RenderPass<'_>),
    ) -> Outcome<()> {
        let cost = |call: &DrawCall<'_>| call.slice.as_ref().map_or(0.0, |slice| slice.cost);
        self.meter.record(recorder, calls, cost, |recorder, piece| {
            target.render(recorder, piece.is_first, |pass| {
                pass.set_bind_group(2, &self.groups.drawing, &[]);
                pass.set_bind_group(3, frame, &[]);
                piece.steps.iter().for_each(|call| self.draw(pass, call));
                if piece.is_last {
                    draw_after(pass);
                }
            });
        })
    }

    fn draw(&self, pass: &mut RenderPass<'_>, DrawCall { draw, pipeline, slice }: &DrawCall<'_>) {
        let painter = self.painter(draw.brush);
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
        match slice {
            Some(slice) => pass.draw_indexed(slice.indices.clone(), 0, slice.instances.clone()),
            None => pass.draw_indexed_indirect(&self.shared.arranger.records.buffer, draw.offset),
        }
    }

    /// Draws the particles that cast shadows, and then the stage.
    pub fn draw_shadows(
        &self,
        recorder: &mut Recorder<'_>,
        target: Attachments<'_>,
        sun: &BindGroup,
        draw_stage: impl FnMut(&mut RenderPass<'_>),
    ) -> Outcome<()> {
        let calls = self.calls(0..self.plan.items.len(), |technique| technique.shadow.as_ref());
        self.rasterise(recorder, target, &calls, sun, draw_stage)
    }

    /// Counts the layers, or the edges, of all that is drawn. Nothing may be planned to be splatted.
    pub fn draw_counted(
        &self,
        recorder: &mut Recorder<'_>,
        target: Attachments<'_>,
        frame: &BindGroup,
        only_edges: bool,
    ) -> Outcome<()> {
        let calls = self.calls(0..self.plan.items.len(), |technique| {
            Some(technique.counting.pipeline(&self.shared.gpu, only_edges))
        });
        self.rasterise(recorder, target, &calls, frame, |_| {})
    }

    /// Draws the opaque meshes, and then the stage.
    pub fn draw_gbuffer(
        &self,
        recorder: &mut Recorder<'_>,
        target: Attachments<'_>,
        view: &BindGroup,
        draw_stage: impl FnMut(&mut RenderPass<'_>),
    ) -> Outcome<()> {
        let calls = self.calls(self.layer(Layer::GBuffer), |technique| Some(&technique.draw));
        self.rasterise(recorder, target, &calls, view, draw_stage)
    }

    /// Draws all but the opaque meshes over `targets.hdr`. `frames` are those of the lighting.
    pub fn draw_forward(&self, recorder: &mut Recorder<'_>, targets: &Targets, frames: &[BindGroup; 2]) -> Outcome<()> {
        let draw_items = |recorder: &mut Recorder<'_>, items: Range<usize>, target, frame| match items.is_empty() {
            true => Ok(()),
            false => {
                self.rasterise(recorder, target, &self.calls(items, |technique| Some(&technique.draw)), frame, |_| {})
            }
        };
        let colors = &[&targets.hdr];
        let mut target = Attachments {
            name: "particles",
            colors,
            color_load: LoadOp::Load,
            depth: &targets.stage_depth,
            depth_load: None,
        };
        let mut frame = &frames[0];
        if !self.layer(Layer::Cutout).is_empty() {
            recorder.copy(target.depth, &targets.depth);
            target.depth = &targets.depth;
            draw_items(
                recorder,
                self.layer(Layer::Cutout),
                Attachments { depth_load: Some(LoadOp::Load), ..target },
                frame,
            )?;
            frame = &frames[1];
        }
        let Range { mut start, end } = self.layer(Layer::Blended);
        for (run, selection) in self.plan.runs.iter().zip(&self.selections[1..]) {
            draw_items(recorder, start..run.start, target, frame)?;
            self.splat(recorder, selection, frame)?;
            // What was too large to splat is drawn with all that follows.
            start = run.start;
        }
        draw_items(recorder, start..end, target, frame)
    }

    fn splat(&self, recorder: &mut Recorder<'_>, selection: &Selection, frame: &BindGroup) -> Outcome<()> {
        let (Some(sums), arranger) = (self.sums, &self.shared.arranger) else { return Ok(()) };
        let buffers = [&arranger.index.buffer, &arranger.keys.buffer, &sums.totals, &sums.touched];
        let splatting = recorder.gpu.bind_buffers(&self.shared.cache.layouts.splatting, &buffers);
        sums.begin(&mut recorder.encoder);
        self.meter.record(
            recorder,
            &selection.selects,
            |select| select.cost,
            |recorder, piece| {
                recorder.compute("splat", |pass| {
                    pass.set_bind_group(2, &splatting, &[]);
                    pass.set_bind_group(3, frame, &[]);
                    self.dispatch(pass, batches(piece.steps), |technique| technique.splat.as_ref());
                    if piece.is_last {
                        sums.composite(pass, selection, &self.table, &self.groups);
                    }
                });
            },
        )
    }
}

fn batches(selects: &[Select]) -> impl Iterator<Item = (Brush, Dispatch)> {
    selects.iter().map(|select| (select.brush, select.dispatch))
}
