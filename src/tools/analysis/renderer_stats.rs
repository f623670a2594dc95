//! Accumulates observations of one renderer during a play-through, and turns them into findings about how it draws:
//! strips of no length, meshes that were never given a size, and alpha blending that goes wrong.

use std::collections::HashMap;

use glam::{Vec3, Vec4Swizzles};
use serde_json::Value;

use super::{
    blank::blanks,
    code::{HookCode, StatementKind},
    draw_order::{Covering, wrong_covering},
    finding::{Finding, FindingKind},
    repair::{Repair, Replacement, statement_separator},
};
use crate::{
    effect::{
        cook::{CookedEffect, CookedEmitter, CookedRenderer},
        source::{Blend, Camera, Renderer, RendererKind, Semantic, Shape, Space, Texture},
    },
    engine::{runtime::PlayerState, sim::Particles},
};

/// The share of the particles that may be covered by those behind them without a finding.
const MAX_WRONGLY_COVERED: f64 = 0.1;
/// A strip that is shorter than this, in world units, draws nothing.
const MIN_LENGTH: f32 = 1e-5;
/// This many particles of each player are followed, to see whether their trails have a length.
const MAX_FOLLOWED: usize = 1024;

/// One renderer of an effect.
#[derive(Clone, Copy)]
pub struct RendererRef<'a> {
    pub effect: &'a CookedEffect,
    pub emitter_index: usize,
    pub index: usize,
}

impl<'a> RendererRef<'a> {
    fn emitter(self) -> &'a CookedEmitter {
        &self.effect.emitters[self.emitter_index]
    }

    fn source(self) -> &'a Renderer {
        &self.emitter().source.renderers[self.index]
    }

    fn cooked(self) -> &'a CookedRenderer {
        &self.emitter().renderers[self.index]
    }

    fn read(self, semantic: Semantic, particles: &Particles) -> Vec<Vec3> {
        let column = self.cooked().attribute(semantic, self.source(), &self.emitter().program.layout);
        particles.values(&column).map(|value| value.xyz()).collect()
    }

    fn finding(self, kind: FindingKind, message: String, hint: &str) -> Finding {
        Finding::new(kind, self.emitter(), self.source().span.clone(), message, hint)
            .about(format!("renderer {}", self.index))
    }

    /// Proposes to set one of the renderer's keys.
    fn setting(self, summary: &str, key: &str, value: &str) -> Option<Repair> {
        let pointer = format!("{}/emitters/{}/renderers/{}", self.effect.pointer, self.emitter_index, self.index);
        Repair::of_json(summary, &self.source().span.file, &pointer, |renderer| renderer[key] = value.into())
    }
}

/// The observations of one renderer, accumulated over all of its players.
#[derive(Clone, Default)]
pub struct RendererStats {
    /// The largest number of particles that it drew at once.
    peak_drawn: usize,
    /// Whether a strip has had a length. It is `None` until that could be told.
    had_length: Option<bool>,
    /// Where the followed particles were last seen, by player and id.
    last_positions: HashMap<(usize, u32), Vec3>,
    /// Whether a mesh has had any scale but 1.
    was_scaled: bool,
    /// The moments at which too many particles were covered by those behind them.
    wrong_coverings: Vec<Covering>,
}

impl RendererStats {
    /// Adds the emitter's live particles in one player. `camera` is the one that the scene places, if it does.
    pub fn observe(
        &mut self,
        renderer: RendererRef<'_>,
        player: &PlayerState,
        particles: &Particles,
        camera: Option<&Camera>,
    ) {
        if !renderer.source().enabled || particles.is_empty() {
            return;
        }
        let drawn =
            blanks(renderer.emitter(), renderer.index, particles).iter().filter(|blank| blank.is_none()).count();
        self.peak_drawn = self.peak_drawn.max(drawn);
        if self.had_length != Some(true) {
            self.had_length = self.has_length(renderer, player, particles).or(self.had_length);
        }
        if renderer.source().kind() == RendererKind::Mesh {
            self.was_scaled |= renderer.read(Semantic::Scale, particles).iter().any(|scale| *scale != Vec3::ONE);
        }
        let covering = wrong_covering(renderer.emitter(), renderer.index, player, particles, camera);
        self.wrong_coverings.extend(covering.filter(|covering| covering.fraction > MAX_WRONGLY_COVERED));
    }

    /// Whether a strip has a length now, if the renderer draws strips and that can be told.
    fn has_length(&mut self, renderer: RendererRef<'_>, player: &PlayerState, particles: &Particles) -> Option<bool> {
        let is_apart = |a: Vec3, b: Vec3| a.distance(b) > MIN_LENGTH;
        let positions = || renderer.read(Semantic::Position, particles);
        match renderer.source().shape {
            Shape::Ribbon { .. } => Some(positions().windows(2).any(|pair| is_apart(pair[0], pair[1]))),
            Shape::Beam { .. } => {
                let mut ends =
                    renderer.read(Semantic::Endpoint, particles).into_iter().zip(particles.field("lifetime"));
                Some(ends.any(|(end, lifetime)| end.length() * lifetime.x > MIN_LENGTH))
            }
            Shape::Trail { .. } => {
                let world_from_emitter = renderer.emitter().world_from_emitter(&player.transform);
                let followed = positions().into_iter().enumerate().take(MAX_FOLLOWED);
                let moves = followed.filter_map(|(rank, position)| {
                    let position = world_from_emitter.transform_point3(position);
                    Some(is_apart(
                        self.last_positions.insert((particles.player, particles.id(rank)), position)?,
                        position,
                    ))
                });
                moves.max()
            }
            _ => None,
        }
    }

    /// `emitter_size` is the longest side of the box around all that the emitter has drawn.
    pub fn findings(&self, renderer: RendererRef<'_>, emitter_size: f32) -> Vec<Finding> {
        if self.peak_drawn == 0 {
            return Vec::new();
        }
        let findings = [self.no_length(renderer), self.unscaled_mesh(renderer)];
        // A texture without alpha is best added, and then needs no order.
        findings
            .into_iter()
            .flatten()
            .chain(texture_without_alpha(renderer).or_else(|| self.unsorted_alpha(renderer, emitter_size)))
            .collect()
    }

    fn no_length(&self, renderer: RendererRef<'_>) -> Option<Finding> {
        let (emitter, kind) = (renderer.emitter(), renderer.source().kind());
        let is_left_behind = emitter.source.space == Space::World && emitter.follows_player() && emitter.is_stream();
        let (cause, hint) = match kind {
            _ if self.had_length != Some(false) => return None,
            // Such a ribbon is made to be drawn out by a player that moves.
            RendererKind::Ribbon if is_left_behind => return None,
            RendererKind::Ribbon => {
                ("it joins the particles, and they are never apart", "spawn several particles, and spread or move them")
            }
            RendererKind::Beam => (
                "it runs along `velocity`, which is zero",
                "set `velocity` to the way to the beam's end, divided by `lifetime`",
            ),
            _ if emitter.source.space == Space::Local => {
                ("its particles never move", "move the particles, or move the player with a motion rig")
            }
            _ => ("its particles never move", "give them a `velocity`, and call `vfx_integrate`"),
        };
        Some(renderer.finding(FindingKind::Invisible, format!("The {kind} has no length, because {cause}."), hint))
    }

    fn unscaled_mesh(&self, renderer: RendererRef<'_>) -> Option<Finding> {
        let (emitter, Shape::Mesh { mesh, .. }) = (renderer.emitter(), &renderer.source().shape) else { return None };
        let (program, renderers) = (&emitter.program, &emitter.source.renderers);
        let scale = renderer.cooked().attribute(Semantic::Scale, renderer.source(), &program.layout);
        let is_set = self.was_scaled
            || scale.title() != "mesh_scale"
            || scale.word_offset.is_some() && program.mentions("mesh_scale");
        let sizes_sprites = program.mentions("sprite_size");
        let has_sprites = renderers.iter().any(|other| other.kind() == RendererKind::Billboard);
        // A mesh from a file may have been modelled at the size that it needs.
        let is_unit_shape = mesh.as_ref().is_some_and(|mesh| mesh.name.starts_with("builtin:"));
        let message = match sizes_sprites && !has_sprites {
            _ if is_set => return None,
            true => {
                "It sets `sprite_size`, which meshes ignore, and never sets `mesh_scale`, so every mesh has size 1."
            }
            false if is_unit_shape && self.peak_drawn > 1 => "It never sets `mesh_scale`, so every mesh has size 1.",
            false => return None,
        };
        let finding =
            renderer.finding(FindingKind::MeshScaleUnset, message.to_owned(), "set `mesh_scale` in `vfx_spawn`");
        Some(finding.with_candidates(scale_from_sprite_size(emitter)))
    }

    fn unsorted_alpha(&self, renderer: RendererRef<'_>, emitter_size: f32) -> Option<Finding> {
        let shown = self.wrong_coverings.iter().filter(|covering| covering.shows_in(emitter_size));
        let message = format!(
            "Far particles cover {:.0}% of the nearer ones, because they are blended by alpha and drawn in the order of their birth.",
            shown.map(|covering| covering.fraction).reduce(f64::max)? * 100.0
        );
        let hint = "draw them from far to near, by setting `sorting` to `view-depth`";
        let finding = renderer.finding(FindingKind::UnsortedAlpha, message, hint);
        Some(finding.with_candidates(renderer.setting(hint, "sorting", "view-depth")))
    }
}

/// Proposes to set `mesh_scale` after each change of `sprite_size`. That stays, because other emitters may draw sprites
/// with the same module.
fn scale_from_sprite_size(emitter: &CookedEmitter) -> Option<Repair> {
    let hooks = [HookCode::of_spawn(&emitter.program), HookCode::of_update(&emitter.program)];
    let mut additions = Vec::new();
    let mut first_statement = None;
    for code in &hooks {
        for statement in code.assignments("sprite_size") {
            let StatementKind::Assignment { target, .. } = statement.kind else { continue };
            let (particle, span) = (code.text(target).split_once(".sprite_size")?.0, &statement.span);
            let line = format!("{particle}.mesh_scale = vec3({particle}.sprite_size.x);");
            additions.push(Replacement::after(span, statement_separator(span) + &line));
            first_statement.get_or_insert(span);
        }
    }
    Repair::of_wgsl("give the meshes the size that the sprites would have", first_statement?, additions)
}

/// Whether a texture's border is nearly black, as that of a glow or a flame which was painted to be added.
fn has_black_border(texture: &Texture) -> bool {
    let (width, height) = (texture.size.x as usize, texture.size.y as usize);
    // A strip's texture is dark only along its two long sides.
    let mut sides = [0.0_f32; 4];
    for (index, texel) in texture.texels().enumerate() {
        let (column, row, light) = (index % width, index / width, texel.xyz().max_element());
        let shares =
            [(row == 0, width), (row + 1 == height, width), (column == 0, height), (column + 1 == width, height)];
        sides
            .iter_mut()
            .zip(shares)
            .filter(|(_, (is_on, _))| *is_on)
            .for_each(|(side, (_, length))| *side += light / length as f32);
    }
    sides.chunks(2).any(|opposite| opposite.iter().all(|light| *light < 0.03))
}

fn texture_without_alpha(renderer: RendererRef<'_>) -> Option<Finding> {
    let CookedRenderer { material, texture, hook, shader, blend, .. } = renderer.cooked();
    let texture = texture.as_ref().filter(|_| *blend == Blend::Alpha && hook.is_none() && shader.is_none())?;
    // These looks take their cover from elsewhere.
    let has_other_alpha =
        material.looks.cuts_holes() || material.looks.six_way.is_some() || renderer.cooked().distorts();
    if !texture.is_opaque() || has_other_alpha {
        return None;
    }
    let (kind, is_glow) = (renderer.source().kind(), has_black_border(texture));
    // An opaque picture is a sound skin for a mesh, or for a sprite that is faded to a disc.
    if !is_glow && (kind == RendererKind::Mesh || material.falloff) {
        return None;
    }
    let name = material.texture.as_ref().map_or("Its texture".to_owned(), |file| format!("`{}`", file.name));
    let shown = if is_glow { "its black background covers what is behind" } else { "its whole rectangle shows" };
    let message = format!("{name} has no alpha, but is blended by alpha, so {shown}.");
    let summary = "use `additive` blending, in which black adds nothing";
    let repair = match (kind, &material.span) {
        (RendererKind::Billboard, _) => renderer.setting(summary, "blend", "additive"),
        (_, Some(span)) if !material.is_builtin() => {
            Repair::of_json(summary, &span.file, &material.pointer, |material| {
                material["blend"] = Value::from("additive")
            })
        }
        _ => None,
    };
    let hint = "save the texture with an alpha channel, or use `additive` blending";
    Some(renderer.finding(FindingKind::TextureWithoutAlpha, message, hint).with_candidates(repair.filter(|_| is_glow)))
}
