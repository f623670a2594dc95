//! The compute dispatches that make up one tick, and the order in which they run.

use super::{kernels::Kernels, leaps::LaterTick, pool::Pool};
use crate::engine::{gpu::Dispatch, runtime::Intent};

/// The dispatches of one tick, sorted into phases. Dispatches in one phase do not depend on each other.
#[derive(Default)]
pub(super) struct Phases {
    /// Sums the areas of the surfaces that have moved. The levels of one surface's table follow each other.
    pub sum_areas: Vec<Step>,
    /// Spawns and updates the particles.
    pub tick: Vec<Step>,
    /// Ranks the survivors and updates the counters.
    pub scan: Vec<Step>,
    /// Copies the records that particles send to the game into their logs.
    pub collect_gpu_events: Vec<Step>,
    /// Measures how far along its ribbon each newborn lies.
    pub measure_ribbons: Vec<Step>,
    /// Flags the particles that have raised each event.
    pub mark_events: Vec<Step>,
    /// Ranks the flagged particles.
    pub rank_events: Vec<Step>,
    /// Copies the events into their queues.
    pub gather_events: Vec<Step>,
    /// Frees the trail rows of particles that are no longer drawn.
    pub release_trails: Vec<Step>,
    /// Appends the new positions to the trail histories.
    pub append_trails: Vec<Step>,
}

impl Phases {
    /// Returns the phases in the order in which they must run.
    pub fn into_ordered(self) -> impl Iterator<Item = Vec<Step>> {
        let Self {
            sum_areas,
            tick,
            scan,
            collect_gpu_events,
            measure_ribbons,
            mark_events,
            rank_events,
            gather_events,
            release_trails,
            append_trails,
        } = self;
        [
            sum_areas,
            tick,
            scan,
            collect_gpu_events,
            measure_ribbons,
            mark_events,
            rank_events,
            gather_events,
            release_trails,
            append_trails,
        ]
        .into_iter()
    }
}

/// Selects the job table that a dispatch binds as group 0.
#[derive(Clone, Copy)]
pub(super) enum JobKind {
    Tick,
    Link,
    Trail,
}

/// One compute dispatch, with its pipeline and bind groups.
pub(super) struct Step {
    pub pipeline: wgpu::ComputePipeline,
    pub job_kind: JobKind,
    pub dispatch: Dispatch,
    /// Group 1, the pool buffer that is read.
    pub read_group: Option<wgpu::BindGroup>,
    /// Group 2, the pool buffer that is written and the segment states.
    pub write_group: wgpu::BindGroup,
    /// Group 3, the resources that only this kernel uses.
    pub kernel_group: Option<wgpu::BindGroup>,
    /// The estimated operations of the effect author's code. The engine's own kernels are negligible and count as 0.
    pub cost: u64,
}

impl Step {
    /// Sets the pipeline and every bind group except that of the job table.
    pub fn bind(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        if let Some(group) = &self.read_group {
            pass.set_bind_group(1, group, &[]);
        }
        pass.set_bind_group(2, &self.write_group, &[]);
        if let Some(group) = &self.kernel_group {
            pass.set_bind_group(3, group, &[]);
        }
    }
}

/// An intent, and the index of the pool segment that it applies to.
#[derive(Clone, Copy)]
pub(super) struct SegmentIntent<'a> {
    pub intent: &'a Intent,
    pub segment: usize,
    /// The following ticks of the segment that the same dispatch runs, if the intent begins a leap.
    pub later_ticks: &'a [LaterTick<'a>],
}

/// The segments of one pool that are ticked by the same dispatches.
#[derive(Clone, Copy)]
pub(super) struct TickBatch<'a> {
    pub kernels: &'a Kernels,
    pub pool: &'a Pool,
    /// The ping-pong buffer that holds the segments after the tick.
    pub buffer_index: usize,
    pub intents: &'a [SegmentIntent<'a>],
}

impl TickBatch<'_> {
    /// Builds a step that can write the buffer with the tick's results, and read the pool's other buffer.
    pub fn writing_step(
        self,
        pipeline: &wgpu::ComputePipeline,
        job_kind: JobKind,
        dispatch: Dispatch,
        kernel_group: &wgpu::BindGroup,
    ) -> Step {
        Step {
            pipeline: pipeline.clone(),
            job_kind,
            dispatch,
            read_group: Some(self.pool.read_groups[1 - self.buffer_index].clone()),
            write_group: self.pool.write_groups[self.buffer_index].clone(),
            kernel_group: Some(kernel_group.clone()),
            cost: 0,
        }
    }

    /// Builds a step that only reads the buffer with the tick's results.
    pub fn reading_step(
        self,
        pipeline: &wgpu::ComputePipeline,
        job_kind: JobKind,
        dispatch: Dispatch,
        kernel_group: &wgpu::BindGroup,
    ) -> Step {
        Self { buffer_index: 1 - self.buffer_index, ..self }.writing_step(pipeline, job_kind, dispatch, kernel_group)
    }

    /// Builds a step that reads the tick's jobs and finishes its results in place, such as the scan.
    pub fn finishing_step(self, pipeline: &wgpu::ComputePipeline, dispatch: Dispatch) -> Step {
        Step {
            pipeline: pipeline.clone(),
            job_kind: JobKind::Tick,
            dispatch,
            read_group: None,
            write_group: self.pool.write_groups[self.buffer_index].clone(),
            kernel_group: None,
            cost: 0,
        }
    }
}
