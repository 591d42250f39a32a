//! The options that dress a picture, and do not change what it is of.

use std::ops::RangeInclusive;

use clap::ValueEnum;
use lanescope_core::base::span::Span;
use lanescope_core::figure::Theme;

use super::fit::Fit;
use super::window_size::WindowSize;

pub const SCALES: RangeInclusive<f32> = 0.05..=32.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ThemeChoice {
    #[default]
    Light,
    Dark,
    /// Greys, which print without colour
    Print,
}

// The doc comments of the fields are the help of `lanescope render`.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Its style")]
pub struct Style {
    /// The colours; light by default
    #[arg(long, value_enum)]
    pub theme: Option<ThemeChoice>,
    /// Leave out the frame around the current row, and the footer
    #[arg(long)]
    pub clean: bool,
    /// Leave out the background
    #[arg(long)]
    pub transparent: bool,
    /// Add a legend of the colours and marks
    #[arg(long)]
    pub legend: bool,
    /// Text under the picture
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub caption: Option<String>,
    /// Put the source beside the picture
    #[arg(long)]
    pub source: bool,
    /// Put these lines of the source beside the picture
    #[arg(long, value_name = "A..B")]
    pub source_lines: Option<Span>,
    /// Size the picture for this place
    #[arg(long, value_enum)]
    pub fit: Option<Fit>,
    /// SVG: draw the letters as shapes, so that no font is needed
    #[arg(long)]
    pub outlines: bool,
    /// Window view: the size of the window, in points [default: 1400x840]
    #[arg(long, value_name = "WxH")]
    pub size: Option<WindowSize>,
    /// Pixels for each point [default: 1]
    #[arg(long)]
    pub scale: Option<f32>,
}

impl Style {
    pub fn theme(&self) -> &'static Theme {
        match self.theme.unwrap_or_default() {
            ThemeChoice::Light => &Theme::LIGHT,
            ThemeChoice::Dark => &Theme::DARK,
            ThemeChoice::Print => &Theme::PRINT,
        }
    }

    pub fn has_source(&self) -> bool {
        self.source || self.source_lines.is_some()
    }

    /// This style, with whatever it leaves open taken from another.
    pub fn over(&self, other: &Self) -> Self {
        Self {
            theme: self.theme.or(other.theme),
            clean: self.clean || other.clean,
            transparent: self.transparent || other.transparent,
            legend: self.legend || other.legend,
            caption: self.caption.clone().or_else(|| other.caption.clone()),
            source: self.source || other.source,
            source_lines: self.source_lines.or(other.source_lines),
            fit: self.fit.or(other.fit),
            outlines: self.outlines || other.outlines,
            size: self.size.or(other.size),
            scale: self.scale.or(other.scale),
        }
    }
}
