//! Finds the one buffer behind a binding, which the shader may declare several times and in several types.

use super::{Alias, Binder, names};
use crate::error::{Error, Result};
use crate::kernel::{Binding, Outline, Variable};
use crate::scenario::json::Node;
use crate::scenario::{BufferId, DraftPass, contents};

impl Binder<'_> {
    /// The declarations by whose names a scenario may call a binding. Those that the kernel does not use count only
    /// if none that it uses is given, since another pass may use them for another buffer.
    pub(super) fn views<'k>(&self, binding: &'k Binding, outline: &'k Outline) -> Vec<&'k Variable> {
        let mut views: Vec<&Variable> = binding.variables.iter().map(|&id| &outline.variables[id]).collect();
        if views.iter().flat_map(|view| names(view)).all(|name| self.given(name).is_none()) {
            views.extend(&binding.unused);
        }
        views
    }

    /// Finds or creates the one buffer behind the declarations of a binding.
    pub(super) fn buffer_of(&mut self, pass: &DraftPass, views: &[&Variable], threads: u32) -> Result<BufferId> {
        let view_named = |key: &Node| views.iter().copied().find(|view| names(view).any(|name| name == key.key()));
        let mut bound = pass.bind.iter().filter_map(|(key, target)| Some((view_named(key)?, key, target)));
        if let Some((view, key, target)) = bound.next() {
            if let Some((_, other, _)) = bound.find(|(.., other)| other.key() != target.key()) {
                let message =
                    format!("`{}` and `{}` are one binding, and cannot be two buffers", key.key(), other.key());
                return Err(other.error(message));
            }
            if let Some(buffer) = self.position(target.text()?) {
                return Ok(buffer);
            }
            if self.given(target.key()).is_none() {
                let known = self.given.iter().map(|(name, _)| name.key());
                let error = target.error(format!("the scenario has no buffer `{}`", target.key()));
                return Err(error.suggest(target.key(), known));
            }
            let bytes = self.first_contents(target.key(), view, threads)?;
            return Ok(self.add(target.key(), view.shape.clone(), bytes, Vec::new()));
        }

        let mut given: Vec<(&String, &Variable)> = Vec::new();
        for &view in views {
            let name =
                names(view).find(|name| self.given(name).is_some() && given.iter().all(|(seen, _)| seen != name));
            given.extend(name.map(|name| (name, view)));
        }
        let earlier = match given[..] {
            [] => views.iter().find_map(|view| self.position(&view.name)),
            _ => given.iter().find_map(|(name, _)| self.position(name)),
        };
        if let Some(buffer) = earlier {
            return Ok(buffer);
        }
        let (name, view, bytes) = self.shared_contents(&given, views, threads)?;
        let mut aliases = Vec::new();
        for view in views {
            aliases.extend(names(view).map(|name| Alias { name: name.clone(), shape: view.shape.clone() }));
        }
        Ok(self.add(name, view.shape.clone(), bytes, aliases))
    }

    /// The name, the declaration and the first contents of a binding, which the scenario gives under these names.
    /// It may give them more than once, if the others only repeat them or hold zeros.
    fn shared_contents<'k>(
        &mut self,
        given: &[(&'k String, &'k Variable)],
        views: &[&'k Variable],
        threads: u32,
    ) -> Result<(&'k String, &'k Variable, Vec<u8>)> {
        let Some((&(mut name, mut view), others)) = given.split_first() else {
            let view = views[0];
            let mut bytes = self.first_contents(&view.name, view, threads)?;
            let least = views.iter().map(|view| view.shape.size()).max().unwrap_or(0);
            contents::check_room(least, self.context.room)?;
            bytes.resize(bytes.len().max(least as usize), 0);
            return Ok((&view.name, view, bytes));
        };
        let is_blank = |bytes: &[u8]| bytes.iter().all(|byte| *byte == 0);
        let mut bytes = self.first_contents(name, view, threads)?;
        for &(other_name, other_view) in others {
            let other = self.first_contents(other_name, other_view, threads)?;
            let message = format!("`{name}` and `{other_name}` are declared at one binding, so they are one buffer");
            if is_blank(&bytes) && (!is_blank(&other) || other.len() > bytes.len()) {
                name = other_name;
                view = other_view;
                bytes = other;
            } else if !is_blank(&other) && other != bytes {
                let error = Error::new(&message).help("give its contents under one of the names");
                return Err(self.given(other_name).iter().fold(error, |error, (node, _)| node.blame(error)));
            }
            self.remarks.push(message);
        }
        self.merged.extend(given.iter().map(|(name, _)| String::clone(name)));
        Ok((name, view, bytes))
    }
}
