//! Gives the Windows executable its icon, its manifest and a larger stack. Other systems need nothing from here.

use std::{env, fs, path::Path};

const ICON: &[u8] = include_bytes!("assets/desktop/emberscope.png");
const MANIFEST: &[u8] = include_bytes!("assets/desktop/emberscope.manifest");

/// The numbers of Windows' resource types.
const RT_ICON: u16 = 3;
const RT_GROUP_ICON: u16 = 14;
const RT_MANIFEST: u16 = 24;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_ENV").as_deref() != Ok("msvc") {
        return;
    }
    // The linker takes a compiled resource file as it is, so no resource compiler has to be installed.
    let resources = [
        resource(0, 0, &[]),
        resource(RT_ICON, 1, ICON),
        resource(RT_GROUP_ICON, 1, &icon_group()),
        resource(RT_MANIFEST, 1, MANIFEST),
    ];
    let path = Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("emberscope.res");
    fs::write(&path, resources.concat()).expect("the build folder can be written");
    println!("cargo::rustc-link-arg-bins={}", path.display());
    // The main thread gets 1 MiB on Windows and 8 MiB elsewhere, and reading a model or a shader recurses.
    println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
}

/// Encodes one entry of a `.res` file, which starts with an empty entry. The language is left neutral.
fn resource(kind: u16, id: u16, data: &[u8]) -> Vec<u8> {
    const HEADER_BYTES: u32 = 32;
    let mut entry = [data.len() as u32, HEADER_BYTES].map(u32::to_le_bytes).concat();
    // 0xFFFF says that a number follows instead of a name.
    entry.extend([0xFFFF, kind, 0xFFFF, id].map(u16::to_le_bytes).concat());
    entry.resize(HEADER_BYTES as usize, 0);
    entry.extend(data);
    entry.resize(entry.len().next_multiple_of(4), 0);
    entry
}

/// Encodes the directory that lists an icon's sizes. Ours has one, which is the PNG file with the id 1.
fn icon_group() -> Vec<u8> {
    // These are the low bytes of the PNG's width and height. An icon gives 256 pixels as 0.
    let size = u16::from_le_bytes([ICON[19], ICON[23]]);
    let (is_icon, image_count, planes, bits_per_pixel, id) = (1, 1, 1, 32, 1u16);
    let header = [0, is_icon, image_count, size, 0, planes, bits_per_pixel].map(u16::to_le_bytes).concat();
    [&header[..], &(ICON.len() as u32).to_le_bytes(), &id.to_le_bytes()].concat()
}
