//! Checks the models, bones and clips that a scene names. A model's id is the scene's own, so a wrong one is an error.
//! A bone or a clip may vanish whenever the artist exports again, so the scene plays without it.

use super::{CompiledScene, PlacedModel};
use crate::effect::{
    diagnostic::{Checked, Code, Diagnostic, ErrorList, Result, Span, closest, did_you_mean, list_choices},
    source::Input,
};

/// Returns a hint that lists the names of a model's clips or nodes, after the one that is most like `name`.
fn choices_hint(name: &str, names: &[&str], noun: &str) -> String {
    // Exporters put the name of the rig in front, as in `mixamorig:Hips` and `Armature|Walk`.
    let with_prefix = || names.iter().copied().find(|other| other.rsplit([':', '|']).next() == Some(name));
    match with_prefix().or_else(|| closest(name, names.iter().copied())) {
        _ if names.is_empty() => format!("it has no {noun}s; export it with them"),
        Some(nearest) => format!("did you mean `{nearest}`? Its {noun}s are {}", list_choices(names)),
        None => format!("its {noun}s are {}", list_choices(names)),
    }
}

impl PlacedModel {
    fn missing_clip(&self, name: &str, span: Option<&Span>) -> Option<Diagnostic> {
        self.model.find_clip(name).is_none().then(|| {
            let names: Vec<_> = self.model.clips.iter().map(|clip| &*clip.name).collect();
            let message = format!("the model `{}` has no clip `{name}`", self.source.id);
            let hint = choices_hint(name, &names, "clip");
            let warning = Diagnostic::new(Code::ClipMissing, message, "the name of one of its clips", hint).warning();
            Diagnostic { span: span.cloned(), ..warning.with("clips", names) }
        })
    }

    fn missing_node(&self, name: &str, span: &Span) -> Option<Diagnostic> {
        self.model.find_node(name).is_none().then(|| {
            let names = self.model.nodes.iter().map(|node| &*node.name).filter(|name| !name.is_empty());
            let message =
                format!("the model `{}` has no bone or node `{name}`, so the player is at its origin", self.source.id);
            let hint = choices_hint(name, &names.collect::<Vec<_>>(), "node");
            Diagnostic::new(Code::NodeMissing, message, "the name of one of its nodes", hint).warning().at(span)
        })
    }
}

impl CompiledScene {
    /// Returns the model with this id, or the error that lists the ids.
    pub(super) fn require_model(&self, id: &str) -> Result<&PlacedModel> {
        self.find_model(id).map(|index| &self.models[index]).ok_or_else(|| {
            let hint = did_you_mean(id, self.models.iter().map(|placed| &*placed.source.id));
            let message = format!("there is no model `{id}`");
            Diagnostic::new(Code::ModelUnknown, message, "the id of one of the scene's `models`", hint)
        })
    }

    /// Checks the ids in each player's `attach` and `surface`.
    pub(super) fn check_model_ids(&self) -> Checked<()> {
        let mut mistakes = ErrorList::default();
        for player in &self.scene.players {
            for id in player.attach.iter().map(|attachment| &attachment.model).chain(&player.surface) {
                if !mistakes.is_full() {
                    mistakes.ok_or_record(self.require_model(&id.name).map_err(|error| error.at(&id.span)));
                }
            }
        }
        mistakes.finish(Some(()))
    }

    /// Iterates over the warnings of the models' files, and those about the clips and nodes that they lack.
    pub(super) fn find_model_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let placed = |id: &str| self.find_model(id).map(|index| &self.models[index]);
        let first_clips = self.models.iter().filter_map(|placed| {
            let clip = placed.source.animation.as_ref()?;
            placed.missing_clip(&clip.name, Some(&clip.span))
        });
        let later_clips = self.scene.inputs.iter().filter_map(move |timed| {
            let Input::Clip(change) = &timed.input else { return None };
            placed(&change.model)?.missing_clip(change.clip.as_ref()?, timed.span.as_ref())
        });
        let nodes = self.scene.players.iter().filter_map(move |player| {
            let attachment = player.attach.as_ref()?;
            let node = attachment.node.as_ref()?;
            placed(&attachment.model.name)?.missing_node(&node.name, &node.span)
        });
        let mut reported = std::collections::HashSet::new();
        let files = self.models.iter().filter(move |placed| reported.insert(&placed.model.fingerprint));
        let in_files = files.flat_map(|placed| placed.model.warnings_at(&placed.source.file.span));
        first_clips.chain(later_clips).chain(nodes).chain(in_files)
    }
}
