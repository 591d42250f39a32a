//! Honours `#pragma pack_matrix`, which `slangc` ignores, through its option for all matrices of a shader.

use std::ops::Range;

use lanescope_core::base::error::Result;
use lanescope_core::files::syntax::{self, Dialect};
use lanescope_core::shader::HlslOption;

use crate::front_end::Job;
use crate::slang::{self, Input};

/// What `slangc` is made to print for each pragma that takes effect.
const ROW_MAJOR_MARK: &str = "lanescope_row_major";
const COLUMN_MAJOR_MARK: &str = "lanescope_column_major";

struct Pragma {
    span: Range<usize>,
    is_row_major: bool,
}

/// Sets how `input` packs its matrices. Returns a remark if that is not right for all of them.
pub fn choose_packing(job: &Job, input: &mut Input) -> Result<Option<String>> {
    let by_default = job.request.hlsl_options.contains(&HlslOption::RowMajor);
    input.is_row_major = by_default;
    if input.sources.texts().flat_map(pragmas).all(|pragma| pragma.is_row_major == by_default) {
        return Ok(None);
    }

    // Only the preprocessor knows which pragmas are under a false `#if`, so each is turned into a warning.
    let mut marked = input.clone();
    for text in marked.sources.texts_mut() {
        for pragma in pragmas(text).into_iter().rev() {
            let mark = if pragma.is_row_major { ROW_MAJOR_MARK } else { COLUMN_MAJOR_MARK };
            text.replace_range(pragma.span, &format!("#warning {mark}"));
        }
    }
    let log = slang::log_of(job, &marked)?;
    let (default_mark, other_mark) =
        if by_default { (ROW_MAJOR_MARK, COLUMN_MAJOR_MARK) } else { (COLUMN_MAJOR_MARK, ROW_MAJOR_MARK) };
    if !log.contains(other_mark) {
        return Ok(None);
    }

    input.is_row_major = !by_default;
    if !log.contains(default_mark) && !input.sources.texts().any(has_matrix_before_pragma) {
        return Ok(None);
    }
    let packing = if input.is_row_major { "row_major" } else { "column_major" };
    Ok(Some(format!(
        "slangc packs every matrix of {} as `{packing}`, and DXC only those that `#pragma pack_matrix` covers",
        input.sources.original.short_name()
    )))
}

fn pragmas(text: &str) -> Vec<Pragma> {
    let mut pragmas = Vec::new();
    for line in syntax::logical_lines(text, Dialect::C) {
        let words: Vec<&str> = line.tokens.iter().map(|token| token.text).collect();
        if let ["#", "pragma", "pack_matrix", "(", packing, ")"] = words[..] {
            let span = line.tokens[0].span.start..line.tokens[words.len() - 1].span.end;
            pragmas.push(Pragma { span, is_row_major: packing == "row_major" });
        }
    }
    pragmas
}

/// Whether a matrix type, or a file that may have one, comes before the first pragma of a text.
fn has_matrix_before_pragma(text: &str) -> bool {
    let Some(first) = pragmas(text).into_iter().next() else { return false };
    let is_matrix = |word: &str| matches!(word.as_bytes(), [.., b'1'..=b'4', b'x', b'1'..=b'4']) || word == "matrix";
    syntax::code(&text[..first.span.start], Dialect::C)
        .iter()
        .any(|token| is_matrix(token.text) || token.text == "include")
}
