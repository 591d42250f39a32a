//! Splits WGSL into statements, at each `;`, `{` and `}`. So the head of a `for` is three of them.

use std::collections::HashMap;
use std::ops::Range;

use lanescope_core::files::syntax::{self, Dialect, Token};

use crate::wgsl::{declared_name, line_starts};

pub struct Source<'t> {
    pub statements: Vec<Statement<'t>>,
    line_starts: Vec<usize>,
    /// The statements from the head of each function up to that of the next.
    functions: HashMap<&'t str, Range<usize>>,
    /// The statement that declares each variable of shared memory.
    shared_variables: HashMap<&'t str, usize>,
}

pub struct Statement<'t> {
    /// There is at least one.
    pub tokens: Vec<Token<'t>>,
    /// The index of the first statement after the block that it is in.
    pub block_end: usize,
}

impl<'t> Source<'t> {
    pub fn new(text: &'t str) -> Self {
        let statements = split(&syntax::code(text, Dialect::Wgsl));
        let mut functions = HashMap::new();
        let mut shared_variables = HashMap::new();
        let mut end = statements.len();
        for (index, statement) in statements.iter().enumerate().rev() {
            if let Some(name) = statement.function_name() {
                functions.insert(name.text, index..end);
                end = index;
            } else if let Some(name) = statement.declared_by("var")
                && statement.mentions("workgroup")
            {
                shared_variables.insert(name, index);
            }
        }
        Self { statements, line_starts: line_starts(text), functions, shared_variables }
    }

    pub fn function(&self, name: &str) -> Option<Range<usize>> {
        self.functions.get(name).cloned()
    }

    pub fn shared_variable(&self, name: &str) -> Option<&Statement<'t>> {
        self.shared_variables.get(name).map(|&index| &self.statements[index])
    }

    /// The byte offset of a line and a column. naga counts both from 1, and columns in bytes.
    pub fn offset_of(&self, line: u32, column: u32) -> Option<usize> {
        Some(self.line_starts.get(line.checked_sub(1)? as usize)? + column.checked_sub(1)? as usize)
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The index of the statement that a byte offset is in, or of the next one.
    pub fn statement_at(&self, offset: usize) -> usize {
        self.statements.partition_point(|statement| statement.tokens.last().is_some_and(|last| last.span.end <= offset))
    }
}

fn split<'t>(tokens: &[Token<'t>]) -> Vec<Statement<'t>> {
    let is_separator = |token: &Token| matches!(token.text, ";" | "{" | "}");
    let mut statements: Vec<Statement> = Vec::new();
    // For each open block, the statements that are directly in it.
    let mut blocks: Vec<Vec<usize>> = Vec::new();
    for part in tokens.split_inclusive(is_separator) {
        let tokens: Vec<Token> = part.iter().filter(|token| !is_separator(token)).cloned().collect();
        if !tokens.is_empty() {
            if let Some(block) = blocks.last_mut() {
                block.push(statements.len());
            }
            statements.push(Statement { tokens, block_end: usize::MAX });
        }
        match part.last().map(|token| token.text) {
            Some("{") => blocks.push(Vec::new()),
            Some("}") => {
                for index in blocks.pop().unwrap_or_default() {
                    statements[index].block_end = statements.len();
                }
            }
            _ => {}
        }
    }
    statements
}

impl<'t> Statement<'t> {
    pub fn start(&self) -> usize {
        self.tokens[0].span.start
    }

    pub fn starts_with(&self, word: &str) -> bool {
        self.tokens[0].text == word
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.text == word)
    }

    /// The name of the function, if this is the head of one.
    pub fn function_name(&self) -> Option<&Token<'t>> {
        self.tokens.get(self.tokens.iter().position(|token| token.text == "fn")? + 1)
    }

    /// The name that it declares with the keyword `let` or `var`.
    pub fn declared_by(&self, keyword: &str) -> Option<&'t str> {
        declared_name(&self.tokens[self.tokens.iter().position(|token| token.text == keyword)?..])
    }

    /// The name that it gives to a pointer, as `let p = &tile[i]` does.
    pub fn declared_pointer(&self) -> Option<&'t str> {
        if self.value_start()? == "&" { self.declared_by("let") } else { None }
    }

    /// The first token after its `=` that is no parenthesis.
    pub fn value_start(&self) -> Option<&'t str> {
        let value = self.tokens.iter().skip_while(|token| token.text != "=").skip(1);
        value.map(|token| token.text).find(|&text| text != "(")
    }
}
