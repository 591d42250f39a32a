//! The syntax tree of a random program, which the generator makes and which the interpreter and the printers read.

use std::ops::Range;
use std::rc::Rc;

/// The size of the one workgroup.
pub const THREADS: usize = 6;

/// The thread's index, which is a parameter of `main`.
pub const THREAD: &str = "t";
/// The first parameter of every helper. Like the index of the thread, it is never known to the compiler.
pub const OPAQUE_PARAMETER: &str = "n";

// Two buffers and an array in shared memory have one record for each thread. No thread touches another's record, so
// these three places are treated as plain variables.
pub const INPUTS: &str = "inputs[t]";
pub const OUTPUTS: &str = "outputs[t]";
pub const TILE: &str = "tile[t]";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    Glsl,
    Slang,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    U32,
    I32,
    F32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Bool(bool),
    U32(u32),
    I32(i32),
    F32(f32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, usize),
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
}

pub const BOOL: Type = Type::Scalar(Scalar::Bool);
pub const U32: Type = Type::Scalar(Scalar::U32);

#[derive(Debug, PartialEq)]
pub struct Struct {
    pub name: String,
    pub fields: Vec<Type>,
}

/// The names of the fields of every struct.
pub const FIELDS: [&str; 5] = ["a", "b", "c", "d", "e"];
pub const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

impl Type {
    /// The types of the components, elements or fields.
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Self::Scalar(_) => Vec::new(),
            Self::Vector(scalar, len) => vec![Self::Scalar(*scalar); *len],
            Self::Array(element, len) => vec![Type::clone(element); *len],
            Self::Struct(declared) => declared.fields.clone(),
        }
    }

    /// The scalars in declaration order.
    pub fn scalars(&self) -> Vec<Scalar> {
        match self {
            Self::Scalar(scalar) => vec![*scalar],
            _ => self.parts().iter().flat_map(Type::scalars).collect(),
        }
    }

    /// Which of the scalars belong to one part. For an array of `vec2`, part 1 has the scalars `2..4`.
    pub fn range_of(&self, part: usize) -> Range<usize> {
        let parts = self.parts();
        let start = parts[..part].iter().map(|before| before.scalars().len()).sum();
        start..start + parts[part].scalars().len()
    }

    pub fn first_scalar(&self) -> Scalar {
        self.scalars()[0]
    }

    /// The type of a scalar, or of the components of a vector.
    pub fn component(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Some(*scalar),
            _ => None,
        }
    }

    /// A scalar or vector of the same length, with another kind of component.
    pub fn with_component(&self, scalar: Scalar) -> Type {
        match self {
            Self::Vector(_, len) => Self::Vector(scalar, *len),
            _ => Self::Scalar(scalar),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    Equal,
    NotEqual,
    LogicalAnd,
    LogicalOr,
    Min,
    Max,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub ty: Type,
    pub kind: ExpressionKind,
}

#[derive(Clone, Debug)]
pub enum ExpressionKind {
    Literal(Number),
    Name(String),
    /// What a pointer points to, or an `inout` parameter.
    Pointee(String),
    Field {
        base: Box<Expression>,
        field: usize,
    },
    Index {
        base: Box<Expression>,
        index: Box<Expression>,
    },
    Swizzle {
        base: Box<Expression>,
        components: Vec<usize>,
    },
    /// `!` of a bool, `~` of a `u32`, and `-` of the others.
    Negate(Box<Expression>),
    Binary {
        operator: Operator,
        left: Box<Expression>,
        right: Box<Expression>,
    },
    Dot(Box<Expression>, Box<Expression>),
    Convert(Box<Expression>),
    /// A vector may be made of shorter vectors, or of one scalar for all components.
    Construct(Vec<Expression>),
    /// The built-in function, which evaluates both sides.
    Select(Box<Choice>),
    /// `?:`, which evaluates one side.
    Conditional(Box<Choice>),
    Call {
        helper: usize,
        arguments: Vec<Expression>,
    },
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub condition: Expression,
    pub accept: Expression,
    pub reject: Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Const,
    Let,
    Var,
    /// `let p = &x;` in WGSL, or a pointer or `inout` parameter.
    Pointer,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    pub name: String,
    pub ty: Type,
}

/// Numbers the statements and functions, so that the printer can tell their lines.
pub type Id = usize;

#[derive(Debug)]
pub struct Statement {
    pub id: Id,
    pub kind: StatementKind,
}

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub enum StatementKind {
    Declare {
        declaration: Declaration,
        value: Option<Expression>,
    },
    /// With an operator, this is a compound assignment such as `+=`.
    Assign {
        target: Expression,
        operator: Option<Operator>,
        value: Expression,
    },
    /// This is `++` if the operator is `Add`, and `--` if it is `Subtract`.
    Increment {
        target: Expression,
        operator: Operator,
    },
    Call(Expression),
    Block(Block),
    If {
        condition: Expression,
        accept: Block,
        reject: Block,
    },
    Switch {
        selector: Expression,
        cases: Vec<Case>,
    },
    For {
        start: Box<Statement>,
        condition: Expression,
        update: Box<Statement>,
        body: Block,
    },
    While {
        condition: Expression,
        body: Block,
    },
    DoWhile {
        body: Block,
        condition: Expression,
    },
    /// WGSL's `loop`.
    Loop {
        body: Block,
        continuing: Block,
        break_if: Option<Expression>,
    },
    Break,
    Continue,
    Return(Option<Expression>),
}

#[derive(Debug)]
pub struct Case {
    /// The label `None` stands for `default`.
    pub labels: Vec<Option<u32>>,
    pub body: Block,
    pub falls_through: bool,
}

#[derive(Debug)]
pub struct Function {
    pub id: Id,
    pub name: String,
    pub parameters: Vec<Declaration>,
    pub result: Option<Type>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Program {
    pub language: Language,
    pub structs: Vec<Rc<Struct>>,
    /// The type of each thread's input and output.
    pub record: Type,
    /// Declarations of constants and of private variables.
    pub globals: Block,
    /// The functions other than `main`. Each may call only those before it.
    pub helpers: Vec<Function>,
    pub main: Function,
    /// For each thread, the scalars of its record.
    pub inputs: Vec<Vec<Number>>,
}
