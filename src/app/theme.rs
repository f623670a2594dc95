//! Colours, type and spacing. The greys are quiet and cool, so that the effect is the brightest thing in view.

use egui::{Color32, CornerRadius, FontFamily, FontId, Stroke, TextStyle, Theme, vec2};

use crate::effect::diagnostic::Severity;

pub const GUTTER: Color32 = Color32::from_rgb(0x0c, 0x0d, 0x10);
pub const BAR: Color32 = Color32::from_rgb(0x12, 0x14, 0x18);
pub const PANEL: Color32 = Color32::from_rgb(0x19, 0x1b, 0x21);
pub const RAISED: Color32 = Color32::from_rgb(0x25, 0x28, 0x30);
pub const HOVERED: Color32 = Color32::from_rgb(0x32, 0x36, 0x41);
pub const TEXT: Color32 = Color32::from_rgb(0xdc, 0xdf, 0xe6);
pub const DIM: Color32 = Color32::from_rgb(0x96, 0x9c, 0xab);
pub const FAINT: Color32 = Color32::from_rgb(0x5d, 0x63, 0x72);
pub const EMBER: Color32 = Color32::from_rgb(0xff, 0x8f, 0x45);
pub const SELECTED: Color32 = Color32::from_rgb(0x45, 0x2e, 0x21);
pub const GOOD: Color32 = Color32::from_rgb(0x6c, 0xd0, 0x95);
pub const WARNING: Color32 = Color32::from_rgb(0xf5, 0xc2, 0x4e);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x6b, 0x6f);
pub const COOL: Color32 = Color32::from_rgb(0x6c, 0xb6, 0xff);
/// The translucent background of toolbars and banners that float over the picture.
pub const GLASS: Color32 = Color32::from_rgba_premultiplied(0x0e, 0x0f, 0x13, 0xd0);

/// The size of ordinary text, in points.
pub const BODY_SIZE: f32 = 13.5;

/// The colour of an emitter, wherever it is shown.
pub fn emitter_color(index: usize) -> Color32 {
    const HUES: [[u8; 3]; 7] = [
        [0xff, 0x9d, 0x5c],
        [0x6c, 0xb6, 0xff],
        [0x74, 0xd6, 0xa0],
        [0xc6, 0x97, 0xf7],
        [0xf2, 0xd4, 0x6b],
        [0x5f, 0xd4, 0xd9],
        [0xf5, 0x8c, 0xb8],
    ];
    let [red, green, blue] = HUES[index % HUES.len()];
    Color32::from_rgb(red, green, blue)
}

/// Maps 0 to a cold colour and 1 to a hot one. It must match `ramp.wgsl`.
pub fn ramp(share: f32) -> Color32 {
    let stops = [[33, 41, 128], [33, 140, 204], [89, 204, 128], [250, 199, 64], [255, 77, 56]]
        .map(|[r, g, b]| Color32::from_rgb(r, g, b));
    let position = share.clamp(0.0, 1.0) * 4.0;
    let below = (position as usize).min(3);
    stops[below].lerp_to_gamma(stops[below + 1], position - below as f32)
}

pub fn severity_color(severity: Severity) -> Color32 {
    match severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
        Severity::Note => COOL,
    }
}

pub fn install(context: &egui::Context) {
    egui_material_icons::initialize(context);
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        let sizes = [
            (TextStyle::Small, 11.0),
            (TextStyle::Body, BODY_SIZE),
            (TextStyle::Button, BODY_SIZE),
            (TextStyle::Heading, 17.0),
        ];
        style.text_styles.extend(sizes.map(|(name, size)| (name, FontId::new(size, FontFamily::Proportional))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        style.spacing.slider_rail_height = 4.0;
        // A scroll bar floats over its panel, and would otherwise run through the figures at the right edge.
        style.spacing.scroll.floating_allocated_width = 6.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = BAR;
        visuals.faint_bg_color = RAISED;
        visuals.warn_fg_color = WARNING;
        visuals.error_fg_color = ERROR;
        visuals.hyperlink_color = COOL;
        visuals.weak_text_color = Some(DIM);
        visuals.selection.bg_fill = SELECTED;
        visuals.selection.stroke = Stroke::new(1.0, EMBER);
        visuals.window_stroke = Stroke::new(1.0, HOVERED);
        visuals.menu_corner_radius = CornerRadius::same(8);
        visuals.slider_trailing_fill = true;
        visuals.indent_has_left_vline = false;
        let widgets = &mut visuals.widgets;
        let states = [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, RAISED, TEXT),
            (&mut widgets.hovered, HOVERED, Color32::WHITE),
            (&mut widgets.active, HOVERED, Color32::WHITE),
            (&mut widgets.open, HOVERED, TEXT),
        ];
        for (state, fill, text) in states {
            state.bg_fill = fill;
            state.weak_bg_fill = fill;
            state.fg_stroke.color = text;
            state.bg_stroke = Stroke::NONE;
            state.corner_radius = CornerRadius::same(5);
            state.expansion = 0.0;
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, RAISED);
    });
}
