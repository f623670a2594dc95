// One workgroup sums one job's particles into a light at their centre of light.
// The batch's first argument is the light's number.

#import emberscope::engine::batch::{BLOCK, batch}
#import emberscope::engine::index::TOTALS
#import emberscope::engine::light::PointLight
#import emberscope::engine::look::{is_offered, job, look, particle_at, take_job, world_position}
#import emberscope::engine::numbers::{is_finite, sane}
#import emberscope::engine::ranked::ranked
#import emberscope::engine::surface::particle_color

// A sample of this many slots stands for a larger population.
const SAMPLES = 4096u;

@group(2) @binding(0) var<storage, read_write> point_lights: array<PointLight>;

// Colour and weight, and the weighted position and its weighted square.
var<workgroup> colors: array<vec4<f32>, 256>;
var<workgroup> places: array<vec4<f32>, 256>;

@compute @workgroup_size(256)
fn gather_glow(@builtin(local_invocation_index) thread: u32) {
    take_job(batch.first_job);
    let slots = ranked[job.start + TOTALS].x;
    let stride = slots / SAMPLES + 1u;
    var color = vec4(0.0);
    var place = vec4(0.0);
    for (var slot = thread * stride; slot < slots; slot += BLOCK * stride) {
        let own = particle_color(particle_at(slot));
        let point = world_position(particle_at(slot));
        if is_offered(slot) && is_finite(own) && is_finite(vec4(point, dot(point, point))) {
            let light = sane(vec4(own.rgb + look.emissive, 0.0)).rgb * saturate(own.a);
            let weight = light.r + light.g + light.b;
            color += vec4(light, weight);
            place += vec4(point, dot(point, point)) * weight;
        }
    }
    colors[thread] = color;
    places[thread] = place;
    for (var span = BLOCK / 2u; span > 0u; span /= 2u) {
        workgroupBarrier();
        if thread < span {
            colors[thread] += colors[thread + span];
            places[thread] += places[thread + span];
        }
    }
    if thread == 0u {
        let mean = places[0] / max(colors[0].a, 1e-20);
        // The light is as large as the cloud, so a wide one has no hot spot in its middle.
        let radius = sqrt(max(mean.w - dot(mean.xyz, mean.xyz), 0.0) + 0.04);
        let point_light = PointLight(mean.xyz, radius, colors[0].rgb * f32(stride) * look.glow.x, look.glow.y);
        point_lights[batch.arguments.x] = point_light;
        if !is_finite(vec4(point_light.position, radius)) {
            point_lights[batch.arguments.x] = PointLight(vec3(0.0), 1.0, vec3(0.0), 1.0);
        }
    }
}
