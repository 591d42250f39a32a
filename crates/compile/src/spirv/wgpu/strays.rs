//! Finds the code that naga places in an earlier statement than its own.
//!
//! The place of a run of instructions is that of its leftmost expression. Where a scalar is added to a vector, naga makes
//! an expression that widens the scalar, and gives that the place where the scalar was computed:
//!
//! ```text
//! let carry = totals[0];
//! items[t] = vectors[t] + carry;      the load of `vectors[t]` is placed on the line above
//! ```
//!
//! A part of a constant has the place of the constant in the same way. The module does not tell such a run from one that
//! belongs there, but naga's own form of the source does.

use std::collections::HashMap;

use naga::{Block, Function, Span, Statement};

use super::statements::Source;
use crate::wgsl::{inner_blocks, parse_unmapped};

/// For each byte offset at which naga places runs of a function's expressions, where each of them belongs, in order.
pub type Strays = HashMap<usize, Vec<usize>>;

/// The stray runs of each function, by its name. If naga cannot parse the text, none are known.
pub fn find(text: &str, source: &Source) -> HashMap<String, Strays> {
    let found = parse_unmapped(text, |mut module| {
        let helpers = module.functions.iter_mut().map(|(_, function)| function);
        let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
        let mut by_function = HashMap::new();
        for function in helpers.chain(entry_points) {
            let mut strays = Strays::new();
            add_block(&mut std::mem::take(&mut function.body), function, source, &mut strays);
            by_function.insert(function.name.clone().unwrap_or_default(), strays);
        }
        by_function
    });
    found.unwrap_or_else(|error| {
        log::debug!("some lines of the embedded WGSL may be too early: {}", error.message());
        HashMap::new()
    })
}

fn add_block(block: &mut Block, function: &Function, source: &Source, strays: &mut Strays) {
    let start_of = |span: Span| span.to_range().map(|range| range.start);
    for (statement, span) in block.span_iter_mut() {
        if let Statement::Emit(expressions) = statement
            && let Some(given) = span.and_then(|span| start_of(*span))
        {
            let starts = expressions.clone().filter_map(|found| start_of(function.expressions.get_span(found)));
            let own_statement = starts.clone().max().map(|last| source.statement_at(last));
            let own_start = starts.filter(|&start| Some(source.statement_at(start)) == own_statement).min();
            let is_stray = own_statement != Some(source.statement_at(given));
            strays.entry(given).or_default().push(if is_stray { own_start.unwrap_or(given) } else { given });
        }
        for inner in inner_blocks(statement) {
            add_block(inner, function, source, strays);
        }
    }
}
