//! Puts a race into words.

use super::footprint::enclosing_vector;
use super::shadow::{Direction, Suspect, SuspectAccess};
use super::stamp::Stamp;
use super::tables::MemoryClass;
use crate::analysis::findings::{Description, witness};
use crate::analysis::observer::{Context, PassInfo, WaveStep};
use crate::analysis::spans::{Mention, access_span};
use crate::kernel::{DebugInfo, Scope, SiteKind, VariableId};
use crate::trace::{Moment, Severity, Witness};
use crate::values::lanes::LaneMask;

/// Why two accesses race.
#[derive(Clone, Copy)]
pub enum RaceCause {
    /// Neither happens before the other.
    Unordered,
    /// Both are atomic, but the scope of one leaves the other thread out.
    NarrowAtomics,
    /// Both are atomic, but they cover different bytes.
    UnequalAtomics,
    /// Under the Vulkan memory model, one of them is private, and so nothing can order it.
    Private,
    /// Under the Vulkan memory model, they are in order, but the write was not made available.
    NotAvailable,
    /// Under the Vulkan memory model, they are in order, but the write was not made visible to the read.
    NotVisible,
    /// Neither happens before the other, but the threads store one value.
    SameValue,
    /// Neither happens before the other, but they are how a coherent flag is set and read.
    PlainFlag,
}

impl RaceCause {
    pub fn is_benign(self) -> bool {
        matches!(self, Self::SameValue | Self::PlainFlag)
    }
}

/// The words for the two accesses of a suspect.
pub struct PairText {
    /// The name of the memory.
    pub subject: String,
    /// The scalar that they meet on, in backquotes.
    pub element: String,
    /// What the later access calls that scalar, if it has another name for it.
    alias: Option<String>,
    /// Who does what, and on which line.
    pub sentence: String,
    pub witnesses: Vec<Witness>,
}

pub fn describe_pair(context: &Context, suspect: &Suspect) -> PairText {
    let debug_info = context.pass.debug_info;
    let earlier = AccessText::new(context, suspect, suspect.earlier);
    let now = AccessText::new(context, suspect, suspect.now);

    // Two declarations of one binding have two names for the same bytes.
    let alias = (earlier.element != now.element).then(|| format!("it as {}", now.element));
    let first = earlier.witness(debug_info);
    let second = now.witness(debug_info);
    let later_sentence = now.sentence(alias.as_deref().unwrap_or("it"));
    PairText {
        subject: debug_info.variables[context.pass.regions[suspect.address.region].variable].name.clone(),
        element: earlier.element,
        alias,
        sentence: format!("{} on line {}, and {later_sentence} on line {}", first.label, first.line, second.line),
        witnesses: vec![first, second],
    }
}

/// Describes a suspect that has turned out to be a race. `class` is that of the later access.
pub fn describe_race(context: &Context, suspect: &Suspect, cause: RaceCause, class: MemoryClass) -> Description {
    let PairText { subject, element, alias, sentence, witnesses } = describe_pair(context, suspect);
    let Suspect { earlier, now, .. } = suspect;
    let racer = match earlier.stamp.common_scope(now.stamp) {
        Scope::Thread | Scope::Wave => "lane",
        Scope::Workgroup => "wave",
        Scope::Device => "workgroup",
    };
    let headline = if let RaceCause::SameValue = cause {
        format!("several {racer}s write the same value to {element}")
    } else if alias.is_none() && earlier.direction == now.direction {
        format!("two {racer}s write {element}, in no set order")
    } else {
        let it = alias.as_deref().unwrap_or("it");
        let [first, second] = [earlier.direction, now.direction].map(verb);
        format!("one {racer} {first} {element} and another {second} {it}, in no set order")
    };

    let advice = advise(context.pass, suspect, cause, class);
    Description {
        severity: if cause.is_benign() { Severity::Warning } else { Severity::Error },
        subject,
        headline,
        message: Some(format!("{sentence}, with no order between them")),
        why: advice.why.into(),
        fix: advice.fix.into(),
        witnesses,
    }
}

fn verb(direction: Direction) -> &'static str {
    if direction == Direction::Write { "writes" } else { "reads" }
}

/// The words for one of the two accesses, as in "lane 3 of wave 0 | writes | `tile[3]` | atomically".
struct AccessText {
    lanes: String,
    verb: &'static str,
    element: String,
    adverb: &'static str,
    variable: VariableId,
    mention: Mention,
    stamp: Stamp,
    moment: Moment,
}

impl AccessText {
    fn new(context: &Context, suspect: &Suspect, access: SuspectAccess) -> Self {
        let debug_info = context.pass.debug_info;
        let stamp = access.stamp;
        let kind = &debug_info.sites[stamp.site()].kind;
        let variable_id = kind.access().expect("only an access leaves a stamp").variable;
        let variable = &debug_info.variables[variable_id];

        let step = WaveStep { wave: stamp.wave(), nth: stamp.steps - 1, active: LaneMask::only(stamp.lane()) };
        let moment = Moment { workgroup: stamp.workgroup(), ..context.moment(step) };
        let between_workgroups = suspect.earlier.stamp.workgroup() != suspect.now.stamp.workgroup();
        let lanes =
            if between_workgroups { context.name_lanes_and_workgroup(&moment) } else { context.name_lanes(&moment) };

        Self {
            lanes,
            verb: verb(access.direction),
            element: format!("`{}`", variable.layout.scalar_name(&variable.name, suspect.address.offset)),
            adverb: if matches!(kind, SiteKind::Atomic(..)) { " atomically" } else { "" },
            variable: variable_id,
            mention: if access.direction == Direction::Write { Mention::Write } else { Mention::Read },
            stamp,
            moment,
        }
    }

    /// Says who does what, with `object` for the memory.
    fn sentence(&self, object: &str) -> String {
        format!("{} {} {object}{}", self.lanes, self.verb, self.adverb)
    }

    fn witness(&self, debug_info: &DebugInfo) -> Witness {
        let location = debug_info.sites[self.stamp.site()].at;
        let span = access_span(debug_info, location, self.variable, self.mention);
        Witness { span, ..witness(debug_info, location, self.sentence(&self.element), Some(self.moment)) }
    }
}

/// Why a race is a fault, and how to fix it.
struct Advice {
    why: &'static str,
    fix: &'static str,
}

fn advise(pass: &PassInfo, suspect: &Suspect, cause: RaceCause, class: MemoryClass) -> Advice {
    let debug_info = pass.debug_info;
    let earlier = suspect.earlier.stamp;
    let now = suspect.now.stamp;
    match cause {
        RaceCause::Unordered if writes_whole_vector(debug_info, earlier) || writes_whole_vector(debug_info, now) => {
            Advice {
                why: "In WGSL a write to one component may read and write the whole vector.",
                fix: "Give each thread a scalar of its own, or put a barrier between the accesses.",
            }
        }
        RaceCause::Unordered if is_one_indexed_store(debug_info, suspect) => Advice {
            fix: "Check the index: two threads computed the same one. If they should, write atomically.",
            ..advise_on_order(earlier.common_scope(now), class)
        },
        RaceCause::Unordered => advise_on_order(earlier.common_scope(now), class),
        RaceCause::SameValue => Advice {
            why: "In this run the order makes no difference. With other inputs the values might differ.",
            fix: "Let only one thread write.",
        },
        RaceCause::PlainFlag => Advice {
            why: "Devices treat an aligned word of coherent memory as atomic, but the memory model does not promise it.",
            fix: "Set and read the flag with atomics.",
        },
        RaceCause::NarrowAtomics => Advice {
            why: "An access is atomic only among the threads in its scope, and the other thread is outside it.",
            fix: "Give both atomics a scope that holds both threads.",
        },
        RaceCause::UnequalAtomics => Advice {
            why: "Atomics of different sizes are not atomic with respect to each other.",
            fix: "Use one size for both, or put a barrier between them.",
        },
        RaceCause::Private => Advice {
            why: "Under the Vulkan memory model, nothing orders an access that lacks the NonPrivate operand.",
            fix: "Declare the memory coherent or nonprivate, or compile without the Vulkan memory model.",
        },
        RaceCause::NotAvailable => Advice {
            why: "Under the Vulkan memory model, a write must be made available in a scope that holds both threads.",
            fix: "Declare the memory coherent in that scope, or add MakeAvailable to the release.",
        },
        RaceCause::NotVisible => Advice {
            why: "Under the Vulkan memory model, a write must be made visible in a scope that holds both threads.",
            fix: "Declare the memory coherent in that scope, or add MakeVisible to the acquire.",
        },
    }
}

/// Whether both accesses are the same plain store, to an element that an index picks.
fn is_one_indexed_store(debug_info: &DebugInfo, suspect: &Suspect) -> bool {
    let site = suspect.now.stamp.site();
    suspect.earlier.stamp.site() == site
        && matches!(&debug_info.sites[site].kind, SiteKind::Store(access) if !access.bounds.is_empty())
}

/// The advice for two accesses with no order, which depends on the narrowest scope that holds both threads.
fn advise_on_order(scope: Scope, class: MemoryClass) -> Advice {
    match (scope, class) {
        (Scope::Thread | Scope::Wave, _) => Advice {
            why: "A wave's lanes need not run in step, and compilers move accesses that no barrier orders.",
            fix: "Put a barrier between the accesses, pass the value by a shuffle, or let only one lane write.",
        },
        (Scope::Workgroup, MemoryClass::Shared) => Advice {
            why: "Waves run at their own pace, so either access may come first.",
            fix: "Put a workgroup barrier between the accesses, or make both atomic.",
        },
        (Scope::Workgroup, MemoryClass::Buffer) => Advice {
            why: "Waves run at their own pace, and a barrier for shared memory does not order buffers.",
            fix: "Put storageBarrier (in HLSL, DeviceMemoryBarrierWithGroupSync) between them, or make both atomic.",
        },
        (Scope::Workgroup, MemoryClass::Image) => Advice {
            why: "Waves run at their own pace. A typed buffer is an image, so a barrier for other memory does not \
                order it.",
            fix: "Put DeviceMemoryBarrierWithGroupSync, or memoryBarrierImage and a barrier, between the accesses.",
        },
        (Scope::Device, _) => Advice {
            why: "Workgroups run in any order, and no barrier holds between them.",
            fix: "Use two passes, make both accesses atomic, or hand the data over by release and acquire.",
        },
    }
}

/// Whether an access writes one component of a vector, in a language that lets it touch the others too.
pub fn writes_whole_vector(debug_info: &DebugInfo, stamp: Stamp) -> bool {
    let Some(access) = debug_info.sites[stamp.site()].kind.writes() else {
        return false;
    };
    debug_info.rules.whole_vector_writes && enclosing_vector(&debug_info.variables[access.variable], access).is_some()
}
