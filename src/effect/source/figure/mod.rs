//! Generates the studio's figure: a rigged mannequin with a sword, which is 1.8 units tall and faces +Z.

mod body;
mod clips;
mod skeleton;

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Quat, Vec2, vec2, vec3};

use super::{Joint, Model, ModelParts, Skin, Transform};

/// The figure's position on the studio's floor, as x and z.
pub const POSITION: Vec2 = vec2(-3.0, -1.0);

/// Returns where the figure stands on a floor of this height.
pub fn placement(floor_height: f32) -> Transform {
    let position = vec3(POSITION.x, floor_height, POSITION.y);
    Transform { position, rotation: Quat::from_rotation_y(0.7), ..Transform::IDENTITY }
}

/// Returns the figure, which all scenes share.
pub fn model() -> Arc<Model> {
    static FIGURE: LazyLock<Arc<Model>> = LazyLock::new(|| {
        let joints = skeleton::bones()
            .map(|bone| Joint { node: bone.index(), inverse_bind_matrix: Affine3A::inverse(&bone.rest_matrix()) });
        let parts = ModelParts {
            nodes: skeleton::nodes(),
            primitives: body::primitives(),
            skins: vec![Skin { joints: joints.collect() }],
            materials: body::materials(),
            clips: clips::all(),
            ..ModelParts::default()
        };
        Arc::new(Model::new(parts, "builtin:figure".to_owned()))
    });
    Arc::clone(&FIGURE)
}
