//! Records the compute passes that a frame starts with: gathering, culling, listing and sorting its particles, and making
//! point lights of them.

use wgpu::{ComputePass, ComputePipeline};

use super::{
    draw_list::DrawListBuilder, frame::Frame, item::BatchKey, lights::PointLight, occlusion::occluder_bytes,
    selection::Selection, view::GpuView,
};
use crate::{
    effect::diagnostic::Result,
    engine::gpu::{Dispatch, Recorder},
};

impl Frame<'_> {
    /// Records the compute passes that must run before any particle is drawn.
    pub(super) fn record_compute_passes(&self, recorder: &mut Recorder<'_>) -> Result<()> {
        self.renderer.gatherer.record(recorder, &self.renderer.cache.shared);
        self.find_distortion_depth(recorder);
        self.select(recorder)?;
        self.compute_particle_lights(recorder);
        Ok(())
    }

    /// Writes the depth of the farthest distortion into the view. The buffer of the particles' lights holds it meanwhile,
    /// because those are made later.
    fn find_distortion_depth(&self, recorder: &mut Recorder<'_>) {
        if self.distortion_dispatches.is_empty() {
            return;
        }
        let (scratch, view) = (&self.renderer.particle_lights, &self.renderer.view);
        recorder.encoder.clear_buffer(scratch, 0, Some(4));
        recorder.compute("distortion depth", |pass| {
            pass.set_bind_group(2, &self.renderer.particle_lights_group, &[]);
            pass.set_bind_group(3, &view.group, &[]);
            for item in &self.distortion_dispatches {
                if let Some(kernel) = &self.gpu_renderer(item.batch_key).pipelines.find_farthest {
                    self.dispatch(pass, item.batch_key, item.dispatch, kernel);
                }
            }
        });
        recorder.encoder.copy_buffer_to_buffer(scratch, 0, &view.buffer, GpuView::DISTORTION_DEPTH_OFFSET, 4);
    }

    /// Selects, lists and sorts the particles of the items that are on the draw list.
    fn select(&self, recorder: &mut Recorder<'_>) -> Result<()> {
        let selection = &self.selection;
        let shared = &self.renderer.cache.shared;
        if selection.draws.is_empty() {
            return Ok(());
        }
        self.write_occluders(recorder)?;
        self.meter.record(
            recorder,
            &selection.select_dispatches,
            |select| select.cost,
            |recorder, chunk| {
                recorder.compute("select", |pass| {
                    pass.set_bind_group(3, &self.renderer.view.group, &[]);
                    for select in chunk.steps {
                        let (kernel, scratch) = match select.selects_triangles {
                            true => (&shared.occlusion().select_triangles, &self.scratch.select_triangles),
                            false => (&self.gpu_renderer(select.batch_key).pipelines.select, &self.scratch.select),
                        };
                        pass.set_bind_group(2, scratch, &[]);
                        self.dispatch(pass, select.batch_key, select.dispatch, kernel);
                    }
                    if chunk.is_last {
                        DrawListBuilder::build(shared, pass, selection, &self.table, &self.scratch);
                    }
                });
            },
        )?;
        if selection.sort_passes.is_empty() {
            return Ok(());
        }
        self.meter.record(recorder, &selection.sort_passes, Selection::sort_pass_cost, |recorder, chunk| {
            recorder
                .compute("sort", |pass| DrawListBuilder::sort(shared, pass, chunk.steps, &self.table, &self.scratch));
        })
    }

    /// Fills the depth buffer against which the triangles of meshes are then tested one by one.
    fn write_occluders(&self, recorder: &mut Recorder<'_>) -> Result<()> {
        let selects: Vec<_> =
            self.selection.select_dispatches.iter().filter(|select| select.selects_triangles).collect();
        if selects.is_empty() {
            return Ok(());
        }
        recorder.encoder.clear_buffer(
            &self.renderer.draw_lists.occluders.buffer,
            0,
            Some(occluder_bytes(self.params.view.size.as_uvec2())),
        );
        let kernel = &self.renderer.cache.shared.occlusion().write_occluders;
        self.meter.record(
            recorder,
            &selects,
            |select| select.cost,
            |recorder, chunk| {
                recorder.compute("select", |pass| {
                    pass.set_bind_group(2, &self.scratch.select_triangles, &[]);
                    pass.set_bind_group(3, &self.renderer.view.group, &[]);
                    chunk
                        .steps
                        .iter()
                        .for_each(|select| self.dispatch(pass, select.batch_key, select.dispatch, kernel));
                });
            },
        )
    }

    /// Computes the point lights that particles give off, and appends them to the host's.
    fn compute_particle_lights(&self, recorder: &mut Recorder<'_>) {
        if self.light_dispatches.is_empty() {
            return;
        }
        recorder.compute("particle lights", |pass| {
            pass.set_bind_group(2, &self.renderer.particle_lights_group, &[]);
            for light in &self.light_dispatches {
                if let Some(kernel) = &self.gpu_renderer(light.batch_key).pipelines.light {
                    self.dispatch(pass, light.batch_key, light.dispatch, kernel);
                }
            }
        });
        let offset = self.params.desc.lights.particle_lights_offset();
        let bytes = self.light_dispatches.len() * size_of::<PointLight>();
        recorder.encoder.copy_buffer_to_buffer(
            &self.renderer.particle_lights,
            0,
            &self.renderer.lights,
            offset,
            bytes as u64,
        );
    }

    /// Runs a kernel over the particles of a batch key.
    fn dispatch(&self, pass: &mut ComputePass<'_>, batch_key: BatchKey, dispatch: Dispatch, kernel: &ComputePipeline) {
        pass.set_pipeline(kernel);
        pass.set_bind_group(1, self.gpu_renderer(batch_key).group(batch_key.buffer), &[]);
        dispatch.run(pass, &self.table);
    }
}
