//! The window's workspaces and main panels look as they did when their references were recorded.

use std::time::{Duration, Instant};

use image::{Rgb, RgbImage, math::Rect};
use serde_json::json;

use crate::{desktop::*, fixture::*, reference::*, shell::Shell};

const WIDTH: u32 = 1100;
const HEIGHT: u32 = 700;

/// One changed word has more outliers than this. The mean leaves room for the faint band in which the timeline
/// shows how far the window had played before it was paused.
const TOLERANCE: Tolerance = Tolerance { outlier_threshold: 12, max_outliers: 24, max_mean_difference: 0.8 };

// These areas differ from run to run or from machine to machine, and are painted over.
const STATUS_BAR: Rect = Rect { x: 0, y: HEIGHT - 24, width: WIDTH, height: 24 };
/// The count of tick queue overflows, and the time of each pass.
const TIMINGS: Rect = Rect { x: 832, y: 310, width: 268, height: 202 };
/// The plot has a sample for each frame that the window happened to draw.
const NEWEST_PLOT_SAMPLES: Rect = Rect { x: 1076, y: 92, width: 24, height: 100 };
const EXPORT_PATH: Rect = Rect { x: 816, y: 282, width: 284, height: 46 };

/// How long a picture must stay the same to be recorded as a reference.
const RECORDING_STILLNESS: Duration = Duration::from_secs(10);
/// How long a wrong picture must stay the same before the test stops waiting for the right one.
const FAILING_STILLNESS: Duration = Duration::from_secs(30);

const SPARKS: &str = "#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import forgeax_vfx::prelude::{vfx_integrate, vfx_random_spawn}

struct VfxParameters { wind: vec3<f32> }

const SPEED = 0.5;
const DRAG = 2.0;

// The directions fill a cube, which the Lab should notice.
fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let x = vfx_random_spawn(ctx, 0u);
    let y = vfx_random_spawn(ctx, 1u);
    let z = vfx_random_spawn(ctx, 2u);
    p.position = normalize(vec3(x, y, z) - 0.5);
    p.velocity = p.position * SPEED;
    p.lifetime = 0.5;
    p.sprite_size = vec2(0.04);
    p.color = vec4(0.0, 1.0, 0.0, 1.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    p.velocity += (forgeax_vfx_parameters.wind - p.velocity * DRAG) * ctx.delta;
    vfx_integrate(ctx, p);
}
";

fn masked_screenshot(desktop: &Desktop, masks: &[Rect]) -> RgbImage {
    let mut screen = desktop.screenshot();
    for mask in masks.iter().chain([&STATUS_BAR]) {
        let grey = RgbImage::from_pixel(mask.width, mask.height, Rgb([64; 3]));
        image::imageops::replace(&mut screen, &grey, mask.x.into(), mask.y.into());
    }
    screen
}

/// Waits until the window looks like the reference, or has come to rest looking different.
fn check_window(desktop: &Desktop, name: &str, masks: &[Rect]) -> Result<(), String> {
    let reference = Reference::new(format!("window/{name}"), TOLERANCE);
    let stillness = if is_updating() { RECORDING_STILLNESS } else { FAILING_STILLNESS };
    let (mut previous, mut changed_at) = (RgbImage::default(), Instant::now());
    eventually(&format!("the window comes to rest for `{name}`"), || {
        let screen = masked_screenshot(desktop, masks);
        if screen.as_raw() != previous.as_raw() {
            if !is_updating() && reference.matches(&screen) {
                return Some(Ok(()));
            }
            (previous, changed_at) = (screen, Instant::now());
        }
        (changed_at.elapsed() > stillness).then(|| reference.check(&previous))
    })
}

/// The window plays as soon as it opens. A new seed at tick 0 makes the timeline forget how far it had got,
/// and runs one tick.
fn pause_after_the_first_tick(desktop: &Desktop) {
    let shows_sparks = |screen: &RgbImage| count_pure_pixels(screen, 1) > 0;
    desktop.until_screen("the effect shows", shows_sparks);
    desktop.focus();
    desktop.xdotool("key period key Home");
    desktop.until_screen("it is back at tick 0", |screen| !shows_sparks(screen));
    desktop.xdotool("key n");
}

#[test]
fn the_main_panels_match_their_references() {
    let mist = spawning("p.position = vec3(a - 0.5, -1.5, b); p.lifetime = 0.5; p.color = vec4(0.2, 0.4, 1.0, 1.0);");
    let schedule = json!({ "rate": 60, "bursts": [{ "time": 0, "count": 400 }] });
    let fixture = Fixture::new(SPARKS, json!({ "capacity": 500, "schedule": schedule })).emitter(
        "mist",
        &mist,
        merged(rate(120.0), json!({ "capacity": 100 })),
    );
    let (desktop, shell) = (Desktop::start(WIDTH, HEIGHT), Shell::with(&fixture));
    let _app = desktop.open(&shell);
    pause_after_the_first_tick(&desktop);

    let mut results = vec![check_window(&desktop, "design", &[])];
    desktop.xdotool("key bracketright");
    desktop.run_from_palette("Inspector");
    desktop.run_from_palette("Parameters");
    results.push(check_window(&desktop, "inspector", &[]));
    desktop.xdotool("key ctrl+e");
    results.push(check_window(&desktop, "export", &[EXPORT_PATH]));
    desktop.xdotool("key ctrl+3");
    results.push(check_window(&desktop, "debug", &[TIMINGS, NEWEST_PLOT_SAMPLES]));
    desktop.run_from_palette("Lab");
    desktop.run_from_palette("Particles");
    results.push(check_window(&desktop, "lab", &[]));
    desktop.xdotool("key ctrl+2");
    shell.write("e.vfx.wgsl", SPARKS.replace("p.lifetime", "p.lifetme"));
    desktop.until_title("test.scene.json (1 error) - Emberscope");
    results.push(check_window(&desktop, "code", &[]));
    assert_all_match(results);
}
