//! Reads a scenario's JSON, as far as that can be done without its shaders.

use std::path::Path;

use super::form::Form;
use super::json::{Kind, Node};
use super::{About, Draft, DraftPass, Source, VERSION, guide, keys};
use crate::base::error::Result;
use crate::base::limits::{self, Limits};
use crate::files::{FilePath, SourceFile};
use crate::shader::{Define, Request};

pub fn scenario(origin: &FilePath, file: SourceFile, limits: &Limits) -> Result<Draft> {
    let text = file.text.clone();
    let root = Node::parse(file)?;
    if let Some(version) = root.get("version")
        && version.u32()? != VERSION
    {
        let error = version
            .error(format!("this scenario has version {}, and this Lanescope reads version {VERSION}", version.u32()?));
        return Err(if version.u32()? > VERSION { error.help("update Lanescope") } else { error });
    }
    Form::Group(keys::SCENARIO).check(&root, "")?;
    let about = About {
        text,
        title: root.text_of("title")?.unwrap_or_default(),
        wave_sizes: root.items_of("wave_size").iter().map(Node::u32).collect::<Result<_>>()?,
        ..About::default()
    };
    let buffers =
        root.entries_of("buffers")?.iter().map(|(name, entry)| (name.clone(), Source::Json(entry.clone()))).collect();
    let mut unroller = Unroller { origin, most: limits.passes, passes: Vec::new(), pending: Vec::new() };
    unroller.group(&root, DraftPass::new(Request::new(origin.clone())))?;
    Ok(Draft { about, buffers, passes: unroller.passes, root: Some(root), test: None })
}

/// The file or folder that `node` names, which must be there.
pub fn beside(scenario: &FilePath, node: &Node, is_there: fn(&Path) -> bool, kind: &str) -> Result<FilePath> {
    match scenario.sibling(node.text()?) {
        FilePath::Disk(path) if !is_there(&path) => {
            let error = node.error(format!("cannot read {}: there is no such {kind}", path.display()));
            Err(error.help("paths are relative to the scenario's own folder"))
        }
        origin => Ok(origin),
    }
}

pub fn workgroups(node: &Node) -> Result<[u32; 3]> {
    keys::WORKGROUPS.check(node, "workgroups")?;
    let mut counts = [1; 3];
    for (count, item) in counts.iter_mut().zip(node.items()) {
        *count = item.u32()?;
    }
    if counts.iter().map(|count| u64::from(*count)).product::<u64>() > limits::WORKGROUPS {
        return Err(node.error(format!("this is more than the limit of {} workgroups in a pass", limits::WORKGROUPS)));
    }
    Ok(counts)
}

fn defines(node: &Node) -> Result<Vec<Define>> {
    let parse = |node: &Node, text: String| text.parse().map_err(|cause: String| node.error(cause));
    let entry = |(name, value): &(Node, Node)| match value.kind {
        Kind::Null => parse(name, name.key().into()),
        Kind::Bool(truth) => parse(name, format!("{}={}", name.key(), u8::from(truth))),
        _ => parse(name, format!("{}={}", name.key(), value.spelling()?)),
    };
    match node.entries() {
        Ok(entries) => entries.iter().map(entry).collect(),
        Err(_) => node.items().iter().map(|item| parse(item, item.text()?.into())).collect(),
    }
}

/// Flattens nested and repeated passes.
struct Unroller<'a> {
    origin: &'a FilePath,
    most: u32,
    passes: Vec<DraftPass>,
    /// Values to write before the next pass.
    pending: Vec<(Node, Node)>,
}

impl Unroller<'_> {
    /// What `node` says holds for it and for the passes inside it.
    fn inherit(&self, node: &Node, mut pass: DraftPass) -> Result<DraftPass> {
        let request = &mut pass.request;
        if let Some(shader) = node.get("shader") {
            (request.shader, request.entry) = (beside(self.origin, shader, Path::exists, "file")?, None);
            pass.node = Some(shader.clone());
        }
        request.entry = node.text_of("entry")?.or(request.entry.take());
        pass.entry = node.get("entry").cloned().or(pass.entry);
        for define in node.get("defines").map_or(Ok(Vec::new()), defines)? {
            request.defines.retain(|outer| outer.name() != define.name());
            request.defines.push(define);
        }
        for (name, value) in node.entries_of("constants")? {
            request.constants.retain(|(outer, _)| outer != name.key());
            request.constants.push((name.key().into(), guide::constant(value)?));
            pass.constants.push(name.clone());
        }
        for folder in node.items_of("include") {
            if let FilePath::Disk(path) = beside(self.origin, folder, Path::is_dir, "folder")? {
                request.includes.push(path);
            }
        }
        pass.workgroups = node.get("workgroups").map_or(Ok(pass.workgroups), workgroups)?;
        pass.bind.splice(0..0, node.entries_of("bind")?.iter().cloned());
        Ok(pass)
    }

    fn group(&mut self, node: &Node, outer: DraftPass) -> Result<()> {
        let pass = self.inherit(node, outer)?;
        self.pending.extend(node.entries_of("set")?.iter().cloned());
        let loops = node.entries_of("for")?;
        let rounds = loops.first().map_or(1, |(_, values)| values.items().len());
        if let Some((name, _)) = loops.iter().find(|(_, values)| values.items().len() != rounds) {
            return Err(name.error("the lists of a `for` advance together, so they must be equally long"));
        }
        for round in 0..rounds {
            self.pending.extend(loops.iter().map(|(name, values)| (name.clone(), values.items()[round].clone())));
            match node.get("passes") {
                Some(inner) => inner.items().iter().try_for_each(|inner| self.group(inner, pass.clone()))?,
                None if pass.node.is_none() => {
                    return Err(node.error("no shader is named").help("add \"shader\": \"FILE\""));
                }
                None if self.passes.len() == self.most as usize => {
                    let error = node.error(format!("there are more passes than the limit of {}", self.most));
                    return Err(error.help("--max-passes raises it"));
                }
                None => self.passes.push(DraftPass { set: std::mem::take(&mut self.pending), ..pass.clone() }),
            }
        }
        Ok(())
    }
}
