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

// The cells whose halves fill a cache line. MailboxCall::move_many uses a box in whole rows of so many.
constexpr u32 ROW_CELLS = 8;

// A call may have two ways, between which each member chooses by itself. The signature of one has this bit set.
constexpr u64 OTHER_WAY = 1ull << 63;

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

    // Also makes the members' earlier stores visible to each other. With has_two_ways, it returns false if some member
    // has taken the other way.
    OSHMEM_FN bool sync(bool has_two_ways = false) {
        announce(0);
        bool agrees = await_first_cells(has_two_ways);
        if (has_two_ways) agrees = group_.all(agrees);
        finish();
        return agrees;
    }

    // Like sync, and returns whether all members passed the same value. One that calls sync passes 0.
    OSHMEM_FN bool sync_and_compare(u64 value) {
        announce(value);
        await_first_cells(false);
        bool same = true;
#pragma unroll 1
        for (u32 from = group_.rank(); arrived_ && from < peers_.pes(); from += group_.size()) {
            Cell got;
            arrived_ = await_member(from, [&] { return (got = inbox(from)->read()).has(flag_); });
            same &= got.data().low == value;
        }
        same = group_.all(same);
        finish();
        return same;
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

    // Like move, for a contiguous all-to-all or fcollect of many cells, whose blocks start dest_step and source_step bytes
    // apart. A thread has several cells in flight, and the member's own block skips the mailbox. A box holds the low
    // halves of a row of cells and then their high halves, so that a warp reads and writes whole cache lines. It
    // returns false, with dest incomplete, if some member has taken the call's other way.
    OSHMEM_FN bool move_many(u8* dest, u32 dest_step, const u8* source, u32 source_step, u32 bytes) {
        constexpr u32 SENT = 4, AWAITED = 2;  // cells in flight; more would take too many registers
        u32 cells = bytes <= CELL_BYTES ? 2 : (u32)cells_for(bytes);  // two overwrite a box's first cell; see forget_old_flags
        u32 me = peers_.me(), pes = peers_.pes();
        auto low_half = [](Cell* box, u32 cell) { return (u128*)box + (cell + cell / ROW_CELLS * ROW_CELLS); };
        Packed odd{1, 1, bytes};
        bool is_odd = ((u64)dest | dest_step | (u64)source | bytes) % 4 != 0;
        // Cells are numbered through all members, from the next one round to this one.
        Divisor per_member(cells);
        auto member_of = [&](u32 i) {
            u32 pe = me + 1 + per_member.quotient(i);
            return pe < pes ? pe : pe - pes;
        };
        auto deliver = [&](u32 k, u32 i, u128 data) {
            u8* block = dest + member_of(i) * dest_step;
            k == 0 && is_odd ? odd.store(block, per_member.remainder(i), data) : store_words(block, bytes, per_member.remainder(i), data);
        };
        u32 stride = (is_odd ? 1 : SENT) * group_.size(), remote = (pes - 1) * cells;
        if (group_.rank() == 0) inbox(me)->write(flag_, {0, 0});
#pragma unroll 1
        for (u32 first = group_.rank(); first < remote + cells; first += stride) {
            u32 end = lesser(first + stride, remote + cells);
            u128 data[SENT];
#pragma unroll
            for (u32 k = 0, i = first; k < SENT && i < end; k++, i += group_.size()) {
                const u8* block = source + member_of(i) * source_step;
                data[k] = k == 0 && is_odd ? odd.load(block, per_member.remainder(i)) : load_words(block, bytes, per_member.remainder(i));
            }
#pragma unroll
            for (u32 k = 0, i = first; k < SENT && i < end; k++, i += group_.size()) {
                if (i < remote) {
                    u128* low = low_half(outbox(member_of(i)), per_member.remainder(i));
                    store_pair(low, Cell::flagged(flag_, data[k].low));
                    store_pair(low + ROW_CELLS, Cell::flagged(flag_, data[k].high));
                } else {
                    deliver(k, i, data[k]);
                }
            }
        }
        stride = (is_odd ? 1 : AWAITED) * group_.size();
        bool agrees = true;
#pragma unroll 1
        for (u32 first = group_.rank(); arrived_ && agrees && first < remote; first += stride) {
            u32 end = lesser(first + stride, remote), misses = 0;
            Cell got[AWAITED];
            arrived_ = await(peers_.state(), [&] { return peers_.world_pe(first_absent()); }, [&] {
                bool whole = true;
#pragma unroll
                for (u32 k = 0, i = first; k < AWAITED; k++, i += group_.size()) {
                    const u128* low = low_half(inbox(member_of(i)), per_member.remainder(i));
                    if (i < end) got[k] = {load_pair(low), load_pair(low + ROW_CELLS)};
                }
#pragma unroll
                for (u32 k = 0, i = first; k < AWAITED; k++, i += group_.size()) whole &= i >= end || got[k].has(flag_);
                if (!whole && ++misses % 16 == 0) agrees = all_agree();
                return whole || !agrees;
            });
#pragma unroll
            for (u32 k = 0, i = first; arrived_ && agrees && k < AWAITED && i < end; k++, i += group_.size()) {
                deliver(k, i, got[k].data());
            }
        }
        agrees = group_.all(agrees);
        if (!agrees) await_first_cells(true);
        finish();
        return agrees;
    }

    // Sends each member the bytes that start at source + member * source_step, and reduces into dest what members 0 to
    // members - 1 have sent here.
    template <class Op, class T>
    OSHMEM_FN void fold(Fold<Op, T> empty, u8* dest, const u8* source, u64 source_step, u64 bytes, u32 members) {
        send_operands({empty.ELEMENT_BYTES, empty.ELEMENT_BYTES, bytes}, source, source_step);
        fold_operands(empty, dest, bytes, members);
        finish();
    }

    // The three steps of fold, for a caller that chooses the type only for the second.
    OSHMEM_FN void send_operands(Packed packed, const u8* source, u64 source_step) {
        u32 cells = at_least_one_cell(packed.bytes);
        if (source_step == 0 && cells >= group_.size()) {
            send_same(cells, [&](u32 cell) { return packed.load(source, cell); });
        } else {
            send(cells, [&](u32 to, u32 cell) { return packed.load(source + to * source_step, cell); });
        }
        group_.sync();  // dest may be source
    }

    template <class Op, class T>
    OSHMEM_FN void fold_operands(Fold<Op, T> empty, u8* dest, u64 bytes, u32 members) {
        constexpr u32 IN_FLIGHT = 4;
        u32 cells = at_least_one_cell(bytes), pes = peers_.pes();
        Packed packed{empty.ELEMENT_BYTES, empty.ELEMENT_BYTES, bytes};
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
    }

    OSHMEM_FN void finish() const {
        rejoin(group_, arrived_);  // also ensures that every thread has read the count before it changes
        if (group_.rank() == 0) *(u32*)mine_ = calls_ + 1;
        if ((u16)(calls_ + 2) < 3) forget_old_flags();
        group_.sync();
    }

private:
    // Divides by multiplying with a reciprocal. It is exact while the product of the two numbers is below 2^31.
    struct Divisor {
        u32 value, reciprocal;

        OSHMEM_FN explicit Divisor(u32 value) : value(value), reciprocal(0x7FFFFFFFu / value + 1) {}

        OSHMEM_FN u32 quotient(u32 of) const { return (u32)((u64)(2 * of) * reciprocal >> 32); }
        OSHMEM_FN u32 remainder(u32 of) const { return of - quotient(of) * value; }
    };

    static OSHMEM_FN u32 at_least_one_cell(u64 bytes) { return bytes == 0 ? 1 : (u32)cells_for(bytes); }

    OSHMEM_FN Cell* box(u8* scratch, u32 sender) const {
        return (Cell*)(scratch + MAILBOXES_START) + (calls_ % 2 * peers_.pes() + sender) * peers_.capacity();
    }

    OSHMEM_FN Cell* inbox(u32 from) const { return box(mine_, from); }
    OSHMEM_FN Cell* outbox(u32 to) const { return box(peers_.scratch(to), peers_.me()); }

    OSHMEM_FN void announce(u64 value) const {
#pragma unroll 1
        for (u32 to = group_.rank(); to < peers_.pes(); to += group_.size()) {
            Cell* box = outbox(to);  // found first, because the fence empties the first-level cache
            // Publishes this PE's earlier stores; pairs with the acquire in await_first_cells, on the other members.
            if (to == group_.rank()) memory_fence(peers_.state().many_gpus);
            box->write(flag_, {value, 0});
        }
    }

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

    // The hash multiplies by an odd number, so a signature's top bit changes only the hash's top bit.
    OSHMEM_FN u32 flag_of_other_way() const { return flag_ ^ (u32)(OTHER_WAY >> 48); }

    OSHMEM_FN u32 first_flag(u32 from) const { return (u32)(load_relaxed(&inbox(from)->low.low) >> 32); }

    // Returns false if a member that this thread has waited for has taken the other way.
    OSHMEM_FN bool await_first_cells(bool has_two_ways) {
        bool agrees = true;
#pragma unroll 1
        for (u32 from = group_.rank(); arrived_ && from < peers_.pes(); from += group_.size()) {
            arrived_ = await_member(from, [&] {
                u32 flag = (u32)(load_acquire(&inbox(from)->low.low) >> 32);
                if (!has_two_ways || flag != flag_of_other_way()) return matches(from, flag);
                agrees = false;
                return true;
            });
        }
        return agrees;
    }

    // Whether no member is known to have taken the other way. One that has made another call is reported.
    OSHMEM_FN bool all_agree() const {
#pragma unroll 1
        for (u32 from = 0; from < peers_.pes(); from++) {
            u32 flag = first_flag(from);
            if (flag == flag_of_other_way()) return false;
            matches(from, flag);
        }
        return true;
    }

    // A member that has not begun this call, or else the last.
    OSHMEM_FN u32 first_absent() const {
        u32 from = 0;
#pragma unroll 1
        while (from + 1 < peers_.pes() && first_flag(from) == flag_) from++;
        return from;
    }

    OSHMEM_FN bool is_whole(u32 from, const Cell& cell) const { return matches(from, cell.first_flag()) && cell.has(flag_); }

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
