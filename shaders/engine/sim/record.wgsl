// Addresses and decodes the fields of particle records, for the engine kernels that work with any program's layout.
//
// The particles of a ribbon have a ribbon lane after their own fields. It holds the ribbon's id in x and its piece in y,
// and only particles that agree in both are joined. If a texture tiles by length, z is the distance along the piece, and
// w is 1 once that has been measured. If the ribbon spans two points, the next lane holds the vector from the particle to
// the tip.
#define_import_path emberscope::engine::record

#import emberscope::engine::batch::{BLOCK_SIZE, data, load_floats}

// The lane number of a field that the program's layout leaves out.
const UNSTORED: u32 = 0xffffffffu;

// The location and type of one field in a particle record. The layout matches the struct of the same name in
// `src/engine/sim/layout.rs`.
struct FieldAccessor {
    lane: u32,
    component: u32,
    // 0: f32. 1: i32. 2: u32.
    scalar: u32,
    width: u32,
    // The field's value if its lane is `UNSTORED`.
    initial: vec4<f32>,
}

// Returns the cell of a slot's first lane. A block stores each lane contiguously for all its 256 slots.
fn record_cell(records_offset: u32, lane_count: u32, slot: u32) -> u32 {
    return records_offset + (slot & ~(BLOCK_SIZE - 1u)) * lane_count + (slot & (BLOCK_SIZE - 1u));
}

// Returns the cell of one lane of the record that starts at `cell`.
fn lane_cell(cell: u32, lane: u32) -> u32 {
    return cell + lane * BLOCK_SIZE;
}

// Returns the cell that holds a field of the record that starts at `cell`. For a field that is not stored, it returns a
// valid cell whose contents are ignored.
fn field_cell(cell: u32, accessor: FieldAccessor) -> u32 {
    return lane_cell(cell, select(accessor.lane, 0u, accessor.lane == UNSTORED));
}

// Reads a field's description from two cells of the job data.
fn load_accessor(cell: u32) -> FieldAccessor {
    let packed = data[cell];
    return FieldAccessor(packed.x, packed.y, packed.z, packed.w, load_floats(cell + 1u));
}

// Extracts a field from the contents of its lane, converted to floats and padded with zeros.
fn decode_field(accessor: FieldAccessor, lane: vec4<u32>) -> vec4<f32> {
    let first = lane[accessor.component];
    var value = bitcast<vec4<f32>>(vec4(first, select(lane.y, lane.w, accessor.component == 2u), lane.z, lane.w));
    value.x = select(select(value.x, f32(bitcast<i32>(first)), accessor.scalar == 1u), f32(first), accessor.scalar == 2u);
    value = select(vec4(0.0), value, vec4(0u, 1u, 2u, 3u) < vec4(accessor.width));
    return select(value, accessor.initial, accessor.lane == UNSTORED);
}

// Does the same for a field that is known to be a vector of `width` floats, which takes far fewer instructions. Only a
// vector of two can start in the middle of its lane.
fn decode_vector(accessor: FieldAccessor, lane: vec4<u32>, width: u32) -> vec4<f32> {
    let words = select(lane, lane.zwzw, width == 2u && accessor.component == 2u);
    let value = select(bitcast<vec4<f32>>(words), accessor.initial, accessor.lane == UNSTORED);
    return select(vec4(0.0), value, vec4(0u, 1u, 2u, 3u) < vec4(width));
}

// Applies the affine matrix whose three rows start at a cell of the job data.
// `point.w` is 1 for a position and 0 for a direction.
fn transform_affine(rows: u32, point: vec4<f32>) -> vec3<f32> {
    return vec3(dot(load_floats(rows), point), dot(load_floats(rows + 1u), point), dot(load_floats(rows + 2u), point));
}
