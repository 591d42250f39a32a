//! Applies WESL's `@if`, `@elif` and `@else` to the text.
//!
//! The `wesl` crate does this to its syntax tree, which has no way back to the author's lines. Its version here also
//! lacks `@if(…) { … }` around declarations, where the braces only group, and open no scope.

use std::collections::HashMap;
use std::ops::Range;

use lanescope_core::base::error::{Error, ErrorKind, Result, bail};
use lanescope_core::base::limits;
use lanescope_core::files::syntax::{Token, TokenKind};

use crate::wgsl::condition;
use crate::wgsl::mapped::{Edit, MappedText};
use crate::wgsl::scan::{self, after_group, span_of, text_at};
use crate::wgsl::sources::Sources;

const CONDITIONS: [&str; 3] = ["if", "elif", "else"];
/// What starts with one of these ends with a block.
const BLOCK_KEYWORDS: [&str; 9] = ["fn", "struct", "for", "while", "loop", "switch", "case", "default", "continuing"];

pub fn apply(text: MappedText, sources: &mut Sources) -> Result<MappedText> {
    let tokens = text.tokens();
    if !(0..tokens.len()).any(|index| is_condition(&tokens, index)) {
        return Ok(text);
    }
    refuse_deep_blocks(&text, &tokens)?;

    let mut selector = Selector { text: &text, tokens: &tokens, sources, chains: HashMap::new(), edits: Vec::new() };
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        index = match token.text {
            "@" => selector.select(index).map_err(|error| text.place(error, &token.span))?,
            _ => index + 1,
        };
    }
    Ok(text.edited(selector.edits))
}

/// Looking for the end of a block, or printing one, takes time for each block around it.
pub fn refuse_deep_blocks(text: &MappedText, tokens: &[Token]) -> Result<()> {
    let mut depth: usize = 0;
    for token in tokens {
        match token.text {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::WGSL_NESTING {
            let message = format!("blocks are nested more deeply than the limit of {}", limits::WGSL_NESTING);
            return Err(text.place(Error::of_kind(ErrorKind::Limit, message), &token.span));
        }
    }
    Ok(())
}

fn is_condition(tokens: &[Token], index: usize) -> bool {
    text_at(tokens, index) == "@" && CONDITIONS.contains(&text_at(tokens, index + 1))
}

struct Selector<'a, 's> {
    text: &'a MappedText,
    tokens: &'a [Token<'a>],
    sources: &'a mut Sources<'s>,
    /// For the token after each node with `@if` or `@elif`, whether a node of that chain has been kept.
    chains: HashMap<usize, bool>,
    edits: Vec<Edit>,
}

impl Selector<'_, '_> {
    /// Keeps or removes the node whose attributes start at `start`. Returns the index from which to go on.
    fn select(&mut self, start: usize) -> Result<usize> {
        let tokens = self.tokens;
        let mut conditions = Vec::new();
        let mut node = start;
        while text_at(tokens, node) == "@" {
            let has_arguments = text_at(tokens, node + 2) == "(" && text_at(tokens, node + 1) != "else";
            let end = if has_arguments { after_group(tokens, node + 2) } else { (node + 2).min(tokens.len()) };
            if is_condition(tokens, node) {
                conditions.push(&tokens[node..end]);
            }
            node = end;
        }
        let attribute = match conditions[..] {
            [] => return Ok(node),
            [only] => only,
            _ => bail!("there is more than one `@if`, `@elif` or `@else` here"),
        };

        let keyword = attribute[1].text;
        let earlier_was_kept = match self.chains.get(&start) {
            _ if keyword == "if" => false,
            Some(&was_kept) => was_kept,
            None => bail!("this `@{keyword}` does not follow an `@if`"),
        };
        let is_kept = (keyword == "else" || self.holds(&attribute[2..])?) && !earlier_was_kept;
        let end = node_end(tokens, node);
        if keyword != "else" {
            self.chains.insert(end, earlier_was_kept || is_kept);
        }

        if !is_kept {
            if !earlier_was_kept {
                self.sources.skipped.add(scan::declared_names(&tokens[node..end]), &self.text.text[span_of(attribute)]);
            }
            self.remove(start..end);
            return Ok(end);
        }
        self.edits.push(Edit::new(span_of(attribute), " "));
        if text_at(tokens, node) == "{" {
            if tokens[end - 1].text != "}" || scan::find(tokens, node + 1, "}") != end - 1 {
                bail!("the block of this `@{keyword}` is not closed");
            }
            self.remove(node..node + 1);
            self.remove(end - 1..end);
        }
        Ok(node)
    }

    fn remove(&mut self, indices: Range<usize>) {
        self.edits.push(Edit::new(span_of(&self.tokens[indices]), " "));
    }

    /// A feature is on if there is a define of its name, unless its value is 0 or `false`.
    fn holds(&mut self, condition: &[Token]) -> Result<bool> {
        let mut expression = String::new();
        for token in condition {
            if token.kind != TokenKind::Word || token.text == "true" {
                expression += token.text;
                continue;
            }
            let define = self.sources.request.defines.iter().rfind(|define| define.name() == token.text);
            let is_on = define.is_some_and(|define| !["0", "false"].contains(&define.value().trim()));
            expression += &format!(" {is_on} ");
            self.sources.consulted.insert(token.text.into());
        }
        Ok(condition::evaluate(&expression)? != 0)
    }
}

/// The index after the declaration, statement, field, parameter or clause that starts at `start`.
fn node_end(tokens: &[Token], start: usize) -> usize {
    let after_block = |from: usize| {
        let open = scan::find(tokens, from, "{");
        if text_at(tokens, open) == "{" { after_group(tokens, open) } else { open }
    };
    let after_next = |separator: &str| {
        let found = scan::find(tokens, start, separator);
        found + usize::from(text_at(tokens, found) == separator)
    };
    match text_at(tokens, start) {
        "{" => after_block(start),
        "if" | "else" => {
            let mut end = after_block(start);
            while text_at(tokens, end) == "else" {
                end = after_block(end + 1);
            }
            end
        }
        keyword if BLOCK_KEYWORDS.contains(&keyword) => {
            let end = after_block(start);
            end + usize::from(text_at(tokens, end) == ";")
        }
        _ if text_at(tokens, start + 1) == ":" && !scan::is_path_separator(tokens, start + 1) => after_next(","),
        _ => after_next(";"),
    }
}
