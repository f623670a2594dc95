// The rows that the scene or the game gives this player.
#define_import_path forgeax_vfx::data::structured_input

// From 1 to 4,096 rows; `arrayLength(&structured_input)` says how many. Read floats with `bitcast<vec4<f32>>`.
@group(3) @binding(18) var<storage, read> structured_input: array<vec4<u32>>;
