//! Emitting from a model with `sample_surface`.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4, Vec4Swizzles};
use serde_json::json;

use super::{body_kit::*, kit::*};
use crate::{
    effect::source::{
        AnimatedProperty, Geometry, Joint, MaterialTexture, ModelParts, MorphTarget, Sampler, SceneModel, Skin,
        SkinWeights, Texture, Transform, UvSet,
    },
    tools::analysis::{
        FindingKind, analyze,
        shape::{Form, Quantity},
    },
};

/// Particles that keep what `sample_surface(u)` gives: `mesh_scale` has the normal, and `sprite_size` the UV.
fn emitting(u: &str, fields: serde_json::Value) -> Fixture {
    let spawn = format!(
        "let point = sample_surface({u}); p.position = point.position; p.mesh_scale = point.normal;
        p.mesh_orientation = vec4(point.velocity, 1.0); p.sprite_size = point.uv; p.color = point.color;"
    );
    Fixture::new(&module("#import emberscope::surface::sample_surface", &spawn, ""), fields)
}

fn burst_at(seconds: f32, count: u32) -> Fixture {
    emitting("vec3(a, b, c)", json!({ "schedule": { "rate": 0, "bursts": [{ "time": seconds, "count": count }] } }))
}

fn square(x: f32, cuts: u32) -> Geometry {
    sheet(Vec3::X * x, Vec3::X, Vec3::Y, cuts)
}

fn share_on_the_left(positions: &[Vec3]) -> f32 {
    positions.iter().filter(|position| position.x < 0.0).count() as f32 / positions.len() as f32
}

#[test]
fn a_part_gets_points_by_its_area_however_many_triangles_it_has() {
    // These are more triangles than two levels of the area table hold.
    let model = parts([square(-5.0, 182), sheet(Vec3::X * 5.0, Vec3::X * 3.0, Vec3::Y, 1)]);
    let positions = Staged::new(&burst_at(0.0, 20_000), model).positions(1);
    assert_near(share_on_the_left(&positions), 0.25, 0.01);
    let left: Vec<_> = positions.iter().filter(|position| position.x < 0.0).collect();
    assert_close(left.iter().copied().sum::<Vec3>() / left.len() as f32, [-5.0, 0.0, 0.0], 0.03);
}

#[test]
fn the_area_is_that_of_the_pose() {
    let model = parts([square(-5.0, 1), square(5.0, 1)]);
    let growing = animated(model, 1, AnimatedProperty::Scale, 1.0, &[&[1.0; 3], &[3.0; 3]]);
    let positions = Staged::new(&burst_at(0.495, 20_000), growing).positions(30);
    assert_near(share_on_the_left(&positions), 0.2, 0.01);
}

#[test]
fn a_point_moves_with_the_bones_that_pull_on_it() {
    let weights = SkinWeights { joints: [0, 1, 0, 0], weights: [0.75, 0.25, 0.0, 0.0] };
    let mut model = parts([Geometry { skin_weights: vec![weights; 4], ..square(0.0, 1) }, square(0.0, 1)]);
    model.primitives.truncate(1);
    model.primitives[0].skin = Some(0);
    let joints = [0, 1].map(|node| Joint { node, inverse_bind_matrix: Affine3A::IDENTITY });
    model.skins.push(Skin { joints: joints.into() });
    let model = animated(model, 1, AnimatedProperty::Translation, 1.0, &[&[0.0; 3], &[0.0, 0.0, 8.0]]);
    let staged = Staged::new(&emitting("vec3(a, b, c)", rate(600.0)), model);
    for (birth, [position, velocity]) in (1_u16..).zip(staged.fields(6, ["position", "mesh_orientation"])) {
        assert_near(position.z, 2.0 * f32::from(birth) / 600.0, 1e-4);
        assert_close(velocity.xyz(), [0.0, 0.0, 2.0], 1e-3);
    }
}

#[test]
fn a_point_follows_a_morph_target() {
    let target = MorphTarget { position_offsets: vec![Vec3::Z * 4.0; 4], normal_offsets: Vec::new() };
    let mut model = parts([Geometry { morph_targets: vec![target], ..square(0.0, 1) }]);
    model.nodes[0].rest_morph_weights = vec![0.0];
    let model = animated(model, 0, AnimatedProperty::MorphWeights, 1.0, &[&[0.0], &[1.0]]);
    assert_near(Staged::new(&burst_at(0.495, 1), model).positions(30)[0].z, 2.0, 1e-4);
}

#[test]
fn a_normal_stays_upright_on_a_stretched_or_mirrored_model() {
    let slope = || sheet(Vec3::ZERO, Vec3::new(1.0, -1.0, 0.0), Vec3::NEG_Z, 1);
    let mut smooth = slope();
    smooth.vertices.iter_mut().for_each(|vertex| vertex.normal = Vec3::new(1.0, 1.0, 0.0).normalize());
    let staged = Staged::new(&burst_at(0.0, 50), parts([slope(), smooth]));
    let staged = staged.placed(Transform { scale: Vec3::new(-2.0, 1.0, 1.0), ..Transform::IDENTITY });
    for [normal] in staged.fields(1, ["mesh_scale"]) {
        assert_close(normal.xyz(), Vec3::new(-1.0, 2.0, 0.0).normalize(), 1e-4);
    }
}

#[test]
fn a_points_colour_is_that_of_the_material_at_its_uv() {
    let mut png = std::io::Cursor::new(Vec::new());
    let image = image::RgbImage::from_fn(2, 1, |x, _| image::Rgb([255, 255 * x as u8, 255]));
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let texture = Texture::decode(&png.into_inner().into(), &SceneModel::new("", "map.png").file, None, None).unwrap();
    let mut geometry = square(0.0, 1);
    geometry.vertices.iter_mut().for_each(|vertex| vertex.color = [1.0, 1.0, 0.25, 1.0]);
    let mut model = parts([geometry]);
    model.materials[0].base_color = Vec4::new(0.5, 1.0, 1.0, 1.0);
    model.materials[0].base_color_texture = Some(MaterialTexture {
        texture: Arc::new(texture),
        sampler: Sampler::trilinear(wgpu::AddressMode::Repeat),
        uv_set: UvSet::First,
    });
    for [position, uv, color] in Staged::new(&burst_at(0.0, 100), model).fields(1, ["position", "sprite_size", "color"])
    {
        assert_close((uv.xy() * 2.0 - 1.0).extend(0.0), position.xyz(), 1e-5);
        assert_close(color.xyz(), [0.5, f32::from(uv.x >= 0.5), 0.25], 1e-3);
    }
}

#[test]
fn the_lab_reports_only_a_surface_that_is_covered_unevenly() {
    let judged = |u: &str, model: ModelParts| {
        let spawn = format!(
            "let point = sample_surface({u}); p.position = point.position + point.normal * 0.02;
            p.velocity = point.normal; p.lifetime = 0.1;"
        );
        let fixture = Fixture::new(&module("#import emberscope::surface::sample_surface", &spawn, ""), burst(128));
        let report = analyze(&Staged::new(&fixture, model).at(0).scene_snapshot(), || true).unwrap();
        assert_eq!(report.analyses[0].shapes[Quantity::Position as usize].form, Form::Surface);
        Vec::from_iter(report.open_findings().map(|finding| finding.kind))
    };
    assert_eq!(judged("vec3(a, b, c)", room(2)), []);
    assert_eq!(judged("vec3(a * a, b, c)", room(2)), [FindingKind::SurfaceBias]);
    assert_eq!(judged("vec3(a, b, b)", room(1)), [FindingKind::SurfaceBias]);
}
