//! Moves code that came from a macro to the line that uses the macro.
//!
//! `slangc` names the place where a token is spelled, which for such code is the `#define`. Statements come in source
//! order, so each belongs to the next use of that macro after the last line that is no macro's.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::files::syntax::{self, Token, TokenKind};
use crate::kernel::{FileId, Location};

/// A line instruction.
#[derive(Clone, Copy)]
pub struct Spelled {
    pub position: usize,
    pub at: Location,
    pub column: u32,
    /// There is code between it and the line instruction before.
    pub after_code: bool,
}

struct Definition<'t> {
    name: &'t str,
    file: usize,
    lines: RangeInclusive<u32>,
    /// The words of its body.
    words: Vec<&'t str>,
}

#[derive(Default)]
pub struct Macros<'t> {
    definitions: Vec<Definition<'t>>,
    /// In source order.
    uses: Vec<(Location, &'t str)>,
}

/// The words of each line, with the lines that it spans. A directive goes on after a backslash.
fn logical_lines(text: &str) -> Vec<(RangeInclusive<u32>, Vec<Token<'_>>)> {
    let mut lines: Vec<(RangeInclusive<u32>, Vec<Token>)> = Vec::new();
    let (mut line, mut seen) = (1u32, 0);
    for token in syntax::code(text, false) {
        line += text[seen..token.span.start].matches('\n').count() as u32;
        seen = token.span.start;
        let continued = |tokens: &[Token]| tokens.last().is_some_and(|last| last.text == "\\");
        match lines.last_mut() {
            Some((span, tokens)) if line <= span.end() + u32::from(continued(tokens)) => {
                *span = *span.start()..=line;
                tokens.push(token);
            }
            _ => lines.push((line..=line, vec![token])),
        }
    }
    lines
}

impl<'t> Macros<'t> {
    /// `texts` start with those of the kernel's files, in order.
    pub fn of(texts: impl Iterator<Item = &'t str>) -> Self {
        let mut macros = Self::default();
        for (file, text) in texts.enumerate() {
            for (lines, tokens) in logical_lines(text) {
                let mut words = tokens.iter().filter(|token| token.kind == TokenKind::Word).map(|token| token.text);
                if tokens[0].text != "#" {
                    let at = Location { file: FileId::new(file), line: *lines.start() };
                    macros.uses.extend(words.map(|word| (at, word)));
                } else if let (Some("define"), Some(name)) = (words.next(), words.next()) {
                    macros.definitions.push(Definition { name, file, lines, words: words.collect() });
                }
            }
        }
        let names: std::collections::HashSet<&str> = macros.definitions.iter().map(|found| found.name).collect();
        macros.uses.retain(|(_, word)| names.contains(word));
        macros
    }

    fn defined_at(&self, at: Location) -> Option<&'t str> {
        let holds = |found: &&Definition| found.file == at.file.index() && found.lines.contains(&at.line);
        self.definitions.iter().find(holds).map(|found| found.name)
    }

    /// How many copies of `inner` one use of `outer` makes. `known` remembers that, and ends cycles.
    fn copies(&self, outer: &'t str, inner: &'t str, known: &mut HashMap<[&'t str; 2], u32>) -> u32 {
        if outer == inner {
            return 1;
        }
        if let Some(&copies) = known.get(&[outer, inner]) {
            return copies;
        }
        known.insert([outer, inner], 0);
        let in_body = |found: &Definition<'t>| {
            found.words.iter().fold(0u32, |sum, word| sum.saturating_add(self.copies(word, inner, known)))
        };
        let copies = self.definitions.iter().filter(|found| found.name == outer).map(in_body).max().unwrap_or(0);
        known.insert([outer, inner], copies);
        copies
    }

    /// The true places of one function's line instructions, for those that name a macro's definition.
    pub fn relocate(&self, marks: &[Spelled]) -> Vec<(usize, Location)> {
        let (mut moved, mut known, mut taken) = (Vec::new(), HashMap::new(), HashMap::new());
        // A function that lies wholly in a macro has no line of its own, and stays there.
        let Some(first) = marks.iter().position(|mark| self.defined_at(mark.at).is_none()) else { return moved };
        let mut here = marks[first].at;
        for (index, mark) in marks.iter().enumerate().skip(first + 1) {
            let Some(name) = self.defined_at(mark.at) else {
                here = mark.at;
                continue;
            };
            let before = marks[index - 1];
            if mark.after_code || (before.at, before.column) != (mark.at, mark.column) {
                let mut later = marks[index..].iter().map(|mark| mark.at);
                let end = later.find(|&at| at.file == here.file && at > here && self.defined_at(at).is_none());
                let ahead = here..=end.unwrap_or(Location { line: u32::MAX, ..here });
                let free = self.uses.iter().enumerate().find(|&(nth, &(at, used))| {
                    ahead.contains(&at)
                        && taken.get(&(nth, mark.at, mark.column)).copied().unwrap_or(0)
                            < self.copies(used, name, &mut known)
                });
                if let Some((nth, &(at, _))) = free {
                    *taken.entry((nth, mark.at, mark.column)).or_insert(0) += 1;
                    here = at;
                } else {
                    // Such as the last clause of a `for`, whose code follows the body.
                    let behind = self.uses.iter().rfind(|&&(at, used)| {
                        at.file == here.file && at <= here && self.copies(used, name, &mut known) > 0
                    });
                    here = behind.map_or(here, |(at, _)| *at);
                }
            }
            moved.push((mark.position, here));
        }
        moved
    }
}
