//! The `level` workload: generates a hall of textured columns as a glTF file.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::metrics::resident_bytes;
use crate::{
    effect::source::{PbrMaterial, encode_png},
    project::CompiledScene,
};

pub(super) const FILE: &str = "level.gltf";
const TRIANGLES: f64 = 1e6;
const TEXTURES: f64 = 50.0;
const TEXTURE_SIDE: u32 = 1024;
/// The level is a square of bays. Each is a mesh of its own, with a floor tile and a column.
const BAY_WIDTH: f32 = 4.0;
const FLOOR_QUADS: u32 = 10;
const COLUMN_QUADS: u32 = 30;
const BAY_TRIANGLES: u32 = 2 * (FLOOR_QUADS * FLOOR_QUADS + COLUMN_QUADS * COLUMN_QUADS);

#[derive(Default)]
struct Bay {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    indices: Vec<u32>,
}

impl Bay {
    fn new(index: u32) -> Self {
        let mut bay = Self::default();
        bay.add_grid(FLOOR_QUADS, |uv| vec3(uv.x - 0.5, 0.0, uv.y - 0.5) * BAY_WIDTH);
        bay.add_grid(COLUMN_QUADS, |uv| {
            let radius = 0.35 + 0.06 * (uv.y * (8 + index % 13) as f32).sin();
            vec3((uv.x * TAU).sin() * radius, 4.0 - 4.0 * uv.y, (uv.x * TAU).cos() * radius)
        });
        bay
    }

    /// Adds `quads` by `quads` quads of a parametric surface.
    fn add_grid(&mut self, quads: u32, surface: impl Fn(Vec2) -> Vec3) {
        for (row, column) in (0..=quads).flat_map(|row| (0..=quads).map(move |column| (row, column))) {
            let uv = vec2(column as f32, row as f32) / quads as f32;
            let (here, below) = (self.positions.len() as u32, self.positions.len() as u32 + quads + 1);
            let [along_u, along_v] = Vec2::AXES.map(|axis| surface(uv + axis * 1e-3) - surface(uv));
            self.positions.push(surface(uv));
            self.normals.push(along_v.cross(along_u).normalize());
            self.uvs.push(uv);
            if row < quads && column < quads {
                self.indices.extend([here, below, here + 1, here + 1, below, below + 1]);
            }
        }
    }
}

/// Returns a PNG of bricks, in a colour of its own for each index.
fn brick_png(index: u32) -> Vec<u8> {
    let tint = [37, 59, 83].map(|step| 130 + index * step % 100);
    let image = image::RgbImage::from_fn(TEXTURE_SIDE, TEXTURE_SIDE, |x, y| {
        let is_mortar = y % 64 < 4 || (x + y / 64 % 2 * 64) % 128 < 4;
        let grain = (x * 7919 + y * 104_729 + x * y) % 23;
        image::Rgb(tint.map(|channel| (if is_mortar { 60 } else { channel } + grain) as u8))
    });
    encode_png(image)
}

/// glTF's numbers for the types of components.
pub(super) const FLOAT: u32 = 5126;
pub(super) const UNSIGNED_INT: u32 = 5125;

/// The binary buffer of a glTF, and its accessors. Each accessor has the buffer view of the same index.
#[derive(Default)]
pub(super) struct GltfBuffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl GltfBuffer {
    /// Adds an accessor, and returns its index.
    pub fn add<T: bytemuck::Pod>(&mut self, items: &[T], mut accessor: Value) -> usize {
        accessor["bufferView"] = self.views.len().into();
        accessor["count"] = items.len().into();
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items) }));
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    /// Completes `gltf` with this buffer, and returns its file, which gets this name, and that of the buffer.
    pub fn into_files(self, name: &str, mut gltf: Value) -> [(String, Vec<u8>); 2] {
        let buffer_name = format!("{name}.bin");
        gltf["asset"] = json!({ "version": "2.0" });
        gltf["buffers"] = json!([{ "uri": buffer_name, "byteLength": self.bytes.len() }]);
        gltf["bufferViews"] = self.views.into();
        gltf["accessors"] = self.accessors.into();
        [(name.to_owned(), gltf.to_string().into_bytes()), (buffer_name, self.bytes)]
    }

    fn add_mesh(&mut self, bay: &Bay, material: u32) -> Value {
        let (min, max) = (vec3(-0.5, 0.0, -0.5) * BAY_WIDTH, vec3(0.5, 1.0, 0.5) * BAY_WIDTH);
        let attributes = json!({
            "POSITION": self.add(&bay.positions, json!({ "componentType": FLOAT, "type": "VEC3", "min": min, "max": max })),
            "NORMAL": self.add(&bay.normals, json!({ "componentType": FLOAT, "type": "VEC3" })),
            "TEXCOORD_0": self.add(&bay.uvs, json!({ "componentType": FLOAT, "type": "VEC2" })),
        });
        let indices = self.add(&bay.indices, json!({ "componentType": UNSIGNED_INT, "type": "SCALAR" }));
        json!({ "primitives": [{ "attributes": attributes, "indices": indices, "material": material }] })
    }
}

/// Returns half the width of the level at this scale.
pub(super) fn half_width(scale: f64) -> f32 {
    (TRIANGLES * scale / f64::from(BAY_TRIANGLES)).sqrt() as f32 * BAY_WIDTH / 2.0
}

/// Generates the level's files. `scale` multiplies its triangles and its textures.
pub(super) fn files(scale: f64) -> Vec<(String, Vec<u8>)> {
    let bay_count = (TRIANGLES * scale / f64::from(BAY_TRIANGLES)).ceil() as u32;
    let textures = 0..(TEXTURES * scale).ceil() as u32;
    let bays_across = f64::from(bay_count).sqrt().ceil() as u32;
    let mut buffer = GltfBuffer::default();
    let meshes: Vec<_> = (0..bay_count).map(|bay| buffer.add_mesh(&Bay::new(bay), bay % textures.end)).collect();
    let centred = |place: u32| (place as f32 - (bays_across / 2) as f32 + 0.5) * BAY_WIDTH;
    let node = |bay| json!({ "mesh": bay, "translation": [centred(bay % bays_across), 0, centred(bay / bays_across)] });
    let material =
        |texture| json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": texture }, "metallicFactor": 0 } });
    let image_name = |texture| format!("bricks-{texture}.png");
    let gltf = json!({
        "scenes": [{ "nodes": Vec::from_iter(0..bay_count) }],
        "nodes": Value::from_iter((0..bay_count).map(node)),
        "meshes": meshes,
        "materials": Value::from_iter(textures.clone().map(material)),
        "textures": Value::from_iter(textures.clone().map(|texture| json!({ "source": texture }))),
        "images": Value::from_iter(textures.clone().map(|texture| json!({ "uri": image_name(texture) }))),
    });
    let mut files: Vec<_> = textures.into_par_iter().map(|texture| (image_name(texture), brick_png(texture))).collect();
    files.extend(buffer.into_files(FILE, gltf));
    files
}

/// Returns the workload's extra JSON fields, given those that every workload has.
pub(super) fn report(compiled: &CompiledScene, common: &Value) -> Value {
    let level = &compiled.models[0].model;
    json!({
        "triangles": level.triangle_count(),
        "textures": level.materials.iter().flat_map(PbrMaterial::maps).count(),
        "show_ms": common["first_frame_ms"],
        "draw_ms": common["gpu_total_ms"],
        "resident_bytes": resident_bytes(),
    })
}
