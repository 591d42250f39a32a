//! The cells of memory that an access touches. A cell is as large as its variable's smallest scalar, up to a word.

use super::barriers::{BUFFERS, IMAGES, SHARED};
use super::checks::MISS;
use super::claims::SharedClaims;
use super::visibility::own_scope;
use crate::kernel::{Access, DebugInfo, Scope, SiteKind, Space, Variable, VariableId};
use crate::scenario::Dispatch;
use crate::scenario::Pass;
use crate::values::lanes::{Lane, LaneMask, are_consecutive};
use crate::values::layout::{Layout, ListKind};

/// The log of the size of a cell.
pub fn cell_shift<'v>(variables: impl IntoIterator<Item = &'v Variable> + Clone) -> u32 {
    (0..2)
        .find(|shift| {
            variables.clone().into_iter().any(|variable| variable.layout.holds(&|scalar| scalar.bytes() == 1 << shift))
        })
        .unwrap_or(2)
}

/// What a site touches.
pub struct Footprint {
    pub class: usize,
    /// The first of the variables that are bound to its memory.
    pub shadow: usize,
    /// The log of the size of a cell.
    pub shift: u32,
    /// In cells, from the offset of the access.
    cells: Vec<i32>,
    /// The stride of the last run-time index, where the whole vector that it picks from is touched.
    widened: Option<u32>,
    pub writes: bool,
    pub atomic: bool,
    /// Barriers alone do not tell which accesses to its memory race, so every pair from two threads is judged.
    pub strict: bool,
}

/// The vector that a write to one component may touch in full, and the component's offset in it if that is fixed.
pub fn enclosing_vector<'s>(variable: &'s Variable, access: &Access) -> Option<(&'s Layout, u32)> {
    let (last, outer) = access.path.split_last()?;
    let parent = outer
        .iter()
        .try_fold(&variable.layout, |layout, part| layout.part(part.unwrap_or(0)).map(|(_, inner)| inner))?;
    let Layout::List(list) = &**parent else { return None };
    (list.kind == ListKind::Vector).then_some((parent, last.unwrap_or(0) * list.stride))
}

/// The variables that are bound to the same buffer as one. They share the shadow of the first.
fn sharing<'o>(debug_info: &'o DebugInfo, pass: &Pass, id: VariableId) -> Vec<(VariableId, &'o Variable)> {
    debug_info.buffers().filter(|(other, _)| pass.buffer(*other) == pass.buffer(id)).collect()
}

/// For each variable, what `make` gives for all that share its buffer if it is the first of them.
pub fn for_each_buffer<T: Default>(dispatch: &Dispatch, make: impl Fn(&[&Variable], usize) -> T) -> Vec<T> {
    let (debug_info, pass) = (&dispatch.kernel().debug_info, dispatch.pass());
    let made = |(id, _)| {
        let (ids, variables): (Vec<_>, Vec<_>) = sharing(debug_info, pass, id).into_iter().unzip();
        let buffer = pass.buffer(id).filter(|_| ids.first() == Some(&id));
        buffer.map_or_else(T::default, |buffer| make(&variables, dispatch.contents[buffer.index()].len()))
    };
    debug_info.variables().map(made).collect()
}

/// For each site that can race.
pub fn footprints(debug_info: &DebugInfo, pass: &Pass) -> Vec<Option<Footprint>> {
    let footprint = |kind: &SiteKind| {
        let access = kind.access()?;
        let variable = &debug_info.variables[access.variable];
        let (class, all) = match variable.space {
            Space::Local => return None,
            Space::Shared => (SHARED, vec![(access.variable, variable)]),
            Space::Buffer if variable.usage.image => (IMAGES, sharing(debug_info, pass, access.variable)),
            Space::Buffer => (BUFFERS, sharing(debug_info, pass, access.variable)),
        };
        all.iter().any(|(_, variable)| variable.usage.written).then_some(())?;
        let (writes, atomic, shift) = (
            kind.writes().is_some(),
            matches!(kind, SiteKind::Atomic(..)),
            cell_shift(all.iter().map(|(_, variable)| *variable)),
        );
        let vector =
            enclosing_vector(variable, access).filter(|_| writes && !atomic && debug_info.rules.whole_vector_writes);
        let (layout, before) = vector.unwrap_or((&access.layout, 0));
        let bytes = layout
            .leaves(0)
            .into_iter()
            .flat_map(|(offset, scalar)| (offset..offset + scalar.bytes()).step_by(1 << shift));
        let widened =
            vector.and(access.bounds.last()).filter(|_| access.path.last() == Some(&None)).map(|bound| bound.stride);
        Some(Footprint {
            class,
            shadow: all[0].0.index(),
            shift,
            cells: bytes.map(|offset| (offset as i32 - before as i32) >> shift).collect(),
            widened,
            writes,
            atomic,
            strict: false,
        })
    };
    let mut all: Vec<Option<Footprint>> = debug_info.sites.iter().map(|site| footprint(&site.kind)).collect();
    let strict = strict_shadows(debug_info, &all);
    for footprint in all.iter_mut().flatten() {
        footprint.strict = strict[footprint.shadow];
    }
    all
}

/// For each shadow, whether its memory has an access that does not reach every thread which could touch it, atomics of
/// two sizes, or views of two kinds.
fn strict_shadows(debug_info: &DebugInfo, footprints: &[Option<Footprint>]) -> Vec<bool> {
    let mut strict = vec![false; debug_info.variables.len()];
    let mut first_class = vec![None; strict.len()];
    let mut first_atomic_cells = vec![None; strict.len()];
    for (site, footprint) in debug_info.sites.iter().zip(footprints) {
        let Some(Footprint { class, shadow, cells, .. }) = footprint else { continue };
        let needed = if *class == SHARED { Scope::Workgroup } else { Scope::Device };
        strict[*shadow] |= own_scope(site.coherence) < needed;
        strict[*shadow] |= *first_class[*shadow].get_or_insert(class) != class;
        if let SiteKind::Atomic(atomic, _) = &site.kind {
            strict[*shadow] |= atomic.ordering.scope < needed;
            strict[*shadow] |= *first_atomic_cells[*shadow].get_or_insert(cells.len()) != cells.len();
        }
    }
    strict
}

impl Footprint {
    fn is_one_cell(&self) -> bool {
        matches!((&self.cells[..], self.widened), ([0], None))
    }

    /// Calls `visit` with each lane that is in bounds, and each cell that it touches.
    #[inline(always)]
    pub fn each_cell(
        &self,
        active: LaneMask,
        offsets: &[u32],
        last_index: impl Fn(Lane) -> u32,
        mut visit: impl FnMut(u32, usize),
    ) {
        let (shift, cells) = (self.shift, &self.cells[..]);
        for (first, last) in active.runs() {
            let lanes = (first.0..).zip(&offsets[first.index()..=last.index()]).filter(|(_, offset)| **offset != MISS);
            if self.is_one_cell() {
                for (lane, offset) in lanes {
                    visit(lane, (offset >> shift) as usize);
                }
                continue;
            }
            for (lane, offset) in lanes {
                let start = (offset - self.widened.map_or(0, |stride| stride * last_index(Lane(lane)))) >> shift;
                for &relative in cells {
                    visit(lane, start.wrapping_add_signed(relative) as usize);
                }
            }
        }
    }

    /// Returns whether a claim is in dispute. `first` is the thread in lane 0.
    pub fn stake<const WRITES: bool>(
        &self,
        claims: &mut SharedClaims,
        active: LaneMask,
        offsets: &[u32],
        last_index: impl Fn(Lane) -> u32,
        first: u32,
    ) -> bool {
        let (mut disputed, mut scattered) = (false, active);
        for (from, to) in active.runs().filter(|_| self.is_one_cell()) {
            let run = &offsets[from.index()..=to.index()];
            if run[0] != MISS && are_consecutive(run, 1 << self.shift) {
                let start = (run[0] >> self.shift) as usize;
                disputed |= claims.stake::<WRITES>(start..start + run.len(), first + from.0);
                scattered = scattered & !LaneMask::range(from.0..to.0 + 1);
            }
        }
        self.each_cell(scattered, offsets, last_index, |lane, cell| {
            disputed |= claims.stake::<WRITES>(cell..cell + 1, first + lane)
        });
        disputed
    }
}
