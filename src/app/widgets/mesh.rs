//! Shapes whose colour changes from corner to corner.

use egui::{Color32, Mesh, Painter, Pos2, Shape, Stroke, pos2};

/// Adds a quad between each rung and the next. A rung is two corners.
pub fn add_strip(mesh: &mut Mesh, rungs: impl IntoIterator<Item = [(Pos2, Color32); 2]>) {
    let first = mesh.vertices.len() as u32;
    for (corner, color) in rungs.into_iter().flatten() {
        mesh.colored_vertex(corner, color);
    }
    for at in (first + 2..mesh.vertices.len() as u32).step_by(2) {
        mesh.add_triangle(at - 2, at - 1, at);
        mesh.add_triangle(at - 1, at, at + 1);
    }
}

pub fn paint_strip(painter: &Painter, rungs: impl IntoIterator<Item = [(Pos2, Color32); 2]>) {
    let mut mesh = Mesh::default();
    add_strip(&mut mesh, rungs);
    // The renderer cannot take a mesh that has corners but no triangle.
    if !mesh.indices.is_empty() {
        painter.add(mesh);
    }
}

/// A line, over an area that fades towards the height `floor`.
pub fn paint_area(painter: &Painter, points: Vec<Pos2>, floor: f32, stroke: Stroke) {
    let [top, bottom] = [0.3, 0.08].map(|alpha| stroke.color.gamma_multiply(alpha));
    paint_strip(painter, points.iter().map(|point| [(*point, top), (pos2(point.x, floor), bottom)]));
    painter.add(Shape::line(points, stroke));
}
