//! Validates the debug information of a kernel in a saved trace.

use super::rule::{BrokenRule, Validity, require};
use super::types::{is_valid_scalar, validate_layout, validate_recorded_layout};
use crate::base::limits;
use crate::kernel::{
    Access, DebugInfo, FrameId, Group, Location, Role, Shuffle, Site, SiteKind, Space, Variable, VariableKind, WaveOp,
};
use crate::values::lanes::MAX_LANES;
use crate::values::layout::Layout;

pub fn validate_kernel(debug_info: &DebugInfo) -> Validity {
    let [x, y, z] = debug_info.workgroup_size;
    let threads = x.saturating_mul(y).saturating_mul(z);
    require((1..=limits::THREADS_PER_WORKGROUP).contains(&threads), "a workgroup's size is in range")?;
    require(!debug_info.files.is_empty(), "a kernel has a source file")?;

    for (id, variable) in debug_info.variables() {
        validate_variable(debug_info, variable)?;
        let owner = debug_info.variables.get(variable.owner(id).index());
        let fits =
            owner.is_some_and(|owner| owner.space == variable.space && owner.layout.size() >= variable.layout.size());
        require(fits, "a block lies within the one that owns its memory")?;
    }
    for constant in &debug_info.constants {
        validate_recorded_layout(&constant.layout)?;
        require(constant.words.len() == constant.layout.words() as usize, "a constant has the words of its type")?;
    }
    require(debug_info.dataflow.is_well_formed(debug_info, is_valid_scalar), "the dataflow graph is well formed")?;

    for (index, frame) in debug_info.frames.iter().enumerate() {
        if let Some(call) = frame.caller {
            // This rules out a cycle, in which a walk up the call stack would never end.
            require(call.frame.index() < index, "a caller comes before its callee")?;
            validate_location(debug_info, call.at)?;
        }
    }
    for kernel_loop in &debug_info.loops {
        validate_location(debug_info, kernel_loop.at)?;
        require(kernel_loop.sites.end.index() <= debug_info.sites.len(), "a loop's sites exist")?;
    }
    for site in &debug_info.sites {
        validate_site(debug_info, site)?;
    }
    Ok(())
}

fn validate_location(debug_info: &DebugInfo, at: Location) -> Validity {
    require(at.file.index() < debug_info.files.len(), "a location's file exists")
}

fn validate_frame(debug_info: &DebugInfo, frame: FrameId) -> Validity {
    require(frame.index() < debug_info.frames.len(), "a frame exists")
}

fn validate_variable(debug_info: &DebugInfo, variable: &Variable) -> Validity {
    validate_layout(&variable.layout)?;
    if variable.space != Space::Buffer {
        require(variable.layout.size() <= limits::VARIABLE_BYTES, "a variable is within the limit")?;
        require(variable.layout.runtime_array().is_none(), "only a buffer has a runtime array")?;
    }
    if let Some(frame) = variable.frame {
        validate_frame(debug_info, frame)?;
    }
    Ok(())
}

fn validate_site(debug_info: &DebugInfo, site: &Site) -> Validity {
    validate_location(debug_info, site.at)?;
    validate_frame(debug_info, site.frame)?;
    validate_columns(site)?;
    for source in site.dependencies.iter().flat_map(|feed| &feed.sites) {
        require(source.index() < debug_info.sites.len(), "the site of an input exists")?;
    }

    if let Some(access) = site.kind.access() {
        validate_access(debug_info, access)?;
        let indices = site.columns.iter().take_while(|column| column.role == Role::Index && column.layout.words() == 1);
        let is_missing =
            !matches!(debug_info.variables[access.variable].kind, VariableKind::Ordinary | VariableKind::Overlay(_));
        require(!is_missing || access.bounds.len() == 1, "what is missing has one index")?;
        require(indices.count() == access.bounds.len(), "a site's first words are its run-time indices")?;
    }
    match site.kind {
        SiteKind::Call(frame) => validate_frame(debug_info, frame),
        SiteKind::Wave(WaveOp::Arithmetic(_, _, Group::Cluster(size)))
        | SiteKind::Wave(WaveOp::Shuffle(Shuffle::Rotate { cluster: Some(size) })) => {
            require(size.is_power_of_two() && size as usize <= MAX_LANES, "a cluster's size is that of a wave or less")
        }
        _ => Ok(()),
    }
}

fn validate_columns(site: &Site) -> Validity {
    let mut next_word = 0;
    for column in &site.columns {
        require(column.word == next_word, "a site's columns follow each other")?;
        validate_recorded_layout(&column.layout)?;
        if column.role != Role::Value && site.matrix_product().is_none() {
            require(column.layout.as_components().is_some(), "only a value can be an array or a struct")?;
        }
        next_word += column.layout.words();
    }
    Ok(())
}

/// An access stores its offset, bounds and type. This follows its path through the variable, which must give the same.
fn validate_access(debug_info: &DebugInfo, access: &Access) -> Validity {
    const MISMATCH: BrokenRule = BrokenRule { rule: "an access agrees with its path" };

    require(access.variable.index() < debug_info.variables.len(), "an accessed variable exists")?;
    let mut layout = &debug_info.variables[access.variable].layout;
    let mut offset: u32 = 0;
    let mut bounds = access.bounds.iter();
    for constant_index in &access.path {
        if constant_index.is_none() {
            let Layout::List(list) = &**layout else { return Err(MISMATCH) };
            let bound = bounds.next().ok_or(MISMATCH)?;
            require(bound.len == list.len && bound.stride == list.stride, MISMATCH.rule)?;
        }
        // The offset is that of the access when every run-time index is 0.
        let member = layout.member(constant_index.unwrap_or(0)).ok_or(MISMATCH)?;
        offset = offset.checked_add(member.offset).ok_or(MISMATCH)?;
        layout = member.layout;
    }

    require(offset == access.offset && *layout == access.layout && bounds.next().is_none(), MISMATCH.rule)?;
    require(u64::from(layout.words()) * 4 <= limits::VARIABLE_BYTES, "an accessed value is within the limit")
}
