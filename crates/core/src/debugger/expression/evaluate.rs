//! Walks an expression's tree, to check its names or to work out its value in every lane.

use super::memory::MemoryReader;
use super::names::{BuiltIn, Meaning, Viewpoint};
use super::path::Path;
use super::tree::{Expression, Name};
use super::value::{LaneValue, LaneValues, Unknown, Value};
use crate::kernel::{FrameId, Role, VariableId};
use crate::trace::{Global, Step, Trace};
use crate::values::lanes::Lane;
use crate::values::layout::PlacedScalar;

impl Expression {
    /// Fails unless each name stands for a scalar at a site.
    pub(in crate::debugger) fn check(&self, viewpoint: &Viewpoint) -> Result<(), String> {
        match self {
            Self::Constant(_) => Ok(()),
            Self::Name(name) => {
                let identifier = &name.identifier;
                let meaning = viewpoint.look_up(name, |frame| viewpoint.declared_local(identifier, frame))?;
                if matches!(meaning, Meaning::BuiltIn(_)) && name.path.is_empty() {
                    return Ok(());
                }
                let path = Path::new(name, viewpoint.layout(meaning))?;
                path.indices.iter().try_for_each(|index| index.expression.check(viewpoint))
            }
            Self::Unary(_, operand) => operand.check(viewpoint),
            Self::Binary(_, left, right) => {
                left.check(viewpoint)?;
                right.check(viewpoint)
            }
        }
    }

    /// The value in each lane once `step` is done, with the names that are in scope in the call `frame`.
    pub fn evaluate(&self, trace: &Trace, step: &Step, frame: FrameId) -> Result<LaneValues, String> {
        let scopes = trace.scopes_of(step.wave_id);
        let viewpoint = Viewpoint { debug_info: step.debug_info, scopes, site: step.site_id, frame };
        Evaluator { trace, step: *step, viewpoint }.evaluate(self)
    }
}

struct Evaluator<'t> {
    trace: &'t Trace,
    step: Step<'t>,
    viewpoint: Viewpoint<'t>,
}

impl Evaluator<'_> {
    fn evaluate(&self, expression: &Expression) -> Result<LaneValues, String> {
        match expression {
            Expression::Constant(value) => Ok(self.per_lane(|_| Ok(*value))),
            Expression::Name(name) => self.read(name),
            Expression::Unary(op, operand) => {
                let operand = self.evaluate(operand)?;
                Ok(self.per_lane(|lane| op.apply(operand[lane.index()])))
            }
            Expression::Binary(op, left, right) => {
                let left = self.evaluate(left)?;
                let right = self.evaluate(right)?;
                Ok(self.per_lane(|lane| op.apply(left[lane.index()], right[lane.index()])))
            }
        }
    }

    /// Calls `value_in` for each lane of the wave that holds a thread.
    fn per_lane(&self, value_in: impl Fn(Lane) -> LaneValue) -> LaneValues {
        let lanes = (0..self.step.wave_size).map(Lane);
        lanes.map(|lane| if self.step.wave.lanes.has(lane) { value_in(lane) } else { Err(Unknown::NoThread) }).collect()
    }

    fn read(&self, name: &Name) -> Result<LaneValues, String> {
        let local_in = |frame| Some(self.trace.local_named(&self.step, frame, &name.identifier)?.variable);
        let meaning = self.viewpoint.look_up(name, local_in)?;
        let path = Path::new(name, self.viewpoint.layout(meaning));
        let wave = self.step.wave;
        match meaning {
            Meaning::Local(variable) => self.read_local(variable, &path?),
            Meaning::Global(global) => self.read_global(global, &path?),
            Meaning::Constant(constant) => self.follow(&path?, 0, |_, placed| Ok(constant.number(placed).into())),
            Meaning::BuiltIn(BuiltIn::Value) => self.read_value_of_step(name, path.ok()),
            Meaning::BuiltIn(BuiltIn::Lane) => self.follow(&path?, 0, |lane, _| integer(lane.0)),
            Meaning::BuiltIn(BuiltIn::Thread) => {
                self.follow(&path?, 0, |lane, _| integer(wave.thread(lane).ok_or(Unknown::NoThread)?))
            }
            Meaning::BuiltIn(BuiltIn::Wave) => self.follow(&path?, 0, |_, _| integer(wave.number)),
            Meaning::BuiltIn(BuiltIn::Workgroup) => self.follow(&path?, 0, |_, _| integer(wave.workgroup)),
        }
    }

    /// Works out the indices of a path, and calls `read` with the scalar that they choose in each lane.
    fn follow(
        &self,
        path: &Path,
        runtime_array_len: u32,
        read: impl Fn(Lane, PlacedScalar) -> LaneValue,
    ) -> Result<LaneValues, String> {
        let indices: Vec<LaneValues> =
            path.indices.iter().map(|index| self.evaluate(index.expression)).collect::<Result<_, _>>()?;
        Ok(self.per_lane(|lane| {
            let in_lane = indices.iter().map(|values| values[lane.index()]);
            read(lane, path.place(in_lane, runtime_array_len)?)
        }))
    }

    fn read_local(&self, variable: VariableId, path: &Path) -> Result<LaneValues, String> {
        let local = self.trace.local_at(&self.step, variable);
        self.follow(path, 0, |lane, placed| {
            let nth = local.scalars.iter().position(|&scalar| scalar == placed).ok_or(Unknown::NotRecorded)?;
            Value::of_reading(local.value(lane, nth).ok_or(Unknown::Unset)?.reading)
        })
    }

    fn read_global(&self, global: &Global, path: &Path) -> Result<LaneValues, String> {
        let memory = MemoryReader::new(self.trace, &self.step, global.variable)
            .ok_or_else(|| format!("this pass binds no buffer to `{}`", global.name))?;
        let runtime_array_len = self.trace.runtime_array_len(self.step.wave.pass, global.variable);
        self.follow(path, runtime_array_len, |_, placed| {
            memory.read(PlacedScalar { offset: global.offset.saturating_add(placed.offset), ..placed })
        })
    }

    /// The type of `value` differs from step to step. With no path it stands for the first scalar, and a part that this
    /// step's value lacks is not set.
    fn read_value_of_step(&self, name: &Name, path: Option<Path>) -> Result<LaneValues, String> {
        let scalar_in = |lane: Lane, nth: usize| {
            Value::of_reading(*self.step.values(Role::Value, lane).get(nth).ok_or(Unknown::Unset)?)
        };
        if name.path.is_empty() {
            return Ok(self.per_lane(|lane| scalar_in(lane, 0)));
        }
        let Some(path) = path else { return Ok(self.per_lane(|_| Err(Unknown::Unset))) };
        let scalars = self.viewpoint.layout(Meaning::BuiltIn(BuiltIn::Value)).fixed_scalars();
        self.follow(&path, 0, |lane, placed| {
            scalar_in(lane, scalars.iter().position(|&scalar| scalar == placed).ok_or(Unknown::Unset)?)
        })
    }
}

fn integer(number: u32) -> LaneValue {
    Ok(Value::Integer(number.into()))
}
