//! The Lanes view: one value across a whole workgroup.
//!
//! `values` reads what each wave shows. `by_wave` arranges that with a row for each wave and a column for each lane, and
//! `shaped` puts each thread at its own x, y and z.

mod by_wave;
mod options;
mod shaped;
mod values;

pub use self::options::Options;
use self::values::Values;
use super::drawing::Figure;
use super::grid::Grid;
use super::legend::Swatch;
use super::room::Room;
use super::scene::Scene;
use crate::kernel::DebugInfo;
use crate::report;

/// A picture is no wider than this. Waves that would need more are wrapped.
const MAX_PICTURE_WIDTH: f32 = 1400.0;

/// Draws the Lanes view as a picture.
pub fn lanes(scene: &Scene) -> Figure {
    let room = Room::of_picture(scene);
    draw(scene, Room { width: room.width.min(MAX_PICTURE_WIDTH), ..room })
}

/// Whether a kernel's workgroups have more than one dimension.
pub fn has_shape(debug_info: &DebugInfo) -> bool {
    debug_info.workgroup_size.iter().filter(|&&size| size > 1).count() > 1
}

/// Draws the value of the current step, or the first chosen variable, in every wave of the current workgroup.
pub fn draw(scene: &Scene, room: Room) -> Figure {
    let mut figure = heading(scene);
    figure.explain(Swatch::Shades, "low to high");
    let room = Room { height: room.height - figure.height, ..room };
    if has_shape(scene.step.debug_info) && !scene.options.lanes.by_wave {
        let all_lanes = &scene.with_grid(Grid { first: 0, count: scene.step.wave_size, ..scene.grid });
        figure.stack(shaped::draw(all_lanes, &Values::of(all_lanes), room));
    } else {
        figure.stack(by_wave::draw(scene, &Values::of(scene), room));
    }
    figure
}

fn heading(scene: &Scene) -> Figure {
    let mut figure = Figure::default();
    if let Some(name) = scene.options.variables.first() {
        figure.heading(name, "in every wave, as of this step", scene.theme);
    } else {
        figure.heading(&report::label(&scene.step), &format!("line {}", scene.step.site.at.line), scene.theme);
    }
    figure
}
