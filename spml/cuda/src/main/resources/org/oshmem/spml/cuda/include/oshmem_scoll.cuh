// The default scoll hooks, which an scoll component's header replaces. With these, a kernel that makes a collective
// call does not compile.
#pragma once

#include "oshmem_team.cuh"

namespace oshmem::scoll {

template <class Group>
OSHMEM_FN void sync(Group, const TeamState&, u32) {
    static_assert(sizeof(Group) == 0, "none of the selected scoll components has collectives for kernels; scoll device has");
}

template <class Group>
OSHMEM_FN void move(Group group, const TeamState& team, u32 channel, const detail::Move&) {
    sync(group, team, channel);
}

template <class Group, class Op, class T>
OSHMEM_FN void reduce(Group group, const TeamState& team, u32 channel, Op, T*, const T*, u64) {
    sync(group, team, channel);
}

}  // namespace oshmem::scoll
