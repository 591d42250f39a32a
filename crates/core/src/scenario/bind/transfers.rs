//! Resolves the items of a pass's `transfers`, such as `{ "to": "b", "from": "a", "bytes": 64 }`.

use std::collections::HashMap;

use super::addresses;
use super::binder::Binder;
use super::recorded_addresses::ADDRESS_BYTES;
use crate::base::error::{Result, counted};
use crate::files::FilePath;
use crate::scenario::contents::{has_pointers, is_raw};
use crate::scenario::format::paths;
use crate::scenario::json::JsonNode;
use crate::scenario::model::{BufferOffset, Transfer, TransferSource};
use crate::scenario::parse::UnboundPass;

/// The keys that say where the bytes come from. A transfer has one of them.
const SOURCE_KEYS: [&str; 3] = ["from", "fill", "file"];

/// The files that transfers name, each of which is read once.
#[derive(Default)]
pub struct TransferFiles {
    pub contents: Vec<Vec<u8>>,
    indices: HashMap<FileKey, usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct FileKey {
    path: FilePath,
    /// If the file has pointers, where it starts among the 8 bytes of one.
    misalignment: Option<u32>,
}

/// Creates the buffers that only transfers name, and so get no type from a shader. Every pass must be bound already.
pub fn create_buffers(binder: &mut Binder, passes: &[UnboundPass]) -> Result<()> {
    for transfer in passes.iter().flat_map(|pass| &pass.transfers) {
        for name in ["to", "from"].into_iter().filter_map(|key| transfer.get(key)) {
            binder.create_as_words(name.text()?)?;
        }
    }
    Ok(())
}

pub fn resolve(binder: &mut Binder, node: &JsonNode, files: &mut TransferFiles) -> Result<Transfer> {
    check_keys(node)?;
    binder.spend_on_pass(size_of::<Transfer>(), node)?;
    let to = read_place(binder, node, "to", "offset")?;
    let given_len = node.u32_of("bytes")?;
    let rest_of = |binder: &Binder, place: BufferOffset| binder.table.size(place.buffer) as u32 - place.offset;

    let transfer = if node.has("from") {
        let from = read_place(binder, node, "from", "from_offset")?;
        let bytes = given_len.unwrap_or(rest_of(binder, from));
        check_range(binder, node, from, bytes)?;
        Transfer { to, bytes, source: TransferSource::Copy(from) }
    } else if let Some(word) = node.get("fill") {
        Transfer { to, bytes: given_len.unwrap_or(rest_of(binder, to)), source: TransferSource::Fill(word.u32()?) }
    } else {
        let index = files.find_or_read(binder, node, to)?;
        let bytes = files.contents[index].len() as u32;
        if let Some(given_len) = given_len
            && given_len != bytes
        {
            return Err(node.required("bytes")?.error(format!("`bytes` is {given_len}, but the file has {bytes}")));
        }
        Transfer { to, bytes, source: TransferSource::File(index) }
    };
    check_range(binder, node, to, transfer.bytes)?;
    Ok(transfer)
}

fn check_keys(node: &JsonNode) -> Result<()> {
    let mut sources = SOURCE_KEYS.into_iter().filter(|key| node.has(key));
    let Some(first) = sources.next() else {
        return Err(node.error("a transfer needs one of `from`, `fill` and `file`"));
    };
    if let Some(second) = sources.next() {
        return Err(node.required(second)?.error(format!("a transfer cannot have both `{first}` and `{second}`")));
    }
    for (key, source) in [("from_offset", "from"), ("pointers", "file")] {
        if let Some(value) = node.get(key)
            && first != source
        {
            return Err(value.error(format!("`{key}` goes with `{source}`")));
        }
    }
    Ok(())
}

/// Reads a buffer's name and a byte offset, which is at most the buffer's size.
fn read_place(binder: &Binder, node: &JsonNode, name_key: &str, offset_key: &str) -> Result<BufferOffset> {
    let name = node.required(name_key)?;
    let buffer = binder.table.find_named(name)?;
    if binder.table.resources[buffer].texture().is_some() {
        return Err(name.error(format!("`{}` is a texture, and a transfer takes only buffers", name.text()?)));
    }
    let offset = node.u32_of(offset_key)?.unwrap_or(0);
    let size = binder.table.size(buffer);
    if offset as usize > size {
        let message = format!("this is past the end of `{}`, which has {}", name.text()?, counted(size, "byte"));
        return Err(node.required(offset_key)?.error(message));
    }
    Ok(BufferOffset { buffer, offset })
}

fn check_range(binder: &Binder, node: &JsonNode, start: BufferOffset, len: u32) -> Result<()> {
    let size = binder.table.size(start.buffer);
    if start.span(len).end <= size {
        return Ok(());
    }
    let name = &binder.table.resources[start.buffer].name;
    let message = format!("`{name}` has {}, too few for {len} at byte {}", counted(size, "byte"), start.offset);
    Err(node.get("bytes").unwrap_or(node).error(message).help("the offsets and the length of a transfer count bytes"))
}

/// Reads the raw file that `node` names.
pub fn read_file(binder: &Binder, node: &JsonNode) -> Result<Vec<u8>> {
    let path = paths::existing_file(binder.context.scenario, node)?;
    if !is_raw(&path) {
        return Err(node
            .error("a transfer takes raw bytes, from a file that ends in .bin")
            .help("`set` takes numbers"));
    }
    let bytes = binder.context.files.data(&path).map_err(|error| node.locate(error))?;
    binder.context.budget.check(bytes.len() as u64).map_err(|error| node.locate(error))?;
    Ok(bytes)
}

impl TransferFiles {
    fn find_or_read(&mut self, binder: &mut Binder, transfer: &JsonNode, to: BufferOffset) -> Result<usize> {
        let node = transfer.required("file")?;
        let misalignment = if has_pointers(transfer)? { Some(to.offset % ADDRESS_BYTES as u32) } else { None };
        let key = FileKey { path: binder.context.scenario.sibling(node.text()?), misalignment };
        if let Some(&index) = self.indices.get(&key) {
            return Ok(index);
        }

        let mut bytes = read_file(binder, node)?;
        binder.context.budget.spend(bytes.len() as u64);
        if let Some(start) = misalignment {
            addresses::relocate(binder, &mut bytes, start);
        }
        self.indices.insert(key, self.contents.len());
        self.contents.push(bytes);
        Ok(self.contents.len() - 1)
    }
}
