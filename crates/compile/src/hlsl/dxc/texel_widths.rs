//! Reads the width of each typed buffer's elements from its declaration, since DXC's module does not always give it.

use lanescope_core::files::syntax::Token;
use lanescope_core::kernel::TexelWidth;

/// The types that have one component unless their name ends in a count.
const SCALAR_TYPES: [&str; 8] = ["float", "half", "int", "uint", "dword", "min16float", "min16int", "min16uint"];

/// Finds the likes of `RWBuffer<float3> name`. A buffer whose element is a macro or a typedef is left out.
pub fn find(tokens: &[Token]) -> Vec<TexelWidth> {
    let mut widths = Vec::new();
    for [kind, open, element, close, name] in tokens.array_windows() {
        if !matches!([kind.text, open.text, close.text], ["Buffer" | "RWBuffer", "<", ">"]) {
            continue;
        }
        let scalar = element.text.trim_end_matches(['1', '2', '3', '4']);
        if SCALAR_TYPES.contains(&scalar) {
            let components = element.text[scalar.len()..].parse().unwrap_or(1);
            widths.push(TexelWidth { buffer: name.text.into(), components: u32::min(components, 4) });
        }
    }
    // Declarations under different `#if`s may disagree.
    let all = widths.clone();
    widths.retain(|width| all.iter().all(|other| other.buffer != width.buffer || other.components == width.components));
    widths
}
