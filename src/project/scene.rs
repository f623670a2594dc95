//! Loads a scene with the effects of its players.

use std::collections::HashMap;

use super::{
    load::{Checked, Load, unavailable},
    paths::{EFFECT, split_asset},
    presets,
    show::Show,
};
use crate::{
    diagnostic::{Diagnostic, Outcome, did_you_mean},
    source::{Action, HostEvent, Input, Motion, Named, Scene},
};

impl Load<'_> {
    pub(super) fn scene(&self, path: &str) -> Checked<Show> {
        let scene = self.folder.text(path).and_then(|file| Scene::parse(&file)).map_err(|error| vec![error])?;
        let (paths, cast) = self.cast(&scene, path).map_err(|error| vec![error])?;
        // A pack that only this scene reaches must not answer the GUIDs of other scenes.
        let wider = Load::new(self.caches, self.folder, self.random).reaching(&paths);
        let load = if wider.unlisted_packs.is_empty() { self } else { &wider };
        let random = self.random.unwrap_or(scene.random);
        let effects = load.effects(&paths, random)?;
        let show = Show { effects, paths, scene: Scene { random, ..scene }, cast, ..Show::default() };
        check_names(&show).map_err(|error| vec![error])?;
        Ok(show)
    }

    /// The path of each effect of the scene at `path`, once, and for each player the index of its own.
    fn cast(&self, scene: &Scene, path: &str) -> Outcome<(Vec<String>, Vec<usize>)> {
        let (mut paths, mut cast, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for Named { name, place } in scene.players.iter().map(|player| &player.effect) {
            let is_preset = name.starts_with(presets::PREFIX);
            let effect = if is_preset { name.clone() } else { self.folder.locate(path, name) };
            let at = *known.entry(effect.clone()).or_insert(paths.len());
            cast.push(at);
            if at < paths.len() {
                continue;
            }
            if !is_preset && !self.folder.exists(split_asset(&effect).0) {
                let others: Vec<_> = self.folder.with_suffix(EFFECT).collect();
                let hint = match others.is_empty() {
                    true => "give its path from the scene".to_owned(),
                    false => did_you_mean(name, others),
                };
                return Err(
                    unavailable(format!("there is no effect `{}`", self.folder.display(&effect)), hint).at(place)
                );
            }
            paths.push(effect);
        }
        Ok((paths, cast))
    }
}

/// Checks that the effects have all that the scene's rigs and inputs name.
fn check_names(show: &Show) -> Outcome<()> {
    for (at, player) in show.scene.players.iter().enumerate() {
        let Some(Named { name, place }) = player.motion.as_ref().and_then(Motion::channel) else { continue };
        let hit = HostEvent { channel: name.clone(), position: Default::default(), strength: 1.0 };
        show.check(&Input::Player(Some(at), Action::Event(hit))).map_err(|error| error.at(place))?;
    }
    for timed in &show.scene.inputs {
        show.check(&timed.input).map_err(|error| Diagnostic { place: timed.place.clone(), ..error })?;
    }
    Ok(())
}
