//! Reads the allowances in the comments of shaders.
//!
//! ```wgsl
//! // lanescope: allow(data-race, lockstep-race) Every thread stores the same value.
//! found = 1u;
//! out[t] = items[t + 1u];  /* lanescope: allow(out-of-bounds) */
//! ```
//!
//! A comment that follows code is about the statements on its own line. Any other is about the next line of code.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{Comment, Effect, Mistake, Policy, Rule, RuleSource};
use crate::base::error::nearest_name;
use crate::base::finding_kind::FindingKind;
use crate::base::named::Named;
use crate::files::SourceFile;
use crate::files::statements::{Statement, statements};
use crate::files::syntax::{self, Dialect, Token, TokenKind};
use crate::kernel::Kernel;

/// Matches the start of what is addressed to Lanescope, and captures the rest of its line. Prose such as
/// "Lanescope: a debugger" does not match.
static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\blanescope(?:\s*:\s*((?:allow\b|\w+\s*\().*)|[\s-]+(allow\s*\(.*))"));
/// Matches `allow(…)` at the start of a text, and captures what is between the brackets.
static ALLOW: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^[\s,;]*(?:lanescope\s*:\s*)?allow\s*\(([^)]*)\)"));
/// Matches the end of a statement and the start of its comment, as in a line that has been commented out.
static OLD_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[;{}][^\S\n]*(//|/\*)\s*$"));

/// People set a reason apart with these.
const REASON_MARKS: [char; 7] = [':', ',', ';', '.', '-', '–', '—'];
const QUOTES: [char; 3] = ['"', '\'', '`'];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

impl Policy {
    /// Adds the allowances in the kernels' source files, and in the files that those include.
    pub(in crate::scenario) fn add_comments(&mut self, kernels: &[Arc<Kernel>]) {
        let mut seen: Vec<&str> = Vec::new();
        for kernel in kernels {
            for file in kernel.source_files() {
                // The word is looked for first, since that is much quicker than to compile the pattern.
                if !seen.contains(&file.name.as_str())
                    && file.text.to_ascii_lowercase().contains("lanescope")
                    && DIRECTIVE.is_match(&file.text)
                {
                    seen.push(&file.name);
                    if file.name.to_lowercase().ends_with(".spvasm") {
                        self.add_comments_of(&assembly_as_c(file), Dialect::C, kernels);
                    } else {
                        self.add_comments_of(file, kernel.dialect(), kernels);
                    }
                }
            }
        }
    }

    fn add_comments_of(&mut self, file: &SourceFile, dialect: Dialect, kernels: &[Arc<Kernel>]) {
        let statements = statements(&file.text, dialect);
        for token in syntax::tokens(&file.text, dialect).filter(|token| token.kind == TokenKind::Comment) {
            for captures in DIRECTIVE.captures_iter(token.text) {
                let Some(directive) = captures.get(1).or(captures.get(2)) else { continue };
                let Placement { covered, is_alone } = placement(file, &token, &statements);
                if is_alone && OLD_CODE.is_match(&token.text[..captures.get_match().start()]) {
                    continue;
                }

                let line = file.line_number(token.span.start + directive.start());
                let function = covered.first().and_then(|statement| statement.function.as_ref());
                let comment = Comment {
                    file: file.name.clone(),
                    line,
                    covered_lines: match (covered.first(), covered.last()) {
                        (Some(first), Some(last)) => *first.lines.start()..=*last.lines.end(),
                        _ => line..=line,
                    },
                    reason: String::new(),
                    is_in_unused_function: function.is_some_and(|lines| !has_code(kernels, file, lines)),
                };
                self.add_directive(directive.as_str(), comment);
            }
        }
    }

    /// `text` is what follows "lanescope:" on its line.
    fn add_directive(&mut self, text: &str, mut comment: Comment) {
        let mut names = Vec::new();
        let mut rest = text;
        while let Some(captures) = ALLOW.captures(rest) {
            let (whole, [list]) = captures.extract();
            names.extend(list.split(|c: char| c == ',' || c.is_whitespace()).filter(|name| !name.is_empty()));
            rest = &rest[whole.len()..];
        }
        if names.is_empty() {
            let message = "this comment has no effect; write `lanescope: allow(KIND)`".into();
            return self.mistakes.push(Mistake { comment, message });
        }

        let reason = rest.trim().trim_end_matches("*/").trim_start_matches(REASON_MARKS);
        comment.reason = reason.trim().into();
        for name in names {
            let name = name.trim_matches(QUOTES);
            match Effect::allowing(&name.to_lowercase().replace('_', "-")) {
                Some(effect) => self.add(Rule { effect, source: RuleSource::Comment(comment.clone()) }),
                None => self.mistakes.push(Mistake { comment: comment.clone(), message: unknown_kind(name) }),
            }
        }
    }
}

/// In SPIR-V assembly, each line is a statement and `;` starts a comment. This gives the same lines in the syntax of C.
fn assembly_as_c(file: &SourceFile) -> SourceFile {
    let mut text = String::new();
    for line in file.text.lines() {
        let (code, comment) = line.split_once(';').unwrap_or((line, ""));
        let statement = if code.trim().is_empty() { "" } else { "instruction;" };
        text += &format!("{statement} // {comment}\n");
    }
    SourceFile { name: file.name.clone(), text }
}

/// How a comment stands to the code around it.
struct Placement<'s, 't> {
    /// The statements that it is about. There are none if no code follows it.
    covered: &'s [Statement<'t>],
    /// No code comes before it on its line.
    is_alone: bool,
}

fn placement<'s, 't>(file: &SourceFile, comment: &Token, statements: &'s [Statement<'t>]) -> Placement<'s, 't> {
    let own_line = file.line_number(comment.span.start);
    let mut code = statements.iter().flat_map(|statement| &statement.tokens);
    let before = code.clone().take_while(|token| token.span.start < comment.span.start).last();
    let after = code.find(|token| token.span.start > comment.span.start);

    let is_alone = before.is_none_or(|token| file.line_number(token.span.start) < own_line);
    let line = match after {
        Some(token) if is_alone => file.line_number(token.span.start),
        _ => own_line,
    };
    let start = statements.partition_point(|statement| *statement.lines.end() < line);
    let end = statements.partition_point(|statement| *statement.lines.start() <= line);
    Placement { covered: &statements[start..end], is_alone }
}

/// Whether any kernel has a site on these lines of a file.
fn has_code(kernels: &[Arc<Kernel>], file: &SourceFile, lines: &RangeInclusive<u32>) -> bool {
    kernels.iter().any(|kernel| {
        let debug_info = &kernel.debug_info;
        let mut places = debug_info.sites.iter().map(|site| site.at);
        places.any(|at| lines.contains(&at.line) && debug_info.files[at.file].name == file.name)
    })
}

fn unknown_kind(name: &str) -> String {
    let names = FindingKind::names();
    let advice = match nearest_name(name, &names) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("choose from `{}`", names.join("`, `")),
    };
    format!("`{name}` is no kind of finding, so it allows nothing; {advice}")
}
