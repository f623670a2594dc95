//! The modules that ForgeaX gives to a material's shader, written to suit that shader.

use std::{collections::BTreeSet, sync::Arc};

use super::ViewValue;
use crate::{
    cook::{Modules, library, unit::Unit},
    diagnostic::{Outcome, SourceFile, spliced},
    source::PackMaterial,
};

const PARAMETERS: &str = "forgeax_material::parameters";
const VIEW: &str = "forgeax_view::common";
const FOG: &str = "forgeax_view::fog";

pub struct Supplied<'a> {
    project: &'a dyn Modules,
    material: &'a PackMaterial,
    /// The members of `view` that the shader names.
    view_members: BTreeSet<String>,
}

impl<'a> Supplied<'a> {
    pub fn new(root: &Unit, material: &'a PackMaterial, project: &'a dyn Modules) -> Self {
        let code = root.tokens().code;
        let named = code
            .windows(3)
            .filter(|three| three[0].text.ends_with("view") && three[1].text == ".")
            .map(|three| three[2].text);
        let view_members = named.chain(["worldViewProj", "inverseViewProj", "cameraPos"]).map(str::to_owned).collect();
        Self { project, material, view_members }
    }

    /// Declares `material`, and each texture and its sampler, as far as `is_wanted` says. Their group is one of no author's.
    fn parameters(
        &self,
        group: u32,
        is_wanted: impl Fn(&str) -> bool,
        has_member: impl Fn(&str) -> bool,
    ) -> [String; 2] {
        let types = self.material.types();
        let members = types
            .iter()
            .filter(|(name, _)| has_member(name))
            .filter_map(|(name, ty)| Some(format!("{name}: {}, ", ty.as_ref()?)));
        let mut globals = vec![("material".to_owned(), "<uniform>", "ForgeaxMaterialParameters")];
        for (name, _) in types
            .iter()
            .filter(|(name, ty)| ty.is_none() && (has_member(name) || has_member(&format!("{name}_sampler"))))
        {
            globals.extend([((*name).to_owned(), "", "texture_2d<f32>"), (format!("{name}_sampler"), "", "sampler")]);
        }
        let globals = globals.iter().filter(|(name, ..)| is_wanted(name)).enumerate();
        let globals =
            globals.map(|(at, (name, space, ty))| format!("@group({group}) @binding({at}) var{space} {name}: {ty};\n"));
        [
            format!("struct ForgeaxMaterialParameters {{ {}forgeax_end: f32 }}", members.collect::<String>()),
            globals.collect(),
        ]
    }

    /// The root's text with the parameters declared in it, whether it imports them or just uses them.
    /// In a module of their own, names that end in a digit would be refused.
    pub fn with_parameters(&self, root: &Unit) -> String {
        let is_plain =
            |path: &str, alias: Option<&str>| alias.is_some_and(|alias| path == format!("{PARAMETERS}::{alias}"));
        let plain = root.imports.iter().filter(|import| is_plain(&import.path, import.alias.as_deref()));
        let blanks = plain.map(|import| root.blank(&import.place.range));
        let (tokens, items) = (root.tokens(), root.items());
        let is_used = |name: &str| tokens.code.iter().any(|token| token.text == name);
        let is_imported = |name: &str| {
            root.imports
                .iter()
                .any(|import| import.alias.as_deref() == Some(name) && !import.path.starts_with(PARAMETERS))
        };
        let [members, declared] = self.parameters(5, |name| !items.contains(&name) && !is_imported(name), is_used);
        let line = |at: usize| root.place(tokens.code[at]).line();
        let head = (0..tokens.code.len()).find(|at| tokens.text(*at) == "define_import_path").map_or(0..0, line);
        let edits = blanks.chain([(head, members)]);
        format!("{}\n{declared}", spliced(&root.active, edits))
    }
}

impl Modules for Supplied<'_> {
    fn shared_module(&self, name: &str) -> Outcome<Option<Arc<SourceFile>>> {
        let text = match name {
            PARAMETERS => {
                let can_be_shared = |name: &str| {
                    name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric()) && name.ends_with(char::is_alphabetic)
                };
                self.parameters(6, |_| true, can_be_shared).join("\n")
            }
            VIEW => {
                let members = self
                    .view_members
                    .iter()
                    .filter_map(|name| Some(format!("{name}: {}, ", ViewValue::named(name)?.1)));
                format!(
                    "struct View {{ forgeax_first: mat4x4<f32>, {} }}\n@group(0) @binding(0) var<uniform> view: View;",
                    members.collect::<String>()
                )
            }
            FOG => library::file("forgeax/fog.wgsl").text.clone(),
            _ => return self.project.shared_module(name),
        };
        Ok(Some(SourceFile::new(format!("builtin/{name}"), &format!("#define_import_path {name}\n{text}"))))
    }

    fn library_copy(&self, name: &'static str) -> Outcome<Option<Arc<SourceFile>>> {
        self.project.library_copy(name)
    }

    fn shared_module_names(&self) -> Vec<String> {
        [self.project.shared_module_names(), [PARAMETERS, VIEW, FOG].map(str::to_owned).into()].concat()
    }
}
