//! Remembers what is open and which files it has, across loads that may fail.

use std::{path::Path, sync::Arc};

use crate::{
    effect::diagnostic::Diagnostic,
    live::{
        loader::{OpenedProject, ProjectListing},
        status::{Status, preset_name},
    },
};

#[derive(Default)]
pub struct ProjectIndex {
    /// `None` until the loader has delivered its first result.
    listing: Option<ProjectListing>,
    is_opening: bool,
}

impl ProjectIndex {
    pub fn begin_opening(&mut self) {
        self.is_opening = true;
    }

    pub fn is_opening(&self) -> bool {
        self.is_opening
    }

    pub fn project(&self) -> Option<&Arc<OpenedProject>> {
        self.listing.as_ref()?.project.as_ref()
    }

    fn path(&self) -> Option<&Path> {
        Some(&self.listing.as_ref()?.path)
    }

    pub fn preset(&self) -> Option<&str> {
        preset_name(self.path()?)
    }

    pub fn watch_problem(&self) -> Option<&Diagnostic> {
        self.listing.as_ref()?.watch_problem.as_ref()
    }

    /// Takes the listing of a load, and returns true if it is of another project than the last one.
    pub fn update(&mut self, mut listing: ProjectListing, has_errors: bool) -> bool {
        let is_other_project = self.project().map(Arc::as_ptr) != listing.project.as_ref().map(Arc::as_ptr);
        // A broken file hides the files that it refers to, and the editor should keep their tabs.
        if let Some(previous) = self.listing.take().filter(|_| has_errors && !is_other_project) {
            listing.files.extend(previous.files);
        }
        listing.files.sort();
        listing.files.dedup();
        self.listing = Some(listing);
        self.is_opening = false;
        is_other_project
    }

    /// Returns a status in which only the fields about the project are filled in.
    pub fn status(&self) -> Status {
        let status = Status { is_opening: self.is_opening, ..Status::default() };
        let Some(listing) = &self.listing else { return status };
        Status {
            path: Some(listing.path.clone()),
            project: listing.project.clone(),
            files: listing.files.clone(),
            entries: listing.entries.clone(),
            entry: listing.entry.clone(),
            ..status
        }
    }
}
