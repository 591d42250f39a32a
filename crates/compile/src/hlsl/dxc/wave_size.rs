//! Reads HLSL's `[WaveSize]` attribute, which DXC leaves out of its SPIR-V.
//!
//! Its arguments can be any constant expressions, so only the compiler can evaluate them. The shader is therefore
//! compiled once more, with macros that make the attribute the size of the workgroup, which the module does give.

use std::collections::BTreeSet;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::kernel::{Kernel, WaveSizes};
use rspirv::dr::Operand;
use rspirv::spirv::ExecutionMode;

use super::{Dxc, Outcome};
use crate::external::Sources;
use crate::slang::wave_size::{find_spellings, from_arguments};

/// Each argument becomes an octal digit: 0 if it is left out, and else one less than its logarithm. A size that no wave
/// has becomes 7, which stands for 256. All three digits fit in the width of a workgroup.
///
/// HLSL ignores the case of an attribute, and macros do not. So the odd spelling keeps this size apart from the shader's.
const MACROS: &str = "\
#define LANESCOPE_DIGIT(n) ((n)==0 ? 0 : (n)==4 ? 1 : (n)==8 ? 2 : (n)==16 ? 3 : (n)==32 ? 4 : (n)==64 ? 5 : (n)==128 ? 6 : 7)
#define LANESCOPE_THREE(a, b, c, ...) nUmThReAdS(1 + LANESCOPE_DIGIT(a) + 8 * LANESCOPE_DIGIT(b) + 64 * LANESCOPE_DIGIT(c), 1, 2)
";

/// The depth of the workgroup that the macros give.
const DEPTH_WITH_ATTRIBUTE: u32 = 2;

/// An attribute that DXC does not know, and so ignores.
const IGNORED: &str = "lanescope_ignored";

fn spellings(sources: &Sources) -> BTreeSet<String> {
    sources.texts().chain([sources.prelude.as_str()]).flat_map(find_spellings).collect()
}

/// The sources without the attribute. It has no effect on the module, and only a recent DXC takes a range in it.
pub fn hide(sources: &Sources) -> Sources {
    let mut hidden = sources.clone();
    for spelling in spellings(sources) {
        hidden.first_lines += &format!("#define {spelling}(...) {IGNORED}\n");
    }
    hidden
}

/// The sizes that the kernel's entry point asks for, or `None` if it does not have the attribute.
pub fn read(dxc: Dxc, kernel: &Kernel) -> Result<Option<WaveSizes>> {
    let spellings = spellings(dxc.sources);
    if spellings.is_empty() {
        return Ok(None);
    }

    let mut sources = dxc.sources.clone();
    sources.first_lines += MACROS;
    for spelling in spellings {
        sources.first_lines += &format!("#define {spelling}(...) LANESCOPE_THREE(__VA_ARGS__, 0, 0, 0)\n");
    }
    let mut size_spellings = BTreeSet::new();
    for token in dxc.sources.tokens() {
        if token.text.eq_ignore_ascii_case("numthreads") {
            size_spellings.insert(token.text);
        }
    }
    for spelling in size_spellings {
        sources.first_lines += &format!("#define {spelling}(...) {IGNORED}\n");
    }

    let at_entry_point = |error: Error| kernel.debug_info.place_error(error, kernel.requirements.entry_at);
    let module = match (Dxc { sources: &sources, ..dxc }).run(&["-fcgl", "-Vd"])? {
        Outcome::Compiled(module) => module,
        // Without the attribute, the entry point is left with no size.
        Outcome::Refused(refusal) if refusal.error.message().contains("numthreads") => return Ok(None),
        Outcome::Refused(refusal) => {
            return Err(at_entry_point(Error::new(format!("cannot read `[WaveSize]`: {}", refusal.error.message()))));
        }
    };
    let Some([width, _, DEPTH_WITH_ATTRIBUTE]) = workgroup_size(&module.words) else { return Ok(None) };
    let argument = |position: u32| match (width - 1) >> (3 * position) & 7 {
        0 => 0,
        digit => 2 << digit,
    };
    from_arguments([0, 1, 2].map(argument)).map(Some).map_err(at_entry_point)
}

fn workgroup_size(words: &[u32]) -> Option<[u32; 3]> {
    let module = rspirv::dr::load_words(words).ok()?;
    for mode in module.execution_modes {
        if let [
            _,
            Operand::ExecutionMode(ExecutionMode::LocalSize),
            Operand::LiteralBit32(x),
            Operand::LiteralBit32(y),
            Operand::LiteralBit32(z),
        ] = mode.operands[..]
        {
            return Some([x, y, z]);
        }
    }
    None
}
