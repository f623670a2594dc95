//! Directions as an equal-area map beside an even one, and as a shell around the emitter.

use std::f32::consts::{PI, SQRT_2, TAU};

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Sense, Ui, vec2};
use glam::Affine3A;

use crate::{
    analysis::DirectionMap,
    app::{panels::overlays::on_screen, theme, widgets},
    source::Camera,
};

/// The ramp runs from this many times sparser than even to as many times denser.
const SPAN: f32 = 5.0;
/// Each cell is drawn as this many quads a side, so that it follows the curve.
const PARTS: usize = 3;

fn heat(density: f32) -> Color32 {
    if density > 0.0 { theme::ramp(0.5 + 0.5 * density.log(SPAN)) } else { theme::BAR }
}

/// The corners of each quad, as [`DirectionMap::direction`] takes them, and its density.
fn quads(map: &DirectionMap) -> impl Iterator<Item = ([(f32, f32); 4], f32)> {
    let (rows, columns) = (map.rings * PARTS, map.sectors * PARTS);
    // Within a ring, equal steps in angle keep the poles round.
    let angle =
        move |ring: usize| (1.0 - ring as f32 / map.rings as f32 * (1.0 - map.reach.cos())).clamp(-1.0, 1.0).acos();
    let out = move |row: usize| {
        (1.0 - egui::lerp(angle(row / PARTS)..=angle(row / PARTS + 1), (row % PARTS) as f32 / PARTS as f32).cos())
            / (1.0 - map.reach.cos())
    };
    (0..rows * columns).map(move |at| {
        let (row, column) = (at / columns, at % columns);
        let corners =
            [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(down, on)| (out(row + down), (column + on) as f32 / columns as f32));
        (corners, map.densities[row / PARTS * map.sectors + column / PARTS])
    })
}

fn add_quad(mesh: &mut Mesh, corners: [Pos2; 4], color: Color32) {
    let [a, b, c, d] = corners.map(|corner| (corner, color));
    widgets::mesh::add_strip(mesh, [[a, b], [c, d]]);
}

/// Where a place lies, from -1 to 1. A wide spread is a globe with its axis up, by Mollweide's
/// projection; a cone is seen along its axis, by Lambert's.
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
    let (width, is_globe) = (ui.available_width().min(420.0), map.reach > SQRT_2 * 1.2);
    let (rect, response) =
        ui.allocate_exact_size(vec2(width, width * if is_globe { 0.34 } else { 0.46 } + 16.0), Sense::hover());
    response.on_hover_text("Equal areas here are equal areas of the sphere. The axis is at the top of a globe, or in the middle of a disc.");
    let (measured, even) = rect.with_max_y(rect.bottom() - 16.0).split_left_right_at_fraction(0.68);
    let mut mesh = Mesh::default();
    let cells: Vec<_> = quads(map)
        .map(|(corners, density)| (corners.map(|corner| projected(is_globe, map.reach, corner)), density))
        .collect();
    for (own, title, is_even) in [(measured, "measured", false), (even, "if it were even", true)] {
        let half = if is_globe {
            vec2(1.0, 0.5) * (own.width() / 2.0 - 3.0)
        } else {
            egui::Vec2::splat(own.size().min_elem() / 2.0 - 3.0)
        };
        for &(corners, density) in &cells {
            let corners = corners.map(|corner| own.center() + corner * half);
            add_quad(&mut mesh, corners, heat(if is_even { 1.0 } else { density }));
        }
        ui.painter().text(own.center_bottom(), Align2::CENTER_TOP, title, FontId::proportional(11.0), theme::DIM);
    }
    ui.painter().add(mesh);
    widgets::legend(ui, width, &[format!("1/{SPAN}"), "even".to_owned(), format!("{SPAN}×")]);
}

pub fn paint_shell(painter: &Painter, rect: Rect, camera: &Camera, map: &DirectionMap, placed: Affine3A) {
    let (centre, clip_from_world) = (glam::Vec3::from(placed.translation), camera.clip_from_world());
    let radius = camera.position.distance(centre) * camera.half_height() * 0.27;
    let way = |(out, round): (f32, f32)| placed.transform_vector3(map.direction(out, round)).normalize_or_zero();
    let mut faces: Vec<_> = quads(map)
        .filter(|(_, density)| *density > 0.0)
        .filter_map(|(corners, density)| {
            let clips = corners.map(|corner| clip_from_world * (centre + way(corner) * radius).extend(1.0));
            let facing = way(corners[0]).dot((camera.position - centre).normalize_or_zero());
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
