//! Proposes repairs of a biased sampler. Each rewrites as little as it can, most often how one random number is spread,
//! so that the author's names and constants go on working.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;

use super::{
    edit::{Repair, Replacement, statement_separator},
    measured::{format_snapped, format_vec3, uniform_sampler_expression, unused_random_key},
    random_range::{RandomRange, RangeFinder},
    term::Term,
};
use crate::{
    effect::cook::{CookedEffect, Program},
    tools::analysis::{
        code::{Binding, ExpressionId, Expressions, HookCode, Operation, StatementKind},
        shape::{Bias, Form, Quantity, Shape},
    },
};

/// The places in one function where the same random range is written.
struct Draw {
    places: Vec<ExpressionId>,
    range: RandomRange,
}

/// Proposes repairs of how one emitter samples its positions or its velocities.
pub struct SamplerRepairs<'a> {
    code: &'a HookCode,
    ranges: RangeFinder<'a>,
    program: &'a Program,
    shape: &'a Shape,
    quantity: Quantity,
    /// The expressions that the sampled field is made from.
    feeding: Expressions,
    /// The first of several random keys that nothing in the effect uses.
    free_key: u32,
}

impl<'a> SamplerRepairs<'a> {
    pub fn new(
        code: &'a HookCode,
        effect: &'a CookedEffect,
        emitter: usize,
        shape: &'a Shape,
        quantity: Quantity,
    ) -> Self {
        Self {
            code,
            ranges: RangeFinder::new(code),
            program: &effect.emitters[emitter].program,
            shape,
            quantity,
            feeding: code.feeding(&quantity.to_string()),
            free_key: unused_random_key(effect, emitter, quantity),
        }
    }

    /// Returns the repairs that may end a bias, with the likeliest first.
    pub fn of_bias(&self, bias: Bias) -> Vec<Repair> {
        let mut repairs = match bias {
            Bias::Radial { .. } => self.even_radii(self.shape.form.dimensions().unwrap_or(2)),
            Bias::Polar { .. } => [self.even_cosines(), self.even_radii(2)].concat(),
            Bias::Cube { .. } => self.round_directions(),
            Bias::Correlated => return self.independent_randoms(),
            Bias::UnevenSurface { .. } => return self.even_surface(),
        };
        repairs.truncate(6);
        repairs.extend(self.measured_sampler());
        repairs
    }

    /// Replaces expressions by terms.
    fn rewrite(&self, summary: &str, changes: impl IntoIterator<Item = (ExpressionId, Term)>) -> Option<Repair> {
        let changes: Vec<_> = changes.into_iter().collect();
        let statement = &self.code.statement_of(changes.first()?.0).span;
        let replace = |(id, term): &(ExpressionId, Term)| Replacement {
            span: self.code[*id].span.clone(),
            text: term.in_place_of(self.code, *id),
        };
        Repair::of_wgsl(summary, statement, changes.iter().map(replace).collect())
    }

    /// Replaces every place of a draw by `term`. If one statement has several, the term gets a `name` above it.
    fn redraw(&self, summary: &str, draw: &Draw, name: &str, term: Term) -> Option<Repair> {
        let code = self.code;
        let is_one_statement = draw.places.iter().all(|place| code[*place].statement == code[draw.places[0]].statement);
        if draw.places.len() == 1 || !is_one_statement {
            return self.rewrite(summary, draw.places.iter().map(|place| (*place, term.clone())));
        }
        let statement = &code.statement_of(draw.places[0]).span;
        let name = self.free_name(name);
        let declaration =
            Replacement::before(statement, format!("let {name} = {term};{}", statement_separator(statement)));
        let uses = draw.places.iter().map(|place| Replacement { span: code[*place].span.clone(), text: name.clone() });
        Repair::of_wgsl(summary, statement, uses.chain([declaration]).collect())
    }

    fn free_name(&self, wanted: &str) -> String {
        let names = (1..).map(|number| if number == 1 { wanted.to_owned() } else { format!("{wanted}_{number}") });
        names.into_iter().find(|name| !self.program.mentions(name)).unwrap_or_default()
    }

    fn sampler(&self, name: &str, arguments: &[&Term]) -> Term {
        Term::call(&self.program.spelling_of(&format!("emberscope::sample::{name}")), arguments)
    }

    /// Returns a new random number, or a vector of them, that can stand at `place`.
    fn new_randoms(&self, place: ExpressionId, count: u32) -> Option<Term> {
        let context = Term::atom(self.code.context_at(place)?);
        let key = |offset: u32| Term::atom(format!("{}u", self.free_key + offset));
        let generator = self.program.spelling_of("forgeax_vfx::prelude::vfx_random_spawn");
        Some(match count {
            1 => Term::call(&generator, &[&context, &key(0)]),
            _ => self.sampler(&format!("random_vec{count}"), &[&context, &key(0)]),
        })
    }

    /// Lists the random ranges that the field is made from. Those that are best rewritten come first.
    fn draws(&self) -> Vec<Draw> {
        let code = self.code;
        let function_of = |id: ExpressionId| code.statement_of(id).function;
        let is_name = |id: ExpressionId| matches!(code[code.unwrapped(id)].operation, Operation::Name(_));
        let mut draws: Vec<Draw> = Vec::new();
        for &id in &self.feeding {
            // A name for a whole range is rewritten where it is declared.
            let Some(range) = self.ranges.outermost_range(id).filter(|range| range.is_unit() || !is_name(id)) else {
                continue;
            };
            let is_same =
                |other: ExpressionId| code.text(other) == code.text(id) && function_of(other) == function_of(id);
            match draws.iter_mut().find(|draw| is_same(draw.places[0])) {
                Some(draw) => draw.places.push(id),
                None => draws.push(Draw { places: vec![id], range }),
            }
        }
        // A name for a plain random is best left as it is, unless the field uses it as it is several times.
        draws.sort_by_cached_key(|Draw { places, range }| {
            let is_named = code[places[0]].parent.is_none() && code.statement_of(places[0]).kind != StatementKind::Call;
            let uses = code.users(places[0]).iter().filter(|user| self.feeding.contains(user));
            let plain_uses =
                uses.filter(|user| code[**user].parent.is_some_and(|parent| !self.is_shifted(parent))).count();
            match (is_named && range.is_unit(), plain_uses) {
                (true, 2..) => 0,
                (false, _) => 1,
                (true, _) => 2,
            }
        });
        draws
    }

    /// Whether an expression is a random range that does not start at 0.
    fn is_shifted(&self, id: ExpressionId) -> bool {
        self.ranges.range_of(id).is_some_and(|range| range.low.literal != Some(0.0))
    }

    /// Whether a draw ends up as the argument of a function whose name starts with one of `prefixes`.
    fn is_passed_to(&self, draw: &Draw, prefixes: &[&str]) -> bool {
        let users = self.code.downstream(draw.places.iter().copied());
        users.iter().any(|user| {
            self.feeding.contains(user) && prefixes.iter().any(|prefix| self.code.callee(*user).starts_with(prefix))
        })
    }

    /// Spreads a radius so that its square or its cube is uniform.
    fn even_radii(&self, dimensions: i32) -> Vec<Repair> {
        let root = |term: &Term| match dimensions {
            2 => Term::call("sqrt", &[term]),
            _ => Term::call("pow", &[term, &Term::atom("1.0 / 3.0")]),
        };
        let power = |term: &Term| (1..dimensions).fold(term.clone(), |power, _| power.combine("*", term));
        let summary = format!("draw the {} of the radius evenly", if dimensions == 2 { "square" } else { "cube" });
        let mut draws = self.draws();
        draws.sort_by_cached_key(|draw| self.is_passed_to(draw, &["sin", "cos", "sample_"]));
        let repairs = draws.iter().filter_map(|draw| {
            let RandomRange { low, high, .. } = &draw.range;
            let radius = match low.value {
                Some(..=0.0) => root(&draw.range.between(&0.0.into(), &1.0.into())).combine("*", high),
                _ => root(&draw.range.between(&power(low), &power(high))),
            };
            self.redraw(&summary, draw, "radius", radius)
        });
        repairs.collect()
    }

    /// Spreads an angle from the axis so that its cosine is uniform, or one from the equator so that its sine is.
    fn even_cosines(&self) -> Vec<Repair> {
        let span = |draw: &Draw| draw.range.high.value.zip(draw.range.low.value).map(|(high, low)| (high - low).abs());
        let is_full_turn = |draw: &Draw| span(draw).is_some_and(|span| span > TAU * 0.99);
        let mut draws = self.draws();
        draws.retain(|draw| self.is_passed_to(draw, &["sin", "cos", "tan"]));
        draws.sort_by_key(|draw| (draw.range.is_unit(), is_full_turn(draw)));
        let repairs = draws.iter().flat_map(|draw| {
            let RandomRange { low, high, .. } = &draw.range;
            let starts_below_zero = low.value.map_or_else(|| low.to_string().starts_with('-'), |low| low < 0.0);
            let cosines = match is_full_turn(draw) {
                true => [0.0.into(), PI.into()],
                false => [if starts_below_zero { 0.0.into() } else { low.clone() }, high.clone()],
            }
            .map(|end| end.apply("cos", f64::cos));
            let from_axis = Term::call("acos", &[&draw.range.between(&cosines[0], &cosines[1])]);
            let from_axis = self.redraw("draw the cosine of the angle evenly", draw, "tilt", from_axis);
            let sines = match span(draw).is_some_and(|span| span > PI * 1.01) {
                true => [(-FRAC_PI_2).into(), FRAC_PI_2.into()],
                false => [low.clone(), high.clone()],
            }
            .map(|end| end.apply("sin", f64::sin));
            let from_equator = Term::call("asin", &[&draw.range.between(&sines[0], &sines[1])]);
            let from_equator = self.redraw("draw the sine of the angle evenly", draw, "elevation", from_equator);
            if starts_below_zero { [from_equator, from_axis] } else { [from_axis, from_equator] }
        });
        repairs.flatten().collect()
    }

    /// Returns `count` random numbers for a sampler that takes the place of an expression. They are its own if they can
    /// be, so that it needs no new keys.
    fn randoms_of(&self, id: ExpressionId, count: usize) -> Option<Term> {
        let code = self.code;
        let is_local = |other: &ExpressionId| code.statement_of(*other).function == code.statement_of(id).function;
        let inputs: Vec<_> = code.upstream([id]).into_iter().filter(is_local).rev().collect();
        if let Some(vector) = inputs.iter().find(|input| self.ranges.is_random_vector(**input))
            && !code.callee(*vector).starts_with("vec")
        {
            return Some(Term::atom(format!("{}.{}", code.text(*vector), &"xyz"[..count])));
        }
        let mut randoms = Vec::new();
        let mut covered = Expressions::new();
        for input in inputs {
            if !covered.contains(&input) && self.ranges.range_of(input).is_some_and(|range| range.is_unit()) {
                covered.extend(code.upstream([input]));
                randoms.insert(0, Term::of(code, input));
            }
        }
        match randoms.get(..count) {
            Some([random]) => Some(random.clone()),
            Some(randoms) => Some(Term::call(&format!("vec{count}"), &randoms.iter().collect::<Vec<_>>())),
            None => self.new_randoms(id, count as u32),
        }
    }

    /// Replaces the cube or the square that is normalised by a sphere or a circle.
    fn round_directions(&self) -> Vec<Repair> {
        let code = self.code;
        let is_normalised = |id: &ExpressionId| match (&code[*id].operation, &code[*id].operands[..]) {
            (Operation::Binary("/"), &[_, length]) => {
                code.upstream([length]).iter().any(|id| code.callee(*id) == "length")
            }
            _ => code.callee(*id).contains("normalize"),
        };
        let normalised = self.feeding.iter().copied().filter(|id| is_normalised(id) && self.ranges.is_random(*id));
        let summary = "draw the direction from a round shape";
        let mut repairs = Vec::new();
        for id in normalised.filter(|id| !code.uses_settings(*id)) {
            let directions = self.even_directions(id).unwrap_or_default();
            repairs.extend(directions.into_iter().filter_map(|direction| self.rewrite(summary, [(id, direction)])));
        }
        repairs.extend(self.ball_for_box(summary));
        repairs
    }

    /// Returns the samplers of even directions that could take the place of a normalised vector.
    fn even_directions(&self, id: ExpressionId) -> Option<Vec<Term>> {
        let Shape { form, axis, angles: [_, max_angle], .. } = *self.shape;
        if matches!(form, Form::Circle | Form::Disc) {
            let circle = self.sampler("sample_circle", &[&self.randoms_of(id, 1)?]);
            return Some(["", ".xz", ".xzy", ".yxz"].map(|swizzle| Term::atom(format!("{circle}{swizzle}"))).into());
        }
        let randoms = self.randoms_of(id, 2)?;
        let hemisphere = |axis| self.sampler("sample_hemisphere", &[&Term::atom(format_vec3(axis, 1.0)), &randoms]);
        Some(match max_angle > 2.9 {
            true => vec![self.sampler("sample_sphere", &[&randoms])],
            false => vec![hemisphere(axis), hemisphere(Vec3::Y)],
        })
    }

    /// Moves the three random numbers of a box into the ball inside it, which keeps whatever stretches or moves the box.
    fn ball_for_box(&self, summary: &str) -> Vec<Repair> {
        let code = self.code;
        let in_ball = |id: ExpressionId| {
            let ball = self.sampler("sample_ball", &[&self.randoms_of(id, 3)?]);
            Some(ball.combine("*", &0.5.into()).combine("+", &0.5.into()))
        };
        let calls = self.feeding.iter().copied().filter(|id| !code.callee(*id).is_empty());
        let repairs = calls.filter_map(|id| {
            if self.ranges.is_random_vector(id) {
                return self.rewrite(summary, [(id, in_ball(id)?)]);
            }
            let parts = code[id].operands.iter().filter(|_| code.callee(id).starts_with("vec3"));
            let ranges: [_; 3] =
                parts.map(|part| self.ranges.range_of(*part)).collect::<Option<Vec<_>>>()?.try_into().ok()?;
            let corner = |end: fn(&RandomRange) -> &Term| Term::call("vec3", &ranges.each_ref().map(end));
            let point = Term::call("mix", &[&corner(|range| &range.low), &corner(|range| &range.high), &in_ball(id)?]);
            self.rewrite(summary, [(id, point)])
        });
        repairs.collect()
    }

    /// Gives one use of a random number a key of its own.
    fn independent_randoms(&self) -> Vec<Repair> {
        let (code, summary) = (self.code, "give one coordinate a random with a key of its own");
        let key_of = |call: ExpressionId| {
            let is_key = |id: &ExpressionId| code[*id].operation == Operation::Number && !code.text(*id).contains('.');
            let is_generator =
                code.is_random_call(call) || !code.callee(call).is_empty() && self.ranges.range_of(call).is_some();
            code[call].operands.iter().copied().find(is_key).filter(|_| is_generator)
        };
        let keys: Vec<_> = self.feeding.iter().filter_map(|call| Some((*call, key_of(*call)?))).collect();
        let covered = |(call, key): (ExpressionId, ExpressionId)| {
            let first = code.constant_value(key).unwrap_or_default() as u64;
            first..first + code.callee(call).chars().last().and_then(|digit| digit.to_digit(10)).map_or(1, u64::from)
        };
        let repeated = keys.iter().rev().filter(|own| {
            let overlaps = |other| covered(other).any(|key| covered(**own).contains(&key));
            keys.iter().any(|other| other != *own && overlaps(*other))
        });
        let repeated: Vec<_> = repeated.map(|(_, key)| *key).collect();
        let new_key =
            |(key, index): (&ExpressionId, u32)| (*key, Term::atom(format!("{}u", self.free_key + index * 3)));
        // Three coordinates may share a key, so all but the first are renewed before any one is alone.
        let all_but_first = repeated.iter().rev().skip(1).zip(0..).map(new_key).filter(|_| repeated.len() == 3);
        let mut repairs = Vec::from_iter(self.rewrite(summary, all_but_first));
        let draws = self.draws();
        // An angle that is written out for both its sine and its cosine is one use.
        let is_written_twice = |key: ExpressionId| {
            draws.iter().any(|draw| {
                draw.places.len() > 1
                    && code.upstream(draw.places.clone()).contains(&key)
                    && self.is_passed_to(draw, &["sin"])
            })
        };
        let single = repeated.iter().filter(|key| !is_written_twice(**key));
        repairs.extend(single.filter_map(|key| self.rewrite(summary, [new_key((key, 0))])));
        let mut draws = draws;
        draws.reverse();
        draws.sort_by_key(|draw| code[draw.places[0]].parent.is_none() && draw.range.is_unit());
        repairs.extend(draws.iter().filter_map(|draw| {
            let mut inputs: Vec<_> =
                draw.places.iter().map(|place| self.shared_random_in(*place)).collect::<Option<_>>()?;
            if !self.is_passed_to(draw, &["sin"]) && !self.ranges.range_of(draw.places[0])?.is_unit() {
                inputs.drain(..inputs.len() - 1);
            }
            let random = self.new_randoms(inputs[0], 1)?;
            self.rewrite(summary, inputs.into_iter().map(|input| (input, random.clone())))
        }));
        // A name that stands alone as several coordinates is renewed in the last of them.
        repairs.extend(draws.iter().filter(|draw| draw.places.len() > 1).filter_map(|draw| {
            let last = self.shared_random_in(*draw.places.last()?)?;
            self.rewrite(summary, [(last, self.new_randoms(last, 1)?)])
        }));
        repairs
    }

    /// Returns the plain random number that a range is made from, if the same statement spells it out.
    fn shared_random_in(&self, place: ExpressionId) -> Option<ExpressionId> {
        let code = self.code;
        let inside = code.upstream([place]).into_iter().rev().filter(|id| code[*id].statement == code[place].statement);
        inside.into_iter().find(|id| {
            let is_leaf = matches!(
                code[*id].operation,
                Operation::Name(Binding::Declaration(_) | Binding::Parameter { .. }) | Operation::Member(_)
            );
            (is_leaf || code.is_random_call(*id)) && self.ranges.range_of(*id).is_some_and(|range| range.is_unit())
        })
    }

    fn even_surface(&self) -> Vec<Repair> {
        let calls = self.feeding.iter().filter(|id| self.code.callee(**id) == "sample_surface");
        let randoms = calls.filter_map(|call| self.code[*call].operands.first().copied());
        let repairs = randoms.filter(|id| !self.code.uses_settings(*id)).filter_map(|id| {
            self.rewrite("give `sample_surface` three uniform randoms of its own", [(id, self.new_randoms(id, 3)?)])
        });
        repairs.collect()
    }

    /// Returns the repairs that may centre the one-sided axes on 0.
    pub fn of_one_sided_axes(&self) -> Vec<Repair> {
        let (code, axes) = (self.code, &self.shape.one_sided);
        let summary = "spread the random from -1 to 1";
        let centred = |mut id: ExpressionId| {
            // A name that is used only here is rewritten where it is declared, so that it stays in use.
            while let (Operation::Name(_), &[value]) = (&code[id].operation, code.inputs(id))
                && code.users(value).len() == 1
            {
                id = value;
            }
            let range = self.ranges.range_of(id).filter(|range| range.low.value == Some(0.0))?;
            Some((id, range.between(&(-1.0).into(), &1.0.into()).combine("*", &range.high)))
        };
        let mut repairs = Vec::new();
        for &id in self.feeding.iter().rev() {
            let parts = &code[id].operands;
            if code.callee(id).starts_with("vec3") && parts.len() == 3 {
                let changes: Option<Vec<_>> = axes.iter().map(|axis| centred(parts[*axis])).collect();
                repairs.extend(changes.and_then(|changes| self.rewrite(summary, changes)));
            }
        }
        let field = self.quantity.to_string();
        let components = code.assignments(&field).filter_map(|statement| {
            let StatementKind::Assignment { target, .. } = statement.kind else { return None };
            let is_one_sided = axes.iter().any(|axis| code.text(target).ends_with([".x", ".y", ".z"][*axis]));
            centred(statement.value).filter(|_| is_one_sided)
        });
        repairs.extend(self.rewrite(summary, components));
        let vectors =
            self.feeding.iter().filter(|id| !code.callee(**id).is_empty() && self.ranges.is_random_vector(**id));
        for &id in vectors {
            let on_axes = |value: f32, otherwise: f32| {
                let parts = [0, 1, 2].map(|axis| if axes.contains(&axis) { value } else { otherwise });
                Term::atom(format_vec3(parts.into(), 1.0))
            };
            for (scale, shift) in [(on_axes(2.0, 1.0), on_axes(1.0, 0.0)), (2.0.into(), 1.0.into())] {
                repairs.extend(
                    self.rewrite(summary, [(id, Term::of(code, id).combine("*", &scale).combine("-", &shift))]),
                );
            }
        }
        repairs.extend(self.measured_centring());
        repairs
    }

    /// Returns the hook's last assignment to the whole field, with its target, if no constant or parameter decides the
    /// field. Only then can measured numbers take the place of the author's.
    fn assignment_without_settings(&self) -> Option<(ExpressionId, ExpressionId)> {
        let (code, field) = (self.code, self.quantity.to_string());
        let statement = code.assignments(&field).last()?;
        let StatementKind::Assignment { target, operator: "" } = statement.kind else { return None };
        let has_settings = code.assignments(&field).any(|statement| code.uses_settings(statement.value));
        (!has_settings && code.text(target).ends_with(&field)).then_some((target, statement.value))
    }

    /// Replaces the field's value by a library sampler of the shape that was measured.
    fn measured_sampler(&self) -> Option<Repair> {
        let (_, value) = self.assignment_without_settings().filter(|_| self.shape.stretch.is_none())?;
        let context = self.code.context_at(value)?;
        let sampler = uniform_sampler_expression(self.shape, self.quantity, self.program, context, self.free_key);
        self.rewrite("fill the same shape evenly", [(value, Term::atom(sampler))])
    }

    /// Adds a line for each one-sided axis, which spreads what was measured to both sides.
    fn measured_centring(&self) -> Option<Repair> {
        let (target, _) = self.assignment_without_settings()?;
        let (statement, target) = (&self.code.statement_of(target).span, self.code.text(target));
        let lines = self.shape.one_sided.iter().map(|&axis| {
            let (name, far) = (["x", "y", "z"][axis], self.shape.min[axis] + self.shape.max[axis]);
            let line = format!("{target}.{name} = {target}.{name} * 2.0 + {};", format_snapped(-far));
            statement_separator(statement) + &line.replace("+ -", "- ")
        });
        Repair::of_wgsl("spread it to both sides of 0", statement, vec![Replacement::after(statement, lines.collect())])
    }
}
