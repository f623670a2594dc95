//! One thing that the Lab has found.

use std::fmt;

use serde_json::{Value, json};

use crate::{cook::CookedEmitter, diagnostic::Place};

/// What follows `//` in a module, before a finding's code, to accept that finding.
pub const ACCEPT: &str = "emberscope-accept";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    PolarBias,
    CubeBias,
    RadialBias,
    CorrelatedSamples,
    DuplicateStream,
    TickRateDependent,
    CapacityOverflow,
    OutOfBounds,
    NonFinite,
    Invisible,
    OffCentre,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: Kind,
    pub emitter: String,
    /// What is wrong, and how much.
    pub message: String,
    /// The repair in words, and the line to write if there is one.
    pub hint: String,
    pub replacement: Option<String>,
    pub place: Place,
    /// The reason, if a comment in the emitter's module accepts it.
    pub accepted: Option<String>,
}

impl Finding {
    pub(super) fn new(
        kind: Kind,
        emitter: &CookedEmitter,
        place: Place,
        message: String,
        hint: impl Into<String>,
    ) -> Self {
        let accepted = emitter.program.comments().into_iter().find_map(|comment| {
            let rest = comment.strip_prefix(ACCEPT)?.trim_start().strip_prefix(&kind.to_string())?;
            Some(rest.trim_start_matches([':', ' ']).to_owned())
        });
        Self {
            kind,
            emitter: emitter.source.id.clone(),
            message,
            hint: hint.into(),
            replacement: None,
            place,
            accepted,
        }
    }

    pub(super) fn replaced_by(self, line: String) -> Self {
        Self { replacement: Some(line), ..self }
    }

    /// The same for WGSL. A repair that would not compile where it is pasted is not offered.
    pub(super) fn with_repair(self, emitter: &CookedEmitter, code: Option<String>) -> Self {
        Self { replacement: code.filter(|code| emitter.program.compiles_with(&self.place, code)), ..self }
    }

    /// The comment that would accept it.
    pub fn acceptance(&self) -> String {
        format!("// {ACCEPT} {}: REASON", self.kind)
    }

    fn whole_hint(&self) -> String {
        self.replacement.as_ref().map_or(self.hint.clone(), |line| format!("{}: {line}", self.hint))
    }

    pub fn to_json(&self) -> Value {
        let (line, column) = self.place.line_and_column();
        let mut own = json!({
            "code": self.kind.to_string(), "emitter": self.emitter, "message": self.message, "hint": self.whole_hint(),
            "replacement": self.replacement, "file": self.place.file.name, "line": line, "column": column,
        });
        if let Some(reason) = &self.accepted {
            own["reason"] = reason.as_str().into();
        }
        own
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} in `{}`, at {}\n  {}\n  ", self.kind, self.emitter, self.place, self.message)?;
        match &self.accepted {
            Some(reason) => write!(out, "accepted: {reason}"),
            None => write!(out, "hint: {}", self.whole_hint()),
        }
    }
}

/// A number with about three significant digits, as WGSL and JSON both read it.
pub(super) fn brief(value: f32) -> String {
    let unit = 10_f64.powi(2 - f64::from(value.abs().max(1e-4)).log10().floor() as i32);
    format!("{:?}", ((f64::from(value) * unit).round() / unit) as f32 + 0.0)
}
