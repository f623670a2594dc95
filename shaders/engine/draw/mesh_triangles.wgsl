// Reads a mesh's triangles from a storage buffer, for the passes in which each triangle of each particle has a slot of
// its own.
#define_import_path emberscope::engine::mesh_triangles

#import emberscope::engine::mesh::{Vertex, mesh_surface}
#import emberscope::engine::renderer_params::{particle_cell, renderer}
#import emberscope::engine::surface::Surface

// The mesh's indices, followed by its vertices.
@group(1) @binding(4) var<storage, read> mesh_words: array<u32>;

const VERTEX_WORDS: u32 = 18u;

fn load_pair(word: u32) -> vec2<f32> {
    return bitcast<vec2<f32>>(vec2(mesh_words[word], mesh_words[word + 1u]));
}

fn load_vertex(index: u32) -> Vertex {
    let word = renderer.first_vertex_word + index * VERTEX_WORDS;
    let middle = load_pair(word + 2u);
    return Vertex(vec3(load_pair(word), middle.x), vec3(middle.y, load_pair(word + 4u)), load_pair(word + 6u),
        vec4(load_pair(word + 8u), load_pair(word + 10u)), vec4(load_pair(word + 12u), load_pair(word + 14u)),
        load_pair(word + 16u));
}

// Returns the slot of the particle that a triangle belongs to.
fn particle_slot(triangle_slot: u32) -> u32 {
    return triangle_slot / renderer.triangle_count;
}

// Transforms one of the three corners of a triangle.
fn corner_surface(triangle_slot: u32, corner: u32) -> Surface {
    let index = mesh_words[renderer.first_index_word + triangle_slot % renderer.triangle_count * 3u + corner];
    return mesh_surface(particle_cell(particle_slot(triangle_slot)), load_vertex(index));
}
