//! Finds where `slangc` gives a shader another meaning than DXC does, with no word of its own about it.

use std::collections::HashSet;

use lanescope_core::files::syntax::{self, Dialect, Token};
use lanescope_core::kernel::{Kernel, Location, Role, SiteKind, WaveOp};
use lanescope_core::shader::{HlslOption, Request};
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::{Scalar, ScalarKind};

use crate::external::Sources;
use crate::hlsl::is_half;

/// How the names start of the macros that DXC defines and `slangc` does not.
const DXC_MACROS: [&str; 5] =
    ["__HLSL_VERSION", "__hlsl_dx_compiler", "__spirv__", "__SHADER_TARGET_", "__HLSL_ENABLE_16_BIT"];

const HALF: Scalar = Scalar { kind: ScalarKind::Float, bits: 16 };

/// A remark on each difference that the kernel may meet.
pub fn find(request: &Request, sources: &Sources, kernel: &Kernel) -> Vec<String> {
    let mut remarks = Vec::new();
    if !request.hlsl_options.contains(&HlslOption::SixteenBitTypes)
        && kernel.values.iter().any(|value| value.layout.any_scalar(&|scalar| scalar == HALF))
        && let Some(place) = first_mention(sources, is_half)
    {
        remarks.push(format!("slangc gives `half` 16 bits ({place}); DXC gives it 32, unless its 16-bit types are on"));
    }
    if let Some(at) = all_equal_of_vector(kernel) {
        let place = format!("{}:{}", kernel.debug_info.files[at.file].short_name(), at.line);
        remarks.push(format!(
            "slangc's `WaveActiveAllEqual` gives one bool for a whole vector ({place}); DXC's gives one for each component"
        ));
    }
    if has_constant_shift_past_width(&sources.tokens()) {
        remarks
            .push("slangc makes 0 of a constant that is shifted by 32 or more; DXC takes the amount modulo 32".into());
    }
    for name in DXC_MACROS {
        let is_given = request.defines.iter().any(|define| define.name().starts_with(name));
        if !is_given && let Some(place) = first_mention(sources, |word| word.starts_with(name)) {
            remarks.push(format!(
                "slangc does not define `{name}` ({place}), so an `#if` may go another way than under DXC"
            ));
        }
    }
    if request.hlsl_options.contains(&HlslOption::Version2018) {
        remarks.push("slangc has no HLSL 2018, in which `&&`, `||` and `?:` evaluate all their operands".into());
    }
    remarks
}

/// Whether a shift is by a number of 32 or more, or by a name that is given such a number. `slangc` folds those itself,
/// so the engines have no shift to wrap.
fn has_constant_shift_past_width(tokens: &[Token]) -> bool {
    if tokens.iter().any(|token| token.text.contains("int64_t")) {
        return false;
    }
    let is_large =
        |token: &Token| token.text.trim_end_matches(['u', 'U']).parse().is_ok_and(|amount: u32| amount >= u32::BITS);
    let mut large_names = HashSet::new();
    for [first, second, third] in tokens.array_windows() {
        match (first.text, second.text) {
            ("define", name) | (name, "=") if is_large(third) => _ = large_names.insert(name),
            _ => {}
        }
    }
    tokens.array_windows().any(|[first, second, amount]| {
        matches!([first.text, second.text], ["<", "<"] | [">", ">"])
            && (is_large(amount) || large_names.contains(amount.text))
    })
}

/// The file and the line of the first word that is wanted, as `k.hlsl:3`.
fn first_mention(sources: &Sources, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
    let header_names = sources.headers.iter().map(|header| header.path.short_name());
    let names = [sources.original.short_name().to_owned()].into_iter().chain(header_names);
    for (name, text) in names.zip(sources.texts()) {
        if let Some(token) = syntax::code(text, Dialect::C).iter().find(|token| is_wanted(token.text)) {
            return Some(format!("{name}:{}", text[..token.span.start].matches('\n').count() + 1));
        }
    }
    None
}

fn all_equal_of_vector(kernel: &Kernel) -> Option<Location> {
    for site in &kernel.debug_info.sites {
        let mut operands = site.columns.iter().filter(|column| column.role == Role::Operand);
        if matches!(site.kind, SiteKind::Wave(WaveOp::AllEqual))
            && operands.any(|column| !matches!(*column.layout, Layout::Scalar(_)))
        {
            return Some(site.at);
        }
    }
    None
}
