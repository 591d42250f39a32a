//! The command that does the same as a dialog, and the button that copies it.

use egui::{Frame, Label, Margin, Ui};

use crate::app::panels::Panels;

/// This much space over the command puts its first line level with the button.
const MARGIN: i8 = 4;

pub fn show(panels: &Panels, ui: &mut Ui, command: String) {
    ui.horizontal_top(|ui| {
        if ui.button("Copy command").clicked() {
            ui.ctx().copy_text(command.clone());
        }
        Frame::new().inner_margin(Margin::symmetric(0, MARGIN)).show(ui, |ui| {
            ui.add(Label::new(panels.dim(command).monospace()).selectable(true).wrap());
        });
    });
}

pub fn join(words: &[String]) -> String {
    let quoted: Vec<String> = words.iter().map(|word| shell_quote(word)).collect();
    quoted.join(" ")
}

/// Quotes a text, if it needs that, so that a POSIX shell reads it as one word.
fn shell_quote(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./:,=".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
