//! Numbers the dispatches of a submission, and chooses those to record.
//!
//! Every command buffer that is named here is being submitted, so its log may be read.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::queue::Queue;
use super::submission::Submission;
use super::transfers;
use crate::journal::{Entry, Heading};
use crate::session::Session;
use crate::vulkan::commands::{Command, Effect, Size, find_command_buffer};
use crate::vulkan::device::Device;
use crate::vulkan::kernels::{Kernel, KernelHandle};
use crate::vulkan::raw;

/// A dispatch that is to be recorded.
pub struct Chosen {
    /// How many dispatches come before it in its command buffer.
    pub position: u64,
    pub heading: Heading,
    pub kernel: Arc<Kernel>,
}

/// What is to be done with one command buffer of a submission.
#[derive(Default)]
pub struct Plan {
    /// Its commands, with those of its secondary command buffers in their places, if they dispatch.
    pub commands: Vec<Command>,
    pub chosen: Vec<Chosen>,
}

/// Returns a plan for each command buffer, or none at all if no dispatch is to be recorded.
pub unsafe fn plan(session: &Session, device: &Device, queue: &Queue, submission: &Submission) -> Vec<Plan> {
    let mut plans = Vec::new();
    for handle in submission.command_buffers() {
        let mut chooser = Chooser::new(session, device, queue, handle);
        if chooser.must_follow(handle) {
            for_each_command(handle, &mut |command| unsafe { chooser.follow(&command.effect) });
        }
        let mut chosen = chooser.chosen;
        if !chosen.is_empty()
            && let Some(reason) = obstacle(submission, handle)
        {
            for Chosen { heading, .. } in chosen.drain(..) {
                session.write(&Entry::LeftOut { heading, reason: reason.clone() });
            }
        }
        plans.push(Plan { commands: Vec::new(), chosen });
    }

    if plans.iter().any(|plan| !plan.chosen.is_empty()) {
        for (plan, handle) in plans.iter_mut().zip(submission.command_buffers()) {
            for_each_command(handle, &mut |command| plan.commands.push(*command));
        }
        return plans;
    }
    if session.wants_transfers() {
        for handle in submission.command_buffers() {
            for_each_command(handle, &mut |command| unsafe { transfers::note(session, device, &command.effect) });
        }
    }
    Vec::new()
}

fn dispatch_count(handle: vk::CommandBuffer) -> u64 {
    find_command_buffer(handle).map_or(0, |buffer| unsafe { buffer.log() }.dispatch_count)
}

/// A command that executes secondary command buffers is replaced by their commands, if any of them dispatches.
fn for_each_command(handle: vk::CommandBuffer, visit: &mut impl FnMut(&Command)) {
    let Some(buffer) = find_command_buffer(handle) else { return };
    for command in &unsafe { buffer.log() }.commands {
        match command.effect {
            Effect::Execute(secondaries) if secondaries.iter().any(|&secondary| dispatch_count(secondary) > 0) => {
                for &secondary in secondaries {
                    for_each_command(secondary, visit);
                }
            }
            _ => visit(command),
        }
    }
}

/// Why a command buffer cannot be submitted in pieces, if it cannot.
fn obstacle(submission: &Submission, handle: vk::CommandBuffer) -> Option<String> {
    if let Some(obstacle) = &submission.obstacle {
        return Some(format!("its submission uses {obstacle}, which the layer does not support"));
    }
    let buffer = find_command_buffer(handle)?;
    let log = unsafe { buffer.log() };
    if let Some(obstacle) = log.arena.obstacle.get() {
        return Some(format!("its command buffer has {obstacle}, which the layer does not support"));
    }
    for command in &log.commands {
        if let Effect::Execute(secondaries) = command.effect
            && secondaries.iter().any(|&secondary| dispatch_count(secondary) > 0)
            && let Some(reason) = secondaries.iter().find_map(|&secondary| obstacle(submission, secondary))
        {
            return Some(reason);
        }
    }
    None
}

/// Goes through the commands of one command buffer.
struct Chooser<'a> {
    session: &'a Session,
    device: &'a Device,
    queue: &'a Queue,
    first_number: u64,
    position: u64,
    bound: Option<KernelHandle>,
    /// Whether the selection has the bound kernel, and the open labels, once a dispatch has asked.
    has_kernel: Option<bool>,
    has_label: Option<bool>,
    open_scopes: u32,
    chosen: Vec<Chosen>,
}

impl<'a> Chooser<'a> {
    fn new(session: &'a Session, device: &'a Device, queue: &'a Queue, handle: vk::CommandBuffer) -> Self {
        Self {
            session,
            device,
            queue,
            first_number: session.counters.seen.add(dispatch_count(handle)),
            position: 0,
            bound: None,
            has_kernel: None,
            has_label: None,
            open_scopes: 0,
            chosen: Vec::new(),
        }
    }

    unsafe fn follow(&mut self, effect: &Effect) {
        match *effect {
            Effect::BindKernel(handle) if self.bound != Some(handle) => {
                self.bound = Some(handle);
                self.has_kernel = None;
            }
            Effect::BeginLabel(name) => {
                self.queue.command_labels.lock().push(unsafe { raw::text(name) });
                self.has_label = None;
            }
            Effect::EndLabel => {
                self.queue.command_labels.lock().pop();
                self.has_label = None;
            }
            Effect::BeginScope => self.open_scopes += 1,
            Effect::EndScope => self.open_scopes = self.open_scopes.saturating_sub(1),
            Effect::Dispatch(size) => {
                let number = self.first_number + self.position;
                if self.is_selected(number) && self.session.choose(number) {
                    self.take(number, size);
                }
                self.position += 1;
            }
            _ => {}
        }
    }

    fn kernel(&self) -> Option<Arc<Kernel>> {
        self.device.kernels.read().by_handle.get(&self.bound?).cloned()
    }

    fn labels(&self) -> Vec<String> {
        [self.queue.own_labels.lock().as_slice(), self.queue.command_labels.lock().as_slice()].concat()
    }

    /// Whether a command buffer may have a chosen dispatch, or changes the labels that are open.
    fn must_follow(&self, handle: vk::CommandBuffer) -> bool {
        let Some(buffer) = find_command_buffer(handle) else { return false };
        let log = unsafe { buffer.log() };
        let numbers = self.first_number..self.first_number + log.dispatch_count;
        log.has_labels || (self.wants_any_of(numbers) && log.kernels.iter().any(|&kernel| self.selects_kernel(kernel)))
    }

    fn wants_any_of(&self, numbers: Range<u64>) -> bool {
        self.session.counters.wanted.get() > 0 && self.session.settings.selection.has_number_in(numbers)
    }

    fn selects_kernel(&self, handle: KernelHandle) -> bool {
        let kernels = self.device.kernels.read();
        let Some(kernel) = kernels.by_handle.get(&handle) else { return false };
        *kernel.is_selected.lock().get_or_insert_with(|| self.session.settings.selection.has_kernel(&kernel.names()))
    }

    /// The tests that cost least come first.
    fn is_selected(&mut self, number: u64) -> bool {
        let selection = &self.session.settings.selection;
        if !self.wants_any_of(number..number + 1) {
            return false;
        }
        if self.has_kernel.is_none() {
            self.has_kernel = Some(self.bound.is_some_and(|kernel| self.selects_kernel(kernel)));
        }
        if self.has_kernel == Some(true) && self.has_label.is_none() {
            self.has_label = Some(selection.has_label(&self.labels()));
        }
        self.has_kernel == Some(true) && self.has_label == Some(true)
    }

    fn take(&mut self, number: u64, size: Size) {
        let Some(kernel) = self.kernel() else { return };
        let workgroups = if let Size::Direct { workgroups, .. } = size { Some(workgroups) } else { None };
        let heading = Heading { number, kernel_names: kernel.names(), labels: self.labels(), workgroups };

        let reason = if self.session.settings.only_lists {
            return self.session.write(&Entry::Listed(heading));
        } else if kernel.uses_descriptor_buffers {
            "its pipeline uses descriptor buffers (VK_EXT_descriptor_buffer), which are not supported"
        } else if kernel.module.is_none() {
            "its kernel was created from an identifier or a binary, and not from SPIR-V"
        } else if self.open_scopes > 0 {
            "it runs inside a query or under conditional rendering, which cannot be interrupted"
        } else if let Size::Direct { has_base: true, .. } = size {
            "its first workgroup is not number 0 (vkCmdDispatchBase), which a scenario cannot say"
        } else {
            return self.chosen.push(Chosen { position: self.position, heading, kernel });
        };
        self.session.write(&Entry::LeftOut { heading, reason: reason.into() });
    }
}
