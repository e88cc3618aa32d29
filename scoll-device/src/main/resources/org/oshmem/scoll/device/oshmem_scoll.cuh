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
// mailbox's cells, and the largest message for a mailbox in bytes.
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

    template <class Group>
    OSHMEM_FN MailboxCall<Group, TeamPeers> mailbox(Group group, u64 signature) const {
        return {group, *this, signature};
    }

    // A team uses either mailboxes or signalled calls, never both, so they share the scratch memory.
    template <class Group>
    OSHMEM_FN SignalledCall<Group> signalled(Group group, u32 channel, u64 signature) const {
        return {group, team, channel, capacity() * sizeof(Cell), signature};
    }
};

OSHMEM_FN u64 signature_of(const Move& move) { return move.bytes() << 20 | move.root << 4 | (move.kind + 1); }
OSHMEM_FN u64 signature_of_reduction(u64 bytes, u32 width) { return bytes << 20 | width << 4; }

template <class Group>
OSHMEM_FN void copy_block(Group group, const Move& move, u8* dest, const u8* source) {
    if (!move.is_contiguous()) {
        copy_strided(group.rank(), group.size(), dest, move.dest_stride, source, move.source_stride, move.width, move.count);
    } else if (dest != source) {
        copy_compactly(group.rank(), group.size(), dest, source, move.bytes());
    }
}

template <class Group>
OSHMEM_COLD void sync_team(Group group, const TeamState& team, u32 channel, u64 signature) {
    TeamPeers peers{team};
    peers.is_signalled() ? peers.signalled(group, channel, signature).sync() : peers.mailbox(group, signature).sync();
}

// Each member writes its blocks to the others. A broadcast is read from the root instead, so that the members share the
// work.
template <class Group>
OSHMEM_COLD void move_directly(Group group, const TeamState& team, u32 channel, Move move) {
    if (move.count == 0) return sync_team(group, team, channel, signature_of(move));
    TeamPeers peers{team};
    u32 me = peers.me(), pes = peers.pes();
    u64 dest_bytes = move.dest_offset(pes - 1) + (move.count - 1) * move.dest_stride + move.width;
    if (peers.is_signalled()) return peers.signalled(group, channel, signature_of(move)).move(move, dest_bytes);

    bool pulls = move.kind == Move::BROADCAST;
    Located remote(peers.state(), pulls ? move.source : move.dest, dest_bytes);
    sync_team(group, team, channel, signature_of(move));
#pragma unroll 1
    for (u32 step = 0, to = me; step < (pulls ? 1 : pes); step++, to = to + 1 == pes ? 0 : to + 1) {
        u8* theirs = remote.on(peers.world_pe(pulls ? move.root : to)).mapped;
        copy_block(group, move, pulls ? move.dest : theirs + move.dest_offset(me),
                   pulls ? theirs : move.source + move.source_offset(to));
    }
    group.sync();
    sync_team(group, team, channel, signature_of(move));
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
        return peers.signalled(group, channel, signature).template reduce<Op, T>(op, (u8*)dest, (const u8*)source, bytes);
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
        move_directly(group, team, channel, move);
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
