//! Image files as artists have them give the texels of a plain PNG, also after they have been packed for a repro.

use std::sync::Arc;

use ddsfile::DxgiFormat;
use glam::{UVec2, Vec4, vec4};
use image::ImageFormat;
use serde_json::json;

use super::{image_kit::*, kit::*};
use crate::{
    effect::{
        diagnostic::{Code, Result, SourceFile},
        source::{SpannedName, Texture},
    },
    project::{Folder, PackedSources, Project},
};

fn decode(name: &str, bytes: &[u8]) -> Result<Texture> {
    let name = SpannedName { name: name.to_owned(), span: SourceFile::new("m.material.json", "").span(0..0) };
    Texture::decode(&bytes.into(), &name, None, None)
}

#[track_caller]
fn texels(name: &str, bytes: &[u8]) -> Vec<Vec4> {
    decode(name, bytes).unwrap().texels().collect()
}

#[track_caller]
fn assert_first_texel(bytes: &[u8], expected: Vec4) {
    let found = texels("t", bytes)[0];
    assert!(found.abs_diff_eq(expected, 0.01), "{found} is not {expected}");
}

#[test]
fn lossless_formats_give_the_texels_of_a_png() {
    let expected = texels("t.png", &encoded(quarters(), ImageFormat::Png));
    for (name, bytes) in lossless_files() {
        assert_eq!(texels(name, &bytes), expected, "{name}");
    }
}

#[test]
fn bc4_is_grey() {
    assert_first_texel(&dds_four_cc(4, 4, b"ATI1", &[188, 0, 0, 0, 0, 0, 0, 0]), vec4(0.5, 0.5, 0.5, 1.0));
}

#[test]
fn bc5_gains_the_z_of_a_normal() {
    let flat = [[128, 0, 0, 0, 0, 0, 0, 0]; 8].concat();
    assert_first_texel(&Ktx2::new(ktx2::Format::BC5_UNORM_BLOCK, &flat).to_bytes(), vec4(0.5, 0.5, 1.0, 1.0));
    assert_first_texel(&Ktx2::new(ktx2::Format::BC5_SNORM_BLOCK, &[0; 64]).to_bytes(), vec4(0.5, 0.5, 1.0, 1.0));
}

#[test]
fn bc6h_keeps_light_above_white() {
    // Mode 11 holds its endpoints in 10 bits each, and 561 stands for the half float 4.
    let block = (0b00011_u128 | 561 << 5).to_le_bytes();
    assert_first_texel(&dds_dxgi(4, 4, DxgiFormat::BC6H_UF16, &block), vec4(4.0, 0.0, 0.0, 1.0));
}

#[test]
fn any_compressed_block_decodes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: Vec<_> = std::iter::repeat_with(|| rng.u8(..)).take(128 * 128).collect();
    use DxgiFormat::*;
    for format in [BC1_UNorm, BC2_UNorm, BC3_UNorm, BC4_SNorm, BC5_UNorm, BC5_SNorm, BC6H_UF16, BC6H_SF16, BC7_UNorm] {
        assert!(texels("t", &dds_dxgi(128, 128, format, &noise)).iter().all(|texel| texel.is_finite()), "{format:?}");
    }
}

#[test]
fn radiance_files_hold_linear_light() {
    assert_first_texel(&radiance(), vec4(4.0, 2.0, 1.0, 1.0));
}

#[test]
fn a_grey_exr_fills_every_colour() {
    assert_first_texel(&exr(&[("Y", 0.25), ("A", 0.5)], None), vec4(0.25, 0.25, 0.25, 0.5));
    assert_first_texel(&exr(&[("density", 2.0)], None), vec4(2.0, 2.0, 2.0, 1.0));
}

#[test]
fn a_layered_exr_shows_its_finished_picture() {
    let channels = [
        ("View.AO.R", 9.0),
        ("View.AO.G", 9.0),
        ("View.AO.B", 9.0),
        ("View.Combined.R", 0.5),
        ("View.Combined.G", 0.25),
        ("View.Combined.B", 0.0),
        ("View.Combined.A", 0.75),
        ("View.Normal.Y", 9.0),
    ];
    assert_first_texel(&exr(&channels, None), vec4(0.5, 0.25, 0.0, 0.75));
}

#[test]
fn an_exr_is_converted_from_its_primaries() {
    let xyz = Some([(1.0, 0.0), (0.0, 1.0), (0.0, 0.0), (1.0 / 3.0, 1.0 / 3.0)]);
    assert_first_texel(&exr(&[("R", 0.4124), ("G", 0.2126), ("B", 0.0193)], xyz), vec4(1.0, 0.0, 0.0, 1.0));
    let aces_cg = Some([(0.713, 0.293), (0.165, 0.83), (0.128, 0.044), (0.32168, 0.33767)]);
    assert_first_texel(&exr(&[("R", 0.6131), ("G", 0.0702), ("B", 0.0206)], aces_cg), vec4(1.0, 0.0, 0.0, 1.0));
    assert_first_texel(&exr(&[("R", 1.0), ("G", 1.0), ("B", 1.0)], aces_cg), Vec4::ONE);
}

#[test]
fn a_png_is_read_with_its_gamma() {
    for (gamma, light) in [(100_000, 0.502), (55_556, 0.289), (45_455, 0.216)] {
        assert_first_texel(&png_with_gamma(gamma), vec4(light, light, light, 1.0));
    }
}

#[test]
fn a_jpeg_is_turned_upright() {
    let (stored, turned) = (texels("t", &jpeg(&quarters(), 1)), decode("t", &jpeg(&quarters(), 6)).unwrap());
    assert_eq!(turned.size, UVec2::new(5, 6));
    assert_eq!(turned.texels().next(), Some(stored[4 * 6]), "the bottom left corner comes to the top left");
}

#[test]
fn a_tga_that_never_sets_its_alpha_bit_is_opaque() {
    let file = tga16(&image::RgbaImage::from_pixel(1, 1, [255, 0, 0, 0].into()));
    assert_eq!(texels("t.tga", &file), [vec4(1.0, 0.0, 0.0, 1.0)]);
}

#[test]
fn a_format_that_cannot_be_read_is_named() {
    let astc = Ktx2::new(ktx2::Format::ASTC_4x4_SRGB_BLOCK, &[0; 64]);
    for (file, name) in [(astc.to_bytes(), "ASTC"), (Ktx2 { format: None, ..astc }.to_bytes(), "Basis")] {
        let error = decode("t.ktx2", &file).unwrap_err();
        assert!(error.message.contains(name) && error.hint.contains("BC7"), "{error}");
    }
}

#[test]
fn a_size_past_the_limit_is_refused_from_the_header() {
    let files = [
        dds_four_cc(u32::MAX, u32::MAX, b"DXT1", &[]),
        Ktx2 { width: 8193, uses_zstd: true, ..Ktx2::new(ktx2::Format::BC7_SRGB_BLOCK, &[0]) }.to_bytes(),
        b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 40000\n".to_vec(),
    ];
    for file in files {
        assert_eq!(decode("t", &file).unwrap_err().code, Code::LimitExceeded);
    }
}

#[test]
fn packing_removes_only_the_metadata() {
    for (name, bytes) in all_files() {
        let fixture = Fixture::new(&spawning(""), drawn(1, json!({ "kind": "billboard", "material": "m" })))
            .material("m", json!({ "texture": name }))
            .file(name, bytes.clone());
        let files = fixture.all_files().into_iter().map(|(path, bytes)| (path, bytes.into())).collect();
        let project = Project::new(Folder::in_memory("", Arc::new(files)), Some("fx.vfx.json".to_owned()));
        let packed = &PackedSources::new(&project.load().compiled.unwrap()).unwrap().files[name];
        assert!(!String::from_utf8_lossy(packed).contains(PRIVATE_PATH), "{name}");
        assert_eq!(texels(name, packed), texels(name, &bytes), "{name}");
    }
}
