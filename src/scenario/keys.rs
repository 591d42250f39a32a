//! The keys of the scenario format. The reader and the JSON Schema both go by these tables.

pub struct Key {
    pub name: &'static str,
    pub form: Form,
    pub about: &'static str,
}

/// What a key takes.
#[derive(Clone, Copy)]
pub enum Form {
    Any,
    Text,
    Count,
    /// A number, or text that spells one.
    Number,
    Object(&'static [Key]),
    /// An object with keys of the user's choosing.
    Map(&'static Form),
    /// A list, or its only item.
    Some(&'static Form),
    Either(&'static Form, &'static Form),
    /// A pass, which may hold passes.
    Pass,
}

const fn key(name: &'static str, form: Form, about: &'static str) -> Key {
    Key { name, form, about }
}

pub fn names(keys: &'static [Key]) -> impl Iterator<Item = &'static str> + Clone {
    keys.iter().map(|key| key.name)
}

const SHADER: Key = key("shader", Form::Text, "The shader's file, relative to the scenario.");
const DEFINES: Key = key(
    "defines",
    Form::Either(&Form::Map(&Form::Any), &Form::Some(&Form::Text)),
    "Macros by name, or a list of NAME=VALUE.",
);
const CONSTANTS: Key = key(
    "constants",
    Form::Map(&Form::Either(&Form::Number, &Form::Object(CONSTANT))),
    "Overrides and specialization constants, by name or number.",
);
const INCLUDE: Key = key("include", Form::Some(&Form::Text), "Folders to search for included files.");
const ENTRY: Key = key("entry", Form::Text, "The entry point, if the shader has more than one.");
const WORKGROUPS: Key = key("workgroups", Form::Some(&Form::Count), "How many workgroups run along x, y and z.");
const PASSES: Key = key("passes", Form::Some(&Form::Pass), "The dispatches, in order.");

pub const SCENARIO: &[Key] = &[
    key("$schema", Form::Text, "For editors."),
    key("version", Form::Count, "The version of the format: 1."),
    key("title", Form::Text, "The name that the window and pictures show."),
    key("about", Form::Text, "What the scenario shows, in a sentence or two."),
    SHADER,
    ENTRY,
    WORKGROUPS,
    DEFINES,
    CONSTANTS,
    INCLUDE,
    key("wave_size", Form::Some(&Form::Count), "The wave sizes that the kernel is written for. Without it, any."),
    key(
        "buffers",
        Form::Map(&Form::Either(&Form::Object(BUFFER), &Form::Some(&Form::Any))),
        "Contents, by the buffer's name in the shader or by SET:BINDING.",
    ),
    PASSES,
    key("expect", Form::Map(&Form::Any), "What buffers hold at the end, from their start."),
    key("tolerance", Form::Number, "How far a float may be from what is expected."),
    key("radix", Form::Object(RADIX), "Where the Radix view finds keys and counts."),
    key("notes", Form::Some(&Form::Object(NOTE)), "Text that appears while a line runs."),
    key("try", Form::Text, "One thing for the reader to try."),
    key("picture", Form::Object(PICTURE), "The view and steps that show the scenario best."),
];

pub const PASS: &[Key] = &[
    SHADER,
    ENTRY,
    WORKGROUPS,
    DEFINES,
    CONSTANTS,
    INCLUDE,
    key("bind", Form::Map(&Form::Text), "From the shader's name for a buffer to the scenario's."),
    key("set", Form::Map(&Form::Any), "Values written before the pass, by Buffer.field."),
    key("for", Form::Map(&Form::Some(&Form::Any)), "Repeats the inner passes, once for each value of Buffer.field."),
    PASSES,
];

pub const BUFFER: &[Key] = &[
    key("count", Form::Count, "The length in elements. What is not given is zero."),
    key("data", Form::Any, "Flat scalars in declaration order, nested lists, or objects by field."),
    key("fill", Form::Number, "The value of every scalar that is not given."),
    key("iota", Form::Either(&Form::Number, &Form::Object(IOTA)), "Rising numbers: true, or the first of them."),
    key("random", Form::Either(&Form::Number, &Form::Object(RANDOM)), "Seeded random numbers."),
    key("file", Form::Text, "A .bin, .npy or .csv file."),
    key("column", Form::Text, "The heading of the one column to take from a .csv file."),
    key("mask", Form::Some(&Form::Number), "One 128-bit mask: \"0-8,12\" or \"0x1FF\"."),
    key(
        "partition",
        Form::Some(&Form::Some(&Form::Number)),
        "The parts of a wave. Each lane gets the 128-bit mask of its part.",
    ),
];

pub const IOTA: &[Key] =
    &[key("start", Form::Number, "The first value; 0."), key("step", Form::Number, "The difference; 1.")];

pub const RANDOM: &[Key] = &[
    key("seed", Form::Number, "The same seed gives the same numbers."),
    key("min", Form::Number, "The least value; 0."),
    key("max", Form::Number, "The greatest value; the type's, or 1 for floats."),
];

pub const CONSTANT: &[Key] = &[
    key("value", Form::Number, "The value, or the label of one of the choices."),
    key(
        "choices",
        Form::Either(&Form::Map(&Form::Number), &Form::Some(&Form::Number)),
        "The values that the window offers, by label.",
    ),
];

pub const RADIX: &[Key] = &[
    key("keys", Form::Some(&Form::Text), "The buffer of keys, or those that the keys move between."),
    key("field", Form::Text, "The key's field, if the elements are structs."),
    key("bits", Form::Count, "The bits in a digit, 1 to 8."),
    key("shift", Form::Number, "The digit's lowest bit: a number, or Buffer.field."),
    key("counts", Form::Text, "The buffer or shared array that holds the histogram."),
    key("offsets", Form::Text, "The buffer or shared array that holds where each bucket starts."),
];

pub const NOTE: &[Key] = &[
    key(
        "line",
        Form::Either(&Form::Some(&Form::Count), &Form::Text),
        "The lines, by number or by a piece of their text.",
    ),
    key("file", Form::Text, "The shader that the lines are in, if there are several."),
    key("title", Form::Text, "A heading."),
    key("text", Form::Text, "The note."),
];

pub const PICTURE: &[Key] = &[
    key("view", Form::Text, "flow, lanes, memory or radix."),
    key("line", Form::Either(&Form::Count, &Form::Text), "The picture shows the last step on this line."),
    key("wave_size", Form::Count, "The wave size that the simulator takes unless told otherwise."),
];
