//! Cooks a material's fragment hook, and builds the particle shaders around it.

use std::sync::{Arc, LazyLock};

use naga::{Expression, SampleLevel};

use super::{
    Cache, Resolver, budget, compile_cost,
    compose::compose,
    graph::Graph,
    hooks::Signature,
    ir, library,
    numbers::{self, Numbers, code_fingerprint, hoist_numbers},
    unit::shader_invalid,
};
use crate::diagnostic::{Code, Outcome, SourceFile};

/// The turns that a hook's loops may make for one pixel. A pixel that needs more turns magenta.
const LOOP_BUDGET: u32 = 256;

/// A validated module with `vfx_fragment`.
#[derive(Debug)]
pub struct FragmentHook {
    /// Identifies its code, which is the same for hooks that differ only in numbers.
    pub fingerprint: String,
    /// The numbers that are written in its code, which its shaders read from the renderer's uniform.
    pub numbers: Box<Numbers>,
    /// It takes derivatives or discards, which only a fragment shader can do.
    pub needs_rasteriser: bool,
    graph: Graph,
}

impl FragmentHook {
    /// The hook of a material that has none: it returns the colour that it is given.
    pub fn unchanged() -> &'static Self {
        static UNCHANGED: LazyLock<FragmentHook> = LazyLock::new(|| FragmentHook {
            fingerprint: String::new(),
            numbers: Box::new(bytemuck::Zeroable::zeroed()),
            needs_rasteriser: false,
            graph: Graph::embedded("engine/draw/unchanged.wgsl"),
        });
        &UNCHANGED
    }

    pub(super) fn cook(file: &Arc<SourceFile>, resolver: &dyn Resolver, cache: &Cache<Self>) -> Outcome<Arc<Self>> {
        let mut unresolved = None;
        let graph = Graph::resolve(file, resolver, &mut unresolved)?;
        let signature = Signature {
            name: "vfx_fragment".to_owned(),
            parameters: vec![(ir::composed_name(Some("emberscope::material"), "VfxFragment"), false)],
            returns_color: true,
            written: "fn vfx_fragment(in: VfxFragment) -> vec4<f32>".to_owned(),
        };
        signature.check_present(&graph.root, Code::HookMissing)?;
        unresolved.map_or(Ok(()), Err)?;
        let simulates = |name: &&&str| {
            name.starts_with(library::DATA) || matches!(**name, "emberscope::player" | "emberscope::events")
        };
        if let Some(module) = graph.builtin.iter().find(simulates) {
            let message = format!("a fragment hook cannot import `{module}`");
            return Err(shader_invalid(
                message,
                "read it in `vfx_update`, and pass the result through `particleInputs`",
            )
            .at(&file.place(0..0)));
        }
        cache.get_or_make(graph.cache_key(), || {
            let text = format!("{}\n{}", graph.root.active, numbers::declaration());
            let mut alone = compose(&graph, &text, &["HOOK"])?;
            signature.check(&alone, &graph.root, Code::HookInvalid)?;
            compile_cost::check_size(&alone, &file.place(0..0))?;
            let (needs_rasteriser, numbers) = (needs_rasteriser(&alone), hoist_numbers(&mut alone));
            Ok(Self { fingerprint: code_fingerprint(alone), numbers, needs_rasteriser, graph: graph.clone() })
        })
    }

    /// The file with `vfx_fragment`.
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.graph.root.file
    }

    /// The shader whose entry points, in the file `entries` under `shaders/`, call this hook.
    pub fn shader(&self, entries: &str, defines: &[&str]) -> Outcome<naga::Module> {
        let files = ["engine/draw/shared_entry.wgsl", "engine/draw/hook.wgsl", entries]
            .map(|path| library::file(path).text.clone());
        let budget = format!("const forgeax_vfx_loop_budget = {LOOP_BUDGET}u;");
        let text = format!("{}\n{budget}\n{}", self.graph.root.active, files.join("\n"));
        let mut shader = compose(&self.graph, &text, defines)?;
        hoist_numbers(&mut shader);
        budget::limit_loops(&mut shader, &self.graph, LOOP_BUDGET);
        Ok(shader)
    }
}

fn needs_rasteriser(module: &naga::Module) -> bool {
    let mut found = false;
    for (_, function) in module.functions.iter() {
        ir::each_statement(&function.body, &mut |statement| found |= matches!(statement, naga::Statement::Kill));
        found |= function.expressions.iter().any(|(_, expression)| {
            matches!(
                expression,
                Expression::Derivative { .. }
                    | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
            )
        });
    }
    found
}
