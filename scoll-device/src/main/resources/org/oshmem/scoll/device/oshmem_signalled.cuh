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
    OSHMEM_FN SignalledCall(Group group, const TeamState& team, u32 channel, u64 inbox_bytes, u64 signature)
        : group_(group), team_(team), route_{*team.state, channel}, me_((u32)team.me), pes_((u32)team.pes),
          stride_((u32)(hash_of(signature) >> 40) << 8 | 1), inbox_bytes_(inbox_bytes), total_(*(u32*)team.scratch) {}

    OSHMEM_FN void sync() {
        signal_all();
        await_all();
        finish();
    }

    // Once every member has signalled that it is in the call, each puts its blocks to the others and waits for theirs.
    OSHMEM_FN void move(const Move& move, u64 dest_bytes) {
        signal_all();
        await_all();
        if (!move.is_sent_by(me_)) {
            signal_all();
        } else {
            Located dest(route_.state, move.dest, dest_bytes);
            auto block_on = [&](u32 to) { return dest.on(team_.member(to).world_pe) + move.dest_offset(me_); };
            auto block_for = [&](u32 to) { return move.source + move.source_offset(to); };
            if (move.is_contiguous()) {
                push(move.bytes(), block_on, block_for);
            } else {
#pragma unroll 1
                for (u32 step = 0; step < pes_; step++) {
                    u32 to = ahead(step);
                    route_.put_elements(group_, block_on(to), move.dest_stride, block_for(to), move.source_stride,
                                        move.width, move.count);
                }
                group_.sync();
                signal_all();
            }
        }
        await_all();
        finish();
    }

    // Every member gets every member's data, one inbox-sized piece at a time, and reduces them itself. No member can
    // get two steps ahead of another, so two banks of inboxes are enough.
    template <class Op, class T>
    OSHMEM_FN void reduce(Op op, u8* dest, const u8* source, u64 bytes) {
#pragma unroll 1
        for (u64 done = 0; done < bytes; done += inbox_bytes_) {
            Packed piece{Fold<Op, T>::ELEMENT_BYTES, Fold<Op, T>::ELEMENT_BYTES, lesser(bytes - done, inbox_bytes_)};
            u64 bank = inboxes() + total_ % 2 * pes_ * inbox_bytes_;
            push(piece.bytes, [&](u32 to) { return scratch(to) + (bank + me_ * inbox_bytes_); }, [&](u32) { return source + done; });
            await_all();
#pragma unroll 1
            for (u64 cell = group_.rank(); cell < cells_for(piece.bytes); cell += group_.size()) {
                Fold<Op, T> fold(op);
                add_members(fold, pes_, [&](u32 pe) { return piece.load(team_.scratch + bank + pe * inbox_bytes_, cell); });
                piece.store(dest + done, cell, fold.result());
            }
            group_.sync();
        }
        finish();
    }

private:
    static constexpr u64 COUNTERS = 128, THREADS_BYTES = 512;

    OSHMEM_FN u64 inboxes() const { return COUNTERS + cells_for(8 * pes_) * CELL_BYTES; }
    OSHMEM_FN u32 ahead(u32 step) const { return me_ + step < pes_ ? me_ + step : me_ + step - pes_; }

    OSHMEM_FN Target scratch(u32 pe) const {
        const Member& member = team_.member(pe);
        return {member.scratch, {(u32)team_.scratch_region, (int)member.world_pe, team_.scratch_offset}};
    }

    OSHMEM_FN Target counter_on(u32 pe) const { return scratch(pe) + (COUNTERS + 8 * me_); }

    // The caller has synchronized the group.
    OSHMEM_FN void signal_all(bool only_mapped = false) const {
        if (group_.rank() < pes_) route_.fence();  // publishes the group's puts and reads; pairs with await_member
#pragma unroll 1
        for (u32 to = group_.rank(); to < pes_; to += group_.size()) {
            // A counter has one writer, so a store will do, where an atomic would go through the transfer.
            if (team_.member(to).scratch) {
                store_relaxed((u64*)counter_on(to).mapped, total_ + stride_);
            } else if (!only_mapped) {
                route_.atomic<u64>(ADD, counter_on(to), stride_, 0, false);
            }
        }
    }

    // The puts to unmapped members start first, and run while the group copies to the mapped ones. One thread makes a
    // small put. The whole group makes a large one, since with the proxy the caller has to copy the data.
    template <class DestOn, class SourceFor>
    OSHMEM_FN void push(u64 bytes, DestOn dest_on, SourceFor source_for) const {
        // Without a transfer the compiler drops the second loop, whose registers would make a caller's fast path spill.
        bool by_group = transfer::is_installed() && bytes > THREADS_BYTES;
#pragma unroll 1
        for (u32 step = group_.rank(); !by_group && step < pes_; step += group_.size()) {
            u32 to = ahead(step);
            if (team_.member(to).scratch) continue;
            route_.put_signal(Thread(), dest_on(to), source_for(to), bytes, counter_on(to), ADD, stride_, false);
        }
#pragma unroll 1
        for (u32 step = 0; by_group && step < pes_; step++) {
            u32 to = ahead(step);
            if (team_.member(to).scratch) continue;
            group_.sync();
            route_.put_signal(group_, dest_on(to), source_for(to), bytes, counter_on(to), ADD, stride_, false);
        }
#pragma unroll 1
        for (u32 step = 0; step < pes_; step++) {
            u32 to = ahead(step);
            if (team_.member(to).scratch) copy_compactly(group_.rank(), group_.size(), dest_on(to).mapped, source_for(to), bytes);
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
        if (!await(route_.state, member, [&] { return (u8)(lead = (u32)load_acquire(counter) - total_) <= 1; })) return false;
        if (lead == 0 || (u8)lead == 1) return true;
        report(route_.state, CALLS_DIFFER, member());
        // Stays until the job is aborted. If this kernel ended now, the next kernel's first step would make this PE
        // look one step ahead, and its peers would miss the mismatch.
        while (!is_aborted(route_.state)) relax();
        return false;
    }

    // Waits for every member's signal. The quiet then lets the source be reused, and completes this step's signals
    // before the next step's are sent.
    OSHMEM_FN void await_all() {
        total_ += stride_;
        bool arrived = true;
#pragma unroll 1
        for (u32 from = group_.rank(); arrived && from < pes_; from += group_.size()) arrived = await_member(from);
        rejoin(group_, arrived);
        if (!route_.state.all_mapped) {
            if (group_.rank() == 0) {
                route_.after_wait();
                route_.quiet();
            }
            route_.leave(group_);
        }
    }

    OSHMEM_FN void finish() const {
        if (group_.rank() == 0) *(u32*)team_.scratch = total_;
        group_.sync();
    }

    const Group group_;
    const TeamState& team_;
    const Route route_;
    const u32 me_, pes_, stride_;
    const u64 inbox_bytes_;
    u32 total_;
};

}  // namespace oshmem::detail
