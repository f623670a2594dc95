//! Chooses whose random numbers an effect gets, and whose arithmetic its schedules use.
//!
//! The tick of a birth is an input of every random number, so a seed looks the same in ForgeaX only if both are that
//! engine's.

use serde_json::{Map, Value, json};

use super::{
    format::{Format, json_object, key},
    json::{Node, keywords},
};

keywords! {
    /// Selects whose random number generator `vfx_random_words` uses.
    #[derive(Default)]
    RandomStream { #[default] Emberscope, Forgeax }
}

keywords! {
    /// The arithmetic that decides on which tick a particle is born. `Exact` takes rates and times as the decimals
    /// that were written. `Forgeax` sums the steps in double precision, as that engine does.
    #[derive(Default)]
    ScheduleArithmetic { #[default] Exact, Forgeax }
}

json_object! {
    /// A choice of random numbers and schedule arithmetic. `None` leaves the choice to the effect's kind of file. The
    /// parameter of `keys` holds the values of missing keys.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct RandomSettings(missing: RandomSettings) {
        /// Whose random numbers the effects get. With `auto`, a pack has ForgeaX's, and any other effect has ours.
        pub stream: Option<RandomStream> = key("random", choice_or_auto()).default(missing.stream),
        /// On which ticks particles are born. With `auto`, ForgeaX's randoms come with that engine's schedule.
        pub arithmetic: Option<ScheduleArithmetic> = key("schedule", choice_or_auto()).default(missing.arithmetic),
    }
}

/// The format of an enum's words and of the word `auto`, which is read as `None`.
fn choice_or_auto<T: strum::VariantArray + Copy + Into<&'static str>>() -> Format<Option<T>> {
    const AUTO: &str = "auto";
    let words: Vec<&str> = std::iter::once(AUTO).chain(T::VARIANTS.iter().map(|&variant| variant.into())).collect();
    Format::simple(
        json!({ "enum": words }),
        move |node| Ok(node.one_of(&words)?.checked_sub(1).map(|index| T::VARIANTS[index])),
        |value: &Option<T>| value.map_or(AUTO, Into::into).into(),
    )
}

impl RandomSettings {
    /// What a repro or a cooked program has where it lacks the keys. Version 0.1.0 had only the exact schedule, even
    /// with ForgeaX's randoms, and gave packs our randoms.
    pub(super) const UNRECORDED: Self =
        Self { stream: Some(RandomStream::Emberscope), arithmetic: Some(ScheduleArithmetic::Exact) };

    /// Fills in what this choice leaves open. A chosen stream brings its own schedule, and not that of `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        match self.stream {
            Some(_) => self,
            None => Self { arithmetic: self.arithmetic.or(fallback.arithmetic), ..fallback },
        }
    }

    /// Returns the arithmetic that was chosen, or else the one that belongs to the random stream.
    pub fn effective_arithmetic(self) -> ScheduleArithmetic {
        self.arithmetic.unwrap_or(match self.stream.unwrap_or_default() {
            RandomStream::Emberscope => ScheduleArithmetic::Exact,
            RandomStream::Forgeax => ScheduleArithmetic::Forgeax,
        })
    }

    /// Reads the settings that a cooked program has recorded among the keys of `object`.
    pub fn read_recorded(object: &Node<'_>) -> Option<Self> {
        Self::keys(Self::UNRECORDED).read(object)
    }

    /// Records the settings among the keys of a cooked program.
    pub fn record(self, object: &mut Map<String, Value>) {
        Self::keys(Self::UNRECORDED).write(&self, object);
    }
}

impl From<Option<RandomStream>> for RandomSettings {
    fn from(stream: Option<RandomStream>) -> Self {
        Self { stream, arithmetic: None }
    }
}
