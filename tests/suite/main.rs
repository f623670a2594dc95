//! The tests that use Emberscope from outside. They share one binary, so that it is linked once.

mod cli;
mod cook;
mod docs;
mod edit;
mod events;
mod export;
mod fields;
mod fuzz;
mod kit;
mod lab;
mod library;
mod live;
mod materials;
mod packs;
mod portable;
mod presets;
mod promises;
mod renderers;
mod repros;
mod runtime;
mod simulation;
mod source;
mod time;
mod window;
