// WGSL's built-in functions and atomics, which must also come through wgpu's SPIR-V front end.
enable f16, subgroups;

struct Counters { signed: atomic<i32>, words: array<atomic<u32>, 2>, swapped: bool }
const TABLE = array(1u, 2, 3);

@group(0) @binding(0) var<storage, read_write> results: array<vec4f, 4>;
var<workgroup> counters: Counters;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
    let x = f32(t) * 1.25;
    let v = vec3(x, 1, -2);
    let m = mat2x2(x + 1, 2, 3, 4);
    let split = modf(vec2(x, -x));
    let scaled = frexp(x);
    let narrow = frexp(vec2(f16(x), -6));
    let halves = subgroupShuffleXor(vec2(f16(x), 1), 1) + subgroupAdd(f16(x));
    let bytes = vec4(pack4xU8(vec4(t)), pack4xI8Clamp(vec4(i32(t) * 99)), unpack4xU8(t).x, u32(unpack4xI8(t * 99).x));
    let dots = vec2(dot4U8Packed(t * 0x01010101, 0x01020304), u32(dot4I8Packed(t, 0xFF)));
    let packed = vec3(pack2x16float(v.xy), pack4x8snorm(v.xyzx), pack2x16unorm(v.xy));
    let unpacked = unpack2x16float(packed.x) + unpack4x8snorm(packed.y).xy + unpack2x16unorm(packed.z);
    let bits = vec4(countLeadingZeros(t), firstTrailingBit(t), u32(extractBits(-i32(t), 1, 3)), TABLE[t % 3]);
    let rounded = vec4(round(x), trunc(x), quantizeToF16(x / 3), saturate(x));
    let curves = vec4(atan2(x, 2), pow(x + 1, 2), smoothstep(0, 4, x), ldexp(x, i32(t)));
    let mixed = vec4(mix(x, 1, 0.25), step(2, x), fma(x, x, 1), -x % 2);
    let geometry = cross(v, v.zxy) + normalize(v) + reflect(v, vec3(0, 1, 0)) + distance(v, v.yzx);
    let product = (m * transpose(m) + m) * determinant(m) * v.xy;
    if t == 0 {
        atomicSub(&counters.signed, 3);
        atomicMin(&counters.signed, -7);
        atomicOr(&counters.words[1], 5);
        counters.swapped = atomicCompareExchangeWeak(&counters.words[0], 0, 4).exchanged;
    }
    workgroupBarrier();
    storageBarrier();
    subgroupBarrier();
    let counted = atomicLoad(&counters.signed) * i32(atomicLoad(&counters.words[t % 2]) + u32(counters.swapped));
    results[t] = vec4(split.fract.y + split.whole.x, scaled.fract, f32(scaled.exp), f32(counted));
}
