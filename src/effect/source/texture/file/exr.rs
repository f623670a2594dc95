//! Reads the colour layer of an OpenEXR file, and converts it to the primaries of sRGB.

use std::{collections::BTreeSet, io::Cursor};

use exr::{
    block::{lines::LineRef, reader::ChunksReader},
    meta::{
        attribute::{Chromaticities, SampleType},
        header::Header,
    },
};
use glam::{Mat3, Vec2, Vec3};
use half::f16;
use image::{DynamicImage, Rgb32FImage, Rgba32FImage};

use super::{DecodedImage, ReadError, checked_size};

/// The channels that make up one picture in the file.
struct Layer {
    /// The index of the file's part that holds the channels.
    part: usize,
    /// For red, green, blue and alpha, the index of the part's channel that supplies it.
    sources: [Option<usize>; 4],
    kind: LayerKind,
}

/// What a layer holds. The first kind that a file has is the one that is shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LayerKind {
    /// Colour with no layer name, or with a name that renderers give to the finished picture.
    MainColor,
    MainGrey,
    OtherColor,
    OtherGrey,
}

impl Layer {
    /// Lists the layers of one part. A channel's name is its layer's name, a dot, and a name such as `R`.
    fn all_in(part: usize, header: &Header) -> Vec<Self> {
        let names: Vec<_> =
            header.channels.list.iter().map(|channel| channel.name.to_string().to_lowercase()).collect();
        let names: Vec<_> = names.iter().map(|name| name.rsplit_once('.').unwrap_or(("", name))).collect();
        let part_name = header.own_attributes.layer_name.as_ref().map(|name| name.to_string().to_lowercase());
        let layer = |layer: &str| {
            let find = |wanted: &[&str]| names.iter().position(|name| name.0 == layer && wanted.contains(&name.1));
            let (red, green, blue) = (find(&["r", "red"]), find(&["g", "green"]), find(&["b", "blue"]));
            let alpha = find(&["a", "alpha"]);
            let name = if layer.is_empty() { part_name.as_deref().unwrap_or("") } else { layer };
            let is_main = matches!(name.rsplit('.').next(), Some("" | "rgb" | "rgba" | "beauty" | "combined"));
            if [red, green, blue].iter().flatten().count() > 1 {
                let kind = if is_main { LayerKind::MainColor } else { LayerKind::OtherColor };
                return Self { part, sources: [red, green, blue, alpha], kind };
            }
            let luminance = find(&["y"]);
            let grey = luminance.or(red).or(alpha).or_else(|| names.iter().position(|name| name.0 == layer));
            let kind = if is_main && luminance.is_some() { LayerKind::MainGrey } else { LayerKind::OtherGrey };
            Self { part, sources: [grey, grey, grey, alpha], kind }
        };
        names.iter().map(|name| name.0).collect::<BTreeSet<_>>().into_iter().take(MAX_LAYERS).map(layer).collect()
    }
}

/// Only this many layers of a part are considered, so that a header with a great many is still read quickly.
const MAX_LAYERS: usize = 256;

pub fn read(bytes: &[u8]) -> Result<DecodedImage, ReadError> {
    let reader = exr::block::read(Cursor::new(bytes), false)?;
    let flat_parts = reader.headers().iter().enumerate().filter(|(_, header)| !header.deep);
    let layer = flat_parts.flat_map(|(part, header)| Layer::all_in(part, header)).min_by_key(|layer| layer.kind);
    let layer = layer.ok_or_else(|| ReadError::damaged("it holds only deep data"))?;
    let header = reader.headers()[layer.part].clone();
    let window = header.shared_attributes.display_window;
    let size = checked_size(window.size.width(), window.size.height())?;
    checked_size(header.layer_size.width(), header.layer_size.height())?;

    // The stored pixels may cover only a part of the picture, or reach past it.
    let origin = header.own_attributes.layer_position;
    let left = i64::from(origin.x()) - i64::from(window.position.x());
    let top = i64::from(origin.y()) - i64::from(window.position.y());
    let (width, height) = (i64::from(size.x), i64::from(size.y));
    let channel_count = if layer.sources[3].is_some() { 4 } else { 3 };
    let mut values = vec![0.0; size.element_product() as usize * channel_count];
    let chunks =
        reader.filter_chunks(false, |_, _, block| block.layer == layer.part && block.level == exr::math::Vec2(0, 0))?;
    chunks.decompress_sequential(false, |_, block| {
        for line in block.lines(&header.channels) {
            let (channel, start) = (line.location.channel, line.location.position);
            let y = top + start.y() as i64;
            if !layer.sources.contains(&Some(channel)) || !(0..height).contains(&y) {
                continue;
            }
            let samples = read_samples(&line, header.channels.list[channel].sample_type)?;
            for target in (0..channel_count).filter(|target| layer.sources[*target] == Some(channel)) {
                for (x, sample) in (left + start.x() as i64..width).zip(&samples).filter(|(x, _)| *x >= 0) {
                    values[(y * width + x) as usize * channel_count + target] = *sample;
                }
            }
        }
        Ok(())
    })?;

    let is_color = matches!(layer.kind, LayerKind::MainColor | LayerKind::OtherColor);
    if is_color && let Some(matrix) = header.shared_attributes.chromaticities.and_then(conversion_to_srgb) {
        values.chunks_mut(channel_count).for_each(|pixel| (matrix * Vec3::from_slice(pixel)).write_to_slice(pixel));
    }
    let pixels = match channel_count {
        4 => Rgba32FImage::from_vec(size.x, size.y, values).map(DynamicImage::from),
        _ => Rgb32FImage::from_vec(size.x, size.y, values).map(DynamicImage::from),
    };
    Ok(DecodedImage {
        is_premultiplied: true,
        ..DecodedImage::new(pixels.expect("there is a value for every channel"))
    })
}

fn read_samples(line: &LineRef<'_>, sample_type: SampleType) -> exr::error::Result<Vec<f32>> {
    match sample_type {
        SampleType::F16 => line.read_samples::<f16>().map(|sample| Ok(sample?.to_f32())).collect(),
        SampleType::F32 => line.read_samples::<f32>().collect(),
        SampleType::U32 => line.read_samples::<u32>().map(|sample| Ok(sample? as f32)).collect(),
    }
}

/// A colour space, as the CIE xy chromaticities of its primaries and its white.
struct Primaries {
    red: Vec2,
    green: Vec2,
    blue: Vec2,
    white: Vec2,
}

impl Primaries {
    const SRGB: Self = Self {
        red: Vec2::new(0.64, 0.33),
        green: Vec2::new(0.3, 0.6),
        blue: Vec2::new(0.15, 0.06),
        white: Vec2::new(0.3127, 0.329),
    };

    fn white_xyz(&self) -> Vec3 {
        xyz(self.white) / self.white.y
    }

    fn to_xyz(&self) -> Mat3 {
        let primaries = Mat3::from_cols(xyz(self.red), xyz(self.green), xyz(self.blue));
        primaries * Mat3::from_diagonal(primaries.inverse() * self.white_xyz())
    }
}

fn xyz(chromaticity: Vec2) -> Vec3 {
    chromaticity.extend(1.0 - chromaticity.element_sum())
}

/// Returns the matrix from a file's RGB to linear sRGB, or `None` if the two are alike or the primaries span no space.
fn conversion_to_srgb(chromaticities: Chromaticities) -> Option<Mat3> {
    /// The Bradford matrix, from XYZ to the cone responses in which one white is adapted to another.
    const BRADFORD: Mat3 =
        Mat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);
    let Chromaticities { red, green, blue, white } = chromaticities;
    let [red, green, blue, white] = [red, green, blue, white].map(|point| Vec2::new(point.x(), point.y()));
    let source = Primaries { red, green, blue, white };
    // A file that holds XYZ itself declares equal energy as its white only to give the three values one scale.
    let adaptation = if source.to_xyz().abs_diff_eq(Mat3::IDENTITY, 1e-2) {
        Mat3::IDENTITY
    } else {
        let gains = (BRADFORD * Primaries::SRGB.white_xyz()) / (BRADFORD * source.white_xyz());
        BRADFORD.inverse() * Mat3::from_diagonal(gains) * BRADFORD
    };
    let matrix = Primaries::SRGB.to_xyz().inverse() * adaptation * source.to_xyz();
    (matrix.is_finite() && !matrix.abs_diff_eq(Mat3::IDENTITY, 1e-3)).then_some(matrix)
}
