// Wave operations on every type, and those that only Slang has, under a different set of active lanes in each round.
#ifndef HEIGHT
#define HEIGHT 2
#endif

void every(uint x)
{
    int s = int(x) - 11;
    let a = WaveRotate(x, 3);
    let b = WaveClusteredRotate(x, 1, 4);
    let c = QuadAny(x > 17);
    let d = QuadAll(x > 4);
    let e = WaveActiveSum(uint8_t(x * 9));
    let f = WaveActiveMin(int8_t(s));
    let g = WavePrefixSum(int16_t(s * 2000));
    let h = WaveActiveMax(uint16_t(x * 2900));
    let i = WavePrefixSum(uint64_t(x) * 0x1F0000001ull);
    let j = WaveActiveMin(int64_t(s) * 0x100000001ll);
    let k = WaveActiveSum(half(s));
    let l = WavePrefixSum(float(s));
    let m = WaveActiveMax(double(s));
    let n = WaveReadLaneAt(double(s), x % 4);
    let o = WaveReadLaneFirst(x > 9);
    let p = WaveReadLaneAt(int3(s, 1, -s), x % 4);
    let q = WaveActiveAllEqual(uint2(1, x / 20));
    let part = WaveMatch(uint64_t(x % 3) << 32);
    let u = WaveMultiPrefixSum(half2(s, 1), part);
    let v = WaveRotate(int64_t(s) * 0x100000001ll, 1);
}

[numthreads(19, HEIGHT, 1)]
void main(uint t : SV_GroupIndex)
{
    if (t % 11 == 10) return;
    for (uint turn = 0; turn < 4; turn++)
    {
        if (turn == 1 && t % 3 == 0) continue;
        if (turn == 2 && t % 4 == 1) break;
        if (turn < 3 || t % 2 == 0)
        {
            if (turn != 2 || t % 5 != 0)
                every((t * 7 + turn * 5) % 23);
        }
    }
}
