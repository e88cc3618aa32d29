// The kernels that oshmem bench times on the device. TYPE and OP are defined for a reduction.
#include "oshmem.cuh"

using namespace oshmem;

// The first call is not timed: the PEs' launches come at different times, and it brings them into step.
template <class Group, class Call>
__device__ void time_calls(Group group, i64 iterations, u64* longest, Call call) {
    u64 start = 0;
    for (i64 i = -1; i < iterations; i++) {
        if (i == 0) start = detail::nanoseconds();
        call();
    }
    u64 end = detail::nanoseconds();
    if (group.rank() == 0) atomicMax(longest, end - start);
}

#ifndef OP

extern "C" __global__ void __launch_bounds__(512)
    block_alltoall(Shmem shmem, double* dest, const double* source, i64 count, i64 iterations, u64* nanos) {
    time_calls(Block(), iterations, nanos, [&] { shmem.world().alltoall(Block(), dest, source, count); });
}

__device__ int next_pe(Shmem shmem) { return (shmem.my_pe() + 1) % shmem.n_pes(); }

extern "C" __global__ void __launch_bounds__(512)
    block_put(Shmem shmem, double* dest, const double* source, i64 count, i64 iterations, u64* nanos) {
    time_calls(Block(), iterations, nanos, [&] {
        shmem.put_nbi(Block(), dest, source, count, next_pe(shmem));
        shmem.quiet(Block());
    });
}

// Each thread puts one word per iteration. The time ends when the last put has arrived.
extern "C" __global__ void __launch_bounds__(512)
    thread_put_rate(Shmem shmem, double* dest, const double* source, i64, i64 iterations, u64* nanos) {
    u32 own = Block().rank();
    time_calls(Block(), iterations, nanos, [&, left = iterations]() mutable {
        shmem.p(dest + own, source[own], next_pe(shmem));
        if (left-- == 0) shmem.quiet(Block());
    });
}

// One thread repeatedly reads a word from the next PE. A second block, if launched, puts to the previous PE until the
// reader has finished.
extern "C" __global__ void __launch_bounds__(512)
    thread_get(Shmem shmem, double* dest, const double* source, double* bulk, i64 bulk_count, i64 iterations, u64* nanos) {
    if (Block().index() == 0 && Block().rank() == 0) {
        time_calls(Thread(), iterations, nanos, [&] { *dest = shmem.g(source, next_pe(shmem)); });
        detail::atomic_update<u64>(detail::ADD, nanos, 1);  // nonzero stops the other block, even if the time was 0
    }
    while (Block().index() == 1 && Block().all(*(volatile u64*)nanos == 0 && !shmem.aborted())) {
        shmem.put(Block(), bulk, bulk + bulk_count, bulk_count, (shmem.my_pe() + shmem.n_pes() - 1) % shmem.n_pes());
    }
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
