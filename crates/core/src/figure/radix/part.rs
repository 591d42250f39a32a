//! The parts of the Radix view that only it has, and that can be pointed at. Each carries what its tooltip says.

use super::options::{Options, Pick};
use crate::figure::digit::Digit;
use crate::figure::scene::Scene;
use crate::trace::{Reading, Region, StepIndex};
use crate::values::scalar::Number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// A key of the input, or a place in the output.
    Key { pick: Pick, region: Region, offset: u32, value: Option<Number>, instead_of: Option<Number> },
    /// The histogram's bar for a digit. `written` is `None` unless the kernel has finished counting.
    Count { digit: u32, written: Option<u64>, expected: u64 },
    /// The band of a digit. If a workgroup's offset is wrong, it stands for that one.
    Offset { digit: u32, workgroup: Option<u32>, written: Option<u64>, expected: u64 },
    /// The keys after a round by `digit`, or the input. A click goes to `step`.
    Snapshot { digit: Option<Digit>, step: StepIndex },
}

impl Part {
    /// The lines of its tooltip.
    pub fn describe(self, scene: &Scene) -> Vec<String> {
        match self {
            Self::Key { region, offset, value, instead_of, .. } => {
                let info = scene.region_info(region);
                let name = info.layout.scalar_name(info.name, offset);
                let text = |number| Reading { number, defined: true }.text(scene.options.base);
                let mut lines = vec![match value {
                    Some(number) => format!("{name} = {}", text(number)),
                    None => format!("{name} is not written"),
                }];
                lines.extend(instead_of.map(|expected| match value {
                    Some(number) if number == expected => "The key is right, but not the rest of the element".into(),
                    _ => format!("A stable sort puts {} here", text(expected)),
                }));
                lines
            }
            Self::Count { digit, written, expected } => {
                vec![format!("digit {digit}: {}", compare("count", written, expected))]
            }
            Self::Offset { digit, workgroup, written, expected } => {
                let whose = workgroup.map(|workgroup| format!(" in workgroup {workgroup}")).unwrap_or_default();
                vec![format!("digit {digit}{whose}: {}", compare("offset", written, expected))]
            }
            Self::Snapshot { digit, .. } => {
                let when = digit.map_or("before the sort".into(), |digit| format!("after {}", digit.name()));
                vec![format!("the keys {when}")]
            }
        }
    }

    pub fn mouse_hint(self) -> String {
        match self {
            Self::Key { .. } => "Click to follow this key through the round".into(),
            Self::Count { .. } | Self::Offset { .. } => "Click to pick out the keys with this digit".into(),
            Self::Snapshot { step, .. } => format!("Click to go to step {step}"),
        }
    }

    /// Changes the options as a click on it does, and returns the step that the click goes to.
    pub fn click(self, options: &mut Options) -> Option<StepIndex> {
        match self {
            Self::Key { pick, .. } => toggle(&mut options.key, pick),
            Self::Count { digit, .. } | Self::Offset { digit, .. } => toggle(&mut options.bucket, digit),
            Self::Snapshot { step, .. } => return Some(step),
        }
        None
    }
}

fn compare(noun: &str, written: Option<u64>, expected: u64) -> String {
    match written {
        Some(written) if written == expected => format!("{noun} {written}"),
        Some(written) => format!("{noun} {written}, but it should be {expected}"),
        None => format!("{noun} {expected}, worked out from the keys"),
    }
}

fn toggle<T: Copy + PartialEq>(chosen: &mut Option<T>, item: T) {
    *chosen = if *chosen == Some(item) { None } else { Some(item) };
}
