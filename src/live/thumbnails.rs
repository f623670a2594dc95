//! Draws small pictures of the project's effects, one at a time, and again only when their files change.

use std::{
    collections::BTreeMap,
    sync::{Arc, mpsc::Sender},
};

use glam::UVec2;
use image::{RgbImage, imageops};

use super::{
    Message, Origin,
    background::{Background, Errand},
};
use crate::{
    diagnostic::Outcome,
    project::{Project, Show},
    runtime::capacity_to_hold,
    session::{Engine, Session},
};

pub const THUMBNAIL: UVec2 = UVec2::new(208, 130);

/// By entry. One that does not cook has none.
pub type Thumbnails = BTreeMap<String, Arc<RgbImage>>;

/// A picture of a show at its best moment.
pub fn thumbnail(engine: &Engine, show: Show, mut goes_on: impl FnMut() -> bool) -> Outcome<Option<RgbImage>> {
    let mut session = Session::open(engine, engine.prepare_to_draw(show)?, None)?;
    session.set_checkpoint_budget(0);
    session.aim((session.timing()?.still.min(10.0) * session.runtime().rate().hz()).round() as u32);
    while !session.catch_up()? {
        if !goes_on() {
            return Ok(None);
        }
    }
    let large = session.draw(THUMBNAIL * 2)?.read()?;
    Ok(Some(imageops::thumbnail(&large, THUMBNAIL.x, THUMBNAIL.y)))
}

/// On a software driver, a picture of a very large effect would keep the viewport waiting for minutes.
fn is_too_heavy(engine: &Engine, show: &Show) -> bool {
    let emitters = (0..show.cast.len()).flat_map(|player| &show.effect_of(player).emitters);
    let each = emitters.map(|own| capacity_to_hold(&own.source.schedule, 1.0, 3.0).min(own.source.capacity.into()));
    engine.gpu().is_software() && each.sum::<u64>() > 100_000
}

/// The revision of an entry's files, and its picture if that is new.
type Drawn = (String, Option<Arc<RgbImage>>);

#[derive(Default)]
pub struct Gallery {
    pub pictures: Arc<Thumbnails>,
    /// For each entry, the count of saves when it was last looked at, and its revision then.
    checked: BTreeMap<String, (u64, String)>,
    work: Background<(String, u64), Drawn>,
    /// What the work is for.
    drawing: Option<(String, u64)>,
}

impl Gallery {
    /// `saves` counts the changes on disk.
    pub fn keep_up(
        &mut self,
        wanted: &[String],
        origin: &Origin,
        saves: u64,
        engine: &Engine,
        inbox: &Sender<Message>,
    ) -> Outcome<()> {
        self.work.collect();
        if let Some(drawn) = self.work.result.take()
            && let Some((entry, saves)) = self.drawing.take()
        {
            let (revision, picture) = drawn.map(|drawn| Drawn::clone(&drawn)).unwrap_or_default();
            Arc::make_mut(&mut self.pictures).extend(picture.map(|picture| (entry.clone(), picture)));
            self.checked.insert(entry, (saves, revision));
        }
        let is_due = |entry: &&String| self.checked.get(*entry).is_none_or(|(checked, _)| *checked != saves);
        let Some(entry) = wanted.iter().find(is_due).filter(|_| !self.work.is_busy()) else { return Ok(()) };
        let known = self.checked.get(entry).map(|(_, revision)| revision.clone());
        let (project, engine) = (Project::new(origin.folder.again(), Some(entry.clone())), engine.current()?);
        self.drawing = Some((entry.clone(), saves));
        self.work.keep((entry.clone(), saves), inbox, || {
            Ok(move |errand: &Errand| {
                let loaded = project.load();
                let show = loaded
                    .show
                    .ok()
                    .filter(|show| known.as_ref() != Some(&loaded.revision) && !is_too_heavy(&engine, show));
                let picture = show.map(|show| thumbnail(&engine, show, || errand.is_wanted())).transpose()?;
                Ok((loaded.revision, picture.flatten().map(Arc::new)))
            })
        })
    }
}
