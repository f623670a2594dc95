//! Draws lines over the viewport for bounds, force fields, the frozen cull camera, a bake's crop and the picked
//! particle's path.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Stroke, vec2};
use glam::{Mat4, UVec3, Vec3, Vec4, vec3};

use super::PanelContext;
use crate::{
    app::theme,
    effect::source::{Bounds, Camera, FieldKind, ForceField, VectorGrid},
    live::Playback,
    tools::capture::Framing,
};

/// Overlays are drawn for at most this many emitters, because more lines would only hide the picture.
const MAX_EMITTERS: usize = 200;
const ARROWS_ACROSS: u32 = 5;

/// Converts a point in clip space to a position in the picture's rectangle.
pub fn on_screen(rect: Rect, clip: Vec4) -> Pos2 {
    rect.center() + vec2(clip.x, -clip.y) / clip.w * rect.size() / 2.0
}

struct LinePainter<'a> {
    painter: &'a Painter,
    rect: Rect,
    /// Transforms from the space in which shapes are given to clip space.
    clip_from_shape: Mat4,
    stroke: Stroke,
}

impl LinePainter<'_> {
    fn transformed(&self, world_from_shape: Mat4, color: Color32) -> Self {
        Self { clip_from_shape: self.clip_from_shape * world_from_shape, stroke: Stroke::new(1.0, color), ..*self }
    }

    fn line(&self, from: Vec3, to: Vec3) {
        let mut ends = [from, to].map(|point| self.clip_from_shape * point.extend(1.0));
        // Clipping at the side planes as well as the near plane keeps screen coordinates from becoming huge.
        let planes = [Vec4::W - Vec4::Z, Vec4::W + Vec4::X, Vec4::W - Vec4::X, Vec4::W + Vec4::Y, Vec4::W - Vec4::Y];
        for plane in planes {
            match ends.map(|end| end.dot(plane)) {
                [a, b] if a >= 0.0 && b >= 0.0 => {}
                [a, b] if a >= 0.0 || b >= 0.0 => ends[usize::from(b < 0.0)] = ends[0].lerp(ends[1], a / (a - b)),
                _ => return,
            }
        }
        let points = ends.map(|end| on_screen(self.rect, end));
        if points.iter().all(|point| point.is_finite()) {
            self.painter.line_segment(points, self.stroke);
        }
    }

    /// Draws the outline of a bake's frame at a time, with a cross at its middle.
    fn bake_crop(&self, framing: &Framing, seconds: f64) {
        let frame = ((seconds - framing.from) * framing.fps).clamp(0.0, f64::from(framing.layout.frames - 1));
        let Some(corners) = framing.fitted_shot(frame).map(|shot| shot.corners()) else { return };
        let middle = corners[0].midpoint(corners[2]);
        for (corner, next) in corners.into_iter().zip(corners.into_iter().cycle().skip(1)) {
            self.line(corner, next);
            self.line(middle, middle.lerp(corner.midpoint(next), 0.03));
        }
    }

    /// Draws the twelve edges of a box. `corner` maps a corner of the cube from -1 to 1 to its position.
    fn edges(&self, corner: impl Fn(Vec3) -> Vec3) {
        let corner_position =
            |index: u32| corner(UVec3::new(index & 1, index >> 1 & 1, index >> 2).as_vec3() * 2.0 - 1.0);
        for (index, bit) in
            (0..8).flat_map(|index| [1, 2, 4].map(|bit| (index, bit))).filter(|(index, bit)| index & bit == 0)
        {
            self.line(corner_position(index), corner_position(index | bit));
        }
    }

    fn sphere(&self, center: Vec3, radius: f32) {
        for (x, y) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
            let point = |step: u32| {
                center + (x * (step as f32 / 48.0 * TAU).cos() + y * (step as f32 / 48.0 * TAU).sin()) * radius
            };
            (0..48).for_each(|step| self.line(point(step), point(step + 1)));
        }
    }

    fn arrow(&self, from: Vec3, direction: Vec3) {
        let barb = direction.any_orthogonal_vector().normalize_or_zero() * direction.length() * 0.14;
        self.line(from, from + direction);
        self.line(from + direction, from + direction * 0.72 + barb);
        self.line(from + direction, from + direction * 0.72 - barb);
    }

    fn field(&self, field: &ForceField, grid: Option<&VectorGrid>) {
        match field.kind {
            FieldKind::Sphere => self.sphere(Vec3::ZERO, 1.0),
            FieldKind::Box | FieldKind::Vector => self.edges(|corner| corner),
        }
        let sign = field.strength.signum();
        let Some(grid) = grid else {
            let sides = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            return sides.for_each(|side| self.arrow(side * (0.7 + 0.15 * sign), -side * 0.3 * sign));
        };
        let across = ARROWS_ACROSS;
        let positions = (0..across.pow(3)).map(|index| {
            (UVec3::new(index % across, index / across % across, index / across / across).as_vec3() + 0.5)
                / across as f32
        });
        let vectors: Vec<_> = positions
            .map(|position| (position * 2.0 - 1.0, grid.sample(position * (grid.size - 1).as_vec3())))
            .collect();
        let longest = vectors.iter().map(|(_, vector)| vector.length()).fold(f32::MIN_POSITIVE, f32::max);
        vectors.iter().for_each(|(position, vector)| self.arrow(*position, *vector / longest * sign * 0.2));
    }

    fn frustum(&self, camera: &Camera) {
        let (right, up) = camera.right_and_up();
        let reach = camera.position.distance(camera.target) * 2.0;
        self.edges(|corner| {
            let direction =
                camera.forward() + (right * corner.x * camera.aspect + up * corner.y) * camera.tan_half_fov();
            camera.position + direction * reach * if corner.z > 0.0 { 1.0 } else { 0.04 }
        });
    }

    /// Draws a particle's path, orange before `tick` and blue after it, with a ring at its position at `tick`.
    fn path(&self, path: &[(u32, Vec3)], tick: u32) {
        for pair in path.windows(2) {
            let stroke = Stroke::new(2.0, if pair[1].0 <= tick { theme::EMBER } else { theme::COOL });
            Self { stroke, ..*self }.line(pair[0].1, pair[1].1);
        }
        let is_alive = path.first().zip(path.last()).is_some_and(|(first, last)| (first.0..=last.0).contains(&tick));
        let nearest = path.iter().min_by_key(|(sample_tick, _)| sample_tick.abs_diff(tick)).filter(|_| is_alive);
        if let Some(clip) = nearest
            .map(|(_, point)| self.clip_from_shape * point.extend(1.0))
            .filter(|clip| clip.w > 0.0 && clip.is_finite())
        {
            self.painter.circle_stroke(on_screen(self.rect, clip), 6.0, Stroke::new(1.5, Color32::WHITE));
        }
    }

    fn bounds(&self, bounds: Bounds) {
        match bounds {
            Bounds::Aabb { min, max } => self.edges(|corner| min + (max - min) * (corner + vec3(1.0, 1.0, 1.0)) / 2.0),
            Bounds::Sphere { center, radius } => self.sphere(center, radius),
        }
    }
}

pub fn paint(painter: &Painter, rect: Rect, camera: &Camera, cx: &PanelContext<'_>, playback: &Playback) {
    let runtime = &playback.runtime;
    let lines =
        LinePainter { painter, rect, clip_from_shape: camera.clip_from_world(), stroke: Stroke::new(1.2, theme::TEXT) };
    if playback.is_cull_camera_frozen {
        lines.frustum(runtime.camera());
    }
    if let Some(path) = &cx.status.lab.path {
        lines.path(path, runtime.ticks_run());
    }
    if let Some(framing) = &cx.status.lab.bake.framing {
        lines
            .transformed(Mat4::IDENTITY, theme::EMBER)
            .bake_crop(framing, f64::from(runtime.ticks_run()) / runtime.rate().hz());
    }
    let selected = runtime.players().get(cx.selection.player).filter(|_| cx.tool.is_some());
    if let Some((mover, home)) = selected.and_then(|player| Some((player.motion_rig.as_ref()?, player.home))) {
        let lines = lines.transformed(Mat4::IDENTITY, theme::EMBER.gamma_multiply(0.6));
        mover.path(home).zip(mover.path(home).skip(1)).for_each(|(from, to)| lines.line(from, to));
    }
    if cx.shows_fields {
        let emitters = runtime.compiled_scene().emitters();
        for emitter in emitters.take(MAX_EMITTERS) {
            for (field, grid) in emitter.source.force_fields.iter().zip(&emitter.grids) {
                lines
                    .transformed(field.world_from_field, theme::COOL.gamma_multiply(0.3))
                    .field(field, grid.as_deref());
            }
        }
    }
    if cx.shows_bounds || playback.is_cull_camera_frozen {
        let players = runtime.players().iter().enumerate();
        // The selected player comes first, so that it is drawn however many there are.
        let players = players.clone().skip(cx.selection.player).chain(players.take(cx.selection.player));
        let emitters = players.flat_map(|(index, player)| {
            player.effect.emitters.iter().enumerate().map(move |emitter| (index, player, emitter))
        });
        for (index, player, (emitter_index, emitter)) in emitters.take(MAX_EMITTERS) {
            let is_selected =
                cx.selection.player == index && cx.selection.emitter.is_none_or(|selected| selected == emitter_index);
            let color =
                if runtime.is_in_view(index, emitter_index) { theme::emitter_color(emitter_index) } else { theme::DIM };
            let (matrix, bounds) = match player.world_bounds {
                Some(world) => (Mat4::IDENTITY, Bounds::Aabb { min: world.min, max: world.max }),
                None => (emitter.bounds_transform(&player.transform).affine().into(), emitter.source.bounds),
            };
            lines.transformed(matrix, color.gamma_multiply(if is_selected { 0.85 } else { 0.2 })).bounds(bounds);
        }
    }
}
