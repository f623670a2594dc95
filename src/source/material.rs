//! Materials: how a renderer's particles look.

use std::{collections::HashSet, sync::Arc};

use glam::{Vec3, Vec4};
use wgpu::AddressMode;

use super::{
    json::{self, Named, Node, keywords, unique_id},
    pack::{RenderState, Sampler},
    renderer::{Blend, Sheet},
};
use crate::diagnostic::{Code, Outcome, Place, SourceFile};

pub(super) const MATERIAL_KEYS: &[&str] = &[
    "materialVersion",
    "texture",
    "colorSpace",
    "premultiplied",
    "toneMapped",
    "textureSheet",
    "loops",
    "wrap",
    "tiling",
    "frameBlend",
    "falloff",
    "tint",
    "emissive",
    "blend",
    "widthUnits",
    "stretch",
    "lit",
    "roughness",
    "metallic",
    "light",
    "hook",
    "particleInputs",
];

keywords! {
    /// How a texture's numbers encode light. Alpha is always linear.
    ColorSpace { Srgb, Linear }
}

keywords! {
    /// What lies beyond a texture's edge.
    Wrap { Clamp, Repeat }
}

keywords! {
    /// What a strip's `width` measures. One screen unit is half the picture's height.
    WidthUnits { World, Screen }
}

/// A validated `NAME.material.json`, or a built-in look.
#[derive(Clone, Debug)]
pub struct Material {
    /// `None` for a built-in look.
    pub place: Option<Place>,
    /// The JSON pointer to it in its file.
    pub pointer: String,
    /// For a look from a pack: `baseColor`; `emissive` and its intensity; and `metallic`, `roughness` and the two of the clearcoat.
    pub pack_values: Option<[Vec4; 3]>,
    /// A pack's `renderState`.
    pub state: Option<RenderState>,
    pub texture: Option<Named>,
    /// `None` is sRGB, except for files that hold floats.
    pub color_space: Option<ColorSpace>,
    /// Whether the texture's colours are multiplied by its alpha already; `None` is only for EXR.
    pub premultiplied: Option<bool>,
    /// The texture is a finished picture, so the tone map is undone on its colours before they are drawn.
    pub is_tone_mapped: bool,
    /// For billboards that have none of their own.
    pub sheet: Option<Sheet>,
    /// After the last frame of a sheet comes the first.
    pub loops: bool,
    pub sampler: Sampler,
    /// Repeats of the texture along a strip.
    pub tiling: f32,
    /// Fades between the frames of a sheet.
    pub frame_blend: bool,
    /// Fades billboards to a disc and strips towards their edges.
    pub falloff: bool,
    pub tint: Vec4,
    pub emissive: Vec3,
    /// For strips, which default to alpha, and meshes, which default to opaque.
    pub blend: Option<Blend>,
    pub width_units: WidthUnits,
    /// Seconds of a billboard's velocity that are added to its length.
    pub stretch: f32,
    /// Whether the stage's lights fall on billboards and strips.
    pub lit: bool,
    pub roughness: f32,
    pub metallic: f32,
    pub light: Option<Glow>,
    /// The WGSL file with `vfx_fragment`.
    pub hook: Option<Named>,
    /// `None` is a built-in look, which accepts any field.
    pub particle_inputs: Option<Vec<ParticleInput>>,
}

/// The light that a renderer's particles cast on the stage.
#[derive(Clone, Copy, Debug)]
pub struct Glow {
    /// Multiplies the sum of the particles' colours, each weighed by its alpha.
    pub intensity: f32,
    /// World units at which it has faded to nothing.
    pub range: f32,
}

/// A particle field that a material can be given.
#[derive(Clone, Debug)]
pub struct ParticleInput {
    pub name: String,
    /// 1 to 4 floats.
    pub width: u32,
    pub lane: u32,
}

impl Material {
    /// `builtin:soft`, or without `falloff`, `builtin:flat`.
    pub fn builtin(falloff: bool) -> Self {
        Self {
            place: None,
            pointer: String::new(),
            pack_values: None,
            state: None,
            texture: None,
            color_space: None,
            premultiplied: None,
            is_tone_mapped: false,
            sheet: None,
            loops: false,
            sampler: Sampler::smooth(AddressMode::ClampToEdge),
            tiling: 1.0,
            frame_blend: false,
            falloff,
            tint: Vec4::ONE,
            emissive: Vec3::ZERO,
            blend: None,
            width_units: WidthUnits::World,
            stretch: 0.0,
            lit: false,
            roughness: 0.5,
            metallic: 0.0,
            light: None,
            hook: None,
            particle_inputs: None,
        }
    }

    /// Whether it is one of the format's own looks.
    pub fn is_builtin(&self) -> bool {
        self.particle_inputs.is_none() || self.pack_values.is_some()
    }

    pub fn parse(file: &Arc<SourceFile>) -> Outcome<Self> {
        json::read(file, Code::MaterialInvalid, |root| Self::read(&root))
    }

    fn read(root: &Node<'_>) -> Outcome<Self> {
        let version = root.object()?.get("materialVersion");
        version.optional(|n| n.number_that("1, the only version so far", |v| v == 1.0))?;
        root.closed(MATERIAL_KEYS)?;
        let texture = root.get("texture").optional(Named::read)?;
        let plain = Self::builtin(texture.is_none());
        let flag = |key, default| Ok(root.get(key).optional(Node::boolean)?.unwrap_or(default));
        let number = |key, most, default| -> Outcome<f32> {
            Ok(root.get(key).optional(|n| n.between(0.0, most))?.unwrap_or(default))
        };
        let tiling = number("tiling", 1024.0, plain.tiling)?;
        let repeats = root.get("wrap").optional(Node::choice)?.map_or(tiling > 1.0, |wrap: Wrap| wrap == Wrap::Repeat);
        Ok(Self {
            place: Some(root.place.clone()),
            texture,
            color_space: root.get("colorSpace").optional(Node::choice)?,
            premultiplied: root.get("premultiplied").optional(Node::boolean)?,
            is_tone_mapped: flag("toneMapped", plain.is_tone_mapped)?,
            sheet: root.get("textureSheet").optional(Sheet::read)?,
            loops: flag("loops", plain.loops)?,
            sampler: if repeats { Sampler::smooth(AddressMode::Repeat) } else { plain.sampler },
            tiling,
            frame_blend: flag("frameBlend", plain.frame_blend)?,
            falloff: flag("falloff", plain.falloff)?,
            tint: root.get("tint").optional(read_tint)?.unwrap_or(plain.tint),
            emissive: root.get("emissive").optional(Node::vec3)?.unwrap_or(plain.emissive),
            blend: root.get("blend").optional(Node::choice)?,
            width_units: root.get("widthUnits").optional(Node::choice)?.unwrap_or(plain.width_units),
            stretch: number("stretch", 10.0, plain.stretch)?,
            lit: flag("lit", plain.lit)?,
            roughness: number("roughness", 1.0, plain.roughness)?,
            metallic: number("metallic", 1.0, plain.metallic)?,
            light: root.get("light").optional(read_glow)?,
            hook: root.get("hook").optional(Named::read)?,
            particle_inputs: Some(
                root.get("particleInputs")
                    .optional(|list| read_inputs(list, &["name", "type", "lane"]))?
                    .unwrap_or_default(),
            ),
            ..plain
        })
    }
}

fn read_tint(node: &Node<'_>) -> Outcome<Vec4> {
    match node.items(3..=4)?.len() {
        3 => Ok(node.vec3()?.extend(1.0)),
        _ => node.vec4(),
    }
}

fn read_glow(node: &Node<'_>) -> Outcome<Glow> {
    node.closed(&["intensity", "range"])?;
    Ok(Glow {
        intensity: node.get("intensity").between(0.0, 1e6)?,
        range: node.get("range").optional(|n| n.between(0.0625, 1e4))?.unwrap_or(12.0),
    })
}

pub(super) fn read_inputs(node: &Node<'_>, keys: &[&str]) -> Outcome<Vec<ParticleInput>> {
    let (mut names, mut lanes) = (HashSet::new(), HashSet::new());
    let items = node.coded(Code::MaterialInputWrongType).items(0..=4)?;
    let inputs = items.iter().zip(0..).map(|(item, position)| {
        item.closed(keys)?.get("name").name()?;
        let repeated = item.coded(Code::MaterialInputDuplicate);
        let name = unique_id(&repeated.get("name"), &mut names)?.to_owned();
        let width = item.get("type").word(&["f32", "vec2<f32>", "vec3<f32>", "vec4<f32>"])? as u32 + 1;
        let lane = item.get("lane").optional(|n| n.integer(0..=3))?.unwrap_or(position);
        if !lanes.insert(lane) {
            let message = format!("lane {lane} is used twice");
            return Err(repeated.error(message, "one input a lane", "give this input a free lane"));
        }
        Ok(ParticleInput { name, width, lane })
    });
    inputs.collect()
}
