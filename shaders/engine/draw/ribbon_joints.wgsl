// Finds the joints of a ribbon's quads. The draw list holds the particles of each ribbon together and in birth order,
// and a segment joins two neighbours of that list.
#define_import_path emberscope::engine::ribbon_joints

#import emberscope::engine::draw_items::{DrawItem, item_count, load_item}
#import emberscope::engine::index::TOTALS
#import emberscope::engine::joint::{Joint, curve_point, joint_between, particle_half_width, quads_per_segment, share_of_segment}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::renderer_params::{
    ORIENTATION, VELOCITY, half_span, is_same_ribbon, job, load_job, read_field, renderer, ribbon_lane, world_direction,
    world_position,
}
#import emberscope::engine::src_pool::{src_pool, rank_of_slot}
#import emberscope::forces::rotate

// Returns the particle of the draw item with this index, or that of `item` if the two are in different ribbons.
fn neighbour(item: DrawItem, index: u32) -> u32 {
    let other = load_item(min(index, item_count() - 1u));
    load_job(item.job_index);
    if other.job_index != item.job_index || !is_same_ribbon(item.particle, other.particle) {
        return item.particle;
    }
    return other.particle;
}

// Counts the items of the same ribbon on one side of the item with this index, by binary search. `direction` is -1 or 1,
// and there are at most `limit` of them.
fn count_neighbours(item: DrawItem, index: u32, direction: i32, limit: u32) -> u32 {
    var low = 0u;
    var high = limit;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if neighbour(item, u32(i32(index) + direction * i32(middle))) != item.particle {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return low;
}

// Returns how far along its ribbon the item with this index lies, from 0 to 1.
fn position_along(item: DrawItem, index: u32) -> f32 {
    if job.has_several_ribbons != 0u {
        let older = count_neighbours(item, index, -1, index);
        return f32(older) / f32(older + count_neighbours(item, index, 1, item_count() - 1u - index));
    }
    let alive_count = src_pool[job.index_offset + TOTALS].y;
    let drawn_count = min(alive_count, renderer.capacity);
    let first_drawn_rank = (alive_count - drawn_count) * renderer.keeps_newest;
    return f32(rank_of_slot(job.index_offset, item.slot).rank - first_drawn_rank) / f32(drawn_count - 1u);
}

// Returns the joint at the draw item with this index.
fn joint_at(index: u32) -> Joint {
    let item = load_item(index);
    var joint: Joint;
    joint.particle = item.particle;
    joint.previous = world_position(neighbour(item, max(index, 1u) - 1u));
    joint.position = world_position(item.particle);
    joint.next = world_position(neighbour(item, index + 1u));
    joint.along = position_along(item, index);
#ifdef TILED_BY_LENGTH
    joint.distance = bitcast<f32>(ribbon_lane(item.particle).z);
#endif
    joint.half_width = particle_half_width(item.particle);
    joint.half_span = half_span(item.particle);
    if renderer.facing == 1u {
        joint.facing = world_direction(read_field(item.particle, VELOCITY).xyz);
    } else if renderer.facing == 2u {
        // A particle without a usable orientation faces the camera.
        let rotation = read_field(item.particle, ORIENTATION);
        if is_finite(rotation) && length(rotation) > 1e-6 {
            joint.facing = world_direction(rotate(normalize(rotation), vec3(0.0, 0.0, 1.0)));
        }
    }
    joint.is_drawn = true;
    return joint;
}

// Returns the joint at the share `t` of the segment that starts at the draw item with this index.
fn smooth_joint(index: u32, t: f32) -> Joint {
    let first = joint_at(index);
    let last = joint_at(index + 1u);
    var joint = joint_between(first, last, t);
#ifdef SPAN
    // Each edge follows a curve of its own, so a blade keeps its length as it turns.
    let item = load_item(index);
    let centers = mat4x3(first.previous, first.position, last.position, last.next);
    let spans = mat4x3(half_span(neighbour(item, max(index, 1u) - 1u)), first.half_span, last.half_span,
        half_span(neighbour(load_item(index + 1u), index + 2u)));
    let tips = centers + spans;
    let bases = centers - spans;
    let tip = curve_point(tips[0], tips[1], tips[2], tips[3], t).position;
    let base = curve_point(bases[0], bases[1], bases[2], bases[3], t).position;
    joint.position = 0.5 * (tip + base);
    joint.half_span = 0.5 * (tip - base);
#endif
    return joint;
}

// Returns one end of the draw's quad with this index. Segment k joins the draw's items k and k + 1.
fn ribbon_joint(quad: u32, end: u32) -> Joint {
    let segment = quad / quads_per_segment();
    if segment + 1u >= item_count() {
        return Joint();
    }
    let item = load_item(segment);
    if neighbour(item, segment + 1u) == item.particle {
        return Joint();
    }
#ifdef SMOOTH
    return smooth_joint(segment, share_of_segment(quad, end));
#else
    return joint_at(segment + end);
#endif
}
