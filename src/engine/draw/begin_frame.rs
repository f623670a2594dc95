//! Begins a frame: checks the host's targets, plans the draws, uploads their data, and records culling and sorting.

use glam::{Mat4, UVec2};
use wgpu::TextureView;

use super::{
    arguments::LightArguments,
    desc::{DrawStyle, FrameDesc, FrameParams, Population, Targets},
    frame::{Frame, ItemDispatch},
    gpu_renderer::GpuRenderers,
    item::{DrawItem, DrawPath, ParticleBuffer},
    markers::MarkerRenderer,
    occlusion::{occluder_bytes, split_into_triangles},
    pipeline::TargetFormats,
    plan::Plan,
    renderer::{ParticleRenderer, can_sample},
    selection::Selection,
    tile_passes::TilePasses,
    tile_plan::{Pacing, TilePlan},
    view::GpuView,
    work::work_limit,
};
use crate::{
    effect::diagnostic::{Code, Diagnostic, Result},
    engine::gpu::{BLOCK_SIZE, Recorder},
};

impl ParticleRenderer {
    /// Plans a frame, and records the passes that select and sort its particles.
    pub fn begin<'a>(
        &'a mut self,
        recorder: &mut Recorder<'_>,
        population: Population<'a>,
        renderers: &'a mut GpuRenderers,
        desc: FrameDesc<'a>,
    ) -> Result<Frame<'a>> {
        let formats = self.cache.shared.layouts.formats;
        let size = target_size(desc.targets.color);
        check_targets(&desc.targets, &formats)?;
        let view = GpuView::new(&desc.view, size, formats.depth_convention)?.with_map_pass(self.map_pass);
        let params = FrameParams { population, desc, view };
        for (pool_renderers, pool) in renderers.0.iter_mut().zip(&population.simulation.pools) {
            for (index, renderer) in pool_renderers.iter_mut().enumerate() {
                if let Some(renderer) = renderer {
                    renderer.bind(recorder, pool, index, &params);
                }
            }
        }
        if matches!(desc.style, DrawStyle::Dots(_) | DrawStyle::Arrows(_)) && self.markers.is_none() {
            self.markers = Some(MarkerRenderer::new(&self.gpu, &self.cache.shared.layouts));
        }
        let may_use_compute = desc.style == DrawStyle::Shaded && can_sample(desc.targets.depth);
        let tuning = self.gpu.tuning;
        let mut plan = Plan::new(&params, renderers, may_use_compute, &tuning);
        if desc.style == DrawStyle::Shaded && occluder_bytes(size) <= self.gpu.max_buffer_size() {
            split_into_triangles(&mut plan.items, renderers, tuning.min_culled_meshes);
        }
        let uses_compute = plan.items.iter().any(|item| item.path != DrawPath::Raster);
        if uses_compute {
            self.prepare_accumulation(desc.targets.color)?;
        }
        if desc.style == DrawStyle::Shaded {
            self.prepare_overlay(&plan.items, size)?;
        }
        self.gatherer.prepare(recorder, &self.cache.shared, &plan.copies);
        for key in plan.items.iter().map(|item| item.batch_key).filter(|key| key.buffer == ParticleBuffer::Gathered) {
            if let Some(renderer) = &mut renderers.0[key.pool][key.renderer] {
                renderer.bind_gathered(&self.gpu, &self.gatherer.gathered.buffer);
            }
        }

        let shadow_pixels = desc.lights.shadow.map_or(0, |shadow| target_size(shadow.map).element_product());
        let worst_costs = plan.items.iter().map(|item| {
            let particles = item.max_particles.min(item.workgroups * BLOCK_SIZE);
            f64::from(particles) * item.cost.worst_case(size.element_product(), shadow_pixels)
        });
        // A frame can be split only for a host that can wait for the GPU to report the frame's cost.
        let may_be_heavy = self.gpu.can_flush() && worst_costs.sum::<f64>() > work_limit();
        // The tiles and the rasteriser count their work separately, so each may take its share of a submission.
        let path_count = [true, false]
            .into_iter()
            .filter(|&tiled| plan.items.iter().any(|item| (item.path == DrawPath::Tiles) == tiled))
            .count();
        let cost_limit = if may_be_heavy { work_limit() / path_count as f64 } else { f64::INFINITY };
        let selection = Selection::new(&plan.items, &tuning, cost_limit, &mut self.table);
        let tiles = self.accumulation.as_ref().filter(|_| uses_compute).map(|accumulation| {
            TilePlan::new(
                &self.gpu,
                &plan.items,
                &selection,
                accumulation,
                Pacing::GiveUpAt(cost_limit),
                &mut self.table,
                &mut self.bins,
            )
        });
        let light_dispatches = plan.light_items.iter().zip(0..).map(|(item, light_index)| {
            let batch = self.table.add_jobs(0, [(item.job, 1)]).with_arguments(LightArguments { light_index });
            ItemDispatch { batch_key: item.batch_key, dispatch: self.table.add_batch(batch) }
        });
        let light_dispatches: Vec<_> = light_dispatches.collect();
        let distortion_dispatches = plan.farthest_distortions.iter().map(|item| {
            let batch = self.table.add_jobs(0, [(item.job, item.workgroups)]);
            ItemDispatch { batch_key: item.batch_key, dispatch: self.table.add_batch(batch) }
        });
        let distortion_dispatches = distortion_dispatches.collect();
        let table = self.table.upload(recorder);
        let occluder_bytes = if plan.items.iter().any(DrawItem::has_triangle_slots) { occluder_bytes(size) } else { 0 };
        let scratch = self.draw_lists.reserve(&selection.usage, occluder_bytes)?;
        let tiles = tiles.map(|tiles| TilePasses::new(self, tiles, &table, &self.bins.buffer));
        if let Some(tiles) = &tiles {
            self.tile_groups = Some(tiles.groups().clone());
        }

        let shadow_from_world = desc.lights.shadow.map_or(Mat4::IDENTITY, |shadow| shadow.clip_from_world);
        recorder.write_if_changed(
            &mut self.last_uniforms,
            &[
                (&self.view.buffer, bytemuck::bytes_of(&params.view)),
                (&self.shadow_view.buffer, bytemuck::bytes_of(&params.view.for_shadow_pass(shadow_from_world))),
                (&self.lights, bytemuck::bytes_of(&desc.lights.pack(light_dispatches.len()))),
            ],
        );
        let groups = self.bind_targets(recorder, &desc);
        let frame = Frame {
            renderer: self,
            gpu_renderers: renderers,
            params,
            plan,
            selection,
            tiles,
            light_dispatches,
            distortion_dispatches,
            table,
            scratch,
            groups,
            may_be_heavy,
            measured: None,
            meter: Default::default(),
        };
        frame.record_compute_passes(recorder)?;
        Ok(frame)
    }
}

fn target_size(view: &TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

/// Refuses targets that the pipelines were not built for. wgpu would report that only when the host submits.
fn check_targets(targets: &Targets<'_>, formats: &TargetFormats) -> Result<()> {
    let color = targets.color.texture();
    let is_depth_valid = |depth: &TextureView| {
        let depth = depth.texture();
        depth.format() == formats.depth && depth.size() == color.size() && depth.sample_count() == formats.sample_count
    };
    let is_color_valid = color.format().remove_srgb_suffix() == formats.color.remove_srgb_suffix()
        && color.sample_count() == formats.sample_count;
    if is_color_valid && is_depth_valid(targets.depth) && targets.scratch_depth.is_none_or(is_depth_valid) {
        return Ok(());
    }
    let expected = format!(
        "a {:?} and a {:?} texture of one size, with {} sample(s)",
        formats.color, formats.depth, formats.sample_count
    );
    let hint = "make the targets and the engine's `TargetFormats` agree";
    Err(Diagnostic::new(Code::HostInvalid, "the targets are not those that the engine was made for", expected, hint))
}
