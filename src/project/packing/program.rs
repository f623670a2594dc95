//! Writes the `.vfxprogram` format from the packed sources of one effect.

use base64::{Engine, prelude::BASE64_STANDARD};
use naga::{back::wgsl, valid};
use serde_json::{Value, json};

use super::PackedSources;
use crate::{
    effect::{
        cook::{CookedEmitter, CustomStage, Field, on_compiler_threads},
        diagnostic::Diagnostic,
    },
    project::{
        CompiledScene, Loaded,
        cooked_file::{FINGERPRINT, FORMAT, digest},
    },
};

/// Returns the text of the `.vfxprogram` for a loaded project, which must consist of one effect.
pub fn program_from_loaded(loaded: &Loaded) -> Result<String, Vec<Diagnostic>> {
    loaded.only_effect()?;
    program_from_scene(loaded.compiled.as_ref().map_err(Clone::clone)?)
}

/// Returns the text of the `.vfxprogram` for a compiled scene that has one effect.
pub fn program_from_scene(compiled: &CompiledScene) -> Result<String, Vec<Diagnostic>> {
    // Everything is written from the packed copy, which contains no folder names and no scene.
    let packed = PackedSources::new(compiled).map_err(|error| vec![error])?;
    let CompiledScene { effects, sources: files, entry, .. } =
        packed.load(&packed.effect_paths[0], compiled.effects[0].random_settings())?;
    let effect = &effects[0];
    let files = files.iter().map(|(path, bytes)| {
        let content = match str::from_utf8(bytes) {
            Ok(text) => json!({ "text": text }),
            Err(_) => json!({ "base64": BASE64_STANDARD.encode(bytes) }),
        };
        (path.clone(), content)
    });
    let mut file = json!({
        "format": FORMAT,
        "kind": "particle-effect",
        "schemaVersion": 3,
        "programFingerprint": effect.fingerprint,
        "emitters": effect.emitters.iter().map(cooked_emitter).collect::<Value>(),
        "entry": entry,
        "files": files.collect::<Value>(),
    });
    effect.random_settings().record(file.as_object_mut().expect("the file is an object"));
    file[FINGERPRINT] = digest(file.clone()).into();
    Ok(format!("{file:#}\n"))
}

/// Returns an emitter's authored JSON with its generated WGSL and reflection data added.
fn cooked_emitter(emitter: &CookedEmitter) -> Value {
    let program = &emitter.program;
    let fields =
        |fields: &[Field]| fields.iter().map(|field| (field.name.clone(), field.describe())).collect::<Value>();
    let mut cooked = emitter.source.authored.clone();
    cooked["wgsl"] = on_compiler_threads(|| {
        let mut validator = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all());
        let info = validator.validate(&program.shader.module).expect("a cooked shader is valid");
        wgsl::write_string(&program.shader.module, &info, wgsl::WriterFlags::empty()).ok().into()
    });
    cooked["reflection"] = json!({
        "imports": program.imports,
        "dataInterfaces": program.interfaces.iter().map(|interface| interface.token()).collect::<Value>(),
        "stages": program.stages.iter().map(CustomStage::describe).collect::<Value>(),
        "parameters": fields(&program.parameters),
        "custom": fields(&program.custom),
        "numberBits": program.numbers[..=program.numbers.iter().rposition(|cell| *cell != [0; 4]).unwrap_or(0)],
        "bytesPerParticle": program.layout.lanes * 16,
    });
    cooked
}
