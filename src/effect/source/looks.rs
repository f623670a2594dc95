//! The keys of a material that layer textures, light a sheet, turn a billboard, bend the picture or project a decal.

use glam::{BVec2, Vec2, Vec3};
use serde_json::json;

use super::{
    format::{Format, between, boolean, choice, image_file, json_object, key, list, map, rgb, vec3, vector_schema},
    json::{Node, SpannedName, keywords},
    renderer::RendererKind::{Billboard, Mesh},
    writer::numbers,
};

pub const MAX_RAMP_COLORS: usize = 8;

keywords! {
    /// How a billboard is turned.
    SpriteFacing { Camera, Velocity, Axis, Fixed }
}

keywords! {
    /// What makes erosion advance: the particle's alpha as it falls, or its age.
    ErosionDriver { Alpha, Life }
}

json_object! {
    /// The keys of a material that ForgeaX has nothing for, and that change how its pixels are found or shaded.
    #[derive(Clone, Debug)]
    pub struct Looks {
        /// A billboard faces the `camera`, points its top along its `velocity`, turns only about an `axis`, or is
        /// `fixed` by the particle's `mesh_orientation`.
        pub facing: SpriteFacing =
            key("facing", choice()).default(SpriteFacing::Camera).only_on(&[Billboard]).lost_in_packs(),
        /// The direction in the world that a billboard with the facing `axis` turns about.
        pub axis: Vec3 = key("axis", direction()).default(Vec3::Y).only_on(&[Billboard]).lost_in_packs(),
        /// Projects a billboard down on to the stage and the models inside its box.
        pub is_decal: bool = key("decal", boolean()).default(false).only_on(&[Billboard]).lost_in_packs(),
        /// Bends the picture behind the particles, as hot air does, instead of adding colour.
        pub distortion: Option<Distortion> =
            key("distortion", Distortion::keys().closed_object()).optional().lost_in_packs(),
        pub uv: UvMotion = UvMotion::keys(),
        /// A second image that multiplies alpha by its brightness.
        pub mask: Option<TextureLayer> = key("mask", TextureLayer::keys().closed_object()).optional().lost_in_packs(),
        /// Eats the particle away, from the dark parts of a noise to the bright ones.
        pub erosion: Option<Erosion> = key("erosion", Erosion::keys().closed_object()).optional().lost_in_packs(),
        /// Colours that replace the texture's, from its faint parts to its bright ones. With six-way lighting they
        /// colour the glow.
        pub color_ramp: Vec<Vec3> = key("colorRamp", color_ramp()).hidden_default(Vec::new()).lost_in_packs(),
        /// Light along the outline of a mesh.
        pub rim: Option<Rim> = key("rim", Rim::keys().closed_object()).optional().only_on(&[Mesh]).lost_in_packs(),
        /// An image of the surface's directions, laid out like the texture. Lights show its relief, and a distortion
        /// follows it.
        pub normal_map: Option<SpannedName> = key("normalMap", image_file()).optional().lost_in_packs(),
        /// Two images of a sheet that is lit from six sides, with which any light falls on it.
        pub six_way: Option<SixWay> =
            key("sixWay", SixWay::keys().closed_object()).label("Six-way light").optional().only_on(&[Billboard]).lost_in_packs(),
        /// An image of how a sheet moves from each frame to the next, with which few frames play smoothly.
        pub motion_vectors: Option<MotionVectors> =
            key("motionVectors", MotionVectors::keys().closed_object()).optional().only_on(&[Billboard]).lost_in_packs(),
        /// Green points down in the normal map and the motion vectors, as it does for Unreal.
        pub is_green_down: bool = key("greenDown", boolean()).label("Green is down").default(false).lost_in_packs(),
        /// An image that multiplies the glow in place of the texture, and is laid out like it.
        pub emissive_map: Option<SpannedName> =
            key("emissiveMap", image_file()).label("Glow map").optional().lost_in_packs(),
        /// The glow map, or the glow in the six-way maps, is multiplied by alpha already, as in a bake. It then also
        /// shines where the particle is clear.
        pub is_glow_premultiplied: bool =
            key("premultipliedGlow", boolean()).label("Glow is premultiplied").default(false).only_on(&[Billboard]).lost_in_packs(),
        /// An image of a sheet's depth, with which a billboard sinks into the stage as a volume would.
        pub depth_map: Option<DepthMap> =
            key("depthMap", DepthMap::keys().closed_object()).optional().only_on(&[Billboard]).lost_in_packs(),
        /// More images by name. The fragment hook reads each with `sample_NAME(uv)`.
        pub named_textures: Vec<(String, SpannedName)> =
            key("textures", named_textures()).label("Shader textures").hidden_default(Vec::new()).lost_in_packs(),
    }
}

json_object! {
    /// How an image is repeated and moved across a particle.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct UvMotion {
        /// Repeats of the image across and down.
        pub scale: Vec2 = key("uvScale", pair()).label("Repeats").default(Vec2::ONE).lost_in_packs(),
        /// Repeats that the image moves by in a second, to the right and down.
        pub scroll: Vec2 = key("scroll", pair()).default(Vec2::ZERO).lost_in_packs(),
    }
}

json_object! {
    /// A repeating grey image, or noise.
    #[derive(Clone, Debug)]
    pub struct TextureLayer {
        /// Without an image, smooth noise is used.
        pub texture: Option<SpannedName> = key("texture", image_file()).optional(),
        pub uv: UvMotion = UvMotion::keys(),
    }
}

json_object! {
    #[derive(Clone, Debug)]
    pub struct Erosion {
        pub noise: TextureLayer = TextureLayer::keys(),
        /// The particle erodes as its `alpha` falls, instead of fading, or over its `life`.
        pub driver: ErosionDriver = key("by", choice()).label("Driven by").default(ErosionDriver::Alpha),
        /// The width of the fading edge, as a share of the noise's range.
        pub softness: f32 = key("softness", between(0.0, 1.0)).default(0.1),
        /// Light along the edge: linear RGB.
        pub edge_color: Vec3 = key("edgeColor", rgb()).default(Vec3::ZERO),
    }
}

json_object! {
    #[derive(Clone, Copy, Debug)]
    pub struct Rim {
        /// Linear RGB.
        pub color: Vec3 = key("color", rgb()).default(Vec3::ONE),
        /// A higher power makes the rim thinner.
        pub power: f32 = key("power", between(0.125, 16.0)).default(3.0),
        /// How much a blended mesh clears where it faces the camera.
        pub clear: f32 = key("clear", between(0.0, 1.0)).label("Clear middle").default(0.0),
    }
}

json_object! {
    #[derive(Clone, Copy, Debug)]
    pub struct Distortion {
        /// The longest shift, where alpha is 1.
        pub strength: f32 = key("strength", between(0.0, 100.0).example(0.05)).unit("world units"),
    }
}

json_object! {
    #[derive(Clone, Debug)]
    pub struct SixWay {
        /// Lit from the right, the top and the back; and alpha.
        pub a: SpannedName = key("a", image_file()).label("Right, top, back"),
        /// Lit from the left, the bottom and the front; and the glow.
        pub b: SpannedName = key("b", image_file()).label("Left, bottom, front"),
    }
}

json_object! {
    #[derive(Clone, Debug)]
    pub struct MotionVectors {
        /// Red is right and green is up, with no motion at middle grey.
        pub texture: SpannedName = key("texture", image_file()),
        /// The longest motion from one frame to the next, as a share of a frame's side.
        pub scale: f32 = key("scale", between(0.0, 4.0).example(0.05)),
    }
}

json_object! {
    #[derive(Clone, Debug)]
    pub struct DepthMap {
        /// Black is nearest to the camera.
        pub texture: SpannedName = key("texture", image_file()),
        /// The depth from black to white, as a share of the sprite's width.
        pub range: f32 = key("range", between(0.0, 100.0)).default(1.0),
    }
}

fn pair() -> Format<Vec2> {
    Format::simple(vector_schema(2..=2), |node| node.floats().map(Vec2::from), |value| numbers(*value))
}

fn direction() -> Format<Vec3> {
    vec3().with_reader(|format, node| {
        let vector = format.read(node)?;
        let has_length = vector.try_normalize().is_some();
        node.report(if has_length { Ok(vector) } else { Err(node.unexpected("a direction, such as [0, 1, 0]")) })
    })
}

fn color_ramp() -> Format<Vec<Vec3>> {
    let read = |_: &Format<Vec<Vec3>>, node: &Node<'_>| node.read_list(0..=MAX_RAMP_COLORS, |item| rgb().read(item));
    list(rgb().example(json!([1, 1, 1]))).annotated("maxItems", MAX_RAMP_COLORS).with_reader(read)
}

/// The format of `textures`, whose names become parts of the names of WGSL functions.
fn named_textures() -> Format<Vec<(String, SpannedName)>> {
    map(image_file()).with_reader(|format, node| {
        let textures = format.read(node)?;
        node.read_each(node.entries(), |(name, value)| {
            let is_word = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let message = match name {
                _ if !is_word => format!("`{name}` cannot be part of a function's name"),
                "texture" => "`sample_texture` reads the material's own `texture` already".to_owned(),
                _ => return Some(()),
            };
            value.report(Err(value.error(message, "a name of letters, digits and `_`", "rename it, as in `noise_2`")))
        })?;
        Some(textures)
    })
}

/// What a material uses one of its further images for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MapRole {
    Mask,
    Erosion,
    Normal,
    MotionVectors,
    SixWayA,
    SixWayB,
    Emissive,
    Depth,
    /// The entry of `textures` with this index.
    Named(u32),
}

impl MapRole {
    /// Whether the image is laid out like the material's texture, frame for frame. The others repeat.
    pub fn follows_sheet(self) -> bool {
        !matches!(self, Self::Mask | Self::Erosion | Self::Named(_))
    }

    /// Whether the image holds colours, which are decoded as its file says. The others hold linear data.
    pub fn holds_color(self) -> bool {
        matches!(self, Self::Emissive | Self::Named(_))
    }

    /// Whether the image's four channels are independent, so that alpha must not multiply the others.
    pub fn has_independent_channels(self) -> bool {
        self.follows_sheet() && self != Self::Emissive
    }

    /// The key that names the image.
    pub fn key(self) -> &'static str {
        match self {
            Self::Mask => "mask",
            Self::Erosion => "erosion",
            Self::Normal => "normalMap",
            Self::MotionVectors => "motionVectors",
            Self::SixWayA | Self::SixWayB => "sixWay",
            Self::Emissive => "emissiveMap",
            Self::Depth => "depthMap",
            Self::Named(_) => "textures",
        }
    }
}

impl UvMotion {
    pub fn is_identity(&self) -> bool {
        *self == Self { scale: Vec2::ONE, scroll: Vec2::ZERO }
    }

    /// Whether any part of a particle shows what lies beyond the image's edge, along u and along v.
    pub fn leaves_image(&self) -> BVec2 {
        self.scroll.cmpne(Vec2::ZERO) | self.scale.cmplt(Vec2::ZERO) | self.scale.cmpgt(Vec2::ONE)
    }
}

impl Looks {
    /// Lists the images that these keys name, in the order of their roles.
    pub fn map_files(&self) -> Vec<(MapRole, &SpannedName)> {
        let built_in = [
            (MapRole::Mask, self.mask.as_ref().and_then(|mask| mask.texture.as_ref())),
            (MapRole::Erosion, self.erosion.as_ref().and_then(|erosion| erosion.noise.texture.as_ref())),
            (MapRole::Normal, self.normal_map.as_ref()),
            (MapRole::MotionVectors, self.motion_vectors.as_ref().map(|vectors| &vectors.texture)),
            (MapRole::SixWayA, self.six_way.as_ref().map(|maps| &maps.a)),
            (MapRole::SixWayB, self.six_way.as_ref().map(|maps| &maps.b)),
            (MapRole::Emissive, self.emissive_map.as_ref()),
            (MapRole::Depth, self.depth_map.as_ref().map(|map| &map.texture)),
        ];
        let named = self.named_textures.iter().zip(0..).map(|((_, file), index)| (MapRole::Named(index), file));
        built_in.into_iter().filter_map(|(role, file)| Some((role, file?))).chain(named).collect()
    }

    /// Whether these keys can make a pixel clear that the particle's colour and texture would cover.
    pub fn cuts_holes(&self) -> bool {
        self.mask.is_some() || self.erosion.is_some()
    }
}
