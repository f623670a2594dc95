//! Compiles one pass of a pack material into a shader that the engine's particle pipelines can run.

use std::{collections::HashSet, sync::Arc};

use naga::{compact, valid};
use naga_oil::compose::ShaderDefValue;

use super::{
    bindings::{self, Binding, UniformSource},
    entry_points::{self, VertexContract},
    forgeax_modules::ForgeaxModules,
};
use crate::effect::{
    cook::{
        Cache, ModuleResolver, compile_cost,
        compose::{capabilities, compose, compose_unvalidated},
        errors::shader_invalid,
        fingerprint,
        import_graph::ImportGraph,
        library, loop_budget, on_compiler_threads,
        unit::SourceUnit,
    },
    diagnostic::{Result, Span, did_you_mean},
    source::{PackMaterial, Pass},
};

/// The loop iterations that a custom shader may run for one vertex or pixel.
const LOOP_BUDGET: u32 = 4096;

/// A validated custom shader, wrapped in entry points with the same names as those of the built-in particle
/// shaders.
#[derive(Debug)]
pub struct PassShader {
    pub fingerprint: String,
    pub module: naga::Module,
    /// The resources that the shader needs in the renderer's bind group, in order of binding index from
    /// [`bindings::FIRST_BINDING`] on.
    pub bindings: Vec<Binding>,
    /// Where the author has bound the scene's depth, if the shader declares it.
    pub depth_binding: Option<naga::ResourceBinding>,
    /// The name of the vertex entry point.
    pub span: Span,
}

/// Whether a span lies in a module that we have generated, in the engine's own code, or in what we have added after
/// the end of an author's file.
fn is_in_generated_code(Span { file, range }: &Span) -> bool {
    file.is_generated || file.name.starts_with("builtin/engine/") || range.start == file.text.len()
}

impl PassShader {
    /// Compiles the shader of one pass of a material. Errors point at `span` if there is no shader file to point
    /// into.
    pub(super) fn cook(
        material: &PackMaterial,
        pass: &Pass,
        span: &Span,
        contract: VertexContract,
        modules: &dyn ModuleResolver,
        cache: &Cache<Self>,
    ) -> Result<Arc<Self>> {
        let name = pass
            .module
            .as_ref()
            .ok_or_else(|| shader_invalid("its pass names no module", "add `program.module`").at(span))?;
        let file = modules.shared_module(&name.name).map_err(|error| error.or_at(&name.span))?.ok_or_else(|| {
            let available = modules.shared_module_names();
            let hint = match available.is_empty() {
                true => "put its file under the project root".to_owned(),
                false => did_you_mean(&name.name, available.iter().map(String::as_str)),
            };
            shader_invalid(format!("no .wgsl file has `#define_import_path {}`", name.name), hint).at(&name.span)
        })?;
        // `#ifdef` tests only whether a name is defined, so a switch that is off is left undefined, unless an `#if`
        // needs its value.
        let defined =
            material.switches.iter().filter(|(name, is_on)| *is_on || file.text.contains(&format!("#if {name} ")));
        let switches = defined.map(|(name, is_on)| (name.clone(), ShaderDefValue::Bool(*is_on))).collect();
        let root = SourceUnit::read(&file, &switches)?;
        let forgeax_modules = ForgeaxModules::new(&root, material, modules);
        let graph = ImportGraph::of_custom_shader(forgeax_modules.with_parameters(&root)?, &forgeax_modules)?;
        let key = fingerprint([graph.cache_key(), format!("{contract:?} {} {}", pass.vertex, pass.fragment)]);
        let cooked =
            cache.get_or_create(key.clone(), || on_compiler_threads(|| Self::new(&graph, pass, contract, key)));
        // What we declare for the shader follows from the material, so a fault in it is reported at the pass.
        cooked.map_err(
            |error| if error.span.as_ref().is_some_and(is_in_generated_code) { error.at(&name.span) } else { error },
        )
    }

    fn new(graph: &ImportGraph, pass: &Pass, contract: VertexContract, fingerprint: String) -> Result<Self> {
        let authored_module = compose(graph, &graph.root.preprocessed, &[])?;
        let span = graph.root.declaration("fn", &pass.vertex).unwrap_or_else(|| graph.root.file.span(0..0));
        compile_cost::check_size(&authored_module, &span)?;
        let text = entry_points::wrap_entry_points(&graph.root, &authored_module, pass, contract)?;
        let text = format!(
            "{text}\nconst forgeax_vfx_loop_budget = {LOOP_BUDGET}u;\n{}",
            library::file("engine/draw/shared_entry.wgsl").text
        );
        let mut module =
            compose_unvalidated(graph, &text, &[&contract.kind.to_string().to_uppercase(), "NEEDS_WORLD_POSITION"])?;
        module.entry_points.retain(|entry| entry.name.starts_with("forgeax_vfx_"));
        loop_budget::limit_loops(&mut module, graph, LOOP_BUDGET);
        compact::compact(&mut module, compact::KeepUnused::No);
        let authored: HashSet<_> =
            authored_module.global_variables.iter().filter_map(|(_, global)| global.name.as_deref()).collect();
        let bindings = bindings::rebind(&mut module, &authored).map_err(|error| error.at(&span))?;
        let mut validator = valid::Validator::new(valid::ValidationFlags::all(), capabilities());
        validator
            .validate(&module)
            .map_err(|error| shader_invalid(error.to_string(), "check its entry points' signatures").at(&span))?;
        Ok(Self { fingerprint, module, bindings, depth_binding: bindings::depth_binding(&authored_module), span })
    }

    /// Whether the shader has entry points for the shadow pass and can run there. A shader that reads the scene's
    /// depth cannot, because the depth is drawn later.
    pub fn draws_shadows(&self) -> bool {
        self.module.entry_points.iter().any(|entry| entry.name == "forgeax_vfx_shadow")
            && self.module.global_variables.iter().all(|(_, global)| global.binding != Some(bindings::SCENE_DEPTH))
    }

    pub fn reads_view(&self) -> bool {
        let members = self
            .bindings
            .iter()
            .flat_map(|binding| if let Binding::Uniform { members, .. } = binding { &members[..] } else { &[] });
        members.into_iter().any(|member| matches!(member.source, UniformSource::View(_)))
    }
}
