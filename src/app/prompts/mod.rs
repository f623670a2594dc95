//! The contents of the modal dialogs. The editor decides which one is shown, and acts on its answer.

mod card;
mod confirm;
mod conflict;
mod new_effect;
mod palette;

pub use self::{
    card::{CardResponse, card, choices},
    confirm::{Answer, missing_project_ui, overwrite_ui, recovery_ui, unsaved_ui},
    conflict::conflict_ui,
    new_effect::{NewEffect, NewEffectAnswer},
    palette::Palette,
};
