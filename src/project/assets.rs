//! Looks up what an effect names: beside it first, then anywhere under the root.

use std::sync::{Arc, OnceLock};

use super::{
    folder::Folder,
    paths::{beside, file_name, has_suffix},
};
use crate::{
    cook::{Cache, Dial, FoundMaterial, Resolver, fingerprint, import_path},
    diagnostic::{Code, Diagnostic, Outcome, SourceFile, closest, did_you_mean},
    source::{Grid, Material, Mesh, Named, Texture, limits, shapes},
};

const MATERIAL: &str = ".material.json";

/// Decoded files, by their content, so that a reload decodes only what has changed.
#[derive(Default)]
pub struct Decoded {
    textures: Cache<Texture>,
    meshes: Cache<Mesh>,
    grids: Cache<Grid>,
}

/// The import path and the file of each shared module.
pub type SharedModules = Vec<(String, String)>;

/// Resolves names for the effect at `path`.
pub struct Assets<'a> {
    pub folder: &'a Folder,
    pub path: &'a str,
    pub decoded: &'a Decoded,
    /// Those under the root, found when first needed.
    pub shared: &'a OnceLock<SharedModules>,
}

fn shared_among<'a>(folder: &Folder, paths: impl Iterator<Item = &'a str>) -> SharedModules {
    let name = |path: &str| import_path(&folder.decode(path, &folder.peek(path, limits::TEXT_BYTES).ok()?).ok()?.text);
    paths.filter_map(|path| Some((name(path)?, path.to_owned()))).collect()
}

impl Assets<'_> {
    fn nearest(&self, name: &str, suffix: &str) -> Option<String> {
        closest(name, self.folder.with_suffix(suffix).map(file_name))
            .map(|nearest| format!("did you mean `{nearest}`?"))
    }

    /// The path of an asset that `name`, written in the file at `from`, must lead to.
    fn required(&self, from: &str, name: &Named, code: Code, expected: &str) -> Outcome<String> {
        let path = beside(from, &name.name);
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

    fn read_material(&self, path: &str) -> Outcome<FoundMaterial> {
        let material = Material::parse(&self.folder.text(path)?)?;
        let texture = material.texture.as_ref().map(|name| {
            let bytes =
                self.bytes(&self.required(path, name, Code::TextureInvalid, "a PNG, TGA, JPEG or EXR file")?, name)?;
            let key =
                fingerprint([&bytes[..], format!("{:?}", (material.color_space, material.premultiplied)).as_bytes()]);
            self.decoded
                .textures
                .get_or_make(key, || Texture::decode(&bytes, name, material.color_space, material.premultiplied))
        });
        let hook = material
            .hook
            .as_ref()
            .map(|name| self.folder.text(&self.required(path, name, Code::ModuleMissing, "a WGSL file")?));
        Ok(FoundMaterial { texture: texture.transpose()?, hook: hook.transpose()?, material })
    }

    fn shared_modules(&self) -> SharedModules {
        let mut modules =
            self.shared.get_or_init(|| shared_among(self.folder, self.folder.with_suffix(".wgsl"))).clone();
        // The search of the root does not reach an effect that lies outside it.
        if self.path.starts_with("../") || std::path::Path::new(self.path).is_absolute() {
            let siblings = self.folder.siblings(self.path);
            let unseen = siblings
                .iter()
                .filter(|path| has_suffix(path, ".wgsl") && modules.iter().all(|(_, known)| known != *path));
            modules.extend(shared_among(self.folder, unseen.map(String::as_str)));
        }
        modules
    }
}

impl Resolver for Assets<'_> {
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

    fn shared_module(&self, name: &str) -> Outcome<Option<Arc<SourceFile>>> {
        let modules = self.shared_modules();
        let candidates = modules.iter().filter(|(known, _)| known == name).map(|(_, path)| path.as_str());
        self.folder.choose(self.path, name, candidates.collect())?.map(|path| self.folder.text(&path)).transpose()
    }

    fn shared_module_names(&self) -> Vec<String> {
        self.shared_modules().into_iter().map(|(name, _)| name).collect()
    }

    fn material(&self, Named { name, place }: &Named, remarks: &mut Vec<Diagnostic>) -> Outcome<FoundMaterial> {
        let file = if has_suffix(name, ".json") { name.clone() } else { format!("{name}{MATERIAL}") };
        let hint = match name.as_str() {
            "builtin:soft" => return Ok(Material::builtin(true).into()),
            "builtin:flat" => return Ok(Material::builtin(false).into()),
            _ if name.starts_with("builtin:") => did_you_mean(name, ["builtin:soft", "builtin:flat"]),
            _ => match self.folder.find(self.path, &file, MATERIAL).map_err(|error| error.at(place))? {
                Some(path) => return self.read_material(&path).map_err(|error| error.or_at(place)),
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

    fn mesh(&self, name: &Named) -> Outcome<Arc<Mesh>> {
        if name.name.starts_with("builtin:") {
            return self.decoded.meshes.get_or_make(name.name.clone(), || {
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
        let path = self.required(self.path, name, Code::MeshMissing, "a glTF, GLB or OBJ file")?;
        let bytes = self.bytes(&path, name)?;
        let decode = || Mesh::decode(&bytes, name, &|buffer| self.bytes(&beside(&path, buffer), name));
        match has_suffix(&path, ".obj") {
            true => self.decoded.meshes.get_or_make(fingerprint([&bytes]), decode),
            // A glTF depends on files that only decoding finds, and decoding it is mostly copying.
            false => decode().map(Arc::new),
        }
    }

    fn dial(&self) -> Option<&Dial> {
        self.folder.drafts().dial.as_deref()
    }

    fn grid(&self, name: &Named) -> Outcome<Arc<Grid>> {
        let bytes =
            self.bytes(&self.required(self.path, name, Code::FieldAssetMissing, "a .fga or .vf file")?, name)?;
        self.decoded.grids.get_or_make(fingerprint([&bytes[..], name.name.as_bytes()]), || Grid::decode(&bytes, name))
    }
}
