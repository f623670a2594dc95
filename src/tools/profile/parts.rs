//! Names the parts of a scene that a profile measures. All players of one effect count together.

use std::sync::Arc;

use crate::{
    effect::{cook::CookedEmitter, source::Shape},
    project::CompiledScene,
    session::{Session, Visibility},
};

/// One renderer of one emitter. Emitters are numbered through all effects, in the order of the simulation's pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RendererId {
    pub emitter: usize,
    pub renderer: usize,
}

/// Something that has a cost of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Scene,
    Emitter(usize),
    Renderer(RendererId),
}

/// One emitter of one effect.
pub struct EmitterPart {
    pub effect: usize,
    /// The emitter's index in its effect.
    pub index: usize,
    /// The renderers that are enabled, and that the user has not hidden in every player.
    pub renderers: Vec<RendererId>,
}

/// The emitters and renderers of one scene.
pub struct Parts {
    pub scene: Arc<CompiledScene>,
    pub emitters: Vec<EmitterPart>,
    /// For each effect, the players that play it.
    pub players: Vec<Vec<usize>>,
    /// For each effect, the number of its first emitter.
    first_emitters: Vec<usize>,
    visibility: Visibility,
}

impl Parts {
    pub fn of(session: &Session) -> Self {
        let scene = Arc::clone(session.compiled_scene());
        let visibility = session.visibility();
        let mut players = vec![Vec::new(); scene.effects.len()];
        scene.player_effects.iter().enumerate().for_each(|(player, effect)| players[*effect].push(player));
        let mut emitters = Vec::new();
        let mut first_emitters = Vec::new();
        for (effect, cooked) in scene.effects.iter().enumerate() {
            first_emitters.push(emitters.len());
            for (index, CookedEmitter { source, .. }) in cooked.emitters.iter().enumerate() {
                let is_drawn = |renderer: &usize| {
                    source.renderers[*renderer].enabled
                        && players[effect].iter().any(|player| visibility.shows(*player, &source.id, *renderer))
                };
                let drawn = (0..source.renderers.len()).filter(is_drawn);
                let renderers = drawn.map(|renderer| RendererId { emitter: emitters.len(), renderer }).collect();
                emitters.push(EmitterPart { effect, index, renderers });
            }
        }
        Self { scene, emitters, players, first_emitters, visibility }
    }

    pub fn cooked(&self, emitter: usize) -> &CookedEmitter {
        let EmitterPart { effect, index, .. } = self.emitters[emitter];
        &self.scene.effects[effect].emitters[index]
    }

    /// Returns the number of a player's emitter, given that emitter's index in the player's effect.
    pub fn emitter_of(&self, player: usize, index: usize) -> usize {
        self.first_emitters[self.scene.player_effects[player]] + index
    }

    /// Whether the user has left a renderer of one player in the picture.
    pub fn shows(&self, player: usize, id: RendererId) -> bool {
        self.visibility.shows(player, &self.cooked(id.emitter).source.id, id.renderer)
    }

    /// The triangles that a renderer draws for each particle.
    pub fn triangles(&self, id: RendererId) -> u32 {
        let emitter = self.cooked(id.emitter);
        let (renderer, cooked) = (&emitter.source.renderers[id.renderer], &emitter.renderers[id.renderer]);
        match renderer.shape {
            Shape::Mesh { .. } => cooked.mesh_range.len() as u32 / 3,
            _ => 2 * cooked.quads_per_particle(renderer),
        }
    }

    /// Returns the renderers that draw a part, in ascending order.
    pub fn renderers_of(&self, part: Part) -> Vec<RendererId> {
        match part {
            Part::Scene => self.emitters.iter().flat_map(|emitter| &emitter.renderers).copied().collect(),
            Part::Emitter(emitter) => self.emitters[emitter].renderers.clone(),
            Part::Renderer(id) => vec![id],
        }
    }
}
