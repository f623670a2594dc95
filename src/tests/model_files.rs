//! What is read from glTF, FBX and OBJ files, and what is refused.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::{kit::*, model_file_kit::*};
use crate::effect::{
    diagnostic::Code,
    source::{AlphaMode, LightKind, UvSet},
};

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

#[track_caller]
fn assert_positions(got: &[Vec3], want: &[Vec3]) {
    assert_eq!(got.len(), want.len());
    got.iter().zip(want).for_each(|(got, want)| assert_close(*got, *want, 1e-4));
}

#[test]
fn a_track_interpolates_as_its_file_says() {
    let cubic = [[0.0; 3], [0.0; 3], [4.0, 0.0, 0.0], [0.0; 3], [2.0, 0.0, 0.0], [0.0; 3]].concat();
    let linear = vec![0.0, 0.0, 0.0, 2.0, 0.0, 0.0];
    for (interpolation, values, halfway) in
        [("STEP", &linear, 0.0), ("LINEAR", &linear, 1.0), ("CUBICSPLINE", &cubic, 1.5)]
    {
        let model = GltfFile::triangle().clip("go", 0, "translation", interpolation, values).scene().first_model();
        let x_at = |seconds| positions(&model, Some(seconds))[0].x;
        assert_eq!([-1.0, 0.5, 1.0, 9.0].map(x_at), [0.0, halfway, 2.0, 2.0], "{interpolation}");
    }
}

#[test]
fn a_rotation_takes_the_shorter_arc_at_an_even_pace() {
    let quarter_turn = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2];
    let model = GltfFile::triangle().clip("turn", 0, "rotation", "LINEAR", &quarter_turn).scene().first_model();
    assert_close(positions(&model, Some(1.0 / 3.0))[1], [0.75_f32.sqrt(), 0.5, 0.0], 1e-4);
}

#[test]
fn a_skin_is_placed_by_its_joints_alone() {
    let model = GltfFile::rigged().scene().first_model();
    assert_positions(&positions(&model, None), &CORNERS);
    assert_positions(&positions(&model, Some(0.5)), &[Vec3::ZERO, Vec3::X, Vec3::Y * 2.0]);
}

#[test]
fn a_clip_sets_morph_weights() {
    let file = GltfFile::rigged().with(json!({ "animations": [] })).clip("widen", 2, "weights", "LINEAR", &[0.0, 1.0]);
    assert_eq!(positions(&file.scene().first_model(), Some(0.25))[1], Vec3::X * 2.0);
}

#[test]
fn only_what_no_clip_reaches_is_static() {
    let mut file = GltfFile::rigged();
    let prop = file.push("nodes", json!({ "mesh": 0 }));
    file.json["nodes"][1]["children"] = json!([0, prop]);
    let model = file.scene().first_model();
    assert_eq!(model.primitives.iter().map(|part| model.is_static(part)).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn quantized_positions_are_read() {
    let mut file = GltfFile::triangle().with(json!({ "extensionsRequired": ["KHR_mesh_quantization"] }));
    let accessor = file.accessor::<i16>("VEC3", 5122, &[0, 0, 0, 32767, 0, 0, 0, -32768, 0]);
    file.json["accessors"][accessor]["normalized"] = true.into();
    file.primitive()["attributes"]["POSITION"] = accessor.into();
    assert_eq!(positions(&file.scene().first_model(), None), [Vec3::ZERO, Vec3::X, Vec3::NEG_Y]);
}

#[test]
fn meshopt_compression_is_read() {
    let model = GltfFile::compressed().scene().first_model();
    assert_eq!((positions(&model, None), &model.primitives[0].geometry.indices), (CORNERS.to_vec(), &vec![0, 1, 2]));
}

#[test]
fn a_sparse_accessor_replaces_its_elements() {
    let mut file = GltfFile::triangle();
    let (indices, values) = (file.view(&[2]), file.view(bytemuck::bytes_of(&Vec3::Z)));
    file.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values },
    });
    assert_eq!(positions(&file.scene().first_model(), None), [Vec3::ZERO, Vec3::X, Vec3::Z]);
}

#[test]
fn gpu_instances_share_one_geometry() {
    let mut file = GltfFile::triangle();
    let offsets = file.floats("VEC3", &[0.0, 0.0, 1.0, 0.0, 0.0, 2.0]);
    file.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": offsets } } });
    let model = file.scene().first_model();
    assert!(std::sync::Arc::ptr_eq(&model.primitives[0].geometry, &model.primitives[1].geometry));
    assert_eq!((model.bounds.min, model.bounds.max), (Vec3::Z, Vec3::new(1.0, 1.0, 2.0)));
}

#[test]
fn what_does_not_concern_us_is_ignored() {
    let pointer = json!({ "channels": [{ "sampler": 0, "target": { "path": "pointer" } }], "samplers": [] });
    let extensions = ["KHR_materials_sheen", "KHR_animation_pointer", "VENDOR_anything"];
    let mut file = GltfFile::triangle().with(json!({ "extensionsRequired": extensions, "animations": [pointer] }));
    file.primitive()["attributes"]["_PIVOT"] = 0.into();
    assert_eq!(positions(&file.scene().first_model(), None), CORNERS);
    let obj = scene_with("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl\nf 1 2 3\n");
    assert_eq!(positions(&obj.first_model(), None), CORNERS);
}

#[test]
fn a_node_that_is_its_own_ancestor_is_placed_once() {
    let nodes = json!([{ "mesh": 0, "children": [1] }, { "children": [0, 1] }]);
    assert_eq!(GltfFile::triangle().with(json!({ "nodes": nodes })).scene().first_model().triangle_count(), 1);
}

#[test]
fn an_index_out_of_range_is_an_error() {
    for pointer in [
        "/nodes/2/mesh",
        "/nodes/2/skin",
        "/nodes/1/children/0",
        "/skins/0/joints/1",
        "/scenes/0/nodes/0",
        "/accessors/0/bufferView",
        "/animations/0/channels/0/target/node",
    ] {
        let mut file = GltfFile::rigged();
        *file.json.pointer_mut(pointer).unwrap() = 77.into();
        let error = file.scene().error();
        assert!(error.code == Code::MeshInvalid && error.message.contains("77"), "{pointer}: {error}");
    }
}

#[test]
fn what_cannot_be_read_is_named_as_the_cause() {
    let draco = GltfFile::triangle().with(json!({ "extensionsRequired": ["KHR_draco_mesh_compression"] }));
    assert!(draco.scene().error().message.starts_with("Draco compression"));
    for (name, content, cause) in [
        ("m.gltf", &br#"{"asset": {"version": "1.0"}, "accessors": {}}"#[..], "glTF 1.0"),
        ("m.glb", b"glTF\x01\0\0\0", "glTF 1.0"),
        ("m.glb", &GltfFile::triangle().to_glb()[..40], "cut short"),
        ("m.fbx", b"; FBX 7.4.0 project file\nObjects: {\n}\n", "damaged or holds no mesh"),
    ] {
        let error = scene_with(name, content).error();
        assert!(error.message.contains(cause), "{error}");
    }
}

/// A file that declares this many triangles. It is damaged, which only decoding it would show.
fn declaring_triangles(count: u32) -> GltfFile {
    let mut file = GltfFile::triangle();
    file.json["accessors"][0]["count"] = (count * 3).into();
    file
}

/// A file whose images are each only the header of a TGA of 8,192 pixels a side, followed by one of these bytes.
fn declaring_textures(marks: std::ops::Range<u8>) -> GltfFile {
    let mut file = GltfFile::triangle();
    let mut primitives = Vec::new();
    for (index, mark) in marks.enumerate() {
        let view = file.view(&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 32, 0, 32, 32, 0, mark]);
        file.push("images", json!({ "bufferView": view, "name": "huge.tga" }));
        file.push("textures", json!({ "source": index }));
        file.push("materials", json!({ "emissiveTexture": { "index": index } }));
        primitives.push(json!({ "attributes": { "POSITION": 0 }, "material": index }));
    }
    file.json["meshes"][0]["primitives"] = primitives.into();
    file
}

#[test]
fn a_size_past_a_limit_is_refused_from_what_the_file_declares() {
    let mut joints = GltfFile::rigged();
    joints.json["skins"][0]["joints"] = vec![0; 1025].into();
    let (triangles, textures) = (declaring_triangles(1_000_000_000), declaring_textures(0..17));
    for (file, counted) in [(triangles, "triangles"), (joints, "joints"), (textures, "textures")] {
        let error = file.scene().error();
        assert!(error.code == Code::LimitExceeded && error.message.contains(counted), "{error}");
    }
}

#[test]
fn models_that_are_too_large_together_are_refused_before_any_is_decoded() {
    let scene = |[first, second]: [GltfFile; 2]| {
        let models = json!([{ "id": "a", "file": "a.glb" }, { "id": "b", "file": "b.glb" }]);
        scene_with("a.glb", first.to_glb()).file("b.glb", second.to_glb()).scene(json!({ "models": models }))
    };
    let triangles = [9_000_000; 2].map(declaring_triangles);
    for (files, counted) in [(triangles, "triangles"), ([0..9, 9..18].map(declaring_textures), "textures")] {
        let error = scene(files).error();
        assert!(error.code == Code::LimitExceeded && error.message.contains(counted), "{error}");
        assert!(error.span.unwrap().text().contains("b.glb"));
    }
}

#[test]
fn a_material_keeps_its_factors() {
    let material = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 0.5], "metallicFactor": 0.25, "roughnessFactor": 0.75 },
        "emissiveFactor": [0, 1, 0], "alphaMode": "MASK", "alphaCutoff": 0.125, "doubleSided": true,
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 } },
    });
    let model = GltfFile::textured("unused.png", material).scene().first_model();
    let read = &model.materials[0];
    assert_eq!((read.base_color, read.emissive), (Vec4::new(1.0, 0.0, 0.0, 0.5), Vec3::Y * 4.0));
    assert_eq!((read.metallic, read.roughness, read.is_double_sided), (0.25, 0.75, true));
    assert_eq!(read.alpha_mode, AlphaMode::Mask { cutoff: 0.125 });
}

#[test]
fn only_colour_maps_are_srgb() {
    let file = GltfFile::textured("t.png", json!({ "normalTexture": { "index": 0 } }));
    let model = file.scene().file("t.png", png([128, 128, 128, 0])).first_model();
    let reds: Vec<_> = model.materials[0].maps().map(|map| map.texture.texels().next().unwrap().x).collect();
    assert_near(reds[0], 0.216, 0.001);
    assert_near(reds[1], 0.502, 0.001);
}

#[test]
fn a_texture_transform_is_applied_to_the_uvs() {
    let transform = json!({ "offset": [0.5, 0], "scale": [2, 2], "rotation": std::f32::consts::FRAC_PI_2 });
    let base = json!({ "baseColorTexture": { "index": 0, "extensions": { "KHR_texture_transform": transform } } });
    let file = GltfFile::textured("t.png", json!({ "pbrMetallicRoughness": base, "normalTexture": { "index": 0 } }));
    let model = file.scene().file("t.png", png([255; 4])).first_model();
    let vertex = model.primitives[0].geometry.vertices[1];
    assert!(vertex.uv.abs_diff_eq(Vec2::new(0.5, -2.0), 1e-5) && vertex.second_uv == Vec2::X, "{vertex:?}");
    assert_eq!(model.materials[0].maps().map(|map| map.uv_set).collect::<Vec<_>>(), [UvSet::First, UvSet::Second]);
}

#[test]
fn a_missing_texture_is_a_warning_that_lists_the_images() {
    let compiled = GltfFile::textured("gone.png", json!({})).scene().file("textures/brick.png", png([9; 4])).compile();
    let warning = compiled.warnings().next().unwrap();
    assert!(warning.code == Code::TextureMissing && warning.message.contains("gone.png"), "{warning}");
    assert!(warning.hint.contains("brick.png") && compiled.models[0].model.triangle_count() == 1, "{warning}");
}

#[test]
fn a_gltf_brings_its_lights() {
    let lights = json!([{ "type": "spot", "intensity": 40, "range": 5, "spot": { "outerConeAngle": 0.5 } }]);
    let mut file = GltfFile::triangle().with(json!({ "extensions": { "KHR_lights_punctual": { "lights": lights } } }));
    file.json["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    let light = file.scene().first_model().lights[0];
    assert_eq!((light.intensity, light.range), (40.0, Some(5.0)));
    assert_eq!(light.kind, LightKind::Spot { inner_angle: 0.0, outer_angle: 0.5 });
}

#[test]
fn an_fbx_comes_in_metres_with_y_up() {
    for bytes in FbxFile::character("skin.png", None).both_encodings() {
        let model = scene_with("m.fbx", bytes).first_model();
        assert_positions(&positions(&model, None), &[Vec3::ZERO, Vec3::X, Vec3::Y * 2.0]);
        let matrix = |node| model.node_matrix(node, Affine3A::IDENTITY, None);
        let (scale, _, position) = matrix(model.find_node("hand").unwrap()).to_scale_rotation_translation();
        assert_positions(&[scale, position], &[Vec3::ONE, Vec3::Y]);
        assert_close(matrix(model.lights[0].node).translation, [0.0, 3.0, 0.0], 1e-4);
    }
}

#[test]
fn an_fbx_clip_plays_from_its_own_start() {
    for bytes in FbxFile::character("skin.png", None).both_encodings() {
        let model = scene_with("m.fbx", bytes).first_model();
        assert_eq!((&*model.clips[0].name, model.clips[0].duration), ("Swing", 1.0));
        assert_positions(&positions(&model, Some(0.5)), &[Vec3::ZERO, Vec3::X * 1.5, Vec3::new(0.5, 2.0, 0.0)]);
    }
}

#[test]
fn an_fbx_texture_is_embedded_or_found_by_its_name() {
    let (red, path) = (png([255, 0, 0, 255]), "D:\\art\\skin.png");
    let embedded = FbxFile::character(path, Some(&red)).both_encodings().map(|bytes| scene_with("m.fbx", bytes));
    let beside = FbxFile::character(path, None)
        .both_encodings()
        .map(|bytes| scene_with("m.fbx", bytes).file("m.fbm/skin.png", &red));
    for model in embedded.iter().chain(&beside).map(Fixture::first_model) {
        let material = &model.materials[0];
        let texel = material.base_color_texture.as_ref().unwrap().texture.texels().next().unwrap();
        assert_eq!(texel * material.base_color, Vec4::new(1.0, 0.0, 0.0, 1.0));
        assert_eq!(model.primitives[0].geometry.vertices[2].uv, Vec2::ZERO);
    }
}

const TWO_MATERIALS: &str =
    "mtllib looks/m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 1 0\no wall\nusemtl Material #1\nf 1/1 2/1 3/1
usemtl Material #2\nf 1/1 2/1 3/1\no wall\nf 1/1 2/1 3/1";

#[test]
fn an_obj_has_the_materials_of_its_mtl_file() {
    let library = "newmtl Material #1\nKd 1 0 0\nKe 2\nNs 250\nd 0.5\nmap_Bump heights.png
        newmtl Material #2\nKd 0 0 0\nmap_Kd -s 2 2 1 -clamp on old brick.png\nmap_Pr heights.png\nmap_Bump -bm 3 old brick.png";
    let fixture = scene_with("m.obj", TWO_MATERIALS).file("looks/m.mtl", library);
    let model =
        fixture.file("looks/old brick.png", png([99, 99, 255, 255])).file("heights.png", png([99; 4])).first_model();
    let [glass, brick] = [0, 1].map(|primitive| &model.materials[model.primitives[primitive].material]);
    assert_eq!((glass.base_color, glass.emissive), (Vec4::new(1.0, 0.0, 0.0, 0.5), Vec3::splat(2.0)));
    assert_eq!((glass.roughness, glass.alpha_mode, glass.maps().count()), (0.5, AlphaMode::Blend, 0));
    assert_eq!((brick.base_color, brick.roughness, brick.normal_scale, brick.maps().count()), (Vec4::ONE, 1.0, 3.0, 3));
    assert_eq!(model.primitives[1].geometry.vertices[0].uv, Vec2::new(2.0, 1.0));
    assert_eq!(Vec::from_iter(model.submeshes().map(<[_]>::len)), [2, 1]);
}

#[test]
fn a_missing_mtl_file_is_a_warning() {
    let compiled = scene_with("m.obj", TWO_MATERIALS).compile();
    let warning = compiled.warnings().next().unwrap();
    assert!(warning.code == Code::MaterialMissing && warning.message.contains("looks/m.mtl"), "{warning}");
    assert_eq!(compiled.models[0].model.triangle_count(), 3);
}

#[test]
fn an_mtl_file_in_utf_16_is_a_warning() {
    let library = Vec::from_iter("\u{feff}newmtl Material #1\nKd 1 0 0".encode_utf16().flat_map(u16::to_le_bytes));
    let compiled = scene_with("m.obj", TWO_MATERIALS).file("looks/m.mtl", library).compile();
    let warning = compiled.warnings().next().unwrap();
    assert!(warning.message.ends_with("`looks/m.mtl` is not UTF-8 text"), "{warning}");
}

#[test]
fn an_empty_mtl_file_is_a_warning() {
    let compiled = scene_with("m.obj", TWO_MATERIALS).file("looks/m.mtl", "").compile();
    let warning = compiled.warnings().next().unwrap();
    assert!(warning.message.ends_with("`looks/m.mtl` is empty"), "{warning}");
}

#[test]
fn an_fbx_has_a_roughness_map_only_in_a_pbr_material() {
    for (creator, has_maps) in
        [("Blender (stable FBX IO) - 4.2.0 - 5.12.3", true), ("FBX SDK/FBX Plugins version 2020.2", false)]
    {
        let [text, _] = FbxFile::character("skin.png", None).both_encodings();
        let maps = "C: \"OP\", 16, 15, \"ShininessExponent\"\nC: \"OP\", 16, 15, \"ReflectionFactor\"\nC: ";
        let text = String::from_utf8(text).unwrap().replacen("C: ", maps, 1).replace("lambert", "phong");
        let text = text.replacen("FBXVersion:", &format!("Creator: \"{creator}\"\nFBXVersion:"), 1);
        let model = scene_with("m.fbx", text).file("skin.png", png([99; 4])).first_model();
        let material = &model.materials[0];
        assert_eq!([&material.metallic_texture, &material.roughness_texture].map(Option::is_some), [has_maps; 2]);
        assert_eq!(material.metallic, f32::from(has_maps));
    }
}

/// A scene whose one particle is `file`, unlit, with these further keys in its renderer.
fn particle(file: &GltfFile, renderer: Value) -> Fixture {
    let renderer = merged(json!({ "kind": "mesh", "mesh": "m.glb", "lighting": "unlit" }), renderer);
    Fixture::new(&spawning(""), drawn(1, renderer)).file("m.glb", file.to_glb()).file("t.png", png([255, 255, 0, 255]))
}

#[test]
fn a_mesh_particle_has_its_files_material_unless_it_names_one() {
    let base = json!({ "baseColorTexture": { "index": 0 }, "baseColorFactor": [0.5, 0, 1, 1] });
    let file = GltfFile::textured("t.png", json!({ "pbrMetallicRoughness": base }));
    assert_close(particle(&file, json!({})).light(1).at(0.25, 0.25), [0.5, 0.0, 0.0], 0.01);
    let with_ours = particle(&file, json!({ "material": "builtin:flat" }));
    assert_close(with_ours.light(1).at(0.25, 0.25), [1.0; 3], 0.01);
    assert!(!with_ours.compile().sources.contains_key("t.png"));
}

#[test]
fn each_part_of_a_mesh_particle_has_its_own_colour() {
    let mut file = GltfFile::textured("t.png", json!({}));
    file.push("materials", json!({ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 1, 1] } }));
    file.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 1 }] }));
    file.push("nodes", json!({ "mesh": 1, "translation": [-2, 0, 0] }));
    let light = particle(&file.with(json!({ "scenes": [{ "nodes": [0, 1] }] })), json!({})).light(1);
    assert_close(light.at(0.25, 0.25), [1.0, 1.0, 0.0], 0.01);
    assert_close(light.at(-1.75, 0.25), [0.0, 0.0, 1.0], 0.01);
}
