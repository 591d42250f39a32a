//! Device addresses such as `"&items[4]"` and `"&items+12"`: where a scenario puts them, and what numbers they are.
//!
//! An address can be worked out only once its buffer has a type, so all of them are written at the end. Until then they
//! go into the address book, from which `pointer_search` learns what each pass can reach.

use super::address_book::{FirstAddress, HeldPointer, TargetId};
use super::binder::{Binder, array_of_words};
use super::recorded_addresses::{ADDRESS_BYTES, recorded_address};
use super::resource_table::split_name;
use super::transfers;
use crate::base::error::{ErrorKind, Result};
use crate::kernel::device_address;
use crate::scenario::contents::{self, BUFFER_SIZE_LIMIT, PlacedAddress, PlacedValues, follow_path, place};
use crate::scenario::json::{JsonNode, Property};
use crate::scenario::model::{PlacedNumber, ResourceId};
use crate::scenario::parse::{GivenContents, UnboundPass};
use crate::values::scalar::Scalar;

/// The parts of `"&items[3].key+12"`.
struct AddressParts<'p> {
    name: &'p str,
    members: &'p str,
    added_bytes: Option<&'p str>,
}

/// The addresses that a `set` writes.
struct SetAddresses {
    holder: String,
    values: PlacedValues,
}

/// Noting addresses in the address book.
impl<'a> Binder<'a> {
    fn parts_of<'p>(&self, address: &'p PlacedAddress) -> AddressParts<'p> {
        let (path, added_bytes) = match address.path().rsplit_once('+') {
            Some((path, added)) if self.given(address.path()).is_none() => (path.trim_end(), Some(added)),
            _ => (address.path(), None),
        };
        let (name, members) = split_name(path, |name| self.given(name).is_some());
        AddressParts { name, members, added_bytes }
    }

    fn held_pointer(&mut self, address: &PlacedAddress) -> HeldPointer {
        let name = self.parts_of(address).name;
        HeldPointer { offset: address.offset, target: self.addresses.target(name, &address.node) }
    }

    /// Notes an address in the first contents of `holder`, whose own name is `name`.
    pub fn add_first_address(&mut self, holder: ResourceId, name: &str, address: PlacedAddress) -> TargetId {
        let pointer = self.held_pointer(&address);
        self.addresses.holder(name).add_lasting(pointer);
        self.addresses.to_write.push(FirstAddress { holder, address });
        pointer.target
    }

    /// Notes the recorded addresses in the first contents of a buffer, unless a transfer has done so already.
    pub fn note_recorded_contents(&mut self, name: &str, bytes: &[u8]) {
        if !self.addresses.has_holder(name) {
            self.note_recorded_bytes(name, 0, bytes);
        }
    }

    /// Notes that recorded bytes are written to a buffer, from the offset `start` on.
    fn note_recorded_bytes(&mut self, holder: &str, start: u32, bytes: &[u8]) {
        let mut pointers = Vec::new();
        for found in self.recorded_addresses.scan(bytes, start) {
            let target = self.addresses.target(found.target.name(), &found.target.key);
            pointers.push(HeldPointer { offset: start + found.position as u32, target });
        }
        self.addresses.holder(holder).replace(start..start + bytes.len() as u32, &pointers);
    }

    /// Notes what the transfers and the writes before a pass do to addresses. Their mistakes are reported later.
    pub fn note_preparation(&mut self, pass: &'a UnboundPass) {
        for transfer in &pass.transfers {
            if let Err(error) = self.note_transfer(transfer) {
                log::debug!("no addresses are taken from a transfer: {}", error.message());
            }
        }
        for write in &pass.writes {
            if !self.table.has_start_of(write.name()) {
                self.addresses.waiting_writes.push(write);
            } else if let Some(SetAddresses { holder, values }) = self.addresses_set_by(write) {
                for PlacedNumber { offset, number } in values.numbers {
                    self.addresses.holder(&holder).replace(offset..offset + number.scalar.bytes(), &[]);
                }
                for address in &values.addresses {
                    let pointer = self.held_pointer(address);
                    self.addresses.holder(&holder).replace(0..0, &[pointer]);
                }
            }
        }
    }

    /// Notes the writes whose buffers have been created by now. They are out of order, so they replace nothing.
    pub fn note_waiting_writes(&mut self) {
        for write in std::mem::take(&mut self.addresses.waiting_writes) {
            if !self.table.has_start_of(write.name()) {
                self.addresses.waiting_writes.push(write);
            } else if let Some(SetAddresses { holder, values }) = self.addresses_set_by(write) {
                for address in &values.addresses {
                    let pointer = self.held_pointer(address);
                    self.addresses.holder(&holder).add_lasting(pointer);
                }
            }
        }
    }

    fn addresses_set_by(&self, write: &Property) -> Option<SetAddresses> {
        let target = self.table.follow(&write.key).ok()?;
        let values = place(&write.value, target.layout, target.offset).ok()?;
        Some(SetAddresses { holder: self.table.resources[target.buffer].name.clone(), values })
    }

    fn note_transfer(&mut self, transfer: &JsonNode) -> Result<()> {
        let holder = self.holder_named(transfer.required("to")?.text()?)?;
        let start = transfer.u32_of("offset")?.unwrap_or(0);
        let len = transfer.u32_of("bytes")?;
        if let Some(file) = transfer.get("file")
            && contents::has_pointers(transfer)?
        {
            let bytes = transfers::read_file(self, file)?;
            self.note_recorded_bytes(&holder, start, &bytes);
            return Ok(());
        }

        let mut pointers = Vec::new();
        if let Some(source) = transfer.text_of("from")? {
            let source = self.holder_named(source)?;
            let from = transfer.u32_of("from_offset")?.unwrap_or(0);
            pointers = self.addresses.holder(&source).pointers_in(from..from + len.unwrap_or(i32::MAX as u32));
            for pointer in &mut pointers {
                pointer.offset = pointer.offset - from + start;
            }
        }
        self.addresses.holder(&holder).replace(start..start + len.unwrap_or(0), &pointers);
        Ok(())
    }

    /// The name that the address book has for a buffer. The recorded addresses that it starts with are in the book from
    /// now on, even if it has no type yet.
    fn holder_named(&mut self, name: &str) -> Result<String> {
        if let Some(buffer) = self.table.lookup(name) {
            return Ok(self.table.resources[buffer].name.clone());
        }
        if !self.addresses.has_holder(name)
            && let Some(GivenContents::Json(entry)) = self.given(name).map(|given| &given.contents)
            && contents::has_pointers(entry)?
        {
            let built = contents::build(entry, &array_of_words(), None, &self.context)?;
            self.note_recorded_contents(name, &built.bytes);
        }
        Ok(name.into())
    }
}

/// The number that an address stands for.
///
/// If no kernel can follow it, its buffer was never created. It is then the recorded address, or else null.
fn resolve(binder: &Binder, address: &PlacedAddress) -> Result<PlacedNumber> {
    let node = &address.node;
    let AddressParts { name, members, added_bytes } = binder.parts_of(address);
    let mut added = 0;
    if let Some(text) = added_bytes {
        added =
            Scalar::U64.parse(text.trim()).map_err(|cause| node.error(cause).help("`+` takes a number of bytes"))?.bits;
        if added >= BUFFER_SIZE_LIMIT {
            return Err(node.error_of_kind(ErrorKind::Limit, "this is past the limit of 2 GiB for one buffer"));
        }
    }

    let bits = match binder.given(name) {
        Some(given) if binder.table.created_as(name).is_none() => {
            recorded_address(given).map_or(0, |start| start.wrapping_add(added))
        }
        _ => {
            let buffer = binder.table.find(name, node)?;
            let offset = follow_path(binder.table.layout_as(buffer, name), members, node)?.offset;
            device_address(buffer.index()) + u64::from(offset) + added
        }
    };
    Ok(PlacedNumber { offset: address.offset, number: Scalar::U64.with_bits(bits) })
}

pub fn resolve_all(binder: &Binder, addresses: &[PlacedAddress]) -> Result<Vec<PlacedNumber>> {
    addresses.iter().map(|address| resolve(binder, address)).collect()
}

/// Puts the scenario's addresses in place of the recorded ones, in bytes that go to the offset `start` of a buffer.
pub fn relocate(binder: &Binder, bytes: &mut [u8], start: u32) {
    for pointer in binder.recorded_addresses.scan(bytes, start) {
        if let Some(buffer) = binder.table.created_as(pointer.target.name()) {
            let address = device_address(buffer.index()) + pointer.offset;
            bytes[pointer.position..][..ADDRESS_BYTES].copy_from_slice(&address.to_le_bytes());
        }
    }
}

/// Writes the addresses into the first contents of their buffers. Every buffer must have been created.
pub fn write_all(binder: &mut Binder) -> Result<()> {
    for buffer in std::mem::take(&mut binder.addresses.to_relocate) {
        let mut bytes = std::mem::take(&mut binder.table.contents[buffer.index()]);
        relocate(binder, &mut bytes, 0);
        binder.table.contents[buffer.index()] = bytes;
    }
    for FirstAddress { holder, address } in std::mem::take(&mut binder.addresses.to_write) {
        let PlacedNumber { offset, number } = resolve(binder, &address)?;
        number.write(&mut binder.table.contents[holder.index()], offset as usize);
    }
    Ok(())
}
