// Builds the quads of ribbons, trails and beams. Two quads that meet at a joint compute the joint's pair of vertices in
// the same way, so a strip has no gaps. At a sharp corner the quads overlap instead. The vertices are computed in world
// space, and the rasteriser clips them at the near plane. Only the trail of a pack's material has separate quads.
#define_import_path emberscope::engine::strip

#import emberscope::engine::index::TOTALS
#import emberscope::engine::draw_items::{DrawItem, item_count, load_item}
#import emberscope::engine::renderer_params::{
    ENDPOINT, LIFETIME, ORIENTATION, TAPER, VELOCITY, WIDTH, read_field, job, renderer, particle_cell, load_job,
    world_direction, world_position,
}
#import emberscope::engine::numbers::{normalize_or, is_finite}
#import emberscope::engine::src_pool::{src_pool, rank_of_slot}
#import emberscope::engine::record::lane_cell
#import emberscope::engine::surface::{Surface, base_fragment, base_surface, culled_vertex, is_culled}
#import emberscope::engine::triangle::{clip_to_pixel, is_within_depth_range}
#import emberscope::engine::view::{clip_distance, perspective_divisor, to_view_space, towards_eye, view}
#import emberscope::forces::{rotate, rotation_about}
#import emberscope::material::VfxFragment
#import emberscope::engine::texture::begin_sampling

// The trail history. Each row is a header cell, with the ring's newest index in x and its length in y, followed by a
// ring of points.
@group(1) @binding(4) var<storage, read> history: array<vec4<u32>>;

// A point on a strip's centre line, at which a quad starts or ends.
struct Joint {
    is_drawn: bool,
    particle: u32,
    // The joint's position and the positions of its neighbours. At an end of the strip, the missing neighbour repeats
    // the joint's position.
    previous: vec3<f32>,
    position: vec3<f32>,
    next: vec3<f32>,
    // The position along the strip, up to 1. It is 0 at a ribbon's oldest particle, a trail's head or a beam's start.
    along: f32,
    half_width: f32,
    // The direction that the strip's flat side should face, or zero to face the camera.
    facing: vec3<f32>,
}

// Returns one vertex of a quad. `end` is 0 at the quad's first joint and 1 at its second, and `side` is -1 or 1.
fn joint_surface(joint: Joint, end: u32, side: f32) -> Surface {
    if !joint.is_drawn {
        return culled_vertex();
    }
    let incoming = normalize_or(joint.position - joint.previous, vec3(0.0));
    let outgoing = normalize_or(joint.next - joint.position, incoming);
    let quad_direction = select(outgoing, normalize_or(incoming, outgoing), end == 1u);
    // A mitre keeps the width around a bend. At a sharp corner it would be a spike, so each quad ends squarely.
    let is_sharp = dot(incoming, outgoing) < -0.3;
    let tangent = select(normalize_or(incoming + outgoing, outgoing), quad_direction, is_sharp);
    let mitre = 1.0 / max(dot(tangent, quad_direction), 0.5);
    let to_eye = towards_eye(joint.position);
    var across = normalize_or(cross(joint.facing, tangent), normalize_or(cross(to_eye, tangent), vec3(0.0)));
    if renderer.twist != 0.0 && any(tangent != vec3(0.0)) {
        across = rotate(rotation_about(tangent, renderer.twist * joint.along), across);
    }
    let pixel_size = perspective_divisor(max(-dot(to_eye, view.forward), view.near)) / view.focal_length.y;
    let sideways = normalize_or(to_view_space(across) * vec3(1.0, 1.0, 0.0), vec3(0.0, 1.0, 0.0)).xy;
    let screen = select(view.size.y, length(sideways * view.size), renderer.width_units == 2u);
    let requested_half_width = abs(joint.half_width)
        * select(1.0, pixel_size * screen * 0.5, renderer.width_units != 0u);
    // A strip thinner than a pixel would break up, so it is drawn a pixel wide and fainter.
    let half_width = max(requested_half_width, pixel_size * select(0.5, 0.9, renderer.falloff_start < 1.0));
    let vertex_position = joint.position + across * side * half_width * mitre;

    var result = base_surface(joint.particle, vertex_position);
    result.clip = view.clip_from_world * vec4(vertex_position, 1.0);
    result.color.a *= requested_half_width / half_width;
    // The fragment shader divides y by z, which keeps the centre line of a tapered quad straight.
    result.mapping = vec3(joint.along, side * half_width, half_width);
    result.normal = cross(tangent, across);
    return result;
}

// Returns one end of a quad in NDC. An end behind the near plane is moved towards the other end, up to that plane.
fn clip_to_near_plane(end: vec4<f32>, other: vec4<f32>) -> vec4<f32> {
    let distance = clip_distance(end);
    let clip = select(end, mix(end, other, (view.near - distance) / (clip_distance(other) - distance)), distance < view.near);
    return vec4(clip.xy / clip.w, saturate(clip.z / clip.w), 1.0);
}

// Returns one vertex of a trail's quad as ForgeaX draws it. The quad is a rectangle in NDC that is not joined to its
// neighbours. It reaches past both of its ends by the trail's width, so the quads overlap and their alpha piles up.
fn separate_segment_surface(first: Joint, last: Joint, end: u32, side: f32) -> Surface {
    let first_clip = view.clip_from_world * vec4(first.position, 1.0);
    let last_clip = view.clip_from_world * vec4(last.position, 1.0);
    if !first.is_drawn || max(clip_distance(first_clip), clip_distance(last_clip)) <= view.near {
        return culled_vertex();
    }
    let first_ndc = clip_to_near_plane(first_clip, last_clip);
    let last_ndc = clip_to_near_plane(last_clip, first_clip);
    let tangent = normalize_or(vec3(last_ndc.xy - first_ndc.xy, 0.0), vec3(1.0, 0.0, 0.0)).xy;
    let is_last = end == 1u;
    let overhang = tapered_half_width(first.particle, first.along) * select(-1.0, 1.0, is_last);
    let offset = tangent * overhang + vec2(-tangent.y, tangent.x) * side * first.half_width;

    var result = base_surface(first.particle, select(first.position, last.position, is_last));
    result.clip = select(first_ndc, last_ndc, is_last) + vec4(offset, 0.0, 0.0);
    result.mapping = vec3(select(first.along, last.along, is_last), side, 1.0);
    result.normal = -view.forward;
    return result;
}

// Returns the position of the draw item with this index, or the position of `item` if the two are in different ribbons.
fn ribbon_neighbour(item: DrawItem, index: u32) -> vec3<f32> {
    let other = load_item(min(index, item_count() - 1u));
    load_job(item.job_index);
    return world_position(particle_cell(select(item.slot, other.slot, other.job_index == item.job_index)));
}

// Returns one end of a ribbon's quad. Quad k joins the draw's items k and k + 1.
fn ribbon_joint(quad: u32, end: u32) -> Joint {
    if quad + 1u >= item_count() || load_item(quad).job_index != load_item(quad + 1u).job_index {
        return Joint();
    }
    let index = quad + end;
    let item = load_item(index);
    var joint: Joint;
    joint.particle = item.particle;
    joint.previous = ribbon_neighbour(item, max(index, 1u) - 1u);
    joint.position = world_position(item.particle);
    joint.next = ribbon_neighbour(item, index + 1u);
    let alive_count = src_pool[job.index_offset + TOTALS].y;
    let drawn_count = min(alive_count, renderer.capacity);
    let first_drawn_rank = (alive_count - drawn_count) * renderer.keeps_newest;
    joint.along = f32(rank_of_slot(job.index_offset, item.slot).rank - first_drawn_rank) / f32(drawn_count - 1u);
    joint.half_width = read_field(item.particle, WIDTH).x;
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

// Returns the particle's row of the trail history, counting from 1, or 0 if the particle has no row.
fn trail_row(particle: u32) -> u32 {
    return src_pool[lane_cell(particle, renderer.row_word / 4u)][renderer.row_word % 4u];
}

// Returns the cell of `history` at which a row starts.
fn trail_header(row: u32) -> u32 {
    return (job.first_row + max(row, 1u) - 1u) * (renderer.trail_points + 1u);
}

// Returns the point of a row that is `age` ticks old, or the oldest point if the row is shorter than that.
fn trail_point(header: u32, age: u32) -> vec3<f32> {
    let ring = history[header];
    return bitcast<vec3<f32>>(history[header + 1u
        + (ring.x + renderer.trail_points - min(age, ring.y - 1u)) % renderer.trail_points].xyz);
}

fn trail_neighbour(header: u32, age: u32, position: vec3<f32>) -> vec3<f32> {
    let neighbour = trail_point(header, age);
    return select(position, neighbour, is_finite(vec4(neighbour, 0.0)));
}

// Returns the particle's half width at a position along its strip, with the taper applied.
fn tapered_half_width(particle: u32, along: f32) -> f32 {
    return read_field(particle, WIDTH).x * mix(1.0, saturate(read_field(particle, TAPER).x), along);
}

// Returns one end of a trail's quad. Each particle has a quad between every two consecutive points of its history.
fn trail_joint(particle: u32, segment: u32, end: u32) -> Joint {
    let segment_count = renderer.trail_points - 1u;
    let row = trail_row(particle);
    let header = trail_header(row);
    let is_valid = is_finite(vec4(trail_point(header, segment), 0.0))
        && is_finite(vec4(trail_point(header, segment + 1u), 0.0));
    if row == 0u || segment + 1u >= history[header].y || !is_valid {
        return Joint();
    }
    let age = segment + end;
    var joint: Joint;
    joint.particle = particle;
    joint.position = trail_point(header, age);
    joint.previous = trail_neighbour(header, max(age, 1u) - 1u, joint.position);
    joint.next = trail_neighbour(header, age + 1u, joint.position);
    joint.along = f32(age) / f32(segment_count);
    joint.half_width = tapered_half_width(particle, joint.along) * (1.0 - joint.along);
    joint.is_drawn = true;
    return joint;
}

// Returns one vertex of one quad of a particle's trail.
fn trail_surface(particle: u32, segment: u32, end: u32, side: f32) -> Surface {
#ifdef SEPARATE_SEGMENTS
    return separate_segment_surface(trail_joint(particle, segment, 0u), trail_joint(particle, segment, 1u), end, side);
#else
    return joint_surface(trail_joint(particle, segment, end), end, side);
#endif
}

// Returns whether each quad of a particle's trail is at most `max_size` pixels across, and needs no clipping.
fn is_trail_small(particle: u32, max_size: f32) -> bool {
    for (var segment = 0u; segment + 1u < renderer.trail_points; segment++) {
        let first = trail_surface(particle, segment, 0u, -1.0);
        let a = first.clip;
        let b = trail_surface(particle, segment, 0u, 1.0).clip;
        let c = trail_surface(particle, segment, 1u, -1.0).clip;
        let d = trail_surface(particle, segment, 1u, 1.0).clip;
        let low = min(min(clip_to_pixel(a), clip_to_pixel(b)), min(clip_to_pixel(c), clip_to_pixel(d)));
        let high = max(max(clip_to_pixel(a), clip_to_pixel(b)), max(clip_to_pixel(c), clip_to_pixel(d)));
        let is_unclipped = is_finite(a + b + c + d) && is_within_depth_range(a) && is_within_depth_range(b)
            && is_within_depth_range(c) && is_within_depth_range(d);
        if !is_culled(first) && !(is_unclipped && all(high - low <= vec2(max_size))) {
            return false;
        }
    }
    return true;
}

fn beam_joint(quad: u32, end: u32) -> Joint {
    if quad >= item_count() {
        return Joint();
    }
    var joint: Joint;
    joint.particle = load_item(quad).particle;
    joint.previous = world_position(joint.particle);
    joint.next = joint.previous
        + world_direction(read_field(joint.particle, ENDPOINT).xyz * read_field(joint.particle, LIFETIME).x);
    joint.position = select(joint.previous, joint.next, end == 1u);
    joint.along = f32(end);
    joint.half_width = tapered_half_width(joint.particle, joint.along);
    joint.is_drawn = true;
    return joint;
}

// Returns one end of the draw's quad with this index.
fn strip_joint(quad: u32, end: u32) -> Joint {
#ifdef RIBBON
    return ribbon_joint(quad, end);
#else ifdef TRAIL
    let segment_count = renderer.trail_points - 1u;
    if quad / segment_count >= item_count() {
        return Joint();
    }
    return trail_joint(load_item(quad / segment_count).particle, quad % segment_count, end);
#else
    return beam_joint(quad, end);
#endif
}

// Returns one vertex of the draw's quad with this index.
fn strip_surface(quad: u32, end: u32, side: f32) -> Surface {
#ifdef SEPARATE_SEGMENTS
    return separate_segment_surface(strip_joint(quad, 0u), strip_joint(quad, 1u), end, side);
#else
    return joint_surface(strip_joint(quad, end), end, side);
#endif
}

// Returns the texture coordinates for a surface's `mapping`.
fn strip_uv(mapping: vec3<f32>) -> vec2<f32> {
    return vec2(mapping.x * renderer.tiling, 0.5 - 0.5 * mapping.y / mapping.z);
}

// Builds the fragment hook's input for one pixel of a strip, given the derivatives of its uv along the screen's x and y.
fn strip_fragment(surface: Surface, uv_dx: vec2<f32>, uv_dy: vec2<f32>) -> VfxFragment {
    let side = surface.mapping.y / surface.mapping.z;
    let uv = strip_uv(surface.mapping);
    begin_sampling(0.0, uv_dx, uv_dy);
    return base_fragment(surface, uv, vec2(surface.mapping.x * 2.0 - 1.0, side), abs(side), surface.normal);
}
