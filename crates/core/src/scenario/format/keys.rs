//! The tables of every key that a scenario may have.

use super::form::{Form, Key};
use super::guide_keys::{EXERCISE, FIGURE, NOTE, PICTURE};
use crate::base::finding_kind::FindingKind;
use crate::base::limits::WORKGROUPS_PER_AXIS;
use crate::base::named::Named;
use crate::scenario::model::HiddenFloat;
use crate::scenario::policy::Effect;
use crate::shader::{BufferLayout, HlslCompiler, HlslOption, Language};
use crate::texture::MAX_EXTENT;

/// The version of the format that this program reads and writes.
pub const VERSION: u32 = 1;

/// The keys of the top level of a file.
pub fn scenario_keys() -> impl Iterator<Item = &'static Key> + Clone {
    SCENARIO.iter().chain(DISPATCH)
}

/// The keys of an item of `passes`.
pub fn pass_keys() -> impl Iterator<Item = &'static Key> + Clone {
    PASS.iter().chain(DISPATCH)
}

/// Whether this is one of the keys that describe a buffer's contents, such as `count`.
pub fn is_buffer_key(name: &str) -> bool {
    BUFFER.iter().any(|key| key.name == name)
}

/// The keys of an entry under `buffers`.
pub fn buffer_keys() -> impl Iterator<Item = &'static Key> + Clone {
    BUFFER.iter().chain(MEMORY)
}

pub fn is_memory_key(name: &str) -> bool {
    MEMORY.iter().any(|key| key.name == name)
}

pub fn is_comparison_key(name: &str) -> bool {
    COMPARISON.iter().any(|key| key.name == name)
}

/// A byte offset or a length in bytes.
const BYTES: Form = Form::Integer { min: 0, max: i32::MAX as u32 };

/// The counts of workgroups along x, y and z.
pub const WORKGROUPS: Form =
    Form::NonEmptyList { item: &Form::Integer { min: 1, max: WORKGROUPS_PER_AXIS }, max_len: Some(3) };

/// The keys that a scenario and a pass both have. A pass inherits them from what it is nested in.
const DISPATCH: &[Key] = &[
    Key::optional("shader", Form::Path, "The shader's file, relative to the scenario."),
    Key::optional("entry", Form::Text, "The entry point, if the shader has more than one."),
    Key::optional(
        "workgroups",
        Form::Either { object: &Form::Object(INDIRECT), other: &WORKGROUPS },
        "How many workgroups run along x, y and z, or the buffer that holds those counts.",
    ),
    Key::optional(
        "defines",
        Form::Either { object: &Form::Map(&Form::ScalarOrNull), other: &Form::List(&Form::Text) },
        "Macros by name, or a list of NAME=VALUE or NAME(A,B)=VALUE.",
    ),
    Key::optional(
        "constants",
        Form::Map(&Form::Either { object: &Form::Object(CONSTANT), other: &Form::Number }),
        "Overrides and specialization constants, by name or number.",
    ),
    Key::optional("include", Form::List(&Form::Path), "Folders to search for included files."),
    Key::optional("force_include", Form::List(&Form::Path), "Files to include before the shader's first line."),
    Key::optional("language", Form::Choice(Language::names), "The shader's language, whatever its extension."),
    Key::optional("compiler", Form::Choice(HlslCompiler::names), "The compiler for HLSL."),
    Key::optional("layout", Form::Choice(BufferLayout::names), "How the buffers of HLSL and Slang are packed."),
    Key::optional("hlsl", Form::List(&Form::Choice(HlslOption::names)), "Options that change what HLSL means."),
    Key::optional("allow_glsl", Form::Flag, "Whether slangc is given -allow-glsl."),
    Key::optional("passes", Form::NonEmptyList { item: &Form::Pass, max_len: None }, "The dispatches, in order."),
];

/// The keys that only the top level of a file has.
const SCENARIO: &[Key] = &[
    Key::optional("$schema", Form::Text, "For editors: the file that `lanescope schema` wrote."),
    Key::optional("version", Form::Integer { min: 1, max: VERSION }, "The version of the format: 1."),
    Key::optional("title", Form::Text, "The name that the window and pictures show."),
    Key::optional("about", Form::Text, "What the scenario shows, in a sentence or two."),
    Key::optional("remarks", Form::List(&Form::Text), "Notes that every report of the scenario has."),
    Key::optional(
        "wave_size",
        Form::List(&Form::WaveSize),
        "The wave sizes that the kernel is written for. Without it, any.",
    ),
    Key::optional(
        "buffers",
        Form::Map(&Form::Contents),
        "Contents, by the buffer's name in the shader or by SET:BINDING.",
    ),
    Key::optional("expect", Form::Map(&Form::Contents), "What buffers hold at the end, from their start."),
    Key::optional(
        "reference",
        Form::Either { object: &Form::Joined(&[REFERENCE, DISPATCH]), other: &Form::Path },
        "A plain kernel that runs on the same inputs. What it writes is expected.",
    ),
    Key::optional("cases", Form::List(&Form::Object(CASE)), "Other inputs, on which `check` runs the kernels too."),
    Key::optional("tolerance", Form::Number, "How far a float may be from what is expected."),
    Key::optional("printout", Form::Object(PRINTOUT), "What is expected, in the manner of Slang's tests."),
    Key::optional("allow", Form::List(&Form::Choice(FindingKind::names)), "Kinds of finding that do not fail a run."),
    Key::optional(
        "deny",
        Form::List(&Form::Choice(Effect::deniable_names)),
        "Kinds of warning that fail a run, or \"warnings\" for all of them.",
    ),
    Key::optional("radix", Form::Object(RADIX), "Where the Radix view finds keys and counts."),
    Key::optional("notes", Form::List(&Form::Object(NOTE)), "The stops of a guided tour, each on a line."),
    Key::optional("try", Form::Text, "One thing for the reader to try."),
    Key::optional("exercise", Form::Object(EXERCISE), "Makes the scenario a task: to get `check` to pass."),
    Key::optional("picture", PICTURE, "The view and steps that show the scenario best."),
    Key::optional("figures", Form::Map(&FIGURE), "The pictures that `lanescope figures` draws, by their file names."),
];

/// The keys that only a `reference` has.
const REFERENCE: &[Key] = &[Key::optional(
    "compare",
    Form::NonEmptyList { item: &Form::Text, max_len: None },
    "The buffers that are judged. By default, all that the reference writes.",
)];

const CASE: &[Key] = &[
    Key::optional("title", Form::Text, "What is special about these inputs."),
    Key::optional("buffers", Form::Map(&Form::Contents), "Contents that replace the scenario's, buffer by buffer."),
    Key::optional("constants", Form::Map(&Form::Number), "Values that replace the scenario's, constant by constant."),
    Key::optional("workgroups", WORKGROUPS, "Counts of workgroups that replace the scenario's."),
    Key::optional("expect", Form::Map(&Form::Contents), "What buffers hold at the end. The scenario's does not apply."),
];

/// The keys that only a pass has.
const PASS: &[Key] = &[
    Key::optional("label", Form::Text, "What reports and the window call the pass."),
    Key::optional(
        "bind",
        Form::Map(&Form::NonEmptyList { item: &Form::Text, max_len: None }),
        "From the shader's name for a buffer to the scenario's. Within a `for`, the names of a list take turns.",
    ),
    Key::optional("transfers", Form::List(&Form::Object(TRANSFER)), "Copies and fills that are made before `set`."),
    Key::optional("set", Form::Map(&Form::Data), "Values written before the pass, by Buffer.field."),
    Key::optional(
        "for",
        Form::Either {
            object: &Form::Map(&Form::NonEmptyList { item: &Form::Data, max_len: None }),
            other: &Form::Integer { min: 1, max: u32::MAX },
        },
        "Repeats the inner passes, once for each value of Buffer.field, or a number of times.",
    ),
];

const TRANSFER: &[Key] = &[
    Key::required("to", Form::Text, "The buffer that is written."),
    Key::optional("offset", BYTES, "The bytes before the first that is written. The default is 0."),
    Key::optional("bytes", BYTES, "The length. The default is the rest of the source, or for a fill of the buffer."),
    Key::optional("from", Form::Text, "The buffer to copy from, as the earlier passes have left it."),
    Key::optional("from_offset", BYTES, "The bytes before the first that is copied. The default is 0."),
    Key::optional("fill", Form::Number, "A 32-bit word to repeat."),
    Key::optional("file", Form::Path, "A .bin file of raw bytes."),
    POINTERS,
];

/// The keys of a `workgroups` that is read from a buffer.
const INDIRECT: &[Key] = &[
    Key::required("indirect", Form::Text, "The buffer, or Buffer.field, that holds three 32-bit counts."),
    Key::optional("offset", Form::Integer { min: 0, max: u32::MAX }, "The bytes before the counts. The default is 0."),
];

/// The keys of an object that describes the contents of a buffer.
pub const BUFFER: &[Key] = &[
    Key::optional(
        "count",
        Form::Integer { min: 0, max: u32::MAX },
        "The length in elements. What is not given is zero.",
    ),
    Key::optional("data", Form::Data, "Flat scalars in declaration order, nested lists, or objects by field."),
    Key::optional("fill", Form::Number, "The value of every scalar that is not given."),
    Key::optional("uninitialized", Form::Flag, "Nobody sets the contents, so using one before a write is an error."),
    Key::optional(
        "iota",
        Form::Either { object: &Form::Object(IOTA), other: &Form::Number },
        "Rising numbers: true, or the first of them.",
    ),
    Key::optional(
        "random",
        Form::Either { object: &Form::Object(RANDOM), other: &Form::Number },
        "Seeded random numbers.",
    ),
    Key::optional("file", Form::Path, "A .bin, .npy or .csv file. A texture also takes a .png or .exr picture."),
    Key::optional("column", Form::Text, "The heading of the one column to take from a .csv file."),
    Key::optional("mask", Form::List(&Form::Scalar), "One 128-bit mask: \"0-8,12\" or \"0x1FF\"."),
    Key::optional(
        "partition",
        Form::List(&Form::List(&Form::Scalar)),
        "The parts of a wave. Each lane gets the 128-bit mask of its part.",
    ),
];

/// The keys that describe a buffer as memory, whatever its type.
pub const MEMORY: &[Key] = &[
    Key::optional("bytes", BYTES, "The length in bytes, in place of `count`."),
    Key::optional("device_address", Form::Number, "The address that the buffer had where it was recorded."),
    POINTERS,
];

const POINTERS: Key =
    Key::optional("pointers", Form::Flag, "Whether the bytes hold addresses in buffers that have a `device_address`.");

/// The keys that only an entry under `expect` has.
pub const COMPARISON: &[Key] = &[
    Key::optional("tolerance", Form::Number, "How far a float may be off, in place of the scenario's tolerance."),
    Key::optional(
        "floats",
        Form::List(&Form::Choice(HiddenFloat::names)),
        "The types of float that the buffer may hold, whatever the shader declares.",
    ),
];

/// The keys of a texture's entry: its own, those of a buffer that give values, and those of a combined sampler.
pub fn texture_keys() -> impl Iterator<Item = &'static Key> + Clone {
    let values = BUFFER.iter().filter(|key| !["count", "mask", "partition", "uninitialized"].contains(&key.name));
    TEXTURE.iter().chain(values).chain(SAMPLER)
}

const TEXTURE: &[Key] = &[
    Key::optional(
        "size",
        Form::NonEmptyList { item: &Form::Integer { min: 1, max: MAX_EXTENT }, max_len: Some(3) },
        "The width, the height, and the depth or the number of layers.",
    ),
    Key::optional("format", Form::Text, "The format, under its name in WebGPU, such as rgba8unorm."),
    Key::optional("mip_levels", Form::Integer { min: 1, max: MAX_EXTENT.ilog2() + 1 }, "The number of mip levels."),
];

pub const SAMPLER: &[Key] = &[
    Key::optional("filter", Form::Text, "linear or nearest."),
    Key::optional("mip_filter", Form::Text, "The filter between mip levels, if it differs."),
    Key::optional(
        "address",
        Form::NonEmptyList { item: &Form::Text, max_len: Some(3) },
        "clamp, repeat, mirror or border, for all axes or for each.",
    ),
    Key::optional("border", Form::Text, "transparent, black or white."),
    Key::optional("compare", Form::Text, "The test of a sample that has a reference value, such as less-equal."),
];

const IOTA: &[Key] = &[
    Key::optional("start", Form::Number, "The first value. The default is 0."),
    Key::optional("step", Form::Number, "The difference between neighbours. The default is 1."),
];

const RANDOM: &[Key] = &[
    Key::optional("seed", Form::Number, "The same seed gives the same numbers."),
    Key::optional("min", Form::Number, "The least value. The default is 0."),
    Key::optional(
        "max",
        Form::Number,
        "The greatest value. The default is 1 for floats, and the type's greatest for integers.",
    ),
];

const CONSTANT: &[Key] = &[
    Key::optional("value", Form::Scalar, "The value, or the label of one of the choices."),
    Key::optional(
        "choices",
        Form::Either { object: &Form::Map(&Form::Number), other: &Form::List(&Form::Number) },
        "The values that the window offers, by label.",
    ),
];

const PRINTOUT: &[Key] = &[
    Key::required(
        "buffers",
        Form::NonEmptyList { item: &Form::Text, max_len: None },
        "The buffers that are printed, one value to a line.",
    ),
    Key::optional("typed", Form::Flag, "Whether values are printed in their own type, and not as hexadecimal words."),
    Key::optional("complete", Form::Flag, "Whether the printout must end with the last expected line."),
    Key::required(
        "lines",
        Form::NonEmptyList { item: &Form::Text, max_len: None },
        "FileCheck directives: CHECK: 1, CHECK-NEXT: 2, CHECK-DAG: 3 or CHECK-NOT: 4.",
    ),
];

const RADIX: &[Key] = &[
    Key::required(
        "keys",
        Form::NonEmptyList { item: &Form::Text, max_len: None },
        "The buffer of keys, or those that the keys move between.",
    ),
    Key::optional("field", Form::Text, "The key's field, if the elements are structs."),
    Key::optional("length", Form::Integer { min: 1, max: u32::MAX }, "The number of keys, if the buffers are longer."),
    Key::optional("bits", Form::Integer { min: 1, max: 8 }, "The bits in a digit, 1 to 8."),
    Key::optional("shift", Form::Scalar, "The digit's lowest bit: a number, or Buffer.field."),
    Key::optional("counts", Form::Text, "The buffer or shared array that holds the histogram."),
    Key::optional("offsets", Form::Text, "The buffer or shared array that holds where each bucket starts."),
];
