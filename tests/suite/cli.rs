//! The command line, as a process.

use std::{
    fs,
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{fixture::*, shell::Shell};

fn spray() -> Fixture {
    let code = module(
        "struct VfxCustom { way: vec2f }\nstruct VfxParameters { lift: f32 }",
        "custom.way.y = a; p.velocity = vec3(a, b, c);",
        "p.velocity.y += forgeax_vfx_parameters.lift;",
    );
    Fixture::new(&code, rate(100.0))
}

#[test]
fn new_writes_a_faithful_copy_only_where_none_is() {
    let shell = Shell(TempDir::new().unwrap());
    assert_eq!(shell.run("new mine --from lightning", 0).0.trim(), "mine/lightning.vfx.json");
    let hashes = ["mine", "preset:lightning"]
        .map(|path| shell.json(&format!("inspect {path} --tick 9"), 0)["stateHash"].clone());
    assert_eq!(hashes[0], hashes[1]);
    let settings = fs::read_to_string(shell.0.path().join("mine/.vscode/settings.json")).unwrap();
    assert!(settings.contains("*.vfx.json") && shell.0.path().join("mine/.vscode/effect.schema.json").is_file());

    let edited = shell.0.path().join("mine/lightning-bolt.vfx.wgsl");
    fs::write(&edited, "mine").unwrap();
    assert!(shell.run("new mine --from lightning", 1).1.contains("nothing was written"));
    shell.run("new mine --from fire", 0);
    assert!(shell.run("new mine --name Aux", 1).1.contains("Windows"));
    shell.run("describe . --effect mine\\fire.vfx.json", 0);
    assert_eq!(fs::read_to_string(edited).unwrap(), "mine");
}

#[test]
fn without_a_gpu_only_check_succeeds() {
    let shell = Shell::with(&spray().file("lone.vfx.wgsl", spawning("p.age = oops;")));
    let without_gpu = |line| shell.command(line).env("WGPU_BACKEND", "none").output().unwrap();
    let report: Value = serde_json::from_slice(&without_gpu("check . --json").stdout).unwrap();
    let first = &report["diagnostics"][0];
    assert_eq!(
        [&report["ok"], &first["file"], &first["line"], &first["column"]],
        [&json!(false), &json!("./lone.vfx.wgsl"), &json!(6), &json!(13)]
    );
    assert_eq!(without_gpu("check fx.vfx.json e.vfx.wgsl test.scene.json").status.code(), Some(0));
    assert_eq!(without_gpu("inspect fx.vfx.json --tick 1").status.code(), Some(3));
    shell.run("inspect fx.vfx.json", 2);
    shell.run("render fx.vfx.json --tick 1 -o fx.vfx.json", 2);
    assert!(shell.run("dump fx.vfx.json --tick 1 --mute f", 1).1.contains("vfx-emitter-unknown"));
    assert!(shell.run("check gone.vfx.json", 1).1.contains("gone.vfx.json"));
}

#[test]
fn inspect_seeks_in_the_order_given_at_any_frame_rate() {
    let shell = Shell::with(&spray());
    let lines = |flags: &str| -> Vec<Value> {
        shell
            .run(&format!("inspect fx.vfx.json --tick 40,7,40{flags}"), 0)
            .0
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    };
    let (direct, stalling) = (lines(""), lines(" --fps 5"));
    assert_eq!((&direct[0], &direct[1]["players"][0]["emitters"][0]["counters"]["alive"]), (&direct[2], &json!(11)));
    assert!(direct.iter().zip(&stalling).all(|(one, other)| one["stateHash"] == other["stateHash"]));
    assert_eq!(stalling[0]["players"][0]["diagnostics"][0]["code"], "vfx-intent-queue-overflow");
    for flag in [" --seed 1", " --hz 30", " --set lift=1", " --mute e"] {
        assert_ne!(lines(flag)[0]["stateHash"], direct[0]["stateHash"], "{flag}");
    }
}

#[test]
fn dump_writes_csv_that_other_programs_can_rely_on() {
    let fixture = spray().emitter(
        "=SUM(1,2)",
        &spawning(&format!("p.position.x = {:e};", std::f32::consts::PI / 3e7)),
        burst(5000),
    );
    let shell = Shell::with(&fixture);
    let text = shell.run("dump test.scene.json --tick 3", 0).0;
    let rows: Vec<_> = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(text.as_bytes())
        .into_records()
        .map(Result::unwrap)
        .collect();
    assert!(
        text.starts_with("player,emitter,id,age,lifetime,position.x,")
            && text.contains(",alive,custom.way.x,custom.way.y\n")
    );
    assert_eq!(rows[6][5].parse::<f32>().unwrap(), std::f32::consts::PI / 3e7);
    assert_eq!((rows.len(), &rows[6][1], rows[6].iter().next_back()), (5006, "'=SUM(1,2)", Some("")));

    let mut child =
        shell.command("dump test.scene.json --tick 3").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn render_frames_a_lone_effect_wherever_it_goes() {
    let code = spawning("p.position = vec3(9.0, 6.0, 7.0) + vec3(a, b, c) * 0.3; p.color = vec4(0.0, 4.0, 0.0, 1.0);");
    let shell = Shell::with(&Fixture::new(&code, burst(300)));
    shell.run("render e.vfx.wgsl --tick 2 --size 90x60 -o out.png", 0);
    let picture = image::open(shell.0.path().join("out.png")).unwrap().into_rgb8();
    let green = picture.pixels().filter(|pixel| pixel[1] > 240).count();
    assert!(picture.dimensions() == (90, 60) && (500..4000).contains(&green), "{green} green pixels");
}

#[test]
fn a_cooked_program_is_sealed() {
    let shell = Shell(TempDir::new().unwrap());
    shell.run("cook preset:embers -o a.vfxprogram", 0);
    shell.run("cook preset:embers -o b.vfxprogram", 0);
    let [first, second] =
        ["a.vfxprogram", "b.vfxprogram"].map(|name| fs::read_to_string(shell.0.path().join(name)).unwrap());
    assert!(first == second && first.contains("fn forgeax_vfx_tick"));
    assert_eq!(shell.json("inspect a.vfxprogram --tick 20", 0), shell.json("inspect preset:embers --tick 20", 0));
    fs::write(shell.0.path().join("b.vfxprogram"), first.replace("flakes", "shards")).unwrap();
    assert_eq!(
        shell.json("check b.vfxprogram --json", 1)["diagnostics"][0]["code"],
        "vfx-asset-v3-fingerprint-mismatch"
    );
}

#[test]
fn describe_lists_an_emitters_parts_in_order() {
    let shell = Shell::with(&spray());
    let described = shell.json("describe fx.vfx.json", 0);
    let children = described["emitters"][0]["children"].as_array().unwrap();
    assert_eq!(
        children.iter().map(|child| child["id"].as_str().unwrap()).collect::<Vec<_>>(),
        ["program:e", "parameters:e", "custom:e", "renderer:e:0"]
    );
    assert_eq!(
        children[2]["fields"][0]["value"],
        json!({ "type": "vec2<f32>", "offset": 0, "size": 8, "alignment": 8, "defaultValue": null })
    );
    assert_eq!(described["emitters"][0]["fields"][3]["label"], "Simulation When Culled");
    assert_eq!(shell.json("schema effect", 0)["required"], json!(["schemaVersion", "emitters"]));
}

#[test]
fn bench_reports_what_it_timed() {
    let line = Shell(TempDir::new().unwrap()).json("bench fountain-100k --scale 0.05 --frames 2 --json", 0);
    assert_near(line["alive"].as_f64().unwrap() as f32, 4980.0, 100.0);
    // The light of 100,000 particles has a mean red of 0.125.
    assert_near(line["mean_red"].as_f64().unwrap() as f32, 0.125 * 0.05, 0.0005);
}

#[test]
fn a_full_disk_leaves_the_folder_as_it_was() {
    let shell = Shell::with(&spray());
    let count =
        || fs::read_dir(shell.0.path()).unwrap().filter(|entry| entry.as_ref().unwrap().path().is_file()).count();
    for (command, name) in [
        ("capture --tick 9 --size 64x48", "a.vfxrepro"),
        ("export --seconds 0.2 --size 200x150", "a.gif"),
        ("export --size 200x150", "a.png"),
        ("cook", "a.vfxprogram"),
    ] {
        fs::write(shell.0.path().join(name), "old").unwrap();
        let (before, script) =
            (count(), format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {command} fx.vfx.json -o {name}"));
        let mut full = Command::new("sh");
        full.args(["-c", &script, env!("CARGO_BIN_EXE_emberscope")])
            .current_dir(shell.0.path())
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        let said = String::from_utf8(full.output().unwrap().stderr).unwrap();
        assert!(said.contains("vfx-file-unwritable") && said.contains(name), "{said}");
        assert_eq!((&*fs::read_to_string(shell.0.path().join(name)).unwrap(), count()), ("old", before));
    }
}

#[test]
fn export_fits_its_range_to_the_format() {
    let shell = Shell::with(&runner());
    let probe = |name: &str| {
        let asked = "-v error -count_frames -show_entries stream=width,nb_read_frames -of csv=p=0".split(' ');
        let output =
            Command::new("ffprobe").args(asked).arg(shell.0.path().join(name)).output().expect("ffmpeg is installed");
        String::from_utf8(output.stdout)
            .unwrap()
            .trim()
            .split(',')
            .map(|number| number.parse().unwrap())
            .collect::<Vec<u32>>()
    };
    shell.run("export test.scene.json -o x.gif", 0);
    assert!(matches!(probe("x.gif")[..], [640, 60..=75]), "a one-shot of two seconds gave {:?}", probe("x.gif"));
    shell.run("export test.scene.json -o=-y:;x.mp4 --size 65x33 --seconds 0.5 --fps 24 --lose-device-at 5", 0);
    assert_eq!(probe("-y:;x.mp4"), [66, 12]);
    shell.run("export test.scene.json -o new/x#.png --size 8x8 --seconds 0.1", 0);
    assert!(shell.0.path().join("new/x2.png").is_file());
    for wrong in ["x.vfx.json", "x.gif --backdrop transparent", "x.gif --fps 60", "x.mp4 --as flipbook"] {
        assert!(shell.run(&format!("export test.scene.json -o {wrong}"), 1).1.contains("vfx-export-invalid"));
    }
    let output = shell.command("export test.scene.json -o y.mp4").env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("install `ffmpeg`"));
}

#[test]
fn fix_saves_each_repair_and_says_which() {
    let code = spawning("p.lifetime = 0.2; p.position = vec3(cos(a * 6.2832), 0.0, sin(a * 6.2832)) * b;");
    let shell = Shell::with(&Fixture::new(&code, merged(burst(128), json!({ "capacity": 100 }))));
    let (said, _) = shell.run("analyze fx.vfx.json --fix --deny", 0);
    assert!(said.contains("Repaired radial-bias in `e`") && said.contains("Repaired capacity-overflow"), "{said}");
    assert_eq!(shell.read("e.vfx.wgsl"), code.replace("* b;", "* sqrt(b);"));
    assert!(shell.read("fx.vfx.json").contains("\"capacity\": 130"));
    assert!(shell.run("analyze preset:biased-burst --fix", 1).1.contains("emberscope new"));
}

#[test]
fn deny_fails_only_on_findings_that_no_comment_accepts() {
    let dumbbell = "p.velocity = vec3(cos(a * 6.2831855), 0.0, sin(a * 6.2831855)) * sin(b * 3.1415927) + vec3(0.0, cos(b * 3.1415927), 0.0);";
    let effect = |spawn: &str| Fixture::new(&spawning(&format!("p.lifetime = 0.5;\n{spawn}")), burst(128));
    let open = Shell::with(&effect(dumbbell)).json("analyze fx.vfx.json --json --deny", 1);
    assert_eq!(
        (&open["findings"][0]["code"], &open["emitters"][0]["velocity"]["form"]),
        (&json!("polar-bias"), &json!("sphere"))
    );
    let accepting = format!("{dumbbell} // emberscope-accept polar-bias: it wants hot poles");
    let accepted = Shell::with(&effect(&accepting)).json("analyze fx.vfx.json --json --deny", 0);
    assert_eq!((&accepted["findings"], &accepted["accepted"][0]["reason"]), (&json!([]), &json!("it wants hot poles")));
}
