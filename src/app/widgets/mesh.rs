//! Paints triangle strips with a colour for each vertex.

use egui::{Color32, Mesh, Painter, Pos2, Shape, Stroke, pos2};

/// Adds a strip of quads to `mesh`. Each item is the pair of vertices that one quad shares with the next.
pub fn add_strip(mesh: &mut Mesh, vertex_pairs: impl IntoIterator<Item = [(Pos2, Color32); 2]>) {
    let first = mesh.vertices.len() as u32;
    for (corner, color) in vertex_pairs.into_iter().flatten() {
        mesh.colored_vertex(corner, color);
    }
    for index in (first + 2..mesh.vertices.len() as u32).step_by(2) {
        mesh.add_triangle(index - 2, index - 1, index);
        mesh.add_triangle(index - 1, index, index + 1);
    }
}

pub fn paint_strip(painter: &Painter, vertex_pairs: impl IntoIterator<Item = [(Pos2, Color32); 2]>) {
    let mut mesh = Mesh::default();
    add_strip(&mut mesh, vertex_pairs);
    // egui's renderer cannot handle a mesh that has vertices but no triangles.
    if !mesh.indices.is_empty() {
        painter.add(mesh);
    }
}

/// Paints a line graph, and fills the area under it with a gradient that fades towards the y coordinate `floor`.
pub fn paint_area(painter: &Painter, points: Vec<Pos2>, floor: f32, stroke: Stroke) {
    let [top, bottom] = [0.3, 0.08].map(|alpha| stroke.color.gamma_multiply(alpha));
    paint_strip(painter, points.iter().map(|point| [(*point, top), (pos2(point.x, floor), bottom)]));
    painter.add(Shape::line(points, stroke));
}
