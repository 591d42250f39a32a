//! Looks up the names in an expression, and reads their values from a trace.
//!
//! A name is a local variable of the current call or of one of its callers, or else a built-in such as `lane`.

use super::tree::Name;
use super::value::{LaneValues, Value};
use crate::base::named::Named;
use crate::kernel::{DebugInfo, FrameId, Role, Site, VariableId};
use crate::trace::{Local, MAX_SCALARS, Step, Trace};
use crate::values::lanes::Lane;
use crate::values::layout::Layout;

/// A name that is known at every step, unless a variable hides it.
#[derive(Clone, Copy, PartialEq)]
enum BuiltIn {
    Lane,
    /// The thread's index in its workgroup.
    Thread,
    /// The wave's number in its workgroup.
    Wave,
    Workgroup,
    /// What the step assigns, loads, stores or computes.
    Value,
}

impl Named for BuiltIn {
    const NAMES: &[(Self, &str)] = &[
        (Self::Lane, "lane"),
        (Self::Thread, "thread"),
        (Self::Wave, "wave"),
        (Self::Workgroup, "workgroup"),
        (Self::Value, "value"),
    ];
}

/// Calls `value_in` for each lane of a step's wave that holds a thread.
pub(super) fn per_lane(step: &Step, value_in: impl Fn(Lane) -> Option<Value>) -> LaneValues {
    let lanes = (0..step.wave_size).map(Lane);
    lanes.map(|lane| if step.wave.lanes.has(lane) { value_in(lane) } else { None }).collect()
}

impl Name {
    /// Fails unless the name stands for a scalar at a site.
    pub(super) fn check(&self, debug_info: &DebugInfo, site: &Site) -> Result<(), String> {
        let variables = self.variables(debug_info, site.frame);
        if let Some(&first) = variables.first() {
            if variables.iter().any(|&id| self.recorded_scalar_in(&debug_info.variables[id].layout).is_some()) {
                return Ok(());
            }
            return Err(self.not_a_scalar(&debug_info.variables[first].layout));
        }

        let built_in = self.built_in(debug_info, site.frame)?;
        if built_in == BuiltIn::Value && self.scalar_of_value(site).is_none() {
            return Err(self.no_such_part());
        }
        Ok(())
    }

    /// The value in each lane once `step` is done, as seen from the call `frame`.
    pub(super) fn read(&self, trace: &Trace, step: &Step, frame: FrameId) -> Result<LaneValues, String> {
        // Blocks of one function can each declare the name. The variable that was set last is taken to be in scope.
        let variables = self.variables(step.debug_info, frame);
        let locals = variables.into_iter().map(|id| (id, trace.local(step.wave_id, id, step.index)));
        if let Some((id, local)) = locals.max_by_key(|(_, local)| local.last_set()) {
            return self.read_local(step, &local, &step.debug_info.variables[id].layout);
        }

        let integer = |number: u32| Some(Value::Integer(number.into()));
        Ok(match self.built_in(step.debug_info, frame)? {
            BuiltIn::Lane => per_lane(step, |lane| integer(lane.index() as u32)),
            BuiltIn::Thread => per_lane(step, |lane| integer(step.wave.thread(lane)?)),
            BuiltIn::Wave => per_lane(step, |_| integer(step.wave.number)),
            BuiltIn::Workgroup => per_lane(step, |_| integer(step.wave.workgroup)),
            BuiltIn::Value => self.read_value_of_step(step),
        })
    }

    fn read_local(&self, step: &Step, local: &Local, layout: &Layout) -> Result<LaneValues, String> {
        let scalar = self.recorded_scalar_in(layout).ok_or_else(|| self.not_a_scalar(layout))?;
        Ok(per_lane(step, |lane| Value::of_reading(local.value(lane, scalar)?.reading)))
    }

    /// The type of `value` differs from step to step. Where it lacks the part that is named, that counts as undefined.
    fn read_value_of_step(&self, step: &Step) -> LaneValues {
        let scalar = self.scalar_of_value(step.site);
        per_lane(step, |lane| Value::of_reading(*step.values(Role::Value, lane).get(scalar?)?))
    }

    /// The variables of this name in the innermost call that has any.
    fn variables(&self, debug_info: &DebugInfo, frame: FrameId) -> Vec<VariableId> {
        for frame in debug_info.stack(frame) {
            let mut found = debug_info.locals(frame);
            found.retain(|&id| debug_info.variables[id].name == self.identifier);
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// Looks the name up among the built-ins, of which only `value` can have parts.
    fn built_in(&self, debug_info: &DebugInfo, frame: FrameId) -> Result<BuiltIn, String> {
        let Some(built_in) = BuiltIn::from_name(&self.identifier) else {
            return Err(self.no_such_name(debug_info, frame));
        };
        if built_in != BuiltIn::Value && !self.path.is_empty() {
            return Err(self.no_such_part());
        }
        Ok(built_in)
    }

    /// Which of a type's scalars the path leads to, counted in declaration order.
    fn scalar_in(&self, layout: &Layout) -> Option<usize> {
        layout.fixed_scalars().iter().position(|scalar| layout.path_to(scalar.offset) == self.path)
    }

    /// Which scalar of a site's value the path leads to. With no path, it is the first.
    fn scalar_of_value(&self, site: &Site) -> Option<usize> {
        if self.path.is_empty() {
            return Some(0);
        }
        self.scalar_in(&site.column(Role::Value)?.layout)
    }

    /// Which scalar of a variable the path leads to, if it is one of the first few, which a trace can give.
    fn recorded_scalar_in(&self, layout: &Layout) -> Option<usize> {
        self.scalar_in(layout).filter(|&scalar| scalar < MAX_SCALARS)
    }

    fn not_a_scalar(&self, layout: &Layout) -> String {
        let name = &self.identifier;
        if self.scalar_in(layout).is_some() {
            return format!("only the first {MAX_SCALARS} scalars of `{name}` can be read");
        }
        format!("`{name}` is a `{layout}`: name one scalar, such as `{name}{}`", layout.path_to(0))
    }

    fn no_such_part(&self) -> String {
        format!("`{}` has no part `{}`", self.identifier, self.path)
    }

    /// The message suggests a known name if at most a third of the letters differ.
    fn no_such_name(&self, debug_info: &DebugInfo, frame: FrameId) -> String {
        let mut known: Vec<&str> = BuiltIn::NAMES.iter().map(|(_, name)| *name).collect();
        for frame in debug_info.stack(frame) {
            known.extend(debug_info.locals(frame).into_iter().map(|id| debug_info.variables[id].name.as_str()));
        }

        let name = &self.identifier;
        let distance = |other: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
        match known.into_iter().min_by_key(|other| distance(other)) {
            Some(closest) if distance(closest) <= name.len() / 3 => {
                format!("there is no `{name}` here; did you mean `{closest}`?")
            }
            _ => format!("there is no `{name}` here"),
        }
    }
}
