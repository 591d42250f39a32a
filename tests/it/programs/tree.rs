//! The syntax tree of a random program.

use std::ops::Range;
use std::rc::Rc;

pub const THREADS: usize = 6;

/// The thread's index, which is a parameter of `main`.
pub const THREAD: &str = "t";
/// The first parameter of every helper. Like the index of the thread, it is never known to the compiler.
pub const SEED: &str = "n";
/// Two buffers and an array in shared memory. Each has one record for each thread, and no thread touches another's.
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

    /// Which of the scalars belong to one part.
    pub fn range_of(&self, part: usize) -> Range<usize> {
        let parts = self.parts();
        let start = parts[..part].iter().map(|before| before.scalars().len()).sum();
        start..start + parts[part].scalars().len()
    }

    /// The scalar of a scalar or a vector.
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
    /// `&&`
    AndThen,
    /// `||`
    OrElse,
    Min,
    Max,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Literal(Number),
    Name(String),
    /// What a pointer points to, or an `inout` parameter.
    Pointee(String),
    Field(Box<Expression>, usize),
    Index(Box<Expression>, Box<Expression>),
    Swizzle(Box<Expression>, Vec<usize>),
    /// `!` of a bool, `~` of a `u32`, and `-` of the others.
    Invert(Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
    Dot(Box<Expression>, Box<Expression>),
    Convert(Box<Expression>),
    /// A vector may be made of shorter vectors, or of one scalar for all components.
    Construct(Vec<Expression>),
    /// The built-in function, which evaluates both sides.
    Select(Box<Choice>),
    /// `?:`, which evaluates one side.
    Conditional(Box<Choice>),
    Call(usize, Vec<Expression>),
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub condition: Expression,
    pub accept: Expression,
    pub reject: Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Const,
    Let,
    Var,
    /// `let p = &x;` in WGSL, or a pointer or `inout` parameter.
    Pointer,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub binding: Binding,
    pub name: String,
    pub ty: Type,
}

/// Numbers the statements and functions, so that the printer can tell their lines.
pub type Id = usize;

#[derive(Debug)]
pub struct Statement {
    pub id: Id,
    pub action: Action,
}

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub enum Action {
    Declare(Declaration, Option<Expression>),
    Assign {
        target: Expression,
        operator: Option<Operator>,
        value: Expression,
    },
    /// `++` or `--`.
    Count {
        target: Expression,
        up: bool,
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
    /// `None` is `default`.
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
    pub helpers: Vec<Function>,
    pub main: Function,
    /// For each thread, the scalars of its record.
    pub inputs: Vec<Vec<Number>>,
}
