//! Declares each name of a function, in the innermost block that holds all the lines which mention it.
//!
//! The debugger takes the scopes of names from the text, so a watch works wherever the listing has its name. Most names
//! are declared by their first assignment. A value that is computed in a loop and used after it is declared ahead.

use std::collections::HashMap;

use super::plan::Plan;
use super::statements::{Variable, VariableKind};
use super::structure::Line;

/// Adds the declarations to the lines of a function.
pub fn declare(mut lines: Vec<Line>, plan: &Plan, variables: &[Variable]) -> Vec<Line> {
    let nesting = Nesting::of(&lines);
    let own_lines: HashMap<usize, usize> =
        lines.iter().enumerate().filter_map(|(index, line)| Some((line.item?, index))).collect();
    let line_of = |item: usize| own_lines.get(&plan.statement_of(item)).copied();

    let mut ahead: HashMap<usize, Vec<String>> = HashMap::new();
    for variable in variables {
        let first = line_of(variable.first).unwrap_or(0);
        let mut start = nesting.statement_in_block_with(first, line_of(variable.last).unwrap_or(first));
        if start == first && variable.starts_assigned {
            lines[first].text.insert_str(0, if variable.kind == VariableKind::Value { "let " } else { "var " });
            continue;
        }
        if variable.kind == VariableKind::Local {
            start = nesting.statement_in_block_with(first, lines.len().saturating_sub(2));
        }
        ahead.entry(start).or_default().push(format!("var {}: {};", variable.name, variable.type_text));
    }

    let mut declared = Vec::new();
    for (index, line) in lines.into_iter().enumerate() {
        for text in ahead.remove(&index).unwrap_or_default() {
            declared.push(Line { depth: line.depth.max(1), text, item: None });
        }
        declared.push(line);
    }
    declared
}

/// How the lines of a function nest. Lines go by their indices.
struct Nesting {
    /// For each line, the first line after it that is outside its block.
    block_ends: Vec<usize>,
    /// For each line, the first line of the statement around it.
    parents: Vec<Option<usize>>,
}

impl Nesting {
    fn of(lines: &[Line]) -> Self {
        let mut block_ends = vec![lines.len(); lines.len()];
        let mut parents = Vec::new();
        // The lines whose block has not ended, and the last statement that started at each depth in use.
        let mut unended: Vec<usize> = Vec::new();
        let mut statements: Vec<usize> = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            while let Some(ended) = unended.pop_if(|&mut earlier| lines[earlier].depth > line.depth) {
                block_ends[ended] = index;
            }
            unended.push(index);
            if line.starts_statement() {
                while statements.pop_if(|&mut earlier| lines[earlier].depth >= line.depth).is_some() {}
                parents.push(statements.last().copied());
                statements.push(index);
            } else {
                parents.push(None);
            }
        }
        Self { block_ends, parents }
    }

    /// The first line of the innermost statement that holds the line `first`, and whose block also holds `last`.
    fn statement_in_block_with(&self, first: usize, last: usize) -> usize {
        let mut statement = first;
        while self.block_ends[statement] <= last
            && let Some(parent) = self.parents[statement]
        {
            statement = parent;
        }
        statement
    }
}
