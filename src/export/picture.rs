//! The options of a picture. `lanescope render` and the window's Export dialog both fill in this one form.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use clap::ValueEnum;
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::base::named::Named;
use lanescope_core::figure::{Theme, ViewOptions};
use lanescope_core::trace::{Base, Trace};

use super::span::Span;
use super::subject::Subject;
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
        Self {
            view: None,
            step: None,
            steps: None,
            lanes: None,
            variables: Vec::new(),
            origins: None,
            theme: ThemeChoice::default(),
            base: Base::default(),
            every_step: false,
            at_end: false,
            transparent: false,
            legend: false,
            caption: None,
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
            ..ViewOptions::default()
        }
    }

    /// The arguments with which `lanescope render` draws this picture. Of the defaults, only the theme is spelled out.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = Arguments::default();
        arguments.option("view", self.view.map(value_name));
        arguments.option("step", self.step);
        arguments.option("steps", self.steps);
        arguments.option("lanes", self.lanes);
        if !self.variables.is_empty() {
            arguments.option("variables", Some(self.variables.join(",")));
        }
        arguments.option("origins", self.origins);
        arguments.option("theme", Some(value_name(self.theme)));
        if self.base != Base::Decimal {
            arguments.option("base", Some(self.base.name()));
        }
        arguments.option("caption", self.caption.as_ref());
        if self.scale != 1.0 {
            arguments.option("scale", Some(self.scale));
        }
        arguments.flag("every-step", self.every_step);
        arguments.flag("at-end", self.at_end);
        arguments.flag("transparent", self.transparent);
        arguments.flag("legend", self.legend);
        arguments.words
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
}

/// The names of the variables of all the trace's kernels.
fn variable_names(trace: &Trace) -> BTreeSet<&str> {
    let variables = trace.kernels.iter().flat_map(|debug_info| &debug_info.variables);
    variables.map(|variable| variable.name.as_str()).filter(|name| !name.is_empty()).collect()
}

/// What the command line calls a value.
fn value_name(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden from the command line").get_name().into()
}

/// A command line that is being built.
#[derive(Default)]
struct Arguments {
    words: Vec<String>,
}

impl Arguments {
    fn option(&mut self, name: &str, value: Option<impl ToString>) {
        if let Some(value) = value {
            self.words.extend([format!("--{name}"), value.to_string()]);
        }
    }

    fn flag(&mut self, name: &str, is_set: bool) {
        if is_set {
            self.words.push(format!("--{name}"));
        }
    }
}
