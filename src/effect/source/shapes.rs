//! Generates the built-in meshes, which the stage's props are made of too.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};

use super::mesh::{Mesh, Vertex};

/// The names that a renderer's `mesh` can have without a file.
pub const BUILTIN: [&str; 6] =
    ["builtin:cube", "builtin:sphere", "builtin:quad", "builtin:cylinder", "builtin:grid", "builtin:triangle"];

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

/// Adds a sheet of quads. `at` gives the position and normal for a uv; v runs down the outside.
fn patch(mesh: &mut Mesh, columns: u32, rows: u32, at: impl Fn(Vec2) -> (Vec3, Vec3)) {
    let first = mesh.vertices.len() as u32;
    for row in 0..=rows {
        for column in 0..=columns {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = at(uv);
            let tangent = (at(uv + Vec2::X * 1e-3).0 - position).normalize_or(Vec3::X).extend(1.0).into();
            mesh.vertices.push(Vertex { position, normal, uv, color: Vec4::ONE.into(), tangent });
            if row < rows && column < columns {
                let (above, below) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
                mesh.indices.extend([above, below, above + 1, above + 1, below, below + 1].map(|i| first + i));
            }
        }
    }
    mesh.submeshes.clear();
    mesh.submeshes.push(0..mesh.indices.len() as u32);
}

fn face(mesh: &mut Mesh, normal: Vec3, distance: f32) {
    let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::Z };
    let right = up.cross(normal);
    patch(mesh, 1, 1, |uv| (normal * distance + right * (uv.x - 0.5) + up * (0.5 - uv.y), normal));
}

fn around(turns: f32) -> Vec3 {
    Vec3::new((turns * TAU).sin(), 0.0, (turns * TAU).cos())
}

/// One unit square, facing +Z.
pub fn quad() -> Mesh {
    let mut mesh = Mesh::default();
    face(&mut mesh, Vec3::Z, 0.0);
    mesh
}

/// The quad, in three by three cells.
fn grid() -> Mesh {
    let mut mesh = Mesh::default();
    patch(&mut mesh, 3, 3, |uv| (Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0), Vec3::Z));
    mesh
}

/// The quad, with its top edge drawn together.
fn triangle() -> Mesh {
    let mut mesh = Mesh::default();
    patch(&mut mesh, 1, 1, |uv| (Vec3::new((uv.x - 0.5) * uv.y, 0.5 - uv.y, 0.0), Vec3::Z));
    mesh
}

/// One unit along each edge.
pub fn cube() -> Mesh {
    let mut mesh = Mesh::default();
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        face(&mut mesh, normal, 0.5);
    }
    mesh
}

/// Radius 1.
pub fn sphere(sides: u32, rings: u32) -> Mesh {
    let mut mesh = Mesh::default();
    patch(&mut mesh, sides, rings, |uv| {
        let point = around(uv.x) * (uv.y * PI).sin() + Vec3::Y * (uv.y * PI).cos();
        (point, point)
    });
    mesh
}

/// Radius 0.5 and height 1, along Y.
pub fn cylinder(sides: u32) -> Mesh {
    let mut mesh = Mesh::default();
    patch(&mut mesh, sides, 1, |uv| (around(uv.x) * 0.5 + Vec3::Y * (0.5 - uv.y), around(uv.x)));
    patch(&mut mesh, sides, 1, |uv| ((around(uv.x) * uv.y + Vec3::Y) * 0.5, Vec3::Y));
    patch(&mut mesh, sides, 1, |uv| ((around(uv.x) * (1.0 - uv.y) - Vec3::Y) * 0.5, -Vec3::Y));
    mesh
}
