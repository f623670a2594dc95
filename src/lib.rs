//! Emberscope previews and debugs code-first GPU particle effects.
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

mod app;
mod cli;
mod edit;
mod effect;
mod engine;
mod gpu;
mod live;
mod preview;
mod project;
mod session;
mod stage;
#[cfg(test)]
mod tests;
mod tools;

use effect::{cook, diagnostic, source};
use engine::{runtime, sim};
use tools::{analysis, bench, capture};

pub use cli::main as run_command_line;
pub use engine::{
    Error,
    draw::{
        Coloring, DepthConvention, DrawStyle, Frame, FrameDesc, GBUFFER, Lights, PointLight, SunShadow, TargetFormats,
        Targets, View,
    },
    gpu::{PassTargets, Recorder, SubmitAndWait},
    host::{EffectId, EffectSource, EffectStatus, Engine, Pending, PlayerId, Settings, Spawn},
};
pub use preview::Preview;
pub use runtime::{Counters, LinkCounters};
pub use source::Transform;
pub use {glam, wgpu, wgpu_profiler};
