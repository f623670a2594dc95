// Draws the debug markers: a dot or a velocity arrow for each living particle, coloured by one of its fields. The
// emitter's renderers play no part. Each instance is one emitter of one player, and each marker has nine vertices.

#import emberscope::engine::index::TOTALS
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::ramp::ramp
#import emberscope::engine::src_pool::{src_pool, slot_with_rank}
#import emberscope::engine::record::{FieldAccessor, record_cell, decode_field, field_cell}
#import emberscope::engine::view::{clip_distance, view}

// The Rust side, which explains each field, is `engine::draw::markers::MarkerJob`.
struct MarkerJob {
    world_from_emitter: mat3x4<f32>,
    position: FieldAccessor,
    velocity: FieldAccessor,
    id: FieldAccessor,
    value: FieldAccessor,
    range: vec2<f32>,
    component: u32,
    arrow_seconds: f32,
    index_offset: u32,
    records_offset: u32,
    lanes: u32,
    id_stride: u32,
}

@group(0) @binding(0) var<storage, read> jobs: array<MarkerJob>;

struct Marker {
    @builtin(position) clip: vec4<f32>,
    @location(0) color: vec3<f32>,
}

fn field_at(cell: u32, source: FieldAccessor) -> vec4<f32> {
    return decode_field(source, src_pool[field_cell(cell, source)]);
}

@vertex
fn marker_vertex(@builtin(instance_index) job_index: u32, @builtin(vertex_index) index: u32) -> Marker {
    let job = jobs[job_index];
    let culled = Marker(vec4(2.0, 2.0, 2.0, 1.0), vec3(0.0));
    if index / 9u >= src_pool[job.index_offset + TOTALS].y {
        return culled;
    }
    let cell = record_cell(job.records_offset, job.lanes, slot_with_rank(job.index_offset, index / 9u));
    let tail = vec4(field_at(cell, job.position).xyz, 1.0) * job.world_from_emitter;
    let tip = tail + vec4(field_at(cell, job.velocity).xyz * job.arrow_seconds, 0.0) * job.world_from_emitter;
    let ends = array(view.clip_from_world * vec4(tail, 1.0), view.clip_from_world * vec4(tip, 1.0));
    let is_chosen = src_pool[field_cell(cell, job.id)][job.id.component] % job.id_stride == 0u;
    if !is_chosen || !is_finite(ends[0] + ends[1]) || min(clip_distance(ends[0]), clip_distance(ends[1])) < view.near {
        return culled;
    }
    // In each corner, x chooses the arrow's tail or its tip, and y and z are offsets in pixels along and across the
    // arrow. The first six corners are the shaft, and the last three are the head.
    var arrow = array(
        vec3(0.0, 0.0, -0.7), vec3(0.0, 0.0, 0.7), vec3(1.0, 0.0, -0.7),
        vec3(1.0, 0.0, -0.7), vec3(0.0, 0.0, 0.7), vec3(1.0, 0.0, 0.7),
        vec3(1.0, -2.0, -3.0), vec3(1.0, -2.0, 3.0), vec3(1.0, 5.0, 0.0),
    );
    var corner = arrow[index % 9u];
    let screen_delta = (ends[1].xy / ends[1].w - ends[0].xy / ends[0].w) * view.size;
    var along = normalize(screen_delta);
    // An arrow shorter than a pixel becomes a dot: the shaft turns into a square, and the head collapses.
    if dot(screen_delta, screen_delta) < 1.0 {
        corner = vec3(0.0, corner.x * 2.0 - 1.0, sign(corner.z)) * 1.6 * f32(index % 9u < 6u);
        along = vec2(1.0, 0.0);
    }
    var clip = select(ends[0], ends[1], corner.x > 0.5);
    let pixel_offset = (along * corner.y + vec2(-along.y, along.x) * corner.z) * max(view.size.y / 700.0, 1.0);
    clip += vec4(pixel_offset * 2.0 / view.size * clip.w, 0.0, 0.0);
    let components = field_at(cell, job.value);
    let value = select(components[min(job.component, 3u)], length(components), job.component > 3u);
    let color = ramp((value - job.range.x) / max(job.range.y - job.range.x, 1e-20));
    return Marker(clip, select(vec3(1.0, 0.0, 1.0), color, is_finite(vec4(value))));
}

@fragment
fn marker_fragment(marker: Marker) -> @location(0) vec4<f32> {
    return vec4(marker.color, 1.0);
}
