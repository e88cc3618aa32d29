// Everything that the other headers need from the hardware. Outside CUDA, oshmem_host.h provides the same on host
// threads, so that tests can run the real algorithms without a GPU.
#pragma once

namespace oshmem {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

namespace detail {

// The widest access that one thread can make.
struct alignas(16) u128 {
    u64 low, high;
};

template <int BYTES> struct Unsigned;
template <> struct Unsigned<1> { using type = u8; };
template <> struct Unsigned<2> { using type = u16; };
template <> struct Unsigned<4> { using type = u32; };
template <> struct Unsigned<8> { using type = u64; };

// The unsigned integer of T's size. There is none unless that is 1, 2, 4 or 8.
template <class T> using Bits = typename Unsigned<sizeof(T)>::type;

// Keeps a parameter out of template deduction, so that a literal converts to the array's type.
template <class T> struct Identity { using type = T; };
template <class T> using Like = typename Identity<T>::type;

enum AtomicOp : u32 { FETCH, SWAP, COMPARE_SWAP, ADD, AND, OR, XOR, FLOAT_ADD };

}  // namespace detail
}  // namespace oshmem

#ifndef __CUDACC__
#include "oshmem_host.h"
#else

#define OSHMEM_FN __device__ __forceinline__
// For functions that take long compared with a call. Inlining them at every use would add seconds of compile time.
#define OSHMEM_COLD inline __device__ __noinline__
// Declares a symbol that the loader looks for, to learn which headers a module was built with. It is weak, so that
// several files that include the header can be linked together.
#define OSHMEM_MARKER __device__ __attribute__((weak)) char

namespace oshmem::detail {

constexpr u32 WARP_LANES = 32;

OSHMEM_FN u32 thread_in_block() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
OSHMEM_FN u32 threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
OSHMEM_FN u32 block_in_grid() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }
OSHMEM_FN u32 blocks_in_grid() { return gridDim.x * gridDim.y * gridDim.z; }

OSHMEM_FN void sync_block() { __syncthreads(); }
OSHMEM_FN bool all_in_block(bool mine) { return __syncthreads_and(mine); }
OSHMEM_FN u32 lane_mask(u32 lanes) { return ~0u >> (WARP_LANES - lanes); }
OSHMEM_FN void sync_warp(u32 lanes) { __syncwarp(lane_mask(lanes)); }
OSHMEM_FN u64 from_first_lane(u32 lanes, u64 mine) { return __shfl_sync(lane_mask(lanes), mine, 0); }

// Synchronizes first, because a warp vote alone does not order memory accesses.
OSHMEM_FN bool all_in_warp(u32 lanes, bool mine) {
    sync_warp(lanes);
    return __all_sync(lane_mask(lanes), mine);
}

template <class T>
OSHMEM_FN T& shared_by_block() {
    __shared__ T value;
    return value;
}

// Loads and stores have system scope, which costs nothing extra. A fence of system scope costs microseconds, so
// memory_fence takes the scope as an argument.
template <class T> OSHMEM_FN T load_relaxed(const T* word) { return *(const volatile T*)word; }
template <class T> OSHMEM_FN void store_relaxed(T* word, Like<T> value) { *(volatile T*)word = value; }

OSHMEM_FN u16 load_acquire(const u16* word) {
    u16 value;
    asm volatile("ld.acquire.sys.u16 %0, [%1];" : "=h"(value) : "l"(word) : "memory");
    return value;
}

OSHMEM_FN u32 load_acquire(const u32* word) {
    u32 value;
    asm volatile("ld.acquire.sys.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

OSHMEM_FN u64 load_acquire(const u64* word) {
    u64 value;
    asm volatile("ld.acquire.sys.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
}

// Two relaxed 64-bit accesses in one instruction. Each word is atomic, but the pair may be torn.
OSHMEM_FN u128 load_pair(const u128* pair) {
    u128 value;
    asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];" : "=l"(value.low), "=l"(value.high) : "l"(pair) : "memory");
    return value;
}

OSHMEM_FN void store_pair(u128* pair, u128 value) {
    asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"l"(pair), "l"(value.low), "l"(value.high) : "memory");
}

OSHMEM_FN void memory_fence(bool beyond_this_gpu) {
    if (beyond_this_gpu) {
        asm volatile("fence.acq_rel.sys;" ::: "memory");
    } else {
        asm volatile("fence.acq_rel.gpu;" ::: "memory");
    }
}

// Unlike memory_fence, this also orders earlier stores before later loads.
OSHMEM_FN void full_fence(bool beyond_this_gpu) { beyond_this_gpu ? __threadfence_system() : __threadfence(); }

// Relaxed. Returns the old value.
template <class Word>
OSHMEM_FN Word atomic_update(AtomicOp op, Word* word, Word operand, Word expected = 0) {
    if (op == FETCH) return load_relaxed(word);
    if constexpr (sizeof(Word) == 2) {
        for (Word old = op == COMPARE_SWAP ? expected : load_relaxed(word), seen;; old = seen) {
            Word wanted = op == ADD   ? old + operand
                          : op == AND ? old & operand
                          : op == OR  ? old | operand
                          : op == XOR ? old ^ operand
                                      : operand;
            asm volatile("atom.sys.cas.b16 %0, [%1], %2, %3;" : "=h"(seen) : "l"(word), "h"(old), "h"(wanted) : "memory");
            if (seen == old || op == COMPARE_SWAP) return seen;
        }
    } else {
        switch (op) {
            case SWAP: return atomicExch_system(word, operand);
            case COMPARE_SWAP: return atomicCAS_system(word, expected, operand);
            case ADD: return atomicAdd_system(word, operand);
            case AND: return atomicAnd_system(word, operand);
            case OR: return atomicOr_system(word, operand);
            case XOR: return atomicXor_system(word, operand);
            default:
                if constexpr (sizeof(Word) == 4) {
                    return __float_as_uint(atomicAdd_system((float*)word, __uint_as_float(operand)));
                } else {
                    return __double_as_longlong(atomicAdd_system((double*)word, __longlong_as_double(operand)));
                }
        }
    }
}

// For a counter that only this GPU uses. Relaxed. Returns the old count.
OSHMEM_FN u64 count_up(u64* count, u64 by = 1) { return atomicAdd(count, by); }

// Plain accesses to the data of a copy or a reduction. On host threads, tests count the bytes that cross each link here.
template <class T> OSHMEM_FN T load_data(const T* from) { return *from; }
template <class T> OSHMEM_FN void store_data(T* to, Like<T> value) { *to = value; }

// Streaming (evict-first) accesses, for data that are touched once. The cache drops these lines first, and so keeps the
// flags and counters.
OSHMEM_FN u128 load_passing(const u128* from) {
    ulonglong2 value = __ldcs((const ulonglong2*)from);
    return {value.x, value.y};
}

OSHMEM_FN void store_passing(u128* to, u128 value) { __stcs((ulonglong2*)to, make_ulonglong2(value.low, value.high)); }

OSHMEM_FN float from_half(u16 bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

OSHMEM_FN u16 to_half(float value) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

// A product that is rounded by itself. The compiler may fuse a plain one with an addition in one kernel and not in
// another, which changes the last bit.
OSHMEM_FN float rounded_product(float a, float b) { return __fmul_rn(a, b); }
OSHMEM_FN double rounded_product(double a, double b) { return __dmul_rn(a, b); }

// Also a compiler barrier: no memory access is moved across it.
OSHMEM_FN u64 nanoseconds() {
    u64 nanos;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanos)::"memory");
    return nanos;
}

// Roughly: a unit is 2^20 ns.
OSHMEM_FN u32 milliseconds() {
    u64 nanos;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanos));
    return (u32)(nanos >> 20);
}

// True about once in 256 calls.
OSHMEM_FN bool now_and_then() { return (u32)clock64() * 0x9E3779B1u >> 24 == 0; }

// Called in each round of a spin loop. It does nothing on a GPU, and yields on host threads.
OSHMEM_FN void relax() {}

// Lets the warp's other lanes run.
OSHMEM_FN void give_way() { __nanosleep(0); }

// Ends the calling thread alone. A trap would destroy the CUDA context, for every PE and library in the process.
OSHMEM_FN void end_thread() { asm volatile("exit;" ::: "memory"); }

// ModuleImage.java makes this 0 in PTX for a job that maps every peer, and the assembler then drops the transfers.
OSHMEM_FN bool keeps_transfers() {
    u32 keeps;
    asm("mov.u32 %0, /* oshmem_keeps_transfers */ 1;" : "=r"(keeps));
    return keeps;
}

// The library's own kernels call this first. They may start while the stream's previous kernel is still ending
// (programmatic dependent launch), and this waits until that kernel's writes are visible.
OSHMEM_FN void follow_stream() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace oshmem::detail

#endif

namespace oshmem::detail {

template <class To, class From>
OSHMEM_FN To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class T> OSHMEM_FN T lesser(T a, Like<T> b) { return b < a ? b : a; }

// Only the high bits are well mixed.
OSHMEM_FN u64 hash_of(u64 value) { return value * 0x9E3779B97F4A7C15ull; }

}  // namespace oshmem::detail
