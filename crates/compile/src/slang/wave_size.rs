//! Reads HLSL's `[WaveSize]` attribute, which `slangc` accepts and then drops without a warning.
//!
//! Its arguments can be any constant expressions, so only the compiler can evaluate them. The shader is therefore
//! compiled once more, with a macro that turns the attribute into a user-defined one. `slangc` reports the values of
//! that one in its reflection.

use std::collections::BTreeSet;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::FilePath;
use lanescope_core::files::syntax::{self, Dialect, Token};
use lanescope_core::kernel::{Kernel, WaveSizes};
use lanescope_core::values::lanes::WAVE_SIZES;
use serde_json::Value;

use super::slangc::{self, Input};
use crate::front_end::Job;

/// The name of the user-defined attribute.
const ATTRIBUTE: &str = "LanescopeWaveSize";

/// The sizes that the kernel's entry point asks for, or `None` if it does not have the attribute.
pub fn read(job: &Job, input: &Input, included: &[FilePath], kernel: &Kernel) -> Result<Option<WaveSizes>> {
    let mut spellings = find_spellings(&input.sources.input_text());
    for path in included {
        if let Ok(file) = job.context.files.text(path) {
            spellings.extend(find_spellings(&file.text));
        }
    }
    if spellings.is_empty() {
        return Ok(None);
    }

    let at_entry_point = |error: Error| kernel.debug_info.place_error(error, kernel.requirements.entry_at);
    let reflection = reflect(job, input, &kernel.debug_info.entry, &spellings).map_err(|cause| {
        at_entry_point(Error::of_kind(cause.kind(), format!("cannot read `[WaveSize]`: {}", cause.message())))
    })?;
    let mut attributes = reflection["entryPoints"][0]["userAttribs"].as_array().into_iter().flatten();
    let Some(attribute) = attributes.find(|attribute| attribute["name"] == ATTRIBUTE) else {
        return Ok(None);
    };
    let argument = |index: usize| attribute["arguments"][index].as_u64().and_then(|size| size.try_into().ok());
    from_arguments([0, 1, 2].map(|index| argument(index).unwrap_or(0))).map(Some).map_err(at_entry_point)
}

/// The ways in which a file writes the attribute's name. HLSL ignores its case, and macros do not.
pub fn find_spellings(text: &str) -> BTreeSet<String> {
    let tokens = syntax::code(text, Dialect::C);
    let mut spellings = BTreeSet::new();
    let mut open_brackets = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open_brackets.push(token.text),
            ")" | "]" | "}" => _ = open_brackets.pop(),
            name => {
                // Having arguments tells the attribute from an index such as `items[waveSize()]`.
                let is_attribute = open_brackets.last() == Some(&"[") && starts_with_arguments(&tokens[index + 1..]);
                if is_attribute && name.eq_ignore_ascii_case("WaveSize") {
                    spellings.insert(name.to_owned());
                }
            }
        }
    }
    spellings
}

fn starts_with_arguments(tokens: &[Token]) -> bool {
    matches!(tokens, [open, first, ..] if open.text == "(" && first.text != ")")
}

/// Compiles the shader with our attribute in the place of `[WaveSize]`, and returns the reflection.
fn reflect(job: &Job, input: &Input, entry: &str, spellings: &BTreeSet<String>) -> Result<Value> {
    // `[WaveSize]` has one to three arguments. The macros fill them up to three with zeros.
    let mut input = input.clone();
    let mut macros = format!("#define LANESCOPE_THREE(a, b, c, ...) {ATTRIBUTE}(a, b, c)\n");
    for spelling in spellings {
        macros += &format!("#define {spelling}(...) LANESCOPE_THREE(__VA_ARGS__, 0, 0, 0)\n");
    }
    input.sources.first_lines += &macros;
    input.sources.main += "\n[__AttributeUsage(_AttributeTargets.Function)] ";
    input.sources.main += &format!("struct {ATTRIBUTE}Attribute {{ int least; int most; int preferred; }};\n");

    let mut slangc = slangc::invocation(job, &input, entry)?;
    if let Some(failure) = slangc.run()? {
        return Err(slangc.unplaced_error(&failure));
    }
    let json = slangc.read(&slangc.path(slangc::REFLECTION_FILE))?;
    serde_json::from_slice(&json).map_err(|cause| Error::of_kind(ErrorKind::Tool, cause.to_string()))
}

/// The arguments are the minimum, the maximum and the preferred size. Zero means that one was left out.
pub fn from_arguments(arguments: [u32; 3]) -> Result<WaveSizes> {
    let [min, max, preferred] = arguments;
    let max = if max == 0 { min } else { max };
    let preferred = if preferred == 0 { None } else { Some(preferred) };
    let sizes = WaveSizes { min, max, preferred };

    let default_size = preferred.unwrap_or(min);
    if [min, max, default_size].iter().all(|size| WAVE_SIZES.contains(size)) && sizes.allows(default_size) {
        return Ok(sizes);
    }
    Err(Error::new(
        "`[WaveSize]` takes powers of two from 4 to 128: one size, or the least, the greatest and the preferred",
    ))
}
