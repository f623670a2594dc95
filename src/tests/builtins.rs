//! The built-in images and meshes load by name, and are what the manual says.

use std::{collections::BTreeSet, fs};

use glam::{UVec2, Vec3};
use serde_json::json;

use super::kit::*;
use crate::{
    effect::source::{Mesh, SchemaKind, builtin, shapes},
    project::Folder,
};

fn no_files() -> Folder {
    Folder::in_memory("", Default::default())
}

fn textured(image: &str) -> Fixture {
    Fixture::new(&spawning(""), drawn(1, billboard(json!({ "material": "m" }))))
        .material("m", json!({ "texture": image }))
}

#[test]
fn the_lists_name_exactly_the_generated_files() {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/builtin")).unwrap();
    let files: BTreeSet<_> = entries.map(|entry| format!("builtin:{}", entry.unwrap().file_name().display())).collect();
    let images = builtin::IMAGES.iter().map(|image| format!("{}.png", image.name));
    let meshes = builtin::mesh_names().filter(|name| shapes::builtin(name).is_none()).map(|name| format!("{name}.obj"));
    assert_eq!(files, images.chain(meshes).collect());
}

#[test]
fn the_manual_names_every_built_in() {
    let page = include_str!("../../docs/builtins.md");
    for asset in builtin::IMAGES.iter().chain(builtin::MESHES) {
        assert!(page.contains(&format!("`{}`", &asset.name[builtin::PREFIX.len()..])), "{}", asset.name);
    }
}

#[test]
fn the_effect_schema_offers_every_mesh() {
    assert!(builtin::mesh_names().all(|name| SchemaKind::Effect.text().contains(&format!("\"{name}\""))));
}

#[test]
fn every_flipbook_divides_into_its_frames() {
    for image in builtin::IMAGES {
        let Some(sheet) = image.sheet else { continue };
        let size = no_files().load_image("", image.name).unwrap().size;
        assert_eq!(size % UVec2::new(sheet.columns, sheet.rows), UVec2::ZERO, "{}", image.name);
    }
}

#[test]
fn a_flipbook_brings_its_grid() {
    let compiled = textured("builtin:flame").compile();
    let sheet = compiled.effects[0].emitters[0].renderers[0].material.sheet.unwrap();
    assert_eq!((sheet.columns, sheet.rows), (4, 4));
}

#[test]
fn a_misspelt_image_gets_the_right_name() {
    assert_eq!(&*textured("builtin:scortch").error().hint, "did you mean `builtin:scorch`?");
}

#[test]
fn noises_repeat_without_a_seam() {
    for name in ["clouds", "cells", "caustics", "fibres", "licks"] {
        let texture = no_files().load_image("", &format!("builtin:{name}")).unwrap();
        let (side, alphas): (_, Vec<_>) = (texture.size.x as usize, texture.texels().map(|texel| texel.w).collect());
        for (across, along) in [(1, side), (side, 1)] {
            let step = |from: usize| -> f32 {
                let difference =
                    |index| alphas[from * across + index * along] - alphas[(from + 1) % side * across + index * along];
                (0..side).map(|index| difference(index).abs()).sum()
            };
            assert!(step(side - 1) <= (0..side - 1).map(step).fold(0.0, f32::max), "{name}");
        }
    }
}

#[test]
fn six_way_smoke_is_brightest_on_the_side_of_each_light() {
    // The centre of a channel's light in the first frame, with x to the right and y down.
    let center = |map: &str, channel: usize| {
        let [a, map] = ["a", map].map(|map| {
            image::load_from_memory(&builtin::file(&format!("builtin:billow-{map}.png")).unwrap()).unwrap().into_rgba8()
        });
        let side = a.width() / 5;
        let weighted = (0..side * side).map(|index| {
            let (x, y) = (index % side, index / side);
            UVec2::new(x, y).extend(side).as_vec3() * f32::from(map[(x, y)][channel]) * f32::from(a[(x, y)][3])
        });
        let sum: Vec3 = weighted.sum();
        sum.truncate() / sum.z - 0.5
    };
    assert!(center("a", 0).x > 0.08 && center("b", 0).x < -0.08);
    assert!(center("a", 1).y < -0.08 && center("b", 1).y > 0.08);
}

#[test]
fn the_normals_of_shells_point_outwards_with_their_triangles() {
    for name in ["ring", "arc", "dome", "orb", "honeycomb", "cone", "tube", "bowl", "funnel"] {
        let mesh = no_files().load_mesh("", &format!("builtin:{name}")).unwrap();
        let Mesh { vertices, indices, .. } = &*mesh;
        let mut outwardness = 0.0;
        for triangle in indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| vertices[index as usize]);
            let face = (b.position - a.position).cross(c.position - a.position).normalize();
            assert!(face.dot(a.normal) > 0.8, "{name}");
            outwardness += face.dot(a.position.with_y(0.01));
        }
        assert!(outwardness > 0.0, "{name}");
    }
}
