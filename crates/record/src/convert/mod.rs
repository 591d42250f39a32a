//! Turns a journal into scenarios.
//!
//! The journal has what each dispatch bound, before it ran and after. A scenario has buffers that last from pass to pass.
//! So the converter follows what each of the scenario's buffers holds, and wherever the next dispatch found something
//! else there, it adds a transfer. That covers copies, fills, the host's writes, and all work that was not recorded.

mod addresses;
mod bindings;
mod buffers;
mod constants;
mod data;
mod kernels;
mod names;
mod origins;
mod overlaps;
mod parameters;
mod passes;
mod precision;
mod scenario;
mod texels;
mod textures;
mod usage;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use lanescope_compile::Compiler;
use lanescope_core::base::error::{ErrorKind, Result};
use lanescope_core::base::limits::Limits;
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::scenario::{Overrides, template};
use lanescope_core::shader::Context;
use lanescope_layer::journal::Kernel;
use lanescope_layer::settings::{JournalFolder, Settings};
use serde_json::Value;

use self::bindings::Usable;
use self::kernels::KernelReader;
use self::scenario::Draft;
use crate::folder::{OutputFolder, SCENARIO_FILE, scenario_for_wave_size};
use crate::journal::{Journal, LeftOut};
use crate::numbers::name_dispatches;
use crate::remarks;
use crate::summary::Summary;

#[derive(Clone, Copy, PartialEq)]
pub enum Thoroughness {
    /// The program is still running.
    Draft,
    /// Each scenario is loaded once it is written, and a kernel that keeps it from loading is left out.
    Final,
}

pub struct Converter {
    folder: OutputFolder,
    settings: Settings,
    reader: KernelReader,
    /// The kernels whose passes do not load, with the reason.
    refused: HashMap<Kernel, String>,
}

/// The dispatches of one scenario.
struct Group<'g, 'j> {
    file: String,
    wave_size: Option<u32>,
    dispatches: Vec<&'g Usable<'j>>,
}

impl Converter {
    pub fn new(journal: JournalFolder, output: PathBuf, settings: Settings) -> Self {
        Self {
            folder: OutputFolder::new(output),
            settings,
            reader: KernelReader::new(journal),
            refused: HashMap::new(),
        }
    }

    pub fn write(&mut self, journal: &Journal, thoroughness: Thoroughness) -> Result<Summary> {
        self.folder.start_again();
        let mut left_out = journal.left_out.clone();
        let usable = self.usable_dispatches(journal, &mut left_out)?;
        let groups = group_by_wave_size(&usable);

        let mut remarks = remarks::on_left_out(&left_out);
        remarks.extend(remarks::on_end(journal, &self.settings));
        for Group { file, wave_size, dispatches } in groups.iter().skip(1) {
            let numbers: Vec<u64> = dispatches.iter().map(|usable| usable.number()).collect();
            let size = wave_size.unwrap_or_default();
            remarks.push(format!(
                "a scenario has one wave size, so {file} has what ran at {size}: {}",
                name_dispatches(&numbers)
            ));
        }

        let mut summary = Summary { written: usable.len(), remarks: remarks.clone(), ..Summary::default() };
        for group in &groups {
            let draft = self.draft(journal, group);
            summary.remarks.extend(draft.remarks.iter().cloned());
            let json = draft.into_json(&remarks, &mut self.folder)?;
            summary.scenarios.push(self.folder.write_scenario(&group.file, &template::pretty(&json, 0))?);

            if thoroughness == Thoroughness::Final
                && let Err(error) = self.load(&json)
            {
                if error.kind() != ErrorKind::Limit && self.find_refused_kernels(journal, group)? {
                    return self.write(journal, thoroughness);
                }
                summary.remarks.push(format!("{} does not open as it is:\n{error}", group.file));
            }
        }
        summary.tip = self.reader.tip_on_sources(&self.folder);
        self.folder.remove_unused()?;
        Ok(summary)
    }

    /// Adds the dispatches that no scenario can hold to `left_out`, and returns the others.
    fn usable_dispatches<'j>(&mut self, journal: &'j Journal, left_out: &mut Vec<LeftOut>) -> Result<Vec<Usable<'j>>> {
        self.reader.start_again();
        let mut usable = Vec::new();
        for (position, recorded) in journal.recorded.iter().enumerate() {
            let dispatch = &recorded.dispatch;
            let mut kernel = self.reader.read(dispatch, &mut self.folder)?;
            if let Some(reason) = self.refused.get(&dispatch.kernel) {
                kernel = Err(reason.clone());
            }
            match kernel.and_then(|kernel| Usable::new(recorded, position, kernel)) {
                Ok(dispatch) => usable.push(dispatch),
                Err(reason) => left_out.push(LeftOut { heading: dispatch.heading.clone(), reason }),
            }
        }
        Ok(usable)
    }

    fn draft<'j>(&self, journal: &'j Journal, group: &Group<'_, 'j>) -> Draft<'j> {
        let mut draft = Draft::new(journal, &self.settings, group.wave_size);
        for usable in &group.dispatches {
            draft.add_pass(usable);
        }
        draft
    }

    fn load(&self, json: &Value) -> Result<()> {
        let path = FilePath::Disk(self.folder.path.join(SCENARIO_FILE));
        let files = Files::with_edits([(path.clone(), template::pretty(json, 0))].into());
        let context = Context { files: &files, limits: &Limits::default(), progress: &Progress::default() };
        lanescope_core::scenario::load(&path, &Overrides::default(), &mut Compiler::new(None), &context).map(drop)
    }

    /// Loads the first dispatch of each kernel by itself. Returns whether any failed.
    fn find_refused_kernels(&mut self, journal: &Journal, group: &Group) -> Result<bool> {
        let refused_before = self.refused.len();
        let mut tried: Vec<&Kernel> = Vec::new();
        for &usable in &group.dispatches {
            let kernel = &usable.recorded.dispatch.kernel;
            if tried.contains(&kernel) {
                continue;
            }
            tried.push(kernel);
            let alone = Group { file: String::new(), wave_size: group.wave_size, dispatches: vec![usable] };
            let json = self.draft(journal, &alone).into_json(&[], &mut self.folder)?;
            if let Err(error) = self.load(&json) {
                self.refused.insert(kernel.clone(), error.message().into());
            }
        }
        Ok(self.refused.len() > refused_before)
    }
}

/// The first group has the commonest wave size, and all the dispatches to which the size does not matter.
fn group_by_wave_size<'g, 'j>(usable: &'g [Usable<'j>]) -> Vec<Group<'g, 'j>> {
    let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
    for size in usable.iter().filter_map(Usable::wave_size) {
        *counts.entry(size).or_default() += 1;
    }
    let commonest = counts.iter().max_by_key(|(_, count)| **count).map(|(&size, _)| size);

    let mut groups = vec![Group { file: SCENARIO_FILE.into(), wave_size: commonest, dispatches: Vec::new() }];
    for &size in counts.keys().filter(|&&size| Some(size) != commonest) {
        groups.push(Group { file: scenario_for_wave_size(size), wave_size: Some(size), dispatches: Vec::new() });
    }
    for dispatch in usable {
        let index = groups.iter().position(|group| group.wave_size == dispatch.wave_size()).unwrap_or(0);
        groups[index].dispatches.push(dispatch);
    }
    groups.retain(|group| !group.dispatches.is_empty());
    groups
}
