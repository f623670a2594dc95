//! The API for a game or other host: an [`Engine`] loads effects, and spawns, moves and despawns their players at any
//! time.

mod bodies;
mod body_mesh;
#[cfg(feature = "repro")]
mod camera_log;
#[cfg(feature = "repro")]
mod capture;
mod effects;
mod engine;
mod gpu_events;
mod loader;
mod pending;
mod player_control;
mod players;
mod world;

pub use bodies::{Body, BodyId};
pub use body_mesh::{BodyMesh, DistanceGrid};
pub use effects::{EffectId, EffectStatus};
pub use engine::{Engine, Settings};
pub use loader::EffectSource;
pub use pending::Pending;
pub use players::{PlayerId, Spawn};
