//! What a scenario says to its reader: notes on lines, choices of constants, and its best picture.

use crate::base::named::Named;

/// The parts of a scenario that teach. None of them changes what a kernel computes.
#[derive(Clone, Debug, Default)]
pub struct Guide {
    /// What the scenario shows, in a sentence or two.
    pub summary: String,
    pub notes: Vec<Note>,
    /// One thing for the reader to try.
    pub exercise: String,
    pub choices: Vec<ConstantChoices>,
    pub picture: Picture,
    /// The wave size that the simulator takes unless the user asks for another.
    pub wave_size: Option<u32>,
}

/// Text that the window shows while the current step is on one of some lines.
#[derive(Clone, Debug)]
pub struct Note {
    pub file: String,
    /// The list is empty if the shader no longer has the line that the note was written for.
    pub lines: Vec<u32>,
    pub title: String,
    pub text: String,
}

/// A constant for which the window offers several values.
#[derive(Clone, Debug)]
pub struct ConstantChoices {
    pub constant: String,
    pub labels: Vec<String>,
    /// The index of the label whose value the constant has now, unless it has a value that is not offered.
    pub chosen: Option<usize>,
}

/// The view and the step that show a scenario best. The window opens on them, and pictures default to them.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub view: Option<PictureView>,
    pub highlight: Option<Highlight>,
}

/// The views that a scenario can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureView {
    Flow,
    Dataflow,
    Lanes,
    Memory,
    Radix,
}

impl Named for PictureView {
    const NAMES: &[(Self, &str)] = &[
        (Self::Flow, "flow"),
        (Self::Dataflow, "dataflow"),
        (Self::Lanes, "lanes"),
        (Self::Memory, "memory"),
        (Self::Radix, "radix"),
    ];
}

/// The line of a shader whose last step a picture shows.
#[derive(Clone, Debug)]
pub struct Highlight {
    pub file: String,
    pub line: u32,
}
