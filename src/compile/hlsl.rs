//! What HLSL promises, and `slangc` leaves out of its SPIR-V.

use crate::kernel::{Kernel, Original, Quads, Shuffle, SiteKind, WaveOp};

/// Since Shader Model 6.6, the shape of the workgroup decides which threads make a quad.
pub fn arrange_quads(kernel: &mut Kernel) {
    use Shuffle::{QuadBroadcast, QuadSwap};
    let uses_quads = kernel.outline.sites.iter().any(|site| {
        matches!(
            site.kind,
            SiteKind::Wave(WaveOp::QuadAll | WaveOp::QuadAny | WaveOp::Shuffle(QuadBroadcast | QuadSwap))
        )
    });
    if !uses_quads || kernel.demands.quads.is_some() {
        return;
    }
    let [width, height, depth] = kernel.outline.workgroup_size;
    if width % 4 == 0 && height == 1 && depth == 1 {
        kernel.demands.quads = Some(Quads::Linear);
    } else if width % 2 == 0 && height % 2 == 0 {
        kernel.demands.quads = Some(Quads::Square);
        kernel.original =
            Original::Unusable("slangc's module does not ask for the 2×2 quads that HLSL promises".into());
    }
}
