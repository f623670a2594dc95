//! Counts how often the Lab names a bias rightly, and how often it blames a sound sampler.
//! The samplers are seeded, and stand on random axes, centres and scales.

use std::{f64::consts::PI, sync::Arc};

use crate::{
    analysis::{Kind, analyze},
    diagnostic::{Diagnostic, Outcome},
    project::{Folder, Project},
    session::{Engine, Session},
    source::{Action, Input},
};
use glam::{DVec3, DVec4};
use serde_json::{Value, json};

/// The Lab was tuned on lower seeds than this.
const FIRST_SEED: u64 = 100_000;

/// Index the two arrays of `samplers.vfx.wgsl`.
#[derive(Clone, Copy)]
enum Way {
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

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Fixed,
    Linear,
    Area,
    Volume,
}

/// A name, the two parts, whether it has a height, and what is wrong with it as a position and as a velocity.
type Family = (&'static str, Way, Reach, bool, [Option<Kind>; 2]);

const SOUND: [Option<Kind>; 2] = [None; 2];
const RADIAL: [Option<Kind>; 2] = [Some(Kind::RadialBias), None];
const POLAR: [Option<Kind>; 2] = [Some(Kind::PolarBias); 2];
const CUBE: [Option<Kind>; 2] = [Some(Kind::CubeBias); 2];
const FAMILIES: [Family; 21] = [
    ("sphere or cap", Way::Cone, Reach::Fixed, false, SOUND),
    ("ball or solid cone", Way::Cone, Reach::Volume, false, SOUND),
    ("circle", Way::Round, Reach::Fixed, false, SOUND),
    ("disc or ring", Way::Round, Reach::Area, false, SOUND),
    ("cylinder", Way::Round, Reach::Area, true, SOUND),
    ("tube", Way::Round, Reach::Fixed, true, SOUND),
    ("box", Way::Box, Reach::Fixed, true, SOUND),
    ("line", Way::Line, Reach::Fixed, false, SOUND),
    ("ball by radius", Way::Cone, Reach::Linear, false, RADIAL),
    ("ball by area", Way::Cone, Reach::Area, false, RADIAL),
    ("disc by radius", Way::Round, Reach::Linear, false, RADIAL),
    ("cylinder by radius", Way::Round, Reach::Linear, true, RADIAL),
    ("cap by angle", Way::EvenAngle, Reach::Fixed, false, POLAR),
    ("solid cone by angle", Way::EvenAngle, Reach::Volume, false, POLAR),
    ("normalised cube", Way::Cube, Reach::Fixed, false, CUBE),
    ("ball from a cube", Way::Cube, Reach::Volume, false, CUBE),
    ("normalised half cube", Way::HalfCube, Reach::Fixed, false, CUBE),
    ("normalised square", Way::Square, Reach::Fixed, false, CUBE),
    ("cap from one random", Way::Spiral, Reach::Fixed, false, [Some(Kind::CorrelatedSamples); 2]),
    ("disc from one random", Way::FlatSpiral, Reach::Fixed, false, [Some(Kind::CorrelatedSamples), None]),
    ("cone at any speed by angle", Way::EvenAngle, Reach::Linear, false, POLAR),
];

pub fn open(engine: &Engine) -> Outcome<Session> {
    let emitter = json!({
        "id": "e", "capacity": 128, "backend": { "required": "gpu" }, "space": "world",
        "bounds": { "kind": "sphere", "center": [0, 0, 0], "radius": 1000 }, "program": { "module": "e.vfx.wgsl" },
        "schedule": { "rate": 0, "bursts": [{ "time": 0, "count": 128 }] }, "renderers": [{ "kind": "billboard" }],
    });
    let effect = json!({ "schemaVersion": 3, "emitters": [emitter] }).to_string();
    let files = [("e.vfx.json", &*effect), ("e.vfx.wgsl", include_str!("../../../assets/bench/samplers.vfx.wgsl"))];
    let files = files.map(|(name, text)| (name.to_owned(), text.as_bytes().into()));
    let project = Project::new(Folder::in_memory("", Arc::new(files.into())), Some("e.vfx.json".to_owned()));
    Session::open(engine, engine.prepare(project.load().show.map_err(Diagnostic::first)?)?, None)
}

/// Analyses the sampler with this seed. Says whether it is biased, and what the Lab got wrong.
pub fn judge(session: &mut Session, seed: u64) -> Outcome<(bool, Option<String>)> {
    let (name, way, reach, has_height, expected) = FAMILIES[seed as usize % FAMILIES.len()];
    let mut random = fastrand::Rng::with_seed(seed);
    let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
    let is_velocity = between(0.0, 1.0) < 0.5;
    let scale = 10_f64.powf(between(-1.3, 1.3));
    let angle = [PI, PI / 2.0, between(0.1, 1.2), between(1.2, 2.8)][between(0.0, 4.0) as usize];
    // A thin shell looks alike however its radius is drawn.
    let inner = between(-0.4, if reach == Reach::Area && matches!(way, Way::Cone) { 0.2 } else { 0.45 }).max(0.0);
    let height = if has_height { 10_f64.powf(between(-1.0, 0.7)) } else { 0.0 };
    let turn = DVec4::from([(); 4].map(|()| between(-1.0, 1.0))).normalize();
    // A spiral that does not lie flat around zero velocity is a curve of directions too.
    let is_centred = between(0.0, 1.0) < 0.3 || is_velocity && matches!(way, Way::FlatSpiral);
    let centre = DVec3::from([(); 3].map(|()| between(-3.0, 3.0))) * if is_centred { 0.0 } else { scale };
    let numbers =
        [way as u8, reach as u8, is_velocity.into()].map(f64::from).into_iter().chain([angle, inner, height, scale]);
    let names = ["way", "reach", "is_velocity", "angle", "inner", "height", "scale"];
    let mut patch: Vec<_> =
        names.into_iter().zip(numbers).map(|(name, number)| (name.to_owned(), vec![number])).collect();
    patch.extend([("turn".to_owned(), turn.to_array().to_vec()), ("centre".to_owned(), centre.to_array().to_vec())]);
    session.apply(Input::Player(None, Action::Set(patch.clone())));
    session.timeline_mut().set_seeds(seed as u32);

    let report = analyze(&session.specimen(), || true)?;
    let biases = [Kind::PolarBias, Kind::CubeBias, Kind::RadialBias, Kind::CorrelatedSamples];
    let found: Vec<_> = report.open().map(|finding| finding.kind).filter(|kind| biases.contains(kind)).collect();
    let mut expected = Vec::from_iter(expected[usize::from(is_velocity)]);
    expected
        .extend((!is_velocity && reach == Reach::Linear && matches!(way, Way::EvenAngle)).then_some(Kind::RadialBias));
    let form = report.studies[0].shapes[usize::from(!is_velocity)].form;
    let mistake = (found != expected)
        .then(|| format!("seed {seed}, {name}: {found:?} in a {form}, not {expected:?}; {patch:.2?}"));
    Ok((!expected.is_empty(), mistake))
}

/// The fields that `bench accuracy` adds. At a scale of 1, it tries 30 samplers of each family.
pub(super) fn measure(engine: &Engine, scale: f64) -> Outcome<Value> {
    let (mut session, count) = (open(engine)?, (30.0 * scale).ceil() as u64 * FAMILIES.len() as u64);
    let verdicts =
        (FIRST_SEED..FIRST_SEED + count).map(|seed| judge(&mut session, seed)).collect::<Outcome<Vec<_>>>()?;
    let [sound, biased] = [false, true].map(|wanted| {
        let own = verdicts.iter().filter(|(is_biased, _)| *is_biased == wanted);
        json!({ "samplers": own.clone().count(), "mistakes": own.filter_map(|(_, mistake)| mistake.clone()).collect::<Value>() })
    });
    Ok(json!({ "sound": sound, "biased": biased }))
}
