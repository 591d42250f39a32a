//! Reads the samplers of a pass, from entries such as `{ "filter": "linear", "address": "clamp" }`.

use std::collections::BTreeMap;

use super::binder::Binder;
use super::lenient::{Fault, FaultPlace};
use super::textures;
use crate::base::error::Result;
use crate::base::named::Named;
use crate::kernel::{DeclaredSampler, Kernel};
use crate::scenario::format;
use crate::scenario::json::JsonNode;
use crate::scenario::parse::{GivenBuffer, GivenContents, UnboundPass};
use crate::texture::Sampler;

/// The state of each sampler of a kernel, by its name there.
pub fn bind(binder: &mut Binder, pass: &UnboundPass, kernel: &Kernel) -> Result<BTreeMap<String, Sampler>> {
    let mut samplers = BTreeMap::new();
    for declared in &kernel.samplers {
        let own_name = &declared.names[0];
        let Some(given) = find_given(binder, pass, kernel, declared)? else {
            let remark = format!("the sampler of `{own_name}` was not given, so it is linear and clamps");
            if !binder.remarks.contains(&remark) {
                binder.remarks.push(remark);
            }
            continue;
        };
        binder.sampler_names.insert(given.name().into());
        match (read(given, declared.is_combined), &mut binder.faults) {
            (Ok(sampler), _) => {
                samplers.insert(own_name.clone(), sampler);
            }
            (Err(error), Some(faults)) => faults.push(Fault::new(FaultPlace::Buffer, given.name(), &error)),
            (Err(error), None) => return Err(error),
        }
    }
    Ok(samplers)
}

fn find_given<'a>(
    binder: &Binder<'a>,
    pass: &UnboundPass,
    kernel: &Kernel,
    declared: &DeclaredSampler,
) -> Result<Option<&'a GivenBuffer>> {
    if declared.is_combined {
        return Ok(textures::target_name(binder, pass, kernel, &declared.names[0]).and_then(|name| binder.given(name)));
    }
    let Some(bound) = pass.bind.iter().find(|property| declared.names.iter().any(|name| name == property.name()))
    else {
        return Ok(declared.names.iter().find_map(|name| binder.given(name)));
    };
    let name = bound.value.text()?;
    let known = binder.given_buffers.iter().map(GivenBuffer::name);
    binder
        .given(name)
        .map(Some)
        .ok_or_else(|| bound.value.error(format!("the scenario has no sampler `{name}`")).suggest(name, known))
}

fn read(given: &GivenBuffer, is_combined: bool) -> Result<Sampler> {
    let GivenContents::Json(entry) = &given.contents else {
        return Err(given.key.error(format!("`{}` is a sampler, and not a buffer", given.name())));
    };
    if !is_combined {
        format::validate_sampler(entry)?;
    }

    let filter = named(entry.get("filter"))?;
    let mut sampler = Sampler {
        filter,
        mip_filter: entry.get("mip_filter").map_or(Ok(filter), |node| named(Some(node)))?,
        border: named(entry.get("border"))?,
        compare: named(entry.get("compare"))?,
        ..Sampler::default()
    };
    // The last mode that is given also holds for the axes after it.
    let modes = entry.items_of("address");
    for (axis, mode) in sampler.address.iter_mut().enumerate() {
        *mode = named(modes.get(axis).or(modes.last()))?;
    }
    Ok(sampler)
}

fn named<T: Named + Default>(node: Option<&JsonNode>) -> Result<T> {
    let Some(node) = node else { return Ok(T::default()) };
    let name = node.text()?;
    T::from_name(name).ok_or_else(|| node.error(format!("`{name}` is not one of `{}`", T::names().join("`, `"))))
}
