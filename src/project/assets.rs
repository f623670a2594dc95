//! Resolves the modules, materials, textures, meshes and vector fields that an effect refers to, on behalf of the
//! cook. Files are looked up next to the effect first, then anywhere under the project root.

use std::sync::Arc;

use super::{
    folder::Folder,
    forgeax::Catalog,
    load_context::{LoadContext, SharedModule},
    paths::{MATERIAL, PACK, file_name, has_suffix, is_outside, split_asset},
};
use crate::effect::{
    cook::{MaterialMap, ModuleResolver, ResolvedMaterial, Resolver, import_path},
    diagnostic::{Checked, Code, Diagnostic, ErrorList, Result, SourceFile, closest, did_you_mean},
    source::{
        ColorSpace, MapRole, Material, Mesh, Model, ModelDetail, RandomSettings, RendererKind, SpannedName, Texture,
        VectorGrid, builtin, is_guid, limits, shapes,
    },
};

/// Resolves the references of the effect at `path`.
pub struct Assets<'a, 'b> {
    pub load: &'a LoadContext<'b>,
    pub folder: &'a Folder,
    pub path: &'a str,
    pub random: RandomSettings,
}

/// Finds the files among `paths` that declare an import path.
fn find_shared_modules<'a>(folder: &Folder, paths: impl Iterator<Item = &'a str>) -> Vec<SharedModule> {
    // A module in the wrong encoding is found too, so that importing it reports the encoding error.
    let import_path_of = |path: &str| {
        let text = String::from_utf8_lossy(&folder.peek(path, limits::TEXT_BYTES).ok()?).replace('\0', "");
        import_path(&SourceFile::new(path, &text).text)
    };
    paths
        .filter(|path| has_suffix(path, ".wgsl"))
        .filter_map(|path| Some(SharedModule { import_path: import_path_of(path)?, path: path.to_owned() }))
        .collect()
}

impl Assets<'_, '_> {
    /// Suggests the file name with this suffix that is most similar to a misspelled `name`.
    fn suggest_file(&self, name: &str, suffix: &str) -> Option<String> {
        closest(name, self.folder.with_suffix(suffix).map(file_name))
            .map(|nearest| format!("did you mean `{nearest}`?"))
    }

    /// Resolves `name`, which is written in the file `from`, to the path of an existing file, or fails with `code`.
    pub(super) fn require_file(&self, from: &str, name: &SpannedName, code: Code, expected: &str) -> Result<String> {
        let path = self.folder.resolve_path(from, &name.name);
        if self.folder.exists(&path) {
            return Ok(path);
        }
        let siblings = self.folder.siblings(&path);
        let hint = match closest(file_name(&path), siblings.iter().map(|sibling| file_name(sibling))) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("give its path from `{}`", self.folder.display(from)),
        };
        Err(Diagnostic::new(code, format!("there is no file `{}`", self.folder.display(&path)), expected, hint)
            .at(&name.span))
    }

    /// Reads an asset. An error that has no location points at the reference `name`.
    pub(super) fn bytes(&self, path: &str, name: &SpannedName) -> Result<Arc<[u8]>> {
        self.folder.bytes(path).map_err(|error| error.or_at(&name.span))
    }

    pub(super) fn catalog(&self) -> &Catalog<'_> {
        self.load.catalog()
    }

    /// Whether `name` is to be looked up as a GUID. Inside a pack, every name that is neither a built-in nor a file
    /// name is treated as one.
    fn is_guid(&self, name: &str) -> bool {
        is_guid(name) || has_suffix(split_asset(self.path).0, PACK) && !name.contains([':', '.'])
    }

    /// Loads a built-in image, or the file that `name` refers to, relative to the file `from`.
    pub(super) fn texture(
        &self,
        from: &str,
        name: &SpannedName,
        color_space: Option<ColorSpace>,
        premultiplied: Option<bool>,
    ) -> Result<Arc<Texture>> {
        let find_file = || self.require_file(from, name, Code::TextureInvalid, Texture::EXPECTED_FILE);
        let bytes = self.bytes(&builtin::image_path(name)?.map_or_else(find_file, Ok)?, name)?;
        self.decode_texture(&bytes, name, color_space, premultiplied)
    }

    /// Decodes an image, unless a texture of the same content and settings is still in use.
    pub(super) fn decode_texture(
        &self,
        bytes: &Arc<[u8]>,
        name: &SpannedName,
        color_space: Option<ColorSpace>,
        premultiplied: Option<bool>,
    ) -> Result<Arc<Texture>> {
        let key = format!("{} {color_space:?} {premultiplied:?}", self.folder.fingerprint_of(bytes));
        self.load.caches.assets.textures.get_or_create(key, || Texture::decode(bytes, name, color_space, premultiplied))
    }

    /// Loads a material file together with its images and its fragment hook.
    pub(super) fn read_material(&self, path: &str) -> Checked<ResolvedMaterial> {
        let mut material = Material::parse(&self.folder.text(path)?)?;
        let first_image = material.texture.as_ref().or(material.looks.six_way.as_ref().map(|maps| &maps.a));
        material.sheet = material.sheet.or_else(|| builtin::image(&first_image?.name)?.sheet);
        let map_files = material.looks.map_files();
        if let Some((_, last)) = map_files.last() {
            limits::MATERIAL_MAPS.check(map_files.len(), &last.span)?;
        }
        let texture = material
            .texture
            .as_ref()
            .map(|name| self.texture(path, name, material.color_space, material.premultiplied));
        let hook = material
            .hook
            .as_ref()
            .map(|name| self.folder.text(&self.require_file(path, name, Code::ModuleMissing, "a WGSL file")?));
        let mut mistakes = ErrorList::default();
        let texture = mistakes.ok_or_record(texture.transpose()).flatten();
        let hook = mistakes.ok_or_record(hook.transpose()).flatten();
        let maps = map_files.into_iter().filter_map(|(role, file)| mistakes.ok_or_record(self.map(path, role, file)));
        let maps = maps.collect();
        mistakes.finish(Some(ResolvedMaterial { texture, maps, hook, material, custom_shader: None }))
    }

    /// Loads one of a material's further images, as data or as colours.
    fn map(&self, from: &str, role: MapRole, file: &SpannedName) -> Result<MaterialMap> {
        let color_space = (!role.holds_color()).then_some(ColorSpace::Linear);
        let texture = self.texture(from, file, color_space, role.has_independent_channels().then_some(true))?;
        Ok(MaterialMap { role, file: file.clone(), texture })
    }

    /// Loads a built-in mesh, or the mesh file that `name` refers to, relative to the file `from`.
    pub(super) fn load_mesh(&self, from: &str, name: &SpannedName, detail: ModelDetail) -> Result<Arc<Mesh>> {
        if let Some(primitive) = shapes::builtin(&name.name) {
            return self.load.caches.assets.meshes.get_or_create(name.name.clone(), || Ok(primitive));
        }
        let model = match builtin::mesh_path(name)? {
            // A model's reader goes by the suffix of its name.
            Some(path) => self.load_model(&path, &SpannedName { name: path.clone(), ..name.clone() }, detail)?,
            None => {
                self.load_model(&self.require_file(from, name, Code::MeshMissing, Model::EXPECTED_FILE)?, name, detail)?
            }
        };
        self.load.caches.assets.meshes.get_or_create(model.fingerprint.clone(), || Mesh::from_model(model, name))
    }

    /// Loads a built-in vector field, or the file that `name` refers to, relative to the file `from`.
    pub(super) fn load_grid(&self, from: &str, name: &SpannedName) -> Result<Arc<VectorGrid>> {
        if let Some(grid) = VectorGrid::builtin(&name.name) {
            return Ok(Arc::new(grid));
        }
        let bytes = self.bytes(&self.require_file(from, name, Code::FieldAssetMissing, "a .fga or .vf file")?, name)?;
        self.load
            .caches
            .assets
            .grids
            .get_or_create(self.folder.fingerprint_of(&bytes) + &name.name, || VectorGrid::decode(&bytes, name))
    }

    /// Lists the modules that the effect can import.
    fn shared_modules(&self) -> Vec<SharedModule> {
        let mut modules = self
            .load
            .shared_modules
            .get_or_init(|| find_shared_modules(self.folder, self.folder.with_suffix(".wgsl")))
            .clone();
        // The search of the root does not cover the folder of an effect that is outside the root.
        if is_outside(self.path) {
            let siblings = self.folder.siblings(self.path);
            let unlisted = siblings.iter().filter(|path| modules.iter().all(|module| module.path != **path));
            modules.extend(find_shared_modules(self.folder, unlisted.map(String::as_str)));
        }
        modules
    }
}

impl ModuleResolver for Assets<'_, '_> {
    fn shared_module(&self, name: &str) -> Result<Option<Arc<SourceFile>>> {
        let choose = |modules: Vec<SharedModule>| {
            let candidates =
                modules.iter().filter(|module| module.import_path == name).map(|module| module.path.as_str());
            self.folder.choose_candidate(self.path, name, candidates.collect())
        };
        let found = match choose(self.shared_modules())? {
            None => choose(find_shared_modules(
                self.folder,
                self.folder.external_tree(self.path).iter().map(String::as_str),
            ))?,
            found => found,
        };
        found.map(|path| self.folder.text(&path)).transpose()
    }

    fn library_copy(&self, name: &'static str) -> Result<Option<Arc<SourceFile>>> {
        match (self.folder.library_copy(name)?, self.load.outer_folder) {
            (None, Some(outer)) => outer.library_copy(name),
            (copy, _) => Ok(copy),
        }
    }

    fn shared_module_names(&self) -> Vec<String> {
        self.shared_modules().into_iter().map(|module| module.import_path).collect()
    }
}

impl Resolver for Assets<'_, '_> {
    fn module(&self, SpannedName { name, span }: &SpannedName) -> Result<Arc<SourceFile>> {
        let Some(path) = self.folder.find(self.path, name, ".wgsl").map_err(|error| error.at(span))? else {
            let hint = self.suggest_file(name, ".wgsl").unwrap_or_else(|| format!("create `{name}` beside the effect"));
            let expected = "a .vfx.wgsl file beside the effect or under the project root";
            return Err(
                Diagnostic::new(Code::ModuleMissing, format!("there is no module `{name}`"), expected, hint).at(span)
            );
        };
        self.folder.text(&path).map_err(|error| error.or_at(span))
    }

    fn material(
        &self,
        named @ SpannedName { name, span }: &SpannedName,
        kind: RendererKind,
        warnings: &mut Vec<Diagnostic>,
    ) -> Checked<ResolvedMaterial> {
        let file = if has_suffix(name, ".json") { name.clone() } else { format!("{name}{MATERIAL}") };
        let hint = match name.as_str() {
            "builtin:soft" => return Ok(Material::builtin(true).into()),
            "builtin:flat" => return Ok(Material::builtin(false).into()),
            _ if name.starts_with("builtin:") => did_you_mean(name, ["builtin:soft", "builtin:flat"]),
            _ if is_guid(name) => return self.material_by_guid(named, kind, warnings),
            _ => match self.folder.find(self.path, &file, MATERIAL).map_err(|error| error.at(span))? {
                Some(path) => {
                    let add_span =
                        |errors: Vec<Diagnostic>| errors.into_iter().map(|error| error.or_at(span)).collect();
                    return self.read_material(&path).map_err(add_span);
                }
                None if self.is_guid(name) => return self.material_by_guid(named, kind, warnings),
                None => self
                    .suggest_file(&file, MATERIAL)
                    .unwrap_or_else(|| format!("create `{file}`, or use `builtin:soft`")),
            },
        };
        let message = format!("there is no material `{name}`, so the built-in look is drawn");
        warnings.push(
            Diagnostic::new(Code::MaterialMissing, message, "a built-in look or a material file", hint)
                .warning()
                .at(span),
        );
        Ok(Material::builtin(true).into())
    }

    fn random(&self) -> RandomSettings {
        self.random
    }

    fn mesh(&self, name: &SpannedName, detail: ModelDetail) -> Checked<Arc<Mesh>> {
        if self.is_guid(&name.name) {
            self.mesh_by_guid(name, detail)
        } else {
            Ok(self.load_mesh(self.path, name, detail)?)
        }
    }

    fn player_mesh(&self) -> Option<Arc<Mesh>> {
        self.load.player_mesh.clone()
    }

    fn grid(&self, name: &SpannedName) -> Checked<Arc<VectorGrid>> {
        if self.is_guid(&name.name) { self.grid_by_guid(name) } else { Ok(self.load_grid(self.path, name)?) }
    }
}
