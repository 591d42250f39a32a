//! Reports plain data that passes between workgroups through a buffer that is not coherent.
//!
//! The two accesses are in order, so this is no race. But each core of a GPU has a cache of its own, and only an atomic
//! or an access to coherent memory is sure to get past it.

use super::description::describe_pair;
use super::shadow::{Direction, Suspect};
use super::stamp::Stamp;
use crate::analysis::findings::Description;
use crate::analysis::observer::{Context, PassInfo};
use crate::kernel::{Scope, SiteKind, Standard};
use crate::trace::Severity;

/// Whether the read of a suspect that is in order may miss its write all the same.
pub fn may_be_stale(pass: &PassInfo, suspect: &Suspect) -> bool {
    let Suspect { earlier, now, .. } = suspect;
    let is_cached = |stamp: Stamp| match &pass.debug_info.sites[stamp.site()].kind {
        // Whether memory behind a pointer is coherent is not known.
        SiteKind::Load(access) | SiteKind::Store(access) => {
            !pass.debug_info.variables[access.variable].usage.coherent && !pass.is_addressed(access.variable)
        }
        _ => false,
    };
    earlier.direction == Direction::Write
        && now.direction == Direction::Read
        && earlier.stamp.common_scope(now.stamp) == Scope::Device
        && (is_cached(earlier.stamp) || is_cached(now.stamp))
}

pub fn describe_stale_read(context: &Context, suspect: &Suspect) -> Description {
    let pair = describe_pair(context, suspect);
    let fix = match context.pass.debug_info.rules.standard {
        Standard::Glsl => "Declare the buffer `coherent`.",
        Standard::Hlsl => "Declare the buffer `globallycoherent`.",
        Standard::SpirV => "Declare the buffer `globallycoherent` or `coherent`.",
        Standard::Wgsl => "Pass the data through atomics, or read it in a later pass. wgpu also has `@coherent`.",
    };
    Description {
        severity: Severity::Warning,
        headline: format!("{} passes between workgroups, and its buffer is not coherent", pair.element),
        message: Some(format!("{}, and the buffer is not coherent", pair.sentence)),
        why: "A core may keep a buffer that is not coherent in its own cache, and so read an old value despite the fences."
            .into(),
        fix: fix.into(),
        subject: pair.subject,
        witnesses: pair.witnesses,
    }
}
