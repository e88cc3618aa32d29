// Collectives inside a kernel. On each member one group of threads makes the call, and a team runs one collective at a
// time. Members may use different kinds of group. No barrier is needed around a call: it touches a PE's arrays only
// while that PE is in it.
#pragma once

#include "oshmem_context.cuh"
#include "oshmem_move.cuh"

// The hooks that oshmem_scoll.cuh defines. The group is synchronized on entry, and each hook synchronizes it again
// before it returns.
namespace oshmem::scoll {

using detail::TeamState;

template <class Group>
OSHMEM_FN void sync(Group, const TeamState&, u32 channel);
template <class Group>
OSHMEM_FN void move(Group, const TeamState&, u32 channel, const detail::Move&);
template <class Group, class Op, class T>
OSHMEM_FN void reduce(Group, const TeamState&, u32 channel, Op, T* dest, const T* source, u64 count);

}  // namespace oshmem::scoll

namespace oshmem {

// Passed from Java as an argument, or in an array of Device.handleOf values.
class Team {
public:
    OSHMEM_FN int my_pe() const { return (int)state().me; }
    OSHMEM_FN int n_pes() const { return (int)state().pes; }

    // The number in other of this team's member pe; -1 if either team has no such PE.
    OSHMEM_FN int translate_pe(int pe, Team other) const {
        for (int theirs = 0; pe >= 0 && pe < n_pes() && theirs < other.n_pes(); theirs++) {
            if (other.state().member(theirs).world_pe == state().member(pe).world_pe) return theirs;
        }
        return -1;
    }

    // A context that takes this team's PE numbers. Threads that give the same key share one: by default, a block.
    OSHMEM_FN Context create_context(u32 key = Block().index()) const { return {&state(), 1 + key % (u32)CHANNEL_BITS}; }

    // This team, with the traffic of its collectives on a context.
    OSHMEM_FN Team on(const Context& context) const { return Team(&state(), context.channel_); }

    // Waits for every member. Stores become visible, but puts to peers that are not mapped are not completed.
    template <class Group = Thread>
    OSHMEM_FN void sync(Group group = {}) const {
        group.sync();
        scoll::sync(group, state(), channel());
    }

    // Completes the group's operations on the team's context, then waits for every member.
    template <class Group = Thread>
    OSHMEM_FN void barrier(Group group = {}) const {
        if (!state().state->all_mapped) Context(&state(), channel()).quiet(group);  // else the sync's own fence does it
        sync(group);
    }

    // To dest on every member, the root too. The two arrays may be the same.
    template <class Group, class T>
    OSHMEM_FN void broadcast(Group group, T* dest, const T* source, u64 count, int root) const {
        if ((u32)root >= state().pes) detail::fail(*state().state, detail::BAD_PE, root, state().pes);
        move_packed(group, detail::Move::BROADCAST, root, dest, source, count);
    }

    template <class Group, class T>
    OSHMEM_FN void fcollect(Group group, T* dest, const T* source, u64 count) const {
        move_packed(group, detail::Move::FCOLLECT, 0, dest, source, count);
    }

    template <class Group, class T>
    OSHMEM_FN void alltoall(Group group, T* dest, const T* source, u64 count) const {
        move_packed(group, detail::Move::ALLTOALL, 0, dest, source, count);
    }

    template <class Group, class T>
    OSHMEM_FN void alltoalls(Group group, T* dest, const T* source, u64 dest_stride, u64 source_stride, u64 count) const {
        constexpr u32 width = sizeof(detail::Bits<T>);
        group.sync();
        scoll::move(group, state(), channel(),
                    {detail::Move::ALLTOALL, 0, width, count, (u8*)dest, dest_stride * width, (const u8*)source,
                     source_stride * width});
    }

    // Every member gets the same bits. The two arrays may be the same.
    template <class Group, class Op, class T>
    OSHMEM_FN void reduce(Group group, Op op, T* dest, const T* source, u64 count) const {
        group.sync();
        scoll::reduce(group, state(), channel(), op, dest, source, count);
    }

    template <class Op, class T>
    OSHMEM_FN void reduce(Op op, T* dest, const T* source, u64 count) const {
        reduce(Thread(), op, dest, source, count);
    }

    OSHMEM_FOR_ONE_THREAD(broadcast)
    OSHMEM_FOR_ONE_THREAD(fcollect)
    OSHMEM_FOR_ONE_THREAD(alltoall)
    OSHMEM_FOR_ONE_THREAD(alltoalls)
#undef OSHMEM_FOR_ONE_THREAD

private:
    friend class Shmem;

    // A TeamState is aligned to 256 bytes, which leaves room for the channel in its address.
    static constexpr u64 CHANNEL_BITS = 255;

    OSHMEM_FN Team(const detail::TeamState* state, u32 channel) : handle_((u64)state | channel) {}

    OSHMEM_FN const detail::TeamState& state() const { return *(const detail::TeamState*)(handle_ & ~CHANNEL_BITS); }
    OSHMEM_FN u32 channel() const { return (u32)(handle_ & CHANNEL_BITS); }

    // Moves elements of any type as words of the size of its alignment, 8 bytes at most.
    template <class Group, class T>
    OSHMEM_FN void move_packed(Group group, detail::Move::Kind kind, u32 root, T* dest, const T* source, u64 count) const {
        constexpr u32 width = alignof(T) < 8 ? alignof(T) : 8;
        group.sync();
        scoll::move(group, state(), channel(),
                    {kind, root, width, count * (sizeof(T) / width), (u8*)dest, width, (const u8*)source, width});
    }

    u64 handle_;
};

}  // namespace oshmem
