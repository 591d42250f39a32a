//! A value of the Dataflow view that can be pointed at.

use crate::analysis::{Input, SpotScalar};
use crate::figure::scene::Scene;
use crate::scenario::PassId;
use crate::trace::{Reading, Region};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub(in crate::figure) pass: PassId,
    pub(in crate::figure) region: Region,
    pub(in crate::figure) offset: u32,
    pub(super) reading: Option<Reading>,
    /// The last write that went into it, or for an input the first read of it.
    pub(in crate::figure) access: Option<SpotScalar>,
    pub(super) write_count: u32,
    pub(super) is_input: bool,
}

impl Part {
    /// The value that a click goes to.
    pub fn target(&self) -> Option<Input> {
        let SpotScalar { spot, scalar } = self.access?;
        Some(Input::Value { spot, scalar: Some(scalar), steers: false })
    }

    /// The lines of its tooltip.
    pub fn describe(&self, scene: &Scene) -> Vec<String> {
        let info = scene.trace.region_info(self.pass, self.region);
        let value = match self.reading {
            Some(reading) if reading.defined => reading.text(scene.options.base),
            Some(_) => "undefined".into(),
            None => "not written".into(),
        };
        let mut lines = vec![format!("{} = {value}", info.layout.scalar_name(info.name, self.offset))];

        let Some(SpotScalar { spot, .. }) = self.access else {
            let verb = if self.is_input { "read" } else { "wrote" };
            lines.push(format!("No recorded workgroup {verb} it."));
            return lines;
        };
        let step = scene.trace.step(spot.step);
        let thread = step.wave.thread(spot.lane).unwrap_or(0);
        let who = format!("thread {thread} of workgroup {}", step.wave.workgroup);
        lines.push(match self.write_count {
            0 => format!("An input, which {who} reads at step {}.", step.index),
            1 => format!("Written by {who} at step {}.", step.index),
            count => format!("Made by {count} writes, the last by {who} at step {}.", step.index),
        });
        lines.push(format!("{}: {}", step.site.at.line, step.file().line(step.site.at.line).trim()));
        lines
    }
}
