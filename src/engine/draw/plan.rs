//! Decides what is drawn in which order, and which runs of it are splatted, as plain data.

use std::{cmp::Reverse, ops::Range};

use bytemuck::{Pod, Zeroable};

use super::{
    DrawStyle, Population,
    desc::FrameParams,
    gather::{PoolCopy, Side, merge},
    lights::MAX_PARTICLE_LIGHTS,
    painter::Painters,
    work::ParticleCost,
};
use crate::{
    sim::affine_rows,
    source::{Blend, Shape, Sorting},
};

/// Below this many particles in a run, two more passes cost more than the rasteriser does.
const FEWEST_SPLATTED: u64 = 1024;
/// Each splatted run interrupts the render pass, so only the largest few are.
const MOST_SPLATTED_RUNS: usize = 4;

/// The twin of `DrawJob` in `look.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DrawJob {
    world_from_emitter: [[f32; 4]; 3],
    pub start: u32,
    pub records: u32,
    first_row: u32,
    padding: u32,
}

/// One renderer and one side of its pool. Jobs with the same brush can share a dispatch or a draw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Brush {
    pub pool: usize,
    pub renderer: usize,
    pub side: Side,
}

/// Which pass draws an item, in the order of the passes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    GBuffer,
    Cutout,
    Blended,
}

/// One renderer of one player.
#[derive(Clone, Copy)]
pub struct Item {
    pub brush: Brush,
    pub job: DrawJob,
    pub groups: u32,
    /// At most how many particles it has. Unlike `groups`, this never depends on timing.
    pub most: u32,
    pub layer: Layer,
    pub sorts: bool,
    /// How a count of particles becomes a draw: the quads of each and 0, or a mesh's first index and how many it has.
    pub geometry: [u32; 2],
    pub cost: ParticleCost,
    /// 0, or the number of the splatted run that it belongs to.
    pub selection: usize,
    is_additive: bool,
    /// At most how many it could splat.
    splattable: u32,
}

pub struct Plan {
    /// In drawing order.
    pub items: Vec<Item>,
    /// The items that are splatted together; run k is selection k + 1.
    pub runs: Vec<Range<usize>>,
    /// The items that light the stage.
    pub glows: Vec<Item>,
    /// What must be gathered first.
    pub copies: Vec<PoolCopy>,
}

impl Plan {
    pub fn new(params: &FrameParams<'_>, painters: &Painters, may_splat: bool) -> Self {
        let population = &params.population;
        let players = population.runtime.players();
        // Non-negative floats sort in the order of their bit patterns.
        let distance = |player: usize| players[player].transform.position.distance_squared(params.view.eye).to_bits();
        // Marks take the place of all renderers; a mesh would hide its own.
        let is_marked = matches!(params.desc.style, DrawStyle::Dots(_) | DrawStyle::Arrows(_));
        let mut order: Vec<_> = (0..players.len()).filter(|_| !is_marked).collect();
        order.sort_by_cached_key(|player| Reverse(distance(*player)));
        let mut items = Vec::with_capacity(order.len());
        for player in order {
            for emitter in (0..players[player].emitters.len()).filter(|&emitter| population.draws(player, emitter)) {
                add_items(population, painters, player, emitter, &mut items);
            }
        }
        let copies = merge(&mut items, painters, population.simulation);
        let glows = items
            .iter()
            .rev()
            .filter(|item| painters.get(item.brush.pool, item.brush.renderer).technique.glow.is_some());
        let glows = glows.take(MAX_PARTICLE_LIGHTS).copied().collect();
        items.sort_by_key(|item| item.layer);

        // Opaque items and sums of light come out the same in any order, so like goes with like.
        let commute =
            |a: &Item, b: &Item| a.layer == b.layer && (a.layer != Layer::Blended || a.is_additive && b.is_additive);
        let (mut runs, mut start) = (Vec::new(), 0);
        for run in items.chunk_by_mut(commute) {
            run.sort_by_key(|item| (item.splattable == 0, item.brush));
            let particles: u64 = run.iter().map(|item| u64::from(item.splattable)).sum();
            if may_splat && particles >= FEWEST_SPLATTED {
                runs.push((particles, start..start + run.partition_point(|item| item.splattable > 0)));
            }
            start += run.len();
        }
        runs.sort_by_key(|(particles, _)| Reverse(*particles));
        let mut runs: Vec<_> = runs.into_iter().take(MOST_SPLATTED_RUNS).map(|(_, run)| run).collect();
        runs.sort_by_key(|run| run.start);
        for (number, run) in runs.iter().enumerate() {
            for item in &mut items[run.clone()] {
                item.selection = number + 1;
            }
        }
        Self { items, runs, glows, copies }
    }
}

fn add_items(population: &Population<'_>, painters: &Painters, player: usize, index: usize, items: &mut Vec<Item>) {
    let (pool_index, at) = population.simulation.seat(player, index);
    let pool = &population.simulation.pools[pool_index];
    let (segment, emitter) = (&pool.segments[at], pool.emitter());
    for (number, painter) in painters.0[pool_index].iter().enumerate() {
        let Some(painter) = painter.as_ref().filter(|_| segment.most > 0 && (population.shows)(player, index, number))
        else {
            continue;
        };
        let (renderer, look) = (&emitter.source.renderers[number], &emitter.looks[number]);
        let geometry = match (&renderer.shape, &look.mesh) {
            (_, Some(_)) => [look.mesh_range.start, look.mesh_range.len() as u32],
            (Shape::Trail { history_length, .. }, _) => [history_length - 1, 0],
            _ => [1, 0],
        };
        items.push(Item {
            brush: Brush { pool: pool_index, renderer: number, side: Side::Pool(segment.side) },
            job: DrawJob {
                world_from_emitter: affine_rows(
                    emitter.world_from_emitter(&population.runtime.players()[player].transform),
                ),
                start: segment.start,
                records: segment.records,
                first_row: pool.trails[number].as_ref().map_or(0, |trail| trail.rows * at as u32),
                padding: 0,
            },
            groups: segment.groups(),
            most: segment.most,
            layer: match look.state.writes_depth {
                _ if painter.technique.is_deferred => Layer::GBuffer,
                true => Layer::Cutout,
                false => Layer::Blended,
            },
            sorts: look.sorting(renderer) != Sorting::None,
            geometry,
            cost: ParticleCost::new(renderer, look),
            selection: 0,
            is_additive: look.blend == Blend::Additive,
            splattable: if painter.technique.splat.is_some() { renderer.drawn(segment.most) } else { 0 },
        });
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(DrawJob, "engine/draw/look.wgsl", "DrawJob",
        world_from_emitter start records first_row);
}
