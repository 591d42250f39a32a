#version 450
// Every wave operation of GLSL, under a different set of active lanes in each round.
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_NV_shader_subgroup_partitioned : require

#ifndef HEIGHT
#define HEIGHT 2
#endif
layout(local_size_x = 19, local_size_y = HEIGHT) in;

void every(uint x) {
    int s = int(x) - 11;
    subgroupElect();
    subgroupAll(x > 2);
    subgroupAny(x > 20);
    subgroupAllEqual(x / 20);
    uvec4 odd = subgroupBallot(x % 2 == 1);
    subgroupInverseBallot(odd);
    subgroupBallotBitExtract(odd, x % 4);
    subgroupBallotBitCount(odd);
    subgroupBallotInclusiveBitCount(odd);
    subgroupBallotExclusiveBitCount(odd);
    subgroupBallotFindLSB(uvec4(x % 7 * 2 + 2, 0, 0, 0));
    subgroupBallotFindMSB(uvec4(x % 7 + 1, 0, 0, 0));
    subgroupBroadcastFirst(x);
    subgroupBroadcast(x, 2);
    subgroupShuffle(x, x % 9);
    subgroupShuffleUp(x, 2);
    subgroupShuffleDown(x, 3);
    subgroupShuffleXor(x, 5);
    subgroupQuadBroadcast(x, 1);
    subgroupQuadSwapHorizontal(x);
    subgroupQuadSwapVertical(x);
    subgroupQuadSwapDiagonal(x);
    subgroupAdd(x);
    subgroupMul(x | 1);
    subgroupMin(s);
    subgroupMax(x);
    subgroupAnd(x | 8);
    subgroupOr(x);
    subgroupXor(x);
    subgroupInclusiveAdd(s);
    subgroupInclusiveMul(x | 1);
    subgroupInclusiveMin(x);
    subgroupInclusiveMax(s);
    subgroupInclusiveXor(x);
    subgroupExclusiveAdd(x);
    subgroupExclusiveMul(x | 1);
    subgroupExclusiveMin(s);
    subgroupExclusiveMax(s);
    subgroupExclusiveAnd(x | 8);
    subgroupExclusiveOr(x);
    subgroupClusteredAdd(x, 2);
    subgroupClusteredMin(s, 4);
    uvec4 part = subgroupPartitionNV(x % 3);
    subgroupPartitionedAddNV(x, part);
    subgroupPartitionedInclusiveMaxNV(s, part);
    subgroupPartitionedExclusiveMulNV(x | 1, part);
}

void main() {
    uint t = gl_LocalInvocationIndex;
    if (t % 11 == 10) return;
    for (uint turn = 0; turn < 4; turn++) {
        if (turn == 1 && t % 3 == 0) continue;
        if (turn == 2 && t % 4 == 1) break;
        if (turn < 3 || t % 2 == 0) {
            if (turn != 2 || t % 5 != 0) {
                every((t * 7 + turn * 5) % 23);
            }
        }
    }
}
