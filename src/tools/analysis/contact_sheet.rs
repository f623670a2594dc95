//! Renders one tick of an effect under several seeds, to show how much the effect varies.

use glam::UVec2;
use image::RgbImage;

use crate::{effect::diagnostic::Result, session::Session};

const SEED_COUNT: u32 = 12;
const THUMBNAIL_SIZE: UVec2 = UVec2::new(300, 200);

/// Renders `tick` under a dozen consecutive seeds, and returns each seed with its thumbnail. `should_continue` is
/// called before each seed, and can cancel the rest.
pub fn contact_sheet(
    session: &mut Session,
    (first_seed, tick): (u32, u32),
    mut should_continue: impl FnMut() -> bool,
) -> Result<Vec<(u32, RgbImage)>> {
    let seeds = (0..SEED_COUNT).map(|offset| first_seed.wrapping_add(offset)).take_while(|_| should_continue());
    seeds
        .map(|seed| {
            session.seek(0)?;
            session.timeline_mut().set_seeds(seed);
            session.seek(tick)?;
            Ok((seed, session.draw(THUMBNAIL_SIZE)?.read()?))
        })
        .collect()
}
