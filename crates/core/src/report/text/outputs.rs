//! Prints the first values of each output buffer.

use crate::base::diagnostic::TEXT_WIDTH;
use crate::base::printable::printable;
use crate::scenario::ResourceId;
use crate::trace::Trace;
use crate::values::layout::PlacedScalar;

/// The number of lines that the outputs share. Each buffer gets at least one all the same.
const MAX_LINES: usize = 4;
/// The start of every line of a buffer but its first.
const INDENT: &str = "   ";

/// The start of every buffer that a pass writes or the scenario has an expectation for.
pub fn outputs(trace: &Trace) -> String {
    let outputs: Vec<ResourceId> = trace.resource_ids().filter(|&id| trace.resources[id].is_output).collect();
    let mut text = String::new();
    for &id in &outputs {
        let max_lines = (MAX_LINES / outputs.len()).max(1);
        text += &output(trace, id, max_lines);
        text += "\n";
    }
    text
}

/// As many of a buffer's scalars as fit on `max_lines`, and a count of the others: `sums = 3 4 8 … and 61 more`.
fn output(trace: &Trace, id: ResourceId, max_lines: usize) -> String {
    let resource = &trace.resources[id];
    let bytes = trace.output(id);
    let elements = resource.layout.runtime_array_len(bytes.len());
    let total = resource.layout.scalar_count(elements);
    // A buffer may be huge, and no more elements than characters can be shown.
    let max_shown = TEXT_WIDTH * max_lines;
    let mut candidates = Vec::new();
    resource.layout.for_each_scalar(elements.min(max_shown as u32), &mut |placed| {
        if candidates.len() < max_shown {
            candidates.push(placed);
        }
    });

    let mut lines = Vec::new();
    let mut line = format!("{} =", printable(&resource.name));
    for (shown, PlacedScalar { offset, scalar }) in (0..).zip(candidates) {
        let value = format!(" {}", scalar.read(bytes, offset as usize));
        let remaining = total - shown;
        let ellipsis = format!(" … and {remaining} more");

        // The last line keeps space for the count, unless this value leaves nothing to count.
        let is_last_line = lines.len() + 1 == max_lines;
        let reserved = if is_last_line && remaining > 1 { ellipsis.chars().count() } else { 0 };
        if line.len() + value.len() + reserved <= TEXT_WIDTH {
            line += &value;
        } else if is_last_line {
            line += &ellipsis;
            break;
        } else {
            lines.push(line);
            line = format!("{INDENT}{value}");
        }
    }
    lines.push(line);
    lines.join("\n")
}
