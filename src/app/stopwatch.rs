//! Times the window's work, with no display, for the benchmarks. `docs/performance.md` has the method.

use std::hint::black_box;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::App;
use super::action::{Move, Show};
use super::store::Store;
use crate::run::{Options, locate, saved_trace};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::random::Random;
use lanescope_core::figure::View;
use lanescope_core::trace::{StepIndex, Trace};
use lanescope_core::values::scalar::Scalar;

const SAMPLES: usize = 1000;
const NAP: Duration = Duration::from_micros(500);

/// Seconds, over so many random steps.
fn sample(trace: &Trace, mut work: impl FnMut(StepIndex)) -> Value {
    let (mut random, mut times) = (Random(1), [0.0; SAMPLES]);
    for time in &mut times {
        let (step, start) = (StepIndex(random.below(trace.len() as u128) as u32), Instant::now());
        work(step);
        *time = start.elapsed().as_secs_f64();
    }
    times.sort_by(f64::total_cmp);
    json!({ "median": times[SAMPLES / 2], "p99": times[SAMPLES * 99 / 100], "worst": times[SAMPLES - 1] })
}

/// Goes to a step, and works out its wave's variables and the start of each piece of memory.
fn jump(app: &mut App, trace: &Trace, index: StepIndex) {
    app.act(Move::To(index).into());
    let step = trace.step(index);
    for variable in step.debug_info.locals(step.site.frame) {
        black_box(trace.local(step.wave_id, variable, index));
    }
    for region in step.debug_info.variables().filter_map(|(variable, _)| trace.region(step.wave.pass, variable)) {
        black_box(trace.memory(region, step.wave_id, index).read(0, Scalar::U32));
    }
}

fn frame(app: &mut App) {
    let (ctx, screen) = (app.ctx.clone(), egui::Rect::from_min_size(egui::Pos2::ZERO, super::SIZE));
    let mut output = ctx
        .run_ui(egui::RawInput { screen_rect: Some(screen), focused: true, ..Default::default() }, |ui| app.frame(ui));
    output.textures_delta.clear();
    black_box(ctx.tessellate(output.shapes, output.pixels_per_point));
}

fn await_run(app: &mut App) -> Result<Arc<Trace>> {
    while app.jobs.running {
        std::thread::sleep(NAP);
        app.take_messages();
    }
    let trace = app.shown.as_ref().map(|shown| shown.trace.clone()).filter(|trace| trace.len() > 0);
    app.error.take().map_or_else(|| trace.ok_or_else(|| Error::new("the trace has no steps")), Err)
}

/// For a saved trace, it prints the times. For any other file, it prints a line as soon as each new picture is built,
/// and goes on until it is stopped.
pub fn stopwatch(file: &Path, options: Options, out: &mut dyn Write) -> Result<()> {
    let (helper, origin, start) = (std::env::current_exe().ok(), locate(file)?, Instant::now());
    let mut app = App::new(&egui::Context::default(), Store(None), helper, options);
    app.open_first(origin.clone());
    let mut trace = await_run(&mut app)?;
    frame(&mut app);
    if saved_trace(&origin).is_some() {
        return Ok(writeln!(out, "{}", browse(app, &trace, start))?);
    }
    loop {
        writeln!(out, "{}", trace.machine).and_then(|()| out.flush())?;
        while !app.jobs.running {
            std::thread::sleep(NAP);
            app.take_messages();
        }
        trace = await_run(&mut app)?;
        frame(&mut app);
    }
}

fn browse(mut app: App, trace: &Trace, start: Instant) -> Value {
    let open = start.elapsed().as_secs_f64();
    let jumps = sample(trace, |step| jump(&mut app, trace, step));
    let frames = [View::Flow, View::Lanes, View::Memory, View::Radix].map(|view| {
        app.act(Show::View(view).into());
        let times = sample(trace, |step| {
            app.act(Move::To(step).into());
            frame(&mut app);
        });
        (format!("{view:?}"), times)
    });
    let frames = serde_json::Map::from_iter(frames);
    json!({ "steps": trace.len(), "values": trace.steps.values(), "open": open, "jump": jumps, "frames": frames })
}
