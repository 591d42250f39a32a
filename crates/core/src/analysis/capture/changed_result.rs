//! Warns when probes change what a kernel computes.
//!
//! A capture runs each pass twice: with probes, to record the steps, and without them, to get the output. If the two
//! runs leave different values in a buffer, the steps may not explain the output, and the user must be told.

use crate::analysis::findings::{Description, FindingKey, Findings};
use crate::base::error::counted;
use crate::kernel::{Binding, BindingKind, Kernel, Location, VariableId};
use crate::scenario::{Dispatch, ResourceId};
use crate::texture::Encoding;
use crate::trace::{FindingKind, Reference, Severity};
use crate::values::layout::PlacedScalar;
use crate::values::scalar::Number;

/// How far two floats may differ and still match. Probes change how a compiler fuses and orders float operations.
const TOLERANCE: f64 = 1e-4;

/// The same, where a device's matrix units may round each partial sum to 16 bits.
const HALF_SUM_TOLERANCE: f64 = 2e-2;
/// The same, where a device decodes sRGB, which it may approximate.
const SRGB_TOLERANCE: f64 = 1.0 / 255.0;
/// Two values of a texture's format are neighbours if they are nearer than this many of its steps.
const NEIGHBOUR_SPACINGS: f64 = 1.5;

const CAUSES: &str = "There are three possible causes. The result may depend on a race, on the order of atomics or on \
    memory that nobody wrote, and probes change those. The driver may have compiled one of the two modules wrongly. Or \
    Lanescope may have changed what the kernel computes, and then the steps are wrong.";

const FIX: &str = "Look for races and undefined values with `lanescope check`. If only the order of atomics differs, \
    nothing is wrong. Otherwise try another driver: where every driver shows the same change, the fault is Lanescope's, \
    so please report it.";

/// One buffer, after each of the two runs of a pass.
pub struct Outputs<'a> {
    pub buffer: ResourceId,
    /// Its bytes after the run without probes.
    pub unprobed: &'a [u8],
    /// Its bytes after the run with probes.
    pub probed: &'a [u8],
    /// Which module the run without probes used.
    pub reference: Reference,
    /// A variable that the run with probes indexed past its end.
    pub overrun: Option<VariableId>,
}

/// Adds a finding if the two runs of a pass left different values in a buffer.
pub fn compare_builds(dispatch: &Dispatch, outputs: &Outputs, findings: &mut Findings) {
    if outputs.unprobed == outputs.probed {
        return;
    }
    let Some(change) = find_change(dispatch, outputs) else {
        return;
    };

    let key = FindingKey {
        kind: FindingKind::CaptureChangedResult,
        kernel: dispatch.pass().kernel,
        subject: Some(outputs.buffer.index()),
        locations: [Location::default(); 2],
        is_benign: false,
    };
    if !findings.count_repeat(&key, dispatch.pass_id) {
        findings.add(key, describe(dispatch, outputs, &change));
        findings.add_pass(&key, dispatch.pass_id);
    }
}

/// The first scalar that differs between the two runs, and how many do.
struct Change {
    /// The offset in bytes.
    offset: u32,
    unprobed: Number,
    probed: Number,
    count: usize,
}

/// Compares scalar by scalar, so that padding and the last bits of floats are ignored. So is one step of a texture's
/// format, since a device may round a store either way.
fn find_change(dispatch: &Dispatch, outputs: &Outputs) -> Option<Change> {
    let resource = &dispatch.scenario.resources[outputs.buffer];
    let layout = &resource.layout;
    let tolerance = tolerance(dispatch.kernel());

    let mut change = None;
    layout.for_each_scalar(layout.runtime_array_len(outputs.unprobed.len()), &mut |PlacedScalar { offset, scalar }| {
        let unprobed = scalar.read(outputs.unprobed, offset as usize);
        let probed = scalar.read(outputs.probed, offset as usize);
        let magnitude = unprobed.to_f64().abs().max(probed.to_f64().abs());
        let spacing =
            resource.texture().map_or(0.0, |texture| texture.format.spacing(texture.channel_at(offset), magnitude));
        let are_neighbours =
            spacing > 0.0 && (unprobed.to_f64() - probed.to_f64()).abs() < NEIGHBOUR_SPACINGS * spacing;
        if !unprobed.matches(probed, tolerance) && !are_neighbours {
            change.get_or_insert(Change { offset, unprobed, probed, count: 0 }).count += 1;
        }
    });
    change
}

fn tolerance(kernel: &Kernel) -> f64 {
    let is_srgb = |binding: &Binding| match binding.kind {
        BindingKind::Texture(texture) => texture.view.texture.format.encoding == Encoding::Srgb,
        _ => false,
    };
    if kernel.requirements.matrix_products.iter().any(|product| product.result.scalar.bits == 16) {
        HALF_SUM_TOLERANCE
    } else if kernel.bindings.iter().any(is_srgb) {
        SRGB_TOLERANCE
    } else {
        TOLERANCE
    }
}

fn describe(dispatch: &Dispatch, outputs: &Outputs, change: &Change) -> Description {
    let buffer = &dispatch.scenario.resources[outputs.buffer];
    let element = buffer.layout.scalar_name(&buffer.name, change.offset);
    let headline = format!("`{element}` is {} without probes, and {} with them", change.unprobed, change.probed);

    let values = counted(change.count, "value");
    let entry = &dispatch.kernel().debug_info.entry;
    Description {
        severity: Severity::Warning,
        subject: String::new(),
        message: Some(format!("probes changed {values} that `{entry}` wrote in pass {}: {headline}", dispatch.pass_id)),
        headline,
        why: explain(dispatch, outputs),
        fix: FIX.into(),
        witnesses: Vec::new(),
    }
}

/// Lists the possible causes, and says which run the user is seeing what from.
fn explain(dispatch: &Dispatch, outputs: &Outputs) -> String {
    let reference = match outputs.reference {
        Reference::Untouched => "the untouched kernel",
        Reference::Rewritten => "the rewritten kernel without probes",
    };
    let mut why = format!("{CAUSES} The steps come from the run with probes, and the output from {reference}.");

    if let Some(variable) = outputs.overrun
        && outputs.reference == Reference::Untouched
    {
        let name = &dispatch.kernel().debug_info.variables[variable].name;
        why += &format!(" The kernel also overruns `{name}`, and the two runs need not treat that alike.");
    }
    why
}
