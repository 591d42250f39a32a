//! The Memory view: shared arrays and buffers after the current step, or the outputs against what is expected.
//!
//! Each large array has a heat map, and one of them is *open*, with its numbers under the maps. Then come the arrows of
//! the current access, and the numbers of all that is small.
//!
//! | File | What it holds |
//! |---|---|
//! | `table`, `row_width` | The arrays of a region, and their shapes |
//! | `contents`, `lit`, `cache` | What an array holds in a scene, and which of its scalars stand out |
//! | `heat`, `picture`, `map`, `caption`, `overview` | The data of a heat map or a texture's picture, its drawing, and the arrangement of all maps |
//! | `sight`, `sheet`, `record`, `remarks` | The numbers, and the words around them |
//! | `access`, `cost` | The arrows between lanes and places, or between lanes and banks or cache lines |
//! | `find`, `tables`, `drawn` | The place that the reader is at, and the whole figure |

mod access;
mod cache;
mod caption;
mod contents;
mod cost;
mod drawn;
mod find;
mod heat;
mod lit;
mod map;
mod options;
mod overview;
mod part;
mod picture;
mod record;
mod remarks;
mod row_width;
mod sheet;
mod sight;
mod table;
mod tables;

pub use self::cache::Cache;
pub use self::drawn::Drawn;
pub use self::options::Options;
pub use self::part::Part;
pub use self::row_width::{is_result, likely_writer};
pub use self::sight::{Sight, Stretch};
pub use self::table::Slot;
pub use self::tables::{CurrentArray, Tables};
use super::drawing::Figure;
use super::legend::Swatch;
use super::pane_size::PaneSize;
use super::scene::Scene;
use crate::base::error::Result;

// What the legend says.
const ACCESSED_MEANING: &str = "accessed now";
const WRONG_MEANING: &str = "wrong";

/// Draws the Memory view as a picture.
pub fn memory(scene: &Scene) -> Figure {
    let mut cache = Cache::default();
    Tables::new(scene, &mut cache).draw(PaneSize::of_picture(scene), &mut cache).figure
}

/// Fails if the options of a scene name a place or an array that it does not show.
pub fn check_options(scene: &Scene) -> Result<()> {
    let tables = Tables::new(scene, &mut Cache::default());
    let options = &scene.options.memory;
    for (name, &width) in &options.row_widths {
        tables.check_row_width(name, width)?;
    }
    if let Some(focus) = &options.focus {
        tables.find(focus)?;
    }
    Ok(())
}

/// The options of a scene, without those that name what it does not show, such as an array of another pass.
pub fn options_in_effect(scene: &Scene) -> Options {
    let tables = Tables::new(scene, &mut Cache::default());
    let mut options = scene.options.memory.clone();
    options.row_widths.retain(|name, width| tables.check_row_width(name, *width).is_ok());
    options.focus.take_if(|focus| tables.find(focus).is_err());
    options
}

/// Gives a swatch in a figure's legend the meaning that it has in this view.
fn reword(figure: &mut Figure, swatch: Swatch, meaning: &str) {
    for entry in figure.notes.legend.iter_mut().filter(|entry| entry.swatch == swatch) {
        entry.meaning = meaning.into();
    }
}
