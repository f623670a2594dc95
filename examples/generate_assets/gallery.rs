//! Films the presets side by side as one animated WebP, which `ffmpeg` encodes.

use std::{
    error::Error,
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use emberscope::Preview;
use image::{Rgb, RgbImage, imageops};

const COLUMNS: u32 = 5;
const TILE_WIDTH: u32 = 240;
const TILE_HEIGHT: u32 = 160;
const GAP: u32 = 4;
const TICKS_PER_FRAME: u32 = 3;
/// The length of the film, which then repeats.
const TICKS: u32 = 216;

/// One tile of the gallery.
struct Shot {
    preset: &'static str,
    first_tick: u32,
    /// After this many ticks the shot starts again. It divides [`TICKS`].
    ticks: u32,
}

const fn shot(preset: &'static str, first_tick: u32, ticks: u32) -> Shot {
    Shot { preset, first_tick, ticks }
}

const SHOTS: [Shot; 20] = [
    shot("explosion", 0, 216),
    shot("sword-slash", 72, 72),
    shot("portal", 120, 216),
    shot("shield", 60, 216),
    shot("magic-circle", 12, 216),
    shot("fireball", 0, 216),
    shot("tornado", 150, 216),
    shot("aura", 120, 216),
    shot("water-splash", 0, 108),
    shot("fire", 120, 216),
    shot("lightning", 0, 54),
    shot("fireworks", 90, 216),
    shot("smoke", 240, 216),
    shot("impact-sparks", 0, 72),
    shot("debris", 0, 216),
    shot("vortex", 120, 216),
    shot("muzzle-flash", 0, 36),
    shot("rain", 60, 216),
    shot("embers", 120, 216),
    shot("biased-burst", 0, 108),
];

pub fn write(path: &Path, presets: &[&str]) -> Result<(), Box<dyn Error>> {
    let shots: Vec<_> = SHOTS.iter().filter(|shot| presets.contains(&shot.preset)).collect();
    if let Some(name) = presets.iter().find(|name| shots.iter().all(|shot| shot.preset != **name)) {
        return Err(format!("the gallery has no shot of `{name}`").into());
    }
    let width = COLUMNS.min(shots.len() as u32) * (TILE_WIDTH + GAP) - GAP;
    let height = (shots.len() as u32).div_ceil(COLUMNS) * (TILE_HEIGHT + GAP) - GAP;
    let mut frames = vec![RgbImage::from_pixel(width, height, Rgb([18, 20, 24])); (TICKS / TICKS_PER_FRAME) as usize];
    for (index, shot) in (0..).zip(shots) {
        let mut preview = Preview::open(format!("preset:{}", shot.preset))?;
        let (x, y) = (index % COLUMNS * (TILE_WIDTH + GAP), index / COLUMNS * (TILE_HEIGHT + GAP));
        for (number, frame) in (0..).zip(&mut frames) {
            preview.seek(shot.first_tick + number * TICKS_PER_FRAME % shot.ticks)?;
            let tile = imageops::thumbnail(&preview.render(TILE_WIDTH * 2, TILE_HEIGHT * 2)?, TILE_WIDTH, TILE_HEIGHT);
            imageops::replace(frame, &tile, x.into(), y.into());
        }
    }
    let input = format!("-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {} -i -", 60 / TICKS_PER_FRAME);
    // Each frame is encoded whole. The encoder that stores differences leaves stale blocks where a glow has faded.
    let mut ffmpeg = Command::new("ffmpeg")
        .args(format!("-y -loglevel error {input} -c:v libwebp -quality 70 -loop 0").split(' '))
        .arg(path)
        .stdin(Stdio::piped())
        .spawn()
        .map_err(|error| format!("ffmpeg cannot be started: {error}"))?;
    let pipe = ffmpeg.stdin.as_mut().expect("its input is a pipe");
    frames.iter().try_for_each(|frame| pipe.write_all(frame))?;
    if ffmpeg.wait()?.success() { Ok(()) } else { Err("ffmpeg has failed".into()) }
}
