//! Writes the built-in images and meshes. `src/effect/source/builtin.rs` lists each by the name that it has here.

use std::{error::Error, fs, path::Path};

use glam::{UVec2, uvec2};
use image::{
    DynamicImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};

use crate::{
    billow,
    canvas::{centred, normal_map, shaded_tile, sheet, sprite, tile},
    marks, meshes, solids, sprites, tiles, water,
};

pub fn write_all(folder: &Path) -> Result<(), Box<dyn Error>> {
    for (name, image) in images() {
        let file = fs::File::create(folder.join(format!("{name}.png")))?;
        image.write_with_encoder(PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::Adaptive))?;
    }
    let meshes = [
        ("ring", meshes::ring()),
        ("arc", meshes::arc()),
        ("dome", meshes::dome()),
        ("orb", meshes::orb()),
        ("honeycomb", meshes::honeycomb()),
        ("cone", meshes::cone()),
        ("tube", meshes::tube()),
        ("bowl", meshes::bowl()),
        ("funnel", meshes::funnel()),
        ("rocks", solids::rocks()?),
    ];
    for (name, text) in meshes {
        fs::write(folder.join(format!("{name}.obj")), text)?;
    }
    Ok(())
}

fn images() -> Vec<(&'static str, DynamicImage)> {
    const NOISE: UVec2 = UVec2::splat(256);
    const STRIP: UVec2 = uvec2(512, 128);
    const GRADIENT: UVec2 = UVec2::splat(128);
    let billow = billow::bake();
    vec![
        ("billow-a", billow.a.into()),
        ("billow-b", billow.b.into()),
        ("billow-motion", billow.motion.into()),
        ("smoke", sheet(4, 160, sprites::smoke)),
        ("wisps", sheet(2, 192, sprites::wisp)),
        ("flame", sheet(4, 128, sprites::flame)),
        ("glow", sprite(128, sprites::glow)),
        ("flash", sprite(256, sprites::flash)),
        ("flare", sheet(1, 384, sprites::flare)),
        ("star", sprite(128, sprites::star)),
        ("spark", sprite(64, sprites::spark)),
        ("ring", sprite(384, sprites::ring)),
        ("ring-normal", normal_map(192, |uv| sprites::shock_height(centred(uv)))),
        ("halo", sprite(256, sprites::halo)),
        ("swirl", sprite(384, sprites::swirl)),
        ("cracks", marks::cracks()),
        ("scorch", sheet(1, 384, marks::scorch)),
        ("magic-circle", marks::magic_circle()),
        ("rune-ring", marks::rune_ring()),
        ("runes", marks::runes()),
        ("drop", sheet(1, 64, water::drop)),
        ("splash", sheet(4, 192, water::splash)),
        ("crown", shaded_tile(uvec2(768, 384), water::crown)),
        ("foam", sprite(384, water::foam)),
        ("ripple", sprite(384, water::ripple)),
        ("ripple-normal", normal_map(256, |uv| water::ripple_height(centred(uv)))),
        ("streak", tile(STRIP, tiles::streak)),
        ("slash", tile(STRIP, tiles::slash)),
        ("fade", tile(GRADIENT, tiles::fade)),
        ("band", tile(GRADIENT, tiles::band)),
        ("edge", tile(GRADIENT, tiles::edge)),
        ("clouds", tile(NOISE, tiles::clouds)),
        ("cells", tile(NOISE, tiles::cells)),
        ("caustics", tile(NOISE, tiles::caustics)),
        ("fibres", tile(NOISE, tiles::fibres)),
        ("licks", tile(NOISE, tiles::licks)),
        ("waves-normal", normal_map(NOISE.x, tiles::wave_height)),
    ]
}
