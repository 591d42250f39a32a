//! The keyboard. The sheet of shortcuts and the tooltips are made from this table.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::action::Direction::{Back, Forward};
use super::action::{Action, Dialog, Edit, File, Inspect, Move, Purpose, Show, Stop};
use lanescope_core::figure::View;

pub struct Binding {
    pub name: &'static str,
    pub keys: Vec<KeyboardShortcut>,
    pub action: Action,
}

pub fn bindings() -> Vec<Binding> {
    let (none, shift, command) = (Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND);
    let bind = |name, keys: &[(Modifiers, Key)], action: Action| Binding {
        name,
        keys: keys.iter().map(|&(held, key)| KeyboardShortcut::new(held, key)).collect(),
        action,
    };
    let next = |direction, stop| Move::Next(direction, stop).into();
    vec![
        bind("Step", &[(none, Key::ArrowRight), (none, Key::F11)], next(Forward, Stop::Step)),
        bind("Back", &[(none, Key::ArrowLeft), (command, Key::F11)], next(Back, Stop::Step)),
        bind("Over", &[(none, Key::F10), (none, Key::ArrowDown)], next(Forward, Stop::Over)),
        bind("Back over", &[(shift, Key::F10), (none, Key::ArrowUp)], next(Back, Stop::Over)),
        bind("Out", &[(shift, Key::F11)], next(Forward, Stop::Out)),
        bind("Back out", &[(shift | command, Key::F11)], next(Back, Stop::Out)),
        bind("Continue", &[(none, Key::F5)], next(Forward, Stop::Breakpoint)),
        bind("Continue back", &[(shift, Key::F5)], next(Back, Stop::Breakpoint)),
        bind("Start", &[(none, Key::Home)], next(Back, Stop::End)),
        bind("End", &[(none, Key::End)], next(Forward, Stop::End)),
        bind("Next wave op", &[(none, Key::W)], next(Forward, Stop::WaveOperation)),
        bind("Previous wave op", &[(shift, Key::W)], next(Back, Stop::WaveOperation)),
        bind("Next barrier", &[(none, Key::B)], next(Forward, Stop::Barrier)),
        bind("Previous barrier", &[(shift, Key::B)], next(Back, Stop::Barrier)),
        bind("Next finding", &[(none, Key::F)], next(Forward, Stop::Finding)),
        bind("Previous finding", &[(shift, Key::F)], next(Back, Stop::Finding)),
        bind("Next pass", &[(none, Key::P)], next(Forward, Stop::Pass)),
        bind("Previous pass", &[(shift, Key::P)], next(Back, Stop::Pass)),
        bind("Next difference", &[(none, Key::D)], next(Forward, Stop::Difference)),
        bind("Next wave", &[(none, Key::PageDown)], Move::Wave(1).into()),
        bind("Previous wave", &[(none, Key::PageUp)], Move::Wave(-1).into()),
        bind("Play", &[(none, Key::Space)], Move::TogglePlay.into()),
        bind("Toggle breakpoint", &[(none, Key::F9)], Inspect::ToggleBreakpoint(None).into()),
        bind("Walk to origin", &[(none, Key::O)], Inspect::WalkToOrigin.into()),
        bind("Clear selection", &[(none, Key::Escape)], Inspect::Clear.into()),
        bind("Flow view", &[(none, Key::Num1)], Show::View(View::Flow).into()),
        bind("Lanes view", &[(none, Key::Num2)], Show::View(View::Lanes).into()),
        bind("Memory view", &[(none, Key::Num3)], Show::View(View::Memory).into()),
        bind("Radix view", &[(none, Key::Num4)], Show::View(View::Radix).into()),
        bind("Wider lanes", &[(none, Key::CloseBracket)], Show::Zoom(Some(1.4)).into()),
        bind("Narrower lanes", &[(none, Key::OpenBracket)], Show::Zoom(Some(1.0 / 1.4)).into()),
        bind("Switch theme", &[(none, Key::T)], Show::ToggleTheme.into()),
        bind("Edit source", &[(none, Key::E)], Show::Editing(true).into()),
        bind("Undo", &[(command, Key::Z)], Edit::Undo.into()),
        bind("Redo", &[(command | shift, Key::Z), (command, Key::Y)], Edit::Redo.into()),
        bind("Open…", &[(command, Key::O)], File::Ask(Purpose::Open).into()),
        bind("Save", &[(command, Key::S)], File::Save.into()),
        bind("Save as scenario…", &[(command | shift, Key::S)], File::Ask(Purpose::SaveScenario).into()),
        bind("Export…", &[(command, Key::E)], Show::OpenExport.into()),
        bind("Lessons", &[(command, Key::L)], Show::Dialog(Some(Dialog::Gallery)).into()),
        bind("Shortcuts", &[(none, Key::F1)], Show::Dialog(Some(Dialog::Shortcuts)).into()),
    ]
}

impl Binding {
    pub fn spelled(&self, ctx: &egui::Context) -> String {
        self.keys.iter().map(|key| ctx.format_shortcut(key)).collect::<Vec<_>>().join("  or  ")
    }
}

/// While text is typed, only the function keys and those with Ctrl count. In a field other than the source, undo is
/// that field's own.
pub fn pressed(ctx: &egui::Context, bindings: &[Binding], in_source: bool) -> Vec<Action> {
    let (typing, on_button) = (ctx.text_edit_focused(), ctx.memory(|memory| memory.focused().is_some()));
    let counts = |binding: &Binding, key: &KeyboardShortcut| match binding.action {
        Action::Edit(_) => !typing || in_source,
        Action::Move(Move::TogglePlay) => !on_button,
        _ => {
            !typing
                || key.modifiers.command
                || key.logical_key.name().len() > 1 && key.logical_key.name().starts_with('F')
        }
    };
    let mut actions = Vec::new();
    ctx.input_mut(|input| {
        input.events.retain(|event| {
            let egui::Event::Key { key, pressed: true, modifiers, .. } = event else { return true };
            let matches = |binding: &&Binding| {
                binding.keys.iter().any(|own| {
                    own.logical_key == *key && modifiers.matches_exact(own.modifiers) && counts(binding, own)
                })
            };
            bindings.iter().find(matches).map(|binding| actions.push(binding.action.clone())).is_none()
                || *key == Key::Escape
        });
    });
    actions
}
