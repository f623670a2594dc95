//! Cooks one `.vfx.wgsl` module into the compute shader that ticks its particles.

use std::sync::Arc;

use super::{
    Cook, Resolver,
    budget::{self, AuthoredLoop},
    compile_cost,
    compose::compose,
    cost::TickCost,
    fingerprint, glue,
    graph::{Graph, builtin_module},
    hooks::{self, Signature},
    library,
    numbers::{self, Numbers, code_fingerprint, hoist_numbers},
    record::Record,
    stages::{self, Stage},
    structs::{self, CUSTOM, Declared, Field, PARAMETERS},
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome, Place, SourceFile},
    source::RandomStream,
};

/// The turns that one particle's loops may make in one tick, over all hooks and stages.
pub const LOOP_BUDGET: u32 = 16_384;

/// Something from outside the particle that a module can import.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Interface {
    Camera,
    SceneDepth,
    Noise,
    ForceFields,
}

impl Interface {
    /// Its name in snapshots and descriptors.
    pub fn token(self) -> String {
        format!("vfx:{self}").replace('_', "-")
    }

    fn of(module: &str) -> Option<Self> {
        let name = module.strip_prefix(library::DATA)?;
        <Self as strum::VariantArray>::VARIANTS.iter().copied().find(|interface| interface.to_string() == name)
    }
}

/// The compute shader that ticks a program's particles. Programs that differ only in numbers share one.
#[derive(Debug)]
pub struct TickShader {
    pub fingerprint: String,
    /// Its entry point is `forgeax_vfx_tick`.
    pub module: naga::Module,
    pub cost: TickCost,
    loops: Vec<AuthoredLoop>,
}

/// A validated module, with all that is known about it.
#[derive(Debug)]
pub struct Program {
    pub fingerprint: String,
    pub shader: Arc<TickShader>,
    /// The numbers that are written in its code, which the shader reads from a uniform.
    pub numbers: Box<Numbers>,
    /// The size of the constant arrays in which it looks values up.
    pub table_bytes: usize,
    pub record: Record,
    pub parameters: Vec<Field>,
    pub custom: Vec<Field>,
    /// In the order in which they run.
    pub stages: Vec<Stage>,
    pub interfaces: Vec<Interface>,
    /// The import paths of the modules that it uses.
    pub imports: Vec<String>,
    /// The start of the module with the hooks.
    pub place: Place,
    pub(super) graph: Graph,
}

impl Program {
    /// The project's shared modules that it uses.
    pub fn shared(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.graph.shared.iter().map(|unit| &unit.file)
    }

    pub fn uses(&self, interface: Interface) -> bool {
        self.interfaces.contains(&interface)
    }

    pub fn imports(&self, module: &str) -> bool {
        self.imports.iter().any(|name| name == module)
    }

    /// The diagnostic for a spent loop budget, from the mark that the GPU left.
    pub fn loop_fault(&self, mark: u32) -> Diagnostic {
        let message = format!(
            "this loop ran past the budget of {LOOP_BUDGET} turns for one particle in one tick, so its emitter was emptied and stopped"
        );
        let expected = format!("at most {LOOP_BUDGET} turns over all hooks and stages");
        let hint = "make sure that the loop changes what its condition tests, or make it shorter";
        let place = self.shader.loops.get(budget::marked_loop(mark)).and_then(|found| found.place(&self.graph));
        Diagnostic::new(Code::LoopBudgetExceeded, message, expected, hint).at(place.as_ref().unwrap_or(&self.place))
    }

    pub(super) fn cook(file: &Arc<SourceFile>, resolver: &dyn Resolver, cook: &Cook) -> Outcome<Arc<Self>> {
        let mut unresolved = None;
        let graph = Graph::resolve(file, resolver, &mut unresolved)?;
        let random = resolver.random();
        match unresolved {
            None => cook
                .programs
                .get_or_make(format!("{} {random}", graph.cache_key()), || Self::new(&graph, random, None, cook)),
            unresolved => Self::new(&graph, random, unresolved, cook).map(Arc::new),
        }
    }

    fn new(graph: &Graph, random: RandomStream, unresolved: Option<Diagnostic>, cook: &Cook) -> Outcome<Self> {
        let root = &graph.root;
        let surface = Surface::read(graph)?;
        let interfaces = read_interfaces(graph)?;
        if let Some(error) = unresolved {
            return Err(error);
        }

        let switches = [
            ("FORGEAX_VFX_CUSTOM", surface.custom.is_some()),
            ("FORGEAX_VFX_STREAM", random == RandomStream::Forgeax),
            ("FORGEAX_VFX_COLLIDES", graph.builtin.contains(&library::COLLIDE)),
            ("FORGEAX_VFX_CAMERA", interfaces.contains(&Interface::Camera)),
        ];
        let defines: Vec<_> = switches.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect();

        // The author's text is compiled alone first, so that its errors never involve ours.
        let text = format!("{}\n{}", &root.active, numbers::declaration());
        let alone = compose(graph, &format!("{text}\n{}", surface.declarations(true)), &defines);
        let mut alone = alone.map_err(|error| surface.earlier_error(graph).unwrap_or(error))?;
        let (parameters, custom) = surface.reflect(graph, &alone)?;
        let place = root.file.place(0..0);
        compile_cost::check_size(&alone, &place)?;

        let (record, table_bytes) = (Record::new(&alone, &custom), compile_cost::table_bytes(&alone));
        let paths = [&surface.parameters, &surface.custom].map(|declared| declared.as_ref().map(Declared::path));
        let glue = glue::declarations(
            &record,
            &surface.stages,
            paths[0].as_deref().map(|path| (path, &parameters[..])),
            paths[1].as_deref(),
        );
        let constants = format!(
            "const forgeax_vfx_loop_budget = {LOOP_BUDGET}u;\nconst forgeax_vfx_has_loops = {};",
            budget::has_loops(&alone, graph)
        );

        // The author's code decides the whole shader, so an edit of numbers finds it here without composing it.
        let numbers = hoist_numbers(&mut alone);
        let parts = [code_fingerprint(alone), defines.join(" "), format!("{interfaces:?}")];
        // The engine's half calls functions of the library that the author's code may not.
        let library_copies = graph.library_copies.values().map(|unit| &unit.file.text);
        let shader_key = fingerprint(parts.iter().chain([&constants, &glue]).chain(library_copies));
        let shader = cook.tick_shaders.get_or_make(shader_key.clone(), || {
            let entry = library::file("engine/sim/tick_entry.wgsl");
            let mut module = compose(graph, &format!("{text}\n{constants}\n{glue}\n{}", entry.text), &defines)?;
            hoist_numbers(&mut module);
            let loops = budget::limit_loops(&mut module, graph, LOOP_BUDGET);
            Outcome::Ok(TickShader {
                fingerprint: shader_key,
                cost: TickCost::of(&module, graph, &surface.stages),
                module,
                loops,
            })
        })?;
        Ok(Self {
            fingerprint: if random == RandomStream::default() {
                graph.fingerprint()
            } else {
                fingerprint([graph.fingerprint(), random.to_string()])
            },
            shader,
            numbers,
            table_bytes,
            record,
            parameters,
            custom,
            stages: surface.stages,
            interfaces,
            imports: graph.module_names(),
            graph: graph.clone(),
            place,
        })
    }
}

/// What a module offers to the engine, as far as its tokens tell.
struct Surface<'a> {
    /// Each function that the engine calls, and the code for a wrong signature.
    signatures: Vec<(Signature, Code)>,
    stages: Vec<Stage>,
    parameters: Option<Declared<'a>>,
    custom: Option<Declared<'a>>,
}

impl<'a> Surface<'a> {
    fn read(graph: &'a Graph) -> Outcome<Self> {
        let custom = structs::find(graph, CUSTOM);
        let mut signatures = Vec::new();
        for (name, context) in [("vfx_spawn", "VfxSpawnContext"), ("vfx_update", "VfxUpdateContext")] {
            let hook = Signature::of_particle(name, context, custom.as_ref().map(Declared::composed_name));
            hook.check_present(&graph.root, Code::HookMissing)?;
            signatures.push((hook, Code::HookInvalid));
        }
        let stages = stages::read(&graph.root)?;
        for stage in &stages {
            let entry = Signature::of_particle(&stage.entry, "VfxUpdateContext", None);
            entry.check_present(&graph.root, Code::StageEntryMissing).map_err(|error| error.at(&stage.place))?;
            signatures.push((entry, Code::StageEntryInvalid));
        }
        structs::check_declarations(graph)?;
        Ok(Self { signatures, stages, parameters: structs::find(graph, PARAMETERS), custom })
    }

    /// Names both structs, which keeps imported ones in the composed module.
    /// As a uniform, the parameters can be read but not written.
    fn declarations(&self, as_uniform: bool) -> String {
        let space = if as_uniform { "@group(3) @binding(0) var<uniform>" } else { "var<private>" };
        let parameters =
            self.parameters.iter().map(|declared| format!("{space} forgeax_vfx_parameters: {};\n", declared.path()));
        let custom =
            self.custom.iter().map(|declared| format!("var<private> forgeax_vfx_custom: {};\n", declared.path()));
        parameters.chain(custom).collect()
    }

    /// Checks the signatures, and gives the fields of `VfxParameters` and `VfxCustom`.
    fn reflect(&self, graph: &Graph, module: &naga::Module) -> Outcome<(Vec<Field>, Vec<Field>)> {
        self.signatures.iter().try_for_each(|(signature, code)| signature.check(module, &graph.root, *code))?;
        let fields = |declared: &Option<Declared<'_>>| {
            declared.as_ref().map_or(Ok(Vec::new()), |declared| declared.reflect(module))
        };
        Ok((fields(&self.parameters)?, fields(&self.custom)?))
    }

    /// For a module that does not compile: a fault in a signature or struct, which may be the cause.
    fn earlier_error(&self, graph: &Graph) -> Option<Diagnostic> {
        let names: Vec<_> = self.signatures.iter().map(|(signature, _)| &*signature.name).collect();
        let outline = hooks::outline(&graph.root, &names);
        match compose(graph, &format!("{outline}\n{}", self.declarations(false)), &[]) {
            Ok(module) => self.reflect(graph, &module).err(),
            Err(error) => self
                .parameters
                .iter()
                .chain(&self.custom)
                .find_map(|declared| declared.unknown_type_at(error.place.as_ref()?)),
        }
    }
}

fn read_interfaces(graph: &Graph) -> Outcome<Vec<Interface>> {
    let mut seen: Vec<(Interface, &Place)> = Vec::new();
    for import in graph.root.imports.iter().filter(|import| import.alias.is_some()) {
        let Some(interface) = builtin_module(&import.path).and_then(Interface::of) else { continue };
        if seen.iter().any(|(known, place)| *known == interface && **place != import.place) {
            let message = format!("the data interface `{interface}` is imported twice");
            return Err(Diagnostic::new(
                Code::ReflectionDuplicateDataInterface,
                message,
                "one import of each",
                "remove this one",
            )
            .at(&import.place));
        }
        seen.push((interface, &import.place));
    }
    Ok(graph.builtin.iter().filter_map(|module| Interface::of(module)).collect())
}

/// Whether the author's text compiles, without the engine's half of the shader.
pub(super) fn compiles(graph: &Graph) -> bool {
    let text = Surface::read(graph).map(|surface| format!("{}\n{}", graph.root.active, surface.declarations(true)));
    text.and_then(|text| compose(graph, &text, &[])).is_ok()
}

/// Checks a shared module by itself, for when no effect imports it yet.
pub fn check_shared_module(file: &Arc<SourceFile>, resolver: &dyn Resolver) -> Outcome<()> {
    let mut unresolved = None;
    let graph = Graph::resolve(file, resolver, &mut unresolved)?;
    unresolved.map_or(Ok(()), Err)?;
    compose(&graph, &graph.root.active, &[]).map(drop)
}
