// What all device code builds on: ordered memory accesses, a wait that a failed job can end, and the thread block.
// Everything but Block also compiles as plain C++, so that tests run the algorithms on host threads.
#pragma once

#ifdef __CUDACC__
#define OSHMEM_FN __device__ __forceinline__
#else
#include <sched.h>
#define OSHMEM_FN inline
#endif

namespace oshmem {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;

// The widest access that one thread can make.
struct alignas(16) u128 {
    u64 low, high;
};

#ifdef __CUDACC__

// Every peer is on this GPU, so its scope is enough; the system's would cost microseconds.
OSHMEM_FN u64 load_acquire(const u64* word) {
    u64 value;
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
}

OSHMEM_FN u64 load_relaxed(const u64* word) {
    u64 value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
}

OSHMEM_FN void store_release(u64* word, u64 value) {
    asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

OSHMEM_FN void store_relaxed(u64* word, u64 value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

OSHMEM_FN bool is_set_by_host(const u64* word) { return *(const volatile u64*)word != 0; }

// Returns the old count. It orders nothing: a fence in every block would cost bandwidth.
OSHMEM_FN u64 count_up(u64* word) { return atomicAdd(word, 1ull); }

OSHMEM_FN void pause() {}

// First in every kernel. A launch may overlap the end of the kernel before it, and this waits for that one's writes.
OSHMEM_FN void follow_stream() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// The threads that work together, and their block's place in the grid.
struct Block {
    OSHMEM_FN u32 thread() const { return threadIdx.x; }
    OSHMEM_FN u32 threads() const { return blockDim.x; }
    OSHMEM_FN u32 index() const { return blockIdx.x; }
    OSHMEM_FN u32 count() const { return gridDim.x; }
    OSHMEM_FN void sync() const { __syncthreads(); }
    // Also a sync.
    OSHMEM_FN bool all(bool mine) const { return __syncthreads_and(mine); }
    // The first lanes() threads can go on alone, with the two calls below.
    OSHMEM_FN u32 lanes() const { return 32; }
    OSHMEM_FN void sync_lanes() const { __syncwarp(); }
    OSHMEM_FN bool first_lane_says(bool mine) const { return __shfl_sync(~0u, mine, 0); }
};

#else

OSHMEM_FN u64 load_acquire(const u64* word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
// On the GPU, the ends of kernels order these two against other calls; host threads have only the accesses.
OSHMEM_FN u64 load_relaxed(const u64* word) { return load_acquire(word); }
OSHMEM_FN void store_release(u64* word, u64 value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }
OSHMEM_FN void store_relaxed(u64* word, u64 value) { store_release(word, value); }
OSHMEM_FN bool is_set_by_host(const u64* word) { return load_acquire(word) != 0; }
OSHMEM_FN u64 count_up(u64* word) { return __atomic_fetch_add(word, 1, __ATOMIC_ACQ_REL); }
OSHMEM_FN void pause() { sched_yield(); }

#endif

// Spins until arrived(). False if the job has failed instead. The flag is in host memory, so it is read seldom.
template <class Condition>
OSHMEM_FN bool await(const u64* abort_flag, Condition arrived) {
    for (u32 spins = 1; !arrived(); spins++) {
        if (spins % 1024 == 0 && is_set_by_host(abort_flag)) return false;
        pause();
    }
    return true;
}

}  // namespace oshmem
