//! The window. It shows a [`crate::live::Status`] and sends commands; what an edit does is up to [`crate::edit`].

mod acting;
mod actions;
mod asking;
mod bars;
mod desk;
mod dialogs;
mod dock;
mod editing;
mod panels;
mod prompts;
mod screen;
mod settings;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;
mod window;

pub use window::run;
