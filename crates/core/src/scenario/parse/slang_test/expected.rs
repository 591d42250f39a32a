//! The output that a Slang test expects, from FileCheck comments or from a file beside the shader.

use std::iter;
use std::sync::Arc;

use regex::Regex;

use super::comment::Comment;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::named::Named;
use crate::files::{FilePath, SourceFile};
use crate::scenario::json::JsonNode;
use crate::scenario::model::{ExpectedLine, ExpectedPrintout, Placement};

/// A test that expects more values than this has surely mistyped a count.
const MAX_EXPECTED_LINES: usize = 1 << 20;

/// A typed printout starts with a line such as `type: int32_t`. It is not compared, since the shader settles the type.
const TYPE_LINE_START: &str = "type:";

/// What one FileCheck comment asks for.
struct Directive<'f> {
    text: &'f str,
    placement: Placement,
    /// How many lines must match, one after the other.
    count: usize,
}

/// Reads the comments `PREFIX: 1`, `PREFIX-NEXT: 1`, `PREFIX-COUNT-4: 1` and so on. There must be at least one.
pub fn from_comments(comments: &[Comment], prefix: &str, test_line: &Comment) -> Result<Vec<ExpectedLine>> {
    let mut lines = Vec::new();
    for comment in comments {
        let Some(Directive { text, placement, count }) = parse_directive(comment, prefix)? else { continue };
        if count > MAX_EXPECTED_LINES - lines.len() {
            let message = format!("this is past the limit of {MAX_EXPECTED_LINES} expected values");
            return Err(comment.error_of_kind(ErrorKind::Limit, message));
        }
        let line = expected_line(text, placement).map_err(|error| comment.locate(error, comment.text))?;
        lines.extend(iter::repeat_n(line, count));
    }

    if lines.is_empty() {
        let error = test_line.error(format!("the test expects the comments `{prefix}:`, and there are none"));
        return Err(error.help(format!("add `// {prefix}: VALUE` for each value")));
    }
    Ok(lines)
}

/// Returns `None` for a comment that expects no value.
fn parse_directive<'f>(comment: &Comment<'f>, prefix: &str) -> Result<Option<Directive<'f>>> {
    let Some(after_prefix) = comment.text.strip_prefix(prefix) else { return Ok(None) };
    let Some((suffix, text)) = after_prefix.split_once(':') else { return Ok(None) };
    let text = text.trim();
    if text.starts_with(TYPE_LINE_START) {
        return Ok(None);
    }

    if let Some(count) = suffix.strip_prefix("-COUNT-") {
        let count = comment.number(count).u32()? as usize;
        return Ok(Some(Directive { text, placement: Placement::Later, count }));
    }
    let placement = match suffix {
        "" => Placement::Later,
        "-NEXT" => Placement::Next,
        "-DAG" => Placement::Anywhere,
        "-NOT" => Placement::Nowhere,
        "-SAME" | "-EMPTY" | "-LABEL" => {
            return Err(comment.error_of_kind(ErrorKind::Unsupported, format!("`{prefix}{suffix}` is not supported")));
        }
        _ => return Ok(None),
    };
    Ok(Some(Directive { text, placement, count: 1 }))
}

/// Finds `SHADER.expected.txt` beside the shader, in any letter case.
pub fn find_file(shader: &FilePath) -> Option<FilePath> {
    let FilePath::Disk(path) = shader else { return None };
    let wanted = format!("{}.expected.txt", shader.short_name());
    let exact = path.with_file_name(&wanted);
    if exact.exists() {
        return Some(FilePath::Disk(exact));
    }

    let folder = path.with_file_name(".");
    let entries =
        folder.read_dir().inspect_err(|cause| log::warn!("cannot list {}: {cause}", folder.display())).ok()?;
    let found = entries.flatten().find(|entry| entry.file_name().eq_ignore_ascii_case(&wanted))?;
    Some(FilePath::Disk(path.with_file_name(found.file_name())))
}

/// Reads a file that has one expected value on each line.
pub fn from_file(file: &SourceFile) -> Result<Vec<ExpectedLine>> {
    let values = file.text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(TYPE_LINE_START));
    values.map(|value| expected_line(value, Placement::Next)).collect()
}

/// Reads a scenario's `printout`, which expects the same things as a test can.
pub fn from_scenario(printout: &JsonNode) -> Result<ExpectedPrintout> {
    let mut lines = Vec::new();
    for node in printout.items_of("lines") {
        let (directive, text) = node.text()?.split_once(':').unwrap_or_default();
        let Some(placement) = Placement::from_name(directive) else {
            let known = Placement::NAMES.iter().map(|(_, name)| name);
            return Err(node
                .error("this does not start with a directive, as `CHECK: 1` does")
                .suggest(directive, known));
        };
        lines.push(expected_line(text.trim(), placement).map_err(|error| node.locate(error))?);
    }
    let flag = |key| printout.get(key).map_or(Ok(false), JsonNode::flag);
    Ok(ExpectedPrintout { is_typed: flag("typed")?, lines, is_exhaustive: flag("complete")? })
}

fn expected_line(text: &str, placement: Placement) -> Result<ExpectedLine> {
    let pattern = if text.contains("{{") { Some(Arc::new(compile_pattern(text)?)) } else { None };
    Ok(ExpectedLine { text: text.into(), pattern, placement })
}

/// In FileCheck, `{{...}}` holds a regular expression and all else is literal. Like plain text, the pattern may leave
/// out the leading zeros and the last decimals of a value.
fn compile_pattern(text: &str) -> Result<Regex> {
    let mut body = String::new();
    let mut is_literal = true;
    for piece in text.split("{{").flat_map(|piece| piece.splitn(2, "}}")) {
        body += &if is_literal { regex::escape(piece) } else { format!("(?:{piece})") };
        is_literal = !is_literal;
    }

    let decimals = if text.contains('.') { r"\d*" } else { r"(?:\.0*)?" };
    Regex::new(&format!("(?i)^0*{body}{decimals}$")).map_err(|_| Error::new(format!("`{text}` is not a valid pattern")))
}
