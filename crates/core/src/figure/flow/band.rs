//! A band is everything that Flow draws for one entry. This file reads its contents and measures it.
//!
//! ```text
//!    gap
//!    operand strip  only for a wave operation whose operand is not already in the band above
//!    links          only for a wave operation; any other band has a gap here
//!    main strip     cells, or just a line for a step that has no value
//! ```

use std::collections::BTreeSet;

use super::entries::Entry;
use super::harm::harmful_sites;
use super::label::Sources;
use super::links;
use super::results::Shown;
use super::strip::{Contents, ROW_HEIGHT, Strip, THIN_ROW_HEIGHT};
use crate::figure::cells::Cell;
use crate::figure::scene::Scene;
use crate::figure::theme::Color;
use crate::kernel::{SiteId, SiteKind};
use crate::report;

/// The space above a strip that no links lead into.
pub const ROW_GAP: f32 = 8.0;

pub struct Band<'t> {
    pub entry: Entry<'t>,
    /// It has no rows in a folded entry, or for a step without a value, such as a barrier.
    pub main: Strip,
    pub operand: Option<Operand>,
    pub is_current: bool,
    /// Whether the label is the name of the operation, since the source has no words for it.
    pub is_labelled_by_operation: bool,
}

/// The operand of a wave operation, from which links lead down to the result.
pub struct Operand {
    pub strip: Strip,
    /// Whether the band above has the same values. If so, the links start there, and `strip` is not drawn.
    pub is_shown_above: bool,
    pub links_height: f32,
    /// The colour of the arrow from each shown lane. It is empty if arrows are plain.
    pub arrow_colors: Vec<Option<Color>>,
}

/// Makes the bands of one picture, and keeps what they have in common.
pub struct BandReader<'s, 't> {
    scene: &'s Scene<'t>,
    sources: Sources<'t>,
    harmful_sites: BTreeSet<SiteId>,
}

impl<'s, 't> BandReader<'s, 't> {
    pub fn new(scene: &'s Scene<'t>) -> Self {
        let harmful_sites = harmful_sites(scene.trace, scene.step.debug_info);
        Self { scene, sources: Sources::new(scene.trace), harmful_sites }
    }

    pub fn read(&mut self, entry: Entry<'t>) -> Band<'t> {
        let scene = self.scene;
        let step = &entry.step;
        let wording = self.sources.wording(&entry);
        let is_current = entry.has_step(|step| step.index == scene.step.index);
        let is_harmful = entry.has_step(|step| self.harmful_sites.contains(&step.site_id));

        let mut contents = Contents::default();
        let mut operand = None;
        if entry.fold().is_none() {
            if let Some(shown) = Shown::result(scene, &entry, is_harmful) {
                contents = shown.contents(&wording.field);
            }
            if let Some(links_height) = links::height(step, &scene.grid)
                && let Some(shown) = Shown::operand(scene, step, is_harmful)
            {
                let strip = Strip::new(shown.contents(""), &wording.operand, &scene.grid, ROW_HEIGHT);
                operand = Some(Operand { strip, is_shown_above: false, links_height, arrow_colors: Vec::new() });
            }
        }
        let min_height = if matches!(step.site.kind, SiteKind::Branch) { THIN_ROW_HEIGHT } else { ROW_HEIGHT };
        contents.is_linked = operand.is_some();
        let main = Strip::new(contents, &wording.label, &scene.grid, min_height);
        let is_labelled_by_operation = operand.is_some() && wording.label == report::label(step);
        Band { entry, main, operand, is_current, is_labelled_by_operation }
    }
}

impl Band<'_> {
    pub fn height(&self) -> f32 {
        let above_main = match &self.operand {
            None => ROW_GAP,
            Some(operand) if operand.is_shown_above => operand.links_height,
            Some(operand) => ROW_GAP + operand.strip.height() + operand.links_height,
        };
        above_main + self.main.height()
    }

    /// The strips that are drawn.
    pub fn strips(&self) -> impl Iterator<Item = &Strip> + Clone {
        let operand = self.operand.as_ref().filter(|operand| !operand.is_shown_above);
        operand.map(|operand| &operand.strip).into_iter().chain([&self.main])
    }

    pub fn strips_mut(&mut self) -> impl Iterator<Item = &mut Strip> {
        self.operand.as_mut().map(|operand| &mut operand.strip).into_iter().chain([&mut self.main])
    }

    /// If the band above shows this band's operand, lets the links start from there, and lights its cells instead.
    pub fn attach_to(&mut self, above: &mut Band) {
        let Some(operand) = &mut self.operand else { return };
        let rows = &operand.strip.rows;
        let cells = rows.iter().flat_map(|component| &component.row.cells);
        let cells_above = above.main.rows.iter().flat_map(|component| &component.row.cells);

        let is_repeated = |(cell, above): (&Cell, &Cell)| !cell.has_text() || cell.lines == above.lines;
        operand.is_shown_above = rows.len() == above.main.rows.len() && cells.clone().zip(cells_above).all(is_repeated);
        if operand.is_shown_above {
            for (cell, above) in cells.zip(above.main.rows.iter_mut().flat_map(|component| &mut component.row.cells)) {
                above.lit |= cell.lit;
            }
        }
    }

    /// Makes the band show its own operand again, for when the band above is dropped.
    pub fn detach(&mut self) {
        if let Some(operand) = &mut self.operand {
            operand.is_shown_above = false;
        }
    }
}
