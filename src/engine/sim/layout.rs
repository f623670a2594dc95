//! The memory layout that the Rust code shares with the simulation kernels, and the terms that describe it.
//!
//! - A *cell* is one `vec4<u32>`. Kernels address every buffer in cells.
//! - A *slot* is the storage of one particle, and a *record* is the data in it.
//! - A *lane* is one cell of a record.
//! - A *block* is 256 slots, which one workgroup handles. It stores each lane of all its slots contiguously.
//! - An *index* is a bit set over slots with prefix sums. It converts between a slot and its *rank*, which is its
//!   position among the set slots. See `index.wgsl`.
//! - A *segment* is one player's part of a pool.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4};

use super::leaps::MAX_LEAP_TICKS;
use crate::effect::cook::{Column, ValueType};

/// The size of a cell.
pub(super) const CELL_BYTES: u64 = 16;

/// The division of a particle record's lanes. The program's own fields come first, and the engine's lanes follow.
#[derive(Clone, Copy)]
pub struct Lanes {
    /// The first of the lanes that strips need: those of a ribbon, which `record.wgsl` describes, and then those that
    /// hold the particle's row in each trail history, one word for each trail.
    pub strip: u32,
    /// The first of the lanes that hold the events that the particle has raised.
    pub event: u32,
    /// The number of channels on which particles can raise events.
    pub channels: u32,
    /// The number of all lanes. If the program sends GPU events, the last ones are the outbox of `outbox.wgsl`.
    pub total: u32,
}

/// Returns the length in cells of an index over `blocks` blocks, as `index.wgsl` lays it out, rounded up to whole cache
/// lines.
pub fn index_cells(blocks: u32) -> u64 {
    (4 * (u64::from(blocks) + 2)).next_multiple_of(8)
}

/// The counters that the GPU keeps for one segment of a pool. The layout matches `SegmentState` in `job.wgsl`, which
/// explains each field.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct SegmentState {
    pub spawned: [u32; 2],
    pub dropped: [u32; 2],
    pub slots: u32,
    pub alive: u32,
    pub peak_alive: u32,
    pub longest_life: f32,
    pub recent_drops: [u32; 2],
    pub window_age: f32,
    pub peak_shortfall: u32,
    pub children: u32,
    pub is_stopped: u32,
    pub loop_mark: u32,
    pub refused_events: u32,
    pub new_loop_mark: u32,
    pub new_refused_events: u32,
    pub first_fault: u32,
    pub max_loop_iterations: u32,
    pub new_children: u32,
    pub new_oldest_age: i32,
    pub has_new_fault: u32,
    pub first_failed_leap: u32,
    pub leap_deaths: [u32; MAX_LEAP_TICKS],
}

/// Describes to the tick kernel one event queue from which an emitter spawns children. It fills one cell.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct EventFeed {
    /// The offsets, in cells, of the queue's header and of its first event.
    pub header_offset: u32,
    pub events_offset: u32,
    /// The number of children that each event spawns.
    pub fan_out: u32,
    pub padding: u32,
}

/// Returns the three rows of an affine matrix, which is how the kernels take a transform.
pub fn affine_rows(matrix: Affine3A) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| Mat4::from(matrix).row(row).to_array())
}

/// Tells a kernel where in a particle record one field is stored, and how to decode it. The layout matches the struct
/// of the same name in `record.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FieldAccessor {
    /// The lane that holds the field, or `u32::MAX` if the field is not stored.
    lane: u32,
    component: u32,
    /// The scalar type: 0 for `f32`, 1 for `i32` and 2 for `u32`.
    scalar: u32,
    width: u32,
    /// The value of a field that is not stored.
    initial: [f32; 4],
}

impl From<&Column> for FieldAccessor {
    fn from(column: &Column) -> Self {
        Self {
            lane: column.word_offset.map_or(u32::MAX, |word| word as u32 / 4),
            component: column.word_offset.unwrap_or(0) as u32 % 4,
            scalar: match column.ty {
                ValueType::I32 => 1,
                ValueType::U32 => 2,
                _ => 0,
            },
            width: column.ty.width() as u32,
            initial: column.initial.map(|word| column.ty.number(word) as f32),
        }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(SegmentState, "engine/sim/job.wgsl", "SegmentState",
        spawned dropped slots alive peak_alive longest_life recent_drops window_age peak_shortfall children
        is_stopped loop_mark refused_events new_loop_mark new_refused_events first_fault max_loop_iterations
        new_children new_oldest_age has_new_fault first_failed_leap leap_deaths);
    crate::engine::gpu::layout_test::assert_same_layout!(FieldAccessor, "engine/sim/record.wgsl", "FieldAccessor",
        lane component scalar width initial);
}
