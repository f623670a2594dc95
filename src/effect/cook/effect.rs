//! Cooks a whole effect: the program, the renderers and the vector fields of every emitter.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Bits, compile_cost,
    errors::shader_invalid,
    fingerprint, library, motion, par_map_deduplicated,
    program::{DataInterface, Program, ProgramCaches},
    renderer::{CookedRenderer, MaterialCaches},
    renderer_fields,
    resolver::Resolver,
    structs::Field,
    version_hints,
};
use crate::effect::{
    diagnostic::{Checked, Code, Diagnostic, ErrorList, Result, SourceFile, did_you_mean},
    source::{
        CullPolicy, Effect, EffectReferences, Emitter, Event, ModelDetail, ParameterValues, RandomSettings,
        ScheduleArithmetic, Space, VectorGrid, json, limits, read_value,
    },
};

/// An effect that is ready to play.
#[derive(Debug)]
pub struct CookedEffect {
    /// The name of the effect's file, without its folder and extensions.
    pub name: String,
    pub guid: uuid::Uuid,
    /// The JSON pointer to the effect inside its file. The pointer is empty unless the file is a pack.
    pub pointer: String,
    /// A hash of everything that affects the simulation: the JSON, the WGSL and the vector fields. Materials,
    /// textures and meshes affect only drawing, and the revision of a load covers them.
    pub fingerprint: String,
    pub emitters: Vec<CookedEmitter>,
    /// The parameters of all emitters. Where several emitters declare the same name, the first declaration is kept.
    pub parameters: Vec<Field>,
    /// The warnings and notes that cooking produced.
    pub warnings: Vec<Diagnostic>,
}

/// An emitter with its compiled program and the assets that it refers to.
#[derive(Debug)]
pub struct CookedEmitter {
    pub source: Emitter,
    pub program: Arc<Program>,
    /// One entry for each of `source.renderers`, in the same order.
    pub renderers: Vec<CookedRenderer>,
    /// One entry for each of `source.force_fields`. Only a vector field has a grid.
    pub grids: Vec<Option<Arc<VectorGrid>>>,
}

impl CookedEmitter {
    /// Whether the emitter's bounds move with the player.
    pub fn follows_player(&self) -> bool {
        self.source.space == Space::Local || self.program.uses_player_library() || self.program.samples_surface
    }

    /// The particles that the emitter spawns for each unit that its player travels.
    pub fn births_per_unit(&self) -> f64 {
        self.program.distance_rate.as_ref().map_or(0.0, |rate| rate.births_per_unit)
    }

    /// Whether the emitter spawns continuously, by time or by distance.
    pub fn has_rate(&self) -> bool {
        self.source.schedule.rate > 0.0 || self.births_per_unit() > 0.0
    }

    /// Whether the emitter spawns particles by itself, and not only as the children of events.
    pub fn has_schedule(&self) -> bool {
        self.has_rate() || self.source.schedule.bursts.iter().any(|burst| burst.count > 0)
    }

    /// Whether the emitter's particles can raise events from WGSL.
    pub fn raises_events(&self) -> bool {
        !self.source.channels.is_empty() && self.program.uses_event_library()
    }

    /// Cooks one emitter. Materials, meshes and fields are checked even if the program failed to compile.
    fn cook(
        source: Emitter,
        program: Result<Arc<Program>>,
        resolver: &dyn Resolver,
        caches: &MaterialCaches,
        warnings: &mut Vec<Diagnostic>,
    ) -> Checked<Self> {
        let mut mistakes = ErrorList::default();
        let program = mistakes.ok_or_record(program);
        let layout = program.as_ref().map(|program| &program.layout);
        let mut renderers = Vec::new();
        for (index, renderer) in source.renderers.iter().enumerate() {
            renderers.extend(CookedRenderer::cook(
                renderer,
                &format!("renderers[{index}]"),
                layout,
                resolver,
                caches,
                warnings,
                &mut mistakes,
            ));
        }
        mistakes.ok_or_record(renderer_fields::check_sort_keys(&source.renderers));

        if program
            .as_ref()
            .is_some_and(|program| source.force_fields.is_empty() == program.uses(DataInterface::ForceFields))
        {
            let (message, hint) = match source.force_fields.is_empty() {
                true => (
                    "the module imports force fields, but the emitter has none",
                    "add `forceFields` to the emitter, or remove the import",
                ),
                false => (
                    "the emitter has force fields, but its module does not import them",
                    "add `#import forgeax_vfx::data::force_fields`, and call `vfx_apply_force_fields` in `vfx_update`",
                ),
            };
            mistakes.push(shader_invalid(message, hint).with("causeCode", "field-pairing").at(&source.module.span));
        }
        let mut grids = Vec::new();
        for field in &source.force_fields {
            let Some((name, _)) = &field.grid else {
                grids.push(None);
                continue;
            };
            let Some(grid) = mistakes.ok_or_record(resolver.grid(name)) else { continue };
            if let Some(size) = grid.resampled_from {
                let message = format!("`{}` was resampled from {size} to {}", name.name, grid.size);
                let expected = format!("at most {} nodes a side", VectorGrid::MAX_SIDE);
                let hint = "export it at that size to choose the filter yourself";
                warnings.push(Diagnostic::new(Code::FieldResampled, message, expected, hint).note().at(&name.span));
            }
            grids.push(Some(grid));
        }
        mistakes
            .finish(program.map(|program| Self { source, program, renderers, grids }))
            .map(Self::with_linked_ribbons)
    }
}

/// Cooks effects. A module is not compiled again while its previous result is still in use.
#[derive(Default)]
pub struct Cook {
    programs: ProgramCaches,
    materials: MaterialCaches,
}

impl Cook {
    /// Checks the modules, materials and meshes that an effect refers to, when the effect itself cannot be cooked.
    pub fn check_references(&self, references: &EffectReferences, resolver: &dyn Resolver, mistakes: &mut ErrorList) {
        let modules = references.modules.iter().filter(|module| module.name != library::DEFAULT_MODULE);
        for module in modules.take(limits::MODULES.max) {
            // The upgrade steps for a Program v2 module depend on its emitter, so such a module is reported only
            // once the emitter is valid.
            let file = mistakes.ok_or_record(resolver.module(module)).filter(|file| !version_hints::is_v2(&file.text));
            // Without a valid table, every use of a parameter would be reported too.
            if let Some((file, table)) = file.zip(references.parameters.as_ref()) {
                mistakes.ok_or_record(super::on_compiler_threads(|| {
                    Program::cook(&file, table, false, resolver, &self.programs)
                }));
            }
        }
        for (material, kind) in &references.materials {
            mistakes.ok_or_record(resolver.material(material, *kind, &mut Vec::new()));
        }
        for mesh in &references.meshes {
            mistakes.ok_or_record(resolver.mesh(mesh, ModelDetail::Shape));
        }
    }

    /// Cooks `effect`, whose file is at `path` relative to the project root. On failure, returns the errors of all
    /// emitters.
    pub fn effect(&self, effect: Effect, path: &str, resolver: &dyn Resolver) -> Checked<CookedEffect> {
        let module_name = |emitter: &Emitter| emitter.module.name.clone();
        let files = par_map_deduplicated(&effect.emitters, module_name, |emitter| match &*emitter.module.name {
            library::DEFAULT_MODULE => Ok(library::default_module()),
            _ => resolver.module(&emitter.module),
        });
        let sources: Vec<_> = effect.emitters.iter().zip(files).collect();
        let found = sources.iter().filter_map(|(emitter, file)| Some((&emitter.module.span, file.as_ref().ok()?)));
        compile_cost::check_module_count(found)?;
        // These are held until the renderers are cooked, so that their textures are decoded only once.
        let mut materials = Vec::new();
        let sources = sources
            .into_iter()
            .map(|(emitter, file)| (emitter, file, motion::draws_orientation(emitter, resolver, &mut materials)));
        let programs = par_map_deduplicated(
            &sources.collect::<Vec<_>>(),
            |(emitter, _, draws_orientation)| (module_name(emitter), *draws_orientation),
            |(emitter, file, draws_orientation)| {
                let file = file.clone()?;
                Program::cook(&file, &effect.parameters, *draws_orientation, resolver, &self.programs).map_err(
                    |error| match version_hints::is_v2(&file.text) {
                        true => version_hints::upgrade_steps(
                            error,
                            std::slice::from_ref(&emitter.authored),
                            false,
                            resolver,
                        ),
                        false => error,
                    },
                )
            },
        );
        let mut emitters = Vec::new();
        let mut warnings = Vec::new();
        let mut mistakes = ErrorList::default();
        for (mut source, program) in effect.emitters.into_iter().zip(programs) {
            if mistakes.is_full() {
                break;
            }
            source.schedule.arithmetic = resolver.random().effective_arithmetic();
            let id = source.id.clone();
            let module = source.module.name.clone();
            match CookedEmitter::cook(source, program, resolver, &self.materials, &mut warnings) {
                Ok(emitter) => emitters.push(emitter),
                Err(errors) => {
                    for error in errors {
                        mistakes.push(error.with("emitterId", &*id).with("module", &*module));
                    }
                }
            }
        }
        let mut emitters = mistakes.finish(Some(emitters))?;
        share_warmups(&mut emitters);
        let parts = emitters.iter().flat_map(|emitter| {
            let grids = emitter
                .grids
                .iter()
                .flatten()
                .map(|grid| fingerprint([bytemuck::bytes_of(&grid.size), bytemuck::cast_slice(&grid.vectors)]));
            let mut authored = emitter.source.authored.clone();
            authored.sort_all_objects();
            let arithmetic = Some(emitter.source.schedule.arithmetic).filter(|kind| *kind != ScheduleArithmetic::Exact);
            let arithmetic = arithmetic.map(|kind| kind.to_string());
            [authored.to_string(), emitter.program.fingerprint.clone()].into_iter().chain(grids).chain(arithmetic)
        });
        let file_name = path.rsplit('/').next().unwrap_or(path);
        Ok(CookedEffect {
            name: file_name.rsplitn(3, '.').last().unwrap_or(file_name).to_owned(),
            guid: CookedEffect::guid_of_file(path),
            pointer: String::new(),
            fingerprint: fingerprint(parts),
            parameters: merge_parameters(&emitters)?,
            emitters,
            warnings,
        })
    }
}

/// Lengthens the warm-up of each sub-emitter to that of the emitters whose particles raise its events, so that no event
/// of a warm-up is dropped.
fn share_warmups(emitters: &mut [CookedEmitter]) {
    let mut pending: Vec<_> = (0..emitters.len()).collect();
    while let Some(parent) = pending.pop() {
        let seconds = emitters[parent].source.schedule.warmup_seconds;
        let events = emitters[parent].source.events.iter().filter(|_| emitters[parent].raises_events());
        for child in events.map(|event| event.sub_emitter).collect::<Vec<_>>() {
            let schedule = &mut emitters[child].source.schedule;
            if schedule.warmup_seconds < seconds {
                schedule.warmup_seconds = seconds;
                pending.push(child);
            }
        }
    }
}

/// Collects the parameters of all emitters, and checks that parameters with the same name have the same type.
fn merge_parameters(emitters: &[CookedEmitter]) -> Result<Vec<Field>> {
    let mut merged: Vec<Field> = Vec::new();
    for field in emitters.iter().flat_map(|emitter| &emitter.program.parameters) {
        match merged.iter().find(|existing| existing.name == field.name) {
            None => merged.push(field.clone()),
            Some(existing) if existing.ty == field.ty => {}
            Some(existing) => {
                let message = format!(
                    "the parameter `{}` is {} here and {} at {}",
                    field.name, field.ty, existing.ty, existing.span
                );
                let hint = "give both the same type, or rename one";
                return Err(Diagnostic::new(Code::AssetInvalid, message, "one type for each parameter name", hint)
                    .at(&field.span));
            }
        }
    }
    Ok(merged)
}

impl CookedEffect {
    /// Returns the GUID of an effect that is not in a pack, which follows from its path below the project root.
    pub fn guid_of_file(path: &str) -> uuid::Uuid {
        uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_URL, path.as_bytes())
    }

    /// Iterates over the `events` of all emitters.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.emitters.iter().flat_map(|emitter| &emitter.source.events)
    }

    /// Whether moving the camera can change the simulation of any particle.
    pub fn depends_on_camera(&self) -> bool {
        self.emitters.iter().any(|emitter| {
            emitter.source.cull_policy != CullPolicy::Continue
                || emitter.program.uses(DataInterface::Camera)
                || emitter.program.uses(DataInterface::SceneDepth)
        })
    }

    /// Whether an event spawns particles in the emitter with this index.
    pub fn is_sub_emitter(&self, emitter: usize) -> bool {
        self.events().any(|event| event.sub_emitter == emitter)
    }

    pub fn emitter_index(&self, id: &str) -> Option<usize> {
        self.emitters.iter().position(|emitter| emitter.source.id == id)
    }

    /// Checks a new value for the parameter `name`, and returns the parameter's index and the encoded value.
    pub fn encode(&self, name: &str, numbers: &[f64]) -> Result<(usize, Bits)> {
        let Some(index) = self.parameters.iter().position(|field| field.name == name) else {
            let hint = did_you_mean(name, self.parameters.iter().map(|field| &*field.name));
            let message = format!("`{}` has no parameter `{name}`", self.name);
            return Err(
                Diagnostic::new(Code::ValueUnknownField, message, "a field of VfxParameters", hint).with("field", name)
            );
        };
        let ty = self.parameters[index].ty;
        let bits = ty.encode(numbers).ok_or_else(|| {
            let message = format!("{numbers:?} does not fit the parameter `{name}`");
            let hint = format!("give {} finite number(s) that a {ty} can hold", ty.width());
            Diagnostic::new(Code::ValueTypeMismatch, message, ty.to_string(), hint).with("field", name)
        })?;
        Ok((index, bits))
    }

    /// Checks a player's `parameters`, and returns each value by the index of its parameter.
    pub fn encode_values(&self, values: &ParameterValues) -> Result<BTreeMap<usize, Bits>> {
        if values.text.trim().is_empty() {
            return Ok(BTreeMap::new());
        }
        let names = || self.parameters.iter().map(|field| &*field.name);
        let encode = |(name, value): (&str, json::Node<'_>)| {
            let encoded = match names().position(|declared| declared == name) {
                Some(index) => read_value(&value, self.parameters[index].ty).map(|bits| (index, bits)),
                None => Err(value.error(
                    format!("there is no parameter `{name}`"),
                    "a declared parameter",
                    did_you_mean(name, names()),
                )),
            };
            encoded.map_err(|error| error.with("parameter", name))
        };
        let file = SourceFile::new("parameters", &values.text);
        json::read(&file, Code::ParametersInvalid, |root| root.members()?.into_iter().map(encode).collect()).map_err(
            |error| {
                let message = format!("the `parameters` for `{}` are ignored: {}", self.name, error.message);
                Diagnostic { message: message.into(), span: values.span.clone(), ..error }
                    .with("validNames", Vec::from_iter(names()))
            },
        )
    }

    /// Returns the random numbers and the schedule arithmetic that the effect was cooked for.
    pub fn random_settings(&self) -> RandomSettings {
        let CookedEmitter { source, program, .. } = &self.emitters[0];
        RandomSettings { stream: Some(program.random), arithmetic: Some(source.schedule.arithmetic) }
    }

    /// Hashes the names and types of the parameters.
    pub fn layout_fingerprint(&self) -> String {
        fingerprint(self.parameters.iter().map(|field| format!("{}: {}", field.name, field.ty)))
    }

    /// Returns the emitters whose events spawn particles in one of `children`, directly or through other emitters.
    pub fn ancestors(&self, children: &[usize]) -> Vec<usize> {
        let mut family = children.to_vec();
        let mut next = 0;
        while let Some(&child) = family.get(next) {
            for (index, emitter) in self.emitters.iter().enumerate() {
                if emitter.source.events.iter().any(|event| event.sub_emitter == child) && !family.contains(&index) {
                    family.push(index);
                }
            }
            next += 1;
        }
        family.split_off(children.len())
    }
}
