//! Builds the mesh of the props: objects of known size that stand on the studio floor to give a sense of scale. All
//! are more than 2 units from the origin.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use crate::effect::source::{Aabb, Mesh, Vertex, figure, shapes};

/// The centres of the globes on the two pillars, relative to the floor.
pub const LAMP_POSITIONS: [Vec3; 2] = [vec3(-5.0, 3.22, -3.0), vec3(5.0, 3.22, -3.0)];

/// A box around all props, relative to the floor.
pub const BOUNDS: Aabb = Aabb { min: vec3(-5.3, 0.0, -5.15), max: vec3(5.3, 3.35, -1.0) };

// These are the props' positions on the floor, as x and z.
const WALL: Vec2 = vec2(0.0, -5.0);
const CUBE: Vec2 = vec2(3.5, -1.5);
const BALL: Vec2 = vec2(2.5, -3.4);

/// A prop's outline on the floor, a box with rounded corners, around which the floor gets a contact shadow.
/// `geometry.wgsl` reads each footprint as two `vec4`s.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Footprint {
    center: Vec2,
    half_size: Vec2,
    corner_radius: f32,
    /// The distance over which the contact shadow fades. A footprint with 0 casts none.
    falloff: f32,
    padding: Vec2,
}

const NO_FOOTPRINT: Footprint =
    Footprint { center: Vec2::ZERO, half_size: Vec2::ZERO, corner_radius: 0.0, falloff: 0.0, padding: Vec2::ZERO };

pub const FOOTPRINTS: [Footprint; 8] = [
    Footprint {
        center: figure::POSITION,
        half_size: vec2(0.1, 0.02),
        corner_radius: 0.02,
        falloff: 0.12,
        ..NO_FOOTPRINT
    },
    Footprint { center: WALL, half_size: vec2(3.0, 0.15), falloff: 0.5, ..NO_FOOTPRINT },
    Footprint { center: CUBE, half_size: vec2(0.5, 0.5), falloff: 0.22, ..NO_FOOTPRINT },
    Footprint { center: BALL, corner_radius: 0.15, falloff: 0.25, ..NO_FOOTPRINT },
    pillar_footprint(LAMP_POSITIONS[0]),
    pillar_footprint(LAMP_POSITIONS[1]),
    NO_FOOTPRINT,
    NO_FOOTPRINT,
];

const fn pillar_footprint(lamp: Vec3) -> Footprint {
    Footprint { center: vec2(lamp.x, lamp.z), half_size: vec2(0.3, 0.3), falloff: 0.16, ..NO_FOOTPRINT }
}

/// Selects how `geometry.wgsl` shades a prop. The number is stored in the alpha of the vertex colour.
#[derive(Clone, Copy)]
enum SurfaceKind {
    Lamp = 0,
    Plain = 1,
    /// The surface has a grid line at every metre.
    Gridded = 2,
}

#[derive(Clone, Copy)]
struct PropMaterial {
    albedo: Vec3,
    kind: SurfaceKind,
    roughness: f32,
    metallic: f32,
}

const STONE: PropMaterial =
    PropMaterial { albedo: vec3(0.24, 0.26, 0.29), kind: SurfaceKind::Plain, roughness: 0.8, metallic: 0.0 };
const GRIDDED: PropMaterial =
    PropMaterial { albedo: vec3(0.115, 0.14, 0.18), kind: SurfaceKind::Gridded, roughness: 0.9, metallic: 0.0 };
const STEEL: PropMaterial =
    PropMaterial { albedo: vec3(0.75, 0.76, 0.78), kind: SurfaceKind::Plain, roughness: 0.28, metallic: 1.0 };
const GLOBE: PropMaterial =
    PropMaterial { albedo: vec3(0.8, 0.8, 0.8), kind: SurfaceKind::Lamp, roughness: 0.4, metallic: 0.0 };

/// Assembles props from transformed copies of three primitive meshes.
struct PropBuilder {
    mesh: Mesh,
    /// The transform of the prop that is being built.
    base: Affine3A,
    cube: Mesh,
    cylinder: Mesh,
    sphere: Mesh,
}

/// Appends a transformed copy of `shape` to `mesh`. The material is stored in each vertex's colour and UV.
fn append_shape(mesh: &mut Mesh, shape: &Mesh, matrix: Affine3A, material: PropMaterial) {
    let base_vertex = mesh.vertices.len() as u32;
    let normal_matrix = matrix.matrix3.inverse().transpose();
    let color = material.albedo.extend(f32::from(material.kind as u8)).to_array();
    let uv = vec2(material.roughness, material.metallic);
    mesh.indices.extend(shape.indices.iter().map(|index| base_vertex + index));
    mesh.vertices.extend(shape.vertices.iter().map(|vertex| Vertex {
        position: matrix.transform_point3(vertex.position),
        normal: (normal_matrix * vertex.normal).normalize(),
        uv,
        color,
        ..*vertex
    }));
}

impl PropBuilder {
    /// Sets where on the floor the following parts stand.
    fn begin_prop(&mut self, position: Vec2) {
        self.base = Affine3A::from_translation(vec3(position.x, 0.0, position.y));
    }

    fn part_transform(&self, center: Vec3, size: Vec3, rotation: Quat) -> Affine3A {
        self.base * Affine3A::from_scale_rotation_translation(size, rotation, center)
    }

    fn add_box(&mut self, bottom: f32, size: Vec3, material: PropMaterial) {
        let matrix = self.part_transform(Vec3::Y * (bottom + size.y / 2.0), size, Quat::IDENTITY);
        append_shape(&mut self.mesh, &self.cube, matrix, material);
    }

    fn add_ellipsoid(&mut self, center: Vec3, radii: Vec3, material: PropMaterial) {
        let matrix = self.part_transform(center, radii, Quat::IDENTITY);
        append_shape(&mut self.mesh, &self.sphere, matrix, material);
    }

    fn add_cylinder(&mut self, from: Vec3, to: Vec3, radius: f32, material: PropMaterial) {
        let size = vec3(radius * 2.0, from.distance(to), radius * 2.0);
        let matrix =
            self.part_transform(from.midpoint(to), size, Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()));
        append_shape(&mut self.mesh, &self.cylinder, matrix, material);
    }
}

/// Builds one mesh that holds every prop, with the floor at height 0.
pub fn build() -> Mesh {
    let mut builder = PropBuilder {
        mesh: Mesh::default(),
        base: Affine3A::IDENTITY,
        cube: shapes::cube(),
        cylinder: shapes::cylinder(24),
        sphere: shapes::sphere(24, 14),
    };
    builder.begin_prop(WALL);
    builder.add_box(0.0, vec3(6.0, 3.0, 0.3), GRIDDED);
    builder.begin_prop(CUBE);
    builder.add_box(0.0, Vec3::ONE, STONE);
    builder.begin_prop(BALL);
    builder.add_ellipsoid(Vec3::Y * 0.5, Vec3::splat(0.5), STEEL);
    for lamp in LAMP_POSITIONS {
        builder.begin_prop(vec2(lamp.x, lamp.z));
        builder.add_box(0.0, vec3(0.6, 0.15, 0.6), STONE);
        builder.add_cylinder(Vec3::ZERO, Vec3::Y * 2.9, 0.2, STONE);
        builder.add_box(2.9, vec3(0.52, 0.1, 0.52), STONE);
        builder.add_cylinder(Vec3::Y * 3.0, Vec3::Y * 3.12, 0.04, STEEL);
        builder.add_ellipsoid(Vec3::Y * lamp.y, Vec3::splat(0.12), GLOBE);
    }
    builder.mesh
}
