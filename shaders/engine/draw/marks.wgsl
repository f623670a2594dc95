// Draws a dot or a velocity arrow for each living particle, coloured by one of its fields,
// whatever its renderers are. An instance is one emitter of one player, and nine vertices are one mark.

#import emberscope::engine::index::TOTALS
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::ramp::ramp
#import emberscope::engine::ranked::{ranked, slot_of}
#import emberscope::engine::record::{Source, cell_of, decode, field_cell}
#import emberscope::engine::view::view

// Its Rust twin, which explains each field, is `render::particles::marks::MarkJob`.
struct MarkJob {
    world_from_emitter: mat3x4<f32>,
    position: Source,
    velocity: Source,
    id: Source,
    value: Source,
    range: vec2<f32>,
    component: u32,
    seconds: f32,
    start: u32,
    records: u32,
    lanes: u32,
    step: u32,
}

@group(0) @binding(0) var<storage, read> jobs: array<MarkJob>;

struct Mark {
    @builtin(position) clip: vec4<f32>,
    @location(0) color: vec3<f32>,
}

fn field_at(cell: u32, source: Source) -> vec4<f32> {
    return decode(source, ranked[field_cell(cell, source)]);
}

@vertex
fn place_mark(@builtin(instance_index) number: u32, @builtin(vertex_index) index: u32) -> Mark {
    let job = jobs[number];
    let nowhere = Mark(vec4(2.0, 2.0, 2.0, 1.0), vec3(0.0));
    if index / 9u >= ranked[job.start + TOTALS].y {
        return nowhere;
    }
    let cell = cell_of(job.records, job.lanes, slot_of(job.start, index / 9u));
    let tail = vec4(field_at(cell, job.position).xyz, 1.0) * job.world_from_emitter;
    let tip = tail + vec4(field_at(cell, job.velocity).xyz * job.seconds, 0.0) * job.world_from_emitter;
    let ends = array(view.clip_from_world * vec4(tail, 1.0), view.clip_from_world * vec4(tip, 1.0));
    let is_chosen = ranked[field_cell(cell, job.id)][job.id.component] % job.step == 0u;
    if !is_chosen || !is_finite(ends[0] + ends[1]) || min(ends[0].w, ends[1].w) < view.near {
        return nowhere;
    }
    // Each corner is an end, and pixels along and across: a shaft and a head, or a square and nothing.
    var arrow = array(
        vec3(0.0, 0.0, -0.7), vec3(0.0, 0.0, 0.7), vec3(1.0, 0.0, -0.7),
        vec3(1.0, 0.0, -0.7), vec3(0.0, 0.0, 0.7), vec3(1.0, 0.0, 0.7),
        vec3(1.0, -2.0, -3.0), vec3(1.0, -2.0, 3.0), vec3(1.0, 5.0, 0.0),
    );
    var corner = arrow[index % 9u];
    let way = (ends[1].xy / ends[1].w - ends[0].xy / ends[0].w) * view.pixels;
    var along = normalize(way);
    if dot(way, way) < 1.0 {
        corner = vec3(0.0, corner.x * 2.0 - 1.0, sign(corner.z)) * 1.6 * f32(index % 9u < 6u);
        along = vec2(1.0, 0.0);
    }
    var clip = select(ends[0], ends[1], corner.x > 0.5);
    let pixels = (along * corner.y + vec2(-along.y, along.x) * corner.z) * max(view.pixels.y / 700.0, 1.0);
    clip += vec4(pixels * 2.0 / view.pixels * clip.w, 0.0, 0.0);
    let whole = field_at(cell, job.value);
    let value = select(whole[min(job.component, 3u)], length(whole), job.component > 3u);
    let color = ramp((value - job.range.x) / max(job.range.y - job.range.x, 1e-20));
    return Mark(clip, select(vec3(1.0, 0.0, 1.0), color, is_finite(vec4(value))));
}

@fragment
fn paint_mark(mark: Mark) -> @location(0) vec4<f32> {
    return vec4(mark.color, 1.0);
}
