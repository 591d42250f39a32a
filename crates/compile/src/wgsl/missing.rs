//! Asks for the defines that a shader needs and was not given, all at once.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::syntax::TokenKind;
use regex::Regex;

use super::mapped::MappedText;
use super::scan::{self, text_at};

/// The most names, or conditions of one name, that a message lists.
const MAX_LISTED: usize = 12;

static STAND_IN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"lanescope_missing_(\w+?)_lanescope").expect("the pattern is valid"));

/// An identifier that takes the place of a value which was not given, until [`refuse_stand_ins`] finds it.
pub fn stand_in(name: &str) -> String {
    format!("lanescope_missing_{name}_lanescope")
}

/// For each name that is declared in code that was left out, the conditions that would have let it in.
#[derive(Default)]
pub struct Skipped(HashMap<String, Vec<String>>);

impl Skipped {
    pub fn add(&mut self, names: Vec<&str>, condition: &str) {
        for name in names {
            let conditions = self.0.entry(name.into()).or_default();
            if conditions.len() <= MAX_LISTED && !conditions.iter().any(|known| known == condition) {
                conditions.push(condition.into());
            }
        }
    }

    /// Says how to have `name` declared, if that is a matter of defines.
    pub fn advice(&self, name: &str) -> Option<String> {
        let conditions = self.0.get(name)?;
        Some(format!("`{name}` is declared only under {}: choose with -D", quoted_list(conditions, "or")))
    }
}

/// A name that is used and has no value.
struct Use<'t> {
    name: &'t str,
    span: Range<usize>,
}

pub fn refuse_stand_ins(text: &MappedText, skipped: &Skipped) -> Result<()> {
    // This is much quicker than to compile the pattern.
    if !text.text.contains("lanescope_missing_") {
        return Ok(());
    }
    let mut uses = Vec::new();
    for found in STAND_IN.captures_iter(&text.text) {
        let (_, [name]) = found.extract();
        uses.push(Use { name, span: found.get_match().range() });
    }
    if uses.is_empty() {
        return Ok(());
    }
    uses.extend(undeclared(text, skipped));
    Err(ask_for(&uses, text, skipped))
}

/// The error for the identifier at `span`, which naga does not know. `None` if it looks like a plain mistake.
pub fn explain_unknown(text: &MappedText, span: Range<usize>, skipped: &Skipped) -> Option<Error> {
    let name = text.text.get(span.clone())?;
    if !looks_like_define(name) && !skipped.0.contains_key(name) {
        return None;
    }
    let mut uses = vec![Use { name, span }];
    uses.extend(undeclared(text, skipped));
    Some(ask_for(&uses, text, skipped))
}

/// The error for a text that cannot be translated, if it lacks defines, which is the likely cause.
pub fn ask_for_any(text: &MappedText, skipped: &Skipped) -> Option<Error> {
    let uses = undeclared(text, skipped);
    (!uses.is_empty()).then(|| ask_for(&uses, text, skipped))
}

/// naga's own names in capitals are those of ray queries.
fn looks_like_define(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase) && !name.starts_with("RAY_")
}

/// The uses of names that the text does not declare, and that cannot be WGSL's own.
fn undeclared<'t>(text: &'t MappedText, skipped: &Skipped) -> Vec<Use<'t>> {
    let tokens = text.tokens();
    let declared: HashSet<&str> = scan::declared_names(&tokens).into_iter().collect();
    let mut uses = Vec::new();
    for (index, token) in tokens.iter().enumerate().skip(1) {
        let name = token.text;
        let is_wanted =
            looks_like_define(name) || (name.starts_with(char::is_uppercase) && skipped.0.contains_key(name));
        let is_field = tokens[index - 1].text == ".";
        let is_matrix_role = ["A", "B", "C"].contains(&name) && text_at(&tokens, index + 1) == ">";
        if token.kind == TokenKind::Word && is_wanted && !is_field && !is_matrix_role && !declared.contains(name) {
            uses.push(Use { name, span: token.span.clone() });
        }
    }
    uses
}

/// The error is placed at the first of the uses.
fn ask_for(uses: &[Use], text: &MappedText, skipped: &Skipped) -> Error {
    let mut seen = HashSet::new();
    let mut names: Vec<&str> = uses.iter().map(|found| found.name).collect();
    names.retain(|name| seen.insert(*name));

    let mut advice = Vec::new();
    let mut options = Vec::new();
    for name in names.iter().take(MAX_LISTED) {
        match skipped.advice(name) {
            Some(line) => advice.push(line),
            None => options.push(format!("-D {name}=VALUE")),
        }
    }
    if !options.is_empty() {
        advice.insert(0, format!("give {}, or the same under \"defines\" in a scenario", options.join(" ")));
    }
    let verb = if names.len() == 1 { "is" } else { "are" };
    let error = Error::new(format!("{} {verb} not defined", quoted_list(&names, "and")));
    text.place(error, &uses[0].span).help(advice.join("\n"))
}

/// Gives "`a`, `b` and `c`".
pub fn quoted_list(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let mut quoted: Vec<String> = items.iter().take(MAX_LISTED).map(|item| format!("`{}`", item.as_ref())).collect();
    if items.len() > MAX_LISTED {
        quoted.push("others".into());
    }
    match quoted.split_last() {
        Some((last, before)) if !before.is_empty() => format!("{} {conjunction} {last}", before.join(", ")),
        _ => quoted.concat(),
    }
}
