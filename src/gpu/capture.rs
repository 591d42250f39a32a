//! Runs a pass twice: with probes for its steps, then without them for its output.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use super::build::{Built, Variant, build};
use super::control::{self, BAND, QUAD_BYTES, Row, row};
use super::protocol::{Allocation, Blob, Dispatch, Recording, Reply, Request};
use super::{Abilities, Open, packing};
use crate::analysis::{self, Findings};
use crate::engine::{End, Engine, Work};
use crate::error::{Error, Result, bail};
use crate::limits::MIB;
use crate::scenario::{BufferId, Pass, Scenario};
use crate::trace::{EngineKind, Machine, Steps, Trace};

/// The first try shares this many quads among the threads.
const FIRST_TRY_QUADS: u32 = 1 << 18;
/// A kernel whose path depends on timing may need more room each time.
const TRIES: usize = 4;

pub struct Capture<'a> {
    open: &'a mut Open,
    modules: HashMap<(usize, Variant), Built>,
    /// The quads that each stream of a band turned out to need, the last time that a kernel ran.
    needs: HashMap<usize, Vec<u32>>,
    /// How often each dispatch runs; more than once only to time it.
    pub repeats: u32,
    pub timings: Vec<Timing>,
    /// In the pass that is running.
    new_pipelines: u32,
}

/// Of one pass.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Timing {
    pub plain_gpu_seconds: Option<f64>,
    pub probed_gpu_seconds: Option<f64>,
    /// From sending the last probed dispatch until its steps are in the trace.
    pub capture_seconds: f64,
    /// The 32-bit values in those steps, of all lanes.
    pub lane_values: usize,
    /// How many pipelines the driver had to build.
    pub new_pipelines: u32,
}

/// What one dispatch gave back.
struct Returned {
    /// For each buffer of the pass that it writes.
    buffers: Vec<(BufferId, Blob)>,
    control: Blob,
    steps: Steps,
    gpu_seconds: Option<f64>,
}

fn variant(pass: &Pass, recorded: usize) -> Variant {
    match recorded {
        0 => Variant::RecordNone,
        all if all == pass.workgroup_count() as usize => Variant::RecordAll,
        _ => Variant::RecordSome,
    }
}

impl<'a> Capture<'a> {
    /// Fails if the device cannot run the scenario, before anything runs.
    pub fn new(open: &'a mut Open, scenario: &Scenario) -> Result<Self> {
        let device = &open.abilities;
        if let Some((buffer, bytes)) =
            scenario.buffers.iter().zip(&scenario.contents).find(|(_, bytes)| bytes.len() as u64 > device.buffer_bytes)
        {
            let (size, most) = (bytes.len() as u64 / MIB, device.buffer_bytes / MIB);
            return Err(Error::new(format!(
                "`{}` has {size} MiB, and {} binds at most {most}",
                buffer.name, device.name
            ))
            .help("--engine sim runs it"));
        }
        let mut capture = Self {
            open,
            modules: HashMap::new(),
            needs: HashMap::new(),
            repeats: 1,
            timings: Vec::new(),
            new_pipelines: 0,
        };
        (0..scenario.kernels.len()).try_for_each(|kernel| capture.build(scenario, kernel, Variant::Plain))?;
        Ok(capture)
    }

    pub fn abilities(&self) -> &Abilities {
        &self.open.abilities
    }

    fn build(&mut self, scenario: &Scenario, kernel: usize, variant: Variant) -> Result<()> {
        if !self.modules.contains_key(&(kernel, variant)) {
            self.modules.insert((kernel, variant), build(&scenario.kernels[kernel], &self.open.abilities, variant)?);
        }
        Ok(())
    }

    /// Writes every module that was built, for those who want to read or validate them.
    pub fn dump(&self, folder: &Path) -> Result<()> {
        self.modules.iter().try_for_each(|((kernel, variant), built)| {
            let name = format!("kernel{kernel}_{}.spv", format!("{variant:?}").to_lowercase());
            crate::source::write_whole(&folder.join(name), |out| out.write_all(bytemuck::cast_slice(&built.spirv)))
        })
    }

    fn budget(&self, work: &Work) -> u32 {
        self.open.abilities.iteration_cap().unwrap_or(u32::MAX).min(work.limits.iterations)
    }

    /// `rooms` has the quads that each stream may fill, for each band of recording threads.
    fn dispatch(&mut self, work: &Work, variant: Variant, rooms: &[u32]) -> Result<Returned> {
        let (pass, outline) = (work.pass(), &work.kernel().outline);
        let built = &self.modules[&(pass.kernel, variant)];
        let mut control = vec![0, self.budget(work), work.recorded.start, work.recorded.len() as u32];
        control.extend(pass.bindings.iter().map(|&(variable, buffer)| {
            outline.variables[variable].shape.tail_len(work.contents[buffer.index()].len())
        }));
        let (spare, mut end) = (control::spare_quads(outline, built.mask_words), 0);
        for room in rooms {
            control.extend((end..end + BAND).flat_map(|start| [start, start + room * BAND, start, 0, 0, 0]));
            end += (room + spare) * BAND;
        }

        let mut bound: Vec<BufferId> = pass.bindings.iter().map(|(_, buffer)| *buffer).collect();
        bound.sort_unstable();
        bound.dedup();
        let mut blobs: Vec<&[u8]> = bound.iter().map(|buffer| work.contents[buffer.index()].as_slice()).collect();
        // wgpu wants room for one element even in an empty array.
        let least = |buffer: BufferId| {
            let shapes = pass
                .bindings
                .iter()
                .filter(|(_, own)| *own == buffer)
                .map(|&(variable, _)| &outline.variables[variable].shape);
            shapes
                .filter_map(|shape| shape.tail())
                .map(|(offset, list)| u64::from(offset + list.stride))
                .max()
                .unwrap_or(0)
        };
        let allocation = |(&buffer, bytes): (&BufferId, &&[u8])| Allocation {
            size: least(buffer).max(bytes.len() as u64),
            read_back: work.writes(buffer),
        };
        let mut buffers: Vec<Allocation> = bound.iter().zip(&blobs).map(allocation).collect();
        buffers.extend([
            Allocation { size: control.len() as u64 * 4, read_back: true },
            Allocation { size: u64::from(end) * QUAD_BYTES, read_back: false },
        ]);
        blobs.extend([bytemuck::cast_slice(&control), &[] as &[u8]]);
        let bindings = pass
            .bindings
            .iter()
            .map(|(_, buffer)| bound.partition_point(|other| other < buffer))
            .chain([bound.len(), bound.len() + 1]);
        let request = Request::Run(Dispatch {
            spirv: built.spirv.clone(),
            workgroup_size: self.open.abilities.dispatched_size(outline.workgroup_size),
            workgroups: pass.workgroups,
            buffers,
            bindings: bindings.collect(),
            repeats: self.repeats,
            recording: (!rooms.is_empty()).then(|| Recording {
                outline: outline.clone(),
                pass: work.index as u32,
                workgroups: work.recorded.clone(),
                mask_words: built.mask_words,
            }),
        });

        let (reply, mut blobs) = self.open.child.ask(&request, &blobs, work.limits.timeout, work.progress)?;
        let packed = blobs.split_off(blobs.len().min(bound.len() + 2));
        let (Reply::Done { gpu_seconds, new_pipeline, decoded }, Some(_), Some(control)) =
            (reply, blobs.pop(), blobs.pop())
        else {
            bail!("the GPU process answered out of turn");
        };
        let contradiction = || {
            Error::new("the device's records contradict each other, so its driver has compiled the kernel wrongly")
                .help("try a newer driver, or --engine sim")
        };
        self.new_pipelines += u32::from(new_pipeline);
        let buffers = bound.iter().copied().zip(blobs).filter(|(buffer, _)| work.writes(*buffer)).collect();
        let steps = decoded.then(|| packing::unpack(&packed)).flatten().ok_or_else(contradiction)?;
        Ok(Returned { buffers, control, steps, gpu_seconds })
    }

    /// Runs with probes, again with more room if the streams did not fit. Also tells whether they are whole.
    fn probed(&mut self, work: &Work, variant: Variant, started: &mut Instant) -> Result<(Returned, bool)> {
        let (kernel, outline) = (work.pass().kernel, &work.kernel().outline);
        let bands = (work.recorded.len() * outline.threads() as usize).div_ceil(BAND as usize);
        let mask_words = self.modules[&(kernel, variant)].mask_words;
        let overhead = bands as u64 * u64::from(control::spare_quads(outline, mask_words) + row::WORDS.div_ceil(4));
        // A record has a site and a ballot for each lane, which the trace keeps only once, and padding.
        let most_bytes = self.open.abilities.buffer_bytes.min(work.room.saturating_mul(4));
        let most_quads = (most_bytes / QUAD_BYTES / u64::from(BAND)).saturating_sub(overhead);
        if bands > 0 && most_quads == 0 {
            let error = Error::new(format!(
                "recording {} workgroups is past the limit on the size of a trace",
                work.recorded.len()
            ));
            return Err(error.help("record fewer with --workgroup, or raise --max-trace-mib"));
        }
        let known = self.needs.remove(&kernel).filter(|needs| needs.len() == bands);
        let mut needs = known.unwrap_or_else(|| vec![FIRST_TRY_QUADS / BAND / bands.max(1) as u32; bands]);
        for tries in 1.. {
            let total: u64 = needs.iter().map(|need| u64::from(*need)).sum();
            let share = (most_quads as f64 / total as f64).min(1.0);
            let rooms: Vec<u32> = needs.iter().map(|need| (f64::from(*need) * share) as u32).collect();
            *started = Instant::now();
            let returned = self.dispatch(work, variant, &rooms)?;
            let length = |row: &Row| row[row::END as usize].saturating_sub(row[row::START as usize]).div_ceil(BAND);
            let longest = |band: &[Row]| band.iter().map(length).max().unwrap_or(0);
            let used: Vec<u32> = rows(&returned.control, work).chunks(BAND as usize).map(longest).collect();
            let whole = used.iter().zip(&rooms).all(|(used, room)| used <= room);
            needs = used
                .iter()
                .map(|used| used.saturating_add((used / 64 + 16).saturating_mul(1 << (3 * tries - 3))))
                .collect();
            if whole || share < 1.0 || tries == TRIES || returned.control[control::STOPPED_LOOP as usize] != 0 {
                self.needs.insert(kernel, needs);
                return Ok((returned, whole));
            }
        }
        unreachable!("the last try returns")
    }
}

fn rows<'c>(control: &'c [u32], work: &Work) -> &'c [Row] {
    control::rows_in(control, &work.kernel().outline, work.recorded.len())
}

impl Engine for Capture<'_> {
    fn machine(&self) -> Machine {
        let device = &self.open.abilities;
        let wave_size = device.wave_sizes.map_or(0, |(_, most)| most);
        Machine {
            engine: EngineKind::Gpu,
            device: device.name.clone(),
            wave_size,
            live_lanes: None,
            lane_order: None,
            schedule: None,
        }
    }

    fn run(&mut self, work: &mut Work, trace: &mut Trace, findings: &mut Findings) -> Result<End> {
        let (kernel, variant) = (work.pass().kernel, variant(work.pass(), work.recorded.len()));
        self.build(work.scenario, kernel, variant)?;
        let mut started = Instant::now();
        let (mut probed, whole) = self.probed(work, variant, &mut started)?;
        let (first_step, earlier_values) = (trace.len(), trace.steps.values());
        let sizes = rows(&probed.control, work).iter().map(|row| row[row::WAVE_SIZE as usize]);
        let sizes = sizes.chain((first_step > 0).then_some(trace.machine.wave_size));
        trace.machine.wave_size = sizes.max().unwrap_or(trace.machine.wave_size);
        trace.steps.append(std::mem::take(&mut probed.steps));
        let capture_seconds = started.elapsed().as_secs_f64();
        let stopped = probed.control[control::STOPPED_LOOP as usize].checked_sub(1);
        let stopped = stopped.and_then(|number| self.modules[&(kernel, variant)].loops.get(number as usize).copied());
        analysis::check_capture(work, trace, first_step, whole && stopped.is_none(), findings);

        let plain = match stopped {
            Some(at) => {
                let capped = self.budget(work) < work.limits.iterations;
                findings.step_limit(&work.kernel().outline, at, None, self.budget(work), capped);
                None
            }
            None => Some(self.dispatch(work, Variant::Plain, &[])?),
        };
        let (plain_gpu_seconds, probed_gpu_seconds) =
            (plain.as_ref().and_then(|plain| plain.gpu_seconds), probed.gpu_seconds);
        let (lane_values, new_pipelines) =
            (trace.steps.values() - earlier_values, std::mem::take(&mut self.new_pipelines));
        self.timings.push(Timing {
            plain_gpu_seconds,
            probed_gpu_seconds,
            capture_seconds,
            lane_values,
            new_pipelines,
        });
        for ((buffer, output), (_, with_probes)) in
            plain.as_ref().unwrap_or(&probed).buffers.iter().zip(&probed.buffers)
        {
            let size = work.contents[buffer.index()].len();
            let [output, with_probes] = [output, with_probes].map(|words| &bytemuck::cast_slice(words)[..size]);
            analysis::compare_builds(work, *buffer, output, with_probes, findings);
            work.contents[buffer.index()].copy_from_slice(output);
        }
        Ok(End { stopped: stopped.is_some(), cut: !whole })
    }
}
