// Spin waits that give up when the job fails, and the reporting of faults, which makes the job fail.
#pragma once

#include "oshmem_state.cuh"

namespace oshmem::detail {

// KernelFault.java puts these into words.
enum Fault : u64 { BAD_PE = 1, NOT_SYMMETRIC, NO_ROUTE, CALLS_DIFFER, MESSAGES_DIFFER, BAD_COUNTS, DEST_TOO_SHORT, NIC_ERROR };

constexpr int ANY_PE = -1;

OSHMEM_FN bool is_aborted(const State& state) { return load_relaxed(&state.watch->abort) != 0; }

// Only a PE's first fault is kept.
OSHMEM_FN void report(const State& state, Fault fault, u64 first = 0, u64 second = 0, u64 third = 0) {
    if (load_relaxed(&state.faults) != 0 || atomic_update<u64>(ADD, &state.faults, 1) != 0) return;
    store_relaxed(state.watch->details, first);
    store_relaxed(state.watch->details + 1, second);
    store_relaxed(state.watch->details + 2, third);
    memory_fence(true);  // publishes the details; pairs with the acquire in KernelWatch.fault
    store_relaxed(&state.watch->fault, fault);
}

OSHMEM_FN void fail(const State& state, Fault fault, u64 first = 0, u64 second = 0, u64 third = 0) {
    report(state, fault, first, second, third);
    end_thread();
}

// Spins until arrived() is true, or returns false if the job fails first. A long wait tells the host which world PE it
// is waiting for, as given by awaited(). Both the abort flag and that report are in host memory, which is slow to
// reach, so they are touched only every so many spins.
template <class Awaited, class Condition>
OSHMEM_FN bool await(const State& state, Awaited awaited, Condition arrived) {
    u32 since = 0;
#pragma unroll 1
    for (u32 spins = 1; !arrived(); spins++) {
        if (spins % 1024 == 0) {
            if (is_aborted(state)) return false;
            if (since == 0) since = milliseconds();
            if (spins % 32768 == 0) {
                store_relaxed(&state.watch->stuck, (u64)(milliseconds() - since) << 32 | (u32)(awaited() + 2));
            }
        }
        relax();
    }
    return true;
}

// For calls that a program may repeat in a polling loop of its own, which would otherwise outlive a failed job.
OSHMEM_FN void end_thread_if_aborted(const State& state) {
    if (now_and_then() && is_aborted(state)) end_thread();
}

// Synchronizes the group after its threads have waited separately. If any thread's wait was aborted, all threads end,
// so that none goes on with data that never came.
template <class Group>
OSHMEM_FN void rejoin(Group group, bool arrived) {
    if (!group.all(arrived)) end_thread();
}

// Publishes this thread's earlier writes, and those of other threads that it has synchronized with. Pairs with a
// load_acquire of the same word.
OSHMEM_FN void store_release(const State& state, u64* word, u64 value) {
    memory_fence(state.many_gpus);
    store_relaxed(word, value);
}

}  // namespace oshmem::detail
