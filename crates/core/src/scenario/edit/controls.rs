//! Finds the parts of a scenario that the window has controls for.

use super::text::KeyPath;
use crate::files::SourceFile;
use crate::scenario::contents::masks;
use crate::scenario::json::{self, JsonNode, Property};
use crate::scenario::parse::workgroups;
use crate::values::lanes::LaneMask;

/// What the window can change in a scenario, in the order in which the text has it.
#[derive(Debug, Default)]
pub struct Controls {
    pub buffers: Vec<BufferControl>,
    pub plain_constants: Vec<ConstantControl>,
    pub passes: Vec<PassControl>,
    /// These must be rewritten when the scenario is saved to another folder.
    pub named_files: Vec<NamedFile>,
}

/// What can be changed about one entry of `buffers`.
#[derive(Debug)]
pub struct BufferControl {
    pub name: String,
    pub mask: Option<LaneMask>,
    pub partition: Option<Vec<LaneMask>>,
    pub count: Option<u32>,
}

/// A constant that has a plain value, and no choices.
#[derive(Debug)]
pub struct ConstantControl {
    pub name: String,
    pub value: String,
}

/// A pass as it is written, so that one inside a `for` counts once.
#[derive(Debug)]
pub struct PassControl {
    /// Where its `workgroups` key is, or would be.
    pub key_path: KeyPath,
    /// Its entry point or shader, if it names either. Otherwise this is empty.
    pub name: String,
    pub workgroups: [u32; 3],
}

/// A file or folder that the scenario names.
#[derive(Debug)]
pub struct NamedFile {
    pub key_path: KeyPath,
    /// The path as it is written, which is relative to the scenario.
    pub name: String,
}

/// An item of a list, and the path to it.
struct Item<'n> {
    node: &'n JsonNode,
    key_path: KeyPath,
}

impl Controls {
    /// Finds the controls of a scenario's text. Text that is not JSON, such as a Slang test, has none.
    ///
    /// A value that cannot be read gets no control. It is for loading to report mistakes.
    pub fn of(text: &str) -> Self {
        let mut controls = Self::default();
        let Ok(root) = json::parse(SourceFile { name: String::new(), text: text.into() }) else { return controls };

        let section = |key: &str| root.properties_of(key).unwrap_or_default();
        controls.buffers = section("buffers").iter().map(BufferControl::of).collect();
        controls.plain_constants = section("constants").iter().filter_map(ConstantControl::of).collect();
        controls.add_data_files("buffers", section("buffers"));
        controls.add_data_files("expect", section("expect"));
        controls.add_passes(&root, &[], [1; 3]);
        controls
    }

    fn add_data_files(&mut self, section: &str, entries: &[Property]) {
        for entry in entries {
            if let Ok(Some(name)) = entry.value.text_of("file") {
                let key_path = vec![section.into(), entry.name().into(), "file".into()];
                self.named_files.push(NamedFile { key_path, name: name.into() });
            }
        }
    }

    /// Adds the controls of the scenario or the pass at `path`, and of the passes inside it.
    fn add_passes(&mut self, node: &JsonNode, path: &[String], inherited_workgroups: [u32; 3]) {
        for key in ["shader", "include"] {
            for item in items_under(node, path, key) {
                self.named_files.push(NamedFile { key_path: item.key_path, name: item.node.text_or_empty().into() });
            }
        }

        let workgroups = match node.get("workgroups").map(workgroups::parse) {
            Some(Ok(counts)) => counts,
            _ => inherited_workgroups,
        };
        if !node.has("passes") {
            let name = pass_name(node, path).into();
            self.passes.push(PassControl { key_path: extended(path, "workgroups"), name, workgroups });
        }
        for inner in items_under(node, path, "passes") {
            self.add_passes(inner.node, &inner.key_path, workgroups);
        }
    }
}

impl BufferControl {
    fn of(buffer: &Property) -> Self {
        let entry = &buffer.value;
        Self {
            name: buffer.name().into(),
            mask: entry.get("mask").and_then(|mask| masks::parse_mask(mask).ok()),
            partition: entry.get("partition").and_then(|parts| masks::parse_partition(parts).ok()),
            count: entry.get("count").and_then(|count| count.u32().ok()),
        }
    }
}

impl ConstantControl {
    fn of(constant: &Property) -> Option<Self> {
        let value = constant.value.literal().ok()?;
        Some(Self { name: constant.name().into(), value: value.into() })
    }
}

/// The entry point, or else the shader without its folders. The shader of the whole scenario tells no passes apart.
fn pass_name<'n>(pass: &'n JsonNode, path: &[String]) -> &'n str {
    let name = match (pass.get("entry"), pass.get("shader")) {
        (Some(entry), _) => entry.text_or_empty(),
        (None, Some(shader)) if !path.is_empty() => shader.text_or_empty(),
        (None, _) => "",
    };
    name.rsplit('/').next().unwrap_or(name)
}

/// The items under a key of the object at `path`. A list of one may be written as its item, which then has no index.
fn items_under<'n>(object: &'n JsonNode, path: &[String], key: &str) -> Vec<Item<'n>> {
    let Some(value) = object.get(key) else { return Vec::new() };
    let key_path = extended(path, key);
    if !value.is_list() {
        return vec![Item { node: value, key_path }];
    }
    let items = value.items().iter().enumerate();
    items.map(|(index, node)| Item { node, key_path: extended(&key_path, &index.to_string()) }).collect()
}

fn extended(path: &[String], key: &str) -> KeyPath {
    [path, &[key.to_owned()]].concat()
}
