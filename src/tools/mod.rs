//! What is built on a session: the Lab's analysis, replays and exports, the profiler, and the benchmark.

pub mod analysis;
pub mod bench;
pub mod capture;
pub mod profile;
pub mod wording;
