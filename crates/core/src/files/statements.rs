//! Splits shader source into statements, without parsing it. All the languages end a statement as C does.

use std::ops::RangeInclusive;

use super::syntax::{Dialect, Token, logical_lines};

/// The condition in brackets after one of these is a statement of its own.
const CONTROL_KEYWORDS: [&str; 3] = ["if", "for", "while"];
/// Braces after one of these hold the fields of a type.
const TYPE_KEYWORDS: [&str; 3] = ["struct", "class", "interface"];
/// Braces after one of these hold names that the whole shader can use.
const BLOCK_KEYWORDS: [&str; 6] = ["cbuffer", "tbuffer", "buffer", "uniform", "shared", "namespace"];

/// The tokens up to a `;`, a `{` or a `}`, which is the last of them. A preprocessor directive is a statement too.
pub struct Statement<'t> {
    /// There is at least one.
    pub tokens: Vec<Token<'t>>,
    pub lines: RangeInclusive<u32>,
    /// The lines of the function that it is in or starts.
    pub function: Option<RangeInclusive<u32>>,
    /// It is outside all functions and types.
    pub is_global: bool,
}

impl Statement<'_> {
    pub fn has_word(&self, words: &[&str]) -> bool {
        self.tokens.iter().any(|token| words.contains(&token.text))
    }

    /// The tokens that are outside round and square brackets.
    pub fn outer_tokens(&self) -> Vec<&Token<'_>> {
        let mut depth = 0_usize;
        let mut outer = Vec::new();
        for token in &self.tokens {
            match token.text {
                "(" | "[" => depth += 1,
                ")" | "]" => depth = depth.saturating_sub(1),
                _ if depth == 0 => outer.push(token),
                _ => {}
            }
        }
        outer
    }

    fn ends_with(&self, symbol: &str) -> bool {
        self.tokens[0].text != "#" && self.tokens.last().is_some_and(|last| last.text == symbol)
    }
}

/// The statements of a file, in order.
pub fn statements(text: &str, dialect: Dialect) -> Vec<Statement<'_>> {
    let mut splitter = Splitter::default();
    for line in logical_lines(text, dialect) {
        let is_directive = line.is_directive();
        if is_directive {
            splitter.end_statement();
        }
        for token in line.tokens {
            if is_directive {
                splitter.append(token, &line.lines);
            } else {
                splitter.add_code(token, &line.lines);
            }
        }
        if is_directive {
            splitter.end_statement();
        }
    }
    let mut statements = splitter.statements;
    mark_blocks(&mut statements);
    statements
}

#[derive(Default)]
struct Splitter<'t> {
    statements: Vec<Statement<'t>>,
    /// The last statement has not ended.
    is_open: bool,
    /// It has one of the [`CONTROL_KEYWORDS`].
    is_control: bool,
    /// The round brackets that are open in it.
    depth: usize,
}

impl<'t> Splitter<'t> {
    fn add_code(&mut self, token: Token<'t>, lines: &RangeInclusive<u32>) {
        let text = token.text;
        self.append(token, lines);
        self.is_control |= CONTROL_KEYWORDS.contains(&text);
        match text {
            "(" => self.depth += 1,
            ")" if self.is_control && self.depth == 1 => self.end_statement(),
            ")" => self.depth = self.depth.saturating_sub(1),
            ";" if self.is_control && self.depth > 0 => {}
            ";" | "{" | "}" => self.end_statement(),
            _ => {}
        }
    }

    fn append(&mut self, token: Token<'t>, lines: &RangeInclusive<u32>) {
        match self.statements.last_mut() {
            Some(open) if self.is_open => {
                open.tokens.push(token);
                open.lines = *open.lines.start()..=*lines.end();
            }
            _ => {
                let statement =
                    Statement { tokens: vec![token], lines: lines.clone(), function: None, is_global: true };
                self.statements.push(statement);
                self.is_open = true;
            }
        }
    }

    fn end_statement(&mut self) {
        self.is_open = false;
        self.is_control = false;
        self.depth = 0;
    }
}

/// Tells each statement which kind of block it is in. An `#if` can leave a brace unmatched, and that one is ignored.
fn mark_blocks(statements: &mut [Statement]) {
    let mut openers = Vec::new();
    for index in 0..statements.len() {
        if statements[index].ends_with("{") {
            openers.push(index);
        } else if statements[index].ends_with("}")
            && let Some(opener) = openers.pop()
        {
            mark_block(&mut statements[opener..=index]);
        }
    }
}

/// The first statement opens the block, and the last closes it. The blocks inside it have been marked.
fn mark_block(block: &mut [Statement]) {
    let heading = block[0].outer_tokens();
    let has_keyword = |keywords: &[&str]| heading.iter().any(|token| keywords.contains(&token.text));
    if has_keyword(&BLOCK_KEYWORDS) {
        return;
    }
    let is_function = !has_keyword(&TYPE_KEYWORDS);
    let lines = *block[0].lines.start()..=*block[block.len() - 1].lines.end();
    for statement in block {
        statement.is_global = false;
        if is_function {
            statement.function = Some(lines.clone());
        }
    }
}
