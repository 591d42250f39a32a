//! A workgroup's waves and shared memory.

use rspirv::spirv::BuiltIn;

use super::Settings;
use super::control::{Iterations, Paths, Spin};
use super::program::Home;
use super::registers::{Registers, TaintSource};
use super::runner::{Pause, Runner, Wave, World};
use crate::analysis::{GroupChecks, Undefined};
use crate::base::error::Result;
use crate::kernel::Location;
use crate::scenario::Dispatch;
use crate::scenario::PassId;
use crate::scenario::unflatten;
use crate::trace::Moment;
use crate::values::lanes::{Lane, LaneMask};

/// What the waves of a workgroup share.
pub struct Shared {
    pub bytes: Vec<u8>,
    pub marks: Marks,
    pub events: Vec<Undefined>,
    pub checks: GroupChecks,
}

/// For each scalar of shared memory, why it is undefined.
pub struct Marks {
    /// Empty while all is defined.
    origins: Vec<TaintSource>,
    shift: u32,
    cells: usize,
}

/// The marks of one variable.
pub struct MarksFrom<'m>(&'m Marks, u32);

impl Marks {
    pub fn from(&self, base: u32) -> Option<MarksFrom<'_>> {
        (!self.origins.is_empty()).then_some(MarksFrom(self, base))
    }

    pub fn set(&mut self, offset: u32, origin: TaintSource) {
        if origin != TaintSource::DEFINED || !self.origins.is_empty() {
            self.origins.resize(self.cells, TaintSource::DEFINED);
            self.origins[(offset >> self.shift) as usize] = origin;
        }
    }
}

impl MarksFrom<'_> {
    pub fn get(&self, offset: u32) -> TaintSource {
        self.0.origins[((self.1 + offset) >> self.0.shift) as usize]
    }
}

pub struct Workgroup {
    waves: Vec<Wave>,
    /// For each wave, its threads in order of lane.
    threads: Vec<Vec<u16>>,
    /// For each thread.
    local_ids: Vec<[u32; 3]>,
    shared: Shared,
    /// The waves that have not reached the barrier or the end, in the order of their turns.
    running: Vec<usize>,
    at_barrier: Vec<usize>,
}

/// Why a workgroup stopped running.
#[derive(Clone, Copy)]
pub enum Stop {
    Ended,
    /// All its waves wait, and one of them on a buffer.
    Spinning(Location, Moment),
    Preempted,
    OutOfBudget(Location, Moment),
}

impl Workgroup {
    /// Fills in all that is the same for every workgroup, so that one can be used for many.
    pub fn new(world: &World, settings: &Settings, workgroups: [u32; 3]) -> Self {
        let (program, debug_info) = (world.program, &world.kernel.debug_info);
        let threads = settings.threads_of_waves(world.kernel);
        let wave = |(number, own): (usize, &Vec<u16>)| {
            let mut registers = Registers::new(program.slots, LaneMask::first(own.len() as u32));
            program.constants.iter().for_each(|&(slot, word)| registers.row_mut(slot).fill(word));
            program
                .lengths
                .iter()
                .for_each(|&(variable, slot)| registers.row_mut(slot).fill(world.checks.tail_lens[variable]));
            for (&(built_in, first), (lane, &thread)) in program
                .built_ins
                .iter()
                .flat_map(|built_in| own.iter().enumerate().map(move |thread| (built_in, thread)))
            {
                let (below, through, all) =
                    (LaneMask::first(lane as u32), LaneMask::first(lane as u32 + 1), LaneMask::first(world.wave_size));
                let words = match built_in {
                    BuiltIn::NumWorkgroups => workgroups.to_vec(),
                    BuiltIn::LocalInvocationId => unflatten(thread.into(), debug_info.workgroup_size).to_vec(),
                    BuiltIn::LocalInvocationIndex => vec![thread.into()],
                    BuiltIn::SubgroupSize => vec![world.wave_size],
                    BuiltIn::NumSubgroups => vec![threads.len() as u32],
                    BuiltIn::SubgroupId => vec![number as u32],
                    BuiltIn::SubgroupLocalInvocationId => vec![lane as u32],
                    BuiltIn::SubgroupEqMask => LaneMask::only(Lane::new(lane)).words().to_vec(),
                    BuiltIn::SubgroupLtMask => below.words().to_vec(),
                    BuiltIn::SubgroupLeMask => through.words().to_vec(),
                    BuiltIn::SubgroupGtMask => (all & !through).words().to_vec(),
                    BuiltIn::SubgroupGeMask => (all & !below).words().to_vec(),
                    _ => Vec::new(),
                };
                words.into_iter().zip(first..).for_each(|(word, slot)| registers.row_mut(slot)[lane] = word);
            }
            Wave {
                registers,
                paths: Paths::default(),
                spin: Spin::default(),
                steps: 0,
                iterations: Iterations::default(),
                id: None,
            }
        };
        let marks = Marks {
            origins: Vec::new(),
            shift: program.shared_shift,
            cells: (program.shared_bytes >> program.shared_shift) as usize,
        };
        let shared = Shared {
            bytes: vec![0; program.shared_bytes as usize],
            marks,
            events: Vec::new(),
            checks: GroupChecks::default(),
        };
        Self {
            waves: threads.iter().enumerate().map(wave).collect(),
            threads,
            local_ids: (0..debug_info.threads()).map(|thread| unflatten(thread, debug_info.workgroup_size)).collect(),
            shared,
            running: Vec::new(),
            at_barrier: Vec::new(),
        }
    }

    /// Becomes the workgroup of that index, before its first step.
    pub fn start(&mut self, world: &mut World, dispatch: &Plan, index: u32) {
        let (program, debug_info, id) =
            (world.program, &world.kernel.debug_info, unflatten(index, dispatch.workgroups));
        for (number, (wave, threads)) in self.waves.iter_mut().zip(&self.threads).enumerate() {
            let registers = &mut wave.registers;
            registers.active = registers.live;
            registers.undefined.fill(LaneMask::NONE);
            match debug_info.rules.zeroed_memory {
                true => registers.words[..program.locals_end as usize * registers.width].fill(0),
                false => registers.forget(0..program.locals_end),
            }
            for (&(built_in, first), axis) in
                program.built_ins.iter().flat_map(|built_in| (0..3).map(move |axis| (built_in, axis)))
            {
                let (slot, first) = (first + axis as u32, id[axis] * debug_info.workgroup_size[axis]);
                match built_in {
                    BuiltIn::WorkgroupId => registers.row_mut(slot).fill(id[axis]),
                    BuiltIn::GlobalInvocationId => {
                        let lanes = registers.row_mut(slot).iter_mut().zip(threads);
                        lanes.for_each(|(word, &thread)| *word = first + self.local_ids[usize::from(thread)][axis]);
                    }
                    _ => {}
                }
            }
            wave.paths.restart();
            (wave.spin, wave.steps, wave.iterations) = (Spin::default(), 0, Iterations::default());
            let described = || crate::trace::Wave {
                pass: dispatch.pass,
                workgroup: index,
                number: number as u32,
                lanes: registers.live,
                threads: threads.clone(),
            };
            wave.id = (dispatch.recorded.contains(&index) && !world.cut).then(|| world.steps.add_wave(described()));
        }
        let shared = &mut self.shared;
        shared.bytes.fill(0);
        shared.events.clear();
        shared.marks.origins.clear();
        shared
            .marks
            .origins
            .resize(if debug_info.rules.zeroed_memory { 0 } else { shared.marks.cells }, TaintSource::UNWRITTEN);
        for (id, variable) in debug_info.variables().filter(|(_, variable)| variable.usage.zeroed) {
            if let Home::Shared(base) = program.homes[id.index()] {
                let offsets = base..base + variable.layout.size() as u32;
                for offset in offsets.step_by(1 << program.shared_shift) {
                    shared.marks.set(offset, TaintSource::DEFINED);
                }
            }
        }
        world.checks.begin(
            &mut shared.checks,
            index,
            self.waves.iter().zip(0..).map(|(wave, number)| (number, wave.registers.live)),
        );
        self.at_barrier.clear();
        self.running = (0..self.waves.len()).collect();
        self.order_turns(world, dispatch);
    }

    /// The next turn is the last of `running`.
    fn order_turns(&mut self, world: &mut World, dispatch: &Plan) {
        self.running.sort_unstable();
        match &mut world.random {
            Some(random) => random.shuffle(&mut self.running),
            None if dispatch.reverse => {}
            None => self.running.reverse(),
        }
    }

    /// Forgives the iterations that waves spent waiting, once another workgroup has made progress.
    pub fn forgive(&mut self) {
        self.waves.iter_mut().for_each(|wave| wave.iterations = Iterations::default());
    }

    pub fn run(&mut self, world: &mut World, dispatch: &Plan) -> Result<Stop> {
        // The waves that have spun since any wave last got somewhere, and the last of them to wait on a buffer.
        let (mut spun, mut outward) = (0, None);
        loop {
            let Some(position) = self.running.pop() else {
                if self.at_barrier.is_empty() {
                    return Ok(Stop::Ended);
                }
                world.checks.release(&mut self.shared.checks);
                std::mem::swap(&mut self.running, &mut self.at_barrier);
                self.order_turns(world, dispatch);
                continue;
            };
            let mut runner = Runner { world, shared: &mut self.shared, wave: &mut self.waves[position], position };
            let (pause, at) = (runner.run(), runner.at());
            let moment = |world: &World, shared: &Shared| world.checks.moment(&shared.checks, at);
            match pause {
                Pause::Ended => spun = 0,
                Pause::Barrier => {
                    self.at_barrier.push(position);
                    spun = 0;
                }
                Pause::Breath => {
                    dispatch.progress.check()?;
                    self.running.push(position);
                }
                Pause::OutOfBudget(place) => return Ok(Stop::OutOfBudget(place, moment(world, &self.shared))),
                Pause::Preempted => {
                    let random = world.random.as_mut().expect("only a random schedule preempts");
                    self.running.insert(random.below(self.running.len() as u128 + 1) as usize, position);
                    if random.below(WORKGROUP_PREEMPTION) == 0 {
                        return Ok(Stop::Preempted);
                    }
                }
                Pause::Spinning { at: place, on_buffer } => {
                    self.running.insert(0, position);
                    spun += 1;
                    outward =
                        if on_buffer { Some(Stop::Spinning(place, moment(world, &self.shared))) } else { outward };
                    if spun >= self.running.len()
                        && let Some(stop) = outward.take()
                    {
                        return Ok(stop);
                    }
                }
            }
        }
    }
}

/// One in so many preempted waves takes its workgroup's turn with it.
const WORKGROUP_PREEMPTION: u128 = 16;

/// The parts of [`Dispatch`] that workgroups need while the buffers are lent out.
pub struct Plan<'a> {
    pub pass: PassId,
    pub workgroups: [u32; 3],
    pub recorded: std::ops::Range<u32>,
    pub reverse: bool,
    pub progress: &'a crate::base::progress::Progress,
}

impl<'a> Plan<'a> {
    pub fn new(dispatch: &Dispatch<'a>, reverse: bool) -> Self {
        Self {
            pass: dispatch.index,
            workgroups: dispatch.pass().workgroups,
            recorded: dispatch.recorded.clone(),
            reverse,
            progress: dispatch.progress,
        }
    }
}
