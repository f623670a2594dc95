//! The `accuracy` workload: counts how often the Lab identifies a sampling bias correctly, and how often it blames an
//! unbiased sampler. The samplers are generated from seeds, with random axes, centres and scales.

use std::{f64::consts::PI, sync::Arc};

use crate::{
    effect::{
        diagnostic::{Diagnostic, Result},
        source::{Action, Input},
    },
    project::{Folder, Project},
    session::{GpuContext, Session},
    tools::analysis::{FindingKind, analyze},
};
use glam::{DVec3, DVec4};
use serde_json::{Value, json};

/// The Lab was tuned on seeds below this one, so the benchmark uses only samplers that it was not tuned on.
const FIRST_SEED: u64 = 100_000;

/// How a sampler draws its direction. The variants are in the order of the first array in `samplers.vfx.wgsl`.
#[derive(Clone, Copy)]
enum DirectionSampler {
    Cone,
    Round,
    Box,
    Line,
    EvenAngle,
    Cube,
    HalfCube,
    Square,
    Spiral,
    FlatSpiral,
}

/// How a sampler draws its distance. The variants are in the order of the second array in `samplers.vfx.wgsl`.
#[derive(Clone, Copy, PartialEq)]
enum DistanceSampler {
    Fixed,
    Linear,
    Area,
    Volume,
}

/// The finding that the Lab should report for a sampler, which depends on what the samples are used as.
#[derive(Clone, Copy)]
struct ExpectedBias {
    as_position: Option<FindingKind>,
    as_velocity: Option<FindingKind>,
}

/// A kind of sampler, from which seeds generate variations.
#[derive(Clone, Copy)]
struct SamplerFamily {
    name: &'static str,
    direction: DirectionSampler,
    distance: DistanceSampler,
    has_height: bool,
    expected: ExpectedBias,
}

impl SamplerFamily {
    const fn new(
        name: &'static str,
        direction: DirectionSampler,
        distance: DistanceSampler,
        expected: ExpectedBias,
    ) -> Self {
        Self { name, direction, distance, has_height: false, expected }
    }

    const fn with_height(self) -> Self {
        Self { has_height: true, ..self }
    }
}

const UNBIASED: ExpectedBias = ExpectedBias { as_position: None, as_velocity: None };
const RADIAL: ExpectedBias = ExpectedBias { as_position: Some(FindingKind::RadialBias), as_velocity: None };
const POLAR: ExpectedBias =
    ExpectedBias { as_position: Some(FindingKind::PolarBias), as_velocity: Some(FindingKind::PolarBias) };
const CUBE: ExpectedBias =
    ExpectedBias { as_position: Some(FindingKind::CubeBias), as_velocity: Some(FindingKind::CubeBias) };
const CORRELATED: ExpectedBias = ExpectedBias {
    as_position: Some(FindingKind::CorrelatedSamples),
    as_velocity: Some(FindingKind::CorrelatedSamples),
};
const CORRELATED_POSITION: ExpectedBias = ExpectedBias { as_velocity: None, ..CORRELATED };
const FAMILIES: [SamplerFamily; 21] = [
    SamplerFamily::new("sphere or cap", DirectionSampler::Cone, DistanceSampler::Fixed, UNBIASED),
    SamplerFamily::new("ball or solid cone", DirectionSampler::Cone, DistanceSampler::Volume, UNBIASED),
    SamplerFamily::new("circle", DirectionSampler::Round, DistanceSampler::Fixed, UNBIASED),
    SamplerFamily::new("disc or ring", DirectionSampler::Round, DistanceSampler::Area, UNBIASED),
    SamplerFamily::new("cylinder", DirectionSampler::Round, DistanceSampler::Area, UNBIASED).with_height(),
    SamplerFamily::new("tube", DirectionSampler::Round, DistanceSampler::Fixed, UNBIASED).with_height(),
    SamplerFamily::new("box", DirectionSampler::Box, DistanceSampler::Fixed, UNBIASED).with_height(),
    SamplerFamily::new("line", DirectionSampler::Line, DistanceSampler::Fixed, UNBIASED),
    SamplerFamily::new("ball by radius", DirectionSampler::Cone, DistanceSampler::Linear, RADIAL),
    SamplerFamily::new("ball by area", DirectionSampler::Cone, DistanceSampler::Area, RADIAL),
    SamplerFamily::new("disc by radius", DirectionSampler::Round, DistanceSampler::Linear, RADIAL),
    SamplerFamily::new("cylinder by radius", DirectionSampler::Round, DistanceSampler::Linear, RADIAL).with_height(),
    SamplerFamily::new("cap by angle", DirectionSampler::EvenAngle, DistanceSampler::Fixed, POLAR),
    SamplerFamily::new("solid cone by angle", DirectionSampler::EvenAngle, DistanceSampler::Volume, POLAR),
    SamplerFamily::new("normalised cube", DirectionSampler::Cube, DistanceSampler::Fixed, CUBE),
    SamplerFamily::new("ball from a cube", DirectionSampler::Cube, DistanceSampler::Volume, CUBE),
    SamplerFamily::new("normalised half cube", DirectionSampler::HalfCube, DistanceSampler::Fixed, CUBE),
    SamplerFamily::new("normalised square", DirectionSampler::Square, DistanceSampler::Fixed, CUBE),
    SamplerFamily::new("cap from one random", DirectionSampler::Spiral, DistanceSampler::Fixed, CORRELATED),
    SamplerFamily::new(
        "disc from one random",
        DirectionSampler::FlatSpiral,
        DistanceSampler::Fixed,
        CORRELATED_POSITION,
    ),
    SamplerFamily::new("cone at any speed by angle", DirectionSampler::EvenAngle, DistanceSampler::Linear, POLAR),
];

/// Opens a session on the effect whose parameters select and place any of the samplers.
pub fn open(context: &GpuContext) -> Result<Session> {
    let emitter = json!({
        "id": "e", "capacity": 128, "backend": { "required": "gpu" }, "space": "world",
        "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 1000 }, "program": { "module": "e.vfx.wgsl" },
        "schedule": { "rate": 0, "bursts": [{ "time": 0, "count": 128 }] }, "renderers": [{ "kind": "billboard" }],
    });
    let effect = json!({ "schemaVersion": 3, "emitters": [emitter] }).to_string();
    let files = [("e.vfx.json", &*effect), ("e.vfx.wgsl", include_str!("../../../assets/bench/samplers.vfx.wgsl"))];
    let files = files.map(|(name, text)| (name.to_owned(), text.as_bytes().into()));
    let project = Project::new(Folder::in_memory("", Arc::new(files.into())), Some("e.vfx.json".to_owned()));
    Session::open(context, context.prepare(project.load().compiled.map_err(Diagnostic::first)?)?, None)
}

/// Runs the Lab on the sampler that `seed` generates. Returns whether the sampler is biased, and a description of the
/// Lab's mistake if it made one.
pub fn judge(session: &mut Session, seed: u64) -> Result<(bool, Option<String>)> {
    let SamplerFamily { name, direction, distance, has_height, expected } = FAMILIES[seed as usize % FAMILIES.len()];
    let mut random = fastrand::Rng::with_seed(seed);
    let mut uniform = |low: f64, high: f64| low + (high - low) * random.f64();
    let is_velocity = uniform(0.0, 1.0) < 0.5;
    let scale = 10_f64.powf(uniform(-1.3, 1.3));
    let angle = [PI, PI / 2.0, uniform(0.1, 1.2), uniform(1.2, 2.8)][uniform(0.0, 4.0) as usize];
    // Limit the inner radius, because a thin shell looks the same however its radius is sampled.
    let is_ball_by_area = distance == DistanceSampler::Area && matches!(direction, DirectionSampler::Cone);
    let inner = uniform(-0.4, if is_ball_by_area { 0.2 } else { 0.45 }).max(0.0);
    let height = if has_height { 10_f64.powf(uniform(-1.0, 0.7)) } else { 0.0 };
    let rotation = DVec4::from([(); 4].map(|()| uniform(-1.0, 1.0))).normalize();
    // A spiral that does not lie flat around zero velocity is a curve of directions too.
    let is_centred = uniform(0.0, 1.0) < 0.3 || is_velocity && matches!(direction, DirectionSampler::FlatSpiral);
    let centre = DVec3::from([(); 3].map(|()| uniform(-3.0, 3.0))) * if is_centred { 0.0 } else { scale };
    let numbers = [direction as u8, distance as u8, is_velocity.into()]
        .map(f64::from)
        .into_iter()
        .chain([angle, inner, height, scale]);
    let names = ["way", "reach", "is_velocity", "angle", "inner", "height", "scale"];
    let mut patch: Vec<_> =
        names.into_iter().zip(numbers).map(|(name, number)| (name.to_owned(), vec![number])).collect();
    patch
        .extend([("turn".to_owned(), rotation.to_array().to_vec()), ("centre".to_owned(), centre.to_array().to_vec())]);
    session.apply(Input::Player(None, Action::Set(patch.clone())));
    session.timeline_mut().set_seeds(seed as u32);

    let report = analyze(&session.scene_snapshot(), || true)?;
    let biases =
        [FindingKind::PolarBias, FindingKind::CubeBias, FindingKind::RadialBias, FindingKind::CorrelatedSamples];
    let found: Vec<_> =
        report.open_findings().map(|finding| finding.kind).filter(|kind| biases.contains(kind)).collect();
    let mut expected = Vec::from_iter(if is_velocity { expected.as_velocity } else { expected.as_position });
    expected.extend(
        (!is_velocity && distance == DistanceSampler::Linear && matches!(direction, DirectionSampler::EvenAngle))
            .then_some(FindingKind::RadialBias),
    );
    let form = report.analyses[0].shapes[usize::from(!is_velocity)].form;
    let mistake = (found != expected)
        .then(|| format!("seed {seed}, {name}: {found:?} in a {form}, not {expected:?}; {patch:.2?}"));
    Ok((!expected.is_empty(), mistake))
}

/// Runs the workload and returns its extra JSON fields. At a scale of 1, it tries 30 samplers of each family.
pub(super) fn measure(context: &GpuContext, scale: f64) -> Result<Value> {
    let (mut session, count) = (open(context)?, (30.0 * scale).ceil() as u64 * FAMILIES.len() as u64);
    let verdicts =
        (FIRST_SEED..FIRST_SEED + count).map(|seed| judge(&mut session, seed)).collect::<Result<Vec<_>>>()?;
    let [unbiased, biased] = [false, true].map(|wanted| {
        let matching = verdicts.iter().filter(|(is_biased, _)| *is_biased == wanted);
        json!({ "samplers": matching.clone().count(), "mistakes": matching.filter_map(|(_, mistake)| mistake.clone()).collect::<Value>() })
    });
    Ok(json!({ "sound": unbiased, "biased": biased }))
}
