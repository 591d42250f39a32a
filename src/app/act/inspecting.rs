//! Clicks in the views, the walk from a value to its origins, breakpoints and watches.

use std::collections::BTreeSet;

use lanescope_core::analysis::{BufferOffset, Input, operand_source};
use lanescope_core::debugger::Trigger;
use lanescope_core::figure::{Hit, View};
use lanescope_core::scenario::ResourceId;
use lanescope_core::trace::{Region, SourceLine, StepLane, Trace};

use crate::app::App;
use crate::app::action::Inspect;
use crate::app::jobs::Reply;
use crate::app::shown::Selection;

pub(super) const FINDING_ORIGINS: &str = "Finding origins";

impl App {
    pub(super) fn inspect(&mut self, action: Inspect) {
        let Some(shown) = &mut self.shown else { return };
        match action {
            Inspect::Click(hit) => self.click(hit),
            Inspect::Visit(spot) => self.visit(spot, None),
            Inspect::Follow(input) => self.follow_input(input),
            Inspect::Variable(name) => self.go_to_variable(name),
            Inspect::WalkToOrigin => self.walk_to_origin(),
            Inspect::Clear => {
                shown.selection = None;
                shown.chosen_finding = None;
                self.jobs.cancel_query();
                self.view_options.highlights.clear();
                self.view_options.radix = Default::default();
                self.view_options.memory.forget_places();
                self.notice = None;
                self.editing = false;
            }
            Inspect::Finding(index) => self.choose_finding(index),
            Inspect::Pass(pass) => self.choose_pass(pass),
            Inspect::Mark(mark) => self.choose_mark(mark),
            Inspect::Access(access) => self.choose_access(access),
            Inspect::Explained(run, moment) => self.go_to_explained_step(run, moment),
            Inspect::Size(wave_size) => self.show_checked_run(wave_size),
            Inspect::Output => self.show_output(),
            Inspect::ToggleBreakpoint(trigger) => shown.session.toggle_breakpoint(trigger),
            Inspect::ToggleBreakpointHere => {
                if let Some(step) = shown.step() {
                    let line = SourceLine::of(&step);
                    shown.session.toggle_breakpoint(Trigger::Line(line));
                }
            }
            Inspect::Breakpoints(breakpoints) => shown.session.breakpoints = breakpoints,
            Inspect::AddWatch(text) => shown.session.watches.push(text),
            Inspect::RemoveWatch(text) => shown.session.watches.retain(|watch| *watch != text),
            Inspect::Watches(watches) => shown.session.watches = watches,
        }
    }

    pub(super) fn show_output(&mut self) {
        self.show_view(View::Memory);
        self.view_options.at_end = true;
        self.view_options.memory.forget_places();
    }

    fn click(&mut self, hit: Hit) {
        let Some(shown) = &self.shown else { return };
        let trace = shown.trace.clone();
        let Some(current) = shown.step().map(|step| trace.step(step.index)) else { return };
        match hit {
            Hit::Value(spot) if spot.step > current.index => self.visit(spot, None),
            Hit::Value(spot) => self.select(spot, None),
            Hit::Operand(spot) => self.query(FINDING_ORIGINS, move |_| {
                let source = operand_source(&trace, spot).unwrap_or(spot);
                Ok(Reply::Selection(Box::new(Selection::new(&trace, source, None))))
            }),
            Hit::Memory(region, offset) => self.click_element(region, offset),
            Hit::Step(step) => self.go_to(step),
            Hit::Lane(_) | Hit::Watch(_) => {}
            Hit::Fold(fold) => toggle(&mut self.view_options.folds, fold),
            Hit::Unfold(variable) => {
                toggle(&mut self.view_options.unfolded, current.debug_info.variables[variable].name.clone());
            }
            Hit::DataflowPart(part) => match part.target() {
                Some(input) => self.show_input(input),
                None => self.tell("No recorded step reads or writes that value."),
            },
            Hit::VariablesPart(part) => part.click(&mut self.view_options),
            Hit::MemoryPart(part) => part.click(&current, &trace, &mut self.view_options.memory),
            Hit::RadixPart(part) => {
                if let Some(step) = part.click(&mut self.view_options.radix) {
                    self.go_to(step);
                }
            }
        }
    }

    /// Selects one scalar of a value, or with `None` the whole, and lights its origins.
    pub(super) fn select(&mut self, spot: StepLane, scalar: Option<u32>) {
        let Some(shown) = &self.shown else { return };
        let trace = shown.trace.clone();
        self.query(FINDING_ORIGINS, move |_| Ok(Reply::Selection(Box::new(Selection::new(&trace, spot, scalar)))));
    }

    /// Goes to the step of a value, and selects it. The end of the run stays on show only for a value that is there.
    pub(super) fn visit(&mut self, spot: StepLane, scalar: Option<u32>) {
        let Some(shown) = &self.shown else { return };
        let step = shown.trace.step(spot.step);
        let is_in_buffer =
            step.site.kind.writes().is_some() && matches!(shown.trace.accessed_region(&step), Some(Region::Buffer(_)));
        let shows_end = self.view == View::Memory && self.view_options.at_end;
        if shows_end && !is_in_buffer {
            self.show_view(View::Flow);
        }
        self.go_to(spot.step);
        self.view_options.at_end = shows_end && is_in_buffer;
        self.select(spot, scalar);
    }

    fn walk_to_origin(&mut self) {
        let Some(shown) = &self.shown else { return };
        let Some(selection) = &shown.selection else {
            return self.tell("Click a value first, to see where it came from.");
        };
        let StepLane { step, lane } = selection.spot;
        if !shown.trace.step(step).active.has(lane) {
            return self.tell(format!("Lane {lane} is inactive at that step, so it has no value to follow."));
        }
        match selection.origins.next(&shown.trace) {
            Some(input) => self.follow_input(input),
            None => self.tell("This value starts here: it comes from constants and built-ins alone."),
        }
    }

    /// Goes to an input of a value. If a workgroup that is not recorded may have written it, this runs again to find
    /// that workgroup.
    pub(super) fn follow_input(&mut self, input: Input) {
        match input {
            Input::Unrecorded { at, pass } => self.record_writer(at, pass),
            _ => self.show_input(input),
        }
    }

    /// Goes to an input of a value, or says why the trace has no step for it.
    pub(super) fn show_input(&mut self, input: Input) {
        let Some(shown) = &self.shown else { return };
        match input {
            Input::Value { spot, scalar, .. } => self.visit(spot, scalar),
            Input::Unrecorded { at: BufferOffset { buffer, offset }, .. } => {
                let name = scalar_name(&shown.trace, buffer, offset);
                self.tell(format!("No step that fits in a trace wrote {name}."));
            }
            Input::Given(BufferOffset { buffer, offset }) | Input::Set { at: BufferOffset { buffer, offset }, .. } => {
                let name = scalar_name(&shown.trace, buffer, offset);
                self.tell(format!("No recorded step wrote {name}: it holds what the scenario gave it."));
            }
            Input::Unwritten => self.tell("No step had written that place in shared memory."),
        }
    }
}

fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

/// A place in a buffer as source code, such as `pairs[3].key`.
pub(super) fn scalar_name(trace: &Trace, buffer: ResourceId, offset: u32) -> String {
    let buffer = &trace.resources[buffer];
    buffer.layout.scalar_name(&buffer.name, offset)
}
