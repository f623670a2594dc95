// Finds the joints of a trail's quads in the history that `trails.wgsl` has recorded. Points are counted from the
// trail's head, and segment k joins the points k and k + 1.
#define_import_path emberscope::engine::trail_joints

#import emberscope::engine::joint::{Joint, joint_between, quads_per_segment, share_of_segment, tapered_half_width}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::record::lane_cell
#import emberscope::engine::renderer_params::{job, renderer}
#import emberscope::engine::src_pool::src_pool
#import emberscope::engine::trail_row::{TrailPoint, decode_header, decode_point, point_age}

@group(1) @binding(4) var<storage, read> history: array<vec4<u32>>;

// Returns the number of quads that each particle's trail has room for.
fn trail_quad_count() -> u32 {
    return (renderer.trail_points - 1u) * quads_per_segment();
}

// Returns the particle's row of the trail history, counting from 1, or 0 if the particle has no row.
fn trail_row(particle: u32) -> u32 {
    return src_pool[lane_cell(particle, renderer.row_word / 4u)][renderer.row_word % 4u];
}

// Returns the cell of `history` at which a row starts.
fn trail_header(row: u32) -> u32 {
    return (job.first_row + max(row, 1u) - 1u) * (renderer.trail_points + 1u);
}

// Returns the point of a row with this index, or the tail if the row is shorter than that.
fn trail_point(header_cell: u32, index: u32) -> TrailPoint {
    let header = decode_header(history[header_cell]);
    let ring_index = (header.newest + renderer.trail_points - min(index, header.count - 1u)) % renderer.trail_points;
    return decode_point(history[header_cell + 1u + ring_index]);
}

// Returns whether a segment is drawn from a point to the next older one.
fn are_joined(newer: TrailPoint, older: TrailPoint) -> bool {
    return !newer.follows_gap && is_finite(vec4(newer.position, 0.0)) && is_finite(vec4(older.position, 0.0));
}

// Returns the joint at the point with this index.
fn joint_at(particle: u32, header_cell: u32, index: u32) -> Joint {
    let header = decode_header(history[header_cell]);
    let point = trail_point(header_cell, index);
    let newer = trail_point(header_cell, max(index, 1u) - 1u);
    let older = trail_point(header_cell, index + 1u);
    var joint: Joint;
    joint.particle = particle;
    joint.position = point.position;
    joint.previous = select(point.position, newer.position, are_joined(newer, point));
    joint.next = select(point.position, older.position, are_joined(point, older));
    let age = select(point_age(header, index), header.tail_age, index + 1u == header.count);
    joint.along = age / f32(renderer.trail_points - 1u);
    joint.distance = -point.distance;
    joint.half_width = tapered_half_width(particle, joint.along) * (1.0 - joint.along);
    joint.is_drawn = true;
    return joint;
}

// Returns one end of one quad of a particle's trail.
fn trail_joint(particle: u32, quad: u32, end: u32) -> Joint {
    let segment = quad / quads_per_segment();
    let row = trail_row(particle);
    let header_cell = trail_header(row);
    let is_joined = are_joined(trail_point(header_cell, segment), trail_point(header_cell, segment + 1u));
    if row == 0u || segment + 1u >= decode_header(history[header_cell]).count || !is_joined {
        return Joint();
    }
#ifdef SMOOTH
    return joint_between(joint_at(particle, header_cell, segment), joint_at(particle, header_cell, segment + 1u),
        share_of_segment(quad, end));
#else
    return joint_at(particle, header_cell, segment + end);
#endif
}
