// The kernels that oshmem bench times on the device. TYPE and OP are defined for a reduction.
#include "oshmem.cuh"

using namespace oshmem;

// The first call is not timed: the PEs' launches come at different times, and it brings them into step.
template <class Group, class Call>
__device__ void time_calls(Group group, i64 iterations, u64* longest, Call call) {
    u64 start = 0, end;
    for (i64 i = -1; i < iterations; i++) {
        if (i == 0) asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start)::"memory");
        call();
    }
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(end)::"memory");
    if (group.rank() == 0) atomicMax(longest, end - start);
}

#ifndef OP

extern "C" __global__ void __launch_bounds__(512)
    block_alltoall(Shmem shmem, double* dest, const double* source, i64 count, i64 iterations, u64* nanos) {
    time_calls(Block(), iterations, nanos, [&] { shmem.world().alltoall(Block(), dest, source, count); });
}

#else

// Each warp has a team and a slice of its own, and each block a context.
extern "C" __global__ void warp_reduce(Shmem shmem, const Team* teams, i64 warps, TYPE* dest, const TYPE* source, i64 count,
                                       i64 iterations, u64* nanos) {
    Warp warp;
    if (warp.index() >= warps) return;
    Team team = teams[warp.index()].on(shmem.create_context());
    i64 first = warp.index() * count;
    time_calls(warp, iterations, nanos, [&] { team.reduce(warp, OP(), dest + first, source + first, count); });
}

#endif
