//! Converts the scenario of a run, and the verdict on its output.

use std::sync::Arc;

use super::types::{Layouts, load_layout};
use super::{load_all, store_all, stored};
use crate::base::named::Named;
use crate::kernel::VariableId;
use crate::scenario::policy::Policy;
use crate::scenario::{
    BoundResource, BufferOffset, Description, HostWrite, Indirect, Mismatch, Outcome, Pass, Radix, Resource,
    ResourceId, ResourceKind, Shift, Transfer, TransferSource, Verdict,
};
use crate::texture::{Dimension, Format, Texture};

convert_enum! {
    stored::Outcome = Outcome;
    stored::Outcome::Pass = Outcome::Pass,
    stored::Outcome::Fail = Outcome::Fail,
    stored::Outcome::None = Outcome::None,
}

impl From<&Description> for stored::About {
    fn from(about: &Description) -> Self {
        Self {
            file: about.file.clone(),
            text: about.text.to_string(),
            title: about.title.clone(),
            wave_sizes: about.wave_sizes.clone(),
            radix: about.radix.as_ref().map(stored::Radix::from),
            guide: stored::Guide::from(&about.guide),
            remarks: about.remarks.clone(),
            compilers: about.compilers.clone(),
            rules: store_all(&about.policy.rules),
            mistaken_comments: store_all(&about.policy.mistakes),
        }
    }
}

impl From<stored::About> for Description {
    fn from(about: stored::About) -> Self {
        Self {
            file: about.file,
            text: about.text.into(),
            title: about.title,
            wave_sizes: about.wave_sizes,
            radix: about.radix.map(Radix::from),
            guide: about.guide.into(),
            remarks: about.remarks,
            compilers: about.compilers,
            policy: Policy { rules: load_all(about.rules), mistakes: load_all(about.mistaken_comments) },
        }
    }
}

impl From<&Radix> for stored::Radix {
    fn from(radix: &Radix) -> Self {
        Self {
            keys: radix.keys.iter().map(|id| id.0).collect(),
            key_offset: radix.key_offset,
            key: radix.key.into(),
            length: radix.length,
            bits: radix.bits,
            shift: radix.shift.into(),
            counts: radix.counts.clone(),
            offsets: radix.offsets.clone(),
        }
    }
}

impl From<stored::Radix> for Radix {
    fn from(radix: stored::Radix) -> Self {
        Self {
            keys: radix.keys.into_iter().map(ResourceId).collect(),
            key_offset: radix.key_offset,
            key: radix.key.into(),
            length: radix.length,
            bits: radix.bits,
            shift: radix.shift.into(),
            counts: radix.counts,
            offsets: radix.offsets,
        }
    }
}

impl From<Shift> for stored::Shift {
    fn from(shift: Shift) -> Self {
        match shift {
            Shift::Fixed(bits) => Self::Fixed(bits),
            Shift::Field { buffer, offset, scalar } => Self::Field { buffer: buffer.0, offset, scalar: scalar.into() },
        }
    }
}

impl From<stored::Shift> for Shift {
    fn from(shift: stored::Shift) -> Self {
        match shift {
            stored::Shift::Fixed(bits) => Self::Fixed(bits),
            stored::Shift::Field { buffer, offset, scalar } => {
                Self::Field { buffer: ResourceId(buffer), offset, scalar: scalar.into() }
            }
        }
    }
}

pub fn store_buffer(buffer: &Resource, layouts: &mut Layouts) -> stored::Buffer {
    let declarations = match &buffer.kind {
        ResourceKind::Buffer { declarations } => declarations.clone(),
        ResourceKind::Texture(_) => Vec::new(),
    };
    stored::Buffer {
        name: buffer.name.clone(),
        shape: layouts.store(&buffer.layout),
        output: buffer.is_output,
        declarations,
        texture: buffer.texture().map(store_texture),
    }
}

fn store_texture(texture: Texture) -> stored::Texture {
    let Texture { dimension, size, levels, format } = texture;
    stored::Texture { dimension: dimension.name().into(), size, levels, format: format.to_string() }
}

/// A texture of an unknown kind still has its contents and their type, so it is shown as a buffer.
fn load_texture(texture: stored::Texture) -> Option<Texture> {
    let stored::Texture { dimension, size, levels, format } = texture;
    Some(Texture { dimension: Dimension::from_name(&dimension)?, size, levels, format: Format::from_name(&format)? })
}

impl From<stored::Buffer> for Resource {
    fn from(buffer: stored::Buffer) -> Self {
        Self {
            name: buffer.name,
            layout: load_layout(&buffer.shape),
            is_output: buffer.output,
            kind: match buffer.texture.and_then(load_texture) {
                Some(texture) => ResourceKind::Texture(texture),
                None => ResourceKind::Buffer { declarations: buffer.declarations },
            },
        }
    }
}

impl From<&Pass> for stored::Pass {
    fn from(pass: &Pass) -> Self {
        let mut bindings = Vec::new();
        for BoundResource { variable, resource } in &pass.resources {
            bindings.push((variable.0, resource.0));
        }
        let mut settings = Vec::new();
        for &HostWrite { resource, offset, value } in pass.host_writes.iter() {
            settings.push((resource.0, offset, value.into()));
        }
        let indirect = pass.indirect.map(|Indirect { resource, offset }| (resource.0, offset));
        let label = pass.label.as_deref().map(String::from);
        Self {
            kernel: pass.kernel,
            workgroups: pass.workgroups,
            bindings,
            settings,
            indirect,
            label,
            transfers: store_all(&pass.transfers),
        }
    }
}

impl From<stored::Pass> for Pass {
    fn from(pass: stored::Pass) -> Self {
        let mut resources = Vec::new();
        for (variable, buffer) in pass.bindings {
            resources.push(BoundResource { variable: VariableId(variable), resource: ResourceId(buffer) });
        }
        let mut host_writes = Vec::new();
        for (buffer, offset, number) in pass.settings {
            host_writes.push(HostWrite { resource: ResourceId(buffer), offset, value: number.into() });
        }
        let indirect = pass.indirect.map(|(buffer, offset)| Indirect { resource: ResourceId(buffer), offset });
        let label = pass.label.map(Arc::from);
        Self {
            label,
            kernel: pass.kernel,
            workgroups: pass.workgroups,
            indirect,
            resources,
            transfers: pass.transfers.into_iter().map(Transfer::from).collect(),
            host_writes: host_writes.into(),
        }
    }
}

impl From<&Transfer> for stored::Transfer {
    fn from(&Transfer { to, bytes, source }: &Transfer) -> Self {
        let source = match source {
            TransferSource::Copy(from) => stored::TransferSource::Copy { buffer: from.buffer.0, offset: from.offset },
            TransferSource::Fill(word) => stored::TransferSource::Fill(word),
            TransferSource::File(index) => stored::TransferSource::File(index),
        };
        Self { buffer: to.buffer.0, offset: to.offset, bytes, source }
    }
}

impl From<stored::Transfer> for Transfer {
    fn from(stored::Transfer { buffer, offset, bytes, source }: stored::Transfer) -> Self {
        let source = match source {
            stored::TransferSource::Copy { buffer, offset } => {
                TransferSource::Copy(BufferOffset { buffer: ResourceId(buffer), offset })
            }
            stored::TransferSource::Fill(word) => TransferSource::Fill(word),
            stored::TransferSource::File(index) => TransferSource::File(index),
        };
        Self { to: BufferOffset { buffer: ResourceId(buffer), offset }, bytes, source }
    }
}

impl From<&Verdict> for stored::Verdict {
    fn from(verdict: &Verdict) -> Self {
        Self {
            outcome: verdict.outcome.into(),
            compared: verdict.compared,
            wrong: verdict.wrong,
            mismatches: store_all(&verdict.mismatches),
        }
    }
}

impl From<stored::Verdict> for Verdict {
    fn from(verdict: stored::Verdict) -> Self {
        Self {
            outcome: verdict.outcome.into(),
            compared: verdict.compared,
            wrong: verdict.wrong,
            mismatches: load_all(verdict.mismatches),
        }
    }
}

impl From<&Mismatch> for stored::Mismatch {
    fn from(mismatch: &Mismatch) -> Self {
        Self {
            buffer: mismatch.resource.0,
            offset: mismatch.offset,
            expected: mismatch.expected.clone(),
            actual: mismatch.actual.clone(),
        }
    }
}

impl From<stored::Mismatch> for Mismatch {
    fn from(mismatch: stored::Mismatch) -> Self {
        Self {
            resource: ResourceId(mismatch.buffer),
            offset: mismatch.offset,
            expected: mismatch.expected,
            actual: mismatch.actual,
        }
    }
}
