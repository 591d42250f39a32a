//! Finds the expression in a source line that a finding or a step is about, so that it can be marked.
//!
//! A site knows its line but not its column, so the line's text is searched. In `tile[t] = tile[t + 1] + bias;`, a read
//! of `tile` is `tile[t + 1]`, and a write is `tile[t]`. If no expression fits, or several do, there is no answer, and
//! the report underlines the whole statement.

use std::ops::Range;

use crate::files::syntax::{self, Dialect, Token};
use crate::kernel::{Access, DebugInfo, Location, Site, SiteKind, VariableId};
use crate::trace::{Step, Trace};

/// How the names of wave operations start, in WGSL and GLSL and then in HLSL and Slang.
const WAVE_PREFIXES: [&str; 4] = ["subgroup", "quad", "Wave", "Quad"];
/// The store of `a[i] += b[j]` comes at most this many steps after its load.
const MAX_STEPS_TO_STORE: usize = 8;

/// What a line does with a variable.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mention {
    Read,
    Write,
}

/// The bytes of a line that read or write a variable, with its indices and fields.
pub(super) fn access_span(
    debug_info: &DebugInfo,
    location: Location,
    variable: VariableId,
    mention: Mention,
) -> Option<Range<usize>> {
    // An atomic writes with no `=`, so the text does not tell its direction.
    let has_atomic = debug_info.sites.iter().any(|site| {
        site.at == location && matches!(&site.kind, SiteKind::Atomic(_, access) if access.variable == variable)
    });
    let mention = if has_atomic { None } else { Some(mention) };
    find_access(debug_info.files[location.file].line(location.line), &debug_info.variables[variable].name, mention)
}

/// The bytes of a line that call a wave operation, with its arguments.
pub(super) fn wave_call_span(debug_info: &DebugInfo, location: Location) -> Option<Range<usize>> {
    find_wave_call(debug_info.files[location.file].line(location.line))
}

/// The bytes of a step's line that it stands for: what it assigns, accesses or calls.
///
/// If a line has several such sites and as many expressions, they are paired in the order of evaluation.
pub fn step_span(trace: &Trace, step: &Step) -> Option<Range<usize>> {
    let Step { debug_info, site, site_id: id, .. } = *step;
    let line = debug_info.files[site.at.file].line(site.at.line);
    let name = site.kind.access().map_or("", |access| &debug_info.variables[access.variable].name);
    let mut spans = match &site.kind {
        SiteKind::Load(_) => accesses(line, name, Some(Mention::Read))?,
        SiteKind::Atomic(..) => accesses(line, name, None)?,
        SiteKind::Store(_) | SiteKind::Assign(_) => accesses(line, name, Some(Mention::Write))?,
        SiteKind::Wave(_) => calls(line, is_wave_call)?,
        SiteKind::Call(callee) => calls(line, |name| name == debug_info.frames[*callee].function)?,
        _ => return None,
    };
    if let SiteKind::Load(access) = &site.kind
        && let Some(target) = spans.iter().position(|span| starts_with_assignment(line[span.end..].trim_start()))
        && spans.len() > 1
    {
        let target = spans.remove(target);
        return if is_stored_back(trace, step, access) { Some(target) } else { only(spans) };
    }
    // An inner expression is evaluated before the one around it.
    spans.sort_by_key(|span| span.end);

    let is_alike = |other: &&Site| {
        let subject = |site: &Site| site.kind.access().map(|access| access.variable);
        let is_same_place = other.at == site.at && other.frame == site.frame;
        is_same_place && other.kind.name() == site.kind.name() && subject(other) == subject(site)
    };
    let earlier = debug_info.sites[..id.index()].iter().filter(is_alike).count();
    let from_here = debug_info.sites[id.index()..].iter().filter(is_alike).count();
    if spans.len() == earlier + from_here { spans.into_iter().nth(earlier) } else { only(spans) }
}

/// Whether a load's line goes on to store to the same addresses. Compilers differ in whether `a[i] += a[j]` reads its
/// target first or last, so only the addresses tell which load is the target's.
pub(crate) fn is_stored_back(trace: &Trace, step: &Step, access: &Access) -> bool {
    let later = &trace.wave_steps(step.wave_id)[trace.count_steps_until(step.wave_id, step.index)..];
    let is_store = |next: &Step| next.site.kind.writes().is_some_and(|to| to.variable == access.variable);
    let store = later.iter().take(MAX_STEPS_TO_STORE).map(|&index| trace.step(index)).find(is_store);
    store.is_some_and(|store| step.active.lanes().all(|lane| trace.address(step, lane) == trace.address(&store, lane)))
}

fn find_access(line: &str, name: &str, mention: Option<Mention>) -> Option<Range<usize>> {
    only(accesses(line, name, mention)?)
}

/// Every mention of a variable in a line. It is `None` if one goes on past the end of the line.
fn accesses(line: &str, name: &str, mention: Option<Mention>) -> Option<Vec<Range<usize>>> {
    let tokens = syntax::code(line, Dialect::C);
    let mut spans = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let is_field = index > 0 && tokens[index - 1].text == ".";
        if token.text != name || is_field {
            continue;
        }
        let end = expression_end(&tokens, index)?;
        let after = line[end..].trim_start();
        let fits = match mention {
            Some(Mention::Read) => !starts_with_plain_assignment(after),
            Some(Mention::Write) => starts_with_assignment(after) || is_declaration(&tokens[..index]),
            None => true,
        };
        if fits {
            spans.push(token.span.start..end);
        }
    }
    Some(spans)
}

/// Whether the name that follows some tokens is being declared in WGSL, where a type may come before the `=`.
fn is_declaration(before: &[Token]) -> bool {
    before.last().is_some_and(|token| ["let", "var"].contains(&token.text))
}

fn find_wave_call(line: &str) -> Option<Range<usize>> {
    only(calls(line, is_wave_call)?)
}

pub(crate) fn is_wave_call(name: &str) -> bool {
    WAVE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// The calls in a line whose names pass a test, with their arguments.
fn calls(line: &str, is_wanted: impl Fn(&str) -> bool) -> Option<Vec<Range<usize>>> {
    let tokens = syntax::code(line, Dialect::C);
    let mut spans = Vec::new();
    for (index, pair) in tokens.windows(2).enumerate() {
        if pair[1].text == "(" && is_wanted(pair[0].text) {
            let close = closing_bracket(&tokens, index + 1)?;
            spans.push(pair[0].span.start..tokens[close].span.end);
        }
    }
    Some(spans)
}

fn only(mut spans: Vec<Range<usize>>) -> Option<Range<usize>> {
    if spans.len() == 1 { spans.pop() } else { None }
}

/// The byte after the indices, fields and method calls that follow the name at `tokens[name]`. It is `None` if they go
/// on past the end of the line.
fn expression_end(tokens: &[Token], name: usize) -> Option<usize> {
    let mut last = name;
    while let Some(next) = tokens.get(last + 1) {
        last = match next.text {
            "[" | "(" => closing_bracket(tokens, last + 1)?,
            "." => last + 2,
            _ => break,
        };
    }
    Some(tokens.get(last)?.span.end)
}

/// The index of the token that closes the bracket at `tokens[open]`.
fn closing_bracket(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(open) {
        match token.text {
            "[" | "(" => depth += 1,
            "]" | ")" => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Some(index);
        }
    }
    None
}

fn starts_with_plain_assignment(text: &str) -> bool {
    text.starts_with('=') && !text.starts_with("==")
}

fn starts_with_assignment(text: &str) -> bool {
    const COMPOUND: [&str; 12] = ["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"];
    starts_with_plain_assignment(text) || COMPOUND.iter().any(|operator| text.starts_with(operator))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_access_is_found_only_where_one_expression_fits() {
        let read = Some(Mention::Read);
        let write = Some(Mention::Write);
        for (line, mention, expected) in [
            ("tile[t] = tile[a[t] + 1] + b.tile; // tile", read, Some("tile[a[t] + 1]")),
            ("tile[t] = tile[t + 1];", write, Some("tile[t]")),
            ("größe = 1; tile[t].key.x <<= 1;", write, Some("tile[t].key.x")),
            ("tile[t] += 1;", read, Some("tile[t]")),
            ("if tile[t] == 1 {}", read, Some("tile[t]")),
            ("x = tile.Load(4 * t);", read, Some("tile.Load(4 * t)")),
            ("atomicAdd(&tile[0], 1);", None, Some("tile[0]")),
            ("if tile[t] <= 1 {}", write, None),
            ("x = tile[0] + tile[1];", read, None),
            ("tile[t] = LOAD(t);", read, None),
            ("x = tile[t +", read, None),
            ("x = tile.", read, None),
        ] {
            assert_eq!(find_access(line, "tile", mention).map(|span| &line[span]), expected, "{line}");
        }
    }

    #[test]
    fn a_wave_call_is_found_only_if_the_line_has_one() {
        for (line, expected) in [
            ("x += subgroupShuffle(f(x), 1u).y * subgroup_size;", Some("subgroupShuffle(f(x), 1u)")),
            ("x = WaveReadLaneAt(x, WaveGetLaneIndex() + 1);", None),
            ("x = SHUFFLE(x);", None),
        ] {
            assert_eq!(find_wave_call(line).map(|span| &line[span]), expected, "{line}");
        }
    }
}
