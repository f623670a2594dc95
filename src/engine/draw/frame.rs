//! Records the particle passes of one frame.

use std::ops::Range;

use wgpu::{BindGroup, Color, ComputePass, ComputePipeline, LoadOp, RenderPass, RenderPipeline};

use super::{
    DrawStyle, PointLight,
    arrange::{Arranger, Draw, Groups, Select, Selection},
    desc::FrameParams,
    painter::{Painter, Painters},
    plan::{Brush, Layer, Plan},
    renderer::ParticleRenderer,
    technique::Technique,
    work::{DrawSlice, MeasuredDraw, WorkMeter},
};
use crate::{
    diagnostic::Outcome,
    engine::Error,
    engine::gpu::{Dispatch, PassTargets, Recorder},
};

/// The particles of one frame, chosen and sorted, for a host that puts their passes between its own.
///
/// Call [`Frame::draw_shadows`] and [`Frame::draw_gbuffer`] where the host has such passes, then light
/// the scene, and then call [`Frame::draw`].
pub struct Frame<'a> {
    pub(super) renderer: &'a ParticleRenderer,
    pub(super) painters: &'a Painters,
    pub(super) params: FrameParams<'a>,
    pub(super) plan: Plan,
    /// The first lists all that is only rasterised. The others list one splatted run each.
    pub(super) selections: Vec<Selection>,
    pub(super) glows: Vec<(Brush, Dispatch)>,
    pub(super) table: BindGroup,
    pub(super) scratch: Groups,
    pub(super) groups: FrameGroups,
    /// Whether its particles could cost more than one submission may, if they were large enough on screen.
    pub(super) may_be_heavy: bool,
    /// For each draw of each selection, once the frame is known to be heavy.
    pub(super) measured: Option<Vec<Vec<MeasuredDraw>>>,
    pub(super) meter: WorkMeter,
}

/// The view, the lights and the shadow map, with each of the depth textures that a pass may read.
#[derive(Clone)]
pub(super) struct FrameGroups {
    /// For a frame in which no particle writes depth.
    pub reading_depth: BindGroup,
    /// For the pass in which opaque particles write it, and for the passes after that.
    pub writing_depth: BindGroup,
    pub reading_written_depth: BindGroup,
}

/// One draw call. Without a slice, it takes the arguments that the GPU has written.
struct DrawCall<'a> {
    draw: &'a Draw,
    pipeline: &'a RenderPipeline,
    slice: Option<DrawSlice>,
}

impl Frame<'_> {
    fn painter(&self, brush: Brush) -> &Painter {
        self.painters.get(brush.pool, brush.renderer)
    }

    fn layer(&self, layer: Layer) -> Range<usize> {
        let items = &self.plan.items;
        items.partition_point(|item| item.layer < layer)..items.partition_point(|item| item.layer <= layer)
    }

    /// How many point lights the particles give off.
    pub fn light_count(&self) -> usize {
        self.glows.len()
    }

    /// A uniform buffer with the host's lights and, after its point lights, those of the particles.
    /// `Lights` in `shaders/engine/draw/light.wgsl` is its layout. It is the same buffer in every frame.
    pub fn lights(&self) -> &wgpu::Buffer {
        &self.renderer.lights
    }

    /// Whether [`Frame::draw_gbuffer`] has any particles to draw.
    pub fn has_gbuffer_meshes(&self) -> bool {
        !self.layer(Layer::GBuffer).is_empty()
    }

    /// Whether [`Frame::draw_shadows`] has any particles to draw.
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

    /// A host that has given a [`SubmitAndWait`](crate::SubmitAndWait) must call this after the frame's last pass.
    /// If it returns true, the particles were too heavy for one submission and have been left out. The host
    /// then records the same passes once more, which draws them in as many submissions as they need.
    pub fn must_be_redrawn(&mut self, recorder: &mut Recorder<'_>) -> Result<bool, Error> {
        let arranger = &self.renderer.arranger;
        if !self.may_be_heavy || self.measured.is_some() || !arranger.is_too_heavy(recorder, &self.selections)? {
            return Ok(false);
        }
        let measured = self.selections.iter().map(|selection| arranger.measure(recorder, selection));
        self.measured = Some(measured.collect::<Outcome<_>>()?);
        self.meter = WorkMeter::default();
        self.select(recorder)?;
        Ok(true)
    }

    /// Records all that comes before drawing.
    pub(super) fn select(&self, recorder: &mut Recorder<'_>) -> Outcome<()> {
        self.renderer.gatherer.record(recorder, &self.renderer.cache.shared);
        self.select_rasterised(recorder)?;
        self.gather_lights(recorder);
        Ok(())
    }

    /// Selects and sorts all that is only rasterised.
    fn select_rasterised(&self, recorder: &mut Recorder<'_>) -> Outcome<()> {
        let (selection, shared, view) = (&self.selections[0], &self.renderer.cache.shared, &self.renderer.view.group);
        if selection.draws.is_empty() {
            return Ok(());
        }
        self.meter.record(
            recorder,
            &selection.selects,
            |select| select.cost,
            |recorder, piece| {
                recorder.compute("select", |pass| {
                    pass.set_bind_group(2, &self.scratch.selecting, &[]);
                    pass.set_bind_group(3, view, &[]);
                    self.dispatch(pass, batches(piece.steps), |technique| Some(&technique.select));
                    if piece.is_last {
                        Arranger::arrange(shared, pass, selection, &self.table, &self.scratch);
                    }
                });
            },
        )?;
        if selection.sort_passes.is_empty() {
            return Ok(());
        }
        self.meter.record(recorder, &selection.sort_passes, Selection::sort_pass_cost, |recorder, piece| {
            recorder.compute("sort", |pass| Arranger::sort(shared, pass, piece.steps, &self.table, &self.scratch));
        })
    }

    /// Adds the lights that particles give off to the host's.
    fn gather_lights(&self, recorder: &mut Recorder<'_>) {
        if self.glows.is_empty() {
            return;
        }
        recorder.compute("particle lights", |pass| {
            pass.set_bind_group(2, &self.renderer.particle_lights_group, &[]);
            self.dispatch(pass, self.glows.iter().copied(), |technique| technique.glow.as_ref());
        });
        let (offset, bytes) =
            (self.params.desc.lights.particle_lights_offset(), self.glows.len() * size_of::<PointLight>());
        recorder.encoder.copy_buffer_to_buffer(
            &self.renderer.particle_lights,
            0,
            &self.renderer.lights,
            offset,
            bytes as u64,
        );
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
        name: &str,
        target: PassTargets<'_>,
        calls: &[DrawCall<'_>],
        frame: &BindGroup,
        mut draw_after: impl FnMut(&mut RenderPass<'_>),
    ) -> Outcome<()> {
        let cost = |call: &DrawCall<'_>| call.slice.as_ref().map_or(0.0, |slice| slice.cost);
        self.meter.record(recorder, calls, cost, |recorder, piece| {
            recorder.render(name, piece.targets(target), |pass| {
                pass.set_bind_group(2, &self.scratch.drawing, &[]);
                pass.set_bind_group(3, frame, &[]);
                piece.steps.iter().for_each(|call| self.draw_call(pass, call));
                if piece.is_last {
                    draw_after(pass);
                }
            });
        })
    }

    fn draw_call(&self, pass: &mut RenderPass<'_>, DrawCall { draw, pipeline, slice }: &DrawCall<'_>) {
        let painter = self.painter(draw.brush);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.table, &[draw.batch.offset]);
        pass.set_bind_group(1, painter.group(draw.brush.side), &[]);
        match painter.mesh() {
            Some(mesh) => mesh.bind(pass),
            None => {
                let indices = match painter.technique.has_own_shader {
                    true => &self.renderer.separate_corner_indices,
                    false => &self.renderer.shared_corner_indices,
                };
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
            }
        }
        match slice {
            Some(slice) => pass.draw_indexed(slice.indices.clone(), 0, slice.instances.clone()),
            None => pass.draw_indexed_indirect(&self.renderer.arranger.records.buffer, draw.offset),
        }
    }

    /// Draws the particles that cast shadows into the sun's shadow map, if the frame's lights have one.
    /// `draw_host` can add the host's own casters to the same pass.
    pub fn draw_shadows(
        &self,
        recorder: &mut Recorder<'_>,
        load: LoadOp<f32>,
        draw_host: impl FnMut(&mut RenderPass<'_>),
    ) -> Result<(), Error> {
        let Some(shadow) = self.params.desc.lights.shadow else { return Ok(()) };
        let target = PassTargets { colors: &[], color_load: LoadOp::Load, depth: shadow.map, depth_load: Some(load) };
        let calls = self.calls(0..self.plan.items.len(), |technique| technique.shadow.as_ref());
        Ok(self.rasterise(recorder, "shadows", target, &calls, &self.renderer.sun.group, draw_host)?)
    }

    /// Draws the opaque meshes into targets with the formats of [`GBUFFER`](crate::GBUFFER).
    /// `draw_host` can add the host's own geometry to the same pass.
    pub fn draw_gbuffer(
        &self,
        recorder: &mut Recorder<'_>,
        target: PassTargets<'_>,
        draw_host: impl FnMut(&mut RenderPass<'_>),
    ) -> Result<(), Error> {
        let calls = self.calls(self.layer(Layer::GBuffer), |technique| Some(&technique.draw));
        Ok(self.rasterise(recorder, "G-buffer", target, &calls, &self.renderer.view.group, draw_host)?)
    }

    /// Draws all that is not in the G-buffer over the colour target, in the frame's style.
    pub fn draw(&self, recorder: &mut Recorder<'_>) -> Result<(), Error> {
        let targets = self.params.desc.targets;
        let loaded =
            PassTargets { colors: &[targets.color], color_load: LoadOp::Load, depth: targets.depth, depth_load: None };
        let cleared = PassTargets { color_load: LoadOp::Clear(Color::TRANSPARENT), ..loaded };
        match self.params.desc.style {
            DrawStyle::Shaded => self.draw_shaded(recorder, loaded)?,
            style @ (DrawStyle::Overdraw | DrawStyle::Wireframe) => {
                let calls = self.calls(0..self.plan.items.len(), |technique| {
                    Some(technique.counting.pipeline(&self.renderer.gpu, style == DrawStyle::Wireframe))
                });
                self.rasterise(recorder, "particles", cleared, &calls, &self.groups.reading_depth, |_| {})?;
            }
            style @ (DrawStyle::Dots(coloring) | DrawStyle::Arrows(coloring)) => {
                let ParticleRenderer { marks, view, .. } = self.renderer;
                let (marks, as_arrows) =
                    (marks.as_ref().expect("it was built for this style"), matches!(style, DrawStyle::Arrows(_)));
                let target = self.with_writable_depth(recorder, cleared);
                marks.draw(recorder, target, &view.group, &self.params.population, coloring, as_arrows)?;
            }
        }
        Ok(())
    }

    /// The same targets for a pass that writes depth: to a copy, if the host wants its own depth left alone.
    fn with_writable_depth<'t>(&'t self, recorder: &mut Recorder<'_>, target: PassTargets<'t>) -> PassTargets<'t> {
        let scratch = self.params.desc.targets.scratch_depth.inspect(|scratch| recorder.copy(target.depth, scratch));
        PassTargets { depth: scratch.unwrap_or(target.depth), depth_load: Some(LoadOp::Load), ..target }
    }

    fn draw_shaded<'t>(&'t self, recorder: &mut Recorder<'_>, mut target: PassTargets<'t>) -> Outcome<()> {
        let draw_items = |recorder: &mut Recorder<'_>, items: Range<usize>, target, frame| {
            if items.is_empty() {
                return Ok(());
            }
            let calls = self.calls(items, |technique| Some(&technique.draw));
            self.rasterise(recorder, "particles", target, &calls, frame, |_| {})
        };
        let mut frame = &self.groups.reading_depth;
        if !self.layer(Layer::Cutout).is_empty() {
            let writing = self.with_writable_depth(recorder, target);
            draw_items(recorder, self.layer(Layer::Cutout), writing, &self.groups.writing_depth)?;
            (target.depth, frame) = (writing.depth, &self.groups.reading_written_depth);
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
        let (Some(sums), arranger) = (&self.renderer.sums, &self.renderer.arranger) else { return Ok(()) };
        let buffers = [&arranger.index.buffer, &arranger.keys.buffer, &sums.totals, &sums.touched];
        let splatting = recorder.gpu.bind_buffers(&self.renderer.cache.shared.layouts.splatting, &buffers);
        sums.begin(recorder.encoder);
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
                        sums.composite(pass, selection, &self.table, &self.scratch);
                    }
                });
            },
        )
    }
}

fn batches(selects: &[Select]) -> impl Iterator<Item = (Brush, Dispatch)> {
    selects.iter().map(|select| (select.brush, select.dispatch))
}
