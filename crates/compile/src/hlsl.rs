//! What HLSL promises, and `slangc` leaves out of its SPIR-V.

use lanescope_core::kernel::{Kernel, Original, Quads, Shuffle, SiteKind, WaveOp};

/// Since Shader Model 6.6, the shape of the workgroup decides which threads make a quad.
pub fn arrange_quads(kernel: &mut Kernel) {
    use Shuffle::{QuadBroadcast, QuadSwap};
    let uses_quads = kernel.debug_info.sites.iter().any(|site| {
        matches!(
            site.kind,
            SiteKind::Wave(WaveOp::QuadAll | WaveOp::QuadAny | WaveOp::Shuffle(QuadBroadcast | QuadSwap))
        )
    });
    if !uses_quads || kernel.requirements.quads.is_some() {
        return;
    }
    let [width, height, depth] = kernel.debug_info.workgroup_size;
    if width % 4 == 0 && height == 1 && depth == 1 {
        kernel.requirements.quads = Some(Quads::Linear);
    } else if width % 2 == 0 && height % 2 == 0 {
        kernel.requirements.quads = Some(Quads::Square);
        kernel.original =
            Original::Unusable("slangc's module does not ask for the 2×2 quads that HLSL promises".into());
    }
}
