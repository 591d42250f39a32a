//! Warns of a workgroup that is larger than the platforms of its language promise to run.

use super::declarations::Declarations;
use crate::analysis::findings::Description;
use crate::kernel::{Kernel, Space, Standard, Variable};
use crate::trace::Severity;
use crate::values::layout::Layout;

const KIB: u64 = 1024;
const AXES: [char; 3] = ['x', 'y', 'z'];
/// WebGPU rounds the size of each variable up to a multiple of this.
const WEBGPU_GRANULE: u64 = 16;

/// What a workgroup can count on.
struct Platform {
    threads: u32,
    threads_along: [u32; 3],
    shared_bytes: u64,
    /// The bytes that a variable counts for.
    size_of: fn(&Variable) -> u64,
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
    size_of: |variable| wgsl_size(&variable.layout).next_multiple_of(WEBGPU_GRANULE),
    authority: "that WebGPU has by default",
    why: "A WebGPU device has the default limits unless the program asks for more, and refuses to create a pipeline \
        that passes them.",
    alternative: "ask for the higher limit in `requiredLimits`, and allow this finding",
};

/// Direct3D packs shared memory tightly, as the reader does. Other platforms may need more, but none needs less.
const NATIVE: Platform = Platform {
    threads: 1024,
    threads_along: [1024, 1024, 64],
    shared_bytes: 32 * KIB,
    size_of: |variable| variable.layout.size(),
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
    // Blocks with an explicit layout lie over each other, so only the one that owns their memory counts.
    let mut variables: Vec<_> = kernel.debug_info.variables().collect();
    variables.retain(|&(id, variable)| variable.space == Space::Shared && variable.owner(id) == id);
    let total: u64 = variables.iter().map(|(_, variable)| (platform.size_of)(variable)).sum();
    if total <= platform.shared_bytes {
        return None;
    }

    // The last witness is the place of the finding, so the largest variable comes last.
    variables.sort_by_key(|(_, variable)| (platform.size_of)(variable));
    let declarations = Declarations::of(kernel);
    let mut witnesses = Vec::new();
    for (id, variable) in variables {
        let label = format!("`{}` takes {} bytes", variable.name, (platform.size_of)(variable));
        witnesses.extend(declarations.of_variable(id, &label));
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

/// WGSL's `SizeOf`. The reader packs shared memory tightly, so the offsets and strides of `layout` do not tell it.
fn wgsl_size(layout: &Layout) -> u64 {
    match layout {
        Layout::Scalar(scalar) => scalar.bytes().into(),
        Layout::List(list) => {
            let element = wgsl_size(&list.element).next_multiple_of(list.element.natural_alignment());
            element * u64::from(list.len.unwrap_or(0))
        }
        Layout::Struct { fields, .. } => {
            let mut end: u64 = 0;
            for field in fields {
                end = end.next_multiple_of(field.layout.natural_alignment()) + wgsl_size(&field.layout);
            }
            end.next_multiple_of(layout.natural_alignment())
        }
    }
}
