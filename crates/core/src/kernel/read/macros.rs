//! Moves code that came from a macro to the line that uses the macro.
//!
//! `slangc` gives each instruction the place where its token is written. For code from a macro that is the `#define`,
//! and nothing in the module says which use of the macro it came from. But statements come in source order, so the use
//! can be inferred from the code around it.
//!
//! ```text
//! 1  #define FOLD(d) x += WaveReadLaneAt(x, lane ^ d)
//! 2  uint x = input[lane];
//! 3  FOLD(1);
//! 4  FOLD(2);
//! 5  output[lane] = x;
//! ```
//!
//! Say that the module marks its code with the lines and columns 2:6, 1:22, 1:19, 1:22, 1:19 and 5:14. The four marks
//! on line 1 lie between code from line 2 and code from line 5, so they belong to the uses on lines 3 and 4. One use
//! makes one copy of each token in the macro, and each mark claims the first use that has a copy of its token left:
//!
//! ```text
//! 1:22  the wave operation   claims line 3
//! 1:19  the `+=`             claims line 3, where that token is still free
//! 1:22  the wave operation   line 3 has no copy left, so it claims line 4
//! 1:19  the `+=`             the search now starts at line 4, and claims that
//! ```
//!
//! Macros may use other macros. With `#define TWICE(d) FOLD(d); FOLD(d)`, one use of `TWICE` has two copies of each token
//! in `FOLD`.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use crate::files::syntax::{Dialect, LogicalLine, TokenKind, logical_lines};
use crate::kernel::{FileId, Location};

/// A line and a column of the source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SourcePoint {
    pub at: Location,
    pub column: u32,
}

/// A line instruction.
#[derive(Clone, Copy)]
pub(super) struct LineMark {
    /// Its position in the module.
    pub position: usize,
    /// The token that it names.
    pub point: SourcePoint,
    /// There is code between it and the line instruction before it.
    pub follows_code: bool,
}

impl LineMark {
    /// Whether the mark only says again what the one before it said, and so stands for the same copy of the token.
    fn repeats(&self, previous: &LineMark) -> bool {
        !self.follows_code && self.point == previous.point
    }
}

/// A `#define`.
struct Definition<'t> {
    name: &'t str,
    file: FileId,
    lines: RangeInclusive<u32>,
    /// The words that follow the name, of which some may be other macros.
    words: Vec<&'t str>,
}

/// A mention of a macro outside directives.
struct Use<'t> {
    name: &'t str,
    at: Location,
}

/// The macros in the source of a kernel.
#[derive(Default)]
pub(super) struct Macros<'t> {
    definitions: Vec<Definition<'t>>,
    /// The uses of all macros, in source order.
    uses: Vec<Use<'t>>,
}

impl<'t> Macros<'t> {
    /// Finds the definitions and uses of macros. The `texts` must start with those of the kernel's files, in order.
    pub fn scan(texts: impl Iterator<Item = &'t str>) -> Self {
        let mut macros = Self::default();
        for (file, text) in (0..).map(FileId).zip(texts) {
            for line in logical_lines(text, Dialect::C) {
                macros.add_line(file, line);
            }
        }
        let defined: HashSet<&str> = macros.definitions.iter().map(|definition| definition.name).collect();
        macros.uses.retain(|used| defined.contains(used.name));
        macros
    }

    /// Adds the definition that a line makes. If the line is not a directive, any word in it may be a use.
    fn add_line(&mut self, file: FileId, line: LogicalLine<'t>) {
        let is_directive = line.is_directive();
        let LogicalLine { lines, tokens } = line;
        let words: Vec<&str> =
            tokens.iter().filter(|token| token.kind == TokenKind::Word).map(|token| token.text).collect();
        if !is_directive {
            let at = Location { file, line: *lines.start() };
            self.uses.extend(words.into_iter().map(|name| Use { name, at }));
        } else if let ["define", name, ref body @ ..] = words[..] {
            self.definitions.push(Definition { name, file, lines, words: body.to_vec() });
        }
    }

    /// The name of the macro whose definition is on this line.
    fn defined_at(&self, at: Location) -> Option<&'t str> {
        let definition = self.definitions.iter().find(|found| found.file == at.file && found.lines.contains(&at.line));
        definition.map(|definition| definition.name)
    }

    /// Takes the marks of one function, in order. For the position of each mark that points into the definition of a
    /// macro, returns the line that uses the macro.
    pub fn find_uses(&self, marks: &[LineMark]) -> HashMap<usize, Location> {
        let mut uses = HashMap::new();
        // A function that lies wholly in a macro has no line of its own, and stays there.
        let Some(first) = marks.iter().position(|mark| self.defined_at(mark.point.at).is_none()) else {
            return uses;
        };

        let mut cursor = Cursor::new(self, marks[first].point.at);
        for (index, mark) in marks.iter().enumerate().skip(first + 1) {
            let Some(name) = self.defined_at(mark.point.at) else {
                cursor.at = mark.point.at;
                continue;
            };
            if !mark.repeats(&marks[index - 1]) {
                cursor.move_to_use(name, mark.point, &marks[index..]);
            }
            uses.insert(mark.position, cursor.at);
        }
        uses
    }
}

/// Follows the code of one function through the source.
struct Cursor<'m, 't> {
    macros: &'m Macros<'t>,
    /// The line that the code has reached.
    at: Location,
    /// How many copies of each token have been claimed from each use.
    claimed: HashMap<TokenInUse, u32>,
    /// The results of [`Self::copies`] so far.
    known_copies: HashMap<Nesting<'t>, u32>,
}

/// A token in a macro's definition, as one use expands it.
#[derive(PartialEq, Eq, Hash)]
struct TokenInUse {
    /// The index in [`Macros::uses`].
    use_index: usize,
    token: SourcePoint,
}

/// A macro, and another that it may expand to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Nesting<'t> {
    outer: &'t str,
    inner: &'t str,
}

impl<'m, 't> Cursor<'m, 't> {
    fn new(macros: &'m Macros<'t>, at: Location) -> Self {
        Self { macros, at, claimed: HashMap::new(), known_copies: HashMap::new() }
    }

    /// Moves to the use that the next copy of a token in the macro `name` came from. Without one, the cursor stays.
    fn move_to_use(&mut self, name: &'t str, token: SourcePoint, later_marks: &[LineMark]) {
        let end = self.next_ordinary_line(later_marks);
        if let Some(at) = self.claim_ahead(name, token, end) {
            self.at = at;
        } else if let Some(at) = self.last_use_behind(name) {
            // The code has gone back, as it does to the last clause of a `for`, whose code follows the body.
            self.at = at;
        }
    }

    /// The next line that the code reaches outside any macro, further down this file. Otherwise, the end of the file.
    fn next_ordinary_line(&self, later_marks: &[LineMark]) -> Location {
        let mut lines = later_marks.iter().map(|mark| mark.point.at);
        let next = lines.find(|&at| at.file == self.at.file && at > self.at && self.macros.defined_at(at).is_none());
        next.unwrap_or(Location { line: u32::MAX, ..self.at })
    }

    /// Claims a copy of a token from the first use that has one left, from the current line up to and including `end`.
    fn claim_ahead(&mut self, name: &'t str, token: SourcePoint, end: Location) -> Option<Location> {
        for (use_index, used) in self.macros.uses.iter().enumerate() {
            if used.at < self.at || used.at > end {
                continue;
            }
            let copies = self.copies(Nesting { outer: used.name, inner: name });
            let claimed = self.claimed.entry(TokenInUse { use_index, token }).or_default();
            if *claimed < copies {
                *claimed += 1;
                return Some(used.at);
            }
        }
        None
    }

    /// The last use that expands to the macro `name`, on or before the current line.
    fn last_use_behind(&mut self, name: &'t str) -> Option<Location> {
        for used in self.macros.uses.iter().rev() {
            let is_behind = used.at.file == self.at.file && used.at <= self.at;
            if is_behind && self.copies(Nesting { outer: used.name, inner: name }) > 0 {
                return Some(used.at);
            }
        }
        None
    }

    /// How many copies of the inner macro one use of the outer one makes. Of several definitions, the one that makes
    /// the most counts.
    fn copies(&mut self, nesting: Nesting<'t>) -> u32 {
        if nesting.outer == nesting.inner {
            return 1;
        }
        if let Some(&copies) = self.known_copies.get(&nesting) {
            return copies;
        }

        // This ends the recursion where a macro mentions itself.
        self.known_copies.insert(nesting, 0);
        let mut max = 0;
        for definition in self.macros.definitions.iter().filter(|definition| definition.name == nesting.outer) {
            let counts = definition.words.iter().map(|word| self.copies(Nesting { outer: word, ..nesting }));
            max = max.max(counts.fold(0, u32::saturating_add));
        }
        self.known_copies.insert(nesting, max);
        max
    }
}
