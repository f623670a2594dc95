// The layout of one row of a trail history: a header cell, and then a ring buffer of points. The newest point is the
// trail's head, and the oldest is its tail. Ages are counted in ticks of the effect's own time.
#define_import_path emberscope::engine::trail_row

struct TrailHeader {
    // The head's index in the ring, and the number of points.
    newest: u32,
    count: u32,
    // The age of the point behind the head, which is 1 at normal speed. The points behind that are one tick apart.
    second_age: f32,
    // The age of the tail, which may be more than that spacing would give it.
    tail_age: f32,
}

struct TrailPoint {
    position: vec3<f32>,
    // How far the particle had travelled, in units that scale with the player.
    distance: f32,
    // Whether the particle came here by a teleport, so that no segment leads here from the older point.
    follows_gap: bool,
}

// A distance is never negative, so its sign bit is free to mark a gap.
const GAP_BIT: u32 = 0x80000000u;

fn decode_header(cell: vec4<u32>) -> TrailHeader {
    return TrailHeader(cell.x, cell.y, bitcast<f32>(cell.z), bitcast<f32>(cell.w));
}

fn encode_header(header: TrailHeader) -> vec4<u32> {
    return vec4(header.newest, header.count, bitcast<u32>(header.second_age), bitcast<u32>(header.tail_age));
}

fn decode_point(cell: vec4<u32>) -> TrailPoint {
    return TrailPoint(bitcast<vec3<f32>>(cell.xyz), bitcast<f32>(cell.w & ~GAP_BIT), (cell.w & GAP_BIT) != 0u);
}

fn encode_point(point: TrailPoint) -> vec4<u32> {
    return vec4(bitcast<vec3<u32>>(point.position), bitcast<u32>(point.distance) | select(0u, GAP_BIT, point.follows_gap));
}

// Returns the age at which the point with this index, counted from the head, was left behind. That of the tail may
// since have been changed to `tail_age`.
fn point_age(header: TrailHeader, index: u32) -> f32 {
    return max(header.second_age + f32(index) - 1.0, 0.0);
}
