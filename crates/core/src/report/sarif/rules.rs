//! The rules of a SARIF log: one for each kind of finding, and a few for what is wrong with a run as a whole.

use serde_json::{Value, json};

use crate::base::named::Named;
use crate::trace::FindingKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SarifRule {
    Finding(FindingKind),
    WrongOutput,
    OutputsDiffer,
    UnusedAllowance,
}

impl SarifRule {
    pub fn id(self) -> &'static str {
        match self {
            Self::Finding(kind) => kind.name(),
            Self::WrongOutput => "wrong-output",
            Self::OutputsDiffer => "outputs-differ",
            Self::UnusedAllowance => "unused-allowance",
        }
    }

    /// What SARIF calls a reporting descriptor.
    pub fn descriptor(self) -> Value {
        let id = self.id();
        let summary = match self {
            Self::Finding(kind) => summary(kind),
            Self::WrongOutput => "The output is not what the scenario expects.",
            Self::OutputsDiffer => "The output depends on the wave size or the schedule.",
            Self::UnusedAllowance => "An allowance matches no finding, or has a mistake.",
        };
        let help = match self {
            Self::Finding(_) => format!(
                "Each result says how to fix it. To accept one, write `// lanescope: allow({id})` on or above its line."
            ),
            Self::WrongOutput | Self::OutputsDiffer => {
                "Open the scenario in Lanescope with the options that the result gives, and follow the value back."
                    .into()
            }
            Self::UnusedAllowance => "Remove it, or correct its kind or its line.".into(),
        };
        json!({
            "id": id,
            "shortDescription": { "text": summary },
            "fullDescription": { "text": summary },
            "help": { "text": help },
        })
    }
}

fn summary(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::StepLimit => "A loop does not end.",
        FindingKind::DivergentBarrier => "Only some threads of a workgroup reach a barrier.",
        FindingKind::DataRace => "Two waves access one location in no set order, and one of them writes it.",
        FindingKind::LockstepRace => "Two lanes of a wave access one location in no set order, and one writes it.",
        FindingKind::UndefinedLaneRead => "A value from an inactive or missing lane is used.",
        FindingKind::UninitializedRead => "A value from memory that nothing has written is used.",
        FindingKind::OversizedShift => "A value is shifted by the width of its type or more.",
        FindingKind::OutOfBounds => "An index is past the end of its array.",
        FindingKind::BadPartition => "The masks of a partitioned operation do not form a partition.",
        FindingKind::CaptureChangedResult => "The kernel gives another output with probes than without them.",
        FindingKind::NonFinite => "A NaN or an infinity is stored.",
        FindingKind::UndefinedArithmetic => "A result that the language leaves open is used.",
        FindingKind::UndefinedWaveOperation => "A wave operation gets an operand that the language does not allow.",
        FindingKind::IntegerOverflow => "A sum or product wraps, and leads to a wrong index or output.",
        FindingKind::UnorderedAtomics => "No barrier separates an atomic load or store from another thread's update.",
        FindingKind::MissingCoherent => "Data passes between workgroups through a buffer that is not coherent.",
        FindingKind::CrossWorkgroupWait => "A loop can end only when another workgroup writes.",
        FindingKind::DeviceLimit => "A workgroup has more threads or shared memory than its platforms promise.",
        FindingKind::DataInPadding => "A raw file has data where the shader's layout has padding.",
        FindingKind::UnwrittenOutput => "Elements that fail their expectation were never written.",
    }
}
