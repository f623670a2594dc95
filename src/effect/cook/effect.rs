//! Cooks a whole effect: every emitter's program, looks and fields.

use std::sync::Arc;

use super::{
    Cook, Field, Interface, Program, Resolver, compile_cost, fingerprint, library,
    look::{self, Look},
    once_each,
    unit::shader_invalid,
    value::Bits,
    vintage,
};
use crate::{
    diagnostic::{Checked, Code, Diagnostic, Mistakes, Outcome, did_you_mean},
    source::{CullPolicy, Effect, EffectReferences, Emitter, Event, Grid, Space, limits},
};

/// An effect that is ready to play.
#[derive(Debug)]
pub struct CookedEffect {
    /// Its file's name without the folder and the endings.
    pub name: String,
    pub guid: uuid::Uuid,
    /// The JSON pointer to it in its file, which is not empty in a pack.
    pub pointer: String,
    /// Covers all that decides the particles: the JSON, the WGSL and the vector fields. Materials,
    /// textures and meshes only draw them; a load's revision covers those.
    pub fingerprint: String,
    pub emitters: Vec<CookedEmitter>,
    /// The parameters of all its emitters; of two with one name, the first.
    pub parameters: Vec<Field>,
    /// Warnings and notes.
    pub remarks: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct CookedEmitter {
    pub source: Emitter,
    pub program: Arc<Program>,
    /// One for each renderer.
    pub looks: Vec<Look>,
    /// One for each force field; only a vector field has a grid.
    pub grids: Vec<Option<Arc<Grid>>>,
}

impl CookedEmitter {
    /// Whether its bounds move with the player.
    pub fn follows_player(&self) -> bool {
        self.source.space == Space::Local || self.program.imports("emberscope::player")
    }

    /// Whether its particles can raise events themselves.
    pub fn raises_events(&self) -> bool {
        !self.source.channels.is_empty() && self.program.imports("emberscope::events")
    }

    /// The materials, meshes and fields are checked even where the module is broken.
    fn cook(
        source: Emitter,
        program: Outcome<Arc<Program>>,
        tools: (&Cook, &dyn Resolver),
        remarks: &mut Vec<Diagnostic>,
    ) -> Checked<Self> {
        let mut mistakes = Mistakes::default();
        let program = mistakes.keep(program);
        let record = program.as_ref().map(|program| &program.record);
        let mut looks = Vec::new();
        for (at, renderer) in source.renderers.iter().enumerate() {
            looks.extend(Look::cook(renderer, &format!("renderers[{at}]"), record, tools, remarks, &mut mistakes));
        }
        mistakes.keep(look::check_sort_keys(&source.renderers));

        if program
            .as_ref()
            .is_some_and(|program| source.force_fields.is_empty() == program.uses(Interface::ForceFields))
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
            mistakes.push(shader_invalid(message, hint).with("causeCode", "field-pairing").at(&source.module.place));
        }
        let mut grids = Vec::new();
        for field in &source.force_fields {
            let Some((name, _)) = &field.grid else {
                grids.push(None);
                continue;
            };
            let Some(grid) = mistakes.keep(tools.1.grid(name)) else { continue };
            if let Some(size) = grid.resampled_from {
                let message = format!("`{}` was resampled from {size} to {}", name.name, grid.size);
                let expected = format!("at most {} nodes a side", Grid::MAX_SIDE);
                let hint = "export it at that size to choose the filter yourself";
                remarks.push(Diagnostic::new(Code::FieldResampled, message, expected, hint).note().at(&name.place));
            }
            grids.push(Some(grid));
        }
        mistakes.finish(program.map(|program| Self { source, program, looks, grids }))
    }
}

impl Cook {
    /// Finds the mistakes in what an effect names, for an effect that cannot be cooked itself.
    pub fn check_references(&self, references: &EffectReferences, resolver: &dyn Resolver, mistakes: &mut Mistakes) {
        let modules = references.modules.iter().filter(|module| module.name != library::DEFAULT_MODULE);
        for module in modules.take(limits::MODULES.most) {
            // The steps that upgrade a module of Program v2 depend on its emitter, so they wait for a sound one.
            if let Some(file) = mistakes.keep(resolver.module(module)).filter(|file| !vintage::is_v2(&file.text)) {
                mistakes.keep(super::on_compiler_threads(|| Program::cook(&file, resolver, self)));
            }
        }
        for (material, kind) in &references.materials {
            mistakes.keep(resolver.material(material, *kind, &mut Vec::new()));
        }
        for mesh in &references.meshes {
            mistakes.keep(resolver.mesh(mesh));
        }
    }

    /// Cooks `effect`. `path` is its file's, below the project root. Gives the errors of all its emitters.
    pub fn effect(&self, effect: Effect, path: &str, resolver: &dyn Resolver) -> Checked<CookedEffect> {
        let module_name = |emitter: &Emitter| emitter.module.name.clone();
        let files = once_each(&effect.emitters, module_name, |emitter| match &*emitter.module.name {
            library::DEFAULT_MODULE => Ok(library::default_module()),
            _ => resolver.module(&emitter.module),
        });
        let sources: Vec<_> = effect.emitters.iter().zip(files).collect();
        let found = sources.iter().filter_map(|(emitter, file)| Some((&emitter.module.place, file.as_ref().ok()?)));
        compile_cost::check_module_count(found)?;
        let programs = once_each(
            &sources,
            |(emitter, _)| module_name(emitter),
            |(emitter, file)| {
                let file = file.clone()?;
                Program::cook(&file, resolver, self).map_err(|error| match vintage::is_v2(&file.text) {
                    true => vintage::upgrade_steps(error, std::slice::from_ref(&emitter.authored), false, resolver),
                    false => error,
                })
            },
        );
        let (mut emitters, mut remarks, mut mistakes) = (Vec::new(), Vec::new(), Mistakes::default());
        for (source, program) in effect.emitters.into_iter().zip(programs) {
            if mistakes.is_full() {
                break;
            }
            let (id, module) = (source.id.clone(), source.module.name.clone());
            match CookedEmitter::cook(source, program, (self, resolver), &mut remarks) {
                Ok(emitter) => emitters.push(emitter),
                Err(errors) => {
                    for error in errors {
                        mistakes.push(error.with("emitterId", &*id).with("module", &*module));
                    }
                }
            }
        }
        let emitters = mistakes.finish(Some(emitters))?;
        let parts = emitters.iter().flat_map(|emitter| {
            let grids = emitter
                .grids
                .iter()
                .flatten()
                .map(|grid| fingerprint([bytemuck::bytes_of(&grid.size), bytemuck::cast_slice(&grid.vectors)]));
            let mut authored = emitter.source.authored.clone();
            authored.sort_all_objects();
            [authored.to_string(), emitter.program.fingerprint.clone()].into_iter().chain(grids)
        });
        let file_name = path.rsplit('/').next().unwrap_or(path);
        Ok(CookedEffect {
            name: file_name.rsplitn(3, '.').last().unwrap_or(file_name).to_owned(),
            guid: uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_URL, path.as_bytes()),
            pointer: String::new(),
            fingerprint: fingerprint(parts),
            parameters: merge_parameters(&emitters)?,
            emitters,
            remarks,
        })
    }
}

fn merge_parameters(emitters: &[CookedEmitter]) -> Outcome<Vec<Field>> {
    let mut merged: Vec<Field> = Vec::new();
    for field in emitters.iter().flat_map(|emitter| &emitter.program.parameters) {
        match merged.iter().find(|known| known.name == field.name) {
            None => merged.push(field.clone()),
            Some(known) if known.ty == field.ty => {}
            Some(known) => {
                let message =
                    format!("the parameter `{}` is {} here and {} at {}", field.name, field.ty, known.ty, known.place);
                let hint = "give both the same type, or rename one";
                return Err(Diagnostic::new(Code::AssetInvalid, message, "one type for each parameter name", hint)
                    .at(&field.place));
            }
        }
    }
    Ok(merged)
}

impl CookedEffect {
    /// The `events` of all its emitters.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.emitters.iter().flat_map(|emitter| &emitter.source.events)
    }

    /// Whether moving the camera can change any of its particles.
    pub fn depends_on_camera(&self) -> bool {
        self.emitters.iter().any(|emitter| {
            emitter.source.when_culled != CullPolicy::Continue
                || emitter.program.uses(Interface::Camera)
                || emitter.program.uses(Interface::SceneDepth)
        })
    }

    pub fn is_sub_emitter(&self, emitter: usize) -> bool {
        self.events().any(|event| event.sub_emitter == emitter)
    }

    pub fn emitter_index(&self, id: &str) -> Option<usize> {
        self.emitters.iter().position(|emitter| emitter.source.id == id)
    }

    /// Checks one entry of a patch, and gives the parameter's index and its new bits.
    pub fn encode(&self, name: &str, numbers: &[f64]) -> Outcome<(usize, Bits)> {
        let Some(at) = self.parameters.iter().position(|field| field.name == name) else {
            let hint = did_you_mean(name, self.parameters.iter().map(|field| &*field.name));
            let message = format!("`{}` has no parameter `{name}`", self.name);
            return Err(
                Diagnostic::new(Code::ValueUnknownField, message, "a field of VfxParameters", hint).with("field", name)
            );
        };
        let ty = self.parameters[at].ty;
        let bits = ty.encode(numbers).ok_or_else(|| {
            let message = format!("{numbers:?} does not fit the parameter `{name}`");
            let hint = format!("give {} finite number(s) that a {ty} can hold", ty.width());
            Diagnostic::new(Code::ValueTypeMismatch, message, ty.to_string(), hint).with("field", name)
        })?;
        Ok((at, bits))
    }

    /// Identifies the names and types of the parameters.
    pub fn layout_fingerprint(&self) -> String {
        fingerprint(self.parameters.iter().map(|field| format!("{}: {}", field.name, field.ty)))
    }

    /// The emitters whose events lead, directly or not, to one of `children`.
    pub fn ancestors(&self, children: &[usize]) -> Vec<usize> {
        let (mut family, mut next) = (children.to_vec(), 0);
        while let Some(&child) = family.get(next) {
            for (at, emitter) in self.emitters.iter().enumerate() {
                if emitter.source.events.iter().any(|event| event.sub_emitter == child) && !family.contains(&at) {
                    family.push(at);
                }
            }
            next += 1;
        }
        family.split_off(children.len())
    }
}
