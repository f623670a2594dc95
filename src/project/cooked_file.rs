//! The `.vfxprogram` file: one effect, cooked and fingerprinted, with every file that it needs.
//!
//! It plays from the files inside it, not from the generated WGSL, so later releases open it too.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use naga::{back::wgsl, valid};
use serde_json::{Value, json};

use super::{
    Loaded, Packed, Show,
    folder::{Files, Folder},
};
use crate::{
    cook::{CookedEmitter, Field, Stage, fingerprint, on_compiler_threads},
    diagnostic::{Code, Diagnostic, Outcome},
    source::json,
};

pub const SUFFIX: &str = ".vfxprogram";
const FORMAT: &str = "emberscope-program-1";
const FINGERPRINT: &str = "fingerprint";

/// The text of the `.vfxprogram` for a loaded effect.
pub fn cooked_file(loaded: &Loaded) -> Result<String, Vec<Diagnostic>> {
    loaded.only_effect()?;
    cooked_show(loaded.show.as_ref().map_err(Clone::clone)?)
}

/// The same for a show that has one effect.
pub fn cooked_show(show: &Show) -> Result<String, Vec<Diagnostic>> {
    // All that is written comes from the packed copy, which has no folder names and no scene.
    let packed = Packed::new(show).map_err(|error| vec![error])?;
    let Show { effects, sources: files, entry, .. } = packed.load(&packed.paths[0], show.scene.random)?;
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
    file[FINGERPRINT] = digest(file.clone()).into();
    Ok(format!("{file:#}\n"))
}

/// Covers everything but the fingerprint itself, whatever the spacing and the order of keys.
fn digest(mut file: Value) -> String {
    file[FINGERPRINT] = Value::Null;
    file.sort_all_objects();
    fingerprint([file.to_string()])
}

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
        "stages": program.stages.iter().map(Stage::describe).collect::<Value>(),
        "parameters": fields(&program.parameters),
        "custom": fields(&program.custom),
        "numberBits": program.numbers[..=program.numbers.iter().rposition(|cell| *cell != [0; 4]).unwrap_or(0)],
        "bytesPerParticle": program.record.lanes * 16,
    });
    cooked
}

/// Checks a `.vfxprogram`, and gives the files inside it and the one that plays.
pub fn open(folder: &Folder, path: &str) -> Outcome<(Folder, String)> {
    let file = folder.decode(path, &folder.bytes(path)?)?;
    json::read(&file, Code::AssetInvalid, |root| {
        root.object()?
            .get("schemaVersion")
            .coded(Code::AssetVersionUnsupported)
            .number_that("3", |version| version == 3.0)?;
        root.get("format").coded(Code::AssetVersionUnsupported).word(&[FORMAT])?;
        let stated = root.get(FINGERPRINT);
        if stated.string()? != digest(root.authored()) {
            let message = "the cooked program has been changed since it was cooked".to_owned();
            let hint = "edit the sources and run `emberscope cook` again";
            return Err(stated.coded(Code::AssetFingerprintMismatch).error(
                message,
                "content that matches its fingerprint",
                hint,
            ));
        }
        let mut files = Files::new();
        for (name, content) in root.get("files").members()? {
            let encoded = content.get("base64");
            let bytes = match encoded.optional(json::Node::string)? {
                Some(text) => BASE64_STANDARD.decode(text).map_err(|_| encoded.unexpected("base64"))?,
                None => content.get("text").string()?.into(),
            };
            files.insert(name.to_owned(), bytes.into());
        }
        Ok((Folder::in_memory(&folder.display(path), Arc::new(files)), root.get("entry").name()?.to_owned()))
    })
}
