//! Cooks a material's fragment hook (`vfx_fragment`), and builds the particle shaders that call it.

use std::sync::{Arc, LazyLock};

use naga::{Expression, SampleLevel};

use super::{
    Cache, Resolver, compile_cost,
    compose::compose,
    errors::shader_invalid,
    hooks::{Parameter, Signature},
    import_graph::ImportGraph,
    ir, library, loop_budget, maps,
    uniform_literals::{self, HoistedLiterals, code_fingerprint, hoist_numbers},
};
use crate::effect::{
    diagnostic::{Code, Result, SourceFile},
    source::Looks,
};

/// The loop iterations that a hook may run for one pixel. A pixel that needs more is drawn magenta.
const LOOP_BUDGET: u32 = 256;

/// A validated module that defines `vfx_fragment`.
#[derive(Debug)]
pub struct FragmentHook {
    /// A hash of the hook's code. Hooks that differ only in numbers have the same hash.
    pub fingerprint: String,
    /// The numeric literals of the hook's code, which its shaders read from the renderer's uniform.
    pub numbers: Box<HoistedLiterals>,
    /// Whether the hook takes derivatives or discards, which only a fragment shader can do.
    pub needs_rasteriser: bool,
    /// The largest number of loop iterations that the hook runs for one pixel.
    pub max_loop_turns: u32,
    graph: ImportGraph,
    /// The functions through which the hook reads its material's maps.
    sampling_functions: String,
}

impl FragmentHook {
    /// The default for a material without a hook, which returns its input colour unchanged.
    pub fn passthrough() -> &'static Self {
        static UNCHANGED: LazyLock<FragmentHook> = LazyLock::new(|| FragmentHook {
            fingerprint: String::new(),
            numbers: Box::new(bytemuck::Zeroable::zeroed()),
            needs_rasteriser: false,
            max_loop_turns: 0,
            graph: ImportGraph::embedded("engine/draw/default_hook.wgsl"),
            sampling_functions: String::new(),
        });
        &UNCHANGED
    }

    pub(super) fn cook(
        file: &Arc<SourceFile>,
        looks: &Looks,
        resolver: &dyn Resolver,
        cache: &Cache<Self>,
    ) -> Result<Arc<Self>> {
        let mut unresolved = None;
        let graph = ImportGraph::resolve(file, resolver, &mut unresolved)?;
        let signature = Signature {
            name: "vfx_fragment".to_owned(),
            parameters: vec![Parameter::by_value(ir::composed_name(Some("emberscope::material"), "VfxFragment"))],
            returns_color: true,
            source_text: "fn vfx_fragment(in: VfxFragment) -> vec4<f32>".to_owned(),
        };
        signature.check_present(&graph.root, Code::HookMissing)?;
        unresolved.map_or(Ok(()), Err)?;
        let is_simulation_only = |name: &&&str| {
            name.starts_with(library::DATA)
                || matches!(**name, library::PLAYER | library::SPACE | library::EVENTS | library::SURFACE)
        };
        if let Some(module) = graph.builtin.iter().find(is_simulation_only) {
            let message = format!("a fragment hook cannot import `{module}`");
            return Err(shader_invalid(
                message,
                "read it in `vfx_update`, and pass the result through `particleInputs`",
            )
            .at(&file.span(0..0)));
        }
        let sampling_functions = maps::sampling_functions(looks, &graph.root);
        cache.get_or_create(graph.cache_key() + &sampling_functions, || {
            let text =
                format!("{}\n{sampling_functions}\n{}", graph.root.preprocessed, uniform_literals::declaration());
            let mut hook_module = compose(&graph, &text, &["HOOK"])?;
            signature.check(&hook_module, &graph.root, Code::HookInvalid)?;
            compile_cost::check_size(&hook_module, &file.span(0..0))?;
            let needs_rasteriser = needs_rasteriser(&hook_module);
            let has_loops = has_statement(&hook_module, |statement| matches!(statement, naga::Statement::Loop { .. }));
            let max_loop_turns = if has_loops { LOOP_BUDGET } else { 0 };
            let numbers = hoist_numbers(&mut hook_module);
            Ok(Self {
                fingerprint: code_fingerprint(hook_module),
                numbers,
                needs_rasteriser,
                max_loop_turns,
                graph: graph.clone(),
                sampling_functions: sampling_functions.clone(),
            })
        })
    }

    /// The file that defines `vfx_fragment`.
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.graph.root.file
    }

    /// Builds a shader whose entry points call this hook. `entry_points_path` is the path of their file under
    /// `shaders/`.
    pub fn shader(&self, entry_points_path: &str, defines: &[&str]) -> Result<naga::Module> {
        let files = ["engine/draw/shared_entry.wgsl", "engine/draw/hook.wgsl", entry_points_path]
            .map(|path| library::file(path).text.clone());
        let budget = format!("const forgeax_vfx_loop_budget = {LOOP_BUDGET}u;");
        let text =
            format!("{}\n{}\n{budget}\n{}", self.graph.root.preprocessed, self.sampling_functions, files.join("\n"));
        let mut shader = compose(&self.graph, &text, defines)?;
        hoist_numbers(&mut shader);
        loop_budget::limit_loops(&mut shader, &self.graph, LOOP_BUDGET);
        Ok(shader)
    }
}

fn has_statement(module: &naga::Module, is_wanted: impl Fn(&naga::Statement) -> bool) -> bool {
    let mut found = false;
    for (_, function) in module.functions.iter() {
        ir::visit_statements(&function.body, &mut |statement| found |= is_wanted(statement));
    }
    found
}

fn needs_rasteriser(module: &naga::Module) -> bool {
    let mut expressions = module.functions.iter().flat_map(|(_, function)| function.expressions.iter());
    let takes_derivatives = expressions.any(|(_, expression)| {
        matches!(
            expression,
            Expression::Derivative { .. }
                | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
        )
    });
    takes_derivatives || has_statement(module, |statement| matches!(statement, naga::Statement::Kill))
}
