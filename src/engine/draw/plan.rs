//! Plans a frame on the CPU: collects its draw items, orders them, and chooses which of them are splatted together.

use std::{cmp::Reverse, ops::Range};

use super::{
    desc::{DrawStyle, FrameParams, Population},
    gather::{PoolCopy, merge_small_pools},
    gpu_renderer::GpuRenderers,
    item::{BatchKey, DrawItem, DrawJob, Layer, ParticleBuffer},
    lights::MAX_PARTICLE_LIGHTS,
    work::{DrawGeometry, ParticleCost},
};
use crate::{
    effect::source::{Blend, Shape, Sorting},
    engine::sim::affine_rows,
};

/// A batch with fewer particles than this is not splatted, because the two extra passes would cost more than
/// rasterising it.
const MIN_SPLATTED_PARTICLES: u64 = 1024;
/// Each splat batch interrupts the render pass, so only this many of the largest batches are splatted.
const MAX_SPLAT_BATCHES: usize = 4;

/// What one frame draws, and in which order.
pub struct Plan {
    /// All draw items, in drawing order.
    pub items: Vec<DrawItem>,
    /// The ranges of `items` that are splatted together. Splat batch k is selection k + 1.
    pub splat_batches: Vec<Range<usize>>,
    /// The items whose particles give off a point light.
    pub light_items: Vec<DrawItem>,
    /// The copies into the gathered buffer that must be made before anything is drawn.
    pub copies: Vec<PoolCopy>,
}

/// A range of draw items that could be splatted together.
struct SplatCandidate {
    items: Range<usize>,
    max_particles: u64,
}

impl Plan {
    pub fn new(params: &FrameParams<'_>, renderers: &GpuRenderers, may_splat: bool) -> Self {
        let population = &params.population;
        let players = population.runtime.players();
        // Non-negative floats sort in the order of their bit patterns.
        let distance = |player: usize| players[player].transform.position.distance_squared(params.view.eye).to_bits();
        // Debug markers replace all renderers, because a mesh would hide its own particle's marker.
        let draws_markers = matches!(params.desc.style, DrawStyle::Dots(_) | DrawStyle::Arrows(_));
        let mut back_to_front: Vec<_> = (0..players.len()).filter(|_| !draws_markers).collect();
        back_to_front.sort_by_cached_key(|player| Reverse(distance(*player)));
        let mut items = Vec::with_capacity(back_to_front.len());
        for player in back_to_front {
            for emitter in
                (0..players[player].emitters.len()).filter(|&emitter| population.is_emitter_drawn(player, emitter))
            {
                add_items(population, renderers, player, emitter, &mut items);
            }
        }
        let copies = merge_small_pools(&mut items, renderers, population.simulation);
        let nearest_lights = items.iter().rev().filter(|item| renderers.get(item.batch_key).pipelines.light.is_some());
        let light_items = nearest_lights.take(MAX_PARTICLE_LIGHTS).copied().collect();
        items.sort_by_key(|item| item.layer);

        // Opaque items give the same picture in any order, and so do adjacent additive items. Each such run is
        // therefore reordered to put the items that can be splatted first, and to bring equal batch keys together.
        let can_swap = |a: &DrawItem, b: &DrawItem| {
            a.layer == b.layer && (a.layer != Layer::Blended || a.is_additive && b.is_additive)
        };
        let mut candidates = Vec::new();
        let mut start = 0;
        for run in items.chunk_by_mut(can_swap) {
            run.sort_by_key(|item| (item.max_splatted == 0, item.batch_key));
            let max_particles: u64 = run.iter().map(|item| u64::from(item.max_splatted)).sum();
            if may_splat && max_particles >= MIN_SPLATTED_PARTICLES {
                let end = start + run.partition_point(|item| item.max_splatted > 0);
                candidates.push(SplatCandidate { items: start..end, max_particles });
            }
            start += run.len();
        }
        candidates.sort_by_key(|candidate| Reverse(candidate.max_particles));
        let mut splat_batches: Vec<_> =
            candidates.into_iter().take(MAX_SPLAT_BATCHES).map(|candidate| candidate.items).collect();
        splat_batches.sort_by_key(|batch| batch.start);
        for (index, batch) in splat_batches.iter().enumerate() {
            for item in &mut items[batch.clone()] {
                item.selection = index + 1;
            }
        }
        Self { items, splat_batches, light_items, copies }
    }
}

/// Adds a draw item for each visible renderer of one emitter of one player.
fn add_items(
    population: &Population<'_>,
    renderers: &GpuRenderers,
    player: usize,
    emitter_index: usize,
    items: &mut Vec<DrawItem>,
) {
    let (pool_index, segment_index) = population.simulation.locate(player, emitter_index);
    let pool = &population.simulation.pools[pool_index];
    let segment = &pool.segments[segment_index];
    let emitter = pool.emitter();
    for (renderer_index, gpu_renderer) in renderers.0[pool_index].iter().enumerate() {
        let Some(gpu_renderer) = gpu_renderer else { continue };
        if segment.deterministic_bound == 0 || !(population.is_renderer_visible)(player, emitter_index, renderer_index)
        {
            continue;
        }
        let renderer = &emitter.source.renderers[renderer_index];
        let cooked = &emitter.renderers[renderer_index];
        let geometry = match (&renderer.shape, &cooked.mesh) {
            (_, Some(_)) => {
                DrawGeometry::Mesh { first_index: cooked.mesh_range.start, index_count: cooked.mesh_range.len() as u32 }
            }
            (Shape::Trail { history_length, .. }, _) => DrawGeometry::Quads { per_particle: history_length - 1 },
            _ => DrawGeometry::Quads { per_particle: 1 },
        };
        items.push(DrawItem {
            batch_key: BatchKey {
                pool: pool_index,
                renderer: renderer_index,
                buffer: ParticleBuffer::Pool(segment.buffer_index),
            },
            job: DrawJob {
                world_from_emitter: affine_rows(
                    emitter.world_from_emitter(&population.runtime.players()[player].transform),
                ),
                index_offset: segment.index_offset,
                records_offset: segment.records_offset,
                first_row: pool.trails[renderer_index].as_ref().map_or(0, |trail| trail.rows * segment_index as u32),
                padding: 0,
            },
            workgroups: segment.workgroup_count(),
            max_particles: segment.deterministic_bound,
            layer: match cooked.state.writes_depth {
                _ if gpu_renderer.pipelines.is_deferred => Layer::GBuffer,
                true => Layer::Cutout,
                false => Layer::Blended,
            },
            is_sorted: cooked.sorting(renderer) != Sorting::None,
            geometry,
            cost: ParticleCost::new(renderer, cooked),
            selection: 0,
            is_additive: cooked.blend == Blend::Additive,
            max_splatted: if gpu_renderer.pipelines.splat.is_some() {
                renderer.drawn_count(segment.deterministic_bound)
            } else {
                0
            },
        });
    }
}
