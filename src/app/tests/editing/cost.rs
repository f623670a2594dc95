//! The Cost panel measures in the background, and edits the project's budget.

use super::*;
use crate::{
    effect::source::PROJECT_FILE,
    tests::kit::{Fixture, spawning},
    tools::profile::Profile,
};

/// An effect of a few ticks, which has `count` particles from a twentieth of a second on.
fn flash(count: u32) -> Fixture {
    let bursts = serde_json::json!([{ "time": 0, "count": 1 }, { "time": 0.05, "count": count - 1 }]);
    Fixture::new(&spawning("p.lifetime = 0.1;"), serde_json::json!({ "schedule": { "rate": 0, "bursts": bursts } }))
}

fn fresh_profile(status: &Status) -> Option<Arc<Profile>> {
    status.lab.cost.profile.clone().filter(|_| !status.lab.cost.is_stale).map(Result::unwrap)
}

impl Studio {
    fn until_measured(&mut self, peak_alive: f64) -> Arc<Profile> {
        self.until("it is measured", |status| {
            fresh_profile(status).is_some_and(|found| found.total.alive.peak() == peak_alive)
        });
        fresh_profile(&self.harness.state().1.status()).unwrap()
    }
}

#[test]
fn a_click_on_the_peak_goes_to_its_tick() {
    let mut studio = Studio::with(flash(8), Pane::Cost);
    let found = studio.until_measured(8.0);
    studio.click("Most particles");
    let step = found.total.alive.peak_step();
    let chart = studio.harness.get_by_label("Cost over time").rect().shrink(10.0);
    let peak = chart.lerp_inside(vec2(step as f32 / (found.steps() - 1) as f32, 0.5));
    studio.pointer(peak, Some(true));
    studio.pointer(peak, Some(false));
    studio.until("it is at the peak", |status| {
        let alive = status.playback.as_ref().unwrap().counters[0][0].alive;
        !status.is_playing && status.timeline.playhead == found.tick_at(step) && alive == 8
    });
}

#[test]
fn a_save_past_the_budget_warns_while_the_panel_is_closed() {
    let project = r#"{ "projectVersion": 1, "budget": { "peakAlive": 10 } }"#;
    let mut studio = Studio::with(flash(8).file(PROJECT_FILE, project), Pane::Tweak);
    studio.until_measured(8.0);
    assert!(studio.harness.query_all_by_label_contains("Over budget").next().is_none());
    flash(12).write_to(studio.folder.path());
    studio.until_shown("Over budget: most particles is 12, and the limit is 10");
}

#[test]
fn closing_the_panel_cancels_its_measurement() {
    let mut studio = Studio::with(Fixture::new(&spawning(""), crate::tests::kit::rate(100.0)), Pane::Cost);
    studio.until("it is measuring", |status| status.lab.cost.progress.is_some());
    studio.harness.state_mut().0.settings.layouts.reveal(Pane::Tweak);
    studio.until("it has stopped", |status| status.lab.cost.progress.is_none());
    assert!(studio.harness.state().1.status().lab.cost.profile.is_none());
}

#[test]
fn a_new_limit_is_one_undo_step() {
    let mut studio = Studio::with(flash(8), Pane::Cost);
    studio.until_measured(8.0);
    studio.click("Add a limit");
    studio.click("Most particles");
    assert!(studio.text(PROJECT_FILE).contains(r#""peakAlive": 10"#));
    studio.press(Key::Z);
    assert!(!studio.harness.state().0.editing.is_edited());
}

#[test]
fn a_limit_is_saved_in_a_new_project_file() {
    let mut studio = Studio::with(flash(8), Pane::Cost);
    studio.click("Add a limit");
    studio.click("Peak coverage");
    studio.press(Key::S);
    assert!(studio.stored(PROJECT_FILE).contains("peakCoverage"));
}

#[test]
fn advice_on_capacity_leads_to_fit_capacity() {
    let mut studio = Studio::with(flash(8), Pane::Cost);
    studio.until_measured(8.0);
    studio.click("Fit capacity");
    studio.until("it is fitted", |status| fresh_profile(status).is_some_and(|found| found.emitters[0].capacity == 8));
}

#[test]
fn the_chart_goes_to_a_moment_with_the_present_seed() {
    let mut studio = Studio::with(flash(8), Pane::Cost);
    for command in [Command::Step(100), Command::Seed(7)] {
        studio.harness.state().1.send(command);
    }
    studio.until("the seed is set", |status| status.playback.as_ref().unwrap().runtime.players()[0].seed == 7);
    studio.until_measured(8.0);
    studio.click("Cost over time");
    studio.until("the burst plays with that seed", |status| {
        let playback = status.playback.as_ref().unwrap();
        playback.counters[0][0].alive == 8 && playback.runtime.players()[0].seed == 7
    });
}
