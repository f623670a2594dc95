//! The window. It shows a [`crate::live::Status`] and sends commands; it has no logic of its own.

mod actions;
mod bars;
mod desk;
mod dialogs;
mod dock;
mod panels;
mod screen;
mod settings;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;
mod window;

pub use window::run;
