//! Runs the real window under Xvfb, works it with xdotool, and looks at it with ImageMagick.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use image::RgbImage;

use crate::{fixture::eventually, shell::Shell};

pub const SETTINGS: &str = ".config/emberscope/window.json";

/// A process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// An X server with no window manager. The app's window fills its screen.
pub struct Desktop {
    display: String,
    width: u32,
    height: u32,
    _server: Running,
}

impl Desktop {
    pub fn start(width: u32, height: u32) -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", &format!("{width}x{height}x24"), "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .spawn()
            .expect("Xvfb is installed");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let desktop = Self { display: format!(":{number}"), width, height, _server: Running(server) };
        desktop.park_pointer();
        desktop
    }

    /// Opens `test.scene.json` in the default layout.
    pub fn open(&self, shell: &Shell) -> Running {
        let settings = shell.path(SETTINGS);
        fs::create_dir_all(settings.parent().unwrap()).unwrap();
        fs::write(&settings, format!(r#"{{ "windowSize": [{}, {}] }}"#, self.width, self.height)).unwrap();
        let mut command = shell.command("test.scene.json");
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        command.env("XDG_CONFIG_HOME", shell.path(".config")).env("XDG_DATA_HOME", shell.path(".data"));
        Running(command.spawn().unwrap())
    }

    /// Moves the pointer into a corner, where it highlights nothing.
    pub fn park_pointer(&self) {
        self.xdotool(&format!("mousemove 0 {}", self.height - 1));
    }

    pub fn focus(&self) {
        self.xdotool("search --name Emberscope windowfocus --sync");
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        String::from_utf8(self.run("xdotool", arguments)).unwrap().trim().to_owned()
    }

    pub fn screenshot(&self) -> RgbImage {
        // This fails if a window changes its size meanwhile.
        eventually("a screenshot is taken", || {
            RgbImage::from_raw(self.width, self.height, self.run("import", "-silent -window root -depth 8 rgb:-"))
        })
    }

    #[track_caller]
    pub fn until_screen(&self, what: &str, holds: impl Fn(&RgbImage) -> bool) {
        eventually(what, || holds(&self.screenshot()).then_some(()));
    }

    #[track_caller]
    pub fn until_title(&self, title: &str) {
        eventually(title, || (self.xdotool("search --name Emberscope getwindowname") == title).then_some(()));
    }

    /// Runs the command palette's best match for one word. The palette dims the whole window while it is open.
    #[track_caller]
    pub fn run_from_palette(&self, word: &str) {
        let undimmed = self.screenshot()[(0, 0)];
        self.xdotool("key ctrl+k");
        self.until_screen("the palette opens", |screen| screen[(0, 0)] != undimmed);
        self.xdotool(&format!("type --args 1 {word} key Return"));
        self.until_screen("the palette closes", |screen| screen[(0, 0)] == undimmed);
    }

    fn run(&self, program: &str, arguments: &str) -> Vec<u8> {
        let output = Command::new(program).args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        output.expect("the tool is installed").stdout
    }
}

/// The number of pixels that are bright in one channel and dark in the others, as only particles are.
/// Only the middle half of the window counts, because the panels at its sides show thumbnails and colour swatches.
pub fn count_pure_pixels(screen: &RgbImage, channel: usize) -> usize {
    let is_pure =
        |pixel: &&[u8]| pixel[channel] > 200 && pixel[(channel + 1) % 3] < 30 && pixel[(channel + 2) % 3] < 30;
    let width = screen.width() as usize;
    screen
        .as_raw()
        .chunks(width * 3)
        .flat_map(|row| row.chunks(3).skip(width / 5).take(width / 2))
        .filter(is_pure)
        .count()
}
