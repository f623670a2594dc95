//! Emberscope plays, previews and debugs code-first GPU particle effects.
//!
//! An [`Engine`] plays effects inside a game's own wgpu renderer, and needs none of this crate's default features.
//! `docs/embedding.md` and `examples/game.rs` show how.
//!
//! A [`Preview`] loads an effect, steps it and renders it, with the same cook, engine and passes as
//! the window. What it shows is a pure function of the files, the inputs and the tick.
//!
//! ```
//! let mut preview = emberscope::Preview::open("preset:fire")?;
//! preview.seek(60)?;
//! preview.step()?;
//! let picture = preview.render(320, 180)?;
//! assert!(preview.alive() > 0 && picture.pixels().any(|pixel| pixel[0] > 200));
//! # Ok::<(), emberscope::Error>(())
//! ```

#![deny(missing_docs)]
// Parts of the engine serve only the editor. Unused code is still reported in the default build, which has both.
#![cfg_attr(not(feature = "editor"), allow(dead_code, unused_imports))]

#[cfg(feature = "editor")]
mod app;
#[cfg(feature = "editor")]
mod cli;
#[cfg(feature = "editor")]
mod device;
#[cfg(feature = "editor")]
mod edit;
mod effect;
mod engine;
#[cfg(feature = "editor")]
mod live;
#[cfg(feature = "editor")]
mod preview;
mod project;
#[cfg(feature = "editor")]
mod session;
#[cfg(feature = "editor")]
mod stage;
#[cfg(test)]
mod tests;
#[cfg(feature = "editor")]
mod tools;

#[cfg(feature = "editor")]
pub use cli::main as run_command_line;
pub use effect::source::{Transform, WorldBounds};
pub use engine::runtime::{Counters, LinkCounters};
pub use engine::sim::GpuEvent;
pub use engine::{
    Error,
    draw::{
        Coloring, DepthConvention, DrawStyle, Frame, FrameDesc, GBUFFER, GpuView, Lights, PointLight, SunShadow,
        TargetFormats, Targets, View,
    },
    gpu::{PassTargets, Recorder, SubmitAndWait},
    host::{
        Body, BodyId, BodyMesh, DistanceGrid, EffectId, EffectSource, EffectStatus, Engine, Pending, PlayerId,
        Settings, Spawn,
    },
};
#[cfg(feature = "editor")]
pub use preview::Preview;
pub use {glam, wgpu, wgpu_profiler};
