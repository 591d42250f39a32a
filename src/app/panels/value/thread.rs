//! The variables of the thread that computed the selected value.

use std::sync::{Arc, Weak};

use egui::{CursorIcon, Label, RichText, Sense, Ui};
use lanescope_core::figure::flow::MaskColumn;
use lanescope_core::figure::tooltip::mask_as_lanes;
use lanescope_core::kernel::Role;
use lanescope_core::trace::{Base, Local, LocalInScope, Step, StepIndex, StepLane, Trace, format_value};
use lanescope_core::values::lanes::Lane;
use lanescope_core::values::layout::Layout;

use super::divider;
use crate::app::action::Inspect;
use crate::app::panels::Panels;
use crate::app::panels::widgets::align_right;
use crate::app::shown::Shown;

/// The variables of one thread at one step. They are kept from frame to frame, since they are rebuilt from the trace.
pub struct ThreadVariables {
    trace: Weak<Trace>,
    spot: StepLane,
    base: Base,
    variables: Vec<ThreadVariable>,
}

struct ThreadVariable {
    name: String,
    value: String,
    /// The last step that assigned any part of it.
    set_at: StepIndex,
}

impl ThreadVariables {
    fn new(trace: &Arc<Trace>, spot: StepLane, base: Base) -> Self {
        let step = trace.step(spot.step);
        Self { trace: Arc::downgrade(trace), spot, base, variables: read_variables(trace, &step, spot.lane, base) }
    }

    fn is_of(&self, trace: &Arc<Trace>, spot: StepLane, base: Base) -> bool {
        self.trace.as_ptr() == Arc::as_ptr(trace) && self.spot == spot && self.base == base
    }
}

impl Panels<'_> {
    pub(super) fn thread_variables(&mut self, ui: &mut Ui, shown: &Shown, spot: StepLane) {
        let base = self.app.view_options.base;
        let kept = self.state.thread.take().filter(|thread| thread.is_of(&shown.trace, spot, base));
        let thread = kept.unwrap_or_else(|| ThreadVariables::new(&shown.trace, spot, base));
        if !thread.variables.is_empty() {
            divider(ui);
            self.section_title(ui, "This thread");
        }
        for variable in &thread.variables {
            ui.horizontal(|ui| {
                let name = ui.add(Label::new(self.dim(&variable.name).monospace()).truncate().sense(Sense::click()));
                if name.on_hover_cursor(CursorIcon::PointingHand).on_hover_text("Go to where it was set").clicked() {
                    self.queue(Inspect::Visit(StepLane { step: variable.set_at, lane: spot.lane }));
                }
                align_right(ui, |ui| ui.add(Label::new(RichText::new(&variable.value).monospace()).truncate()));
            });
        }
        self.state.thread = Some(thread);
    }
}

/// The variables that are in scope at a step and that a lane has set.
fn read_variables(trace: &Trace, step: &Step, lane: Lane, base: Base) -> Vec<ThreadVariable> {
    let mut variables = Vec::new();
    for LocalInScope { variable: id, .. } in trace.locals_in_scope(step, step.site.frame) {
        let variable = &step.debug_info.variables[id];
        let local = trace.local_at(step, id);
        let assigned = (0..local.scalars.len()).filter_map(|nth| local.value(lane, nth));
        if let Some(set_at) = assigned.map(|value| value.set_at).max() {
            let base = if variable.is_named_as_mask() { Base::Hexadecimal } else { base };
            let value = variable_text(&variable.layout, &local, &trace.step(set_at), lane, base);
            variables.push(ThreadVariable { name: variable.name.clone(), value, set_at });
        }
    }
    variables
}

/// A mask is written as its lanes if `last_set` assigned all of it, and otherwise in hexadecimal.
fn variable_text(layout: &Layout, local: &Local, last_set: &Step, lane: Lane, base: Base) -> String {
    if MaskColumn::of(last_set, Role::Value).is_none() {
        return value_text(layout, local, lane, base);
    }
    let is_whole = last_set.site.column(Role::Value).is_some_and(|column| column.layout.words() == layout.words());
    match mask_as_lanes(last_set, Role::Value, lane) {
        Some(lanes) if is_whole => lanes,
        _ => value_text(layout, local, lane, Base::Hexadecimal),
    }
}

/// A variable that is set only in part is written as a list of its scalars, with a dot for each that is not set.
fn value_text(layout: &Layout, local: &Local, lane: Lane, base: Base) -> String {
    let values = (0..local.scalars.len()).map(|nth| local.value(lane, nth));
    let readings: Vec<_> = values.clone().flatten().map(|value| value.reading).collect();
    if readings.len() as u64 == layout.fixed_scalar_count() {
        return format_value(layout, &readings, base);
    }
    let mut texts: Vec<String> = values.map(|value| value.map_or("·".into(), |set| set.reading.text(base))).collect();
    if (texts.len() as u64) < layout.fixed_scalar_count() {
        texts.push("…".into());
    }
    format!("[{}]", texts.join(", "))
}
