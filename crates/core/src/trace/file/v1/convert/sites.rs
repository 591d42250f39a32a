//! Converts the sites of a kernel.

use super::types::{Layouts, load_layout};
use super::{load_all, store_all, stored};
use crate::kernel::{
    Access, Bound, Column, Dependency, DependencyKind, FrameId, Role, Site, SiteId, SiteKind, VariableId,
};

convert_enum! {
    stored::Role = Role;
    stored::Role::Index = Role::Index,
    stored::Role::Operand = Role::Operand,
    stored::Role::Argument = Role::Argument,
    stored::Role::Value = Role::Value,
}

convert_enum! {
    stored::Link = DependencyKind;
    stored::Link::Copy = DependencyKind::Copy,
    stored::Link::Strict = DependencyKind::Strict,
    stored::Link::Loose = DependencyKind::NonStrict,
    stored::Link::Steers = DependencyKind::Steering,
}

pub fn store_site(site: &Site, layouts: &mut Layouts) -> stored::Site {
    stored::Site {
        kind: store_site_kind(&site.kind, layouts),
        at: site.at.into(),
        frame: site.frame.0,
        columns: site.columns.iter().map(|column| store_column(column, layouts)).collect(),
        feeds: store_all(&site.dependencies),
        coherence: site.coherence.into(),
    }
}

impl From<stored::Site> for Site {
    fn from(site: stored::Site) -> Self {
        Self {
            kind: site.kind.into(),
            at: site.at.into(),
            frame: FrameId(site.frame),
            columns: load_all(site.columns),
            dependencies: load_all(site.feeds),
            coherence: site.coherence.into(),
        }
    }
}

fn store_site_kind(kind: &SiteKind, layouts: &mut Layouts) -> stored::SiteKind {
    match kind {
        SiteKind::Assign(access) => stored::SiteKind::Assign(store_access(access, layouts)),
        SiteKind::Wave(op) => stored::SiteKind::Wave((*op).into()),
        SiteKind::Load(access) => stored::SiteKind::Load(store_access(access, layouts)),
        SiteKind::Store(access) => stored::SiteKind::Store(store_access(access, layouts)),
        SiteKind::Atomic(atomic, access) => stored::SiteKind::Atomic((*atomic).into(), store_access(access, layouts)),
        SiteKind::Barrier(barrier) => stored::SiteKind::Barrier((*barrier).into()),
        SiteKind::Branch => stored::SiteKind::Branch,
        SiteKind::Switch => stored::SiteKind::Switch,
        SiteKind::Call(frame) => stored::SiteKind::Call(frame.0),
        SiteKind::Return => stored::SiteKind::Return,
    }
}

impl From<stored::SiteKind> for SiteKind {
    fn from(kind: stored::SiteKind) -> Self {
        match kind {
            stored::SiteKind::Assign(access) => Self::Assign(access.into()),
            stored::SiteKind::Wave(op) => Self::Wave(op.into()),
            stored::SiteKind::Load(access) => Self::Load(access.into()),
            stored::SiteKind::Store(access) => Self::Store(access.into()),
            stored::SiteKind::Atomic(atomic, access) => Self::Atomic(atomic.into(), access.into()),
            stored::SiteKind::Barrier(barrier) => Self::Barrier(barrier.into()),
            stored::SiteKind::Branch => Self::Branch,
            stored::SiteKind::Switch => Self::Switch,
            stored::SiteKind::Call(frame) => Self::Call(FrameId(frame)),
            stored::SiteKind::Return => Self::Return,
        }
    }
}

fn store_column(column: &Column, layouts: &mut Layouts) -> stored::Column {
    stored::Column { role: column.role.into(), shape: layouts.store(&column.layout), word: column.word }
}

impl From<stored::Column> for Column {
    fn from(column: stored::Column) -> Self {
        Self { role: column.role.into(), layout: load_layout(&column.shape), word: column.word }
    }
}

impl From<&Dependency> for stored::Feed {
    fn from(feed: &Dependency) -> Self {
        Self { sites: feed.sites.iter().map(|id| id.0).collect(), link: feed.kind.into() }
    }
}

impl From<stored::Feed> for Dependency {
    fn from(feed: stored::Feed) -> Self {
        Self { sites: feed.sites.into_iter().map(SiteId).collect(), kind: feed.link.into() }
    }
}

fn store_access(access: &Access, layouts: &mut Layouts) -> stored::Access {
    stored::Access {
        variable: access.variable.0,
        path: access.path.clone(),
        bounds: store_all(&access.bounds),
        offset: access.offset,
        shape: layouts.store(&access.layout),
    }
}

impl From<stored::Access> for Access {
    fn from(access: stored::Access) -> Self {
        Self {
            variable: VariableId(access.variable),
            path: access.path,
            bounds: load_all(access.bounds),
            offset: access.offset,
            layout: load_layout(&access.shape),
        }
    }
}

impl From<&Bound> for stored::Bound {
    fn from(bound: &Bound) -> Self {
        Self { len: bound.len, stride: bound.stride }
    }
}

impl From<stored::Bound> for Bound {
    fn from(bound: stored::Bound) -> Self {
        Self { len: bound.len, stride: bound.stride }
    }
}
