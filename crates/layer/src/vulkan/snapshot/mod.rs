//! Reads what a dispatch binds, before it runs and after, and writes that into the journal.

mod image_source;
mod sources;
mod staging;

use std::io;

use ash::prelude::VkResult;
use ash::vk;

use self::sources::{Source, Sources};
pub use self::staging::Staging;
use super::commands::Size;
use super::submit::{Bound, Chosen, Stream};
use crate::journal::{self, Contents, Dispatch, Entry, Heading, Resource};
use crate::session::Session;

const MIB: u64 = 1 << 20;

/// Why a dispatch is not recorded after all.
enum Failure {
    /// The dispatch is left out for this reason.
    Unsupported(String),
    /// The journal has reached its limit.
    Full,
    /// The queue cannot go on, so neither can the program's own work.
    Queue(vk::Result),
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::Unsupported(format!("its data cannot be written: {cause}"))
    }
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self::Unsupported(reason)
    }
}

impl Failure {
    /// `is_started` says that the dispatch's inputs are in the journal.
    fn report(self, session: &Session, heading: Heading, is_started: bool) -> VkResult<()> {
        match self {
            Self::Unsupported(reason) => session.write(&Entry::LeftOut { heading, reason }),
            Self::Full => {
                session.end_at_limit(heading.number);
                if is_started {
                    let reason = "its output would take the recording past its limit".into();
                    session.write(&Entry::LeftOut { heading, reason });
                }
            }
            Self::Queue(error) => return Err(error),
        }
        Ok(())
    }
}

/// A dispatch whose inputs are in the journal.
pub struct Snapshot {
    heading: Heading,
    sources: Vec<Source>,
}

impl Snapshot {
    /// Returns `None` if the dispatch cannot be recorded. The journal then says why.
    pub unsafe fn take_inputs(
        session: &Session,
        stream: &mut Stream,
        bound: &Bound,
        chosen: Chosen,
        size: Size,
    ) -> VkResult<Option<Self>> {
        match unsafe { write_inputs(session, stream, bound, &chosen, size) } {
            Ok(sources) => Ok(Some(Self { heading: chosen.heading, sources })),
            Err(failure) => failure.report(session, chosen.heading, false).map(|()| None),
        }
    }

    pub unsafe fn take_outputs(self, session: &Session, stream: &mut Stream) -> VkResult<()> {
        let writable: Vec<&Source> = self.sources.iter().filter(|source| source.is_writable).collect();
        let mut written = Vec::new();
        let read = unsafe {
            staging::read(stream, &writable, |data| {
                written.push(store(session, data)?);
                Ok(())
            })
        };
        if let Err(failure) = read {
            return failure.report(session, self.heading, true);
        }

        let mut written = written.into_iter();
        let outputs = self.sources.iter().map(|source| if source.is_writable { written.next() } else { None });
        session.write(&Entry::Finished { number: self.heading.number, outputs: outputs.collect() });
        Ok(())
    }
}

fn store(session: &Session, data: &[u8]) -> Result<Contents, Failure> {
    session.store(data)?.ok_or(Failure::Full)
}

unsafe fn write_inputs(
    session: &Session,
    stream: &mut Stream,
    bound: &Bound,
    Chosen { heading, kernel, .. }: &Chosen,
    size: Size,
) -> Result<Vec<Source>, Failure> {
    let device = stream.device;
    let mut sources = Sources::new(device, stream.queue.family);
    let bindings = sources.add_bindings(kernel, bound)?;
    let mut indirect = None;
    if let Size::Indirect { buffer, offset } = size {
        indirect = Some(sources.add_indirect_counts(buffer, offset)?);
    }
    let follows_addresses = kernel.reflection().has_device_addresses;
    if follows_addresses {
        sources.add_addressed(&bound.push_constants)?;
        for constant in &kernel.constants {
            sources.add_addressed(&constant.bytes)?;
        }
    }

    // Each round may find addresses of further buffers.
    let mut resources = Vec::new();
    while resources.len() < sources.list.len() {
        check_size(session, &sources.list)?;
        let unread = sources.list[resources.len()..].to_vec();
        let take = |data: &[u8]| {
            let Source { view, name, address, .. } = sources.list[resources.len()].clone();
            if follows_addresses && !matches!(view, journal::View::Image(_)) {
                sources.add_addressed(data)?;
            }
            resources.push(Resource { view, name, address, contents: store(session, data)? });
            Ok(())
        };
        unsafe { staging::read(stream, &unread.iter().collect::<Vec<_>>(), take) }?;
    }

    let module = kernel.module.as_ref().ok_or_else(|| String::from("it has no SPIR-V"))?;
    session.store_module(&module.id, &module.code)?;
    let kernel = journal::Kernel {
        module: module.id.clone(),
        entry: kernel.entry.clone(),
        constants: kernel.constants.clone(),
        wave_size: kernel.required_wave_size.or(device.wave_size),
        is_wave_size_required: kernel.required_wave_size.is_some(),
    };
    session.write(&Entry::Started(Box::new(Dispatch {
        heading: heading.clone(),
        kernel,
        push_constants: bound.push_constants.clone(),
        bindings,
        resources,
        indirect,
        transfers: session.take_transfers(),
    })));
    session.counters.recorded.add(1);
    Ok(sources.list)
}

fn check_size(session: &Session, sources: &[Source]) -> Result<(), String> {
    let bytes: u64 = sources.iter().map(|source| source.bytes).sum();
    let limit = session.settings.max_bytes;
    if bytes > limit {
        let size = bytes.div_ceil(MIB);
        return Err(format!(
            "it binds {size} MiB, and the limit is {} MiB (--max-recording-mib raises it)",
            limit / MIB
        ));
    }
    Ok(())
}
