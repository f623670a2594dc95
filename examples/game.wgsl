// The scene of `game.rs`: a chequered ground, and a wall that hides the particles behind it.

struct Corner {
    @builtin(position) clip: vec4<f32>,
    @location(0) world: vec3<f32>,
}

@vertex
fn place_corner(
    @builtin(vertex_index) index: u32,
    @location(0) column_0: vec4<f32>,
    @location(1) column_1: vec4<f32>,
    @location(2) column_2: vec4<f32>,
    @location(3) column_3: vec4<f32>,
) -> Corner {
    let quad = array(vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, 1.0), vec2(1.0, 0.0), vec2(1.0, 1.0));
    let uv = quad[index % 6u];
    let ground = vec3(uv.x - 0.5, 0.0, uv.y - 0.5) * 40.0;
    let wall = vec3(uv.x * 3.0 - 4.0, uv.y * 1.5, 1.5);
    let world = select(ground, wall, index >= 6u);
    return Corner(mat4x4(column_0, column_1, column_2, column_3) * vec4(world, 1.0), world);
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4<f32> {
    let cell = vec3<i32>(floor(corner.world + 0.01));
    let is_light = ((cell.x + cell.y + cell.z) & 1) == 0;
    let tint = select(vec3(0.05, 0.06, 0.07), vec3(0.14, 0.1, 0.08), corner.world.y > 0.0);
    return vec4(tint * select(0.7, 1.0, is_light), 1.0);
}
