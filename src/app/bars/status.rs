//! The status bar below the panels.

use crate::app::{
    panels::PanelContext,
    theme,
    widgets::{self, pluralized},
};
use egui::{RichText, Ui};
use egui_material_icons::icons::*;

pub fn status_ui(ui: &mut Ui, cx: &PanelContext<'_>, adapter: &wgpu::AdapterInfo) {
    let small = |text: String, color| RichText::new(text).size(11.5).color(color);
    let right = |ui: &mut Ui| {
        let Some(playback) = &cx.status.playback else { return };
        let alive: u64 = playback.counters.iter().flatten().map(|counters| u64::from(counters.alive)).sum();
        let [pools, checkpoints] =
            [playback.pool_bytes, cx.status.timeline.checkpoint_bytes].map(|bytes| bytes as f64 / f64::from(1 << 20));
        ui.label(small(
            format!(
                "{}   ·   {pools:.1} MiB in pools   ·   {checkpoints:.1} MiB in checkpoints",
                pluralized(alive as usize, "particle")
            ),
            theme::DIM,
        ));
    };
    widgets::row(ui, right, |ui| {
        let (text, color) = match adapter.device_type {
            wgpu::DeviceType::Cpu => {
                (format!("No GPU: running slowly on the software driver {}", adapter.name), theme::WARNING)
            }
            _ => (format!("{}   ·   {}", adapter.name, crate::device::backend_name(adapter.backend)), theme::DIM),
        };
        ui.label(widgets::icon(ICON_MEMORY, color).size(13.0));
        ui.label(small(text, color));
    });
}
