// Sums and products within each part of a wave, all parts at once.
#ifndef LANES
#define LANES 32
#endif

StructuredBuffer<uint4> parts;
StructuredBuffer<int> items;
RWStructuredBuffer<int> inclusive_sum;
RWStructuredBuffer<int> exclusive_sum;
RWStructuredBuffer<int> inclusive_product;
RWStructuredBuffer<int> exclusive_product;

[shader("compute")]
[numthreads(LANES, 1, 1)]
void main()
{
  uint lane = WaveGetLaneIndex();
  uint4 part = parts[lane];
  int mine = items[lane];
  inclusive_sum[lane] = WaveMultiPrefixInclusiveSum(mine, part);
  exclusive_sum[lane] = WaveMultiPrefixExclusiveSum(mine, part);
  inclusive_product[lane] = WaveMultiPrefixInclusiveProduct(mine, part);
  exclusive_product[lane] = WaveMultiPrefixExclusiveProduct(mine, part);
}
