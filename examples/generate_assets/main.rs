//! Writes the presets' textures, rocks and vector field to `assets/generated`, and their pictures
//! to `assets/thumbnails`.
//!
//! Run it from the repository's root: `cargo run --release --example generate_assets`.

mod noise;
mod solids;
mod textures;

use std::{error::Error, fs, path::Path};

use emberscope::Preview;
use image::codecs::jpeg::JpegEncoder;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new("assets/generated");
    fs::create_dir_all(folder)?;
    textures::sheet(4, 160, textures::smoke).save(folder.join("smoke.png"))?;
    textures::sheet(4, 128, textures::flame).save(folder.join("flame.png"))?;
    textures::sheet(2, 192, textures::spray).save(folder.join("spray.png"))?;
    textures::sheet(1, 256, textures::flash).save(folder.join("flash.png"))?;
    textures::sheet(1, 128, textures::glow).save(folder.join("glow.png"))?;
    textures::sheet(1, 384, textures::ring).save(folder.join("ring.png"))?;
    fs::write(folder.join("rocks.obj"), solids::rocks()?)?;
    fs::write(folder.join("vortex.vf"), solids::vortex())?;
    for name in Preview::presets() {
        let file = fs::File::create(format!("assets/thumbnails/{name}.jpg"))?;
        Preview::open(format!("preset:{name}"))?
            .thumbnail()?
            .write_with_encoder(JpegEncoder::new_with_quality(file, 88))?;
    }
    Ok(())
}
