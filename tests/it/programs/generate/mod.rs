//! Makes a random program from a seed.
//!
//! Indices stay in bounds, divisors are positive, shifts are short, and loops count to a bound. What is left to chance,
//! such as a float that grows too large, is found by running the program, and another is then made in its place.
//!
//! Throughout, a `match` on `random.u32(..n)` is a weighted choice: an arm that takes three of the values is three times
//! as likely as an arm that takes one. A `depth` is how much deeper the code may still nest. Adding or moving a draw
//! changes the program of every seed.

mod build;
mod expressions;
mod loops;
mod places;
mod scopes;
mod statements;

use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;

use self::build::{named, part};
use self::scopes::Visible;
use super::interpret;
use super::tree::*;

/// The most scalars in a variable's type. Larger ones add nothing but time in a driver's compiler.
const MAX_SCALARS: usize = 12;

/// The length of the array that is the first field of a record.
const RECORD_ARRAY_LEN: usize = 4;

struct Generator {
    random: Rng,
    language: Language,
    structs: Vec<Rc<Struct>>,
    helpers: Vec<Function>,
    /// The helpers that change nothing outside themselves, and so may be called in the middle of an expression.
    pure_helpers: Vec<usize>,
    /// The innermost scope is the last.
    scopes: Vec<Vec<Visible>>,
    /// Ids also make names unique.
    last_id: Id,
    context: Context,
}

/// Where the code that is being made will stand.
#[derive(Clone, Default)]
struct Context {
    in_main: bool,
    /// Whether the function may change nothing outside itself.
    pure: bool,
    /// The type that the function returns.
    result: Option<Type>,
    can_break: bool,
    can_continue: bool,
    /// Whether it is in the `continuing` block of a WGSL loop, which may not return.
    in_continuing: bool,
    /// The order of evaluation differs among the languages here, so a call's steps would have no fixed place.
    no_calls: bool,
}

/// The seeds that a test is to try. `PROGRAMS` sets how many, and `FIRST_PROGRAM` the first.
pub fn seeds(usual_count: u64) -> Range<u64> {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = setting("FIRST_PROGRAM", 0);
    first..first + setting("PROGRAMS", usual_count)
}

/// The first program from this seed that every thread can run.
pub fn program(language: Language, seed: u64) -> Program {
    let mut random = Rng::with_seed(seed);
    loop {
        let generator = Generator {
            random: random.fork(),
            language,
            structs: Vec::new(),
            helpers: Vec::new(),
            pure_helpers: Vec::new(),
            scopes: vec![Vec::new()],
            last_id: 0,
            context: Context::default(),
        };
        let program = generator.program();
        if program.inputs.iter().enumerate().all(|(thread, input)| interpret::run(&program, thread, input).is_ok()) {
            return program;
        }
    }
}

/// Most numbers are small, so that comparisons and indices vary. Floats are multiples of a quarter.
pub fn number(random: &mut Rng, scalar: Scalar) -> Number {
    let large = random.u32(..8) == 0;
    match scalar {
        Scalar::Bool => Number::Bool(random.bool()),
        Scalar::U32 if large => Number::U32(random.u32(..)),
        Scalar::U32 => Number::U32(random.u32(..20)),
        Scalar::I32 if large => Number::I32(random.i32(-i32::MAX..)),
        Scalar::I32 => Number::I32(random.i32(-9..20)),
        Scalar::F32 => Number::F32(random.i32(-12..24) as f32 / 4.0),
    }
}

impl Generator {
    fn program(mut self) -> Program {
        let record = self.add_struct(vec![
            Type::Array(U32.into(), RECORD_ARRAY_LEN),
            Type::Vector(Scalar::I32, 2),
            Type::Scalar(Scalar::F32),
            Type::Vector(Scalar::U32, 3),
            Type::Scalar(Scalar::I32),
        ]);
        for _ in 0..self.random.u32(..3) {
            let fields = (0..self.random.u32(1..=3)).map(|_| self.ty(1)).collect();
            self.add_struct(fields);
        }
        let globals = (0..self.random.u32(..4)).map(|_| self.global()).collect();
        for _ in 0..self.random.u32(..4) {
            self.helper();
        }
        let main = self.main(&record);
        let mut inputs = Vec::new();
        for _ in 0..THREADS {
            inputs.push(record.scalars().into_iter().map(|scalar| number(&mut self.random, scalar)).collect());
        }
        Program { language: self.language, structs: self.structs, record, globals, helpers: self.helpers, main, inputs }
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        format!("{prefix}{}", self.id())
    }

    fn statement_of(&mut self, kind: StatementKind) -> Statement {
        Statement { id: self.id(), kind }
    }

    fn add_struct(&mut self, fields: Vec<Type>) -> Type {
        let declared = Rc::new(Struct { name: format!("S{}", self.structs.len()), fields });
        self.structs.push(declared.clone());
        Type::Struct(declared)
    }

    fn scalar(&mut self) -> Scalar {
        self.pick(&[Scalar::U32, Scalar::U32, Scalar::U32, Scalar::I32, Scalar::I32, Scalar::F32, Scalar::Bool])
    }

    fn numeric(&mut self) -> Scalar {
        self.pick(&[Scalar::U32, Scalar::U32, Scalar::I32, Scalar::F32])
    }

    /// Arrays and structs nest at most `depth` deep.
    fn ty(&mut self, depth: u32) -> Type {
        let ty = match self.random.u32(..10) {
            0 | 1 => Type::Vector(self.numeric(), self.random.usize(2..=4)),
            2 | 3 if depth > 0 => Type::Array(self.ty(depth - 1).into(), self.random.usize(2..=3)),
            4 if depth > 0 => Type::Struct(self.pick(&self.structs.clone())),
            _ => Type::Scalar(self.scalar()),
        };
        if ty.scalars().len() <= MAX_SCALARS { ty } else { self.ty(depth) }
    }

    fn global(&mut self) -> Statement {
        let kind = self.pick(&[DeclarationKind::Const, DeclarationKind::Var]);
        let declaration = Declaration { kind, name: self.fresh_name("g"), ty: self.ty(1) };
        let zeroed = kind == DeclarationKind::Var && self.language == Language::Wgsl && self.one_in(3);
        let value = if zeroed { None } else { Some(self.constant(&declaration.ty)) };
        self.introduce(&declaration).passable = false;
        self.statement_of(StatementKind::Declare { declaration, value })
    }

    fn helper(&mut self) {
        let pure = self.random.bool();
        let result = if pure || self.random.bool() { Some(self.ty(1)) } else { None };
        self.context = Context { pure, result: result.clone(), ..Context::default() };
        let globals = self.scopes[0].clone();
        for global in &mut self.scopes[0] {
            global.writable &= !pure;
        }
        self.scopes.push(Vec::new());
        let mut parameters = vec![self.introduce_reserved(OPAQUE_PARAMETER, &U32).declaration.clone()];
        for _ in 0..self.random.u32(..3) {
            let by_value = if self.language == Language::Wgsl { DeclarationKind::Let } else { DeclarationKind::Var };
            let kind = if pure || self.one_in(3) { by_value } else { DeclarationKind::Pointer };
            let parameter = Declaration { kind, name: self.fresh_name("p"), ty: self.ty(1) };
            self.introduce(&parameter);
            parameters.push(parameter);
        }
        let mut body = self.statements(1..4, 2);
        if let Some(ty) = &result {
            let value = self.expression(ty, 2);
            body.push(self.statement_of(StatementKind::Return(Some(value))));
        }
        self.scopes = vec![globals];
        if pure {
            self.pure_helpers.push(self.helpers.len());
        }
        let function =
            Function { id: self.id(), name: format!("helper{}", self.helpers.len()), parameters, result, body };
        self.helpers.push(function);
    }

    fn main(&mut self, record: &Type) -> Function {
        self.context = Context { in_main: true, ..Context::default() };
        self.scopes.push(Vec::new());
        self.introduce_reserved(THREAD, &U32);
        let inputs = named(&self.introduce_reserved(INPUTS, record).declaration);
        let outputs = self.introduce_reserved(OUTPUTS, record);
        outputs.writable = true;
        let outputs = named(&outputs.declaration);
        let mut body = Vec::new();
        if self.one_in(3) {
            let tile = self.introduce_reserved(TILE, record);
            tile.writable = true;
            let target = named(&tile.declaration);
            body.push(self.statement_of(StatementKind::Assign { target, operator: None, value: inputs }));
        }
        // Every global and both buffers are used, so that no compiler drops them.
        body.extend(self.add_variables_to_output(&outputs));
        body.extend(self.statements(4..9, 3));
        body.extend(self.add_variables_to_output(&outputs));
        Function { id: self.id(), name: "main".into(), parameters: Vec::new(), result: None, body }
    }

    /// Adds one scalar of each variable in scope to the output.
    fn add_variables_to_output(&mut self, outputs: &Expression) -> Block {
        let mut variables = self.visible();
        variables.retain(|visible| ![OUTPUTS, THREAD].contains(&visible.declaration.name.as_str()));
        let mut block = Vec::new();
        for (index, variable) in variables.iter().enumerate() {
            let target = part(part(outputs.clone(), 0), index % RECORD_ARRAY_LEN);
            let value = self.some_scalar_as_u32(named(&variable.declaration));
            block.push(self.statement_of(StatementKind::Assign { target, operator: Some(Operator::Add), value }));
        }
        block
    }
}
