//! Writes an effect as a ForgeaX pack, with its modules and assets beside it.

use std::{path::Path, sync::Arc};

use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::pack_builder::PackBuilder;
use crate::{
    effect::{
        cook::{
            BIRTHS_PER_UNIT, CookedEffect, CookedEmitter, DEFAULT_MODULE, Field, Inlined, inlined, portability_problems,
        },
        diagnostic::{Checked, Diagnostic, push_once},
        source::{PROJECT_FILE, ProjectFile, Space, is_guid, printer::pretty_print},
    },
    project::{
        CompiledScene, Files, Folder, Output, Overwrite, Project, Replace, free_name,
        paths::{MODULE, PACK, has_suffix, safe_file_name, stem},
        unwritable,
    },
};

/// The first line of every exported module.
const HEADER: &str = "// Written by `emberscope export`.";

/// Returns the union of the custom fields of all emitters, if their types agree and they fit in one struct.
fn shared_custom(effect: &CookedEffect) -> Option<Vec<Field>> {
    let mut fields: Vec<Field> = Vec::new();
    for field in effect.emitters.iter().flat_map(|emitter| &emitter.program.custom) {
        match fields.iter().find(|existing| existing.name == field.name) {
            Some(existing) if existing.ty != field.ty => return None,
            Some(_) => {}
            None => fields.push(field.clone()),
        }
    }
    let words =
        fields.iter().fold(0, |words: usize, field| words.next_multiple_of(field.ty.alignment()) + field.ty.width());
    (words <= 16).then_some(fields)
}

/// Exports an emitter's module and assets, and returns its JSON for the pack. `custom` lists the fields that the
/// module's `VfxCustom` struct must have.
fn emitter_json(builder: &mut PackBuilder, effect: &CookedEffect, emitter: &CookedEmitter, custom: &[Field]) -> Value {
    let CookedEmitter { source, program, renderers, grids } = emitter;
    let mut authored = source.authored.clone();
    // A `parameters` table stays in the JSON, and declares the struct for every module.
    let parameters = if program.parameter_table().is_empty() { &effect.parameters[..] } else { &[] };
    if source.module.name != DEFAULT_MODULE || !(custom.is_empty() && parameters.is_empty()) {
        let Inlined { text, stand_ins } = inlined(program, parameters, custom);
        // Under another name, the constant is as idle here as it is in ForgeaX, and the hooks can still read it.
        let text = text.replace(BIRTHS_PER_UNIT, "UNUSED_BIRTHS_PER_UNIT");
        let bytes: Arc<[u8]> = format!("{HEADER}\n{text}").into_bytes().into();
        let existing_name = builder.files.iter().find(|(_, content)| **content == bytes).map(|(name, _)| name.clone());
        let name = existing_name.unwrap_or_else(|| {
            // Windows and macOS treat names that differ only in case as the same file.
            let is_taken = |name: &str| {
                let file = format!("{name}{MODULE}").to_lowercase();
                builder.files.keys().any(|taken| taken.to_lowercase() == file)
            };
            free_name(&format!("{}.{}", builder.stem, safe_file_name(&source.id)), is_taken) + MODULE
        });
        authored["program"]["module"] = name.clone().into();
        builder.files.insert(name, bytes);
        for (path, meaning) in stand_ins {
            if path.ends_with("::place_in_world") && source.space == Space::World {
                authored["space"] = "local".into();
            }
            builder.warn_not_portable(
                &program.span,
                format!("`{path}` cannot travel. {meaning}"),
                "judge the effect in ForgeaX",
            );
        }
    }
    if let Some(rate) = &program.distance_rate {
        let message = "ForgeaX does not emit by distance, so only the schedule's particles are born there".to_owned();
        builder.warn_not_portable(&rate.span, message, "give the emitter's schedule a `rate`");
    }
    for parameter in program.parameters.iter().filter(|parameter| {
        effect.parameters.iter().any(|first| {
            first.name == parameter.name && first.default.unwrap_or_default() != parameter.default.unwrap_or_default()
        })
    }) {
        let message = format!(
            "ForgeaX has one default for `{}`, so `{}` now starts with that of an earlier emitter",
            parameter.name, source.id
        );
        builder.warn_not_portable(&parameter.span, message, "rename one of the two parameters");
    }
    for (index, (renderer, cooked)) in source.renderers.iter().zip(renderers).enumerate() {
        builder.convert_renderer(&mut authored["renderers"][index], renderer, cooked);
    }
    for (index, (field, grid)) in source.force_fields.iter().zip(grids).enumerate() {
        if let Some(((name, _), grid)) = field.grid.as_ref().filter(|(name, _)| !is_guid(&name.name)).zip(grid.as_ref())
        {
            authored["forceFields"][index]["texture"] = builder.add_vector_field(name, grid).into();
        }
    }
    authored
}

/// Returns the content of the project file of `folder` with `guids` added, and the rule for replacing the existing
/// file.
fn project_file(folder: &Folder, guids: Map<String, Value>) -> Checked<(Arc<[u8]>, Replace)> {
    let old = folder.exists(PROJECT_FILE).then(|| folder.text(PROJECT_FILE)).transpose()?;
    old.as_ref().map(ProjectFile::parse).transpose()?;
    let stored = old.as_ref().map(|_| folder.bytes(PROJECT_FILE)).transpose()?;
    let before: Value =
        serde_json::from_str(&old.as_ref().map_or_else(ProjectFile::empty_file, |old| old.text.clone()))
            .unwrap_or_default();
    // Adding to the file loses nothing, but pointing one of its GUIDs elsewhere would undo an edit.
    let only_adds = guids.iter().all(|(guid, target)| before["guids"].get(guid).is_none_or(|old| old == target));
    let mut after = before.clone();
    guids.into_iter().for_each(|(guid, target)| after["guids"][guid] = target);
    let bytes =
        stored.clone().filter(|_| after == before).unwrap_or_else(|| format!("{after:#}\n").into_bytes().into());
    Ok((bytes, stored.filter(|_| only_adds).map_or(Replace::IfUnchangedExport, Replace::IfContentEquals)))
}

/// Exports one of a scene's effects as a pack, and returns warnings about everything that ForgeaX cannot reproduce.
/// Nothing is written unless the exported pack cooks.
pub fn export_pack(
    compiled: &CompiledScene,
    effect: &CookedEffect,
    path: &Path,
    overwrite: &Overwrite,
) -> Checked<Vec<Diagnostic>> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if !has_suffix(&name, PACK) {
        return Err(vec![
            unwritable(path, &format_args!("ForgeaX finds only packs that end in {PACK}"))
                .with_hint("choose such a name"),
        ]);
    }
    let package = Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("emberscope:{name}:{}", effect.name).as_bytes());
    let mut builder = PackBuilder {
        stem: safe_file_name(&stem(&name)),
        package,
        assets: Map::new(),
        files: Files::new(),
        fields: Map::new(),
        warnings: Vec::new(),
    };
    let shared = shared_custom(effect);
    let emitters = effect
        .emitters
        .iter()
        .map(|emitter| emitter_json(&mut builder, effect, emitter, shared.as_ref().unwrap_or(&emitter.program.custom)));
    let emitters: Value = emitters.collect();
    let mut payload = json!({ "schemaVersion": 3 });
    for parameter in effect.emitters[0].program.parameter_table() {
        payload["parameters"][&parameter.name] = parameter.to_json();
    }
    payload["emitters"] = emitters;
    let key = format!("effect/{}", effect.name);
    builder.assets.shift_insert(0, key, json!({ "kind": "particle-effect", "name": effect.name, "payload": payload }));
    let pack = json!({ "schemaVersion": "3.0.0", "packageId": package.to_string(), "assets": builder.assets });
    let mut files = builder.files;
    let mut project_rule = Replace::IfUnchangedExport;
    if !builder.fields.is_empty() {
        let (bytes, replace) = project_file(&Folder::on_disk(folder), builder.fields)?;
        files.insert(PROJECT_FILE.to_owned(), bytes);
        project_rule = replace;
    }
    files.insert(name.to_string(), pretty_print(&pack).into_bytes().into());

    // Verify that the pack cooks. The original sources are included, so that the GUIDs which the effect already
    // used still resolve.
    let sources = compiled.sources.iter().map(|(path, bytes)| (format!("sources/{path}"), Arc::clone(bytes)));
    let staged = Folder::in_memory(&folder.to_string_lossy(), Arc::new(sources.chain(files.clone()).collect()));
    let exported = Project::new(staged, Some(name.to_string())).load().only_effect()?;

    let mut output = Output::new(folder, compiled, overwrite);
    // The pack is written last, so that it never refers to a file that does not exist yet.
    for (file, bytes) in files.iter().filter(|(file, _)| **file != name).chain(files.get_key_value(&*name)) {
        let replace = if file == PROJECT_FILE { project_rule.clone() } else { Replace::IfUnchangedExport };
        output.add_bytes(file, replace, bytes)?;
    }
    output.commit()?;
    let mut warnings = builder.warnings;
    for diagnostic in portability_problems(&exported) {
        push_once(&mut warnings, if diagnostic.is_error() { diagnostic.warning() } else { diagnostic });
    }
    Ok(warnings)
}
