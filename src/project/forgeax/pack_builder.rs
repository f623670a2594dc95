//! Builds the assets of an exported ForgeaX pack, by converting materials, textures, meshes and vector fields.

use std::fmt::Write;

use glam::Vec4;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::stock;
use crate::{
    effect::{
        cook::{CookedRenderer, fingerprint},
        diagnostic::{Code, Diagnostic, Span, push_once},
        source::{
            Blend, Camera, ImageImport, Renderer, RendererKind, Shape, SpannedName, Texture, TextureSheet, VectorGrid,
            WidthUnits, derive_guid, encode_png, is_guid, srgb_from_linear, writer::number,
        },
    },
    project::{Files, free_name, paths::stem},
};

/// Collects the assets, side files and warnings of a pack during an export.
pub struct PackBuilder {
    /// The prefix of the name of every exported file.
    pub stem: String,
    /// The pack's package id, from which the GUIDs of its assets are derived.
    pub package: Uuid,
    pub assets: Map<String, Value>,
    /// The files to write next to the pack.
    pub files: Files,
    /// The file name of each exported vector field, keyed by its GUID.
    pub fields: Map<String, Value>,
    /// Warnings about features that the pack cannot represent.
    pub warnings: Vec<Diagnostic>,
}

fn numbers(values: &[f32]) -> Value {
    values.iter().copied().map(number).collect()
}

/// Returns a short hash of `content` for use in a file name.
fn short_hash(content: &[u8]) -> String {
    fingerprint([content])["sha256:".len()..][..8].to_owned()
}

impl PackBuilder {
    /// Records a warning that a feature cannot be exported faithfully.
    pub fn warn_not_portable(&mut self, span: &Span, message: String, hint: &str) {
        let warning = Diagnostic::new(Code::NotPortable, message, "what ForgeaX can do", hint).warning().at(span);
        push_once(&mut self.warnings, warning);
    }

    /// Adds an asset, unless an identical one was already added, and returns its GUID.
    pub fn add(&mut self, kind: &str, name: &str, payload: Value) -> String {
        let entry = json!({ "kind": kind, "payload": payload });
        let key =
            free_name(&format!("{kind}/{name}"), |key| self.assets.get(key).is_some_and(|existing| *existing != entry));
        self.assets.insert(key.clone(), entry);
        derive_guid(&self.package, &key)
    }

    /// Exports a texture as a straight-alpha sRGB PNG with an import sidecar, and returns its GUID.
    fn add_texture(&mut self, texture: &Texture, repeats: bool) -> String {
        let texels = texture.texels().flat_map(|texel| {
            (texel.truncate() / texel.w.max(1e-6))
                .map(srgb_from_linear)
                .extend(texel.w)
                .to_array()
                .map(|channel| (channel * 255.0).round() as u8)
        });
        let image = image::RgbaImage::from_vec(texture.size.x, texture.size.y, texels.collect())
            .expect("a texture has all its texels");
        let png = encode_png(image);
        let name = format!("{}-{}.png", self.stem, short_hash(&png));
        let guid = derive_guid(&self.package, &name);
        let settings = json!({ "colorSpace": "srgb", "mipmap": true, "addressMode": if repeats { "repeat" } else { "clamp-to-edge" }, "filterMode": "linear" });
        let sidecar = json!({ "kind": "external-asset-package", "importer": "image", "source": name, "importSettings": settings, "subAssets": [{ "guid": guid, "kind": "texture" }] });
        self.files.insert(format!("{name}{}", ImageImport::SUFFIX), format!("{sidecar:#}\n").into_bytes().into());
        self.files.insert(name, png.into());
        guid
    }

    /// Exports a renderer's material, warns about the settings that ForgeaX lacks, and returns its GUID.
    fn add_material(&mut self, renderer: &Renderer, cooked: &CookedRenderer) -> String {
        let material = &cooked.material;
        let kind = renderer.kind();
        let name = renderer
            .material
            .as_ref()
            .map_or("soft".into(), |SpannedName { name, .. }| stem(name.rsplit([':', '\\']).next().unwrap_or(name)));
        let unsupported_on_this_kind = [
            ("falloff: false", !material.falloff && kind != RendererKind::Mesh),
            ("texture", material.texture.is_some() && kind.is_strip()),
            ("tint", material.tint != Vec4::ONE && kind.is_strip()),
            (
                "blend",
                cooked.blend != Blend::Alpha && kind.is_strip()
                    || kind == RendererKind::Mesh && cooked.uses_alpha_test(),
            ),
        ];
        let unsupported_on_this_kind =
            unsupported_on_this_kind.into_iter().filter(|(_, is_used)| *is_used).map(|(key, _)| key);
        let unsupported = material.keys_lost_in_packs().into_iter().chain(unsupported_on_this_kind);
        let unsupported: Vec<_> = unsupported.map(|key| format!("`{key}`")).collect();
        if !unsupported.is_empty() {
            let message = format!(
                "ForgeaX's built-in {kind} has nothing for {} of the material `{name}`",
                unsupported.join(", ")
            );
            self.warn_not_portable(
                &renderer.span,
                message,
                &format!("give the material a `particle-{kind}` shader there"),
            );
        }
        let encode_color =
            |color: glam::Vec3| if kind == RendererKind::Mesh { color.map(srgb_from_linear) } else { color };
        let strength = material.emissive.max_element();
        let mut values = json!({
            "baseColor": numbers(&encode_color(material.tint.truncate()).extend(material.tint.w).to_array()),
            "emissive": numbers(&encode_color(material.emissive / strength.max(1e-6)).to_array()),
            "emissiveIntensity": number(strength),
            "metallic": number(material.metallic),
            "roughness": number(material.roughness),
        });
        if let Some(texture) = &cooked.texture
            && !kind.is_strip()
        {
            values["baseColorTexture"] =
                self.add_texture(texture, material.sampler.address.contains(&wgpu::AddressMode::Repeat)).into();
        }
        let mut pass = json!({ "name": "Forward", "program": { "module": "forgeax::default-unlit" } });
        if kind == RendererKind::Mesh && cooked.blend != Blend::OpaqueCutout {
            let factors = |target| json!({ "srcFactor": "one", "dstFactor": target, "operation": "add" });
            let color = factors(if cooked.blend == Blend::Additive { "one" } else { "one-minus-src-alpha" });
            pass["renderState"] = json!({ "depthWriteEnabled": false, "blend": { "color": color, "alpha": factors("one-minus-src-alpha") } });
        }
        let inputs = cooked.inputs.iter().enumerate().filter_map(|(lane, column)| {
            let (name, width) = column.as_ref().map(|column| (&column.name, column.ty.width()))?;
            let ty = if width == 1 { "f32".to_owned() } else { format!("vec{width}<f32>") };
            Some(json!({ "name": name, "type": ty, "visibility": "vertex-fragment", "lane": lane }))
        });
        let mut payload = json!({ "passes": [pass], "values": values });
        let inputs: Vec<_> = inputs.collect();
        if !inputs.is_empty() {
            payload["particleInputs"] = inputs.into();
        }
        self.add("material", &name, payload)
    }

    /// Rewrites a renderer's JSON so that it refers to its assets by GUID and stays within ForgeaX's limits.
    pub fn convert_renderer(&mut self, authored: &mut Value, renderer: &Renderer, cooked: &CookedRenderer) {
        let mesh = if let Shape::Mesh { mesh, .. } = &renderer.shape { mesh.as_ref() } else { None };
        for SpannedName { name, span } in
            renderer.material.iter().chain(mesh).filter(|reference| {
                is_guid(&reference.name) && stock::builtin_of(&reference.name.to_lowercase()).is_none()
            })
        {
            self.warn_not_portable(
                span,
                format!("the asset `{name}` is not copied"),
                "keep the pack that has it under the same root",
            );
        }
        if !renderer.material.as_ref().is_some_and(|reference| is_guid(&reference.name)) {
            authored["material"] = self.add_material(renderer, cooked).into();
        }
        if let (Shape::Mesh { mesh: Some(SpannedName { name, .. }), submesh, .. }, Some(mesh)) =
            (&renderer.shape, &cooked.authored_mesh)
            && !is_guid(name)
        {
            let stock = stock::mesh_guid(name).map(str::to_owned);
            authored["mesh"] = stock
                .unwrap_or_else(|| {
                    self.add("mesh", &stem(&name.replace(['\\', ':'], "/")), mesh.to_payload(submesh.is_none()))
                })
                .into();
            if mesh.vertices.iter().any(|vertex| vertex.color != [1.0; 4]) {
                self.warn_not_portable(
                    &renderer.span,
                    format!("a pack has no place for the vertex colours of `{name}`"),
                    "paint them into a texture",
                );
            }
        }
        // ForgeaX reads a texture sheet only from the renderer, so a material's sheet is moved there.
        if let Some(TextureSheet { columns, rows, frame_count, frame_rate }) = cooked.sheet(renderer)
            && authored.get("textureSheet").is_none()
        {
            authored["textureSheet"] =
                json!({ "columns": columns, "rows": rows, "frameRate": number(frame_rate), "frameCount": frame_count });
        }
        if renderer.kind().is_strip()
            && cooked.material.pack_values.is_none()
            && cooked.material.width_units == WidthUnits::World
        {
            let camera = Camera::default();
            authored["width"] =
                number(renderer.width / (camera.position.distance(camera.target) * camera.tan_half_fov()));
            let message =
                "a strip's width is in NDC in ForgeaX, so `width` is now as it looked from 6 units away".to_owned();
            self.warn_not_portable(
                &renderer.span,
                message,
                "adjust it for your camera, and any field that feeds `width`",
            );
        }
        if renderer.capacity.is_some_and(|capacity| capacity > 65_536) {
            authored["capacity"] = 65_536.into();
            self.warn_not_portable(
                &renderer.span,
                "a renderer's `capacity` was lowered to ForgeaX's 65,536".to_owned(),
                "spawn fewer particles",
            );
        }
    }

    /// Exports a vector field as an `.fga` file, with which the pack still plays in Emberscope, and returns its
    /// GUID.
    pub fn add_vector_field(&mut self, name: &SpannedName, grid: &VectorGrid) -> String {
        let mut text = format!("{},{},{},\n-1,-1,-1,\n1,1,1,\n", grid.size.x, grid.size.y, grid.size.z);
        grid.vectors.iter().for_each(|vector| _ = writeln!(text, "{},{},{},", vector.x, vector.y, vector.z));
        let file = format!("{}-{}.fga", self.stem, short_hash(text.as_bytes()));
        let guid = derive_guid(&self.package, &file);
        let hint = format!("make a texture with the GUID {guid} in a .pack.ts, from the numbers in `{file}`");
        self.warn_not_portable(
            &name.span,
            format!("ForgeaX takes the vector field `{}` only from a build script", name.name),
            &hint,
        );
        self.fields.insert(guid.clone(), file.clone().into());
        self.files.insert(file, text.into_bytes().into());
        guid
    }
}
