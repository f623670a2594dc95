//! Whole working sessions in the real window.
//!
//! Widgets are reached by keys or found by their colours, and each step waits for its visible result.

use std::fs;

use image::{Rgb, RgbImage};

use crate::{desktop::*, fixture::*, shell::Shell};

const WIDTH: u32 = 900;
const HEIGHT: u32 = 600;

#[derive(Clone, Copy, PartialEq)]
struct Point {
    x: u32,
    y: u32,
}

/// The colour of the default button, of numbers in the code, and of the first emitter's dot.
fn is_orange(&Rgb([red, green, blue]): &Rgb<u8>) -> bool {
    red > 200 && (110..175).contains(&green) && blue < 110
}

/// The top left corner of the first solid orange rectangle of this size, at or to the right of `min_x`.
fn find_orange_block(screen: &RgbImage, min_x: u32, width: u32, height: u32) -> Option<Point> {
    let is_solid = |at: &Point| (0..height).all(|y| (0..width).all(|x| is_orange(&screen[(at.x + x, at.y + y)])));
    (0..HEIGHT - height).flat_map(|y| (min_x..WIDTH - width).map(move |x| Point { x, y })).find(is_solid)
}

/// The start of a very long number in the Code panel. No other row of pixels has as much orange text.
fn find_long_number(screen: &RgbImage) -> Option<Point> {
    let rows = (0..HEIGHT).map(|y| {
        let columns: Vec<_> = (WIDTH / 2..WIDTH).filter(|x| is_orange(&screen[(*x, y)])).collect();
        (y, columns)
    });
    let (y, columns) = rows.max_by_key(|(_, columns)| columns.len())?;
    let is_long = columns.len() > 50 && columns[columns.len() - 1] - columns[0] > 200;
    is_long.then(|| Point { x: columns[0], y })
}

impl Desktop {
    /// Waits until the viewport's pure red and pure green pixels are many or few, as given.
    #[track_caller]
    fn until_colors(&self, what: &str, wanted: [bool; 2]) {
        self.until_screen(what, |screen| shown_colors(screen) == wanted);
    }

    /// Waits for a question, and clicks its default button.
    #[track_caller]
    fn answer(&self) {
        let find_button = || find_orange_block(&self.screenshot(), 0, 50, 3);
        let mut button = Some(eventually("a question shows", find_button));
        // The card may still move as it finds its size, and then the click is repeated.
        while let Some(at) = button {
            self.xdotool(&format!("mousemove {} {} click 1", at.x + 20, at.y + 10));
            button = eventually("the question is answered", || Some(find_button()).filter(|now| *now != button));
        }
    }

    /// Drags the long number in the Code panel to the right until the particle is green, and keeps the button down.
    fn drag_long_number(&self) {
        let Point { x, y } = eventually("the code shows", || find_long_number(&self.screenshot()));
        let row = |screen: &RgbImage| Vec::from_iter((x..x + 100).map(|x| screen[(x, y)]));
        let plain = row(&self.screenshot());
        self.xdotool(&format!("mousemove {} {y}", x + 4));
        self.until_screen("the number is highlighted", |screen| row(screen) != plain);
        self.xdotool("mousedown 1");
        eventually("the picture follows the pointer", || {
            self.xdotool("mousemove_relative 10 0");
            (shown_colors(&self.screenshot()) == [false, true]).then_some(())
        });
    }

    /// Types a name into the field that follows the selected emitter's dot in the Inspector.
    fn rename_emitter(&self, name: &str) {
        self.run_from_palette("Inspector");
        let dot = eventually("the emitter shows", || find_orange_block(&self.screenshot(), WIDTH * 2 / 3, 4, 4));
        let outline = |screen: &RgbImage| (dot.y - 12..dot.y + 16).any(|y| is_orange(&screen[(dot.x + 80, y)]));
        self.xdotool(&format!("mousemove {} {} click 1", dot.x + 50, dot.y + 2));
        self.until_screen("the name has the focus", outline);
        self.xdotool(&format!("key ctrl+a type --args 1 {name} key Return"));
    }
}

/// Whether the viewport shows a red particle, and whether it shows a green one.
fn shown_colors(screen: &RgbImage) -> [bool; 2] {
    [0, 1].map(|channel| count_pure_pixels(screen, channel) > 2000)
}

/// Waits until the crash journal holds these words.
#[track_caller]
fn until_journaled(shell: &Shell, words: &str) {
    eventually(&format!("the journal has `{words}`"), || {
        let has_words = |file: &String| {
            file.ends_with(".json")
                && fs::read_to_string(shell.path(".data").join(file)).is_ok_and(|text| text.contains(words))
        };
        shell.files_in(".data").iter().any(has_words).then_some(())
    });
}

fn colored(color: &str) -> String {
    module("", "p.sprite_size = vec2(1.0); p.lifetime = 1e6;", &format!("p.color = vec4({color}, 1.0);"))
}

#[test]
fn the_window_keeps_playing_through_a_session_in_another_editor() {
    let (desktop, shell) =
        (Desktop::start(WIDTH, HEIGHT), Shell::with(&Fixture::new(&colored("1.0, 0.0, 0.0"), burst(1))));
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
fn edits_made_in_the_window_are_never_lost() {
    let code = format!("const GREEN = 0.{};\n{}", "0".repeat(30), colored("saturate(vec2(1.0 - GREEN, GREEN)), 0.0"));
    let (desktop, shell) = (Desktop::start(WIDTH, HEIGHT), Shell::with(&Fixture::new(&code, burst(1))));
    let (app, read) = (desktop.open(&shell), |name| fs::read_to_string(shell.0.path().join(name)).unwrap());
    desktop.until_colors("the effect shows", [true, false]);
    desktop.focus();
    desktop.xdotool("key bracketright key ctrl+2");
    desktop.drag_long_number();
    desktop.xdotool("mouseup 1");
    desktop.park_pointer();
    // The palette opens only after the window has seen the end of the drag.
    desktop.run_from_palette("Design");
    desktop.xdotool("key ctrl+z");
    desktop.until_colors("undo brings the old number", [true, false]);
    desktop.until_title("test.scene.json - Emberscope");
    desktop.xdotool("key ctrl+y");
    desktop.until_colors("redo brings the new number", [false, true]);
    desktop.rename_emitter("spark");
    until_journaled(&shell, "spark");
    assert_eq!(read("e.vfx.wgsl"), code);

    fs::write(shell.0.path().join("e.vfx.wgsl"), format!("{code}// From outside.")).unwrap();
    desktop.answer();
    desktop.until_colors("the edit is kept", [false, true]);
    until_journaled(&shell, "From outside");
    drop(app);
    let _app = desktop.open(&shell);
    desktop.answer();
    desktop.until_colors("the edit is recovered", [false, true]);
    desktop.focus();
    desktop.xdotool("key ctrl+s");
    desktop.until_title("test.scene.json - Emberscope");
    assert!(read("fx.vfx.json").contains("\"id\": \"spark\"") && !read("e.vfx.wgsl").starts_with("const GREEN = 0."));
}
