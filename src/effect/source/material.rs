//! Parses material files, which say how a renderer's particles are textured, shaded and blended.

use std::{
    collections::HashSet,
    sync::{Arc, LazyLock},
};

use glam::{BVec2, Vec3, Vec4};
use serde_json::{Value, json};
use wgpu::AddressMode;

use super::{
    format::{
        self, Format, Key, between, boolean, choice, image_file, integer, json_object, key, list, reference, rgb, rgba,
    },
    json::{Node, SpannedName, keywords, unique_id},
    looks::Looks,
    render_state::{RenderState, Sampler},
    renderer::{
        Blend,
        RendererKind::{self, Beam, Billboard, Mesh, Ribbon, Trail},
    },
    texture_sheet::TextureSheet,
    tone_map::ToneMap,
};
use crate::effect::diagnostic::{Checked, Code, SourceFile, Span};

keywords! {
    /// How a texture's colour values are encoded. Alpha is always linear.
    ColorSpace { Srgb, Linear }
}

keywords! {
    /// How a texture is sampled beyond its edge.
    Wrap { Clamp, Repeat }
}

keywords! {
    /// The unit of a strip's `width`. One screen unit is half the picture's height.
    WidthUnits { World, Screen }
}

const STRIPS: &[RendererKind] = &[Ribbon, Trail, Beam];
const BILLBOARDS_AND_STRIPS: &[RendererKind] = &[Billboard, Ribbon, Trail, Beam];
const MESHES_AND_STRIPS: &[RendererKind] = &[Mesh, Ribbon, Trail, Beam];

json_object! {
    /// A validated `NAME.material.json`, a material from a pack, or a built-in material. The inspector lists the keys
    /// in this order.
    #[derive(Clone, Debug)]
    pub struct Material {
        /// A PNG, JPEG, WebP, TGA, DDS, KTX2, EXR or HDR file, from this file.
        pub texture: Option<SpannedName> = key("texture", image_file()).optional().check_order(-2),
        /// By default as the file says: linear for EXR and HDR, and sRGB for most others.
        pub color_space: Option<ColorSpace> = key("colorSpace", choice()).label("Encoding").optional(),
        /// The texture's colours are multiplied by its alpha already. By default as the file says; true for EXR.
        pub premultiplied: Option<bool> = key("premultiplied", boolean()).optional(),
        /// The texture is a finished picture, such as an exported flipbook. Its colours are turned back into the
        /// light that made them, through the tone map that is named here. `true` stands for `soft`.
        pub tone_map: ToneMap = key("toneMapped", ToneMap::flag_or_name()).label("Undo tone map").default(ToneMap::None).lost_in_packs(),
        /// The texture's grid of frames, for billboards that give none.
        pub sheet: Option<TextureSheet> = key("textureSheet", TextureSheet::format()).label("Flipbook").optional().only_on(&[Billboard]),
        /// After the last frame of a sheet comes the first.
        pub loops: bool = key("loops", boolean()).label("Loop frames").default(false).only_on(&[Billboard]).lost_in_packs(),
        /// Beyond the texture's edge. `repeat` by default where the texture is tiled or scrolls.
        pub wrap: Option<Wrap> = key("wrap", choice()).optional().check_order(-1),
        /// Repeats of the texture along a strip.
        pub tiling: f32 = key("tiling", between(0.0, 1024.0)).default(1.0).only_on(STRIPS).check_order(-2),
        /// The texture repeats along a strip after this length, and does not slide. It takes the place of `tiling`.
        pub tile_length: Option<f32> = key("tileLength", between(0.001, 1e4).example(1))
            .label("Repeat every")
            .unit("world units")
            .optional()
            .only_on(STRIPS)
            .lost_in_packs(),
        /// Each segment of a ribbon or a trail is drawn as a curve of this many pieces.
        pub smoothing: u32 =
            key("smoothing", integer(1..=16)).label("Curve smoothing").default(1).only_on(&[Ribbon, Trail]).lost_in_packs(),
        /// Fades between the frames of a sheet.
        pub frame_blend: bool = key("frameBlend", boolean()).label("Blend frames").default(false).only_on(&[Billboard]).lost_in_packs(),
        /// Fades towards the edge. True by default where there is no texture.
        pub authored_falloff: Option<bool> = key("falloff", boolean()).label("Fade to edge").optional().only_on(BILLBOARDS_AND_STRIPS),
        /// Multiplies the colour: linear RGB or RGBA.
        pub tint: Vec4 = key("tint", rgba()).default(Vec4::ONE),
        /// Light added after lighting: linear RGB.
        pub emissive: Vec3 = key("emissive", rgb()).label("Glow").hidden_default(Vec3::ZERO),
        /// For strips (alpha by default) and meshes (opaque by default).
        pub blend: Option<Blend> = key("blend", choice()).optional().only_on(MESHES_AND_STRIPS),
        /// One screen unit is half the picture's height.
        pub width_units: WidthUnits = key("widthUnits", choice()).default(WidthUnits::World).only_on(STRIPS),
        /// Seconds of a billboard's velocity that are added to its length.
        pub stretch: f32 = key("stretch", between(0.0, 10.0)).default(0.0).only_on(&[Billboard]).lost_in_packs(),
        /// The stage's lights fall on billboards and strips.
        pub lit: bool = key("lit", boolean()).default(false).only_on(BILLBOARDS_AND_STRIPS).lost_in_packs(),
        /// For lit meshes.
        pub roughness: f32 = key("roughness", between(0.0, 1.0)).default(0.5).only_on(&[Mesh]),
        /// For lit meshes.
        pub metallic: f32 = key("metallic", between(0.0, 1.0)).default(0.0).only_on(&[Mesh]),
        pub looks: Looks = Looks::keys(),
        /// The particles light the stage.
        pub light: Option<ParticleLight> =
            key("light", ParticleLight::keys().closed_object()).label("Casts light").optional().lost_in_packs(),
        /// A WGSL file with `vfx_fragment`, from this file.
        pub hook: Option<SpannedName> = key("hook", reference()).label("Custom shader").optional().lost_in_packs(),
        /// The fields that a renderer's `materialInputs` may name.
        pub authored_inputs: Vec<ParticleInput> =
            key("particleInputs", ParticleInput::list(&[])).label("Shader inputs").hidden_default(Vec::new()),
    }
    derived(root) {
        /// The span of the material's JSON, or `None` for a built-in material.
        pub span: Option<Span> = Some(root.span.clone()),
        /// The JSON pointer to the material within its file.
        pub pointer: String = String::new(),
        /// The standard values of a material from a pack. `[0]` is `baseColor`, `[1]` is `emissive` with
        /// `emissiveIntensity` in `w`, and `[2]` is `metallic`, `roughness`, `clearcoat` and `clearcoatRoughness`.
        pub pack_values: Option<[Vec4; 3]> = None,
        /// The `renderState` of a material from a pack.
        pub render_state: Option<RenderState> = None,
        pub sampler: Sampler = texture_sampler(wrap, BVec2::splat(tiling > 1.0) | BVec2::new(tile_length.is_some(), false) | looks.uv.leaves_image()),
        /// Whether billboards fade to a disc, and strips fade towards their edges.
        pub falloff: bool = authored_falloff.unwrap_or(texture.is_none() && looks.six_way.is_none()),
        /// The particle fields that the material accepts. This is `None` for a built-in material, which accepts any
        /// field.
        pub particle_inputs: Option<Vec<ParticleInput>> = Some(authored_inputs.clone()),
    }
}

pub(super) static FORMAT: LazyLock<Format<Material>> =
    LazyLock::new(|| Material::keys().file("materialVersion", false));

/// Without an authored `wrap`, a texture repeats only along the axes on which it is tiled or scrolls. Along the other,
/// repeating would filter one edge into the opposite one, and leave a hairline there.
fn texture_sampler(wrap: Option<Wrap>, is_tiled: BVec2) -> Sampler {
    let address = [is_tiled.x, is_tiled.y].map(|is_tiled| match wrap.map_or(is_tiled, |wrap| wrap == Wrap::Repeat) {
        true => AddressMode::Repeat,
        false => AddressMode::ClampToEdge,
    });
    Sampler { address, ..Sampler::trilinear(AddressMode::ClampToEdge) }
}

json_object! {
    /// The point light that a renderer's particles cast on the environment.
    #[derive(Clone, Copy, Debug)]
    pub struct ParticleLight {
        /// Multiplies the sum of the particles' colours.
        pub intensity: f32 = key("intensity", between(0.0, 1e6).example(0.05)),
        /// World units.
        pub range: f32 = key("range", between(0.0625, 1e4)).default(12.0),
    }
}

json_object! {
    /// A particle field that a material takes as an input.
    #[derive(Clone, Debug)]
    pub struct ParticleInput {
        /// A VfxCustom or VfxParticle field.
        pub name: String = key("name", format::name().example("age")),
        /// The number of floats, from 1 to 4.
        pub component_count: u32 = key("type", float_type()).help("Its type."),
        /// By default its position in this list.
        pub lane: u32 = key("lane", integer(0..=3)).label("Slot").default_from(|node| node.index as u32),
    }
}

/// The format of a WGSL float or vector type, which is held as its number of components.
fn float_type() -> Format<u32> {
    const TYPES: [&str; 4] = ["f32", "vec2<f32>", "vec3<f32>", "vec4<f32>"];
    let read = |node: &Node<'_>| Ok(node.one_of(&TYPES)? as u32 + 1);
    Format::simple(json!({ "enum": TYPES }), read, |width| TYPES[*width as usize - 1].into())
}

impl ParticleInput {
    /// The format of a list of inputs with unique names and lanes. An item may also have the `ignored` keys, which
    /// are not read.
    pub(super) fn list(ignored: &[&'static str]) -> Format<Vec<Self>> {
        const MAX_LANES: usize = 4;
        let keys = Self::keys();
        let allowed_keys = [&keys.names(), ignored].concat();
        list(keys.clone().closed_object()).annotated("maxItems", MAX_LANES).with_reader(move |_, node| {
            let (mut names, mut lanes) = (HashSet::new(), HashSet::new());
            node.with_code(Code::MaterialInputWrongType).read_list(0..=MAX_LANES, |item| {
                let duplicate_node = item.closed_object(&allowed_keys)?.with_code(Code::MaterialInputDuplicate);
                if item.get("name").name().is_ok() {
                    item.report(unique_id(&duplicate_node.get("name"), &mut names));
                }
                let input = keys.read(item).filter(|_| !item.get("lane").is_misspelt())?;
                if !lanes.insert(input.lane) {
                    let message = format!("lane {} is used twice", input.lane);
                    return item.report(Err(duplicate_node.error(
                        message,
                        "one input a lane",
                        "give this input a free lane",
                    )));
                }
                Some(input)
            })
        })
    }
}

/// The private schema keyword that [`Key::only_on`] sets.
const RENDERERS_KEYWORD: &str = "x-renderers";
/// The private schema keyword that [`Key::lost_in_packs`] sets.
const LOST_IN_PACKS_KEYWORD: &str = "x-lost-in-packs";

impl<T: Clone + Send + Sync + 'static> Key<T> {
    /// Makes the inspector show this material key only for these kinds of renderer.
    pub(super) fn only_on(self, kinds: &[RendererKind]) -> Self {
        self.annotated(RENDERERS_KEYWORD, kinds.iter().map(ToString::to_string).collect::<Value>())
    }

    /// Marks a material key that a pack cannot store, so that an export warns when the key is set.
    pub(super) fn lost_in_packs(self) -> Self {
        self.annotated(LOST_IN_PACKS_KEYWORD, true)
    }
}

/// Returns the names of the material keys whose schema `accept` allows.
fn keys_where(accept: impl Fn(&Value) -> bool) -> Vec<&'static str> {
    let properties = FORMAT.schema["properties"].as_object().into_iter().flatten();
    properties.filter(|(_, schema)| accept(schema)).map(|(name, _)| name.as_str()).collect()
}

impl Material {
    /// Returns `builtin:soft` if `falloff` is true, and `builtin:flat` otherwise.
    pub fn builtin(falloff: bool) -> Self {
        static DEFAULTS: LazyLock<Material> = LazyLock::new(|| FORMAT.defaults("{}"));
        Self { span: None, particle_inputs: None, falloff, ..DEFAULTS.clone() }
    }

    /// Whether the material uses Program v3's standard shading, as built-in materials and those from packs do, rather
    /// than coming from a material file.
    pub fn is_builtin(&self) -> bool {
        self.particle_inputs.is_none() || self.pack_values.is_some()
    }

    /// Whether any key makes the material give off light besides its colour.
    pub fn glows(&self) -> bool {
        let has_glowing_edge = self.looks.erosion.as_ref().is_some_and(|erosion| erosion.edge_color != Vec3::ZERO);
        self.emissive != Vec3::ZERO || self.looks.emissive_map.is_some() || has_glowing_edge
    }

    pub fn parse(file: &Arc<SourceFile>) -> Checked<Self> {
        FORMAT.parse(file, Code::MaterialInvalid)
    }

    /// Returns the material keys that have no effect on this kind of renderer.
    pub fn keys_unused_on(kind: RendererKind) -> Vec<&'static str> {
        keys_where(|schema| {
            schema[RENDERERS_KEYWORD].as_array().is_some_and(|kinds| !kinds.contains(&kind.to_string().into()))
        })
    }

    /// Returns the keys that this material sets and that a pack cannot store for any kind of renderer.
    pub fn keys_lost_in_packs(&self) -> Vec<&'static str> {
        let written = FORMAT.write(self);
        let mut keys = keys_where(|schema| schema[LOST_IN_PACKS_KEYWORD] == true);
        keys.retain(|key| written.get(key).is_some());
        keys
    }
}
