// The transfer hooks when no component fills them: a peer that is not mapped cannot be reached.
#pragma once

#include "oshmem_route.cuh"

namespace oshmem::transfer {

OSHMEM_FN u64 unreachable(const State& state, Remote remote) {
    detail::fail(state, detail::NO_ROUTE, remote.world_pe);
    return 0;
}

template <class Group>
OSHMEM_FN void put(Group, const State& state, u32, Remote dest, const u8*, u64, bool) {
    unreachable(state, dest);
}

template <class Group>
OSHMEM_FN void get(Group, const State& state, u32, u8*, Remote source, u64, bool) {
    unreachable(state, source);
}

template <class Group>
OSHMEM_FN void put_signal(Group, const State& state, u32, Remote dest, const u8*, u64, Remote, AtomicOp, u64, bool) {
    unreachable(state, dest);
}

OSHMEM_FN void put_word(const State& state, u32, Remote dest, u32, u64) { unreachable(state, dest); }
OSHMEM_FN u64 get_word(const State& state, u32, Remote source, u32) { return unreachable(state, source); }
OSHMEM_FN u64 atomic(const State& state, u32, Remote word, u32, AtomicOp, u64, u64, bool) { return unreachable(state, word); }

// Nothing is ever in flight.
OSHMEM_FN void fence(const State&, u32) {}
OSHMEM_FN void quiet(const State&, u32) {}
OSHMEM_FN void make_consistent(const State&) {}

}  // namespace oshmem::transfer
