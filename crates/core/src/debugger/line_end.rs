//! Decides at which of a line's steps a breakpoint on that line stops.
//!
//! A line usually makes several steps. The breakpoint stops at the last one, when all the line's values can be seen.
//! That is harder to tell when a whole loop is on one line:
//!
//! ```text
//! for (var i = 0; i < 3; i++) { sum += i; }
//!
//! i = 0,  i < 3,  sum += i  |  i++,  i < 3,  sum += i  |  i++,  i < 3,  sum += i  |  i++,  i < 3  |
//! ```
//!
//! Each `|` is a stop. Updating the counter counts as the start of the next iteration, so the first stop shows the new
//! `sum` with `i` still at 0.

use std::ops::Range;

use crate::kernel::{DebugInfo, Loop, Site, SiteId, SiteKind, VariableId};
use crate::trace::{Step, Trace};

/// Whether a step is the last of its line in this iteration.
pub(super) fn ends_line(trace: &Trace, step: &Step) -> bool {
    let steps_done = trace.count_steps_until(step.wave_id, step.index);
    let Some(&next) = trace.wave_steps(step.wave_id).get(steps_done) else { return true };
    let next = trace.step(next);
    if next.site.at != step.site.at {
        return true;
    }
    if updates_loop_counter(step.debug_info, step.site_id) {
        return false;
    }
    let jumps_back = next.site_id <= step.site_id;
    jumps_back || updates_loop_counter(step.debug_info, next.site_id)
}

fn updates_loop_counter(debug_info: &DebugInfo, site: SiteId) -> bool {
    let Some(innermost) = debug_info.enclosing_loops(site).next() else { return false };
    counter_updates(debug_info, &debug_info.loops[innermost]).contains(&site.index())
}

/// The sites at the end of a loop that update its counters on its header line, such as the `i++` of a `for`. The
/// range is empty if there are none.
///
/// The loop's last assignment counts as an update. So do those just before it whose variables are initialized on the
/// header line, as in `for (int i = 0, j = 9; i < j; i++, j--)`. The test of a `do` loop may follow them.
fn counter_updates(debug_info: &DebugInfo, the_loop: &Loop) -> Range<usize> {
    let first = the_loop.sites.start.index();
    let end = the_loop.sites.end.index();

    let mut start = end;
    for index in (first + 1..end).rev() {
        let site = &debug_info.sites[index];
        let is_final_test = index + 1 == end && site.at == the_loop.at && matches!(site.kind, SiteKind::Branch);
        if is_final_test {
            continue;
        }
        let Some(variable) = assigned_on_header_line(the_loop, site) else { break };
        let is_last_assignment = start == end;
        if !is_last_assignment && !is_initialized_by_header(debug_info, the_loop, variable) {
            break;
        }
        start = index;
    }
    start..end
}

/// The variable that a site assigns, if the site is on the loop's header line.
fn assigned_on_header_line(the_loop: &Loop, site: &Site) -> Option<VariableId> {
    match &site.kind {
        SiteKind::Assign(access) if site.at == the_loop.at => Some(access.variable),
        _ => None,
    }
}

/// Whether a variable is assigned on the loop's header line, just before the loop starts.
fn is_initialized_by_header(debug_info: &DebugInfo, the_loop: &Loop, variable: VariableId) -> bool {
    let before_loop = &debug_info.sites[..the_loop.sites.start.index()];
    let mut initializers = before_loop.iter().rev().take_while(|site| site.at == the_loop.at);
    initializers.any(|site| assigned_on_header_line(the_loop, site) == Some(variable))
}
