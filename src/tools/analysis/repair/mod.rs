//! Proposes edits of the author's files that may end a finding. [`super::repair_check`] tries them.

mod edit;
mod measured;
mod per_tick;
mod random_range;
mod sampling;
mod term;
mod tidy;

pub use self::{
    edit::{Repair, Replacement, statement_separator},
    measured::format_snapped,
    per_tick::{PerTickChange, per_tick_changes, scaled_by_delta, tick_as_time},
    sampling::SamplerRepairs,
};
