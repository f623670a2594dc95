//! Composes WGSL modules into one naga module with naga_oil. The work runs on threads whose stacks are deep enough
//! for any source that passes the nesting limits.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{LazyLock, Mutex, PoisonError},
};

use naga::valid::Capabilities;
use naga_oil::compose::{ComposableModuleDescriptor, Composer, NagaModuleDescriptor, ShaderDefValue};

use super::{
    compile_errors::explain,
    errors::shader_invalid,
    import_graph::ImportGraph,
    library::{self, builtin_module},
    link::Linker,
    pointer_arguments::pass_whole_variables,
    unit::SourceUnit,
};
use crate::effect::diagnostic::Result;

/// The stack size of a compiler thread. Only the pages that a compile touches are ever backed by memory.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on the compiler threads; parallel iterators inside it stay on them.
pub fn on_compiler_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let threads = std::thread::available_parallelism().map_or(2, usize::from).min(32);
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        builder.thread_name(|index| format!("compiler-{index}")).build().expect("threads can be started")
    });
    if rayon::current_thread_index().is_none() || POOL.current_thread_index().is_some() {
        return POOL.install(work);
    }
    // A worker of another pool would run that pool's other jobs while it waits. If one of those needed a lock that the
    // caller holds, it would deadlock. Waiting for a plain thread runs nothing else.
    std::thread::scope(|scope| scope.spawn(|| POOL.install(work)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[test]
fn a_worker_that_waits_for_the_compiler_runs_no_other_job() {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    let is_waiting = AtomicBool::new(false);
    let compile = || {
        is_waiting.store(true, SeqCst);
        on_compiler_threads(|| std::thread::sleep(std::time::Duration::from_millis(50)));
        is_waiting.store(false, SeqCst);
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let ((), ran_meanwhile) = pool.join(compile, || is_waiting.load(SeqCst));
    assert!(!ran_meanwhile);
}

/// The composers that no compile is using. Each keeps the embedded modules parsed between compiles, and a project's
/// modules are removed from it after each compile.
static IDLE_COMPOSERS: Mutex<Vec<IdleComposer>> = Mutex::new(Vec::new());

struct IdleComposer {
    composer: Composer,
    /// The name of the root file that it has composed last.
    last_root: String,
}

/// Takes the composer that has last composed this file, and so has parsed its imports, or else the one used last.
fn take_composer(root: &str) -> Option<Composer> {
    let mut idle = IDLE_COMPOSERS.lock().unwrap_or_else(PoisonError::into_inner);
    let index = idle.iter().rposition(|idle| idle.last_root == root).or(idle.len().checked_sub(1))?;
    Some(idle.remove(index).composer)
}

/// Composes and validates `text`, which is the preprocessed text of the graph's root plus whatever the engine adds.
/// Additions must go after the last line, so that the author's lines keep their numbers.
pub fn compose(graph: &ImportGraph, text: &str, defines: &[&str]) -> Result<naga::Module> {
    run_composer(graph, text, defines, true)
}

/// Like [`compose`], but skips validation, for a module that becomes valid only after its IR has been changed.
pub fn compose_unvalidated(graph: &ImportGraph, text: &str, defines: &[&str]) -> Result<naga::Module> {
    run_composer(graph, text, defines, false)
}

fn run_composer(graph: &ImportGraph, text: &str, defines: &[&str], validates: bool) -> Result<naga::Module> {
    on_compiler_threads(|| {
        // The cached composer holds the embedded library, so a graph that brings library copies needs a new
        // composer.
        let uses_embedded_library = graph.library_copies.is_empty();
        let cached = if uses_embedded_library { take_composer(&graph.root.file.name) } else { None };
        let mut composer = cached.unwrap_or_else(|| Composer::default().with_capabilities(capabilities()));
        composer.validate = validates;
        // naga_oil calls `unwrap` in code that odd input can reach, so a panic is turned into a diagnostic.
        let composed = catch_unwind(AssertUnwindSafe(|| compose_with(&mut composer, graph, text, defines)));
        let composed = composed.map_err(|_| {
            shader_invalid(
                "the WGSL composer cannot handle this module",
                "undo the last change, and check its `#` lines",
            )
            .at(&graph.root.file.span(0..0))
        })?;
        for name in graph.shared.iter().filter_map(|unit| unit.name.as_ref()) {
            composer.remove_composable_module(name);
        }
        if uses_embedded_library {
            let idle = IdleComposer { composer, last_root: graph.root.file.name.to_string() };
            IDLE_COMPOSERS.lock().unwrap_or_else(PoisonError::into_inner).push(idle);
        }
        composed
    })
}

fn compose_with(composer: &mut Composer, graph: &ImportGraph, text: &str, defines: &[&str]) -> Result<naga::Module> {
    // Embedded modules are added first, because naga_oil numbers a new module by how many modules it already holds.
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
        add_module(composer, graph, unit, &linker.linked(unit, &unit.preprocessed)?)?;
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

/// Adds an embedded module and its imports to the composer, unless the composer already has it.
fn add_builtin(composer: &mut Composer, graph: &ImportGraph, name: &str) -> Result<()> {
    let Some(unit) = graph.library_module(name).filter(|_| !composer.contains_module(name)) else { return Ok(()) };
    for name in unit.imports.iter().filter_map(|import| builtin_module(&import.path)) {
        add_builtin(composer, graph, name)?;
    }
    add_module(composer, graph, unit, &unit.file.text)
}

fn add_module(composer: &mut Composer, graph: &ImportGraph, unit: &SourceUnit, source: &str) -> Result<()> {
    let descriptor = ComposableModuleDescriptor { source, file_path: &unit.file.name, ..Default::default() };
    let added = composer.add_composable_module(descriptor).map(|_| ());
    added.map_err(|error| explain(&error, composer, graph, source))
}

/// Composes one of the engine's shaders, given its path under `shaders/`.
pub fn engine_shader(path: &str, defines: &[&str]) -> naga::Module {
    engine_shader_with(path, "", defines)
}

/// Like [`engine_shader`], but appends generated declarations to the shader's source.
pub fn engine_shader_with(path: &str, declarations: &str, defines: &[&str]) -> naga::Module {
    let graph = ImportGraph::embedded(path);
    compose(&graph, &format!("{}\n{declarations}", graph.root.file.text), defines)
        .unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The optional WGSL features that a shader may use.
pub fn capabilities() -> Capabilities {
    Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32
}
