//! The options of `export` that only a flipbook has.

use clap::Args;
use glam::{UVec2, Vec3};
use strum::VariantArray;

use super::arguments::{one_of, parse_size};
use crate::effect::source::{BakeCamera, BakeMap, BakeSettings, GameEngine};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Flipbooks")]
pub struct BakeOptions {
    /// Any of color, normal, motion, emission, depth, six-way and albedo, with commas between them, or all [default: color]
    #[arg(long, value_name = "LIST", value_parser = parse_maps)]
    maps: Option<MapList>,
    /// The engine whose conventions the maps follow [default: unity]
    #[arg(long = "for", value_name = "ENGINE", value_parser = one_of::<GameEngine>())]
    engine: Option<GameEngine>,
    /// The size of the whole sheet, instead of --size
    #[arg(long, value_name = "WxH", value_parser = parse_sheet)]
    sheet: Option<UVec2>,
    /// The first two are fitted to the effect, and `scene` takes the scene's as it is [default: orthographic]
    #[arg(long, value_parser = one_of::<BakeCamera>())]
    camera: Option<BakeCamera>,
    /// From the effect towards the camera [default: that of the scene's camera, or else 0,0,1]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_direction, allow_hyphen_values = true)]
    direction: Option<Vec3>,
    /// Moves the camera with the effect
    #[arg(long)]
    follow: bool,
    /// The clear pixels at each edge of a frame [default: 1 for each 128 of the frame]
    #[arg(long, value_name = "PIXELS")]
    padding: Option<u32>,
    /// The samples along each side of a pixel [default: 2]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(BakeSettings::MAX_SUPERSAMPLING)))]
    supersampling: Option<u32>,
}

/// The maps of one option. clap would take a plain `Vec` for an option that is given several times.
#[derive(Clone, PartialEq)]
struct MapList(Vec<BakeMap>);

impl BakeOptions {
    /// Returns the settings that the options make, or `None` if none of them is given.
    pub fn settings(self) -> Option<BakeSettings> {
        let defaults = BakeSettings::default();
        (self != Self::default()).then(|| BakeSettings {
            maps: self.maps.map_or_else(|| defaults.maps.clone(), |list| list.0),
            engine: self.engine.unwrap_or(defaults.engine),
            sheet: self.sheet,
            camera: self.camera,
            direction: self.direction,
            follows: self.follow,
            padding: self.padding,
            supersampling: self.supersampling.unwrap_or(defaults.supersampling),
            ..defaults
        })
    }
}

fn parse_maps(text: &str) -> Result<MapList, String> {
    if text == "all" {
        return Ok(MapList(BakeMap::VARIANTS.to_vec()));
    }
    let find = |name: &str| {
        BakeMap::VARIANTS.iter().copied().find(|map| map.to_string() == name.trim()).ok_or_else(|| {
            let names: Vec<_> = BakeMap::VARIANTS.iter().map(ToString::to_string).collect();
            format!("`{name}` is no map; use `all`, or any of {}", names.join(", "))
        })
    };
    text.split(',').map(find).collect::<Result<_, _>>().map(MapList)
}

/// Parses a size such as `2048x1024`, or the side of a square.
fn parse_sheet(text: &str) -> Result<UVec2, &'static str> {
    parse_size(text).or_else(|_| parse_size(&format!("{text}x{text}")))
}

fn parse_direction(text: &str) -> Result<Vec3, &'static str> {
    let components: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let components = components.and_then(|components| <[f32; 3]>::try_from(components).ok());
    components.map(Vec3::from).ok_or("write it like 0,0,1")
}
