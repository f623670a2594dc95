// Turns the particles of one renderer of one player into a single point light. One workgroup adds up their light, and
// puts the point light at their centroid, weighted by brightness.

#import emberscope::engine::arguments::light_arguments
#import emberscope::engine::batch::{BLOCK_SIZE, batch}
#import emberscope::engine::index::TOTALS
#import emberscope::engine::light::PointLight
#import emberscope::engine::renderer_params::{is_slot_eligible, job, renderer, particle_cell, load_job, world_position}
#import emberscope::engine::numbers::{is_finite, clamp_to_f16_range}
#import emberscope::engine::src_pool::src_pool
#import emberscope::engine::surface::particle_color

// A population with more slots than this is sampled at regular intervals.
const MAX_SAMPLES = 4096u;

@group(2) @binding(0) var<storage, read_write> point_lights: array<PointLight>;

// Each thread's sum of light in rgb, and its sum of weights in a.
var<workgroup> colors: array<vec4<f32>, 256>;
// Each thread's weighted sum of positions in xyz, and of their squared lengths in w.
var<workgroup> moments: array<vec4<f32>, 256>;

@compute @workgroup_size(256)
fn reduce_to_light(@builtin(local_invocation_index) thread: u32) {
    load_job(batch.first_job);
    let slots = src_pool[job.index_offset + TOTALS].x;
    let stride = slots / MAX_SAMPLES + 1u;
    var color = vec4(0.0);
    var moment = vec4(0.0);
    for (var slot = thread * stride; slot < slots; slot += BLOCK_SIZE * stride) {
        let sample_color = particle_color(particle_cell(slot));
        let position = world_position(particle_cell(slot));
        if is_slot_eligible(slot) && is_finite(sample_color) && is_finite(vec4(position, dot(position, position))) {
            let light = clamp_to_f16_range(vec4(sample_color.rgb + renderer.emissive, 0.0)).rgb * saturate(sample_color.a);
            let weight = light.r + light.g + light.b;
            color += vec4(light, weight);
            moment += vec4(position, dot(position, position)) * weight;
        }
    }
    colors[thread] = color;
    moments[thread] = moment;
    for (var offset = BLOCK_SIZE / 2u; offset > 0u; offset /= 2u) {
        workgroupBarrier();
        if thread < offset {
            colors[thread] += colors[thread + offset];
            moments[thread] += moments[thread + offset];
        }
    }
    if thread == 0u {
        let mean = moments[0] / max(colors[0].a, 1e-20);
        // The light is as large as the cloud, so a wide one has no hot spot in its middle.
        let radius = sqrt(max(mean.w - dot(mean.xyz, mean.xyz), 0.0) + 0.04 * job.size_scale * job.size_scale);
        // Light falls with the square of the distance, so a scaled effect lights a scaled stage alike.
        let intensity = f32(stride) * renderer.light_intensity * job.size_scale * job.size_scale;
        let point_light = PointLight(mean.xyz, radius, colors[0].rgb * intensity, renderer.light_range * job.size_scale);
        point_lights[light_arguments().light_index] = point_light;
        if !is_finite(vec4(point_light.position, radius)) || !(job.size_scale > 0.0) {
            point_lights[light_arguments().light_index] = PointLight(vec3(0.0), 1.0, vec3(0.0), 1.0);
        }
    }
}
