//! Names each panel that can be docked. Settings files store these names.

use egui_material_icons::{MaterialIcon, icons::*};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
pub enum Pane {
    Viewport,
    Outliner,
    Library,
    Counters,
    Parameters,
    Culling,
    Snapshot,
    Problems,
    Timeline,
    Compare,
    Repro,
    Game,
    Lab,
    Particles,
    Events,
    Tweak,
    Inspector,
    Code,
    Export,
    Cost,
    Bake,
}

impl Pane {
    pub fn icon(self) -> MaterialIcon {
        match self {
            Self::Viewport => ICON_VIEW_IN_AR,
            Self::Outliner => ICON_ACCOUNT_TREE,
            Self::Library => ICON_AUTO_AWESOME,
            Self::Counters => ICON_MONITORING,
            Self::Parameters => ICON_INPUT,
            Self::Culling => ICON_VIDEOCAM,
            Self::Snapshot => ICON_DATA_OBJECT,
            Self::Problems => ICON_REPORT,
            Self::Timeline => ICON_VIEW_TIMELINE,
            Self::Compare => ICON_COMPARE,
            Self::Repro => ICON_BUG_REPORT,
            Self::Game => ICON_SPORTS_ESPORTS,
            Self::Lab => ICON_SCIENCE,
            Self::Particles => ICON_TABLE_ROWS,
            Self::Events => ICON_OUTBOX,
            Self::Tweak => ICON_TUNE,
            Self::Inspector => ICON_LIST_ALT,
            Self::Code => ICON_CODE,
            Self::Export => ICON_MOVIE,
            Self::Cost => ICON_SPEED,
            Self::Bake => ICON_GRID_VIEW,
        }
    }
}
