//! Emberscope previews and debugs code-first GPU particle effects.
//!
//! What is on screen is a pure function of the sources, the scene, the timed inputs and the tick.
//! A [`project::Project`] loads files into a show, and a [`session::Session`] plays it.
//!
//! ```
//! use emberscope::{gpu::Gpu, project::Project, session::{Engine, Session}};
//!
//! let show = Project::open("preset:fire".as_ref(), None)?.load().show.map_err(|mut errors| errors.swap_remove(0))?;
//! let engine = Engine::new(&Gpu::headless()?);
//! let mut session = Session::open(&engine, engine.prepare_to_draw(show)?, None)?;
//! session.seek(60)?;
//! let png = session.draw((320, 180).into())?.read_png(engine.gpu())?;
//! assert!(session.counters()[0].iter().any(|emitter| emitter.alive > 0) && png.starts_with(b"\x89PNG"));
//! # Ok::<(), emberscope::diagnostic::Diagnostic>(())
//! ```
//!
//! The modules that are listed here are the library's API. The hidden ones serve the app and its
//! tests, and may change in any release.

#[doc(hidden)]
pub mod analysis;
mod app;
#[doc(hidden)]
pub mod bench;
#[doc(hidden)]
pub mod capture;
#[doc(hidden)]
pub mod cli;
pub mod cook;
pub mod diagnostic;
#[doc(hidden)]
pub mod edit;
pub mod gpu;
#[doc(hidden)]
pub mod live;
pub mod project;
mod render;
pub mod runtime;
pub mod session;
#[doc(hidden)]
pub mod sim;
pub mod source;
