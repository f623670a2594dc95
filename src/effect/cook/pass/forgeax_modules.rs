//! Generates the modules that ForgeaX provides to a material's shader (parameters, view and fog), each to suit the
//! shader that imports it.

use std::{collections::BTreeSet, sync::Arc};

use super::bindings::ViewValue;
use crate::effect::{
    cook::{ModuleResolver, library, unit::SourceUnit},
    diagnostic::{Result, SourceFile, replace_ranges},
    source::PackMaterial,
};

const PARAMETERS: &str = "forgeax_material::parameters";
const VIEW: &str = "forgeax_view::common";
const FOG: &str = "forgeax_view::fog";

/// A global variable that gets a binding, as pieces of WGSL.
struct Global {
    name: String,
    address_space: &'static str,
    ty: &'static str,
}

/// The WGSL declarations for a material's parameters.
struct ParameterDeclarations {
    /// The struct that holds the material's values.
    values_struct: String,
    /// The uniform, the textures and the samplers.
    bindings: String,
}

/// Resolves ForgeaX's own modules by generating them, and every other module through the project.
pub struct ForgeaxModules<'a> {
    project: &'a dyn ModuleResolver,
    material: &'a PackMaterial,
    /// The members of `view` that the shader names.
    view_members: BTreeSet<String>,
}

impl<'a> ForgeaxModules<'a> {
    pub fn new(root: &SourceUnit, material: &'a PackMaterial, project: &'a dyn ModuleResolver) -> Self {
        let code = root.tokens().code;
        let named = code
            .windows(3)
            .filter(|window| window[0].text.ends_with("view") && window[1].text == ".")
            .map(|window| window[2].text);
        let view_members = named.chain(["worldViewProj", "inverseViewProj", "cameraPos"]).map(str::to_owned).collect();
        Self { project, material, view_members }
    }

    /// Declares the `material` uniform, and each texture with its sampler, in a bind group that no author uses.
    /// `is_wanted` selects the globals to declare, and `has_member` selects the material's parameters.
    fn parameters(
        &self,
        group: u32,
        is_wanted: impl Fn(&str) -> bool,
        has_member: impl Fn(&str) -> bool,
    ) -> ParameterDeclarations {
        let types = self.material.wgsl_types();
        let members = types
            .iter()
            .filter(|(name, _)| has_member(name))
            .filter_map(|(name, ty)| Some(format!("{name}: {}, ", ty.as_ref()?)));
        let mut globals =
            vec![Global { name: "material".to_owned(), address_space: "<uniform>", ty: "ForgeaxMaterialParameters" }];
        for (name, _) in types
            .iter()
            .filter(|(name, ty)| ty.is_none() && (has_member(name) || has_member(&format!("{name}_sampler"))))
        {
            globals.push(Global { name: (*name).to_owned(), address_space: "", ty: "texture_2d<f32>" });
            globals.push(Global { name: format!("{name}_sampler"), address_space: "", ty: "sampler" });
        }
        let globals = globals.iter().filter(|global| is_wanted(&global.name)).enumerate();
        let globals = globals.map(|(index, Global { name, address_space, ty })| {
            format!("@group({group}) @binding({index}) var{address_space} {name}: {ty};\n")
        });
        ParameterDeclarations {
            values_struct: format!(
                "struct ForgeaxMaterialParameters {{ {}forgeax_end: f32 }}",
                members.collect::<String>()
            ),
            bindings: globals.collect(),
        }
    }

    /// Returns the root with the material's parameters declared in it, whether it imports them or just uses
    /// them. In a separate module, naga_oil would refuse names that end in a digit.
    pub fn with_parameters(&self, root: &SourceUnit) -> Result<SourceUnit> {
        let is_plain =
            |path: &str, alias: Option<&str>| alias.is_some_and(|alias| path == format!("{PARAMETERS}::{alias}"));
        let plain = root.imports.iter().filter(|import| is_plain(&import.path, import.alias.as_deref()));
        let blanks = plain.map(|import| root.blank(&import.span.range));
        let tokens = root.tokens();
        let items = root.items();
        let is_used = |name: &str| tokens.code.iter().any(|token| token.text == name);
        let is_imported = |name: &str| {
            root.imports
                .iter()
                .any(|import| import.alias.as_deref() == Some(name) && !import.path.starts_with(PARAMETERS))
        };
        let ParameterDeclarations { values_struct, bindings } =
            self.parameters(5, |name| !items.contains(&name) && !is_imported(name), is_used);
        let line = |index: usize| root.span(tokens.code[index]).line_range();
        let head = (0..tokens.code.len()).find(|index| tokens.text(*index) == "define_import_path").map_or(0..0, line);
        let authored = replace_ranges(&root.preprocessed, blanks.chain([root.blank(&head)]));
        root.with_preprocessed(format!("{authored}\n{values_struct}\n{bindings}"))
    }
}

impl ModuleResolver for ForgeaxModules<'_> {
    fn shared_module(&self, name: &str) -> Result<Option<Arc<SourceFile>>> {
        let text = match name {
            PARAMETERS => {
                let can_be_shared = |name: &str| {
                    name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric()) && name.ends_with(char::is_alphabetic)
                };
                let ParameterDeclarations { values_struct, bindings } = self.parameters(6, |_| true, can_be_shared);
                format!("{values_struct}\n{bindings}")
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
        Ok(Some(SourceFile::generated(format!("builtin/{name}"), format!("#define_import_path {name}\n{text}"))))
    }

    fn library_copy(&self, name: &'static str) -> Result<Option<Arc<SourceFile>>> {
        self.project.library_copy(name)
    }

    fn shared_module_names(&self) -> Vec<String> {
        [self.project.shared_module_names(), [PARAMETERS, VIEW, FOG].map(str::to_owned).into()].concat()
    }
}
