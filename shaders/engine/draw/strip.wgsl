// Builds the quads of ribbons, trails and beams. Two quads that meet at a joint compute the joint's pair of vertices in
// the same way, so a strip has no gaps. At a sharp corner the quads overlap instead. The vertices are computed in world
// space, and the rasteriser clips them at the near plane. Only the trail of a pack's material has separate quads.
#define_import_path emberscope::engine::strip

#import emberscope::engine::draw_items::{item_count, load_item}
#import emberscope::engine::joint::{Joint, SHARP_CORNER, tapered_half_width}
#import emberscope::engine::renderer_params::{
    ENDPOINT, LIFETIME, job, read_field, renderer, world_direction, world_position,
}
#import emberscope::engine::numbers::{normalize_or, is_finite}
#import emberscope::engine::ribbon_joints::ribbon_joint
#import emberscope::engine::surface::{Surface, base_fragment, base_surface, culled_vertex, is_culled, mix_particles}
#import emberscope::engine::trail_joints::{trail_joint, trail_quad_count}
#import emberscope::engine::triangle::{clip_to_pixel, is_within_depth_range}
#import emberscope::engine::view::{clip_distance, perspective_divisor, to_view_space, towards_eye, view}
#import emberscope::forces::{rotate, rotation_about}
#import emberscope::material::VfxFragment
#import emberscope::engine::texture::begin_sampling

// Returns the values of a vertex that come from the joint's particle and its place along the strip.
fn strip_vertex(joint: Joint, position: vec3<f32>, side: f32, half_width: f32) -> Surface {
    var result = base_surface(joint.particle, position);
#ifdef SMOOTH
#ifdef RIBBON
    result = mix_particles(result, base_surface(joint.next_particle, position), joint.share);
#endif
#endif
    result.clip = view.clip_from_world * vec4(position, 1.0);
    // The fragment shader divides y by z, which keeps the centre line of a tapered quad straight.
    result.mapping = vec3(joint.along, side * half_width, half_width);
#ifdef TILED_BY_LENGTH
    result.mapping.x = joint.distance;
    result.along = joint.along;
#endif
    return result;
}

// Returns one vertex of a ribbon that spans two points. `side` is -1 at the base and 1 at the tip.
fn span_surface(joint: Joint, side: f32) -> Surface {
    if !joint.is_drawn || !is_finite(vec4(joint.half_span, 0.0)) {
        return culled_vertex();
    }
    let position = joint.position + joint.half_span * side;
    var result = strip_vertex(joint, position, side, max(length(joint.half_span), 1e-9));
    let normal = normalize_or(cross(joint.next - joint.previous, joint.half_span), -view.forward);
    result.normal = faceForward(normal, -towards_eye(position), normal);
    return result;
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
    let is_sharp = dot(incoming, outgoing) < SHARP_CORNER;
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

    var result = strip_vertex(joint, joint.position + across * side * half_width * mitre, side, half_width);
    result.color.a *= requested_half_width / half_width;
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

// Returns one vertex of one quad of a particle's trail.
fn trail_surface(particle: u32, quad: u32, end: u32, side: f32) -> Surface {
#ifdef SEPARATE_SEGMENTS
    return separate_segment_surface(trail_joint(particle, quad, 0u), trail_joint(particle, quad, 1u), end, side);
#else
    return joint_surface(trail_joint(particle, quad, end), end, side);
#endif
}

// Returns whether each quad of a particle's trail is at most `max_size` pixels across, and needs no clipping.
fn is_trail_small(particle: u32, max_size: f32) -> bool {
    for (var quad = 0u; quad < trail_quad_count(); quad++) {
        let first = trail_surface(particle, quad, 0u, -1.0);
        let a = first.clip;
        let b = trail_surface(particle, quad, 0u, 1.0).clip;
        let c = trail_surface(particle, quad, 1u, -1.0).clip;
        let d = trail_surface(particle, quad, 1u, 1.0).clip;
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
    joint.distance = distance(joint.previous, joint.position) / job.size_scale;
    joint.half_width = tapered_half_width(joint.particle, joint.along);
    joint.is_drawn = true;
    return joint;
}

// Returns one end of the draw's quad with this index.
fn strip_joint(quad: u32, end: u32) -> Joint {
#ifdef RIBBON
    return ribbon_joint(quad, end);
#else ifdef TRAIL
    if quad / trail_quad_count() >= item_count() {
        return Joint();
    }
    return trail_joint(load_item(quad / trail_quad_count()).particle, quad % trail_quad_count(), end);
#else
    return beam_joint(quad, end);
#endif
}

// Returns one vertex of the draw's quad with this index.
fn strip_surface(quad: u32, end: u32, side: f32) -> Surface {
#ifdef SEPARATE_SEGMENTS
    return separate_segment_surface(strip_joint(quad, 0u), strip_joint(quad, 1u), end, side);
#else ifdef SPAN
    return span_surface(strip_joint(quad, end), side);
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
#ifdef TILED_BY_LENGTH
    let along = surface.along;
#else
    let along = surface.mapping.x;
#endif
    return base_fragment(surface, uv, vec2(along * 2.0 - 1.0, side), abs(side), surface.normal);
}
