//! The five kinds of renderer as an emitter declares them.

use std::collections::HashSet;

use glam::Vec2;

use super::{
    channel::Overflow,
    json::{Named, Node, keywords, unique_id},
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

/// A grid of animation frames in one texture.
#[derive(Clone, Copy, Debug)]
pub struct Sheet {
    pub columns: u32,
    pub rows: u32,
    pub frame_count: u32,
    /// Frames a second of a particle's age.
    pub frame_rate: f32,
}

impl Sheet {
    pub(super) fn read(node: &Node<'_>) -> Outcome<Self> {
        node.closed(&["columns", "rows", "frameRate", "frameCount"])?;
        let columns = node.get("columns").integer(1..=64)?;
        let rows = node.get("rows").integer(1..=64)?;
        let frame_rate = node.get("frameRate").non_negative()? as f32;
        let frame_count = node.get("frameCount").optional(|n| n.integer(1..=columns * rows))?;
        Ok(Self { columns, rows, frame_rate, frame_count: frame_count.unwrap_or(columns * rows) })
    }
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

    pub(super) fn read(node: &Node<'_>) -> Outcome<Self> {
        // The format checks a renderer in two rounds. The first has the general code and no emitter id.
        let first = node.of_emitter(None);
        let kind = read_kind(&first)?;
        first.closed(&kind.keys())?;
        let lighting = first.get("lighting").optional(|n| n.word(&["unlit", "standard"]))?;
        let casts_shadows = first.get("castShadows").optional(Node::boolean)?;
        let receives_shadows = first.get("receiveShadows").optional(Node::boolean)?;
        let twist = first.get("twist").optional(Node::float)?.unwrap_or(0.0);
        let taper = first.get("taper").optional(Node::float)?.unwrap_or(1.0);
        let facing = first.get("facing").optional(Node::choice)?.unwrap_or_default();
        let sorting = first.get("sorting").optional(Node::choice)?.unwrap_or_default();
        let attributes = first.get("attributes").optional(|n| read_attributes(n, kind))?;
        let material_inputs = first.get("materialInputs").optional(read_material_inputs)?;

        let node = node.coded(Code::SourceRendererInvalid);
        let whole = node.whole();
        let material = whole.get("material").optional(Named::read)?;
        let mesh = (kind == RendererKind::Mesh).then(|| Named::read(&whole.get("mesh"))).transpose()?;
        let submesh = whole.get("submesh").optional(|n| n.integer(0..=u32::MAX))?;
        let enabled = match node.get("enabled").optional(Node::boolean) {
            Err(_) if kind == RendererKind::Mesh => None,
            enabled => enabled?,
        };
        let read_capacity = |n: &Node<'_>| n.integer(1..=MAX_CAPACITY);
        let capacity = node.get("capacity").optional(read_capacity)?;
        let overflow = node.get("overflow").optional(Node::choice)?.unwrap_or_default();
        let width = node.get("width").optional(Node::positive)?.unwrap_or(0.1) as f32;

        let shape = match (mesh, kind) {
            (Some(mesh), _) => Shape::Mesh {
                mesh,
                submesh,
                lit: lighting != Some(0),
                casts_shadows: casts_shadows.unwrap_or(false),
                receives_shadows: receives_shadows.unwrap_or(true),
            },
            (_, RendererKind::Ribbon) => {
                whole.get("stripKey").word(&["alive-index"])?;
                Shape::Ribbon { twist, facing }
            }
            (_, RendererKind::Trail) => {
                Shape::Trail { history_length: whole.get("historyLength").integer(1..=256)?.max(2), taper }
            }
            (_, RendererKind::Beam) => {
                whole.get("endpointField").word(&["velocity"])?;
                Shape::Beam { taper }
            }
            _ => read_billboard(&node)?,
        };
        if kind.is_strip() {
            read_capacity(&whole.get("capacity"))?;
        }
        Ok(Self {
            shape,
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

fn read_kind(node: &Node<'_>) -> Outcome<RendererKind> {
    let whole = node.object()?.whole();
    whole.get("kind").string()?;
    whole.get("material").optional(Node::string)?;
    // An unknown kind has no known keys, so the format blames its first other key.
    let other = node.members()?.into_iter().find(|(key, _)| *key != "kind");
    let kind = node.get("kind");
    kind.blaming(other.as_ref().map_or(&kind, |(_, other)| other).path()).choice()
}

fn read_billboard(node: &Node<'_>) -> Outcome<Shape> {
    let blend = node.get("blend").optional(Node::choice)?.unwrap_or_default();
    let pivot = node.get("pivot").whole().optional(|pivot| {
        let items = pivot.items(2..=2)?;
        Ok(Vec2::new(items[0].between(-1.0, 1.0)?, items[1].between(-1.0, 1.0)?))
    })?;
    let sheet = node.get("textureSheet").whole().optional(Sheet::read)?;
    let fade_distance = node
        .get("softParticle")
        .whole()
        .optional(|soft| Ok(soft.closed(&["fadeDistance"])?.get("fadeDistance").positive()? as f32))?;
    Ok(Shape::Billboard { blend, sheet, pivot: pivot.unwrap_or_default(), fade_distance })
}

fn read_attributes(node: &Node<'_>, kind: RendererKind) -> Outcome<Vec<Mapping>> {
    let names: Vec<&str> = kind.semantics().iter().map(Into::into).collect();
    node.closed(&names)?;
    let mapped = kind.semantics().iter().map(|&semantic| (semantic, node.get(semantic.into())));
    mapped
        .filter(|(_, source)| source.exists())
        .map(|(semantic, source)| {
            let source = source.closed(&["source", "name"])?.whole();
            Ok(Mapping {
                semantic,
                is_custom: source.get("source").word(&["core", "custom"])? == 1,
                field: Named::read(&source.get("name"))?,
            })
        })
        .collect()
}

fn read_material_inputs(node: &Node<'_>) -> Outcome<Vec<Named>> {
    let mut taken = HashSet::new();
    let read = |item: &Node<'_>| {
        let name = item.name()?;
        let mut letters = name.chars();
        let starts_well = letters.next().is_some_and(|c| c == '_' || c.is_alphabetic());
        if !starts_well || !letters.all(|c| c == '_' || c.is_alphanumeric()) {
            return Err(item.unexpected("the name of a particle field"));
        }
        Named::read(item)
    };
    let items = node.whole().items(0..=4)?;
    items.iter().map(|item| unique_id(item, &mut taken).and_then(|_| read(item))).collect()
}
