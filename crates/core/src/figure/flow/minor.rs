//! Tells which steps are *minor*: they say so little about how lanes differ or cooperate that Flow hides them by default.

use super::masks::MaskColumn;
use crate::figure::fold::ENTRY_FRAME;
use crate::kernel::{Access, FrameId, Location, Role, Site, SiteKind, WaveOp};
use crate::trace::Step;

/// The rules for minor steps, with what they need to know about the kernel's calls.
pub struct MinorSteps {
    /// For each frame, whether the call only computes within its own lane, and the current step is not in it.
    is_quiet: Vec<bool>,
    /// The lines that give a cooperative matrix its value. Its tile shows the rows that they load.
    tile_lines: Vec<Location>,
}

impl MinorSteps {
    pub fn new(current: &Step) -> Self {
        let debug_info = current.debug_info;
        let communicating_sites = debug_info.sites.iter().filter(|site| communicates(&site.kind));

        let mut is_quiet = vec![true; debug_info.frames.len()];
        for site in communicating_sites.chain([current.site]) {
            for frame in debug_info.stack(site.frame) {
                is_quiet[frame.index()] = false;
            }
        }
        let tile_lines = debug_info.sites.iter().filter(|site| gives_tile(site)).map(|site| site.at).collect();
        Self { is_quiet, tile_lines }
    }

    fn is_quiet(&self, frame: FrameId) -> bool {
        self.is_quiet[frame.index()]
    }

    /// Whether a step is minor. `next` is the first step after its row, unless the wave ends there.
    pub fn contains(&self, step: &Step, next: Option<&Step>) -> bool {
        if self.is_quiet(step.site.frame) {
            return true;
        }
        match &step.site.kind {
            SiteKind::Call(frame) => self.is_quiet(*frame),
            SiteKind::Assign(_) => is_setup(step) || (is_uniform_and_defined(step) && !is_about_lanes(step)),
            SiteKind::Load(_) if self.tile_lines.contains(&step.site.at) => true,
            SiteKind::Load(access) => is_uniform_and_defined(step) && reads_constant(step, access),
            SiteKind::Branch | SiteKind::Switch => {
                is_uniform_and_defined(step) || step.active.count() == 1 || next.is_some_and(|next| guards(step, next))
            }
            // Only an early return from the entry point matters, since the wave goes on without those lanes.
            SiteKind::Return => step.site.frame != ENTRY_FRAME || next.is_none(),
            SiteKind::Wave(_) | SiteKind::Store(_) | SiteKind::Atomic(..) | SiteKind::Barrier(_) => false,
        }
    }
}

/// Whether a site reaches beyond its own lane, to other lanes or to memory.
fn communicates(kind: &SiteKind) -> bool {
    matches!(
        kind,
        SiteKind::Wave(_) | SiteKind::Load(_) | SiteKind::Store(_) | SiteKind::Atomic(..) | SiteKind::Barrier(_)
    )
}

fn gives_tile(site: &Site) -> bool {
    site.column(Role::Value).is_some_and(|column| column.layout.as_tile().is_some())
}

/// Whether several lanes take part in a step, and all have the same value.
pub fn is_uniform(step: &Step) -> bool {
    if step.active.count() <= 1 {
        return false;
    }
    let Some(column) = step.site.column(Role::Value) else { return true };
    (column.word..column.word + column.layout.words()).all(|word| {
        let lanes = step.row(word);
        lanes.iter().all(|bits| *bits == lanes[0])
    })
}

fn is_uniform_and_defined(step: &Step) -> bool {
    let is_defined = |lane| step.values(Role::Value, lane).iter().all(|scalar| scalar.defined);
    is_uniform(step) && step.active.lowest().is_some_and(is_defined)
}

/// Whether the whole wave makes an assignment in the entry point that uses no other step, such as `let t = id.x`.
fn is_setup(step: &Step) -> bool {
    step.site.dependencies.is_empty() && step.site.frame == ENTRY_FRAME && step.active == step.wave.lanes
}

/// Whether a step's value is a lane mask, or the result of a wave operation goes straight into it. That of a shuffle
/// counts under a name too, so that a butterfly keeps its last sum, on which all lanes agree.
fn is_about_lanes(step: &Step) -> bool {
    let sources = |site: &Site| -> Vec<&Site> {
        site.dependencies.iter().flat_map(|feed| &feed.sites).map(|&id| &step.debug_info.sites[id]).collect()
    };
    let is_shuffle = |site: &Site| matches!(site.kind, SiteKind::Wave(WaveOp::Shuffle(_)));
    let is_from_lanes = |site: &Site| match site.kind {
        SiteKind::Wave(_) => true,
        _ => matches!(sources(site)[..], [only] if is_shuffle(only)),
    };
    sources(step.site).into_iter().any(is_from_lanes) || MaskColumn::of(step, Role::Value).is_some()
}

/// Whether a load reads a fixed place that the kernel never writes, such as a field of a uniform buffer.
fn reads_constant(step: &Step, access: &Access) -> bool {
    access.bounds.is_empty() && !step.debug_info.variables[access.variable].usage.written
}

/// Whether a branch guards the next step, as in `if lane > 0 { sum += below; }`. The cells of that step already show
/// which lanes took the branch.
fn guards(branch: &Step, next: &Step) -> bool {
    if next.site.at != branch.site.at {
        return false;
    }
    match next.site.kind {
        SiteKind::Assign(_) | SiteKind::Store(_) => !is_uniform(next),
        SiteKind::Call(_) => true,
        _ => false,
    }
}
