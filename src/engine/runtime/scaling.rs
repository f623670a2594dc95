//! Works out what a player's scale and rotation do to an emitter's sizes, meshes and forces.

use glam::{Mat3, Vec3};

use crate::effect::{
    cook::CookedEmitter,
    source::{Space, Transform},
};

/// What the library's forces need to know about the player. `shaders/library/frames.wgsl` explains the two fields.
pub struct ForceFrame {
    pub force_scale: Vec3,
    pub emitter_from_acceleration: Mat3,
}

impl CookedEmitter {
    /// Whether the player's scale applies to more than the positions of the particles. ForgeaX's does not.
    fn scales_with_player(&self) -> bool {
        self.follows_player() && !self.source.is_from_pack
    }

    /// Returns the factor for the sizes of sprites and the widths of strips.
    pub fn size_scale(&self, player: &Transform) -> f32 {
        if self.scales_with_player() { player.largest_scale() } else { 1.0 }
    }

    /// Returns the matrix that takes the axes of a mesh particle from the emitter's space to the world. In world space
    /// a mesh has been turned at its birth, so it is only stretched along the player's axes.
    pub fn world_from_mesh_axes(&self, player: &Transform) -> Mat3 {
        if self.source.space == Space::Local || !self.scales_with_player() {
            return self.world_from_emitter(player).matrix3.into();
        }
        let rotation = Mat3::from_quat(player.rotation);
        rotation * Mat3::from_diagonal(player.scale) * rotation.transpose()
    }

    pub fn force_frame(&self, player: &Transform) -> ForceFrame {
        let neutral = ForceFrame { force_scale: Vec3::ONE, emitter_from_acceleration: Mat3::IDENTITY };
        if !self.scales_with_player() {
            return neutral;
        }
        // A force is scaled along each axis of the world by itself, so that an uneven scale cannot tilt gravity.
        let unturned = Mat3::from_quat(player.rotation.inverse());
        let stretch = Vec3::from(Vec3::AXES.map(|axis| (player.scale * (unturned * axis)).length()));
        match self.source.space {
            Space::World => {
                ForceFrame { force_scale: stretch, emitter_from_acceleration: Mat3::from_diagonal(stretch) }
            }
            Space::Local => {
                let matrix = Mat3::from_diagonal(player.scale.recip()) * unturned * Mat3::from_diagonal(stretch);
                // A player that is scaled flat has no way back from the world.
                ForceFrame { emitter_from_acceleration: if matrix.is_finite() { matrix } else { unturned }, ..neutral }
            }
        }
    }
}
