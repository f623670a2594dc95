//! Writes small glTF and FBX files for tests.

use std::{io::Cursor, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use glam::{Affine3A, Vec3};
use serde_json::{Value, json};

use super::kit::*;
use crate::effect::source::{ClipTime, Model};

pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

pub fn png(color: [u8; 4]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, color.into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A scene whose one model, `m`, is the file `name`.
pub fn scene_with(name: &str, content: impl AsRef<[u8]>) -> Fixture {
    Fixture::new(&spawning(""), burst(1)).scene(json!({ "models": [{ "id": "m", "file": name }] })).file(name, content)
}

impl Fixture {
    pub fn first_model(&self) -> Arc<Model> {
        Arc::clone(&self.compile().models[0].model)
    }
}

/// The positions of all vertices of a model, at rest or at a time of its first clip.
pub fn positions(model: &Model, seconds: Option<f32>) -> Vec<Vec3> {
    let pose = model.pose(Affine3A::IDENTITY, seconds.map(|seconds| ClipTime { clip: 0, seconds }));
    let vertices = model.primitives.iter().flat_map(|primitive| model.posed_vertices(primitive, &pose));
    vertices.map(|vertex| vertex.position).collect()
}

/// A glTF document with its one buffer.
#[derive(Clone)]
pub struct GltfFile {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl GltfFile {
    /// [`TRIANGLE`], as accessor 0, at the node `body`.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "name": "body", "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }], "accessors": [], "bufferViews": [],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.floats("VEC3", &TRIANGLE);
        file
    }

    /// The triangle, with a base colour map in the file `image` and these further keys in its material.
    pub fn textured(image: &str, material: Value) -> Self {
        let mut file = Self::triangle();
        file.primitive()["attributes"]["TEXCOORD_0"] = file.floats("VEC2", &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]).into();
        file.primitive()["material"] = 0.into();
        let material = merged(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }), material);
        file.with(json!({ "materials": [material], "textures": [{ "source": 0 }], "images": [{ "uri": image }] }))
    }

    pub fn with(self, keys: Value) -> Self {
        Self { json: merged(self.json, keys), ..self }
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Appends an item to one of the document's lists, and returns its index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Adds an accessor of glTF's `shape` and `component` type.
    pub fn accessor<T: bytemuck::Pod>(&mut self, shape: &str, component: u32, numbers: &[T]) -> usize {
        let width = shape.strip_prefix("VEC").map_or(if shape == "MAT4" { 16 } else { 1 }, |n| n.parse().unwrap());
        let view = self.view(bytemuck::cast_slice(numbers));
        let count = numbers.len() / width;
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": shape, "count": count }))
    }

    pub fn floats(&mut self, shape: &str, numbers: &[f32]) -> usize {
        self.accessor(shape, 5126, numbers)
    }

    /// Adds a clip that sets one property of a node, with keyframes at 0 and 1 seconds.
    pub fn clip(mut self, name: &str, node: usize, path: &str, interpolation: &str, values: &[f32]) -> Self {
        let shape = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let (input, output) = (self.floats("SCALAR", &[0.0, 1.0]), self.floats(shape, values));
        let samplers = json!([{ "input": input, "output": output, "interpolation": interpolation }]);
        let channels = json!([{ "sampler": 0, "target": { "node": node, "path": path } }]);
        self.push("animations", json!({ "name": name, "samplers": samplers, "channels": channels }));
        self
    }

    /// The triangle, whose top corner follows the node `hand` at (0, 1, 0) and whose right corner has a morph target.
    /// The clip `raise` lifts the hand by 2.
    pub fn rigged() -> Self {
        let mut file = Self::triangle();
        let joints = file.accessor::<u8>("VEC4", 5121, &[0, 0, 0, 0, 0, 0, 0, 0, 1, 9, 0, 0]);
        let weights = file.accessor::<u8>("VEC4", 5121, &[255, 0, 0, 0, 255, 0, 0, 0, 200, 0, 0, 0]);
        let matrices = [Vec3::ZERO, Vec3::NEG_Y].map(|offset| glam::Mat4::from_translation(offset).to_cols_array());
        let matrices = file.floats("MAT4", matrices.as_flattened());
        let offsets = file.floats("VEC3", &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        let attributes = json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
        *file.primitive() = json!({ "attributes": attributes, "targets": [{ "POSITION": offsets }] });
        let nodes = json!([
            { "name": "hand", "translation": [0, 1, 0] },
            { "name": "root", "children": [0] },
            { "name": "body", "mesh": 0, "skin": 0, "translation": [50, 0, 0] },
        ]);
        let skins = json!([{ "joints": [1, 0], "inverseBindMatrices": matrices }]);
        let file = file.with(json!({ "nodes": nodes, "skins": skins, "scenes": [{ "nodes": [2, 1] }] }));
        file.clip("raise", 0, "translation", "LINEAR", &[0.0, 1.0, 0.0, 0.0, 3.0, 0.0])
    }

    /// The triangle, with its positions and indices compressed by meshopt.
    pub fn compressed() -> Self {
        let mut file = Self::triangle();
        let vertices = meshopt::encode_vertex_buffer(TRIANGLE.as_chunks::<3>().0).unwrap();
        let indices = meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap();
        file.primitive()["indices"] = file.accessor::<u16>("SCALAR", 5123, &[0; 3]).into();
        file.buffer.fill(0);
        for (view, (packed, mode, stride)) in
            [(vertices, "ATTRIBUTES", 12), (indices, "TRIANGLES", 2)].iter().enumerate()
        {
            let stored = file.view(packed);
            let place = file.json["bufferViews"][stored].clone();
            let extension = merged(place, json!({ "mode": mode, "byteStride": stride, "count": 3 }));
            file.json["bufferViews"][view]["extensions"] = json!({ "EXT_meshopt_compression": extension });
        }
        file.with(json!({ "extensionsRequired": ["EXT_meshopt_compression"] }))
    }

    pub fn to_text(&self) -> String {
        let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.buffer));
        merged(self.json.clone(), json!({ "buffers": [{ "byteLength": self.buffer.len(), "uri": uri }] })).to_string()
    }

    pub fn to_glb(&self) -> Vec<u8> {
        let json = merged(self.json.clone(), json!({ "buffers": [{ "byteLength": self.buffer.len() }] })).to_string();
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: json.as_bytes().into(), bin: Some(self.buffer[..].into()) }.to_vec().unwrap()
    }

    pub fn scene(&self) -> Fixture {
        scene_with("m.glb", self.to_glb())
    }
}

/// The records of an FBX file, each `[name, properties, nested records]`. An array property is an object whose one key
/// is its type, and `{"R": base64}` is raw data.
pub struct FbxFile(Value);

impl FbxFile {
    /// A triangle 1 m wide and 2 m high, in centimetres with +Z up. In the clip `Swing`, which runs from second 1 to
    /// second 2, its top follows the bone `hand` 1 m along +X, and a blend shape moves its right corner as far. It has a
    /// lamp, and a texture at `texture`, which is embedded if there is `content`.
    pub fn character(texture: &str, content: Option<&[u8]>) -> Self {
        const SECOND: i64 = 46_186_158_000;
        let property = |name: &str, values: Value| {
            let properties =
                [&[json!(name), json!(""), json!(""), json!("")], &values.as_array().unwrap()[..]].concat();
            json!(["P", properties])
        };
        let properties = |all: &[(&str, Value)]| {
            json!([
                "Properties70",
                [],
                all.iter().map(|(name, values)| property(name, values.clone())).collect::<Value>()
            ])
        };
        let raised = |z: f64| json!([{ "d": glam::DMat4::from_translation(glam::DVec3::Z * z).to_cols_array() }]);
        let curve = |id: u32| {
            json!(["AnimationCurve", [id, "AnimCurve::", ""], [
                ["KeyTime", [{ "l": [SECOND, 2 * SECOND] }]], ["KeyValueFloat", [{ "f": [0, 100] }]],
                ["KeyAttrFlags", [{ "i": [4] }]], ["KeyAttrDataFloat", [{ "f": [0, 0, 0, 0] }]], ["KeyAttrRefCount", [{ "i": [2] }]],
            ]])
        };
        let mut video = vec![json!(["Filename", [texture]]), json!(["RelativeFilename", [texture]])];
        video.extend(content.map(|bytes| json!(["Content", [{ "R": BASE64_STANDARD.encode(bytes) }]])));
        let axes = [
            ("UpAxis", 2),
            ("UpAxisSign", 1),
            ("FrontAxis", 1),
            ("FrontAxisSign", -1),
            ("CoordAxis", 0),
            ("CoordAxisSign", 1),
            ("UnitScaleFactor", 1),
        ];
        let objects = json!([
            ["Geometry", [1, "Geometry::body", "Mesh"], [
                ["Vertices", [{ "d": [0, 0, 0, 100, 0, 0, 0, 0, 200] }]], ["PolygonVertexIndex", [{ "i": [0, 1, -3] }]],
                ["LayerElementUV", [0], [["MappingInformationType", ["ByPolygonVertex"]], ["ReferenceInformationType", ["Direct"]], ["UV", [{ "d": [0, 0, 1, 0, 0, 1] }]]]],
            ]],
            ["Model", [2, "Model::body", "Mesh"]],
            ["Model", [3, "Model::hand", "LimbNode"], [properties(&[("Lcl Translation", json!([0, 0, 100]))])]],
            ["Deformer", [4, "Deformer::", "Skin"]],
            ["Deformer", [5, "SubDeformer::", "Cluster"], [["Indexes", [{ "i": [2] }]], ["Weights", [{ "d": [1] }]], ["Transform", raised(-100.0)], ["TransformLink", raised(100.0)]]],
            ["Deformer", [6, "Deformer::", "BlendShape"]],
            ["Deformer", [7, "SubDeformer::wide", "BlendShapeChannel"], [properties(&[("DeformPercent", json!([0]))]), ["FullWeights", [{ "d": [100] }]]]],
            ["Geometry", [8, "Geometry::wide", "Shape"], [["Indexes", [{ "i": [1] }]], ["Vertices", [{ "d": [100, 0, 0] }]]]],
            ["AnimationStack", [9, "AnimStack::Swing", ""], [properties(&[("LocalStart", json!([SECOND])), ("LocalStop", json!([2 * SECOND]))])]],
            ["AnimationLayer", [10, "AnimLayer::", ""]],
            ["AnimationCurveNode", [11, "AnimCurveNode::T", ""], [properties(&[("d|X", json!([0])), ("d|Y", json!([0])), ("d|Z", json!([100]))])]],
            curve(12),
            ["AnimationCurveNode", [13, "AnimCurveNode::DeformPercent", ""], [properties(&[("d|DeformPercent", json!([0]))])]],
            curve(14),
            ["Material", [15, "Material::skin", ""], [["ShadingModel", ["lambert"]], properties(&[("DiffuseColor", json!([0.5, 0.5, 0.5]))])]],
            ["Texture", [16, "Texture::skin", ""], [["FileName", [texture]], ["RelativeFilename", [texture]]]],
            ["Video", [17, "Video::skin", "Clip"], video],
            ["Model", [18, "Model::lamp", "Light"], [properties(&[("Lcl Translation", json!([0, 0, 300]))])]],
            ["NodeAttribute", [19, "NodeAttribute::", "Light"], [properties(&[("Color", json!([1, 0, 0])), ("Intensity", json!([200])), ("CastLight", json!([1]))])]],
        ]);
        let children = [
            (2, 0),
            (3, 0),
            (18, 0),
            (1, 2),
            (4, 1),
            (5, 4),
            (3, 5),
            (6, 1),
            (7, 6),
            (8, 7),
            (10, 9),
            (11, 10),
            (13, 10),
            (15, 2),
            (17, 16),
            (19, 18),
        ];
        let drivers = [
            (11, 3, "Lcl Translation"),
            (12, 11, "d|X"),
            (13, 7, "DeformPercent"),
            (14, 13, "d|DeformPercent"),
            (16, 15, "DiffuseColor"),
        ];
        let connections = (children.iter().map(|(child, parent)| json!(["C", ["OO", child, parent]])))
            .chain(drivers.iter().map(|(driver, driven, property)| json!(["C", ["OP", driver, driven, property]])));
        let document = json!([
            ["MetaData", [], [["Author", ["acme"]]]],
            properties(&[("DocumentUrl", json!(["C:\\acme\\hero.fbx"]))])
        ]);
        Self(json!([
            [
                "FBXHeaderExtension",
                [],
                [["FBXVersion", [7400]], ["SceneInfo", ["SceneInfo::GlobalInfo", "UserData"], document]]
            ],
            ["GlobalSettings", [], [properties(&axes.map(|(name, value)| (name, json!([value]))))]],
            ["Objects", [], objects],
            ["Connections", [], connections.collect::<Value>()],
        ]))
    }

    pub fn both_encodings(&self) -> [Vec<u8>; 2] {
        let mut binary = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400_u32.to_le_bytes()].concat();
        write_binary(&self.0, &mut binary);
        binary.extend([0; 160]);
        [format!("; FBX 7.4.0 project file\n{}", as_text(&self.0)).into_bytes(), binary]
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn as_text(records: &Value) -> String {
    let property = |value: &Value| match (value, value.as_object().and_then(|typed| typed.values().next())) {
        (Value::String(text), _) | (_, Some(Value::String(text))) => format!("\"{text}\""),
        (_, Some(numbers)) => {
            format!("*{} {{\na: {}\n}}", items(numbers).len(), numbers.to_string().trim_matches(['[', ']']))
        }
        _ => value.to_string(),
    };
    let lines = items(records).iter().map(|record| {
        let properties: Vec<_> = items(&record[1]).iter().map(property).collect();
        let nested = if record[2].is_null() { String::new() } else { format!(" {{\n{}}}", as_text(&record[2])) };
        format!("{}: {}{nested}\n", record[0].as_str().unwrap(), properties.join(", "))
    });
    lines.collect()
}

fn binary_property(value: &Value) -> Vec<u8> {
    let sized = |kind: &[u8], data: &[u8]| [kind, &(data.len() as u32).to_le_bytes(), data].concat();
    match (value, value.as_object().and_then(|typed| typed.iter().next())) {
        (Value::String(text), _) => {
            let name = text.split_once("::").map_or(text.clone(), |(class, name)| format!("{name}\0\x01{class}"));
            sized(b"S", name.as_bytes())
        }
        (_, Some((_, Value::String(raw)))) => sized(b"R", &BASE64_STANDARD.decode(raw).unwrap()),
        (_, Some((kind, numbers))) => {
            let data = items(numbers).iter().flat_map(|number| match kind.as_str() {
                "d" => number.as_f64().unwrap().to_le_bytes().to_vec(),
                "f" => (number.as_f64().unwrap() as f32).to_le_bytes().to_vec(),
                "l" => number.as_i64().unwrap().to_le_bytes().to_vec(),
                _ => (number.as_i64().unwrap() as i32).to_le_bytes().to_vec(),
            });
            let header = [kind.as_bytes(), &(items(numbers).len() as u32).to_le_bytes(), &[0; 4]].concat();
            sized(&header, &data.collect::<Vec<_>>())
        }
        _ if value.is_i64() => [&b"L"[..], &value.as_i64().unwrap().to_le_bytes()].concat(),
        _ => [&b"D"[..], &value.as_f64().unwrap().to_le_bytes()].concat(),
    }
}

fn write_binary(records: &Value, output: &mut Vec<u8>) {
    for record in items(records) {
        let (start, name) = (output.len(), record[0].as_str().unwrap());
        let properties: Vec<_> = items(&record[1]).iter().flat_map(binary_property).collect();
        output
            .extend([0, items(&record[1]).len(), properties.len()].into_iter().flat_map(|n| (n as u32).to_le_bytes()));
        output.extend([&[name.len() as u8], name.as_bytes(), &properties].concat());
        if !record[2].is_null() {
            write_binary(&record[2], output);
        }
        let end = output.len() as u32;
        output[start..start + 4].copy_from_slice(&end.to_le_bytes());
    }
    output.extend([0; 13]);
}
