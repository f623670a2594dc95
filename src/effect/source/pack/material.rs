//! A pack's materials, and what each kind of renderer takes from one.

use glam::{Vec3, Vec4};

use super::{PackAsset, RenderState, is_guid};
use crate::{
    diagnostic::{Checked, Code, Outcome, Place},
    source::{
        Blend, Material, ParticleInput, RendererKind,
        json::{ANY, Named, Node},
        linear_from_srgb,
    },
};

/// The values that the built-in looks read, and their defaults.
const STANDARD: [(&str, &[f32]); 7] = [
    ("baseColor", &[1.0; 4]),
    ("emissive", &[0.0; 3]),
    ("emissiveIntensity", &[0.0]),
    ("metallic", &[0.0]),
    ("roughness", &[0.5]),
    ("clearcoat", &[0.0]),
    ("clearcoatRoughness", &[0.5]),
];
/// A texture whose name starts with one of these is the colour of a built-in look.
const COLOR_TEXTURES: [&str; 6] = ["basecolor", "albedo", "diffuse", "sprite", "maintex", "texture"];

#[derive(Clone, Debug)]
pub enum MaterialValue {
    Numbers(Vec<f32>),
    Texture { texture: Named, sampler: Option<Named> },
}

/// An entry of `parameters`.
#[derive(Clone, Debug)]
struct Parameter {
    name: String,
    ty: String,
    is_srgb: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Pass {
    name: String,
    /// The import path of its shader.
    pub module: Option<Named>,
    pub vertex: String,
    pub fragment: String,
    pub state: Option<RenderState>,
}

/// The default is what ForgeaX draws where it finds no material.
#[derive(Clone, Debug, Default)]
pub struct PackMaterial {
    origin: Option<(Place, String)>,
    passes: Vec<Pass>,
    /// As authored.
    pub values: Vec<(String, MaterialValue)>,
    parameters: Vec<Parameter>,
    /// Each of the `staticSwitches`, and whether it is on.
    pub switches: Vec<(String, bool)>,
    inputs: Option<Vec<ParticleInput>>,
}

fn read_value(node: &Node<'_>) -> Option<MaterialValue> {
    let number = |node: &Node<'_>| node.float().or_else(|_| node.boolean().map(f32::from));
    if let Ok(numbers) = number(node).map(|number| vec![number]).or_else(|_| node.each(number)) {
        return Some(MaterialValue::Numbers(numbers));
    }
    let texture =
        Named::read(&node.get("texture")).ok().or_else(|| Named::read(node).ok().filter(|own| is_guid(&own.name)))?;
    Some(MaterialValue::Texture { texture, sampler: Named::read(&node.get("sampler")).ok() })
}

fn read_pass(node: &Node<'_>) -> Outcome<Pass> {
    let program = node.object()?.get("program");
    let entry = |key, default: &str| program.get(key).name().unwrap_or(default).to_owned();
    Ok(Pass {
        name: node.get("name").name().unwrap_or_default().to_owned(),
        module: Named::read(&program.get("module")).ok(),
        vertex: entry("vertexEntry", "vs_main"),
        fragment: entry("fragmentEntry", "fs_main"),
        state: node.get("renderState").optional(RenderState::read)?,
    })
}

/// They are written as an object of flags, or as a list of names or of objects with a `name`.
fn read_switches(node: &Node<'_>) -> Vec<(String, bool)> {
    let is_on = |node: &Node<'_>| matches!(read_value(node), Some(MaterialValue::Numbers(own)) if own != [0.0]);
    let flags = node.members().unwrap_or_default().into_iter().map(|(name, flag)| (name, is_on(&flag)));
    let listed = node.items(ANY).unwrap_or_default().into_iter().filter_map(|item| {
        let described =
            || Some((item.get("name").name().ok()?, is_on(&item.get("value")) || is_on(&item.get("default"))));
        item.name().ok().map(|name| (name, true)).or_else(described)
    });
    flags.chain(listed).map(|(name, is_on)| (name.to_owned(), is_on)).collect()
}

impl PackMaterial {
    pub fn from_pack(asset: &PackAsset) -> Checked<Self> {
        asset.read_payload(Code::MaterialInvalid, |root| {
            let (mut values, mut parameters) = (Vec::new(), Vec::new());
            let authored = root.open()?.get("values");
            for (name, node) in authored.present().and_then(Node::open).into_iter().flat_map(Node::entries) {
                let value = read_value(&node);
                let standard = STANDARD.iter().find(|(known, _)| *known == name).filter(|_| !node.is_null());
                if let Some((_, default)) = standard.filter(|_| !matches!(value, Some(MaterialValue::Numbers(_)))) {
                    node.report::<()>(Err(node.unexpected(&format!("numbers, such as {default:?}"))));
                }
                values.extend(value.map(|value| (name.to_owned(), value)));
            }
            if let Some(list) = root.get("parameters").present() {
                list.read_list(ANY, |node| {
                    let (name, ty) = (node.get("name").read(Node::name), node.get("type").read(Node::name));
                    let name = name?.to_owned();
                    let default =
                        read_value(&node.get("default")).filter(|_| values.iter().all(|(known, _)| *known != name));
                    values.extend(default.map(|value| (name.clone(), value)));
                    let is_srgb = node.get("colorSpace").name().ok().map(|space| space == "srgb");
                    parameters.push(Parameter { name, ty: ty?.to_lowercase(), is_srgb });
                    Some(())
                });
            }
            let passes = root.get("passes").present().and_then(|list| list.read_list(ANY, |pass| pass.read(read_pass)));
            let inputs =
                root.get("particleInputs").present().and_then(|list| ParticleInput::list(&["visibility"]).read(list));
            Some(Self {
                origin: Some((root.place.clone(), asset.pointer.clone())),
                passes: passes.unwrap_or_default(),
                values,
                parameters,
                switches: read_switches(&root.get("staticSwitches")),
                inputs: Some(inputs.unwrap_or_default()),
            })
        })
    }

    /// The pass whose shader replaces the built-in look.
    pub fn own_pass(&self, kind: RendererKind) -> Option<&Pass> {
        self.passes.iter().find(|pass| pass.name == format!("particle-{kind}"))
    }

    /// A value as authored, filled up with its default if it has one.
    fn raw(&self, name: &str) -> Vec<f32> {
        let mut numbers = match self.values.iter().find(|(known, _)| known == name) {
            Some((_, MaterialValue::Numbers(numbers))) => numbers.clone(),
            _ => Vec::new(),
        };
        let default = STANDARD.iter().find(|(known, _)| *known == name).map_or(&[][..], |(_, default)| default);
        numbers.extend(default.iter().skip(numbers.len()));
        numbers
    }

    /// A value in linear light. Without a `colorSpace`, a `color` is sRGB, and so is any other if `is_color`.
    pub fn linear(&self, name: &str, is_color: bool) -> Vec<f32> {
        let parameter = self.parameters.iter().find(|own| own.name == name);
        let is_srgb = parameter.and_then(|own| own.is_srgb.or((own.ty == "color").then_some(true))).unwrap_or(is_color);
        let mut numbers = self.raw(name);
        if is_srgb {
            numbers.iter_mut().take(3).for_each(|channel| *channel = linear_from_srgb(*channel));
        }
        if numbers.len() == 3 && parameter.is_some_and(|own| own.ty == "color") {
            numbers.push(1.0);
        }
        numbers
    }

    /// The WGSL type of each name that a shader can read; `None` is a texture.
    pub fn types(&self) -> Vec<(&str, Option<String>)> {
        let of_width = |width: usize| if width < 2 { "f32".to_owned() } else { format!("vec{}<f32>", width.min(4)) };
        let declared =
            self.parameters.iter().filter(|own| own.ty != "sampler").map(|Parameter { name, ty, .. }| {
                let width = ty.chars().find_map(|letter| letter.to_digit(5)).filter(|_| !ty.ends_with("32"));
                let ty = match &**ty {
                    _ if ty.starts_with("texture") => None,
                    "color" => Some(of_width(4)),
                    "i32" | "int" => Some("i32".to_owned()),
                    "u32" | "uint" | "bool" => Some("u32".to_owned()),
                    _ => Some(of_width(width.unwrap_or(1) as usize)),
                };
                (&**name, ty)
            });
        let others = self.values.iter().filter(|(name, _)| self.parameters.iter().all(|own| own.name != *name));
        let others = others.map(|(name, value)| {
            (&**name, matches!(value, MaterialValue::Numbers(_)).then(|| of_width(self.raw(name).len())))
        });
        declared.chain(others).collect()
    }

    /// The name of the texture that the built-in look samples. Strips read no values.
    pub fn color_texture(&self, kind: RendererKind) -> Option<&str> {
        let textures = self.values.iter().filter(|(_, value)| matches!(value, MaterialValue::Texture { .. }));
        let is_color = |name: &&str| COLOR_TEXTURES.iter().any(|start| name.to_lowercase().starts_with(start));
        textures.map(|(name, _)| &**name).find(is_color).filter(|_| !kind.is_strip())
    }

    /// The built-in look.
    pub fn look(&self, kind: RendererKind) -> Material {
        let scalar = |name| self.raw(name)[0];
        let (base, emissive) = (Vec4::from_slice(&self.raw("baseColor")), Vec3::from_slice(&self.raw("emissive")));
        let surface = Vec4::from(["metallic", "roughness", "clearcoat", "clearcoatRoughness"].map(scalar));
        let (place, pointer) = self.origin.clone().unzip();
        let plain = Material {
            place,
            pointer: pointer.unwrap_or_default(),
            pack_values: Some([base, emissive.extend(scalar("emissiveIntensity")), surface]),
            particle_inputs: self.inputs.clone(),
            ..Material::builtin(true)
        };
        match kind {
            RendererKind::Billboard => Material { tint: base, ..plain },
            RendererKind::Ribbon => Material { tint: Vec4::new(0.2, 0.7, 1.0, 1.0), ..plain },
            RendererKind::Trail | RendererKind::Beam => plain,
            RendererKind::Mesh => {
                let state = self
                    .passes
                    .iter()
                    .find(|pass| pass.name.eq_ignore_ascii_case("forward"))
                    .and_then(|pass| pass.state);
                Material {
                    tint: Vec4::from_slice(&self.linear("baseColor", true)),
                    emissive: Vec3::from_slice(&self.linear("emissive", true)) * scalar("emissiveIntensity"),
                    metallic: surface.x.clamp(0.0, 1.0),
                    roughness: surface.y.clamp(0.0, 1.0),
                    blend: state.map(|state| state.mode()).filter(|mode| *mode != Blend::OpaqueCutout),
                    state,
                    ..plain
                }
            }
        }
    }
}
