//! The project file, which says what stands in for assets that only a build script makes.

use std::sync::Arc;

use crate::{
    diagnostic::{Code, Outcome, SourceFile},
    source::json::{self, Named, Node},
};

pub const PROJECT_FILE: &str = "emberscope.project.json";

/// For each GUID, a built-in or a path from the project file.
pub struct GuidMap(Vec<(String, Named)>);

impl GuidMap {
    pub const EMPTY: &str = "{\n  \"projectVersion\": 1,\n  \"guids\": {}\n}\n";

    pub fn parse(file: &Arc<SourceFile>) -> Outcome<Self> {
        json::read(file, Code::ProjectInvalid, |root| {
            root.object()?.get("projectVersion").number_that("1, the only version so far", |version| version == 1.0)?;
            let members = root.closed(&["projectVersion", "guids"])?.get("guids").optional(Node::members)?;
            let each = members.iter().flatten().map(|(guid, node)| Ok(((*guid).to_owned(), Named::read(node)?)));
            each.collect::<Outcome<_>>().map(Self)
        })
    }

    pub fn get(&self, guid: &str) -> Option<&Named> {
        self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(guid)).map(|(_, target)| target)
    }
}
