//! Repros and cooked programs are safe to send, always open, and unpack to what was captured.

use std::{fs, io::Cursor};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    fixture::*,
    repros::{elsewhere, entries, zipped},
    shell::Shell,
};

const CAPTURE: &str = "capture --tick 3 --size 32x32 -o a.vfxrepro";
/// Stands for the name of a user or a client. Nothing that is sent may hold it.
const SECRET: &str = "acme";

fn image_bytes(color: [u8; 3], format: image::ImageFormat) -> Vec<u8> {
    let (image, mut bytes) = (image::RgbImage::from_pixel(2, 2, color.into()), Cursor::new(Vec::new()));
    match format {
        image::ImageFormat::OpenExr => image::DynamicImage::from(image).into_rgb32f().write_to(&mut bytes, format),
        _ => image.write_to(&mut bytes, format),
    }
    .unwrap();
    bytes.into_inner()
}

fn png(color: [u8; 3]) -> Vec<u8> {
    image_bytes(color, image::ImageFormat::Png)
}

/// With the path of its scene in a text chunk.
fn png_from_blender(color: [u8; 3]) -> Vec<u8> {
    let (plain, text) = (png(color), b"File\0/home/acme/a.blend");
    [&plain[..33], &[0, 0, 0, text.len() as u8], b"tEXt", text, &[0; 4], &plain[33..]].concat()
}

/// One large particle, drawn once with each renderer.
fn drawn_with(renderers: impl IntoIterator<Item = Value>) -> Fixture {
    let renderers: Value = renderers.into_iter().collect();
    let code = spawning("p.sprite_size = vec2(2.0); p.color = vec4(0.3, 0.3, 0.3, 1.0);");
    Fixture::new(&code, merged(burst(1), json!({ "renderers": renderers })))
}

fn with_materials(names: &[&str]) -> Fixture {
    drawn_with(names.iter().map(|name| billboard(json!({ "material": name }))))
}

/// Captures `path`, and checks that the repro tells nothing and shows the same picture on another machine.
#[track_caller]
fn sent(shell: &Shell, path: &str) -> Shell {
    shell.run(&format!("{CAPTURE} {path}"), 0);
    let repro = fs::read(shell.path("a.vfxrepro")).unwrap();
    for (name, bytes) in entries(&repro) {
        assert_tells_nothing(shell, &format!("{name} {}", String::from_utf8_lossy(&bytes)));
    }
    let other = elsewhere(&repro);
    assert_eq!(other.json("replay a.vfxrepro", 0)["replay"]["picture"], 0.0);
    other
}

#[track_caller]
fn assert_tells_nothing(shell: &Shell, text: &str) {
    let folder = shell.0.path().file_name().unwrap().to_str().unwrap();
    assert!(!text.contains(SECRET) && !text.contains(folder) && !text.contains("cme/"), "it tells too much: {text}");
}

#[test]
fn no_spelling_of_a_path_names_a_folder_in_a_repro_or_a_program() {
    let shell = Shell(TempDir::new().unwrap());
    let absolute = shell.path("acme-home/t.png").display().to_string().replace('\\', "/");
    let spellings = [
        absolute.clone(),
        absolute.replace('/', "\\/").replace("acme", "\\u0061cme"),
        "../../acme-art/t.png".to_owned(),
        "..\\\\..\\\\acme-art\\\\t.png".to_owned(),
        "acme-detour/../t.png".to_owned(),
        "../../acme-work/fx/t.png".to_owned(),
    ];
    let fixture = with_materials(&["m0", "m1", "m2", "m3", "m4", "m5", "../../acme-art/far", "/acme-gone/m0"]);
    let fixture = spellings.iter().enumerate().fold(fixture, |fixture, (at, path)| {
        fixture.file(&format!("m{at}.material.json"), format!("{{ \"texture\": \"{path}\" }}"))
    });
    fixture.file("t.png", png([0, 0, 90])).write_to(&shell.path("acme-work/fx"));
    shell.write("acme-home/t.png", png([90, 0, 0]));
    shell.write("acme-art/t.png", png([0, 90, 0]));
    shell.write("acme-art/far.material.json", r#"{ "texture": "t.png" }"#);
    sent(&shell, "acme-work/fx/test.scene.json");

    shell.run("cook acme-work/fx/test.scene.json -o a.vfxprogram", 0);
    assert_tells_nothing(&shell, &shell.read("a.vfxprogram"));
    assert!(!shell.read("a.vfxprogram").contains("sceneVersion"));
    assert_eq!(shell.run("check a.vfxprogram", 0).1.matches("vfx-material-missing").count(), 1);
}

#[test]
fn folders_are_removed_from_the_contents_of_files() {
    let corners: Vec<_> = [0_f32, 0., 0., 1., 0., 0., 0., 1., 0.].into_iter().flat_map(f32::to_le_bytes).collect();
    let skin = png_from_blender([0; 3]);
    let gltf = |buffer: Value| {
        json!({
            "asset": { "version": "2.0", "extras": { "source": "work/acme/a.blend" } },
            "buffers": [merged(buffer, json!({ "byteLength": 36 }))],
            "bufferViews": [{ "buffer": 0, "byteLength": 36 }, { "buffer": 0, "byteOffset": 36, "byteLength": skin.len() }],
            "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
            "images": [{ "uri": "..%2Facme%2Fskin.png", "name": "C:\\Users\\acme ltd\\skin.png" }, { "bufferView": 1, "mimeType": "image/png" }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        })
        .to_string()
    };
    let (json, header) =
        (gltf(json!({})).into_bytes(), gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 });
    let glb = gltf::Glb { header, json: json.into(), bin: Some([&corners[..], &skin].concat().into()) };
    let obj = "# from /home/acme/a.blend\nmtllib C:\\Users\\acme\\a.mtl\nv 0 0 0\nv -1 0 0\nv 0 -1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    let code = spawning(
        "let slope = a /b/c; // As in /home/acme/old.wgsl\n/* C:\\acme\\notes.txt */ p.position.z = 0.0 * min(slope, 1.0);",
    );
    let shell = Shell(TempDir::new().unwrap());
    drawn_with(["a.gltf", "a.glb", "a.obj"].map(|mesh| json!({ "kind": "mesh", "mesh": mesh })))
        .file("e.vfx.wgsl", code)
        .file("a.gltf", gltf(json!({ "uri": "../%61cme%20data/a%20b.bin" })))
        .file("a.glb", glb.to_vec().unwrap())
        .file("a.obj", obj)
        .write_to(&shell.path("fx"));
    shell.write("acme data/a b.bin", corners);
    sent(&shell, "fx/test.scene.json");
}

#[test]
fn images_lose_only_their_metadata() {
    use image::ImageFormat::{Jpeg, OpenExr, Tga};
    let path = b"/home/acme/a.blend";
    let inserted = |image: Vec<u8>, at: usize, parts: &[&[u8]]| [&image[..at], &parts.concat(), &image[at..]].concat();
    let length = path.len() as u8;
    let mut tga = inserted(image_bytes([0, 0, 90], Tga), 18, &[path]);
    tga[0] = length;
    // The new attribute moves the pixels, to which the one offset after the header must still lead.
    let (mut exr, attribute) =
        (image_bytes([60, 60, 0], OpenExr), [b"File\0string\0", &[length, 0, 0, 0][..], path].concat());
    let leads_to_next = |at: &usize| exr[*at..].starts_with(&(*at as u64 + 8).to_le_bytes());
    let leads_past_another = |at: &usize| exr[*at..].starts_with(&(*at as u64 + 16).to_le_bytes());
    let table = (0..exr.len()).find(|at| leads_to_next(at) || leads_past_another(at)).unwrap();
    let end = u64::from_le_bytes(exr[table..table + 8].try_into().unwrap()) as usize;
    for offset in exr[table..end].as_chunks_mut::<8>().0 {
        *offset = (u64::from_le_bytes(*offset) + attribute.len() as u64).to_le_bytes();
    }
    let images = [
        ("png", png_from_blender([90, 0, 0])),
        ("jpg", inserted(image_bytes([0, 90, 0], Jpeg), 2, &[&[0xff, 0xfe, 0, length + 2], path])),
        ("tga", tga),
        ("exr", inserted(exr, 8, &[&attribute])),
    ];
    let fixture = images.into_iter().fold(with_materials(&["png", "jpg", "tga", "exr"]), |fixture, (kind, bytes)| {
        fixture.material(kind, json!({ "texture": format!("t.{kind}") })).file(&format!("t.{kind}"), bytes)
    });
    sent(&Shell::with(&fixture), "test.scene.json");
}

#[test]
fn only_the_entries_that_are_used_are_kept() {
    let [look, texture, mapped, unused] =
        [1, 2, 3, 4].map(|number| format!("00000000-0000-4000-8000-00000000000{number}"));
    let material = |texture: &str| {
        let values = json!({ "baseColorTexture": texture });
        json!({ "passes": [{ "name": "Forward", "program": { "module": "forgeax::default-unlit" } }], "values": values, "from": "art/acme/a.psd" })
    };
    let mut pack = json!({ "schemaVersion": "2.0.0", "builtIn": "/home/acme", "assets": [
        { "guid": unused, "kind": "material", "name": "acme-boss", "payload": material(&texture) },
        { "guid": look, "kind": "material", "sourceKey": "C:\\acme\\look", "payload": material(&texture) },
        { "guid": "looks/plain", "kind": "material", "payload": material(&texture) },
        { "guid": "fx", "kind": "particle-effect", "name": "fx", "payload": null },
    ] });
    let fixture = with_materials(&[&look, &mapped, "looks/plain"]);
    pack["assets"][3]["payload"] = serde_json::from_slice(&fixture.all_files()[0].1).unwrap();
    let sidecar = json!({ "source": "/home/acme/t.png", "editor": "acme", "subAssets": [{ "guid": texture, "kind": "texture" }] });
    let project = json!({ "projectVersion": 1, "guids": { mapped: "m.material.json", unused: "/home/acme/t.png" } });
    let fixture = fixture
        .players([json!({ "effect": "all.pack.json#fx" })])
        .file("all.pack.json", pack.to_string())
        .file("t.png", png([0, 90, 0]))
        .file("t.png.meta.json", sidecar.to_string())
        .file("emberscope.project.json", project.to_string())
        .material("m", json!({ "tint": [1, 0, 0] }));
    let other = sent(&Shell::with(&fixture), "test.scene.json");
    assert_eq!(other.json("check a.vfxrepro --json", 0)["diagnostics"], json!([]));
}

#[test]
fn a_fault_in_the_snapshot_names_no_folder() {
    let shell = Shell(TempDir::new().unwrap());
    Fixture::new(&spawning(""), merged(burst(9), json!({ "capacity": 2 }))).write_to(&shell.path("acme/fx"));
    let snapshot = entries(&fs::read(sent(&shell, "acme/fx/test.scene.json").path("a.vfxrepro")).unwrap()).remove(0).1;
    assert!(String::from_utf8(snapshot).unwrap().contains("vfx-capacity-overflow"));
}

#[test]
fn a_repro_of_a_shared_module_leaves_out_the_effects_that_do_not_import_it() {
    let shell = Shell(TempDir::new().unwrap());
    Fixture::new(&module("#import paint::red", "p.color.x = red();", ""), burst(1))
        .file("paint.wgsl", "#define_import_path paint\nfn red() -> f32 { return 0.5; }")
        .write_to(shell.0.path());
    Fixture::new(&spawning(""), burst(1)).write_to(&shell.path("acme"));
    sent(&shell, "paint.wgsl");
}

#[cfg(target_os = "linux")]
#[test]
fn any_legal_file_name_travels_to_every_system() {
    let names = ["12:30.png", "12_30.png", "T.png", "t.png", "nul.png", ".git/a?\u{202e}\u{1}.png", "dot./é 火.png"];
    let materials: Vec<_> = (0..names.len()).map(|at| format!("m{at}")).collect();
    let mut fixture = with_materials(&materials.iter().map(String::as_str).collect::<Vec<_>>());
    for (at, name) in names.iter().enumerate() {
        fixture = fixture.material(&materials[at], json!({ "texture": name })).file(name, png([at as u8 * 30, 40, 0]));
    }
    let shell = Shell::with(&fixture);
    fs::rename(shell.path("test.scene.json"), shell.path("a\\b:c.scene.json")).unwrap();
    let other = sent(&shell, "a\\b:c.scene.json");
    other.run("unpack a.vfxrepro out", 0);
    let mut written: Vec<_> = other.files_in("out").iter().map(|name| name.to_lowercase()).collect();
    written.retain(|name| name.ends_with(".png") || name.ends_with(".scene.json"));
    written.sort();
    let expected = [
        "12_30-2.png",
        "12_30.png",
        "_.git/a_\u{202e}_.png",
        "_nul.png",
        "a_b_c.scene.json",
        "dot._/é 火.png",
        "repro-screenshot.png",
        "repro.scene.json",
        "t-2.png",
        "t.png",
    ];
    assert_eq!(written, expected);
}

#[test]
fn a_camera_that_stands_on_its_target_survives_a_repro() {
    let fixture = Fixture::new(&spawning(""), burst(1)).scene(json!({ "camera": { "position": [0, 1, 0] } }));
    let other = sent(&Shell::with(&fixture), "test.scene.json");
    other.run("unpack a.vfxrepro out", 0);
    other.run("check out/repro.scene.json", 0);
}

#[test]
fn an_unpacked_repro_plays_as_it_was_captured_with_every_option() {
    let shell = Shell::with(&busy(0.1));
    let options = "--hz 23.976 --seed 9 --random forgeax --set lift=0.3 --mute child";
    shell.run(&format!("{CAPTURE} fx.vfx.json {options}"), 0);
    shell.run("unpack a.vfxrepro out", 0);
    let hash = |line: &str| shell.json(&format!("inspect {line} --tick 20"), 0)["stateHash"].take();
    assert_eq!(hash("out/repro.scene.json"), hash(&format!("fx.vfx.json {options}")));
    shell.run("render out/repro.scene.json --tick 3 --size 32x32 -o again.png", 0);
    assert!(fs::read(shell.path("again.png")).unwrap() == fs::read(shell.path("out/repro-screenshot.png")).unwrap());
}

#[test]
fn unpacking_writes_no_entry_that_the_effect_does_not_read() {
    let extra = [".git/config", ".vscode/tasks.json", "run.sh", "other.vfx.wgsl"];
    let extra = extra.map(|name| (format!("project/{name}"), b"{}".to_vec()));
    let shell = Shell::with(&Fixture::new(&spawning(""), burst(1)));
    shell.run(&format!("{CAPTURE} fx.vfx.json"), 0);
    let shell = elsewhere(&zipped([entries(&fs::read(shell.path("a.vfxrepro")).unwrap()), extra.to_vec()].concat()));
    shell.run("unpack a.vfxrepro out", 0);
    let expected = [
        ".emberscope-exports",
        "e.vfx.wgsl",
        "fx.vfx.json",
        "repro-note.txt",
        "repro-screenshot.png",
        "repro.scene.json",
    ];
    assert_eq!(shell.files_in("out"), expected);
}

#[test]
fn an_effect_outside_the_root_keeps_its_own_files_in_a_repro() {
    let shell = Shell(TempDir::new().unwrap());
    for (folder, red) in [("acme-a", 0.25), ("acme-b", 0.5)] {
        Fixture::new(
            &module("#import paint::red", "p.color.x = red();", ""),
            drawn(1, billboard(json!({ "material": "dot" }))),
        )
        .file("lib/paint.wgsl", format!("#define_import_path paint\nfn red() -> f32 {{ return {red}; }}"))
        .material("looks/dot", json!({ "tint": [1, red, 1] }))
        .write_to(&shell.path(folder));
    }
    let players = ["a", "b"].map(|name| json!({ "effect": format!("../acme-{name}/fx.vfx.json") }));
    shell
        .write("scenes/both.scene.json", json!({ "sceneVersion": 1, "stage": "none", "players": players }).to_string());
    assert_eq!(shell.json("check scenes/both.scene.json --json", 0)["diagnostics"], json!([]));
    let table = sent(&shell, "scenes/both.scene.json").run("dump a.vfxrepro --tick 1", 0).0;
    let reds: Vec<_> = table.lines().map(|row| row.split(',').nth(11).unwrap()).collect();
    assert_eq!(reds, ["color.x", "0.25", "0.5"]);
}
