//! Hands out the names of a listing. Each is an identifier that a watch can use, and stands for one thing only.

use std::collections::{HashMap, HashSet};

/// A longer name of the module is cut to this many characters.
const MAX_CHARACTERS: usize = 128;

/// The words of the listing itself.
const RESERVED: [&str; 36] = [
    "alias",
    "array",
    "bool",
    "break",
    "case",
    "const",
    "continue",
    "continuing",
    "default",
    "else",
    "f16",
    "f32",
    "f64",
    "fallthrough",
    "false",
    "fn",
    "for",
    "goto",
    "i16",
    "i32",
    "i64",
    "i8",
    "if",
    "let",
    "loop",
    "override",
    "return",
    "struct",
    "switch",
    "true",
    "u32",
    "undefined",
    "unless",
    "unreachable",
    "var",
    "while",
];

/// The names that are taken in one scope: the module, or a function.
#[derive(Default)]
pub struct Identifiers {
    taken: HashSet<String>,
    /// For each name that was asked for twice, the last number that was put after it.
    suffixes: HashMap<String, u32>,
    /// The number in the last name that was made up.
    last_number: u32,
    kind_counts: HashMap<&'static str, u32>,
}

impl Identifiers {
    /// Takes the name that is closest to `wanted`: that itself, or else `wanted_2`, `wanted_3` and so on.
    pub fn take(&mut self, wanted: &str, outer: Option<&Self>) -> String {
        let base = identifier(wanted);
        let mut name = base.clone();
        while !self.try_take(&name, outer) {
            let suffix = self.suffixes.entry(base.clone()).or_insert(1);
            *suffix += 1;
            name = format!("{base}_{suffix}");
        }
        name
    }

    /// Makes up a name from a prefix and the next number. All prefixes share the numbers, so these rise down the page.
    pub fn make_up(&mut self, prefix: &str, outer: Option<&Self>) -> String {
        loop {
            self.last_number += 1;
            let name = format!("{prefix}{}", self.last_number);
            if self.try_take(&name, outer) {
                return name;
            }
        }
    }

    /// The name to ask for next for something of a kind: `shared0`, then `shared1`.
    pub fn next_of_kind(&mut self, kind: &'static str) -> String {
        let count = self.kind_counts.entry(kind).or_default();
        *count += 1;
        format!("{kind}{}", *count - 1)
    }

    fn try_take(&mut self, name: &str, outer: Option<&Self>) -> bool {
        let is_outer = outer.is_some_and(|outer| outer.taken.contains(name));
        !is_outer && !RESERVED.contains(&name) && self.taken.insert(name.into())
    }
}

/// A name with `_` for each character that an identifier cannot have.
pub fn identifier(name: &str) -> String {
    let characters = name.chars().take(MAX_CHARACTERS);
    let text: String = characters.map(|character| if character.is_alphanumeric() { character } else { '_' }).collect();
    if text.starts_with(|first: char| first.is_alphabetic() || first == '_') { text } else { format!("_{text}") }
}

/// `GroupAdd` as `groupAdd`.
pub fn lower_camel_case(name: &str) -> String {
    let mut characters = name.chars();
    characters.next().map(|first| first.to_ascii_lowercase()).into_iter().chain(characters).collect()
}
