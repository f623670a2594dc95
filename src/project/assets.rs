//! Looks up what an effect names: beside it first, then anywhere under the root.

use std::sync::Arc;

use super::{
    folder::Folder,
    forgeax::Catalog,
    load::Load,
    paths::{MATERIAL, PACK, file_name, has_suffix, is_outside, split_asset},
};
use crate::{
    cook::{Cache, FoundMaterial, Modules, Resolver, import_path},
    diagnostic::{Checked, Code, Diagnostic, Mistakes, Outcome, SourceFile, closest, did_you_mean},
    source::{ColorSpace, Grid, Material, Mesh, Named, RandomStream, RendererKind, Texture, is_guid, limits, shapes},
};

/// Decoded files, by their content, so that a reload decodes only what has changed.
#[derive(Default)]
pub struct Decoded {
    textures: Cache<Texture>,
    pub(super) meshes: Cache<Mesh>,
    grids: Cache<Grid>,
}

/// The import path and the file of each shared module.
pub type SharedModules = Vec<(String, String)>;

/// Resolves names for the effect at `path`.
pub struct Assets<'a, 'b> {
    pub load: &'a Load<'b>,
    pub folder: &'a Folder,
    pub path: &'a str,
    pub random: RandomStream,
}

fn shared_among<'a>(folder: &Folder, paths: impl Iterator<Item = &'a str>) -> SharedModules {
    // A module in the wrong encoding is found too, so that importing it says what is wrong with it.
    let name = |path: &str| {
        let text = String::from_utf8_lossy(&folder.peek(path, limits::TEXT_BYTES).ok()?).replace('\0', "");
        import_path(&SourceFile::new(path, &text).text)
    };
    paths.filter(|path| has_suffix(path, ".wgsl")).filter_map(|path| Some((name(path)?, path.to_owned()))).collect()
}

impl Assets<'_, '_> {
    fn nearest(&self, name: &str, suffix: &str) -> Option<String> {
        closest(name, self.folder.with_suffix(suffix).map(file_name))
            .map(|nearest| format!("did you mean `{nearest}`?"))
    }

    /// The path of an asset that `name`, written in the file at `from`, must lead to.
    pub(super) fn required(&self, from: &str, name: &Named, code: Code, expected: &str) -> Outcome<String> {
        let path = self.folder.locate(from, &name.name);
        if self.folder.exists(&path) {
            return Ok(path);
        }
        let siblings = self.folder.siblings(&path);
        let hint = match closest(file_name(&path), siblings.iter().map(|sibling| file_name(sibling))) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("give its path from `{}`", self.folder.display(from)),
        };
        Err(Diagnostic::new(code, format!("there is no file `{}`", self.folder.display(&path)), expected, hint)
            .at(&name.place))
    }

    fn bytes(&self, path: &str, name: &Named) -> Outcome<Arc<[u8]>> {
        self.folder.bytes(path).map_err(|error| error.or_at(&name.place))
    }

    pub(super) fn catalog(&self) -> &Catalog<'_> {
        self.load.catalog()
    }

    /// Whether a name is a GUID. In a pack, so is any that is no built-in and no file.
    fn is_guid(&self, name: &str) -> bool {
        is_guid(name) || has_suffix(split_asset(self.path).0, PACK) && !name.contains([':', '.'])
    }

    pub(super) fn texture(
        &self,
        from: &str,
        name: &Named,
        space: Option<ColorSpace>,
        premultiplied: Option<bool>,
    ) -> Outcome<Arc<Texture>> {
        let bytes =
            self.bytes(&self.required(from, name, Code::TextureInvalid, "a PNG, TGA, JPEG or EXR file")?, name)?;
        let key = format!("{} {space:?} {premultiplied:?}", self.folder.fingerprint_of(&bytes));
        self.load.caches.decoded.textures.get_or_make(key, || Texture::decode(&bytes, name, space, premultiplied))
    }

    pub(super) fn read_material(&self, path: &str) -> Checked<FoundMaterial> {
        let material = Material::parse(&self.folder.text(path)?)?;
        let texture = material
            .texture
            .as_ref()
            .map(|name| self.texture(path, name, material.color_space, material.premultiplied));
        let hook = material
            .hook
            .as_ref()
            .map(|name| self.folder.text(&self.required(path, name, Code::ModuleMissing, "a WGSL file")?));
        let mut mistakes = Mistakes::default();
        let texture = mistakes.keep(texture.transpose()).flatten();
        let hook = mistakes.keep(hook.transpose()).flatten();
        mistakes.finish(Some(FoundMaterial { texture, hook, material, with_shader: None }))
    }

    pub(super) fn mesh_from(&self, from: &str, name: &Named) -> Outcome<Arc<Mesh>> {
        if name.name.starts_with("builtin:") {
            return self.load.caches.decoded.meshes.get_or_make(name.name.clone(), || {
                shapes::builtin(&name.name).ok_or_else(|| {
                    let message = format!("there is no mesh `{}`", name.name);
                    Diagnostic::new(
                        Code::MeshMissing,
                        message,
                        "a built-in shape",
                        did_you_mean(&name.name, shapes::BUILTIN),
                    )
                    .at(&name.place)
                })
            });
        }
        let path = self.required(from, name, Code::MeshMissing, "a glTF, GLB or OBJ file")?;
        let bytes = self.bytes(&path, name)?;
        let decode = || Mesh::decode(&bytes, name, &|buffer| self.bytes(&self.folder.locate(&path, buffer), name));
        match has_suffix(&path, ".obj") {
            true => self.load.caches.decoded.meshes.get_or_make(self.folder.fingerprint_of(&bytes), decode),
            // A glTF depends on files that only decoding finds, and decoding it is mostly copying.
            false => decode().map(Arc::new),
        }
    }

    pub(super) fn grid_from(&self, from: &str, name: &Named) -> Outcome<Arc<Grid>> {
        if let Some(grid) = Grid::builtin(&name.name) {
            return Ok(Arc::new(grid));
        }
        let bytes = self.bytes(&self.required(from, name, Code::FieldAssetMissing, "a .fga or .vf file")?, name)?;
        self.load
            .caches
            .decoded
            .grids
            .get_or_make(self.folder.fingerprint_of(&bytes) + &name.name, || Grid::decode(&bytes, name))
    }

    fn shared_modules(&self) -> SharedModules {
        let mut modules =
            self.load.shared.get_or_init(|| shared_among(self.folder, self.folder.with_suffix(".wgsl"))).clone();
        // The search of the root does not reach an effect that lies outside it.
        if is_outside(self.path) {
            let siblings = self.folder.siblings(self.path);
            let unseen = siblings.iter().filter(|path| modules.iter().all(|(_, known)| known != *path));
            modules.extend(shared_among(self.folder, unseen.map(String::as_str)));
        }
        modules
    }
}

impl Modules for Assets<'_, '_> {
    fn shared_module(&self, name: &str) -> Outcome<Option<Arc<SourceFile>>> {
        let choose = |modules: SharedModules| {
            let candidates = modules.iter().filter(|(known, _)| known == name).map(|(_, path)| path.as_str());
            self.folder.choose(self.path, name, candidates.collect())
        };
        let found = match choose(self.shared_modules())? {
            None => choose(shared_among(self.folder, self.folder.own_tree(self.path).iter().map(String::as_str)))?,
            found => found,
        };
        found.map(|path| self.folder.text(&path)).transpose()
    }

    fn library_copy(&self, name: &'static str) -> Outcome<Option<Arc<SourceFile>>> {
        match (self.folder.library_copy(name)?, self.load.outer_folder) {
            (None, Some(outer)) => outer.library_copy(name),
            (own, _) => Ok(own),
        }
    }

    fn shared_module_names(&self) -> Vec<String> {
        self.shared_modules().into_iter().map(|(name, _)| name).collect()
    }
}

impl Resolver for Assets<'_, '_> {
    fn module(&self, Named { name, place }: &Named) -> Outcome<Arc<SourceFile>> {
        let Some(path) = self.folder.find(self.path, name, ".wgsl").map_err(|error| error.at(place))? else {
            let hint = self.nearest(name, ".wgsl").unwrap_or_else(|| format!("create `{name}` beside the effect"));
            let expected = "a .vfx.wgsl file beside the effect or under the project root";
            return Err(
                Diagnostic::new(Code::ModuleMissing, format!("there is no module `{name}`"), expected, hint).at(place)
            );
        };
        self.folder.text(&path).map_err(|error| error.or_at(place))
    }

    fn material(
        &self,
        named @ Named { name, place }: &Named,
        kind: RendererKind,
        remarks: &mut Vec<Diagnostic>,
    ) -> Checked<FoundMaterial> {
        let file = if has_suffix(name, ".json") { name.clone() } else { format!("{name}{MATERIAL}") };
        let hint = match name.as_str() {
            "builtin:soft" => return Ok(Material::builtin(true).into()),
            "builtin:flat" => return Ok(Material::builtin(false).into()),
            _ if name.starts_with("builtin:") => did_you_mean(name, ["builtin:soft", "builtin:flat"]),
            _ if is_guid(name) => return self.material_by_guid(named, kind, remarks),
            _ => match self.folder.find(self.path, &file, MATERIAL).map_err(|error| error.at(place))? {
                Some(path) => {
                    let located =
                        |errors: Vec<Diagnostic>| errors.into_iter().map(|error| error.or_at(place)).collect();
                    return self.read_material(&path).map_err(located);
                }
                None if self.is_guid(name) => return self.material_by_guid(named, kind, remarks),
                None => {
                    self.nearest(&file, MATERIAL).unwrap_or_else(|| format!("create `{file}`, or use `builtin:soft`"))
                }
            },
        };
        let message = format!("there is no material `{name}`, so the built-in look is drawn");
        remarks.push(
            Diagnostic::new(Code::MaterialMissing, message, "a built-in look or a material file", hint)
                .warning()
                .at(place),
        );
        Ok(Material::builtin(true).into())
    }

    fn random(&self) -> RandomStream {
        self.random
    }

    fn mesh(&self, name: &Named) -> Checked<Arc<Mesh>> {
        if self.is_guid(&name.name) { self.mesh_by_guid(name) } else { Ok(self.mesh_from(self.path, name)?) }
    }

    fn grid(&self, name: &Named) -> Checked<Arc<Grid>> {
        if self.is_guid(&name.name) { self.grid_by_guid(name) } else { Ok(self.grid_from(self.path, name)?) }
    }
}
