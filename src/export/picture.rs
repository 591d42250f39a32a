//! The options of a picture. `lanescope render` and the window's Export dialog both fill in this one form.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use clap::ValueEnum;
use lanescope_core::analysis::stores::Across;
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::figure::dataflow::{self, Chart};
use lanescope_core::figure::flow::{self, Coloring};
use lanescope_core::figure::{Digit, Theme, ViewOptions, lanes, memory};
use lanescope_core::trace::{Base, StepIndex, Trace};

use super::coloring::ColorChoice;
use super::row_width::RowWidth;
use super::span::Span;
use super::subject::Subject;
use super::window_size::WindowSize;
use crate::run::choices::one_of;

const SCALES: RangeInclusive<f32> = 0.05..=32.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ThemeChoice {
    #[default]
    Light,
    Dark,
}

// The doc comments of the fields are the help of `lanescope render`.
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
    /// Leave out the background
    #[arg(long)]
    pub transparent: bool,
    /// Add a legend of the colours and marks
    #[arg(long)]
    pub legend: bool,
    /// Text under the picture
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub caption: Option<String>,
    /// Window view: the size of the window, in points [default: 1400x840]
    #[arg(long, value_name = "WxH")]
    pub size: Option<WindowSize>,
    /// Pixels for each point
    #[arg(long, default_value_t = 1.0)]
    pub scale: f32,
}

impl Default for Picture {
    fn default() -> Self {
        Self {
            view: None,
            step: None,
            steps: None,
            lanes: None,
            variables: Vec::new(),
            origins: None,
            theme: ThemeChoice::default(),
            base: Base::default(),
            color: None,
            digit: None,
            every_step: false,
            at_end: false,
            banks: false,
            go_to: None,
            row_width: Vec::new(),
            by_wave: false,
            across: None,
            arrays: Vec::new(),
            transparent: false,
            legend: false,
            caption: None,
            size: None,
            scale: 1.0,
        }
    }
}

impl Picture {
    pub fn subject(&self, trace: &Trace) -> Subject {
        self.view.unwrap_or_else(|| Subject::preferred(trace))
    }

    pub fn theme(&self) -> &'static Theme {
        match self.theme {
            ThemeChoice::Light => &Theme::LIGHT,
            ThemeChoice::Dark => &Theme::DARK,
        }
    }

    pub fn view_options(&self) -> ViewOptions {
        ViewOptions {
            base: self.base,
            every_step: self.every_step,
            variables: self.variables.clone(),
            at_end: self.at_end,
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
                is_finished: false,
            },
            flow: flow::Options {
                coloring: match self.digit {
                    Some(_) => Coloring::Digit,
                    None => self.color.and_then(ColorChoice::in_flow).unwrap_or_default(),
                },
                digit: self.digit.map(|bits| Digit { shift: bits.start, bits: bits.end - bits.start }),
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

        if !SCALES.contains(&self.scale) {
            bail!("the scale must be from {} to {}", SCALES.start(), SCALES.end());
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
