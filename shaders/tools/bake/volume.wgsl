// Lights the particles from six sides, through a volume of their optical depth.
//
// The volume is the picture, cut into slabs from near to far. Its texture holds three slabs in the red, green and blue
// of each band of rows, and a voxel holds the optical depth of the way through it along the view direction.

#import emberscope::engine::bake_image::{is_outside, output}

// The Rust side, which explains each field, is `tools::capture::bake::volume::Sweep`.
struct Sweep {
    step: vec2<u32>,
    rows_in_band: u32,
    scale: f32,
}

// The Rust side is `tools::capture::bake::volume::Sides`.
struct Sides {
    is_right_top_back: u32,
    scale: f32,
}

@group(0) @binding(1) var<uniform> sweep: Sweep;
@group(0) @binding(1) var<uniform> sides: Sides;
@group(0) @binding(2) var volume: texture_2d<f32>;
@group(0) @binding(3) var depths_from_left: texture_2d<f32>;
@group(0) @binding(4) var depths_from_top: texture_2d<f32>;

// Adds up the optical depth from the left or the top to the middle of each voxel. One thread walks one row or one
// column (x) of one band (y).
@compute @workgroup_size(8, 8)
fn sum_along_lines(@builtin(global_invocation_id) thread: vec3<u32>) {
    let size = textureDimensions(volume);
    let band_size = vec2(size.x, sweep.rows_in_band);
    if thread.x >= dot(band_size, sweep.step.yx) || thread.y * sweep.rows_in_band >= size.y {
        return;
    }
    let start = sweep.step.yx * thread.x + vec2(0u, thread.y * sweep.rows_in_band);
    var sum = vec4(0.0);
    for (var index = 0u; index < dot(band_size, sweep.step); index++) {
        let depth = textureLoad(volume, start + sweep.step * index, 0) * sweep.scale;
        textureStore(output, start + sweep.step * index, sum + depth * 0.5);
        sum += depth;
    }
}

// Returns the share of a light that arrives behind these optical depths. Light that has been scattered gets further
// than direct light, so weaker lights with less extinction are added, as in Wrenninge et al., "Oz: The Great and
// Volumetric", 2013.
fn arriving_light(depths: vec3<f32>) -> vec3<f32> {
    return 0.45 * exp(-depths) + 0.35 * exp(-depths * 0.25) + 0.2 * exp(-depths * 0.06);
}

// Writes the light from three sides that each pixel shows, multiplied by the pixel's opacity, which is in alpha.
@compute @workgroup_size(8, 8)
fn light_from_sides(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let size = textureDimensions(output);
    let bands = textureDimensions(volume).y / size.y;
    var whole_depth = 0.0;
    for (var band = 0u; band < bands; band++) {
        whole_depth += dot(textureLoad(volume, thread.xy + vec2(0u, band * size.y), 0).rgb, vec3(sides.scale));
    }
    var sum = vec4(0.0);
    var depth_in_front = 0.0;
    var previous_sideways = vec2(0.0);
    for (var band = 0u; band < bands && whole_depth > 0.0; band++) {
        let voxel = thread.xy + vec2(0u, band * size.y);
        let depths = textureLoad(volume, voxel, 0) * sides.scale;
        var across = textureLoad(depths_from_left, voxel, 0);
        var down = textureLoad(depths_from_top, voxel, 0);
        if sides.is_right_top_back != 0u {
            across = textureLoad(depths_from_left, vec2(size.x - 1u, voxel.y), 0) - across;
        } else {
            down = textureLoad(depths_from_top, vec2(voxel.x, (band + 1u) * size.y - 1u), 0) - down;
        }
        for (var slab = 0; slab < 3; slab++) {
            let depth = depths[slab];
            let opacity = 1.0 - exp(-depth);
            // What is seen of a thin slab lies in its middle on average, and what is seen of a thick one at its front.
            let seen_share = select(1.0 / depth - (1.0 - opacity) / opacity, 0.5, depth < 0.02);
            let sideways = vec2(across[slab], down[slab]);
            let from_front = depth_in_front + depth * seen_share;
            let lengthways = select(from_front, whole_depth - from_front, sides.is_right_top_back != 0u);
            let light = arriving_light(max(vec3(mix(previous_sideways, sideways, 0.5 + seen_share), lengthways), vec3(0.0)));
            sum += vec4(light, 1.0) * opacity * exp(-depth_in_front);
            depth_in_front += depth;
            previous_sideways = sideways;
        }
    }
    textureStore(output, thread.xy, sum);
}
