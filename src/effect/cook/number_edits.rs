//! Gives the hoisted literals of a revision without composing it, when only a few of its numbers have changed.
//!
//! The first edit of a number is composed as usual, and comparing the two revisions shows which words of the uniform
//! hold copies of it. If the number is [plain](super::plain_numbers), every later edit needs only to write those words.

use std::collections::BTreeMap;

use super::{
    HoistedLiterals, Literal, NumberKind, fingerprint, import_graph::ImportGraph, parameter_table,
    plain_numbers::PlainNumbers,
};
use crate::effect::source::RandomStream;

const SIGN_BIT: u32 = 1 << 31;

/// A float literal of a module's root file.
#[derive(Clone, Debug)]
struct Number {
    /// The index of its token.
    token: usize,
    /// The literal as it is written, with its sign.
    text: String,
    value: f64,
}

impl Number {
    /// Returns the bits of the number as an `f32`, or `None` if they depend on whether it is first read as an `f64`.
    fn bits(&self) -> Option<u32> {
        let value: f32 = self.text.trim_end_matches('f').parse().ok()?;
        (value.is_finite() && value == self.value as f32).then(|| value.to_bits())
    }
}

/// A word of the uniform that holds a number.
#[derive(Clone, Copy, Debug)]
struct NumberCopy {
    word: usize,
    /// The bits in which the word differs from the number: the sign bit if it is negated, and otherwise none.
    flipped_bits: u32,
}

/// The float literals of a module's root file, and what is known of where they end up.
#[derive(Clone, Debug)]
pub struct SourceNumbers {
    /// A hash of all that the program is cooked from, except those literals.
    pub outline: String,
    numbers: Vec<Number>,
    /// All the copies of each plain number that has been edited, by its index in `numbers`.
    copies: BTreeMap<usize, Vec<NumberCopy>>,
}

impl SourceNumbers {
    pub fn read(graph: &ImportGraph, random: RandomStream) -> Self {
        let (text, tokens) = (&graph.root.preprocessed, graph.root.tokens());
        let mut outline = Vec::new();
        let mut numbers = Vec::new();
        let mut end = 0;
        for token in 0..tokens.code.len() {
            let Some(Literal { range, value, kind: NumberKind::Float }) = tokens.literal(token) else { continue };
            // Two minus signs in a row are an error, which only composing reports.
            if text[..range.start].ends_with('-') && text[range.clone()].starts_with('-') {
                continue;
            }
            // The suffix decides the number's type.
            outline.extend([&text[end..range.start], if text[range.clone()].ends_with('f') { "f" } else { "" }]);
            end = range.end;
            numbers.push(Number { token, text: text[range].to_owned(), value });
        }
        let settings = format!("{random} {}", parameter_table::struct_declaration(&graph.parameter_table));
        outline.extend([&text[end..], &graph.root.file.name, &settings]);
        let others = graph.shared.iter().chain(graph.library_copies.values()).map(|unit| &*unit.file.text);
        Self { outline: fingerprint(outline.into_iter().chain(others)), numbers, copies: BTreeMap::new() }
    }

    /// Lists the indices of the numbers that differ from those of a revision with the same outline.
    fn edited_since(&self, earlier: &Self) -> Vec<usize> {
        (0..self.numbers.len()).filter(|&index| self.numbers[index].text != earlier.numbers[index].text).collect()
    }

    /// Returns this revision's uniform, if what is known about an earlier one with the same outline is enough. The two
    /// then have the same shader.
    pub fn patch(&mut self, earlier: &Self, earlier_uniform: &HoistedLiterals) -> Option<Box<HoistedLiterals>> {
        let mut uniform = Box::new(*earlier_uniform);
        for index in self.edited_since(earlier) {
            // A whole number may be an exponent, which stays in the code.
            let bits = self.numbers[index].bits().filter(|bits| f32::from_bits(*bits).fract() != 0.0)?;
            for copy in earlier.copies.get(&index)? {
                uniform.as_flattened_mut()[copy.word] = bits ^ copy.flipped_bits;
            }
        }
        self.copies.clone_from(&earlier.copies);
        Some(uniform)
    }

    /// Finds the copies of the edited numbers from `uniforms`, which are those of the earlier revision and of this one.
    /// Both must have the same outline and the same shader.
    pub fn learn(&mut self, earlier: &Self, uniforms: [&HoistedLiterals; 2], graph: &ImportGraph) {
        self.copies.clone_from(&earlier.copies);
        let tokens = graph.root.tokens();
        let plain = PlainNumbers::of(&graph.root.preprocessed, &tokens);
        let edit = |index: usize| {
            let [old, new] = [earlier.numbers[index].bits()?, self.numbers[index].bits()?];
            (old != new && plain.is_plain(self.numbers[index].token)).then_some((index, [old, new]))
        };
        let Some(edits) = self.edited_since(earlier).into_iter().map(edit).collect::<Option<Vec<_>>>() else { return };
        let mut copies: BTreeMap<_, _> = edits.iter().map(|(index, _)| (*index, Vec::new())).collect();
        let [old_words, new_words] = uniforms.map(|uniform| uniform.as_flattened());
        for (word, (old, new)) in old_words.iter().zip(new_words).enumerate().filter(|(_, (old, new))| old != new) {
            let candidates = edits.iter().flat_map(|edit| [0, SIGN_BIT].map(|flipped_bits| (edit, flipped_bits)));
            let sources = candidates.filter(|((_, bits), flipped)| bits.map(|bits| bits ^ flipped) == [*old, *new]);
            // Numbers that have changed alike cannot be told apart.
            let [((index, _), flipped_bits)] = sources.collect::<Vec<_>>()[..] else { return };
            copies.entry(*index).or_default().push(NumberCopy { word, flipped_bits });
        }
        self.copies.extend(copies);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::effect::{cook::unit::SourceUnit, diagnostic::SourceFile};

    fn revision(number: &str) -> (SourceNumbers, ImportGraph) {
        let file = SourceFile::new("a.wgsl", &format!("fn f(t: f32) -> f32 {{ return t * {number} + t * 0.5; }}"));
        let root = Arc::new(SourceUnit::read(&file, &Default::default()).unwrap());
        let graph = ImportGraph { root, ..ImportGraph::embedded("library/prelude.wgsl") };
        (SourceNumbers::read(&graph, RandomStream::default()), graph)
    }

    fn uniform(number: f32) -> HoistedLiterals {
        let mut uniform = [[0; 4]; _];
        uniform[1] = [number, 0.5, -number, 0.0].map(f32::to_bits);
        uniform
    }

    #[test]
    fn the_second_edit_of_a_number_needs_no_composing() {
        let [(first, _), (mut second, graph), (mut third, _)] = ["0.5", "1.25", "-7.5"].map(revision);
        assert_eq!(first.outline, third.outline);
        assert_eq!(second.patch(&first, &uniform(0.5)), None);
        second.learn(&first, [&uniform(0.5), &uniform(1.25)], &graph);
        assert_eq!(third.patch(&second, &uniform(1.25)).as_deref(), Some(&uniform(-7.5)));
    }
}
