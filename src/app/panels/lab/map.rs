//! Draws a distribution as an equal-area heat map, in the panel and around the emitter in the viewport.

use std::f32::consts::{PI, SQRT_2, TAU};

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use glam::Affine3A;

use crate::{
    app::{panels::overlays::on_screen, theme, widgets},
    effect::source::Camera,
    tools::analysis::{DensityMap, MapSurface},
};

/// The colour ramp runs from this many times sparser than a uniform distribution to this many times denser.
const DENSITY_RANGE: f32 = 5.0;
/// Each cell is drawn as this many quads a side, so that it follows the curve.
const SUBDIVISIONS: usize = 3;
const CAPTION_HEIGHT: f32 = 16.0;

/// Returns where a density lies on the colour ramp, from 0 to 1.
fn ramp_share(density: f32) -> f32 {
    (0.5 + 0.5 * density.log(DENSITY_RANGE)).clamp(0.0, 1.0)
}

fn heat(density: f32) -> Color32 {
    if density > 0.0 { theme::ramp(ramp_share(density)) } else { theme::BAR }
}

/// A point of a map, in the coordinates of [`DensityMap::point`].
#[derive(Clone, Copy)]
struct MapPoint {
    distance: f32,
    turn_share: f32,
}

/// Yields the corners of each quad, with the quad's density.
fn quads(map: &DensityMap) -> impl Iterator<Item = ([MapPoint; 4], f32)> {
    let (rows, columns) = (map.rings * SUBDIVISIONS, map.sectors * SUBDIVISIONS);
    let ring_edge = move |ring: usize| map.distance_enclosing(ring.min(map.rings) as f32 / map.rings as f32);
    // Within a ring, equal steps in distance keep the poles round.
    let distance = move |row: usize| {
        let ring = row / SUBDIVISIONS;
        egui::lerp(ring_edge(ring)..=ring_edge(ring + 1), (row % SUBDIVISIONS) as f32 / SUBDIVISIONS as f32)
    };
    (0..rows * columns).map(move |index| {
        let (row, column) = (index / columns, index % columns);
        let corner = |(down, on): (usize, usize)| MapPoint {
            distance: distance(row + down),
            turn_share: (column + on) as f32 / columns as f32,
        };
        (
            [(0, 0), (0, 1), (1, 0), (1, 1)].map(corner),
            map.densities[row / SUBDIVISIONS * map.sectors + column / SUBDIVISIONS],
        )
    })
}

fn add_quad(mesh: &mut Mesh, corners: [Pos2; 4], color: Color32) {
    let [a, b, c, d] = corners.map(|corner| (corner, color));
    widgets::mesh::add_strip(mesh, [[a, b], [c, d]]);
}

/// Whether a map spreads so widely that it is drawn as a globe, with the axis pointing up.
fn is_globe(map: &DensityMap) -> bool {
    matches!(map.surface, MapSurface::Cap { max_angle } if max_angle > SQRT_2 * 1.2)
}

/// Projects a point into the square from -1 to 1. A globe uses Mollweide's projection. A cone uses Lambert's, and is
/// seen along the axis, as a disc is.
fn projected(map: &DensityMap, MapPoint { distance, turn_share }: MapPoint) -> egui::Vec2 {
    let outwards = egui::Vec2::angled(turn_share * TAU);
    match map.surface {
        MapSurface::Disc { outer_radius, .. } => outwards * distance / outer_radius,
        MapSurface::Cap { max_angle } if !is_globe(map) => outwards * (distance / 2.0).sin() / (max_angle / 2.0).sin(),
        MapSurface::Cap { .. } => {
            let sine = distance.cos();
            let refine = |angle: f32, _| angle - (angle + angle.sin() - PI * sine) / (1.0 + angle.cos()).max(1e-3);
            let twice = (0..8).fold(2.0 * sine.asin(), refine);
            vec2((turn_share * 2.0 - 1.0) * (twice / 2.0).cos(), -(twice / 2.0).sin())
        }
    }
}

fn paint_caption(painter: &Painter, area: Rect, text: &str) {
    painter.text(area.center_bottom(), Align2::CENTER_TOP, text, FontId::proportional(11.0), theme::DIM);
}

/// Paints the map as large as fits in `area`. `shown` turns each cell's density into the one that is coloured.
fn paint_map(painter: &Painter, area: Rect, map: &DensityMap, shown: impl Fn(f32) -> f32) {
    let aspect = if is_globe(map) { vec2(1.0, 0.5) } else { vec2(1.0, 1.0) };
    let half = aspect * (area.size() / aspect / 2.0 - vec2(3.0, 3.0)).min_elem();
    let mut mesh = Mesh::default();
    for (corners, density) in quads(map) {
        add_quad(&mut mesh, corners.map(|corner| area.center() + projected(map, corner) * half), heat(shown(density)));
    }
    painter.add(mesh);
}

/// Paints the density of each ring as a bar, from the middle at the left to the rim, under the line of an even disc.
fn paint_profile(painter: &Painter, area: Rect, profile: &[f32]) {
    let area = area.shrink(3.0);
    painter.rect_filled(area, 4.0, theme::BAR);
    let (plot, top) =
        (area.shrink(4.0), profile.iter().fold(2.0_f32, |top, density| top.max(*density)).min(DENSITY_RANGE));
    let point =
        |ring: f32, density: f32| plot.lerp_inside(vec2(ring / profile.len() as f32, 1.0 - (density / top).min(1.0)));
    for (density, ring) in profile.iter().zip((0_u8..).map(f32::from)) {
        painter.rect_filled(Rect::from_two_pos(point(ring, 0.0), point(ring + 0.85, *density)), 0.0, heat(*density));
    }
    let even = point(0.0, 1.0).y;
    painter.add(Shape::line(vec![pos2(plot.left(), even), pos2(plot.right(), even)], Stroke::new(1.2, theme::TEXT)));
    painter.text(pos2(plot.right(), even - 1.0), Align2::RIGHT_BOTTOM, "even", FontId::proportional(10.5), theme::TEXT);
}

/// Draws the map, with a disc's radial profile beside it. Any other map has beside it an even one, if `with_even` is set.
fn maps_ui(ui: &mut Ui, map: &DensityMap, size: egui::Vec2, with_even: bool) {
    let (rect, response) = ui.allocate_exact_size(size + vec2(0.0, CAPTION_HEIGHT), Sense::hover());
    let (painter, rect) = (ui.painter(), rect.with_max_y(rect.bottom() - CAPTION_HEIGHT));
    let (measured, caption) = match &map.surface {
        MapSurface::Disc { profile, .. } if !profile.is_empty() => {
            let (measured, beside) = rect.split_left_right_at_fraction(0.46);
            paint_profile(painter, beside, profile);
            paint_caption(painter, beside, "density, middle to rim");
            (measured, "from above")
        }
        _ if with_even => {
            let (measured, beside) = rect.split_left_right_at_fraction(0.68);
            paint_map(painter, beside, map, |_| 1.0);
            paint_caption(painter, beside, "if it were even");
            (measured, "measured")
        }
        _ => (rect, "density at birth"),
    };
    paint_map(painter, measured, map, |density| density);
    paint_caption(painter, measured, caption);
    response.on_hover_text(match map.surface {
        MapSurface::Cap { .. } => "Equal areas here are equal areas of the sphere. The axis is at the top of a globe, or in the middle of a cone.",
        MapSurface::Disc { .. } => "The shape as it is seen along its axis. An even one is a single colour.",
    });
}

pub fn ui(ui: &mut Ui, map: &DensityMap) {
    let width = ui.available_width().min(420.0);
    maps_ui(ui, map, vec2(width, width * if is_globe(map) { 0.34 } else { 0.42 }), true);
    widgets::legend(ui, width, &[format!("1/{DENSITY_RANGE}"), "even".to_owned(), format!("{DENSITY_RANGE}×")]);
}

/// Draws the map without a legend, to be set beside another.
pub fn compact_ui(ui: &mut Ui, map: &DensityMap) {
    maps_ui(ui, map, vec2(ui.available_width(), 120.0), false);
}

/// Paints the map in the viewport: as a shell of fixed size on screen or, with `is_in_place`, where a disc really lies.
pub fn paint_shell(
    painter: &Painter,
    rect: Rect,
    camera: &Camera,
    map: &DensityMap,
    world_from_map: Affine3A,
    is_in_place: bool,
) {
    let (centre, clip_from_world) = (glam::Vec3::from(world_from_map.translation), camera.clip_from_world());
    let radius = camera.position.distance(centre) * camera.tan_half_fov() * 0.27;
    let offset = |point: MapPoint| {
        let offset = world_from_map.transform_vector3(map.point(point.distance, point.turn_share));
        match map.surface {
            MapSurface::Cap { .. } => offset.normalize_or_zero() * radius,
            MapSurface::Disc { .. } if is_in_place => offset,
            MapSurface::Disc { outer_radius, .. } => offset / outer_radius * radius,
        }
    };
    let mut faces: Vec<_> = quads(map)
        .filter(|(_, density)| *density > 0.0)
        .filter_map(|(corners, density)| {
            let clips = corners.map(|corner| clip_from_world * (centre + offset(corner)).extend(1.0));
            let facing = offset(corners[0]).dot(camera.position - centre);
            let is_far_side = facing < 0.0 && matches!(map.surface, MapSurface::Cap { .. });
            let points = clips.map(|clip| on_screen(rect, clip));
            clips
                .iter()
                .all(|clip| clip.w > Camera::NEAR)
                .then(|| (facing, points, heat(density).gamma_multiply(if is_far_side { 0.2 } else { 0.62 })))
        })
        .collect();
    faces.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut mesh = Mesh::default();
    faces.into_iter().for_each(|(_, points, color)| add_quad(&mut mesh, points, color));
    painter.add(mesh);
}
