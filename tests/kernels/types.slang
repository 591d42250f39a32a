// Values of every type, in locals, shared memory and buffers.
struct Narrow { int8_t tiny; uint8_t octet; int16_t small; half light; };
struct Wide { int64_t large; double exact; Narrow inner; float2 pair[2]; };

RWStructuredBuffer<Wide> wides;
groupshared Narrow tile[4];

[numthreads(4, 1, 1)]
void main(uint t : SV_GroupIndex)
{
    bool2 flags = bool2(t == 1, t > 1);
    Narrow narrow = { int8_t(126 + t), uint8_t(254 + t), int16_t(-300 * int(t)), half(t) * 0.25h };
    tile[t] = narrow;
    GroupMemoryBarrierWithGroupSync();
    uint64_t huge = 0xFFFFFFFF00000000ull + t;
    float2x2 square = float2x2(t, 1, 2, 3);
    int2x2 summed = WaveActiveSum(int2x2(t, 1, 2, 3));
    Wide wide = { -5000000000ll * t, 1.0l / 3.0l + t, tile[3 - t], { square[0], square[1] } };
    wides[t] = wide;
}
