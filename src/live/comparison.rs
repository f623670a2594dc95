//! A pinned revision, A, kept in step with the live one, B; and the search for where they part.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, PoisonError, mpsc::Sender},
    thread::JoinHandle,
};

use glam::UVec2;

use super::Message;
use crate::{
    capture::{Difference, first_difference},
    diagnostic::Outcome,
    session::{Picture, Session},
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
    /// A search ends early when nothing else holds its result any more.
    search: Arc<Mutex<Search>>,
    searcher: Option<JoinHandle<()>>,
}

impl Comparison {
    pub fn pin(session: &Session) -> Outcome<Self> {
        Ok(Self {
            pinned: session.twin()?,
            picture: None,
            search: Arc::new(Mutex::new(Search::Unchanged)),
            searcher: None,
        })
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

    pub fn draw(&mut self, size: UVec2) -> Outcome<()> {
        self.picture = Some(self.pinned.draw(size)?);
        Ok(())
    }

    /// Starts to look for the first difference from `leader`, on a thread of its own.
    pub fn search(&mut self, leader: &Session, inbox: &Sender<Message>) -> Outcome<()> {
        self.stop_search();
        let fingerprints = |session: &Session| {
            session.show().effects.iter().map(|effect| effect.fingerprint.clone()).collect::<Vec<_>>()
        };
        let scene = |session: &Session| session.show().scene.to_text();
        if (fingerprints(leader), scene(leader)) == (fingerprints(&self.pinned), scene(&self.pinned)) {
            return Ok(());
        }
        let (mut a, mut b, ticks) =
            (self.pinned.twin()?, leader.twin()?, leader.furthest().clamp(SEARCHED.0, SEARCHED.1));
        self.search = Arc::new(Mutex::new(Search::Running));
        let (result, inbox) = (Arc::downgrade(&self.search), inbox.clone());
        self.searcher = Some(std::thread::spawn(move || {
            let found = catch_unwind(AssertUnwindSafe(|| {
                first_difference(&mut a, &mut b, ticks, |_| result.strong_count() > 0)
            }));
            if let Some(result) = result.upgrade() {
                *result.lock().unwrap_or_else(PoisonError::into_inner) = match found {
                    Ok(Ok(found)) => found.map_or(Search::Same(ticks), Search::Found),
                    Ok(Err(error)) => Search::Failed(error.message.into()),
                    Err(_) => Search::Failed("the device was lost".to_owned()),
                };
                _ = inbox.send(Message::Searched);
            }
        }));
        Ok(())
    }

    fn stop_search(&mut self) {
        self.search = Arc::new(Mutex::new(Search::Unchanged));
        _ = self.searcher.take().map(JoinHandle::join);
    }

    pub fn status(&self) -> Compared {
        Compared {
            picture: self.picture.clone(),
            search: self.search.lock().unwrap_or_else(PoisonError::into_inner).clone(),
        }
    }
}

impl Drop for Comparison {
    fn drop(&mut self) {
        self.stop_search();
    }
}
