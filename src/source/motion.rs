//! Motion rigs: ways in which a player moves by itself, so that an effect can be judged in flight.

use std::f64::consts::TAU;

use glam::{DVec3, Quat, Vec3};

use super::{
    json::{Named, Node, keywords},
    scene::Transform,
};
use crate::diagnostic::Outcome;

keywords! {
    MotionKind { Line, Circle, FigureEight, Projectile }
}

impl MotionKind {
    pub(super) fn keys(self) -> Vec<&'static str> {
        let own: &[&str] = match self {
            Self::Line => &["to"],
            Self::Circle | Self::FigureEight => &["radius"],
            Self::Projectile => &["velocity", "gravity", "channel", "restSeconds"],
        };
        [&["kind", "seconds", "turns"], own].concat()
    }
}

/// A player's `motion`. It starts from the player's own position, and its directions are the world's.
#[derive(Clone, Debug)]
pub struct Motion {
    way: Way,
    /// One round, or a projectile's longest flight.
    seconds: f64,
    /// Whether the player's +Z turns to point along the way.
    turns: bool,
    pub authored: serde_json::Value,
}

#[derive(Clone, Debug)]
enum Way {
    /// To this offset, and back.
    Line(Vec3),
    Circle(f32),
    FigureEight(f32),
    Projectile {
        velocity: Vec3,
        gravity: f32,
        channel: Option<Named>,
        rest_seconds: f64,
    },
}

/// When a projectile hits, and when it is fired again, in seconds from its start.
#[derive(Clone, Copy)]
pub struct Flight {
    pub hit: f64,
    pub again: f64,
}

impl Motion {
    pub(super) fn read(node: &Node<'_>) -> Outcome<Self> {
        let kind: MotionKind = node.object()?.get("kind").choice()?;
        node.closed(&kind.keys())?;
        let number = |key, least, default| -> Outcome<f32> {
            Ok(node.get(key).optional(|n| n.between(least, 1e4))?.unwrap_or(default))
        };
        let vector = |key, default| Outcome::Ok(node.get(key).optional(Node::vec3)?.unwrap_or(default));
        let way = match kind {
            MotionKind::Line => Way::Line(vector("to", Vec3::X * 3.0)?),
            MotionKind::Circle => Way::Circle(number("radius", 0.0, 1.5)?),
            MotionKind::FigureEight => Way::FigureEight(number("radius", 0.0, 1.5)?),
            MotionKind::Projectile => Way::Projectile {
                velocity: vector("velocity", Vec3::new(4.0, 5.0, 0.0))?,
                gravity: number("gravity", 0.0, 9.8)?,
                channel: node.get("channel").optional(Named::read)?,
                rest_seconds: number("restSeconds", 0.0, 1.5)?.into(),
            },
        };
        let turns = node.get("turns").optional(Node::boolean)?.unwrap_or(false);
        Ok(Self { way, seconds: number("seconds", 0.0625, 3.0)?.into(), turns, authored: node.authored() })
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The channel that a projectile fires where it hits.
    pub fn channel(&self) -> Option<&Named> {
        if let Way::Projectile { channel, .. } = &self.way { channel.as_ref() } else { None }
    }

    /// For a projectile that starts at `height` over the floor, if there is a floor.
    pub fn flight(&self, height: Option<f32>) -> Option<Flight> {
        let Way::Projectile { velocity, gravity, rest_seconds, .. } = self.way else { return None };
        let landing = height.map(|height| {
            let [height, rise, gravity] = [height, velocity.y, gravity].map(f64::from);
            if gravity > 0.0 {
                (rise + (rise * rise + 2.0 * gravity * height).sqrt()) / gravity
            } else {
                -height / rise
            }
        });
        let hit = landing.filter(|time| *time > 0.0).unwrap_or(f64::INFINITY).min(self.seconds);
        Some(Flight { hit, again: hit + rest_seconds })
    }

    fn offset(&self, time: f64) -> DVec3 {
        let (sin, cos) = (time / self.seconds * TAU).sin_cos();
        match self.way {
            Way::Line(to) => to.as_dvec3() * (0.5 - 0.5 * cos),
            Way::Circle(radius) => DVec3::new(sin, 0.0, cos) * f64::from(radius),
            Way::FigureEight(radius) => DVec3::new(sin, 0.0, sin * cos) * f64::from(radius),
            Way::Projectile { velocity, gravity, .. } => {
                (velocity.as_dvec3() - DVec3::Y * f64::from(gravity) * time / 2.0) * time
            }
        }
    }

    /// Where a player that is placed at `home` is after `time` seconds.
    pub fn pose(&self, home: Transform, time: f64) -> Transform {
        let here = self.offset(time);
        let way = (self.offset(time + 1e-4) - here).normalize_or(DVec3::Z).as_vec3();
        let turn = Quat::from_rotation_y(way.x.atan2(way.z)) * Quat::from_rotation_x(-way.y.clamp(-1.0, 1.0).asin());
        let rotation = if self.turns { turn * home.rotation } else { home.rotation };
        Transform { position: home.position + here.as_vec3(), rotation, scale: home.scale }
    }
}
