//! Writes the instructions that read as calls. They have the names of WGSL, or else those of GLSL.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GlslStd450Op, GroupOperation, MemorySemantics, Op, Scope, StorageClass, Word};

use super::expressions::integer_kind;
use super::identifiers::lower_camel_case;
use super::pointers::{class_of, referenced_ids};
use super::terms::Terms;
use crate::kernel::read::operands::Operands;

/// The words for the memory that a barrier orders.
const MEMORY_KINDS: [(MemorySemantics, &str); 3] = [
    (MemorySemantics::WORKGROUP_MEMORY, "shared"),
    (MemorySemantics::UNIFORM_MEMORY, "storage"),
    (MemorySemantics::IMAGE_MEMORY, "texture"),
];
const ORDERINGS: [(MemorySemantics, &str); 4] = [
    (MemorySemantics::ACQUIRE, "acquire"),
    (MemorySemantics::RELEASE, "release"),
    (MemorySemantics::ACQUIRE_RELEASE, "acquire_release"),
    (MemorySemantics::SEQUENTIALLY_CONSISTENT, "acquire_release"),
];
/// The directions of a quad swap, in the order in which SPIR-V numbers them.
const QUAD_SWAPS: [&str; 3] = ["quadSwapX", "quadSwapY", "quadSwapDiagonal"];

struct Call {
    name: String,
    arguments: Vec<String>,
}

impl Terms<'_> {
    pub fn call(&self, instruction: &Instruction) -> String {
        let op = instruction.op();
        let op_name = instruction.class.opname;
        let Call { name, arguments } = match op {
            Op::FunctionCall => self.function_call(instruction),
            Op::ExtInst => self.extended(instruction),
            Op::ControlBarrier => self.control_barrier(instruction),
            Op::MemoryBarrier => self.memory_barrier(instruction),
            _ if let Some(operation) = op_name.strip_prefix("Atomic") => self.atomic(instruction, operation),
            _ if let Some(operation) = op_name.strip_prefix("GroupNonUniform") => self.wave(instruction, operation),
            _ => {
                let name = core_name(op).map_or_else(|| lower_camel_case(without_type(op_name)), String::from);
                Call { name, arguments: self.operands(referenced_ids(instruction), op_name) }
            }
        };
        format!("{name}({})", arguments.join(", "))
    }

    /// The operands of the operation with this name in SPIR-V.
    fn operands(&self, ids: impl Iterator<Item = Word>, operation: &str) -> Vec<String> {
        ids.map(|id| self.operand(id, integer_kind(operation))).collect()
    }

    fn function_call(&self, instruction: &Instruction) -> Call {
        let callee = instruction.optional_id(0).unwrap_or(0);
        let parameters = self.module.functions.get(&callee).map_or(&[][..], |function| &function.parameters);
        let mut arguments = Vec::new();
        for (index, argument) in instruction.ids_from(1).into_iter().enumerate() {
            let is_read_only = parameters.get(index).is_some_and(|id| self.pointers.read_only_parameters.contains(id));
            arguments.push(if is_read_only { self.place(argument) } else { self.value(argument) });
        }
        Call { name: self.value(callee), arguments }
    }

    fn extended(&self, instruction: &Instruction) -> Call {
        let ids = referenced_ids(instruction).skip(1);
        let extended = self.module.extended_op(instruction);
        let number = extended.as_ref().map_or(0, |op| op.number);
        let is_glsl = extended.is_some_and(|op| op.set == "GLSL.std.450");
        let (true, Some(function)) = (is_glsl, GlslStd450Op::from_u32(number)) else {
            return Call { name: format!("extended{number}"), arguments: self.operands(ids, "") };
        };
        let operation = format!("{function:?}");
        match function {
            GlslStd450Op::FindILsb => Call { name: "firstTrailingBit".into(), arguments: self.operands(ids, "") },
            GlslStd450Op::FindSMsb | GlslStd450Op::FindUMsb => {
                let arguments = self.operands(ids, operation.trim_start_matches("Find"));
                Call { name: "firstLeadingBit".into(), arguments }
            }
            _ => {
                let name = lower_camel_case(without_type(&operation).trim_end_matches("Struct"));
                Call { name, arguments: self.operands(ids, &operation) }
            }
        }
    }

    fn wave(&self, instruction: &Instruction, operation: &str) -> Call {
        let mut arguments = self.operands(referenced_ids(instruction), "");
        let grouping = match instruction.operands.get(1) {
            Some(Operand::GroupOperation(grouping)) => grouping_name(*grouping),
            _ => "",
        };
        let direction = instruction.optional_id(2).and_then(|id| self.constant(id));
        let operation = without_type(operation);
        let name = match instruction.op() {
            Op::GroupNonUniformBallotBitCount => format!("subgroupBallot{grouping}BitCount"),
            Op::GroupNonUniformQuadSwap if let Some(&name) = direction.and_then(|to| QUAD_SWAPS.get(to as usize)) => {
                arguments.pop();
                name.into()
            }
            _ if operation.starts_with("Quad") => lower_camel_case(operation),
            _ => format!("subgroup{grouping}{}", operation.trim_start_matches("Bitwise").trim_start_matches("Logical")),
        };
        Call { name, arguments }
    }

    /// The ordering and the scope follow the operands, unless it is relaxed and reaches all who share the memory.
    fn atomic(&self, instruction: &Instruction, operation: &str) -> Call {
        let mut arguments = self.operands(referenced_ids(instruction), "");
        // SPIR-V has the new value first, and the languages have the value to compare with first.
        if let (Op::AtomicCompareExchange, [_, new_value, comparator]) = (instruction.op(), &mut arguments[..]) {
            std::mem::swap(new_value, comparator);
        }

        let ordering = self.semantics_words(instruction, 2, &ORDERINGS);
        let scope = self.scope_at(instruction, 1);
        let pointer = instruction.optional_id(0).unwrap_or(0);
        let is_shared = class_of(self.module, pointer) == Some(StorageClass::Workgroup);
        let reaches_all = scope == "device" || (is_shared && scope == "workgroup");
        if !ordering.is_empty() || !reaches_all {
            arguments.extend(ordering);
            arguments.push(scope.into());
        }
        Call { name: format!("atomic{}", without_type(operation)), arguments }
    }

    /// A barrier of the workgroup that orders one kind of memory has WGSL's name for that. Others list what they order.
    fn control_barrier(&self, instruction: &Instruction) -> Call {
        let mut arguments = self.semantics_words(instruction, 2, &MEMORY_KINDS);
        let name = match (self.scope_at(instruction, 0), &arguments[..]) {
            ("subgroup", _) => "subgroupBarrier".into(),
            (_, [only]) => {
                let name = format!("{}Barrier", only.replace("shared", "workgroup"));
                arguments.clear();
                name
            }
            (_, []) => "controlBarrier".into(),
            _ => "workgroupBarrier".into(),
        };
        if self.scope_at(instruction, 1) == "device" {
            arguments.push("device".into());
        }
        Call { name, arguments }
    }

    fn memory_barrier(&self, instruction: &Instruction) -> Call {
        let mut arguments = self.semantics_words(instruction, 1, &MEMORY_KINDS);
        arguments.extend(self.semantics_words(instruction, 1, &ORDERINGS[..2]));
        arguments.push(self.scope_at(instruction, 0).into());
        Call { name: "memoryBarrier".into(), arguments }
    }

    /// The words for the bits that are set in an operand of memory semantics.
    fn semantics_words(&self, instruction: &Instruction, at: usize, words: &[(MemorySemantics, &str)]) -> Vec<String> {
        let bits = instruction.optional_id(at).and_then(|id| self.constant(id));
        let semantics = MemorySemantics::from_bits_truncate(bits.unwrap_or(0));
        words.iter().filter(|(bit, _)| semantics.contains(*bit)).map(|(_, word)| word.to_string()).collect()
    }

    fn scope_at(&self, instruction: &Instruction, position: usize) -> &'static str {
        match instruction.optional_id(position).and_then(|id| self.constant(id)).and_then(Scope::from_u32) {
            Some(Scope::Invocation) => "invocation",
            Some(Scope::Subgroup) => "subgroup",
            Some(Scope::Workgroup) => "workgroup",
            _ => "device",
        }
    }
}

/// The name of an operation without the letter for its operands' type and without its vendor: `Add` for `FAddEXT`.
fn without_type(name: &str) -> &str {
    let name = name.trim_end_matches("KHR").trim_end_matches("EXT");
    match name.as_bytes() {
        [b'F' | b'I' | b'N' | b'S' | b'U', b'A'..=b'Z', b'a'..=b'z', ..] => &name[1..],
        _ => name,
    }
}

fn grouping_name(grouping: GroupOperation) -> &'static str {
    match grouping {
        GroupOperation::Reduce => "",
        GroupOperation::InclusiveScan => "Inclusive",
        GroupOperation::ExclusiveScan => "Exclusive",
        GroupOperation::ClusteredReduce => "Clustered",
        GroupOperation::PartitionedInclusiveScanEXT => "PartitionedInclusive",
        GroupOperation::PartitionedExclusiveScanEXT => "PartitionedExclusive",
        _ => "Partitioned",
    }
}

/// The name of a core instruction, where the languages do not have SPIR-V's.
fn core_name(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::BitCount => "countOneBits",
        Op::BitReverse => "reverseBits",
        Op::BitFieldInsert => "insertBits",
        Op::BitFieldUExtract => "extractBits",
        Op::BitFieldSExtract => "extractSignedBits",
        Op::FUnordEqual => "equalOrNan",
        Op::SUDot => "dot",
        Op::SUDotAccSat => "dotAccSat",
        Op::ImageRead | Op::ImageFetch => "textureLoad",
        Op::ImageWrite => "textureStore",
        Op::ImageSampleImplicitLod => "textureSample",
        Op::ImageSampleExplicitLod => "textureSampleLevel",
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => "textureSampleCompare",
        Op::ImageGather => "textureGather",
        Op::ImageDrefGather => "textureGatherCompare",
        Op::ImageQuerySize | Op::ImageQuerySizeLod => "textureDimensions",
        Op::ImageQueryLevels => "textureNumLevels",
        Op::CooperativeMatrixLoadKHR => "coopMatLoad",
        Op::CooperativeMatrixStoreKHR => "coopMatStore",
        Op::CooperativeMatrixMulAddKHR => "coopMatMulAdd",
        _ => return None,
    })
}
