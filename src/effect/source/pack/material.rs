//! Reads a pack's materials, and converts one to the [`Material`] that each kind of renderer uses.

use glam::{Vec3, Vec4};

use super::{PackAsset, Pass, is_guid};
use crate::effect::{
    diagnostic::{Checked, Code, Diagnostic, Span},
    source::{
        Blend, Material, ParticleInput, RendererKind,
        json::{ANY_LENGTH, Node, SpannedName},
        linear_from_srgb,
    },
};

/// The names and defaults of the values that the built-in shading reads.
const STANDARD_VALUES: [(&str, &[f32]); 7] = [
    ("baseColor", &[1.0; 4]),
    ("emissive", &[0.0; 3]),
    ("emissiveIntensity", &[0.0]),
    ("metallic", &[0.0]),
    ("roughness", &[0.5]),
    ("clearcoat", &[0.0]),
    ("clearcoatRoughness", &[0.5]),
];
/// The built-in shading takes its colour from a texture whose lower-case name starts with one of these prefixes.
const COLOR_TEXTURE_PREFIXES: [&str; 6] = ["basecolor", "albedo", "diffuse", "sprite", "maintex", "texture"];

/// The value of a material parameter. Booleans are held as 0 or 1.
#[derive(Clone, Debug)]
pub enum MaterialValue {
    Numbers(Vec<f32>),
    Texture { texture: SpannedName, sampler: Option<SpannedName> },
}

/// The declaration of a material parameter, from the material's `parameters` list.
#[derive(Clone, Debug)]
struct Parameter {
    name: String,
    ty: String,
    is_srgb: Option<bool>,
}

/// A material as a pack declares it. The default value is what ForgeaX draws with when it finds no material.
#[derive(Clone, Debug, Default)]
pub struct PackMaterial {
    /// The span of the payload, or `None` for the default material.
    span: Option<Span>,
    /// The JSON pointer to the payload within the pack.
    pointer: String,
    passes: Vec<Pass>,
    /// The authored values, followed by the defaults of the declared parameters that have none. Colours are not yet
    /// converted to linear light.
    pub values: Vec<(String, MaterialValue)>,
    parameters: Vec<Parameter>,
    /// The name of each of the `staticSwitches`, and whether it is on.
    pub switches: Vec<(String, bool)>,
    inputs: Option<Vec<ParticleInput>>,
}

/// Reads numbers, booleans or a texture reference. Returns `None`, without an error, for anything else.
fn read_value(node: &Node<'_>) -> Option<MaterialValue> {
    let number = |node: &Node<'_>| node.float().or_else(|_| node.boolean().map(f32::from));
    if let Ok(numbers) = number(node).map(|number| vec![number]).or_else(|_| node.map_items(number)) {
        return Some(MaterialValue::Numbers(numbers));
    }
    let texture = SpannedName::read(&node.get("texture"))
        .ok()
        .or_else(|| SpannedName::read(node).ok().filter(|reference| is_guid(&reference.name)))?;
    Some(MaterialValue::Texture { texture, sampler: SpannedName::read(&node.get("sampler")).ok() })
}

/// Reads `staticSwitches`, which is an object of flags, or a list of names or of objects with a `name`.
fn read_switches(node: &Node<'_>) -> Vec<(String, bool)> {
    let is_on = |node: &Node<'_>| matches!(read_value(node), Some(MaterialValue::Numbers(numbers)) if numbers != [0.0]);
    let flags = node.members().unwrap_or_default().into_iter().map(|(name, flag)| (name, is_on(&flag)));
    let listed = node.items(ANY_LENGTH).unwrap_or_default().into_iter().filter_map(|item| {
        let from_object =
            || Some((item.get("name").name().ok()?, is_on(&item.get("value")) || is_on(&item.get("default"))));
        item.name().ok().map(|name| (name, true)).or_else(from_object)
    });
    flags.chain(listed).map(|(name, is_on)| (name.to_owned(), is_on)).collect()
}

impl PackMaterial {
    pub fn from_pack(asset: &PackAsset) -> Checked<Self> {
        asset.read_payload(Code::MaterialInvalid, |root| {
            let (mut values, mut parameters) = (Vec::new(), Vec::new());
            let authored = root.open_object()?.get("values");
            for (name, node) in authored.present().and_then(Node::open_object).into_iter().flat_map(Node::entries) {
                let value = read_value(&node);
                let standard = STANDARD_VALUES.iter().find(|(key, _)| *key == name).filter(|_| !node.is_null());
                if let Some((_, default)) = standard.filter(|_| !matches!(value, Some(MaterialValue::Numbers(_)))) {
                    node.report::<()>(Err(node.unexpected(&format!("numbers, such as {default:?}"))));
                }
                values.extend(value.map(|value| (name.to_owned(), value)));
            }
            if let Some(list) = root.get("parameters").present() {
                list.read_list(ANY_LENGTH, |node| {
                    let (name, ty) = (node.get("name").read(Node::name), node.get("type").read(Node::name));
                    let name = name?.to_owned();
                    let default =
                        read_value(&node.get("default")).filter(|_| values.iter().all(|(key, _)| *key != name));
                    values.extend(default.map(|value| (name.clone(), value)));
                    let is_srgb = node.get("colorSpace").name().ok().map(|space| space == "srgb");
                    parameters.push(Parameter { name, ty: ty?.to_lowercase(), is_srgb });
                    Some(())
                });
            }
            let passes =
                root.get("passes").present().and_then(|list| list.read_list(ANY_LENGTH, |pass| pass.read(Pass::read)));
            let inputs =
                root.get("particleInputs").present().and_then(|list| ParticleInput::list(&["visibility"]).read(list));
            Some(Self {
                span: Some(root.span.clone()),
                pointer: asset.pointer.clone(),
                passes: passes.unwrap_or_default(),
                values,
                parameters,
                switches: read_switches(&root.get("staticSwitches")),
                inputs: Some(inputs.unwrap_or_default()),
            })
        })
    }

    /// Returns the pass whose custom shader replaces the built-in shading for this kind of renderer.
    pub fn custom_pass(&self, kind: RendererKind) -> Option<&Pass> {
        self.passes.iter().find(|pass| pass.draws(kind))
    }

    /// Returns a warning if the material has a shader of its own, but none that this kind of renderer can use.
    pub fn ignored_pass(&self, kind: RendererKind) -> Option<Diagnostic> {
        self.passes.iter().find_map(|pass| pass.ignored_by(kind)).filter(|_| self.custom_pass(kind).is_none())
    }

    /// Returns the numbers of a value without colour conversion. Missing components of a standard value are filled in
    /// from its default.
    fn raw_numbers(&self, name: &str) -> Vec<f32> {
        let mut numbers = match self.values.iter().find(|(key, _)| key == name) {
            Some((_, MaterialValue::Numbers(numbers))) => numbers.clone(),
            _ => Vec::new(),
        };
        let default = STANDARD_VALUES.iter().find(|(key, _)| *key == name).map_or(&[][..], |(_, default)| default);
        numbers.extend(default.iter().skip(numbers.len()));
        numbers
    }

    /// Returns the numbers of a value in linear light. If the parameter declares no `colorSpace`, the value is taken
    /// as sRGB when its type is `color` or when `is_color` is true.
    pub fn linear_value(&self, name: &str, is_color: bool) -> Vec<f32> {
        let parameter = self.parameters.iter().find(|parameter| parameter.name == name);
        let is_srgb = parameter
            .and_then(|parameter| parameter.is_srgb.or((parameter.ty == "color").then_some(true)))
            .unwrap_or(is_color);
        let mut numbers = self.raw_numbers(name);
        if is_srgb {
            numbers.iter_mut().take(3).for_each(|channel| *channel = linear_from_srgb(*channel));
        }
        if numbers.len() == 3 && parameter.is_some_and(|parameter| parameter.ty == "color") {
            numbers.push(1.0);
        }
        numbers
    }

    /// Returns the name and WGSL type of each value that a shader can read. The type is `None` for a texture.
    pub fn wgsl_types(&self) -> Vec<(&str, Option<String>)> {
        let float_type = |width: usize| if width < 2 { "f32".to_owned() } else { format!("vec{}<f32>", width.min(4)) };
        let declared = self.parameters.iter().filter(|parameter| parameter.ty != "sampler").map(
            |Parameter { name, ty, .. }| {
                let width = ty.chars().find_map(|letter| letter.to_digit(5)).filter(|_| !ty.ends_with("32"));
                let ty = match &**ty {
                    _ if ty.starts_with("texture") => None,
                    "color" => Some(float_type(4)),
                    "i32" | "int" => Some("i32".to_owned()),
                    "u32" | "uint" | "bool" => Some("u32".to_owned()),
                    _ => Some(float_type(width.unwrap_or(1) as usize)),
                };
                (&**name, ty)
            },
        );
        let undeclared =
            self.values.iter().filter(|(name, _)| self.parameters.iter().all(|parameter| parameter.name != *name));
        let undeclared = undeclared.map(|(name, value)| {
            (&**name, matches!(value, MaterialValue::Numbers(_)).then(|| float_type(self.raw_numbers(name).len())))
        });
        declared.chain(undeclared).collect()
    }

    /// Returns the name of the texture that the built-in shading samples. Strips read no material values, so they
    /// have none.
    pub fn color_texture(&self, kind: RendererKind) -> Option<&str> {
        let textures = self.values.iter().filter(|(_, value)| matches!(value, MaterialValue::Texture { .. }));
        let is_color =
            |name: &&str| COLOR_TEXTURE_PREFIXES.iter().any(|prefix| name.to_lowercase().starts_with(prefix));
        textures.map(|(name, _)| &**name).find(is_color).filter(|_| !kind.is_strip())
    }

    /// Converts the pack's material to the [`Material`] that the built-in shading uses for this kind of renderer.
    pub fn to_material(&self, kind: RendererKind) -> Material {
        let scalar = |name| self.raw_numbers(name)[0];
        let (base, emissive) =
            (Vec4::from_slice(&self.raw_numbers("baseColor")), Vec3::from_slice(&self.raw_numbers("emissive")));
        let surface = Vec4::from(["metallic", "roughness", "clearcoat", "clearcoatRoughness"].map(scalar));
        let common = Material {
            span: self.span.clone(),
            pointer: self.pointer.clone(),
            pack_values: Some([base, emissive.extend(scalar("emissiveIntensity")), surface]),
            particle_inputs: self.inputs.clone(),
            ..Material::builtin(true)
        };
        match kind {
            RendererKind::Billboard => Material { tint: base, ..common },
            RendererKind::Ribbon => Material { tint: Vec4::new(0.2, 0.7, 1.0, 1.0), ..common },
            RendererKind::Trail | RendererKind::Beam => common,
            RendererKind::Mesh => {
                let state = self
                    .passes
                    .iter()
                    .find(|pass| pass.name.eq_ignore_ascii_case("forward"))
                    .and_then(|pass| pass.state);
                Material {
                    tint: Vec4::from_slice(&self.linear_value("baseColor", true)),
                    emissive: Vec3::from_slice(&self.linear_value("emissive", true)) * scalar("emissiveIntensity"),
                    metallic: surface.x.clamp(0.0, 1.0),
                    roughness: surface.y.clamp(0.0, 1.0),
                    blend: state.map(|state| state.blend_mode()).filter(|mode| *mode != Blend::OpaqueCutout),
                    render_state: state,
                    ..common
                }
            }
        }
    }
}
