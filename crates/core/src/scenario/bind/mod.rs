//! Compiles a draft's kernels, and ties its buffers to their variables.

mod views;

use std::sync::Arc;

use super::contents::{self, Context};
use super::json::{Kind, Node};
use super::{
    Draft, DraftPass, Pass, Resource, ResourceId, Scenario, Source, data, defaults, expect, guide, radix, wave_sizes,
};
use crate::base::error::{Error, Result, counted};
use crate::files::FilePath;
use crate::kernel::{Kernel, Variable};
use crate::shader::{self, Compile, Language};
use crate::values::layout::{Layout, List, ListKind};
use crate::values::scalar::Scalar;

/// The buffers so far.
pub struct Binder<'a> {
    given: &'a [(Node, Source)],
    pub context: Context<'a>,
    pub buffers: Vec<Resource>,
    pub contents: Vec<Vec<u8>>,
    /// For each buffer, the other names that it answers to.
    aliases: Vec<Vec<Alias>>,
    /// Names that the scenario gives, and that turned out to stand for a buffer of another name.
    merged: Vec<(String, ResourceId)>,
    pub remarks: Vec<String>,
}

struct Alias {
    name: String,
    /// As the declaration of that name has it.
    layout: Arc<Layout>,
}

fn names(variable: &Variable) -> impl Iterator<Item = &String> + Clone {
    [&variable.name].into_iter().chain(&variable.aliases)
}

fn compile_all(
    draft: &Draft,
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<(Vec<Arc<Kernel>>, Vec<usize>)> {
    let (mut requests, mut kernels, mut of_pass) = (Vec::new(), Vec::new(), Vec::new());
    for pass in &draft.passes {
        let index = requests.iter().position(|request| *request == &pass.request).unwrap_or(requests.len());
        if index == requests.len() {
            let blame = |error: Error| {
                let entry = pass.entry.as_ref().filter(|entry| error.message().contains(&format!("`{}`", entry.key())));
                entry.or(pass.node.as_ref()).iter().fold(error, |error, node| node.blame(error))
            };
            kernels.push(compiler.kernel(&pass.request, context).map_err(blame)?);
            requests.push(&pass.request);
        }
        of_pass.push(index);
    }
    Ok((kernels, of_pass))
}

/// Compilers drop what an entry point does not use. That is worth a remark, where a misspelt name is an error.
fn in_source(kernels: &[Arc<Kernel>], name: &str) -> bool {
    let mut files = kernels.iter().flat_map(|kernel| &kernel.debug_info.files);
    files.any(|file| crate::files::syntax::code(&file.text, false).iter().any(|token| token.text == name))
}

pub fn bind(
    draft: Draft,
    origin: &FilePath,
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<Scenario> {
    let (kernels, kernel_of_pass) = compile_all(&draft, compiler, context)?;
    let context = Context { files: context.files, scenario: origin, room: context.limits.buffer_bytes };
    let mut binder = Binder {
        given: &draft.buffers,
        context,
        buffers: Vec::new(),
        contents: Vec::new(),
        aliases: Vec::new(),
        merged: Vec::new(),
        remarks: Vec::new(),
    };
    let mut passes = Vec::new();
    for (pass, &kernel) in draft.passes.iter().zip(&kernel_of_pass) {
        passes.push(binder.pass(pass, kernel, &kernels)?);
    }
    binder.account_for_unused(&draft, &kernels)?;
    for (pass, drafted) in passes.iter_mut().zip(&draft.passes) {
        for (path, value) in &drafted.set {
            let (buffer, offset, layout) = binder.follow(path)?;
            let cells = data::lay(value, layout, offset)?.cells;
            if cells.iter().any(|(at, number)| {
                *at as usize + number.scalar.bytes() as usize > binder.contents[buffer.index()].len()
            }) {
                return Err(path.error(format!("this is past the end of `{}`", binder.buffers[buffer].name)));
            }
            let too_many = || path.error("the values that the passes set take the buffers past their limit");
            let room = binder.context.room.checked_sub(size_of_val(cells.as_slice()) as u64);
            binder.context.room = room.ok_or_else(|| too_many().help("--max-buffer-mib raises it"))?;
            pass.settings.extend(cells.iter().map(|&(offset, number)| (buffer, offset, number)));
            pass.host_writes.extend(cells.into_iter().map(|(offset, value)| super::HostWrite {
                resource: buffer,
                offset,
                value,
            }));
        }
    }
    let mut about = draft.about;
    let expectation = match (&draft.root, draft.test) {
        (Some(root), _) => {
            about.radix = root.get("radix").map(|node| radix::read(node, &binder, &kernels)).transpose()?;
            about.guide = guide::read(root, &kernels, &mut about.remarks)?;
            expect::read(root, &mut binder)?
        }
        (None, Some(printout)) => {
            let printed = draft.buffers.iter().filter(|(_, source)| matches!(source, Source::Test(_, true)));
            expect::Expectation::Printout(
                printout,
                printed.map(|(name, _)| binder.find(name, name.key())).collect::<Result<_>>()?,
            )
        }
        (None, None) => expect::Expectation::Nothing,
    };
    for remark in kernels.iter().flat_map(|kernel| &kernel.remarks) {
        if !about.remarks.contains(remark) {
            about.remarks.push(remark.clone());
        }
    }
    wave_sizes::narrow(&mut about, &kernels)?;
    about.remarks.append(&mut binder.remarks);
    Ok(Scenario { about, kernels, buffers: binder.buffers, contents: binder.contents, passes, expectation })
}

impl Binder<'_> {
    fn pass(&mut self, pass: &DraftPass, index: usize, kernels: &[Arc<Kernel>]) -> Result<Pass> {
        let debug_info = &kernels[index].debug_info;
        let all_names = debug_info.buffers().flat_map(|(_, variable)| names(variable)).collect::<Vec<_>>();
        if let Some((key, _)) = pass
            .bind
            .iter()
            .find(|(key, _)| !all_names.iter().any(|name| *name == key.key()) && !in_source(kernels, key.key()))
        {
            return Err(key
                .error(format!("`{}` uses no buffer `{}`", debug_info.entry, key.key()))
                .suggest(key.key(), all_names));
        }
        let threads = pass.workgroups.iter().product::<u32>().saturating_mul(debug_info.threads());
        let mut bindings = Vec::new();
        for binding in kernels[index].bindings.iter().filter(|binding| !binding.variables.is_empty()) {
            let buffer = self.buffer_of(pass, binding, debug_info, threads)?;
            for &id in &binding.variables {
                let variable = &debug_info.variables[id];
                let size = self.contents[buffer.index()].len();
                let needed = variable.layout.size();
                if (size as u64) < needed {
                    let message = format!(
                        "`{}` has {}, but `{}` takes it as `{}`, of {needed}",
                        self.buffers[buffer].name,
                        counted(size, "byte"),
                        debug_info.entry,
                        variable.layout
                    );
                    return Err(pass.node.iter().fold(Error::new(message), |error, node| node.blame(error)));
                }
                self.buffers[buffer].output |= variable.usage.written;
                bindings.push(super::BoundResource { variable: id, resource: buffer });
            }
        }
        bindings.sort_unstable();
        Ok(Pass::new(index, pass.workgroups, bindings, Vec::new()))
    }

    fn given(&self, name: &str) -> Option<&(Node, Source)> {
        self.given.iter().find(|(given, _)| given.key() == name)
    }

    fn position(&self, name: &str) -> Option<ResourceId> {
        let merged = self.merged.iter().find(|(other, _)| other == name).map(|(_, buffer)| *buffer);
        self.buffers.iter().position(|buffer| buffer.name == name).map(ResourceId::new).or(merged)
    }

    fn first_contents(&mut self, name: &str, variable: &Variable, threads: u32) -> Result<Vec<u8>> {
        let layout = &variable.layout;
        let bytes = match self.given(name) {
            Some((_, Source::Json(entry)))
                if matches!(entry.kind, Kind::Object(_)) && !contents::is_data(entry, layout)? =>
            {
                let mut built = contents::build(entry, layout, None, &self.context)?;
                self.remarks.append(&mut built.remarks);
                built.bytes
            }
            Some((_, Source::Json(data))) => contents::build(&data.under("data"), layout, None, &self.context)?.bytes,
            Some((node, Source::Test(bytes, _))) => {
                contents::check_room(layout.size(), self.context.room).map_err(|error| node.blame(error))?;
                let mut bytes = bytes.clone();
                bytes.resize(bytes.len().max(layout.size() as usize), 0);
                bytes
            }
            None => {
                let default = defaults::choose(variable, threads);
                self.remarks.push(format!("`{name}` was not given, so it holds {}", default.about));
                contents::build(&default.entry()?, layout, None, &self.context).map_err(Error::unplaced)?.bytes
            }
        };
        Ok(bytes)
    }

    fn add(&mut self, name: &str, layout: Arc<Layout>, bytes: Vec<u8>) -> ResourceId {
        self.context.room = self.context.room.saturating_sub(bytes.len() as u64);
        self.buffers.push(Resource {
            name: name.into(),
            layout,
            output: false,
            kind: super::ResourceKind::Buffer { declarations: Vec::new() },
            declarations: Vec::new(),
        });
        self.contents.push(bytes);
        self.aliases.push(Vec::new());
        ResourceId::new(self.buffers.len() - 1)
    }

    fn account_for_unused(&mut self, draft: &Draft, kernels: &[Arc<Kernel>]) -> Result<()> {
        for (name, source) in self.given {
            match source {
                _ if self.position(name.key()).is_some() => {}
                _ if !in_source(kernels, name.key()) => {
                    let known = kernels
                        .iter()
                        .flat_map(|kernel| kernel.debug_info.buffers())
                        .map(|(_, variable)| &variable.name);
                    return Err(name
                        .error(format!("no pass uses a buffer `{}`", name.key()))
                        .suggest(name.key(), known));
                }
                Source::Test(bytes, true) => {
                    let words = List {
                        kind: ListKind::Array,
                        element: Layout::Scalar(Scalar::U32).into(),
                        len: None,
                        stride: 4,
                    };
                    self.add(name.key(), Layout::List(words).into(), bytes.clone());
                }
                _ => self.remarks.push(format!("`{}` is given, but no pass uses it", name.key())),
            }
        }
        let used = |name: &str| kernels.iter().any(|kernel| kernel.specialized.iter().any(|used| used == name));
        let mut unused: Vec<&str> = Vec::new();
        for name in draft.passes.iter().flat_map(|pass| &pass.constants).filter(|name| !used(name.key())) {
            if !in_source(kernels, name.key()) {
                return Err(
                    name.error(format!("no shader has an override or specialization constant `{}`", name.key()))
                );
            }
            unused.push(name.key());
        }
        let has_macros =
            |pass: &DraftPass| !matches!(Language::of(&pass.request.shader), Ok(Language::Wgsl | Language::SpirV));
        if !draft.passes.iter().any(has_macros) {
            unused.extend(
                draft
                    .passes
                    .iter()
                    .flat_map(|pass| &pass.request.defines)
                    .map(|define| define.name())
                    .filter(|name| !used(name)),
            );
        }
        unused.sort_unstable();
        unused.dedup();
        self.remarks.extend(unused.iter().map(|name| {
            format!("`{name}` has no effect: no pass uses an override or specialization constant of that name")
        }));
        Ok(())
    }

    pub fn find(&self, node: &Node, name: &str) -> Result<ResourceId> {
        let aliased = || {
            self.aliases.iter().position(|aliases| aliases.iter().any(|alias| alias.name == name)).map(ResourceId::new)
        };
        let unknown = || {
            node.error(format!("no pass uses a buffer `{name}`"))
                .suggest(name, self.buffers.iter().map(|buffer| &buffer.name))
        };
        self.position(name).or_else(aliased).ok_or_else(unknown)
    }

    /// A buffer's type under one of its names. The declarations of one binding may differ in it.
    pub fn layout_of(&self, buffer: ResourceId, name: &str) -> &Arc<Layout> {
        match self.aliases[buffer.index()].iter().find(|alias| alias.name == name) {
            Some(alias) if self.buffers[buffer].name != name => &alias.layout,
            _ => &self.buffers[buffer].layout,
        }
    }

    /// The buffer, byte offset and type that text such as `"Params.shift"` names.
    pub fn follow(&self, path: &Node) -> Result<(ResourceId, u32, &Layout)> {
        let text = path.text()?;
        let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
        let buffer = self.find(path, name)?;
        let (offset, layout) = data::follow(path, self.layout_of(buffer, name), rest)?;
        Ok((buffer, offset, layout))
    }
}
