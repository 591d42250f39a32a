//! Gives instructions their sites, and each site the columns that it records.

use super::reader::Reader;
use crate::base::limits;
use crate::kernel::{Coherence, Column, Operation, Role, Site, SiteId, SiteKind, ValueId};

/// The values that a site records, by their [`Role`]. Its columns are in the order of these fields.
#[derive(Default)]
pub(super) struct SiteValues<'a> {
    pub indices: &'a [ValueId],
    pub operand: Option<ValueId>,
    pub argument: Option<ValueId>,
    pub value: Option<ValueId>,
}

impl Reader<'_> {
    /// The id that the next site will get.
    pub(super) fn next_site(&self) -> SiteId {
        SiteId::new(self.debug_info.sites.len())
    }

    /// Makes a site of the instruction that was emitted last.
    pub(super) fn add_site(&mut self, kind: SiteKind, values: SiteValues) {
        let id = self.next_site();
        if let Some(instruction) = self.body.instructions.last_mut() {
            instruction.site = Some(id);
        }
        self.site_values.push(Vec::new());
        self.debug_info.sites.push(Site {
            kind,
            at: self.body.at,
            frame: self.body.frame,
            columns: Vec::new(),
            dependencies: Vec::new(),
            coherence: Coherence::Implicit,
        });

        for &index in values.indices {
            self.add_column(id, Role::Index, Some(index));
        }
        self.add_column(id, Role::Operand, values.operand);
        self.add_column(id, Role::Argument, values.argument);
        self.add_column(id, Role::Value, values.value);
    }

    /// Adds a column for a value, unless there is no value or it is too large to record.
    fn add_column(&mut self, id: SiteId, role: Role, value: Option<ValueId>) {
        let Some(value) = value else { return };
        let layout = &self.values[value].layout;
        if layout.words() > limits::RECORDED_WORDS {
            return;
        }
        let site = &mut self.debug_info.sites[id];
        site.columns.push(Column { role, layout: layout.clone(), word: site.words() });
        self.site_values[id.index()].push(value);
    }

    /// Emits a site for a branch, a call or a return, which have no instruction of their own to carry it.
    pub(super) fn emit_mark(&mut self, kind: SiteKind, value: Option<ValueId>) {
        self.emit(Operation::Mark, None);
        self.add_site(kind, SiteValues { value, ..SiteValues::default() });
    }
}
