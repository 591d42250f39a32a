//! Everything that the palette can find, and the search among it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use lanescope_core::debugger::{Direction, Follow, Stop};
use lanescope_core::files::FilePath;
use lanescope_core::kernel::{FileId, Location, Space};
use lanescope_core::scenario::PassId;
use lanescope_core::trace::SourceLine;

use super::fuzzy;
use crate::app::App;
use crate::app::action::{Action, File, Inspect, Move, Show};
use crate::app::arrangement::Tab;
use crate::app::keys::Command;
use crate::app::panels::{SPEEDS, engine_choices, file_name, pass_name};
use crate::app::shown::Shown;
use crate::lessons;

/// Lines are many and long, so they rank this much lower than other entries that match as well.
const LINE_PENALTY: i32 = 250;

pub struct Entry {
    pub kind: Kind,
    pub name: String,
    /// What stands at the right, such as the keys of a command.
    pub detail: String,
    pub action: Action,
    /// The name in lower case.
    searched: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Command,
    Variable,
    Pass,
    /// A line of source, with its number.
    Line(u32),
    Lesson,
    RecentFile,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Command => "Command",
            Self::Variable => "Variable",
            Self::Pass => "Pass",
            Self::Line(_) => "Line",
            Self::Lesson => "Lesson",
            Self::RecentFile => "Recent",
        }
    }
}

impl Entry {
    fn new(kind: Kind, name: impl Into<String>, detail: impl Into<String>, action: impl Into<Action>) -> Self {
        let name = name.into();
        Self { kind, searched: name.to_lowercase(), name, detail: detail.into(), action: action.into() }
    }

    /// `query` is in lower case. After a colon, it is the number of a line.
    fn score(&self, query: &str) -> Option<i32> {
        match (self.kind, query.strip_prefix(':')) {
            // Not every line makes a step, so the lines after the one that was asked for match too.
            (Kind::Line(line), Some(number)) => {
                let wanted = if number.is_empty() { 0 } else { number.trim().parse().ok()? };
                Some(-i32::try_from(line.checked_sub(wanted)?).ok()?)
            }
            (_, Some(_)) => None,
            _ if query.is_empty() => Some(0),
            (Kind::Line(_), None) => Some(fuzzy::substring_score(query, &self.searched)? - LINE_PENALTY),
            (_, None) => fuzzy::score(query, &self.searched),
        }
    }
}

/// The indices of the entries that match, the best first.
pub fn search(entries: &[Entry], query: &str) -> Vec<usize> {
    let query = query.trim().to_lowercase();
    let mut matches: Vec<usize> = (0..entries.len()).filter(|&index| entries[index].score(&query).is_some()).collect();
    matches.sort_by_cached_key(|&index| Reverse(entries[index].score(&query)));
    matches
}

pub fn entries(app: &App) -> Vec<Entry> {
    let mut entries = Vec::new();
    push_commands(&mut entries, app);
    if let Some(shown) = &app.shown {
        push_variables(&mut entries, shown);
        push_passes(&mut entries, shown);
        push_lines(&mut entries, shown);
    }
    for chapter in lessons::CHAPTERS {
        for lesson in chapter.names() {
            if let Some(path) = lessons::path(lesson) {
                entries.push(Entry::new(Kind::Lesson, lessons::title(lesson), chapter.title, File::Open(path)));
            }
        }
    }
    for path in &app.settings.recent {
        let folder = path.parent().and_then(|folder| folder.file_name()).unwrap_or_default().to_string_lossy();
        let file = FilePath::Disk(path.clone());
        entries.push(Entry::new(Kind::RecentFile, file.short_name(), folder, File::Open(file)));
    }
    entries
}

fn push_commands(entries: &mut Vec<Entry>, app: &App) {
    for binding in app.bindings.iter().filter(|binding| binding.command != Command::Palette) {
        entries.push(Entry::new(Kind::Command, binding.name, binding.keys_text(&app.ctx), binding.action.clone()));
    }
    for tab in Tab::ALL {
        entries.push(Entry::new(Kind::Command, format!("Show {}", tab.title()), "", Show::Tab(tab)));
    }
    entries.push(Entry::new(Kind::Command, "Show the output", "", Inspect::Output));
    entries.push(Entry::new(Kind::Command, "Follow one wave", "", Move::Follow(Follow::Wave)));
    entries.push(Entry::new(Kind::Command, "Follow the whole workgroup", "", Move::Follow(Follow::Workgroup)));
    for speed in SPEEDS {
        entries.push(Entry::new(Kind::Command, format!("Play {speed} a second"), "", Show::Speed(speed)));
    }
    for choice in engine_choices(app) {
        entries.push(Entry::new(Kind::Command, choice.label, "", choice.options));
    }
}

/// Each name is listed once, however many kernels and functions have it. Those of the current kernel come first.
fn push_variables(entries: &mut Vec<Entry>, shown: &Shown) {
    let trace = &shown.trace;
    let current = shown.step().map(|step| step.debug_info);
    let mut listed = BTreeSet::new();
    for kernel in current.into_iter().chain(trace.kernels.iter().map(|kernel| &**kernel)) {
        for access in kernel.sites.iter().filter_map(|site| site.kind.access()) {
            let variable = &kernel.variables[access.variable];
            if variable.name.is_empty() || !listed.insert(&variable.name) {
                continue;
            }
            let detail = match variable.space {
                Space::Local => variable.layout.to_string(),
                Space::Shared => "shared".into(),
                Space::Buffer => "buffer".into(),
            };
            entries.push(Entry::new(Kind::Variable, &variable.name, detail, Inspect::Variable(variable.name.clone())));
        }
    }
}

fn push_passes(entries: &mut Vec<Entry>, shown: &Shown) {
    let trace = &shown.trace;
    for index in 0..trace.passes.len() {
        let pass = PassId::new(index);
        if let Some(first) = shown.first_step_of(pass) {
            let name = format!("Pass {index}: {}", pass_name(trace, pass));
            entries.push(Entry::new(Kind::Pass, name, format!("step {first}"), Move::To(first)));
        }
    }
}

/// The lines that can make a step. Those of the current file come first.
fn push_lines(entries: &mut Vec<Entry>, shown: &Shown) {
    let current_file = shown.step().map(|step| &step.file().name);
    let mut lines = Vec::new();
    for kernel in &shown.trace.kernels {
        let places: BTreeSet<_> = kernel.sites.iter().map(|site| site.at).collect();
        for (index, file) in kernel.files.iter().enumerate() {
            for (line, text) in (1..).zip(file.text.lines()) {
                if places.contains(&Location { file: FileId::new(index), line }) {
                    lines.push((SourceLine { file: file.name.clone(), line }, text.trim()));
                }
            }
        }
    }
    lines.sort_by_cached_key(|(place, _)| (Some(&place.file) != current_file, place.file.clone(), place.line));
    lines.dedup();

    for (place, text) in lines {
        let detail = format!("{}:{}", file_name(&place.file), place.line);
        entries.push(Entry::new(
            Kind::Line(place.line),
            text,
            detail,
            Move::Next(Direction::Forward, Stop::Line(place)),
        ));
    }
}
