//! Motion rigs, which move a player along a path so that an effect can be judged in flight.

use std::f64::consts::TAU;

use glam::{DVec3, Quat, Vec3};
use serde_json::{Value, json};
use strum::VariantArray;

use super::{
    format::{DEFINITION_KEYWORD, Declaration, Format, Keys, between, boolean, json_object, key, reference, vec3},
    json::{Node, SpannedName, keywords},
    transform::Transform,
};

keywords! {
    MotionKind { Line, Circle, FigureEight, Projectile }
}

/// The upper limit for a radius, a gravity or a duration.
const MAX_VALUE: f32 = 1e4;

json_object! {
    /// A player's `motion`. It starts from the player's own position, and its directions are the world's.
    #[derive(Clone, Debug)]
    pub struct Motion(kind: MotionKind) {
        path: MotionPath = kind.path_keys(),
        seconds: f32 = key("seconds", between(0.0625, MAX_VALUE)).default(3.0).check_order(1).help(match kind {
            MotionKind::Projectile => "The longest flight; it then hits in the air.",
            _ => "One round.",
        }),
        /// Points the player's +Z along its way.
        turns: bool = key("turns", boolean()).label("Face forward").default(false),
    }
    derived(node) {
        /// The motion's JSON as it was written, which is written back when the scene is saved.
        authored: Value = node.to_value(),
    }
}

/// The shape of the path, with its dimensions.
#[derive(Clone, Debug)]
enum MotionPath {
    /// Travels to this offset and back.
    Line(Vec3),
    /// Travels round a circle with this radius.
    Circle(f32),
    /// Travels along a figure of eight with this radius.
    FigureEight(f32),
    Projectile(Projectile),
}

json_object! {
    /// A ballistic flight that repeats after a rest.
    #[derive(Clone, Debug)]
    struct Projectile {
        /// At the start, in units a second.
        velocity: Vec3 = key("velocity", vec3()).default(Vec3::new(4.0, 5.0, 0.0)),
        /// Units a second squared, downwards.
        gravity: f32 = key("gravity", between(0.0, MAX_VALUE)).default(9.8),
        /// The channel that is fired where it hits.
        channel: Option<SpannedName> = key("channel", reference()).optional(),
        /// From the hit to the next shot.
        rest_seconds: f32 = key("restSeconds", between(0.0, MAX_VALUE)).label("Rest").default(1.5),
    }
}

impl MotionKind {
    /// Returns the help text that artists see for this kind.
    fn help(self) -> &'static str {
        match self {
            Self::Line => "To a point and back.",
            Self::Circle => "Round its position.",
            Self::FigureEight => "A figure of eight through its position.",
            Self::Projectile => "Flies until it hits the floor, rests, and starts again.",
        }
    }

    /// Returns the keys that are specific to this kind of motion.
    fn path_keys(self) -> Keys<MotionPath> {
        let radius = || key("radius", between(0.0, MAX_VALUE)).default(1.5).unit("world units").into_keys("");
        match self {
            Self::Line => {
                let to = key("to", vec3()).default(Vec3::X * 3.0);
                to.into_keys("From the player's position.").read_as(MotionPath::Line)
            }
            Self::Circle => radius().read_as(MotionPath::Circle),
            Self::FigureEight => radius().read_as(MotionPath::FigureEight),
            Self::Projectile => Projectile::keys().read_as(MotionPath::Projectile),
        }
    }
}

/// The timing of a projectile's cycle, in seconds from its launch.
#[derive(Clone, Copy)]
pub struct Flight {
    /// The time of the impact.
    pub impact_time: f64,
    /// The time of the next launch.
    pub relaunch_time: f64,
}

impl Motion {
    pub(super) fn format() -> Format<Self> {
        let (mut formats, mut all_keys) = (Vec::new(), Vec::new());
        for &kind in MotionKind::VARIANTS {
            let keys = Self::keys(kind).tagged("kind", kind.to_string().into(), true);
            all_keys.extend(keys.names());
            formats.push(
                keys.closed_object()
                    .annotated("description", kind.help())
                    .annotated(DEFINITION_KEYWORD, kind.to_string()),
            );
        }
        all_keys.sort_unstable();
        all_keys.dedup();
        let schema = json!({ "oneOf": formats.iter().map(|format| &format.schema).collect::<Vec<_>>() });
        let read = move |node: &Node<'_>| match node.open_object()?.get("kind").read(Node::choice::<MotionKind>) {
            Some(kind) => formats[kind as usize].read(node),
            None => node.closed_object(&all_keys).and(None),
        };
        Format::compound(schema, read, |motion| motion.authored.clone())
    }

    /// Returns the duration of one cycle or, for a projectile, the maximum duration of a flight.
    pub fn seconds(&self) -> f64 {
        self.seconds.into()
    }

    /// Returns the channel that a projectile fires on impact.
    pub fn channel(&self) -> Option<&SpannedName> {
        if let MotionPath::Projectile(projectile) = &self.path { projectile.channel.as_ref() } else { None }
    }

    /// Computes the timing of a projectile that starts at `height` above the floor; `height` is `None` if there is no
    /// floor. Returns `None` for any other kind of motion.
    pub fn flight(&self, height: Option<f32>) -> Option<Flight> {
        let MotionPath::Projectile(Projectile { velocity, gravity, rest_seconds, .. }) = self.path else { return None };
        let landing_time = height.map(|height| {
            let [height, upward_speed, gravity] = [height, velocity.y, gravity].map(f64::from);
            if gravity > 0.0 {
                (upward_speed + (upward_speed * upward_speed + 2.0 * gravity * height).sqrt()) / gravity
            } else {
                -height / upward_speed
            }
        });
        let hit = landing_time.filter(|time| *time > 0.0).unwrap_or(f64::INFINITY).min(self.seconds());
        Some(Flight { impact_time: hit, relaunch_time: hit + f64::from(rest_seconds) })
    }

    /// Returns the displacement from the player's own position after `time` seconds.
    fn offset(&self, time: f64) -> DVec3 {
        let (sin, cos) = (time / self.seconds() * TAU).sin_cos();
        match self.path {
            MotionPath::Line(to) => to.as_dvec3() * (0.5 - 0.5 * cos),
            MotionPath::Circle(radius) => DVec3::new(sin, 0.0, cos) * f64::from(radius),
            MotionPath::FigureEight(radius) => DVec3::new(sin, 0.0, sin * cos) * f64::from(radius),
            MotionPath::Projectile(Projectile { velocity, gravity, .. }) => {
                (velocity.as_dvec3() - DVec3::Y * f64::from(gravity) * time / 2.0) * time
            }
        }
    }

    /// Returns the transform, after `time` seconds, of a player whose own transform is `home`.
    pub fn pose(&self, home: Transform, time: f64) -> Transform {
        let offset = self.offset(time);
        let direction = (self.offset(time + 1e-4) - offset).normalize_or(DVec3::Z).as_vec3();
        let heading = Quat::from_rotation_y(direction.x.atan2(direction.z))
            * Quat::from_rotation_x(-direction.y.clamp(-1.0, 1.0).asin());
        let rotation = if self.turns { heading * home.rotation } else { home.rotation };
        Transform { position: home.position + offset.as_vec3(), rotation, scale: home.scale }
    }
}
