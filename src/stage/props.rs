//! The things of known size that stand on the studio floor, all further than 2 units from the origin.

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use crate::source::{Mesh, Vertex, shapes};

/// The centres of the globes on the two pillars, above the floor.
pub const LAMPS: [Vec3; 2] = [vec3(-5.0, 3.22, -3.0), vec3(5.0, 3.22, -3.0)];

const FIGURE: Vec2 = vec2(-3.0, -1.0);
const WALL: Vec2 = vec2(0.0, -5.0);
const CUBE: Vec2 = vec2(3.5, -1.5);
const BALL: Vec2 = vec2(2.5, -3.4);

/// Where props darken the floor: centre and half size, then corner radius and how far it spreads.
pub const FOOTPRINTS: [[f32; 8]; 8] = [
    [FIGURE.x, FIGURE.y, 0.1, 0.02, 0.02, 0.12, 0.0, 0.0],
    [WALL.x, WALL.y, 3.0, 0.15, 0.0, 0.5, 0.0, 0.0],
    [CUBE.x, CUBE.y, 0.5, 0.5, 0.0, 0.22, 0.0, 0.0],
    [BALL.x, BALL.y, 0.0, 0.0, 0.15, 0.25, 0.0, 0.0],
    [LAMPS[0].x, LAMPS[0].z, 0.3, 0.3, 0.0, 0.16, 0.0, 0.0],
    [LAMPS[1].x, LAMPS[1].z, 0.3, 0.3, 0.0, 0.16, 0.0, 0.0],
    [0.0; 8],
    [0.0; 8],
];

/// Albedo and kind, as `geometry.wgsl` reads them, then roughness and metallic.
type Finish = ([f32; 4], Vec2);

const CLAY: Finish = ([0.55, 0.52, 0.48, 1.0], vec2(0.55, 0.0));
const STONE: Finish = ([0.24, 0.26, 0.29, 1.0], vec2(0.8, 0.0));
const RULED: Finish = ([0.115, 0.14, 0.18, 2.0], vec2(0.9, 0.0));
const STEEL: Finish = ([0.75, 0.76, 0.78, 1.0], vec2(0.28, 1.0));
const GLOBE: Finish = ([0.8, 0.8, 0.8, 0.0], vec2(0.4, 0.0));

struct Builder {
    mesh: Mesh,
    /// Where the prop that is being built stands.
    base: Affine3A,
    cube: Mesh,
    cylinder: Mesh,
    sphere: Mesh,
}

fn add(mesh: &mut Mesh, shape: &Mesh, matrix: Affine3A, (color, uv): Finish) {
    let (first, normals) = (mesh.vertices.len() as u32, matrix.matrix3.inverse().transpose());
    mesh.indices.extend(shape.indices.iter().map(|index| first + index));
    mesh.vertices.extend(shape.vertices.iter().map(|vertex| Vertex {
        position: matrix.transform_point3(vertex.position),
        normal: (normals * vertex.normal).normalize(),
        uv,
        color,
        ..*vertex
    }));
}

impl Builder {
    fn stand(&mut self, at: Vec2, turn: f32) {
        self.base = Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), vec3(at.x, 0.0, at.y));
    }

    fn placed(&self, center: Vec3, size: Vec3, rotation: Quat) -> Affine3A {
        self.base * Affine3A::from_scale_rotation_translation(size, rotation, center)
    }

    fn block(&mut self, bottom: f32, size: Vec3, finish: Finish) {
        let matrix = self.placed(Vec3::Y * (bottom + size.y / 2.0), size, Quat::IDENTITY);
        add(&mut self.mesh, &self.cube, matrix, finish);
    }

    fn ball(&mut self, center: Vec3, radii: Vec3, finish: Finish) {
        let matrix = self.placed(center, radii, Quat::IDENTITY);
        add(&mut self.mesh, &self.sphere, matrix, finish);
    }

    fn rod(&mut self, from: Vec3, to: Vec3, radius: f32, finish: Finish) {
        let size = vec3(radius * 2.0, from.distance(to), radius * 2.0);
        let matrix = self.placed(from.midpoint(to), size, Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()));
        add(&mut self.mesh, &self.cylinder, matrix, finish);
    }

    /// A rod with round ends.
    fn limb(&mut self, from: Vec3, to: Vec3, radius: f32) {
        self.rod(from, to, radius, CLAY);
        self.ball(from, Vec3::splat(radius), CLAY);
        self.ball(to, Vec3::splat(radius), CLAY);
    }

    /// A mannequin, 1.8 units tall.
    fn figure(&mut self) {
        self.ball(vec3(0.0, 1.68, 0.01), vec3(0.088, 0.12, 0.1), CLAY);
        self.limb(vec3(0.0, 1.48, 0.0), vec3(0.0, 1.6, 0.0), 0.046);
        self.limb(vec3(-0.17, 1.44, 0.0), vec3(0.17, 1.44, 0.0), 0.062);
        self.ball(vec3(0.0, 1.31, 0.005), vec3(0.175, 0.21, 0.115), CLAY);
        self.ball(vec3(0.0, 1.12, 0.0), vec3(0.135, 0.19, 0.095), CLAY);
        self.ball(vec3(0.0, 0.97, 0.0), vec3(0.165, 0.125, 0.11), CLAY);
        for side in [-1.0, 1.0] {
            let at = |x: f32, y, z| vec3(x * side, y, z);
            self.limb(at(0.2, 1.43, 0.0), at(0.255, 1.15, -0.02), 0.047);
            self.limb(at(0.255, 1.15, -0.02), at(0.28, 0.9, 0.04), 0.037);
            self.ball(at(0.285, 0.81, 0.055), vec3(0.026, 0.08, 0.044), CLAY);
            self.limb(at(0.088, 0.92, 0.0), at(0.105, 0.53, 0.015), 0.072);
            self.limb(at(0.105, 0.5, 0.015), at(0.115, 0.09, -0.01), 0.052);
            self.ball(at(0.12, 0.04, 0.05), vec3(0.052, 0.04, 0.125), CLAY);
        }
    }
}

/// Every prop in one mesh, with the floor at height 0.
pub fn build() -> Mesh {
    let (cube, cylinder, sphere) = (shapes::cube(), shapes::cylinder(24), shapes::sphere(24, 14));
    let mut builder = Builder { mesh: Mesh::default(), base: Affine3A::IDENTITY, cube, cylinder, sphere };
    builder.stand(FIGURE, 0.7);
    builder.figure();
    builder.stand(WALL, 0.0);
    builder.block(0.0, vec3(6.0, 3.0, 0.3), RULED);
    builder.stand(CUBE, 0.0);
    builder.block(0.0, Vec3::ONE, STONE);
    builder.stand(BALL, 0.0);
    builder.ball(Vec3::Y * 0.5, Vec3::splat(0.5), STEEL);
    for lamp in LAMPS {
        builder.stand(vec2(lamp.x, lamp.z), 0.0);
        builder.block(0.0, vec3(0.6, 0.15, 0.6), STONE);
        builder.rod(Vec3::ZERO, Vec3::Y * 2.9, 0.2, STONE);
        builder.block(2.9, vec3(0.52, 0.1, 0.52), STONE);
        builder.rod(Vec3::Y * 3.0, Vec3::Y * 3.12, 0.04, STEEL);
        builder.ball(Vec3::Y * lamp.y, Vec3::splat(0.12), GLOBE);
    }
    builder.mesh
}
