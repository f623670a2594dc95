//! Handles in the viewport that move, turn and scale something.

use std::f32::consts::TAU;

use egui::{Color32, Pos2, Rect, Sense, Shape, Stroke, Ui};
use glam::{Quat, Vec3};

use crate::{
    app::{
        panels::{Tool, overlays::on_screen},
        theme,
    },
    source::{Camera, Transform},
};

/// The length of an axis, and how near the pointer must be to a handle, in points.
const LENGTH: f32 = 84.0;
const NEAR: f32 = 9.0;
const COLORS: [Color32; 3] = [theme::ERROR, theme::GOOD, theme::COOL];

/// The picture, and how it shows the world.
#[derive(Clone, Copy)]
pub struct Lens<'a> {
    pub rect: Rect,
    pub camera: &'a Camera,
}

impl Lens<'_> {
    /// The world units that one point covers at a place.
    fn scale_at(self, place: Vec3) -> f32 {
        (place - self.camera.position).dot(self.camera.forward()) * self.camera.half_height() * 2.0 / self.rect.height()
    }

    fn point(self, place: Vec3) -> Pos2 {
        on_screen(self.rect, self.camera.clip_from_world() * place.extend(1.0))
    }

    /// How many times `way` a place has to move, to follow a drag by `by`.
    pub fn along(self, place: Vec3, way: Vec3, by: egui::Vec2) -> f32 {
        let step = self.scale_at(place) * 10.0 / way.length();
        let shown = self.point(place + way * step) - self.point(place);
        by.dot(shown) / shown.length_sq().max(1.0) * step
    }

    /// The move that follows a drag, at the same depth.
    pub fn across(self, place: Vec3, by: egui::Vec2) -> Vec3 {
        let (right, up) = self.camera.right_and_up();
        (right * by.x - up * by.y) * self.scale_at(place)
    }
}

/// A line or a single dot, which the pointer can take.
pub struct Handle {
    pub places: Vec<Vec3>,
    pub color: Color32,
    pub has_knob: bool,
}

/// The handle that is held, and what it belongs to as that was at the press and as it is now.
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
        let way = ends[1] - ends[0];
        point.distance(ends[0] + way * ((point - ends[0]).dot(way) / way.length_sq().max(1e-6)).clamp(0.0, 1.0))
    };
    line.windows(2).map(to_segment).fold(point.distance(line[0]), f32::min)
}

impl<T: Copy + PartialEq> GizmoDrag<T> {
    /// Draws the handles of `subject`, and gives what a drag has made of it. `drag` is given the
    /// handle's index, the subject at the press, and where the pointer was then and is now.
    pub fn ui(
        &mut self,
        ui: &Ui,
        lens: Lens<'_>,
        subject: T,
        handles: impl FnOnce(T) -> Vec<Handle>,
        drag: impl FnOnce(usize, T, [Pos2; 2]) -> T,
    ) -> Option<T> {
        let handles = handles(self.0.map_or(subject, |held| held.current));
        let is_ahead = |handle: &Handle| handle.places.iter().all(|place| lens.scale_at(*place) > 1e-5);
        let shown = handles.iter().enumerate().filter(|(_, handle)| is_ahead(handle));
        let lines: Vec<(usize, Vec<_>)> =
            shown.map(|(at, handle)| (at, handle.places.iter().map(|place| lens.point(*place)).collect())).collect();
        let (pressed, pointer) = ui.input(|input| (input.pointer.press_origin(), input.pointer.latest_pos()));
        let aim = pressed.or(pointer).filter(|aim| lens.rect.contains(*aim));
        let nearest = aim.and_then(|aim| {
            lines
                .iter()
                .map(|(at, line)| (*at, distance(aim, line)))
                .filter(|(_, miss)| *miss < NEAR)
                .min_by(|a, b| a.1.total_cmp(&b.1))
        });
        let hot = self.0.map(|held| held.index).or(nearest.map(|(at, _)| at));
        let painter = ui.painter_at(lens.rect);
        for (at, line) in lines {
            let color = if hot == Some(at) { Color32::WHITE } else { handles[at].color };
            if handles[at].has_knob {
                painter.circle(line[line.len() - 1], 5.0, color, Stroke::new(1.0, theme::GUTTER));
            }
            painter.add(Shape::line(line, Stroke::new(2.2, color)));
        }
        let id = ui.scope_id().with(std::any::type_name::<T>());
        let response = hot
            .zip(aim)
            .map(|(_, aim)| ui.interact(Rect::from_center_size(aim, egui::Vec2::splat(NEAR * 4.0)), id, Sense::DRAG));
        let Some(ends) = pressed.zip(pointer).filter(|_| response.is_some_and(|response| response.dragged())) else {
            self.0 = None;
            return None;
        };
        let held = self.0.get_or_insert(HeldHandle { index: hot?, at_press: subject, current: subject });
        let before = std::mem::replace(&mut held.current, drag(held.index, held.at_press, ends.into()));
        (before != held.current).then_some(held.current)
    }
}

/// To the nearest hundredth, so that the file stays tidy.
pub fn tidy(vector: Vec3) -> Vec3 {
    (vector * 100.0).round() / 100.0
}

impl Tool {
    fn axes(self, pose: Transform) -> [Vec3; 3] {
        Vec3::AXES.map(|axis| if self == Self::Scale { pose.rotation * axis } else { axis })
    }

    pub fn ui(self, ui: &Ui, lens: Lens<'_>, grip: &mut GizmoDrag<Transform>, pose: Transform) -> Option<Transform> {
        let handles = |pose: Transform| {
            let length = lens.scale_at(pose.position) * LENGTH;
            let each = self.axes(pose).into_iter().zip(COLORS).map(|(axis, color)| {
                let ring = (0..=48)
                    .map(|step| Quat::from_axis_angle(axis, step as f32 / 48.0 * TAU) * axis.any_orthonormal_vector());
                let offsets: Vec<_> = if self == Self::Turn { ring.collect() } else { vec![axis * 0.2, axis] };
                Handle {
                    places: offsets.into_iter().map(|offset| pose.position + offset * length).collect(),
                    color,
                    has_knob: self != Self::Turn,
                }
            });
            each.chain((self != Self::Turn).then(|| Handle {
                places: vec![pose.position],
                color: theme::TEXT,
                has_knob: true,
            }))
            .collect()
        };
        grip.ui(ui, lens, pose, handles, |handle, start, ends| self.dragged(lens, handle, start, ends))
    }

    /// The fourth handle is the middle.
    fn dragged(self, lens: Lens<'_>, handle: usize, start: Transform, [from, to]: [Pos2; 2]) -> Transform {
        let (center, by) = (start.position, to - from);
        let scaled = |factors: Vec3| tidy(start.scale.abs() * factors).max(Vec3::splat(0.01)).copysign(start.scale);
        match (self, self.axes(start).get(handle).copied()) {
            (Self::Move, Some(axis)) => {
                Transform { position: center + tidy(axis * lens.along(center, axis, by)), ..start }
            }
            (Self::Scale, Some(axis)) => {
                let more = lens.along(center, axis, by) / (lens.scale_at(center) * LENGTH);
                Transform { scale: scaled(Vec3::ONE + Vec3::AXES[handle] * more), ..start }
            }
            (Self::Turn, Some(axis)) => {
                let [first, last] = [from, to].map(|end| (end - lens.point(center)).angle());
                let degrees = (last - first).to_degrees().round() * axis.dot(center - lens.camera.position).signum();
                Transform { rotation: Quat::from_axis_angle(axis, degrees.to_radians()) * start.rotation, ..start }
            }
            (Self::Scale, None) => Transform { scale: scaled(Vec3::splat(((by.x - by.y) / LENGTH).exp2())), ..start },
            (_, None) => Transform { position: center + tidy(lens.across(center, by)), ..start },
        }
    }
}
