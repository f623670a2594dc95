//! Cooks a pack material's own `particle-<kind>` shader.
//!
//! ForgeaX feeds such a shader from vertex buffers. Here its entry points become plain functions,
//! which ours call with the same values, and its bindings move beside ours.

mod bindings;
mod entries;
mod own;
mod supplied;

use std::{collections::HashSet, sync::Arc};

pub use bindings::{Binding, FIRST_BINDING, Feed, ViewValue};
use naga::{compact, valid};
use naga_oil::compose::ShaderDefValue;
pub use own::OwnShader;

use self::supplied::Supplied;
use super::{
    Cache, Modules, budget, compile_cost,
    compose::{compose, compose_unvalidated},
    fingerprint,
    graph::Graph,
    library, on_compiler_threads,
    unit::{Unit, shader_invalid},
};
use crate::{
    diagnostic::{Outcome, Place, SourceFile, did_you_mean},
    source::{PackMaterial, Pass, RendererKind},
};

/// The turns that its loops may make for one vertex or pixel.
const LOOP_BUDGET: u32 = 4096;

/// A validated shader with the entry points of the built-in looks.
#[derive(Debug)]
pub struct PassShader {
    pub fingerprint: String,
    pub module: naga::Module,
    /// What it needs in the painter's group, from [`FIRST_BINDING`] on.
    pub bindings: Vec<Binding>,
    pub place: Place,
}

/// What a renderer gives to the shader.
#[derive(Clone, Copy, Debug)]
pub struct Contract {
    pub kind: RendererKind,
    /// How many lanes of material inputs there are.
    pub lanes: u32,
}

impl PassShader {
    /// `place` is blamed where there is no shader to point into.
    pub(super) fn cook(
        (material, pass, place): (&PackMaterial, &Pass, &Place),
        contract: Contract,
        modules: &dyn Modules,
        cache: &Cache<Self>,
    ) -> Outcome<Arc<Self>> {
        let name = pass
            .module
            .as_ref()
            .ok_or_else(|| shader_invalid("its pass names no module", "add `program.module`").at(place))?;
        let file = modules.shared_module(&name.name).map_err(|error| error.or_at(&name.place))?.ok_or_else(|| {
            let known = modules.shared_module_names();
            let hint = match known.is_empty() {
                true => "put its file under the project root".to_owned(),
                false => did_you_mean(&name.name, known.iter().map(String::as_str)),
            };
            shader_invalid(format!("no .wgsl file has `#define_import_path {}`", name.name), hint).at(&name.place)
        })?;
        // `#ifdef` asks only whether a name is known, and `#if` needs it to be.
        let known =
            material.switches.iter().filter(|(name, is_on)| *is_on || file.text.contains(&format!("#if {name} ")));
        let switches = known.map(|(name, is_on)| (name.clone(), ShaderDefValue::Bool(*is_on))).collect();
        let root = Unit::read(&file, &switches)?;
        let supplied = Supplied::new(&root, material, modules);
        let root = Unit::read(&SourceFile::new(&*file.name, &supplied.with_parameters(&root)), &root.defines)?;
        let graph = Graph::of_switched(root, &supplied)?;
        let key = fingerprint([graph.cache_key(), format!("{contract:?} {} {}", pass.vertex, pass.fragment)]);
        cache.get_or_make(key.clone(), || on_compiler_threads(|| Self::new(&graph, pass, contract, key)))
    }

    fn new(graph: &Graph, pass: &Pass, contract: Contract, fingerprint: String) -> Outcome<Self> {
        let (alone, place) = (compose(graph, &graph.root.active, &[])?, graph.root.file.place(0..0));
        compile_cost::check_size(&alone, &place)?;
        let text = entries::wrapped(&graph.root, &alone, pass, contract)?;
        let text = format!(
            "{text}\nconst forgeax_vfx_loop_budget = {LOOP_BUDGET}u;\n{}",
            library::file("engine/draw/shared_entry.wgsl").text
        );
        let mut module = compose_unvalidated(graph, &text, &[&contract.kind.to_string().to_uppercase(), "PLACED"])?;
        module.entry_points.retain(|entry| entry.name.starts_with("forgeax_vfx_"));
        budget::limit_loops(&mut module, graph, LOOP_BUDGET);
        compact::compact(&mut module, compact::KeepUnused::No);
        let authored: HashSet<_> =
            alone.global_variables.iter().filter_map(|(_, global)| global.name.as_deref()).collect();
        let bindings = bindings::rebind(&mut module, &authored).map_err(|error| error.at(&place))?;
        let mut validator = valid::Validator::new(valid::ValidationFlags::all(), super::compose::capabilities());
        validator
            .validate(&module)
            .map_err(|error| shader_invalid(error.to_string(), "check its entry points' signatures").at(&place))?;
        Ok(Self { fingerprint, module, bindings, place })
    }

    /// Whether it has entry points for the shadow pass, and can run there. The scene's depth is not drawn yet by then.
    pub fn draws_shadows(&self) -> bool {
        self.module.entry_points.iter().any(|entry| entry.name == "forgeax_vfx_shadow")
            && self.module.global_variables.iter().all(|(_, global)| global.binding != Some(bindings::SCENE_DEPTH))
    }

    pub fn reads_view(&self) -> bool {
        let members = self
            .bindings
            .iter()
            .flat_map(|binding| if let Binding::Uniform { members, .. } = binding { &members[..] } else { &[] });
        members.into_iter().any(|member| matches!(member.feed, Feed::View(_)))
    }
}
