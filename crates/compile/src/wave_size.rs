//! HLSL's `[WaveSize]`, which `slangc` takes and then drops without a word.
//!
//! Its arguments can be any constant expressions. So the shader is compiled once more with the attribute renamed to
//! one of our own, whose values `slangc` reports in its reflection.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::external::{Invocation, Tool};
use super::{Context, Request};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::syntax;
use lanescope_core::files::{FilePath, SourceFile};
use lanescope_core::kernel::{Kernel, WaveSizes};
use lanescope_core::values::lanes::WAVE_SIZES;

const ATTRIBUTE: &str = "LanescopeWaveSize";

/// The ways in which the files spell the attribute. HLSL ignores its case.
fn spellings(files: &[SourceFile]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for file in files {
        let tokens = syntax::code(&file.text, false);
        let mut open_brackets = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            match token.text {
                "(" | "[" | "{" => open_brackets.push(token.text),
                ")" | "]" | "}" => _ = open_brackets.pop(),
                name if name.eq_ignore_ascii_case("WaveSize") && open_brackets.last() == Some(&"[") => {
                    // An index such as `items[waveSize()]` has no arguments.
                    if matches!(&tokens[index + 1..], [open, first, ..] if open.text == "(" && first.text != ")") {
                        found.insert(name.to_owned());
                    }
                }
                _ => {}
            }
        }
    }
    found
}

fn with_own_attribute(text: &str, spellings: &BTreeSet<String>) -> String {
    let mut macros = format!("#define LANESCOPE_THREE(a, b, c, ...) {ATTRIBUTE}(a, b, c)\n");
    for spelling in spellings {
        macros += &format!("#define {spelling}(...) LANESCOPE_THREE(__VA_ARGS__, 0, 0, 0)\n");
    }
    let usage = "[__AttributeUsage(_AttributeTargets.Function)]";
    format!("{macros}#line 1\n{text}\n{usage} struct {ATTRIBUTE}Attribute {{ int least; int most; int preferred; }};\n")
}

/// The sizes that the kernel's entry point asks for, if it has the attribute.
pub fn read(
    kernel: &Kernel,
    source: &SourceFile,
    included: &[FilePath],
    request: &Request,
    context: &Context,
    supervisor: Option<&Path>,
) -> Result<Option<WaveSizes>> {
    let mut files = vec![source.clone()];
    for origin in included {
        files.extend(context.files.text(origin).ok());
    }
    let spellings = spellings(&files);
    if spellings.is_empty() {
        return Ok(None);
    }
    let placed = |error: Error| kernel.debug_info.place_error(error, kernel.requirements.entry_at);
    let unreadable = |cause: &dyn std::fmt::Display| placed(Error::new(format!("cannot read `[WaveSize]`: {cause}")));
    let reflection = tempfile::NamedTempFile::new().map_err(|cause| unreadable(&cause))?.into_temp_path();
    let mut slangc = Invocation::new(Tool::Slangc, source, request, &request.shader.extension(), supervisor)?;
    slangc.write(&slangc.input, &with_own_attribute(&source.text, &spellings))?;
    slangc.command.arg(&slangc.input).args(["-entry", &kernel.debug_info.entry]);
    slangc.command.args(super::slang::OPTIONS);
    slangc.command.args(request.allow_glsl.then_some("-allow-glsl"));
    slangc.command.arg("-o").arg(&slangc.output).arg("-reflection-json").arg(&reflection);
    slangc.run(context, |_| None).map_err(|error| unreadable(&error.message()))?;
    let reflection = std::fs::read(&reflection).map_err(|cause| unreadable(&cause))?;
    let reflection: Value = serde_json::from_slice(&reflection).map_err(|cause| unreadable(&cause))?;

    let mut attributes = reflection["entryPoints"][0]["userAttribs"].as_array().into_iter().flatten();
    let Some(attribute) = attributes.find(|attribute| attribute["name"] == ATTRIBUTE) else { return Ok(None) };
    let argument = |nth: usize| attribute["arguments"][nth].as_u64().and_then(|value| u32::try_from(value).ok());
    let optional = |nth: usize| argument(nth).filter(|value| *value != 0);
    let least = argument(0).unwrap_or(0);
    let sizes = WaveSizes { least, most: optional(1).unwrap_or(least), preferred: optional(2) };
    let all_known = [sizes.least, sizes.most].iter().chain(&sizes.preferred).all(|size| WAVE_SIZES.contains(size));
    if !all_known || !sizes.allows(sizes.preferred.unwrap_or(least)) {
        let error = Error::new(
            "`[WaveSize]` takes powers of two from 4 to 128: one size, or the least, the greatest and the preferred",
        );
        return Err(placed(error));
    }
    Ok(Some(sizes))
}
