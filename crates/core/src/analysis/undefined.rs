//! Undefined values that come to matter.

use super::checks::{At, Checks, GroupChecks};
use super::findings::{Draft, witness};
use crate::kernel::{Location, VariableId};
use crate::trace::{FindingKind, Moment, Severity};

/// Where an undefined value arose.
#[derive(Clone, Copy)]
pub struct Undefined {
    pub cause: Cause,
    pub place: Location,
    /// Its lanes are those that got such a value.
    pub at: At,
}

#[derive(Clone, Copy)]
pub enum Cause {
    /// A shuffle from a lane that is off or missing.
    Lane(crate::kernel::Shuffle),
    /// `None` where the compiler saw that nothing was written, and dropped the variable.
    Unwritten(Option<VariableId>),
    /// Of a type of so many bits.
    Shift(u8),
}

/// How a value comes to matter.
#[derive(Clone, Copy)]
pub enum Use {
    Stored(VariableId),
    Address(VariableId),
    Branch,
}

impl Checks<'_> {
    /// The lanes of `at` use a value that was undefined from `origin` on. For a shuffle, `wanted` is the lane that it
    /// asked for, if the wave has one so numbered. `labels` name the variables that have no name of their own.
    pub fn undefined(
        &mut self,
        group: &GroupChecks,
        (at, place): (At, Location),
        how: Use,
        (origin, wanted): (Undefined, Option<u32>),
        labels: &[String],
    ) {
        let kind = match origin.cause {
            Cause::Lane(_) => FindingKind::UndefinedLaneRead,
            Cause::Unwritten(_) => FindingKind::UninitializedRead,
            Cause::Shift(_) => FindingKind::OversizedShift,
        };
        let key = self.key(kind, 0, [origin.place, place]);
        if self.findings.repeat(&key) {
            return;
        }
        let name = |id: VariableId| match [&self.debug_info.variables[id].name, &labels[id.index()]]
            .into_iter()
            .find(|name| !name.is_empty())
        {
            Some(name) => format!("`{name}`"),
            None => "a variable".into(),
        };
        let (arose, here): (Moment, Moment) = (self.moment(group, origin.at), self.moment(group, at));
        let (value, first, why, mend) = match origin.cause {
            Cause::Lane(shuffle) => {
                let source = wanted.map_or("a lane outside the wave".into(), |lane| format!("inactive lane {lane}"));
                let operation = crate::kernel::WaveOp::Shuffle(shuffle).name();
                (
                    format!("a value that {operation} read from {source}"),
                    self.witness(origin.place, arose, "find", "no active lane to read from"),
                    "A lane that is off or missing has no value to give: each device returns something else.",
                    "Use the result only where its source is active, or keep idle lanes active with a neutral value.",
                )
            }
            Cause::Unwritten(variable) => {
                let variable = variable.map_or("a variable".into(), name);
                (
                    format!("an unwritten value from {variable}"),
                    self.witness(origin.place, arose, "read", &format!("{variable} before any write")),
                    "Shared memory and local variables start with whatever was left there.",
                    "Write it first, on every path; for shared memory, put a barrier after the write.",
                )
            }
            Cause::Shift(bits) => (
                format!("the result of a shift by {bits} or more"),
                self.witness(origin.place, arose, "shift", &format!("a {bits}-bit value by {bits} or more")),
                "Such a shift is undefined: some devices give zero, and others take the amount modulo the width.",
                "Use a wider type or the four words of a ballot, or treat that amount apart.",
            ),
        };
        let (effect, label) = match how {
            Use::Stored(buffer) => {
                (format!("is stored to {}", name(buffer)), format!("it is stored to {} by", name(buffer)))
            }
            Use::Address(array) => {
                (format!("forms an index into {}", name(array)), format!("it indexes {} in", name(array)))
            }
            Use::Branch => ("decides a branch".into(), "it decides the branch of".into()),
        };
        let witnesses =
            vec![first, witness(self.debug_info, place, format!("{label} {}", self.who(&here)), Some(here))];
        let headline = format!("{value} {effect}");
        let message = Some(format!("{headline} on line {}", place.line));
        self.findings.add(
            key,
            Draft {
                severity: Severity::Error,
                subject: String::new(),
                headline,
                message,
                why: why.into(),
                mend: mend.into(),
                witnesses,
            },
        );
    }
}
