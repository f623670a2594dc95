//! Draws a distribution of directions, as an equal-area heat map and as a shell around the emitter.

use std::f32::consts::{PI, SQRT_2, TAU};

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Sense, Ui, vec2};
use glam::Affine3A;

use crate::{
    app::{panels::overlays::on_screen, theme, widgets},
    effect::source::Camera,
    tools::analysis::DirectionMap,
};

/// The colour ramp runs from this many times sparser than a uniform distribution to this many times denser.
const DENSITY_RANGE: f32 = 5.0;
/// Each cell is drawn as this many quads a side, so that it follows the curve.
const SUBDIVISIONS: usize = 3;

fn heat(density: f32) -> Color32 {
    if density > 0.0 { theme::ramp(0.5 + 0.5 * density.log(DENSITY_RANGE)) } else { theme::BAR }
}

/// Yields the corners of each quad, in the coordinates of [`DirectionMap::direction`], with the quad's density.
fn quads(map: &DirectionMap) -> impl Iterator<Item = ([(f32, f32); 4], f32)> {
    let (rows, columns) = (map.rings * SUBDIVISIONS, map.sectors * SUBDIVISIONS);
    // Within a ring, equal steps in angle keep the poles round.
    let angle =
        move |ring: usize| (1.0 - ring as f32 / map.rings as f32 * (1.0 - map.max_angle.cos())).clamp(-1.0, 1.0).acos();
    let out = move |row: usize| {
        (1.0 - egui::lerp(
            angle(row / SUBDIVISIONS)..=angle(row / SUBDIVISIONS + 1),
            (row % SUBDIVISIONS) as f32 / SUBDIVISIONS as f32,
        )
        .cos())
            / (1.0 - map.max_angle.cos())
    };
    (0..rows * columns).map(move |index| {
        let (row, column) = (index / columns, index % columns);
        let corners =
            [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(down, on)| (out(row + down), (column + on) as f32 / columns as f32));
        (corners, map.densities[row / SUBDIVISIONS * map.sectors + column / SUBDIVISIONS])
    })
}

fn add_quad(mesh: &mut Mesh, corners: [Pos2; 4], color: Color32) {
    let [a, b, c, d] = corners.map(|corner| (corner, color));
    widgets::mesh::add_strip(mesh, [[a, b], [c, d]]);
}

/// Projects a map coordinate into the square from -1 to 1. A wide spread uses Mollweide's projection with the axis
/// pointing up, and a cone uses Lambert's, seen along the axis.
fn projected(is_globe: bool, reach: f32, (out, round): (f32, f32)) -> egui::Vec2 {
    if !is_globe {
        return egui::Vec2::angled(round * TAU) * out.sqrt();
    }
    let sine = (1.0 - out * (1.0 - reach.cos())).clamp(-1.0, 1.0);
    let twice = (0..8)
        .fold(2.0 * sine.asin(), |angle, _| angle - (angle + angle.sin() - PI * sine) / (1.0 + angle.cos()).max(1e-3));
    vec2((round * 2.0 - 1.0) * (twice / 2.0).cos(), -(twice / 2.0).sin())
}

pub fn ui(ui: &mut Ui, map: &DirectionMap) {
    let (width, is_globe) = (ui.available_width().min(420.0), map.max_angle > SQRT_2 * 1.2);
    let (rect, response) =
        ui.allocate_exact_size(vec2(width, width * if is_globe { 0.34 } else { 0.46 } + 16.0), Sense::hover());
    response.on_hover_text("Equal areas here are equal areas of the sphere. The axis is at the top of a globe, or in the middle of a disc.");
    let (measured, even) = rect.with_max_y(rect.bottom() - 16.0).split_left_right_at_fraction(0.68);
    let mut mesh = Mesh::default();
    let cells: Vec<_> = quads(map)
        .map(|(corners, density)| (corners.map(|corner| projected(is_globe, map.max_angle, corner)), density))
        .collect();
    for (area, title, is_even) in [(measured, "measured", false), (even, "if it were even", true)] {
        let half = if is_globe {
            vec2(1.0, 0.5) * (area.width() / 2.0 - 3.0)
        } else {
            egui::Vec2::splat(area.size().min_elem() / 2.0 - 3.0)
        };
        for &(corners, density) in &cells {
            let corners = corners.map(|corner| area.center() + corner * half);
            add_quad(&mut mesh, corners, heat(if is_even { 1.0 } else { density }));
        }
        ui.painter().text(area.center_bottom(), Align2::CENTER_TOP, title, FontId::proportional(11.0), theme::DIM);
    }
    ui.painter().add(mesh);
    widgets::legend(ui, width, &[format!("1/{DENSITY_RANGE}"), "even".to_owned(), format!("{DENSITY_RANGE}×")]);
}

pub fn paint_shell(painter: &Painter, rect: Rect, camera: &Camera, map: &DirectionMap, world_from_map: Affine3A) {
    let (centre, clip_from_world) = (glam::Vec3::from(world_from_map.translation), camera.clip_from_world());
    let radius = camera.position.distance(centre) * camera.tan_half_fov() * 0.27;
    let direction =
        |(out, round): (f32, f32)| world_from_map.transform_vector3(map.direction(out, round)).normalize_or_zero();
    let mut faces: Vec<_> = quads(map)
        .filter(|(_, density)| *density > 0.0)
        .filter_map(|(corners, density)| {
            let clips = corners.map(|corner| clip_from_world * (centre + direction(corner) * radius).extend(1.0));
            let facing = direction(corners[0]).dot((camera.position - centre).normalize_or_zero());
            let points = clips.map(|clip| on_screen(rect, clip));
            clips
                .iter()
                .all(|clip| clip.w > Camera::NEAR)
                .then(|| (facing, points, heat(density).gamma_multiply(if facing > 0.0 { 0.62 } else { 0.2 })))
        })
        .collect();
    faces.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut mesh = Mesh::default();
    faces.into_iter().for_each(|(_, points, color)| add_quad(&mut mesh, points, color));
    painter.add(mesh);
}
