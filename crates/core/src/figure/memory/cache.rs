//! What the Memory view keeps from one frame to the next.

use std::collections::HashMap;
use std::sync::Arc;

use super::contents::Contents;
use super::heat::Heat;
use super::lit::Trail;
use super::row_width::{natural_width, usages};
use super::table::Table;
use crate::analysis::Origins;
use crate::scenario::PassId;
use crate::trace::{Region, StepIndex, StepLane, Trace};

/// The results of the slower work of the view. It must be used with one trace only.
#[derive(Default)]
pub struct Cache {
    /// The tables of each region. A shared variable is named by its place in a kernel, so its key has that kernel.
    tables: HashMap<(Region, Option<usize>), Vec<NaturalTable>>,
    /// The last heat map of each table, by name.
    heats: HashMap<String, (HeatKey, Arc<Heat>)>,
    trail: Option<(TrailKey, Trail)>,
}

/// A table, and the width of its rows unless the reader chooses another.
pub(super) struct NaturalTable {
    pub table: Arc<Table>,
    pub row_width: Option<usize>,
}

/// All that a heat map depends on.
#[derive(PartialEq)]
struct HeatKey {
    region: Region,
    width: usize,
    field: usize,
    pass: PassId,
    /// The current step, if the steps of this pass change the table.
    step: Option<StepIndex>,
}

/// Tells the origins of one value from those of another.
#[derive(PartialEq)]
struct TrailKey {
    /// The latest of them, which is the value itself.
    value: Option<StepLane>,
    scalar: Option<u32>,
    count: usize,
}

impl Cache {
    /// The tables of a region that is shown during a pass.
    pub(super) fn tables(&mut self, trace: &Trace, pass: PassId, region: Region) -> &[NaturalTable] {
        let kernel = matches!(region, Region::Shared(_)).then_some(trace.passes[pass].kernel);
        self.tables.entry((region, kernel)).or_insert_with(|| {
            // The first pass that uses a buffer gives it its shape, so that the shape is the same throughout the run.
            let mut passes = (0..trace.passes.len()).map(PassId::new);
            let uses_buffer = |&pass: &PassId| kernel.is_none() && usages(trace, pass, region).next().is_some();
            let pass = passes.find(uses_buffer).unwrap_or(pass);
            let natural =
                |table| NaturalTable { row_width: natural_width(trace, pass, &table), table: Arc::new(table) };
            Table::all_of(region, &trace.region_info(pass, region)).into_iter().map(natural).collect()
        })
    }

    /// The heat map of one field of a table.
    pub(super) fn heat(&mut self, contents: &Contents, field: usize) -> Arc<Heat> {
        let scene = contents.scene;
        let key = HeatKey {
            region: contents.table.region,
            width: contents.map_width(),
            field,
            pass: if scene.options.at_end { scene.trace.end() } else { scene.step.wave.pass },
            step: contents.is_changing.then_some(scene.step.index),
        };
        if let Some((known, heat)) = self.heats.get(&contents.table.name)
            && *known == key
        {
            return heat.clone();
        }
        let heat = Arc::new(Heat::of(contents, field, key.pass));
        self.heats.insert(contents.table.name.clone(), (key, heat.clone()));
        heat
    }

    pub(super) fn trail(&mut self, trace: &Trace, origins: &Origins) -> &Trail {
        let key =
            TrailKey { value: origins.lit.iter().max().copied(), scalar: origins.scalar, count: origins.lit.len() };
        self.trail.take_if(|(known, _)| *known != key);
        let (_, trail) = self.trail.get_or_insert_with(|| (key, Trail::of(trace, origins)));
        trail
    }
}
