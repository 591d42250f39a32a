//! Reads the source line of each entry, with any lines on which its statement goes on, and finds the entry's words.

use std::collections::HashMap;

use super::syntax::{Phrase, goes_on, statements};
use super::wording::{Line, Wording};
use crate::base::error::counted;
use crate::figure::flow::entries::Entry;
use crate::figure::fold::Fold;
use crate::files::syntax::{self, Dialect};
use crate::kernel::{DependencyKind, FileId};
use crate::trace::{Step, Trace};

/// At most this many lines of one statement are read.
const MAX_LINES: usize = 6;
/// How the text of SPIR-V assembly starts, if a disassembler wrote it.
const DISASSEMBLY_START: &str = "; SPIR-V";

/// The lines of the files that labels have been taken from.
pub struct Sources<'t> {
    trace: &'t Trace,
    lines: HashMap<FileId, Vec<&'t str>>,
}

impl<'t> Sources<'t> {
    pub fn new(trace: &'t Trace) -> Self {
        Self { trace, lines: HashMap::new() }
    }

    pub fn wording(&mut self, entry: &Entry<'t>) -> Wording {
        if let Some(fold) = entry.fold() {
            let name = match fold {
                Fold::Loop(_) => "loop",
                Fold::Call(frame) => &entry.step.debug_info.frames[frame].function,
            };
            let label = format!("▶ {name}, {}", counted(entry.positions.len(), "step"));
            return Wording { label, ..Wording::default() };
        }

        let mut wording = self.with_line(entry.destination(), |line| line.wording());
        if entry.step.wave_op().is_some() {
            let argument = self.with_line(&entry.step, |line| line.wave_operand());
            wording.operand = argument.or_else(|| copied_variable(&entry.step)).unwrap_or_else(|| "operand".into());
        }
        wording
    }

    fn with_line<T>(&mut self, step: &Step<'t>, use_line: impl FnOnce(&Line) -> T) -> T {
        let source = &step.file().text;
        let source = if source.starts_with(DISASSEMBLY_START) { "" } else { source };
        let lines = self.lines.entry(step.site.at.file).or_insert_with(|| source.lines().collect());

        let mut text = String::new();
        for line in lines.iter().skip((step.site.at.line as usize).wrapping_sub(1)).take(MAX_LINES) {
            text += line;
            text.push('\n');
            if !goes_on(&syntax::code(&text, Dialect::C)) {
                break;
            }
        }
        let tokens = syntax::code(&text, Dialect::C);
        use_line(&Line { trace: self.trace, step: *step, whole: Phrase::of(&tokens), statements: statements(&tokens) })
    }
}

/// The label that a step has in Flow, such as `if lane >= d`.
pub fn statement_label<'t>(trace: &'t Trace, step: &Step<'t>) -> String {
    Sources::new(trace).with_line(step, |line| line.wording()).label
}

/// The name of the variable that a wave operation's operand is a plain copy of.
fn copied_variable(step: &Step) -> Option<String> {
    let copy = step.site.dependencies.iter().find(|feed| feed.kind == DependencyKind::Copy)?;
    let source = &step.debug_info.sites[*copy.sites.first()?];
    source.kind.access()?;
    Some(step.debug_info.site_name(source))
}
