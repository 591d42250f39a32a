//! Says what a recording lacks.

use lanescope_core::base::error::counted;
use lanescope_core::base::limits::MIB;
use lanescope_layer::journal::Limit;
use lanescope_layer::settings::Settings;

use crate::journal::{Journal, LeftOut};
use crate::numbers::name_dispatches;
use crate::summary::ListedDispatch;

/// The variables that tell the Vulkan loader which drivers to use.
const DRIVER_VARIABLES: [&str; 2] = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"];

/// One remark for the dispatches that share a kernel and a reason.
pub fn on_left_out(left_out: &[LeftOut]) -> Vec<String> {
    struct Group<'a> {
        kernel: String,
        reason: &'a str,
        numbers: Vec<u64>,
    }

    let mut sorted: Vec<&LeftOut> = left_out.iter().collect();
    sorted.sort_by_key(|left_out| left_out.heading.number);
    let mut groups: Vec<Group> = Vec::new();
    for LeftOut { heading, reason } in sorted {
        let kernel = ListedDispatch::from(heading).kernel;
        match groups.iter_mut().find(|group| group.kernel == kernel && group.reason == reason) {
            Some(group) => group.numbers.push(heading.number),
            None => groups.push(Group { kernel, reason, numbers: vec![heading.number] }),
        }
    }
    let describe =
        |Group { kernel, reason, numbers }| format!("left out {} of `{kernel}`: {reason}", name_dispatches(&numbers));
    groups.into_iter().map(describe).collect()
}

pub fn on_end(journal: &Journal, settings: &Settings) -> Option<String> {
    let end = journal.end.as_ref()?;
    let cause = match end.limit {
        Limit::Bytes => format!("its limit of {} MiB; --max-recording-mib raises it", settings.max_bytes / MIB),
        Limit::Dispatches => format!("the limit of {} in a scenario", counted(settings.max_dispatches, "pass")),
    };
    Some(format!("recording stopped at dispatch {}, since it reached {cause}", end.number))
}

/// Why no dispatch was chosen.
pub fn on_empty(journal: &Journal, settings: &Settings, seen: u64) -> String {
    if journal.devices.is_empty() {
        let mut remark = String::from(
            "the layer saw no Vulkan device being created. The program may have found none, may use another interface \
             (for wgpu, try WGPU_BACKEND=vulkan), or may have lost its environment, as under sudo or in a sandbox",
        );
        if let Some(variable) = DRIVER_VARIABLES.into_iter().find(|variable| std::env::var_os(variable).is_some()) {
            remark += &format!(". Some libraries, such as ncnn, go round all layers while {variable} is set");
        }
        return remark;
    }
    if seen == 0 {
        return "the program used Vulkan, but submitted no compute dispatch".into();
    }
    let dispatches = counted(seen, "dispatch");
    if settings.selection.starts_paused {
        return format!("the program submitted {dispatches}, but none that was chosen while recording was on");
    }
    format!(
        "the program submitted {dispatches}, but none that was chosen; --list shows their numbers, kernels and labels"
    )
}
