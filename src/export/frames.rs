//! Draws the figure of a still picture, or those of an animation, with their highlights and labels.

use std::collections::BTreeMap;
use std::ops::Range;

use lanescope_core::analysis::origins;
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::marks::{self, Label};
use lanescope_core::figure::{self, Extent, Figure, Grid, Hit, Rect, Scene, ViewOptions, tooltip};
use lanescope_core::trace::{StepIndex, StepLane, Trace};
use lanescope_core::values::lanes::{Lane, LaneMask};

use super::columns;
use super::picture::Picture;
use super::sheet;
use super::steps::covered_steps;
use super::subject::Subject;

/// The most rows of a still Flow, unless `--steps` chooses them.
const FLOW_ROWS: usize = 20;
/// The most steps of an animation, unless `--steps` chooses them.
const ANIMATION_STEPS: usize = 40;
/// An animated Flow that would be taller than this scrolls.
const MAX_ANIMATION_HEIGHT: f32 = 640.0;

/// How far the values of a shuffle have travelled along their arrows, in each of the frames that lead up to its step.
const TRAVELS: [f32; 4] = [0.15, 0.4, 0.65, 0.9];
const TRAVEL_CENTISECONDS: u16 = 12;
const STEP_CENTISECONDS: u16 = 55;
/// The last frame stays longer, so that the result can be read before the animation starts again.
const LAST_STEP_CENTISECONDS: u16 = 200;

/// Draws the whole window at a step. The second argument is the [`Scene::travel`] of its view.
pub type DrawWindow<'w> = dyn FnMut(StepIndex, Option<f32>) -> Result<Figure> + 'w;

/// One frame of an animation.
pub struct Frame {
    step: StepIndex,
    pub figure: Figure,
    /// How long it is shown.
    pub centiseconds: u16,
}

/// A figure that a reader can point at.
pub struct Slide {
    pub step: StepIndex,
    pub figure: Figure,
    pub tooltips: Vec<Tooltip>,
}

pub struct Tooltip {
    pub area: Rect,
    pub lines: Vec<String>,
}

pub fn still(picture: &Picture, trace: &Trace, window: Option<&mut DrawWindow>) -> Result<Figure> {
    let painter = Painter::of_still(picture, trace)?;
    painter.draw_still(window)
}

/// The same figure as [`still`] draws, with its tooltips.
pub fn still_slide(picture: &Picture, trace: &Trace) -> Result<Slide> {
    let painter = Painter::of_still(picture, trace)?;
    Ok(painter.slide(painter.last_step(), painter.draw_still(None)?))
}

/// Draws a figure for each step of a picture, or for each row of Flow.
pub fn slides(picture: &Picture, trace: &Trace, progress: &Progress) -> Result<Vec<Slide>> {
    let painter = Painter::new(picture, trace, usize::MAX)?;
    let Storyboard { steps, extent } = painter.storyboard();
    let mut slides = Vec::new();
    for step in steps {
        progress.check()?;
        let body = painter.draw(step, None, &extent, None)?;
        slides.push(painter.slide(step, painter.finish(step, body)?));
    }
    Ok(slides)
}

/// Finds the place of the cells between two targets of a still picture.
#[cfg(feature = "gui")]
pub fn place_between(
    picture: &Picture,
    trace: &Trace,
    figure: &Figure,
    ends: [figure::Target; 2],
) -> Option<marks::Place> {
    let step = *covered_steps(picture, trace, 1).ok()?.last()?;
    let options = picture.view_options();
    let scene = Scene::new(trace, step, &options, Grid::fit(0.0, 1, 1.0));
    marks::Place::between(&scene, figure, ends[0], ends[1])
}

/// Draws the frames of an animation, which all have the same size.
pub fn animation(picture: &Picture, trace: &Trace, mut window: Option<&mut DrawWindow>) -> Result<Vec<Frame>> {
    let painter = Painter::new(picture, trace, ANIMATION_STEPS)?;
    let Storyboard { steps, extent } = painter.storyboard();
    let shows_arrows = matches!(painter.subject, Subject::Flow | Subject::Window);

    let mut frames = Vec::new();
    for &step in &steps {
        if shows_arrows && trace.step(step).shuffle().is_some() {
            for travel in TRAVELS {
                let figure = painter.draw(step, Some(travel), &extent, window.as_deref_mut())?;
                frames.push(Frame { step, figure, centiseconds: TRAVEL_CENTISECONDS });
            }
        }
        let figure = painter.draw(step, None, &extent, window.as_deref_mut())?;
        let centiseconds = if steps.last() == Some(&step) { LAST_STEP_CENTISECONDS } else { STEP_CENTISECONDS };
        frames.push(Frame { step, figure, centiseconds });
    }

    let width = frames.iter().map(|frame| frame.figure.width).fold(0.0, f32::max);
    let height = frames.iter().map(|frame| frame.figure.height).fold(0.0, f32::max);
    // All frames get one legend, which explains whatever any of them holds.
    let mut explained = Figure::default();
    for entry in frames.iter().flat_map(|frame| &frame.figure.notes.legend) {
        explained.explain(entry.swatch, &entry.meaning);
    }
    for frame in &mut frames {
        let mut body = std::mem::take(&mut frame.figure);
        body.notes.legend.clone_from(&explained.notes.legend);
        body.width = width;
        body.height = height;
        frame.figure = painter.finish(frame.step, body)?;
    }
    sheet::make_alike(picture, frames.iter_mut().map(|frame| &mut frame.figure).collect());
    Ok(frames)
}

/// What an animation shows.
struct Storyboard {
    /// The steps that get a frame.
    steps: Vec<StepIndex>,
    extent: Extent,
}

/// What all frames of a picture have in common.
struct Painter<'p> {
    picture: &'p Picture,
    trace: &'p Trace,
    subject: Subject,
    /// The steps that the picture covers. There is at least one.
    steps: &'p [StepIndex],
    options: ViewOptions,
    labels: Vec<Label>,
    grid: Grid,
    /// The rows of a Flow that shows all its steps at once.
    rows: Extent,
    lanes_at_fault: BTreeMap<StepIndex, LaneMask>,
}

impl<'p> Painter<'p> {
    fn new(picture: &'p Picture, trace: &'p Trace, default_step_count: usize) -> Result<Self> {
        picture.validate(trace)?;
        let steps = covered_steps(picture, trace, default_step_count)?;
        picture.validate_arrays(trace, steps[steps.len() - 1])?;
        let last = trace.step(steps[steps.len() - 1]);
        let is_chosen = picture.steps.is_some() || steps.len() > 1;
        let rows =
            if is_chosen { Extent::Steps(steps[0]..StepIndex(last.index.0 + 1)) } else { Extent::Last(FLOW_ROWS) };
        let painter = Self {
            picture,
            trace,
            subject: picture.subject(trace),
            steps,
            options: picture.view_options(),
            labels: picture.labels()?,
            grid: columns::grid(picture, trace, &last, &rows),
            rows,
            lanes_at_fault: lanes_at_fault(trace),
        };
        if picture.go_to.is_some() || !picture.row_width.is_empty() {
            painter.with_scene(painter.last_step(), None, figure::memory::check_options)?;
        }
        Ok(painter)
    }

    fn of_still(picture: &'p Picture, trace: &'p Trace) -> Result<Self> {
        let mut painter = Self::new(picture, trace, 1)?;
        painter.options.dataflow.is_finished |=
            picture.step.is_none() && picture.steps.is_none() && picture.line.is_none();
        Ok(painter)
    }

    /// A frame of an animation may lack a marked place, but a still picture must have them all.
    fn draw_still(&self, window: Option<&mut DrawWindow>) -> Result<Figure> {
        let step = self.last_step();
        let body = self.draw(step, None, &self.rows, window)?;
        for place in self.options.highlights.iter().chain(self.labels.iter().map(|label| &label.place)) {
            if self.with_scene(step, None, |scene| place.areas(scene, &body)).is_empty() {
                let error = Error::new(format!("the picture has no cells at `{place}`"));
                return Err(
                    error.help("name an array, or a line by its number or text, then @COLUMNS and #ROW if needed")
                );
            }
        }
        self.finish(step, body)
    }

    fn slide(&self, step: StepIndex, figure: Figure) -> Slide {
        let mut tooltips = Vec::new();
        self.with_scene(step, None, |scene| {
            for target in figure.targets() {
                // These say only what a click does in the window.
                if !matches!(target.hit, Hit::Lane(_) | Hit::Fold(_) | Hit::MemoryPart(figure::memory::Part::Name(..)))
                {
                    tooltips.push(Tooltip { area: target.area, lines: tooltip::describe(scene, target.hit) });
                }
            }
        });
        Slide { step, figure, tooltips }
    }

    fn last_step(&self) -> StepIndex {
        self.steps[self.steps.len() - 1]
    }

    fn step_range(&self) -> Range<StepIndex> {
        self.steps[0]..StepIndex::new(self.last_step().index() + 1)
    }

    /// Calls `use_scene` with the scene at a step. A scene borrows its origins and marks, so it cannot be returned.
    fn with_scene<T>(&self, step: StepIndex, travel: Option<f32>, use_scene: impl FnOnce(&Scene) -> T) -> T {
        let origins = self.picture.origins.map(|lane| origins(self.trace, StepLane { step, lane: Lane(lane) }));
        use_scene(&Scene {
            theme: self.picture.style.theme(),
            origins: origins.as_ref(),
            marked: &|step| self.lanes_at_fault.get(&step).copied().unwrap_or(LaneMask::NONE),
            travel,
            ..Scene::new(self.trace, step, &self.options, self.grid)
        })
    }

    /// An animated Flow goes from row to row, and scrolls only if it must. Anything else goes from step to step.
    fn storyboard(&self) -> Storyboard {
        let all_rows = Extent::Steps(self.step_range());
        if self.subject != Subject::Flow {
            return Storyboard { steps: self.steps.to_vec(), extent: all_rows };
        }
        self.with_scene(self.last_step(), None, |scene| {
            let fits = figure::flow(scene, &all_rows).height <= MAX_ANIMATION_HEIGHT;
            let extent = if fits { all_rows } else { Extent::Window { height: MAX_ANIMATION_HEIGHT, scroll: 0 } };
            Storyboard { steps: figure::row_steps(scene, self.step_range()), extent }
        })
    }

    /// Draws the subject alone.
    fn draw(
        &self,
        step: StepIndex,
        travel: Option<f32>,
        extent: &Extent,
        window: Option<&mut DrawWindow>,
    ) -> Result<Figure> {
        if let Some(view) = self.subject.view() {
            return Ok(self.with_scene(step, travel, |scene| {
                let mut figure = view.draw(scene, extent);
                figure.overlay(marks::highlights(scene, &figure, &self.options.highlights));
                figure.overlay(marks::labels(scene, &figure, &self.labels));
                figure
            }));
        }
        let Some(draw_window) = window else {
            bail!("the whole window can be drawn only as a picture, by a build that has one")
        };
        draw_window(step, travel)
    }

    fn finish(&self, step: StepIndex, body: Figure) -> Result<Figure> {
        sheet::dress(self.picture, self.subject, &self.trace.step(step), body)
    }
}

/// The lanes that the trace's findings name, by step.
fn lanes_at_fault(trace: &Trace) -> BTreeMap<StepIndex, LaneMask> {
    let mut lanes = BTreeMap::new();
    for witness in trace.findings.iter().flat_map(|finding| &finding.witnesses) {
        if let Some(moment) = &witness.moment
            && let Some(step) = trace.find_step(moment)
        {
            *lanes.entry(step).or_insert(LaneMask::NONE) |= moment.lanes;
        }
    }
    lanes
}
