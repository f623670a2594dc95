//! Drives the real window under Xvfb, with xdotool, and looks at it with ImageMagick.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use crate::{fixture::*, shell::Shell};

const SETTINGS: &str = ".config/emberscope/window.json";

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Desktop {
    display: String,
    _server: Running,
}

impl Desktop {
    fn start() -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "900x600x24", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .spawn()
            .expect("Xvfb is installed");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), _server: Running(server) }
    }

    fn open(&self, shell: &Shell) -> Running {
        let settings = shell.0.path().join(SETTINGS);
        fs::create_dir_all(settings.parent().unwrap()).unwrap();
        fs::write(&settings, r#"{ "windowSize": [900, 600] }"#).unwrap();
        let mut command = shell.command("test.scene.json");
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command
            .env("XDG_CONFIG_HOME", shell.0.path().join(".config"))
            .env("XDG_DATA_HOME", shell.0.path().join(".data"));
        Running(command.spawn().unwrap())
    }

    #[track_caller]
    fn until_title(&self, title: &str) {
        eventually(title, || (self.xdotool("search --name Emberscope getwindowname") == title).then_some(()));
    }

    /// The window cannot say when it has taken a step, so this waits a while for it to look different.
    fn slowly(&self, steps: &[&str]) {
        for step in steps {
            let (before, started) = (self.pixels(), Instant::now());
            self.xdotool(&format!("{step} sleep 0.5"));
            while self.pixels() == before && started.elapsed() < Duration::from_secs(3) {
                self.xdotool("sleep 0.3");
            }
        }
    }

    fn pixels(&self) -> Vec<u8> {
        self.run("import", "-window root -depth 8 rgb:-")
    }

    /// Waits for a question, and clicks the button that stands out.
    #[track_caller]
    fn answer(&self) {
        let button = || {
            let pixels = self.pixels();
            let is_ember: Vec<_> = pixels
                .chunks(3)
                .map(|pixel| pixel[0] > 240 && (120..170).contains(&pixel[1]) && pixel[2] < 100)
                .collect();
            (0..is_ember.len() - 900 * 20).find(|at| (0..50).all(|x| is_ember[at + x] && is_ember[at + x + 900 * 3]))
        };
        eventually("a question shows", button);
        // The card may still move, as it finds its size.
        eventually("the question is answered", || {
            let Some(at) = button() else { return Some(()) };
            self.slowly(&[&format!("mousemove {} {}", at % 900 + 20, at / 900 + 10), "click 1"]);
            None
        });
    }

    fn run(&self, program: &str, arguments: &str) -> Vec<u8> {
        Command::new(program)
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .expect("the tool is installed")
            .stdout
    }

    fn xdotool(&self, arguments: &str) -> String {
        String::from_utf8(self.run("xdotool", arguments)).unwrap().trim().to_owned()
    }

    /// Waits until the viewport's pure red and pure green pixels are many or few, as given.
    #[track_caller]
    fn until_colors(&self, what: &str, wanted: [bool; 2]) {
        eventually(what, || {
            let pixels = self.run("import", "-window root -crop 660x330+0+0 -depth 8 rgb:-");
            let count = |own: usize| {
                pixels
                    .chunks(3)
                    .filter(|pixel| (0..3).all(|at| if at == own { pixel[at] > 200 } else { pixel[at] < 30 }))
                    .count()
            };
            ([count(0) > 2000, count(1) > 2000] == wanted).then_some(())
        });
    }
}

fn colored(color: &str) -> String {
    module("", "p.sprite_size = vec2(1.0); p.lifetime = 1e6;", &format!("p.color = vec4({color}, 1.0);"))
}

#[test]
fn an_artist_opens_saves_breaks_repairs_mutes_and_captures() {
    let (desktop, shell) = (Desktop::start(), Shell::with(&Fixture::new(&colored("1.0, 0.0, 0.0"), burst(1))));
    let (module, mut app) = (shell.0.path().join("e.vfx.wgsl"), desktop.open(&shell));
    desktop.until_colors("the effect shows", [true, false]);
    let window = desktop.xdotool("search --name Emberscope");
    fs::write(&module, colored("0.0, 1.0, 0.0")).unwrap();
    desktop.until_colors("a save changes the live particle", [false, true]);

    fs::write(&module, colored("1.0, 0.0, oops")).unwrap();
    desktop.until_title("test.scene.json (1 error) - Emberscope");
    desktop.until_colors("the last good effect plays on", [false, true]);
    fs::write(&module, colored("1.0, 0.0, 0.0")).unwrap();
    desktop.until_colors("the repair shows", [true, false]);
    desktop.until_title("test.scene.json - Emberscope");

    let files =
        || ["fx.vfx.json", "e.vfx.wgsl", "test.scene.json"].map(|name| fs::read(shell.0.path().join(name)).unwrap());
    let before = files();
    desktop.xdotool(&format!("windowfocus --sync {window} key m"));
    desktop.until_colors("muting hides it", [false, false]);
    desktop.xdotool("key m");
    desktop.until_colors("unmuting shows it", [true, false]);
    assert_eq!(files(), before);

    // The picture can only change again if both the window and the session have a new device.
    desktop.xdotool("key ctrl+shift+l key ctrl+shift+l");
    fs::write(&module, colored("0.0, 1.0, 0.0")).unwrap();
    desktop.until_colors("a save shows after the device was lost", [false, true]);
    desktop.xdotool("key F9");
    eventually("a repro is written that replays", || {
        let repro = fs::read_dir(shell.0.path().join("repros")).ok()?.next()?.ok()?.path();
        shell.command("replay").arg(repro).output().unwrap().status.success().then_some(())
    });

    desktop.xdotool(&format!("windowunmap --sync {window}"));
    desktop.until_colors("the window is gone", [false, false]);
    desktop.xdotool(&format!("windowsize {window} 700 500 windowmap --sync {window}"));
    desktop.until_colors("it shows again at another size", [false, true]);

    desktop.xdotool(&format!("windowfocus --sync {window} key ctrl+q"));
    assert!(eventually("it quits", || app.0.try_wait().unwrap()).success());
    let remembered = fs::read_to_string(shell.0.path().join(SETTINGS)).unwrap();
    assert!(
        remembered.contains("[700.0,500.0]")
            && remembered.contains("test.scene.json")
            && remembered.contains("Outliner")
    );
}

#[test]
fn an_artist_drags_renames_undoes_saves_and_loses_nothing_to_a_conflict_or_a_crash() {
    let code = format!("const GREEN = 0.{};\n{}", "0".repeat(30), colored("saturate(vec2(1.0 - GREEN, GREEN)), 0.0"));
    let (desktop, shell) = (Desktop::start(), Shell::with(&Fixture::new(&code, burst(1))));
    let (app, read) = (desktop.open(&shell), |name| fs::read_to_string(shell.0.path().join(name)).unwrap());
    desktop.until_colors("the effect shows", [true, false]);
    desktop.slowly(&["search --name Emberscope windowfocus --sync", "key bracketright", "key ctrl+2"]);
    desktop.slowly(&["mousemove 600 111", "mousedown 1", "mousemove 640 111", "mousemove 800 111"]);
    desktop.until_colors("the picture follows the pointer", [false, true]);
    desktop.slowly(&["mouseup 1", "key ctrl+z"]);
    desktop.until_colors("undo brings the old number", [true, false]);
    desktop.until_title("test.scene.json - Emberscope");
    desktop.slowly(&[
        "key ctrl+y",
        "key ctrl+1",
        "mousemove 775 52",
        "click 1",
        "mousemove 760 85",
        "click 1",
        "key ctrl+a",
        "type --args 1 spark",
        "key Return",
    ]);
    assert_eq!(read("e.vfx.wgsl"), code);

    fs::write(shell.0.path().join("e.vfx.wgsl"), format!("{code}// From outside.")).unwrap();
    desktop.answer();
    desktop.until_colors("the edit is kept", [false, true]);
    drop(app);
    let _app = desktop.open(&shell);
    desktop.answer();
    desktop.until_colors("the edit is recovered", [false, true]);
    desktop.slowly(&["search --name Emberscope windowfocus --sync", "key ctrl+s"]);
    desktop.until_title("test.scene.json - Emberscope");
    assert!(read("fx.vfx.json").contains("\"id\": \"spark\"") && !read("e.vfx.wgsl").starts_with("const GREEN = 0."));
}
