// Included by macros.hlsl.
#define COUNT(place) InterlockedAdd(place, 1)
#define SYNC GroupMemoryBarrierWithGroupSync()
