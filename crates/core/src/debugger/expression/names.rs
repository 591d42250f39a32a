//! Looks up the names in an expression.
//!
//! A name is the first of these that exists: a local that is in scope, a variable in memory, a constant, a local that
//! is in scope in one of the callers, and a built-in such as `lane`. An array or struct in memory hides a built-in only
//! where a part of it is named, so `value[3] == value` compares an element of a buffer with the step's value.

use super::tree::Name;
use crate::base::named::Named;
use crate::kernel::{DebugInfo, FrameId, NamedConstant, Role, SiteId, VariableId};
use crate::trace::{Global, Scopes};
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// A name that is known at every step, unless a variable hides it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BuiltIn {
    Lane,
    /// The thread's index in its workgroup.
    Thread,
    /// The wave's number in its workgroup.
    Wave,
    Workgroup,
    /// What the step assigns, loads, stores or computes.
    Value,
}

impl Named for BuiltIn {
    const NAMES: &[(Self, &str)] = &[
        (Self::Lane, "lane"),
        (Self::Thread, "thread"),
        (Self::Wave, "wave"),
        (Self::Workgroup, "workgroup"),
        (Self::Value, "value"),
    ];
}

/// What a name stands for.
#[derive(Clone, Copy)]
pub(super) enum Meaning<'t> {
    Local(VariableId),
    Global(&'t Global),
    Constant(&'t NamedConstant),
    BuiltIn(BuiltIn),
}

/// A place in a kernel from which names are looked up.
#[derive(Clone, Copy)]
pub struct Viewpoint<'t> {
    pub debug_info: &'t DebugInfo,
    pub scopes: &'t Scopes,
    pub site: SiteId,
    /// The call that the site is in, or one of its callers.
    pub frame: FrameId,
}

impl<'t> Viewpoint<'t> {
    /// `local_in` gives the local of that name that is in scope in a call.
    pub(super) fn look_up(
        &self,
        Name { identifier: name, path }: &Name,
        local_in: impl Fn(FrameId) -> Option<VariableId>,
    ) -> Result<Meaning<'t>, String> {
        if let Some(variable) = local_in(self.frame) {
            return Ok(Meaning::Local(variable));
        }
        let built_in = BuiltIn::from_name(name);
        if let Some(meaning) = self.outside_functions(name)
            && (built_in.is_none() || !path.is_empty() || matches!(self.layout(meaning).unwrapped(), Layout::Scalar(_)))
        {
            return Ok(meaning);
        }
        if let Some(variable) = self.debug_info.stack(self.frame).skip(1).find_map(local_in) {
            return Ok(Meaning::Local(variable));
        }
        built_in.map(Meaning::BuiltIn).ok_or_else(|| self.no_such_name(name))
    }

    fn outside_functions(&self, name: &str) -> Option<Meaning<'t>> {
        if let Some(global) = self.scopes.globals.iter().find(|global| global.name == name) {
            return Some(Meaning::Global(global));
        }
        let constant = self.debug_info.constants.iter().find(|constant| constant.name == name)?;
        (!self.hides_constant(name)).then_some(Meaning::Constant(constant))
    }

    fn hides_constant(&self, name: &str) -> bool {
        self.scopes.hides_constant(self.debug_info, self.site, self.frame, name)
    }

    /// The local that a name stands for in a call, as far as that can be told without a step.
    pub(super) fn declared_local(&self, name: &str, frame: FrameId) -> Option<VariableId> {
        let Self { debug_info, scopes, site, .. } = *self;
        let named = scopes.locals_at(debug_info, site, frame).filter(|&id| debug_info.variables[id].name == name);
        named.max_by_key(|&id| scopes.depth(debug_info, id))
    }

    /// The type of what a name stands for.
    pub(super) fn layout(&self, meaning: Meaning<'t>) -> &'t Layout {
        static NUMBER: Layout = Layout::Scalar(Scalar::U32);
        match meaning {
            Meaning::Local(variable) => &self.debug_info.variables[variable].layout,
            Meaning::Global(global) => &global.layout,
            Meaning::Constant(constant) => &constant.layout,
            Meaning::BuiltIn(BuiltIn::Value) => match self.debug_info.sites[self.site].column(Role::Value) {
                Some(column) => &column.layout,
                None => &NUMBER,
            },
            Meaning::BuiltIn(_) => &NUMBER,
        }
    }

    /// The message suggests a known name if at most a third of the letters differ.
    fn no_such_name(&self, name: &str) -> String {
        let Self { debug_info, scopes, site, .. } = *self;
        if self.hides_constant(name) {
            return format!("`{name}` is declared in this function, and its value was not recorded");
        }
        if debug_info.variables.iter().any(|variable| variable.name == name) {
            return format!("`{name}` is not in scope here");
        }

        // Of names that are equally close, the first is suggested, so the locals come first.
        let mut known: Vec<&str> = Vec::new();
        for frame in debug_info.stack(self.frame) {
            known.extend(scopes.locals_at(debug_info, site, frame).map(|id| debug_info.variables[id].name.as_str()));
        }
        known.extend(BuiltIn::NAMES.iter().map(|(_, name)| *name));
        known.extend(scopes.globals.iter().map(|global| global.name.as_str()));
        known.extend(debug_info.constants.iter().map(|constant| constant.name.as_str()));

        let distance = |other: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
        match known.into_iter().min_by_key(|other| distance(other)) {
            Some(closest) if distance(closest) <= name.len() / 3 => {
                format!("there is no `{name}` here; did you mean `{closest}`?")
            }
            _ => format!("there is no `{name}` here"),
        }
    }
}
