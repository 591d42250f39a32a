//! A scenario once it is loaded: the types that engines run and that traces keep.

mod description;
mod dispatch;
mod expectation;
mod guide;
mod lines;
mod made_up;
mod pass;
mod printout;
mod radix;
mod reference;
mod resource;
mod scenario;
mod tolerance;
mod transfer;
mod verdict;
pub mod wave_sizes;

pub use self::description::Description;
pub use self::dispatch::Dispatch;
pub use self::expectation::{Expectation, ExpectedScalars, ExpectedValues, PlacedNumber};
pub use self::guide::{ConstantChoices, Guide, Highlight, Note, Picture, PictureOptions, PictureView, Spelling, Term};
pub use self::lines::{FoundLines, LinePattern, LineQuery};
pub use self::made_up::{MadeUpAddress, MadeUpBuffer};
pub use self::pass::{BoundResource, HostWrite, Indirect, Pass, PassId, Provenance, unflatten};
pub use self::printout::{ExpectedLine, ExpectedPrintout, Placement};
pub use self::radix::{Radix, Shift};
pub use self::reference::ReferencePasses;
pub use self::resource::{RawFile, Resource, ResourceId, ResourceKind};
pub use self::scenario::Scenario;
pub use self::tolerance::{HiddenFloat, Tolerance};
pub use self::transfer::{BufferOffset, Transfer, TransferSource};
pub use self::verdict::{Mismatch, Outcome, Verdict, WrongValues};
