//! Draws the gizmo handles that move, rotate and scale something, and converts drags into transforms.

use std::f32::consts::TAU;

use egui::{Color32, Pos2, Rect, Sense, Shape, Stroke, Ui, epaint::CircleShape};
use glam::{Quat, Vec3};

use crate::{
    app::{
        panels::{Tool, model_picking::Ray, overlays::on_screen},
        theme,
    },
    effect::source::{Camera, Transform},
};

/// The length of a gizmo's axis on the screen, in points.
const AXIS_LENGTH: f32 = 84.0;
/// The pointer grabs a handle within this many points of it.
const GRAB_DISTANCE: f32 = 9.0;
/// While Ctrl is held, a move ends on a multiple of this many metres, and a turn is a multiple of this many degrees.
const SNAP_METRES: f32 = 0.5;
const SNAP_DEGREES: f32 = 15.0;
const COLORS: [Color32; 3] = [theme::ERROR, theme::GOOD, theme::COOL];

/// Converts between world space and the picture's rectangle on the screen.
#[derive(Clone, Copy)]
pub struct ScreenProjection<'a> {
    pub rect: Rect,
    pub camera: &'a Camera,
}

impl ScreenProjection<'_> {
    /// Returns how many world units one screen point covers at the depth of `position`.
    fn units_per_point(self, position: Vec3) -> f32 {
        (position - self.camera.position).dot(self.camera.forward()) * self.camera.tan_half_fov() * 2.0
            / self.rect.height()
    }

    fn point(self, position: Vec3) -> Pos2 {
        on_screen(self.rect, self.camera.clip_from_world() * position.extend(1.0))
    }

    /// Returns the place of `position` on the screen, unless it is behind the camera.
    pub fn visible_point(self, position: Vec3) -> Option<Pos2> {
        (self.units_per_point(position) > 1e-5).then(|| self.point(position))
    }

    /// Returns the ray from the camera through a point of the screen.
    pub fn ray(self, point: Pos2) -> Ray {
        let (origin, forward) = (self.camera.position, self.camera.forward());
        Ray { origin, direction: forward + self.across(origin + forward, point - self.rect.center()) }
    }

    /// Returns the multiple of `direction` by which `position` must move to follow a pointer drag of `delta`.
    pub fn along(self, position: Vec3, direction: Vec3, delta: egui::Vec2) -> f32 {
        let step = self.units_per_point(position) * 10.0 / direction.length();
        let shown = self.point(position + direction * step) - self.point(position);
        delta.dot(shown) / shown.length_sq().max(1.0) * step
    }

    /// Returns the world-space offset that follows a pointer drag while staying at the same depth.
    pub fn across(self, position: Vec3, delta: egui::Vec2) -> Vec3 {
        let (right, up) = self.camera.right_and_up();
        (right * delta.x - up * delta.y) * self.units_per_point(position)
    }
}

/// A polyline or a single point in world space that the pointer can grab.
pub struct Handle {
    pub points: Vec<Vec3>,
    pub color: Color32,
    pub knob: Option<Knob>,
}

/// The mark at the end of a handle. As in other 3D tools, an arrow moves along an axis and a square scales.
#[derive(Clone, Copy)]
pub enum Knob {
    Dot,
    Arrow,
    Square,
}

impl Knob {
    /// Returns the mark's shape at the end of `line`.
    fn shape(self, line: &[Pos2], color: Color32) -> Shape {
        let (end, outline) = (line[line.len() - 1], Stroke::new(1.0, theme::GUTTER));
        let along = (end - line[0]).normalized();
        match self {
            Self::Arrow if along != egui::Vec2::ZERO => {
                let (base, side) = (end - along * 6.0, along.rot90() * 5.5);
                Shape::convex_polygon(vec![end + along * 8.0, base - side, base + side], color, outline)
            }
            Self::Square => Shape::rect_filled(Rect::from_center_size(end, egui::Vec2::splat(10.0)), 1, color),
            _ => CircleShape { center: end, radius: 5.0, fill: color, stroke: outline }.into(),
        }
    }
}

/// The state of a drag that changes a `T` by one of its handles.
pub struct GizmoDrag<T>(Option<HeldHandle<T>>);

#[derive(Clone, Copy)]
struct HeldHandle<T> {
    index: usize,
    at_press: T,
    current: T,
}

impl<T> Default for GizmoDrag<T> {
    fn default() -> Self {
        Self(None)
    }
}

fn distance(point: Pos2, line: &[Pos2]) -> f32 {
    let to_segment = |ends: &[Pos2]| {
        let direction = ends[1] - ends[0];
        point.distance(
            ends[0] + direction * ((point - ends[0]).dot(direction) / direction.length_sq().max(1e-6)).clamp(0.0, 1.0),
        )
    };
    line.windows(2).map(to_segment).fold(point.distance(line[0]), f32::min)
}

impl<T: Copy + PartialEq> GizmoDrag<T> {
    pub fn is_held(&self) -> bool {
        self.0.is_some()
    }

    /// Draws the handles of `subject`, and returns its new value if a drag has changed it. `drag` receives the handle's
    /// index, the subject at the start of the drag, and the pointer's first and current positions.
    pub fn ui(
        &mut self,
        ui: &Ui,
        projection: ScreenProjection<'_>,
        subject: T,
        handles: impl FnOnce(T) -> Vec<Handle>,
        drag: impl FnOnce(usize, T, [Pos2; 2]) -> T,
    ) -> Option<T> {
        let handles = handles(self.0.map_or(subject, |held| held.current));
        let is_ahead =
            |handle: &Handle| handle.points.iter().all(|position| projection.visible_point(*position).is_some());
        let shown = handles.iter().enumerate().filter(|(_, handle)| is_ahead(handle));
        let lines: Vec<(usize, Vec<_>)> = shown
            .map(|(index, handle)| (index, handle.points.iter().map(|position| projection.point(*position)).collect()))
            .collect();
        let (pressed, pointer) = ui.input(|input| (input.pointer.press_origin(), input.pointer.latest_pos()));
        let target = pressed.or(pointer).filter(|target| projection.rect.contains(*target));
        let nearest = target.and_then(|target| {
            lines
                .iter()
                .map(|(index, line)| (*index, distance(target, line)))
                .filter(|(_, distance)| *distance < GRAB_DISTANCE)
                .min_by(|a, b| a.1.total_cmp(&b.1))
        });
        let active_handle = self.0.map(|held| held.index).or(nearest.map(|(index, _)| index));
        let painter = ui.painter_at(projection.rect);
        for (index, line) in lines {
            let color = if active_handle == Some(index) { Color32::WHITE } else { handles[index].color };
            painter.extend(handles[index].knob.map(|knob| knob.shape(&line, color)));
            painter.add(Shape::line(line, Stroke::new(2.2, color)));
        }
        let id = ui.scope_id().with(std::any::type_name::<T>());
        let response = active_handle.zip(target).map(|(_, target)| {
            ui.interact(Rect::from_center_size(target, egui::Vec2::splat(GRAB_DISTANCE * 4.0)), id, Sense::DRAG)
        });
        let Some(ends) = pressed.zip(pointer).filter(|_| response.is_some_and(|response| response.dragged())) else {
            self.0 = None;
            return None;
        };
        let held = self.0.get_or_insert(HeldHandle { index: active_handle?, at_press: subject, current: subject });
        let before = std::mem::replace(&mut held.current, drag(held.index, held.at_press, ends.into()));
        (before != held.current).then_some(held.current)
    }
}

/// Rounds to the nearest hundredth, so that the numbers in the file stay short.
pub fn round_to_hundredths(vector: Vec3) -> Vec3 {
    (vector * 100.0).round() / 100.0
}

impl Tool {
    fn axes(self, pose: Transform) -> [Vec3; 3] {
        Vec3::AXES.map(|axis| if self == Self::Scale { pose.rotation * axis } else { axis })
    }

    pub fn ui(
        self,
        ui: &Ui,
        projection: ScreenProjection<'_>,
        drag_state: &mut GizmoDrag<Transform>,
        pose: Transform,
    ) -> Option<Transform> {
        let knob = match self {
            Self::Move => Some(Knob::Arrow),
            Self::Rotate => None,
            Self::Scale => Some(Knob::Square),
        };
        let handles = |pose: Transform| {
            let length = projection.units_per_point(pose.position) * AXIS_LENGTH;
            let each = self.axes(pose).into_iter().zip(COLORS).map(|(axis, color)| {
                let ring = (0..=48)
                    .map(|step| Quat::from_axis_angle(axis, step as f32 / 48.0 * TAU) * axis.any_orthonormal_vector());
                let offsets: Vec<_> = if self == Self::Rotate { ring.collect() } else { vec![axis * 0.2, axis] };
                Handle {
                    points: offsets.into_iter().map(|offset| pose.position + offset * length).collect(),
                    color,
                    knob,
                }
            });
            each.chain((self != Self::Rotate).then(|| Handle { points: vec![pose.position], color: theme::TEXT, knob }))
                .collect()
        };
        let snaps = ui.input(|input| input.modifiers.command);
        drag_state.ui(ui, projection, pose, handles, |handle, start, ends| {
            self.dragged(projection, handle, start, ends, snaps)
        })
    }

    /// Returns the transform after a drag. Handles 0 to 2 are the axes, and handle 3 is the centre.
    fn dragged(
        self,
        projection: ScreenProjection<'_>,
        handle: usize,
        start: Transform,
        [from, to]: [Pos2; 2],
        snaps: bool,
    ) -> Transform {
        let (center, delta) = (start.position, to - from);
        let scaled = |factors: Vec3| {
            round_to_hundredths(start.scale.abs() * factors).max(Vec3::splat(0.01)).copysign(start.scale)
        };
        let moved = |offset: Vec3| {
            let position = center + round_to_hundredths(offset);
            let snapped = (position / SNAP_METRES).round() * SNAP_METRES;
            let position = if snaps { Vec3::select(offset.cmpne(Vec3::ZERO), snapped, center) } else { position };
            Transform { position, ..start }
        };
        match (self, self.axes(start).get(handle).copied()) {
            (Self::Move, Some(axis)) => moved(axis * projection.along(center, axis, delta)),
            (Self::Scale, Some(axis)) => {
                let more = projection.along(center, axis, delta) / (projection.units_per_point(center) * AXIS_LENGTH);
                Transform { scale: scaled(Vec3::ONE + Vec3::AXES[handle] * more), ..start }
            }
            (Self::Rotate, Some(axis)) => {
                let [first, last] = [from, to].map(|end| (end - projection.point(center)).angle());
                let step = if snaps { SNAP_DEGREES } else { 1.0 };
                let degrees = ((last - first).to_degrees() / step).round()
                    * step
                    * axis.dot(center - projection.camera.position).signum();
                Transform { rotation: Quat::from_axis_angle(axis, degrees.to_radians()) * start.rotation, ..start }
            }
            (Self::Scale, None) => {
                Transform { scale: scaled(Vec3::splat(((delta.x - delta.y) / AXIS_LENGTH).exp2())), ..start }
            }
            (_, None) => moved(projection.across(center, delta)),
        }
    }
}
