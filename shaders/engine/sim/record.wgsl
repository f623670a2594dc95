// Finds a particle's fields in a pool, for kernels that serve every program.
#define_import_path emberscope::engine::record

#import emberscope::engine::batch::{BLOCK, data, floats}

const UNSTORED: u32 = 0xffffffffu;

// Where one field is. Its Rust twin is `sim::Source`.
struct Source {
    lane: u32,
    component: u32,
    // 0: f32. 1: i32. 2: u32.
    scalar: u32,
    width: u32,
    // Its value if the lane is `UNSTORED`.
    initial: vec4<f32>,
}

// The cell of a slot's first lane. A block holds each lane for its 256 slots side by side.
fn cell_of(records: u32, lanes: u32, slot: u32) -> u32 {
    return records + (slot & ~(BLOCK - 1u)) * lanes + (slot & (BLOCK - 1u));
}

fn lane_of(cell: u32, lane: u32) -> u32 {
    return cell + lane * BLOCK;
}

// The cell that `decode` needs; for a field that is not stored, any.
fn field_cell(cell: u32, source: Source) -> u32 {
    return lane_of(cell, select(source.lane, 0u, source.lane == UNSTORED));
}

fn source_at(cell: u32) -> Source {
    let place = data[cell];
    return Source(place.x, place.y, place.z, place.w, floats(cell + 1u));
}

// The field as floats, then zeros.
fn decode(source: Source, lane: vec4<u32>) -> vec4<f32> {
    let first = lane[source.component];
    var value = bitcast<vec4<f32>>(vec4(first, select(lane.y, lane.w, source.component == 2u), lane.z, lane.w));
    value.x = select(select(value.x, f32(bitcast<i32>(first)), source.scalar == 1u), f32(first), source.scalar == 2u);
    value = select(vec4(0.0), value, vec4(0u, 1u, 2u, 3u) < vec4(source.width));
    return select(value, source.initial, source.lane == UNSTORED);
}

// Applies the affine matrix whose three rows start at a cell of the job data.
// `point.w` is 1 for a position and 0 for a direction.
fn transformed(rows: u32, point: vec4<f32>) -> vec3<f32> {
    return vec3(dot(floats(rows), point), dot(floats(rows + 1u), point), dot(floats(rows + 2u), point));
}
