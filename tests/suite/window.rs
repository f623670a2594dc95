//! Drives the real window under Xvfb, with xdotool, and looks at it with ImageMagick.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use crate::{cli::Shell, kit::*};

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

    /// Waits until the screen's pure red and pure green pixels are many or few, as given.
    #[track_caller]
    fn until_colors(&self, what: &str, wanted: [bool; 2]) {
        eventually(what, || {
            let pixels = self.run("import", "-window root -depth 8 rgb:-");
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
    let (module, settings) = (shell.0.path().join("e.vfx.wgsl"), shell.0.path().join(".config/emberscope/window.json"));
    fs::create_dir_all(settings.parent().unwrap()).unwrap();
    fs::write(&settings, r#"{ "windowSize": [900, 600] }"#).unwrap();
    let mut command = shell.command("test.scene.json");
    command
        .env("DISPLAY", &desktop.display)
        .env_remove("WAYLAND_DISPLAY")
        .env("XDG_CONFIG_HOME", shell.0.path().join(".config"));
    let mut app = Running(command.spawn().unwrap());

    desktop.until_colors("the effect shows", [true, false]);
    let window = desktop.xdotool("search --name Emberscope");
    let until_title = |title: &str| {
        eventually(title, || (desktop.xdotool(&format!("getwindowname {window}")) == title).then_some(()))
    };
    fs::write(&module, colored("0.0, 1.0, 0.0")).unwrap();
    desktop.until_colors("a save changes the live particle", [false, true]);

    fs::write(&module, colored("1.0, 0.0, oops")).unwrap();
    until_title("test.scene.json (1 error) - Emberscope");
    desktop.until_colors("the last good effect plays on", [false, true]);
    fs::write(&module, colored("1.0, 0.0, 0.0")).unwrap();
    desktop.until_colors("the repair shows", [true, false]);
    until_title("test.scene.json - Emberscope");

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
    let remembered = fs::read_to_string(settings).unwrap();
    assert!(
        remembered.contains("[700.0,500.0]")
            && remembered.contains("test.scene.json")
            && remembered.contains("Outliner")
    );
}
