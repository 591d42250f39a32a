//! Writes what a Slang test expects into a scenario.
//!
//! Plain values under `expect` are easier to read and to edit. But a test may skip values, match patterns, or leave out
//! decimals, and only `printout` can say that.

use serde_json::{Map, Value, json};

use crate::base::named::Named;
use crate::files::SourceFile;
use crate::scenario::bind::DEFAULT_TOLERANCE;
use crate::scenario::contents::place;
use crate::scenario::json;
use crate::scenario::model::{
    Expectation, ExpectedPrintout, ExpectedScalars, ExpectedValues, Placement, ResourceId, Scenario, Tolerance,
};
use crate::values::layout::Layout;
use crate::values::scalar::{Number, WORD_BYTES};

/// Adds the expectation of `test` to the scenario that was written from it.
///
/// `output` has the bytes that a run of the test left in each resource, if it could be run. Plain values are written
/// only if they judge that output as the test does.
pub fn add_expectation(scenario: &mut Value, test: &Scenario, output: Option<&[Vec<u8>]>) {
    let Expectation::Printout { expected, printed } = &test.expectation else { return };
    if expected.lines.is_empty() {
        return;
    }
    // Hexadecimal words give every bit of a float.
    let tolerance = if expected.is_typed { DEFAULT_TOLERANCE } else { 0.0 };
    if let Some(output) = output
        && let Some(lists) = as_plain_values(expected, printed, test)
        && let Some(plain) = read_back(&lists, printed, test, tolerance)
        && plain.judge(&test.resources, output).outcome == test.judge(output).outcome
    {
        let names = printed.iter().map(|&id| test.resources[id].name.clone());
        scenario["expect"] = names.zip(lists).collect::<Map<_, _>>().into();
        if !expected.is_typed {
            scenario["tolerance"] = 0.into();
        }
        return;
    }

    let buffers: Vec<&String> = printed.iter().map(|&id| &test.resources[id].name).collect();
    let lines: Vec<String> =
        expected.lines.iter().map(|line| format!("{}: {}", line.placement.name(), line.text)).collect();
    scenario["printout"] =
        json!({ "buffers": buffers, "typed": expected.is_typed, "complete": expected.is_exhaustive, "lines": lines });
}

/// Takes the expected lines for the values of the printed buffers, from their start. Returns a list for each buffer that
/// they reach.
fn as_plain_values(expected: &ExpectedPrintout, printed: &[ResourceId], test: &Scenario) -> Option<Vec<Value>> {
    let is_in_order = expected.lines.iter().all(|line| matches!(line.placement, Placement::Next | Placement::Later));
    let is_bound = |id: &ResourceId| test.passes[0].resources.iter().any(|bound| bound.resource == *id);
    if !is_in_order || !printed.iter().all(is_bound) {
        return None;
    }

    let mut lines = expected.lines.iter().map(|line| &*line.text).peekable();
    let mut lists = Vec::new();
    for &id in printed {
        if lines.peek().is_none() {
            break;
        }
        let layout = &test.resources[id].layout;
        let size = test.contents[id.index()].len();
        let numbers = if expected.is_typed {
            read_typed(&mut lines, layout, size)?
        } else {
            read_words(&mut lines, layout, size)?
        };
        lists.push(numbers.into_iter().map(Number::to_json).collect());
    }
    lines.next().is_none().then_some(lists)
}

/// Takes a line for each scalar of a buffer of `size` bytes, until the lines run out.
fn read_typed<'l>(lines: impl Iterator<Item = &'l str>, layout: &Layout, size: usize) -> Option<Vec<Number>> {
    let scalars = layout.scalars(layout.runtime_array_len(size));
    scalars.into_iter().zip(lines).map(|(placed, line)| placed.scalar.parse(line).ok()).collect()
}

/// Takes a line for each word of a buffer of `size` bytes, until the lines run out. Returns the scalars in those words.
fn read_words<'l>(lines: impl Iterator<Item = &'l str>, layout: &Layout, size: usize) -> Option<Vec<Number>> {
    let mut bytes = Vec::new();
    for line in lines.take(size.div_ceil(WORD_BYTES as usize)) {
        bytes.extend(u32::from_str_radix(line, 16).ok()?.to_le_bytes());
    }
    let scalars = layout.scalars(layout.runtime_array_len(size)).into_iter();
    let covered = scalars.take_while(|placed| (placed.offset + placed.scalar.bytes()) as usize <= bytes.len());
    Some(covered.map(|placed| placed.scalar.read(&bytes, placed.offset as usize)).collect())
}

/// Reads the lists as a scenario's `expect` would. That refuses one which ends in the middle of an element.
fn read_back(lists: &[Value], printed: &[ResourceId], test: &Scenario, tolerance: f64) -> Option<Expectation> {
    let mut buffers = Vec::new();
    for (list, &buffer) in lists.iter().zip(printed) {
        let node = json::parse(SourceFile { name: String::new(), text: list.to_string() }).ok()?;
        let values = place(&node, &test.resources[buffer].layout, 0).ok()?.numbers;
        if values.is_empty() {
            return None;
        }
        buffers.push(ExpectedValues {
            buffer,
            scalars: ExpectedScalars::Listed(values),
            tolerance: Tolerance { amount: tolerance, hidden_floats: Vec::new() },
            texture: test.resources[buffer].texture(),
        });
    }
    Some(Expectation::Values(buffers))
}
