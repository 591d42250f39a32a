// Every kind of resource. The registers of different classes share their numbers.
#include "helpers.h"

struct Item { uint key; float3 position; };
struct Pushed { int offset; };

cbuffer Settings : register(b0) { uint factor; float2x2 turn; uint table[2]; };
StructuredBuffer<Item> items : register(t0);
Buffer<uint> weights : register(t1);
RWStructuredBuffer<Item> copies : register(u0);
RWBuffer<float2> turned : register(u1);
RWBuffer<uint> total : register(u2);
RWByteAddressBuffer bytes : register(u3);
[[vk::push_constant]] ConstantBuffer<Pushed> pushed;
[[vk::constant_id(4)]] const int BONUS = 1;

void split(uint number, out uint low, inout uint high)
{
    low = number % 10;
    high += number / 10;
}

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Item item = items[id.x];
    item.key = twice(item.key) * factor + EXTRA;
    copies[id.x] = item;
    turned[id.x] = mul(turn, item.position.xy);
    InterlockedAdd(total[0], weights[id.x] * table[id.x % 2]);
    uint low, high = BONUS;
    split(item.key, low, high);
    bytes.Store2(id.x * 8, uint2(low, high + pushed.offset));
}
