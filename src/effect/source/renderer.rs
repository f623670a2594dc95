//! The five kinds of renderer as an emitter declares them.

use std::collections::HashSet;

use glam::Vec2;
use strum::VariantArray;

use super::{
    channel::Overflow,
    json::{Named, Node, keywords, unique_id},
    sheet::Sheet,
};
use crate::diagnostic::{Code, Outcome, Place};

/// The most particles that one renderer can be told to draw.
pub(super) const MAX_CAPACITY: u32 = 1 << 20;

keywords! {
    RendererKind { Billboard, Mesh, Ribbon, Trail, Beam }
}

keywords! {
    #[derive(Default)]
    Blend { Additive, #[default] Alpha, OpaqueCutout }
}

keywords! {
    /// The order in which one renderer draws its particles. `None` is birth order.
    #[derive(Default)]
    Sorting { #[default] None, ViewDepth, ViewDistance, CustomAscending, CustomDescending }
}

keywords! {
    /// Which way a ribbon's flat side turns.
    #[derive(Default)]
    Facing { #[default] Camera, Velocity, Custom }
}

/// Something a renderer reads from each particle.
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
    pub fn is_strip(self) -> bool {
        !matches!(self, Self::Billboard | Self::Mesh)
    }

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

    pub(super) fn keys(self) -> Vec<&'static str> {
        let shared = ["kind", "material", "enabled", "attributes", "materialInputs"];
        let sized: &[&str] = if self == Self::Mesh { &[] } else { &["capacity", "overflow", "width"] };
        let own: &[&str] = match self {
            Self::Billboard => &["sorting", "blend", "textureSheet", "pivot", "softParticle"],
            Self::Mesh => &["sorting", "mesh", "submesh", "lighting", "castShadows", "receiveShadows"],
            Self::Ribbon => &["stripKey", "twist", "facing"],
            Self::Trail => &["historyLength", "taper"],
            Self::Beam => &["endpointField", "taper"],
        };
        [&shared, sized, own].concat()
    }
}

/// One way of drawing an emitter's particles.
#[derive(Clone, Debug)]
pub struct Renderer {
    pub shape: Shape,
    /// `None` is `builtin:soft`.
    pub material: Option<Named>,
    pub enabled: bool,
    pub attributes: Vec<Mapping>,
    pub material_inputs: Vec<Named>,
    /// The most particles drawn; `None` draws all.
    pub capacity: Option<u32>,
    pub overflow: Overflow,
    /// Half the width of a strip.
    pub width: f32,
    pub sorting: Sorting,
    pub place: Place,
}

/// What is particular to each kind of renderer.
#[derive(Clone, Debug)]
pub enum Shape {
    Billboard {
        blend: Blend,
        sheet: Option<Sheet>,
        pivot: Vec2,
        /// World units over which it fades in front of the stage.
        fade_distance: Option<f32>,
    },
    Mesh {
        mesh: Named,
        /// `None` draws a whole glTF or OBJ file, or the first part of a pack's mesh.
        submesh: Option<u32>,
        lit: bool,
        casts_shadows: bool,
        receives_shadows: bool,
    },
    Ribbon {
        /// Radians turned from one end to the other.
        twist: f32,
        facing: Facing,
    },
    Trail {
        /// Positions remembered for each particle; at least 2.
        history_length: u32,
        taper: f32,
    },
    Beam {
        taper: f32,
    },
}

/// Feeds a semantic from a field other than its default.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub semantic: Semantic,
    pub is_custom: bool,
    pub field: Named,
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

    /// How many of `alive` particles fit the renderer's capacity.
    pub fn drawn(&self, alive: u32) -> u32 {
        alive.min(self.capacity.unwrap_or(u32::MAX))
    }

    /// Where the kind is unknown, the keys that are there are still checked, but none is required.
    pub(super) fn read(node: &Node<'_>) -> Option<Self> {
        // The format checks a renderer in two rounds. The first has the general code and no emitter id.
        let first = node.of_emitter(None);
        let kind = read_kind(first.open()?);
        let possible_kinds = if kind.is_some() { kind.as_slice() } else { RendererKind::VARIANTS };
        let mut listed = HashSet::new();
        let keys = possible_kinds.iter().flat_map(|kind| kind.keys()).filter(|key| listed.insert(*key));
        first.closed(&keys.collect::<Vec<_>>());
        let lighting = first.get("lighting").read_optional(|n| n.word(&["unlit", "standard"]));
        let casts_shadows = first.get("castShadows").read_optional(Node::boolean).unwrap_or(false);
        let receives_shadows = first.get("receiveShadows").read_optional(Node::boolean).unwrap_or(true);
        let twist = first.get("twist").read_optional(Node::float).unwrap_or(0.0);
        let taper = first.get("taper").read_optional(Node::float).unwrap_or(1.0);
        let facing = first.get("facing").read_optional(Node::choice).unwrap_or_default();
        let sorting = first.get("sorting").read_optional(Node::choice).unwrap_or_default();
        let semantics = kind.map_or(Semantic::VARIANTS, RendererKind::semantics);
        let attributes = first.get("attributes").present().and_then(|n| read_attributes(n, semantics));
        let material_inputs = first.get("materialInputs").present().and_then(read_material_inputs);

        let node = node.coded(Code::SourceRendererInvalid);
        let whole = node.whole();
        let is_mesh = kind == Some(RendererKind::Mesh);
        let material = whole.get("material").read_optional(Named::read);
        let mesh = if is_mesh { whole.get("mesh").read(Named::read) } else { None };
        let submesh = whole.get("submesh").read_optional(|n| n.integer(0..=u32::MAX));
        let enabled = node.get("enabled");
        let enabled = if is_mesh { enabled.boolean().ok() } else { enabled.read_optional(Node::boolean) };
        let read_capacity = |n: &Node<'_>| n.integer(1..=MAX_CAPACITY);
        let capacity = node.get("capacity").read_optional(read_capacity);
        let overflow = node.get("overflow").read_optional(Node::choice).unwrap_or_default();
        let width = node.get("width").read_optional(Node::positive).unwrap_or(0.1) as f32;
        let billboard = read_billboard(&node);

        let keyword = |key, word| whole.get(key).read(|n| n.word(&[word]));
        let shape = match kind? {
            RendererKind::Billboard => Some(billboard),
            RendererKind::Mesh => mesh.map(|mesh| Shape::Mesh {
                mesh,
                submesh,
                lit: lighting != Some(0),
                casts_shadows,
                receives_shadows,
            }),
            RendererKind::Ribbon => keyword("stripKey", "alive-index").map(|_| Shape::Ribbon { twist, facing }),
            RendererKind::Trail => {
                let length = whole.get("historyLength").read(|n| n.integer(1..=256));
                length.map(|length| Shape::Trail { history_length: length.max(2), taper })
            }
            RendererKind::Beam => keyword("endpointField", "velocity").map(|_| Shape::Beam { taper }),
        };
        if kind?.is_strip() {
            whole.get("capacity").read(read_capacity);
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
            place: node.place,
        })
    }
}

fn read_kind(node: &Node<'_>) -> Option<RendererKind> {
    let whole = node.whole();
    let is_string = whole.get("kind").read(Node::string).is_some();
    whole.get("material").read_optional(Node::string);
    // An unknown kind has no known keys, so the format blames its first other key.
    let other = node.entries().find(|(key, _)| *key != "kind");
    let kind = is_string.then(|| node.get("kind"))?;
    kind.blaming(other.as_ref().map_or(&kind, |(_, other)| other).path()).read(Node::choice)
}

fn read_billboard(node: &Node<'_>) -> Shape {
    let blend = node.get("blend").read_optional(Node::choice).unwrap_or_default();
    let pivot = node.get("pivot").whole().read_optional(|pivot| {
        let items = pivot.items(2..=2)?;
        Ok(Vec2::new(items[0].between(-1.0, 1.0)?, items[1].between(-1.0, 1.0)?))
    });
    let sheet = node.get("textureSheet").whole().present().and_then(Sheet::read);
    let fade_distance = node
        .get("softParticle")
        .whole()
        .present()
        .and_then(|soft| Some(soft.closed(&["fadeDistance"])?.get("fadeDistance").read(Node::positive)? as f32));
    Shape::Billboard { blend, sheet, pivot: pivot.unwrap_or_default(), fade_distance }
}

fn read_attributes(node: &Node<'_>, semantics: &[Semantic]) -> Option<Vec<Mapping>> {
    let names: Vec<&str> = semantics.iter().map(Into::into).collect();
    node.closed(&names)?;
    let mapped = semantics.iter().map(|&semantic| (semantic, node.get(semantic.into())));
    node.read_each(mapped.filter(|(_, source)| source.exists()), |(semantic, source)| {
        let source = source.closed(&["source", "name"])?.whole();
        let origin = source.get("source").read(|origin| origin.word(&["core", "custom"]));
        let field = source.get("name").read(Named::read);
        Some(Mapping { semantic, is_custom: origin? == 1, field: field? })
    })
}

fn read_material_inputs(node: &Node<'_>) -> Option<Vec<Named>> {
    let mut taken = HashSet::new();
    node.whole().read_list(0..=4, |item| item.report(unique_id(item, &mut taken).and_then(|_| read_field_name(item))))
}

fn read_field_name(node: &Node<'_>) -> Outcome<Named> {
    let mut letters = node.name()?.chars();
    let starts_well = letters.next().is_some_and(|c| c == '_' || c.is_alphabetic());
    if !starts_well || !letters.all(|c| c == '_' || c.is_alphanumeric()) {
        return Err(node.unexpected("the name of a particle field"));
    }
    Named::read(node)
}
