//! Splits a file into directives and the code between them.

use std::ops::Range;

use lanescope_core::files::syntax::{Dialect, LogicalLine, Token, TokenKind, logical_lines};

use crate::wgsl::scan::{span_of, text_at};

pub struct Directive<'t> {
    /// The word after the `#`.
    pub keyword: &'t str,
    /// The tokens after the keyword, without the backslashes that continue the line.
    pub operands: Vec<Token<'t>>,
    pub span: Range<usize>,
}

/// Some code, and the directive that ends it.
pub struct Section<'t> {
    pub code: Vec<Token<'t>>,
    /// The bytes of the code, with the comments around it.
    pub span: Range<usize>,
    /// `None` at the end of the file.
    pub directive: Option<Directive<'t>>,
}

pub fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    let mut code = Vec::new();
    let mut code_start = 0;
    let mut lines = logical_lines(text, Dialect::Wgsl).into_iter();
    while let Some(line) = lines.next() {
        if !is_directive(&line) {
            code.extend(line.tokens);
            continue;
        }
        let mut tokens = line.tokens;
        // The braces of an import may span lines without backslashes.
        let mut open_braces = brace_balance(&tokens);
        while tokens[1].text == "import"
            && open_braces > 0
            && let Some(next) = lines.next()
        {
            open_braces += brace_balance(&next.tokens);
            tokens.extend(next.tokens);
        }

        let span = span_of(&tokens);
        let operands = tokens[2..].iter().filter(|token| token.text != "\\").cloned().collect();
        let directive = Some(Directive { keyword: tokens[1].text, operands, span: span.clone() });
        sections.push(Section { code: std::mem::take(&mut code), span: code_start..span.start, directive });
        code_start = span.end;
    }
    sections.push(Section { code, span: code_start..text.len(), directive: None });
    sections
}

/// A line that starts with `#{NAME}` or `#NAME` is code with a placeholder.
fn is_directive(line: &LogicalLine) -> bool {
    let has_word = line.tokens.get(1).is_some_and(|token| token.kind == TokenKind::Word);
    line.is_directive() && has_word && text_at(&line.tokens, 1).starts_with(char::is_lowercase)
}

fn brace_balance(tokens: &[Token]) -> isize {
    let count = |brace: &str| tokens.iter().filter(|token| token.text == brace).count() as isize;
    count("{") - count("}")
}
