//! Reads the MTL files that hold the materials of an OBJ, with the keys that Blender adds for PBR.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2, Vec3};
use wgpu::AddressMode;

use super::{
    Draft,
    obj::for_each_obj_statement,
    textures::{Image, Map, MapKind, UvMapping},
};
use crate::effect::source::{AlphaMode, PbrMaterial, Sampler};

/// The keywords of the maps, in lower case. Of two for one kind, the first counts.
const MAP_KEYWORDS: [(MapKind, &[&str]); 5] = [
    (MapKind::BaseColor, &["map_kd"]),
    (MapKind::Normal, &["norm", "map_bump", "bump"]),
    (MapKind::Metallic, &["map_pm"]),
    (MapKind::Roughness, &["map_pr"]),
    (MapKind::Emissive, &["map_ke"]),
];
/// The options of a map that take a word. All others take numbers.
const WORD_OPTIONS: [&str; 7] = ["-blendu", "-blendv", "-cc", "-clamp", "-colorspace", "-imfchan", "-type"];

/// What follows the keyword of a map: its options, and then the name of its file, which may have spaces.
pub struct MtlMap<'a> {
    pub options: &'a str,
    pub file: &'a str,
}

impl<'a> MtlMap<'a> {
    pub fn parse(arguments: &'a str) -> Self {
        let (mut file, mut option) = (arguments, "");
        while let Some((word, rest)) = file.split_once(char::is_whitespace) {
            let is_value = WORD_OPTIONS.contains(&option) || !option.is_empty() && word.parse::<f32>().is_ok();
            if !is_value && (!word.starts_with('-') || word.contains(['/', '\\'])) {
                break;
            }
            option = if !is_value {
                word
            } else if WORD_OPTIONS.contains(&option) {
                ""
            } else {
                option
            };
            file = rest.trim_start();
        }
        Self { options: &arguments[..arguments.len() - file.len()], file }
    }

    /// Iterates over the words after an option.
    fn values(&self, option: &'static str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.options.split_whitespace().skip_while(move |word| *word != option).skip(1)
    }

    fn pair(&self, option: &'static str, default: f32) -> Vec2 {
        let mut numbers = self.values(option).map_while(number);
        Vec2::from([(); 2].map(|()| numbers.next().unwrap_or(default)))
    }
}

fn number(word: &str) -> Option<f32> {
    word.parse().ok().filter(|number: &f32| number.is_finite())
}

/// One material of a library.
pub(super) struct MtlMaterial {
    pub name: String,
    library: String,
    /// The arguments of each statement, by its keyword in lower case.
    statements: BTreeMap<String, String>,
}

/// Lists the materials of the library that an OBJ calls `library`. What cannot be understood is passed over.
pub(super) fn parse_library(library: &str, bytes: &[u8]) -> Vec<MtlMaterial> {
    let mut materials = Vec::new();
    for_each_obj_statement(bytes, |keyword, arguments| {
        if keyword == "newmtl" {
            let (name, library) = (arguments.to_owned(), library.to_owned());
            materials.push(MtlMaterial { name, library, statements: BTreeMap::new() });
        } else if let Some(material) = materials.last_mut().filter(|_| !arguments.is_empty()) {
            material.statements.insert(keyword.to_lowercase(), arguments.to_owned());
        }
    });
    materials
}

impl MtlMaterial {
    fn numbers(&self, keyword: &str) -> Vec<f32> {
        self.statements.get(keyword).iter().flat_map(|text| text.split_whitespace()).map_while(number).collect()
    }

    fn share(&self, keyword: &str) -> Option<f32> {
        Some(self.numbers(keyword).first()?.clamp(0.0, 1.0))
    }

    fn color(&self, keyword: &str) -> Option<Vec3> {
        match self.numbers(keyword)[..] {
            [grey] => Some(Vec3::splat(grey)),
            [red, green, blue, ..] => Some(Vec3::new(red, green, blue)),
            _ => None,
        }
    }

    fn map(&self, kind: MapKind) -> Option<MtlMap<'_>> {
        let (_, keywords) = MAP_KEYWORDS.iter().find(|(listed, _)| *listed == kind)?;
        Some(MtlMap::parse(keywords.iter().find_map(|keyword| self.statements.get(*keyword))?))
    }

    /// A map replaces its value, as in FBX.
    fn factors(&self) -> PbrMaterial {
        let default = PbrMaterial::default();
        let color = |kind, keyword| self.map(kind).map(|_| Vec3::ONE).or(self.color(keyword));
        let share = |kind, keyword| self.map(kind).map(|_| 1.0).or(self.share(keyword));
        // Blender writes a roughness r as the shininess 1000 (1 - r)².
        let from_shininess =
            self.numbers("ns").first().map(|shininess| 1.0 - (shininess / 1000.0).clamp(0.0, 1.0).sqrt());
        // Some exporters describe a solid surface as wholly transparent.
        let opacity = self.share("d").or(self.share("tr").map(|clear| 1.0 - clear)).filter(|opacity| *opacity > 0.0);
        let alpha = opacity.unwrap_or(1.0);
        let bump_strength = self.map(MapKind::Normal).and_then(|map| number(map.values("-bm").next()?));
        PbrMaterial {
            name: self.name.clone(),
            base_color: color(MapKind::BaseColor, "kd").unwrap_or(Vec3::ONE).extend(alpha),
            metallic: share(MapKind::Metallic, "pm").unwrap_or(default.metallic),
            roughness: share(MapKind::Roughness, "pr").or(from_shininess).unwrap_or(default.roughness),
            normal_scale: bump_strength.unwrap_or(1.0),
            emissive: color(MapKind::Emissive, "ke").unwrap_or(Vec3::ZERO),
            alpha_mode: AlphaMode::from_opacity(alpha, self.statements.contains_key("map_d")),
            is_double_sided: true,
            ..default
        }
    }

    /// Adds the material to a model.
    pub fn add_to(&self, draft: &mut Draft) {
        let images = &mut draft.textures.images;
        let maps = MAP_KEYWORDS.into_iter().filter_map(|(kind, _)| {
            let map = self.map(kind)?;
            let is_same = |image: &Image| image.name == map.file && image.library.as_ref() == Some(&self.library);
            let image = images.values().position(is_same).unwrap_or(images.len());
            images.insert(
                image,
                Image { name: map.file.to_owned(), embedded: None, library: Some(self.library.clone()) },
            );
            let is_clamped = map.values("-clamp").next() == Some("on");
            let sampler = Sampler::trilinear(if is_clamped { AddressMode::ClampToEdge } else { AddressMode::Repeat });
            let transform = Affine2::from_scale_angle_translation(map.pair("-s", 1.0), 0.0, map.pair("-o", 0.0));
            Some(Map { kind, image, sampler, uv: UvMapping::with_v_up(0, transform) })
        });
        let maps = maps.collect();
        draft.textures.maps.push(maps);
        draft.parts.materials.push(self.factors());
    }
}
