//! Makes the files that are embedded in the executable, and the README's gallery.
//!
//! Run it from the repository's root: `cargo run --release --example generate_assets [-- PART [PRESET...]]`. The parts
//! are `builtin`, `thumbnails` and `gallery`, and without one it makes them all. The last two draw the presets that
//! you name, or all of them, as they and the built-ins were when this program was compiled. The gallery needs `ffmpeg`.

mod billow;
mod builtin;
mod canvas;
mod gallery;
mod marks;
mod meshes;
mod noise;
mod solids;
mod sprites;
mod tiles;
mod water;

use std::{error::Error, fs};

use emberscope::Preview;
use image::codecs::jpeg::JpegEncoder;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let parts = arguments.first().map_or(vec!["builtin", "thumbnails", "gallery"], |part| vec![part]);
    let mut presets: Vec<_> = arguments.iter().skip(1).map(String::as_str).collect();
    if presets.is_empty() {
        presets = Preview::presets().collect();
    }
    for part in parts {
        match part {
            "builtin" => {
                builtin::write_all("assets/builtin".as_ref())?;
                fs::write("presets/vortex/vortex-field.vf", solids::vortex())?;
            }
            "thumbnails" => presets.iter().try_for_each(|name| write_thumbnail(name))?,
            "gallery" => gallery::write("docs/images/presets.webp".as_ref(), &presets)?,
            _ => return Err(format!("there is no part `{part}`; use `builtin`, `thumbnails` or `gallery`").into()),
        }
    }
    Ok(())
}

fn write_thumbnail(preset: &str) -> Result<(), Box<dyn Error>> {
    let thumbnail = Preview::open(format!("preset:{preset}"))?.thumbnail()?;
    let file = fs::File::create(format!("assets/thumbnails/{preset}.jpg"))?;
    Ok(thumbnail.write_with_encoder(JpegEncoder::new_with_quality(file, 88))?)
}
