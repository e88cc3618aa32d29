// Small collectives among mapped PEs, in one exchange of cells with no fence. In every call each member sends at least
// one cell to every member, so none can get two calls ahead of another. Two banks of mailboxes, used in turn, are
// therefore enough.
#pragma once

#include "oshmem_fold.cuh"
#include "oshmem_groups.cuh"
#include "oshmem_move.cuh"
#include "oshmem_watch.cuh"

namespace oshmem::detail {

// A member's scratch memory holds its count of calls and, from MAILBOXES_START on, the cells as
// [bank][sender][capacity]. The count is in memory, not in the arguments, so that a graph can replay a launch.
constexpr u32 MAILBOXES_START = 128;

// One collective call. Peers provides state(), me(), pes(), world_pe(pe), capacity() in cells, own_scratch() and
// scratch(pe).
template <class Group, class Peers>
class MailboxCall {
public:
    // A flag holds the low 16 bits of the count of calls, 15 bits of a hash of the arguments on which members must
    // agree, and a 1.
    OSHMEM_FN MailboxCall(Group group, Peers peers, u64 signature)
        : group_(group), peers_(peers), mine_(peers.own_scratch()), calls_(*(u32*)mine_),
          flag_(calls_ << 16 | (u32)(hash_of(signature) >> 48) | 1) {}

    // Also makes the members' earlier stores visible to each other.
    OSHMEM_FN void sync() {
        // Publishes this PE's earlier stores; pairs with the acquire below, on the other members.
        if (group_.rank() < peers_.pes()) memory_fence(peers_.state().many_gpus);
        send(1, [](u32, u32) { return u128{0, 0}; });
#pragma unroll 1
        for (u32 from = group_.rank(); arrived_ && from < peers_.pes(); from += group_.size()) {
            arrived_ = await_member(from, [&] { return matches(from, (u32)(load_acquire(&inbox(from)->low.low) >> 32)); });
        }
        finish();
    }

    OSHMEM_FN void move(const Move& move) {
        u32 cells = at_least_one_cell(move.bytes());
        Packed source{move.source_stride, move.width, move.bytes()}, dest{move.dest_stride, move.width, move.bytes()};
        bool sends = move.is_sent_by(peers_.me());
        send(sends ? cells : 1, [&](u32 to, u32 cell) {
            return sends ? source.load(move.source + move.source_offset(to), cell) : u128{0, 0};
        });
        if (move.kind == Move::BROADCAST) group_.sync();  // dest may be source
#pragma unroll 1
        for (u32 i = group_.rank(); arrived_ && i < peers_.pes() * cells; i += group_.size()) {
            u32 from = cells == 1 ? i : i / cells, cell = i - from * cells;
            if (cell != 0 && !move.is_sent_by(from)) continue;
            Cell got;
            arrived_ = await_member(from, [&] { return is_whole(from, got = inbox(from)[cell].read()); });
            if (arrived_ && move.is_sent_by(from)) dest.store(move.dest + move.dest_offset(from), cell, got.data());
        }
        finish();
    }

    // Sends each member the bytes that start at source + member * source_step, and reduces into dest what members 0 to
    // members - 1 have sent here.
    template <class Op, class T>
    OSHMEM_FN void fold(Fold<Op, T> empty, u8* dest, const u8* source, u64 source_step, u64 bytes, u32 members) {
        constexpr u32 IN_FLIGHT = 4;
        u32 cells = at_least_one_cell(bytes), pes = peers_.pes();
        Packed packed{empty.ELEMENT_BYTES, empty.ELEMENT_BYTES, bytes};
        if (source_step == 0 && cells >= group_.size()) {
            send_same(cells, [&](u32 cell) { return packed.load(source, cell); });
        } else {
            send(cells, [&](u32 to, u32 cell) { return packed.load(source + to * source_step, cell); });
        }
        group_.sync();  // dest may be source
#pragma unroll 1
        for (u32 cell = group_.rank(); arrived_ && cell < cells; cell += group_.size()) {
            Fold<Op, T> fold = empty;
#pragma unroll 1
            for (u32 first = 0; arrived_ && first < pes; first += IN_FLIGHT) {
                u128 data[IN_FLIGHT];
                u32 missing = first;
                arrived_ = await(peers_.state(), [&] { return peers_.world_pe(missing); }, [&] {
                    Cell got[IN_FLIGHT];
#pragma unroll
                    for (u32 k = 0; k < IN_FLIGHT; k++) got[k] = inbox(lesser(first + k, pes - 1))[cell].read();
                    bool whole = true;
                    u32 seen = 0;
#pragma unroll
                    for (u32 k = 0; k < IN_FLIGHT; k++) {
                        data[k] = got[k].data();
                        if (whole && !got[k].has(flag_)) {
                            whole = false;
                            missing = lesser(first + k, pes - 1);
                            seen = got[k].first_flag();
                        }
                    }
                    if (!whole) matches(missing, seen);
                    return whole;
                });
#pragma unroll 1
                for (u32 pe = first; pe < lesser(first + IN_FLIGHT, members); pe++) {
                    fold.add(data[0]);
#pragma unroll
                    for (u32 k = 1; k < IN_FLIGHT; k++) data[k - 1] = data[k];
                }
            }
            if (arrived_) packed.store(dest, cell, fold.result());
        }
        finish();
    }

private:
    static OSHMEM_FN u32 at_least_one_cell(u64 bytes) { return bytes == 0 ? 1 : (u32)cells_for(bytes); }

    OSHMEM_FN Cell* box(u8* scratch, u32 sender) const {
        return (Cell*)(scratch + MAILBOXES_START) + (calls_ % 2 * peers_.pes() + sender) * peers_.capacity();
    }

    OSHMEM_FN Cell* inbox(u32 from) const { return box(mine_, from); }
    OSHMEM_FN Cell* outbox(u32 to) const { return box(peers_.scratch(to), peers_.me()); }

    template <class DataOf>
    OSHMEM_FN void send(u32 cells, DataOf data_of) const {
#pragma unroll 1
        for (u32 i = group_.rank(); i < peers_.pes() * cells; i += group_.size()) {
            u32 to = cells == 1 ? i : i / cells, cell = i - to * cells;
            outbox(to)[cell].write(flag_, data_of(to, cell));
        }
    }

    template <class DataOf>
    OSHMEM_FN void send_same(u32 cells, DataOf data_of) const {
#pragma unroll 1
        for (u32 cell = group_.rank(); cell < cells; cell += group_.size()) {
            u128 data = data_of(cell);
#pragma unroll 2
            for (u32 to = 0; to < peers_.pes(); to++) outbox(to)[cell].write(flag_, data);
        }
    }

    template <class Condition>
    OSHMEM_FN bool await_member(u32 from, Condition arrived) const {
        return await(peers_.state(), [&] { return peers_.world_pe(from); }, arrived);
    }

    // Whether the flag is this call's. One with the same count but another hash means that the member made a different
    // call. That is reported, and the wait goes on, so that the host has time to say what differed.
    OSHMEM_FN bool matches(u32 from, u32 flag) const {
        if (flag != flag_ && flag % 2 != 0 && flag >> 16 == flag_ >> 16) {
            report(peers_.state(), CALLS_DIFFER, peers_.world_pe(from));
        }
        return flag == flag_;
    }

    OSHMEM_FN bool is_whole(u32 from, const Cell& cell) const { return matches(from, cell.first_flag()) && cell.has(flag_); }

    OSHMEM_FN void finish() const {
        rejoin(group_, arrived_);  // also ensures that every thread has read the count before it changes
        if (group_.rank() == 0) *(u32*)mine_ = calls_ + 1;
        if ((u16)(calls_ + 2) < 3) forget_old_flags();
        group_.sync();
    }

    // The 16-bit count in the flags wraps round, and an old cell could then pass for a new one. So each bank is cleared
    // in one of the last two calls before the wrap, except for each sender's first cell, which every call overwrites. A
    // member writes to this bank again only after it has received this PE's next message. The fence orders the clearing
    // before that message, and pairs with the fence that the member makes here in its next call.
    OSHMEM_FN void forget_old_flags() const {
#pragma unroll 1
        for (u32 i = group_.rank(); (u16)calls_ != 0 && i < peers_.pes() * peers_.capacity(); i += group_.size()) {
            if (i % peers_.capacity() != 0) inbox(0)[i].write(0, {0, 0});
        }
        memory_fence(peers_.state().many_gpus);
    }

    const Group group_;
    const Peers peers_;
    u8* const mine_;
    const u32 calls_, flag_;
    bool arrived_ = true;
};

}  // namespace oshmem::detail
