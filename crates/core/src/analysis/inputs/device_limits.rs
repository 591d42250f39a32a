//! Warns of a workgroup that is larger than the platforms of its language promise to run.

use super::declarations::Declarations;
use crate::analysis::findings::Description;
use crate::kernel::{Kernel, SharedSize, Space, Standard};
use crate::trace::Severity;

const KIB: u64 = 1024;
const AXES: [char; 3] = ['x', 'y', 'z'];
/// WebGPU rounds the size of each variable up to a multiple of this.
const WEBGPU_GRANULE: u64 = 16;

/// What a workgroup can count on.
struct Platform {
    threads: u32,
    threads_along: [u32; 3],
    shared_bytes: u64,
    /// The bytes that each shared variable of a kernel counts for.
    shared_sizes: fn(&Kernel) -> Vec<SharedSize>,
    /// Whose limits these are. It completes the words "past the limit of 16384".
    authority: &'static str,
    why: &'static str,
    /// What to do if the kernel is meant for larger devices. It completes the words "Otherwise".
    alternative: &'static str,
}

const WEBGPU: Platform = Platform {
    threads: 256,
    threads_along: [256, 256, 64],
    shared_bytes: 16 * KIB,
    shared_sizes: webgpu_sizes,
    authority: "that WebGPU has by default",
    why: "A WebGPU device has the default limits unless the program asks for more, and refuses to create a pipeline \
        that passes them.",
    alternative: "ask for the higher limit in `requiredLimits`, and allow this finding",
};

const NATIVE: Platform = Platform {
    threads: 1024,
    threads_along: [1024, 1024, 64],
    shared_bytes: 32 * KIB,
    shared_sizes: packed_sizes,
    authority: "that portable kernels keep to",
    why: "Direct3D allows no more, and neither do many Vulkan and Metal devices. On those, the shader does not compile \
        or the pipeline cannot be created.",
    alternative: "have the program check the device's limit, and allow this finding",
};

pub(super) fn check(kernel: &Kernel) -> Vec<Description> {
    let platform = if kernel.debug_info.rules.standard == Standard::Wgsl { &WEBGPU } else { &NATIVE };
    check_threads(kernel, platform).into_iter().chain(check_shared_memory(kernel, platform)).collect()
}

fn check_threads(kernel: &Kernel, platform: &Platform) -> Option<Description> {
    let size = kernel.debug_info.workgroup_size;
    let threads = kernel.debug_info.threads();
    let excess = if threads > platform.threads {
        format!("{threads} threads, past the limit of {}", platform.threads)
    } else {
        let axis = (0..AXES.len()).find(|&axis| size[axis] > platform.threads_along[axis])?;
        format!("{} threads along {}, past the limit of {}", size[axis], AXES[axis], platform.threads_along[axis])
    };

    let [x, y, z] = size;
    let [max_x, max_y, max_z] = platform.threads_along;
    Some(Description {
        severity: Severity::Warning,
        subject: "threads".into(),
        headline: format!("a workgroup of `{}` has {excess} {}", kernel.debug_info.entry, platform.authority),
        message: None,
        why: platform.why.into(),
        fix: format!(
            "Use at most {} threads, within {max_x}×{max_y}×{max_z}, and more workgroups. Otherwise {}.",
            platform.threads, platform.alternative
        ),
        witnesses: Declarations::of(kernel).of_workgroup_size(&format!("the workgroup is {x}×{y}×{z}")),
    })
}

fn check_shared_memory(kernel: &Kernel, platform: &Platform) -> Option<Description> {
    let mut variables = (platform.shared_sizes)(kernel);
    let total: u64 = variables.iter().map(|variable| variable.bytes).sum();
    if total <= platform.shared_bytes {
        return None;
    }

    // The last witness is the place of the finding, so the largest variable comes last.
    variables.sort_by_key(|variable| variable.bytes);
    let declarations = Declarations::of(kernel);
    let mut witnesses = Vec::new();
    for SharedSize { name, bytes } in variables {
        witnesses.extend(declarations.of_global(&name, &[], &format!("`{name}` takes {bytes} bytes")));
    }
    Some(Description {
        severity: Severity::Warning,
        subject: "shared memory".into(),
        headline: format!(
            "`{}` uses {total} bytes of shared memory, past the limit of {} {}",
            kernel.debug_info.entry, platform.shared_bytes, platform.authority
        ),
        message: None,
        why: platform.why.into(),
        fix: format!("Work on smaller tiles, or use one array for several phases. Otherwise {}.", platform.alternative),
        witnesses,
    })
}

fn webgpu_sizes(kernel: &Kernel) -> Vec<SharedSize> {
    let mut sizes = kernel.requirements.wgsl_shared_sizes.clone();
    for size in &mut sizes {
        size.bytes = size.bytes.next_multiple_of(WEBGPU_GRANULE);
    }
    sizes
}

/// Direct3D packs shared memory tightly, as the reader does. Other platforms may need more, but none needs less.
fn packed_sizes(kernel: &Kernel) -> Vec<SharedSize> {
    let mut sizes = Vec::new();
    for (id, variable) in kernel.debug_info.variables() {
        // Blocks with an explicit layout lie over each other, so only the one that owns their memory counts.
        if variable.space == Space::Shared && variable.owner(id) == id {
            sizes.push(SharedSize { name: variable.name.clone(), bytes: variable.layout.size() });
        }
    }
    sizes
}
