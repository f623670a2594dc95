//! Checks a profile against a budget.

use super::{format_value, report::Profile};
use crate::effect::{
    diagnostic::{Code, Diagnostic},
    source::{Budget, BudgetLimit, Metric, MetricInfo},
};

/// A total that is past its limit.
pub struct Overrun<'a> {
    pub limit: &'a BudgetLimit,
    pub value: f64,
}

impl Overrun<'_> {
    /// The value and the limit with their unit, or as bare numbers if rounding would make the two look equal.
    fn figures(&self) -> [String; 2] {
        let exact = [self.value, self.limit.max];
        let formatted = exact.map(|value| format_value(value, self.limit.metric.info().unit));
        if formatted[0] == formatted[1] { exact.map(|value| value.to_string()) } else { formatted }
    }
}

impl Profile {
    /// The limits that the totals go past. A value that equals its limit is within the budget.
    pub fn overruns<'a>(&self, budget: &'a Budget) -> Vec<Overrun<'a>> {
        let values =
            budget.limits.iter().filter_map(|limit| Some(Overrun { limit, value: self.total.value(limit.metric)? }));
        values.filter(|measured| measured.value > measured.limit.max).collect()
    }

    /// An error for each limit that is exceeded, and a warning for each that this device cannot check.
    pub fn check(&self, budget: &Budget) -> Vec<Diagnostic> {
        let overruns = self.overruns(budget);
        let is_unchecked = |limit: &&BudgetLimit| {
            let counts_layers = matches!(limit.metric, Metric::PeakOverdraw | Metric::MeanOverdraw | Metric::PeakFill);
            let is_exceeded = overruns.iter().any(|overrun| overrun.limit.metric == limit.metric);
            self.total.value(limit.metric).is_none() || counts_layers && self.is_overdraw_capped && !is_exceeded
        };
        let unchecked = budget.limits.iter().filter(is_unchecked).map(|BudgetLimit { metric, span, .. }| {
            let message = format!("this device cannot measure `{metric}`, so its limit is not checked");
            Diagnostic::new(Code::BudgetInvalid, message, "a figure that can be measured", "check it on another GPU")
                .at(span)
                .warning()
        });
        overruns.iter().map(|overrun| self.explain(overrun)).chain(unchecked).collect()
    }

    fn explain(&self, overrun: &Overrun<'_>) -> Diagnostic {
        let BudgetLimit { metric, max, ref span } = *overrun.limit;
        let MetricInfo { label, unit, .. } = metric.info();
        let [value, limit] = overrun.figures();
        let peak = self.total.curve(metric).map(|curve| self.seconds_at(curve.peak_step()));
        let costliest = self.ranked_by(metric).first().map(|emitter| {
            let own = format_value(emitter.cost.value(metric).unwrap_or(0.0), unit);
            format!("start with `{}`, which alone has {own}; ", emitter.label)
        });
        let when = peak.map(|seconds| format!("the peak is at {seconds:.2} s; "));
        let message = format!("Over budget: {} is {value}, and the limit is {limit}", label.to_lowercase());
        let hint = costliest.into_iter().chain(when).chain([format!("the limit is set at {span}")]).collect::<String>();
        Diagnostic::new(Code::BudgetExceeded, message, format!("`{metric}` of at most {max}"), hint)
            .with("key", metric.to_string())
            .with("value", overrun.value)
            .with("limit", max)
    }
}
