//! Cooks one `.vfx.wgsl` module into the compute shader that simulates its particles for one tick.

use std::sync::Arc;

use super::{
    Cache, Resolver, compile_cost,
    compose::compose,
    contexts, fingerprint,
    hooks::{self, Signature},
    import_graph::ImportGraph,
    ir,
    library::{self, builtin_module},
    loop_budget::{self, AuthoredLoop},
    motion::{DistanceRate, RibbonUse},
    number_edits::SourceNumbers,
    parameter_table,
    particle_layout::ParticleLayout,
    stages::{self, CustomStage},
    structs::{self, CUSTOM, Field, PARAMETERS, StructDeclaration},
    tick_cost::TickCost,
    tick_glue,
    uniform_literals::{self, HoistedLiterals, code_fingerprint, hoist_numbers},
    unit::Import,
};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Result, SourceFile, Span},
    source::{RandomStream, TableParameter},
};

/// The loop iterations that one particle may run in one tick, summed over all hooks and custom stages.
pub const LOOP_BUDGET: u32 = 16_384;

/// The most calls of custom stages in one tick with which a kernel may repeat ticks. Mesa's software driver silently ends
/// all loops after 65,535 iterations.
const MAX_REPEATED_STAGE_CALLS: u32 = 1024;

/// A data interface: a module's connection to the game or the scene, which it imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum DataInterface {
    Camera,
    SceneDepth,
    Noise,
    ForceFields,
    StructuredInput,
    GpuEvents,
    WaterDisplacement,
    WaterHull,
    WaterConfig,
    SceneSdf,
}

impl DataInterface {
    /// The interface's name in snapshots and descriptors, such as `vfx:scene-depth`.
    pub fn token(self) -> String {
        format!("vfx:{self}").replace('_', "-")
    }

    /// Returns the interface that an import names, or from which it takes an item.
    pub(super) fn of_import(import: &Import) -> Option<Self> {
        builtin_module(&import.path).and_then(Self::of)
    }

    fn of(module: &str) -> Option<Self> {
        let name = module.strip_prefix(library::DATA)?;
        <Self as strum::VariantArray>::VARIANTS.iter().copied().find(|interface| interface.to_string() == name)
    }
}

/// The compute shader that simulates a program's particles for one tick. Programs that differ only in numbers share
/// one.
#[derive(Debug)]
pub struct TickShader {
    pub fingerprint: String,
    /// The complete shader, whose entry point is `forgeax_vfx_tick`.
    pub module: naga::Module,
    pub cost: TickCost,
    pub(super) loops: Vec<AuthoredLoop>,
}

/// The caches for simulation code. Several programs can share one tick shader.
#[derive(Default)]
pub(super) struct ProgramCaches {
    programs: Cache<Program>,
    /// The program that was cooked last from each text, if its numbers are left out.
    by_outline: Cache<Program>,
    tick_shaders: Cache<TickShader>,
}

/// An emitter's validated WGSL module, with its compiled shader and its reflection data.
#[derive(Clone, Debug)]
pub struct Program {
    pub fingerprint: String,
    pub shader: Arc<TickShader>,
    /// The numeric literals of the author's code, which the shader reads from a uniform.
    pub numbers: Box<HoistedLiterals>,
    /// The size in bytes of the constant arrays that the code uses as look-up tables.
    pub table_bytes: usize,
    pub random: RandomStream,
    /// Whether the code reads one of the contexts' time members.
    pub reads_time: bool,
    /// Whether the code searches the scene's colliders, through `collide_scene` or `scene_sdf`.
    pub collides_with_scene: bool,
    /// Whether the code calls `sample_surface`.
    pub samples_surface: bool,
    /// Whether the code calls one of the library's forces that scale with the player.
    pub uses_forces: bool,
    pub ribbon: RibbonUse,
    pub distance_rate: Option<DistanceRate>,
    pub layout: ParticleLayout,
    pub parameters: Vec<Field>,
    pub custom: Vec<Field>,
    /// The custom stages, in the order in which they run.
    pub stages: Vec<CustomStage>,
    pub interfaces: Vec<DataInterface>,
    /// The import paths of the modules that the program uses.
    pub imports: Vec<String>,
    /// An empty span at the start of the file that has the hooks.
    pub span: Span,
    pub(super) graph: ImportGraph,
    source_numbers: SourceNumbers,
}

impl Program {
    /// The files of the project's shared modules that the program uses.
    pub fn shared_modules(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.graph.shared.iter().map(|unit| &unit.file)
    }

    pub fn uses(&self, interface: DataInterface) -> bool {
        self.interfaces.contains(&interface)
    }

    /// Whether the program imports the library that gives it the player's position and motion.
    pub fn uses_player_library(&self) -> bool {
        self.imports(library::PLAYER)
    }

    /// Whether the program imports the library that converts to and from the player's frame, as most blocks do.
    pub fn uses_space_library(&self) -> bool {
        self.imports(library::SPACE)
    }

    /// Whether the program imports the library with which a hook raises events.
    pub fn uses_event_library(&self) -> bool {
        self.imports(library::EVENTS)
    }

    pub fn imports(&self, module: &str) -> bool {
        self.imports.iter().any(|name| name == module)
    }

    /// Whether the code calls this function of a library module.
    pub(super) fn calls(&self, module: &str, function: &str) -> bool {
        calls_function(&self.shader.module, module, function)
    }

    /// The `parameters` table that the program was cooked with.
    pub fn parameter_table(&self) -> &[TableParameter] {
        &self.graph.parameter_table
    }

    /// Whether one invocation can run several ticks of a particle in a row, with the result of as many invocations.
    pub fn can_repeat_ticks(&self) -> bool {
        // Private variables would keep their values, loops have a budget for each tick, and the counters rely on ages
        // that only grow.
        let has_private_variables = self.graph.project_units().any(|unit| {
            let tokens = unit.tokens();
            tokens.items().iter().any(|item| tokens.text(item.keyword) == "var")
        });
        let stage_calls: u32 = self.stages.iter().map(|stage| stage.iterations).sum();
        // A search of the colliders has a limit for each tick, and a surface's areas are summed anew before each.
        let reads_bodies = self.collides_with_scene || self.samples_surface;
        !has_private_variables
            && !reads_bodies
            && self.shader.loops.is_empty()
            && !self.layout.writes_age
            && stage_calls <= MAX_REPEATED_STAGE_CALLS
    }

    /// Builds the diagnostic for an exhausted loop budget, from the loop marker that the GPU wrote.
    pub fn loop_fault(&self, marker: u32) -> Diagnostic {
        let message = format!(
            "this loop ran past the budget of {LOOP_BUDGET} turns for one particle in one tick, so its emitter was emptied and stopped"
        );
        let expected = format!("at most {LOOP_BUDGET} turns over all hooks and stages");
        let hint = "make sure that the loop changes what its condition tests, or make it shorter";
        let span = self.shader.loops.get(loop_budget::marked_loop(marker)).and_then(|found| found.span(&self.graph));
        Diagnostic::new(Code::LoopBudgetExceeded, message, expected, hint).at(span.as_ref().unwrap_or(&self.span))
    }

    /// With `draws_orientation`, a renderer shows the particles' orientation in the world, so `place_in_world` must
    /// turn it even if no hook writes it.
    pub(super) fn cook(
        file: &Arc<SourceFile>,
        table: &[TableParameter],
        draws_orientation: bool,
        resolver: &dyn Resolver,
        caches: &ProgramCaches,
    ) -> Result<Arc<Self>> {
        let mut unresolved = None;
        let graph =
            ImportGraph { parameter_table: table.to_vec(), ..ImportGraph::resolve(file, resolver, &mut unresolved)? };
        let random = resolver.random().stream.unwrap_or_default();
        let program = match unresolved {
            None => {
                caches.programs.get_or_create(format!("{} {random} {draws_orientation}", graph.cache_key()), || {
                    Self::new(&graph, random, draws_orientation, None, caches)
                })
            }
            unresolved => Self::new(&graph, random, draws_orientation, unresolved, caches).map(Arc::new),
        }?;
        caches.by_outline.replace(program.source_numbers.outline.clone(), &program);
        Ok(program)
    }

    fn new(
        graph: &ImportGraph,
        random: RandomStream,
        draws_orientation: bool,
        unresolved: Option<Diagnostic>,
        caches: &ProgramCaches,
    ) -> Result<Self> {
        let root = &graph.root;
        let module_interface = ModuleInterface::read(graph)?;
        let interfaces = read_interfaces(graph)?;
        if let Some(error) = unresolved {
            return Err(error);
        }

        let span = root.file.span(0..0);
        let source_fingerprint = match random == RandomStream::default() {
            true => graph.fingerprint(),
            false => fingerprint([graph.fingerprint(), random.to_string()]),
        };
        let distance_rate = DistanceRate::read(root)?;
        let mut source_numbers = SourceNumbers::read(graph, random);
        source_numbers.outline += &draws_orientation.to_string();
        let earlier = caches.by_outline.get(&source_numbers.outline);
        if let Some(earlier) = &earlier
            && let Some(numbers) = source_numbers.patch(&earlier.source_numbers, &earlier.numbers)
        {
            // The code is that of the earlier program, but whatever points into the files is read again.
            let (parameters, custom) = module_interface.reflect(graph, &earlier.shader.module)?;
            return Ok(Self {
                fingerprint: source_fingerprint,
                numbers,
                parameters,
                custom,
                stages: module_interface.stages,
                span,
                graph: graph.clone(),
                source_numbers,
                distance_rate,
                ..Self::clone(earlier)
            });
        }

        let optional_defines = [
            ("FORGEAX_VFX_CUSTOM", module_interface.custom.is_some()),
            ("FORGEAX_VFX_STREAM", random == RandomStream::Forgeax),
            ("FORGEAX_VFX_COLLIDES", graph.builtin.contains(&library::COLLIDE)),
            ("FORGEAX_VFX_CAMERA", interfaces.contains(&DataInterface::Camera)),
            ("FORGEAX_VFX_GPU_EVENTS", interfaces.contains(&DataInterface::GpuEvents)),
        ];
        let mut defines: Vec<_> =
            optional_defines.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect();

        // The author's code is first compiled by itself, so that its errors never involve the engine's code.
        let text = format!(
            "{}\n{}\n{}",
            &root.preprocessed,
            module_interface.generated_items,
            uniform_literals::declaration()
        );
        let authored_module = compose(graph, &format!("{text}\n{}", module_interface.declarations(true)), &defines);
        let mut authored_module =
            authored_module.map_err(|error| module_interface.root_cause(graph).unwrap_or(error))?;
        let (parameters, custom) = module_interface.reflect(graph, &authored_module)?;
        compile_cost::check_size(&authored_module, &span)?;

        let reads_time = contexts::reads_time(&authored_module);
        defines.extend(reads_time.then_some("FORGEAX_VFX_TIME"));
        let collides_with_scene = interfaces.contains(&DataInterface::SceneSdf)
            || calls_function(&authored_module, library::COLLIDE, "collide_scene");
        let samples_surface = calls_function(&authored_module, library::SURFACE, "sample_surface");
        defines.extend(samples_surface.then_some("FORGEAX_VFX_SURFACE"));
        let calls = |module, function| calls_function(&authored_module, module, function);
        let uses_forces =
            ["apply_acceleration", "apply_wind", "apply_attractor"].iter().any(|force| calls(library::FORCES, force));
        defines.extend(uses_forces.then_some("FORGEAX_VFX_FORCES"));
        let ribbon = RibbonUse {
            has_ids: calls(library::RIBBON, "join_ribbon"),
            has_span: calls(library::RIBBON, "span_ribbon"),
        };
        defines.extend(ribbon.has_span.then_some("FORGEAX_VFX_RIBBON_SPAN"));
        let is_placed = calls(library::PLAYER, "place_in_world");
        let turned_field = (is_placed && draws_orientation).then_some("mesh_orientation");
        let layout = ParticleLayout::new(&authored_module, &custom, turned_field.as_slice());
        let turns_orientation = is_placed && layout.core("mesh_orientation").word_offset.is_some();
        defines.extend(turns_orientation.then_some("FORGEAX_VFX_ORIENTATION"));
        let table_bytes = compile_cost::table_bytes(&authored_module);
        let custom_path = module_interface.custom.as_ref().map(StructDeclaration::path);
        let glue = tick_glue::declarations(
            &layout,
            &module_interface.stages,
            module_interface.parameters_path.as_deref(),
            &parameters,
            custom_path.as_deref(),
        );
        let constants = format!("const forgeax_vfx_loop_budget = {LOOP_BUDGET}u;");

        // The author's code determines the whole shader. So after an edit that changes only numbers, this key finds
        // the cached shader and nothing more is composed.
        let numbers = hoist_numbers(&mut authored_module);
        let parts = [code_fingerprint(authored_module), defines.join(" "), format!("{interfaces:?}")];
        // Library copies are part of the key, because the engine's code calls library functions that the author's
        // code may not call.
        let library_copies = graph.library_copies.values().map(|unit| &unit.file.text);
        let shader_key = fingerprint(parts.iter().chain([&constants, &glue]).chain(library_copies));
        let shader = caches.tick_shaders.get_or_create(shader_key.clone(), || {
            let entry = library::file("engine/sim/tick_entry.wgsl");
            let mut module = compose(graph, &format!("{text}\n{constants}\n{glue}\n{}", entry.text), &defines)?;
            hoist_numbers(&mut module);
            let loops = loop_budget::limit_loops(&mut module, graph, LOOP_BUDGET);
            Result::<_>::Ok(TickShader {
                fingerprint: shader_key,
                cost: TickCost::of(&module, graph, &module_interface.stages),
                module,
                loops,
            })
        })?;
        if let Some(earlier) = earlier.filter(|earlier| Arc::ptr_eq(&earlier.shader, &shader)) {
            source_numbers.learn(&earlier.source_numbers, [&earlier.numbers, &numbers], graph);
        }
        Ok(Self {
            fingerprint: source_fingerprint,
            source_numbers,
            shader,
            numbers,
            table_bytes,
            random,
            reads_time,
            collides_with_scene,
            samples_surface,
            uses_forces,
            ribbon,
            distance_rate,
            layout,
            parameters,
            custom,
            stages: module_interface.stages,
            interfaces,
            imports: graph.module_names(),
            graph: graph.clone(),
            span,
        })
    }
}

/// The hooks, custom stages and structs that a module declares for the engine, as read from its tokens.
struct ModuleInterface<'a> {
    /// Each function that the engine calls, with the diagnostic code to report if its signature is wrong.
    signatures: Vec<(Signature, Code)>,
    stages: Vec<CustomStage>,
    /// The hand-written `VfxParameters`, which an effect with a `parameters` table does not have.
    parameters: Option<StructDeclaration<'a>>,
    /// The path of `VfxParameters`, whether it is hand-written or comes from the table.
    parameters_path: Option<String>,
    custom: Option<StructDeclaration<'a>>,
    /// The WGSL of the table's struct and of `vfx_parameters()`, as far as the module needs them.
    generated_items: String,
}

impl<'a> ModuleInterface<'a> {
    fn read(graph: &'a ImportGraph) -> Result<Self> {
        let custom = structs::find(graph, CUSTOM);
        let mut signatures = Vec::new();
        for (name, context) in [("vfx_spawn", "VfxSpawnContext"), ("vfx_update", "VfxUpdateContext")] {
            let hook = Signature::of_particle(name, context, custom.as_ref().map(StructDeclaration::composed_name));
            hook.check_present(&graph.root, Code::HookMissing)?;
            signatures.push((hook, Code::HookInvalid));
        }
        let stages = stages::read(&graph.root)?;
        for stage in &stages {
            let entry = Signature::of_particle(&stage.entry, "VfxUpdateContext", None);
            entry.check_present(&graph.root, Code::StageEntryMissing).map_err(|error| error.at(&stage.span))?;
            signatures.push((entry, Code::StageEntryInvalid));
        }
        structs::check_declarations(graph)?;
        let parameters = structs::find(graph, PARAMETERS);
        parameter_table::check_no_conflict(graph, parameters.as_ref())?;
        let table_path = graph.parameter_table.first().map(|_| PARAMETERS.to_owned());
        let parameters_path = parameters.as_ref().map(StructDeclaration::path).or(table_path);
        let mut generated_items = parameter_table::struct_declaration(&graph.parameter_table);
        if let Some(path) = parameters_path.as_ref().filter(|_| parameter_table::calls_accessor(&graph.root)) {
            generated_items += &parameter_table::accessor(path);
        }
        Ok(Self { signatures, stages, parameters, parameters_path, custom, generated_items })
    }

    /// Returns WGSL that declares a variable of each of the two structs, which keeps an imported struct in the
    /// composed module. With `as_uniform`, the parameters can be read but not written.
    fn declarations(&self, as_uniform: bool) -> String {
        let space = if as_uniform { "@group(3) @binding(0) var<uniform>" } else { "var<private>" };
        let parameters = self.parameters_path.iter().map(|path| format!("{space} forgeax_vfx_parameters: {path};\n"));
        let custom =
            self.custom.iter().map(|declared| format!("var<private> forgeax_vfx_custom: {};\n", declared.path()));
        parameters.chain(custom).collect()
    }

    /// Checks the signatures, and gives the fields of `VfxParameters` and `VfxCustom`.
    fn reflect(&self, graph: &ImportGraph, module: &naga::Module) -> Result<(Vec<Field>, Vec<Field>)> {
        self.signatures.iter().try_for_each(|(signature, code)| signature.check(module, &graph.root, *code))?;
        let fields = |declared: &Option<StructDeclaration<'_>>| {
            declared.as_ref().map_or(Ok(Vec::new()), |declared| declared.reflect(module))
        };
        Ok((
            [fields(&self.parameters)?, parameter_table::fields(&graph.parameter_table)].concat(),
            fields(&self.custom)?,
        ))
    }

    /// Looks for an error in a signature or a struct of a module that does not compile, since that may be the root
    /// cause.
    fn root_cause(&self, graph: &ImportGraph) -> Option<Diagnostic> {
        let names: Vec<_> = self.signatures.iter().map(|(signature, _)| &*signature.name).collect();
        let outline = hooks::outline(&graph.root, &names);
        match compose(graph, &format!("{outline}\n{}{}", self.generated_items, self.declarations(false)), &[]) {
            Ok(module) => self.reflect(graph, &module).err(),
            Err(error) => self
                .parameters
                .iter()
                .chain(&self.custom)
                .find_map(|declared| declared.unknown_type_at(error.span.as_ref()?)),
        }
    }
}

/// Whether the code of a composed module calls a function of the library.
fn calls_function(module: &naga::Module, library_module: &str, name: &str) -> bool {
    ir::is_called(module, &ir::composed_name(Some(library_module), name))
}

/// Lists the data interfaces that the graph imports, and checks that the root imports each only once.
fn read_interfaces(graph: &ImportGraph) -> Result<Vec<DataInterface>> {
    let mut imported: Vec<(DataInterface, &Import)> = Vec::new();
    for import in graph.root.imports.iter().filter(|import| import.alias.is_some()) {
        let Some(interface) = DataInterface::of_import(import) else { continue };
        // One directive may list several items of an interface, but may not name the same one twice.
        if imported
            .iter()
            .any(|(other, earlier)| *other == interface && (earlier.span != import.span || earlier.path == import.path))
        {
            let message = format!("the data interface `{interface}` is imported twice");
            return Err(Diagnostic::new(
                Code::ReflectionDuplicateDataInterface,
                message,
                "one import of each",
                "remove this one",
            )
            .at(&import.span));
        }
        imported.push((interface, import));
    }
    Ok(graph.builtin.iter().filter_map(|module| DataInterface::of(module)).collect())
}

/// Checks a shared module by itself, for when no effect imports it yet.
pub fn check_shared_module(file: &Arc<SourceFile>, resolver: &dyn Resolver) -> Result<()> {
    let mut unresolved = None;
    let graph = ImportGraph::resolve(file, resolver, &mut unresolved)?;
    unresolved.map_or(Ok(()), Err)?;
    compose(&graph, &graph.root.preprocessed, &[]).map(drop)
}
