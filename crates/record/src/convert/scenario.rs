//! A scenario while its passes are added, and the JSON that it ends as.

use std::collections::HashMap;
use std::path::Path;

use lanescope_core::base::error::Result;
use lanescope_core::base::limits::MIB;
use lanescope_core::values::scalar::{Scalar, ScalarKind, WORD_BYTES};
use lanescope_layer::settings::Settings;
use serde_json::{Map, Value, json};

use super::bindings::Usable;
use super::buffers::{Buffer, Buffers, Source, Transfer};
use super::data::Data;
use super::names::Names;
use super::parameters::Parameters;
use super::passes::{self, Pass};
use super::precision::{Precision, float_widths};
use super::textures::{Texture, Textures, sampler_keys};
use super::usage::Usage;
use crate::folder::{DATA, OutputFolder};
use crate::journal::Journal;

/// The most that is spent on keeping outputs that the program overwrites.
const MAX_SPARE_BYTES: u64 = 64 * MIB;

pub struct Draft<'j> {
    pub journal: &'j Journal,
    pub names: Names,
    pub buffers: Buffers<'j>,
    pub textures: Textures<'j>,
    pub parameters: Parameters,
    pub remarks: Vec<String>,
    command: Vec<String>,
    wave_size: Option<u32>,
    passes: Vec<Pass>,
    /// The buffer for each block of bytes from the host that is not written as values.
    constant_buffers: HashMap<Vec<u8>, usize>,
    /// The first of the journal's dispatches whose transfers have not been followed.
    next_position: usize,
}

impl<'j> Draft<'j> {
    pub fn new(journal: &'j Journal, settings: &Settings, wave_size: Option<u32>) -> Self {
        let mut buffers = Buffers::default();
        buffers.spare_bytes = MAX_SPARE_BYTES.min(settings.max_bytes / 4) as usize;
        Self {
            journal,
            names: Names::default(),
            buffers,
            textures: Textures::default(),
            parameters: Parameters::default(),
            remarks: Vec::new(),
            command: settings.command.clone(),
            wave_size,
            passes: Vec::new(),
            constant_buffers: HashMap::new(),
            next_position: 0,
        }
    }

    pub fn add_pass(&mut self, usable: &Usable<'j>) {
        for recorded in &self.journal.recorded[self.next_position..=usable.position] {
            for &transfer in &recorded.dispatch.transfers {
                self.buffers.origins.add_transfer(transfer);
            }
        }
        self.next_position = usable.position + 1;

        let usage = Usage::new(usable, &self.journal.chunks);
        let pass = passes::build(self, &usage);
        if usable.recorded.outputs.is_none() {
            self.remarks.push(format!(
                "dispatch {} had not ended when the recording did; it is pass {}, and nothing is expected of what it writes",
                usable.number(),
                self.passes.len()
            ));
        }
        if usable.read.uses_atomic_results {
            self.add_remark(format!(
                "{} uses what its atomics return, so its output may differ from the device's when threads run in another \
                 order; if it does, remove that output from `expect`",
                usable.read.file
            ));
        }
        self.passes.push(pass);
    }

    fn add_remark(&mut self, remark: String) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    /// Returns the name of a buffer that holds these bytes, and that nothing writes.
    pub fn constant_buffer(&mut self, declared_name: &str, bytes: &[u8], holds_addresses: bool) -> String {
        let index = *self.constant_buffers.entry(bytes.to_vec()).or_insert_with(|| {
            self.buffers.add(self.names.new_name([declared_name, "constants"]), None, Data::of_bytes(bytes))
        });
        self.buffers.list[index].holds_addresses |= holds_addresses;
        self.buffers.list[index].name.clone()
    }

    /// Stores the data in files. `remarks` are those on the whole recording.
    pub fn into_json(self, remarks: &[String], folder: &mut OutputFolder) -> Result<Value> {
        let mut entries = Map::new();
        let mut expected = Map::new();
        let has_raw_addresses = self.buffers.list.iter().any(|buffer| buffer.holds_addresses);
        for buffer in &self.buffers.list {
            let mut entry = buffer_entry(buffer, &buffer.initial, folder)?;
            if has_raw_addresses && let Some(address) = buffer.address {
                entry["device_address"] = format!("{address:#X}").into();
            }
            entries.insert(buffer.name.clone(), entry);
            if buffer.is_output && !buffer.is_unknown && buffer.current.len() > 0 {
                expected.insert(buffer.name.clone(), expected_buffer(buffer, folder)?);
            }
        }
        for texture in &self.textures.list {
            entries.insert(texture.name.clone(), texture_entry(texture, folder)?);
            if texture.is_output
                && let Some(contents) = &texture.current
            {
                let file = folder.store(DATA, &texture.name, "bin", &contents.to_vec())?;
                expected.insert(texture.name.clone(), with_tolerance(json!({ "file": file }), &texture.precision));
            }
        }
        entries.extend(self.textures.others.clone());
        entries
            .extend(self.parameters.blocks.iter().map(|block| (block.name.clone(), json!({ "data": block.initial }))));

        let program = Path::new(&self.command[0]).file_name().unwrap_or_default().display().to_string();
        let title = [&[program], &self.command[1..]].concat().join(" ");
        let mut scenario = json!({ "version": 1, "title": title, "about": self.about() });
        let remarks = [remarks, &self.remarks].concat();
        if !remarks.is_empty() {
            scenario["remarks"] = remarks.into();
        }
        if let Some(size) = self.wave_size {
            scenario["wave_size"] = size.into();
        }
        scenario["buffers"] = entries.into();
        scenario["passes"] = self.passes.iter().map(|pass| self.pass_json(pass, folder)).collect::<Result<_>>()?;
        if !expected.is_empty() {
            scenario["expect"] = expected.into();
        }
        Ok(scenario)
    }

    fn about(&self) -> String {
        let devices = self.journal.devices.join(" and ");
        let mut about = format!("Recorded on {devices}. The expectation is what the device left.");
        if let Some(size) = self.wave_size {
            about += &format!(
                " Its waves had {size} lanes; remove \"wave_size\" from the scenario to hold every size to that output."
            );
        }
        about
    }

    fn pass_json(&self, pass: &Pass, folder: &mut OutputFolder) -> Result<Value> {
        let mut keys = pass.keys.clone();
        if !pass.transfers.is_empty() {
            let transfers = pass.transfers.iter().map(|transfer| self.transfer_json(transfer, folder));
            keys.insert("transfers".into(), transfers.collect::<Result<_>>()?);
        }
        if !pass.set.is_empty() {
            keys.insert("set".into(), pass.set.clone().into());
        }
        Ok(keys.into())
    }

    fn transfer_json(&self, Transfer { to, source }: &Transfer, folder: &mut OutputFolder) -> Result<Value> {
        let buffer = &self.buffers.list[to.buffer];
        let mut json = json!({ "to": buffer.name });
        if to.offset > 0 {
            json["offset"] = to.offset.into();
        }
        match source {
            Source::Copy { from, bytes } => {
                json["bytes"] = (*bytes).into();
                json["from"] = self.buffers.list[from.buffer].name.as_str().into();
                if from.offset > 0 {
                    json["from_offset"] = from.offset.into();
                }
            }
            Source::Bytes(bytes) if let Some(word) = repeated_word(bytes, to.offset) => {
                json["bytes"] = bytes.len().into();
                json["fill"] = format!("{word:#X}").into();
            }
            Source::Bytes(bytes) => {
                json["file"] = folder.store(DATA, &buffer.name, "bin", bytes)?.into();
                if buffer.holds_addresses {
                    json["pointers"] = true.into();
                }
            }
        }
        Ok(json)
    }
}

/// The word that a fill at this offset would write these bytes with.
fn repeated_word(bytes: &[u8], offset: usize) -> Option<u32> {
    let (words, []) = bytes.as_chunks() else { return None };
    let first = words.first()?;
    let is_fill = offset.is_multiple_of(WORD_BYTES as usize) && words.iter().all(|word| word == first);
    if is_fill { Some(u32::from_le_bytes(*first)) } else { None }
}

fn buffer_entry(buffer: &Buffer, contents: &Data, folder: &mut OutputFolder) -> Result<Value> {
    if contents.is_zeroed() {
        return Ok(json!({ "bytes": contents.len(), "fill": 0 }));
    }
    let mut entry =
        json!({ "bytes": contents.len(), "file": folder.store(DATA, &buffer.name, "bin", &contents.to_vec())? });
    if buffer.holds_addresses {
        entry["pointers"] = true.into();
    }
    Ok(entry)
}

fn expected_buffer(buffer: &Buffer, folder: &mut OutputFolder) -> Result<Value> {
    let mut entry = buffer_entry(buffer, &buffer.current, folder)?;
    let mut hidden = buffer.precision.hidden_floats.clone();
    let mut declares_floats = true;
    if let Some(layout) = &buffer.layout {
        // A buffer that is declared to hold nothing but one type of float hides none of that type.
        hidden.retain(|&bits| layout.any_scalar(&|scalar| scalar != Scalar { kind: ScalarKind::Float, bits }));
        declares_floats = !float_widths(layout).is_empty();
    }
    if buffer.precision.tolerance == 0.0 || (hidden.is_empty() && !declares_floats) {
        return Ok(entry);
    }
    if !hidden.is_empty() {
        entry["floats"] = hidden.iter().map(|bits| format!("f{bits}")).collect();
    }
    Ok(with_tolerance(entry, &buffer.precision))
}

fn with_tolerance(mut entry: Value, precision: &Precision) -> Value {
    if precision.tolerance > 0.0 {
        entry["tolerance"] = precision.tolerance.into();
    }
    entry
}

fn texture_entry(texture: &Texture, folder: &mut OutputFolder) -> Result<Value> {
    let mut entry = json!({ "size": texture.view.size, "format": texture.view.format });
    if texture.view.levels > 1 {
        entry["mip_levels"] = texture.view.levels.into();
    }
    if texture.initial.is_zeroed() {
        entry["fill"] = 0.into();
    } else {
        entry["file"] = folder.store(DATA, &texture.name, "bin", &texture.initial.to_vec())?.into();
    }
    for (key, value) in texture.sampler.iter().flat_map(sampler_keys) {
        entry[key] = value;
    }
    Ok(entry)
}
