//! Parses the renderers that an emitter declares: billboards, meshes, ribbons, trails and beams.

use std::collections::HashSet;

use glam::Vec2;
use strum::VariantArray;

use super::{
    ModelDetail,
    channel::Overflow,
    json::{Node, SpannedName, keywords, unique_id},
    texture_sheet::TextureSheet,
};
use crate::effect::diagnostic::{Code, Result, Span};

/// The largest `capacity` that a renderer may declare.
pub(super) const MAX_CAPACITY: u32 = 1 << 20;

keywords! {
    /// The geometry that a renderer draws for its particles.
    RendererKind { Billboard, Mesh, Ribbon, Trail, Beam }
}

keywords! {
    /// How a renderer's pixels are blended into the picture.
    #[derive(Default)]
    Blend { Additive, #[default] Alpha, OpaqueCutout }
}

keywords! {
    /// The order in which one renderer draws its particles. `None` is birth order.
    #[derive(Default)]
    Sorting { #[default] None, ViewDepth, ViewDistance, CustomAscending, CustomDescending }
}

keywords! {
    /// The direction that a ribbon's flat side faces.
    #[derive(Default)]
    Facing { #[default] Camera, Velocity, Custom }
}

/// A particle attribute that a renderer reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Semantic {
    Position,
    Color,
    Size,
    Rotation,
    Age,
    SubImage,
    Visibility,
    Sort,
    Orientation,
    Scale,
    Width,
    Taper,
    Endpoint,
}

impl RendererKind {
    /// Whether this kind is drawn as a strip, as ribbons, trails and beams are.
    pub fn is_strip(self) -> bool {
        !matches!(self, Self::Billboard | Self::Mesh)
    }

    /// Returns the attributes that this kind of renderer reads.
    pub fn semantics(self) -> &'static [Semantic] {
        use Semantic::*;
        match self {
            Self::Billboard => &[Position, Color, Size, Rotation, Age, SubImage, Visibility, Sort],
            Self::Mesh => &[Position, Color, Visibility, Sort, Orientation, Scale],
            Self::Ribbon => &[Position, Color, Width],
            Self::Trail => &[Position, Color, Width, Taper],
            Self::Beam => &[Position, Color, Width, Endpoint],
        }
    }

    /// Returns the JSON keys that this kind of renderer accepts.
    pub(super) fn keys(self) -> Vec<&'static str> {
        let shared = ["kind", "material", "enabled", "attributes", "materialInputs"];
        let non_mesh: &[&str] = if self == Self::Mesh { &[] } else { &["capacity", "overflow", "width"] };
        let specific: &[&str] = match self {
            Self::Billboard => &["sorting", "blend", "textureSheet", "pivot", "softParticle"],
            Self::Mesh => &["sorting", "mesh", "submesh", "lighting", "castShadows", "receiveShadows"],
            Self::Ribbon => &["stripKey", "twist", "facing"],
            Self::Trail => &["historyLength", "taper"],
            Self::Beam => &["endpointField", "taper"],
        };
        [&shared, non_mesh, specific].concat()
    }
}

/// A validated entry of an emitter's `renderers`, which says how the particles are drawn.
#[derive(Clone, Debug)]
pub struct Renderer {
    pub shape: Shape,
    /// The material's name. `None` stands for `builtin:soft`.
    pub material: Option<SpannedName>,
    pub enabled: bool,
    pub attributes: Vec<AttributeMapping>,
    pub material_inputs: Vec<SpannedName>,
    /// The maximum number of particles that are drawn. `None` draws all of them.
    pub capacity: Option<u32>,
    pub overflow: Overflow,
    /// Half the width of a strip.
    pub width: f32,
    pub sorting: Sorting,
    pub span: Span,
}

/// The settings that are specific to each kind of renderer.
#[derive(Clone, Debug)]
pub enum Shape {
    Billboard {
        blend: Blend,
        sheet: Option<TextureSheet>,
        pivot: Vec2,
        /// The soft-particle distance: the billboard fades out over this many world units in front of the
        /// environment.
        fade_distance: Option<f32>,
    },
    Mesh {
        /// `None` draws the mesh of the player.
        mesh: Option<SpannedName>,
        /// `None` draws a whole glTF or OBJ file, or the first part of a pack's mesh.
        submesh: Option<u32>,
        lit: bool,
        casts_shadows: bool,
        receives_shadows: bool,
    },
    Ribbon {
        /// The rotation from one end of the ribbon to the other, in radians.
        twist: f32,
        facing: Facing,
    },
    Trail {
        /// The number of past positions that are kept for each particle, which is at least 2.
        history_length: u32,
        taper: f32,
    },
    Beam {
        taper: f32,
    },
}

/// Makes a renderer read an attribute from a particle field other than the default one.
#[derive(Clone, Debug)]
pub struct AttributeMapping {
    pub semantic: Semantic,
    /// Whether the field belongs to `VfxCustom` rather than to the core particle.
    pub is_custom: bool,
    pub field: SpannedName,
}

impl Renderer {
    pub fn kind(&self) -> RendererKind {
        match self.shape {
            Shape::Billboard { .. } => RendererKind::Billboard,
            Shape::Mesh { .. } => RendererKind::Mesh,
            Shape::Ribbon { .. } => RendererKind::Ribbon,
            Shape::Trail { .. } => RendererKind::Trail,
            Shape::Beam { .. } => RendererKind::Beam,
        }
    }

    pub fn draws_player_mesh(&self) -> bool {
        matches!(self.shape, Shape::Mesh { mesh: None, .. })
    }

    /// Returns how much of a mesh file the renderer needs. Without a material, it draws the file's own.
    pub fn mesh_detail(&self) -> ModelDetail {
        if self.material.is_some() { ModelDetail::Shape } else { ModelDetail::BaseColor }
    }

    /// Returns how many of `alive` particles are drawn within the renderer's capacity.
    pub fn drawn_count(&self, alive: u32) -> u32 {
        alive.min(self.capacity.unwrap_or(u32::MAX))
    }

    /// Reads one renderer. If its kind is unknown, the keys that are present are still checked, but none is required.
    pub(super) fn read(node: &Node<'_>) -> Option<Self> {
        // Program v3 checks a renderer in two passes. Errors of the first pass have the general code and no emitter
        // id.
        let first_pass = node.with_emitter_id(None);
        let kind = read_kind(first_pass.open_object()?);
        let possible_kinds = if kind.is_some() { kind.as_slice() } else { RendererKind::VARIANTS };
        let mut listed = HashSet::new();
        let keys = possible_kinds.iter().flat_map(|kind| kind.keys()).filter(|key| listed.insert(*key));
        first_pass.closed_object(&keys.collect::<Vec<_>>());
        let is_unlit =
            first_pass.get("lighting").read_optional(|value| value.one_of(&["unlit", "standard"])) == Some(0);
        let casts_shadows = first_pass.get("castShadows").read_optional(Node::boolean).unwrap_or(false);
        let receives_shadows = first_pass.get("receiveShadows").read_optional(Node::boolean).unwrap_or(true);
        let twist = first_pass.get("twist").read_optional(Node::float).unwrap_or(0.0);
        let taper = first_pass.get("taper").read_optional(Node::float).unwrap_or(1.0);
        let facing = first_pass.get("facing").read_optional(Node::choice).unwrap_or_default();
        let sorting = first_pass.get("sorting").read_optional(Node::choice).unwrap_or_default();
        let semantics = kind.map_or(Semantic::VARIANTS, RendererKind::semantics);
        let attributes = first_pass.get("attributes").present().and_then(|value| read_attributes(value, semantics));
        let material_inputs = first_pass.get("materialInputs").present().and_then(read_material_inputs);

        let node = node.with_code(Code::SourceRendererInvalid);
        let at_renderer_path = node.pin_error_path();
        let is_mesh = kind == Some(RendererKind::Mesh);
        let material = at_renderer_path.get("material").read_optional(SpannedName::read);
        let mesh = if is_mesh { read_mesh(&at_renderer_path.get("mesh")) } else { None };
        let submesh = at_renderer_path.get("submesh").read_optional(|value| value.integer(0..=u32::MAX));
        let enabled = node.get("enabled");
        // Program v3 does not check this key on a mesh, so a wrong value there counts as left out.
        let enabled = if is_mesh { enabled.boolean().ok() } else { enabled.read_optional(Node::boolean) };
        let read_capacity = |value: &Node<'_>| value.integer(1..=MAX_CAPACITY);
        let capacity = node.get("capacity").read_optional(read_capacity);
        let overflow = node.get("overflow").read_optional(Node::choice).unwrap_or_default();
        let width = node.get("width").read_optional(Node::positive).unwrap_or(0.1) as f32;
        let billboard = read_billboard(&node);

        let keyword = |key, word| at_renderer_path.get(key).read(|value| value.one_of(&[word]));
        let shape = match kind? {
            RendererKind::Billboard => Some(billboard),
            RendererKind::Mesh => {
                mesh.map(|mesh| Shape::Mesh { mesh, submesh, lit: !is_unlit, casts_shadows, receives_shadows })
            }
            RendererKind::Ribbon => keyword("stripKey", "alive-index").map(|_| Shape::Ribbon { twist, facing }),
            RendererKind::Trail => {
                let length = at_renderer_path.get("historyLength").read(|value| value.integer(1..=256));
                length.map(|length| Shape::Trail { history_length: length.max(2), taper })
            }
            RendererKind::Beam => keyword("endpointField", "velocity").map(|_| Shape::Beam { taper }),
        };
        if kind?.is_strip() {
            // A strip must have a capacity, and this reports a missing one.
            at_renderer_path.get("capacity").read(read_capacity);
        }
        Some(Self {
            shape: shape?,
            material,
            enabled: enabled.unwrap_or(true),
            attributes: attributes.unwrap_or_default(),
            material_inputs: material_inputs.unwrap_or_default(),
            capacity,
            overflow,
            width,
            sorting,
            span: node.span,
        })
    }
}

fn read_kind(node: &Node<'_>) -> Option<RendererKind> {
    let at_renderer_path = node.pin_error_path();
    let is_string = at_renderer_path.get("kind").read(Node::string).is_some();
    at_renderer_path.get("material").read_optional(Node::string);
    // An unknown kind has no valid keys, so Program v3 reports the error at the path of the first key other than
    // `kind`.
    let other = node.entries().find(|(key, _)| *key != "kind");
    let kind = is_string.then(|| node.get("kind"))?;
    kind.with_error_path(other.as_ref().map_or(&kind, |(_, other)| other).path()).read(Node::choice)
}

/// Reads a mesh's name, or `{"source": "player"}`, which gives `Some(None)`.
fn read_mesh(node: &Node<'_>) -> Option<Option<SpannedName>> {
    match node.object() {
        Ok(_) => node.closed_object(&["source"])?.get("source").read(|source| source.one_of(&["player"])).map(|_| None),
        Err(_) => node.read(SpannedName::read).map(Some),
    }
}

fn read_billboard(node: &Node<'_>) -> Shape {
    let blend = node.get("blend").read_optional(Node::choice).unwrap_or_default();
    let pivot = node.get("pivot").pin_error_path().read_optional(|pivot| {
        let items = pivot.items(2..=2)?;
        Ok(Vec2::new(items[0].between(-1.0, 1.0)?, items[1].between(-1.0, 1.0)?))
    });
    let sheet = node.get("textureSheet").pin_error_path().present().and_then(TextureSheet::read);
    let fade_distance =
        node.get("softParticle").pin_error_path().present().and_then(|soft| {
            Some(soft.closed_object(&["fadeDistance"])?.get("fadeDistance").read(Node::positive)? as f32)
        });
    Shape::Billboard { blend, sheet, pivot: pivot.unwrap_or_default(), fade_distance }
}

fn read_attributes(node: &Node<'_>, semantics: &[Semantic]) -> Option<Vec<AttributeMapping>> {
    let names: Vec<&str> = semantics.iter().map(Into::into).collect();
    node.closed_object(&names)?;
    let mapped = semantics.iter().map(|&semantic| (semantic, node.get(semantic.into())));
    node.read_each(mapped.filter(|(_, source)| source.exists()), |(semantic, source)| {
        let source = source.closed_object(&["source", "name"])?.pin_error_path();
        let is_custom = source.get("source").read(|origin| Ok(origin.one_of(&["core", "custom"])? == 1));
        let field = source.get("name").read(SpannedName::read);
        Some(AttributeMapping { semantic, is_custom: is_custom?, field: field? })
    })
}

fn read_material_inputs(node: &Node<'_>) -> Option<Vec<SpannedName>> {
    let mut used_names = HashSet::new();
    node.pin_error_path()
        .read_list(0..=4, |item| item.report(unique_id(item, &mut used_names).and_then(|_| read_field_name(item))))
}

/// Reads a name that must be a valid identifier.
fn read_field_name(node: &Node<'_>) -> Result<SpannedName> {
    let mut characters = node.name()?.chars();
    let has_valid_start = characters.next().is_some_and(|c| c == '_' || c.is_alphabetic());
    if !has_valid_start || !characters.all(|c| c == '_' || c.is_alphanumeric()) {
        return Err(node.unexpected("the name of a particle field"));
    }
    SpannedName::read(node)
}
