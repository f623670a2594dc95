//! The tests that use Emberscope from outside: the executable, its window and the library's API.
//! They share one binary, so that it is linked once.

mod api;
mod bakes;
mod bare_host;
mod budgets;
mod builtins;
mod cli;
mod desktop;
mod embedding;
mod fixture;
mod game_snapshots;
mod host_bodies;
mod links;
mod look_references;
mod overwriting;
mod players;
mod preset_references;
mod reference;
mod released;
mod repros;
mod sharing;
mod shell;
mod window;
mod window_references;
