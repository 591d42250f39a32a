//! Reports an index past the end of an array.
//!
//! The engines detect these themselves, since they must keep such an access from doing harm. This check only decides
//! how serious it is, and puts it into words.

use crate::analysis::findings::{Description, FindingKey};
use crate::analysis::observer::{Context, Observer, OutOfBounds};
use crate::analysis::spans::{Mention, access_span};
use crate::base::error::counted;
use crate::kernel::{Space, VariableKind};
use crate::trace::{FindingKind, Severity};
use crate::values::layout::{Layout, List, ListKind};

const BUFFER_CONSEQUENCE: &str =
    "Here such a read gives zero and such a write is dropped, but not every device is so kind.";
const POINTER_CONSEQUENCE: &str =
    "Nothing protects an access through a pointer. A device may fault, or touch any other memory.";

pub struct BoundsCheck;

impl Observer for BoundsCheck {
    type State = ();

    fn out_of_bounds(&mut self, context: &mut Context, _: &mut (), event: &OutOfBounds) {
        let key = FindingKey {
            subject: Some(event.access.variable.index()),
            ..context.key(FindingKind::OutOfBounds, [event.location; 2])
        };
        context.report(key, |context| describe_missing(context, event).unwrap_or_else(|| describe(context, event)));
        if let Some(size) = needed_size(event) {
            context.report_needed_size(event.access.variable, size);
        }

        let variable = &context.pass.debug_info.variables[event.access.variable];
        context.leads().bad_index |= !variable.usage.image;
        if event.writes {
            context.leads().settle(key);
        } else if variable.space != Space::Buffer {
            context.leads().doubt(key, None);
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

/// Describes an access to a buffer, a descriptor or a mip level that does not exist.
fn describe_missing(context: &Context, event: &OutOfBounds) -> Option<Description> {
    let index = first_index(event, 0).cast_signed();
    let what_exists = context.pass.variable_name(event.access.variable);
    let (severity, headline, why, fix) = match context.pass.debug_info.variables[event.access.variable].kind {
        VariableKind::Ordinary | VariableKind::Overlay(_) => return None,
        VariableKind::NoBuffer => (
            Severity::Error,
            "a pointer is null, misaligned, or outside every buffer".into(),
            POINTER_CONSEQUENCE,
            "Check how the address is computed. A scenario gives the address of a buffer as \"&NAME\".",
        ),
        VariableKind::NoDescriptor => (
            Severity::Error,
            format!("descriptor {index} is out of bounds: {what_exists}"),
            "Robust access does not cover the index into an array of descriptors. A device may fault.",
            "Guard the access with a test of the index, or give the element under \"buffers\", as \"NAME[INDEX]\".",
        ),
        VariableKind::NoMipLevel => (
            Severity::Warning,
            format!("mip level {index} is out of bounds: {what_exists}"),
            BUFFER_CONSEQUENCE,
            "Guard the access with a test of the level, or give the texture more \"mip_levels\".",
        ),
    };
    let witnesses = vec![context.witness(event.location, event.step, "access", "it here")];
    Some(Description {
        severity,
        subject: String::new(),
        headline,
        message: None,
        why: why.into(),
        fix: fix.into(),
        witnesses,
    })
}

fn describe(context: &Context, event: &OutOfBounds) -> Description {
    let variable = &context.pass.debug_info.variables[event.access.variable];
    let space = variable.space;
    let is_behind_pointer = context.pass.is_addressed(event.access.variable);
    let severity = if space == Space::Buffer && !is_behind_pointer { Severity::Warning } else { Severity::Error };
    let why = match space {
        Space::Buffer if is_behind_pointer => POINTER_CONSEQUENCE,
        Space::Buffer => BUFFER_CONSEQUENCE,
        Space::Shared => "Outside its array, an access to shared memory may hit any other shared variable.",
        Space::Local => "Outside its array, an access may hit any other variable of the thread.",
    };
    let is_texture = variable.usage.image && variable.layout.runtime_array().is_none();
    let enlarge = match space {
        Space::Buffer if is_texture => "make the texture larger",
        Space::Buffer => "give the buffer more elements",
        Space::Shared | Space::Local => "make the array larger",
    };

    let element = source_text(context, event);
    let size = if is_texture {
        format!("the texture is {}", level_size(&variable.layout, event))
    } else {
        format!("the array has {}", counted(overrun_array_len(context, event), "element"))
    };
    let verb = if event.writes { "write" } else { "read" };
    let other_lanes = if event.step.active.count() > 1 { " and on" } else { "" };
    let mention = if event.writes { Mention::Write } else { Mention::Read };
    let mut witness = context.witness(event.location, event.step, verb, &format!("`{element}`{other_lanes}"));
    witness.span = access_span(context.pass.debug_info, event.location, event.access.variable, mention);
    Description {
        severity,
        subject: context.pass.variable_name(event.access.variable).into(),
        headline: format!("`{element}` is out of bounds: {size}"),
        message: None,
        why: why.into(),
        fix: format!("Guard the access with a test of the index, or {enlarge}."),
        witnesses: vec![witness],
    }
}

/// The size of the mip level that is accessed, as `64×32`.
fn level_size(texture: &Layout, event: &OutOfBounds) -> String {
    let level = event.access.path.first().copied().flatten().unwrap_or(0);
    let mut layout = texture.member(level).map_or(texture, |member| member.layout);
    let mut extents = Vec::new();
    while let Layout::List(List { kind: ListKind::Array, element, len: Some(len), .. }) = layout {
        extents.insert(0, len.to_string());
        layout = element;
    }
    extents.join("×")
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
