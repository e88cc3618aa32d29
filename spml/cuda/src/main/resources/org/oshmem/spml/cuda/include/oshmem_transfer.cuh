// Dispatches each hook to the transfer that the job has chosen. The first word of the transfer's state is a tag that
// says which one that is.
#pragma once

#include "oshmem_installed.cuh"
#include "oshmem_route.cuh"

namespace oshmem::transfer {

#define OSHMEM_IF_CHOSEN(name, tag, call) \
    if (is_installed() && *(const u64*)state.transfer == tag) return name::call;
#define OSHMEM_DISPATCH(call) OSHMEM_EACH_TRANSFER(OSHMEM_IF_CHOSEN, call)

OSHMEM_FN u64 unreachable(const State& state, Remote remote) {
    detail::fail(state, detail::NO_ROUTE, remote.world_pe);
    return 0;
}

template <class Group>
OSHMEM_FN void put(Group group, const State& state, u32 channel, Remote dest, const u8* source, u64 bytes, bool blocking) {
    OSHMEM_DISPATCH(put(group, state, channel, dest, source, bytes, blocking))
    unreachable(state, dest);
}

template <class Group>
OSHMEM_FN void get(Group group, const State& state, u32 channel, u8* dest, Remote source, u64 bytes, bool blocking) {
    OSHMEM_DISPATCH(get(group, state, channel, dest, source, bytes, blocking))
    unreachable(state, source);
}

template <class Group>
OSHMEM_FN void put_signal(Group group, const State& state, u32 channel, Remote dest, const u8* source, u64 bytes, Remote signal,
                          AtomicOp op, u64 value, bool blocking) {
    OSHMEM_DISPATCH(put_signal(group, state, channel, dest, source, bytes, signal, op, value, blocking))
    unreachable(state, dest);
}

OSHMEM_FN void put_word(const State& state, u32 channel, Remote dest, u32 width, u64 bits) {
    OSHMEM_DISPATCH(put_word(state, channel, dest, width, bits))
    unreachable(state, dest);
}

OSHMEM_FN u64 get_word(const State& state, u32 channel, Remote source, u32 width) {
    OSHMEM_DISPATCH(get_word(state, channel, source, width))
    return unreachable(state, source);
}

OSHMEM_FN u64 atomic(const State& state, u32 channel, Remote word, u32 width, AtomicOp op, u64 operand, u64 expected, bool fetches) {
    OSHMEM_DISPATCH(atomic(state, channel, word, width, op, operand, expected, fetches))
    return unreachable(state, word);
}

OSHMEM_FN void fence(const State& state, u32 channel) { OSHMEM_DISPATCH(fence(state, channel)) }
OSHMEM_FN void quiet(const State& state, u32 channel) { OSHMEM_DISPATCH(quiet(state, channel)) }
OSHMEM_FN void make_consistent(const State& state) { OSHMEM_DISPATCH(make_consistent(state)) }

#define OSHMEM_ANY(name, tag, call) || true
OSHMEM_FN bool is_installed() { return (false OSHMEM_EACH_TRANSFER(OSHMEM_ANY, )) && detail::keeps_transfers(); }

// When the job fails, a transfer may end just the one thread that was waiting on behalf of its group. The other threads
// might then loop for ever without reaching a wait, so they check for the failure here.
OSHMEM_FN void after_call(const State& state) {
    if (is_installed() && !state.all_mapped) detail::end_thread_if_aborted(state);
}

#undef OSHMEM_ANY
#undef OSHMEM_DISPATCH
#undef OSHMEM_IF_CHOSEN

}  // namespace oshmem::transfer
