//! The options of a picture. `lanescope render` and the window's Export dialog both fill in this one form.

use std::collections::BTreeSet;

use lanescope_core::analysis::stores::Across;
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::base::span::Span;
use lanescope_core::figure::dataflow::{self, Chart};
use lanescope_core::figure::flow::{self, Coloring};
use lanescope_core::figure::marks::{Label, Place};
use lanescope_core::figure::{Digit, ViewOptions, lanes, memory};
use lanescope_core::scenario::LineQuery;
use lanescope_core::trace::{Base, StepIndex, Trace};

use super::coloring::ColorChoice;
use super::fit::Fit;
use super::row_width::RowWidth;
use super::style::{SCALES, Style};
use super::subject::Subject;
use crate::run::choices::one_of;

// The doc comments of the fields are the help of `lanescope render`.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "The picture")]
pub struct Picture {
    /// What to draw; by default the scenario's own choice, or flow
    #[arg(long, value_enum)]
    pub view: Option<Subject>,
    /// The step to show, as `steps` numbers it
    #[arg(long, value_name = "N")]
    pub step: Option<u32>,
    /// Show a step on this line, given by its number or by a piece of its text
    #[arg(long, allow_hyphen_values = true, conflicts_with = "step")]
    pub line: Option<LineQuery>,
    /// Take the step from this pass
    #[arg(long, value_name = "N", conflicts_with = "step")]
    pub pass: Option<u32>,
    /// Take the step from this workgroup
    #[arg(long, value_name = "N", conflicts_with = "step")]
    pub in_workgroup: Option<u32>,
    /// Take the step from this wave
    #[arg(long, value_name = "N", conflicts_with = "step")]
    pub wave: Option<u32>,
    /// Take this run of the line, counted from 1, and not the last
    #[arg(long, value_name = "N", conflicts_with = "step", value_parser = clap::value_parser!(u32).range(1..))]
    pub turn: Option<u32>,
    /// The rows of a flow, or the frames of a GIF or a page. B is left out, unless written A..=B
    #[arg(long, value_name = "A..B")]
    pub steps: Option<Span>,
    /// Only these lanes
    #[arg(long, value_name = "A..B")]
    pub lanes: Option<Span>,
    /// Only these variables; the lanes view takes the first
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub variables: Vec<String>,
    /// Flow view: only the rows of this line, by its number or a piece of its text; it can be repeated
    #[arg(long, value_name = "LINE", allow_hyphen_values = true)]
    pub rows: Vec<String>,
    /// Light the origins of this lane's value at the step
    #[arg(long, value_name = "LANE")]
    pub origins: Option<u32>,
    /// Outline some cells, such as 'sum += below@4..8' or tile@3
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    pub highlight: Vec<Place>,
    /// Outline some cells, and write a text beside them
    #[arg(long, num_args = 2, value_names = ["PLACE", "TEXT"], allow_hyphen_values = true)]
    pub label: Vec<String>,
    /// How to write numbers
    #[arg(long, value_parser = one_of::<Base>(&[]), default_value = "dec")]
    pub base: Base,
    /// Flow and Dataflow views: what the colours of values say
    #[arg(long, alias = "colour", value_enum)]
    pub color: Option<ColorChoice>,
    /// Flow view: colour by the digit in these bits, and not by that of the scenario's sort
    #[arg(long, value_name = "A..B")]
    pub digit: Option<Span>,
    /// Also show the minor steps, such as those in which all lanes do the same
    #[arg(long)]
    pub every_step: bool,
    /// Memory view: the outputs, against what is expected
    #[arg(long)]
    pub at_end: bool,
    /// Memory view: the step's access over the banks or the cache lines. The window also shows its Cost tab
    #[arg(long)]
    pub banks: bool,
    /// Memory view: the element to show and frame, such as c[300] or tile[3][4]
    #[arg(long, value_name = "PLACE")]
    pub go_to: Option<String>,
    /// Memory view: the number of elements in a row of each of these arrays
    #[arg(long, value_name = "NAME=N,...", value_delimiter = ',')]
    pub row_width: Vec<RowWidth>,
    /// Lanes view: a row for each wave, even if the workgroup has two or three dimensions
    #[arg(long)]
    pub by_wave: bool,
    /// Dataflow view: how far it reaches; by default what suits the kernel
    #[arg(long, value_parser = one_of::<Across>(&[]))]
    pub across: Option<Across>,
    /// Dataflow view: only these arrays
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub arrays: Vec<String>,
    #[command(flatten)]
    pub style: Style,
}

impl Picture {
    pub fn subject(&self, trace: &Trace) -> Subject {
        self.view.unwrap_or_else(|| Subject::preferred(trace))
    }

    pub fn labels(&self) -> Result<Vec<Label>> {
        let mut labels = Vec::new();
        for [place, text] in self.label.as_chunks().0 {
            let place = place.parse().map_err(|cause| Error::new(format!("`{place}` is not a place: {cause}")))?;
            labels.push(Label { place, text: text.clone() });
        }
        Ok(labels)
    }

    /// Whether it shows a workgroup that the trace lacks, and recording all of them would be quick.
    pub fn wants_every_workgroup(&self, trace: &Trace) -> bool {
        if self.in_workgroup.is_some() && !trace.records_every_workgroup() {
            return dataflow::is_quick_to_record(&trace.passes, |pass| trace.kernels[pass.kernel].threads());
        }
        self.subject(trace) == Subject::Dataflow && self.view_options().dataflow.wants_every_workgroup(trace)
    }

    pub fn view_options(&self) -> ViewOptions {
        ViewOptions {
            base: self.base,
            every_step: self.every_step,
            variables: self.variables.clone(),
            at_end: self.at_end,
            highlights: self.highlight.clone(),
            is_clean: self.style.clean,
            is_narrow: self.style.fit == Some(Fit::Column),
            // Some lanes of each wave have no shape of their own.
            lanes: lanes::Options { by_wave: self.by_wave || self.lanes.is_some() },
            memory: memory::Options {
                row_widths: self.row_width.iter().map(|row| (row.array.clone(), row.width)).collect(),
                focus: self.go_to.clone(),
                shows_banks: self.banks,
                ..memory::Options::default()
            },
            dataflow: dataflow::Options {
                across: self.across,
                arrays: self.arrays.clone(),
                coloring: self.color.and_then(ColorChoice::in_dataflow),
                is_finished: self.style.clean,
            },
            flow: flow::Options {
                coloring: match self.digit {
                    Some(_) => Coloring::Digit,
                    None => self.color.and_then(ColorChoice::in_flow).unwrap_or_default(),
                },
                digit: self.digit.map(|bits| Digit { shift: bits.start, bits: bits.end - bits.start }),
                lines: self.rows.iter().map(|line| line.as_str().into()).collect(),
            },
            ..ViewOptions::default()
        }
    }

    /// Refuses an array that the Dataflow view does not have at a step.
    pub(super) fn validate_arrays(&self, trace: &Trace, step: StepIndex) -> Result<()> {
        if self.arrays.is_empty() {
            return Ok(());
        }
        let chart = Chart::new(trace, step, &self.view_options());
        if let Some(unknown) = self.arrays.iter().find(|name| !chart.has_array(name)) {
            let error = Error::new(format!("no array `{unknown}` is read or written in this part of the run"));
            return Err(error.suggest(unknown, chart.array_names()));
        }
        Ok(())
    }

    /// Refuses options that name something that the trace does not have.
    pub(super) fn validate(&self, trace: &Trace) -> Result<()> {
        let step_count = trace.len() as u32;
        if step_count == 0 {
            bail!("the trace has no steps to draw");
        }
        for step in [self.step, self.steps.map(|span| span.start)].into_iter().flatten() {
            if step >= step_count {
                bail!("there is no step {step}: the trace has steps 0 to {}", step_count - 1);
            }
        }

        let wave_size = trace.machine.wave_size;
        for lane in [self.origins, self.lanes.map(|span| span.start)].into_iter().flatten() {
            if lane >= wave_size {
                bail!("there is no lane {lane}: the wave has lanes 0 to {}", wave_size - 1);
            }
        }

        if self.digit.is_some_and(|bits| bits.start > Digit::MAX_SHIFT || bits.end - bits.start > Digit::MAX_BITS) {
            bail!("a digit has at most {} bits, and starts at one of bits 0 to {}", Digit::MAX_BITS, Digit::MAX_SHIFT);
        }

        self.validate_color(trace)?;

        if self.style.scale.is_some_and(|scale| !SCALES.contains(&scale)) {
            bail!("the scale must be from {} to {}", SCALES.start(), SCALES.end());
        }

        let is_marked = !self.highlight.is_empty() || !self.label.is_empty();
        if is_marked && matches!(self.subject(trace), Subject::Window | Subject::Radix) {
            bail!("highlights and labels go on the views flow, dataflow, lanes and memory");
        }

        for row in &self.rows {
            let query = LineQuery { file: None, pattern: row.as_str().into() };
            if query.find(trace.kernels.iter().flat_map(|kernel| &kernel.files)).is_none() {
                bail!("no line of the source matches `{row}`");
            }
        }

        let known = variable_names(trace);
        if let Some(unknown) = self.variables.iter().find(|name| !known.contains(name.as_str())) {
            return Err(Error::new(format!("there is no variable `{unknown}`")).suggest(unknown, known));
        }

        if self.subject(trace) == Subject::Radix && trace.about.radix.is_none() {
            let error = Error::new("the Radix view does not know where the keys are");
            return Err(error.help("add \"radix\" to the scenario"));
        }
        Ok(())
    }

    /// Refuses a way of colouring that the view does not have.
    fn validate_color(&self, trace: &Trace) -> Result<()> {
        let Some(color) = self.color else { return Ok(()) };
        match self.subject(trace) {
            Subject::Flow if color.in_flow().is_none() => bail!("Flow is coloured by value, origin, part or digit"),
            Subject::Dataflow if color.in_dataflow().is_none() => {
                bail!("Dataflow is coloured by value, origin or destination")
            }
            _ if self.digit.is_some() && color != ColorChoice::Digit => bail!("--digit goes only with --color digit"),
            _ => Ok(()),
        }
    }
}

/// The names of the variables of all the trace's kernels.
fn variable_names(trace: &Trace) -> BTreeSet<&str> {
    let variables = trace.kernels.iter().flat_map(|debug_info| &debug_info.variables);
    variables.map(|variable| variable.name.as_str()).filter(|name| !name.is_empty()).collect()
}
