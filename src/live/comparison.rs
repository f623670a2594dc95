//! A pinned revision, A, kept in step with the live one, B; and the search for where they part.

use std::sync::mpsc::Sender;

use glam::UVec2;

use super::{
    Message,
    background::{Background, Errand},
};
use crate::{
    capture::{Difference, first_difference},
    diagnostic::Outcome,
    project::Show,
    session::{Coloring, DebugView, Picture, Session},
};

/// The search looks as far as the playhead has been, within these bounds.
const SEARCHED: (u32, u32) = (300, 3600);

/// How the search for the first difference stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Search {
    /// B simulates with the same JSON and WGSL as A.
    Unchanged,
    Running,
    Found(Difference),
    /// No particle differs in this many ticks.
    Same(u32),
    Failed(String),
}

/// What the window shows of a comparison.
#[derive(Clone)]
pub struct Compared {
    /// A, at the same tick and from the same camera as B.
    pub picture: Option<Picture>,
    pub search: Search,
}

pub struct Comparison {
    pinned: Session,
    picture: Option<Picture>,
    /// Its key counts B's revisions and devices.
    search: Background<(u32, u32), Search>,
}

impl Comparison {
    pub fn pin(session: &Session) -> Outcome<Self> {
        Ok(Self { pinned: session.twin()?, picture: None, search: Background::default() })
    }

    /// Does one piece of the way to `leader`'s playhead, and says whether A is there.
    pub fn catch_up(&mut self, leader: &Session) -> Outcome<bool> {
        self.pinned.recovering(|pinned| {
            pinned.follow(leader);
            pinned.catch_up()
        })
    }

    pub fn is_behind(&self) -> bool {
        self.pinned.progress().is_some()
    }

    pub fn draw(&mut self, size: UVec2, debug: (DebugView, &Coloring)) -> Outcome<()> {
        self.picture = Some(self.pinned.draw_as(size, debug)?);
        Ok(())
    }

    /// Keeps looking for the first difference from `leader`, which has this `revision`.
    pub fn search(&mut self, leader: &Session, revision: u32, inbox: &Sender<Message>) -> Outcome<()> {
        self.search.keep((revision, leader.recoveries()), inbox, || {
            let gist = |show: &Show| {
                (show.effects.iter().map(|effect| effect.fingerprint.clone()).collect::<Vec<_>>(), show.scene.to_text())
            };
            let twins = (gist(leader.show()) != gist(self.pinned.show()))
                .then(|| Outcome::Ok((self.pinned.twin()?, leader.twin()?)))
                .transpose()?;
            let ticks = leader.furthest().clamp(SEARCHED.0, SEARCHED.1);
            Ok(move |errand: &Errand| {
                let Some((mut a, mut b)) = twins else { return Ok(Search::Unchanged) };
                Ok(first_difference(&mut a, &mut b, ticks, |_| errand.is_wanted())?
                    .map_or(Search::Same(ticks), Search::Found))
            })
        })
    }

    pub fn status(&self) -> Compared {
        let search = match &self.search.result {
            Some(Ok(search)) if !self.search.is_busy() => Search::clone(search),
            Some(Err(error)) if !self.search.is_busy() => Search::Failed(error.message.to_string()),
            _ => Search::Running,
        };
        Compared { picture: self.picture.clone(), search }
    }
}
