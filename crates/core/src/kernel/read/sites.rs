//! Gives instructions their sites.

use super::Reader;
use crate::base::limits;
use crate::kernel::{Coherence, Column, Operation, Role, Site, SiteId, SiteKind, ValueId};

impl Reader<'_> {
    /// Makes the last instruction a site that records those of `columns` that it has.
    pub(super) fn site(&mut self, kind: SiteKind, columns: &[(Role, Option<ValueId>)]) {
        let mut site = Site {
            kind,
            at: self.body.at,
            frame: self.body.frame,
            columns: Vec::new(),
            feeds: Vec::new(),
            coherence: Coherence::Implicit,
        };
        let mut recorded = Vec::new();
        for &(role, value) in columns {
            let Some(value) = value.filter(|&value| self.values[value].layout.words() <= limits::RECORDED_WORDS) else {
                continue;
            };
            site.columns.push(Column { role, layout: self.values[value].layout.clone(), word: site.words() });
            recorded.push(value);
        }
        if let Some(instruction) = self.body.code.last_mut() {
            instruction.site = Some(SiteId::new(self.recorded.len()));
        }
        self.debug_info.sites.push(site);
        self.recorded.push(recorded);
    }

    pub(super) fn access_site(&mut self, kind: SiteKind, indices: &[ValueId], others: &[(Role, Option<ValueId>)]) {
        let columns: Vec<_> =
            indices.iter().map(|&index| (Role::Index, Some(index))).chain(others.iter().copied()).collect();
        self.site(kind, &columns);
    }

    /// A site for something that is not an instruction of its own.
    pub(super) fn mark(&mut self, kind: SiteKind, value: Option<ValueId>) {
        self.emit(Operation::Mark, None);
        self.site(kind, &[(Role::Value, value)]);
    }
}
