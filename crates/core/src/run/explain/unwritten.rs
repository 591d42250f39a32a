//! Finds the wrong values that no kernel wrote, and tries whether more workgroups would write them.

use rspirv::spirv::BuiltIn;

use super::Inquiry;
use super::reruns::reads_any;
use crate::analysis::BufferOffset;
use crate::analysis::outputs::{ShortDispatch, Unwritten, bytes_of_value};
use crate::base::error::Result;
use crate::scenario::{Pass, Scenario, Transfer, TransferSource};
use crate::trace::{Finding, Trace};

/// Whether a wrong value may have no writer. That takes no run to rule out, if each has changed since the start.
pub fn is_possible(scenario: &Scenario, trace: &Trace) -> bool {
    if trace.verdict.mismatches.is_empty() || trace.was_stopped() {
        return false;
    }
    scenario.wrong_values(&trace.verdict, |buffer| trace.output(buffer)).into_iter().any(|(buffer, offsets)| {
        let mut prepared = scenario.passes.iter().flat_map(Pass::prepared_buffers);
        let layout = &trace.resources[buffer].layout;
        let is_unchanged = |offset: u32| {
            let bytes = bytes_of_value(layout, offset);
            let bytes = bytes.start as usize..bytes.end as usize;
            scenario.contents[buffer.index()].get(bytes.clone()) == trace.output(buffer).get(bytes)
        };
        prepared.any(|prepared| prepared == buffer) || offsets.into_iter().any(is_unchanged)
    })
}

/// A finding for each buffer that has unwritten wrong values.
pub fn findings(inquiry: &Inquiry) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (&buffer, watched) in &inquiry.watcher.buffers {
        let mut wrong = inquiry.wrong[&buffer].clone();
        // What a copy brings may well have been computed.
        let transfers = inquiry.trace.passes.iter().flat_map(|pass| pass.transfers.iter());
        let is_copy = |transfer: &&Transfer| matches!(transfer.source, TransferSource::Copy(_));
        let mut copied: Vec<_> = transfers.filter(is_copy).filter(|copy| copy.to.buffer == buffer).collect();
        copied.dedup_by_key(|copy| copy.to.span(copy.bytes));
        wrong.retain(|&offset| {
            let place = BufferOffset { buffer, offset };
            inquiry.agrees_on(place) && !copied.iter().any(|copy| copy.covers(place))
        });
        if let Some(unwritten) = Unwritten::among(&inquiry.simulation, buffer, watched, &wrong) {
            let finding = unwritten.finding(short_dispatch(inquiry, &unwritten)?.as_ref());
            findings.push(Finding { simulated: inquiry.is_of_capture(), ..finding });
        }
    }
    Ok(findings)
}

/// Adds a workgroup along each axis in turn, to all the passes that can write the buffer.
fn short_dispatch(inquiry: &Inquiry, unwritten: &Unwritten) -> Result<Option<ShortDispatch>> {
    let trace = &inquiry.simulation;
    let mut passes = unwritten.writing_passes();
    // The workgroups of any other kernel all do the same, unless they draw their work with an atomic.
    passes.retain(|&pass| {
        let debug_info = trace.debug_info(pass);
        reads_any(debug_info, &[BuiltIn::WorkgroupId, BuiltIn::GlobalInvocationId])
            || debug_info.buffers().any(|(_, buffer)| buffer.usage.atomic)
    });
    let Some(&pass) = passes.last() else { return Ok(None) };

    for axis in 0..3 {
        let is_unused = trace.passes[pass].workgroups[axis] == 1 && trace.debug_info(pass).workgroup_size[axis] == 1;
        if axis > 0 && is_unused {
            continue;
        }
        let enlarged = inquiry.reruns.run_enlarged(&inquiry.options, &passes, axis);
        inquiry.reruns.progress.check()?;
        // A larger dispatch can write an element by mistake, so it must also make the output better.
        if let Ok(enlarged) = enlarged
            && enlarged.verdict.wrong < trace.verdict.wrong
            && let gained @ 1.. = unwritten.changed_in(&enlarged)
        {
            return Ok(Some(ShortDispatch { pass, axis, gained }));
        }
    }
    Ok(None)
}
