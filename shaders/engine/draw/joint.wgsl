// Declares the joints at which the quads of ribbons, trails and beams meet, and the curve that a smooth strip follows
// between two of its points.
#define_import_path emberscope::engine::joint

#import emberscope::engine::numbers::normalize_or
#import emberscope::engine::renderer_params::{TAPER, WIDTH, job, read_field, renderer}

// A strip turns a sharp corner where the cosine between two segments is below this.
const SHARP_CORNER: f32 = -0.3;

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
    // The length by which a texture tiles. It grows in the same direction as `along`, and stays with the joint.
    distance: f32,
    half_width: f32,
    // The direction that the strip's flat side should face, or zero to face the camera.
    facing: vec3<f32>,
    // For a ribbon that spans two points, the vector from the joint to the tip.
    half_span: vec3<f32>,
    // A joint on a smooth ribbon lies this share of the way from `particle` to `next_particle`.
    next_particle: u32,
    share: f32,
}

// Returns the number of quads that draw the segment between two points of a strip.
fn quads_per_segment() -> u32 {
#ifdef SMOOTH
    return renderer.smoothing;
#else
    return 1u;
#endif
}

fn particle_half_width(particle: u32) -> f32 {
    return read_field(particle, WIDTH).x * job.size_scale;
}

// Returns the particle's half width at a position along its strip, with the taper applied.
fn tapered_half_width(particle: u32, along: f32) -> f32 {
    return particle_half_width(particle) * mix(1.0, saturate(read_field(particle, TAPER).x), along);
}

struct CurvePoint {
    position: vec3<f32>,
    tangent: vec3<f32>,
}

// Returns the direction of a curve where a segment along `chord` meets a neighbour that runs along `other`. It is zero
// if there is no neighbour, or if the corner is too sharp to be rounded.
fn shared_tangent(chord: vec3<f32>, other: vec3<f32>) -> vec3<f32> {
    let direction = normalize_or(other, -chord);
    return select(vec3(0.0), normalize_or(chord + direction, chord), dot(chord, direction) >= SHARP_CORNER);
}

// Returns a point of the cubic Hermite curve from `start` to `end`, for `t` from 0 to 1. Through evenly spaced points
// of a circle, the curve is that circle to within a thousandth of its radius, for up to a quarter turn a segment.
fn curve_point(before: vec3<f32>, start: vec3<f32>, end: vec3<f32>, after: vec3<f32>, t: f32) -> CurvePoint {
    let chord = normalize_or(end - start, vec3(0.0));
    let at_start = shared_tangent(chord, start - before);
    let at_end = shared_tangent(chord, after - end);
    // An end without a tangent of its own mirrors the other, so that an arc stays an arc up to the strip's end.
    let first = normalize_or(at_start, normalize_or(-reflect(at_end, chord), chord));
    let last = normalize_or(at_end, normalize_or(-reflect(at_start, chord), chord));
    let reach = 2.0 * distance(start, end);
    let leaving = first * reach / (1.0 + dot(first, chord));
    let arriving = last * reach / (1.0 + dot(last, chord));
    let s = 1.0 - t;
    let position = mix(start, end, t * t * (3.0 - 2.0 * t)) + (leaving * s - arriving * t) * s * t;
    let slope = (end - start) * 6.0 * s * t + leaving * s * (1.0 - 3.0 * t) + arriving * t * (3.0 * t - 2.0);
    return CurvePoint(position, normalize_or(slope, chord));
}

// Returns the joint at the share `t` of the curve between two neighbouring joints.
fn joint_between(first: Joint, last: Joint, t: f32) -> Joint {
    let point = curve_point(first.previous, first.position, last.position, last.next, t);
    var joint = first;
    joint.position = point.position;
    joint.previous = point.position - point.tangent;
    joint.next = point.position + point.tangent;
    joint.along = mix(first.along, last.along, t);
    joint.distance = mix(first.distance, last.distance, t);
    joint.half_width = mix(first.half_width, last.half_width, t);
    joint.facing = mix(normalize_or(first.facing, vec3(0.0)), normalize_or(last.facing, vec3(0.0)), t);
    joint.next_particle = last.particle;
    joint.share = t;
    return joint;
}

// Returns how far along its segment one end of a quad lies, from 0 to 1.
fn share_of_segment(quad: u32, end: u32) -> f32 {
    return f32(quad % quads_per_segment() + end) / f32(quads_per_segment());
}
