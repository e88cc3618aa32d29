// What oshmem_base.cuh asks of a GPU, on host threads: one for each GPU thread, in warps of 4.
#pragma once

#include <sched.h>

#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#define OSHMEM_FN inline
#define OSHMEM_COLD inline
#define __device__
#define __global__
#define __noinline__
#define __grid_constant__
#define __launch_bounds__(...)

namespace oshmem::detail {

constexpr u32 WARP_LANES = 4;

// A barrier that ands the threads' bits, and that a thread can leave for good.
class Meeting {
public:
    explicit Meeting(u32 size) : size_(size) {}

    u64 meet(u64 bits) {
        std::unique_lock lock(mutex_);
        u64 round = round_;
        pending_ &= bits;
        arrived_++;
        open_if_full();
        opened_.wait(lock, [&] { return round_ != round; });
        return result_;
    }

    void leave() {
        std::lock_guard lock(mutex_);
        size_--;
        open_if_full();
    }

private:
    void open_if_full() {
        if (arrived_ == 0 || arrived_ < size_) return;
        result_ = pending_;
        pending_ = ~0ull;
        arrived_ = 0;
        round_++;
        opened_.notify_all();
    }

    std::mutex mutex_;
    std::condition_variable opened_;
    u32 size_, arrived_ = 0;
    u64 round_ = 0, pending_ = ~0ull, result_ = 0;
};

struct HostBlock {
    Meeting all;
    std::deque<Meeting> warps;
    alignas(16) u8 shared[10240];

    explicit HostBlock(u32 threads) : all(threads) {
        for (u32 first = 0; first < threads; first += WARP_LANES) warps.emplace_back(std::min(WARP_LANES, threads - first));
    }
};

inline thread_local struct {
    u32 thread, threads, index, blocks;
    HostBlock* block;
} place;

// A test may set this to watch the data that the threads of a launch read and write. They inherit it from the launcher.
inline thread_local const struct Observer {
    virtual void see(const void* address, u64 bytes, bool is_store) const = 0;
}* observer;

struct ThreadEnded {};

// Runs a grid to its end, with all its blocks resident.
template <class Kernel>
void launch(u32 blocks, u32 threads, Kernel kernel) {
    std::deque<HostBlock> grid;
    std::vector<std::jthread> running;
    for (u32 index = 0; index < blocks; index++) {
        HostBlock* block = &grid.emplace_back(threads);
        for (u32 thread = 0; thread < threads; thread++) {
            running.emplace_back([=, inherited = observer] {
                observer = inherited;
                place = {thread, threads, index, blocks, block};
                try {
                    kernel();
                } catch (ThreadEnded) {
                }
                block->warps[thread / WARP_LANES].leave();
                block->all.leave();
            });
        }
    }
}

inline u32 thread_in_block() { return place.thread; }
inline u32 threads_in_block() { return place.threads; }
inline u32 block_in_grid() { return place.index; }
inline u32 blocks_in_grid() { return place.blocks; }

inline u64 meet_warp(u64 bits) { return place.block->warps[place.thread / WARP_LANES].meet(bits); }
inline void sync_block() { place.block->all.meet(0); }
inline bool all_in_block(bool mine) { return place.block->all.meet(mine); }
inline void sync_warp(u32) { meet_warp(0); }
inline bool all_in_warp(u32, bool mine) { return meet_warp(mine); }
inline u64 from_first_lane(u32, u64 mine) { return meet_warp(place.thread % WARP_LANES == 0 ? mine : ~0ull); }

template <class T>
T& shared_by_block() {
    static_assert(sizeof(T) <= sizeof place.block->shared);
    return *(T*)place.block->shared;
}

// On the GPU the ends of kernels order relaxed accesses against other calls; host threads have only the accesses.
template <class T> T load_acquire(const T* word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
template <class T> T load_relaxed(const T* word) { return load_acquire(word); }
template <class T> void store_relaxed(T* word, Like<T> value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }
inline u128 load_pair(const u128* pair) { return {load_relaxed(&pair->low), load_relaxed(&pair->high)}; }

inline void store_pair(u128* pair, u128 value) {
    store_relaxed(&pair->low, value.low);
    store_relaxed(&pair->high, value.high);
}

inline void full_fence(bool) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void memory_fence(bool) { __atomic_thread_fence(__ATOMIC_ACQ_REL); }

template <class Float, class Word>
Word add_as(Word a, Word b) {
    if constexpr (sizeof(Float) == sizeof(Word)) {
        return __builtin_bit_cast(Word, __builtin_bit_cast(Float, a) + __builtin_bit_cast(Float, b));
    }
    return 0;
}

template <class Word>
Word atomic_update(AtomicOp op, Word* word, Word operand, Word expected = 0) {
    for (Word old = load_acquire(word);;) {
        Word results[] = {old, operand, old == expected ? operand : old, Word(old + operand), Word(old & operand),
                          Word(old | operand), Word(old ^ operand),
                          sizeof(Word) == 4 ? add_as<float>(old, operand) : add_as<double>(old, operand)};
        if (__atomic_compare_exchange_n(word, &old, results[op], false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) return old;
    }
}

inline u64 count_up(u64* count, u64 by = 1) { return atomic_update<u64>(ADD, count, by); }

template <class T>
T load_data(const T* from) {
    if (observer) observer->see(from, sizeof(T), false);
    return *from;
}

template <class T>
void store_data(T* to, Like<T> value) {
    if (observer) observer->see(to, sizeof(T), true);
    *to = value;
}

inline u128 load_passing(const u128* from) { return load_data(from); }
inline void store_passing(u128* to, u128 value) { store_data(to, value); }

inline float from_half(u16 bits) { return __builtin_bit_cast(_Float16, bits); }
inline u16 to_half(float value) { return __builtin_bit_cast(u16, (_Float16)value); }

template <class T>
T rounded_product(T a, T b) {
    volatile T product = a * b;
    return product;
}

#ifndef CLOCK_SPEED
#define CLOCK_SPEED 1
#endif

inline u64 nanoseconds() {
    return CLOCK_SPEED * (u64)(std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1));
}

inline u32 milliseconds() {
    return (u32)(std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1));
}

inline bool now_and_then() {
    static thread_local u32 calls;
    return ++calls % 256 == 0;
}

inline void relax() { sched_yield(); }
inline void give_way() {}
inline void follow_stream() {}
inline bool keeps_transfers() { return true; }
inline void end_thread() { throw ThreadEnded(); }

}  // namespace oshmem::detail

inline void atomicMax(oshmem::u64* word, oshmem::u64 value) {
    for (oshmem::u64 old = 0; old < value && !__atomic_compare_exchange_n(word, &old, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);) {}
}
