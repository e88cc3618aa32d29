// Collectives for a team with unmapped members, built from puts with signals. Each member holds one counter for each
// sender. In every step a sender adds to its counter on all members: 1 in the low byte, which counts the steps, and
// above that a hash of the arguments on which members must agree. Only the low 32 bits are compared, and the counters
// are never reset.
#pragma once

#include "oshmem_fold.cuh"
#include "oshmem_team.cuh"

namespace oshmem::detail {

// One collective call. The scratch memory holds the sum of what this PE has added in all earlier steps, then from byte
// 128 on the counters, then the inboxes as [bank][sender].
template <class Group>
class SignalledCall {
public:
    OSHMEM_FN SignalledCall(Group group, const TeamState& team, u32 channel, u64 signature)
        : group_(group), team_(team), channel_(channel), stride_((u32)(hash_of(signature) >> 40) << 8 | 1),
          total_(*(u32*)team.scratch) {}

    OSHMEM_FN void sync() {
        signal_all();
        await_all();
        finish();
    }

    // Once every member has signalled that it is in the call, each puts its blocks to the others and waits for theirs.
    // A broadcast in shares takes two such hops: from the root to each share's member, and from there to the rest.
    OSHMEM_FN void move(const Move& move, u64 dest_bytes, bool in_shares) {
        signal_all();
        await_all();
        Located dest(route().state, move.dest, dest_bytes);
        auto block_on = [&](u32 to) { return dest.on(team_.member(to).world_pe) + move.dest_offset(me()); };
        if (move.is_contiguous()) {
            Shares<u64> shares(move.bytes(), in_shares ? pes() - 1 : 1);
#pragma unroll 1
            for (u32 hop = 0; hop < (in_shares ? 2 : 1); hop++) {
                bool sends = move.is_sent_by(me()) == (hop == 0);
                push(sends ? shares.each : 0, [&](u32 to) -> Piece {
                    if (!sends || (hop == 1 && (to == me() || to == move.root))) return {block_on(to), move.source, 0};
                    if (!in_shares || to == me()) return {block_on(to), move.source + move.source_offset(to), move.bytes()};
                    u32 share = share_of_broadcast(hop == 0 ? to : me(), move.root);
                    u64 start = shares.start(share);
                    return {block_on(to) + start, (hop == 0 ? move.source : move.dest) + start, shares.size(share)};
                });
                await_all();
            }
        } else {
#pragma unroll 1
            for (u32 step = 0; step < pes(); step++) {
                u32 to = ahead(step);
                route().put_elements(group_, block_on(to), move.dest_stride, move.source + move.source_offset(to),
                                    move.source_stride, move.width, move.count);
            }
            group_.sync();
            signal_all();
            await_all();
        }
        finish();
    }

    // The data pass through the inboxes, a round at a time. Without shares, every member gets every member's data and
    // reduces them itself. With shares, each gets and reduces only its own share, and sends the result to all in a second
    // hop. No member can get two steps ahead of another, so two banks of inboxes are enough.
    template <class Op, class T>
    OSHMEM_FN void reduce(Op op, u8* dest, const u8* source, u64 bytes, bool in_shares) {
#pragma unroll 1
        for (u32 hop = 0; bytes != 0;) {
            u32 count = in_shares ? pes() : 1, own = in_shares ? me() : 0;
            Shares<u32> shares((u32)lesser(bytes, lesser(count * inbox_bytes(), MOST_IN_ROUND)), count);
            push(shares.each, [&](u32 to) -> Piece {
                u32 share = in_shares && hop == 0 ? to : own;
                return {scratch(to) + (bank(total_) + me() * inbox_bytes()), (hop == 0 ? source : dest) + shares.start(share),
                        hop == 1 && to == me() ? 0 : shares.size(share)};
            });
            await_all();
            const u8* arrived = team_.scratch + bank(total_ - stride_);
            if (hop == 0) {
                fold_inboxes<Op, T>(op, dest + shares.start(own), arrived, shares.size(own));
            } else {
                empty_inboxes(dest, arrived, shares, Fold<Op, T>::ELEMENT_BYTES);
            }
            group_.sync();
            hop ^= in_shares;
            if (hop == 0) dest += shares.bytes, source += shares.bytes, bytes -= shares.bytes;
        }
        finish();
    }

private:
    static constexpr u64 COUNTERS = 128, THREADS_BYTES = 512, MOST_IN_ROUND = 1 << 30;

    // What one step sends to one member, beside the signal. It may be empty.
    struct Piece {
        Target dest;
        const u8* source;
        u64 bytes;
    };

    // These are read anew at each use. Held in registers, they and what follows from them would raise the number of
    // registers of every kernel that makes a collective call, and so lower its largest block.
    OSHMEM_FN Route route() const { return {*team_.state, channel_}; }
    OSHMEM_FN u32 me() const { return (u32)team_.me; }
    OSHMEM_FN u32 pes() const { return (u32)team_.pes; }
    OSHMEM_FN u64 inbox_bytes() const { return team_.tuning[1] * sizeof(Cell); }

    OSHMEM_FN u64 bank(u32 total) const { return COUNTERS + cells_for(8 * pes()) * CELL_BYTES + total % 2 * pes() * inbox_bytes(); }
    OSHMEM_FN u32 ahead(u32 step) const { return me() + step < pes() ? me() + step : me() + step - pes(); }

    OSHMEM_FN Target scratch(u32 pe) const {
        const Member& member = team_.member(pe);
        return {member.scratch, {(u32)team_.scratch_region, (int)member.world_pe, team_.scratch_offset}};
    }

    OSHMEM_FN Target counter_on(u32 pe) const { return scratch(pe) + (COUNTERS + 8 * me()); }

    template <class Op, class T>
    OSHMEM_FN void fold_inboxes(Op op, u8* dest, const u8* inboxes, u64 bytes) const {
        Packed packed{Fold<Op, T>::ELEMENT_BYTES, Fold<Op, T>::ELEMENT_BYTES, bytes};
#pragma unroll 1
        for (u64 cell = group_.rank(); cell < cells_for(bytes); cell += group_.size()) {
            Fold<Op, T> fold(op);
            add_members(fold, pes(), [&](u32 pe) { return packed.load(inboxes + pe * inbox_bytes(), cell); });
            packed.store(dest, cell, fold.result());
        }
    }

    OSHMEM_FN void empty_inboxes(u8* dest, const u8* inboxes, Shares<u32> shares, u32 width) const {
#pragma unroll 1
        for (u32 step = 1; step < pes(); step++) {
            u32 from = ahead(step);
            Packed share{width, width, shares.size(from)};
#pragma unroll 1
            for (u32 cell = group_.rank(); cell * CELL_BYTES < share.bytes; cell += group_.size()) {
                share.store(dest + shares.start(from), cell, load_data((const u128*)(inboxes + from * inbox_bytes()) + cell));
            }
        }
    }

    // The caller has synchronized the group.
    OSHMEM_FN void signal_all(bool only_mapped = false) const {
        if (group_.rank() < pes()) route().fence();  // publishes the group's puts and reads; pairs with await_member
#pragma unroll 1
        for (u32 to = group_.rank(); to < pes(); to += group_.size()) {
            // A counter has one writer, so a store will do, where an atomic would go through the transfer.
            if (team_.member(to).scratch) {
                store_relaxed((u64*)counter_on(to).mapped, total_ + stride_);
            } else if (!only_mapped) {
                route().template atomic<u64>(ADD, counter_on(to), stride_, 0, false);
            }
        }
    }

    // The puts to unmapped members start first, and run while the group copies to the mapped ones. One thread makes a
    // small put. The whole group makes a large one, since with the proxy the caller has to copy the data.
    template <class PieceFor>
    OSHMEM_FN void push(u64 usual_bytes, PieceFor piece_for) const {
        // Without a transfer the compiler drops the second loop, whose registers would make a caller's fast path spill.
        bool by_group = transfer::is_installed() && usual_bytes > THREADS_BYTES;
#pragma unroll 1
        for (u32 step = group_.rank(); !by_group && step < pes(); step += group_.size()) {
            u32 to = ahead(step);
            if (team_.member(to).scratch) continue;
            Piece piece = piece_for(to);
            route().put_signal(Thread(), piece.dest, piece.source, piece.bytes, counter_on(to), ADD, stride_, false);
        }
#pragma unroll 1
        for (u32 step = 0; by_group && step < pes(); step++) {
            u32 to = ahead(step);
            if (team_.member(to).scratch) continue;
            group_.sync();
            Piece piece = piece_for(to);
            route().put_signal(group_, piece.dest, piece.source, piece.bytes, counter_on(to), ADD, stride_, false);
        }
#pragma unroll 1
        for (u32 step = 0; step < pes(); step++) {
            u32 to = ahead(step);
            if (!team_.member(to).scratch) continue;
            Piece piece = piece_for(to);
            copy_compactly(group_.rank(), group_.size(), piece.dest.mapped, piece.source, piece.bytes);
        }
        group_.sync();
        signal_all(true);
    }

    // Waits until a member has made this step. It may already be one step further, but only after it has found this
    // PE's arguments equal to its own, so its hash need not be checked then.
    OSHMEM_FN bool await_member(u32 from) const {
        const u64* counter = (const u64*)(team_.scratch + COUNTERS) + from;
        auto member = [&] { return (int)team_.member(from).world_pe; };
        u32 lead;
        // Pairs with the fence in signal_all.
        if (!await(route().state, member, [&] { return (u8)(lead = (u32)load_acquire(counter) - total_) <= 1; })) return false;
        if (lead == 0 || (u8)lead == 1) return true;
        report(route().state, CALLS_DIFFER, member());
        // Stays until the job is aborted. If this kernel ended now, the next kernel's first step would make this PE
        // look one step ahead, and its peers would miss the mismatch.
        while (!is_aborted(route().state)) relax();
        return false;
    }

    // Waits for every member's signal. The quiet then lets the source be reused, and completes this step's signals
    // before the next step's are sent.
    OSHMEM_FN void await_all() {
        total_ += stride_;
        bool arrived = true;
#pragma unroll 1
        for (u32 from = group_.rank(); arrived && from < pes(); from += group_.size()) arrived = await_member(from);
        rejoin(group_, arrived);
        if (!route().state.all_mapped) {
            if (group_.rank() == 0) {
                route().after_wait();
                route().quiet();
            }
            route().leave(group_);
        }
    }

    OSHMEM_FN void finish() const {
        if (group_.rank() == 0) *(u32*)team_.scratch = total_;
        group_.sync();
    }

    const Group group_;
    const TeamState& team_;
    const u32 channel_, stride_;
    u32 total_;
};

}  // namespace oshmem::detail
