//! Everything that the window can change in a scenario, as its text now has it.

use serde_json::{Map, Value};

use super::constants::Constant;
use super::entry::{Contents, ContentsKind, Entry, Section};
use super::passes::{PassWrite, WrittenPass};
use super::text::{Change, KeyPath, extended};
use super::typed;
use crate::base::error::{Result, bail};
use crate::scenario::bind::{DEFAULT_TOLERANCE, parse_tolerance};
use crate::scenario::json::JsonNode;
use crate::scenario::{FaultPlace, Loaded};
use crate::trace::Trace;

/// An output with more values than this is too large to be written into a scenario.
const MAX_EXPECTED_VALUES: u64 = 1 << 20;

/// The values come from the text, and their types from the last load. So the form shows an edit at once, and works
/// while the scenario is refused.
#[derive(Debug, Default)]
pub struct Form {
    /// The last load that came as far as the buffers. Without one, the form has no buffers.
    pub loaded: Option<Loaded>,
    /// The text is JSON. Otherwise the form is empty.
    pub is_readable: bool,
    pub buffers: Vec<Entry>,
    /// One for each buffer that is written or that something is expected of.
    pub expected: Vec<Entry>,
    pub strays: Vec<Stray>,
    pub constants: Vec<Constant>,
    pub passes: Vec<WrittenPass>,
    pub writes: Vec<PassWrite>,
    /// It is empty if the scenario gives none.
    pub tolerance: String,
    tolerance_path: KeyPath,
    /// The scenario expects its output under `printout`, which the form cannot change.
    pub has_printout: bool,
    /// The scenario computes what it expects, so that holds for any inputs.
    pub has_reference: bool,
}

/// An entry of `buffers` or `expect` whose name no shader has.
#[derive(Debug)]
pub struct Stray {
    pub key_path: KeyPath,
    pub message: String,
}

impl Form {
    pub const DEFAULT_TOLERANCE: f64 = DEFAULT_TOLERANCE;

    /// This reads the whole text, but no more than the start of any buffer.
    pub fn of(text: &str, loaded: Option<Loaded>) -> Self {
        let Ok(root) = typed::parse(text) else { return Self { loaded, ..Self::default() } };
        let mut form = Self {
            is_readable: true,
            has_printout: root.has("printout"),
            has_reference: root.has("reference"),
            constants: Constant::all(&root, loaded.as_ref()),
            passes: WrittenPass::all(&root, loaded.as_ref()),
            writes: PassWrite::all(&root, loaded.as_ref()),
            ..Self::default()
        };
        if let Some(loaded) = &loaded {
            form.buffers = Entry::all_buffers(&root, loaded);
            form.expected = Entry::all_expected(&root, loaded);
            form.add_strays(&root, loaded);
        }
        form.read_tolerance(&root);
        Self { loaded, ..form }
    }

    fn add_strays(&mut self, root: &JsonNode, loaded: &Loaded) {
        for fault in &loaded.faults {
            let (section, entries) = match fault.place {
                FaultPlace::Buffer => (Section::Buffers, &self.buffers),
                FaultPlace::Expectation => (Section::Expect, &self.expected),
                FaultPlace::Write | FaultPlace::Indirect => continue,
            };
            let is_in_text = root.get(section.key()).is_some_and(|node| node.has(&fault.name));
            if is_in_text && !entries.iter().any(|entry| entry.name == fault.name) {
                let key_path = extended(&[], &[section.key(), &fault.name]);
                self.strays.push(Stray { key_path, message: fault.message.clone() });
            }
        }
    }

    /// The tolerance may also stand inside `expect`.
    fn read_tolerance(&mut self, root: &JsonNode) {
        let is_a_buffer = self.entry(Section::Expect, "tolerance").is_some();
        let inner = root.get("expect").and_then(|expect| expect.get("tolerance")).filter(|_| !is_a_buffer);
        self.tolerance_path = extended(&[], if inner.is_some() { &["expect", "tolerance"] } else { &["tolerance"] });
        if let Some(node) = inner.or(root.get("tolerance")) {
            self.tolerance = node.literal().unwrap_or_default().into();
        }
    }

    pub fn entry(&self, section: Section, name: &str) -> Option<&Entry> {
        let entries = if section == Section::Buffers { &self.buffers } else { &self.expected };
        entries.iter().find(|entry| entry.name == name)
    }

    /// Whether the last load was refused because of something that the form shows.
    pub fn has_faults(&self) -> bool {
        self.loaded.as_ref().is_some_and(|loaded| !loaded.faults.is_empty())
            || self.passes.iter().any(|pass| pass.fault.is_some())
    }

    pub fn has_expectation(&self) -> bool {
        self.has_printout || self.expected.iter().any(|entry| entry.contents != Contents::Nothing)
    }

    pub fn set_tolerance(&self, typed: &str) -> Result<Vec<Change>> {
        let path = self.tolerance_path.clone();
        let Some(value) = typed::single(typed)? else { return Ok(vec![Change::Remove(path)]) };
        parse_tolerance(&typed::node(&value)?)?;
        Ok(vec![Change::Set(path, value)])
    }

    /// Replaces all expected outputs, and keeps the tolerance.
    pub fn set_expectations(&self, mut outputs: Map<String, Value>) -> Vec<Change> {
        if self.tolerance_path.len() > 1 {
            outputs.insert("tolerance".into(), typed::number(&self.tolerance));
        }
        vec![Change::Remove(vec!["printout".into()]), Change::Set(vec!["expect".into()], outputs.into())]
    }

    /// The outputs of a run, as `expect` has them.
    pub fn outputs_of(trace: &Trace) -> Result<Map<String, Value>> {
        let mut outputs = Map::new();
        for id in trace.resource_ids().filter(|&id| trace.resources[id].is_output) {
            let buffer = &trace.resources[id];
            let bytes = trace.output(id);
            let count = buffer.layout.scalar_count(buffer.layout.runtime_array_len(bytes.len()));
            if count > MAX_EXPECTED_VALUES {
                bail!(
                    Limit,
                    "`{}` has {count} values, which is too many to list in a scenario; write it to a file with \
                     `lanescope run --dump`, and expect that file",
                    buffer.name
                );
            }
            let numbers = buffer.layout.numbers(bytes);
            outputs.insert(buffer.name.clone(), numbers.iter().map(|number| number.to_json()).collect());
        }
        Ok(outputs)
    }

    /// The arrays of numbers that the kernels start from. Masks, textures, and arrays after a header need chosen values.
    pub fn plain_inputs(&self) -> impl Iterator<Item = &Entry> {
        let inputs = self.buffers.iter().filter(|entry| entry.is_input && entry.is_plain_array());
        inputs.filter(|entry| !entry.contents.is_lanes() && entry.texture().is_none())
    }

    /// Fills each of the [`plain_inputs`](Self::plain_inputs) with a range, or with random numbers of an unused seed.
    pub fn fill_inputs(&self, kind: ContentsKind) -> Vec<Change> {
        let first_seed = self.unused_seed();
        let seeds = (0..).map(|index| first_seed.wrapping_add(index));
        self.plain_inputs().zip(seeds).flat_map(|(entry, seed)| entry.set_kind(kind, seed)).collect()
    }

    /// A seed above those of all buffers, so that no two of them get the same numbers.
    pub fn unused_seed(&self) -> u64 {
        let mut highest: u64 = 0;
        for entry in &self.buffers {
            if let Contents::Random { seed, .. } = &entry.contents {
                highest = highest.max(seed.parse().unwrap_or(0));
            }
        }
        highest.wrapping_add(1)
    }
}
