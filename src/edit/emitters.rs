//! Structural changes to an effect, which may touch several places or files. Each is one undo step.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{
    Address, Documents, Schema,
    documents::{refused, unreadable},
    json,
    stack::{Catalog, Stack},
    stack_changes::{NewParameter, StackChange},
    sub_emitters::Trigger,
    wgsl::{Hook, with_import, without_use},
};
use crate::project::free_name;
use crate::{
    effect::{
        cook::{DEFAULT_MODULE, default_module, fingerprint, inlined},
        diagnostic::Result,
        source::{RendererKind, SchemaKind},
    },
    project::{
        Project,
        paths::{MATERIAL, resolve_relative, safe_file_name, stem},
        presets,
    },
};

/// A new emitter's random keys start at a multiple of this.
const KEYS_PER_EMITTER: u32 = 100;
const FORCE_FIELD_MODULE: &str = "forgeax_vfx::data::force_fields";
const FORCE_FIELD_FUNCTION: &str = "vfx_apply_force_fields";

/// A structural change to one emitter. A `usize` in a variant is the index of a renderer or a force field.
#[derive(Clone, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "title_case")]
pub enum Change {
    /// Adds a plain emitter at the end of the effect.
    AddEmitter,
    DuplicateEmitter,
    RenameEmitter(String),
    DeleteEmitter,
    AddSubEmitter(Trigger),
    AddRenderer(RendererKind),
    DuplicateRenderer(usize),
    DeleteRenderer(usize),
    /// Gives a renderer its own material file, with `material` as the contents.
    NewMaterial {
        renderer: usize,
        material: Value,
    },
    AddForceField,
    DeleteForceField(usize),
    PlaceInWorld,
    EditStack(StackChange),
    AddParameter(NewParameter),
}

/// Applies one [`Change`] to all the files that it touches.
pub(super) struct EditTransaction<'a> {
    pub documents: &'a mut Documents,
    pub label: String,
    pub effect: &'a Address,
    /// The effect's emitters as they were before the change.
    pub emitters: Vec<Value>,
    pub index: usize,
}

impl Documents {
    /// Applies a change to an emitter, and returns the index of the emitter to select afterwards.
    pub fn change(&mut self, effect: &Address, emitter: usize, change: &Change) -> Result<usize> {
        self.transact(|documents| {
            let all = documents.value(&effect.below("emitters")).and_then(|all| all.as_array().cloned());
            let emitters = all
                .filter(|all| emitter < all.len() && all.iter().all(Value::is_object))
                .ok_or_else(|| unreadable(&effect.path))?;
            EditTransaction { documents, label: change.to_string(), effect, emitters, index: emitter }.apply(change)
        })
    }
}

/// Returns the array under `key`, creating it if there is none.
pub(super) fn list<'a>(object: &'a mut Value, key: &str) -> &'a mut Vec<Value> {
    if !object[key].is_array() {
        object[key] = json!([]);
    }
    object[key].as_array_mut().expect("it is an array")
}

pub(super) fn items<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object[key].as_array().into_iter().flatten()
}

impl EditTransaction<'_> {
    fn apply(mut self, change: &Change) -> Result<usize> {
        let (original, end) = (self.emitters[self.index].clone(), self.emitters.len());
        let renderer =
            |index: &usize| original["renderers"].get(index).cloned().ok_or_else(|| unreadable(&self.effect.path));
        match change {
            Change::AddEmitter => return self.add_from_template("emitter", |_, code| code).map(|_| end),
            Change::DuplicateEmitter => return self.duplicate(original).map(|()| self.index + 1),
            Change::RenameEmitter(id) => self.rename(id)?,
            Change::DeleteEmitter => return self.delete().map(|()| self.index.saturating_sub(1)),
            Change::AddSubEmitter(trigger) => return self.add_sub_emitter(*trigger).map(|()| end),
            Change::AddRenderer(kind) => {
                let mut new = Schema::of(SchemaKind::Effect).definition(kind.into()).example();
                new["material"] = self.first_material();
                self.emitter(self.index, |emitter| list(emitter, "renderers").push(new))?;
            }
            Change::DuplicateRenderer(index) => {
                let copy = renderer(index)?;
                self.emitter(self.index, |emitter| list(emitter, "renderers").insert(index + 1, copy))?;
            }
            Change::DeleteRenderer(index) => {
                renderer(index)?;
                self.emitter(self.index, |emitter| list(emitter, "renderers").remove(*index))?;
            }
            Change::NewMaterial { renderer: index, material } => {
                renderer(index)?;
                let name = self.create(self.id(), MATERIAL, &json::pretty_print(material));
                self.emitter(self.index, |emitter| emitter["renderers"][index]["material"] = stem(&name).into())?;
            }
            Change::EditStack(change) => return self.change_stack(change),
            Change::AddParameter(new) => self.add_parameter(new)?,
            Change::AddForceField => self.add_field(&original)?,
            Change::DeleteForceField(index) if items(&original, "forceFields").count() > 1.max(*index) => {
                self.emitter(self.index, |emitter| list(emitter, "forceFields").remove(*index))?;
            }
            Change::DeleteForceField(_) => {
                self.emitter(self.index, |emitter| {
                    emitter.as_object_mut().map(|keys| keys.shift_remove("forceFields"))
                })?;
                self.code(|text| Some(without_use(text, FORCE_FIELD_MODULE, FORCE_FIELD_FUNCTION)))?;
            }
            Change::PlaceInWorld => self.code(|text| {
                let hook = Hook::find(text, "vfx_spawn")?;
                let text = hook.ending_with(&format!("place_in_world({}, {});", hook.context, hook.particle));
                Some(with_import(&text, "emberscope::player", "place_in_world"))
            })?,
        }
        Ok(self.index)
    }

    fn id(&self) -> String {
        self.emitters[self.index]["id"].as_str().unwrap_or_default().to_owned()
    }

    /// Returns the material for a new renderer. In a pack, an existing one is reused so that ForgeaX knows it.
    fn first_material(&self) -> Value {
        let own_first = std::iter::once(&self.emitters[self.index]).chain(self.emitters.iter());
        let existing = own_first.filter_map(|emitter| emitter["renderers"][0].get("material")).next();
        existing.filter(|_| self.is_in_pack()).cloned().unwrap_or_else(|| "builtin:soft".into())
    }

    fn is_in_pack(&self) -> bool {
        !self.effect.pointer.is_empty()
    }

    fn free_id(&self, wanted: &str) -> String {
        free_name(wanted, |id| self.emitters.iter().any(|emitter| emitter["id"] == id))
    }

    pub(super) fn emitter<T>(&mut self, index: usize, change: impl FnOnce(&mut Value) -> T) -> Result<T> {
        self.documents.modify(&self.label, &self.effect.below(format_args!("emitters/{index}")), change)
    }

    fn all_emitters<T>(&mut self, change: impl FnOnce(&mut Vec<Value>) -> T) -> Result<T> {
        self.documents.modify(&self.label, self.effect, |effect| change(list(effect, "emitters")))
    }

    /// Creates a file beside the effect, named after the emitter `id`, and returns its file name.
    fn create(&mut self, id: String, suffix: &str, text: &str) -> String {
        let (id, folder) = (safe_file_name(&id), self.documents.folder());
        let is_in_pack = self.is_in_pack();
        let path = |name: &str| resolve_relative(&self.effect.path, &format!("{name}{suffix}"));
        // ForgeaX cannot tell apart two modules with the same name, even in different folders.
        let is_elsewhere = |name: &str| is_in_pack && folder.find("", &format!("{name}{suffix}"), suffix) != Ok(None);
        // On Windows and macOS, names that differ only in case are one file.
        let unsaved: Vec<_> = self.documents.edited().map(str::to_lowercase).collect();
        let name = free_name(&format!("{}-{id}", stem(&self.effect.path)), |name| {
            unsaved.contains(&path(name).to_lowercase())
                || self.documents.text(&path(name)).is_some()
                || is_elsewhere(name)
        });
        self.documents.set(&self.label, &path(&name), text);
        name + suffix
    }

    /// Returns the path and the text of the emitter's module. The built-in module has no path.
    pub(super) fn module(&mut self) -> Result<(Option<String>, String)> {
        self.module_of(self.index)
    }

    fn module_of(&mut self, emitter: usize) -> Result<(Option<String>, String)> {
        let name = self.emitters[emitter]["program"]["module"].as_str().unwrap_or_default();
        if name == DEFAULT_MODULE {
            return Ok((None, default_module().text.clone()));
        }
        let path = self.documents.folder().find(&self.effect.path, name, ".wgsl")?;
        let text = path.as_ref().and_then(|path| self.documents.text(path)).ok_or_else(|| unreadable(name))?;
        Ok((path, text.to_string()))
    }

    /// Whether any other emitter, of this effect or another, names the emitter's module.
    fn shares_module(&self) -> bool {
        self.documents.folder().count_mentions(&self.emitters[self.index]["program"]["module"].to_string()) > 1
    }

    /// Changes the emitter's module, or a copy of it if others use it too.
    pub(super) fn code(&mut self, change: impl FnOnce(&str) -> Option<String>) -> Result<()> {
        let (path, text) = self.module()?;
        let text = change(&text).ok_or_else(|| unreadable(path.as_deref().unwrap_or_default()))?;
        if let Some(path) = path.filter(|_| !self.shares_module()) {
            self.documents.set(&self.label, &path, &text);
            return Ok(());
        }
        let name = self.create(self.id(), ".vfx.wgsl", &text);
        self.emitter(self.index, |emitter| emitter["program"] = json!({ "module": name }))
    }

    /// Returns the JSON and WGSL of a plain emitter that ForgeaX can run. Our library modules are inlined, and the
    /// parameter and custom structs match those of the effect's other emitters.
    fn portable_template(&mut self) -> Result<(Value, String)> {
        let (path, folder) = (&self.effect.path, self.documents.folder());
        // A pack's asset is identified by its GUID if it has one, and otherwise by its key.
        let asset = self.effect.pointer.trim_end_matches("/payload");
        let guid = self.documents.value(&Address { path: path.clone(), pointer: format!("{asset}/guid") });
        let key = json::keys(asset).last().unwrap_or_default();
        let entry = format!("{path}#{}", guid.as_ref().and_then(Value::as_str).unwrap_or(&key));
        let first_program = |project: Project| {
            let effect = project.load().only_effect().map_err(|_| unreadable(path))?;
            Result::<_>::Ok(Arc::clone(&effect.emitters[0].program))
        };
        let sibling = first_program(Project::new(folder, Some(entry)))?;
        let template = first_program(Project::open(format!("{}{}", presets::PREFIX, presets::EMPTY).as_ref(), None)?)?;
        let (mut emitter, _) = presets::empty_emitter();
        // In ForgeaX, only emitters in local space follow the player.
        emitter["space"] = "local".into();
        Ok((emitter, inlined(&template, &sibling.parameters, &sibling.custom).text))
    }

    /// Returns a stack's text with random keys above those of the effect's emitters, which all share one random stream.
    fn with_free_keys(&mut self, stack: &Stack) -> String {
        let read = |text: &str| Stack::read(text, Catalog::library());
        let in_use = (0..self.emitters.len()).filter_map(|emitter| read(&self.module_of(emitter).ok()?.1)?.key_range());
        let first_free = in_use.map(|keys| keys.end).max().unwrap_or(0).next_multiple_of(KEYS_PER_EMITTER);
        stack.rekeyed(first_free)
    }

    /// Adds a plain emitter at the end, and returns its id. `adapt` may change its JSON and its code.
    pub(super) fn add_from_template(
        &mut self,
        wanted: &str,
        adapt: impl FnOnce(&mut Value, String) -> String,
    ) -> Result<String> {
        let id = self.free_id(wanted);
        let (mut emitter, code) = if self.is_in_pack() { self.portable_template()? } else { presets::empty_emitter() };
        let keyed = self.with_free_keys(&Stack::read(&code, Catalog::library()).expect("the template has both hooks"));
        let code = adapt(&mut emitter, keyed);
        emitter["program"]["module"] = self.create(id.clone(), ".vfx.wgsl", &code).into();
        emitter["id"] = id.clone().into();
        emitter["renderers"][0]["material"] = self.first_material();
        self.all_emitters(|all| all.push(emitter)).map(|()| id)
    }

    fn duplicate(&mut self, mut copy: Value) -> Result<()> {
        let (id, (path, text)) = (self.free_id(&self.id()), self.module()?);
        let salt = salt(&[&text, &id]);
        let stack = Stack::read(&text, Catalog::library()).filter(Stack::has_no_code);
        let reseeded = stack.map(|stack| self.with_free_keys(&stack)).or_else(|| {
            ["vfx_spawn", "vfx_update"]
                .iter()
                .try_fold(text, |text, name| Some(Hook::find(&text, name)?.reseeded(salt)))
        });
        let code = reseeded.ok_or_else(|| unreadable(path.as_deref().unwrap_or_default()))?;
        copy["program"] = json!({ "module": self.create(id.clone(), ".vfx.wgsl", &code) });
        copy["id"] = id.clone().into();
        let (old, index) = (self.id(), self.index);
        // Each event that spawns into the original is copied to spawn into the duplicate. The duplicate's events that
        // target the original are redirected to the duplicate itself.
        for parent in (0..self.emitters.len()).filter(|parent| *parent != index) {
            let incoming_events: Vec<_> =
                items(&self.emitters[parent], "events").filter(|event| event["subEmitter"] == old).cloned().collect();
            for mut event in incoming_events {
                self.emitter(parent, |emitter| {
                    event["id"] = free_name(&id, |id| items(emitter, "events").any(|other| other["id"] == id)).into();
                    event["subEmitter"] = id.clone().into();
                    list(emitter, "events").push(event);
                })?;
            }
        }
        retarget(&mut copy, &old, &id);
        self.all_emitters(|all| all.insert(index + 1, copy))
    }

    fn rename(&mut self, id: &str) -> Result<()> {
        let (old, index) = (self.id(), self.index);
        if id != old && (id.is_empty() || self.free_id(id) != id) {
            return Err(refused(format!("the id `{id}` is empty or taken"), "choose another"));
        }
        self.all_emitters(|all| {
            all[index]["id"] = id.into();
            all.iter_mut().for_each(|emitter| retarget(emitter, &old, id));
        })?;
        // A module that has never been saved is renamed along with its emitter.
        if let Some((path, text)) = self.unsaved_module() {
            self.documents.replace(&self.label, &path, None);
            let name = self.create(id.to_owned(), ".vfx.wgsl", &text);
            self.emitter(index, |emitter| emitter["program"] = json!({ "module": name }))?;
        }
        Ok(())
    }

    fn unsaved_module(&mut self) -> Option<(String, String)> {
        let (path, text) = self.module().ok()?;
        path.filter(|path| self.documents.stored_text(path).is_none() && !self.shares_module()).map(|path| (path, text))
    }

    fn delete(&mut self) -> Result<()> {
        if self.emitters.len() < 2 {
            return Err(refused("an effect needs one emitter", "add another first"));
        }
        let (id, index) = (self.id(), self.index);
        if let Some((path, _)) = self.unsaved_module() {
            self.documents.replace(&self.label, &path, None);
        }
        self.all_emitters(|all| all.remove(index))?;
        self.all_emitters(|all| {
            let lists = all.iter_mut().filter_map(|emitter| emitter.get_mut("events")?.as_array_mut());
            lists.for_each(|events| events.retain(|event| event["subEmitter"] != id));
        })
    }

    fn add_field(&mut self, original: &Value) -> Result<()> {
        let field = Schema::of(SchemaKind::Effect).definition("forceField").example();
        self.emitter(self.index, |emitter| list(emitter, "forceFields").push(field))?;
        if items(original, "forceFields").next().is_some() {
            return Ok(());
        }
        self.code(|text| {
            let hook = Hook::find(text, "vfx_update")?;
            let text = hook.starting_with(&format!("{}({}, {});", FORCE_FIELD_FUNCTION, hook.context, hook.particle));
            Some(with_import(&text, FORCE_FIELD_MODULE, FORCE_FIELD_FUNCTION))
        })
    }
}

fn retarget(emitter: &mut Value, old: &str, new: &str) {
    let events = emitter.get_mut("events").and_then(Value::as_array_mut).into_iter().flatten();
    events.filter(|event| event["subEmitter"] == old).for_each(|event| event["subEmitter"] = new.into());
}

/// Hashes `parts` to a 32-bit number.
fn salt(parts: &[&str]) -> u32 {
    u32::from_str_radix(&fingerprint(parts)["sha256:".len()..][..8], 16).unwrap_or(1)
}
