// Builds ribbons, trails and beams. The two quads that meet at a point compute its pair of vertices
// alike, so strips have no gaps; at a sharp corner they overlap instead. They are placed in the
// world, and the rasteriser clips them at the near plane.
#define_import_path emberscope::engine::strip

#import emberscope::engine::index::TOTALS
#import emberscope::engine::listed::{Item, item_count, listed}
#import emberscope::engine::look::{
    ENDPOINT, LIFETIME, ORIENTATION, TAPER, VELOCITY, WIDTH, field, job, look, particle_at, take_job,
    world_direction, world_position,
}
#import emberscope::engine::numbers::{direction_or, is_finite}
#import emberscope::engine::ranked::{ranked, standing_of}
#import emberscope::engine::record::lane_of
#import emberscope::engine::surface::{Surface, fragment_of, nowhere, surface_of}
#import emberscope::engine::view::{in_view, view}
#import emberscope::forces::{rotate, rotation_about}
#import emberscope::material::VfxFragment
#ifdef TEXTURED
#import emberscope::engine::texture::choose_sampling
#endif

@group(1) @binding(4) var<storage, read> history: array<vec4<u32>>;

struct Joint {
    is_drawn: bool,
    particle: u32,
    // The point, and its neighbours; at an end of the strip, the point again.
    before: vec3<f32>,
    here: vec3<f32>,
    after: vec3<f32>,
    // From 0 at the oldest particle, the head of a trail or the start of a beam, to 1.
    along: f32,
    half_width: f32,
    // The way that its flat side should face; zero for the camera.
    facing: vec3<f32>,
}

// `end` is 0 for the quad that leaves the joint, and 1 for the one that arrives. `side` is -1 or 1.
fn strip_surface(quad: u32, end: u32, side: f32) -> Surface {
    let joint = joint_of(quad, end);
    if !joint.is_drawn {
        return nowhere();
    }
    let arriving = direction_or(joint.here - joint.before, vec3(0.0));
    let leaving = direction_or(joint.after - joint.here, arriving);
    let own = select(leaving, direction_or(arriving, leaving), end == 1u);
    // A mitre keeps the width around a bend. At a sharp corner it would be a spike, so each quad ends squarely.
    let is_sharp = dot(arriving, leaving) < -0.3;
    let tangent = select(direction_or(arriving + leaving, leaving), own, is_sharp);
    let mitre = 1.0 / max(dot(tangent, own), 0.5);
    let to_eye = view.eye - joint.here;
    var across = direction_or(cross(joint.facing, tangent), direction_or(cross(to_eye, tangent), vec3(0.0)));
    if look.twist != 0.0 && any(tangent != vec3(0.0)) {
        across = rotate(rotation_about(tangent, look.twist * joint.along), across);
    }
    let pixel = max(-dot(to_eye, view.ahead), view.near) / view.zoom.y;
    let sideways = direction_or(in_view(across) * vec3(1.0, 1.0, 0.0), vec3(0.0, 1.0, 0.0)).xy;
    let screen = select(view.pixels.y, length(sideways * view.pixels), look.width_units == 2u);
    let wanted = abs(joint.half_width) * select(1.0, pixel * screen * 0.5, look.width_units != 0u);
    // A strip thinner than a pixel would break up, so it is drawn a pixel wide and fainter.
    let half_width = max(wanted, pixel * select(0.5, 0.9, look.falloff_start < 1.0));
    let point = joint.here + across * side * half_width * mitre;

    var made = surface_of(joint.particle, point);
    made.clip = view.clip_from_world * vec4(point, 1.0);
    made.color.a *= wanted / half_width;
    // Dividing these in the pixel keeps the middle of a tapered quad straight.
    made.mapping = vec3(joint.along, side * half_width, half_width);
    made.normal = cross(tangent, across);
    return made;
}

fn ribbon_neighbour(own: Item, number: u32) -> vec3<f32> {
    let other = listed(min(number, item_count() - 1u));
    take_job(own.job_number);
    return world_position(particle_at(select(own.slot, other.slot, other.job_number == own.job_number)));
}

// Quad k joins listed particles k and k + 1. `end` is 0 or 1.
fn ribbon_joint(quad: u32, end: u32) -> Joint {
    if quad + 1u >= item_count() || listed(quad).job_number != listed(quad + 1u).job_number {
        return Joint();
    }
    let number = quad + end;
    let own = listed(number);
    var joint: Joint;
    joint.particle = own.particle;
    joint.before = ribbon_neighbour(own, max(number, 1u) - 1u);
    joint.here = world_position(own.particle);
    joint.after = ribbon_neighbour(own, number + 1u);
    let living = ranked[job.start + TOTALS].y;
    let drawn = min(living, look.capacity);
    joint.along = f32(standing_of(job.start, own.slot).rank - (living - drawn) * look.keeps_newest) / f32(drawn - 1u);
    joint.half_width = field(own.particle, WIDTH).x;
    if look.facing == 1u {
        joint.facing = world_direction(field(own.particle, VELOCITY).xyz);
    } else if look.facing == 2u {
        // A particle without a usable orientation faces the camera.
        let rotation = field(own.particle, ORIENTATION);
        if is_finite(rotation) && length(rotation) > 1e-6 {
            joint.facing = world_direction(rotate(normalize(rotation), vec3(0.0, 0.0, 1.0)));
        }
    }
    joint.is_drawn = true;
    return joint;
}

// The number of a particle's row of history, from 1, or 0 if it has none.
fn trail_row(particle: u32) -> u32 {
    return ranked[lane_of(particle, look.row_word / 4u)][look.row_word % 4u];
}

fn trail_header(row: u32) -> u32 {
    return (job.first_row + max(row, 1u) - 1u) * (look.trail_points + 1u);
}

// The point of a row that is `age` ticks old, or its oldest.
fn trail_point(header: u32, age: u32) -> vec3<f32> {
    let ring = history[header];
    return bitcast<vec3<f32>>(history[header + 1u + (ring.x + look.trail_points - min(age, ring.y - 1u)) % look.trail_points].xyz);
}

fn trail_neighbour(header: u32, age: u32, here: vec3<f32>) -> vec3<f32> {
    let point = trail_point(header, age);
    return select(here, point, is_finite(vec4(point, 0.0)));
}

fn tapered(particle: u32, along: f32) -> f32 {
    return field(particle, WIDTH).x * mix(1.0, saturate(field(particle, TAPER).x), along);
}

// Each listed particle has a quad between each two points of its history.
fn trail_joint(quad: u32, end: u32) -> Joint {
    let spans = look.trail_points - 1u;
    if quad / spans >= item_count() {
        return Joint();
    }
    let particle = listed(quad / spans).particle;
    let row = trail_row(particle);
    let header = trail_header(row);
    let span = quad % spans;
    let is_sound = is_finite(vec4(trail_point(header, span), 0.0)) && is_finite(vec4(trail_point(header, span + 1u), 0.0));
    if row == 0u || span + 1u >= history[header].y || !is_sound {
        return Joint();
    }
    let age = span + end;
    var joint: Joint;
    joint.particle = particle;
    joint.here = trail_point(header, age);
    joint.before = trail_neighbour(header, max(age, 1u) - 1u, joint.here);
    joint.after = trail_neighbour(header, age + 1u, joint.here);
    joint.along = f32(age) / f32(spans);
    joint.half_width = tapered(particle, joint.along) * (1.0 - joint.along);
    joint.is_drawn = true;
    return joint;
}

fn beam_joint(quad: u32, end: u32) -> Joint {
    if quad >= item_count() {
        return Joint();
    }
    var joint: Joint;
    joint.particle = listed(quad).particle;
    joint.before = world_position(joint.particle);
    joint.after = joint.before + world_direction(field(joint.particle, ENDPOINT).xyz * field(joint.particle, LIFETIME).x);
    joint.here = select(joint.before, joint.after, end == 1u);
    joint.along = f32(end);
    joint.half_width = tapered(joint.particle, joint.along);
    joint.is_drawn = true;
    return joint;
}

fn joint_of(quad: u32, end: u32) -> Joint {
#ifdef RIBBON
    return ribbon_joint(quad, end);
#else ifdef TRAIL
    return trail_joint(quad, end);
#else
    return beam_joint(quad, end);
#endif
}

fn strip_fragment(given: Surface) -> VfxFragment {
    let side = given.mapping.y / given.mapping.z;
    let uv = vec2(given.mapping.x * look.tiling, 0.5 - 0.5 * side);
#ifdef TEXTURED
    choose_sampling(0.0, dpdx(uv), dpdy(uv));
#endif
    return fragment_of(given, uv, vec2(given.mapping.x * 2.0 - 1.0, side), abs(side), given.normal);
}
