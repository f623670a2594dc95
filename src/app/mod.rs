//! The editor's window. It draws a [`crate::live::Status`] and sends commands, and leaves text edits to
//! [`crate::edit`].

mod actions;

mod bars;
mod benchmark;
mod dialogs;
mod dock;
mod editing;
mod editor;
mod fitting;
mod panels;
mod prompts;
mod screen;
mod settings;
mod system;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;
mod window;

pub use benchmark::measure_stack;
pub use system::show_failure;
pub use window::run;
