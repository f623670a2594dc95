//! Draws the settings of an emitter's sprites that are changed most. The Inspector has all the others.

use egui::{Button, ComboBox, Ui, vec2};
use egui_material_icons::icons::ICON_ARROW_DROP_DOWN;
use serde_json::{Value, json};

use super::{
    sliders::{NumberStyle, label_with_unit},
    stack_list::request_change,
};
use crate::{
    app::{
        panels::{
            PanelContext, Request,
            inspector::{AssetKind, AssetPicker},
        },
        theme,
        widgets::{self, labelled},
    },
    edit::{Address, Change, json},
    effect::{
        cook::CookedEmitter,
        source::{RendererKind, builtin},
    },
    project::paths::{MATERIAL, file_name},
};

/// What the picker of sprites calls having no texture.
const SOFT_DISC: &str = "Soft disc";
/// The distance over which a sprite that is made soft fades in front of a surface.
const FADE_DISTANCE: f64 = 0.15;
/// Stands for the material's `decal` key among the values of its `facing` key.
const DECAL: &str = "decal";
/// Each facing with its label and its help.
const FACINGS: [(&str, &str, &str); 5] = [
    ("camera", "Camera", "Always shows its face, as smoke and glows do."),
    ("velocity", "Along its velocity", "Points its top the way that it flies."),
    ("axis", "Upright", "Stays upright and turns towards the camera, as flames and beams of light do."),
    ("fixed", "Fixed", "Stands as an Orientation block turns it."),
    (DECAL, "On the ground", "Is projected down as a decal, as a scorch mark or a magic circle is."),
];

/// Draws the first billboard of the emitter at `index`, unless it has none or is in a pack.
pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, emitter: &CookedEmitter, index: usize) {
    let billboard = emitter.source.renderers.iter().position(|renderer| renderer.kind() == RendererKind::Billboard);
    let Some((effect, number)) = cx.effect().filter(|effect| effect.pointer.is_empty()).zip(billboard) else { return };
    let cooked = &emitter.renderers[number].material;
    let address = effect.below(format_args!("emitters/{index}/renderers/{number}"));
    let Some(renderer) = cx.documents.value(&address).filter(|_| cooked.pack_values.is_none()) else { return };
    let file = cooked.span.as_ref().and_then(|span| cx.documents.path_of(&span.file.name));
    let name = renderer["material"].as_str().filter(|name| !name.starts_with(builtin::PREFIX));
    let file = file.map(|path| Address { path, pointer: cooked.pointer.clone() }).or_else(|| {
        // A material that has just got its file has not been cooked yet, and a drag must go on meanwhile.
        Some(Address::of_file(&cx.documents.folder().find(&effect.path, name?, MATERIAL).ok()??))
    });
    let material = file.as_ref().and_then(|file| cx.documents.value(file)).filter(Value::is_object);
    let material = material.unwrap_or_else(|| json!({ "materialVersion": 1, "falloff": cooked.falloff }));

    ui.add_space(6.0);
    widgets::section(ui, "Look");
    let (mut new_renderer, mut new_material) = (renderer.clone(), material.clone());
    sprite_ui(ui, cx, &file.as_ref().unwrap_or(&effect).path, &mut new_material);
    facing_ui(ui, &mut new_material);
    blend_ui(ui, &mut new_renderer, &mut new_material);
    amounts_ui(ui, &mut new_material);

    if new_renderer != renderer {
        cx.modify("Change the look", &address, |renderer| *renderer = new_renderer);
    }
    match file {
        _ if new_material == material => {}
        Some(file) if name.is_some() => cx.modify("Change the look", &file, |material| *material = new_material),
        _ => request_change(cx, index, Change::NewMaterial { renderer: number, material: new_material }),
    }
}

/// Sets a key of an object, or removes it.
fn set(object: &mut Value, key: &str, value: Option<Value>) {
    match value {
        Some(value) => object[key] = value,
        None => _ = object.as_object_mut().map(|keys| keys.shift_remove(key)),
    }
}

/// `path` is the file from which the texture's path counts.
fn sprite_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, path: &str, material: &mut Value) {
    let folder = cx.documents.folder();
    let picker = AssetPicker { folder: &folder, path, browse: Default::default() };
    let current = material["texture"].as_str().unwrap_or(SOFT_DISC);
    let (chosen, _) = labelled(ui, "Sprite", |ui| {
        let thumbnail = picker.button_ui(ui, "Choose the sprite", AssetKind::Image, current, Some(SOFT_DISC));
        let name = file_name(current.trim_start_matches(builtin::PREFIX));
        let drop_down = Button::new(name).right_text(widgets::icon(ICON_ARROW_DROP_DOWN, theme::TEXT)).truncate();
        let button = thumbnail | ui.add(drop_down.min_size(vec2(ui.available_width(), 0.0)));
        picker.popup_ui(ui, &button, AssetKind::Image, current, Some(SOFT_DISC))
    });
    cx.requests.extend(picker.browse.take().map(Request::Browse));
    if let Some(name) = chosen {
        // Without the key, only a sprite that has no texture fades to a disc.
        set(material, "falloff", None);
        set(material, "texture", (name != SOFT_DISC).then(|| name.into()));
    }
}

fn facing_ui(ui: &mut Ui, material: &mut Value) {
    let current = if material["decal"] == true { DECAL } else { material["facing"].as_str().unwrap_or("camera") };
    let current = FACINGS.iter().position(|(facing, ..)| *facing == current).unwrap_or(0);
    let mut chosen = current;
    labelled(ui, "Facing", |ui| {
        let combo = ComboBox::from_id_salt("facing").selected_text(FACINGS[current].1).width(ui.available_width());
        let shown = combo.show_ui(ui, |ui| {
            for (index, (_, label, help)) in FACINGS.into_iter().enumerate() {
                ui.selectable_value(&mut chosen, index, label).on_hover_text(help);
            }
        });
        shown.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "Choose the facing"));
    });
    if chosen != current {
        let facing = FACINGS[chosen].0;
        set(material, "decal", (facing == DECAL).then_some(true.into()));
        set(material, "facing", (![DECAL, "camera"].contains(&facing)).then(|| facing.into()));
    }
}

fn blend_ui(ui: &mut Ui, renderer: &mut Value, material: &mut Value) {
    labelled(ui, "Blend", |ui| {
        let current = renderer["blend"].as_str().unwrap_or("alpha").to_owned();
        let choices = [
            ("additive", "Additive", "Adds light, as fire and sparks do."),
            ("alpha", "Alpha", "Covers what is behind it, as smoke does."),
        ];
        for (blend, label, help) in choices {
            if ui.selectable_label(current == blend, label).on_hover_text(help).clicked() && current != blend {
                renderer["blend"] = blend.into();
                // Sprites that cover each other must be drawn from far to near, and those that add up need not be.
                match (blend, renderer["sorting"].as_str()) {
                    ("alpha", None | Some("none")) => set(renderer, "sorting", Some("view-depth".into())),
                    ("additive", Some("view-depth")) => set(renderer, "sorting", None),
                    _ => {}
                }
            }
        }
    });
    labelled(ui, "", |ui| {
        let mut is_lit = material["lit"] == true;
        if ui.checkbox(&mut is_lit, "Lit").on_hover_text("The sun, the sky and lamps fall on it.").changed() {
            set(material, "lit", is_lit.then_some(true.into()));
        }
        let mut is_soft = renderer["softParticle"].is_object();
        if ui.checkbox(&mut is_soft, "Soft").on_hover_text("It fades where it would cut into a surface.").changed() {
            set(renderer, "softParticle", is_soft.then(|| json!({ "fadeDistance": FADE_DISTANCE })));
        }
    });
}

fn amounts_ui(ui: &mut Ui, material: &mut Value) {
    let mut amount_ui = |label, unit, help: &str, max: f64, before: f64| {
        let style = NumberStyle { label, range: Some([0.0, max]), favours_small: true, ..NumberStyle::default() };
        let mut value = before;
        let row = |ui: &mut Ui| labelled(ui, label_with_unit(label, unit), |ui| style.slider_ui(ui, &mut value));
        ui.push_id(label, row).inner.1.on_hover_text(help);
        (value != before).then(|| (value > 0.0).then(|| json::number(value)))
    };
    let help = "Draws each sprite as a streak of this much of its flight.";
    if let Some(stretch) = amount_ui("Stretch", "s", help, 0.2, material["stretch"].as_f64().unwrap_or(0.0)) {
        set(material, "stretch", stretch);
    }
    let before =
        if material["light"].is_object() { material["light"]["intensity"].as_f64().unwrap_or(1.0) } else { 0.0 };
    match amount_ui("Light", "", "How strongly the particles light the stage.", 2.0, before) {
        Some(Some(intensity)) if material["light"].is_object() => material["light"]["intensity"] = intensity,
        Some(intensity) => set(material, "light", intensity.map(|intensity| json!({ "intensity": intensity }))),
        None => {}
    }
}
