//! The keys of the scenario format. The reader holds a file to these tables, and the JSON Schema is made from them.

use super::VERSION;
use super::form::{Form, Key};
use crate::base::limits::WORKGROUPS_PER_AXIS;

const fn key(name: &'static str, form: Form, about: &'static str) -> Key {
    Key { name, form, required: false, about }
}

const fn required(name: &'static str, form: Form, about: &'static str) -> Key {
    Key { name, form, required: true, about }
}

const COUNT: Form = Form::Whole(0, u32::MAX);
const MANY: usize = usize::MAX;
pub const WORKGROUPS: Form = Form::UpTo(3, &Form::Whole(1, WORKGROUPS_PER_AXIS));

/// Those that a scenario and a pass both have.
pub const DISPATCH: &[Key] = &[
    key("shader", Form::Path, "The shader's file, relative to the scenario."),
    key("entry", Form::Text, "The entry point, if the shader has more than one."),
    key("workgroups", WORKGROUPS, "How many workgroups run along x, y and z."),
    key(
        "defines",
        Form::Either(&Form::Map(&Form::Scalar), &Form::Some(&Form::Text)),
        "Macros by name, or a list of NAME=VALUE.",
    ),
    key(
        "constants",
        Form::Map(&Form::Either(&Form::Object(CONSTANT), &Form::Number)),
        "Overrides and specialization constants, by name or number.",
    ),
    key("include", Form::Some(&Form::Path), "Folders to search for included files."),
    key("passes", Form::UpTo(MANY, &Form::Pass), "The dispatches, in order."),
];

pub const SCENARIO: &[Key] = &[
    key("$schema", Form::Text, "For editors: the file that `lanescope schema` wrote."),
    key("version", Form::Whole(1, VERSION), "The version of the format: 1."),
    key("title", Form::Text, "The name that the window and pictures show."),
    key("about", Form::Text, "What the scenario shows, in a sentence or two."),
    key("wave_size", Form::Some(&Form::WaveSize), "The wave sizes that the kernel is written for. Without it, any."),
    key("buffers", Form::Map(&Form::Contents), "Contents, by the buffer's name in the shader or by SET:BINDING."),
    key("expect", Form::Map(&Form::Contents), "What buffers hold at the end, from their start."),
    key("tolerance", Form::Number, "How far a float may be from what is expected."),
    key("radix", Form::Object(RADIX), "Where the Radix view finds keys and counts."),
    key("notes", Form::Some(&Form::Object(NOTE)), "Text that appears while a line runs."),
    key("try", Form::Text, "One thing for the reader to try."),
    key("picture", Form::Object(PICTURE), "The view and steps that show the scenario best."),
];

pub const PASS: &[Key] = &[
    key("bind", Form::Map(&Form::Text), "From the shader's name for a buffer to the scenario's."),
    key("set", Form::Map(&Form::Data), "Values written before the pass, by Buffer.field."),
    key(
        "for",
        Form::Map(&Form::UpTo(MANY, &Form::Data)),
        "Repeats the inner passes, once for each value of Buffer.field.",
    ),
];

pub const BUFFER: &[Key] = &[
    key("count", COUNT, "The length in elements. What is not given is zero."),
    key("data", Form::Data, "Flat scalars in declaration order, nested lists, or objects by field."),
    key("fill", Form::Number, "The value of every scalar that is not given."),
    key("iota", Form::Either(&Form::Object(IOTA), &Form::Number), "Rising numbers: true, or the first of them."),
    key("random", Form::Either(&Form::Object(RANDOM), &Form::Number), "Seeded random numbers."),
    key("file", Form::Path, "A .bin, .npy or .csv file."),
    key("column", Form::Text, "The heading of the one column to take from a .csv file."),
    key("mask", Form::Some(&Form::Scalar), "One 128-bit mask: \"0-8,12\" or \"0x1FF\"."),
    key(
        "partition",
        Form::Some(&Form::Some(&Form::Scalar)),
        "The parts of a wave. Each lane gets the 128-bit mask of its part.",
    ),
];

const IOTA: &[Key] =
    &[key("start", Form::Number, "The first value; 0."), key("step", Form::Number, "The difference; 1.")];

const RANDOM: &[Key] = &[
    key("seed", Form::Number, "The same seed gives the same numbers."),
    key("min", Form::Number, "The least value; 0."),
    key("max", Form::Number, "The greatest value; the type's, or 1 for floats."),
];

const CONSTANT: &[Key] = &[
    key("value", Form::Scalar, "The value, or the label of one of the choices."),
    key(
        "choices",
        Form::Either(&Form::Map(&Form::Number), &Form::Some(&Form::Number)),
        "The values that the window offers, by label.",
    ),
];

const RADIX: &[Key] = &[
    required("keys", Form::UpTo(MANY, &Form::Text), "The buffer of keys, or those that the keys move between."),
    key("field", Form::Text, "The key's field, if the elements are structs."),
    key("bits", Form::Whole(1, 8), "The bits in a digit, 1 to 8."),
    key("shift", Form::Scalar, "The digit's lowest bit: a number, or Buffer.field."),
    key("counts", Form::Text, "The buffer or shared array that holds the histogram."),
    key("offsets", Form::Text, "The buffer or shared array that holds where each bucket starts."),
];

const NOTE: &[Key] = &[
    required("line", Form::Some(&Form::Scalar), "The lines, by number or by a piece of their text."),
    key("file", Form::Text, "The shader that the lines are in, if there are several."),
    key("title", Form::Text, "A heading."),
    required("text", Form::Text, "The note."),
];

const PICTURE: &[Key] = &[
    key("view", Form::Word(&["flow", "lanes", "memory", "radix"]), "The view that opens first."),
    key("line", Form::Scalar, "The picture shows the last step on this line."),
    key("wave_size", Form::WaveSize, "The wave size that the simulator takes unless told otherwise."),
];
