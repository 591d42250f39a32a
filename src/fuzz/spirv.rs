//! Modules from every compiler. One that is taken is simulated, and built for a device.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rspirv::spirv::Op;

use super::{fuzz, mutate, options, tell};
use lanescope_compile::Tool;
use lanescope_gpu::{Capabilities, Feature, Variant};
use crate::lessons;
use lanescope_core::base::progress::Progress;
use crate::run::Runner;
use lanescope_core::files::{Files, FilePath};

/// The header, and then each instruction.
type Module = Vec<Vec<u32>>;

fn split(words: &[u32]) -> Module {
    let (header, mut rest) = words.split_at(5);
    let next = || rest.split_off(..(rest.first()? >> 16) as usize);
    [header].into_iter().chain(std::iter::from_fn(next)).map(Vec::from).collect()
}

fn of_lesson(name: &str) -> Module {
    let source = lessons::file(name).unwrap().replace("enable subgroups;", "");
    let module = naga::front::wgsl::parse_str(&source).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
    let debug = spv::DebugInfo { source_code: &source, file_name: name, language: spv::SourceLanguage::WGSL };
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG,
        debug_info: Some(debug),
        ..Default::default()
    };
    split(&spv::write_vec(&module, &info, &options, None).unwrap())
}

fn of_test_kernel(tool: Tool, file: &str, arguments: &str) -> Module {
    let (folder, kernels) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kernels"));
    let (input, output) = (folder.path().join(file), folder.path().join("k.spv"));
    let source = std::fs::read_to_string(kernels.join(file)).unwrap();
    let helpers = std::fs::read_to_string(kernels.join("helpers.h")).unwrap();
    std::fs::write(&input, source.replace("#include \"helpers.h\"", &helpers)).unwrap();
    let mut compiler = Command::new(tool.find().unwrap());
    let ended = compiler.arg(input).args(arguments.split(' ')).arg("-o").arg(&output).output().unwrap();
    assert!(ended.status.success(), "{ended:?}");
    split(&bytemuck::pod_collect_to_vec(&std::fs::read(output).unwrap()))
}

/// Keeps the lengths of instructions true, so that most mutants get past the framing.
fn damage(module: &mut Module, random: &mut Rng) {
    let (at, bound) = (random.usize(1..module.len()), module[0][3]);
    let other = module[random.usize(1..module.len())].clone();
    let (opcode, operand) = (module[at][0] & 0xffff, random.usize(1..module[at].len().max(2)));
    let is_like = |instruction: &&Vec<u32>| instruction[0] & 0xffff == opcode;
    let like = random.choice(module[1..].iter().filter(is_like).collect::<Vec<_>>()).unwrap().clone();
    match (random.u8(..16), module[at].get(operand).copied()) {
        (0, _) => drop(module.remove(at)),
        (1, _) => module.insert(at, other),
        (2, _) => {
            let (moved, to) = (module.remove(at), random.usize(1..module.len()));
            module.insert(to, moved);
        }
        (3, _) => module[at][0] = other[0],
        (4, _) => module[at][0] = opcode.saturating_add_signed(random.i32(-8..=8)),
        (5, _) => module[at][0] = random.u32(..=Op::GroupNonUniformQuadSwap as u32),
        (6, _) => module[at].truncate(operand),
        (7, _) | (_, None) => module[at].push(random.u32(..bound)),
        (8 | 9, _) => module[at][operand] = mutate::edge(random),
        (10, _) => module[at][operand] = random.u32(..bound),
        (11 | 12, Some(old)) => module[at][operand] = old.wrapping_add_signed(random.i32(-3..=3)),
        (_, Some(old)) => module[at][operand] = like.get(operand).copied().unwrap_or(old),
    }
    module[1..].iter_mut().for_each(|words| words[0] = (words.len() as u32) << 16 | words[0] & 0xffff);
}

fn device(random: &mut Rng) -> Capabilities {
    use Feature::*;
    let mut device = Capabilities {
        name: String::new(),
        backend: String::new(),
        driver: String::new(),
        on_cpu: false,
        wave_sizes: Some((8, 8)),
        features: vec![
            Passthrough,
            Int8,
            Int16,
            Int64,
            Float16,
            Float64,
            Storage8,
            Storage16,
            Int64Atomics,
            FloatAtomics,
            DotProduct,
            Clustered,
            Partitioned,
            Rotate,
        ],
        buffer_bytes: 1 << 27,
        buffers: 32,
        shared_bytes: 1 << 15,
        threads: 1024,
        workgroup_size: [1024; 3],
        binding_limits: Default::default(),
        spirv: Default::default(),
    };
    device.restrict(random.choice([lanescope_gpu::Path::Native, lanescope_gpu::Path::Rebuilt, lanescope_gpu::Path::Portable]).unwrap());
    device
}

#[test]
fn modules() {
    let lessons =
        ["hillis_steele.wgsl", "aggregated_atomics.wgsl", "quads.wgsl", "missing_barrier.wgsl"].map(of_lesson);
    let glsl = ["operations.comp", "resources.comp"]
        .map(|file| of_test_kernel(Tool::Glslang, file, "-V --target-env vulkan1.2 -g --auto-map-bindings -DEXTRA=5"));
    let slang = [("operations.slang", 0), ("types.slang", 2), ("resources.hlsl", 2)].map(|(file, debug)| {
        of_test_kernel(Tool::Slangc, file, &format!("-entry main -stage compute -target spirv -O0 -g{debug} -DEXTRA=5"))
    });
    let samples = [&lessons[..], &glsl, &slang].concat();
    let mutant = |random: &mut Rng| {
        let mut module = random.choice(&samples).unwrap().clone();
        if random.u8(..10) == 0 {
            return mutate::bytes(bytemuck::cast_slice(&module.concat()), random);
        }
        (0..mutate::changes(random)).for_each(|_| damage(&mut module, random));
        bytemuck::cast_slice(&module.concat()).into()
    };
    let mut runner = Runner::new(None);
    fuzz("k.spv", &[], 2000, mutant, |path, random| {
        let (options, progress) = (options(), Progress::default());
        let scenario = runner.load(&FilePath::Disk(path.into()), &lessons::files(), &options, &progress)?;
        let variant = random.choice([Variant::Plain, Variant::RecordSome]).unwrap();
        // A device may lack what the module needs, and then the simulator runs it.
        drop(lanescope_gpu::build(&scenario.kernels[0], &device(random), variant));
        runner.run(&scenario, &options, &progress).map(|trace| tell(&trace))
    });
}
