//! Runs naga_oil, on threads with stacks deep enough for any text that the guards let through.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::LazyLock,
};

use naga::valid::Capabilities;
use naga_oil::compose::{ComposableModuleDescriptor, Composer, NagaModuleDescriptor, ShaderDefValue};

use super::{
    explain::explain,
    graph::{Graph, builtin_module},
    library,
    link::Linker,
    pointer_arguments::pass_whole_variables,
    unit::{Unit, shader_invalid},
};
use crate::diagnostic::Outcome;

/// Only the pages that a compile touches are ever backed by memory.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on the compiler threads; parallel iterators inside it stay on them.
pub fn on_compiler_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let threads = std::thread::available_parallelism().map_or(2, usize::from).min(32);
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        builder.thread_name(|at| format!("compiler-{at}")).build().expect("threads can be started")
    });
    POOL.install(work)
}

thread_local! {
    /// Keeps the embedded modules parsed between compiles. It never keeps a project's modules.
    static COMPOSER: RefCell<Option<Composer>> = const { RefCell::new(None) };
}

/// Composes and validates `text`, which is the active text of the graph's root with whatever the
/// engine adds to it. Additions go after the last line, so that lines keep their numbers.
pub fn compose(graph: &Graph, text: &str, defines: &[&str]) -> Outcome<naga::Module> {
    run_composer(graph, text, defines, true)
}

/// For a module that is valid only once its IR has been changed.
pub fn compose_unvalidated(graph: &Graph, text: &str, defines: &[&str]) -> Outcome<naga::Module> {
    run_composer(graph, text, defines, false)
}

fn run_composer(graph: &Graph, text: &str, defines: &[&str], validates: bool) -> Outcome<naga::Module> {
    on_compiler_threads(|| {
        // The kept composer holds today's library, so a graph with copies of its own gets a new one.
        let has_todays_library = graph.library_copies.is_empty();
        let kept = if has_todays_library { COMPOSER.take() } else { None };
        let mut composer = kept.unwrap_or_else(|| Composer::default().with_capabilities(capabilities()));
        composer.validate = validates;
        // naga_oil unwraps in places that odd input can reach.
        let composed = catch_unwind(AssertUnwindSafe(|| compose_with(&mut composer, graph, text, defines)));
        let composed = composed.map_err(|_| {
            shader_invalid(
                "the WGSL composer cannot handle this module",
                "undo the last change, and check its `#` lines",
            )
            .at(&graph.root.file.place(0..0))
        })?;
        for name in graph.shared.iter().filter_map(|unit| unit.name.as_ref()) {
            composer.remove_composable_module(name);
        }
        if has_todays_library {
            COMPOSER.set(Some(composer));
        }
        composed
    })
}

fn compose_with(composer: &mut Composer, graph: &Graph, text: &str, defines: &[&str]) -> Outcome<naga::Module> {
    // Embedded modules go in first: naga_oil numbers modules by how many it holds.
    for name in library::MODULES.keys() {
        if text.contains(name.as_str()) || graph.builtin.contains(&name.as_str()) {
            add_builtin(composer, graph, name)?;
        }
    }
    for import in &graph.root.imports {
        builtin_module(&import.path).map(|name| add_builtin(composer, graph, name)).transpose()?;
    }
    let linker = Linker::new(graph);
    for unit in &graph.shared {
        add(composer, graph, unit, &linker.linked(unit, &unit.active)?)?;
    }
    let text = &if graph.root.is_authored { linker.linked(&graph.root, text)? } else { text.to_owned() };
    let descriptor = NagaModuleDescriptor {
        source: text,
        file_path: &graph.root.file.name,
        shader_defs: defines.iter().map(|name| ((*name).to_owned(), ShaderDefValue::Bool(true))).collect(),
        ..Default::default()
    };
    let mut module = composer.make_naga_module(descriptor).map_err(|error| explain(&error, composer, graph, text))?;
    Linker::restore_names(&mut module);
    pass_whole_variables(&mut module);
    Ok(module)
}

fn add_builtin(composer: &mut Composer, graph: &Graph, name: &str) -> Outcome<()> {
    let Some(unit) = graph.library_module(name).filter(|_| !composer.contains_module(name)) else { return Ok(()) };
    for name in unit.imports.iter().filter_map(|import| builtin_module(&import.path)) {
        add_builtin(composer, graph, name)?;
    }
    add(composer, graph, unit, &unit.file.text)
}

fn add(composer: &mut Composer, graph: &Graph, unit: &Unit, source: &str) -> Outcome<()> {
    let descriptor = ComposableModuleDescriptor { source, file_path: &unit.file.name, ..Default::default() };
    let added = composer.add_composable_module(descriptor).map(|_| ());
    added.map_err(|error| explain(&error, composer, graph, source))
}

/// Composes one of our own shaders, by its path under `shaders/`.
pub fn engine_shader(path: &str, defines: &[&str]) -> naga::Module {
    engine_shader_with(path, "", defines)
}

/// The same, followed by generated declarations.
pub fn engine_shader_with(path: &str, more: &str, defines: &[&str]) -> naga::Module {
    let graph = Graph::embedded(path);
    compose(&graph, &format!("{}\n{more}", graph.root.file.text), defines)
        .unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// What a shader may use.
pub fn capabilities() -> Capabilities {
    Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32
}
