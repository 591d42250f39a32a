//! Runs a pass twice: with probes for its steps, then untouched for its output.
//!
//! Where the untouched module cannot run, a rewritten one without probes stands in, and the trace says why.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use super::build::{Built, Variant, build};
use super::control::{self, BAND, Hazards, QUAD_BYTES, Row, row};
use super::protocol::{Blob, Code, Reply, Request};
use super::requests::Job;
use super::untouched::Untouched;
use super::{Capabilities, Open, packing};
use lanescope_core::analysis::{self, BudgetSource, CaptureEnd, Findings, Outputs, StepLimit};
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::base::limits::MIB;
use lanescope_core::engine::{End, Engine};
use lanescope_core::scenario::Dispatch;
use lanescope_core::scenario::{Pass, ResourceId, Scenario};
use lanescope_core::trace::{EngineKind, Machine, Reference, Steps, Trace};

/// The first try shares this many quads among the threads.
const FIRST_TRY_QUADS: u32 = 1 << 18;
/// A kernel whose path depends on timing may need more room each time.
const TRIES: usize = 4;

pub struct Capture<'a> {
    open: &'a mut Open,
    modules: HashMap<(usize, Variant), Built>,
    /// For each kernel, its own module, or why the device cannot run that.
    untouched: Vec<Result<Untouched, String>>,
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
    /// Of the run whose output is judged.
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
    buffers: Vec<(ResourceId, Blob)>,
    control: Blob,
    steps: Steps,
    gpu_seconds: Option<f64>,
}

struct ReferenceRun {
    returned: Returned,
    /// Why the rewritten module ran, if it did.
    stand_in_reason: Option<String>,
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
        let device = &open.capabilities;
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
        let untouched =
            scenario.kernels.iter().map(|kernel| Untouched::new(kernel, device, open.choice.path)).collect();
        let mut capture = Self {
            open,
            untouched,
            modules: HashMap::new(),
            needs: HashMap::new(),
            repeats: 1,
            timings: Vec::new(),
            new_pipelines: 0,
        };
        (0..scenario.kernels.len()).try_for_each(|kernel| capture.build(scenario, kernel, Variant::Plain))?;
        Ok(capture)
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.open.capabilities
    }

    fn build(&mut self, scenario: &Scenario, kernel: usize, variant: Variant) -> Result<()> {
        if !self.modules.contains_key(&(kernel, variant)) {
            self.modules.insert((kernel, variant), build(&scenario.kernels[kernel], &self.open.capabilities, variant)?);
        }
        Ok(())
    }

    /// Writes every SPIR-V module of the run, for those who want to read or validate them.
    pub fn dump(&self, folder: &Path) -> Result<()> {
        let write = |kernel: usize, kind: &str, words: &[u32]| {
            let path = folder.join(format!("kernel{kernel}_{kind}.spv"));
            lanescope_core::files::write_whole(&path, |out| out.write_all(bytemuck::cast_slice(words)))
        };
        for ((kernel, variant), built) in &self.modules {
            write(*kernel, &format!("{variant:?}").to_lowercase(), &built.spirv)?;
        }
        for (kernel, untouched) in self.untouched.iter().enumerate() {
            if let Ok(untouched) = untouched
                && let Code::SpirV(words) = &untouched.pipeline.code
            {
                write(kernel, "untouched", words)?;
            }
        }
        Ok(())
    }

    fn budget(&self, dispatch: &Dispatch) -> u32 {
        self.open.capabilities.iteration_cap().unwrap_or(u32::MAX).min(dispatch.limits.iterations)
    }

    fn run_rewritten(&mut self, dispatch: &Dispatch, variant: Variant, rooms: &[u32]) -> Result<Returned> {
        let built = &self.modules[&(dispatch.pass().kernel, variant)];
        self.dispatch(dispatch, Job::rewritten(dispatch, built, self.budget(dispatch), rooms))
    }

    fn dispatch(&mut self, dispatch: &Dispatch, job: Job) -> Result<Returned> {
        let Job { mut submission, buffers: bound, control } = job;
        submission.repeats = self.repeats;
        let allocations = submission.buffers.len();
        let mut contents: Vec<&[u8]> =
            bound.iter().map(|buffer| dispatch.contents[buffer.index()].as_slice()).collect();
        contents.push(bytemuck::cast_slice(&control));
        let request = Request::Run(submission);
        let (reply, mut blobs) =
            self.open.child.ask(&request, &contents, dispatch.limits.timeout, dispatch.progress)?;
        let Reply::Done { gpu_seconds, new_pipeline, decoded } = reply else {
            bail!("the GPU process answered out of turn");
        };
        let packed = blobs.split_off(blobs.len().min(allocations));
        let control = blobs.get_mut(bound.len()).map(std::mem::take).unwrap_or_default();
        let contradiction = || {
            Error::new("the device's records contradict each other, so its driver has compiled the kernel wrongly")
                .help("try a newer driver, or --engine sim")
        };
        self.new_pipelines += u32::from(new_pipeline);
        let buffers = bound.iter().copied().zip(blobs).filter(|(buffer, _)| dispatch.writes(*buffer)).collect();
        let steps = decoded.then(|| packing::unpack(&packed)).flatten().ok_or_else(contradiction)?;
        Ok(Returned { buffers, control, steps, gpu_seconds })
    }

    /// Runs with probes, again with more room if the streams did not fit. Also tells whether they are whole.
    fn probed(&mut self, dispatch: &Dispatch, variant: Variant, started: &mut Instant) -> Result<(Returned, bool)> {
        let (kernel, debug_info) = (dispatch.pass().kernel, &dispatch.kernel().debug_info);
        let bands = (dispatch.recorded.len() * debug_info.threads() as usize).div_ceil(BAND as usize);
        let mask_words = self.modules[&(kernel, variant)].mask_words;
        let overhead = bands as u64 * u64::from(control::spare_quads(debug_info, mask_words) + row::WORDS.div_ceil(4));
        // A record has a site and a ballot for each lane, which the trace keeps only once, and padding.
        let max_bytes = self.open.capabilities.buffer_bytes.min(dispatch.room.saturating_mul(4));
        let max_quads = (max_bytes / QUAD_BYTES / u64::from(BAND)).saturating_sub(overhead);
        if bands > 0 && max_quads == 0 {
            let error = Error::new(format!(
                "recording {} workgroups is past the limit on the size of a trace",
                dispatch.recorded.len()
            ));
            return Err(error.help("record fewer with --workgroup, or raise --max-trace-mib"));
        }
        let known = self.needs.remove(&kernel).filter(|needs| needs.len() == bands);
        let mut needs = known.unwrap_or_else(|| vec![FIRST_TRY_QUADS / BAND / bands.max(1) as u32; bands]);
        for tries in 1.. {
            let total: u64 = needs.iter().map(|need| u64::from(*need)).sum();
            let share = (max_quads as f64 / total as f64).min(1.0);
            let rooms: Vec<u32> = needs.iter().map(|need| (f64::from(*need) * share) as u32).collect();
            *started = Instant::now();
            let returned = self.run_rewritten(dispatch, variant, &rooms)?;
            let length = |row: &Row| row[row::END as usize].saturating_sub(row[row::START as usize]).div_ceil(BAND);
            let longest = |band: &[Row]| band.iter().map(length).max().unwrap_or(0);
            let used: Vec<u32> = rows(&returned.control, dispatch).chunks(BAND as usize).map(longest).collect();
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

    /// Runs the pass for the output that is judged.
    fn run_reference(&mut self, dispatch: &Dispatch, hazards: &Hazards, races: bool) -> Result<ReferenceRun> {
        let reason = match &self.untouched[dispatch.pass().kernel] {
            Err(reason) => reason.clone(),
            Ok(untouched) => match untouched.obstacle(dispatch, hazards, races, &self.open.capabilities) {
                Some(reason) => reason,
                None => match self.dispatch(dispatch, Job::untouched(dispatch, untouched)) {
                    Ok(returned) => return Ok(ReferenceRun { returned, stand_in_reason: None }),
                    Err(error) => self.recover(dispatch, &error)?,
                },
            },
        };
        let returned = self.run_rewritten(dispatch, Variant::Plain, &[])?;
        Ok(ReferenceRun { returned, stand_in_reason: Some(reason) })
    }

    /// Opens the device again after the untouched module failed on it, and says what happened.
    fn recover(&mut self, dispatch: &Dispatch, error: &Error) -> Result<String> {
        dispatch.progress.check()?;
        self.open.reopen(dispatch.limits.timeout, dispatch.progress)?;
        let cause: Vec<&str> = error.message().split_whitespace().collect();
        let reason = format!("the untouched one failed: {}", cause.join(" "));
        self.untouched[dispatch.pass().kernel] = Err(reason.clone());
        Ok(reason)
    }
}

fn rows<'c>(control: &'c [u32], dispatch: &Dispatch) -> &'c [Row] {
    control::rows_in(control, &dispatch.kernel().debug_info, dispatch.recorded.len())
}

impl Engine for Capture<'_> {
    fn machine(&self) -> Machine {
        let device = &self.open.capabilities;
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

    fn run(&mut self, dispatch: &mut Dispatch, trace: &mut Trace, findings: &mut Findings) -> Result<End> {
        let (kernel, variant) = (dispatch.pass().kernel, variant(dispatch.pass(), dispatch.recorded.len()));
        self.build(dispatch.scenario, kernel, variant)?;
        let mut started = Instant::now();
        let (mut probed, whole) = self.probed(dispatch, variant, &mut started)?;
        let (first_step, earlier_values) = (trace.len(), trace.steps.values());
        let sizes = rows(&probed.control, dispatch).iter().map(|row| row[row::WAVE_SIZE as usize]);
        let sizes = sizes.chain((first_step > 0).then_some(trace.machine.wave_size));
        trace.machine.wave_size = sizes.max().unwrap_or(trace.machine.wave_size);
        trace.steps.append(std::mem::take(&mut probed.steps));
        let capture_seconds = started.elapsed().as_secs_f64();
        let stopped = probed.control[control::STOPPED_LOOP as usize].checked_sub(1);
        let stopped = stopped.and_then(|number| self.modules[&(kernel, variant)].loops.get(number as usize).copied());
        let end = if whole && stopped.is_none() { CaptureEnd::Complete } else { CaptureEnd::Truncated };
        analysis::replay_capture(dispatch, trace, first_step, end, findings);

        let hazards = Hazards::read(&probed.control, &dispatch.kernel().debug_info);
        let (plain, stand_in_reason) = match stopped {
            Some(at) => {
                let budget = self.budget(dispatch);
                let set_by =
                    if budget < dispatch.limits.iterations { BudgetSource::Driver } else { BudgetSource::User };
                let limit = StepLimit { location: at, moment: None, budget, set_by };
                findings.add_step_limit(&dispatch.kernel().debug_info, limit);
                (None, Some("a loop did not end".into()))
            }
            None => {
                let run = self.run_reference(dispatch, &hazards, findings.has_race_in(kernel))?;
                (Some(run.returned), run.stand_in_reason)
            }
        };
        let reference = if stand_in_reason.is_some() { Reference::Rewritten } else { Reference::Untouched };
        if let Some(reason) = &stand_in_reason {
            trace.note_stand_in(&dispatch.kernel().debug_info.entry, reason);
        }
        let overrun = hazards.any_overrun();
        let plain_gpu_seconds = plain.as_ref().and_then(|plain| plain.gpu_seconds);
        let probed_gpu_seconds = probed.gpu_seconds;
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
            let size = dispatch.contents[buffer.index()].len();
            let [output, with_probes] = [output, with_probes].map(|words| &bytemuck::cast_slice(words)[..size]);
            let outputs = Outputs { buffer: *buffer, judged: output, probed: with_probes, reference, overrun };
            analysis::compare_builds(dispatch, &outputs, findings);
            dispatch.contents[buffer.index()].copy_from_slice(output);
        }
        Ok(End { stopped: stopped.is_some(), cut: !whole })
    }
}
