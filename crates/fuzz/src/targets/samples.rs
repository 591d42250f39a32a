//! A shader and data files that several targets use.

/// A kernel with many kinds of buffer, for scenarios and data to be bound to.
pub const SHADER: &str = "enable f16;
struct Pair { key: u32, at: vec2f }
struct Params { shift: u32, mask: vec4u, turn: mat2x2f }
struct Noise { count: i64, data: array<f16> }
@group(0) @binding(0) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(1) var<uniform> params: Params;
@group(0) @binding(2) var<storage> parts: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>, 4>;
@group(0) @binding(4) var<storage> noise: Noise;
override STEP: u32 = 1;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
    atomicAdd(&counts[t], parts[t].x);
    pairs[t].key = subgroupShuffleUp(params.shift, STEP) + u32(noise.data[t]);
}";

pub const TABLES: [&str; 2] =
    ["# Pairs\nkey,x,y\n1,0.5,\"2\"\n\n2e3,-1.125,4\n", "sep=;\nTitle\n;key;a;b\n0;1;0,5;2\n1;7;3;4\n"];

pub const NUMPY_HEADERS: [&str; 2] = [
    "{'descr': '<u2', 'fortran_order': True, 'shape': (3, 3), }",
    "{'descr': [('key', '|u1'), ('at', '>i2', (2,))], 'fortran_order': False, 'shape': (3,), }",
];

/// What a `.npy` file of version 1.0 starts with. The length of its header follows, in two bytes.
pub const NUMPY_MAGIC: &[u8] = b"\x93NUMPY\x01\x00";

/// The contents that suit both of the headers above.
pub const NUMPY_DATA: [u8; 18] = [1; 18];

pub fn numpy_file(header: &[u8]) -> Vec<u8> {
    [NUMPY_MAGIC, &(header.len() as u16).to_le_bytes(), header, &NUMPY_DATA].concat()
}
