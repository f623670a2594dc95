//! Interoperation with ForgeaX projects: resolving assets by GUID, and exporting an effect as a pack.

mod catalog;
mod export;
mod pack_builder;
mod resolve;
mod scripts;
mod stock;

pub use catalog::{Catalog, PackCache};
pub use export::export_pack;
pub use scripts::SCRIPT;
pub(super) use scripts::{builds_effects, script_skipped};
