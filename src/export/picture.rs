//! What a picture shows. `render` and the window's Export dialog both fill in this one form.

use std::fmt;

use clap::ValueEnum;
use lanescope_core::base::named::Named;

use super::Frame;
use crate::run::choices::one_of;
use lanescope_core::analysis::origins;
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::figure::{self, Extent, Figure, Grid, Histogram, Rect, Scene, Theme, View, ViewOptions};
use lanescope_core::trace::{Base, StepIndex, Trace};
use lanescope_core::values::lanes::{Lane, LaneMask};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Subject {
    Flow,
    Lanes,
    Memory,
    Radix,
    Window,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ThemeChoice {
    #[default]
    Light,
    Dark,
}

/// Steps or lanes, from the first up to but not including the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span(pub u32, pub u32);

impl std::str::FromStr for Span {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "expected A..B, which leaves B out, or A..=B, with B not before A";
        let (start, end) = text.split_once("..").ok_or(FORM)?;
        let number = |text: &str, open: u32| {
            if text.trim().is_empty() { Ok(open) } else { text.trim().parse::<u32>().map_err(|_| FORM) }
        };
        let span = Self(
            number(start, 0)?,
            number(end.trim_start_matches('='), u32::MAX)?.saturating_add(end.starts_with('=').into()),
        );
        if span.0 < span.1 { Ok(span) } else { Err(FORM) }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.0, self.1)
    }
}

#[derive(Clone, Debug, PartialEq, clap::Args)]
#[command(next_help_heading = "The picture")]
pub struct Picture {
    /// What to draw; by default the scenario's own choice, or flow
    #[arg(long, value_enum)]
    pub view: Option<Subject>,
    /// The step to show, as `steps` numbers it
    #[arg(long, value_name = "N")]
    pub step: Option<u32>,
    /// The rows of a flow, or the frames of a GIF. B is left out, unless written A..=B
    #[arg(long, value_name = "A..B")]
    pub steps: Option<Span>,
    /// Only these lanes
    #[arg(long, value_name = "A..B")]
    pub lanes: Option<Span>,
    /// Only these variables; the lanes view takes the first
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub variables: Vec<String>,
    /// Light the origins of this lane's value at the step
    #[arg(long, value_name = "LANE")]
    pub origins: Option<u32>,
    /// The colours
    #[arg(long, value_enum, default_value_t)]
    pub theme: ThemeChoice,
    /// How to write numbers
    #[arg(long, value_parser = one_of::<Base>(&[]), default_value = "dec")]
    pub base: Base,
    /// Also show the minor steps, such as those in which all lanes do the same
    #[arg(long)]
    pub every_step: bool,
    /// Memory view: the outputs, against what is expected
    #[arg(long)]
    pub at_end: bool,
    /// Leave out the background
    #[arg(long)]
    pub transparent: bool,
    /// Add a key to the kinds of cell
    #[arg(long)]
    pub legend: bool,
    /// Text under the picture
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub caption: Option<String>,
    /// Pixels for each point
    #[arg(long, default_value_t = 1.0)]
    pub scale: f32,
}

impl Default for Picture {
    fn default() -> Self {
        let (theme, base, variables) = Default::default();
        Self {
            view: None,
            step: None,
            steps: None,
            lanes: None,
            variables,
            origins: None,
            theme,
            base,
            every_step: false,
            at_end: false,
            transparent: false,
            legend: false,
            caption: None,
            scale: 1.0,
        }
    }
}

/// The rows of a flow that ends on one step.
const ROWS: usize = 20;
const ANIMATION_HEIGHT: f32 = 640.0;
const MAX_STEPS: usize = 500;

/// The step that a scenario's `picture` names: the last run of its line, in the first wave that runs it.
pub fn opening_step(trace: &Trace) -> Option<StepIndex> {
    let (file, line) = trace.about.guide.highlight.as_ref()?;
    let on_line = |step: &lanescope_core::trace::Step| step.site.at.line == *line && step.file().name == *file;
    let wave = trace.all_steps().find(on_line)?.wave_id;
    let mut steps = trace.wave_steps(wave).iter().rev().map(|&index| trace.step(index)).filter(on_line);
    // A branch or a return on the line says less than what is done there.
    steps
        .clone()
        .find(|step| !matches!(step.site.kind.name(), "branch" | "return"))
        .or(steps.next())
        .map(|step| step.index)
}

fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

impl Subject {
    /// The view that a scenario asks for.
    pub fn preferred(trace: &Trace) -> Self {
        trace.about.guide.view.as_deref().and_then(|view| Self::from_str(view, true).ok()).unwrap_or(Self::Flow)
    }

    /// `None` for the whole window.
    pub fn view(self) -> Option<View> {
        match self {
            Self::Flow => Some(View::Flow),
            Self::Lanes => Some(View::Lanes),
            Self::Memory => Some(View::Memory),
            Self::Radix => Some(View::Radix),
            Self::Window => None,
        }
    }
}

impl From<View> for Subject {
    fn from(view: View) -> Self {
        match view {
            View::Flow => Self::Flow,
            View::Lanes => Self::Lanes,
            View::Memory => Self::Memory,
            View::Radix => Self::Radix,
        }
    }
}

impl Picture {
    pub fn subject(&self, trace: &Trace) -> Subject {
        self.view.unwrap_or_else(|| Subject::preferred(trace))
    }

    pub fn theme(&self) -> &'static Theme {
        Theme::of(self.theme == ThemeChoice::Dark)
    }

    // RENAME view_options
    pub fn look(&self) -> ViewOptions {
        ViewOptions {
            base: self.base,
            every_step: self.every_step,
            variables: self.variables.clone(),
            at_end: self.at_end,
            ..ViewOptions::default()
        }
    }

    /// The options of `render` that give it.
    pub fn arguments(&self) -> Vec<String> {
        let valued = [
            ("view", self.view.as_ref().map(name)),
            ("step", self.step.map(|step| step.to_string())),
            ("steps", self.steps.map(|span| span.to_string())),
            ("lanes", self.lanes.map(|span| span.to_string())),
            ("variables", (!self.variables.is_empty()).then(|| self.variables.join(","))),
            ("origins", self.origins.map(|lane| lane.to_string())),
            ("theme", Some(name(&self.theme))),
            ("base", (self.base != Base::Decimal).then(|| self.base.name().to_owned())),
            ("caption", self.caption.clone()),
            ("scale", (self.scale != 1.0).then(|| self.scale.to_string())),
        ];
        let flags = [
            ("every-step", self.every_step),
            ("at-end", self.at_end),
            ("transparent", self.transparent),
            ("legend", self.legend),
        ];
        let valued = valued.into_iter().filter_map(|(option, value)| Some([format!("--{option}"), value?])).flatten();
        valued.chain(flags.into_iter().filter(|(_, set)| *set).map(|(flag, _)| format!("--{flag}"))).collect()
    }

    fn check(&self, trace: &Trace) -> Result<()> {
        let (steps, lanes) = (trace.len() as u32, trace.machine.wave_size);
        if steps == 0 {
            bail!("the trace has no steps to draw");
        }
        if let Some(step) = self.step.into_iter().chain(self.steps.map(|span| span.0)).find(|step| *step >= steps) {
            bail!("there is no step {step}: the trace has steps 0 to {}", steps - 1);
        }
        if let Some(lane) = self.origins.into_iter().chain(self.lanes.map(|span| span.0)).find(|lane| *lane >= lanes) {
            bail!("there is no lane {lane}: the wave has lanes 0 to {}", lanes - 1);
        }
        if !(0.05..=32.0).contains(&self.scale) {
            bail!("the scale must be from 0.05 to 32");
        }
        let known = || {
            trace
                .kernels
                .iter()
                .flat_map(|debug_info| &debug_info.variables)
                .map(|variable| &variable.name)
                .filter(|name| !name.is_empty())
        };
        if let Some(unknown) = self.variables.iter().find(|name| known().all(|known| known != *name)) {
            return Err(Error::new(format!("there is no variable `{unknown}`"))
                .suggest(unknown, known().collect::<std::collections::BTreeSet<_>>()));
        }
        if self.subject(trace) == Subject::Radix && trace.about.radix.is_none() {
            return Err(
                Error::new("the Radix view does not know where the keys are").help("add \"radix\" to the scenario")
            );
        }
        Ok(())
    }

    /// The steps that it covers, the last being the one that a still picture shows. They are of one wave.
    pub fn steps(&self, trace: &Trace, animated: bool) -> Result<Vec<StepIndex>> {
        self.check(trace)?;
        let last = self.step.map(StepIndex).or(opening_step(trace).filter(|_| self.steps.is_none()));
        let wave = trace.step(last.unwrap_or(StepIndex(self.steps.map_or(0, |span| span.0)))).wave_id;
        let own = trace.wave_steps(wave);
        let end = own.partition_point(|&step| {
            last.is_none_or(|last| step <= last) && self.steps.is_none_or(|span| step.0 < span.1)
        });
        let start = self.steps.map_or(end.saturating_sub(if animated { 40 } else { 1 }), |span| {
            own.partition_point(|step| step.0 < span.0)
        });
        match own.get(start..end).unwrap_or_default() {
            [] => bail!("the step that --step names comes before those of --steps"),
            steps if steps.len() > MAX_STEPS => {
                bail!("{} steps are more than the {MAX_STEPS} that a picture holds", steps.len())
            }
            steps => Ok(steps.to_vec()),
        }
    }

    /// Columns wide enough for the longest number in the wave's steps. One that would make the picture too wide
    /// is set on end instead.
    fn grid(&self, trace: &Trace, step: StepIndex) -> Grid {
        let (shown, size) = (trace.step(step), trace.machine.wave_size);
        let Span(first, end) = self
            .lanes
            .unwrap_or(Span(0, shown.wave.lanes.highest().map_or(size, |last| last.0 + 1).next_multiple_of(4)));
        let count = end.min(size) - first;
        let recent = trace.wave_steps(shown.wave_id)[..trace.steps_until(shown.wave_id, step)]
            .iter()
            .rev()
            .take(60)
            .map(|&index| trace.step(index));
        let least = (if self.subject(trace) == Subject::Flow { 520.0 } else { 700.0 } / count as f32).clamp(22.0, 74.0);
        let most = (1300.0 / count as f32).clamp(24.0, 90.0);
        let needed =
            recent.map(|step| figure::digits(&step, self.base) as f32 * 7.0 + 10.0).filter(|needed| *needed <= most);
        Grid { left: 250.0, pitch: needed.fold(least, f32::max).round(), first, count }
    }

    fn with_scene<T>(
        &self,
        trace: &Trace,
        step: StepIndex,
        grid: Grid,
        travel: Option<f32>,
        then: impl FnOnce(&Scene) -> T,
    ) -> T {
        let (look, lit) = (self.look(), self.origins.map(|lane| origins(trace, (step, Lane(lane)))));
        let moments = trace.findings.iter().flat_map(|finding| &finding.witnesses).filter_map(|witness| witness.moment);
        let faults: Vec<(StepIndex, LaneMask)> =
            moments.filter_map(|moment| Some((trace.find(&moment)?, moment.lanes))).collect();
        let marked =
            &|step| faults.iter().filter(|(own, _)| *own == step).fold(LaneMask::NONE, |all, (_, lanes)| all | *lanes);
        then(&Scene {
            trace,
            step: trace.step(step),
            theme: self.theme(),
            look: &look,
            grid,
            origins: lit.as_ref(),
            marked,
            hovered: None,
            travel,
        })
    }

    fn draw(&self, scene: &Scene, extent: &Extent) -> Figure {
        match self.subject(scene.trace) {
            Subject::Lanes => figure::lanes(scene),
            Subject::Memory => figure::memory(scene),
            Subject::Radix => {
                let mut keys = figure::radix(scene).unwrap_or_default();
                keys.stack(Histogram::of(scene).map(|histogram| histogram.figure(scene)).unwrap_or_default());
                keys
            }
            Subject::Flow | Subject::Window => figure::flow(scene, extent),
        }
    }

    /// The steps that get a frame, and the rows of a flow. An animated flow goes from row to row, and stands still if it fits.
    fn plan(&self, scene: &Scene, steps: Vec<StepIndex>, animated: bool) -> (Vec<StepIndex>, Extent) {
        let range = steps[0]..StepIndex(scene.step.index.0 + 1);
        let whole = Extent::Steps(range.clone());
        match (animated, self.subject(scene.trace)) {
            (false, _) => (vec![scene.step.index], if self.steps.is_some() { whole } else { Extent::Last(ROWS) }),
            (true, Subject::Flow) => {
                let fits = figure::flow(scene, &whole).height <= ANIMATION_HEIGHT;
                (
                    figure::rows(scene, range),
                    if fits { whole } else { Extent::Window { height: ANIMATION_HEIGHT, scroll: 0 } },
                )
            }
            (true, _) => (steps, whole),
        }
    }

    /// `window` draws the whole window at a step, with its values so far along their arrows.
    pub fn frames(
        &self,
        trace: &Trace,
        animated: bool,
        window: &mut dyn FnMut(StepIndex, Option<f32>) -> Result<Figure>,
    ) -> Result<Vec<Frame>> {
        const TRAVEL: [f32; 4] = [0.15, 0.4, 0.65, 0.9];
        let steps = self.steps(trace, animated)?;
        let (last, mut frames) = (steps[steps.len() - 1], Vec::new());
        let grid = self.grid(trace, last);
        let (steps, extent) = self.with_scene(trace, last, grid, None, |scene| self.plan(scene, steps, animated));
        for &step in &steps {
            let moves = animated
                && trace.step(step).shuffle().is_some()
                && matches!(self.subject(trace), Subject::Flow | Subject::Window);
            for (travel, delay) in TRAVEL
                .iter()
                .filter(|_| moves)
                .map(|share| (Some(*share), 12))
                .chain([(None, if steps.last() == Some(&step) { 200 } else { 55 })])
            {
                frames.push((
                    if self.subject(trace) == Subject::Window {
                        window(step, travel)?
                    } else {
                        self.with_scene(trace, step, grid, travel, |scene| self.draw(scene, &extent))
                    },
                    delay,
                ));
            }
        }
        let [width, height] = frames
            .iter()
            .fold([0f32; 2], |[width, height], (figure, _)| [width.max(figure.width), height.max(figure.height)]);
        let frame = |(mut body, delay): Frame| {
            body.place(figure::legend(self.theme(), width, self.caption.as_deref(), self.legend), [0.0, height]);
            body.height += if self.subject(trace) == Subject::Window { 0.0 } else { 8.0 };
            let mut framed = Figure::default();
            if !self.transparent {
                framed.fill(Rect::new(0.0, 0.0, body.width.ceil(), body.height.ceil()), 0.0, self.theme().canvas);
            }
            framed.place(body, [0.0; 2]);
            (framed, delay)
        };
        Ok(frames.into_iter().map(frame).collect())
    }
}
