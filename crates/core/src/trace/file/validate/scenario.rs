//! Validates what a saved trace keeps of its scenario and its results: buffers, passes, verdict and findings.

use super::rule::{BrokenRule, Validity, require};
use super::types::{OFFSET_LIMIT, is_valid_scalar, validate_layout};
use crate::base::limits;
use crate::scenario::{BufferOffset, Pass, Radix, Resource, ResourceId, Shift, TransferSource};
use crate::trace::history::BufferHistory;
use crate::trace::{Explanation, Trace};

/// The widest digit of a radix sort that the figures can draw.
const MAX_DIGIT_BITS: u32 = 8;

pub fn validate_scenario(trace: &Trace) -> Validity {
    for (resource, history) in trace.resources.iter().zip(&trace.history) {
        validate_buffer(resource, history)?;
    }
    require(!trace.passes.is_empty(), "a trace has a pass")?;
    for pass in &trace.passes {
        validate_pass(trace, pass)?;
    }
    if let Some(radix) = &trace.about.radix {
        validate_radix(trace, radix)?;
    }

    for mismatch in &trace.verdict.mismatches {
        validate_resource_id(trace, mismatch.resource)?;
    }
    if let Some(explanation) = &trace.explanation {
        require(explanation.mismatch < trace.verdict.mismatches.len(), "an explained value is wrong")?;
    }
    let explained = trace.explanation.iter().flat_map(Explanation::witnesses);
    for witness in trace.all_findings().flat_map(|finding| &finding.witnesses).chain(explained) {
        if let Some(moment) = witness.moment {
            require(moment.pass < trace.end(), "a finding's pass exists")?;
            require(trace.passes[moment.pass].workgroup_count() > 0, "a finding's pass has workgroups")?;
        }
    }
    for (&pass, moment) in trace.all_findings().flat_map(|finding| &finding.passes) {
        require(pass < trace.end(), "a finding's pass exists")?;
        require(moment.is_none_or(|moment| moment.pass == pass), "a step is in its pass")?;
    }
    Ok(())
}

fn validate_resource_id(trace: &Trace, id: ResourceId) -> Validity {
    require(id.index() < trace.resources.len(), "a resource exists")
}

fn validate_buffer(resource: &Resource, history: &BufferHistory) -> Validity {
    validate_layout(&resource.layout)?;
    let Some(first) = history.snapshots.first() else {
        return Err(BrokenRule { rule: "a buffer has contents" });
    };
    let size = first.bytes.len();
    if let Some(texture) = resource.texture() {
        let is_in_range =
            texture.has_valid_size() && texture.bytes() == size as u64 && (size as u64) < 2 * u64::from(OFFSET_LIMIT);
        require(
            is_in_range && texture.layout() == *resource.layout,
            "a texture has the type and the size of its shape",
        )?;
    }
    require(resource.layout.size() <= size as u64, "a buffer is large enough for its type")?;
    require(history.snapshots.iter().all(|snapshot| snapshot.bytes.len() == size), "a buffer keeps its size")
}

fn validate_pass(trace: &Trace, pass: &Pass) -> Validity {
    let [x, y, z] = pass.workgroups.map(u64::from);
    let workgroups = x.saturating_mul(y).saturating_mul(z);
    let is_valid_if_empty = pass.indirect.is_some() && x.max(y).max(z) <= limits::WORKGROUPS_PER_AXIS.into();
    let is_in_range = if workgroups == 0 { is_valid_if_empty } else { workgroups <= limits::WORKGROUPS };
    require(is_in_range, "a dispatch's size is in range")?;
    if let Some(indirect) = pass.indirect {
        validate_resource_id(trace, indirect.resource)?;
    }
    for transfer in pass.transfers.iter() {
        validate_range(trace, transfer.to, transfer.bytes)?;
        if let TransferSource::Copy(from) = transfer.source {
            validate_range(trace, from, transfer.bytes)?;
        }
    }
    require(pass.kernel < trace.kernels.len(), "a pass's kernel exists")?;

    let variables = &trace.kernels[pass.kernel].variables;
    for bound in &pass.resources {
        require(bound.variable.index() < variables.len(), "a bound variable exists")?;
        validate_resource_id(trace, bound.resource)?;
    }
    Ok(())
}

fn validate_range(trace: &Trace, start: BufferOffset, len: u32) -> Validity {
    validate_resource_id(trace, start.buffer)?;
    let size = trace.output(start.buffer).len().min(u32::MAX as usize);
    require(start.span(len).end <= size, "a transfer lies within its buffers")
}

fn validate_radix(trace: &Trace, radix: &Radix) -> Validity {
    if let Shift::Field { buffer, scalar, .. } = radix.shift {
        validate_resource_id(trace, buffer)?;
        require(is_valid_scalar(scalar), "a sort's shift has a known width")?;
    }
    for &keys in &radix.keys {
        validate_resource_id(trace, keys)?;
    }
    require(is_valid_scalar(radix.key), "a sort's key has a known width")?;
    require(radix.key_offset < OFFSET_LIMIT, "a key's offset is in range")?;
    require(radix.length != Some(0), "a sort has keys")?;
    require((1..=MAX_DIGIT_BITS).contains(&radix.bits), "a digit's width is in range")
}
