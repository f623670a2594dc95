//! Plans a frame on the CPU: collects its draw items, orders them, and chooses the path that draws each.

use std::{cmp::Reverse, ops::Range};

use super::{
    desc::{DrawStyle, FrameParams, Population, Targets},
    gather::{PoolCopy, merge_small_pools},
    gpu_renderer::GpuRenderers,
    item::{BatchKey, DrawItem, DrawJob, DrawPath, Layer, ParticleBuffer},
    lights::MAX_PARTICLE_LIGHTS,
    renderer::can_sample,
    work::{DrawGeometry, ParticleCost},
};
use crate::{
    effect::source::{Blend, Shape, Sorting},
    engine::{gpu::Tuning, runtime::PlayerState, sim::affine_rows},
};

/// What one frame draws, and in which order.
pub struct Plan {
    /// All draw items, in drawing order.
    pub items: Vec<DrawItem>,
    /// The items whose particles give off a point light.
    pub light_items: Vec<DrawItem>,
    /// The distorting items of the farthest player that has any.
    pub farthest_distortions: Vec<DrawItem>,
    /// The copies into the gathered buffer that must be made before anything is drawn.
    pub copies: Vec<PoolCopy>,
}

impl Plan {
    /// `may_use_compute` says whether the frame's targets and style allow particles to bypass the rasteriser.
    pub fn new(params: &FrameParams<'_>, renderers: &GpuRenderers, may_use_compute: bool, tuning: &Tuning) -> Self {
        let population = &params.population;
        let players = population.runtime.players();
        // Non-negative floats sort in the order of their bit patterns.
        let distance = |player: usize| params.view.remoteness(players[player].transform.position).to_bits();
        // Debug markers replace all renderers, because a mesh would hide its own particle's marker.
        let draws_markers = matches!(params.desc.style, DrawStyle::Dots(_) | DrawStyle::Arrows(_));
        let mut back_to_front: Vec<_> = (0..players.len()).filter(|_| !draws_markers).collect();
        back_to_front.sort_by_cached_key(|player| Reverse(distance(*player)));
        let mut items = Vec::with_capacity(back_to_front.len());
        // The items of the farthest player that distorts, and of the players that are as far.
        let mut around_distortion = None;
        for equally_far in back_to_front.chunk_by(|a, b| distance(*a) == distance(*b)) {
            let first = items.len();
            for &player in equally_far {
                for emitter in
                    (0..players[player].emitters.len()).filter(|&emitter| population.is_emitter_drawn(player, emitter))
                {
                    add_items(population, renderers, player, emitter, &mut items);
                }
            }
            items.extract_if(first.., |item| !params.desc.targets.allow(item.layer)).for_each(drop);
            if items[first..].iter().any(|item| item.layer == Layer::Distortion) {
                around_distortion.get_or_insert(first..items.len());
            }
        }
        let copies = merge_small_pools(&mut items, renderers, population.simulation);
        let nearest_lights = items.iter().rev().filter(|item| renderers.get(item.batch_key).pipelines.light.is_some());
        let light_items = nearest_lights.take(MAX_PARTICLE_LIGHTS).copied().collect();
        let farthest_distortions = around_distortion.map(|range| split_at_distortion(&mut items, range, population));
        add_decal_glows(&mut items, population);
        items.sort_by_key(|item| item.layer);

        if may_use_compute {
            items.iter_mut().for_each(|item| item.path = renderers.get(item.batch_key).pipelines.best_path());
        }
        group_equal_keys(&mut items);
        rasterise_small_runs(&mut items, tuning);
        group_equal_keys(&mut items);
        Self { items, light_items, farthest_distortions: farthest_distortions.unwrap_or_default(), copies }
    }
}

impl Targets<'_> {
    /// Decals must read the depth, and distortions the colour as well.
    fn allow(&self, layer: Layer) -> bool {
        let can_read_color = || self.color.texture().usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
        match layer {
            Layer::Paint | Layer::Decal => can_sample(self.depth),
            Layer::Distortion => can_sample(self.depth) && can_read_color(),
            _ => true,
        }
    }
}

/// Moves the blended particles that are behind all distortions into the layer that is drawn before the picture is bent,
/// and returns the distortions that decide this. `around` are the items of the farthest player that distorts. The
/// players beyond it move whole, and its own billboards are divided one by one.
fn split_at_distortion(items: &mut Vec<DrawItem>, around: Range<usize>, population: &Population<'_>) -> Vec<DrawItem> {
    let distortions = items[around.clone()].iter().filter(|item| item.layer == Layer::Distortion).copied().collect();
    let mut far_halves = Vec::new();
    for (index, item) in items[..around.end].iter_mut().enumerate().filter(|(_, item)| item.layer == Layer::Blended) {
        let emitter = population.simulation.pools[item.batch_key.pool].emitter();
        if index < around.start {
            item.layer = Layer::BehindDistortion;
        } else if matches!(emitter.source.renderers[item.batch_key.renderer].shape, Shape::Billboard { .. }) {
            let job = DrawJob { distortion_side: 1, ..item.job };
            far_halves.push(DrawItem { layer: Layer::BehindDistortion, job, ..*item });
            item.job.distortion_side = -1;
        }
    }
    items.extend(far_halves);
    distortions
}

/// Draws each decal that paints a second time after lighting, if it gives off light of its own.
fn add_decal_glows(items: &mut Vec<DrawItem>, population: &Population<'_>) {
    let glows = |item: &&DrawItem| {
        let BatchKey { pool, renderer, .. } = item.batch_key;
        item.layer == Layer::Paint && population.simulation.pools[pool].emitter().renderers[renderer].material.glows()
    };
    let glow_of = |item: &DrawItem| DrawItem { layer: Layer::Decal, job: DrawJob { is_glow: 1, ..item.job }, ..*item };
    let added: Vec<_> = items.iter().filter(glows).map(glow_of).collect();
    items.extend(added);
}

/// Opaque items give the same picture in any order, and so do adjacent additive items.
fn can_swap(a: &DrawItem, b: &DrawItem) -> bool {
    a.layer == b.layer && (a.layer.is_opaque() || a.blend == Blend::Additive && b.blend == Blend::Additive)
}

/// Reorders the items that may be reordered, so that those which can share a dispatch or a draw call are adjacent.
fn group_equal_keys(items: &mut [DrawItem]) {
    items.chunk_by_mut(can_swap).for_each(|run| run.sort_by_key(|item| (item.path, item.batch_key)));
}

/// Gives items back to the rasteriser where compute passes of their own would cost more than they save. That is so for
/// a few splats, and for the tiles of a few sprites in a frame whose materials alternate very often.
fn rasterise_small_runs(items: &mut [DrawItem], tuning: &Tuning) {
    let run_count = items.chunk_by(DrawItem::shares_draw_with).filter(|run| run[0].path == DrawPath::Tiles).count();
    let min_sprites = if run_count > tuning.max_small_runs { tuning.min_sprites_in_run } else { 0 };
    for run in items.chunk_by_mut(|a, b| a.shares_draw_with(b) || a.path == b.path && can_swap(a, b)) {
        let particles: u64 = run.iter().map(|item| u64::from(item.max_particles)).sum();
        if particles < if run[0].path == DrawPath::Tiles { min_sprites } else { tuning.min_splatted_particles } {
            run.iter_mut().for_each(|item| item.path = DrawPath::Raster);
        }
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
    let PlayerState { transform, emitters: states, .. } = &population.runtime.players()[player];
    let mesh_axes = emitter.world_from_mesh_axes(transform);
    for (renderer_index, gpu_renderer) in renderers.0[pool_index].iter().enumerate() {
        let Some(gpu_renderer) = gpu_renderer else { continue };
        if segment.deterministic_bound == 0 || !(population.is_renderer_visible)(player, emitter_index, renderer_index)
        {
            continue;
        }
        let renderer = &emitter.source.renderers[renderer_index];
        let cooked = &emitter.renderers[renderer_index];
        let geometry = match cooked.mesh {
            Some(_) => {
                DrawGeometry::Mesh { first_index: cooked.mesh_range.start, index_count: cooked.mesh_range.len() as u32 }
            }
            None => DrawGeometry::Quads { per_particle: cooked.quads_per_particle(renderer) },
        };
        items.push(DrawItem {
            batch_key: BatchKey {
                pool: pool_index,
                renderer: renderer_index,
                buffer: ParticleBuffer::Pool(segment.buffer_index),
            },
            job: DrawJob {
                world_from_emitter: affine_rows(emitter.world_from_emitter(transform)),
                world_from_mesh_axes: [0, 1, 2].map(|column| mesh_axes.col(column).extend(0.0).into()),
                index_offset: segment.index_offset,
                records_offset: segment.records_offset,
                first_row: pool.trails[renderer_index].as_ref().map_or(0, |trail| trail.rows * segment_index as u32),
                seconds: states[emitter_index].elapsed() as f32,
                is_glow: 0,
                distortion_side: 0,
                size_scale: emitter.size_scale(transform),
                has_several_ribbons: (emitter.program.ribbon.has_ids || states[emitter_index].has_ribbon_breaks())
                    .into(),
            },
            workgroups: segment.workgroup_count(),
            max_particles: segment.deterministic_bound,
            layer: gpu_renderer.pipelines.layer,
            is_sorted: cooked.sorting(renderer) != Sorting::None,
            geometry,
            cost: ParticleCost::new(renderer, cooked),
            blend: cooked.blend,
            path: DrawPath::Raster,
        });
    }
}
