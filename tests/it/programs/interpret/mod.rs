//! Runs one thread of a program, straight from its tree. Nothing here comes from Lanescope.

mod expressions;

use super::numbers::Unsuitable;
use super::tree::*;

const MAX_STATEMENTS: usize = 1500;

/// One scalar of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub number: Number,
    /// A bit for each scalar of the thread's input that it was computed from. Indices and conditions do not count.
    pub sources: u64,
    /// An operation made it, and it has not been in a variable since.
    pub computed: bool,
}

impl Cell {
    fn constant(number: Number) -> Self {
        Self { number, sources: 0, computed: false }
    }
}

/// A variable got a value.
#[derive(Debug)]
#[allow(dead_code, reason = "the tests of origins read some of it")]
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
    pub decisions: usize,
}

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

#[allow(dead_code, reason = "the tests of origins read the decisions")]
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
    names: Vec<(&'p str, Reference)>,
    /// How many of those are global.
    globals: usize,
    statement: Id,
    statements_run: usize,
    occasion: Vec<usize>,
    decisions: Vec<Number>,
    assignments: Vec<Assignment>,
}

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
    interpreter.variables[inputs].cells = input
        .iter()
        .enumerate()
        .map(|(index, &number)| Some(Cell { number, sources: 1 << index, computed: false }))
        .collect();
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
        self.names.push((name, reference.clone()));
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
            decisions: self.decisions.len(),
        });
    }

    /// Runs statements in a scope of their own.
    fn block(&mut self, block: &'p [Statement]) -> Result<Flow, Unsuitable> {
        let outer = self.names.len();
        let flow = self.statements(block)?;
        self.names.truncate(outer);
        Ok(flow)
    }

    fn statements(&mut self, block: &'p [Statement]) -> Result<Flow, Unsuitable> {
        for statement in block {
            let flow = self.execute(statement)?;
            if !matches!(flow, Flow::Next) {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn execute(&mut self, statement: &'p Statement) -> Result<Flow, Unsuitable> {
        self.statement = statement.id;
        self.statements_run += 1;
        if self.statements_run > MAX_STATEMENTS {
            return Err(Unsuitable);
        }
        self.occasion.push(statement.id);
        let flow = self.act(&statement.action);
        self.occasion.pop();
        flow
    }

    fn act(&mut self, action: &'p Action) -> Result<Flow, Unsuitable> {
        match action {
            Action::Declare(declaration, value) => self.declaration(declaration, value.as_ref())?,
            Action::Assign { target, operator, value } => {
                let target = self.reference(target)?;
                let mut value = self.evaluate(value)?;
                if let Some(operator) = operator {
                    value = expressions::combine(*operator, &self.read(&target), &value)?;
                }
                self.write(&target, &value, Cause::Statement);
            }
            Action::Count { target, up } => {
                let one = Cell::constant(Number::of(target.ty.scalars()[0], 1));
                let target = self.reference(target)?;
                let operator = if *up { Operator::Add } else { Operator::Subtract };
                let value = expressions::combine(operator, &self.read(&target), &[one])?;
                self.write(&target, &value, Cause::Statement);
            }
            Action::Call(call) => _ = self.evaluate(call)?,
            Action::Block(block) => return self.block(block),
            Action::If { condition, accept, reject } => {
                let side = if self.holds(condition)? { accept } else { reject };
                return self.block(side);
            }
            Action::Switch { selector, cases } => return self.switch(selector, cases),
            Action::For { .. } | Action::While { .. } | Action::DoWhile { .. } | Action::Loop { .. } => {
                return self.repeat(action);
            }
            Action::Break => return Ok(Flow::Break),
            Action::Continue => return Ok(Flow::Continue),
            Action::Return(None) => return Ok(Flow::Return(Vec::new())),
            Action::Return(Some(value)) => return Ok(Flow::Return(self.evaluate(value)?)),
        }
        Ok(Flow::Next)
    }

    fn declaration(&mut self, declaration: &'p Declaration, value: Option<&'p Expression>) -> Result<(), Unsuitable> {
        let value = match value {
            Some(target) if declaration.binding == Binding::Pointer => {
                let target = self.reference(target)?;
                self.names.push((&declaration.name, target));
                return Ok(());
            }
            Some(value) => Some(self.evaluate(value)?),
            None if self.program.language == Language::Wgsl => Some(zeros(&declaration.ty)),
            None => None,
        };
        let variable = self.declare(&declaration.name, &declaration.ty);
        if let Some(value) = value {
            let cause = if declaration.binding == Binding::Const { Cause::Constant } else { Cause::Statement };
            self.write(&variable, &value, cause);
        }
        Ok(())
    }

    fn switch(&mut self, selector: &'p Expression, cases: &'p [Case]) -> Result<Flow, Unsuitable> {
        let selector = self.decide(selector)?.widened() as u32;
        let labelled = |label: Option<u32>| cases.iter().position(|case| case.labels.contains(&label));
        let first = labelled(Some(selector)).or(labelled(None)).unwrap_or(cases.len());
        for case in &cases[first..] {
            match self.block(&case.body)? {
                Flow::Next if case.falls_through => {}
                Flow::Next | Flow::Break => break,
                leaves => return Ok(leaves),
            }
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, action: &'p Action) -> Result<Flow, Unsuitable> {
        let outer = self.names.len();
        if let Action::For { start, .. } = action {
            self.execute(start)?;
        }
        let around_body = self.names.len();
        let mut flow = Flow::Next;
        let mut iterations = 0;
        while matches!(flow, Flow::Next) {
            iterations += 1;
            self.occasion.push(iterations);
            flow = self.iteration(action, around_body)?;
            self.occasion.pop();
            self.names.truncate(around_body);
        }
        self.names.truncate(outer);
        Ok(if matches!(flow, Flow::Break) { Flow::Next } else { flow })
    }

    /// Gives `Flow::Next` if the loop goes on.
    fn iteration(&mut self, action: &'p Action, around_body: usize) -> Result<Flow, Unsuitable> {
        let body = match action {
            Action::For { condition, body, .. } | Action::While { condition, body } => {
                if !self.holds(condition)? {
                    return Ok(Flow::Break);
                }
                body
            }
            Action::DoWhile { body, .. } | Action::Loop { body, .. } => body,
            _ => panic!("{action:?} is no loop"),
        };
        if let leaves @ (Flow::Break | Flow::Return(_)) = self.statements(body)? {
            return Ok(leaves);
        }
        let mut ends = false;
        match action {
            Action::For { update, .. } => {
                self.names.truncate(around_body);
                self.execute(update)?;
            }
            Action::DoWhile { condition, .. } => {
                self.names.truncate(around_body);
                ends = !self.holds(condition)?;
            }
            // A `continuing` block sees the declarations of the body.
            Action::Loop { continuing, break_if, .. } => {
                self.statements(continuing)?;
                if let Some(condition) = break_if {
                    ends = self.holds(condition)?;
                }
            }
            _ => {}
        }
        Ok(if ends { Flow::Break } else { Flow::Next })
    }
}
