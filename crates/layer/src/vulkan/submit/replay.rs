//! Runs a submission in pieces, and records its chosen dispatches between them.

use ash::prelude::VkResult;
use ash::vk;

use super::bound::Bound;
use super::choose::{Chosen, Plan};
use super::queue::Queue;
use super::stream::{self, Stream};
use super::submission::{Batch, Submission};
use super::transfers;
use crate::session::Session;
use crate::vulkan::commands::{Command, Effect, Size};
use crate::vulkan::device::Device;
use crate::vulkan::snapshot::Snapshot;

/// `plans` has one for each command buffer, or is empty if the submission only had to wait for its turn.
pub unsafe fn run(
    session: &Session,
    device: &Device,
    queue: &Queue,
    submission: Submission,
    plans: Vec<Plan>,
) -> VkResult<()> {
    let mut plans = plans.into_iter();
    let mut stream = unsafe { Stream::new(device, queue) }?;
    for Batch { waits, command_buffers, signals } in submission.batches {
        stream.pending.waits = waits;
        for handle in command_buffers {
            let plan = plans.next().unwrap_or_default();
            let mut replay =
                Replay { session, stream: &mut stream, bound: Bound::default(), state: Vec::new(), has_state: false };
            unsafe { replay.run(handle, plan) }?;
        }
        stream.pending.signals = signals;
        unsafe { stream::submit(device, queue, &std::mem::take(&mut stream.pending), vk::Fence::null()) }?;
    }
    if submission.fence == vk::Fence::null() {
        return Ok(());
    }
    unsafe { stream::submit(device, queue, &Batch::default(), submission.fence) }
}

/// The run of one command buffer.
struct Replay<'r, 'a> {
    session: &'a Session,
    stream: &'r mut Stream<'a>,
    bound: Bound,
    /// The commands so far whose state is still in effect. Each piece starts with them.
    state: Vec<Command>,
    /// The piece that is being recorded has been given that state.
    has_state: bool,
}

impl Replay<'_, '_> {
    unsafe fn run(&mut self, handle: vk::CommandBuffer, Plan { commands, chosen }: Plan) -> VkResult<()> {
        let device = self.stream.device;
        if chosen.is_empty() {
            for command in &commands {
                unsafe { transfers::note(self.session, device, &command.effect) };
            }
            self.stream.pending.command_buffers.push(handle);
            return Ok(());
        }

        let mut chosen = chosen.into_iter().peekable();
        let mut position = 0;
        for command in commands {
            if let Effect::Dispatch(size) = command.effect {
                let next_chosen = chosen.next_if(|chosen| chosen.position == position);
                position += 1;
                if let Some(chosen) = next_chosen
                    && !self.session.is_full()
                {
                    unsafe { self.record_dispatch(chosen, size, command) }?;
                    continue;
                }
            }
            unsafe {
                transfers::note(self.session, device, &command.effect);
                self.bound.follow(device, &command.effect);
                self.add(command)?;
            }
        }
        if self.stream.is_recording() { unsafe { self.finish_piece() } } else { Ok(()) }
    }

    unsafe fn add(&mut self, command: Command) -> VkResult<()> {
        let next = &self.stream.device.next;
        if command.effect.is_state() {
            self.state.retain(|earlier| !command.effect.replaces(&earlier.effect));
            self.state.push(command);
            if !self.has_state {
                return Ok(());
            }
        }
        let target = unsafe { self.stream.commands() }?;
        if !std::mem::replace(&mut self.has_state, true) {
            for earlier in &self.state {
                (earlier.record)(next, target);
            }
        }
        (command.record)(next, target);
        // Secondary command buffers leave no state behind.
        if let Effect::Execute(_) = command.effect {
            self.state.clear();
        }
        Ok(())
    }

    unsafe fn finish_piece(&mut self) -> VkResult<()> {
        self.has_state = false;
        unsafe { self.stream.finish() }
    }

    unsafe fn record_dispatch(&mut self, chosen: Chosen, size: Size, command: Command) -> VkResult<()> {
        unsafe {
            // The work before may wait for another queue, which may need the turn for a dispatch of its own.
            self.finish_piece()?;
            let queues = &self.stream.device.queues;
            let _turn = queues.while_waiting_for_device(self.stream.queue, || self.session.turn.lock());

            let snapshot = Snapshot::take_inputs(self.session, self.stream, &self.bound, chosen, size)?;
            self.add(command)?;
            self.finish_piece()?;
            match snapshot {
                Some(snapshot) => snapshot.take_outputs(self.session, self.stream),
                None => Ok(()),
            }
        }
    }
}
