//! Times the window's work, with no display, for the benchmarks. `docs/performance.md` has the method.

use std::hint::black_box;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::random::Random;
use lanescope_core::figure::View;
use lanescope_core::figure::dataflow::Chart;
use lanescope_core::run::{Options, saved_trace};
use lanescope_core::trace::{StepIndex, Trace};
use lanescope_core::values::scalar::Scalar;
use serde_json::{Map, Value, json};

use super::action::{Move, Show};
use super::native::own_binary;
use super::store::Store;
use super::{App, DEFAULT_SIZE};
use crate::lessons::locate;

const SAMPLES: usize = 1000;
const POLL_INTERVAL: Duration = Duration::from_micros(500);

/// For a saved trace, this prints how long it takes to open and to browse. For any other file, it prints a line as soon
/// as the first frame of each run is drawn, and goes on watching the file until it is stopped. The line of a preview
/// starts with that word.
pub fn stopwatch(file: &Path, options: Options, out: &mut dyn Write) -> Result<()> {
    let file = locate(file)?;
    let start = Instant::now();
    let mut app = App::new(&egui::Context::default(), Store::default(), own_binary(), options);
    app.open_first(file.clone());
    loop {
        while app.jobs.running && app.previewed.is_none() {
            poll(&mut app);
        }
        if app.jobs.running {
            draw_frame(&mut app);
            writeln!(out, "preview")?;
            out.flush()?;
        }
        let trace = wait_for_trace(&mut app)?;
        draw_frame(&mut app);
        if saved_trace(&file).is_some() {
            writeln!(out, "{}", time_browsing(&mut app, &trace, start.elapsed()))?;
            return Ok(());
        }
        writeln!(out, "{}", trace.machine)?;
        out.flush()?;
        while !app.jobs.running {
            poll(&mut app);
        }
    }
}

fn poll(app: &mut App) {
    std::thread::sleep(POLL_INTERVAL);
    app.take_messages();
}

fn wait_for_trace(app: &mut App) -> Result<Arc<Trace>> {
    while app.jobs.running {
        poll(app);
    }
    if let Some(error) = app.error.take() {
        return Err(error);
    }
    match &app.shown {
        Some(shown) if !shown.trace.is_empty() => Ok(shown.trace.clone()),
        _ => bail!("the trace has no steps"),
    }
}

fn time_browsing(app: &mut App, trace: &Arc<Trace>, time_to_open: Duration) -> Value {
    let mut random = Random(1);
    let steps: Vec<StepIndex> = (0..SAMPLES).map(|_| StepIndex(random.below(trace.len() as u128) as u32)).collect();
    let jumps: Vec<f64> = steps.iter().map(|&step| seconds(|| jump(app, trace, step))).collect();

    let mut frames = Map::new();
    let mut charts = Vec::new();
    for view in View::ALL {
        app.act(Show::View(view).into());
        let mut steps = steps.clone();
        if view == View::Dataflow {
            // In order, the steps need each chart only once.
            steps.sort();
        }
        let mut times = Vec::new();
        for step in steps {
            if view == View::Dataflow && app.charts.find(trace, &trace.step(step), &app.view_options).is_none() {
                charts.push(seconds(|| make_chart(app, trace, step)));
            }
            times.push(seconds(|| {
                app.act(Move::To(step).into());
                draw_frame(app);
            }));
        }
        frames.insert(format!("{view:?}"), summary(times));
    }
    json!({
        "steps": trace.len(),
        "values": trace.steps.word_count(),
        "open": time_to_open.as_secs_f64(),
        "jump": summary(jumps),
        "chart": summary(charts),
        "frames": frames,
    })
}

/// Makes a chart on another thread, as the window does, and waits for it.
fn make_chart(app: &mut App, trace: &Arc<Trace>, step: StepIndex) {
    let options = &app.view_options;
    let replaced = app.charts.expect_one();
    let job = || {
        drop(replaced);
        Chart::new(trace, step, options)
    };
    let chart = std::thread::scope(|scope| scope.spawn(job).join());
    app.charts.add(trace, chart.expect("making a chart does not panic"));
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The median, the 99th percentile and the worst of some times.
fn summary(mut times: Vec<f64>) -> Value {
    times.sort_by(f64::total_cmp);
    let count = times.len();
    json!({ "median": times[count / 2], "p99": times[count * 99 / 100], "worst": times[count - 1] })
}

/// Goes to a step, and works out its wave's variables and the first word of each buffer and shared array.
fn jump(app: &mut App, trace: &Trace, index: StepIndex) {
    app.act(Move::To(index).into());
    let step = trace.step(index);
    for variable in step.debug_info.locals(step.site.frame) {
        black_box(trace.local(step.wave_id, variable, index));
    }
    for (variable, _) in step.debug_info.variables() {
        if let Some(region) = trace.region(step.wave.pass, variable) {
            black_box(trace.memory(region, step.wave_id, index).read(0, Scalar::U32));
        }
    }
}

/// Does all the work of a frame up to the triangles, which a device would draw.
fn draw_frame(app: &mut App) {
    let ctx = app.ctx.clone();
    let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, DEFAULT_SIZE);
    let input = egui::RawInput { screen_rect: Some(screen), focused: true, ..Default::default() };
    let mut output = ctx.run_ui(input, |ui| app.frame(ui));
    output.textures_delta.clear();
    black_box(ctx.tessellate(output.shapes, output.pixels_per_point));
}
