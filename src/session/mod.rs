//! Plays a scene for the window, the command line and the tools.
//!
//! A [`Session`] joins a [`Timeline`], which brings a simulation to the playhead, with the view settings
//! and the renderer that make pictures of it. Seeking, reloading, recovering from a lost device and
//! replaying are all one operation: bring a run to a tick.

mod bake_setup;
mod context;
mod csv_dump;
mod distance_field;
mod extent;
mod facade;
mod floor_check;
mod fork;
mod game_inputs;
mod inputs;
mod looping;
mod measuring;
mod moment;
mod other_rate;
mod picture;
mod pilot;
mod probe;
mod renderer;
mod run;
mod scenery;
mod timeline;
mod timing;
mod view_settings;
mod visibility;

pub use context::{GpuContext, PreparedScene};
pub use csv_dump::write_csv;
pub use facade::Session;
pub use floor_check::BelowFloor;
pub use fork::Fork;
pub use game_inputs::{inputs_to_moment, runtime_at_moment};
pub use inputs::InputLog;
pub use moment::{EmitterExtent, Moment};
pub use other_rate::RateFollower;
pub use picture::Picture;
pub use probe::{ProbeRun, SceneSnapshot};
pub use renderer::fit_color_range;
pub use run::{CHECKPOINT_BUDGET, Drawable, History};
pub use timeline::recovered;
pub use timing::Timing;
pub use view_settings::StageChoice;
pub use visibility::{EmitterKey, Visibility};

pub use crate::{
    Coloring,
    engine::runtime::{player_snapshot, suggested_capacity},
    stage::DebugView,
};
