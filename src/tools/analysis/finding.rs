//! A finding is one problem that the Lab has detected in an emitter, with its source location and its repair.

use std::fmt;

use serde_json::{Value, json};

use super::repair::Repair;
use crate::effect::{cook::CookedEmitter, diagnostic::Span};

/// A WGSL comment that starts with this marker and a finding's code accepts that finding as intended.
pub const ACCEPT_MARKER: &str = "emberscope-accept";

/// The category of a finding. Its kebab-case name is the code that users see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum FindingKind {
    PolarBias,
    CubeBias,
    RadialBias,
    SurfaceBias,
    CorrelatedSamples,
    DuplicateStream,
    TickRateDependent,
    CapacityOverflow,
    OutOfBounds,
    NonFinite,
    Invisible,
    OffCentre,
    MeshScaleUnset,
    UnsortedAlpha,
    TextureWithoutAlpha,
}

/// One problem in one emitter.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    /// The id of the emitter.
    pub emitter: String,
    /// Says what is wrong, and by how much.
    pub message: String,
    /// Describes the repair in words.
    pub hint: String,
    /// The text that repairs the problem when it replaces `span`, if there is such a text. For WGSL, it is known only once
    /// the repairs have been checked.
    pub replacement: Option<String>,
    pub span: Span,
    /// The author's reason, if a comment in the emitter's module accepts the finding.
    pub accepted_reason: Option<String>,
    /// The field, hook or renderer that the finding is about, which tells it from others of its kind in the emitter.
    pub subject: String,
    /// The edits that may repair the problem, with the likeliest first. None has been checked.
    pub(super) candidates: Vec<Repair>,
}

impl Finding {
    pub(super) fn new(
        kind: FindingKind,
        emitter: &CookedEmitter,
        span: Span,
        message: String,
        hint: impl Into<String>,
    ) -> Self {
        let accepted = emitter.program.comments().into_iter().find_map(|comment| {
            let rest = comment.strip_prefix(ACCEPT_MARKER)?.trim_start().strip_prefix(&kind.to_string())?;
            Some(rest.trim_start_matches([':', ' ']).to_owned())
        });
        Self {
            kind,
            emitter: emitter.source.id.clone(),
            message,
            hint: hint.into(),
            replacement: None,
            span,
            accepted_reason: accepted,
            subject: String::new(),
            candidates: Vec::new(),
        }
    }

    pub(super) fn about(self, subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub(super) fn with_candidates(self, candidates: impl IntoIterator<Item = Repair>) -> Self {
        Self { candidates: candidates.into_iter().collect(), ..self }
    }

    /// Offers a new value for the JSON value that the finding points at. The finding then points at its key too.
    pub(super) fn with_json_value(self, key: &str, value: &str) -> Self {
        let Span { file, range } = &self.span;
        let before = file.text[..range.start].trim_end_matches(|c: char| c == ':' || c.is_whitespace());
        let start = before.strip_suffix(&format!("\"{key}\"")).map_or(range.start, str::len);
        Self { span: file.span(start..range.end), replacement: Some(format!("\"{key}\": {value}")), ..self }
    }

    /// Returns the finding as it is shown once `repair` has passed its check: it points at what the repair changes.
    pub(super) fn repaired_by(&self, repair: &Repair) -> Self {
        Self {
            hint: repair.summary.clone(),
            span: repair.statement.clone().unwrap_or_else(|| self.span.clone()),
            replacement: repair.pasted_statement().or_else(|| self.replacement.clone()),
            ..self.clone()
        }
    }

    /// Whether the Lab has an edit to try on this finding.
    pub fn may_be_repaired(&self) -> bool {
        self.accepted_reason.is_none() && !self.candidates.is_empty()
    }

    /// Whether two findings of one effect, perhaps from different revisions, are about the same fault.
    pub fn is_same_fault(&self, other: &Self) -> bool {
        (self.kind, &self.emitter, &self.subject) == (other.kind, &other.emitter, &other.subject)
    }

    /// Returns the WGSL comment that would accept this finding.
    pub fn acceptance_comment(&self) -> String {
        format!("// {ACCEPT_MARKER} {}: REASON", self.kind)
    }

    fn hint_with_replacement(&self) -> String {
        self.replacement.as_ref().map_or(self.hint.clone(), |line| format!("{}: {line}", self.hint))
    }

    pub fn to_json(&self) -> Value {
        let (line, column) = self.span.line_and_column();
        let mut object = json!({
            "code": self.kind.to_string(), "emitter": self.emitter, "message": self.message, "hint": self.hint_with_replacement(),
            "replacement": self.replacement, "file": self.span.file.name, "line": line, "column": column,
        });
        if let Some(reason) = &self.accepted_reason {
            object["reason"] = reason.as_str().into();
        }
        object
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} in `{}`, at {}\n  {}\n  ", self.kind, self.emitter, self.span, self.message)?;
        match &self.accepted_reason {
            Some(reason) => write!(out, "accepted: {reason}"),
            None => write!(out, "hint: {}", self.hint_with_replacement()),
        }
    }
}

/// Formats a number with about three significant digits, in a syntax that is valid in both WGSL and JSON.
pub(super) fn format_number(value: f32) -> String {
    let unit = 10_f64.powi(2 - f64::from(value.abs().max(1e-4)).log10().floor() as i32);
    format!("{:?}", ((f64::from(value) * unit).round() / unit) as f32 + 0.0)
}
