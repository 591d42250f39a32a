//! The passes of a scenario as they are written, so that one inside a `for` counts once.

use serde_json::Value;

use super::text::{Change, KeyPath, extended};
use super::typed;
use crate::base::error::{Result, bail};
use crate::scenario::json::JsonNode;
use crate::scenario::parse::{Repetition, workgroups};
use crate::scenario::{FaultPlace, Loaded};

/// A pass that is dispatched.
#[derive(Debug)]
pub struct WrittenPass {
    /// Where its `workgroups` key is, or would be.
    key_path: KeyPath,
    /// Its entry point or shader, if it names either. Otherwise this is empty.
    pub name: String,
    /// The number of its first run among the passes of the loaded scenario.
    pub number: usize,
    pub workgroups: [u32; 3],
    /// Where the counts of workgroups are read from, if the dispatch is indirect.
    pub indirect: Option<IndirectSource>,
    /// The threads of a workgroup along x, y and z, if the kernel is known.
    pub workgroup_size: Option<[u32; 3]>,
    /// Why the `workgroups` that it has or inherits cannot be read, if they cannot.
    pub fault: Option<String>,
}

/// The object under an indirect dispatch's `workgroups`, as it is written.
#[derive(Debug)]
pub struct IndirectSource {
    key_path: KeyPath,
    /// The buffer, or a path into it.
    pub target: String,
    /// It is empty if the scenario gives none.
    pub offset: String,
    /// The text of the whole object, by which a load names its fault.
    text: String,
}

impl IndirectSource {
    fn read(Item { node, key_path }: Item) -> Self {
        let literal = |key| node.get(key).and_then(|value| value.literal().ok()).unwrap_or_default().into();
        Self { key_path, target: literal("indirect"), offset: literal("offset"), text: node.source_text().into() }
    }

    /// This checks only that the offset is a number. Loading finds a place that no buffer has.
    pub fn set(&self, target: &str, offset: &str) -> Result<Vec<Change>> {
        let offset_path = extended(&self.key_path, &["offset"]);
        let offset_change = match typed::single(offset)? {
            Some(value) => Change::Set(offset_path, typed::node(&value)?.u32()?.into()),
            None => Change::Remove(offset_path),
        };
        Ok(vec![Change::Set(extended(&self.key_path, &["indirect"]), target.trim().into()), offset_change])
    }
}

/// A key of `set` or `for`, whose values are plain numbers.
#[derive(Debug)]
pub struct PassWrite {
    key_path: KeyPath,
    /// What is written to, such as `params.shift`.
    pub target: String,
    /// It is a `for`, which repeats its passes once for each value.
    pub repeats: bool,
    pub values: Vec<String>,
    pub fault: Option<String>,
}

/// A value in a scenario, and the path to it.
#[derive(Clone)]
pub(super) struct Item<'n> {
    pub node: &'n JsonNode,
    pub key_path: KeyPath,
}

impl WrittenPass {
    pub(super) fn all(root: &JsonNode, loaded: Option<&Loaded>) -> Vec<Self> {
        let mut passes = Vec::new();
        add_passes(&Item { node: root, key_path: Vec::new() }, None, 0, &mut passes);
        if let Some(loaded) = loaded {
            let scenario = &loaded.scenario;
            for pass in &mut passes {
                if let Some(source) = &pass.indirect {
                    pass.fault = loaded.fault(FaultPlace::Indirect, &source.text).map(String::from);
                }
                let kernel = scenario.passes.get(pass.number).map(|run| &scenario.kernels[run.kernel]);
                pass.workgroup_size = kernel.map(|kernel| kernel.debug_info.workgroup_size);
            }
        }
        passes
    }

    /// The threads of the whole dispatch along x, y and z.
    pub fn threads(&self) -> Option<[u64; 3]> {
        let size = self.workgroup_size?;
        Some(std::array::from_fn(|axis| u64::from(self.workgroups[axis]) * u64::from(size[axis])))
    }

    pub fn set_workgroups(&self, counts: &[u32]) -> Result<Vec<Change>> {
        let value = Value::from(counts);
        workgroups::parse(&typed::node(&value)?)?;
        Ok(vec![Change::Set(self.key_path.clone(), value)])
    }
}

/// Adds the passes that `pass` stands for, whose first run has this `number`. Returns how many runs they make.
fn add_passes<'n>(pass: &Item<'n>, inherited: Option<Item<'n>>, number: usize, passes: &mut Vec<WrittenPass>) -> usize {
    let key_path = extended(&pass.key_path, &["workgroups"]);
    let own = pass.node.get("workgroups").map(|node| Item { node, key_path: key_path.clone() });
    let counts = own.or(inherited);

    let mut runs: usize = 0;
    for inner in items_under(pass, "passes") {
        runs = runs.saturating_add(add_passes(&inner, counts.clone(), number.saturating_add(runs), passes));
    }
    if !pass.node.has("passes") {
        let name = pass_name(pass).into();
        let mut written = WrittenPass {
            key_path,
            name,
            number,
            workgroups: [1; 3],
            indirect: None,
            workgroup_size: None,
            fault: None,
        };
        if let Some(counts) = counts {
            match workgroups::parse(counts.node) {
                _ if counts.node.is_object() => written.indirect = Some(IndirectSource::read(counts)),
                Ok(parsed) => written.workgroups = parsed,
                Err(error) => {
                    // The fix belongs where the mistake is, which may be in an outer pass.
                    written.key_path = counts.key_path;
                    written.fault = Some(error.message().into());
                }
            }
        }
        passes.push(written);
        runs = 1;
    }
    runs.saturating_mul(Repetition::of(pass.node).map_or(1, |repetition| repetition.rounds))
}

/// The entry point, or else the shader without its folders. The shader of the whole scenario tells no passes apart.
fn pass_name<'n>(pass: &Item<'n>) -> &'n str {
    let name = match (pass.node.get("entry"), pass.node.get("shader")) {
        (Some(entry), _) => entry.text_or_empty(),
        (None, Some(shader)) if !pass.key_path.is_empty() => shader.text_or_empty(),
        (None, _) => "",
    };
    name.rsplit('/').next().unwrap_or(name)
}

impl PassWrite {
    pub(super) fn all(root: &JsonNode, loaded: Option<&Loaded>) -> Vec<Self> {
        let mut writes = Vec::new();
        for pass in pass_objects(root) {
            for key in ["set", "for"] {
                for property in pass.node.properties_of(key).unwrap_or_default() {
                    let Some(values) = typed::literals(&property.value) else { continue };
                    let target = property.name();
                    writes.push(Self {
                        key_path: extended(&pass.key_path, &[key, target]),
                        target: target.into(),
                        repeats: key == "for",
                        values,
                        fault: loaded.and_then(|loaded| loaded.fault(FaultPlace::Write, target)).map(String::from),
                    });
                }
            }
        }
        writes
    }

    /// This checks only that the values are numbers. Loading finds those that do not fit their target.
    pub fn set(&self, typed: &str) -> Result<Vec<Change>> {
        let words = typed::words(typed);
        if words.is_empty() {
            bail!("`{}` needs a value", self.target);
        }
        let values = typed::list(&words);
        for item in typed::node(&values)?.items() {
            item.f64()?;
        }
        let value = if self.repeats || words.len() > 1 { values } else { typed::number(&words[0]) };
        Ok(vec![Change::Set(self.key_path.clone(), value)])
    }
}

/// The scenario itself, and every pass within it, in the order of the text.
pub(super) fn pass_objects(root: &JsonNode) -> Vec<Item<'_>> {
    let mut objects = Vec::new();
    let mut pending = vec![Item { node: root, key_path: Vec::new() }];
    while let Some(object) = pending.pop() {
        pending.extend(items_under(&object, "passes").into_iter().rev());
        objects.push(object);
    }
    objects
}

/// The items under a key of an object. A list of one may be written as its item, which then has no index.
pub(super) fn items_under<'n>(object: &Item<'n>, key: &str) -> Vec<Item<'n>> {
    let Some(value) = object.node.get(key) else { return Vec::new() };
    let key_path = extended(&object.key_path, &[key]);
    if !value.is_list() {
        return vec![Item { node: value, key_path }];
    }
    let items = value.items().iter().enumerate();
    items.map(|(index, node)| Item { node, key_path: extended(&key_path, &[&index.to_string()]) }).collect()
}
