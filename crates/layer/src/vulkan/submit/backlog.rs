//! Holds the submissions that a thread of the layer is still to run.
//!
//! Recording waits for the device, and the program cannot always wait with it. It may have submitted a wait whose signal
//! it has yet to send, or it may want to give up on a kernel that hangs. So the waiting is done by a thread for each
//! queue. The program's call returns when that thread is done, or when the device has kept it waiting for a while. Until
//! it is done, later submissions line up behind it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;
use parking_lot::{Condvar, Mutex, RwLock};
use rustc_hash::{FxHashMap, FxHashSet};

use super::choose::Plan;
use super::queue::Queue;
use super::replay;
use super::submission::Submission;
use crate::session::Session;
use crate::vulkan::device::Device;

/// How long the device may keep the layer's thread waiting before the program's call returns.
const PATIENCE: Duration = Duration::from_millis(200);

/// The queues of one device.
#[derive(Default)]
pub struct Queues {
    pub(super) by_handle: RwLock<FxHashMap<vk::Queue, Arc<Queue>>>,
    pub(super) timelines: RwLock<FxHashSet<vk::Semaphore>>,
    backlog: Mutex<Backlog>,
    changed: Condvar,
}

#[derive(Default)]
struct Backlog {
    /// They are in the order of their submission. Each stays until the driver has all of it.
    jobs: VecDeque<Job>,
    next_number: u64,
    /// For each queue whose thread waits for the device, when it began to.
    waiting_since: FxHashMap<vk::Queue, Instant>,
    /// An error that came too late for the call that caused it. Most often the device is lost.
    failure: Option<vk::Result>,
}

struct Job {
    number: u64,
    queue: vk::Queue,
    fence: vk::Fence,
    /// The driver must get the signals and waits of a binary semaphore in order, whatever their queues.
    binary_semaphores: Vec<vk::Semaphore>,
    /// The queue's thread takes this.
    work: Option<Work>,
}

struct Work {
    submission: Submission,
    plans: Vec<Plan>,
}

impl Job {
    fn holds_up(&self, queue: vk::Queue, semaphores: &[vk::Semaphore]) -> bool {
        self.queue == queue || self.binary_semaphores.iter().any(|semaphore| semaphores.contains(semaphore))
    }
}

impl Queues {
    pub(super) fn is_timeline(&self, semaphore: vk::Semaphore) -> bool {
        self.timelines.read().contains(&semaphore)
    }

    pub(super) fn has_backlog(&self) -> bool {
        !self.backlog.lock().jobs.is_empty()
    }

    pub(super) fn failure(&self) -> Option<vk::Result> {
        self.backlog.lock().failure
    }

    /// Hands a submission to the queue's thread, and waits for that as long as it makes progress.
    pub(super) fn run(
        session: &'static Session,
        device: &Arc<Device>,
        queue: &Arc<Queue>,
        submission: Submission,
        plans: Vec<Plan>,
    ) -> vk::Result {
        let queues = &device.queues;
        let binary_semaphores = submission.semaphores().filter(|&semaphore| !queues.is_timeline(semaphore)).collect();
        let mut backlog = queues.backlog.lock();
        if backlog.jobs.iter().all(|job| job.queue != queue.handle) {
            let device = device.clone();
            let queue = queue.clone();
            let thread = std::thread::Builder::new().name("lanescope".into());
            if thread.spawn(move || device.queues.work_off(session, &device, &queue)).is_err() {
                return vk::Result::ERROR_OUT_OF_HOST_MEMORY;
            }
        }
        let number = backlog.next_number;
        backlog.next_number += 1;
        let fence = submission.fence;
        let work = Some(Work { submission, plans });
        backlog.jobs.push_back(Job { number, queue: queue.handle, fence, binary_semaphores, work });

        while backlog.jobs.iter().any(|job| job.number == number) {
            let waited = backlog.waiting_since.get(&queue.handle).map_or(Duration::ZERO, Instant::elapsed);
            let Some(remaining) = PATIENCE.checked_sub(waited) else { break };
            queues.changed.wait_for(&mut backlog, remaining);
        }
        vk::Result::SUCCESS
    }

    /// The body of a queue's thread, which ends when the queue has no more jobs.
    fn work_off(&self, session: &Session, device: &Device, queue: &Queue) {
        let mut backlog = self.backlog.lock();
        while let Some(index) = backlog.jobs.iter().position(|job| job.queue == queue.handle) {
            let job = &backlog.jobs[index];
            let number = job.number;
            if backlog.jobs.range(..index).any(|earlier| earlier.holds_up(queue.handle, &job.binary_semaphores)) {
                backlog.waiting_since.entry(queue.handle).or_insert_with(Instant::now);
                self.changed.wait(&mut backlog);
                continue;
            }
            backlog.waiting_since.remove(&queue.handle);

            if let Some(Work { submission, plans }) = backlog.jobs[index].work.take() {
                let run = || unsafe { replay::run(session, device, queue, submission, plans) };
                let result = parking_lot::MutexGuard::unlocked(&mut backlog, run);
                backlog.failure = backlog.failure.or(result.err());
            }
            backlog.jobs.retain(|job| job.number != number);
            self.changed.notify_all();
        }
    }

    pub(super) fn while_waiting_for_device<R>(&self, queue: &Queue, wait: impl FnOnce() -> R) -> R {
        self.backlog.lock().waiting_since.insert(queue.handle, Instant::now());
        let result = wait();
        self.backlog.lock().waiting_since.remove(&queue.handle);
        result
    }

    /// Waits until the driver has all that was submitted to a queue, and every use of these semaphores.
    pub(super) fn catch_up(&self, queue: vk::Queue, semaphores: &[vk::Semaphore]) {
        let is_behind = |backlog: &mut Backlog| backlog.jobs.iter().any(|job| job.holds_up(queue, semaphores));
        self.changed.wait_while(&mut self.backlog.lock(), is_behind);
    }

    pub(super) fn catch_up_with_all(&self) {
        self.changed.wait_while(&mut self.backlog.lock(), |backlog| !backlog.jobs.is_empty());
    }

    /// Those of the fences that the driver has not been given yet. If there are any, this first waits a while for them.
    pub(super) fn withheld_fences(&self, fences: &[vk::Fence], wait: Duration) -> Vec<vk::Fence> {
        let withheld = |backlog: &Backlog| -> Vec<vk::Fence> {
            backlog.jobs.iter().map(|job| job.fence).filter(|fence| fences.contains(fence)).collect()
        };
        let mut backlog = self.backlog.lock();
        if !withheld(&backlog).is_empty() {
            self.changed.wait_for(&mut backlog, wait);
        }
        withheld(&backlog)
    }

    pub unsafe fn destroy_own_objects(&self, device: &Device) {
        self.catch_up_with_all();
        for queue in self.by_handle.read().values() {
            if let Some(own) = queue.own_objects.lock().take() {
                unsafe { own.destroy(device) };
            }
        }
    }
}
