//! The sample files and the assertions that these tests share.

use std::process::Command;

use crate::support::{Folder, Output, finish};

pub const BINARY: &str = env!("CARGO_BIN_EXE_lanescope");

/// The arguments that simulate the scenario of a test's folder.
pub const RUN: &str = "run s.json --engine sim";

/// A shader that doubles `items` into `sums`.
pub const DOUBLE: &str = "\
@group(0) @binding(0) var<storage> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;
@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    sums[id.x] = 2 * items[id.x];
}
";

pub const DOUBLE_SCENARIO: &str = r#"{
  "version": 1,
  "title": "Double",
  "shader": "k.wgsl",
  "buffers": { "items": { "data": [3, -10, 2], "count": 4 }, "sums": { "count": 4 } },
  "expect": { "sums": [6, -20, 4, 0] }
}
"#;

/// A folder that has [`DOUBLE`] as `k.wgsl`, and its scenario as `s.json`.
pub fn double_folder() -> Folder {
    Folder::with(&[("k.wgsl", DOUBLE), ("s.json", DOUBLE_SCENARIO)])
}

/// A SPIR-V module with a loop, a call, shared memory and a wave operation.
///
/// By default its items are 1 to 8, so the running sums of `x` are 1, 4, 9 and 16, and every `y` becomes 30.
pub fn spirv_module() -> Vec<u8> {
    let glsl = "#version 450
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Items { uvec2 items[]; };
        shared uint tile[4];
        uint sum(uint t) { uint all = 0; for (uint i = 0; i <= t; i++) all += tile[i]; return all; }
        void main() {
            uint t = gl_LocalInvocationIndex;
            tile[t] = items[t].x;
            barrier();
            items[t].y = subgroupAdd(sum(t));
        }";
    let folder = Folder::with(&[("k.comp", glsl)]);
    let mut glslang = Command::new("glslangValidator");
    glslang.current_dir(folder.path("")).args(["--target-env", "vulkan1.2", "k.comp"]);
    assert_eq!(finish(&mut glslang).status, 0);
    read(&folder, "comp.spv")
}

/// A `.npy` file of version 1, as `numpy.lib.format` describes it. The first three arguments are Python literals.
pub fn npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let dictionary = format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    // The header is padded so that the data starts at byte 128.
    let header = format!("{dictionary:117}\n");
    let header_len = (header.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\x00".as_slice(), &header_len, header.as_bytes(), data].concat()
}

/// The bytes of 32-bit words, as a device has them.
pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[track_caller]
pub fn read(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

/// The sorted names of all that is in a subfolder, or in the folder itself if `subfolder` is empty.
pub fn names_in(folder: &Folder, subfolder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path(subfolder)).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} should be in\n{text}");
    }
}

/// Asserts that a command could not run, and that its message has all of `parts`.
#[track_caller]
pub fn assert_refused(output: &Output, parts: &[&str]) {
    assert_contains(output.refusal(), parts);
}

/// The `lanescope` command with an empty environment, in which it finds no compiler and no display.
pub fn without_environment(folder: &Folder, arguments: &str) -> Command {
    let mut command = folder.command(arguments);
    command.env_clear().env("HOME", folder.path(""));
    command
}

/// Has the Vulkan loader look for drivers in a file that does not exist.
pub fn hide_vulkan_drivers(command: &mut Command, folder: &Folder) {
    for variable in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"] {
        command.env(variable, folder.path("none.json"));
    }
}

/// The `lanescope` command, started by a shell that first runs `setup`, such as a `ulimit`.
#[cfg(unix)]
pub fn after_shell_setup(folder: &Folder, setup: &str, arguments: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.current_dir(folder.path("")).args(["-c", &format!("{setup}; exec \"$0\" {arguments}"), BINARY]);
    shell
}

#[cfg(unix)]
pub fn write_executable(folder: &Folder, name: &str, script: &str) {
    use std::os::unix::fs::PermissionsExt;

    folder.write(name, script);
    std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}
