//! The pictures that a scenario's author has asked for: its `picture`, and the one of each note.

use clap::{Args, FromArgMatches};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::scenario::{LineQuery, Note, PictureOptions};
use lanescope_core::trace::{Base, Trace};

use super::picture::Picture;
use super::style::Style;

/// Reads options that a scenario has saved, as if they were a command line.
pub fn parse_options<T: Args + FromArgMatches>(options: &PictureOptions) -> Result<T> {
    let parser = T::augment_args(clap::Command::new("render").no_binary_name(true).disable_help_flag(true));
    let parsed = parser.try_get_matches_from(&options.arguments).and_then(|matches| T::from_arg_matches(&matches));
    parsed.map_err(|mistake| {
        let text = mistake.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
        Error::new(format!("the options of a picture, at {}, have a mistake: {cause}", options.written_at))
    })
}

impl Picture {
    /// The scenario's own `picture`.
    pub fn of_scenario(trace: &Trace) -> Result<Self> {
        parse_options(&trace.about.guide.picture.options)
    }

    /// What goes with a note. It shows the first run of the note's line unless it names another step.
    pub fn of_note(note: &Note) -> Result<Self> {
        let mut picture: Self = parse_options(&note.show)?;
        if picture.step.is_none() {
            picture.line = Some(LineQuery::numbered(&note.file, note.lines.clone()));
            picture.turn.get_or_insert(1);
        }
        Ok(picture)
    }

    /// The scenario's own picture in this style, if this asks for nothing but a style. Otherwise it is just this.
    ///
    /// The author's labels and ranges are for one wave size and the usual schedule, so they do not hold for others.
    pub fn or_scenario_picture(&self, trace: &Trace) -> Result<Self> {
        let has_content = Self { style: Style::default(), base: Base::default(), ..self.clone() } != Self::default();
        let machine = &trace.machine;
        let is_other_run = trace.about.guide.wave_size.is_some_and(|size| size != machine.wave_size)
            || machine.unusual_schedule().is_some()
            || machine.unusual_lane_order().is_some()
            || machine.unusual_live_lanes().is_some();
        if has_content || is_other_run {
            return Ok(self.clone());
        }
        let authored = Self::of_scenario(trace)?;
        let base = if self.base == Base::default() { authored.base } else { self.base };
        Ok(Self { style: self.style.over(&authored.style), base, ..authored })
    }

    /// The same view and colours, without what suits only one step. It is where stepping starts from.
    pub fn for_stepping(self) -> Self {
        let Self { view, pass, in_workgroup, wave, turn, base, color, digit, banks, row_width, across, arrays, .. } =
            self;
        Self {
            view,
            pass,
            in_workgroup,
            wave,
            turn,
            base,
            color,
            digit,
            banks,
            row_width,
            across,
            arrays,
            ..Self::default()
        }
    }
}
