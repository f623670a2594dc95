//! A player's world bounds: a box that replaces the bounds of all its emitters for culling.

use glam::Vec3;
use serde_json::{Value, json};

use super::{
    Camera,
    format::{Format, json_object, key, vec3},
};

json_object! {
    /// A box in world space, aligned with the world's axes.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct WorldBounds {
        /// The corner with the lowest coordinates.
        pub min: Vec3 = key("min", vec3().example([-1, 0, -1])),
        /// The corner with the highest coordinates.
        pub max: Vec3 = key("max", vec3().example([1, 2, 1])),
    }
}

impl WorldBounds {
    pub(super) fn format() -> Format<Self> {
        Self::keys().closed_object().with_reader(|format, node| {
            let bounds = format.read(node)?;
            let message = "`min` is above `max` on an axis".to_owned();
            let inverted =
                || node.error(message, "a box from its lowest corner to its highest", "swap the two numbers");
            node.report(bounds.is_valid().then_some(bounds).ok_or_else(inverted))
        })
    }

    /// The format of a timed input, in which `false` takes the box away.
    pub(super) fn or_false() -> Format<Option<Self>> {
        let [reader, writer] = [(); 2].map(|()| Self::format());
        Format::compound(
            json!({ "oneOf": [reader.schema, { "const": false }] }),
            move |node| if node.boolean() == Ok(false) { Some(None) } else { reader.read(node).map(Some) },
            move |bounds| bounds.as_ref().map_or(Value::Bool(false), |bounds| writer.write(bounds)),
        )
    }

    /// Whether the corners are finite and in order.
    pub(crate) fn is_valid(&self) -> bool {
        self.min.is_finite() && self.max.is_finite() && self.min.cmple(self.max).all()
    }

    /// Whether the box reaches inside each of the five planes of the camera's frustum.
    pub(crate) fn is_in_view(&self, camera: &Camera) -> bool {
        let nearest_along =
            |normal: Vec3| normal.dot(Vec3::select(normal.cmplt(Vec3::ZERO), self.max, self.min) - camera.position);
        let (right, up) = camera.right_and_up();
        let slope = camera.tan_half_fov();
        let sides = [(up, slope), (-up, slope), (right, slope * camera.aspect), (-right, slope * camera.aspect)];
        nearest_along(-camera.forward()) <= -Camera::NEAR
            && sides.into_iter().all(|(side, slope)| nearest_along(side - camera.forward() * slope) <= 0.0)
    }
}
