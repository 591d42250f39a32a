//! Finds the one buffer behind a binding, which the shader may declare several times and in several types.

use super::{Alias, Binder, names};
use crate::base::error::{Error, Result};
use crate::kernel::{Binding, DebugInfo, Variable};
use crate::scenario::json::Node;
use crate::scenario::{DraftPass, ResourceId, contents};

/// A declaration, and the one of its names under which the scenario gives it.
#[derive(Clone, Copy)]
struct Given<'k> {
    name: &'k str,
    view: &'k Variable,
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| *byte == 0)
}

impl Binder<'_> {
    /// Finds or creates the buffer of a binding.
    pub(super) fn buffer_of(
        &mut self,
        pass: &DraftPass,
        binding: &Binding,
        debug_info: &DebugInfo,
        threads: u32,
    ) -> Result<ResourceId> {
        let used: Vec<&Variable> = binding.variables.iter().map(|&id| &debug_info.variables[id]).collect();
        let all: Vec<&Variable> = used.iter().copied().chain(&binding.unused).collect();
        // Where a declaration in use is given, the name of another may stand for another pass's buffer.
        let views = if self.given_names(&used).is_empty() { &all } else { &used };
        if let Some(buffer) = self.bound_by_pass(pass, views, threads)? {
            return Ok(buffer);
        }
        let given = self.given_names(views);
        let buffer = match given.split_first() {
            Some((&first, others)) => {
                let buffer = self.find_or_create(first, threads)?;
                for &other in others {
                    self.merge(buffer, other, threads)?;
                }
                buffer
            }
            None => match views.iter().find_map(|view| self.position(&view.name)) {
                Some(buffer) => buffer,
                None => self.create_default(&used, threads)?,
            },
        };
        if all.len() > 1 {
            let declarations = &mut self.buffers[buffer].declarations;
            for view in used {
                if !declarations.contains(&view.name) {
                    declarations.push(view.name.clone());
                }
            }
            self.buffers[buffer].kind =
                crate::scenario::ResourceKind::Buffer { declarations: self.buffers[buffer].declarations.clone() };
        }
        for view in all {
            let aliases = &mut self.aliases[buffer.index()];
            for name in names(view) {
                if aliases.iter().all(|alias| alias.name != *name) {
                    aliases.push(Alias { name: name.clone(), layout: view.layout.clone() });
                }
            }
        }
        Ok(buffer)
    }

    fn given_names<'k>(&self, views: &[&'k Variable]) -> Vec<Given<'k>> {
        let mut given: Vec<Given> = Vec::new();
        for &view in views {
            let is_new = |name: &&String| self.given(name).is_some() && given.iter().all(|seen| seen.name != *name);
            if let Some(name) = names(view).find(is_new) {
                given.push(Given { name, view });
            }
        }
        given
    }

    /// The buffer that the pass's `bind` gives any of these declarations.
    fn bound_by_pass(&mut self, pass: &DraftPass, views: &[&Variable], threads: u32) -> Result<Option<ResourceId>> {
        let view_named = |key: &Node| views.iter().copied().find(|view| names(view).any(|name| name == key.key()));
        let mut bound = pass.bind.iter().filter_map(|(key, target)| Some((view_named(key)?, key, target)));
        let Some((view, key, target)) = bound.next() else { return Ok(None) };
        if let Some((_, other, _)) = bound.find(|(.., other)| other.key() != target.key()) {
            let message = format!("`{}` and `{}` are one binding, and cannot be two buffers", key.key(), other.key());
            return Err(other.error(message));
        }
        let name = target.text()?;
        if self.given(name).is_none() && self.position(name).is_none() {
            let known = self.given.iter().map(|(name, _)| name.key());
            return Err(target.error(format!("the scenario has no buffer `{name}`")).suggest(name, known));
        }
        self.find_or_create(Given { name, view }, threads).map(Some)
    }

    fn find_or_create(&mut self, given: Given, threads: u32) -> Result<ResourceId> {
        if let Some(buffer) = self.position(given.name) {
            return Ok(buffer);
        }
        let bytes = self.first_contents(given.name, given.view, threads)?;
        Ok(self.add(given.name, given.view.layout.clone(), bytes))
    }

    /// The declaration with the widest elements decides, so that each has an element for every thread.
    fn create_default(&mut self, views: &[&Variable], threads: u32) -> Result<ResourceId> {
        let stride = |view: &Variable| view.layout.tail().map_or(0, |(_, list)| list.stride);
        let mut widest = views[0];
        for &view in views {
            if stride(view) > stride(widest) {
                widest = view;
            }
        }
        let buffer = self.find_or_create(Given { name: &widest.name, view: widest }, threads)?;
        for view in views {
            self.grow(buffer, view.layout.size())?;
        }
        Ok(buffer)
    }

    fn grow(&mut self, buffer: ResourceId, size: u64) -> Result<()> {
        let bytes = &mut self.contents[buffer.index()];
        let more = size.saturating_sub(bytes.len() as u64);
        contents::check_room(more, self.context.room)?;
        self.context.room -= more;
        bytes.resize(bytes.len() + more as usize, 0);
        Ok(())
    }

    /// Takes in what the scenario gives under another name of a buffer. That may repeat its contents, or be zeros.
    fn merge(&mut self, buffer: ResourceId, other: Given, threads: u32) -> Result<()> {
        let known = self.position(other.name);
        if known == Some(buffer) {
            return Ok(());
        }
        let own_name = &self.buffers[buffer].name;
        let message = format!("`{own_name}` and `{}` are declared at one binding, so they are one buffer", other.name);
        let bytes = self.first_contents(other.name, other.view, threads)?;
        let own = &self.contents[buffer.index()];
        if known.is_some() || !is_blank(own) && !is_blank(&bytes) && *own != bytes {
            let error = Error::new(message).help("give its contents under one of the names");
            return Err(match self.given(other.name) {
                Some((node, _)) => node.blame(error),
                None => error,
            });
        }
        self.grow(buffer, bytes.len() as u64)?;
        if !is_blank(&bytes) {
            self.contents[buffer.index()][..bytes.len()].copy_from_slice(&bytes);
        }
        self.merged.push((other.name.into(), buffer));
        self.remarks.push(message);
        Ok(())
    }
}
