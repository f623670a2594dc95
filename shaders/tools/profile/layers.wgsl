// Sums up a picture whose red channel holds the number of layers on each pixel. One thread reads one square tile, and
// the CPU adds up the tiles.

// This must equal `TILE_SIDE` in `tools/profile/layers.rs`.
const TILE_SIDE: u32 = 32u;

// The layout matches `TileLayers` in `tools/profile/layers.rs`.
struct TileLayers {
    peak: f32,
    sum: f32,
    covered_pixels: f32,
}

@group(0) @binding(0) var layers: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> tiles: array<TileLayers>;

@compute @workgroup_size(8, 8)
fn sum_tile(@builtin(global_invocation_id) thread: vec3<u32>) {
    let size = textureDimensions(layers);
    let start = thread.xy * TILE_SIDE;
    if any(start >= size) {
        return;
    }
    let end = min(start + TILE_SIDE, size);
    var tile = TileLayers(0.0, 0.0, 0.0);
    for (var y = start.y; y < end.y; y++) {
        for (var x = start.x; x < end.x; x++) {
            let count = textureLoad(layers, vec2(x, y), 0).r;
            tile.peak = max(tile.peak, count);
            tile.sum += count;
            tile.covered_pixels += min(count, 1.0);
        }
    }
    tiles[thread.y * ((size.x + TILE_SIDE - 1u) / TILE_SIDE) + thread.x] = tile;
}
