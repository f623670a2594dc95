//! Gives players their meshes. A mesh is part of a cooked renderer, so an effect that draws its player's mesh is cooked
//! once for each mesh that its players have. Those copies share their shaders.

use std::{collections::HashMap, sync::Arc};

use super::{CompiledScene, load_context::LoadContext};
use crate::effect::{
    cook::{CookedEffect, Resolver},
    diagnostic::{Checked, ErrorList, SourceFile},
    source::{Mesh, ModelDetail, Renderer, SpannedName},
};

/// A player's mesh, once it is loaded.
struct PlayerMesh {
    mesh: Arc<Mesh>,
    /// The path of the mesh's file from the project root. A built-in shape and a GUID have none.
    path: Option<String>,
}

fn player_mesh_renderers(effect: &CookedEffect) -> impl Iterator<Item = &Renderer> {
    effect.emitters.iter().flat_map(|emitter| &emitter.source.renderers).filter(|renderer| renderer.draws_player_mesh())
}

impl LoadContext<'_> {
    /// Loads the mesh that the file `from` names.
    fn load_player_mesh(&self, from: &str, name: &SpannedName, detail: ModelDetail) -> Checked<PlayerMesh> {
        let mesh = self.assets(from, Default::default()).mesh(name, detail)?;
        let path = self.folder.usage().target_of(from, &name.name).map(|target| target.path.clone());
        Ok(PlayerMesh { mesh, path })
    }

    /// Returns a load that cooks effects for a player with this mesh.
    fn for_player_with(&self, mesh: &Arc<Mesh>) -> LoadContext<'_> {
        let mut load = self.for_folder(self.folder).with_packs_of(&self.unlisted_packs);
        load.player_mesh = Some(Arc::clone(mesh));
        load
    }

    /// Loads the effect at `path` by itself, for a player with the mesh `name`, which counts from the effect's file.
    pub(super) fn load_effect_with_mesh(&self, path: &str, name: &str) -> Checked<CompiledScene> {
        let name =
            SpannedName { name: name.to_owned(), span: SourceFile::new(self.folder.display(path), "").span(0..0) };
        let player_mesh = self.load_player_mesh(path, &name, ModelDetail::BaseColor)?;
        let mut compiled = self.for_player_with(&player_mesh.mesh).load_entry(path)?;
        for (index, player) in compiled.scene.players.iter_mut().enumerate() {
            player.mesh = Some(name.clone());
            compiled.mesh_paths.extend(player_mesh.path.clone().map(|path| (index, path)));
        }
        Ok(compiled)
    }

    /// Replaces the effects of the scene at `path` with ones that draw the meshes of their players. `cook` cooks the
    /// effect at a path in the load that it is given.
    pub(super) fn with_player_meshes(
        &self,
        mut compiled: CompiledScene,
        path: &str,
        cook: impl Fn(&LoadContext<'_>, &str) -> Checked<Arc<CookedEffect>>,
    ) -> Checked<CompiledScene> {
        let effects = std::mem::take(&mut compiled.effects);
        let effect_paths = std::mem::take(&mut compiled.effect_paths);
        let player_effects = std::mem::take(&mut compiled.player_effects);
        let mut mistakes = ErrorList::default();
        let renderers = effects.iter().flat_map(|effect| player_mesh_renderers(effect));
        let detail = renderers.map(Renderer::mesh_detail).max().unwrap_or(ModelDetail::Shape);
        let mut meshes = HashMap::new();
        let mut cooked_indices = HashMap::new();
        for (index, (player, effect)) in compiled.scene.players.iter().zip(player_effects).enumerate() {
            let loaded = player.mesh.as_ref().and_then(|name| {
                let load = || mistakes.ok_or_record(self.load_player_mesh(path, name, detail));
                Some((&name.name, meshes.entry(&name.name).or_insert_with(load).as_ref()?))
            });
            compiled.mesh_paths.extend(loaded.and_then(|(_, loaded)| Some((index, loaded.path.clone()?))));
            let drawn = loaded.filter(|_| player_mesh_renderers(&effects[effect]).next().is_some());
            let cooked_index = cooked_indices.entry((effect, drawn.map(|(name, _)| name))).or_insert_with(|| {
                let cooked = drawn.map(|(_, loaded)| cook(&self.for_player_with(&loaded.mesh), &effect_paths[effect]));
                let cooked = cooked.and_then(|cooked| mistakes.ok_or_record(cooked));
                compiled.effects.push(cooked.unwrap_or_else(|| Arc::clone(&effects[effect])));
                compiled.effect_paths.push(effect_paths[effect].clone());
                compiled.effects.len() - 1
            });
            compiled.player_effects.push(*cooked_index);
        }
        mistakes.finish(Some(compiled))
    }
}
