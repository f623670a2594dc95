//! Thin shells for mesh particles, as OBJ files. On each, u runs around the Y axis and v from the top, or the outer
//! edge, to the bottom, or the inner edge.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};

struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

/// Writes an OBJ whose faces are lists of indices into `vertices`.
fn to_obj(vertices: &[Vertex], faces: impl Iterator<Item = Vec<usize>>) -> String {
    let numbers = |values: &[f32]| -> String {
        // Adding zero turns -0 into 0.
        values.iter().map(|value| format!(" {}", (value * 1e4).round() / 1e4 + 0.0)).collect()
    };
    let vertices = vertices.iter().map(|Vertex { position, normal, uv }| {
        format!("v{}\nvn{}\nvt{}\n", numbers(position.as_ref()), numbers(normal.as_ref()), numbers(&[uv.x, 1.0 - uv.y]))
    });
    let faces = faces
        .map(|face| format!("f{}\n", face.iter().map(|index| format!(" {0}/{0}/{0}", index + 1)).collect::<String>()));
    vertices.chain(faces).collect()
}

/// A grid of quads on the surface that `position` gives for each uv.
fn surface(columns: usize, rows: usize, position: impl Fn(Vec2) -> Vec3) -> String {
    let vertex = |index: usize| {
        let uv = vec2((index % (columns + 1)) as f32 / columns as f32, (index / (columns + 1)) as f32 / rows as f32);
        // A pole or a tip has no normal of its own, so normals are taken a little inside the edges.
        let inside = uv.clamp(Vec2::splat(1e-3), Vec2::splat(1.0 - 1e-3));
        let [along, down] = Vec2::AXES.map(|axis| position(inside + axis * 1e-3) - position(inside - axis * 1e-3));
        Vertex { position: position(uv), normal: down.normalize().cross(along.normalize()).normalize(), uv }
    };
    let vertices: Vec<_> = (0..(columns + 1) * (rows + 1)).map(vertex).collect();
    let triangles = (0..columns * rows).flat_map(|quad| {
        let above = quad + quad / columns;
        let below = above + columns + 1;
        [[above, below, above + 1], [above + 1, below, below + 1]]
    });
    let has_area = |corners: &[usize; 3]| {
        let [a, b, c] = corners.map(|index| vertices[index].position);
        (b - a).cross(c - a).length() > 1e-7
    };
    to_obj(&vertices, triangles.filter(has_area).map(Vec::from))
}

/// A point on the unit circle in the XZ plane. One turn is a full circle, which starts at -Z, behind the mesh.
fn around(turns: f32) -> Vec3 {
    -vec3((turns * TAU).sin(), 0.0, (turns * TAU).cos())
}

/// Turns a profile around the Y axis. `profile` gives the radius and the height for each v.
fn lathe(rows: usize, profile: impl Fn(f32) -> Vec2) -> String {
    surface(48, rows, |uv| around(uv.x) * profile(uv.y).x + Vec3::Y * profile(uv.y).y)
}

/// A flat ring from radius 1 in to radius 0.5, which faces up.
pub fn ring() -> String {
    surface(64, 4, |uv| around(-uv.x) * (1.0 - 0.5 * uv.y))
}

/// The upper half of a ball of radius 1.
pub fn dome() -> String {
    lathe(16, |v| Vec2::from_angle((1.0 - v) * FRAC_PI_2))
}

/// A smooth ball of radius 1.
pub fn orb() -> String {
    lathe(24, |v| Vec2::from_angle(FRAC_PI_2 - v * PI))
}

/// An open cone with its tip at the origin, and radius 1 at height 1.
pub fn cone() -> String {
    lathe(12, |v| Vec2::splat(1.0 - v))
}

/// An open cylinder of radius 1 from height 0 to 1.
pub fn tube() -> String {
    lathe(1, |v| vec2(1.0, 1.0 - v))
}

/// A wall that curves outwards from radius 0.55 at height 0 to radius 1 at height 1, as a splash does.
pub fn bowl() -> String {
    lathe(10, |v| vec2(0.55 + 0.45 * (1.0 - v).powi(2) + 0.05 * v.powi(8), 1.0 - v))
}

/// A crooked funnel from a narrow foot at the origin to radius 1 at height 1.
pub fn funnel() -> String {
    surface(32, 32, |uv| {
        let height = 1.0 - uv.y;
        let radius = 0.13 + 0.27 * height + 0.6 * height.powi(4) + 0.1 * uv.y.powi(14);
        around(uv.x) * radius + Vec3::Y * height + around(height * 0.9) * 0.17 * (height * PI).sin()
    })
}

/// A flat crescent of radius 1 that faces up. It spans 200 degrees around +Z, and narrows to a point at both ends.
pub fn arc() -> String {
    surface(48, 4, |uv| {
        let width = 0.55 * (uv.x.powf(1.5) * PI).sin().max(0.0).powf(0.8);
        around(0.5 + (0.5 - uv.x) * 200.0 / 360.0) * (1.0 - width * uv.y)
    })
}

/// Returns the corners of an icosahedron whose edges are each divided into `divisions`, on the unit sphere.
fn geodesic_points(divisions: u32) -> Vec<Vec3> {
    let belt = |index: u32| (around(index as f32 / 10.0) + Vec3::Y * (0.5 - (index % 2) as f32)).normalize();
    let faces = (0..10).flat_map(|index| {
        let pole = Vec3::Y * belt(index).y.signum();
        [belt(index + 1), pole].map(|third| [belt(index), belt(index + 2), third])
    });
    let mut points: Vec<Vec3> = Vec::new();
    for [a, b, c] in faces {
        for (i, j) in (0..=divisions).flat_map(|i| (0..=divisions - i).map(move |j| (i, j))) {
            let point = (a * i as f32 + b * j as f32 + c * (divisions - i - j) as f32).normalize();
            if points.iter().all(|other| other.distance(point) > 1e-3) {
                points.push(point);
            }
        }
    }
    points
}

/// A ball of radius 1 that is tiled with hexagons and twelve pentagons. On each tile v runs from the border to the
/// middle, and u is a random of its own.
pub fn honeycomb() -> String {
    let centers = geodesic_points(6);
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for (index, &center) in centers.iter().enumerate() {
        let mut neighbours = centers.clone();
        neighbours.sort_by(|left, right| left.distance(center).total_cmp(&right.distance(center)));
        let nearest = neighbours[1].distance(center);
        neighbours.retain(|other| *other != center && other.distance(center) < nearest * 1.4);
        let to_flat = Quat::from_rotation_arc(center, Vec3::Z);
        let angle = |point: &Vec3| (to_flat * *point).truncate().to_angle();
        neighbours.sort_by(|left, right| angle(left).total_cmp(&angle(right)));
        let (middle, sides) = (vertices.len(), neighbours.len());
        let u = crate::noise::chance(glam::IVec3::new(index as i32, 0, 0));
        vertices.push(Vertex { position: center, normal: center, uv: vec2(u, 1.0) });
        for side in 0..sides {
            let corner = (center + neighbours[side] + neighbours[(side + 1) % sides]).normalize();
            vertices.push(Vertex { position: corner, normal: corner, uv: vec2(u, 0.0) });
            faces.push(vec![middle, middle + 1 + side, middle + 1 + (side + 1) % sides]);
        }
    }
    to_obj(&vertices, faces.into_iter())
}
