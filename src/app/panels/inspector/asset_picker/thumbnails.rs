//! Keeps the thumbnails of images and meshes, and makes the missing ones on a background thread.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::SystemTime};

use egui::{Context, Id, TextureHandle, TextureOptions, mutex::Mutex};

use super::{
    AssetKind,
    pictures::{image_picture, mesh_picture},
};
use crate::{
    effect::{
        diagnostic::{Result, catch_panic},
        source::builtin,
    },
    project::{Folder, paths::resolve_relative},
};

/// Once there are this many thumbnails, all are dropped, and those in view are made again.
const MAX_THUMBNAILS: usize = 1024;

/// Identifies one version of an image or a mesh.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ThumbnailKey {
    kind: AssetKind,
    /// The path of the file, or the name of a built-in.
    path: PathBuf,
    modified: Option<SystemTime>,
}

#[derive(Default)]
struct Thumbnails {
    finished: HashMap<ThumbnailKey, Result<TextureHandle>>,
    /// Only one file is decoded at a time, because a large one takes much memory. The others are asked for again in
    /// each frame for as long as they are in view, so they need no queue.
    is_busy: bool,
}

/// Returns the thumbnail of what `name` refers to in the file `from`, or `None` while it is being made.
pub fn thumbnail(
    context: &Context,
    folder: &Folder,
    from: &str,
    kind: AssetKind,
    name: &str,
) -> Option<Result<TextureHandle>> {
    let is_builtin = name.starts_with(builtin::PREFIX);
    let path = PathBuf::from(if is_builtin { name.to_owned() } else { folder.display(&resolve_relative(from, name)) });
    let key = ThumbnailKey { kind, modified: path.metadata().and_then(|file| file.modified()).ok(), path };
    let shared = context.data_mut(|data| data.get_temp_mut_or_default::<Arc<Mutex<Thumbnails>>>(Id::NULL).clone());
    let mut thumbnails = shared.lock();
    if thumbnails.is_busy || thumbnails.finished.contains_key(&key) {
        return thumbnails.finished.get(&key).cloned();
    }
    thumbnails.is_busy = true;
    thumbnails.finished.retain(|other, _| other.kind != key.kind || other.path != key.path);
    if thumbnails.finished.len() >= MAX_THUMBNAILS {
        thumbnails.finished.clear();
    }
    let (shared, context, folder) = (Arc::clone(&shared), context.clone(), folder.fresh_view().with_disk_cache(None));
    let (from, name) = (from.to_owned(), name.to_owned());
    std::thread::spawn(move || {
        let draw = || match kind {
            AssetKind::Image | AssetKind::Panorama => {
                let sheet = builtin::image(&name).and_then(|image| image.sheet);
                folder.load_image(&from, &name).map(|texture| image_picture(&texture, sheet))
            }
            AssetKind::Mesh | AssetKind::Model => folder.load_mesh(&from, &name).map(|mesh| mesh_picture(&mesh)),
        };
        let picture = catch_panic("drawing a thumbnail", draw).flatten();
        let texture = picture.map(|picture| context.load_texture(name, picture, TextureOptions::LINEAR));
        let mut thumbnails = shared.lock();
        thumbnails.finished.insert(key, texture);
        thumbnails.is_busy = false;
        drop(thumbnails);
        context.request_repaint();
    });
    None
}
