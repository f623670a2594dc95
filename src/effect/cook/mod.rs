//! Cooks effects: turns parsed effects and their WGSL into validated shaders, without using a GPU.
//!
//! Whatever must be known before a module compiles is read from its tokens. Everything else comes from naga's IR.

mod annotations;
mod cache;
mod compile_cost;
mod compile_errors;
mod compose;
mod contexts;
mod describe;
mod effect;
mod error_hints;
mod errors;
mod extensions;
mod fragment;
mod guards;
mod hooks;
mod import_graph;
mod inline;
mod input_comments;
mod ir;
mod library;
mod link;
mod literal;
mod loop_budget;
mod maps;
mod motion;
mod nesting;
mod number_edits;
mod parallel;
mod parameter_table;
mod particle_layout;
mod pass;
mod plain_numbers;
mod pointer_arguments;
mod portability;
mod program;
mod renderer;
mod renderer_fields;
mod resolver;
mod revisions;
mod scopes;
mod source_queries;
mod stages;
mod structs;
mod tick_cost;
mod tick_features;
mod tick_glue;
mod tokens;
mod uniform_literals;
mod unit;
mod unused_keys;
mod version_hints;

pub use cache::{Cache, fingerprint};
pub use compose::{engine_shader, engine_shader_with, on_compiler_threads};
pub use effect::{Cook, CookedEffect, CookedEmitter};
pub use fragment::FragmentHook;
pub use inline::{Inlined, inlined};
pub use library::{
    DATA as DATA_MODULES, DEFAULT_MODULE, default_module, is_interface_item, library_item, library_modules,
    library_text, module_declaring,
};
pub use literal::{Literal, NumberKind};
pub use maps::{MAP_SAMPLER_BINDING, MaterialMap, map_binding};
pub use motion::BIRTHS_PER_UNIT;
pub use parallel::par_map_deduplicated;
pub use particle_layout::{Column, ParticleLayout};
pub use pass::{Binding, CustomShader, FIRST_BINDING, PassShader, UniformSource, ViewValue};
pub use portability::portability_problems;
pub use program::{DataInterface, LOOP_BUDGET, Program, check_shared_module};
pub use renderer::CookedRenderer;
pub use resolver::{BoundTexture, ModuleResolver, ResolvedMaterial, Resolver};
pub use revisions::revision_for_players;
pub use scopes::{Role as Scope, roles};
pub use source_queries::HookNames;
pub use stages::CustomStage;
pub use structs::Field;
pub use tick_features::TickFeatures;
pub use tokens::{Tokens, directive_tokens};
pub use uniform_literals::{HoistedLiterals, LITERALS_BINDING};
pub use unit::{SourceUnit, import_path};
pub use version_hints::{explain_unpreviewed_feature, upgrade_steps};

pub use super::source::{Bits, ValueType};
