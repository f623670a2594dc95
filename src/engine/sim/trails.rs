//! The GPU buffers that hold the position history which a trail renderer draws. `shaders/engine/sim/trail_row.wgsl`
//! describes their layout.

use super::{kernels::Kernels, layout::CELL_BYTES};
use crate::effect::{cook::CookedEmitter, diagnostic::Result, source::Shape};

/// The position history of one trail renderer for all players. Each drawn particle owns one row of it.
pub struct Trail {
    pub history: wgpu::Buffer,
    /// The number of rows that each player has.
    pub rows: u32,
    /// The number of positions that a row holds.
    pub points: u32,
    /// The word of a particle record that holds the particle's row number plus one, or 0 if it has no row.
    pub row_word: u32,
    /// For each player, a ring buffer of the rows that no particle owns.
    pub(super) free_rows: wgpu::Buffer,
    pub(super) renderer: usize,
    pub(super) group: wgpu::BindGroup,
}

impl Trail {
    /// Returns an entry for each of the emitter's renderers, which is `None` unless the renderer is an enabled trail.
    pub(super) fn for_renderers(
        kernels: &Kernels,
        emitter: &CookedEmitter,
        players: usize,
    ) -> Result<Vec<Option<Self>>> {
        let gpu = &kernels.gpu;
        let mut row_words = (emitter.program.layout.lanes + emitter.ribbon_lane_count()) * 4..;
        let trails = emitter.source.renderers.iter().enumerate().map(|(index, renderer)| {
            let (Shape::Trail { history_length: points, .. }, true) = (&renderer.shape, renderer.enabled) else {
                return Ok(None);
            };
            let rows = renderer.drawn_count(emitter.source.capacity);
            let bytes = players as u64 * u64::from(rows) * u64::from(points + 1) * CELL_BYTES;
            let describe = || format!("the trails of `{}`", emitter.source.id);
            gpu.check_fits(bytes, describe, "lower the trail's `capacity` or `historyLength`")
                .map_err(|error| error.at(&renderer.span))?;
            let history = gpu.catch_errors(|| gpu.storage_buffer("trail history", bytes))?;
            let free_rows = gpu.storage_buffer("free trail rows", players as u64 * u64::from(ring_words(rows)) * 4);
            let group = gpu.bind_buffers(&kernels.trails().layout, &[&history, &free_rows]);
            Ok(Some(Self {
                history,
                free_rows,
                rows,
                points: *points,
                row_word: row_words.next().unwrap_or(0),
                renderer: index,
                group,
            }))
        });
        trails.collect()
    }
}

/// Decodes one row of a player's history into positions, oldest first. `cells` holds all the player's rows, of `points`
/// positions each. `row` is the row number plus one, as a particle stores it.
pub(super) fn history_row(cells: &[[u32; 4]], points: u32, row: u32) -> Vec<[u32; 3]> {
    let Some(row) = row.checked_sub(1) else { return Vec::new() };
    let row = &cells[(row * (points + 1)) as usize..];
    let [newest, count, ..] = row[0];
    let point = |age: u32| row[1 + ((newest + points - age) % points) as usize];
    (0..count).rev().map(point).map(|[x, y, z, _]| [x, y, z]).collect()
}

/// Returns the size in words of one player's free list: two counters and a ring buffer. The ring's length divides 2^32,
/// so that the counters may wrap around.
pub(super) fn ring_words(rows: u32) -> u32 {
    2 + rows.next_power_of_two()
}
