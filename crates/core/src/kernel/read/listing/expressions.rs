//! Writes the instructions that compute a value or a pointer, with operators where the shading languages have them.

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::pointers::referenced_ids;
use super::terms::{COMPONENTS, Path, Term, Terms, UNDEFINED};
use crate::kernel::read::operands::{Operands, is_between};
use crate::values::scalar::{Scalar, ScalarKind};

/// In a shuffle, this stands for a component that is undefined.
const NO_COMPONENT: u32 = u32::MAX;

impl Terms<'_> {
    pub fn expression(&self, instruction: &Instruction) -> Term {
        let id = |position: usize| instruction.optional_id(position).unwrap_or(0);
        match instruction.op() {
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(instruction, self.base(id(0)), 1),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let start = match self.term(id(0)) {
                    Term::Value(_) => self.base(id(0)),
                    Term::Place(place) => format!("(&{place})"),
                };
                self.access_chain(instruction, format!("{start}[{}]", self.length_text(id(1))), 2)
            }
            Op::ImageTexelPointer => Term::Place(format!("{}[{}]", self.base(id(0)), self.value(id(1)))),
            Op::CopyObject | Op::CopyLogical | Op::Image => self.term(id(0)),
            _ => Term::Value(self.computation(instruction)),
        }
    }

    fn access_chain(&self, instruction: &Instruction, start: String, first_index: usize) -> Term {
        let mut path = Path::new(self, start, self.pointee_of(instruction.optional_id(0).unwrap_or(0)));
        for index in instruction.ids_from(first_index) {
            path.push_id(index);
        }
        Term::Place(path.text)
    }

    fn computation(&self, instruction: &Instruction) -> String {
        let op = instruction.op();
        let id = |position: usize| instruction.optional_id(position).unwrap_or(0);
        let operand = |position: usize| self.operand(id(position), integer_kind(instruction.class.opname));
        if let Some(symbol) = binary_operator(op) {
            return format!("{} {symbol} {}", operand(0), operand(1));
        }
        if let Some(symbol) = opposite_of_unordered(op) {
            return format!("!({} {symbol} {})", operand(0), operand(1));
        }
        let result_type = self.value(instruction.result_type.unwrap_or(0));
        match op {
            Op::Undef => UNDEFINED.into(),
            Op::Load => self.place(id(0)),
            Op::SNegate | Op::FNegate => format!("-{}", self.value(id(0))),
            Op::LogicalNot => format!("!{}", operand(0)),
            Op::Not => format!("~{}", operand(0)),
            Op::ShiftRightLogical => format!("{} >> {}", self.operand(id(0), Some(ScalarKind::Uint)), operand(1)),
            Op::ShiftRightArithmetic => format!("{} >> {}", self.operand(id(0), Some(ScalarKind::Int)), operand(1)),
            Op::Select => format!("{} ? {} : {}", operand(0), operand(1), operand(2)),
            Op::Bitcast if !self.keeps_integer_width(instruction) => format!("bitcast<{result_type}>({})", operand(0)),
            Op::ConvertSToF => format!("{result_type}({})", self.operand(id(0), Some(ScalarKind::Int))),
            Op::ConvertUToF => format!("{result_type}({})", self.operand(id(0), Some(ScalarKind::Uint))),
            Op::Bitcast | Op::ConvertPtrToU | Op::ConvertUToPtr => format!("{result_type}({})", operand(0)),
            _ if is_between(op, Op::ConvertFToU, Op::FConvert) => format!("{result_type}({})", operand(0)),
            Op::CompositeConstruct => self.constructor(instruction),
            Op::CompositeExtract => self.member(id(0), &instruction.literals_from(1)),
            Op::CompositeInsert => self.insertion(instruction),
            Op::VectorExtractDynamic => format!("{}[{}]", self.base(id(0)), operand(1)),
            Op::VectorInsertDynamic => format!("with({}, [{}] = {})", operand(0), operand(2), operand(1)),
            Op::VectorShuffle => self.shuffle(instruction),
            Op::SampledImage => format!("{}, {}", operand(0), operand(1)),
            Op::ArrayLength => {
                let mut path = Path::new(self, self.base(id(0)), self.pointee_of(id(0)));
                path.push_constant(instruction.optional_literal(1).unwrap_or(0));
                format!("arrayLength(&{})", path.text)
            }
            _ => self.call(instruction),
        }
    }

    /// An operand of an instruction that takes integers as signed or as unsigned, whatever their type says. Where the
    /// two differ, the listing shows a conversion.
    pub fn operand(&self, id: Word, taken_as: Option<ScalarKind>) -> String {
        let text = self.value(id);
        let (Some(kind), Some(declared)) = (taken_as, self.type_of(id)) else { return text };
        let Some(scalar) = self.scalar_of(declared) else { return text };
        if !is_integer(scalar) || scalar.kind == kind {
            return text;
        }
        let converted = Scalar { kind, ..scalar };
        match declared.optional_literal(1) {
            Some(count) if declared.op() == Op::TypeVector => format!("vec{count}<{converted}>({text})"),
            _ => format!("{converted}({text})"),
        }
    }

    /// Whether a bit cast only changes the signedness.
    fn keeps_integer_width(&self, cast: &Instruction) -> bool {
        let scalar_in = |id: Option<Word>| self.scalar_of(self.type_of(id?)?);
        match (scalar_in(cast.result_id), scalar_in(cast.optional_id(0))) {
            (Some(to), Some(from)) => is_integer(to) && is_integer(from) && to.bits == from.bits,
            _ => false,
        }
    }

    /// A composite that is made of its members. A vector whose components are all alike has just one.
    pub fn constructor(&self, instruction: &Instruction) -> String {
        let type_id = instruction.result_type.unwrap_or(0);
        let mut members: Vec<Word> = referenced_ids(instruction).collect();
        if let Some(vector) = self.module.find_definition(type_id)
            && vector.op() == Op::TypeVector
            && vector.optional_literal(1) == Some(members.len() as u32)
            && members.iter().all(|&member| member == members[0])
        {
            members.truncate(1);
        }
        let members: Vec<String> = members.into_iter().map(|member| self.value(member)).collect();
        format!("{}({})", self.value(type_id), members.join(", "))
    }

    fn member(&self, composite: Word, indices: &[u32]) -> String {
        let start = self.base(composite);
        if start == UNDEFINED { start } else { self.path_from(start, composite, indices) }
    }

    fn path_from(&self, start: String, composite: Word, indices: &[u32]) -> String {
        let mut path = Path::new(self, start, self.type_of(composite));
        for &index in indices {
            path.push_constant(index);
        }
        path.text
    }

    /// The number of components of a vector, or `None` for a value of another type.
    fn component_count(&self, id: Word) -> Option<u32> {
        let declared = self.type_of(id)?;
        let count = declared.optional_literal(1)?;
        (declared.op() == Op::TypeVector && count as usize <= COMPONENTS.len()).then_some(count)
    }

    /// A copy of a composite with one member replaced. A vector is built anew.
    fn insertion(&self, instruction: &Instruction) -> String {
        let object = self.value(instruction.optional_id(0).unwrap_or(0));
        let composite = instruction.optional_id(1).unwrap_or(0);
        let indices = instruction.literals_from(2);
        let Some(count) = self.component_count(composite) else {
            let path = self.path_from(String::new(), composite, &indices);
            return format!("with({}, {path} = {object})", self.value(composite));
        };
        let component = |index: u32| if indices == [index] { object.clone() } else { self.member(composite, &[index]) };
        let components: Vec<String> = (0..count).map(component).collect();
        format!("{}({})", self.value(instruction.result_type.unwrap_or(0)), components.join(", "))
    }

    /// A swizzle, or a new vector if the components come from two.
    fn shuffle(&self, instruction: &Instruction) -> String {
        let first = instruction.optional_id(0).unwrap_or(0);
        let second = instruction.optional_id(1).unwrap_or(0);
        let first_count = self.component_count(first).unwrap_or(0);
        let indices = instruction.literals_from(2);
        if indices.iter().all(|&index| index < first_count) {
            let letters: String = indices.iter().map(|&index| COMPONENTS[index as usize]).collect();
            return format!("{}.{letters}", self.base(first));
        }
        let component = |&index: &u32| match index.checked_sub(first_count) {
            _ if index == NO_COMPONENT => UNDEFINED.into(),
            Some(in_second) => self.member(second, &[in_second]),
            None => self.member(first, &[index]),
        };
        let components: Vec<String> = indices.iter().map(component).collect();
        format!("{}({})", self.value(instruction.result_type.unwrap_or(0)), components.join(", "))
    }
}

fn is_integer(scalar: Scalar) -> bool {
    matches!(scalar.kind, ScalarKind::Int | ScalarKind::Uint)
}

/// How an operation takes its integers, if its name starts with a letter for that, as `SDiv` and `UMin` do.
pub fn integer_kind(name: &str) -> Option<ScalarKind> {
    match name.as_bytes() {
        [b'S', b'U', ..] => None,
        [b'S', b'A'..=b'Z', ..] => Some(ScalarKind::Int),
        [b'U', b'A'..=b'Z', ..] => Some(ScalarKind::Uint),
        _ => None,
    }
}

fn binary_operator(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::IAdd | Op::FAdd => "+",
        Op::ISub | Op::FSub | Op::PtrDiff => "-",
        Op::IMul | Op::FMul => "*",
        _ if is_between(op, Op::VectorTimesScalar, Op::MatrixTimesMatrix) => "*",
        Op::UDiv | Op::SDiv | Op::FDiv => "/",
        Op::UMod | Op::SRem | Op::FRem => "%",
        Op::ShiftLeftLogical => "<<",
        Op::BitwiseAnd => "&",
        Op::BitwiseOr => "|",
        Op::BitwiseXor => "^",
        Op::LogicalAnd => "&&",
        Op::LogicalOr => "||",
        Op::IEqual | Op::FOrdEqual | Op::LogicalEqual | Op::PtrEqual => "==",
        Op::INotEqual | Op::FOrdNotEqual | Op::FUnordNotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => "!=",
        Op::ULessThan | Op::SLessThan | Op::FOrdLessThan => "<",
        Op::UGreaterThan | Op::SGreaterThan | Op::FOrdGreaterThan => ">",
        Op::ULessThanEqual | Op::SLessThanEqual | Op::FOrdLessThanEqual => "<=",
        Op::UGreaterThanEqual | Op::SGreaterThanEqual | Op::FOrdGreaterThanEqual => ">=",
        _ => return None,
    })
}

/// An unordered comparison is true of a NaN, so it is the negation of the opposite comparison.
fn opposite_of_unordered(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::FUnordLessThan => ">=",
        Op::FUnordGreaterThan => "<=",
        Op::FUnordLessThanEqual => ">",
        Op::FUnordGreaterThanEqual => "<",
        _ => return None,
    })
}
