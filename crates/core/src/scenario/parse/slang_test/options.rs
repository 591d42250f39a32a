//! The `TEST` line of a Slang test, which says how the shader is compiled and dispatched.

use super::comment::{Comment, capture};
use crate::base::error::Result;
use crate::scenario::json::JsonKind;
use crate::scenario::model::ExpectedPrintout;
use crate::scenario::parse::unbound::UnboundPass;
use crate::scenario::parse::workgroups;
use crate::scenario::pattern::pattern;

/// The entry point that Slang's test runner takes unless `-entry` names another.
const DEFAULT_ENTRY: &str = "computeMain";

/// Options that only steer Slang's test runner, and so are ignored without a remark.
const RUNNER_OPTIONS: &str = "-vk -dx11 -dx12 -d3d11 -d3d12 -cpu -cuda -mtl -metal -wgpu -slang -hlsl -compute \
    -shaderobj -xslang -Xslang -render-feature -render-features -emit-spirv-directly -emit-spirv-via-glsl \
    -use-dxil -profile -capability -skip-spirv-validation";

/// A file often has a `TEST` line for each graphics API. This finds the one for Vulkan, or else the first.
pub fn find_test_line<'c, 'f>(comments: &'c [Comment<'f>]) -> Option<&'c Comment<'f>> {
    let directive = pattern!(r"^TEST(\([^)]*\))?\s*:\s*COMPARE_COMPUTE");
    let mut test_lines = comments.iter().filter(|comment| directive.is_match(comment.text));
    let for_vulkan = test_lines.clone().find(|line| words(line.text).any(|word| word == "-vk"));
    for_vulkan.or_else(|| test_lines.next())
}

/// The word that starts the comments with the expected values, if the test has them in comments.
pub fn filecheck_prefix<'f>(test_line: &Comment<'f>) -> Option<&'f str> {
    capture(pattern!(r"filecheck-buffer\s*=\s*([\w-]+)"), test_line.text)
}

/// Applies the options of a `TEST` line. Returns a remark for each option that is not known.
pub fn apply(test_line: &Comment, pass: &mut UnboundPass, printout: &mut ExpectedPrintout) -> Result<Vec<String>> {
    pass.request.entry = Some(DEFAULT_ENTRY.into());

    let mut remarks = Vec::new();
    let mut words = words(test_line.text);
    while let Some(word) = words.next() {
        let mut next_value = || words.next().ok_or_else(|| test_line.error(format!("`{word}` needs a value")));
        match word {
            "-entry" => pass.request.entry = Some(next_value()?.into()),
            "-allow-glsl" => pass.request.allow_glsl = true,
            "-output-using-type" => printout.is_typed = true,
            "-compute-dispatch" => pass.workgroups = parse_dispatch(test_line, next_value()?)?,
            _ => {
                if let Some(attached) = word.strip_prefix("-D") {
                    let define = if attached.is_empty() { next_value()? } else { attached };
                    pass.request.defines.push(define.parse().map_err(|cause: String| test_line.error(cause))?);
                } else if word.starts_with('-') && !is_runner_option(word) {
                    remarks.push(format!("the test's option `{word}` has no effect"));
                }
            }
        }
    }
    Ok(remarks)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '\t', ':']).filter(|word| !word.is_empty())
}

fn is_runner_option(word: &str) -> bool {
    RUNNER_OPTIONS.split(' ').any(|option| option == word)
}

/// Reads counts of workgroups such as `2,1,1`.
fn parse_dispatch(test_line: &Comment, counts: &str) -> Result<[u32; 3]> {
    let items = counts.split(',').map(|count| test_line.number(count)).collect();
    workgroups::parse(&test_line.node(JsonKind::List(items), counts))
}
