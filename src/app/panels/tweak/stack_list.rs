//! Draws one hook of a module as a list of cards, which are dragged to reorder them.

use std::{collections::HashMap, sync::Arc};

use egui::{Id, Rangef, Stroke, Ui, vec2};

use crate::{
    app::{
        panels::{PanelContext, Request, Selection},
        theme,
    },
    edit::{
        Change, Knob, StackChange,
        stack::{Catalog, HookKind, Stack, StackEdit},
    },
    effect::cook::CookedEffect,
};

/// A dragged card scrolls the list while it is nearer than this to an end of the panel, in points.
const SCROLL_MARGIN: f32 = 30.0;

/// What the cards of one emitter's stack are drawn from.
pub struct StackView<'a> {
    pub stack: &'a Stack,
    pub catalog: &'a Arc<Catalog>,
    /// The module's file, which the built-in module lacks.
    pub path: Option<&'a str>,
    pub knobs: &'a [Knob],
    pub effect: &'a CookedEffect,
    pub emitter: usize,
}

/// Identifies an entry of the stack.
#[derive(Clone, Copy)]
pub struct Place {
    pub hook: HookKind,
    pub entry: usize,
}

/// Asks the editor for a change to an emitter of the selected player.
pub fn request_change(cx: &mut PanelContext<'_>, emitter: usize, change: Change) {
    cx.requests.push(Request::Change { selection: Selection::of_emitter(cx.selection.player, emitter), change });
}

impl StackView<'_> {
    pub fn request_edit(&self, cx: &mut PanelContext<'_>, hook: HookKind, edit: StackEdit) {
        request_change(
            cx,
            self.emitter,
            Change::EditStack(StackChange { catalog: Arc::clone(self.catalog), hook, edit }),
        );
    }

    /// Draws a hook's cards. A new card of the function `added` is scrolled into view, which clears `added`.
    pub fn cards_ui(&self, ui: &mut Ui, cx: &mut PanelContext<'_>, hook: HookKind, added: &mut Option<String>) {
        let entries = self.stack.entries(hook);
        let (mut rows, mut dragged) = (Vec::new(), None);
        // A card is known by its function and by how many of that stand above it, so it keeps its state when it moves.
        let mut counts = HashMap::new();
        let heights: HashMap<Id, f32> = ui.data(|data| data.get_temp(ui.scope_id())).unwrap_or_default();
        let mut new_heights = HashMap::new();
        for (index, entry) in entries.iter().enumerate() {
            let function = entry.block().map_or("", |block| &block.function);
            let id =
                ui.scope_id().with((function, *counts.entry(function).and_modify(|count| *count += 1).or_insert(0)));
            let top = ui.cursor().top();
            let height = heights.get(&id).copied();
            let is_held = ui.ctx().dragged_id() == Some(id.with("header"));
            // A card that is out of view only takes its room, so that a long list costs no more than a short one.
            match height
                .filter(|height| !is_held && !ui.clip_rect().y_range().intersects(Rangef::new(top, top + height)))
            {
                Some(height) => {
                    ui.allocate_space(vec2(ui.available_width(), height));
                    new_heights.insert(id, height);
                }
                None => {
                    let card = self.card_ui(ui, cx, Place { hook, entry: index }, id);
                    new_heights.insert(id, card.rect.height());
                    if height.is_none() && added.take_if(|added| added == function).is_some() {
                        ui.scroll_to_rect(card.rect, None);
                    }
                    dragged = dragged.or(card.drag.map(|drag| (index, drag)));
                }
            }
            rows.push(Rangef::new(top, ui.cursor().top()));
        }
        ui.data_mut(|data| data.insert_temp(ui.scope_id(), new_heights));
        if let Some((entry, drag)) = dragged {
            let before = rows.iter().take_while(|row| row.center() < drag.y).count();
            let y = rows.get(before).map_or(ui.cursor().top(), |row| row.min) - 1.5;
            ui.painter().hline(ui.max_rect().x_range(), y, Stroke::new(2.0, theme::EMBER));
            let beyond = drag.y - ui.clip_rect().y_range().shrink(SCROLL_MARGIN).clamp(drag.y);
            ui.scroll_with_delta(vec2(0.0, -0.3 * beyond));
            if drag.is_released {
                self.request_edit(cx, hook, StackEdit::Move { entry, before });
            }
        }
    }
}
