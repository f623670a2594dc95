//! Cooks a material's fragment hook, and builds the particle shaders around it.

use std::sync::{Arc, LazyLock};

use naga::{Expression, SampleLevel};

use super::{
    Cache, Resolver, budget, compose::compose, graph::Graph, guards, hooks::Signature, ir, library,
    unit::shader_invalid,
};
use crate::diagnostic::{Code, Outcome, SourceFile};

/// The turns that a hook's loops may make for one pixel. A pixel that needs more turns magenta.
const LOOP_BUDGET: u32 = 256;
const DIAL_READER: &str = "emberscope::engine::look";

/// A validated module with `vfx_fragment`.
#[derive(Debug)]
pub struct FragmentHook {
    pub fingerprint: String,
    /// It takes derivatives or discards, which only a fragment shader can do.
    pub needs_rasteriser: bool,
    graph: Graph,
}

impl FragmentHook {
    /// The hook of a material that has none: it returns the colour that it is given.
    pub fn unchanged() -> &'static Self {
        static UNCHANGED: LazyLock<FragmentHook> = LazyLock::new(|| FragmentHook {
            fingerprint: String::new(),
            needs_rasteriser: false,
            graph: Graph::embedded("render/particles/unchanged.wgsl"),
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
        let cook = |graph: &Graph| {
            cache.get_or_make(graph.cache_key(), || {
                let alone = compose(graph, &graph.root.file.text, &["HOOK"])?;
                signature.check(&alone, &graph.root, Code::HookInvalid)?;
                guards::check_size(&alone, &file.place(0..0))?;
                let (fingerprint, graph) = (graph.fingerprint(), graph.clone());
                Ok(Self { fingerprint, needs_rasteriser: needs_rasteriser(&alone), graph })
            })
        };
        graph.dialled(resolver.dial(), DIAL_READER, cook).unwrap_or_else(|| cook(&graph))
    }

    /// Whether it is a variant in which some numbers come from a [`super::Dial`].
    pub fn is_dialled(&self) -> bool {
        self.graph.builtin.contains(&DIAL_READER)
    }

    /// The file with `vfx_fragment`.
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.graph.root.file
    }

    /// The shader whose entry points, in the file `entries` under `shaders/`, call this hook.
    pub fn shader(&self, entries: &str, defines: &[&str]) -> Outcome<naga::Module> {
        let files = ["render/particles/shared_entry.wgsl", "render/particles/hook.wgsl", entries]
            .map(|path| library::file(path).text.clone());
        let budget = format!("const forgeax_vfx_loop_budget = {LOOP_BUDGET}u;");
        let text = format!("{}\n{budget}\n{}", self.graph.root.file.text, files.join("\n"));
        let mut shader = compose(&self.graph, &text, defines)?;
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
