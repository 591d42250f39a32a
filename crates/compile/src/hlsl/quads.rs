//! HLSL's rule for which threads form a quad. Both compilers leave it out of their SPIR-V.

use lanescope_core::kernel::{Kernel, Original, QuadLayout, Shuffle, SiteKind, WaveOp};

/// Since Shader Model 6.6, the size of the workgroup decides: a quad is four threads in a row in a workgroup of one
/// dimension, and a 2×2 square of threads in any other.
pub fn arrange(kernel: &mut Kernel, compiler: &str) {
    let uses_quads = kernel.debug_info.sites.iter().any(|site| is_quad_operation(&site.kind));
    if !uses_quads || kernel.requirements.quads.is_some() {
        return;
    }
    let [width, height, depth] = kernel.debug_info.workgroup_size;
    if width % 4 == 0 && height == 1 && depth == 1 {
        kernel.requirements.quads = Some(QuadLayout::Linear);
    } else if width % 2 == 0 && height % 2 == 0 {
        kernel.requirements.quads = Some(QuadLayout::Square);
        let reason = format!("{compiler}'s module does not ask for the 2×2 quads that HLSL promises");
        kernel.original = Original::Unusable(reason);
    }
}

fn is_quad_operation(kind: &SiteKind) -> bool {
    matches!(
        kind,
        SiteKind::Wave(WaveOp::QuadAll | WaveOp::QuadAny | WaveOp::Shuffle(Shuffle::QuadBroadcast | Shuffle::QuadSwap))
    )
}
