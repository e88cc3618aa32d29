// scoll device: the collectives inside kernels. Small ones go through mailboxes. Large ones are copied straight between
// the members' arrays, between two syncs. A team with an unmapped member uses oshmem_signalled.cuh.
#pragma once

#include "oshmem_mailbox.cuh"
#include "oshmem_signalled.cuh"

#ifdef __CUDACC__
// Tells the loader which layout of the scratch memory a module expects.
extern "C" {
OSHMEM_MARKER oshmem_scoll_device_1;
}
#endif

namespace oshmem::detail {

// Presents a team as the Peers that MailboxCall takes. KernelCollectives.java sets the tuning words: the Form, a
// mailbox's cells, the largest message for a mailbox in bytes, and the limit of is_light.
struct TeamPeers {
    enum Form { AUTO, PUSH, SIGNAL };

    const TeamState& team;

    OSHMEM_FN const State& state() const { return *team.state; }
    OSHMEM_FN u32 me() const { return (u32)team.me; }
    OSHMEM_FN u32 pes() const { return (u32)team.pes; }
    OSHMEM_FN int world_pe(u32 pe) const { return (int)team.member(pe).world_pe; }
    OSHMEM_FN u8* scratch(u32 pe) const { return team.member(pe).scratch; }
    OSHMEM_FN u8* own_scratch() const { return team.scratch; }
    OSHMEM_FN u32 capacity() const { return (u32)team.tuning[1]; }

    OSHMEM_FN bool is_signalled() const { return (team.tuning[0] == SIGNAL) | !team.all_mapped; }
    OSHMEM_FN bool fits_mailbox(u64 bytes) const { return (team.tuning[0] == AUTO) & (team.all_mapped != 0) & (bytes <= team.tuning[2]); }

    // Whether sending so many bytes to every other member takes less time than a further synchronization would.
    OSHMEM_FN bool is_light(u64 bytes) const { return (bytes <= team.tuning[2]) | (bytes * (pes() - 1) <= team.tuning[3]); }

    template <class Group>
    OSHMEM_FN MailboxCall<Group, TeamPeers> mailbox(Group group, u64 signature) const {
        return {group, *this, signature};
    }

    // A team uses either mailboxes or signalled calls, never both, so they share the scratch memory.
    template <class Group>
    OSHMEM_FN SignalledCall<Group> signalled(Group group, u32 channel, u64 signature) const {
        return {group, team, channel, signature};
    }
};

OSHMEM_FN u64 signature_of(const Move& move) { return move.bytes() << 20 | move.root << 4 | (move.kind + 1); }
OSHMEM_FN u64 signature_of_reduction(u64 bytes, u32 width) { return bytes << 20 | width << 4; }

// Marks the signature of a signalled call that goes in shares. Modules from older headers do not know that way, and a member that
// runs one must be reported, not misunderstood.
constexpr u64 IN_SHARES = 1ull << 62;

template <class Group>
OSHMEM_FN void copy_block(Group group, const Move& move, u8* dest, const u8* source) {
    if (!move.is_contiguous()) {
        copy_strided(group.rank(), group.size(), dest, move.dest_stride, source, move.source_stride, move.width, move.count);
    } else if (dest != source) {
        copy_compactly(group.rank(), group.size(), dest, source, move.bytes());
    }
}

template <class Group>
OSHMEM_COLD void sync_team(Group group, const TeamState& team, u32 channel, u64 signature, bool has_two_ways = false) {
    TeamPeers peers{team};
    if (peers.is_signalled()) return peers.signalled(group, channel, signature).sync();
    // A member that took the other way comes to this one, and synchronizes anew.
#pragma unroll 1
    while (!peers.mailbox(group, signature).sync(has_two_ways)) has_two_ways = false;
}

// Mailboxes save two synchronizations, which take longer in a larger team, but cost more for each byte that a thread
// moves. Beyond 512 threads the multiprocessor is the limit. The numbers were measured on an H200.
template <class Group>
OSHMEM_FN bool prefers_rounds(Group group, u32 pes, u64 bytes) {
    return bytes * (pes - 1) <= (80 + 12 * pes) * lesser(group.size(), 512);
}

// A contiguous all-to-all or fcollect, as one mailbox call for each piece that fits. Returns false if some member, having
// a smaller group, prefers to copy directly.
template <class Group>
OSHMEM_FN bool move_in_rounds(Group group, TeamPeers peers, const Move& move) {
    constexpr u32 MOST_CELLS = 4096;  // keeps move_many's divisions exact
    u32 bytes = (u32)move.bytes();
#pragma unroll 1
    for (u32 done = 0, round; done < bytes; done += round) {
        round = lesser(bytes - done, lesser(peers.capacity() / ROW_CELLS * ROW_CELLS, MOST_CELLS) * CELL_BYTES);
        auto call = peers.mailbox(group, signature_of(move) ^ OTHER_WAY);
        if (!call.move_many(move.dest + done, bytes, move.source + done, move.kind == Move::ALLTOALL ? bytes : 0, round)) return false;
    }
    return true;
}

// Synchronizes, and returns whether dest is the same place in the heap on all members.
template <class Group>
OSHMEM_COLD bool sync_and_find_symmetric(Group group, const TeamState& team, u64 signature, const u8* dest, u64 bytes) {
    const HeapRegion* region = find_region(*team.state, dest, bytes);
    u64 place = region ? (u64)(region - team.state->regions + 1) << 48 | (dest - region->base) : 0;
    return TeamPeers{team}.mailbox(group, signature).sync_and_compare(place) && region;
}

// Each member writes its blocks to the others. In a broadcast it reads its share from the root, and passes that on. If
// dest is not symmetric, it cannot, and reads the whole instead.
template <class Group>
OSHMEM_FN void move_directly(Group group, TeamPeers peers, u32 channel, Move move, u64 dest_bytes, bool has_two_ways) {
    u32 me = peers.me(), pes = peers.pes(), steps = pes;
    bool is_broadcast = move.kind == Move::BROADCAST;
    u64 signature = signature_of(move), offset = move.dest_offset(me);
    bool may_share = is_broadcast && pes > 2;
    bool in_shares = may_share && sync_and_find_symmetric(group, peers.team, signature, move.dest, dest_bytes);
    Located remote(peers.state(), is_broadcast && !in_shares ? move.source : move.dest, dest_bytes);
    const u8* source = move.source + move.source_offset(me);
    if (is_broadcast) {
        source = Located(peers.state(), source, dest_bytes).on(peers.world_pe(move.root)).mapped;
        if (in_shares && me != move.root) {
            Shares<u64> shares(dest_bytes, pes - 1);
            u32 share = share_of_broadcast(me, move.root);
            offset = shares.start(share);
            source += offset;
            move.count = shares.size(share);
            move.width = move.dest_stride = move.source_stride = 1;
        } else {
            steps = 1;
        }
    }
    u8* own = move.dest + offset;
    if (!may_share) sync_team(group, peers.team, channel, signature, has_two_ways);
#pragma unroll 1
    for (u32 step = 0, to = me; step < steps; step++, to = to + 1 == pes ? 0 : to + 1) {
        if (is_broadcast && step == 1) group.sync();  // the share is passed on from this member's dest
        if (is_broadcast && step != 0 && to == move.root) continue;
        copy_block(group, move, step == 0 ? own : remote.on(peers.world_pe(to)).mapped + offset,
                   step == 0 ? source : is_broadcast ? own : move.source + move.source_offset(to));
    }
    group.sync();
    sync_team(group, peers.team, channel, signature);
}

template <class Group>
OSHMEM_COLD void move_large(Group group, const TeamState& team, u32 channel, Move move) {
    if (move.count == 0) return sync_team(group, team, channel, signature_of(move));
    TeamPeers peers{team};
    bool is_broadcast = move.kind == Move::BROADCAST, is_light = peers.is_light(move.bytes());
    u64 dest_bytes = move.dest_offset(peers.pes() - 1) + (move.count - 1) * move.dest_stride + move.width;
    if (peers.is_signalled()) {
        bool in_shares = is_broadcast && peers.pes() > 2 && !is_light;
        return peers.signalled(group, channel, signature_of(move) | (in_shares ? IN_SHARES : 0)).move(move, dest_bytes, in_shares);
    }
    bool has_two_ways = team.tuning[0] == TeamPeers::AUTO && is_light && !is_broadcast && move.is_contiguous();
    if (has_two_ways && prefers_rounds(group, peers.pes(), move.bytes())) {
        if (move_in_rounds(group, peers, move)) return;
        has_two_ways = false;
    }
    move_directly(group, peers, channel, move, dest_bytes, has_two_ways);
}

// Each member reduces a share of the cells, and writes the results to all. A cell is read and written by the same
// thread, so dest may be source.
template <class Group, class Op, class T>
OSHMEM_COLD void reduce_directly(Group group, const TeamState& team, u32 channel, Op op, T* dest, const T* source, u64 bytes) {
    Packed packed{Fold<Op, T>::ELEMENT_BYTES, Fold<Op, T>::ELEMENT_BYTES, bytes};
    u64 signature = signature_of_reduction(bytes, packed.width);
    if (bytes == 0) return sync_team(group, team, channel, signature);
    TeamPeers peers{team};
    if (peers.is_signalled()) {
        bool in_shares = peers.pes() > 2 && !peers.is_light(bytes);
        return peers.signalled(group, channel, signature | (in_shares ? IN_SHARES : 0))
            .template reduce<Op, T>(op, (u8*)dest, (const u8*)source, bytes, in_shares);
    }

    u32 pes = peers.pes();
    Located to(peers.state(), dest, bytes), from(peers.state(), source, bytes);
    u64 cells = cells_for(bytes), share = (cells + pes - 1) / pes, end = lesser(share * (peers.me() + 1), cells);
    sync_team(group, team, channel, signature);
#pragma unroll 1
    for (u64 cell = share * peers.me() + group.rank(); cell < end; cell += group.size()) {
        Fold<Op, T> fold(op);
        add_members(fold, pes, [&](u32 pe) { return packed.load(from.on(peers.world_pe(pe)).mapped, cell); });
        u128 result = fold.result();
#pragma unroll 1
        for (u32 pe = 0; pe < pes; pe++) packed.store(to.on(peers.world_pe(pe)).mapped, cell, result);
    }
    group.sync();
    sync_team(group, team, channel, signature);
}

}  // namespace oshmem::detail

namespace oshmem::scoll {

template <class Group>
OSHMEM_FN void sync(Group group, const TeamState& team, u32 channel) {
    detail::sync_team(group, team, channel, 0);
}

template <class Group>
OSHMEM_FN void move(Group group, const TeamState& team, u32 channel, const detail::Move& move) {
    using namespace detail;
    TeamPeers peers{team};
    if (peers.pes() == 1) {
        copy_block(group, move, move.dest, move.source);
        group.sync();
    } else if (peers.fits_mailbox(move.bytes())) {
        peers.mailbox(group, signature_of(move)).move(move);
    } else {
        move_large(group, team, channel, move);
    }
}

template <class Group, class Op, class T>
OSHMEM_FN void reduce(Group group, const TeamState& team, u32 channel, Op op, T* dest, const T* source, u64 count) {
    using namespace detail;
    TeamPeers peers{team};
    Fold<Op, T> empty(op);
    u64 bytes = count * empty.ELEMENT_BYTES;
    if (peers.pes() == 1) {
        if (dest != source) copy_compactly(group.rank(), group.size(), (u8*)dest, (const u8*)source, bytes);
        group.sync();
    } else if (peers.fits_mailbox(bytes)) {
        peers.mailbox(group, signature_of_reduction(bytes, empty.ELEMENT_BYTES)).fold(empty, (u8*)dest, (const u8*)source, 0, bytes, peers.pes());
    } else {
        reduce_directly(group, team, channel, op, dest, source, bytes);
    }
}

}  // namespace oshmem::scoll
