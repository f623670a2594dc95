//! Plays and draws effects for a host, which hands it a device, an encoder, a view, targets and lights.
//! The engine owns none of them, and never submits or waits by itself.

pub mod draw;
mod error;
pub mod gpu;
pub mod host;
pub mod runtime;
pub mod sim;

pub use error::Error;
