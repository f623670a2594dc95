// Gives the tick kernel access to the lanes that the particles of a ribbon have beside their own fields. `record.wgsl`
// describes them. Without a ribbon renderer there are no such lanes, and these functions do nothing.
#define_import_path emberscope::engine::ribbon_lanes

#import emberscope::engine::dst_pool::dst_pool
#import emberscope::engine::job::{current_particle, job}
#import emberscope::engine::record::lane_cell

fn store_ribbon_id(id: u32) {
    if job.ribbon_lane != 0u {
        dst_pool[lane_cell(current_particle.cell, job.ribbon_lane)].x = id;
    }
}

fn load_half_span() -> vec3<f32> {
    if job.ribbon_lane == 0u {
        return vec3(0.0);
    }
    return bitcast<vec3<f32>>(dst_pool[lane_cell(current_particle.cell, job.ribbon_lane + 1u)].xyz);
}

fn store_half_span(half_span: vec3<f32>) {
    if job.ribbon_lane != 0u {
        dst_pool[lane_cell(current_particle.cell, job.ribbon_lane + 1u)] = vec4(bitcast<vec3<u32>>(half_span), 0u);
    }
}
