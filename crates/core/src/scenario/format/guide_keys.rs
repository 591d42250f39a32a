//! The tables of the keys that teach: notes, exercises and pictures.
//!
//! A key of a picture is the option of `lanescope render` that has its name, with `_` for `-`.

use super::form::{Form, Key};

const INDEX: Form = Form::Integer { min: 0, max: u32::MAX };
const COUNT: Form = Form::Integer { min: 1, max: u32::MAX };

pub const NOTE: &[Key] = &[
    Key::required("line", Form::List(&Form::Scalar), "The lines, by number or by a piece of their text."),
    Key::optional("file", Form::Text, "The shader that the lines are in, if there are several."),
    Key::optional("title", Form::Text, "A heading."),
    Key::required("text", Form::Text, "The note."),
    Key::optional("show", Form::Object(CONTENT), "The view and the step to show with the note, and what to light."),
    Key::optional("term", Form::Joined(&[TERM, LANGUAGES]), "A word that the note brings in."),
];

const TERM: &[Key] =
    &[Key::required("name", Form::Text, "The word."), Key::required("meaning", Form::Text, "Its definition.")];

/// The languages in which a term can be given, in the order in which they are shown.
pub const LANGUAGES: &[Key] = &[
    Key::optional("WGSL", Form::Text, "Its name in WGSL."),
    Key::optional("CUDA", Form::Text, "Its name in CUDA."),
    Key::optional("HLSL", Form::Text, "Its name in HLSL."),
    Key::optional("GLSL", Form::Text, "Its name in GLSL."),
    Key::optional("Metal", Form::Text, "Its name in Metal."),
];

pub const EXERCISE: &[Key] = &[
    Key::optional("hints", Form::List(&Form::Text), "Hints, which are given one at a time."),
    Key::optional("solution", Form::Path, "A shader that passes in place of the scenario's."),
];

pub const PICTURE: Form = Form::Joined(&[CONTENT, STYLE, LINE_AND_SIZE]);
pub const FIGURE: Form = Form::Joined(&[CONTENT, STYLE, LINE_AND_SIZE, FIGURE_RUN]);

const LINE_AND_SIZE: &[Key] = &[
    Key::optional("line", Form::Scalar, "The picture shows the last step on this line."),
    Key::optional("wave_size", Form::WaveSize, "The wave size that the simulator takes unless told otherwise."),
];

/// How the kernels are run for one figure.
const FIGURE_RUN: &[Key] = &[
    Key::optional("workgroup", Form::Scalar, "The workgroups that are recorded: X,Y,Z, A..B or all."),
    Key::optional("schedule", Form::Text, "forward, reverse or random:SEED."),
    Key::optional("live_lanes", COUNT, "How many lanes of each wave have a thread."),
    Key::optional("lane_order", Form::Text, "linear or interleaved."),
    Key::optional("case", COUNT, "The case whose inputs are taken, counted from 1."),
];

/// What a picture shows.
const CONTENT: &[Key] = &[
    Key::optional("view", Form::View, "The view."),
    Key::optional("pass", INDEX, "The pass in which the line is looked for."),
    Key::optional("in_workgroup", INDEX, "The workgroup in which the line is looked for."),
    Key::optional("wave", INDEX, "The wave in which the line is looked for."),
    Key::optional("turn", COUNT, "Which run of the line is shown, counted from 1."),
    Key::optional("step", INDEX, "The step, by its number."),
    Key::optional("steps", Form::Text, "The rows of Flow, as A..B."),
    Key::optional("lanes", Form::Text, "Only these lanes, as A..B."),
    Key::optional("variables", Form::List(&Form::Text), "Only these variables."),
    Key::optional("rows", Form::List(&Form::Scalar), "Only the rows of these lines, by number or by their text."),
    Key::optional("origins", INDEX, "The lane whose value has its origins lit."),
    Key::optional("highlight", Form::List(&Form::Scalar), "Places to light, such as sum@4..8."),
    Key::optional("label", Form::Map(&Form::Text), "Texts that point at places."),
    Key::optional("base", Form::Text, "dec, hex or bin."),
    Key::optional("color", Form::Text, "value, origin, part, digit or destination."),
    Key::optional("digit", Form::Text, "The bits of the digit that Flow colours by, as A..B."),
    Key::optional("every_step", Form::Flag, "Whether Flow has the minor steps too."),
    Key::optional("at_end", Form::Flag, "Whether Memory shows the outputs against what is expected."),
    Key::optional("banks", Form::Flag, "Whether Memory shows the access over the banks or the cache lines."),
    Key::optional("go_to", Form::Text, "The element that Memory shows and frames."),
    Key::optional("row_width", Form::List(&Form::Text), "The elements in a row of an array, as NAME=N."),
    Key::optional("by_wave", Form::Flag, "Whether Lanes has a row for each wave, whatever the workgroup's shape."),
    Key::optional("across", Form::Text, "How far Dataflow reaches: waves, workgroups or passes."),
    Key::optional("arrays", Form::List(&Form::Text), "Only these arrays, in Dataflow."),
];

/// How a picture is dressed.
const STYLE: &[Key] = &[
    Key::optional("theme", Form::Text, "light, dark or print."),
    Key::optional("clean", Form::Flag, "Whether the cursor and the footer are left out."),
    Key::optional("transparent", Form::Flag, "Whether the background is left out."),
    Key::optional("legend", Form::Flag, "Whether there is a legend."),
    Key::optional("caption", Form::Text, "Text under the picture."),
    Key::optional("source", Form::Flag, "Whether the source stands beside the picture."),
    Key::optional("source_lines", Form::Text, "The lines of source that do, as A..B."),
    Key::optional("fit", Form::Text, "slide, page or column."),
    Key::optional("outlines", Form::Flag, "Whether an SVG has its letters as shapes."),
    Key::optional("scale", Form::Number, "The magnification."),
];
