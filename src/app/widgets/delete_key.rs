//! Lets a widget take the Delete key, which otherwise deletes what is selected in the outliner.

use egui::{Context, Id, Key, Modifiers, Ui};

fn claim_id() -> Id {
    Id::unique("claim on the Delete key")
}

/// Claims the Delete key for the next frame, and returns whether it has been pressed in this one.
pub fn take_delete_key(ui: &Ui) -> bool {
    let pass = ui.ctx().cumulative_pass_nr();
    ui.data_mut(|data| data.insert_temp(claim_id(), pass));
    !ui.ctx().text_edit_focused() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Delete))
}

pub fn is_delete_key_taken(context: &Context) -> bool {
    context.data(|data| data.get_temp::<u64>(claim_id())).is_some_and(|pass| pass + 1 >= context.cumulative_pass_nr())
}
