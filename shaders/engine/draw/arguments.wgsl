// Gives names to the argument words of a batch, for each kernel that has any. The Rust side, which explains each
// field, is `engine::draw::arguments`. Each function reads the words in the order of its struct's fields.
#define_import_path emberscope::engine::arguments

#import emberscope::engine::batch::batch

struct SelectArguments {
    max_splat_size: u32,
    geometry_cost: f32,
    pixel_cost: f32,
    mesh_radius: f32,
    mesh_area: f32,
    casts_shadow: f32,
}

fn select_arguments() -> SelectArguments {
    let low = bitcast<vec4<f32>>(batch.arguments);
    let high = bitcast<vec3<f32>>(batch.more_arguments);
    return SelectArguments(batch.arguments.x, low.y, low.z, low.w, high.x, high.y);
}

struct DrawListArguments {
    draw_count: u32,
    cost_limit_cell: u32,
    sorted_blocks: u32,
    sort_input_start: u32,
}

fn draw_list_arguments() -> DrawListArguments {
    let low = batch.arguments;
    return DrawListArguments(low.x, low.y, low.z, low.w);
}

struct SortArguments {
    source_start: u32,
    destination_start: u32,
    pass_index: u32,
    tile_count: u32,
}

fn sort_arguments() -> SortArguments {
    let low = batch.arguments;
    return SortArguments(low.x, low.y, low.z, low.w);
}

struct DrawArguments {
    record: u32,
}

fn draw_arguments() -> DrawArguments {
    return DrawArguments(batch.arguments.x);
}

struct TileArguments {
    record: u32,
    band_cell: u32,
    piece: u32,
    first_position: u32,
    end_position: u32,
    pixel_cost: u32,
    is_behind_cover: u32,
}

fn tile_arguments() -> TileArguments {
    let low = batch.arguments;
    let high = batch.more_arguments;
    return TileArguments(low.x, low.y, low.z, low.w, high.x, high.y, high.z);
}

struct LightArguments {
    light_index: u32,
}

fn light_arguments() -> LightArguments {
    return LightArguments(batch.arguments.x);
}
