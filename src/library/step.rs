//! The public type for a step.

use std::fmt;

use lanescope_core::kernel::Role;
use lanescope_core::values::lanes::Lane;
use lanescope_core::{report, trace};

use super::value::Value;

/// One place in a kernel, run by one wave.
#[derive(Clone, Copy)]
pub struct Step<'t> {
    pub(super) inner: trace::Step<'t>,
}

impl<'t> Step<'t> {
    /// The pass, from 0.
    #[must_use]
    pub fn pass(&self) -> u32 {
        self.inner.wave.pass.0
    }

    /// The workgroup, counted along x, then y, then z.
    #[must_use]
    pub fn workgroup(&self) -> u32 {
        self.inner.wave.workgroup
    }

    /// The wave's number in its workgroup.
    #[must_use]
    pub fn wave(&self) -> u32 {
        self.inner.wave.number
    }

    /// The source file.
    #[must_use]
    pub fn file(&self) -> &'t str {
        &self.inner.file().name
    }

    /// The line in that file, from 1.
    #[must_use]
    pub fn line(&self) -> u32 {
        self.inner.site.at.line
    }

    /// The kind of step: `assign`, `wave`, `load`, `store`, `atomic`, `barrier`, `branch`, `call` or `return`. Later
    /// versions may add kinds.
    #[must_use]
    pub fn kind(&self) -> &'t str {
        self.inner.site.kind.name()
    }

    /// The name of the variable, operation or function.
    #[must_use]
    pub fn name(&self) -> String {
        self.inner.name()
    }

    /// The index in the workgroup of the thread that a lane holds. `None` if the lane holds none.
    #[must_use]
    pub fn thread(&self, lane: u32) -> Option<u32> {
        self.inner.wave.thread(Lane(lane))
    }

    /// What a lane assigns, loads or stores, such as `pairs[3].key`. `None` if the lane takes no part, or the step
    /// touches no variable.
    #[must_use]
    pub fn place(&self, lane: u32) -> Option<String> {
        self.inner.place(Lane(lane))
    }

    /// The scalars of a lane's result, or of what it loaded or stored. `None` if the lane takes no part.
    ///
    /// It is empty for a step that has no value, such as a barrier, and for a value of more than 256 words.
    #[must_use]
    pub fn values(&self, lane: u32) -> Option<Vec<Value>> {
        let lane = Lane(lane);
        if !self.inner.active.has(lane) {
            return None;
        }
        let readings = self.inner.values(Role::Value, lane);
        Some(readings.into_iter().map(Value::of_reading).collect())
    }
}

impl fmt::Debug for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "step {} at {}:{}: {}", self.inner.index, self.file(), self.line(), report::label(&self.inner))
    }
}
