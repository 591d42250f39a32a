//! Names the phases of a kernel from its source.
//!
//! | A phase that has | Is named |
//! |---|---|
//! | A short comment above it | By the comment |
//! | One note of the scenario | By the note's title, if that is short |
//! | A call | `scan()` |
//! | A loop with a counter | `loop over d` |
//! | A store or an atomic | `write sums` |
//! | A wave operation | `shuffle up` |
//! | A load | `read items` |
//! | An assignment | `set sum` |

use super::outline::{Part, PartKind};
use crate::files::syntax::{self, Dialect, TokenKind};
use crate::kernel::{DebugInfo, FrameId, Location, Loop, Site, SiteKind, VariableId};
use crate::scenario::Note;

/// A longer comment is an explanation, and not a name.
const MAX_NAME_CHARACTERS: usize = 40;
/// A comment may stand this many lines above its code, if only blank lines and braces lie between.
const MAX_LINES_ABOVE: u32 = 4;
/// These may stand between a comment and its code.
const OPENERS: [&str; 3] = ["{", "do", "loop"];

pub(super) struct Namer<'k> {
    kernel: &'k DebugInfo,
    /// The lines of each file.
    lines: Vec<Vec<&'k str>>,
    notes: &'k [Note],
}

impl<'k> Namer<'k> {
    pub fn new(kernel: &'k DebugInfo, notes: &'k [Note]) -> Self {
        Self { kernel, lines: kernel.files.iter().map(|file| file.text.lines().collect()).collect(), notes }
    }

    /// A part that only waits, branches or returns has no name.
    pub fn name(&self, part: &Part) -> Option<String> {
        let sites = &self.kernel.sites[part.sites.clone()];
        let (start, by_code) = match part.kind {
            PartKind::Call(callee) => {
                let frame = &self.kernel.frames[callee];
                (frame.caller?.at, format!("{}()", frame.function))
            }
            PartKind::Loop(repeated) => match self.counter(repeated, part.frame) {
                Some(counter) => (repeated.at, format!("loop over {}", self.kernel.variables[counter].name)),
                None => (repeated.at, self.work(sites).unwrap_or_else(|| "loop".into())),
            },
            PartKind::Statements => (sites.first()?.at, self.work(sites)?),
        };
        let written = self.heading(start).or_else(|| self.note_title(sites));
        Some(written.map_or(by_code, String::from))
    }

    /// The short comment that introduces a line: one above it, or one after the brace that ends it.
    pub fn heading(&self, at: Location) -> Option<&'k str> {
        let own = Line::of(self.line(at));
        if own.code.last() == Some(&"{")
            && let Some(comment) = own.comment
        {
            return as_name(comment);
        }
        for number in (at.line.saturating_sub(MAX_LINES_ABOVE)..at.line).rev() {
            let line = Line::of(self.line(Location { line: number, ..at }));
            if !line.code.iter().all(|token| OPENERS.contains(token)) {
                return None;
            }
            if let Some(comment) = line.comment {
                let above = Line::of(self.line(Location { line: number - 1, ..at }));
                let ends_paragraph = above.code.is_empty() && above.comment.is_some();
                return if ends_paragraph { None } else { as_name(comment) };
            }
        }
        None
    }

    /// The scalar that a loop changes last, among those that its first or last line names and that it starts with.
    pub fn counter(&self, repeated: &Loop, frame: FrameId) -> Option<VariableId> {
        let before = self.kernel.sites.get(..repeated.sites.start.index())?;
        let inside = self.kernel.sites.get(repeated.sites.start.index()..repeated.sites.end.index())?;
        let mut words = Line::of(self.line(repeated.at)).code;
        let last = inside.last()?;
        if matches!(last.kind, SiteKind::Branch) {
            words.extend(Line::of(self.line(last.at)).code);
        }
        inside.iter().rev().filter(|site| site.frame == frame).filter_map(assigned).find(|&id| {
            let variable = &self.kernel.variables[id];
            variable.layout.fixed_scalar_count() == 1
                && words.contains(&variable.name.as_str())
                && before.iter().any(|site| assigned(site) == Some(id))
        })
    }

    /// The most telling thing that some sites do.
    fn work(&self, sites: &[Site]) -> Option<String> {
        let name_of = |variable: VariableId| &self.kernel.variables[variable].name;
        if let Some(access) = sites.iter().rev().find_map(|site| site.kind.writes()) {
            return Some(format!("write {}", name_of(access.variable)));
        }
        if let Some(site) = sites.iter().rev().find(|site| matches!(site.kind, SiteKind::Wave(_))) {
            return Some(self.kernel.site_name(site).replace('_', " "));
        }
        let loads = sites.iter().filter(|site| !matches!(site.kind, SiteKind::Assign(_)));
        let mut loaded = loads.filter_map(|site| site.kind.access());
        if let Some(access) = loaded.find(|access| !self.kernel.variables[access.variable].usage.uniform) {
            return Some(format!("read {}", name_of(access.variable)));
        }
        sites.iter().rev().find_map(assigned).map(|variable| format!("set {}", name_of(variable)))
    }

    fn note_title(&self, sites: &[Site]) -> Option<&'k str> {
        let has_site = |note: &&Note| {
            sites
                .iter()
                .any(|site| note.lines.contains(&site.at.line) && self.kernel.files[site.at.file].name == note.file)
        };
        let notes: Vec<&Note> = self.notes.iter().filter(has_site).collect();
        if let [only] = notes[..] { as_name(&only.title) } else { None }
    }

    fn line(&self, at: Location) -> &'k str {
        let lines = &self.lines[at.file.index()];
        at.line.checked_sub(1).and_then(|index| lines.get(index as usize)).copied().unwrap_or_default()
    }
}

/// The tokens of one line.
struct Line<'t> {
    code: Vec<&'t str>,
    comment: Option<&'t str>,
}

impl<'t> Line<'t> {
    fn of(text: &'t str) -> Self {
        let mut line = Self { code: Vec::new(), comment: None };
        for token in syntax::tokens(text, Dialect::C) {
            match token.kind {
                TokenKind::Comment => line.comment = Some(token.text),
                _ => line.code.push(token.text),
            }
        }
        line
    }
}

/// The words of a comment, or those before its colon, if they are few and are neither code nor a question.
fn as_name(comment: &str) -> Option<&str> {
    let is_decoration = |character: char| character.is_whitespace() || "/*-=#.".contains(character);
    let mut name = comment.trim_matches(is_decoration);
    if name.chars().count() > MAX_NAME_CHARACTERS {
        name = name.split(": ").next()?;
    }
    let is_words = name.contains(char::is_alphabetic) && !name.contains([';', '{', '}', '?']);
    (is_words && name.chars().count() <= MAX_NAME_CHARACTERS).then_some(name)
}

fn assigned(site: &Site) -> Option<VariableId> {
    if let SiteKind::Assign(access) = &site.kind { Some(access.variable) } else { None }
}
