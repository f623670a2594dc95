//! Emberscope previews and debugs code-first GPU particle effects.
//!
//! What is on screen is a pure function of the sources, the scene, the timed inputs and the tick.
//! A [`project::Project`] loads files into a show, and a [`session::Session`] plays it.
//! Each module uses only those that are listed before it in `docs/architecture.md`.

pub mod analysis;
mod app;
pub mod bench;
pub mod capture;
pub mod cli;
pub mod cook;
pub mod diagnostic;
pub mod edit;
pub mod gpu;
pub mod live;
pub mod project;
mod render;
pub mod runtime;
pub mod session;
pub mod sim;
pub mod source;
