// The steps of a macro belong to the line that uses it.
#include "macros.h"
#define TWICE(place) \
    COUNT(place); \
    SYNC; \
    COUNT(place)
#define SUM(value) WaveActiveSum(value)
#define DECLARE(name) uint name = t
#define NEXT COUNT(counts[3])

RWStructuredBuffer<uint> counts;

[ForceInline]
void inlined()
{
    COUNT(counts[2]);
}

void never_called()
{
    SYNC;
}

[numthreads(1, 1, 1)]
void main(uint t : SV_GroupIndex)
{
    SYNC; // first
    inlined();
    SYNC; // second
    SYNC; // third
    COUNT(counts[0]);
    TWICE(counts[1]);
    DECLARE(own);
    SUM(own); // alone
    if (t == 0)
    {
        SYNC; // in a branch
    }
    SYNC; // after the branch
    for (uint i = 0; i++ < 1; NEXT)
        SYNC; // in a loop
    SYNC; // last
}
