//! Records the passes that draw one frame of particles.

use std::ops::Range;

use wgpu::{BindGroup, Color, LoadOp, RenderPass, RenderPipeline, TextureView};

use super::{
    accumulation::AccumulationBuffer,
    desc::{DrawStyle, FrameParams},
    draw_list::ScratchGroups,
    gpu_renderer::{GpuRenderer, GpuRenderers},
    item::{BatchKey, DrawPath, Layer},
    overlay::Overlay,
    plan::Plan,
    renderer::{FrameGroups, ParticleRenderer},
    renderer_pipelines::RendererPipelines,
    selection::{Draw, RECORD_BYTES, Selection},
    tile_passes::TilePasses,
    work::{DrawSlice, MeasuredDraw, WorkMeter},
};
use crate::{
    effect::diagnostic::Result,
    engine::{
        Error,
        gpu::{Dispatch, PassTargets, Recorder},
    },
};

/// One frame's particles, selected and sorted, for a host that records their passes between its own.
///
/// Call [`Frame::draw_shadows`], [`Frame::draw_gbuffer`] and [`Frame::draw_decals`] where the host has such passes, then
/// light the scene, and then call [`Frame::draw`].
pub struct Frame<'a> {
    pub(super) renderer: &'a ParticleRenderer,
    pub(super) gpu_renderers: &'a GpuRenderers,
    pub(super) params: FrameParams<'a>,
    pub(super) plan: Plan,
    pub(super) selection: Selection,
    /// This is `None` if the rasteriser draws everything.
    pub(super) tiles: Option<TilePasses>,
    pub(super) light_dispatches: Vec<ItemDispatch>,
    /// The dispatches that find the depth of the farthest distortion.
    pub(super) distortion_dispatches: Vec<ItemDispatch>,
    pub(super) table: BindGroup,
    pub(super) scratch: ScratchGroups,
    pub(super) groups: FrameGroups,
    /// Whether the particles could cost more than one submission allows, if they were large enough on screen.
    pub(super) may_be_heavy: bool,
    /// The measured cost of each draw. It is set once the frame has turned out to be too heavy.
    pub(super) measured: Option<Vec<MeasuredDraw>>,
    pub(super) meter: WorkMeter,
}

/// A dispatch over the particles of one draw item.
pub(super) struct ItemDispatch {
    pub batch_key: BatchKey,
    pub dispatch: Dispatch,
}

/// One draw call. If it has no slice, it is an indirect draw with the arguments that the GPU has written.
struct DrawCall<'a> {
    draw: &'a Draw,
    pipeline: &'a RenderPipeline,
    slice: Option<DrawSlice>,
}

impl Frame<'_> {
    pub(super) fn gpu_renderer(&self, batch_key: BatchKey) -> &GpuRenderer {
        self.gpu_renderers.get(batch_key)
    }

    /// Returns the range of the plan's items that are in a layer.
    fn layer(&self, layer: Layer) -> Range<usize> {
        let items = &self.plan.items;
        items.partition_point(|item| item.layer < layer)..items.partition_point(|item| item.layer <= layer)
    }

    /// Returns the number of point lights that the particles give off.
    pub fn light_count(&self) -> usize {
        self.light_dispatches.len()
    }

    /// Returns the uniform buffer that holds the host's lights, with the particles' point lights after the host's. Its
    /// layout is `Lights` in `shaders/engine/draw/light.wgsl`. Every frame returns the same buffer.
    pub fn lights(&self) -> &wgpu::Buffer {
        &self.renderer.lights
    }

    /// Returns the uniform buffer that holds the frame's camera as a [`GpuView`](crate::GpuView), for the host's own
    /// shaders. Every frame returns the same buffer.
    pub fn view(&self) -> &wgpu::Buffer {
        &self.renderer.view.buffer
    }

    /// Returns a buffer like [`Frame::view`], in which `clip_from_world` is that of the sun's shadow map.
    pub fn shadow_view(&self) -> &wgpu::Buffer {
        &self.renderer.shadow_view.buffer
    }

    /// Whether [`Frame::draw_gbuffer`] has any particles to draw.
    pub fn has_gbuffer_meshes(&self) -> bool {
        !self.layer(Layer::GBuffer).is_empty()
    }

    /// Whether [`Frame::draw_shadows`] has any particles to draw.
    pub fn casts_shadows(&self) -> bool {
        self.plan.items.iter().any(|item| self.gpu_renderer(item.batch_key).pipelines.shadow.is_some())
    }

    /// A host that has given a [`SubmitAndWait`](crate::SubmitAndWait) must call this after the frame's last pass.
    /// If it returns true, the particles were too heavy for one submission and have been left out. The host
    /// then records the same passes once more, which draws them in as many submissions as they need.
    pub fn must_be_redrawn(&mut self, recorder: &mut Recorder<'_>) -> Result<bool, Error> {
        let draw_lists = &self.renderer.draw_lists;
        if !self.may_be_heavy || self.measured.is_some() {
            return Ok(false);
        }
        let has_draws = !self.selection.draws.is_empty();
        let counters = [
            has_draws.then(|| draw_lists.too_heavy_flag()),
            self.tiles.as_ref().and(self.renderer.accumulation.as_ref()).map(AccumulationBuffer::work_counter),
        ];
        let words = recorder.read_now(&Vec::from_iter(counters.into_iter().flatten()))?;
        let have_tiles_given_up = self.tiles.as_ref().is_some_and(|tiles| tiles.is_over_limit(words[words.len() - 1]));
        if !(have_tiles_given_up || has_draws && words[0] == 1) {
            return Ok(false);
        }
        self.measured = Some(if has_draws { draw_lists.measure(recorder, &self.selection)? } else { Vec::new() });
        self.tiles = self.tiles.as_ref().map(|tiles| tiles.paced(recorder, self)).transpose()?;
        self.meter = WorkMeter::default();
        self.record_compute_passes(recorder)?;
        Ok(true)
    }

    /// Returns the draw calls for a range of the plan's items, in drawing order. An item for which `pipeline` returns
    /// `None` is left out.
    fn calls(
        &self,
        items: Range<usize>,
        pipeline: impl Fn(&RendererPipelines) -> Option<&RenderPipeline>,
    ) -> Vec<DrawCall<'_>> {
        let mut calls = Vec::new();
        for (index, draw) in
            self.selection.draws.iter().enumerate().filter(|(_, draw)| items.contains(&draw.first_item))
        {
            let item = &self.plan.items[draw.first_item];
            let pipelines = &self.gpu_renderer(draw.batch_key).pipelines;
            let pipeline = pipeline(pipelines)
                .map(|whole| pipelines.draw_triangles.as_ref().filter(|_| item.has_triangle_slots()).unwrap_or(whole));
            let Some(pipeline) = pipeline.filter(|_| item.path != DrawPath::Tiles) else { continue };
            match &self.measured {
                None => calls.push(DrawCall { draw, pipeline, slice: None }),
                Some(measured) => {
                    let slices = measured[index].slices(item.geometry);
                    calls.extend(slices.into_iter().map(|slice| DrawCall { draw, pipeline, slice: Some(slice) }));
                }
            }
        }
        calls
    }

    /// Records `calls` as one render pass, or as several if they are too heavy for one submission. `draw_after` is
    /// called at the end of the last pass.
    fn rasterise(
        &self,
        recorder: &mut Recorder<'_>,
        name: &str,
        target: PassTargets<'_>,
        calls: &[DrawCall<'_>],
        frame_group: &BindGroup,
        mut draw_after: impl FnMut(&mut RenderPass<'_>),
    ) -> Result<()> {
        let cost = |call: &DrawCall<'_>| call.slice.as_ref().map_or(0.0, |slice| slice.cost);
        self.meter.record(recorder, calls, cost, |recorder, chunk| {
            recorder.render(name, chunk.targets(target), |pass| {
                pass.set_bind_group(2, &self.scratch.draw, &[]);
                pass.set_bind_group(3, frame_group, &[]);
                chunk.steps.iter().for_each(|call| self.draw_call(pass, call));
                if chunk.is_last {
                    draw_after(pass);
                }
            });
        })
    }

    fn draw_call(&self, pass: &mut RenderPass<'_>, DrawCall { draw, pipeline, slice }: &DrawCall<'_>) {
        let gpu_renderer = self.gpu_renderer(draw.batch_key);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.table, &[draw.batch.offset]);
        pass.set_bind_group(1, gpu_renderer.group(draw.batch_key.buffer), &[]);
        let has_triangle_slots = self.plan.items[draw.first_item].has_triangle_slots();
        match gpu_renderer.mesh().filter(|_| !has_triangle_slots) {
            Some(mesh) => mesh.bind(pass),
            None => {
                let indices = match gpu_renderer.pipelines.has_custom_shader || has_triangle_slots {
                    true => &self.renderer.separate_corner_indices,
                    false => &self.renderer.shared_corner_indices,
                };
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
            }
        }
        match slice {
            Some(slice) => pass.draw_indexed(slice.indices.clone(), 0, slice.instances.clone()),
            None => pass
                .draw_indexed_indirect(&self.renderer.draw_lists.records.buffer, u64::from(draw.record) * RECORD_BYTES),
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
        let calls = self.calls(0..self.plan.items.len(), |pipelines| pipelines.shadow.as_ref());
        Ok(self.rasterise(recorder, "shadows", target, &calls, &self.renderer.shadow_view.group, draw_host)?)
    }

    /// Draws the opaque meshes into targets with the formats of [`GBUFFER`](crate::GBUFFER).
    /// `draw_host` can add the host's own geometry to the same pass.
    pub fn draw_gbuffer(
        &self,
        recorder: &mut Recorder<'_>,
        target: PassTargets<'_>,
        draw_host: impl FnMut(&mut RenderPass<'_>),
    ) -> Result<(), Error> {
        let calls = self.calls(self.layer(Layer::GBuffer), |pipelines| Some(&pipelines.draw));
        Ok(self.rasterise(recorder, "G-buffer", target, &calls, &self.renderer.view.group, draw_host)?)
    }

    /// Draws the decals that paint on what the depth target holds, for a host with a G-buffer. Returns a texture of their
    /// premultiplied colour, or `None` if there are none. The host blends that over its albedo as it lights the scene,
    /// and must do so before [`Frame::draw`], which uses the texture again.
    pub fn draw_decals(&self, recorder: &mut Recorder<'_>) -> Result<Option<&TextureView>, Error> {
        let depth = self.params.desc.targets.depth;
        let overlay = self.draw_overlay(recorder, Layer::Paint, depth, &self.groups.reading_depth)?;
        Ok(overlay.map(|overlay| &overlay.texture))
    }

    /// Empties the overlay and draws a layer into it, unless the layer is empty.
    fn draw_overlay(
        &self,
        recorder: &mut Recorder<'_>,
        layer: Layer,
        depth: &TextureView,
        frame_group: &BindGroup,
    ) -> Result<Option<&Overlay>> {
        let is_drawn = self.params.desc.style == DrawStyle::Shaded && !self.layer(layer).is_empty();
        let Some(overlay) = self.renderer.overlay.as_ref().filter(|_| is_drawn) else { return Ok(None) };
        overlay.clear(recorder, &self.renderer.cache.shared);
        let target = PassTargets { colors: &[&overlay.texture], color_load: LoadOp::Load, depth, depth_load: None };
        self.draw_layer(recorder, layer, target, frame_group, frame_group)?;
        Ok(Some(overlay))
    }

    /// Draws all particles that are not in the G-buffer over the colour target, in the frame's style.
    pub fn draw(&self, recorder: &mut Recorder<'_>) -> Result<(), Error> {
        let targets = self.params.desc.targets;
        let load_targets =
            PassTargets { colors: &[targets.color], color_load: LoadOp::Load, depth: targets.depth, depth_load: None };
        let clear_targets = PassTargets { color_load: LoadOp::Clear(Color::TRANSPARENT), ..load_targets };
        match self.params.desc.style {
            DrawStyle::Shaded => self.draw_shaded(recorder, load_targets)?,
            style @ (DrawStyle::Overdraw | DrawStyle::Wireframe) => {
                let calls = self.calls(0..self.plan.items.len(), |pipelines| {
                    Some(pipelines.overdraw.pipeline(&self.renderer.gpu, style == DrawStyle::Wireframe))
                });
                self.rasterise(recorder, "particles", clear_targets, &calls, &self.groups.reading_depth, |_| {})?;
            }
            style @ (DrawStyle::Dots(coloring) | DrawStyle::Arrows(coloring)) => {
                let ParticleRenderer { markers, view, .. } = self.renderer;
                let markers = markers.as_ref().expect("the marker renderer is created when a frame has this style");
                let as_arrows = matches!(style, DrawStyle::Arrows(_));
                let target = self.with_writable_depth(recorder, clear_targets);
                markers.draw(recorder, target, &view.group, &self.params.population, coloring, as_arrows)?;
            }
        }
        Ok(())
    }

    /// Returns `target` with depth writes allowed. If the host gave a scratch depth texture, the depth is copied there
    /// first, and the returned targets use the copy.
    fn with_writable_depth<'t>(&'t self, recorder: &mut Recorder<'_>, target: PassTargets<'t>) -> PassTargets<'t> {
        let scratch = self.params.desc.targets.scratch_depth.inspect(|scratch| recorder.copy(target.depth, scratch));
        PassTargets { depth: scratch.unwrap_or(target.depth), depth_load: Some(LoadOp::Load), ..target }
    }

    /// Draws the layers that follow the host's lighting.
    fn draw_shaded<'t>(&'t self, recorder: &mut Recorder<'_>, mut target: PassTargets<'t>) -> Result<()> {
        let FrameGroups { reading_depth, writing_depth, reading_written_depth } = &self.groups;
        let mut frame_group = reading_depth;
        self.draw_layer(recorder, Layer::Decal, target, frame_group, frame_group)?;
        if !self.layer(Layer::Cutout).is_empty() {
            let writable = self.with_writable_depth(recorder, target);
            self.draw_layer(recorder, Layer::Cutout, writable, reading_depth, writing_depth)?;
            target.depth = writable.depth;
            frame_group = reading_written_depth;
        }
        self.draw_layer(recorder, Layer::BehindDistortion, target, frame_group, frame_group)?;
        if let Some(overlay) = self.draw_overlay(recorder, Layer::Distortion, target.depth, frame_group)? {
            overlay.warp(recorder, &self.renderer.cache.shared, target, frame_group);
        }
        self.draw_layer(recorder, Layer::Blended, target, frame_group, frame_group)?;
        self.tiles.iter().for_each(TilePasses::end_frame);
        Ok(())
    }

    /// Draws one layer from far to near, in compute passes and render passes by turns. The two kinds of pass each have
    /// their own bind group for the frame.
    fn draw_layer(
        &self,
        recorder: &mut Recorder<'_>,
        layer: Layer,
        target: PassTargets<'_>,
        compute_group: &BindGroup,
        raster_group: &BindGroup,
    ) -> Result<()> {
        let rasterise = |recorder: &mut Recorder<'_>, items| {
            let calls = self.calls(items, |pipelines| Some(&pipelines.draw));
            if calls.is_empty() {
                Ok(())
            } else {
                self.rasterise(recorder, "particles", target, &calls, raster_group, |_| {})
            }
        };
        let Range { mut start, end } = self.layer(layer);
        if let Some(tiles) = &self.tiles {
            for span in tiles.spans().iter().filter(|span| span.layer == layer) {
                rasterise(recorder, start..span.first_item)?;
                tiles.draw_span(recorder, self, span, target, compute_group)?;
                // The span's particles that were too large to splat are rasterised together with the items that follow.
                start = span.first_item;
            }
        }
        rasterise(recorder, start..end)
    }
}
