// Helpers that the transfers share: waits that one thread makes on behalf of its group, and a pool of buffers.
#pragma once

#include "oshmem_route.cuh"

namespace oshmem::detail {

// Broadcasts the value of the group's first thread, and synchronizes the group.
OSHMEM_FN u64 from_first(Thread, u64 mine) { return mine; }

OSHMEM_FN u64 from_first(Warp warp, u64 mine) {
    warp.sync();
    return from_first_lane(warp.size(), mine);
}

OSHMEM_FN u64 from_first(Block block, u64 mine) {
    struct Box { u64 value; };
    Box& box = shared_by_block<Box>();
    if (block.rank() == 0) box.value = mine;
    block.sync();
    u64 first = box.value;
    block.sync();
    return first;
}

constexpr u64 ABORTED = ~0ull;

// The group's first thread runs step, and all threads get its result. If that is ABORTED, they all end.
template <class Group, class Step>
OSHMEM_FN u64 by_first(Group group, Step step) {
    u64 result = from_first(group, group.rank() == 0 ? step() : 0);
    if (result == ABORTED) end_thread();
    return result;
}

// Like await, but yields while it spins, because the slot or buffer that it waits for may be held by another thread of
// the same warp.
template <class Condition>
OSHMEM_FN bool await_turn(const State& state, int pe, Condition arrived) {
    return await(state, [&] { return pe; }, [&] { return arrived() || (give_way(), false); });
}

// The first thread waits for the condition, and the group for that thread. pe is the PE to name if the wait is long.
template <class Group, class Condition>
OSHMEM_FN void await_together(Group group, const State& state, int pe, Condition arrived) {
    by_first(group, [&] { return await_turn(state, pe, arrived) ? 0 : ABORTED; });
}

// A pool of numbered buffers, handed out in order like a ticket lock. It lies in device memory.
struct Lender {
    static constexpr u32 BUFFERS = 32;

    u64 tickets, turns[BUFFERS];

    // Waits for a buffer and returns a ticket. The buffer's number is ticket % BUFFERS.
    template <class Group>
    OSHMEM_FN u64 borrow(Group group, const State& state, int pe) {
        u64 ticket = by_first(group, [&] { return count_up(&tickets); });
        // The acquire pairs with the release in give_back: the previous borrower has finished with the buffer.
        await_together(group, state, pe, [&] { return load_acquire(turns + ticket % BUFFERS) == ticket / BUFFERS; });
        return ticket;
    }

    template <class Group>
    OSHMEM_FN void give_back(Group group, const State& state, u64 ticket) {
        group.sync();
        if (group.rank() == 0) store_release(state, turns + ticket % BUFFERS, ticket / BUFFERS + 1);
    }
};

}  // namespace oshmem::detail
