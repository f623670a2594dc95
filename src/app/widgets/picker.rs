//! A drop-down list that can be searched, for choices as many as the bones of a character.

use egui::{ComboBox, Key, PopupCloseBehavior, ScrollArea, TextEdit, Ui, WidgetInfo};

/// A list gets a search field once it has this many names.
const SEARCH_THRESHOLD: usize = 9;
const ROW_HEIGHT: f32 = 20.0;
const MAX_LIST_HEIGHT: f32 = 300.0;

/// Draws a drop-down of `names`, headed by `nothing`, which is the label for choosing none of them. Returns the choice
/// if one was made. `names` is read only while the list is open.
pub fn picker_ui<'a>(
    ui: &mut Ui,
    label: &str,
    current: Option<&str>,
    nothing: &str,
    names: impl Iterator<Item = &'a str>,
) -> Option<Option<String>> {
    let shown_text = current.unwrap_or(nothing);
    let shown = ComboBox::from_id_salt(label)
        .selected_text(shown_text)
        .width(ui.available_width())
        .height(f32::INFINITY)
        .truncate()
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .show_ui(ui, |ui| search_list_ui(ui, current, Some(nothing), names));
    shown.response.widget_info(|| WidgetInfo {
        current_text_value: Some(shown_text.to_owned()),
        ..WidgetInfo::labeled(egui::Role::ComboBox, true, label)
    });
    shown.inner.flatten()
}

/// Draws the contents of a picker's popup, and closes it once a choice is made. Enter chooses the first match.
pub fn search_list_ui<'a>(
    ui: &mut Ui,
    current: Option<&str>,
    nothing: Option<&str>,
    names: impl Iterator<Item = &'a str>,
) -> Option<Option<String>> {
    let mut rows: Vec<_> = nothing.map(|_| None).into_iter().chain(names.map(Some)).collect();
    let id = ui.scope_id().with("search");
    let mut search: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let mut chosen = None;
    let full_height = (rows.len() as f32 * ROW_HEIGHT).min(MAX_LIST_HEIGHT);
    if rows.len() >= SEARCH_THRESHOLD {
        let field = ui.add(TextEdit::singleline(&mut search).hint_text("Search").desired_width(ui.available_width()));
        field.widget_info(|| WidgetInfo::labeled(egui::Role::TextInput, true, "Search"));
        field.request_focus();
        let lowercase = search.to_lowercase();
        let matches = |name: &str| lowercase.split_whitespace().all(|word| name.to_lowercase().contains(word));
        rows.retain(|row| search.is_empty() || row.is_some_and(matches));
        chosen =
            rows.first().copied().filter(|_| !search.is_empty() && ui.input(|input| input.key_pressed(Key::Enter)));
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    ui.spacing_mut().button_padding.y = 0.0;
    // The list keeps its height while it is filtered, so that the search field stays where it is.
    let list =
        ScrollArea::vertical().max_height(full_height).min_scrolled_height(full_height).auto_shrink([true, false]);
    list.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
        for &row in &rows[shown] {
            if ui.selectable_label(row == current, row.or(nothing).unwrap_or_default()).clicked() {
                chosen = Some(row);
            }
        }
    });
    if chosen.is_some() {
        search.clear();
        ui.close();
    }
    ui.data_mut(|data| data.insert_temp(id, search));
    chosen.map(|name| name.map(str::to_owned))
}
