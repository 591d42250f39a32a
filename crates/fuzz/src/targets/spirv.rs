//! SPIR-V modules from every compiler. One that is accepted is simulated, and built for a device.

use std::process::Command;

use fastrand::Rng;
use lanescope_compile::Tool;
use lanescope_core::base::error::Result;
use lanescope_core::kernel::HEADER_WORDS;
use lanescope_core::run::GpuPath;
use lanescope_gpu::{Capabilities, Feature, Variant, WaveSizeRange};
use naga::back::spv;
use naga::valid::{ValidationFlags, Validator};
use rspirv::spirv::Op;

use crate::mutate::{self, pick};
use crate::sandbox::{Sandbox, WAVE_SIZE, project_path, random_from, simulate_and_report};
use crate::target::Target;

/// The word of the header that is greater than every id in the module.
const ID_BOUND_WORD: usize = 3;

pub struct Modules {
    sandbox: Sandbox,
}

impl Modules {
    pub fn new() -> Self {
        Self { sandbox: Sandbox::new() }
    }

    /// Compiles a file of `tests/kernels`, with its one include pasted in.
    fn compile(&self, tool: Tool, file: &str, arguments: &str) -> Vec<u8> {
        let source = read_project_file(&format!("tests/kernels/{file}"));
        let helpers = read_project_file("tests/kernels/helpers.h");
        self.sandbox.write(file, source.replace("#include \"helpers.h\"", &helpers));

        let output = self.sandbox.path("sample.spv");
        let mut compiler = Command::new(tool.find().expect("the compiler is installed"));
        compiler.arg(self.sandbox.path(file)).args(arguments.split(' ')).arg("-DEXTRA=5").arg("-o").arg(&output);
        let result = compiler.output().expect("the compiler starts");
        assert!(result.status.success(), "{result:?}");
        std::fs::read(output).expect("the compiler wrote a module")
    }
}

impl Target for Modules {
    fn samples(&self) -> Vec<Vec<u8>> {
        let glslang = "-V --target-env vulkan1.2 -g --auto-map-bindings";
        let slangc = "-entry main -stage compute -target spirv -O0";
        vec![
            compile_wgsl("hillis_steele.wgsl"),
            compile_wgsl("aggregated_atomics.wgsl"),
            compile_wgsl("quads.wgsl"),
            compile_wgsl("missing_barrier.wgsl"),
            self.compile(Tool::Glslang, "operations.comp", glslang),
            self.compile(Tool::Glslang, "resources.comp", glslang),
            self.compile(Tool::Slangc, "operations.slang", &format!("{slangc} -g0")),
            self.compile(Tool::Slangc, "types.slang", &format!("{slangc} -g2")),
            self.compile(Tool::Slangc, "resources.hlsl", &format!("{slangc} -g2")),
        ]
    }

    /// Most mutations change whole instructions and keep their lengths right, so that they get past the framing.
    fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        match Module::split(input) {
            Some(mut module) if random.u8(..10) > 0 => {
                for _ in 0..mutate::change_count(random) {
                    module.damage(random);
                }
                module.to_bytes()
            }
            _ => mutate::bytes(input, random),
        }
    }

    fn run(&mut self, input: &[u8]) -> Result<()> {
        self.sandbox.write("k.spv", input);
        let scenario = self.sandbox.load("k.spv")?;
        let random = &mut random_from(input);
        let variant = pick(&[Variant::Plain, Variant::RecordSome, Variant::RecordSomeInOneCopy], random);
        // The device may lack what the module needs. That is no reason to refuse it, since the simulator can run it.
        drop(lanescope_gpu::build(&scenario.kernels[0], &imaginary_device(random), variant));
        simulate_and_report(&scenario)
    }
}

fn read_project_file(relative: &str) -> String {
    std::fs::read_to_string(project_path(relative)).expect("the file is in the repository")
}

/// Compiles a lesson's shader with naga alone.
fn compile_wgsl(file_name: &str) -> Vec<u8> {
    let source = read_project_file(&format!("shaders/{file_name}")).replace("enable subgroups;", "");
    let module = naga::front::wgsl::parse_str(&source).expect("the lesson parses");
    let mut validator = Validator::new(ValidationFlags::all(), naga::valid::Capabilities::all());
    let info = validator.validate(&module).expect("the lesson is valid");
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG,
        debug_info: Some(spv::DebugInfo { source_code: &source, file_name, language: spv::SourceLanguage::WGSL }),
        ..spv::Options::default()
    };
    bytemuck::cast_slice(&spv::write_vec(&module, &info, &options, None).expect("naga writes the lesson")).into()
}

/// A well-equipped device, reached in one of the three ways.
fn imaginary_device(random: &mut Rng) -> Capabilities {
    #[rustfmt::skip]
    let features = vec![
        Feature::Passthrough, Feature::Int8, Feature::Int16, Feature::Int64, Feature::Float16, Feature::Float64,
        Feature::Storage8, Feature::Storage16, Feature::Int64Atomics, Feature::FloatAtomics, Feature::DotProduct,
        Feature::Clustered, Feature::Partitioned, Feature::Rotate,
    ];
    let mut device = Capabilities {
        wave_size_range: Some(WaveSizeRange { min: WAVE_SIZE, max: WAVE_SIZE }),
        features,
        max_buffer_bytes: 1 << 27,
        max_buffers: 32,
        max_shared_bytes: 1 << 15,
        max_threads: 1024,
        max_workgroup_size: [1024; 3],
        ..Capabilities::default()
    };
    device.restrict(pick(&[GpuPath::Native, GpuPath::Rebuilt, GpuPath::Portable], random));
    device
}

#[derive(Clone)]
struct Instruction {
    opcode: u16,
    operands: Vec<u32>,
}

/// A module that has been split into instructions, with no regard for what they mean.
struct Module {
    header: Vec<u32>,
    instructions: Vec<Instruction>,
}

impl Module {
    /// Returns `None` unless the bytes are a header and whole instructions.
    fn split(bytes: &[u8]) -> Option<Self> {
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(bytes);
        let (header, mut rest) = words.split_at_checked(HEADER_WORDS)?;
        let mut instructions = Vec::new();
        while let Some(&first_word) = rest.first() {
            let length = (first_word >> u16::BITS) as usize;
            instructions.push(Instruction { opcode: first_word as u16, operands: rest.get(1..length)?.into() });
            rest = &rest[length..];
        }
        Some(Self { header: header.into(), instructions })
    }

    fn to_bytes(&self) -> Vec<u8> {
        let mut words = self.header.clone();
        for instruction in &self.instructions {
            let length = instruction.operands.len() as u32 + 1;
            words.push(length << u16::BITS | u32::from(instruction.opcode));
            words.extend(&instruction.operands);
        }
        bytemuck::cast_slice(&words).into()
    }

    /// Removes, repeats, moves or changes one instruction.
    fn damage(&mut self, random: &mut Rng) {
        if self.instructions.is_empty() {
            return;
        }
        let index = random.usize(..self.instructions.len());
        let opcode = self.instructions[index].opcode;
        let other = pick(&self.instructions, random);
        match random.u8(..16) {
            0 => drop(self.instructions.remove(index)),
            1 => self.instructions.insert(index, other),
            2 => {
                let moved = self.instructions.remove(index);
                self.instructions.insert(random.usize(..=self.instructions.len()), moved);
            }
            3 => self.instructions[index].opcode = other.opcode,
            4 => self.instructions[index].opcode = opcode.saturating_add_signed(random.i16(-8..=8)),
            5 => self.instructions[index].opcode = random.u16(..=Op::GroupNonUniformQuadSwap as u16),
            _ => self.damage_operand(index, random),
        }
    }

    fn damage_operand(&mut self, index: usize, random: &mut Rng) {
        let some_id = random.u32(..self.header[ID_BOUND_WORD].max(1));
        let opcode = self.instructions[index].opcode;
        let same_opcode: Vec<&Instruction> = self.instructions.iter().filter(|other| other.opcode == opcode).collect();
        let similar = pick(&same_opcode, random).clone();

        let operands = &mut self.instructions[index].operands;
        if operands.is_empty() {
            operands.push(some_id);
            return;
        }
        let position = random.usize(..operands.len());
        let old = operands[position];
        match random.u8(..10) {
            0 => operands.truncate(position),
            1 => operands.push(some_id),
            2 | 3 => operands[position] = mutate::edge_number(random),
            4 => operands[position] = some_id,
            5 | 6 => operands[position] = old.wrapping_add_signed(random.i32(-3..=3)),
            _ => operands[position] = similar.operands.get(position).copied().unwrap_or(old),
        }
    }
}
