//! Generates the built-in primitive meshes. The environment's props are made from them too.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};

use super::mesh::{Mesh, Vertex};

/// Generates the primitive with this name, or returns `None` if there is none.
pub fn builtin(name: &str) -> Option<Mesh> {
    match name.strip_prefix("builtin:")? {
        "cube" => Some(cube()),
        "sphere" => Some(sphere(16, 12)),
        "quad" => Some(quad()),
        "cylinder" => Some(cylinder(16)),
        "grid" => Some(grid()),
        "triangle" => Some(triangle()),
        _ => None,
    }
}

/// Appends a grid of quads on a parametric surface. `surface` returns the position and normal at a uv. Seen from
/// outside the surface, v runs downwards.
fn add_patch(mesh: &mut Mesh, columns: u32, rows: u32, surface: impl Fn(Vec2) -> (Vec3, Vec3)) {
    let first_vertex = mesh.vertices.len() as u32;
    for row in 0..=rows {
        for column in 0..=columns {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = surface(uv);
            let tangent = (surface(uv + Vec2::X * 1e-3).0 - position).normalize_or(Vec3::X).extend(1.0).into();
            mesh.vertices.push(Vertex {
                position,
                normal,
                uv,
                color: Vec4::ONE.into(),
                tangent,
                second_uv: Vec2::ZERO,
            });
            if row < rows && column < columns {
                let (above, below) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
                mesh.indices
                    .extend([above, below, above + 1, above + 1, below, below + 1].map(|index| first_vertex + index));
            }
        }
    }
    mesh.submeshes.clear();
    mesh.submeshes.push(0..mesh.indices.len() as u32);
}

/// Appends a unit square that faces along `normal`, at `distance` from the origin.
fn add_face(mesh: &mut Mesh, normal: Vec3, distance: f32) {
    let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::Z };
    let right = up.cross(normal);
    add_patch(mesh, 1, 1, |uv| (normal * distance + right * (uv.x - 0.5) + up * (0.5 - uv.y), normal));
}

/// Returns a point on the unit circle in the XZ plane. One turn is a full circle, which starts at +Z.
fn circle_point(turns: f32) -> Vec3 {
    Vec3::new((turns * TAU).sin(), 0.0, (turns * TAU).cos())
}

/// Generates a unit square that faces +Z.
pub fn quad() -> Mesh {
    let mut mesh = Mesh::default();
    add_face(&mut mesh, Vec3::Z, 0.0);
    mesh
}

/// Generates a unit square that is divided into three by three cells.
fn grid() -> Mesh {
    let mut mesh = Mesh::default();
    add_patch(&mut mesh, 3, 3, |uv| (Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0), Vec3::Z));
    mesh
}

/// Generates a triangle, as a unit square whose top edge is collapsed to a point.
fn triangle() -> Mesh {
    let mut mesh = Mesh::default();
    add_patch(&mut mesh, 1, 1, |uv| (Vec3::new((uv.x - 0.5) * uv.y, 0.5 - uv.y, 0.0), Vec3::Z));
    mesh
}

/// Generates a cube whose edges are one unit long.
pub fn cube() -> Mesh {
    let mut mesh = Mesh::default();
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        add_face(&mut mesh, normal, 0.5);
    }
    mesh
}

/// Generates a UV sphere with radius 1.
pub fn sphere(sides: u32, rings: u32) -> Mesh {
    let mut mesh = Mesh::default();
    add_patch(&mut mesh, sides, rings, |uv| {
        let point = circle_point(uv.x) * (uv.y * PI).sin() + Vec3::Y * (uv.y * PI).cos();
        (point, point)
    });
    mesh
}

/// Generates a capped cylinder along Y, with radius 0.5 and height 1.
pub fn cylinder(sides: u32) -> Mesh {
    let mut mesh = Mesh::default();
    add_patch(&mut mesh, sides, 1, |uv| (circle_point(uv.x) * 0.5 + Vec3::Y * (0.5 - uv.y), circle_point(uv.x)));
    add_patch(&mut mesh, sides, 1, |uv| ((circle_point(uv.x) * uv.y + Vec3::Y) * 0.5, Vec3::Y));
    add_patch(&mut mesh, sides, 1, |uv| ((circle_point(uv.x) * (1.0 - uv.y) - Vec3::Y) * 0.5, -Vec3::Y));
    mesh
}
