//! Dragging over the cells of the preview, which crops the picture or marks a place in it.

use egui::{Pos2, Response, Stroke, StrokeKind, Ui};
use lanescope_core::base::span::Span;
use lanescope_core::figure::{Figure, Hit, Target, Theme};
use lanescope_core::trace::Trace;

use crate::app::paint::Placement;
use crate::app::style::color;
use crate::export::{Picture, Subject, place_between};

const BAND_OPACITY: f32 = 0.15;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tool {
    #[default]
    Crop,
    Mark,
}

#[derive(Default)]
pub struct Dragging {
    tool: Tool,
    /// Where the drag that is under way began.
    start: Option<Pos2>,
}

/// The figure of the preview, as it is on the screen.
pub struct Previewed<'f> {
    pub figure: &'f Figure,
    pub placement: Placement,
    pub response: Response,
}

impl Dragging {
    pub fn tools(&mut self, ui: &mut Ui, picture: &mut Picture) {
        let can_crop = matches!(picture.view, Some(Subject::Flow | Subject::Lanes));
        if matches!(picture.view, Some(Subject::Radix | Subject::Window)) {
            ui.weak("This view has no cells to drag over.");
            return;
        }
        ui.label("Drag over cells to");
        if can_crop {
            ui.selectable_value(&mut self.tool, Tool::Crop, "crop");
        } else {
            self.tool = Tool::Mark;
        }
        ui.selectable_value(&mut self.tool, Tool::Mark, "highlight");
        if (picture.lanes.is_some() || picture.steps.is_some()) && ui.button("Undo the crop").clicked() {
            picture.lanes = None;
            picture.steps = None;
        }
    }

    pub fn follow(&mut self, ui: &Ui, previewed: &Previewed, theme: &Theme, trace: &Trace, picture: &mut Picture) {
        let Previewed { figure, placement, response } = previewed;
        if response.drag_started() || response.is_pointer_button_down_on() && self.start.is_none() {
            self.start = ui.input(|input| input.pointer.press_origin());
        }
        let (Some(start), Some(end)) = (self.start, ui.input(|input| input.pointer.latest_pos())) else { return };
        let band = egui::Rect::from_two_pos(start, end);
        if response.is_pointer_button_down_on() {
            let stroke = Stroke::new(1.0, color(theme.accent));
            ui.painter_at(response.rect).rect(
                band,
                0.0,
                color(theme.accent.faded(BAND_OPACITY)),
                stroke,
                StrokeKind::Middle,
            );
            return;
        }

        self.start = None;
        let is_cell = |target: &Target| matches!(target.hit, Hit::Value(_) | Hit::Memory(..) | Hit::DataflowPart(_));
        let cells: Vec<Target> =
            figure.targets().filter(|target| is_cell(target) && placement.rect(target.area).intersects(band)).collect();
        match self.tool {
            Tool::Crop if response.drag_stopped() => crop(&cells, picture),
            Tool::Crop => {}
            Tool::Mark => {
                for row in cells.chunk_by(|left, right| left.area.y == right.area.y) {
                    let place = place_between(picture, trace, figure, [row[0], row[row.len() - 1]]);
                    picture.highlight.extend(place.filter(|place| !picture.highlight.contains(place)));
                }
            }
        }
    }
}

/// Keeps the lanes of some cells, and in Flow their rows too. Marks count rows from the top, so they cannot stay.
fn crop(cells: &[Target], picture: &mut Picture) {
    let mut lanes = Vec::new();
    let mut steps = Vec::new();
    for cell in cells {
        if let Hit::Value(spot) = cell.hit {
            lanes.push(spot.lane.0);
            steps.push(spot.step.0);
        }
    }
    let span = |numbers: &[u32]| Some(Span { start: *numbers.iter().min()?, end: numbers.iter().max()? + 1 });
    let (Some(lanes), Some(steps)) = (span(&lanes), span(&steps)) else { return };
    picture.lanes = Some(lanes);
    picture.highlight.clear();
    picture.label.clear();
    if picture.view == Some(Subject::Flow) {
        // Origins belong to the last step.
        picture.origins.take_if(|_| picture.step != Some(steps.end - 1));
        picture.steps = Some(steps);
        picture.step = Some(steps.end - 1);
    }
}
