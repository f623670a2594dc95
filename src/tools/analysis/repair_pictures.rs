//! Renders one moment of an effect before and after a repair.

use std::sync::Arc;

use glam::UVec2;
use image::RgbImage;

use super::repair_check::CheckedRepair;
use crate::{
    effect::diagnostic::Result,
    engine::runtime::TickRate,
    session::{RateFollower, Session},
};

const PICTURE_SIZE: UVec2 = UVec2::new(640, 360);

/// One moment, without a repair and with it.
pub struct RepairPictures {
    pub before: RgbImage,
    pub after: RgbImage,
}

/// Draws `session`, which stands before its first tick, at `tick`, and again with the repair. With `other_rate`, both
/// pictures show the same time at that tick rate.
pub fn repair_pictures(
    mut session: Session,
    repair: &CheckedRepair,
    tick: u32,
    other_rate: Option<TickRate>,
) -> Result<RepairPictures> {
    let draw = |session: &mut Session| {
        session.seek(tick)?;
        let Some(rate) = other_rate else { return session.draw(PICTURE_SIZE)?.read() };
        let mut follower = RateFollower::new(session, rate)?;
        while !follower.catch_up(session)? {}
        follower.session.draw(PICTURE_SIZE)?.read()
    };
    let before = draw(&mut session)?;
    session.seek(0)?;
    let repaired = Arc::unwrap_or_clone(Arc::clone(repair.snapshot.runtime.compiled_scene()));
    let prepared = session.timeline().context().prepare_to_draw(repaired)?;
    session.reload(prepared)?;
    session.seek(0)?;
    Ok(RepairPictures { before, after: draw(&mut session)? })
}
