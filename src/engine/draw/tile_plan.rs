//! Lays out, on the CPU, the compute passes that draw billboards and small trails without the rasteriser.
//!
//! A *run* is some consecutive draw items that share their pipelines and buffers. A *span* is some consecutive runs with
//! no rasterised item between them; its runs are accumulated from near to far, and then composited once. A run is cut
//! into *pieces* where its masks would take too much memory, or its drawing too much time. Neither that nor the cut of a
//! large picture into *bands* changes any pixel.

use std::ops::Range;

use glam::UVec2;
use wgpu::BufferUsages;

use super::{
    accumulation::AccumulationBuffer,
    arguments::{Band, TileArguments},
    item::{BatchKey, DrawItem, DrawJob, DrawPath, Layer},
    selection::Selection,
    work::{SLOT_COST, WORK_UNIT, work_limit},
};
use crate::{
    effect::source::Blend,
    engine::gpu::{BLOCK_SIZE, Batch, Dispatch, Gpu, GrowableBuffer, JobTable, Tuning},
};

/// These must agree with `tile_bins.wgsl`.
const TILE_SIZE: u32 = 16;
const BIN_SIZE: u32 = 64;
pub const CELL_BYTES: u64 = 16;

/// How a frame's tiles are kept from holding the GPU for too long.
#[derive(Clone, Copy)]
pub enum Pacing<'a> {
    /// They give up once they have done this much work, which may be infinite.
    GiveUpAt(f64),
    /// Each piece fits a submission, given for each run the most tiles that one block of its sprites covers.
    Measured(&'a [u32]),
}

/// The compute work of one frame.
pub struct TilePlan {
    /// The spans, in drawing order.
    pub spans: Vec<Span>,
    /// The run of each piece, in the order of their headers.
    pub run_of_piece: Vec<usize>,
    /// The length of the start of the buffer of bins, which must be zero before the frame's first piece.
    pub cleared_bytes: u64,
    /// See [`Band::work_limit`].
    pub work_limit: u32,
}

pub struct Span {
    /// The index in the frame's plan of the span's first item.
    pub first_item: usize,
    pub layer: Layer,
    pub bands: Vec<SpanBand>,
}

/// The work of one span in one band.
pub struct SpanBand {
    /// The pieces, from near to far.
    pub pieces: Vec<Piece>,
    pub composite: Dispatch,
}

pub struct Piece {
    pub batch_key: BatchKey,
    /// The dispatch that bins the piece's sprites or only splats the small ones.
    pub dispatch: Dispatch,
    /// The byte offset of the piece's header in the buffer of bins.
    pub header_offset: u64,
    pub cost: f64,
}

/// A run, with its jobs in the job table.
struct Run<'a> {
    item: &'a DrawItem,
    jobs: Batch,
    /// See [`TileArguments::record`].
    record: u32,
    /// The largest number of positions in one piece, and the cost of each position.
    piece_length: u32,
    position_cost: f64,
}

impl Run<'_> {
    /// Returns the positions of each piece, from near to far.
    fn pieces(&self) -> impl Iterator<Item = Range<u32>> {
        let end = self.jobs.end_group * BLOCK_SIZE;
        let starts = (self.jobs.first_group * BLOCK_SIZE..end).step_by(self.piece_length as usize);
        starts.rev().map(move |start| start..end.min(start.saturating_add(self.piece_length)))
    }
}

pub fn empty_bins(gpu: &Gpu) -> GrowableBuffer {
    GrowableBuffer::new(gpu, "tile bins", BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC)
}

/// Returns the number of tiles or bins of side `size` across a band, and down it.
fn cells_of(band_size: UVec2, size: u32) -> UVec2 {
    band_size.map(|length| length.div_ceil(size))
}

/// Returns the memory that one block of sprites takes: its rectangle, and a mask for each column and each row of tiles.
fn block_bytes(band_size: UVec2) -> u64 {
    CELL_BYTES * (1 + 2 * u64::from(cells_of(band_size, TILE_SIZE).element_sum()))
}

/// Returns the largest number of blocks whose masks fit into the memory for one piece.
fn max_blocks(band_size: UVec2, tuning: &Tuning) -> u32 {
    (tuning.max_mask_bytes / block_bytes(band_size)).max(1) as u32
}

/// Returns the length of the pieces of an item's run, and the cost of each of their positions. `block_tiles` is the most
/// tiles that one block covers, if that has been measured.
fn piece_size(item: &DrawItem, band_size: UVec2, tuning: &Tuning, block_tiles: Option<u32>) -> (u32, f64) {
    let per_pixel = f64::from(item.cost.per_pixel);
    // Few of the particles that are splatted are as large as they may be.
    let splat_cost = SLOT_COST + f64::from(item.max_splat_size(tuning) * 8) * per_pixel;
    if item.path == DrawPath::SplatAndRaster {
        let cost = splat_cost * f64::from(item.geometry.quads());
        return ((((work_limit() / cost) as u32) / BLOCK_SIZE).max(1) * BLOCK_SIZE, cost);
    }
    // A block has as many sprites as a tile has pixels.
    let mut cost = splat_cost + f64::from(block_tiles.unwrap_or(0)) * per_pixel;
    if cost * f64::from(BLOCK_SIZE) > work_limit() && block_tiles.is_some() {
        // A piece is then only part of a block, and may get the block's largest sprites.
        cost = cost.max(f64::from(band_size.element_product()) * per_pixel);
    }
    let by_memory = max_blocks(band_size, tuning) * BLOCK_SIZE;
    let length = ((work_limit() / cost) as u32).min(by_memory).min(tuning.max_loop_turns / item.cost.loop_turns).max(1);
    // A piece is whole blocks, or else an even part of one, so that it never takes a block more than it must.
    (if length >= BLOCK_SIZE { length / BLOCK_SIZE * BLOCK_SIZE } else { 1 << length.ilog2() }, cost)
}

/// The particles that are too large to splat are rasterised after their span, so only additive items that are drawn in
/// the same way may follow them there.
fn share_span(a: &DrawItem, b: &DrawItem) -> bool {
    a.layer == b.layer && a.path <= b.path && b.path != DrawPath::Raster
}

impl TilePlan {
    /// Adds the jobs and batches of all items that bypass the rasteriser to `table`, and grows `bins` to fit them.
    pub fn new(
        gpu: &Gpu,
        items: &[DrawItem],
        selection: &Selection,
        accumulation: &AccumulationBuffer,
        pacing: Pacing<'_>,
        table: &mut JobTable<DrawJob>,
        bins: &mut GrowableBuffer,
    ) -> Self {
        let tuning = &gpu.tuning;
        let bands = accumulation.bands();
        let band_size = UVec2::new(accumulation.picture_size.x, bands[0].len() as u32);
        let mut runs = Vec::new();
        let mut span_runs = Vec::new();
        let mut next_item = 0;
        for span in items.chunk_by(share_span) {
            let (first_item, first_run) = (next_item, runs.len());
            for run in span.chunk_by(DrawItem::shares_draw_with) {
                if run[0].path != DrawPath::Raster {
                    let block_tiles = match pacing {
                        Pacing::GiveUpAt(_) => None,
                        Pacing::Measured(block_tiles) => Some(block_tiles[runs.len()]),
                    };
                    let (piece_length, position_cost) = piece_size(&run[0], band_size, tuning, block_tiles);
                    // A run that is on the draw list must number its blocks as the list does.
                    let draw = selection.draws.binary_search_by_key(&next_item, |draw| draw.first_item);
                    let draw = draw.ok().map(|index| &selection.draws[index]);
                    let jobs = run.iter().map(|item| (item.job, item.workgroups));
                    let jobs = table.add_jobs(draw.map_or(0, |draw| draw.blocks.start), jobs);
                    let record = draw.map_or(0, |draw| draw.record);
                    runs.push(Run { item: &run[0], jobs, record, piece_length, position_cost });
                }
                next_item += run.len();
            }
            if runs.len() > first_run {
                span_runs.push((first_item, first_run..runs.len()));
            }
        }

        let bins_start = (runs.iter().map(|run| run.pieces().count()).sum::<usize>() * bands.len()) as u32;
        let cleared_bytes =
            u64::from(bins_start + cells_of(band_size, BIN_SIZE).element_product().div_ceil(2)) * CELL_BYTES;
        let piece_blocks = runs
            .iter()
            .filter(|run| run.item.path == DrawPath::Tiles)
            .map(|run| run.piece_length.div_ceil(BLOCK_SIZE).min(run.jobs.end_group - run.jobs.first_group));
        bins.reserve_up_to(
            gpu,
            cleared_bytes + u64::from(piece_blocks.max().unwrap_or(0)) * block_bytes(band_size),
            tuning.max_mask_bytes,
        );
        let work_limit = match pacing {
            Pacing::GiveUpAt(limit) => (limit / WORK_UNIT) as u32,
            Pacing::Measured(_) => u32::MAX,
        };
        let band_cells = bands.iter().map(|rows| {
            table.add_data(&[Band {
                picture_size: accumulation.picture_size,
                first_row: rows.start,
                end_row: rows.end,
                bins_start,
                max_splat_size: tuning.max_splat_size,
                max_slices: tuning.max_slices,
                work_limit,
            }])
        });
        let band_cells: Vec<_> = band_cells.collect();
        let mut plan = Self { spans: Vec::new(), run_of_piece: Vec::new(), cleared_bytes, work_limit };
        for (first_item, run_indices) in span_runs {
            let bands = band_cells
                .iter()
                .map(|&band_cell| plan.add_band(&runs, run_indices.clone(), band_cell, tuning, table))
                .collect();
            plan.spans.push(Span { first_item, layer: items[first_item].layer, bands });
        }
        plan
    }

    /// Adds the batches that draw some of the runs in one band.
    fn add_band(
        &mut self,
        runs: &[Run<'_>],
        run_indices: Range<usize>,
        band_cell: u32,
        tuning: &Tuning,
        table: &mut JobTable<DrawJob>,
    ) -> SpanBand {
        let mut pieces = Vec::new();
        let mut is_behind_cover = false;
        for run_index in run_indices.rev() {
            let run @ Run { item, .. } = &runs[run_index];
            for positions in run.pieces() {
                let piece = self.run_of_piece.len() as u32;
                let blocks = Batch {
                    first_group: positions.start / BLOCK_SIZE,
                    end_group: positions.end.div_ceil(BLOCK_SIZE),
                    ..run.jobs
                };
                let mut dispatch = table.add_batch(blocks.with_arguments(TileArguments {
                    record: run.record,
                    band_cell,
                    piece,
                    first_position: positions.start,
                    end_position: positions.end,
                    pixel_cost: item.cost.per_pixel as u32,
                    is_behind_cover: is_behind_cover.into(),
                }));
                dispatch.workgroups *= item.geometry.quads();
                let cost = positions.len() as f64 * run.position_cost;
                pieces.push(Piece {
                    batch_key: item.batch_key,
                    dispatch,
                    header_offset: u64::from(piece) * CELL_BYTES,
                    cost,
                });
                self.run_of_piece.push(run_index);
                is_behind_cover |= item.blend != Blend::Additive;
            }
        }
        let composite =
            table.add_batch(Batch::default().with_arguments(TileArguments { band_cell, ..Default::default() }));
        SpanBand { pieces, composite: Dispatch { workgroups: tuning.composite_workgroups, ..composite } }
    }
}

#[test]
fn the_masks_of_a_piece_stay_within_their_bound_at_any_picture_size() {
    for size in [UVec2::ONE, UVec2::new(1920, 1080), UVec2::new(3840, 2160), UVec2::new(8192, 1008)] {
        let blocks = max_blocks(size, &Tuning::GPU);
        assert!(u64::from(blocks) * block_bytes(size) <= 64 << 20, "{size}");
        assert!(blocks * BLOCK_SIZE > 900_000, "a piece at {size} holds only {blocks} blocks");
    }
}
