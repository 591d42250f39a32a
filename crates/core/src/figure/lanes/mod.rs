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
use super::pane_size::PaneSize;
use super::scene::Scene;
use crate::kernel::DebugInfo;
use crate::report;
use crate::trace::Step;

/// A picture is no wider than this. Waves that would need more are wrapped.
const MAX_PICTURE_WIDTH: f32 = 1400.0;

/// Draws the Lanes view as a picture.
pub fn lanes(scene: &Scene) -> Figure {
    let available = PaneSize::of_picture(scene);
    draw(scene, PaneSize { width: available.width.min(MAX_PICTURE_WIDTH), ..available })
}

/// Whether a kernel's workgroups have more than one dimension.
pub fn has_shape(debug_info: &DebugInfo) -> bool {
    debug_info.workgroup_size.iter().filter(|&&size| size > 1).count() > 1
}

/// Draws the value of the current step, or the first chosen variable, in every wave of the current workgroup.
pub fn draw(scene: &Scene, available: PaneSize) -> Figure {
    let available = PaneSize { height: available.height - heading(scene, None).height, ..available };
    let is_shaped = has_shape(scene.step.debug_info) && !scene.options.lanes.by_wave;
    let all_lanes = Grid { first: 0, count: scene.step.wave_size, ..scene.grid };
    let scene = &scene.with_grid(if is_shaped { all_lanes } else { scene.grid });
    let values = Values::of(scene);
    let cells =
        if is_shaped { shaped::draw(scene, &values, available) } else { by_wave::draw(scene, &values, available) };

    let lacks_numbers = !cells.notes.lens_cells.is_empty();
    let mut figure = heading(scene, if lacks_numbers { values.common_text() } else { None });
    figure.explain(Swatch::Shades, "low to high");
    figure.stack(cells);
    figure
}

/// `common_text` is the value of all threads, if they have the same and their cells are too small for it.
fn heading(scene: &Scene, common_text: Option<String>) -> Figure {
    let mut figure = Figure::default();
    let all = common_text.map(|text| format!(" · all {text}")).unwrap_or_default();
    if let Some(name) = scene.options.variables.first() {
        figure.heading(name, &format!("in every wave, as of this step{all}"), scene.theme);
    } else {
        figure.heading(
            &label_for_all_waves(&scene.step),
            &format!("line {}{all}", scene.step.site.at.line),
            scene.theme,
        );
    }
    figure
}

/// An index that all lanes of one wave share may differ in the next wave, so none is written.
fn label_for_all_waves(step: &Step) -> String {
    let label = report::label(step);
    match step.site.kind.access() {
        Some(access) => label.replace(&report::place(step), &step.debug_info.access_text(access, |_| "…".into())),
        None => label,
    }
}
