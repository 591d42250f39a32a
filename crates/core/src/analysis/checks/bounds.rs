//! Reports an index past the end of an array.
//!
//! The engines detect these themselves, since they must keep such an access from doing harm. This check only decides
//! how serious it is, and puts it into words.

use crate::analysis::findings::{Description, FindingKey};
use crate::analysis::observer::{Context, Observer, OutOfBounds};
use crate::analysis::spans::{Mention, access_span};
use crate::base::error::counted;
use crate::kernel::Space;
use crate::trace::{FindingKind, Severity};

pub struct BoundsCheck;

impl Observer for BoundsCheck {
    type State = ();

    fn out_of_bounds(&mut self, context: &mut Context, _: &mut (), event: &OutOfBounds) {
        let key = FindingKey {
            subject: Some(event.access.variable.index()),
            ..context.key(FindingKind::OutOfBounds, [event.location; 2])
        };
        context.report(key, |context| describe(context, event));
        if let Some(size) = needed_size(event) {
            context.report_needed_size(event.access.variable, size);
        }
    }
}

/// The bytes that a runtime array would need for the access to fit. No size helps an index that has gone below zero.
fn needed_size(event: &OutOfBounds) -> Option<u64> {
    let nth = event.access.bounds.iter().position(|bound| bound.len.is_none())?;
    let indices = event.step.active.lanes().map(|lane| (event.index)(nth, lane));
    let highest = indices.filter(|index| index.cast_signed() >= 0).max()?;
    Some((u64::from(highest) + 1) * u64::from(event.access.bounds[nth].stride))
}

/// The n-th run-time index of the lowest lane.
fn first_index(event: &OutOfBounds, nth: usize) -> u32 {
    event.step.active.lowest().map_or(0, |lane| (event.index)(nth, lane))
}

fn describe(context: &Context, event: &OutOfBounds) -> Description {
    let space = context.pass.debug_info.variables[event.access.variable].space;
    let severity = if space == Space::Buffer { Severity::Warning } else { Severity::Error };
    let why = match space {
        Space::Buffer => "Here such a read gives zero and such a write is dropped, but not every device is so kind.",
        Space::Shared => "Outside its array, an access to shared memory may hit any other shared variable.",
        Space::Local => "Outside its array, an access may hit any other variable of the thread.",
    };
    let enlarge = if space == Space::Buffer { "give the buffer more elements" } else { "make the array larger" };

    let element = source_text(context, event);
    let len = counted(overrun_array_len(context, event), "element");
    let verb = if event.writes { "write" } else { "read" };
    let other_lanes = if event.step.active.count() > 1 { " and on" } else { "" };
    let mention = if event.writes { Mention::Write } else { Mention::Read };
    let mut witness = context.witness(event.location, event.step, verb, &format!("`{element}`{other_lanes}"));
    witness.span = access_span(context.pass.debug_info, event.location, event.access.variable, mention);
    Description {
        severity,
        subject: context.pass.variable_name(event.access.variable).into(),
        headline: format!("`{element}` is out of bounds: the array has {len}"),
        message: None,
        why: why.into(),
        fix: format!("Guard the access with a test of the index, or {enlarge}."),
        witnesses: vec![witness],
    }
}

/// The access of the lowest lane as source code, such as `tile[64]`.
fn source_text(context: &Context, event: &OutOfBounds) -> String {
    let debug_info = context.pass.debug_info;
    let variable = event.access.variable;

    // Indices are shown as signed, because one that has its top bit set has almost certainly gone below zero.
    let text = debug_info.access_text(event.access, |nth| first_index(event, nth).cast_signed().to_string());
    if debug_info.variables[variable].name.is_empty() {
        format!("{}{text}", context.pass.variable_name(variable))
    } else {
        text
    }
}

/// The length of the outermost array that the lowest lane indexes past the end of.
fn overrun_array_len(context: &Context, event: &OutOfBounds) -> u32 {
    let tail_len = context.pass.tail_len(event.access.variable);
    for (nth, bound) in event.access.bounds.iter().enumerate() {
        let len = bound.len.unwrap_or(tail_len);
        if first_index(event, nth) >= len {
            return len;
        }
    }
    0
}
