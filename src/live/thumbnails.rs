//! Draws small pictures of the project's effects, one at a time, and again only when their files change.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::UVec2;
use image::{RgbImage, imageops};

use super::background::{BackgroundTask, CancelToken, Waker};
use crate::{
    effect::diagnostic::Result,
    engine::runtime::required_capacity,
    project::{CompiledScene, Folder, Project},
    session::{GpuContext, Session, Timing},
};

pub const THUMBNAIL_SIZE: UVec2 = UVec2::new(208, 130);

/// The thumbnails by entry. An entry that does not cook has none.
pub type Thumbnails = BTreeMap<String, Arc<RgbImage>>;

/// Draws a thumbnail at the effect's most representative moment. Returns `None` if `should_continue` returns false.
pub fn thumbnail(
    context: &GpuContext,
    compiled: CompiledScene,
    mut should_continue: impl FnMut() -> bool,
) -> Result<Option<RgbImage>> {
    let mut session = Session::open(context, context.prepare_to_draw(compiled)?, None)?;
    session.timeline_mut().run_mut().set_checkpoint_budget(0);
    let still = (Timing::of(session.timeline())?.still.min(10.0) * session.runtime().rate().hz()).round() as u32;
    session.timeline_mut().request_seek(still);
    while !session.catch_up()? {
        if !should_continue() {
            return Ok(None);
        }
    }
    let large = session.draw(THUMBNAIL_SIZE * 2)?.read()?;
    Ok(Some(imageops::thumbnail(&large, THUMBNAIL_SIZE.x, THUMBNAIL_SIZE.y)))
}

/// On a software driver, a picture of a very large effect would keep the viewport waiting for minutes.
fn is_too_heavy(context: &GpuContext, compiled: &CompiledScene) -> bool {
    let emitters = (0..compiled.player_effects.len()).flat_map(|player| &compiled.effect_of(player).emitters);
    let counts = emitters
        .map(|emitter| required_capacity(&emitter.source.schedule, 1.0, 3.0).min(emitter.source.capacity.into()));
    context.gpu().is_software() && counts.sum::<u64>() > 100_000
}

/// The result of checking one entry's files.
#[derive(Clone, Default)]
struct ThumbnailUpdate {
    revision: String,
    /// `None` if the revision has not changed, or if it cannot be drawn.
    picture: Option<Arc<RgbImage>>,
}

#[derive(Default)]
pub struct ThumbnailCache {
    pictures: Arc<Thumbnails>,
    /// The revision that each entry had when it was last checked.
    revisions: BTreeMap<String, String>,
    /// The entries whose check has started since files last changed on disk.
    checked: BTreeSet<String>,
    task: BackgroundTask<(), ThumbnailUpdate>,
    /// The entry that the task is checking.
    current_entry: Option<String>,
}

impl ThumbnailCache {
    pub fn pictures(&self) -> Arc<Thumbnails> {
        Arc::clone(&self.pictures)
    }

    /// Makes every entry due for another check, because files may have changed on disk.
    pub fn invalidate(&mut self) {
        self.checked.clear();
    }

    /// Collects a finished thumbnail, and starts on the next of the `visible` entries that is due.
    pub fn update(&mut self, visible: &[String], folder: &Folder, context: &GpuContext, waker: &Waker) -> Result<()> {
        self.task.poll();
        if let Some(result) = self.task.take_result()
            && let Some(entry) = self.current_entry.take()
        {
            let ThumbnailUpdate { revision, picture } = result.map(Arc::unwrap_or_clone).unwrap_or_default();
            Arc::make_mut(&mut self.pictures).extend(picture.map(|picture| (entry.clone(), picture)));
            self.revisions.insert(entry, revision);
        }
        let due = visible.iter().find(|entry| !self.checked.contains(*entry));
        let Some(entry) = due.filter(|_| !self.task.is_running()) else { return Ok(()) };
        let known_revision = self.revisions.get(entry).cloned();
        let (project, context) = (Project::new(folder.fresh_view(), Some(entry.clone())), context.clone());
        self.checked.insert(entry.clone());
        self.current_entry = Some(entry.clone());
        self.task.reset();
        self.task.update((), waker, || {
            Ok(move |token: &CancelToken| {
                let loaded = project.load();
                let has_changed = known_revision.as_ref() != Some(&loaded.revision);
                let compiled = loaded.compiled.ok().filter(|compiled| has_changed && !is_too_heavy(&context, compiled));
                let picture =
                    compiled.map(|compiled| thumbnail(&context, compiled, || !token.is_cancelled())).transpose()?;
                Ok(ThumbnailUpdate { revision: loaded.revision, picture: picture.flatten().map(Arc::new) })
            })
        })
    }
}
