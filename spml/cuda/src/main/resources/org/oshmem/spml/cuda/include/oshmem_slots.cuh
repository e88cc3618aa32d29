// What transfers have in common: waits that one thread makes for its group, and buffers that are lent in turn.
#pragma once

#include "oshmem_route.cuh"

namespace oshmem::detail {

// Each is also a sync.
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

// The first thread takes the step, and all get its result. If that is ABORTED, they end.
template <class Group, class Step>
OSHMEM_FN u64 by_first(Group group, Step step) {
    u64 result = from_first(group, group.rank() == 0 ? step() : 0);
    if (result == ABORTED) end_thread();
    return result;
}

// Another lane of this warp may hold the slot or the buffer that comes before.
template <class Condition>
OSHMEM_FN bool await_turn(const State& state, int pe, Condition arrived) {
    return await(state, [&] { return pe; }, [&] { return arrived() || (give_way(), false); });
}

// The group waits for something that PE pe holds up.
template <class Group, class Condition>
OSHMEM_FN void await_together(Group group, const State& state, int pe, Condition arrived) {
    by_first(group, [&] { return await_turn(state, pe, arrived) ? 0 : ABORTED; });
}

// Lends numbered buffers, first come, first served. In device memory.
struct Lender {
    static constexpr u32 BUFFERS = 32;

    u64 tickets, turns[BUFFERS];

    // Returns a ticket, whose buffer is its remainder.
    template <class Group>
    OSHMEM_FN u64 borrow(Group group, const State& state, int pe) {
        u64 ticket = by_first(group, [&] { return count_up(&tickets); });
        // Pairs with the release in give_back: the last borrower has read what it wanted.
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
