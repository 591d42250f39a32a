//! Runs one thread of a program, straight from its tree. Nothing here comes from Lanescope.

mod expressions;
mod statements;

use super::numbers::Unsuitable;
use super::tree::*;

/// A thread that runs more statements than this makes its program unsuitable.
const MAX_STATEMENTS: usize = 1500;

/// One scalar of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub number: Number,
    /// A bit for each scalar of the thread's input that it was computed from. Indices and conditions do not count.
    pub sources: u64,
    /// Whether an operation made it, and it has not been in a variable since.
    pub computed: bool,
}

impl Cell {
    fn constant(number: Number) -> Self {
        Self { number, sources: 0, computed: false }
    }
}

/// One write to a variable, or to a part of one.
#[derive(Debug)]
pub struct Assignment {
    pub statement: Id,
    pub name: String,
    pub ty: Type,
    /// The whole variable afterwards. A scalar that was never set is `None`.
    pub cells: Vec<Option<Cell>>,
    /// Which of those were written.
    pub written: Vec<usize>,
    /// Whether any of them held another number before.
    pub changes: bool,
    pub cause: Cause,
    /// The statements, calls and iterations that it is in. These find the same assignment in a run with other inputs.
    pub occasion: Vec<usize>,
    /// How many of the run's decisions came before it.
    pub decisions_before: usize,
}

/// What made an assignment. Compilers treat the causes differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Statement,
    Constant,
    /// A private variable gets its first value.
    Global,
    GlobalConstant,
    Parameter,
    /// A call has ended, and its `inout` parameter goes back to the argument.
    CopyOut,
}

/// All that one thread did.
pub struct Run {
    pub assignments: Vec<Assignment>,
    pub output: Vec<Number>,
    /// Every condition, selector and index, in order.
    pub decisions: Vec<Number>,
}

struct Variable {
    name: String,
    ty: Type,
    cells: Vec<Option<Cell>>,
}

/// Some scalars of a variable.
#[derive(Clone)]
struct Reference {
    variable: usize,
    scalars: Vec<usize>,
}

/// A variable's name stands for all its scalars, and a pointer's name for those that it points to.
struct Name<'p> {
    name: &'p str,
    reference: Reference,
}

/// How a statement ended.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Vec<Cell>),
}

struct Interpreter<'p> {
    program: &'p Program,
    variables: Vec<Variable>,
    /// The names in scope, the innermost last.
    names: Vec<Name<'p>>,
    /// How many of those are global.
    globals: usize,
    /// The statement that is running.
    statement: Id,
    statements_run: usize,
    occasion: Vec<usize>,
    decisions: Vec<Number>,
    assignments: Vec<Assignment>,
}

/// Runs the thread with this index. `input` has the scalars of its record.
pub fn run(program: &Program, thread: usize, input: &[Number]) -> Result<Run, Unsuitable> {
    let mut interpreter = Interpreter {
        program,
        variables: Vec::new(),
        names: Vec::new(),
        globals: 0,
        statement: program.main.id,
        statements_run: 0,
        occasion: Vec::new(),
        decisions: Vec::new(),
        assignments: Vec::new(),
    };
    let inputs = interpreter.declare(INPUTS, &program.record).variable;
    for (index, &number) in input.iter().enumerate() {
        interpreter.variables[inputs].cells[index] = Some(Cell { number, sources: 1 << index, computed: false });
    }
    let outputs = interpreter.declare(OUTPUTS, &program.record);
    interpreter.variables[outputs.variable].cells = zeros(&program.record).into_iter().map(Some).collect();
    interpreter.declare(TILE, &program.record);

    interpreter.statements(&program.globals)?;
    for assignment in &mut interpreter.assignments {
        assignment.cause = if assignment.cause == Cause::Constant { Cause::GlobalConstant } else { Cause::Global };
    }
    interpreter.globals = interpreter.names.len();
    interpreter.statement = program.main.id;
    let index = interpreter.declare(THREAD, &U32);
    interpreter.write(&index, &[Cell::constant(Number::U32(thread as u32))], Cause::Parameter);
    interpreter.block(&program.main.body)?;
    let output = interpreter.read(&outputs).iter().map(|cell| cell.number).collect();
    Ok(Run { assignments: interpreter.assignments, output, decisions: interpreter.decisions })
}

fn zeros(ty: &Type) -> Vec<Cell> {
    ty.scalars().into_iter().map(|scalar| Cell::constant(Number::of(scalar, 0))).collect()
}

impl<'p> Interpreter<'p> {
    fn declare(&mut self, name: &'p str, ty: &Type) -> Reference {
        let count = ty.scalars().len();
        let reference = Reference { variable: self.variables.len(), scalars: (0..count).collect() };
        self.variables.push(Variable { name: name.into(), ty: ty.clone(), cells: vec![None; count] });
        self.names.push(Name { name, reference: reference.clone() });
        reference
    }

    fn read(&self, reference: &Reference) -> Vec<Cell> {
        let cells = &self.variables[reference.variable].cells;
        let read =
            |&scalar: &usize| Cell { computed: false, ..cells[scalar].expect("the generator sets what it reads") };
        reference.scalars.iter().map(read).collect()
    }

    fn write(&mut self, reference: &Reference, value: &[Cell], cause: Cause) {
        assert_eq!(reference.scalars.len(), value.len());
        let variable = &mut self.variables[reference.variable];
        let mut changes = false;
        for (&scalar, &cell) in reference.scalars.iter().zip(value) {
            changes |= variable.cells[scalar].is_none_or(|old| old.number != cell.number);
            variable.cells[scalar] = Some(cell);
        }
        self.assignments.push(Assignment {
            statement: self.statement,
            name: variable.name.clone(),
            ty: variable.ty.clone(),
            cells: variable.cells.clone(),
            written: reference.scalars.clone(),
            changes,
            cause,
            occasion: self.occasion.clone(),
            decisions_before: self.decisions.len(),
        });
    }
}
