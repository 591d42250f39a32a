//! Reports a loop that can end only when another workgroup writes.
//!
//! The simulator proves that a workgroup goes round in circles. `sim::scheduler::stall` says how it gets such a wait to
//! happen under a schedule that would hide it.

use crate::analysis::findings::{Description, witness};
use crate::analysis::observer::{Context, Observer, Wait};
use crate::analysis::spans::{Mention, access_span};
use crate::kernel::Space;
use crate::trace::{FindingKind, Severity, Witness};

pub struct WorkgroupWaitCheck;

impl Observer for WorkgroupWaitCheck {
    type State = ();

    fn wait(&mut self, context: &mut Context, _: &mut (), event: &Wait) {
        let key = context.key(FindingKind::CrossWorkgroupWait, [event.location; 2]);
        // How often a loop is caught waiting says nothing about the kernel.
        if !context.has_reported(&key) {
            context.report(key, |context| describe(context, event));
        }
    }
}

fn describe(context: &Context, event: &Wait) -> Description {
    let pass = context.pass;
    let waiter = pass.pass.workgroup_name(context.workgroup.index);
    let mut witnesses = vec![match event.stalled {
        Some(stalled) => {
            let stalled = pass.pass.workgroup_name(stalled);
            let label = format!("workgroup {waiter} waits here for as long as workgroup {stalled} does not run");
            witness(pass.debug_info, event.location, label, None)
        }
        None => context.witness(event.location, event.step, "wait", "here"),
    }];

    let mut polled = "a buffer".to_owned();
    let loops = pass.kernel.waiting_loops().iter().filter(|waiting| waiting.at == event.location);
    for &site in loops.flat_map(|waiting| &waiting.polls) {
        let site = &pass.debug_info.sites[site];
        let Some(variable) = site.kind.access().map(|access| access.variable) else { continue };
        let region = &pass.regions[pass.regions.of(variable)];
        if region.space != Space::Buffer || !region.written {
            continue;
        }
        polled = pass.quoted_name(variable);
        if site.at != event.location {
            let span = access_span(pass.debug_info, site.at, variable, Mention::Read);
            witnesses.push(Witness { span, ..witness(pass.debug_info, site.at, format!("it polls {polled}"), None) });
        }
        break;
    }

    Description {
        severity: Severity::Warning,
        subject: String::new(),
        headline: format!("a loop ends only when another workgroup writes {polled}"),
        message: None,
        why:
            "A device holds only so many workgroups at once, and many do not promise that another one runs while this \
            one waits. The kernel may hang there."
                .into(),
        fix: "Split the work into two passes, or give up after some tries and compute the value in this workgroup."
            .into(),
        witnesses,
    }
}
