//! The keyboard. The palette, the sheet of shortcuts, menus and buttons take their names and keys from this table too.

use egui::{Key, KeyboardShortcut, Modifiers};
use lanescope_core::debugger::Direction::{Back, Forward};
use lanescope_core::debugger::Stop;
use lanescope_core::figure::View;

use super::action::{Action, Baseline, Dialog, Edit, File, Inspect, Learn, Move, Purpose, Record, Show};

/// One press makes the lanes this many times wider or narrower.
pub const ZOOM_STEP: f32 = 1.4;

/// Identifies a [`Binding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Step,
    Back,
    Over,
    BackOver,
    Out,
    BackOut,
    Continue,
    ContinueBack,
    Start,
    End,
    NextWaveOp,
    PreviousWaveOp,
    NextBarrier,
    PreviousBarrier,
    NextFinding,
    PreviousFinding,
    NextPass,
    PreviousPass,
    NextDifference,
    NextWave,
    PreviousWave,
    Play,
    ToggleBreakpoint,
    WalkToOrigin,
    ClearSelection,
    FlowView,
    LanesView,
    MemoryView,
    RadixView,
    DataflowView,
    WiderLanes,
    NarrowerLanes,
    SwitchTheme,
    ToggleVariables,
    ResetLayout,
    Palette,
    Find,
    EditSource,
    Undo,
    Redo,
    Open,
    RecordProgram,
    RecordOrPause,
    Save,
    SaveAsScenario,
    SaveTrace,
    Export,
    CopyTable,
    DiscardEdits,
    CompareWithLater,
    CompareWithSimulator,
    CompareWithFile,
    Lessons,
    NextPage,
    PreviousPage,
    Shortcuts,
}

pub struct Binding {
    pub command: Command,
    /// What the user reads on a button or in a menu.
    pub name: &'static str,
    /// Any of these triggers the action. A menu shows the first. A command that is only in menus has none.
    pub keys: Vec<KeyboardShortcut>,
    pub action: Action,
}

/// Every binding, in the order of the sheet of shortcuts.
pub fn bindings() -> Vec<Binding> {
    let mut bindings = moving();
    bindings.extend(inspecting());
    bindings.extend(editing());
    bindings.extend(without_keys());
    bindings
}

fn moving() -> Vec<Binding> {
    let forward = |stop| Move::Next(Forward, stop);
    let back = |stop| Move::Next(Back, stop);
    vec![
        bind(Command::Step, "Step", &[plain(Key::ArrowRight), plain(Key::F11)], forward(Stop::Step)),
        bind(Command::Back, "Back", &[plain(Key::ArrowLeft), ctrl(Key::F11)], back(Stop::Step)),
        bind(Command::Over, "Step over", &[plain(Key::F10), plain(Key::ArrowDown)], forward(Stop::Over)),
        bind(Command::BackOver, "Step back over", &[shift(Key::F10), plain(Key::ArrowUp)], back(Stop::Over)),
        bind(Command::Out, "Step out", &[shift(Key::F11)], forward(Stop::Out)),
        bind(Command::BackOut, "Step back out", &[ctrl_shift(Key::F11)], back(Stop::Out)),
        bind(Command::Continue, "Continue", &[plain(Key::F5)], forward(Stop::Breakpoint)),
        bind(Command::ContinueBack, "Continue back", &[shift(Key::F5)], back(Stop::Breakpoint)),
        bind(Command::Start, "Start", &[plain(Key::Home)], back(Stop::End)),
        bind(Command::End, "End", &[plain(Key::End)], forward(Stop::End)),
        bind(Command::NextWaveOp, "Next wave op", &[plain(Key::W)], forward(Stop::WaveOperation)),
        bind(Command::PreviousWaveOp, "Previous wave op", &[shift(Key::W)], back(Stop::WaveOperation)),
        bind(Command::NextBarrier, "Next barrier", &[plain(Key::B)], forward(Stop::Barrier)),
        bind(Command::PreviousBarrier, "Previous barrier", &[shift(Key::B)], back(Stop::Barrier)),
        bind(Command::NextFinding, "Next finding", &[plain(Key::F)], Move::Finding(Forward)),
        bind(Command::PreviousFinding, "Previous finding", &[shift(Key::F)], Move::Finding(Back)),
        bind(Command::NextPass, "Next pass", &[plain(Key::P)], forward(Stop::Pass)),
        bind(Command::PreviousPass, "Previous pass", &[shift(Key::P)], back(Stop::Pass)),
        bind(Command::NextDifference, "Next difference", &[plain(Key::D)], Move::Difference(Forward)),
        bind(Command::NextWave, "Next wave", &[plain(Key::PageDown)], Move::Wave(Forward)),
        bind(Command::PreviousWave, "Previous wave", &[plain(Key::PageUp)], Move::Wave(Back)),
        bind(Command::Play, "Play", &[plain(Key::Space)], Move::TogglePlay),
    ]
}

fn inspecting() -> Vec<Binding> {
    vec![
        bind(Command::ToggleBreakpoint, "Toggle breakpoint", &[plain(Key::F9)], Inspect::ToggleBreakpointHere),
        bind(Command::WalkToOrigin, "Walk to origin", &[plain(Key::O)], Inspect::WalkToOrigin),
        bind(Command::ClearSelection, "Clear selection", &[plain(Key::Escape)], Inspect::Clear),
        bind(Command::FlowView, "Flow view", &[plain(Key::Num1)], Show::View(View::Flow)),
        bind(Command::LanesView, "Lanes view", &[plain(Key::Num2)], Show::View(View::Lanes)),
        bind(Command::MemoryView, "Memory view", &[plain(Key::Num3)], Show::View(View::Memory)),
        bind(Command::RadixView, "Radix view", &[plain(Key::Num4)], Show::View(View::Radix)),
        bind(Command::DataflowView, "Dataflow view", &[plain(Key::Num5)], Show::View(View::Dataflow)),
        bind(Command::WiderLanes, "Wider lanes", &[plain(Key::CloseBracket)], Show::Zoom(Some(ZOOM_STEP))),
        bind(Command::NarrowerLanes, "Narrower lanes", &[plain(Key::OpenBracket)], Show::Zoom(Some(1.0 / ZOOM_STEP))),
        bind(Command::SwitchTheme, "Switch theme", &[plain(Key::T)], Show::ToggleTheme),
        bind(Command::ToggleVariables, "Hide or show the variables", &[plain(Key::V)], Show::ToggleVariables),
        bind(Command::Palette, "Search…", &[ctrl(Key::K)], Show::Dialog(Some(Dialog::Palette))),
        bind(Command::Find, "Find in the source", &[ctrl(Key::F)], Show::Find),
    ]
}

fn editing() -> Vec<Binding> {
    vec![
        bind(Command::EditSource, "Edit source", &[plain(Key::E)], Show::Editing(true)),
        bind(Command::Undo, "Undo", &[ctrl(Key::Z)], Edit::Undo),
        bind(Command::Redo, "Redo", &[ctrl_shift(Key::Z), ctrl(Key::Y)], Edit::Redo),
        bind(Command::Open, "Open…", &[ctrl(Key::O)], File::Ask(Purpose::Open)),
        bind(Command::RecordProgram, "Record a program…", &[ctrl(Key::R)], Record::OpenDialog),
        bind(Command::RecordOrPause, "Pause or resume recording", &[plain(Key::F12)], Record::Toggle),
        bind(Command::Save, "Save", &[ctrl(Key::S)], File::Save),
        bind(Command::SaveAsScenario, "Save as scenario…", &[ctrl_shift(Key::S)], File::Ask(Purpose::SaveScenario)),
        bind(Command::Export, "Export…", &[ctrl(Key::E)], Show::OpenExport),
        bind(Command::Lessons, "Course", &[ctrl(Key::L)], Show::Dialog(Some(Dialog::Gallery))),
        bind(Command::NextPage, "Next page of the tour", &[plain(Key::N)], Learn::Next),
        bind(Command::PreviousPage, "Previous page of the tour", &[shift(Key::N)], Learn::Back),
        bind(Command::Shortcuts, "Shortcuts", &[plain(Key::F1)], Show::Dialog(Some(Dialog::Shortcuts))),
    ]
}

fn without_keys() -> Vec<Binding> {
    let compare = |baseline| File::Compare(Some(baseline));
    vec![
        bind(Command::SaveTrace, "Save trace…", &[], File::Ask(Purpose::SaveTrace)),
        bind(Command::CopyTable, "Copy variables as Markdown", &[], File::CopyTable),
        bind(Command::DiscardEdits, "Discard edits", &[], Edit::Discard(None)),
        bind(Command::CompareWithLater, "Compare later runs with this one", &[], compare(Baseline::Pinned)),
        bind(Command::CompareWithSimulator, "Compare with the simulator", &[], compare(Baseline::Simulation)),
        bind(Command::CompareWithFile, "Compare with a file…", &[], File::Ask(Purpose::Compare)),
        bind(Command::ResetLayout, "Reset layout", &[], Show::Layout(None)),
    ]
}

fn bind(command: Command, name: &'static str, keys: &[KeyboardShortcut], action: impl Into<Action>) -> Binding {
    Binding { command, name, keys: keys.to_vec(), action: action.into() }
}

fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

fn shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::SHIFT, key)
}

/// On macOS, this is the Command key.
fn ctrl(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

fn ctrl_shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, key)
}

/// What has the keyboard's focus, and so keeps some keys for itself.
#[derive(Clone, Copy)]
pub enum Focus {
    Nothing,
    Button,
    TextField,
    SourceEditor,
}

impl Focus {
    /// `source_has_focus` comes from the source panel, since egui cannot tell its editor from other text fields.
    pub fn of(ctx: &egui::Context, source_has_focus: bool) -> Self {
        if ctx.text_edit_focused() {
            if source_has_focus { Self::SourceEditor } else { Self::TextField }
        } else if ctx.memory(|memory| memory.focused().is_some()) {
            Self::Button
        } else {
            Self::Nothing
        }
    }

    /// Whether a shortcut goes to its command, and not to the widget that has the focus.
    fn lets_through(self, command: Command, shortcut: KeyboardShortcut) -> bool {
        let is_function_key = (Key::F1..=Key::F35).contains(&shortcut.logical_key);
        match self {
            Self::Nothing => true,
            // Space presses the button.
            Self::Button => command != Command::Play,
            // A field has an undo history of its own, whereas the editor's is the document's.
            Self::TextField if matches!(command, Command::Undo | Command::Redo) => false,
            Self::TextField | Self::SourceEditor => is_function_key || shortcut.modifiers.command,
        }
    }
}

impl Binding {
    /// The keys as the user reads them, such as "Right  or  F11".
    pub fn keys_text(&self, ctx: &egui::Context) -> String {
        let keys: Vec<String> = self.keys.iter().map(|key| shortcut_text(ctx, key)).collect();
        keys.join("  or  ")
    }

    fn is_triggered_by(&self, key: Key, modifiers: Modifiers, focus: Focus) -> bool {
        self.keys.iter().any(|&shortcut| {
            shortcut.logical_key == key
                && modifiers.matches_exact(shortcut.modifiers)
                && focus.lets_through(self.command, shortcut)
        })
    }
}

/// A shortcut as the user reads it, such as "Ctrl+K" or "]".
pub fn shortcut_text(ctx: &egui::Context, shortcut: &KeyboardShortcut) -> String {
    let text = ctx.format_shortcut(shortcut);
    match shortcut.logical_key {
        key @ (Key::OpenBracket | Key::CloseBracket) => text.replace(key.name(), key.symbol_or_name()),
        _ => text,
    }
}

/// Returns the actions of this frame's key presses, and takes those presses out of egui's input.
///
/// A slow frame can have several. The letter of a key that was a command is not typed into a field that a later key
/// opens, and the letters after that key are no commands.
pub fn take_pressed(ctx: &egui::Context, bindings: &[Binding], mut focus: Focus) -> Vec<Action> {
    let mut actions = Vec::new();
    let mut follows_command = false;
    let mut stays_in_input = |event: &egui::Event| {
        if std::mem::take(&mut follows_command) && matches!(event, egui::Event::Text(_)) {
            return false;
        }
        let &egui::Event::Key { key, pressed: true, modifiers, .. } = event else { return true };
        let Some(binding) = bindings.iter().find(|binding| binding.is_triggered_by(key, modifiers, focus)) else {
            return true;
        };
        actions.push(binding.action.clone());
        follows_command = !modifiers.command;
        if matches!(binding.command, Command::Palette | Command::Find) {
            focus = Focus::TextField;
        }
        // egui needs Escape too, to close its menus.
        key == Key::Escape
    };
    ctx.input_mut(|input| input.events.retain(&mut stays_in_input));
    actions
}
